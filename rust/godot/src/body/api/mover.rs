//! `GravityMover3D`: the methods that have the names of `CharacterBody3D`'s own, answered for our move.

use glam::Vec3;
use godot::classes::{Engine, KinematicCollision3D, PhysicsBody3D};
use godot::prelude::*;
use gravity_core::math::angle;

use super::stock_names::stock_methods;
use crate::body::tick::{self, Caller, Tick};
use crate::body::{Body, GravityCharacterBody3D, queries};
use crate::convert::{ToCore, ToEngine};
use crate::log_once::LogOnce;

const NOT_A_BODY: &str = "add_collision_exception_with() takes a PhysicsBody3D that has not been \
    freed. To pass through CSG or a GridMap, use collision_mask or _can_collide_with().";
const NO_BODY: &str = "Its body has been freed. Read gravity_mover from a body when you need it, \
    and check the body with is_instance_valid().";

/// The move and the queries of a GravityCharacterBody3D, under CharacterBody3D's names.
///
/// Get it from the body's `gravity_mover`. Unlike the methods of the same names on the body, these
/// are reached from every language and every version of Godot. It also has the methods for forces, blows
/// and seats.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct GravityMover3D {
    body: Gd<Body>,
    log: LogOnce,
    base: Base<RefCounted>,
}

impl GravityMover3D {
    pub(super) fn of(body: Gd<Body>) -> Gd<Self> {
        Gd::from_init_fn(|base| Self { body, log: LogOnce::default(), base })
    }

    pub(super) fn body(&self) -> Option<Gd<Body>> {
        let alive = self.body.is_instance_valid();
        if !alive {
            self.log.error(&self.to_gd().upcast(), "body", NO_BODY);
        }
        alive.then(|| self.body.clone())
    }
}

stock_methods! {
    runs_scripts {
        /// Aligns the body, then moves it by `velocity`, with steps, snapping and platforms. No ability
        /// runs and no gravity is added. Returns whether it touched anything. The first call sets
        /// `process_callback` to manual.
        fn move_and_slide(this) -> bool {
            let Ok(()) = this.bind().check_thread() else { return false };
            let delta = if Engine::singleton().is_in_physics_frame() {
                this.get_physics_process_delta_time()
            } else {
                this.get_process_delta_time()
            };
            tick::run(this, Tick { caller: Caller::MoveAndSlide, delta: delta as f32, fresh: true });
            this.is_instance_valid() && !this.bind().last_move.collisions().is_empty()
        }

        /// Puts a body in the air on a floor within `floor_snap_length`, if there is one.
        fn apply_floor_snap(this) {
            let _ = queries::snap_to_floor(this);
        }
    }

    reads {
        /// Whether the body stands on a floor.
        fn is_on_floor(this) -> bool {
            this.motion.floor().is_some()
        }

        /// Whether the body stands on a floor, and touches no wall or ceiling.
        fn is_on_floor_only(this) -> bool {
            is_on_floor(this) && !is_on_wall(this) && !is_on_ceiling(this)
        }

        /// Whether the body touches a wall, or a slope too steep to stand on.
        fn is_on_wall(this) -> bool {
            this.motion.wall.is_some()
        }

        /// Whether the body touches a wall, and no floor or ceiling.
        fn is_on_wall_only(this) -> bool {
            is_on_wall(this) && !is_on_floor(this) && !is_on_ceiling(this)
        }

        /// Whether the body touches a ceiling.
        fn is_on_ceiling(this) -> bool {
            this.motion.on_ceiling
        }

        /// Whether the body touches a ceiling, and no floor or wall.
        fn is_on_ceiling_only(this) -> bool {
            is_on_ceiling(this) && !is_on_floor(this) && !is_on_wall(this)
        }

        /// The normal of the floor, or zero in the air. On the edge of a step it is the tread's.
        fn get_floor_normal(this) -> Vector3 {
            this.motion.floor().map_or(Vec3::ZERO, |floor| floor.normal).engine()
        }

        /// The normal of the wall that the body touches, or zero.
        fn get_wall_normal(this) -> Vector3 {
            this.motion.wall.unwrap_or_default().engine()
        }

        /// How fast the body really moved on its last tick, with slopes, steps and platforms.
        fn get_real_velocity(this) -> Vector3 {
            this.motion.world_velocity.engine()
        }

        /// How far the body moved on its last tick.
        fn get_position_delta(this) -> Vector3 {
            this.last_move.travel(&this.motion).engine()
        }

        /// How far the body moved on its last tick, without what its platform carried it.
        fn get_last_motion(this) -> Vector3 {
            (this.last_move.travel(&this.motion) - this.last_move.ride().travel).engine()
        }

        /// The velocity of the floor under the body, or zero in the air.
        fn get_platform_velocity(this) -> Vector3 {
            let frames = &this.motion.frames;
            this.motion.floor().map_or(Vec3::ZERO, |_| frames.platform_world_velocity()).engine()
        }

        /// How fast the floor under the body turns, in radians a second, or zero in the air.
        fn get_platform_angular_velocity(this) -> Vector3 {
            this.motion.floor().map_or(Vec3::ZERO, |_| this.last_move.angular_velocity()).engine()
        }

        /// The acceleration of gravity on the body, with zones, `gravity_scale` and the abilities'
        /// `modify_gravity`.
        fn get_gravity(this) -> Vector3 {
            let motion = this.current_motion();
            (motion.gravity_up() * -(motion.pull * this.modified_gravity_scale()).min(f32::MAX)).engine()
        }

        /// The angle between the floor's normal and `up_direction`, in radians. Left out, that is the
        /// body's `gravity_up`.
        fn get_floor_angle(this, #[opt(default = Vector3::ZERO)] up_direction: Vector3) -> f32 {
            let up = if up_direction == Vector3::ZERO {
                this.motion.gravity_up()
            } else {
                up_direction.core()
            };
            this.motion.floor().map_or(0.0, |floor| angle(floor.normal, up))
        }
    }

    changes {
        /// How many collisions the last move had. The body's `get_contacts()` returns the same, and costs less.
        fn get_slide_collision_count(this) -> i32 {
            slide_collisions(this).len() as i32
        }

        /// One of the last move's collisions. Its collider, position and normal are the move's; its
        /// travel and remainder are not.
        fn get_slide_collision(this, slide_idx: i32) -> Option<Gd<KinematicCollision3D>> {
            let index = usize::try_from(slide_idx).ok();
            let found = index.and_then(|index| slide_collisions(this).get(index).cloned());
            if found.is_none() {
                let message = format!(
                    "get_slide_collision() was given {slide_idx}. Give it an index below \
                     get_slide_collision_count()."
                );
                this.log.error("slide_idx", &message);
            }
            found
        }

        /// The last of the last move's collisions, or null.
        fn get_last_slide_collision(this) -> Option<Gd<KinematicCollision3D>> {
            slide_collisions(this).last().cloned()
        }

        /// Makes the character pass through `body`.
        fn add_collision_exception_with(this, body: Variant) {
            match body.try_to::<Gd<PhysicsBody3D>>().ok() {
                Some(body) => {
                    this.base_mut().add_collision_exception_with(&body);
                    let node = this.node();
                    this.physics.exceptions(&node).note_added(&body);
                }
                None => this.log.error("exception", NOT_A_BODY),
            }
        }
    }
}

fn slide_collisions(body: &mut Body) -> &[Gd<KinematicCollision3D>] {
    let Ok(()) = body.check_space_access() else { return &[] };
    let (mut node, margin) = (body.node(), body.settings.safe_margin);
    let Some(shape) = body.physics.shape().filter(|_| body.life.is_in_world()) else { return &[] };
    body.last_move.slide_collisions(&mut node, &body.motion, shape, margin)
}
