//! Follows a line of sight from the head, past whatever is narrow enough to let by.
//!
//! A thing is narrow if rays get round it on both sides, or above and below. That needs nothing to be
//! known of its collider, so it holds for a post that is a part of the level's one big mesh.

use glam::Vec3;

use super::level::Level;
use crate::math::{direction, planar};

/// The line ends at the next narrow thing after this many. The character cannot be seen through them.
const MAX_PASSED: usize = 4;
/// In metres: how far a ray starts from a face, so that it does not meet that face.
pub const SKIN: f32 = 0.02;

/// What may pass between the camera and the character.
#[derive(Clone, Copy, Debug)]
pub struct Leeway {
    /// The greatest width of a fixed thing, and of a loose one.
    pub width: f32,
    pub loose_width: f32,
    /// The room that the camera needs beyond it.
    pub gap: f32,
    /// The view's right.
    pub right: Vec3,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sight {
    /// How far along the line the camera is stopped, if it is.
    pub blocked_at: Option<f32>,
    /// Something narrow is on the line before that.
    pub is_screened: bool,
}

/// Looks from `head` to `head + line`, where the camera would be.
pub fn look(level: &mut dyn Level, head: Vec3, line: Vec3, leeway: &Leeway) -> Sight {
    let (way, length) = line.normalize_and_length();
    let (mut start, mut passed) = (0.0, 0);
    while start < length
        && let Some(hit) = level.ray(head + way * start, head + line)
    {
        let distance = start + hit.distance;
        let width = if hit.is_loose { leeway.loose_width } else { leeway.width };
        let room_before = hit.distance.min(width);
        let depth = (passed < MAX_PASSED && distance + leeway.gap < length)
            .then(|| depth_if_narrow(level, head + way * distance, way, room_before, width, leeway))
            .flatten();
        match depth.filter(|depth| distance + depth + leeway.gap < length) {
            Some(depth) => (start, passed) = (distance + depth + SKIN, passed + 1),
            None => return Sight { blocked_at: Some(distance), is_screened: passed > 0 },
        }
    }
    Sight { blocked_at: None, is_screened: passed > 0 }
}

/// Returns how thick the thing is that a ray along `way` has met at `point`, if it is narrow.
fn depth_if_narrow(
    level: &mut dyn Level,
    point: Vec3,
    way: Vec3,
    room_before: f32,
    width: f32,
    leeway: &Leeway,
) -> Option<f32> {
    let right = direction(planar(leeway.right, way))?;
    // The ray may have met a round thing at its very edge, so the way round is as wide as the whole
    // thing on each side. It is no longer than it has to be, as other things may stand near.
    let (before, beyond) = (point - way * room_before, point + way * 1.5 * width);
    let mut goes_round = |side: Vec3| {
        [0.35, 1.0].into_iter().any(|share| {
            let beside = point + side * width * share;
            let corners = [before, beside - way * SKIN, beside + way * width, beyond];
            // The middle leg is the one that a wall stops, so it goes first.
            [1, 0, 2].into_iter().all(|leg| level.is_clear(corners[leg], corners[leg + 1]))
        })
    };
    let mut axes = [right, way.cross(right)].into_iter();
    if width <= 0.0 || !axes.any(|side| goes_round(side) && goes_round(-side)) {
        return None;
    }
    // A face with one side has no far side to meet.
    Some(level.ray(beyond, point).map_or(0.0, |hit| 1.5 * width - hit.distance))
}
