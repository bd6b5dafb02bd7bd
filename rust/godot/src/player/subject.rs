//! Watches a node from tick to tick, so that a camera or a model can be drawn between them.

use glam::Vec3;
use godot::classes::Engine;
use godot::prelude::*;
use gravity_core::camera::{Moment, Sighting, StepEase, Trail};
use gravity_core::math::{Pose, direction};
use gravity_core::motion::Support;

use super::link::Listener;
use crate::body::GravityCharacterBody3D;
use crate::convert::ToCore;

pub struct Subject {
    id: InstanceId,
    trail: Trail,
    steps: StepEase,
    /// A script has said that the node's last move is not to be drawn as a glide.
    jumped: bool,
    _teleports: Option<Listener>,
}

impl Subject {
    /// `teleported` is called on `watcher` when a body sends the signal of that name.
    pub fn new<W>(
        node: &Gd<Node3D>,
        follow_up: bool,
        watcher: &Gd<W>,
        teleported: fn(&mut W),
    ) -> Self
    where
        W: GodotClass + godot::obj::Bounds<Declarer = godot::obj::bounds::DeclUser>,
    {
        let watcher = watcher.instance_id();
        let teleports = as_body(node).map(|body| {
            Listener::new(body.upcast(), "teleported", move |_| {
                if let Ok(mut watcher) = Gd::<W>::try_from_instance_id(watcher) {
                    teleported(&mut watcher.bind_mut());
                }
            })
        });
        let seen = sight(node, follow_up);
        Self {
            id: node.instance_id(),
            trail: Trail::new(seen),
            steps: StepEase::new(seen.steps),
            jumped: false,
            _teleports: teleports,
        }
    }

    pub fn is(&self, node: &Gd<Node3D>) -> bool {
        self.id == node.instance_id()
    }

    /// Forgets where the node was. The heading is then the node's own if `recentre`.
    pub fn cut(&mut self, node: &Gd<Node3D>, follow_up: bool, recentre: bool) {
        let seen = sight(node, follow_up);
        self.trail = if recentre { Trail::new(seen) } else { self.trail.carried_to(seen) };
        self.steps = StepEase::new(seen.steps);
    }

    pub fn skip_glide(&mut self) {
        self.jumped = true;
    }

    pub fn tick(&mut self, node: &Gd<Node3D>, follow_up: bool) {
        let seen = sight(node, follow_up);
        self.trail.tick(seen);
        if std::mem::take(&mut self.jumped) {
            self.trail.tick(seen);
        }
    }

    pub fn now(&self) -> Moment {
        self.trail.now()
    }

    /// Where the node is to be drawn now: between its last two ticks, as Godot would put it.
    pub fn shown(&mut self, node: &Gd<Node3D>, follow_up: bool) -> Moment {
        self.trail.catch_up(sight(node, follow_up));
        let engine = Engine::singleton();
        if engine.is_in_physics_frame() {
            return self.trail.now();
        }
        self.trail.at((engine.get_physics_interpolation_fraction() as f32).clamp(0.0, 1.0))
    }

    /// The shift that hides what is left of the steps taken by `moment`.
    pub fn step_shift(&mut self, moment: &Moment, delta: f32, smoothing: f32) -> Vec3 {
        moment.pose.up() * -self.steps.lag(moment.steps, delta, smoothing)
    }
}

pub fn as_body(node: &Gd<Node3D>) -> Option<Gd<GravityCharacterBody3D>> {
    node.clone().try_cast().ok()
}

/// Whether the node is somewhere that can be looked at.
pub fn is_placed(node: &Gd<Node3D>) -> bool {
    node.is_inside_tree() && node.get_global_transform().is_finite()
}

fn sight(node: &Gd<Node3D>, follow_up: bool) -> Sighting {
    let pose: Pose = node.get_global_transform().core();
    let mut seen = Sighting { pose, up: pose.up(), ..Sighting::default() };
    if let Some(body) = as_body(node) {
        let own_up = direction(body.get_up_direction().core());
        let body = body.bind();
        let body = body.view();
        seen.steps = body.step_offset;
        seen.carrier = match body.motion.support {
            Support::Floor(floor) => floor.frame,
            Support::Air { carrier } => carrier,
        };
        // Without alignment a tilt is only the script's lean, which should not roll the view.
        if !body.alignment_enabled {
            seen.up = own_up.unwrap_or(Vec3::Y);
        }
    }
    if !follow_up {
        seen.up = Vec3::Y;
    }
    seen
}
