//! Sitting: the body is fixed to a seat.

use glam::Vec3;

use super::{Standard, excluding, locomotion};
use crate::abilities::{Abilities, Actor, Definition, Grip, Label, Side};
use crate::math::Pose;
use crate::mover::{MoveMode, MoveRequest};

pub(super) const ABILITY: Standard = Standard {
    rule: |_| Definition {
        reported_state: "sitting".into(),
        ..excluding(
            "sprinting crouching slipping turning",
            locomotion(50, "seat and not seat_used", "seat"),
        )
    },
    grips: true,
    ends_on_launch: true,
    sense,
    on_start: |abilities, _| abilities.state.labels.put(Label::SEAT_USED, true),
    on_stop: |abilities, _| abilities.state.memory.grip = None,
    update: sit,
    shape_move,
    ..Standard::INERT
};

impl Abilities {
    pub fn is_sitting(&self) -> bool {
        self.running_standard().has(Label::SITTING)
    }
}

fn sense(abilities: &mut Abilities, actor: &Actor) {
    let labels = &mut abilities.state.labels;
    labels.put(Label::SEAT, actor.volumes.seat.is_some());
    // A body may sit again once it has left the seat, but not while it is in the air: a jump straight
    // up would come down into the seat again.
    let has_come_down =
        actor.motion.floor().is_some() || labels.has(Label::WATER) || actor.gravity() == 0.0;
    if actor.volumes.seat.is_none() && has_come_down {
        labels.put(Label::SEAT_USED, false);
    }
}

/// Puts the feet at the seat's origin, facing its forward. The velocity is the seat's, relative to the
/// body's carrier, so that the body keeps it on getting off.
fn sit(abilities: &mut Abilities, actor: &mut Actor) {
    let Some(seat) = &actor.volumes.seat else { return };
    let grip = &mut abilities.state.memory.grip;
    let pose = Pose { origin: seat.pose.origin - seat.pose.rotation * actor.feet, ..seat.pose };
    // Aligning has turned the body about its centre since the last tick left it in the seat.
    let centre = actor.feet + Vec3::Y * 0.5 * actor.height;
    let moved = pose.place(centre) - actor.motion.pose.place(centre);
    let was_seated = grip.is_some_and(|grip| grip.node == seat.node);
    actor.motion.pose = pose;
    if actor.gravity() == 0.0 {
        // With no gravity, the body stays as the seat leaves it, unless something gives it an up.
        actor.motion.target_up = pose.up();
    }
    actor.move_with(Vec3::ZERO, if was_seated { moved / actor.delta } else { Vec3::ZERO });
    *grip = Some(Grip { node: seat.node, anchor: pose.origin, side: Side::Forward });
}

fn shape_move(_: &Abilities, actor: &Actor, request: &mut MoveRequest) {
    if actor.volumes.seat.is_some() {
        request.mode = MoveMode::Held;
    }
}
