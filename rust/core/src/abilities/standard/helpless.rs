//! What `falling_down`, `getting_up` and `dead` share: nothing steers the body, and it comes to rest.

use super::{Standard, among, excluding, locomotion, running, swimming};
use crate::abilities::{Abilities, Actor, Definition, Label};
use crate::mover::MoveRequest;

pub(super) const BEHAVIOUR: Standard =
    Standard { is_helpless: true, update: come_to_rest, shape_move, ..Standard::INERT };

pub fn rule(state: &str, priority: i32, starts_when: &str, runs_while: &str) -> Definition {
    Definition {
        reported_state: state.into(),
        ..excluding("has_action turning slipping", locomotion(priority, starts_when, runs_while))
    }
}

impl Abilities {
    /// Whether the body is dead, knocked down or getting up.
    pub fn is_helpless(&self) -> bool {
        among(self.running_standard()).any(|ability| ability.is_helpless)
    }
}

/// With no steering, swimming only floats the body and running only brakes it.
fn come_to_rest(abilities: &mut Abilities, actor: &mut Actor) {
    if abilities.state.labels.has(Label::WATER) {
        swimming::swim(abilities, actor);
    } else if abilities.scratch.sensors.has(Label::GROUND) {
        running::run(abilities, actor);
    }
}

fn shape_move(abilities: &Abilities, actor: &Actor, request: &mut MoveRequest) {
    if abilities.state.labels.has(Label::WATER) {
        swimming::shape_move(abilities, actor, request);
    }
}
