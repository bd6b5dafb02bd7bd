//! Moves the body by animation clips, in one of two ways.
//!
//! - **Root motion** is input, as a stick is. The animator reads it from whatever is playing, and it
//!   replaces the profile's speeds on the floor.
//! - A **motion clip** belongs to an ability. It is read by that ability's own clock, which is in the
//!   snapshot, so it replays.
//!
//! Both come after the standard abilities and before scripts, so a script has the last word.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::labels::{Label, Mask};
use super::rules::Rule;
use super::sensors::inherited;
use super::steering::{on_walking_plane, with_rise};
use super::timers::Micros;
use super::{Abilities, Actor, Definition};
use crate::math::{direction, planar};
use crate::motion::Motion;

/// A clip that rises or sinks by less than this share of the body's height is level.
const LEVEL: f32 = 0.01;

/// How far an ability has got through its motion clip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClipClock {
    pub usec: Micros,
    pub began_on_floor: bool,
}

/// What a clip's root does between two times.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ClipStep {
    /// In the axes that the body has at the first time.
    pub travel: Vec3,
    /// In radians, about the body's up.
    pub turn: f32,
    /// How far the whole clip gets above or below its start.
    pub height: f32,
    pub reaches_end: bool,
}

/// Reads an ability's clip between two times in seconds. It returns `None` if there is no such clip.
pub type ClipReader<'a> = &'a mut dyn FnMut(&Definition, [f32; 2]) -> Option<ClipStep>;

/// What the motion clips leave for the later steps of a tick.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ClipScratch {
    /// A clip sets the height, so gravity does not.
    pub is_weightless: bool,
    /// The clip that has moved the body has ended.
    has_ended: bool,
}

impl Abilities {
    /// The motion clip that moves the body, and how many seconds of it have been played.
    pub fn motion_clip(&self) -> Option<(&str, f32)> {
        let name = self.has_motion_clip().then(|| self.leading_clip())??;
        let time = self.state.clock(name)?.usec.seconds();
        Some((&self.rules.get(name)?.definition.motion_clip, time))
    }

    pub(super) fn has_motion_clip(&self) -> bool {
        self.state.running().meets(self.rules.with_clips)
    }

    /// Of the running abilities that have a motion clip, the one of the highest priority.
    fn leading_clip(&self) -> Option<Label> {
        let running = self.state.running() & self.rules.with_clips;
        self.rules.list.iter().map(|rule| rule.name).find(|name| running.has(*name))
    }

    /// Whether a label holds the body still. An attack that roots the body while it lunges is no stun.
    fn is_stunned(&self) -> bool {
        let (labels, running) = (self.labels_that_are_set(), self.state.running());
        let roots = |rule: &Rule| {
            rule.labels.has(Label::ROOTED)
                || rule.timed_on_start.iter().any(|(label, _)| *label == Label::ROOTED)
        };
        let is_own = || self.rules.list.iter().any(|rule| running.has(rule.name) && roots(rule));
        labels.has(Label::CONTROL_LOCK) || labels.has(Label::ROOTED) && !is_own()
    }

    pub(super) fn follow_root_motion(&self, motion: &mut Motion, root_velocity: Vec3) {
        if self.scratch.sensors.has(Label::GROUND) && !self.scratch.jumped && !self.is_stunned() {
            let up = motion.gravity_up();
            motion.velocity = with_rise(
                level(root_velocity, motion) * self.modifiers().speed,
                motion.velocity.dot(up),
                up,
            );
        }
    }

    /// Advances the clock of each running ability that has a motion clip, and moves the body by the
    /// first of them.
    #[cold]
    pub(super) fn follow_clips(&mut self, actor: &mut Actor, read: ClipReader) {
        let (rules, running) = (self.rules.clone(), self.state.running() & self.rules.with_clips);
        let leader = self.leading_clip().filter(|_| !self.is_stunned());
        let began_on_floor = self.scratch.sensors.has(Label::GROUND);
        for rule in rules.list.iter().filter(|rule| running.has(rule.name)) {
            let before = self.state.clock(rule.name);
            let before = before.unwrap_or(ClipClock { usec: Micros(0), began_on_floor });
            let usec = Micros(before.usec.0.saturating_add(Micros::of_tick(actor.delta).0));
            let step = read(&rule.definition, [before.usec.seconds(), usec.seconds()]);
            let has_ended = step.is_none_or(|step| step.reaches_end);
            self.state.set_clock(rule.name, ClipClock { usec, ..before });
            self.scratch.ending.put(rule.name, has_ended);
            if let Some(step) = step.filter(|_| leader == Some(rule.name)) {
                // A lunge that goes over a brink falls, and the same lunge begun in the air does not.
                let is_weightless = step.height > LEVEL * actor.height || !before.began_on_floor;
                self.scratch.clip = ClipScratch { is_weightless, has_ended };
                take_step(actor, &step, is_weightless, self.scratch.sensors);
            }
        }
    }

    /// Stops the abilities whose clips have ended. So that a clip's distance is exact, the body then
    /// keeps only its fall, and the speed that it has where it is steered.
    #[cold]
    pub(super) fn end_clips(&mut self, motion: &mut Motion) {
        // One that a script or a launch has stopped already leaves the velocity to them.
        let is_running = self.state.active.meets(self.scratch.ending);
        self.scratch.ending.iter().for_each(|name| self.stop(name));
        if self.scratch.clip.has_ended && is_running {
            let (up, own) = (motion.gravity_up(), motion.velocity - inherited(motion));
            let way = direction(self.scratch.controls.on_plane).unwrap_or_default();
            let kept = with_rise(way * own.dot(way).max(0.0), own.dot(up).min(0.0), up);
            motion.velocity = inherited(motion) + kept;
        }
    }
}

fn take_step(actor: &mut Actor, step: &ClipStep, is_weightless: bool, sensors: Mask) {
    let (motion, velocity) = (&mut *actor.motion, step.travel / actor.delta);
    let up = motion.gravity_up();
    let own = if sensors.has(Label::FLOATING) {
        motion.pose.rotation * velocity
    } else {
        let rise = match (is_weightless, sensors.has(Label::GROUND)) {
            (true, true) => velocity.y.max(0.0),
            (true, false) => velocity.y,
            (false, _) => (motion.velocity - inherited(motion)).dot(up),
        };
        with_rise(level(velocity, motion), rise, up)
    };
    motion.velocity = inherited(motion) + own;
    if step.turn != 0.0 && !actor.intent.face_look {
        motion.pose.rotation =
            (motion.pose.rotation * Quat::from_rotation_y(step.turn)).normalize();
    }
}

/// Lays the level part of a vector in the body's axes on the plane that the body walks on.
fn level(local: Vec3, motion: &Motion) -> Vec3 {
    let (way, length) = planar(local, Vec3::Y).normalize_and_length();
    on_walking_plane(motion.pose.rotation * way, motion) * length
}
