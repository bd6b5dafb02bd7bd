//! `surface_min_speed`: a body that keeps to walls and ceilings only while it is fast.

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
    if settings.surface_min_speed == 0.0 {
        return found.map(|up| (up, UpSource::Surface));
    }
    // A body that has let go is not caught again by the wall that it falls past.
    let is_attached = floor.is_some() || motion.up_source == UpSource::Surface;
    let velocity = motion.velocity - motion.platform_velocity;
    let holds = |normal: Vec3| {
        settings.floor_max_angle.admits(normal, sources.ambient_up)
            || (is_attached && planar(velocity, normal).length() >= settings.surface_min_speed)
    };
    if let Some(up) = found.filter(|&up| holds(motion.floor.map_or(up, |floor| floor.normal))) {
        return Some((up, UpSource::Surface));
    }
    // The probe may have made a floor of a wall that is too steep for this speed.
    motion.floor = floor;
    match floor.filter(|floor| holds(floor.normal)) {
        Some(floor) => found.map(|_| (floor.normal, UpSource::Surface)),
        None => Some((sources.ambient_up, UpSource::Engine)),
    }
}
