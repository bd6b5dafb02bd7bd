//! Puts the camera where it belongs in each frame.

use glam::{Quat, Vec3};
use godot::prelude::*;
use gravity_core::camera::{Boom, Orbit};
use gravity_core::math::{Pose, ease};

use super::GravityCamera3D;
use super::clearance::Clearance;
use super::veil::Veil;
use crate::body::GravityCharacterBody3D;
use crate::convert::ToEngine;
use crate::player::input::{GravityPlayerInput, device};
use crate::player::link::Link;
use crate::player::subject::{Subject, as_body, is_placed};

/// In seconds: slow enough that a row of pillars does not pump the view in and out.
const RETURN_SMOOTHING: f32 = 0.3;
/// In seconds: about as long as a figure takes to crouch.
const CROUCH_SMOOTHING: f32 = 0.08;
/// The shoulder offset fades out over this many metres of zoom.
const SHOULDER_FADE: f32 = 1.5;
/// The character is hidden within this many of its widths, where it would fill the view.
const VEIL_WIDTHS: f32 = 1.0;

/// All that the camera remembers about its target.
pub struct Rig {
    subject: Subject,
    body: Link<GravityCharacterBody3D>,
    pub input: Link<GravityPlayerInput>,
    clearance: Clearance,
    /// From the body's centre to the pivot, and from there to the camera.
    booms: [Boom; 2],
    /// Above the target's origin, once it has a shape.
    pivot_height: Option<f32>,
    veil: Veil,
    /// We have told the body to face the view.
    turning_body: bool,
}

/// The target's shape, in its own axes. Anything but a body is a point.
#[derive(Default)]
struct Figure {
    centre: Vec3,
    pivot_height: Option<f32>,
    width: f32,
    radius: Option<f32>,
}

impl GravityCamera3D {
    /// The view as of the last tick, for steering by.
    pub(in crate::player) fn view_now(&mut self) -> Option<Basis> {
        self.attach()?;
        Some(self.view(self.rig.as_ref()?.subject.now().heading).engine())
    }

    pub(super) fn tick(&mut self) {
        let Some(target) = self.attach() else { return };
        let (camera, follow_up) = (self.to_gd(), self.follow_up);
        let Some(rig) = &mut self.rig else { return };
        rig.subject.tick(&target, follow_up);
        if rig.input.get().is_none() {
            let input = target.get_children().iter_shared().find_map(|node| node.try_cast().ok());
            rig.input = Link::to(input.as_ref());
        }
        if camera.is_current()
            && let Some(mut input) = rig.input.get()
        {
            input.bind_mut().follower = Link::to(Some(&camera));
        }
        if rig.clearance.only_in_ticks() {
            self.place(0.0);
        }
        self.turn_body();
    }

    pub(super) fn place(&mut self, delta: f32) {
        let Some(target) = self.attach() else { return };
        let Some(mut rig) = self.rig.take() else { return };
        let moment = rig.subject.shown(&target, self.follow_up);
        let view = self.view(moment.heading);
        let figure = self.measure(&target);
        rig.pivot_height = figure.pivot_height.map(|wanted| {
            rig.pivot_height
                .map_or(wanted, |old| old + (wanted - old) * ease(delta, CROUCH_SMOOTHING))
        });
        let distance = (self.distance + self.look.zoom_lag).max(0.0);
        let shoulder = self.shoulder_offset * (distance / SHOULDER_FADE).min(1.0);

        // The body's centre is the one place that is known to be clear, so both legs hang from it.
        let centre = moment.pose.origin + moment.pose.rotation * figure.centre;
        let to_head = moment.pose.up() * (rig.pivot_height.unwrap_or(0.0) - figure.centre.y)
            + rig.subject.step_shift(&moment, delta, self.step_smoothing);
        let to_pivot =
            to_head + view * Vec3::X * shoulder.x + moment.heading * Vec3::Y * shoulder.y;
        rig.clearance.prepare(&target, self.collision_mask, self.collision_radius, figure.radius);
        let mut origin = centre;
        for (leg, path) in [to_pivot, view * Vec3::Z * distance].into_iter().enumerate() {
            let room = rig.clearance.room(leg, origin, path);
            let length = rig.booms[leg].length(path.length(), room, delta, RETURN_SMOOTHING);
            origin += path.normalize_or_zero() * length;
        }

        let inside = origin.distance(centre + to_head) < VEIL_WIDTHS * figure.width;
        let layer = if inside && self.base().is_current() { self.first_person_layer } else { 0 };
        let mut camera = self.base_mut();
        camera.set_global_transform(Pose { origin, rotation: view }.engine());
        rig.veil.set(&mut camera, &target, layer);
        drop(camera);
        self.rig = Some(rig);
    }

    /// Shows the target where it is now, with no glide from where it was.
    pub(super) fn cut(&mut self, recentre: bool) {
        if recentre {
            self.yaw = 0.0;
        }
        if let Ok(target) = self.find_target()
            && let Some(rig) = self.rig.as_mut().filter(|rig| rig.subject.is(&target))
            && is_placed(&target)
        {
            rig.subject.cut(&target, self.follow_up, recentre);
            rig.booms = Default::default();
            self.turn_body();
        }
    }

    pub(super) fn skip_glide(&mut self) {
        if let Some(rig) = &mut self.rig {
            rig.subject.skip_glide();
        }
    }

    /// Undoes what the camera has done to its target.
    pub(super) fn drop_rig(&mut self) {
        let Some(mut rig) = self.rig.take() else { return };
        rig.veil.lift(&mut self.base_mut());
        if rig.turning_body
            && let Some(mut body) = rig.body.get()
        {
            body.bind_mut().set_faces_look(false);
        }
    }

    fn view(&self, heading: Quat) -> Quat {
        Orbit::new(self.yaw, self.pitch).view(heading)
    }

    /// The target, with a rig made for it if it is new. Without one the camera stays where it is.
    fn attach(&mut self) -> Option<Gd<Node3D>> {
        let target = self.find_target();
        if let Err(fault) = target {
            self.log_once.warn(&self.to_gd().upcast(), "target", fault);
        }
        let Some(target) = target.ok().filter(is_placed) else {
            self.drop_rig();
            return None;
        };
        if !self.rig.as_ref().is_some_and(|rig| rig.subject.is(&target)) {
            self.drop_rig();
            self.log_once.forget("target");
            let teleported = |camera: &mut Self| camera.cut(camera.recenter_on_teleport);
            self.rig = Some(Rig {
                subject: Subject::new(&target, self.follow_up, &self.to_gd(), teleported),
                body: Link::to(as_body(&target).as_ref()),
                input: Link::default(),
                clearance: Clearance::new(),
                booms: Default::default(),
                pivot_height: None,
                veil: Veil::default(),
                turning_body: false,
            });
            self.take_over_from_other_peer();
        }
        Some(target)
    }

    /// Godot makes the first camera in the tree current, and on a client that is the host's.
    fn take_over_from_other_peer(&mut self) {
        let current = self.base().get_viewport().and_then(|viewport| viewport.get_camera_3d());
        let theirs = current.and_then(|camera| camera.try_cast::<Self>().ok());
        if device::is_local(&self.base()) && theirs.is_some_and(|camera| !device::is_local(&camera))
        {
            self.base_mut().make_current();
        }
    }

    /// In first person, has the body face the view.
    pub(super) fn turn_body(&mut self) {
        let first_person =
            self.distance == 0.0 && self.base().is_current() && device::is_local(&self.base());
        let orbit = Orbit::new(self.yaw, self.pitch);
        let Some(rig) = &mut self.rig else { return };
        if (first_person || rig.turning_body)
            && let Some(mut body) = rig.body.get()
        {
            let mut body = body.bind_mut();
            body.set_faces_look(first_person);
            body.set_look_intent((orbit.view(rig.subject.now().heading) * Vec3::NEG_Z).engine());
        }
        rig.turning_body = first_person;
    }

    fn measure(&self, target: &Gd<Node3D>) -> Figure {
        let figure = as_body(target).and_then(|body| {
            body.bind().view().shape.map(|shape| Figure {
                centre: shape.centre,
                pivot_height: Some(shape.centre.y + (self.pivot_height - 0.5) * shape.height),
                width: shape.width,
                radius: Some(shape.radius),
            })
        });
        figure.unwrap_or_default()
    }
}
