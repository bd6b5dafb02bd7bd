//! Aims a substep at the height to which a round foot will roll over the edge that it stands on.
//!
//! A level substep on stairs ends so far from where the body rests that it would have to be queried
//! twice.

use glam::Vec3;

use crate::math::{direction, planar, square};
use crate::motion::{Floor, Footing};
use crate::mover::character::Character;
use crate::mover::contacts::PlacedPart;
use crate::mover::tolerances::{CONTACT_TOLERANCE, EDGE_POINT_SLACK};

/// Returns the shift along up that keeps a foot on the edge `last` as its centre goes from `from` by
/// `displacement`. Returns `None` unless the body is crossing an edge.
pub fn expected_lift(
    character: &Character,
    last: &Floor,
    from: Vec3,
    displacement: Vec3,
) -> Option<Vec3> {
    if last.footing != Footing::Edge || displacement == Vec3::ZERO {
        return None;
    }
    let [part] = &character.shape().parts[..] else { return None };
    let part = PlacedPart::new(part, from, character.rotation());
    let (to_foot, radius) = part.to_spine(last.point)?;
    let (up, radius) = (character.up(), radius + character.margin());
    let outward = direction(planar(to_foot, up))?;
    let to_target = to_foot + displacement;
    // This is the height of the foot's centre over the edge. Once the foot is over the tread, it is
    // the radius. If the foot ends too far out to touch the edge, it is NaN, and fails `is_sound`.
    let height = (square(radius) - square(to_target.dot(outward).max(0.0))).sqrt();
    let lift = up * (height - to_target.dot(up));
    let is_sound = (to_foot.length() - radius).abs() < EDGE_POINT_SLACK
        && (displacement + lift).length() <= character.max_substep()
        && character.settings().unlocked(lift) == lift;
    (is_sound && lift.length() > CONTACT_TOLERANCE).then_some(lift)
}
