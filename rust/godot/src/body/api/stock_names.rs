//! The methods that have the names of `CharacterBody3D`'s own, answered for our move.
//!
//! Godot 4.8 refuses a method that shadows an inherited one, so `entry.rs` registers these only on
//! earlier engines. `GravityMover3D` offers them on every engine, but for `move_and_collide`, which
//! is Godot's own move.

use glam::Vec3;
use godot::classes::{Engine, KinematicCollision3D, PhysicsBody3D};
use godot::prelude::*;
use gravity_core::math::angle;

use crate::body::tick::{self, Caller, Tick};
use crate::body::{GravityCharacterBody3D, queries};
use crate::convert::{ToCore, ToEngine};

pub const SHADOWING_METHODS: [&str; 22] = [
    "move_and_slide",
    "move_and_collide",
    "apply_floor_snap",
    "is_on_floor",
    "is_on_floor_only",
    "is_on_wall",
    "is_on_wall_only",
    "is_on_ceiling",
    "is_on_ceiling_only",
    "get_floor_normal",
    "get_wall_normal",
    "get_real_velocity",
    "get_position_delta",
    "get_last_motion",
    "get_platform_velocity",
    "get_platform_angular_velocity",
    "get_gravity",
    "get_floor_angle",
    "get_slide_collision_count",
    "get_slide_collision",
    "get_last_slide_collision",
    "add_collision_exception_with",
];

const NOT_A_BODY: &str = "add_collision_exception_with() takes a PhysicsBody3D that has not been \
    freed. To pass through CSG or a GridMap, use collision_mask or _can_collide_with().";

#[godot_api(secondary)]
impl GravityCharacterBody3D {
    /// As `gravity_mover.move_and_slide()`, which also works from C# and from Godot 4.8 on.
    #[func(gd_self)]
    pub(super) fn move_and_slide(mut this: Gd<Self>) -> bool {
        let Ok(()) = this.bind().check_thread() else { return false };
        let delta = if Engine::singleton().is_in_physics_frame() {
            this.get_physics_process_delta_time()
        } else {
            this.get_process_delta_time()
        };
        tick::run(
            &mut this,
            Tick { caller: Caller::MoveAndSlide, delta: delta as f32, fresh: true },
        );
        this.is_instance_valid() && !this.bind().last_move.collisions().is_empty()
    }

    /// PhysicsBody3D's own `move_and_collide()`. While a script moves the body with it, the body does
    /// not move itself as well.
    #[func]
    fn move_and_collide(
        &mut self,
        motion: Vector3,
        #[opt(default = false)] test_only: bool,
        #[opt(default = 0.001)] safe_margin: f32,
        #[opt(default = false)] recovery_as_collision: bool,
        #[opt(default = 1)] max_collisions: i32,
    ) -> Option<Gd<KinematicCollision3D>> {
        self.check_space_access().ok()?;
        self.log.finite("move_and_collide()", motion)?;
        if !test_only {
            self.sync.collide.note_call();
        }
        self.base_mut()
            .move_and_collide_ex(motion)
            .test_only(test_only)
            .safe_margin(safe_margin)
            .recovery_as_collision(recovery_as_collision)
            .max_collisions(max_collisions)
            .done()
    }

    /// As `gravity_mover.apply_floor_snap()`, which also works from C# and from Godot 4.8 on.
    #[func(gd_self)]
    pub(super) fn apply_floor_snap(mut this: Gd<Self>) {
        let _ = queries::snap_to_floor(&mut this);
    }

    /// As `gravity_mover.is_on_floor()`, which also works from C# and from Godot 4.8 on.
    #[func]
    pub(super) fn is_on_floor(&self) -> bool {
        self.motion.floor().is_some()
    }

    /// As `gravity_mover.is_on_floor_only()`, which also works from C# and from Godot 4.8 on.
    #[func]
    pub(super) fn is_on_floor_only(&self) -> bool {
        self.is_on_floor() && !self.is_on_wall() && !self.is_on_ceiling()
    }

    /// As `gravity_mover.is_on_wall()`, which also works from C# and from Godot 4.8 on.
    #[func]
    pub(super) fn is_on_wall(&self) -> bool {
        self.motion.wall.is_some()
    }

    /// As `gravity_mover.is_on_wall_only()`, which also works from C# and from Godot 4.8 on.
    #[func]
    pub(super) fn is_on_wall_only(&self) -> bool {
        self.is_on_wall() && !self.is_on_floor() && !self.is_on_ceiling()
    }

    /// As `gravity_mover.is_on_ceiling()`, which also works from C# and from Godot 4.8 on.
    #[func]
    pub(super) fn is_on_ceiling(&self) -> bool {
        self.motion.on_ceiling
    }

    /// As `gravity_mover.is_on_ceiling_only()`, which also works from C# and from Godot 4.8 on.
    #[func]
    pub(super) fn is_on_ceiling_only(&self) -> bool {
        self.is_on_ceiling() && !self.is_on_floor() && !self.is_on_wall()
    }

    /// As `gravity_mover.get_floor_normal()`, which also works from C# and from Godot 4.8 on.
    #[func]
    pub(super) fn get_floor_normal(&self) -> Vector3 {
        self.motion.floor().map_or(Vec3::ZERO, |floor| floor.normal).engine()
    }

    /// As `gravity_mover.get_wall_normal()`, which also works from C# and from Godot 4.8 on.
    #[func]
    pub(super) fn get_wall_normal(&self) -> Vector3 {
        self.motion.wall.unwrap_or_default().engine()
    }

    /// As `gravity_mover.get_real_velocity()`, which also works from C# and from Godot 4.8 on.
    #[func]
    pub(super) fn get_real_velocity(&self) -> Vector3 {
        self.motion.real_velocity.engine()
    }

    /// As `gravity_mover.get_position_delta()`, which also works from C# and from Godot 4.8 on.
    #[func]
    pub(super) fn get_position_delta(&self) -> Vector3 {
        self.last_move.travel(&self.motion).engine()
    }

    /// As `gravity_mover.get_last_motion()`, which also works from C# and from Godot 4.8 on.
    #[func]
    pub(super) fn get_last_motion(&self) -> Vector3 {
        (self.last_move.travel(&self.motion) - self.last_move.ride().shift).engine()
    }

    /// As `gravity_mover.get_platform_velocity()`, which also works from C# and from Godot 4.8 on.
    #[func]
    pub(super) fn get_platform_velocity(&self) -> Vector3 {
        self.motion
            .floor
            .and(self.motion.frames.platform)
            .map_or(Vec3::ZERO, |it| it.velocity)
            .engine()
    }

    /// As `gravity_mover.get_platform_angular_velocity()`, which also works from C# and from Godot 4.8 on.
    #[func]
    pub(super) fn get_platform_angular_velocity(&self) -> Vector3 {
        self.motion.floor().map_or(Vec3::ZERO, |_| self.last_move.angular_velocity()).engine()
    }

    /// As `gravity_mover.get_gravity()`, which also works from C# and from Godot 4.8 on.
    #[func]
    pub(super) fn get_gravity(&self) -> Vector3 {
        let motion = self.current_motion();
        (motion.gravity_up() * -(motion.pull * self.gravity_scale).min(f32::MAX)).engine()
    }

    /// As `gravity_mover.get_floor_angle()`, which also works from C# and from Godot 4.8 on.
    #[func]
    pub(super) fn get_floor_angle(
        &self,
        #[opt(default = Vector3::ZERO)] up_direction: Vector3,
    ) -> f32 {
        let up = if up_direction == Vector3::ZERO {
            self.motion.gravity_up()
        } else {
            up_direction.core()
        };
        self.motion.floor().map_or(0.0, |floor| angle(floor.normal, up))
    }

    /// As `gravity_mover.get_slide_collision_count()`, which also works from C# and from Godot 4.8 on.
    #[func]
    pub(super) fn get_slide_collision_count(&mut self) -> i32 {
        self.slide_collisions().len() as i32
    }

    /// As `gravity_mover.get_slide_collision()`, which also works from C# and from Godot 4.8 on.
    #[func]
    pub(super) fn get_slide_collision(
        &mut self,
        slide_idx: i32,
    ) -> Option<Gd<KinematicCollision3D>> {
        let index = usize::try_from(slide_idx).ok();
        let found = index.and_then(|index| self.slide_collisions().get(index).cloned());
        if found.is_none() {
            let message = format!(
                "get_slide_collision() was given {slide_idx}. Give it an index below \
                 get_slide_collision_count()."
            );
            self.log.error("slide_idx", &message);
        }
        found
    }

    /// As `gravity_mover.get_last_slide_collision()`, which also works from C# and from Godot 4.8 on.
    #[func]
    pub(super) fn get_last_slide_collision(&mut self) -> Option<Gd<KinematicCollision3D>> {
        self.slide_collisions().last().cloned()
    }

    /// As `gravity_mover.add_collision_exception_with()`, which also works from C# and from Godot 4.8 on.
    #[func]
    pub(super) fn add_collision_exception_with(&mut self, body: Variant) {
        match body.try_to::<Gd<PhysicsBody3D>>().ok() {
            Some(body) => {
                self.base_mut().add_collision_exception_with(&body);
                let node = self.node();
                self.physics.exceptions(&node).note_added(&body);
            }
            None => self.log.error("exception", NOT_A_BODY),
        }
    }
}

impl GravityCharacterBody3D {
    fn slide_collisions(&mut self) -> &[Gd<KinematicCollision3D>] {
        let Ok(()) = self.check_space_access() else { return &[] };
        let (mut node, margin) = (self.node(), self.settings.safe_margin);
        let Some(shape) = self.physics.shape().filter(|_| self.life.is_in_world()) else {
            return &[];
        };
        self.last_move.slide_collisions(&mut node, &self.motion, shape, margin)
    }
}
