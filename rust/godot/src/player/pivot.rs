//! `GravityPivot3D`.

use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use gravity_core::camera::UpMode;
use gravity_core::math::Pose;

use super::tracked_target::{TrackedTarget, has_valid_transform};
use super::{AFTER_BODIES, BEFORE_SCRIPTS, body_above, check_main_thread, process_at};
use crate::convert::ToEngine;
use crate::engine::in_editor;
use crate::log_once::ObjectLog;

const NO_BODY: &str = "It has no body to follow. Make it a child of a GravityCharacterBody3D.";

/// Follows the GravityCharacterBody3D above it and tilts with its up, but does not turn when the
/// body turns to face another way.
///
/// Put an XROrigin3D, a camera addon's node or a rig of your own under it. Like a GravityCamera3D it
/// is smooth at any frame rate, turns with a spinning floor, and faces the body's way after
/// `teleport_to()`. It sets its own transform while the game runs, so move and turn its children.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct GravityPivot3D {
    /// The time over which it eases up or down a step. 0 follows the collider exactly.
    #[export(range = (0.0, 0.5, 0.01, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = 0.12)]
    step_smoothing: f32,

    following: Option<Following>,
    #[init(val = ObjectLog::of(base.to_init_gd().instance_id()))]
    log: ObjectLog,
    base: Base<Node3D>,
}

struct Following {
    tracked: TrackedTarget,
    /// Where the scene put the pivot: in its parent's space, and in the body's.
    local: Transform3D,
    on_body: Transform3D,
}

#[godot_api]
impl GravityPivot3D {
    #[func]
    fn set_step_smoothing(&mut self, seconds: f32) {
        if let Some(seconds) = self.log.non_negative("step_smoothing", seconds) {
            self.step_smoothing = seconds;
        }
    }
}

#[godot_api]
impl INode3D for GravityPivot3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if in_editor() {
            return;
        }
        match what {
            Node3DNotification::POST_ENTER_TREE => {
                let mut pivot = self.base_mut();
                // The pivot is placed before scripts run, so that they read this frame's transform.
                if pivot.get_process_priority() == 0 {
                    pivot.set_process_priority(BEFORE_SCRIPTS);
                }
                pivot.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
                process_at(&mut pivot, AFTER_BODIES);
            }
            Node3DNotification::PHYSICS_PROCESS if check_main_thread(&self.log) => self.tick(),
            Node3DNotification::PROCESS if check_main_thread(&self.log) => {
                self.place(self.base().get_process_delta_time() as f32);
            }
            Node3DNotification::RESET_PHYSICS_INTERPOLATION => {
                self.following.iter_mut().for_each(|it| it.tracked.reset_interpolation());
            }
            // The pivot is put back only now. Godot's interpolation must not see it move while it
            // is leaving the tree.
            Node3DNotification::UNPARENTED => self.let_go(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        body_above(&self.base()).is_none().then(|| NO_BODY.into()).into_iter().collect()
    }
}

impl GravityPivot3D {
    fn body(&self) -> Option<Gd<Node3D>> {
        body_above(&self.base()).map(Gd::upcast).filter(has_valid_transform)
    }

    fn tick(&mut self) {
        if body_above(&self.base()).is_none() {
            self.log.warn("body", NO_BODY);
        }
        if let (Some(body), Some(following)) = (self.body(), &mut self.following)
            && following.tracked.is(&body)
        {
            following.tracked.tick(&body, UpMode::Fixed);
        }
        self.place(0.0);
    }

    fn place(&mut self, delta: f32) {
        let Some(body) = self.body() else { return };
        if !self.following.as_ref().is_some_and(|it| it.tracked.is(&body)) {
            self.take_hold(&body);
        }
        let Some(Following { tracked, on_body, .. }) = &mut self.following else { return };
        let point = tracked.interpolated(&body, UpMode::Fixed);
        let origin = point.pose.origin + tracked.step_shift(&point, delta, self.step_smoothing);
        let transform = Pose { origin, rotation: point.heading }.engine() * *on_body;
        if transform.is_finite() {
            self.base_mut().set_global_transform(transform);
        }
    }

    fn take_hold(&mut self, body: &Gd<Node3D>) {
        self.let_go();
        let line = std::iter::successors(Some(self.to_gd().upcast::<Node3D>()), |node| {
            node.get_parent().and_then(|parent| parent.try_cast().ok())
        });
        let on_body = line
            .take_while(|node| node != body)
            .fold(Transform3D::IDENTITY, |inner, node| node.get_transform() * inner);
        let tracked = TrackedTarget::new(body, UpMode::Fixed, &self.to_gd(), Self::cut);
        self.following = Some(Following { tracked, local: self.base().get_transform(), on_body });
        self.base_mut().set_as_top_level(true);
    }

    fn let_go(&mut self) {
        if let Some(Following { local, .. }) = self.following.take() {
            let mut pivot = self.base_mut();
            pivot.set_as_top_level(false);
            pivot.set_transform(local);
        }
    }

    fn cut(&mut self) {
        if let (Some(body), Some(following)) = (self.body(), &mut self.following) {
            following.tracked.cut(&body, UpMode::Fixed, true);
            self.place(0.0);
        }
    }
}
