//! Shows a remote body from its updates: a little in the past, and in the present place of its frame.
//!
//! Whatever would make the body skip goes into an offset, which then fades. That is a wrong guess after a
//! loss, a change of sender, or a change of frame, since a moving frame is shown now and the body earlier.

use std::collections::VecDeque;

use glam::Vec3;

use super::clock::{Clock, MAX_INTERVAL};
use super::path::Piece;
use super::update::{AGE_UNITS, COUNT_BITS, Event, Look, Place, Update};
use crate::abilities::Label;
use crate::math::{Pose, ease};
use crate::motion::NodeId;

/// No more updates than this wait to be shown. They pile up only while this peer is paused.
const MAX_WAITING: usize = 64;
/// After this many updates in a row that do not fit the clock, the sender is taken to have started afresh.
const MAX_MISFITS: u32 = 3;
/// The offset fades with this time constant, in seconds. It does so at no more than `FADE_SHARE` of the
/// body's speed, or at `FADE_SPEED` m/s if that is more.
const FADE_TIME: f32 = 0.1;
const FADE_SHARE: f32 = 0.3;
const FADE_SPEED: f32 = 1.0;
/// In m/s. It brings the fade to an end.
const LEAST_FADE: f32 = 0.02;
/// A body that is this many metres further on than its velocity explains has been put there. It may be
/// up to `UNEXPLAINED_SPEED` m/s faster than its velocity says, by a blast or in a fall.
const SKIP: f32 = 1.0;
const UNEXPLAINED_SPEED: f32 = 20.0;

/// Where a frame is now, or `None` if this peer has no such node.
type Frames<'a> = &'a mut dyn FnMut(NodeId) -> Option<Pose>;

/// What is to be done to the body, in order, besides moving it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Event(Event),
    Look(Look),
}

impl Look {
    /// A takeoff and a landing show at once, and not with the next look.
    pub fn follow(&mut self, step: &Step) {
        match step {
            Step::Look(look) => *self = *look,
            Step::Event(Event::JUMP | Event::Jumped) => self.is_on_floor = false,
            Step::Event(Event::Landed { .. }) => self.is_on_floor = true,
            Step::Event(_) => {}
        }
    }
}

/// The body in one tick.
pub struct Shown {
    /// The frame that it is shown in, with that frame's pose.
    pub frame: Option<(NodeId, Pose)>,
    /// In world space, as `velocity` is.
    pub pose: Pose,
    pub velocity: Vec3,
    /// It has been put here, and is not to be drawn on the way.
    pub is_cut: bool,
    /// No update has had it here: one is overdue, or the body is on its way back from a wrong guess.
    pub is_guess: bool,
}

/// The part of the path that leads to the first waiting update, or else on from the last one shown.
struct Leg {
    /// The time of the update that it leads to.
    end: f64,
    piece: Piece,
    /// If the body is teleported on the way: when, and the piece that it is on until then.
    cut: Option<(f64, Piece)>,
    /// What is still to be done on the way, the earliest last.
    steps: Vec<(f64, Step)>,
}

#[derive(Default)]
pub struct Playback {
    clock: Option<Clock>,
    misfits: u32,
    /// The updates that the clock has yet to reach, each with its time.
    waiting: VecDeque<(f64, Update)>,
    /// The last update whose leg has begun.
    last: Option<(f64, Update)>,
    leg: Option<Leg>,
    /// The body as it was last shown, and how far it had moved in that tick, in the space of its frame.
    shown: Option<(Place, Vec3)>,
    offset: Vec3,
    last_world_origin: Vec3,
}

impl Playback {
    /// Starts with a body that was this peer's own until now, so that it does not skip.
    pub fn from_place(place: Place) -> Self {
        Self { shown: Some((place, Vec3::ZERO)), ..Self::default() }
    }

    /// Whether it has had no update, and has shown nothing.
    pub fn is_blank(&self) -> bool {
        self.clock.is_none() && self.shown.is_none()
    }

    /// The updates come from another peer from now on. That one has a clock and a count of its own.
    pub fn change_sender(&mut self) {
        (self.clock, self.last, self.misfits) = (None, None, 0);
        self.waiting.clear();
        self.leg =
            self.shown.map(|(place, _)| Leg::holding(Place { velocity: Vec3::ZERO, ..place }));
        self.offset = Vec3::ZERO;
    }

    /// Updates may come in any order, and more than once.
    pub fn receive(&mut self, update: Update) {
        let time = match &mut self.clock {
            Some(clock) => clock.arrive(update.time),
            None => Some(self.clock.insert(Clock::new(update.time)).newest()),
        };
        let Some(time) = time else {
            self.misfits += 1;
            if self.misfits >= MAX_MISFITS {
                self.change_sender();
            }
            return;
        };
        self.misfits = 0;
        let index = self.waiting.partition_point(|(other, _)| *other < time);
        let is_known = self.waiting.get(index).is_some_and(|(other, _)| *other == time);
        if !is_known && self.last.as_ref().is_none_or(|(last, _)| time > *last) {
            self.waiting.insert(index, (time, update));
        }
        if self.waiting.len() > MAX_WAITING {
            self.waiting.pop_front();
        }
    }

    /// Goes on by `delta` seconds, and adds to `steps` what happens meanwhile. Returns `None` until there has
    /// been an update. The error is a frame that this peer lacks.
    pub fn advance(
        &mut self,
        delta: f32,
        frames: Frames,
        steps: &mut Vec<Step>,
    ) -> Result<Option<Shown>, NodeId> {
        let before = self.clock.as_ref().map_or(0.0, |clock| clock.now);
        self.clock.iter_mut().for_each(|clock| clock.advance(delta.into()));
        let (now, interval) = self.clock.as_ref().map_or((0.0, 0.0), |it| (it.now, it.interval));
        let (mut is_cut, mut is_new_way) = (false, false);
        loop {
            if let Some(leg) = &mut self.leg {
                is_cut |= leg.pass(now, steps);
                if now < leg.end && self.last.is_some() {
                    break;
                }
            }
            let Some((time, update)) = self.waiting.pop_front() else { break };
            let (leg, is_joined) = self.plan(time, &update, interval, frames);
            // The body may have been shown beyond the last update already, by a guess.
            is_new_way |= !is_joined || self.last.as_ref().is_some_and(|(last, _)| before > *last);
            (self.leg, self.last) = (Some(leg), Some((time, update)));
        }
        let Some(leg) = &self.leg else { return Ok(None) };
        let place = leg.cut.map_or(leg.piece, |(_, piece)| piece).at(now);
        let is_overdue = now > leg.end && place.velocity != Vec3::ZERO;
        let frame =
            place.frame.map(|id| frames(id).map(|pose| (id, pose)).ok_or(id)).transpose()?;
        let frame_pose = frame.map_or(Pose::default(), |(_, pose)| pose);
        is_cut |= !self.keep_continuous(&place, frame_pose, is_new_way && !is_cut, frames, delta);
        if is_cut {
            self.offset = Vec3::ZERO;
        }
        let local = Pose { origin: place.pose.origin + self.offset, ..place.pose };
        let same_frame = self.shown.filter(|(old, _)| old.frame == place.frame && !is_cut);
        let step =
            same_frame.map_or(place.velocity * delta, |(old, _)| local.origin - old.pose.origin);
        self.shown = Some((Place { pose: local, ..place }, step));
        let pose = frame_pose.to_world(&local);
        self.last_world_origin = pose.origin;
        let is_guess = is_overdue || self.offset != Vec3::ZERO;
        Ok(Some(Shown {
            frame,
            pose,
            velocity: frame_pose.rotation * place.velocity,
            is_cut,
            is_guess,
        }))
    }

    /// Brings the offset up to date for a body that is to be at `place`. Returns false if the body has to be
    /// put there at once.
    fn keep_continuous(
        &mut self,
        place: &Place,
        frame: Pose,
        is_new_way: bool,
        frames: Frames,
        delta: f32,
    ) -> bool {
        let Some((mut old, step)) = self.shown else { return false };
        if is_new_way || old.frame != place.frame {
            old.pose.origin += step;
            let Some(expected) = in_frame(old, place.frame, frames) else { return false };
            self.offset = expected.pose.origin - place.pose.origin;
            let speed = frame.place(expected.pose.origin).distance(self.last_world_origin) / delta;
            // The body is shown up to half a second in the past.
            return self.offset.length() < 2.0 * SKIP + 0.5 * speed.max(place.velocity.length());
        }
        if self.offset != Vec3::ZERO {
            let travel =
                frame.place(place.pose.origin + self.offset).distance(self.last_world_origin);
            let most = (FADE_SHARE * travel).max(FADE_SPEED * delta);
            let fade =
                (self.offset.length() * ease(delta, FADE_TIME)).max(LEAST_FADE * delta).min(most);
            self.offset = self.offset.move_towards(Vec3::ZERO, fade);
        }
        true
    }

    /// Returns the leg to `update`, and whether it begins where the last one ended.
    fn plan(&self, end: f64, update: &Update, interval: f64, frames: Frames) -> (Leg, bool) {
        let to = update.place;
        let Some((start, last)) = self.last.as_ref().map(|(time, last)| (*time, last)) else {
            let standing =
                if self.shown.is_some() { to } else { Place { velocity: Vec3::ZERO, ..to } };
            let steps = vec![(f64::MIN, Step::Look(update.look))];
            return (Leg { end, piece: Piece::through(standing, end), cut: None, steps }, false);
        };
        let count = update.event_count.wrapping_sub(last.event_count) % (1 << COUNT_BITS);
        let events = update.events.iter().take(count as usize);
        let time_of = |age: u8| (end - f64::from(age) / AGE_UNITS).max(start);
        let mut steps: Vec<_> = events.map(|&(it, age)| (time_of(age), Step::Event(it))).collect();
        // The look has most likely changed with the last event.
        let changed_at = steps.first().map_or(end, |(time, _)| *time);
        steps.insert(0, (changed_at, Step::Look(update.look)));

        let from = in_frame(last.place, to.frame, frames);
        let length = (end - start) as f32;
        let mean_velocity = from.map_or(to.velocity, |from| from.velocity.midpoint(to.velocity));
        let miss =
            from.map(|from| from.pose.origin.distance(to.pose.origin - mean_velocity * length));
        let is_teleport =
            |step: &Step| matches!(step, Step::Event(Event::Teleported | Event::Portal));
        let teleport = steps.iter().find(|(_, step)| is_teleport(step)).map(|(time, _)| *time);
        let most = SKIP + UNEXPLAINED_SPEED * length.min(MAX_INTERVAL as f32);
        let is_same_frame = last.place.frame == to.frame;
        let skip = (is_same_frame && miss.is_some_and(|miss| miss > most)).then_some(end);
        let cut = teleport.or(skip).zip(self.leg.as_ref().map(|leg| leg.piece));
        // Two frames that move apart have the body in different places, and the offset has to bridge that.
        // Getting into a seat or out of it is no such case: the body really has moved all at once.
        let is_reseated =
            (last.look.active ^ update.look.active) >> Label::SITTING.index() & 1 != 0;
        let is_direct = is_same_frame || (is_reseated && from.is_some());
        let is_bridged =
            !is_direct && miss.is_none_or(|miss| miss > 0.5 * mean_velocity.length() * length);
        let piece = match from.filter(|_| cut.is_none() && !is_bridged) {
            Some(from) => {
                let is_smooth = last.look.is_on_floor == update.look.is_on_floor && count == 0;
                Piece::new(
                    from,
                    to,
                    [departure(&from, &to, [start, end], interval), end],
                    is_smooth,
                )
            }
            None => Piece::through(to, end),
        };
        (Leg { end, piece, cut, steps }, !is_bridged || cut.is_some())
    }
}

/// When the body left `from`. One at rest sends few updates, so it may have stood there for most of the time.
fn departure(from: &Place, to: &Place, [start, end]: [f64; 2], interval: f64) -> f64 {
    if from.velocity != Vec3::ZERO || end - start < 1.5 * interval {
        return start;
    }
    let gaining_steadily = 2.0 * from.pose.origin.distance(to.pose.origin) / to.velocity.length();
    start.max(end - f64::from(gaining_steadily).max(interval).min(MAX_INTERVAL))
}

/// The same place in the space of another frame, as both frames are now.
fn in_frame(place: Place, frame: Option<NodeId>, frames: Frames) -> Option<Place> {
    if place.frame == frame {
        return Some(place);
    }
    let mut pose_of = |frame: Option<NodeId>| frame.map_or(Some(Pose::default()), &mut *frames);
    let (old, new) = (pose_of(place.frame)?, pose_of(frame)?);
    let velocity = new.rotation.conjugate() * old.rotation * place.velocity;
    Some(Place { frame, pose: new.to_local(&old.to_world(&place.pose)), velocity })
}

impl Leg {
    fn holding(place: Place) -> Self {
        Self { end: 0.0, piece: Piece::through(place, 0.0), cut: None, steps: Vec::new() }
    }

    /// Takes out what is due by `now`. Returns whether the cut was.
    fn pass(&mut self, now: f64, due: &mut Vec<Step>) -> bool {
        /// An event's time is rounded to a tick, and is not to be shown a whole tick late for that.
        const EARLY: f64 = 0.5 / AGE_UNITS;
        while let Some((_, step)) = self.steps.pop_if(|(time, _)| *time <= now + EARLY) {
            due.push(step);
        }
        self.cut.take_if(|(time, _)| *time <= now + EARLY).is_some()
    }
}
