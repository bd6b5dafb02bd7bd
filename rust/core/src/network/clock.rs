//! The time at which a remote body is shown, on its sender's clock.
//!
//! It stays behind the newest update by two intervals and by twice the jitter of their arrival. So the
//! update to move toward is there even when one is lost. It gets to that aim by running a little fast
//! or slow, and jumps only after a pause.

use super::update::{TIME_BITS, TIME_UNITS};

/// In seconds, as are all times here. An error of more than this is no jitter, but a pause.
const PAUSE: f64 = 0.5;
/// Updates that are further apart than this are those of a body at rest.
pub const MAX_INTERVAL: f64 = 0.25;
/// An update may be overtaken by those of up to this much later.
const MAX_REORDERING: f64 = 3.0;
/// The weight of each update in the running means.
const WEIGHT: f64 = 0.05;
/// The clock runs fast or slow by at most this share, and closes its error in about `CLOSING_TIME`.
const MAX_SLEW: f64 = 0.1;
const CLOSING_TIME: f64 = 1.0;

pub struct Clock {
    pub now: f64,
    /// The mean time between the updates of a moving body.
    pub interval: f64,
    /// The time of the newest update, and how long ago that arrived.
    newest: f64,
    since_newest: f64,
    /// The time that an update would have if it arrived now, as late as they do on average.
    expected: f64,
    jitter: f64,
}

impl Clock {
    /// Starts with the first update's `time`.
    pub fn new(time: u32) -> Self {
        /// They are right for the usual rate on an ordinary line.
        const FIRST_GUESSES: (f64, f64) = (0.05, 0.01);
        let (newest, (interval, jitter)) = (f64::from(time) / TIME_UNITS, FIRST_GUESSES);
        let clock =
            Self { now: 0.0, interval, newest, since_newest: 0.0, expected: newest, jitter };
        Self { now: clock.aim(), ..clock }
    }

    pub fn newest(&self) -> f64 {
        self.newest
    }

    /// Takes the `time` of an update that has arrived, and returns it in seconds that do not wrap round.
    /// Returns `None` if the same sender cannot have sent it lately.
    pub fn arrive(&mut self, time: u32) -> Option<f64> {
        let wrap = f64::from(1 << TIME_BITS);
        let newest = (self.newest * TIME_UNITS).round();
        let ahead = (f64::from(time) - newest).rem_euclid(wrap);
        let (time, gap) = ((newest + ahead) / TIME_UNITS, ahead / TIME_UNITS);
        if gap > self.since_newest + MAX_REORDERING {
            let time = (newest + ahead - wrap) / TIME_UNITS;
            return (self.newest - time < MAX_REORDERING).then_some(time);
        }
        if gap > 0.0 {
            let earliness = time - self.expected;
            if earliness.abs() > PAUSE {
                self.expected = time;
            } else {
                self.expected += WEIGHT * earliness;
                self.jitter += WEIGHT * (earliness.abs() - self.jitter);
            }
            if gap <= MAX_INTERVAL {
                self.interval += WEIGHT * (gap - self.interval);
            }
            (self.newest, self.since_newest) = (time, 0.0);
        }
        Some(time)
    }

    pub fn advance(&mut self, delta: f64) {
        self.since_newest += delta;
        self.expected += delta;
        self.now += delta;
        let error = self.aim() - self.now;
        let slew = (error / CLOSING_TIME).clamp(-MAX_SLEW, MAX_SLEW) * delta;
        self.now += if error.abs() > PAUSE { error } else { slew };
    }

    fn aim(&self) -> f64 {
        self.expected - 2.0 * (self.interval + self.jitter)
    }
}
