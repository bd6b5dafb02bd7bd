//! Which way is up, and turning to it.

mod surface;
mod sweep;
mod turn;

use glam::Vec3;

pub use sweep::{sweep, sweep_rays};
pub use turn::{adopt_pose, adopt_up, reset, turn_about_centre};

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
    /// The way that the body is steered.
    pub steering: Vec3,
}

impl Sources {
    /// Whether `align` may query the world.
    pub fn may_sweep(&self, settings: &Settings) -> bool {
        if self.zones.inside { self.zones.surface } else { settings.align_to_surface }
    }
}

/// Finds the pull and the target up, and turns the body toward it for `delta`.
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
    (motion.in_zone, motion.dominant_zone) = (zones.inside, zones.dominant);
    motion.pull = pull(motion.pull, settings, sources);
    let detached = settings.alignment_enabled && !settings.align_gravity_direction;
    motion.own_gravity_up = detached.then(|| motion.gravity_up());
    if !settings.alignment_enabled {
        motion.up_source = UpSource::Kept;
        return;
    }
    let kept = if left_zones { direction(settings.stop_direction) } else { None }
        .unwrap_or(motion.target_up);
    if settings.floats(motion.pull) {
        (motion.target_up, motion.up_source) = (kept, UpSource::Kept);
        return;
    }

    let from = |source| move |up| (up, source);
    let found = sources.script.map(from(UpSource::Script)).or_else(|| {
        if zones.inside && !zones.surface {
            return zones.up.map(from(UpSource::Zones(zones.signature)));
        }
        let sweeps = sources.may_sweep(settings);
        let surface = sweeps
            .then(|| surface::Surface { world, shape, settings }.up(motion, sources.steering));
        let engine =
            sources.engine.filter(|_| !zones.inside).and_then(|gravity| direction(-gravity));
        surface.flatten().map(from(UpSource::Surface)).or(engine.map(from(UpSource::Engine)))
    });
    let (target, source) = found.unwrap_or((kept, UpSource::Kept));

    let surface_aligned = source == UpSource::Surface;
    let travel = if source == motion.up_source {
        travel(motion, shape, target, surface_aligned, delta)
    } else {
        0.0
    };
    let smoothing =
        if surface_aligned { settings.surface_smoothing } else { settings.align_smoothing };
    turn::follow(
        motion,
        settings,
        shape,
        target,
        turn::Following { travel, smoothing, surface_aligned },
        delta,
    );
    motion.up_source = source;
}

fn pull(last: f32, settings: &Settings, sources: &Sources) -> f32 {
    match (sources.zones.inside, sources.engine, settings.gravity_outside_zones) {
        (true, ..) => sources.zones.pull.unwrap_or(last),
        (false, Some(gravity), _) => gravity.length(),
        (false, None, OutsideZones::Keep) => last,
        (false, None, OutsideZones::Default) => sources.default_pull,
        (false, None, OutsideZones::None) => 0.0,
    }
}

/// How much of a change of target the last tick's travel can explain, in radians.
fn travel(
    motion: &Motion,
    shape: &CompoundShape,
    target: Vec3,
    surface_aligned: bool,
    delta: f32,
) -> f32 {
    let distance = motion.real_velocity.length() * delta;
    if surface_aligned {
        // A floor may bend at any sharpness. What is not much wider than the body is smoothed.
        // A flat foot has to keep up with an edge, or it would walk off.
        let tightest = shape.height
            * if shape.parts.iter().all(|part| part.shape.is_round()) { 1.5 } else { 0.4 };
        return if motion.floor().is_some() { distance / tightest } else { 0.0 };
    }
    // A body's centre is never nearer to a field's core than half its height, and a third
    // leaves room for a change of speed. A greater change than that is a jump in the field.
    let most = distance / (shape.height / 3.0);
    if motion.target_up.distance(target) <= most { most } else { 0.0 }
}
