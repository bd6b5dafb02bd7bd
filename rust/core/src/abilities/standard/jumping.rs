//! Jumping, with coyote time, a buffered press, and a lower jump for an early release.

use super::{Standard, climbing, freefall, locomotion, names, swimming};
use crate::abilities::rules::JUMP;
use crate::abilities::{Abilities, Actor, Definition, Label, Micros};
use crate::motion::Motion;
use crate::mover::MoveOutcome;

const CAN_JUMP: &str = "(ground or coyote or climbing or sitting or swimming and \
    water_surface) and not (control_lock or rooted or cramped or floating and not sitting)";

pub(super) const ABILITY: Standard = Standard {
    rule: |_| Definition {
        labels: names("on_foot"),
        action: "jump".into(),
        stops: names("climbing swimming sitting"),
        consumes: names("coyote jump_buffer"),
        ..locomotion(20, CAN_JUMP, "rising")
    },
    tuning: &["jump_height", "min_jump_speed", "jump_release_factor"],
    input_buffer: Some(Label::JUMP_BUFFER),
    ends_on_launch: true,
    sense,
    on_start: take_off,
    update,
    after_move,
    ..Standard::INERT
};

impl Abilities {
    /// Presses jump for a jump of full height.
    pub fn request_jump(&mut self) {
        self.state.pressed |= JUMP;
        self.state.memory.full_jump = true;
    }

    /// Whether the standard jump took off in this tick.
    pub fn jumped(&self) -> bool {
        self.scratch.jumped
    }
}

fn sense(abilities: &mut Abilities, actor: &Actor) {
    let Abilities { state, profile, scratch, .. } = abilities;
    if scratch.sensors.has(Label::GROUND) {
        state.timers.set(Label::COYOTE, Micros::beyond_tick(profile.coyote_time, actor.delta));
    }
    if state.pressed & JUMP != 0 {
        let span = Micros::beyond_tick(profile.jump_buffer_time, actor.delta);
        state.timers.set(Label::JUMP_BUFFER, span);
    }
}

/// Never slows a body that is going up faster already.
fn take_off(abilities: &mut Abilities, actor: &mut Actor) {
    let Abilities { state, profile, scratch, .. } = abilities;
    let mut height = profile.jump_height;
    state.memory.jump_cuttable = if scratch.just_stopped.has(Label::SWIMMING) {
        height = swimming::leap_height(actor, profile).max(height);
        false
    } else if state.forced.has(Label::JUMPING) {
        state.held & JUMP != 0
    } else {
        !state.memory.full_jump
    };
    if scratch.just_stopped.has(Label::CLIMBING) {
        climbing::push_off(actor, profile);
    }
    let speed = actor.speed_to_reach(height).max(profile.min_jump_speed);
    actor.motion.velocity += actor.motion.gravity_up() * (speed - actor.own_rise()).max(0.0);
    scratch.jumped = true;
}

/// Cuts the jump short when the button is let go, and steers as in any fall.
fn update(abilities: &mut Abilities, actor: &mut Actor) {
    let Abilities { state, profile, .. } = abilities;
    if state.memory.jump_cuttable && state.held & JUMP == 0 {
        state.memory.jump_cuttable = false;
        let lost = actor.own_rise().max(0.0) * (1.0 - profile.jump_release_factor);
        actor.motion.velocity -= actor.motion.gravity_up() * lost;
    }
    freefall::steer(abilities, actor);
}

fn after_move(abilities: &mut Abilities, _: &Motion, _: &MoveOutcome) {
    let state = &mut abilities.state;
    state.memory.full_jump &= state.timers.labels().has(Label::JUMP_BUFFER);
    state.memory.jump_cuttable &= state.active.has(Label::JUMPING);
}
