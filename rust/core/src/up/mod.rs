//! Which way is up, and turning to it.

mod grip;
mod surface;
mod sweep;
#[cfg(test)]
mod tests;
mod turn;

use glam::Vec3;

pub use sweep::{sweep, sweep_rays};
pub use turn::{adopt_pose, adopt_up, reset, turn_about_centre};

use self::surface::SurfaceProbe;
use self::turn::{TurnRate, turn_toward};
use crate::math::direction;
use crate::motion::{Motion, UpSource};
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
    /// Godot's own gravity at the body, as an acceleration, if the body aligns to it.
    pub engine: Option<Vec3>,
    /// The project's default gravity, in m/s².
    pub default_pull: f32,
    /// The up that the body would have if it did not walk on walls.
    pub ambient_up: Vec3,
    /// The direction in which the body is steered.
    pub steering: Vec3,
    /// The last tick's speed in m/s, relative to the body's frame if up turns with that frame.
    pub speed: f32,
}

impl Sources {
    /// Whether `align` may query the world.
    pub fn may_sweep(&self, settings: &Settings) -> bool {
        if self.zones.inside { self.zones.surface } else { settings.align_to_surface }
    }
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
    align_by(motion, settings, shape, sources, delta, |motion| {
        grip::choose(SurfaceProbe { world, shape, settings, delta }, motion, sources)
    });
}

/// As `align`, with no world to query. It does the same unless `Sources::may_sweep`.
pub fn align_without_sweep(
    motion: &mut Motion,
    settings: &Settings,
    shape: &CompoundShape,
    sources: &Sources,
    delta: f32,
) {
    align_by(motion, settings, shape, sources, delta, |_| None);
}

/// `find_surface` returns the up that the surfaces round the body give.
fn align_by(
    motion: &mut Motion,
    settings: &Settings,
    shape: &CompoundShape,
    sources: &Sources,
    delta: f32,
    find_surface: impl FnOnce(&mut Motion) -> Option<(Vec3, UpSource)>,
) {
    let zones = &sources.zones;
    let left_zones = motion.in_zone && !zones.inside;
    (motion.in_zone, motion.dominant_zone) = (zones.inside, zones.dominant);
    motion.pull = pull(motion.pull, settings, sources);
    let has_own_gravity = settings.alignment_enabled && !settings.align_gravity_direction;
    motion.own_gravity_up = has_own_gravity.then(|| motion.gravity_up());
    if !settings.alignment_enabled {
        motion.up_source = UpSource::Kept;
        return;
    }
    let kept = if left_zones { direction(settings.stop_direction) } else { None }
        .unwrap_or(motion.target_up);
    // With no gravity nothing gives an up, and the body turns only when a script asks it to.
    let floats = settings.floats(motion.pull);
    let chosen = if floats { None } else { choose_up(motion, settings, sources, find_surface) };
    let (target, source) = chosen.unwrap_or((kept, UpSource::Kept));

    let surface_aligned = source == UpSource::Surface;
    let travel = if source == motion.up_source && !floats {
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
    find_surface: impl FnOnce(&mut Motion) -> Option<(Vec3, UpSource)>,
) -> Option<(Vec3, UpSource)> {
    let zones = &sources.zones;
    if let Some(up) = sources.script {
        return Some((up, UpSource::Script));
    }
    if zones.inside && !zones.surface {
        return Some((zones.up?, UpSource::Zones(zones.signature)));
    }
    if sources.may_sweep(settings)
        && let Some(found) = find_surface(motion)
    {
        return Some(found);
    }
    let gravity = sources.engine.filter(|_| !zones.inside)?;
    Some((direction(-gravity)?, UpSource::Engine))
}

/// Returns the strength of gravity, in m/s².
fn pull(last: f32, settings: &Settings, sources: &Sources) -> f32 {
    match (sources.zones.inside, sources.engine, settings.gravity_outside_zones) {
        (true, ..) => sources.zones.pull.unwrap_or(last),
        (false, Some(gravity), _) => gravity.length(),
        (false, None, OutsideZones::Keep) => last,
        (false, None, OutsideZones::Default) => sources.default_pull,
        (false, None, OutsideZones::None) => 0.0,
    }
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
        // A flat foot has to keep up with an edge, or it would walk off.
        let min_radius = shape.height
            * if shape.parts.iter().all(|part| part.shape.is_round()) { 1.5 } else { 0.4 };
        return if motion.floor().is_some() { distance / min_radius } else { 0.0 };
    }
    // A body's centre is never nearer to a field's core than half its height, and a third
    // leaves room for a change of speed. A greater change than that is a jump in the field.
    let max_turn = distance / (shape.height / 3.0);
    if motion.target_up.distance(target) <= max_turn { max_turn } else { 0.0 }
}
