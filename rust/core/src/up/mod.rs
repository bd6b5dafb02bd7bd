//! Which way is up, and turning to it.

mod engine;
mod grip;
mod surface;
mod sweep;
#[cfg(test)]
mod tests;
mod turn;

use glam::Vec3;

pub use engine::EngineGravity;
pub use surface::keeps_speed_at_wall;
pub use sweep::{sweep, sweep_rays};
pub use turn::{adopt_aim, adopt_pose, adopt_up, is_aim, reset, turn_about_centre};

use self::surface::SurfaceProbe;
use self::turn::{TurnRate, turn_toward};
use crate::math::direction;
use crate::motion::{Motion, NodeId, UpSource};
use crate::settings::{OutsideZones, Settings};
use crate::shape::CompoundShape;
use crate::world::World;
use crate::zones::ZoneReading;

/// What the world outside the core says about up on this tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sources {
    /// The answer of the script's `_get_gravity_up`.
    pub script: Option<Vec3>,
    pub zones: ZoneReading,
    /// Godot's own gravity at the body. It counts outside zones, and for a body that lets go of a wall.
    pub engine: EngineGravity,
    /// The body is dead or knocked down, so it cannot hold on to a wall or a ceiling.
    pub is_helpless: bool,
    /// An ability is turning the body toward the view, as a jetpack does. With no gravity, it may
    /// turn the body any way up.
    pub has_free_look: bool,
    /// The direction in which the body is steered.
    pub steering: Vec3,
    /// The last tick's speed in m/s, relative to the body's frame if up turns with that frame.
    pub speed: f32,
}

/// Finds the strength of gravity and the target up, and turns the body toward it for `delta`.
pub fn align(
    motion: &mut Motion,
    settings: &Settings,
    shape: &CompoundShape,
    world: &mut impl World,
    sources: &Sources,
    delta: f32,
) {
    let zones = &sources.zones;
    let left_zones = motion.in_zone && !zones.inside;
    motion.in_zone = zones.inside;
    take_pull(motion, settings, sources);
    let has_own_gravity = settings.alignment_enabled && !settings.align_gravity_direction;
    motion.own_gravity_up = has_own_gravity.then(|| motion.gravity_up());
    if !settings.alignment_enabled {
        motion.up_source = UpSource::Kept;
        return;
    }
    let kept = if left_zones { direction(settings.stop_direction) } else { None }
        .unwrap_or(motion.target_up);
    let probe = SurfaceProbe { world, shape, settings, delta };
    let (target, source) =
        choose_up(motion, settings, sources, probe).unwrap_or((kept, UpSource::Kept));

    let surface_aligned = source == UpSource::Surface;
    let travel = if source == motion.up_source {
        turn_due_to_travel(motion, shape, target, surface_aligned, sources.speed * delta)
    } else {
        0.0
    };
    let smoothing =
        if surface_aligned { settings.surface_smoothing } else { settings.align_smoothing };
    turn_toward(
        motion,
        settings,
        shape,
        target,
        TurnRate { travel, smoothing, surface_aligned },
        delta,
    );
    motion.up_source = source;
}

/// Returns the first answer among the script, the zones, the surface and Godot's own gravity.
fn choose_up(
    motion: &mut Motion,
    settings: &Settings,
    sources: &Sources,
    probe: SurfaceProbe<impl World>,
) -> Option<(Vec3, UpSource)> {
    let zones = &sources.zones;
    if let Some(up) = sources.script {
        return Some((up, UpSource::Script));
    }
    let floats = settings.floats(motion.pull);
    if floats && sources.has_free_look {
        return None;
    }
    if zones.inside && !zones.surface {
        return Some((zones.up?, UpSource::Zones(zones.signature)));
    }
    let walks_on_surfaces = if zones.inside { zones.surface } else { settings.align_to_surface };
    // With no gravity there is no floor, so no surface turns the body.
    if walks_on_surfaces
        && !floats
        && let Some(found) = grip::choose(probe, motion, sources)
    {
        return Some(found);
    }
    if zones.inside {
        return None;
    }
    let was_followed = motion.up_source == UpSource::Engine;
    match (sources.engine.sets_up(settings), direction(-sources.engine.acceleration)) {
        (true, Some(up)) => Some((up, UpSource::Engine)),
        (true, None) => was_followed.then_some((motion.target_up, UpSource::Engine)),
        // The body has left an area, and goes back to the world's up as a rigid body does.
        (false, up) => {
            up.filter(|_| was_followed && motion.pull > 0.0).map(|up| (up, UpSource::Kept))
        }
    }
}

/// Sets the strength of gravity, and notes where it came from.
fn take_pull(motion: &mut Motion, settings: &Settings, sources: &Sources) {
    let Sources { zones, engine, .. } = sources;
    let was_engines = motion.dominant_zone == Some(NodeId::ENGINE_GRAVITY);
    (motion.pull, motion.dominant_zone) = if zones.inside {
        (zones.pull.unwrap_or(motion.pull), zones.dominant)
    } else if engine.sets_pull(settings) {
        (engine.acceleration.length(), Some(NodeId::ENGINE_GRAVITY))
    } else {
        match settings.gravity_outside_zones {
            OutsideZones::Keep if !was_engines => (motion.pull, None),
            OutsideZones::Keep | OutsideZones::Default => (engine.project.length(), None),
            OutsideZones::None => (0.0, None),
        }
    };
}

/// Returns how much of a change of target travelling `distance` can explain, in radians.
fn turn_due_to_travel(
    motion: &Motion,
    shape: &CompoundShape,
    target: Vec3,
    surface_aligned: bool,
    distance: f32,
) -> f32 {
    if surface_aligned {
        // A floor may bend at any sharpness. What is not much wider than the body is smoothed.
        // A flat foot has to keep up with an outer edge, or it would walk off.
        let is_round = shape.parts.iter().all(|part| part.shape.is_round());
        let min_radius = shape.height * if is_round || motion.wall.is_some() { 1.5 } else { 0.4 };
        return if motion.floor().is_some() { distance / min_radius } else { 0.0 };
    }
    // A body's centre is never nearer to a field's core than half its height, and a third
    // leaves room for a change of speed. A greater change than that is a jump in the field.
    let max_turn = distance / (shape.height / 3.0);
    if motion.target_up.distance(target) <= max_turn { max_turn } else { 0.0 }
}
