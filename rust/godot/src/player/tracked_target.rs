//! Watches a node from tick to tick, so that a camera or a model can be drawn between them.

use glam::Vec3;
use godot::classes::Engine;
use godot::prelude::*;
use gravity_core::camera::{StepEase, TargetSample, Trail, TrailPoint, UpMode};
use gravity_core::math::{Pose, direction};
use gravity_core::motion::Frame;

use crate::body::GravityCharacterBody3D;
use crate::convert::ToCore;
use crate::weak::Connection;

/// In metres: the height that is assumed of a target with no shape.
pub const DEFAULT_SIZE: f32 = 1.8;

pub struct TrackedTarget {
    id: InstanceId,
    /// The node, if it is a body. It is used only while a caller has that node.
    body: Option<Gd<GravityCharacterBody3D>>,
    pub trail: Trail,
    /// The tick before the last, while the trail is not kept up.
    unfollowed: Option<TargetSample>,
    last_tick: TargetSample,
    /// How far the node moved in its last tick.
    pub stride: f32,
    step_ease: StepEase,
    /// A script has said that the node's last move is not to be interpolated.
    skip_interpolation: bool,
    _teleports: Option<Connection>,
}

impl TrackedTarget {
    /// `teleported` is called on `watcher` when a body sends the signal of that name, but not for
    /// a portal, which the trail follows by itself.
    pub fn new<W>(
        node: &Gd<Node3D>,
        up_mode: UpMode,
        watcher: &Gd<W>,
        teleported: fn(&mut W),
    ) -> Self
    where
        W: GodotClass + godot::obj::Bounds<Declarer = godot::obj::bounds::DeclUser>,
    {
        let (id, watcher) = (node.instance_id(), watcher.instance_id());
        let body = as_body(node);
        let teleports = body.clone().map(|body| {
            Connection::new(body.upcast(), "teleported", move |_| {
                let body = Gd::<GravityCharacterBody3D>::try_from_instance_id(id);
                if body.is_ok_and(|body| !body.bind().view().went_through_portal)
                    && let Ok(mut watcher) = Gd::<W>::try_from_instance_id(watcher)
                {
                    teleported(&mut watcher.bind_mut());
                }
            })
        });
        let sample = sample_of(node, body.as_ref(), up_mode);
        Self {
            id,
            body,
            trail: Trail::new(sample),
            unfollowed: None,
            last_tick: sample,
            stride: 0.0,
            step_ease: StepEase::new(sample.step_offset),
            skip_interpolation: false,
            _teleports: teleports,
        }
    }

    pub fn is(&self, node: &Gd<Node3D>) -> bool {
        self.id == node.instance_id_unchecked()
    }

    /// Forgets where the node was. The heading is then the node's own if `recenter`.
    pub fn cut(&mut self, node: &Node3D, up_mode: UpMode, recenter: bool) {
        let sample = sample_of(node, self.body.as_ref(), up_mode);
        (self.unfollowed, self.last_tick) = (None, sample);
        self.trail = if recenter { Trail::new(sample) } else { self.trail.after_teleport(sample) };
        self.step_ease = StepEase::new(sample.step_offset);
    }

    pub fn reset_interpolation(&mut self) {
        self.skip_interpolation = true;
    }

    /// In place of `tick`, while nothing is drawn between ticks. The trail starts afresh from the last
    /// two of these when it is next needed.
    pub fn skip_tick(&mut self, node: &Node3D, up_mode: UpMode) {
        self.unfollowed = Some(self.last_tick);
        let sample = self.sample_tick(node, up_mode);
        if std::mem::take(&mut self.skip_interpolation) {
            self.unfollowed = Some(sample);
        }
    }

    fn sample_tick(&mut self, node: &Node3D, up_mode: UpMode) -> TargetSample {
        let sample = sample_of(node, self.body.as_ref(), up_mode);
        self.stride = sample.pose.origin.distance(self.last_tick.pose.origin);
        self.last_tick = sample;
        sample
    }

    fn resume(&mut self, node: &Node3D) {
        if let Some(before) = self.unfollowed.take() {
            self.trail = Trail::new(before);
            self.trail.tick(self.last_tick, node.get_physics_process_delta_time() as f32);
            self.step_ease = StepEase::new(self.trail.at(fraction()).step_offset);
        }
    }

    /// The body's standing height.
    pub fn size(&self) -> f32 {
        self.last_tick.size
    }

    pub fn tick(&mut self, node: &Node3D, up_mode: UpMode) {
        self.resume(node);
        let sample = self.sample_tick(node, up_mode);
        // A body also resets Godot's interpolation when it goes through a portal. The trail follows
        // that jump by itself, so such a reset is ignored.
        let skip = std::mem::take(&mut self.skip_interpolation) && !self.trail.has_cut(&sample);
        self.trail.tick(sample, node.get_physics_process_delta_time() as f32);
        if skip {
            self.trail.skip_interpolation();
        }
    }

    pub fn now(&self) -> TrailPoint {
        self.trail.now()
    }

    /// Where the node is to be drawn now: between its last two ticks, as Godot would put it.
    pub fn interpolated(&mut self, node: &Node3D, up_mode: UpMode) -> TrailPoint {
        self.resume(node);
        self.trail.catch_up(sample_of(node, self.body.as_ref(), up_mode));
        self.trail.at(fraction())
    }

    /// The ship or the moving floor that holds the node, where it is drawn now.
    pub fn drawn_frame(&self) -> Option<Frame> {
        self.trail.frame_at(fraction())
    }

    /// How far below `point` to draw things, so that the steps that the body has taken look gradual.
    pub fn step_lag(&mut self, point: &TrailPoint, delta: f32, smoothing: f32) -> f32 {
        self.step_ease.lag(point.step_offset, delta, smoothing)
    }

    /// The same as a vector.
    pub fn step_shift(&mut self, point: &TrailPoint, delta: f32, smoothing: f32) -> Vec3 {
        point.pose.up() * -self.step_lag(point, delta, smoothing)
    }
}

/// How far through the last tick things are drawn now.
pub fn fraction() -> f32 {
    let engine = Engine::singleton();
    if engine.is_in_physics_frame() {
        return 1.0;
    }
    (engine.get_physics_interpolation_fraction() as f32).clamp(0.0, 1.0)
}

/// Where the node is, with the heading that a camera would start from.
pub fn point_at_rest(node: &Gd<Node3D>, up_mode: UpMode) -> TrailPoint {
    Trail::new(sample_of(node, as_body(node).as_ref(), up_mode)).now()
}

pub fn as_body(node: &Gd<Node3D>) -> Option<Gd<GravityCharacterBody3D>> {
    node.clone().try_cast().ok()
}

/// Whether the node is in the tree, with a finite transform.
pub fn has_valid_transform<T: Inherits<Node3D>>(node: &Gd<T>) -> bool {
    let node = node.upcast_ref::<Node3D>();
    node.is_inside_tree() && node.get_global_transform().is_finite()
}

fn sample_of(
    node: &Node3D,
    body: Option<&Gd<GravityCharacterBody3D>>,
    up_mode: UpMode,
) -> TargetSample {
    let pose: Pose = node.get_global_transform().core();
    let mut sample = TargetSample {
        pose,
        up: pose.up(),
        up_mode,
        size: DEFAULT_SIZE,
        ..TargetSample::default()
    };
    let mut target_up = None;
    if let Some(as_body) = body {
        let body = as_body.bind();
        let body = body.view();
        sample.step_offset = body.step_offset;
        sample.floor = body.motion.floor_frame();
        sample.carrier = body.motion.frames.carrier.map(|carrier| carrier.frame);
        (sample.cut, sample.corrected) = (body.cut, body.corrected);
        sample.size = body.shape.map_or(DEFAULT_SIZE, |shape| shape.height / body.crouch_share);
        sample.frame_velocity = body.frame_velocity();
        sample.is_carrier_stepped =
            sample.carrier.is_some() && !node.get_tree().is_physics_interpolation_enabled();
        // Without alignment a tilt is only the script's lean, which should not roll the view.
        if body.alignment_enabled {
            target_up = Some(body.motion.target_up);
        } else {
            sample.up = direction(as_body.get_up_direction().core()).unwrap_or(Vec3::Y);
        }
    }
    if up_mode == UpMode::World {
        sample.up = Vec3::Y;
    }
    sample.target_up = target_up.unwrap_or(sample.up);
    sample
}
