//! Bends an arm or a leg so that its end is at a given place.
//!
//! Godot has `TwoBoneIK3D` only from 4.6 on, and the addon runs on 4.4.

use glam::{Quat, Vec3};

use crate::math::{arc, direction, planar, square};

/// A limb is never quite straightened, since its middle joint would snap in the last millimetre.
const STRAIGHT: f32 = 0.999;
/// The weight of the hinted bend against the limb's own, as a share of its length.
const HINT: f32 = 0.05;

/// The places of a limb's three joints, from the trunk outward.
pub type Joints = [Vec3; 3];

/// How far `target` is beyond the limb's reach, as a vector.
pub fn overshoot([root, middle, end]: Joints, target: Vec3) -> Vec3 {
    let way = target - root;
    way - way.clamp_length_max(root.distance(middle) + middle.distance(end))
}

/// Returns the turn of the whole limb about its root, and then that of its lower part. The limb goes on
/// bending the way that it does, or toward `hint` if it is straight.
pub fn reach(joints @ [root, middle, end]: Joints, target: Vec3, hint: Vec3) -> [Quat; 2] {
    let (upper, lower) = (root.distance(middle), middle.distance(end));
    let ways = [middle - root, end - middle, end - root, target - root].map(direction);
    let [Some(to_middle), Some(to_end), Some(old_way), Some(way)] = ways else {
        return [Quat::IDENTITY; 2];
    };
    let longest = (STRAIGHT * (upper + lower)).max(joints[2].distance(root));
    let length = target.distance(root).min(longest).max((upper - lower).abs());
    let bend = planar(middle - root, old_way);
    let bend = bend + planar(hint, old_way) * (HINT * (upper + lower) - bend.length()).max(0.0);
    let bend =
        arc(old_way, way, hint) * direction(bend).unwrap_or(old_way.any_orthonormal_vector());
    let along = (square(upper) - square(lower) + square(length)) / (2.0 * length);
    let new_middle = way * along + bend * (square(upper) - square(along)).max(0.0).sqrt();
    let first = arc(to_middle, new_middle.normalize_or(to_middle), hint);
    let turned = first * to_end;
    [first, arc(turned, (way * length - new_middle).normalize_or(turned), hint)]
}
