//! `GravityMover3D`.

use godot::classes::KinematicCollision3D;
use godot::prelude::*;

use crate::body::Body;
use crate::log_once::LogOnce;

const NO_BODY: &str = "Its body has been freed. Read gravity_mover from a body when you need it, \
    and check the body with is_instance_valid().";

/// The move and the queries of a GravityCharacterBody3D, under CharacterBody3D's names.
///
/// Get it from the body's `gravity_mover`. Unlike the methods of the same names on the body, these
/// are reached from every language and every version of Godot.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct GravityMover3D {
    body: Gd<Body>,
    log: LogOnce,
    base: Base<RefCounted>,
}

#[godot_api]
impl GravityMover3D {
    /// Aligns the body, then moves it by `velocity`, with steps, snapping and platforms. No ability
    /// runs and no gravity is added. Returns whether it touched anything. The first call sets
    /// `process_callback` to manual.
    #[func(gd_self)]
    fn move_and_slide(this: Gd<Self>) -> bool {
        let body = this.bind().body();
        body.is_some_and(Body::move_and_slide)
    }

    /// Puts a body in the air on a floor within `floor_snap_length`, if there is one.
    #[func(gd_self)]
    fn apply_floor_snap(this: Gd<Self>) {
        let body = this.bind().body();
        if let Some(body) = body {
            Body::apply_floor_snap(body);
        }
    }

    /// Whether the body stands on a floor.
    #[func]
    fn is_on_floor(&self) -> bool {
        self.with_body(|body| body.bind().is_on_floor())
    }

    /// Whether the body stands on a floor, and touches no wall or ceiling.
    #[func]
    fn is_on_floor_only(&self) -> bool {
        self.with_body(|body| body.bind().is_on_floor_only())
    }

    /// Whether the body touches a wall, or a slope too steep to stand on.
    #[func]
    fn is_on_wall(&self) -> bool {
        self.with_body(|body| body.bind().is_on_wall())
    }

    /// Whether the body touches a wall, and no floor or ceiling.
    #[func]
    fn is_on_wall_only(&self) -> bool {
        self.with_body(|body| body.bind().is_on_wall_only())
    }

    /// Whether the body touches a ceiling.
    #[func]
    fn is_on_ceiling(&self) -> bool {
        self.with_body(|body| body.bind().is_on_ceiling())
    }

    /// Whether the body touches a ceiling, and no floor or wall.
    #[func]
    fn is_on_ceiling_only(&self) -> bool {
        self.with_body(|body| body.bind().is_on_ceiling_only())
    }

    /// The normal of the floor, or zero in the air. On the edge of a step it is the tread's.
    #[func]
    fn get_floor_normal(&self) -> Vector3 {
        self.with_body(|body| body.bind().get_floor_normal())
    }

    /// The normal of the wall that the body touches, or zero.
    #[func]
    fn get_wall_normal(&self) -> Vector3 {
        self.with_body(|body| body.bind().get_wall_normal())
    }

    /// How fast the body really moved on its last tick, with slopes, steps and platforms.
    #[func]
    fn get_real_velocity(&self) -> Vector3 {
        self.with_body(|body| body.bind().get_real_velocity())
    }

    /// How far the body moved on its last tick.
    #[func]
    fn get_position_delta(&self) -> Vector3 {
        self.with_body(|body| body.bind().get_position_delta())
    }

    /// How far the body moved on its last tick, without what its platform carried it.
    #[func]
    fn get_last_motion(&self) -> Vector3 {
        self.with_body(|body| body.bind().get_last_motion())
    }

    /// The velocity of the floor under the body, or zero in the air.
    #[func]
    fn get_platform_velocity(&self) -> Vector3 {
        self.with_body(|body| body.bind().get_platform_velocity())
    }

    /// How fast the floor under the body turns, in radians a second, or zero in the air.
    #[func]
    fn get_platform_angular_velocity(&self) -> Vector3 {
        self.with_body(|body| body.bind().get_platform_angular_velocity())
    }

    /// The acceleration of gravity on the body, with zones and `gravity_scale`.
    #[func]
    fn get_gravity(&self) -> Vector3 {
        self.with_body(|body| body.bind().get_gravity())
    }

    /// The angle between the floor's normal and `up_direction`, in radians. Left out, that is the
    /// body's `gravity_up`.
    #[func]
    fn get_floor_angle(&self, #[opt(default = Vector3::ZERO)] up_direction: Vector3) -> f32 {
        self.with_body(|body| body.bind().get_floor_angle(up_direction))
    }

    /// How many collisions the last move had. The body's `get_contacts()` returns the same, and costs less.
    #[func]
    fn get_slide_collision_count(&self) -> i32 {
        self.with_body(|mut body| body.bind_mut().get_slide_collision_count())
    }

    /// One of the last move's collisions. Its collider, position and normal are the move's; its
    /// travel and remainder are not.
    #[func]
    fn get_slide_collision(&self, slide_idx: i32) -> Option<Gd<KinematicCollision3D>> {
        self.with_body(|mut body| body.bind_mut().get_slide_collision(slide_idx))
    }

    /// The last of the last move's collisions, or null.
    #[func]
    fn get_last_slide_collision(&self) -> Option<Gd<KinematicCollision3D>> {
        self.with_body(|mut body| body.bind_mut().get_last_slide_collision())
    }

    /// Makes the character pass through `body`.
    #[func]
    fn add_collision_exception_with(&self, body: Variant) {
        self.with_body(|mut own| own.bind_mut().add_collision_exception_with(body));
    }
}

impl GravityMover3D {
    pub(super) fn of(body: Gd<Body>) -> Gd<Self> {
        Gd::from_init_fn(|base| Self { body, log: LogOnce::default(), base })
    }

    fn body(&self) -> Option<Gd<Body>> {
        let alive = self.body.is_instance_valid();
        if !alive {
            self.log.error(&self.to_gd().upcast(), "body", NO_BODY);
        }
        alive.then(|| self.body.clone())
    }

    /// For calls that run no script. One that does may free the body, and this object with it.
    fn with_body<T: Default>(&self, call: impl FnOnce(Gd<Body>) -> T) -> T {
        self.body().map(call).unwrap_or_default()
    }
}
