//! Splits a prop's gravity between the engine and a force of our own.
//!
//! The engine reports as a body's gravity only what it applies itself: its areas' gravity, times
//! the body's scale. So where a zone's area is sure to act, the scale in the server is set to give as
//! much of the wanted gravity as the area's direction can. Elsewhere it is zero. The force is the
//! rest, so the sum is the same either way, and an area's lag never shows in the prop's motion.

use glam::Vec3;

use crate::convert::ToCore;
use crate::zones::rigid::areas::Forecast;
use crate::zones::rigid::body::{PropBody, Simulated};

/// A scale that moves nothing, but leaves the areas' gravity to be read after the step.
const TRIAL_SCALE: f32 = 1e-12;

/// A forecast that misses by less than this share has come true, but for rounding.
const MAX_MISS: f32 = 0.01;

#[derive(Default)]
pub struct EngineShare {
    /// The scale in the server is ours, and not the node's.
    is_taken: bool,
    /// The gravity that the engine should report after the last step.
    expected: Option<Vec3>,
    /// The body has left the tree since the last step, which took it out of its areas.
    is_detached: bool,
}

impl EngineShare {
    pub fn detach(&mut self) {
        self.is_detached = true;
    }

    /// Gives the engine its share of `wanted`, an acceleration with the body's scale in it. Returns
    /// that share.
    pub fn take(
        &mut self,
        body: &PropBody,
        simulated: &Simulated,
        wanted: Vec3,
        forecast: Option<&Forecast>,
    ) -> Vec3 {
        // An area that no node reports, such as one made through the server, may have a say too.
        let has_missed = self.expected.take().is_some_and(|expected| {
            let reported = simulated.direct.get_total_gravity().core();
            reported.distance(expected) > MAX_MISS * expected.length()
        });
        let is_detached = std::mem::take(&mut self.is_detached);
        let area = forecast.and_then(|it| it.gravity).filter(|_| !is_detached).unwrap_or_default();
        let best = wanted.dot(area) / area.length_squared();
        let scale = match best.is_normal() {
            true if has_missed => TRIAL_SCALE,
            true => best,
            false => 0.0,
        };
        body.set_engine_gravity_scale(scale);
        self.is_taken = true;
        self.expected = (scale != 0.0).then(|| area * scale);
        self.expected.unwrap_or_default()
    }

    /// Gives the engine no share, until the next `take`.
    pub fn suspend(&mut self, body: &PropBody) {
        body.set_engine_gravity_scale(0.0);
        (self.is_taken, self.expected) = (true, None);
    }

    /// Leaves the body's gravity to the engine alone.
    pub fn release(&mut self, body: &PropBody) {
        if std::mem::take(self).is_taken {
            body.set_engine_gravity_scale(body.gravity_scale());
        }
    }
}
