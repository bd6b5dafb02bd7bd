//! Watches a body on its authority, and says when other peers need an update.

use std::collections::VecDeque;

use super::update::{
    AGE_UNITS, Event, Look, MAX_ABILITIES, MAX_AGE, MAX_EVENTS, Place, TIME_UNITS, Update,
};
use crate::math::turn_angle;

/// Updates go on for this many seconds after the body has come to rest, in case some are lost.
const AFTERMATH: f64 = 0.3;
/// At rest, there is an update after this many seconds. An event is sent for as long.
const HEARTBEAT: f64 = 1.0;
/// A body that has moved by fewer metres than this, and turned by fewer radians, is still at rest. On a
/// fast ship, rounding moves it by a tenth of that.
const STILL: f32 = 1e-3;

#[derive(Default)]
pub struct Sender {
    /// In seconds, as are all times here.
    time: f64,
    latest: Option<(Place, Look)>,
    /// The body as it was when it last changed.
    resting: Option<(Place, Look)>,
    busy_until: f64,
    last_sent: f64,
    event_count: u32,
    /// The newest is first. One that has no time happened in the tick that is under way.
    events: VecDeque<(Event, Option<f64>)>,
}

impl Sender {
    pub fn note(&mut self, event: Event) {
        if !matches!(event, Event::Started(MAX_ABILITIES..)) {
            self.event_count = self.event_count.wrapping_add(1);
            self.events.push_front((event, None));
            self.events.truncate(MAX_EVENTS);
        }
    }

    /// Takes the body as a tick of `delta` seconds has left it.
    pub fn observe(&mut self, place: Place, look: Look, delta: f32) {
        self.time += f64::from(delta);
        let is_still = self.resting.is_some_and(|(then, old_look)| {
            (then.frame, old_look) == (place.frame, look)
                && then.pose.origin.distance(place.pose.origin) < STILL
                && turn_angle(place.pose.rotation * then.pose.rotation.conjugate()) < STILL
                && (then.velocity == glam::Vec3::ZERO) == (place.velocity == glam::Vec3::ZERO)
        });
        if !is_still || self.events.front().is_some_and(|(_, time)| time.is_none()) {
            self.resting = Some((place, look));
            self.keep_busy(AFTERMATH);
        }
        self.events.retain_mut(|(_, time)| self.time - *time.get_or_insert(self.time) < HEARTBEAT);
        self.latest = Some((place, look));
    }

    /// Has it send at the full rate for a while, even at rest, as a peer that has just joined needs.
    pub fn keep_busy(&mut self, seconds: f64) {
        self.busy_until = self.busy_until.max(self.time + seconds);
    }

    /// Returns whether an update is to be sent now. `period` is the time between those of a moving body.
    pub fn take_turn(&mut self, period: f64) -> bool {
        /// A period of a whole number of ticks is not made a tick longer by rounding.
        const ROUNDING: f64 = 1e-3;
        let period = if self.time <= self.busy_until { period } else { period.max(HEARTBEAT) };
        let is_due = self.time - self.last_sent >= period - ROUNDING;
        if is_due {
            self.last_sent = self.time;
        }
        is_due
    }

    /// Where the body was when it was last observed.
    pub fn place(&self) -> Option<Place> {
        self.latest.map(|(place, _)| place)
    }

    /// Returns `None` until the body has been observed.
    pub fn update(&self) -> Option<Update> {
        let (place, look) = self.latest?;
        let age = |time: f64| (((self.time - time) * AGE_UNITS).round() as u8).min(MAX_AGE);
        let stamped = self.events.iter().filter_map(|&(event, time)| Some((event, age(time?))));
        let waiting = self.events.iter().filter(|(_, time)| time.is_none()).count();
        Some(Update {
            time: (self.time * TIME_UNITS).round() as u64 as u32,
            place,
            look,
            event_count: self.event_count.wrapping_sub(waiting as u32),
            events: stamped.collect(),
        })
    }
}
