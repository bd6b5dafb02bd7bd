//! Sensors: the labels that are read from the body and its surroundings.

use glam::Vec3;

use super::Abilities;
use super::labels::{Label, Mask};
use super::steering::{Intent, within_locks};
use crate::math::{planar, square};
use crate::motion::{Floor, Footing, Motion, UpSource};
use crate::settings::{Profile, Settings, Slope};

/// Slower than this share of its walking speed, a body looks still.
const STILL_SHARE: f32 = 0.02;
/// The least and the most that this comes to, in m/s.
const STILL: [f32; 2] = [0.01, 0.1];
/// A face whose normal has more than this along up is a slope (under 84°), not a wall.
const SLOPE: f32 = 0.1;
/// Upward speed, in m/s, that is only rounding.
const LEVEL: f32 = 1e-3;

/// The sensors that the motion answers. A body about to be launched has left the ground.
pub(super) fn read(
    abilities: &Abilities,
    motion: &Motion,
    settings: &Settings,
    intent: &Intent,
) -> Mask {
    let launched = abilities.state.memory.launched;
    let up = motion.gravity_up();
    let floating = settings.floats(motion.pull);
    let floor = motion.floor().filter(|_| !launched && !floating);
    let (moving, steered) = (
        is_moving(motion, &abilities.profile),
        within_locks(intent.movement, settings) != Vec3::ZERO,
    );
    let steep = match floor {
        Some(floor) => {
            slide_angle(motion, settings).is_some_and(|limit| is_steep(floor, limit, motion))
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

pub(super) fn is_moving(motion: &Motion, profile: &Profile) -> bool {
    let on_floor = motion.floor().is_some();
    let own = if on_floor { planar(motion.velocity, motion.gravity_up()) } else { motion.velocity };
    own.length_squared() > square((STILL_SHARE * profile.walk_speed).clamp(STILL[0], STILL[1]))
}

/// `Motion::inherited_velocity`, which counts only off a floor.
pub(super) fn inherited(motion: &Motion) -> Vec3 {
    if motion.floor().is_some() { Vec3::ZERO } else { motion.inherited_velocity }
}

/// Whether the body is going up. If it has left a sinking platform, it is enough that it rises
/// relative to that.
pub(super) fn is_rising(motion: &Motion) -> bool {
    let up = motion.gravity_up();
    motion.velocity.dot(up) - inherited(motion).dot(up).min(0.0) > LEVEL
}

pub(super) fn on_steep_slope(motion: &Motion) -> bool {
    motion.wall.is_some_and(|normal| normal.dot(motion.gravity_up()) > SLOPE)
}

/// The angle past which a floor is steep, unless no floor can be. A wall walker keeps to any.
pub(super) fn slide_angle(motion: &Motion, settings: &Settings) -> Option<Slope> {
    let limit = settings.floor_slide_angle;
    (limit.cos() > settings.floor_max_angle.cos() && motion.up_source != UpSource::Surface)
        .then_some(limit)
}

pub(super) fn is_steep(floor: &Floor, limit: Slope, motion: &Motion) -> bool {
    floor.footing != Footing::Wedge && !limit.admits(floor.normal, motion.gravity_up())
}
