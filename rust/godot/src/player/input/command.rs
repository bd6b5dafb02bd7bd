//! `command`: what the player is doing, as bytes, and the giving of such bytes to the body.

use std::cell::Cell;

use godot::prelude::*;
use gravity_core::network::Command;

use super::{GravityPlayerInput, NO_BODY, device};
use crate::body::GravityCharacterBody3D;
use crate::player::{body_above, check_main_thread};

/// In seconds. A tap that no command has taken for this long is forgotten.
const TAP_LIFE: f32 = 0.1;

#[derive(Default)]
pub struct Commands {
    /// What the player did in the last tick. A replay sets older commands, and must not change this.
    live: Command,
    /// The actions that have been pressed since `command` was last read, which may be ticks ago.
    taps: Cell<u64>,
    tap_age: f32,
    /// The last one that was set.
    given: Option<Command>,
}

impl Commands {
    /// Whether the buttons reach the body in commands, and not at once.
    pub fn carry_buttons(&self, body: &GravityCharacterBody3D) -> bool {
        self.given.is_some() && body.is_manual()
    }

    pub fn release(&mut self) {
        (self.live, self.taps) = Default::default();
    }
}

impl GravityPlayerInput {
    /// Takes note of the steering that the body has just been given, and of the buttons.
    pub(super) fn gather(&mut self, body: &mut Gd<GravityCharacterBody3D>, pressed: &[StringName]) {
        let delta = self.base().get_physics_process_delta_time() as f32;
        let face_look = self.own_camera().is_some_and(|camera| camera.bind().turns_body());
        let body = body.bind();
        let (view, commands) = (body.view(), &mut self.commands);
        let bits = |names: &[StringName]| {
            names
                .iter()
                .filter_map(|it| view.abilities.rules().action(&it.to_string()))
                .fold(0, |all, bit| all | bit)
        };
        commands.tap_age = if pressed.is_empty() { commands.tap_age + delta } else { 0.0 };
        let taps =
            bits(pressed) | if commands.tap_age < TAP_LIFE { commands.taps.get() } else { 0 };
        commands.taps.set(taps);
        let (movement, look) = (view.intent.movement, view.intent.look);
        commands.live = Command { movement, look, face_look, held: bits(&self.held) | taps };
    }

    pub(super) fn read_command(&self) -> PackedByteArray {
        let is_local = self.base().is_inside_tree() && device::is_local(&self.base());
        let commands = &self.commands;
        commands.taps.set(0);
        if is_local { commands.live } else { commands.given.unwrap_or_default() }.to_bytes().into()
    }

    pub(super) fn give_command(&mut self, bytes: &[u8]) {
        if !check_main_thread(&self.log) {
            return;
        }
        match (Command::from_bytes(bytes), body_above(&self.base())) {
            (Err(fault), _) => {
                let message = format!(
                    "command refused what it was given, and nothing is changed: {fault}. Give it the command \
                     of a GravityPlayerInput of the same release."
                );
                self.log.error("command", &message);
            }
            (_, None) => self.log.warn("body", NO_BODY),
            (Ok(command), Some(mut body)) => {
                body.bind_mut().obey(&command);
                self.commands.given = Some(command);
            }
        }
    }
}
