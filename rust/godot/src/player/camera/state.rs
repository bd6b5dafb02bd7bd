//! What the camera remembers about its target from frame to frame.

use glam::Quat;
use godot::prelude::*;
use gravity_core::camera::{Cartwheel, Cut, Orbit, Rig, UpMode, ZoneView};

use super::close_up::CloseUp;
use super::level::Queries;
use super::target_shape::TargetShape;
use super::zone::{self, ZoneQuery};
use crate::body::{BodyView, GravityCharacterBody3D};
use crate::player::input::GravityPlayerInput;
use crate::player::tracked_target::{TrackedTarget, as_body};
use crate::weak::WeakGd;

pub struct FollowState {
    pub tracked: TrackedTarget,
    pub body: WeakGd<GravityCharacterBody3D>,
    pub input: WeakGd<GravityPlayerInput>,
    pub queries: Queries,
    pub rig: Rig,
    /// The camera zone that the target was in at its last tick.
    pub zone: Option<ZoneView>,
    /// Above the target's origin, once it has a shape.
    pub pivot_height: Option<f32>,
    pub close_up: CloseUp,
    /// The body is being turned to face the view.
    pub turning_body: bool,
    /// The body has the label `free_look`.
    pub has_free_look: bool,
    /// The body has gone through a portal since the last frame.
    pub has_crossed: bool,
    /// While the camera is beyond a portal: where it would be if that were a door.
    pub unfolded: Option<Transform3D>,
    cartwheel: Cartwheel,
    /// The body's count of cuts, as last seen.
    cut_count: u32,
}

impl FollowState {
    pub fn new(target: &Gd<Node3D>, tracked: TrackedTarget) -> Self {
        let mut state = Self {
            tracked,
            body: WeakGd::to(as_body(target).as_ref()),
            input: WeakGd::default(),
            queries: Queries::new(),
            rig: Rig::default(),
            zone: None,
            pivot_height: None,
            close_up: CloseUp::default(),
            turning_body: false,
            has_free_look: false,
            has_crossed: false,
            unfolded: None,
            cartwheel: Cartwheel::default(),
            cut_count: 0,
        };
        state.find_zone(target);
        state
    }

    /// Shows the target where it is now.
    pub fn cut(&mut self, target: &Gd<Node3D>, up_mode: UpMode, recenter: bool) {
        self.tracked.cut(target, up_mode, recenter);
        (self.rig, self.zone, self.cartwheel) = Default::default();
        self.find_zone(target);
    }

    /// While the camera is beyond a portal, `far` is its own basis, and where it would be if that
    /// were a door.
    pub fn set_unfolded(&mut self, far: Option<(Basis, Transform3D)>) {
        let was_far = std::mem::replace(&mut self.unfolded, far.map(|(_, near)| near)).is_some();
        if let Some(mut body) = self.body.get().filter(|_| was_far || far.is_some()) {
            body.bind_mut().set_far_view(far.map(|(far, near)| [far, near.basis]));
        }
    }

    /// The view to steer by, when the player's own angles are `orbit`.
    pub fn steering(&self, orbit: Orbit) -> Quat {
        self.rig.steering(orbit, &self.tracked.now())
    }

    /// Returns whether the body has gone through a portal, which turns the view with it.
    pub fn take_cut(&mut self) -> bool {
        let Some(body) = self.body.get() else { return false };
        let body = body.bind();
        let BodyView { cut: Cut { count, .. }, went_through_portal, .. } = body.view();
        let is_cut = std::mem::replace(&mut self.cut_count, count) != count;
        if is_cut {
            self.has_crossed |= went_through_portal;
            self.cartwheel = Cartwheel::default();
        }
        is_cut
    }

    /// Follows the target through a tick.
    pub fn tick(&mut self, target: &Gd<Node3D>, up_mode: UpMode) {
        let before = self.tracked.now();
        self.tracked.tick(target, up_mode);
        let tilts_with_body = !self.take_cut() && up_mode != UpMode::World && !self.has_free_look;
        let target_up = self.body.get().and_then(|body| body.bind().cartwheel_target());
        if let Some(up) = target_up.filter(|_| tilts_with_body) {
            let yaw = self.cartwheel.correction(&before, &self.tracked.now(), up);
            self.tracked.trail.add_yaw(yaw);
        }
        self.find_zone(target);
    }

    fn find_zone(&mut self, target: &Gd<Node3D>) {
        let (now, shape) = (self.tracked.now(), TargetShape::of(target, 0.0));
        self.zone = zone::find(&ZoneQuery {
            target,
            centre: now.pose.place(shape.centre),
            heading: now.heading,
            last: self.zone.map(|zone| zone.id),
            margin: 0.5 * shape.width,
        });
    }
}
