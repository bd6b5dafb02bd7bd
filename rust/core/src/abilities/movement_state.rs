//! Works out `movement_state`: the one word for what the body is doing.

use glam::Vec3;

use super::labels::{Label, Mask};
use super::{Abilities, Rule, sensors};
use crate::motion::Motion;

impl Abilities {
    /// The label behind `movement_state`, which is quicker to compare than its text.
    pub fn reported(&self) -> Label {
        self.state.reported
    }

    pub fn movement_state(&self) -> &str {
        let label = self.state.reported;
        match self.rules.reporters.has(label).then(|| self.rules.get(label)).flatten() {
            Some(rule) => &rule.definition.reported_state,
            None => self.name(label),
        }
    }

    /// Whether the start of this ability begins again the state that the body is in already.
    pub fn repeats_state(&self, started: Label) -> bool {
        let reports_it = |rule: &Rule| rule.definition.reported_state == self.movement_state();
        started == Label::JUMPING && self.state.reported == started
            || self.rules.reporters.has(started) && self.rules.get(started).is_some_and(reports_it)
    }

    /// The first running ability that has a `reported_state` decides. Otherwise the state goes by
    /// where the move ended, so that a landing and its state come in the same tick.
    pub(super) fn state_after_move(&self, motion: &Motion) -> Label {
        let reporters = self.state.running() & self.rules.reporters;
        if reporters != Mask::EMPTY
            && let Some(rule) = self.rules.list.iter().find(|rule| reporters.has(rule.name))
        {
            let labels = self.labels_that_are_set();
            let phase = rule.state_labels.iter().copied().find(|label| labels.has(*label));
            return phase.unwrap_or(rule.name);
        }
        let standard = self.running_standard();
        let slipping = standard.has(Label::SLIPPING);
        match motion.floor() {
            _ if self.scratch.sensors.has(Label::FLOATING) => Label::FLOATING,
            None if standard.has(Label::JUMPING) => Label::JUMPING,
            None if slipping => Label::SLIPPING,
            None => Label::FREEFALL,
            Some(floor) if slipping && floor.slip > 0.0 => Label::SLIPPING,
            Some(floor)
                if self
                    .scratch
                    .landing_slide_angle
                    .is_some_and(|slope| sensors::is_steep(floor, slope, motion)) =>
            {
                Label::SLIPPING
            }
            Some(_) if self.state.memory.crouched => Label::CROUCHING,
            Some(_) if self.is_skidding(motion) => Label::SLIPPING,
            Some(_) if standard.has(Label::SPRINTING) => Label::SPRINTING,
            // Steering counts, or a reversal would be idle for the tick that it passes through rest.
            Some(_) if sensors::is_moving(motion, &self.profile) || self.is_steered() => {
                Label::RUNNING
            }
            Some(_) => Label::IDLE,
        }
    }

    /// Whether the body glides on ice with the stick let go, and so would be seen to run on the spot.
    fn is_skidding(&self, motion: &Motion) -> bool {
        /// With more grip than this, a body stops within a stride.
        const SLIPPERY: f32 = 0.25;
        self.modifiers().grip < SLIPPERY
            && self.rules.standard.has(Label::SLIPPING)
            && sensors::is_moving(motion, &self.profile)
            && !self.is_steered()
    }

    fn is_steered(&self) -> bool {
        self.scratch.controls.on_plane != Vec3::ZERO && self.rules.standard.has(Label::RUNNING)
    }

    /// Reads the state from a move that a script made, and says whether it was a jump.
    pub fn observe(&mut self, before: &Motion, motion: &Motion) -> bool {
        let rising = motion.floor().is_none() && sensors::is_rising(motion);
        let jumped = rising && before.floor().is_some() && !self.state.memory.launched;
        self.state.memory.launched = false;
        self.state.pressed = 0;
        self.state.reported = match motion.floor() {
            Some(floor) if floor.slip > 0.0 => Label::SLIPPING,
            Some(_) if sensors::is_moving(motion, &self.profile) => Label::RUNNING,
            Some(_) => Label::IDLE,
            None if jumped || rising && self.state.reported == Label::JUMPING => Label::JUMPING,
            None if !rising && sensors::on_steep_slope(motion) => Label::SLIPPING,
            None => Label::FREEFALL,
        };
        jumped
    }
}
