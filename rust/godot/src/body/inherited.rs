//! `CharacterBody3D`'s queries, answered for our move.

use glam::Vec3;
use godot::classes::{KinematicCollision3D, PhysicsBody3D};
use godot::prelude::*;
use gravity_core::math::angle;
use gravity_core::motion::Motion;
use gravity_core::mover::Collision;

use super::GravityCharacterBody3D;
use super::filter::vetted;
use crate::convert::{ToCore, ToEngine};

/// How far the engine is asked to move the body to find what it touches. It is well over the gap
/// and the engines' rounding of edges.
const FEEL: f32 = 0.1;

#[godot_api(secondary)]
impl GravityCharacterBody3D {
    /// Whether the body stands on a floor.
    #[func]
    fn is_on_floor(&self) -> bool {
        self.motion.floor().is_some()
    }

    /// Whether the body stands on a floor, and touches no wall or ceiling.
    #[func]
    fn is_on_floor_only(&self) -> bool {
        self.is_on_floor() && !self.is_on_wall() && !self.is_on_ceiling()
    }

    /// Whether the body touches a wall, or a slope too steep to stand on.
    #[func]
    fn is_on_wall(&self) -> bool {
        self.motion.wall.is_some()
    }

    /// Whether the body touches a wall, and no floor or ceiling.
    #[func]
    fn is_on_wall_only(&self) -> bool {
        self.is_on_wall() && !self.is_on_floor() && !self.is_on_ceiling()
    }

    /// Whether the body touches a ceiling.
    #[func]
    fn is_on_ceiling(&self) -> bool {
        self.motion.on_ceiling
    }

    /// Whether the body touches a ceiling, and no floor or wall.
    #[func]
    fn is_on_ceiling_only(&self) -> bool {
        self.is_on_ceiling() && !self.is_on_floor() && !self.is_on_wall()
    }

    /// The normal of the floor, or zero in the air. On the edge of a step it is the tread's.
    #[func]
    fn get_floor_normal(&self) -> Vector3 {
        self.motion.floor().map_or(Vec3::ZERO, |floor| floor.normal).engine()
    }

    /// The angle between the floor's normal and `up_direction`, in radians. Left out, that is the
    /// body's `gravity_up`.
    #[func]
    fn get_floor_angle(&self, #[opt(default = Vector3::ZERO)] up_direction: Vector3) -> f32 {
        let up = if up_direction == Vector3::ZERO {
            self.motion.gravity_up()
        } else {
            up_direction.core()
        };
        self.motion.floor().map_or(0.0, |floor| angle(floor.normal, up))
    }

    /// The normal of the wall that the body touches, or zero.
    #[func]
    fn get_wall_normal(&self) -> Vector3 {
        self.motion.wall.unwrap_or_default().engine()
    }

    /// How fast the body really moved on its last tick, with slopes, steps and platforms.
    #[func]
    fn get_real_velocity(&self) -> Vector3 {
        self.motion.real_velocity.engine()
    }

    /// How far the body moved on its last tick.
    #[func]
    fn get_position_delta(&self) -> Vector3 {
        (self.motion.real_velocity * self.last_delta).engine()
    }

    /// How far the body moved on its last tick, without what its platform carried it.
    #[func]
    fn get_last_motion(&self) -> Vector3 {
        (self.motion.real_velocity * self.last_delta - self.ride.shift).engine()
    }

    /// The velocity of the floor under the body, or zero in the air.
    #[func]
    fn get_platform_velocity(&self) -> Vector3 {
        self.motion.floor().map_or(Vec3::ZERO, |_| self.motion.platform_velocity).engine()
    }

    /// How fast the floor under the body turns, in radians a second, or zero in the air.
    #[func]
    fn get_platform_angular_velocity(&self) -> Vector3 {
        let turned = self.motion.floor().is_some() && self.last_delta > 0.0;
        if turned { self.ride.turn.to_scaled_axis() / self.last_delta } else { Vec3::ZERO }.engine()
    }

    /// The acceleration of gravity on the body, with zones and `gravity_scale`.
    #[func]
    fn get_gravity(&self) -> Vector3 {
        let motion = self.current_motion();
        (motion.gravity_up() * -(motion.pull * self.gravity_scale)).engine()
    }

    /// Puts a body in the air on a floor within `floor_snap_length`, if there is one.
    #[func(gd_self)]
    fn apply_floor_snap(mut this: Gd<Self>) {
        this.bind_mut().prepare();
        let phase = |body: &mut Self, motion: &mut Motion| {
            motion.floor().is_none().then_some(())?;
            body.with_mover(None, motion.pose.rotation, |mover| mover.snap(motion))
        };
        vetted(&mut this, phase, |body, motion, _| {
            *body.motion = *motion;
            body.publish();
            body.show_floor_to_base_class();
        });
    }

    /// How many collisions the last move had. `get_contacts()` gives the same for less.
    #[func]
    fn get_slide_collision_count(&mut self) -> i32 {
        self.slides().len() as i32
    }

    /// One of the last move's collisions. Its collider, position and normal are the move's; its
    /// travel and remainder are not.
    #[func]
    fn get_slide_collision(&mut self, slide_idx: i32) -> Option<Gd<KinematicCollision3D>> {
        let found =
            usize::try_from(slide_idx).ok().and_then(|index| self.slides().get(index).cloned());
        if found.is_none() {
            self.error_once("slide_idx", &format!("get_slide_collision() was given {slide_idx}. Give it an index below get_slide_collision_count()."));
        }
        found
    }

    /// The last of the last move's collisions, or null.
    #[func]
    fn get_last_slide_collision(&mut self) -> Option<Gd<KinematicCollision3D>> {
        self.slides().last().cloned()
    }

    /// Makes the body pass through `body`.
    #[func]
    fn add_collision_exception_with(&mut self, body: Option<Gd<Node>>) {
        match body.and_then(|body| body.try_cast::<PhysicsBody3D>().ok()) {
            Some(body) => {
                self.base_mut().add_collision_exception_with(&body);
                self.note_exception(&body);
            }
            None => self.error_once("exception", "add_collision_exception_with() takes a PhysicsBody3D. To pass through CSG or a GridMap, use collision_mask or _can_collide_with()."),
        }
    }
}

impl GravityCharacterBody3D {
    /// A `KinematicCollision3D` has no setters, so the engine fills one for each contact.
    fn slides(&mut self) -> &[Gd<KinematicCollision3D>] {
        if self.slides.is_none() {
            self.slides =
                Some(self.collisions.iter().filter_map(|touch| self.slide(touch)).collect());
        }
        self.slides.as_deref().unwrap_or_default()
    }

    fn slide(&self, touch: &Collision) -> Option<Gd<KinematicCollision3D>> {
        let shape = self.shape().filter(|_| self.in_world)?;
        let pose = self.motion.pose;
        let clear = (self.motion.centre(shape) - touch.point).dot(touch.normal)
            - shape.extent(pose.rotation, -touch.normal);
        let from = pose
            .engine()
            .translated((touch.normal * (self.settings.safe_margin - clear).min(0.0)).engine());
        let collision = KinematicCollision3D::new_gd();
        let mut node = self.to_gd();
        node.test_move_ex(from, (touch.normal * -FEEL).engine())
            .collision(&collision)
            .done()
            .then_some(collision)
    }

    /// A variable typed `CharacterBody3D` calls the native `is_on_floor`, whose flag has no setter.
    /// When ours changes, the native one is led to the same answer, and all else is put back.
    pub(super) fn show_floor_to_base_class(&mut self) {
        /// The engine may not see a platform where we do, but soon will. After that, stop paying.
        const MAX_TRIES: u8 = 8;
        /// So that an edge or a wedge counts as a floor.
        const ANY_SLOPE: f32 = 1.55;
        let on_floor = self.is_on_floor();
        if on_floor != self.base_floor.0 {
            self.base_floor = (on_floor, MAX_TRIES);
        }
        if self.base_floor.1 == 0 {
            return;
        }
        let up = self.motion.gravity_up().engine();
        let mut node = self.base_mut();
        let (transform, velocity, old_up) =
            (node.get_transform(), node.get_velocity(), node.get_up_direction());
        if on_floor {
            let (angle, length) = (node.get_floor_max_angle(), node.get_floor_snap_length());
            node.set_up_direction(up);
            node.set_floor_max_angle(ANY_SLOPE);
            node.set_floor_snap_length(FEEL);
            node.apply_floor_snap();
            node.set_floor_max_angle(angle);
            node.set_floor_snap_length(length);
            node.set_up_direction(old_up);
        } else {
            let mask = node.get_collision_mask();
            node.set_collision_mask(0);
            node.set_velocity(Vector3::ZERO);
            node.move_and_slide();
            node.set_velocity(velocity);
            node.set_collision_mask(mask);
        }
        node.set_transform(transform);
        let agrees = node.is_on_floor() == on_floor;
        drop(node);
        self.base_floor.1 = if agrees { 0 } else { self.base_floor.1 - 1 };
        self.note_written();
    }
}
