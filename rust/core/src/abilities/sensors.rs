//! Sensors: the labels that are read from the body and its surroundings.

use glam::Vec3;

use super::labels::{Label, Mask};
use super::steering::Intent;
use crate::math::planar;
use crate::motion::{Footing, Frame, Motion};
use crate::settings::Settings;

/// Slower than this, in m/s, a body looks still.
const STILL: f32 = 0.1;
/// A face whose normal has more than this along up is a slope (under 84°), not a wall.
const SLOPE: f32 = 0.1;
/// Upward speed, in m/s, that is only rounding.
const LEVEL: f32 = 1e-3;

/// The marked places that the body is at.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Places {
    pub ladder: Option<Frame>,
    /// How far the feet are below the surface, up to the body's height.
    pub water_depth: f32,
    pub seat: Option<Frame>,
}

/// The sensors that the motion answers. A body about to be launched has left the ground.
pub(super) fn read(motion: &Motion, settings: &Settings, intent: &Intent, launched: bool) -> Mask {
    let up = motion.gravity_up();
    let floating = settings.floats(motion.pull);
    let floor = motion.floor().filter(|_| !launched && !floating);
    let (moving, steered) = (is_moving(motion), intent.movement != Vec3::ZERO);
    let steep = match floor {
        Some(floor) => {
            floor.footing != Footing::Wedge
                && settings.floor_slide_angle.cos() > settings.floor_max_angle.cos()
                && !settings.floor_slide_angle.admits(floor.normal, up)
        }
        None => !floating && on_steep_slope(motion),
    };
    let mut sensors = Mask::EMPTY;
    sensors.put(Label::GROUND, floor.is_some());
    sensors.put(Label::STEEP_GROUND, steep);
    sensors.put(Label::WALL, motion.wall.is_some());
    sensors.put(Label::CEILING, motion.on_ceiling);
    sensors.put(Label::MOVING, moving);
    sensors.put(Label::MOVE_INPUT, steered);
    sensors.put(Label::LOOK_INPUT, intent.look != Vec3::ZERO);
    sensors.put(Label::TIPPED, !settings.floor_max_angle.admits(motion.pose.up(), up));
    sensors.put(Label::IN_ZONE, motion.in_zone);
    sensors.put(Label::RISING, floor.is_none() && !floating && is_rising(motion));
    sensors.put(Label::FLOATING, floating);
    sensors.put(Label::IDLE, floor.is_some() && !moving && !steered);
    sensors
}

pub(super) fn is_moving(motion: &Motion) -> bool {
    let on_floor = motion.floor().is_some();
    let own = if on_floor { planar(motion.velocity, motion.gravity_up()) } else { motion.velocity };
    own.length_squared() > STILL * STILL
}

/// The part of the velocity that a platform handed over.
pub(super) fn inherited(motion: &Motion) -> Vec3 {
    if motion.floor().is_some() { Vec3::ZERO } else { motion.platform_velocity }
}

/// Going up, by the account of the world or of a sinking platform that it left.
pub(super) fn is_rising(motion: &Motion) -> bool {
    let up = motion.gravity_up();
    motion.velocity.dot(up) - inherited(motion).dot(up).min(0.0) > LEVEL
}

pub(super) fn on_steep_slope(motion: &Motion) -> bool {
    motion.wall.is_some_and(|normal| normal.dot(motion.gravity_up()) > SLOPE)
}
