//! The surface sweep: 34 rays that find which way the ground around a body faces.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use glam::{Mat3, Vec3};

use crate::math::planar;
use crate::motion::Motion;
use crate::settings::Settings;
use crate::shape::CompoundShape;
use crate::world::{RayHit, World};

/// The unit of the pattern's lengths, as a share of the body's height.
const UNIT: f32 = 0.2;
/// Hits whose weighted normals sum to less than this have cancelled.
const MIN_NORMAL_SUM: f32 = 0.01;

/// In units, from a point 0.6 of the height above the feet, with up as Y and forward as -Z.
struct Ray {
    from: Vec3,
    direction: Vec3,
    length: f32,
    weight: f32,
}

static PATTERN: LazyLock<Vec<Ray>> = LazyLock::new(|| {
    let ring = |count: u8, offset: f32| {
        (0..count).map(move |i| {
            let (sin, cos) = libm::sincosf((f32::from(i) + offset) * TAU / f32::from(count));
            // The front counts most.
            (Vec3::new(sin, 0.0, -cos), 0.625 + 0.375 * cos)
        })
    };
    // These lean inward, to find the face beyond an outer edge.
    let long = |radius: f32, inward: f32| {
        move |(out, weight): (Vec3, f32)| {
            let direction = (out * -inward - 3.0 * Vec3::Y).normalize();
            Ray { from: out * radius, direction, length: 25.0, weight }
        }
    };
    // These find a wall ahead.
    let feeler = |(out, weight): (Vec3, f32)| {
        let direction = (3.5 * out - 3.0 * Vec3::Y).normalize();
        Ray { from: Vec3::Y + 2.0 * direction, direction, length: 2.0, weight: 8.0 * weight }
    };
    let centre = Ray { from: Vec3::ZERO, direction: Vec3::NEG_Y, length: 25.0, weight: 1.0 };
    let (outer, inner) =
        (ring(12, 0.0).map(long(3.0, 4.0 / 3.0)), ring(12, 0.5).map(long(2.0, 1.0)));
    [centre].into_iter().chain(outer).chain(inner).chain(ring(9, 0.0).map(feeler)).collect()
});

/// Each ray of the sweep in world space: where it starts, how far it goes, and its weight.
pub fn sweep_rays(
    motion: &Motion,
    settings: &Settings,
    shape: &CompoundShape,
) -> impl Iterator<Item = (Vec3, Vec3, f32)> {
    /// Slower than this, in m/s, the pattern follows the body's facing and not its velocity.
    const MIN_SPEED: f32 = 0.1;
    let up = motion.pose.up();
    let heading = Some(planar(motion.velocity, up)).filter(|level| level.length() > MIN_SPEED);
    let forward = heading.map_or(motion.pose.forward(), Vec3::normalize);
    let axes = Mat3::from_cols(forward.cross(up), up, -forward);
    let origin = motion.centre(shape) + up * (0.1 * shape.height);
    let unit = UNIT * shape.height;
    let reach = if settings.surface_reach > 0.0 { settings.surface_reach } else { f32::MAX };
    PATTERN.iter().map(move |ray| {
        let along = axes * ray.direction * (ray.length * unit).min(reach);
        (origin + axes * ray.from * unit, along, ray.weight)
    })
}

/// Returns the weighted mean of the normals hit, or `None` if there are none or they cancel.
pub fn sweep(
    motion: &Motion,
    settings: &Settings,
    shape: &CompoundShape,
    world: &mut impl World,
) -> Option<Vec3> {
    let hits = sweep_rays(motion, settings, shape).filter_map(|(from, along, weight)| {
        Some(surface_ray(world, settings, from, along)?.normal * weight)
    });
    Some(hits.sum::<Vec3>()).filter(|sum| sum.length() > MIN_NORMAL_SUM).map(Vec3::normalize)
}

/// Casts a ray that hits only what can be walked on. Anything else in its way blocks it.
pub(super) fn surface_ray(
    world: &mut impl World,
    settings: &Settings,
    from: Vec3,
    along: Vec3,
) -> Option<RayHit> {
    let hit = world.ray(from, along)?;
    (settings.surface_mask == u32::MAX || world.layers(hit.collider) & settings.surface_mask != 0)
        .then_some(hit)
}
