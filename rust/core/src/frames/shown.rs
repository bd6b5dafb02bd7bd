//! The floor and the frames of a body that another peer moves.

use glam::Vec3;

use super::hand_over::{change_carrier, platform_velocity_in_carrier, stand_on};
use super::{FrameMover, FrameWorld};
use crate::math::angle;
use crate::motion::{Floor, Frame, Motion};
use crate::world::{ColliderKind, SpaceQueries};

/// In radians. An update's rotation is rounded by far less, so a body that leans by more has another up.
const OTHER_UP: f32 = 0.03;

/// Returns how far to lift a body whose fall has been guessed to go on through a floor. `from` is where it
/// was a tick ago.
pub fn lift_out_of_floor(
    mover: &mut FrameMover<impl FrameWorld>,
    motion: &Motion,
    from: Vec3,
) -> Vec3 {
    let (up, shape) = (motion.gravity_up(), mover.shape);
    let drop = (from - motion.pose.origin).dot(up);
    let (start, feet) =
        (motion.centre(shape) + up * drop.max(0.0), Floor::at_the_feet(motion, shape).point);
    let floor = mover
        .world
        .ray(start, feet - start)
        .filter(|hit| hit.collider.kind != ColliderKind::Character);
    // A floor that was well above the feet already is one that the body is jumping up through.
    let lift = floor.map(|floor| floor.point - feet);
    lift.filter(|lift| lift.dot(up) - drop < 0.5 * shape.radius).unwrap_or_default()
}

/// Takes the place of the body's own move, once it has been put where it is shown. `velocity` is its own,
/// and `is_on_floor` is its authority's word, which holds even if this peer finds no floor there.
pub fn settle_as_shown(
    mover: &mut FrameMover<impl FrameWorld>,
    motion: &mut Motion,
    velocity: Vec3,
    is_on_floor: bool,
    carrier: Option<Frame>,
    delta: f32,
) {
    (motion.floor, motion.wall, motion.on_ceiling) = (None, None, false);
    (motion.forces, motion.frames.platform_drift) = Default::default();
    if is_on_floor {
        let own_up = motion.pose.up();
        if mover.settings.alignment_enabled && angle(own_up, motion.target_up) > OTHER_UP {
            motion.target_up = own_up;
        }
        match mover.find_floor_below(motion) {
            Some((_, ground)) => stand_on(mover.world.frames(), motion, &ground),
            None => motion.floor = Some(Floor::at_the_feet(motion, mover.shape)),
        }
    }
    change_carrier(motion, carrier);
    motion.inherited_velocity = match motion.floor {
        Some(_) => Vec3::ZERO,
        None => platform_velocity_in_carrier(motion, mover.world.ride(), delta),
    };
    motion.velocity = velocity + motion.inherited_velocity;
    motion.frames.placed = false;
}
