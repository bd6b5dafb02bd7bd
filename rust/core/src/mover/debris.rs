//! Tells debris from a floor that can carry the body.
//!
//! A light, small rigid body is kicked along by the feet that are on it. If it then carried them,
//! each would speed the other up. So the body rides whatever the debris lies on.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::Vec3;

use super::Mover;
use super::ground::Ground;
use super::push::MAX_MASS_RATIO;
use crate::math::{direction, planar};
use crate::world::{Collider, ColliderKind, World};

/// Returns `ground`, with the collider under it in place of its own if that is debris.
pub fn ground_under_debris(
    mover: &mut Mover<impl World>,
    ground: Ground,
    last_floor: Option<Collider>,
    up: Vec3,
) -> Ground {
    match ground.collider.filter(|collider| collider.kind == ColliderKind::Rigid) {
        Some(rigid) => Ground {
            collider: under(mover, rigid, &ground, last_floor, up).or(Some(rigid)),
            ..ground
        },
        None => ground,
    }
}

/// Returns the level geometry round a light body that is narrower than the character.
fn under(
    mover: &mut Mover<impl World>,
    rigid: Collider,
    ground: &Ground,
    last_floor: Option<Collider>,
    up: Vec3,
) -> Option<Collider> {
    let Mover { world, shape, settings, .. } = mover;
    let mass = world.rigid(rigid, ground.floor.point)?.mass;
    let is_light = mass * MAX_MASS_RATIO < settings.push_mass;
    if !is_light {
        return None;
    }
    let frame = world.pose(rigid)?;
    let reach = 0.5 * shape.width;
    let is_small = frame.origin.distance(ground.floor.point) < reach;
    if !is_small {
        return None;
    }
    // A ray goes down on each side of the body, and one that hits the body shows that it is too
    // long to be debris. The sides are along the body's own axes, so that no plank lies between the
    // rays.
    let sides = [frame.right(), frame.up(), frame.forward()].map(|axis| [axis, -axis]);
    let mut level = None;
    for side in sides
        .as_flattened()
        .iter()
        .filter(|side| side.dot(up).abs() < FRAC_1_SQRT_2)
        .filter_map(|&side| direction(planar(side, up)))
    {
        match world.ray(frame.origin + (side + up) * reach, up * (-2.0 * reach)) {
            Some(hit) if hit.collider == rigid => return None,
            Some(hit) if hit.collider.kind == ColliderKind::Solid => level = Some(hit.collider),
            _ => {}
        }
    }
    // In a heap, the rays meet only more debris. The heap is then taken to lie on the floor that
    // the character walked onto it from.
    level.or(last_floor.filter(|last| last.kind == ColliderKind::Solid))
}
