//! Labels that are on for a time.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::labels::{Label, Mask};

/// Whole microseconds, which count down with no rounding to build up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Micros(pub u64);

impl Micros {
    /// A span, rounded down by more than the error of an `f32`. As ticks are rounded up, a span of
    /// exactly n ticks is over after n.
    pub fn of(seconds: f32) -> Self {
        Self((f64::from(seconds) * (1e6 - 0.2)) as u64)
    }

    pub fn of_tick(delta: f32) -> Self {
        Self(((f64::from(delta) * 1e6) as u64).saturating_add(1))
    }

    pub fn seconds(self) -> f32 {
        (self.0 as f64 * 1e-6) as f32
    }

    /// This tick, and `seconds` after it.
    pub fn beyond_tick(seconds: f32, delta: f32) -> Self {
        Self(Self::of(seconds).0.saturating_add(Self::of_tick(delta).0))
    }
}

/// The timed labels that are on. At least one tick sees each, however short its time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timers {
    /// It has room for all that the standard abilities set, so that their ticks never allocate.
    left: SmallVec<[(Label, Micros); 5]>,
    labels: Mask,
}

impl Timers {
    pub fn labels(&self) -> Mask {
        self.labels
    }

    pub fn iter(&self) -> impl Iterator<Item = (Label, Micros)> {
        self.left.iter().copied()
    }

    pub fn set(&mut self, label: Label, span: Micros) {
        match self.left.iter_mut().find(|timer| timer.0 == label) {
            Some(timer) => timer.1 = span,
            None => self.left.push((label, span)),
        }
        self.labels.put(label, true);
    }

    pub fn clear(&mut self, labels: Mask) {
        if self.labels.meets(labels) {
            self.left.retain(|timer| !labels.has(timer.0));
            self.labels -= labels;
        }
    }

    pub fn advance(&mut self, delta: f32) {
        let passed = Micros::of_tick(delta).0;
        self.left.retain_mut(|(label, left)| {
            left.0 = left.0.saturating_sub(passed);
            self.labels.put(*label, left.0 > 0);
            left.0 > 0
        });
    }
}
