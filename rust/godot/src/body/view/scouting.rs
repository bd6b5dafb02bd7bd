//! What a navigation agent may know of the body that it steers, and ask about the level on its behalf.

use glam::Vec3;
use godot::prelude::*;
use gravity_core::abilities::{Label, inherited_velocity};
use gravity_core::frames::Ride;
use gravity_core::math::{Displacement, Pose, arc, direction};
use gravity_core::motion::Motion;
use gravity_core::mover::SurfaceKind;
use gravity_core::navigation::{Gravity, Hit, Prowess, Stance};
use gravity_core::up::{self, EngineGravity, Sources};
use gravity_core::world::ColliderKind;
use gravity_core::zones::ZoneReading;

use crate::body::physics::query_with_filter;
use crate::body::sync::why_space_is_locked;
use crate::body::{Body, alive, queries, tick};
use crate::convert::ToCore;
use crate::engine_gravity::{self, GravityQuery};
use crate::volumes::{self, SeatClaim, VolumeQuery};
use crate::zones::{ZoneQuery, ZoneTracker};

/// Any would do: only the up that a tick chooses is wanted, and not how far the body turns to it.
const TICK: f32 = 1.0 / 60.0;

impl Body {
    /// Its size and its moves. Before its shapes have been read, it has the usual size.
    pub fn prowess(&self) -> Prowess {
        let profile = self.abilities.tuning();
        let has = |ability: Label| profile.standard_abilities & ability.flag() != 0;
        let moves = Prowess {
            floor_cos: self.settings.floor_max_angle.cos(),
            walk_speed: profile.walk_speed,
            leap_speed: profile.walk_speed.max(if has(Label::SPRINTING) {
                profile.sprint_speed
            } else {
                0.0
            }),
            grip: profile.acceleration.min(profile.deceleration),
            air_acceleration: profile.air_acceleration,
            air_deceleration: profile.air_deceleration,
            jump_height: profile.jump_height,
            min_jump_speed: profile.min_jump_speed,
            can_jump: has(Label::JUMPING),
            can_climb: has(Label::CLIMBING),
            ..Prowess::default()
        };
        let Some(shape) = self.physics.shape() else { return moves.with_usual_size() };
        let height = self.abilities.core().standing_height(shape);
        let step_height = self.settings.step_height(shape);
        Prowess { height, radius: 0.5 * shape.width, step_height, ..moves }
    }

    /// Where its node is, in the space that has the pose `space`. `None` if that is not finite.
    pub fn stance(&self, space: &Pose) -> Option<Stance> {
        let (transform, motion) = (self.base().get_global_transform(), &*self.motion);
        let (origin, back) = (transform.origin.core(), space.rotation.conjugate());
        let feet = self.feet();
        let walls = self.last_move.collisions().iter().filter(|it| it.side == SurfaceKind::Wall);
        let steering = self.abilities.intent.movement;
        let wall = walls.min_by(|a, b| a.normal.dot(steering).total_cmp(&b.normal.dot(steering)));
        let abilities = self.abilities.core();
        feet.is_finite().then(|| Stance {
            origin: space.local_point(origin),
            feet: space.local_point(feet),
            up: back * motion.gravity_up(),
            velocity: back * (motion.velocity - inherited_velocity(motion)),
            pull: self.settings.gravity(motion.pull),
            is_on_floor: motion.floor().is_some(),
            is_climbing: abilities.is_running(Label::CLIMBING),
            is_steerable: abilities.is_steerable(),
            wall: wall.map(|it| Hit {
                // A script may have moved the node since that touch, as a shift of the origin does.
                point: space.local_point(it.point - motion.pose.origin + origin),
                normal: back * it.normal,
                is_character: it.collider.is_some_and(|it| it.kind == ColliderKind::Character),
            }),
        })
    }

    /// The lowest point of its shape, in the world.
    pub fn feet(&self) -> Vec3 {
        let transform = self.base().get_global_transform();
        let own_up = direction(transform.basis.col_b().core()).unwrap_or(Vec3::Y);
        let depth = self.physics.shape().map_or(0.0, |it| 0.5 * it.height - it.centre.y);
        transform.origin.core() - own_up * depth
    }

    pub fn height(&self) -> f32 {
        self.physics.shape().map_or(0.0, |shape| shape.height)
    }

    /// How far its ship or its platform has gone since the body's last tick. Its next tick takes it
    /// along, and until then its node is that far behind.
    pub fn pending_ride(&mut self) -> Option<Displacement> {
        let Motion { frames, pose, .. } = *self.motion;
        // A script that has moved the body has put it where it belongs.
        if self.base().get_global_position().core() != pose.origin {
            return None;
        }
        let frame = frames.carrier.or(frames.platform)?.frame;
        let node = self.physics.frame_node(frame.node);
        let node = node.filter(|node| node.is_instance_valid() && node.is_inside_tree())?;
        Some(Displacement::between(&frame.pose, &node.get_global_transform().core(), pose.origin))
    }

    /// Whether the physics space may be asked now.
    pub fn may_scout() -> bool {
        why_space_is_locked().is_none()
    }

    /// Reads its shapes and its settings. Call it before the questions below, inside a `Pass`.
    pub fn prepare_to_scout(&mut self) {
        if self.prepare_query().is_ok() && !self.life.is_ticking() {
            tick::open_portals(self, &Ride::NONE, 0.0);
        }
    }

    pub fn has_shape(&self) -> bool {
        self.physics.shape().is_some()
    }

    pub fn scout_ray(this: &mut Gd<Self>, from: Vec3, to: Vec3) -> Option<Hit> {
        let hit = queries::cast_ray_in(this, &Ride::NONE, from, to).ok()??;
        let is_character = hit.collider.kind == ColliderKind::Character;
        Some(Hit { point: hit.point, normal: hit.normal, is_character })
    }

    /// The gravity that it would have with its centre there, if it came with that up.
    pub fn scout_gravity(
        this: &mut Gd<Self>,
        centre: Vec3,
        up: Vec3,
        is_on_floor: bool,
    ) -> Option<Gravity> {
        let (motion, query) = {
            let body = this.bind();
            let motion = body.motion_at(centre, up)?;
            let heeds_zones = body.settings.alignment_enabled && body.settings.align_to_zones;
            let query = body.physics.zone_query(&motion, body.physics.layers());
            (motion, query.filter(|_| heeds_zones))
        };
        let zones = query.map_or_else(ZoneReading::default, |query| {
            let query = ZoneQuery { on_floor: is_on_floor, ..query };
            ZoneTracker::default().read(this.instance_id_unchecked(), &query)
        });
        let sources = {
            let body = alive(this).ok()?.bind();
            // A script that gives the up answers for where the body is, and cannot be asked about here.
            let script = body.hooks.gravity_up().map(|_| up);
            Sources {
                script,
                zones,
                engine: body.engine_gravity_at(motion.pose)?,
                ..Sources::default()
            }
        };
        let found = query_with_filter(this, &Ride::NONE, |mover, _| {
            let mut motion = motion;
            up::align(&mut motion, mover.settings, mover.shape, &mut mover.world, &sources, TICK);
            Gravity { up: motion.gravity_up(), pull: mover.settings.gravity(motion.pull) }
        });
        found.ok()
    }

    /// A ladder that it could reach if its feet were there.
    pub fn scout_ladder(&self, feet: Vec3, up: Vec3) -> Option<Pose> {
        let shape = self.physics.shape()?;
        let query = VolumeQuery {
            node: &self.base().clone().upcast(),
            abilities: self.abilities.core(),
            motion: &self.motion_at(feet + up * (0.5 * shape.height), up)?,
            shape,
            claim: &SeatClaim::default(),
        };
        volumes::find(&query).ladder.map(|ladder| ladder.pose)
    }

    /// Its motion if it were in the air with its centre there.
    fn motion_at(&self, centre: Vec3, up: Vec3) -> Option<Motion> {
        let (own, shape) = (self.motion.pose, self.physics.shape()?);
        let rotation = (arc(own.up(), up, own.right()) * own.rotation).normalize();
        let pose = Pose { origin: centre - rotation * shape.centre, rotation };
        Some(Motion {
            own_gravity_up: self.motion.own_gravity_up,
            ..Motion::new(pose, self.motion.pull)
        })
    }

    fn engine_gravity_at(&self, pose: Pose) -> Option<EngineGravity> {
        Some(engine_gravity::at(&GravityQuery {
            node: &self.base(),
            space: self.physics.space_rid()?,
            layers: self.physics.layers(),
            pose,
            shape: self.physics.shape()?,
            project: self.life.project_gravity(),
        }))
    }
}
