//! When a wall walker lets go of a wall or a ceiling: below `surface_min_speed`, or when it is helpless.

use glam::Vec3;

use super::Sources;
use super::surface::SurfaceProbe;
use crate::math::planar;
use crate::motion::{Motion, UpSource};
use crate::world::World;

/// Returns the up that the surface gives, or the ambient one if the body lets go of it.
pub fn choose(
    mut probe: SurfaceProbe<impl World>,
    motion: &mut Motion,
    sources: &Sources,
) -> Option<(Vec3, UpSource)> {
    let (settings, floor) = (probe.settings, motion.floor);
    let found = probe.up(motion, sources.steering);
    let min_speed = if sources.is_helpless { f32::INFINITY } else { settings.surface_min_speed };
    if min_speed == 0.0 {
        return found.map(|up| (up, UpSource::Surface));
    }
    // A body that has let go is not caught again by the wall that it falls past.
    let is_attached = floor.is_some() || motion.up_source == UpSource::Surface;
    let velocity = motion.velocity - motion.inherited_velocity;
    // On a floor, the whole velocity is about to be turned onto the surface.
    let speed_along =
        |normal: Vec3| if floor.is_some() { velocity } else { planar(velocity, normal) }.length();
    let holds = |normal: Vec3| {
        settings.floor_max_angle.admits(normal, sources.engine.up())
            || (is_attached && speed_along(normal) >= min_speed)
    };
    if let Some(up) = found.filter(|&up| holds(motion.floor.map_or(up, |floor| floor.normal))) {
        return Some((up, UpSource::Surface));
    }
    // The probe may have made a floor of a wall that is too steep for this speed.
    motion.floor = floor;
    match floor.filter(|floor| holds(floor.normal)) {
        Some(floor) => found.map(|_| (floor.normal, UpSource::Surface)),
        None => Some((sources.engine.up(), UpSource::Engine)),
    }
}
