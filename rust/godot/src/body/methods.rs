//! The body's own methods for moving, teleporting and asking about zones.

use glam::Vec3;
use godot::classes::Engine;
use godot::prelude::*;
use gravity_core::motion::Motion;
use gravity_core::mover::{MoveReport, MoveRequest, Ride, SurfaceKind};
use gravity_core::up;

use super::exchange::{SCALED, is_unscaled};
use super::filter::vetted;
use super::tick::{self, Drive};
use super::{GravityCharacterBody3D, GravityContact3D};
use crate::convert::{ToCore, ToEngine};
use crate::zones::GravityZone3D;

#[godot_api(secondary)]
impl GravityCharacterBody3D {
    /// Define this in a script to choose the body's up. It comes before zones and surfaces.
    /// Return `Vector3.ZERO` to leave the choice to them.
    #[func(virtual, gd_self, rename = _get_gravity_up)]
    fn script_gravity_up(_this: Gd<Self>, previous_up: Vector3) -> Vector3 {
        let _ = previous_up;
        Vector3::ZERO
    }

    /// Define this in a script to pass through some colliders: return `false` for them. It may be
    /// called several times in a tick, and may only read.
    #[func(virtual, gd_self)]
    fn can_collide_with(_this: Gd<Self>, collider: Gd<Object>) -> bool {
        let _ = collider;
        true
    }

    /// Runs one whole tick of `delta` seconds: aligns, runs the abilities and moves. It may be
    /// called many times in a frame. Pass `false` for `fresh` when replaying a tick: that sends no
    /// signal and pushes nothing. The first call sets `process_callback` to manual.
    #[func(gd_self)]
    fn simulate_tick(mut this: Gd<Self>, delta: f32, #[opt(default = true)] fresh: bool) {
        tick::run(&mut this, Drive::Script, delta, fresh);
    }

    /// Aligns the body, then moves it by `velocity`, with steps, snapping and platforms. No ability
    /// runs and no gravity is added. Returns whether it touched anything. The first call sets
    /// `process_callback` to manual.
    #[func(gd_self)]
    fn move_and_slide(mut this: Gd<Self>) -> bool {
        let physics = Engine::singleton().is_in_physics_frame();
        let delta = if physics {
            this.get_physics_process_delta_time()
        } else {
            this.get_process_delta_time()
        };
        tick::run(&mut this, Drive::Velocity, delta as f32, true);
        this.is_instance_valid() && !this.bind().collisions.is_empty()
    }

    /// The global position that the body would reach if it moved by `motion`, with sliding, steps
    /// and snapping. It changes nothing.
    #[func(gd_self)]
    fn preview_move(mut this: Gd<Self>, motion: Vector3) -> Vector3 {
        /// Any would do: it only turns the motion into a velocity and back.
        const DELTA: f32 = 1.0 / 60.0;
        let (motion, stay) = {
            let mut body = this.bind_mut();
            body.prepare();
            (body.finite("preview_move()", motion), body.shown_pose().origin)
        };
        let phase = |body: &mut Self, state: &mut Motion| {
            state.velocity = motion? / DELTA;
            let order = MoveRequest { slips: false, ..MoveRequest::default() };
            body.with_mover(None, state.pose.rotation, |mover| {
                mover.advance(state, &order, DELTA, &mut MoveReport::default())
            })
        };
        vetted(&mut this, phase, |_, state, _| state.pose.origin).unwrap_or(stay).engine()
    }

    /// Puts the body at `to`, with `to.basis.y` as its up. Nothing of its old floor comes along,
    /// and physics interpolation and cameras cut to the new place.
    #[func(gd_self)]
    fn teleport_to(
        mut this: Gd<Self>,
        to: Transform3D,
        #[opt(default = false)] keep_velocity: bool,
    ) {
        let mut body = this.bind_mut();
        if !to.is_finite() || to.basis.determinant() == 0.0 {
            return body.error_once("teleport_to()", "teleport_to() was given a transform with NAN, INF or a zero axis, which is ignored. Give it a position and a rotation.");
        }
        if !is_unscaled(&to.basis) {
            body.error_once("scale", SCALED);
        }
        body.adopt();
        let old = *body.motion;
        *body.motion = Motion {
            velocity: if keep_velocity { old.velocity } else { Vec3::ZERO },
            own_gravity_up: old.own_gravity_up.map(|_| to.core().up()),
            ..Motion::new(to.core(), old.pull)
        };
        body.ride = Ride::NONE;
        body.collisions.clear();
        body.slides = None;
        body.locomotion.teleported();
        body.publish();
        let in_tick = body.ticking;
        body.announced.teleport_owed = in_tick;
        drop(body);
        if this.is_inside_tree() {
            this.reset_physics_interpolation();
        }
        if !in_tick {
            this.signals().teleported().emit();
        }
    }

    /// Turns the body and its gravity to `up` at once, and restarts `get_fall_height()`. A zone or
    /// a surface may turn it again on the next tick.
    #[func]
    fn reset_gravity(&mut self, #[opt(default = Vector3::UP)] up: Vector3) {
        if let Some(up) = self.unit("reset_gravity()", up) {
            self.reset_up(up);
        }
    }

    /// How far the body has moved along its up since it began to fall: negative in free fall, and
    /// 0 otherwise.
    #[func]
    fn get_fall_height(&self) -> f32 {
        self.motion.fall_height
    }

    /// The node that the body stands on, or null.
    #[func]
    fn get_floor_collider(&mut self) -> Option<Gd<Object>> {
        let frame = self.motion.floor()?.frame;
        let touched = self
            .collisions
            .iter()
            .rfind(|touch| touch.side == SurfaceKind::Floor)
            .and_then(|touch| touch.collider);
        let space = self.space.as_mut()?;
        let known = match frame {
            Some(frame) => space.node(frame.node),
            None => space.known(touched?),
        };
        Some(known?.node.clone().upcast())
    }

    /// What the body touched during its last move, in the order in which it did. Its floor is one.
    #[func]
    fn get_contacts(&mut self) -> Array<Gd<GravityContact3D>> {
        self.collisions.clone().iter().map(|touch| self.contact(touch)).collect()
    }

    /// Casts the 34 rays of the surface sweep, and returns the weighted mean of the normals that
    /// they meet, or `Vector3.ZERO` if there is none.
    #[func(gd_self)]
    fn sweep_surface_normal(mut this: Gd<Self>) -> Vector3 {
        this.bind_mut().prepare();
        let phase = |body: &mut Self, motion: &mut Motion| {
            Some(up::sweep(motion, &body.settings, body.shapes.shape()?, body.space.as_mut()?))
        };
        vetted(&mut this, phase, |_, _, normal| normal).flatten().unwrap_or_default().engine()
    }

    /// Makes `zone` act on the body wherever the body is, until `unregister_zone()`.
    #[func]
    fn register_zone(&mut self, zone: Option<Gd<GravityZone3D>>) {
        if let Some(zone) = self.live_zone("register_zone()", zone) {
            self.visitor.register(&zone);
        }
    }

    /// Undoes `register_zone()`. The zone still acts while the body is inside its shapes.
    #[func]
    fn unregister_zone(&mut self, zone: Option<Gd<GravityZone3D>>) {
        if let Some(zone) = self.live_zone("unregister_zone()", zone) {
            self.visitor.unregister(&zone);
        }
    }

    /// The zones that the body was in on its last tick.
    #[func]
    fn get_zones(&self) -> Array<Gd<GravityZone3D>> {
        self.visitor.zones()
    }

    /// The strongest of the body's zones, or null.
    #[func]
    fn get_dominant_zone(&self) -> Option<Gd<GravityZone3D>> {
        self.visitor.dominant()
    }
}

impl GravityCharacterBody3D {
    /// Readies the body for a query between ticks.
    pub(super) fn prepare(&mut self) {
        self.adopt();
        if !self.ticking {
            self.refresh();
        }
    }

    fn live_zone(
        &self,
        method: &str,
        zone: Option<Gd<GravityZone3D>>,
    ) -> Option<Gd<GravityZone3D>> {
        if zone.is_none() {
            self.error_once(
                method,
                &format!("{method} was given null, which is ignored. Give it a GravityZone3D."),
            );
        }
        zone
    }
}
