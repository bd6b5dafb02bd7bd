//! All that one tick leaves for the next, and the check that a tick can start from it.

use glam::Vec3;

use super::memory;
use crate::abilities::Saved;
use crate::frames::TrackedFrame;
use crate::math::Pose;
use crate::motion::Motion;

/// Beyond any game's distances and speeds, and small enough that products of two stay finite.
const LARGEST: f32 = 1e9;
/// How far from 1 the squared length of a direction or a rotation may be. It is a hundred times
/// what rounding leaves, and more would show as a scale.
pub(super) const UNIT_SLACK: f32 = 1e-4;

/// What a snapshot holds.
#[derive(Clone, Debug, PartialEq)]
pub struct State {
    pub motion: Motion,
    pub abilities: Saved,
}

impl State {
    /// Names the first key whose value a tick cannot start from. Whether the names are those of a
    /// body's abilities is for that body to say.
    pub(super) fn check(&self) -> Result<(), String> {
        check_motion(&self.motion)?;
        if let Some(grip) = self.abilities.standard.grip {
            vector("abilities.grip.anchor", grip.anchor)?;
        }
        for (name, anchor) in &self.abilities.anchors {
            pose(anchor.pose)
                .map_err(|fault| format!("abilities.anchors.{:.64}.{fault}", name.0))?;
        }
        self.abilities.memories.iter().try_for_each(|(name, bytes)| {
            memory::check(bytes)
                .map_err(|fault| format!("abilities.memories.{:.64}: {fault}", name.0))
        })
    }

    /// Checks and sorts what was read.
    pub(super) fn checked(mut self) -> Result<Self, String> {
        self.check()?;
        let saved = &mut self.abilities;
        let Saved { active, suspended, forced, latched, labels, held, pressed, .. } = saved;
        for names in [active, suspended, forced, latched, labels, held, pressed] {
            names.sort_unstable();
            names.dedup();
        }
        saved.timers_usec.sort_unstable();
        saved.memories.sort_unstable();
        saved.anchors.sort_by(|a, b| a.0.cmp(&b.0));
        saved.anchors.dedup_by(|a, b| a.0 == b.0);
        saved.clocks.sort_unstable();
        saved.clocks.dedup_by(|a, b| a.0 == b.0);
        Ok(self)
    }
}

fn check_motion(motion: &Motion) -> Result<(), String> {
    pose(motion.pose)?;
    vector("velocity", motion.velocity)?;
    vector("real_velocity", motion.world_velocity)?;
    vector("platform_velocity", motion.inherited_velocity)?;
    vector("forces.velocity", motion.forces.velocity)?;
    vector("forces.kick", motion.forces.kick)?;
    vector("forces.acceleration", motion.forces.acceleration)?;
    direction("target_up", motion.target_up)?;
    motion.own_gravity_up.map_or(Ok(()), |up| direction("own_gravity_up", up))?;
    motion.wall.map_or(Ok(()), |normal| direction("wall_normal", normal))?;
    number("pull", motion.pull)?;
    number("fall_height", motion.fall_height)?;
    if let Some(floor) = motion.floor {
        direction("floor.normal", floor.normal)?;
        vector("floor.point", floor.point)?;
        number("floor.slip", floor.slip)?;
    }
    vector("script_shift", motion.frames.script_shift)?;
    motion
        .frames
        .platform
        .map_or(Ok(()), |it| reference(it).map_err(|fault| format!("platform.{fault}")))?;
    motion
        .frames
        .carrier
        .map_or(Ok(()), |it| reference(it).map_err(|fault| format!("carrier.{fault}")))
}

fn reference(
    TrackedFrame { frame, world_velocity: velocity, jitter, .. }: TrackedFrame,
) -> Result<(), String> {
    let jitter = jitter.unwrap_or_default();
    pose(frame.pose)?;
    vector("velocity", velocity)?;
    vector("jitter.deviation", jitter.deviation)?;
    number("jitter.variation", jitter.variation)
}

fn pose(Pose { origin, rotation }: Pose) -> Result<(), String> {
    vector("position", origin)?;
    if (rotation.length_squared() - 1.0).abs() <= UNIT_SLACK {
        return Ok(());
    }
    Err(format!("rotation: {rotation} is not a quaternion of length 1"))
}

fn number(key: &str, value: f32) -> Result<(), String> {
    if value.abs() <= LARGEST {
        return Ok(());
    }
    Err(format!("{key}: {value:e} is not a number between -1e9 and 1e9"))
}

fn vector(key: &str, value: Vec3) -> Result<(), String> {
    value.to_array().into_iter().try_for_each(|part| number(key, part))
}

fn direction(key: &str, value: Vec3) -> Result<(), String> {
    if (value.length_squared() - 1.0).abs() <= UNIT_SLACK {
        return Ok(());
    }
    Err(format!("{key}: {value} is not a vector of length 1"))
}
