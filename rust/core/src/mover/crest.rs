//! `floor_launch_speed`: a fast body flies off a crest in place of following it down.

use glam::Vec3;

use super::context::MoveContext;
use super::ground::{Ground, along_slope};
use super::tolerances::CONTACT_TOLERANCE;
use crate::math::direction;
use crate::motion::{Floor, Footing};
use crate::world::World;

/// What the engines' contact normals wander by, in radians.
const NORMAL_NOISE: f32 = 0.002;

/// A substep on a floor as it began, in case it has to be made again in the air.
pub struct SubstepStart {
    floor: Floor,
    centre: Vec3,
    displacement: Vec3,
    velocity: Vec3,
}

impl SubstepStart {
    /// Returns `None` for a body that is too slow to be launched.
    pub fn new(cx: &MoveContext<impl World>, centre: Vec3, floor: &Floor) -> Option<Self> {
        /// A body that is held at exactly the speed is not left short of it by rounding.
        const ALLOWANCE: f32 = 0.999;
        let (least, velocity) =
            (cx.character().settings().floor_launch_speed, cx.progress.velocity());
        let is_fast = least > 0.0
            && velocity.length() >= least * ALLOWANCE
            && floor.footing != Footing::Wedge;
        is_fast.then(|| Self {
            floor: *floor,
            centre,
            displacement: cx.query.displacement(),
            velocity,
        })
    }

    /// Returns whether the floor, in a substep that ended at `centre`, fell away faster than `gravity`
    /// could make the body follow.
    pub fn floor_fell_away(&self, centre: Vec3, next: Option<&Ground>, gravity: f32) -> bool {
        let Some(next) = next else { return true };
        let (moved, speed) = (centre - self.centre, self.velocity.length());
        let time = self.displacement.length() / speed;
        let drop = -moved.dot(self.floor.normal);
        let bend =
            (next.floor.normal - self.floor.normal).dot(direction(moved).unwrap_or_default());
        drop > 0.5 * gravity * time * time + 2.0 * CONTACT_TOLERANCE
            || bend > gravity * time / speed + NORMAL_NOISE
    }

    /// Points the substep, the rest of the move and the velocity along the floor as it was. Returns
    /// the centre to fly on from.
    pub fn take_off(&self, cx: &mut MoveContext<impl World>) -> Vec3 {
        let vectors = [self.displacement, cx.progress.remaining(), self.velocity];
        let [displacement, remaining, velocity] =
            vectors.map(|level| along_slope(cx.character(), level, self.floor.normal));
        cx.query.set_displacement(displacement);
        cx.progress.begin(remaining);
        cx.progress.set_velocity(velocity);
        self.centre
    }
}
