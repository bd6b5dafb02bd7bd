//! The movement profile, abilities, and the members of the body that drive them.

use glam::Vec3;
use godot::prelude::*;
use gravity_core::motion::Motion;
use gravity_core::mover::{Order, Outcome};

use crate::body::GravityCharacterBody3D;

#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct GravityMovementProfile {
    base: Base<Resource>,
}

/// One body's intent, abilities and their state.
#[derive(Default)]
pub struct Locomotion {
    pub profile: Option<Gd<GravityMovementProfile>>,
    pub move_intent: Vec3,
    pub look_intent: Vec3,
}

impl Locomotion {
    /// Follows the move of a tick whose abilities ran.
    pub fn after_move(&mut self, _motion: &Motion, _outcome: &Outcome, _delta: f32) {}

    /// Follows a script's own `move_and_slide`, and reads the state from the motion.
    pub fn observe(&mut self, _before: &Motion, _motion: &Motion, _outcome: &Outcome) {}

    pub fn teleported(&mut self) {}

    pub fn movement_state(&self) -> StringName {
        StringName::default()
    }

    /// For the scene dock.
    pub fn warnings(&self) -> Vec<String> {
        Vec::new()
    }
}

/// Reads the sensors and resolves the abilities, which set the body's velocity and facing. It is
/// called with the body unbound, and gives nothing if a callback freed the body.
pub fn run(_body: &mut Gd<GravityCharacterBody3D>, _delta: f32, _fresh: bool) -> Option<Order> {
    Some(Order::default())
}

/// Sends `jumped`, the ability signals and `movement_state_changed`, after a fresh tick. It is
/// called with the body unbound; a handler may free it.
pub fn announce(_body: &mut Gd<GravityCharacterBody3D>) {}

/// The body is leaving the tree. It is called with the body bound.
pub fn leaving(_body: &mut GravityCharacterBody3D) {}
