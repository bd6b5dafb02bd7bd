//! What the camera remembers about its target from frame to frame.

use glam::Quat;
use godot::prelude::*;
use gravity_core::camera::{Boom, Cartwheel};

use super::clearance::Clearance;
use super::culling::FirstPersonCulling;
use crate::body::GravityCharacterBody3D;
use crate::player::input::GravityPlayerInput;
use crate::player::tracked_target::{TrackedTarget, as_body};
use crate::weak::WeakGd;

pub struct FollowState {
    pub tracked: TrackedTarget,
    pub body: WeakGd<GravityCharacterBody3D>,
    pub input: WeakGd<GravityPlayerInput>,
    pub clearance: Clearance,
    /// From the body's centre to the pivot, and from there to the camera.
    pub booms: [Boom; 2],
    /// Above the target's origin, once it has a shape.
    pub pivot_height: Option<f32>,
    pub culling: FirstPersonCulling,
    /// The body is being turned to face the view.
    pub turning_body: bool,
    /// While the body has the label `free_look`: the heading that `yaw` and `pitch` are from.
    pub free_heading: Option<Quat>,
    cartwheel: Cartwheel,
    /// The body's count of cuts, as last seen.
    cut_count: u32,
}

impl FollowState {
    pub fn new(target: &Gd<Node3D>, tracked: TrackedTarget) -> Self {
        Self {
            tracked,
            body: WeakGd::to(as_body(target).as_ref()),
            input: WeakGd::default(),
            clearance: Clearance::new(),
            booms: Default::default(),
            pivot_height: None,
            culling: FirstPersonCulling::default(),
            turning_body: false,
            free_heading: None,
            cartwheel: Cartwheel::default(),
            cut_count: 0,
        }
    }

    /// Shows the target where it is now.
    pub fn cut(&mut self, target: &Gd<Node3D>, follow_up: bool, recenter: bool) {
        self.tracked.cut(target, follow_up, recenter);
        (self.booms, self.free_heading, self.cartwheel) = Default::default();
    }

    /// The heading to steer by.
    pub fn heading(&self) -> Quat {
        self.free_heading.unwrap_or_else(|| self.tracked.now().heading)
    }

    /// Returns whether the body has gone through a portal, which turns the view with it.
    pub fn take_cut(&mut self) -> bool {
        let count = self.body.get().map_or(0, |body| body.bind().view().cut.count);
        let is_cut = std::mem::replace(&mut self.cut_count, count) != count;
        if is_cut {
            (self.free_heading, self.cartwheel) = (None, Cartwheel::default());
        }
        is_cut
    }

    /// Follows the target through a tick, and returns the yaw to add.
    pub fn tick(&mut self, target: &Gd<Node3D>, follow_up: bool) -> f32 {
        let before = self.tracked.now();
        self.tracked.tick(target, follow_up);
        let tilts_with_body = !self.take_cut() && follow_up && self.free_heading.is_none();
        let target_up = self.body.get().and_then(|body| body.bind().cartwheel_target());
        let target_up = target_up.filter(|_| tilts_with_body);
        target_up.map_or(0.0, |up| self.cartwheel.correction(&before, &self.tracked.now(), up))
    }
}
