//! A level of upright boxes, and simple bodies that followers steer through it.

use super::paths::{TERMS, atlas, piece};
use super::*;
use crate::abilities::steer_keeping_momentum;
use crate::math::{Pose, planar};

pub const DELTA: f32 = 1.0 / 60.0;
const PULL: f32 = 9.8;
const ACCELERATION: f32 = 60.0;
const PROWESS: Prowess = Prowess {
    height: 1.8,
    radius: 0.4,
    step_height: 0.35,
    floor_cos: 0.7,
    walk_speed: 5.0,
    leap_speed: 5.0,
    grip: ACCELERATION,
    air_acceleration: 15.0,
    air_deceleration: 0.0,
    jump_height: 1.2,
    min_jump_speed: 2.0,
    can_jump: true,
    can_climb: true,
};
const MANNER: Manner = Manner {
    max_speed: 10.0,
    reach: 1.0,
    spacing: 0.45,
    horizon: 0.5,
    sight: 5.0,
    max_neighbours: 10,
    priority: 1.0,
    has_link_script: false,
    limits: Limits { polygons: None, distance: None },
};

/// The least and the greatest corner.
pub type Block = [[f32; 3]; 2];

pub struct Walker {
    pub follower: Follower,
    pub prowess: Prowess,
    pub manner: Manner,
    pub stance: Stance,
    pub goal: Vec3,
    pub is_chasing: bool,
    pub intent: Vec3,
    /// The times at which it said that it was stuck.
    pub stuck_at: Vec<f32>,
    pub links_reached: usize,
    pub jumps: usize,
}

pub struct Yard {
    atlas: Atlas,
    /// Those that were baked, and any that have been added since.
    pub blocks: Vec<Block>,
    pub marks: Vec<(Vec3, f32)>,
    pub walkers: Vec<Walker>,
    turns: Turns,
    ticks: u64,
}

struct View<'a> {
    blocks: &'a [Block],
    others: &'a [Other],
    turns: &'a mut Turns,
    tick: u64,
    me: Other,
}

impl Yard {
    pub fn new(blocks: &[Block], links: &[[Vec3; 2]]) -> Self {
        let colliders: Vec<_> = blocks.iter().map(|&[from, to]| block(from, to)).collect();
        let surface = bake(&colliders, Affine3A::IDENTITY, flat).surface;
        let link = |(&ends, key)| Link { key, ends, is_two_way: true, terms: TERMS };
        let links = links.iter().zip(2..).map(link).collect();
        let atlas = atlas(vec![piece(1, surface, Vec3::ZERO)], links);
        let (marks, walkers, turns) = (Vec::new(), Vec::new(), Turns::default());
        Self { atlas, blocks: blocks.to_vec(), marks, walkers, turns, ticks: 0 }
    }

    /// Adds one that chases `goal`.
    pub fn send(&mut self, from: impl Into<Vec3>, goal: impl Into<Vec3>) -> &mut Walker {
        let feet = from.into();
        let stance = Stance {
            origin: feet,
            feet,
            up: Vec3::Y,
            pull: PULL,
            is_on_floor: true,
            is_steerable: true,
            ..Stance::default()
        };
        self.walkers.push(Walker {
            follower: Follower::default(),
            prowess: PROWESS,
            manner: MANNER,
            stance,
            goal: goal.into(),
            is_chasing: true,
            intent: Vec3::ZERO,
            stuck_at: Vec::new(),
            links_reached: 0,
            jumps: 0,
        });
        self.walkers.last_mut().unwrap()
    }

    pub fn time(&self) -> f32 {
        self.ticks as f32 * DELTA
    }

    pub fn run(&mut self, seconds: f32) {
        (0..(seconds / DELTA) as usize).for_each(|_| self.tick());
    }

    /// Returns the time at which all have finished.
    pub fn run_to_the_end(&mut self, limit: f32) -> f32 {
        self.run(0.5);
        while self.walkers.iter().any(|walker| walker.follower.is_under_way()) {
            let left = || self.walkers.iter().filter(|it| it.follower.is_under_way());
            let states = || Vec::from_iter(left().map(|it| it.stance.feet).take(8));
            assert!(self.time() < limit, "these are under way: {:.2?}", states());
            self.tick();
        }
        self.time()
    }

    pub fn tick(&mut self) {
        self.ticks += 1;
        let other = |id, feet, radius, presence| Other {
            id,
            feet,
            radius,
            height: 1.8,
            priority: 1.0,
            is_avoided: true,
            presence,
        };
        let walkers = self.walkers.iter().zip(0..);
        let walkers = walkers
            .map(|(it, id)| other(id, it.stance.feet, it.manner.spacing, it.follower.presence()));
        let marks =
            self.marks.iter().map(|&(at, radius)| other(u64::MAX, at, radius, Presence::Marked));
        let (others, time): (Vec<_>, _) = (walkers.chain(marks).collect(), self.time());
        for (walker, &me) in self.walkers.iter_mut().zip(&others) {
            let senses = Senses {
                chart: Chart::new(&self.atlas, Some(1), 1),
                body: walker.prowess,
                manner: walker.manner,
                stance: walker.stance,
                goal: walker.goal,
                is_chasing: walker.is_chasing,
                id: me.id,
                delta: DELTA,
                now: time.into(),
            };
            let (blocks, turns, tick) = (&self.blocks[..], &mut self.turns, self.ticks);
            let mut view = View { blocks, others: &others, turns, tick, me };
            let actions = walker.follower.tick(&senses, &mut view);
            if actions.search {
                walker.follower.plan(&senses, &mut view);
            }
            walker.act(&actions, time);
        }
        for index in 0..self.walkers.len() {
            let others = self.walkers.iter().enumerate().filter(|(other, _)| *other != index);
            let feet: Vec<_> = others.map(|(_, other)| other.stance.feet).collect();
            self.walkers[index].go(&self.blocks, &feet);
        }
    }
}

impl Walker {
    pub fn short_by(&self) -> f32 {
        self.stance.feet.distance(self.goal)
    }

    fn act(&mut self, actions: &Actions, time: f32) {
        self.intent = actions.intent;
        self.stuck_at.extend(actions.got_stuck.then_some(time));
        self.links_reached += usize::from(actions.link.is_some());
        if let Some(velocity) = actions.jump {
            self.stance.velocity =
                velocity + Vec3::Y * (2.0 * PULL * self.prowess.jump_height).sqrt();
            self.stance.is_on_floor = false;
            self.jumps += 1;
        }
    }

    fn go(&mut self, blocks: &[Block], others: &[Vec3]) {
        let Self { stance, prowess: body, intent, .. } = self;
        let (flat, speed) = (planar(stance.velocity, Vec3::Y), body.walk_speed);
        let intent = intent.clamp_length_max(1.0);
        stance.velocity = if stance.is_on_floor {
            flat.move_towards(intent * speed, ACCELERATION * DELTA)
        } else {
            let steered =
                steer_keeping_momentum(flat, intent, speed, body.air_acceleration * DELTA, 0.0);
            steered + Vec3::Y * (stance.velocity.y - PULL * DELTA)
        };
        let mut feet = stance.feet + stance.velocity * DELTA;
        stance.wall = None;
        let beside = others.iter().filter(|it| (it.y - feet.y).abs() < body.height);
        let beside: Vec<_> = beside.filter(|it| it.distance(feet) < 2.0).collect();
        let bodies = beside
            .iter()
            .map(|it| ([it.with_y(f32::MIN), it.with_y(f32::MAX)], 2.0 * body.radius, true));
        let walls = blocks.iter().map(|block| (block.map(Vec3::from), body.radius, false));
        for ([min, max], reach, is_character) in bodies.chain(walls) {
            let point = (feet + Vec3::Y * body.step_height).clamp(min, max);
            let (normal, distance) = planar(feet - point, Vec3::Y).normalize_and_length();
            if max.y > feet.y + body.step_height && distance > 0.0 && distance < reach {
                feet += normal * (reach - distance);
                stance.velocity -= normal * stance.velocity.dot(normal).min(0.0);
                stance.wall = Some(Hit { point, normal, is_character });
            }
        }
        let below = if stance.is_on_floor { body.step_height } else { 0.0 };
        let floor = cast(blocks, stance.feet.max(feet).y + body.step_height, feet, below);
        stance.is_on_floor = floor.is_some() && stance.velocity.y <= 0.0;
        if let Some(floor) = floor.filter(|_| stance.is_on_floor) {
            (feet.y, stance.velocity.y) = (floor, 0.0);
        }
        (stance.feet, stance.origin) = (feet, feet);
    }
}

/// The height of the floor between `top` and `below` under the feet.
fn cast(blocks: &[Block], top: f32, feet: Vec3, below: f32) -> Option<f32> {
    ray(blocks, feet.with_y(top), feet - Vec3::Y * below).map(|hit| hit.point.y)
}

fn ray(blocks: &[Block], from: Vec3, to: Vec3) -> Option<Hit> {
    use parry3d::query::{Ray, RayCast};
    let ray = Ray::new(from, to - from);
    let hits = blocks.iter().filter_map(|&[min, max]| {
        let bounds = parry3d::bounding_volume::Aabb::new(min.into(), max.into());
        bounds.cast_local_ray_and_get_normal(&ray, 1.0, true).filter(|it| it.time_of_impact > 0.0)
    });
    let hit = hits.min_by(|a, b| a.time_of_impact.total_cmp(&b.time_of_impact))?;
    Some(Hit { point: ray.point_at(hit.time_of_impact), normal: hit.normal, is_character: false })
}

impl Surroundings for View<'_> {
    fn can_look(&self) -> bool {
        true
    }

    fn ray(&mut self, from: Vec3, to: Vec3) -> Option<Hit> {
        ray(self.blocks, from, to)
    }

    fn gravity(&mut self, _: Vec3, _: Vec3, _: bool) -> Gravity {
        Gravity { up: Vec3::Y, pull: PULL }
    }

    fn ladder(&mut self, _: Vec3, _: Vec3) -> Option<Pose> {
        None
    }

    fn others(&mut self, range: f32, limit: usize) -> Vec<Other> {
        let gap = |other: &Other| other.feet.distance(self.me.feet) - other.radius;
        let near = self.others.iter().filter(|it| it.id != self.me.id && gap(it) <= range);
        let mut near: Vec<_> = near.copied().collect();
        near.sort_by(|a, b| gap(a).total_cmp(&gap(b)));
        near.truncate(limit);
        near
    }

    fn marks(&mut self, range: f32) -> Vec<Other> {
        let mut marks = self.others(range, usize::MAX);
        marks.retain(|other| other.presence == Presence::Marked);
        marks
    }

    fn take_turn(&mut self, claim: f32) -> bool {
        self.turns.ask(self.tick, self.me.id, claim)
    }
}
