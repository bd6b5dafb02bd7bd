//! The body's own methods for moving, teleporting and asking about zones.

use godot::prelude::*;

use super::GravityContact3D;
use crate::argument;
use crate::body::tick::{self, Caller, Tick};
use crate::body::{GravityCharacterBody3D, queries, teleport};
use crate::convert::ToEngine;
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
        tick::run(&mut this, Tick { caller: Caller::SimulateTick, delta, fresh });
    }

    /// The global position that the body would reach if it moved by `motion`, with sliding, steps
    /// and snapping. It changes nothing.
    #[func(gd_self)]
    fn preview_move(mut this: Gd<Self>, motion: Vector3) -> Vector3 {
        let Ok(()) = this.bind().check_thread() else { return Vector3::ZERO };
        let motion = this.bind().log.finite("preview_move()", motion);
        let start = this.bind().node().pose().origin;
        motion
            .and_then(|motion| queries::preview_move(&mut this, motion).ok())
            .unwrap_or(start)
            .engine()
    }

    /// Puts the body at `to`, with `to.basis.y` as its up. Nothing of its old floor comes along,
    /// and physics interpolation and cameras cut to the new place. On a moving ship or planet it
    /// arrives at rest, and a velocity that it keeps is relative to that.
    #[func(gd_self)]
    fn teleport_to(
        mut this: Gd<Self>,
        to: Transform3D,
        #[opt(default = false)] keep_velocity: bool,
    ) {
        teleport::teleport_to(&mut this, to, keep_velocity);
    }

    /// Takes the body through a portal: what was at `from` comes out at `to`. Its position, facing,
    /// velocity and up are turned together, and so is the view of its camera. A zone at the far side
    /// then rights it smoothly.
    #[func(gd_self)]
    fn teleport_through(mut this: Gd<Self>, from: Transform3D, to: Transform3D) {
        teleport::teleport_through(&mut this, from, to);
    }

    /// Turns the body and its gravity to `up` at once, and restarts `get_fall_height()`. A zone or
    /// a surface may turn it again on the next tick.
    #[func]
    fn reset_gravity(&mut self, #[opt(default = Vector3::UP)] up: Vector3) {
        if let Some(up) = self.log.direction("reset_gravity()", up) {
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
        self.floor_node().map(Gd::upcast)
    }

    /// What the body touched during its last move, in the order in which it did. Its floor is one.
    #[func]
    fn get_contacts(&mut self) -> Array<Gd<GravityContact3D>> {
        self.last_move
            .collisions()
            .iter()
            .map(|collision| self.physics.contact(collision))
            .collect()
    }

    /// Casts the 34 rays of the surface sweep, and returns the weighted mean of the normals that
    /// they meet, or `Vector3.ZERO` if there is none.
    #[func(gd_self)]
    fn sweep_surface_normal(mut this: Gd<Self>) -> Vector3 {
        queries::sweep_surface(&mut this).ok().flatten().unwrap_or_default().engine()
    }

    /// Makes `zone` act on the body wherever the body is, until `unregister_zone()`.
    #[func]
    fn register_zone(&mut self, zone: Variant) {
        if let Some(zone) = self.live_zone("register_zone()", &zone) {
            self.zones.register(&zone);
        }
    }

    /// Undoes `register_zone()`. The zone still acts while the body is inside its shapes.
    #[func]
    fn unregister_zone(&mut self, zone: Variant) {
        if let Some(zone) = self.live_zone("unregister_zone()", &zone) {
            self.zones.unregister(&zone);
        }
    }

    /// The zones that the body was in on its last tick.
    #[func]
    fn get_zones(&self) -> Array<Gd<GravityZone3D>> {
        self.zones.zones()
    }

    /// The strongest of the body's zones, or null.
    #[func]
    fn get_dominant_zone(&self) -> Option<Gd<GravityZone3D>> {
        self.zones.dominant()
    }
}

impl GravityCharacterBody3D {
    fn live_zone(&self, method: &str, zone: &Variant) -> Option<Gd<GravityZone3D>> {
        argument::node(method, zone).inspect_err(|message| self.log.error(method, message)).ok()
    }
}
