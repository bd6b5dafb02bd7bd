//! The lines of sight to the camera at a few moments to come, if the body keeps its velocity and the
//! view its rate of turn.

use arrayvec::ArrayVec;
use glam::{Quat, Vec3};

use super::level::Level;
use super::sight::{Sight, look};
use super::wish::{Dodge, Wish};
use crate::math::turn_by;

/// The moments that are looked at, in seconds from now.
pub const MOMENTS: [f32; 4] = [0.0, 0.2, 0.4, 0.6];
/// A turn of the view is not expected to go on for more than 50°.
const MAX_TURN: f32 = 0.87;

pub struct Outlook<'a> {
    level: &'a mut dyn Level,
    pub wish: &'a Wish,
    width: f32,
    /// The head, and the turn of the view. There is only the present while nothing moves.
    moments: ArrayVec<(Vec3, Quat), { MOMENTS.len() }>,
    /// The answers so far, since the three choices ask many of the same questions.
    seen: Vec<(usize, Dodge, Sight)>,
}

impl<'a> Outlook<'a> {
    pub fn new(level: &'a mut dyn Level, wish: &'a Wish, spin: Vec3, width: f32) -> Self {
        /// Slower than this, in radians or in the body's heights a second, nothing is about to change.
        const STILL: f32 = 0.02;
        let horizon = MOMENTS[MOMENTS.len() - 1];
        // A jump comes down again, so only a fall is expected to go on.
        let rise = wish.velocity.dot(wish.up);
        let flat = wish.velocity - wish.up * rise;
        let run = level.shortened(wish.head, flat * horizon, 2.0 * wish.radius);
        let is_still = wish.velocity.length() < STILL * wish.size && spin.length() < STILL;
        let moments = MOMENTS.into_iter().take(if is_still { 1 } else { MOMENTS.len() });
        let moments = moments.map(|time| {
            let ahead = wish.head + run.clamp_length_max(flat.length() * time);
            let fall = level.shortened(ahead, wish.up * rise.min(0.0) * time, 0.85 * wish.size);
            (ahead + fall, turn_by((spin * time).clamp_length_max(MAX_TURN)))
        });
        let moments = moments.collect();
        Self { level, wish, width, moments, seen: Vec::new() }
    }

    /// How many moments there are.
    pub fn len(&self) -> usize {
        self.moments.len()
    }

    /// From now on, nothing may pass in front of the character.
    pub fn let_nothing_by(&mut self) {
        self.width = 0.0;
        self.seen.clear();
    }

    pub fn sight(&mut self, moment: usize, dodge: Dodge) -> Sight {
        if let Some((.., sight)) = self.seen.iter().find(|it| (it.0, it.1) == (moment, dodge)) {
            return *sight;
        }
        let (head, turn) = self.moments[moment];
        let line = turn * self.wish.line(dodge);
        let line = line + line.normalize_or_zero() * self.wish.radius;
        let mut leeway = self.wish.leeway(self.width);
        (leeway.right, leeway.gap) = (turn * leeway.right, 2.0 * leeway.gap);
        let sight = look(self.level, head, line, &leeway);
        self.seen.push((moment, dodge, sight));
        sight
    }

    /// How long the boom can be. It is infinite if nothing is in the way.
    pub fn room(&mut self, moment: usize, dodge: Dodge) -> f32 {
        let blocked_at = self.sight(moment, dodge).blocked_at;
        blocked_at.map_or(f32::INFINITY, |distance| (distance - self.wish.radius).max(0.0))
    }

    /// Whether a boom of this `length` can go from one line to the other now.
    pub fn can_swing(&mut self, from: Dodge, to: Dodge, length: f32) -> bool {
        let [start, end] =
            [from, to].map(|it| self.wish.head + self.wish.line(it).clamp_length_max(length));
        self.room(0, to) >= length && self.level.is_clear(start, end)
    }

    /// The least room at any moment. It stops at the first that has under `enough`.
    pub fn least_room(&mut self, dodge: Dodge, enough: f32) -> f32 {
        let mut least = f32::INFINITY;
        for moment in 0..self.moments.len() {
            least = least.min(self.room(moment, dodge));
            if least < enough {
                break;
            }
        }
        least
    }
}
