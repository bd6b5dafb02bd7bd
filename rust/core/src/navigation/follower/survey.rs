//! Works out how a body can cross a link, if it can: on foot, by a ladder, or through the air.
//!
//! A link says nothing of what lies between its ends, so that is found out with rays.

use glam::Vec3;

use super::flight::{Takeoff, fly};
use super::{Hit, Senses, Surroundings};
use crate::math::{direction, planar};
use crate::navigation::Waypoint;

/// The floor is probed in steps of this many radii of the body. Its foot spans any narrower crack.
const STEP: f32 = 0.5;
/// A ray for walls is this many steps long.
const OVERLAP: f32 = 1.25;
/// A long link is probed in longer steps, so that there are no more than this.
const MAX_STEPS: u16 = 100;
/// Halvings of the last step, which find a brink to about a centimetre.
const BRINK_BISECTIONS: usize = 4;
/// A jump takes off this many radii before a brink, or `WALL_ROOM` before a wall.
const BRINK_ROOM: f32 = 0.5;
const WALL_ROOM: f32 = 2.0;
/// A round foot has sunk by this many radii when it has rolled off a brink.
const ROLL_OFF: f32 = 0.4;
/// The exit of a drop may be under a ledge, so a brink is looked for this many radii past the exit.
const OVERHANG: f32 = 4.0;
/// A body that is to go down a ladder starts this many radii in from where it would hold on.
const LADDER_TOP_ROOM: f32 = 2.5;

/// How a link is crossed.
#[derive(Clone, Copy, Debug)]
pub struct Way {
    /// Where the feet are as the crossing begins.
    pub start: Vec3,
    pub means: Means,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Means {
    Walk,
    /// With the direction to steer in.
    Ladder(Vec3),
    /// With the direction in which it steps off.
    Drop(Vec3),
    Jump,
}

/// A point of the floor, and the up there.
#[derive(Clone, Copy)]
pub struct Footing {
    pub point: Vec3,
    pub up: Vec3,
}

/// Why a walk in a straight line has ended.
#[derive(Clone, Copy, PartialEq)]
enum Halt {
    Arrived,
    Brink,
    Wall,
    /// It is straight over or under where it was going.
    OtherLevel,
}

/// A body that looks at the level.
pub struct Scout<'a, W> {
    pub senses: &'a Senses<'a>,
    pub world: &'a mut W,
}

/// Returns `None` if the body cannot get from the first waypoint to the second.
pub fn survey(ends: [Waypoint; 2], senses: &Senses, world: &mut impl Surroundings) -> Option<Way> {
    let mut scout = Scout { senses, world };
    let [entry, exit] = ends.map(|end| scout.footing_at(end));
    let (end, halt) = scout.walk(entry, exit.point);
    if halt == Halt::Arrived {
        return Some(Way { start: entry.point, means: Means::Walk });
    }
    if let Some(way) = scout.by_ladder(entry, exit) {
        return Some(way);
    }
    let (radius, run) = (senses.body.radius, planar(end.point - entry.point, end.up));
    let heading = direction(run).or(direction(planar(exit.point - entry.point, entry.up)));
    let heading = heading.unwrap_or_default();
    let before =
        |room: f32| Footing { point: end.point - run.clamp_length_max(room * radius), ..end };
    let mut lands = |from: Footing, takeoff: Takeoff| {
        let landing = fly(&mut scout, from, takeoff, exit.point);
        landing.is_some_and(|landing| scout.can_walk(landing, exit.point))
    };
    let off_the_brink = end.point + (heading - end.up * ROLL_OFF) * radius;
    if halt == Halt::Brink
        && (exit.point - end.point).dot(end.up) < -senses.body.step_height
        && lands(Footing { point: off_the_brink, ..end }, Takeoff::Step)
    {
        return Some(Way { start: before(BRINK_ROOM).point, means: Means::Drop(heading) });
    }
    let starts = match halt {
        Halt::Brink => [before(BRINK_ROOM), entry],
        Halt::Wall => [entry, before(WALL_ROOM)],
        Halt::Arrived | Halt::OtherLevel => [entry, end],
    };
    let start = starts.into_iter().find(|&it| senses.body.can_jump && lands(it, Takeoff::Jump))?;
    Some(Way { start: start.point, means: Means::Jump })
}

impl<W: Surroundings> Scout<'_, W> {
    /// Characters come and go, so this looks through them.
    pub fn ray(&mut self, mut from: Vec3, to: Vec3) -> Option<Hit> {
        /// More characters than this are never on one short ray.
        const MAX_CHARACTERS: usize = 4;
        for _ in 0..MAX_CHARACTERS {
            let hit = self.world.ray(from, to)?;
            if !hit.is_character {
                return Some(hit);
            }
            from = hit.point.move_towards(to, 0.1 * self.senses.body.radius);
        }
        None
    }

    pub fn is_floor(&self, hit: &Hit, up: Vec3) -> bool {
        hit.normal.dot(up) >= self.senses.body.floor_cos
    }

    /// Whether there is floor all the way, in a straight line.
    pub fn can_walk(&mut self, from: Footing, to: Vec3) -> bool {
        self.walk(from, to).1 == Halt::Arrived
    }

    /// The floor under a waypoint. A mesh floats over its ground.
    pub fn footing_at(&mut self, waypoint: Waypoint) -> Footing {
        let up = direction(waypoint.normal).unwrap_or(self.senses.stance.up);
        let on_mesh = self.with_up(waypoint.position, up);
        self.floor_near(on_mesh, 0.5 * self.senses.body.height).unwrap_or(on_mesh)
    }

    fn with_up(&mut self, point: Vec3, up: Vec3) -> Footing {
        let centre = point + up * (0.5 * self.senses.body.height);
        Footing { point, up: self.world.gravity(centre, up, true).up }
    }

    fn floor_near(&mut self, Footing { point, up }: Footing, range: f32) -> Option<Footing> {
        let hit = self.ray(point + up * range, point - up * range)?;
        self.is_floor(&hit, up).then(|| self.with_up(hit.point, up))
    }

    /// Returns where a walk toward `to` ends, and why.
    fn walk(&mut self, mut here: Footing, to: Vec3) -> (Footing, Halt) {
        let body = self.senses.body;
        let step = (STEP * body.radius).max(2.0 * here.point.distance(to) / f32::from(MAX_STEPS));
        // A step of the probe may be a stair, and a slope as well.
        let knee = body.step_height + step;
        let (mut heading, mut over_exit) = (Vec3::ZERO, None);
        for _ in 0..MAX_STEPS {
            let (flat, rise) = (planar(to - here.point, here.up), (to - here.point).dot(here.up));
            match over_exit {
                None if flat.length() > step => heading = flat.normalize(),
                None if rise.abs() <= knee => return (here, Halt::Arrived),
                None if rise < 0.0 && heading != Vec3::ZERO => over_exit = Some(here),
                Some(_) if flat.length() < OVERHANG * body.radius => {}
                _ => break,
            }
            let ahead = |distance: f32| Footing { point: here.point + heading * distance, ..here };
            // The rays overlap, or a wall that is exactly at the end of one would be missed by both.
            let [from, to] = [0.0, OVERLAP * step].map(|it| ahead(it).point + here.up * knee);
            if self.ray(from, to).is_some() {
                return (here, Halt::Wall);
            }
            if let Some(next) = self.floor_near(ahead(step), knee) {
                here = next;
                continue;
            }
            let (mut brink, mut span) = (here, [0.0, step]);
            for _ in 0..BRINK_BISECTIONS {
                let middle = f32::midpoint(span[0], span[1]);
                match self.floor_near(ahead(middle), knee) {
                    Some(floor) => (brink, span[0]) = (floor, middle),
                    None => span[1] = middle,
                }
            }
            return (brink, Halt::Brink);
        }
        (over_exit.unwrap_or(here), Halt::OtherLevel)
    }

    /// Looks for a ladder that can be reached from the lower end, and goes up to the higher one.
    fn by_ladder(&mut self, entry: Footing, exit: Footing) -> Option<Way> {
        let body = self.senses.body;
        let is_up = (exit.point - entry.point).dot(entry.up) > 0.0;
        let [low, high] = if is_up { [entry, exit] } else { [exit, entry] };
        let (up, span) = (low.up, high.point - low.point);
        let (rise, flat) = (span.dot(up), planar(span, up));
        if !body.can_climb || rise <= body.step_height {
            return None;
        }
        let step = STEP * body.radius;
        let count = ((flat.length() + 2.0 * body.radius) / step).min(MAX_STEPS.into()) as u16;
        let mut first_hold = |from: Vec3, way: Vec3| {
            let mut places = (0..=count).map(|index| from + way * (f32::from(index) * step));
            places.find_map(|feet| Some((feet, self.world.ladder(feet, up)?)))
        };
        let (bottom, ladder) = first_hold(low.point, flat.normalize_or_zero())?;
        let sides = [-ladder.right(), ladder.right(), -ladder.forward(), ladder.forward()];
        let axis = sides.into_iter().max_by(|a, b| a.dot(flat).total_cmp(&b.dot(flat)))?;
        let axis = direction(planar(axis, up))?;
        let below_top = (0.5 * body.height).min(rise);
        let (top, _) = first_hold(bottom + up * (rise - below_top), axis)?;
        Some(if is_up {
            Way { start: bottom, means: Means::Ladder(axis) }
        } else {
            let start = top + up * below_top + axis * (LADDER_TOP_ROOM * body.radius);
            Way { start, means: Means::Ladder(-axis) }
        })
    }
}
