//! Keeps the camera's lens out of the level, by pushing a ball round it clear of what it touches.
//!
//! Only a ray has to reach from the head to the camera. The ball then slides along a wall, a ceiling
//! or a post that the ray passes close to, where a swept ball would stop short.

use glam::Vec3;
use smallvec::SmallVec;

use super::level::Level;
use super::sight::SKIN;
use super::wish::Wish;
use crate::math::planar;

/// A push can bring the ball to another solid, and a corner has three.
const MAX_QUERIES: usize = 4;
/// Rounds of pushing for each query. Each at least halves the error between two faces.
const ROUNDS: usize = 12;
/// In metres: the engines place a contact to about this.
const TOUCHING: f32 = 1e-3;

/// Returns the nearest place to `point` where the ball is clear. In a gap that is too narrow for
/// it, the ball goes to the middle, and may stay in the sides by `slack`. If that will not do,
/// there is none.
pub fn clear_place(level: &mut dyn Level, point: Vec3, slack: f32) -> Option<Vec3> {
    clear_place_across(level, point, Vec3::ZERO, slack)
}

/// As `clear_place`, with no push along `way`, which is a unit vector or zero. A ball that is flying
/// that way then squeezes through a gap, and is not held at its mouth.
pub fn clear_place_across(
    level: &mut dyn Level,
    point: Vec3,
    way: Vec3,
    slack: f32,
) -> Option<Vec3> {
    // Each is a normal, and how far along it the ball has to be from `point`.
    let mut planes = SmallVec::<[(Vec3, f32); 8]>::new();
    let mut push = Vec3::ZERO;
    for query in 1..=MAX_QUERIES {
        let mut deepest = 0.0f32;
        level.overlaps(point + push, &mut |pair| {
            let (normal, depth) = (pair.on_collider - pair.on_body).normalize_and_length();
            if depth > 0.0 {
                deepest = deepest.max(depth);
                planes.push((planar(normal, way), normal.dot(push) + depth));
            }
        });
        if deepest == 0.0 || (query > 1 && deepest < TOUCHING) || query == MAX_QUERIES {
            // A push must not take the ball through a thin wall.
            let is_reached = push == Vec3::ZERO || level.is_clear(point, point + push);
            return (deepest <= slack.max(TOUCHING) && is_reached).then_some(point + push);
        }
        for _ in 0..ROUNDS {
            push += mean_push(&planes, push);
        }
    }
    None
}

/// Returns the ball's place beside `end`. Where it does not fit, as in a crack, it goes toward the head
/// until it does.
pub fn clear_of_level(level: &mut dyn Level, wish: &Wish, mut end: Vec3) -> Vec3 {
    const TRIES: i32 = 8;
    for attempt in 0..TRIES {
        if let Some(eye) = clear_place(level, end, wish.slack()) {
            return eye;
        }
        if end == wish.head {
            break;
        }
        let in_sight = wish.head + level.shortened(wish.head, end - wish.head, SKIN);
        end = in_sight.move_towards(wish.head, 0.5 * wish.radius * (1 << attempt) as f32);
    }
    wish.head
}

/// The mean of the pushes that would each clear one plane, with the deeper ones counting for more.
/// Unlike a search for an exact solution, it has an answer between two walls that are too close.
fn mean_push(planes: &[(Vec3, f32)], push: Vec3) -> Vec3 {
    let (mut sum, mut weight) = (Vec3::ZERO, 0.0);
    for (normal, offset) in planes {
        let depth = (offset - normal.dot(push)).max(0.0);
        sum += normal * depth * depth;
        weight += depth;
    }
    if weight > 0.0 { sum / weight * 0.5 } else { Vec3::ZERO }
}
