//! Jumping, with coyote time, a buffered press, and a lower jump for an early release.

use super::{Standard, climbing, freefall, locomotion, names, swimming};
use crate::abilities::rules::{CROUCH, JUMP};
use crate::abilities::{Abilities, Actor, Definition, Label, Mask, Micros};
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
    let is_on_floor = abilities.scratch.sensors.has(Label::GROUND);
    if is_on_floor && (drops_through(abilities, actor) || abilities.modifiers().jump == 0.0) {
        return abilities.state.timers.clear(Mask::from_iter([Label::COYOTE, Label::JUMP_BUFFER]));
    }
    let Abilities { state, profile, .. } = abilities;
    if is_on_floor {
        state.timers.set(Label::COYOTE, Micros::beyond_tick(profile.coyote_time, actor.delta));
    }
    if state.pressed & JUMP != 0 {
        let span = Micros::beyond_tick(profile.jump_buffer_time, actor.delta);
        state.timers.set(Label::JUMP_BUFFER, span);
    }
}

/// On a one-way floor, a press of jump while crouching turns on the label `drop_through`, for as long as
/// the body takes to fall clear. Returns whether the body is dropping through.
fn drops_through(abilities: &mut Abilities, actor: &Actor) -> bool {
    /// As a share of the body's height. It is deeper than a one-way floor catches any shape.
    const FALL: f32 = 0.15;
    if !abilities.scratch.underfoot.is_one_way {
        return false;
    }
    let state = &abilities.state;
    let is_crouching = (state.held | state.pressed) & CROUCH != 0 || abilities.wants_to_crouch();
    if is_crouching && state.pressed & JUMP != 0 && abilities.is_steerable() {
        let seconds = actor.speed_to_reach(FALL * actor.height) / actor.gravity();
        abilities.state.timers.set(Label::DROP_THROUGH, Micros::beyond_tick(seconds, actor.delta));
    }
    abilities.is_dropping_through()
}

/// Never slows a body that is going up faster already.
fn take_off(abilities: &mut Abilities, actor: &mut Actor) {
    let factor = abilities.modifiers().jump;
    let Abilities { state, profile, scratch, .. } = abilities;
    let mut height = profile.jump_height * factor;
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
    let speed = actor.speed_to_reach(height).max(profile.min_jump_speed * factor.sqrt());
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
