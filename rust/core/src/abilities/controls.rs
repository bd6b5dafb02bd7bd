//! What the standard abilities are asked to do in one tick, after the labels have had their say.

use glam::Vec3;

use super::labels::Label;
use super::rules::{CROUCH, JUMP};
use super::steering::{on_walking_plane, within_locks};
use super::{Abilities, Actor};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Controls {
    /// The body has been launched or its controls are locked, so nothing steers or brakes it.
    pub is_coasting: bool,
    /// When this is false, the steering is zero whatever the intent.
    pub is_steerable: bool,
    /// The steering, on the plane that the body walks on and along the axes that are not locked.
    pub on_plane: Vec3,
    /// The same, before it is laid on that plane.
    pub intent: Vec3,
    /// 1 while jump is held, and -1 while crouch is.
    lift: f32,
}

impl Abilities {
    /// Whether the stick has any say.
    #[inline]
    pub fn is_steerable(&self) -> bool {
        let labels = self.labels_that_are_set();
        !(labels.has(Label::CONTROL_LOCK) || labels.has(Label::ROOTED) || self.is_helpless())
    }
}

impl Controls {
    pub fn read(abilities: &Abilities, actor: &Actor) -> Self {
        let is_locked = abilities.labels_that_are_set().has(Label::CONTROL_LOCK);
        let is_steerable = abilities.is_steerable();
        let (intent, held) = if is_steerable {
            (actor.intent.movement, abilities.state.held)
        } else {
            (Vec3::ZERO, 0)
        };
        Self {
            is_coasting: is_locked || abilities.state.memory.launched,
            is_steerable,
            on_plane: within_locks(on_walking_plane(intent, actor.motion), actor.settings),
            intent: within_locks(intent, actor.settings),
            lift: f32::from(held & JUMP != 0) - f32::from(held & CROUCH != 0),
        }
    }

    /// The steering in water or in zero gravity, where jump is up and crouch is down.
    pub fn in_space(&self, up: Vec3) -> Vec3 {
        (self.intent.clamp_length_max(1.0) + up * self.lift).clamp_length_max(1.0)
    }
}
