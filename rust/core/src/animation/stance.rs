//! Works out how far to move each foot, and the hips, to stand on uneven ground.
//!
//! A clip is made for flat ground. Each foot keeps the height that the clip gives it, but above the
//! ground that is really under it. The hips come down as far as the lower foot needs. All is in the
//! body's axes, so +Y is up.

use glam::{Quat, Vec3};

use crate::math::{arc, ease, planar, turn_by};

/// In seconds: how quickly a foot goes from one tread to the next.
const SMOOTHING: f32 = 0.04;
/// The same for a foot that is in the ground.
const RESCUE: f32 = 0.012;
/// The same for the hips, which carry the whole body and must not jolt.
const HIPS_SMOOTHING: f32 = 0.08;
/// In leg lengths a second. Between these speeds the hips stop following the feet, since a runner's
/// feet are on each tread too briefly.
const RUNNING: [f32; 2] = [3.0, 6.0];
/// A foot that the clip has lifted by this share of the leg's length is in the air, and no longer lies
/// along the ground.
const LIFTED: f32 = 0.2;
/// From this share on, it is swinging.
const SWINGING: f32 = 0.06;
/// As a share of the leg's length. A shift this small is not worth making, and the gap that a body
/// keeps from its floor is smaller.
const NEGLIGIBLE: f32 = 0.01;

/// A face that a ray has met.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Face {
    pub point: Vec3,
    pub normal: Vec3,
}

/// What is at one foot.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ground {
    pub floor: Option<Face>,
    /// The floor at the toes, if that is another tread.
    pub ahead: Option<Face>,
    /// The riser of a step, in front of the toes.
    pub riser: Option<Face>,
}

/// A foot, as the clip has it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Foot {
    pub ankle: Vec3,
    /// From the ankle to the tip of the toes, along the ground.
    pub toes: Vec3,
    /// The flat ground that the clip was made for, which goes with the model.
    pub base: Vec3,
    pub base_normal: Vec3,
    /// The ankle's height when the foot is planted.
    pub ankle_height: f32,
    pub leg_length: f32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FootShift {
    pub offset: Vec3,
    /// As a scaled axis.
    tilt: Vec3,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Stance {
    pub feet: [FootShift; 2],
    pub hips_drop: f32,
}

impl FootShift {
    pub fn tilt(&self) -> Quat {
        turn_by(self.tilt)
    }
}

impl Foot {
    /// How far the clip has it above its planted height.
    fn lift(&self) -> f32 {
        ((self.ankle - self.base).dot(self.base_normal) - self.ankle_height).max(0.0)
    }

    fn shift(&self, ground: &Ground) -> FootShift {
        let Some(floor) = ground.floor else { return FootShift::default() };
        let planted = (1.0 - self.lift() / (LIFTED * self.leg_length)).max(0.0);
        // The height of a planted ankle, straight above or below this one.
        let height = |point: Vec3, normal: Vec3| {
            ((point - self.ankle).dot(normal) + self.ankle_height) / normal.y
        };
        let rise = height(floor.point, floor.normal) - height(self.base, self.base_normal);
        // A foot that is swinging forward steps up onto the tread that its toes have come to.
        let swinging = (self.lift() / (SWINGING * self.leg_length)).min(1.0);
        let step_up = ground
            .ahead
            .map_or(0.0, |ahead| (ahead.point - floor.point).dot(floor.normal).max(0.0));
        let back = ground.riser.map_or(Vec3::ZERO, |riser| {
            let depth = (riser.point - self.ankle - self.toes).dot(riser.normal);
            planar(riser.normal, Vec3::Y) * depth.clamp(0.0, self.toes.length())
        });
        FootShift {
            offset: Vec3::Y * (rise + step_up * swinging) + back * (2.0 - 2.0 * swinging).min(1.0),
            tilt: arc(self.base_normal, floor.normal, Vec3::X).to_scaled_axis() * planted,
        }
    }
}

impl Stance {
    /// Whether a body at this speed needs nothing of the ground while it is on a level face. It would
    /// touch a step up before its feet did, and its hips do not follow a foot down.
    pub fn is_running(foot: &Foot, speed: f32) -> bool {
        speed > RUNNING[1] * foot.leg_length
    }

    /// Returns whether there is anything to move. `speed` is the body's, over the ground.
    pub fn update(
        &mut self,
        feet: &[Foot; 2],
        grounds: &[Ground; 2],
        speed: f32,
        delta: f32,
    ) -> bool {
        let weight = ease(delta, SMOOTHING);
        let mut drop = 0.0f32;
        for ((shift, foot), ground) in self.feet.iter_mut().zip(feet).zip(grounds) {
            let goal = foot.shift(ground);
            let way = goal.offset - shift.offset;
            let flat = planar(way, Vec3::Y);
            let is_in_riser = ground.riser.is_some_and(|riser| flat.dot(riser.normal) > 0.0);
            let is_in_floor = ground.floor.is_some()
                && way.y > if ground.ahead.is_some() { 0.0 } else { foot.lift() };
            let share = |is_in: bool| if is_in { ease(delta, RESCUE) } else { weight };
            shift.offset += flat * share(is_in_riser) + (way - flat) * share(is_in_floor);
            shift.tilt = shift.tilt.lerp(goal.tilt, weight);
            // A leg whose foot is in the air is bent, and has that much to spare.
            drop = drop.max(-goal.offset.y - foot.lift());
        }
        let running = (speed / feet[0].leg_length - RUNNING[0]) / (RUNNING[1] - RUNNING[0]);
        drop *= 1.0 - running.clamp(0.0, 1.0);
        self.hips_drop += (drop - self.hips_drop) * ease(delta, HIPS_SMOOTHING);
        let least = NEGLIGIBLE * feet[0].leg_length;
        let shows = |it: &FootShift| it.offset.length() > least || it.tilt.length() > NEGLIGIBLE;
        if !(self.hips_drop.is_finite()
            && self.feet.iter().all(|it| (it.offset + it.tilt).is_finite()))
        {
            *self = Self::default();
        }
        self.hips_drop > least || self.feet.iter().any(shows)
    }
}
