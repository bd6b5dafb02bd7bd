//! Sitting: the body is fixed to a seat.

use glam::Vec3;

use super::{Standard, excluding, locomotion};
use crate::abilities::{Abilities, Actor, Definition, Grip, Label, Side};
use crate::math::Pose;
use crate::motion::NodeId;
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
    on_start,
    on_stop,
    update: sit,
    shape_move,
    ..Standard::INERT
};

/// What has happened to the body's seat in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Seating {
    #[default]
    Unchanged,
    Taken,
    Left,
}

impl Abilities {
    /// Whether `sit_in` would succeed. A body that is dead or knocked down cannot sit.
    pub fn can_sit(&self) -> bool {
        let rule = self.rules.get(Label::SITTING).filter(|rule| rule.custom.is_none());
        self.is_sitting() || rule.is_some_and(|it| self.state.conflict(&self.rules, it).is_none())
    }

    /// Takes a seat that the body need not be at, and that need not be in the group of seats.
    pub fn sit_in(&mut self, node: NodeId) -> bool {
        self.stop(Label::SITTING);
        let sits = self.start(Label::SITTING);
        if sits {
            self.state.memory.grip = Some(Grip { node, anchor: Vec3::ZERO, side: Side::Forward });
            self.state.labels.put(Label::SEAT_CHOSEN, true);
        }
        sits
    }

    /// The seat that `sit_in` has put the body in.
    pub fn chosen_seat(&self) -> Option<NodeId> {
        self.gripped().filter(|_| self.state.labels.has(Label::SEAT_CHOSEN) && self.is_sitting())
    }

    /// Whether the body has got out of its seat in this tick, and may need room to stand.
    pub fn has_left_seat(&self) -> bool {
        self.scratch.seating == Seating::Left
    }

    pub fn is_sitting(&self) -> bool {
        self.running_standard().has(Label::SITTING)
    }
}

fn on_start(abilities: &mut Abilities, _: &mut Actor) {
    abilities.state.labels.put(Label::SEAT_USED, true);
    abilities.scratch.seating = Seating::Taken;
}

/// The body may have been given another seat already.
fn on_stop(abilities: &mut Abilities, actor: &mut Actor) {
    abilities.state.memory.grip = abilities.state.grip();
    if !abilities.state.active.has(Label::SITTING) {
        abilities.state.labels.put(Label::SEAT_CHOSEN, false);
        // A body that was teleported out of its seat is where it is meant to be.
        if !actor.motion.frames.placed {
            abilities.scratch.seating = Seating::Left;
        }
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
    let is_new = abilities.scratch.seating == Seating::Taken;
    let grip = &mut abilities.state.memory.grip;
    let pose = Pose { origin: seat.pose.origin - seat.pose.rotation * actor.feet, ..seat.pose };
    // Aligning has turned the body about its centre since the last tick left it in the seat.
    let centre = actor.feet + Vec3::Y * 0.5 * actor.height;
    let moved = pose.place(centre) - actor.motion.pose.place(centre);
    let was_seated = !is_new && grip.is_some_and(|grip| grip.node == seat.node);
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
