//! The turns that the camera makes when it is asked to: to recentre, to keep a lock-on target in view,
//! and to swing behind a runner. Each gives way to the player's own look.

use glam::{Quat, Vec2, Vec3};

use super::orbit::Orbit;
use super::spring::Spring;
use super::turn_budget::TurnBudget;
use crate::math::{ease, planar};

/// The camera waits for this many seconds after the player's last look, before it turns by itself.
pub const LOOK_PAUSE: f32 = 0.8;
/// The swing behind a runner then comes back over this many seconds.
const RESUME_TIME: f32 = 0.6;
/// At this many of its heights a second, a body is running, and the view swings at its full rate.
const RUNNING: f32 = 2.0;
/// In seconds.
const RECENTRE_SMOOTHING: f32 = 0.1;
const LOCK_SMOOTHING: f32 = 0.15;
const UNLOCK_SMOOTHING: f32 = 0.4;
/// A lock-on target is kept within this share of the angle from the middle of the screen to its top.
const IN_VIEW: f32 = 0.65;

/// What the camera may turn for. Its vectors use the world's axes.
#[derive(Clone, Copy, Debug)]
pub struct Cues {
    pub heading: Quat,
    /// The body's velocity through its frame, and its height.
    pub velocity: Vec3,
    pub size: f32,
    /// How quickly, per second, to swing behind it.
    pub follow_heading: f32,
    /// From the head to the lock-on target.
    pub lock: Option<Vec3>,
    /// How far the camera is from the head, and the angle from the middle of the screen to its top.
    pub length: f32,
    pub half_fov: f32,
    /// Seconds since the player's last look.
    pub idle: f32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Aim {
    /// The angles that it is recentring to.
    centre: Option<Orbit>,
    spring: Spring,
    /// What is added to the player's pitch to show the lock-on target.
    lock_pitch: f32,
    pitch_spring: Spring,
}

impl Aim {
    pub fn recentre(&mut self, to: Orbit) {
        self.centre = Some(to);
    }

    pub fn lock_pitch(&self) -> f32 {
        self.lock_pitch
    }

    /// Returns the player's angles after `delta` seconds.
    pub fn turn(
        &mut self,
        orbit: Orbit,
        cues: &Cues,
        delta: f32,
        budget: &mut TurnBudget,
    ) -> Orbit {
        if cues.idle == 0.0 {
            (self.centre, self.spring, self.pitch_spring) = Default::default();
        }
        let is_free = cues.idle > LOOK_PAUSE;
        let by = match (self.centre, cues.lock) {
            (Some(centre), _) => {
                let gap = orbit.since(centre);
                let left =
                    self.spring.close(gap.length(), delta, RECENTRE_SMOOTHING, budget.left());
                self.centre = (left > 0.0).then_some(centre);
                gap.clamp_length_max(left) - gap
            }
            (None, Some(lock)) if is_free => {
                Vec2::X * self.yaw_to_lock(orbit, lock, cues, delta, budget)
            }
            (None, None) if is_free => {
                self.spring = Spring::default();
                (Vec2::X * swing_behind(orbit, cues, delta)).clamp_length_max(budget.left())
            }
            (None, _) => Vec2::ZERO,
        };
        budget.spend(by.length());
        if is_free {
            let goal = cues.lock.map_or(0.0, |lock| pitch_to_show(lock, orbit, cues));
            let smoothing = if cues.lock.is_some() { LOCK_SMOOTHING } else { UNLOCK_SMOOTHING };
            let gap = self.lock_pitch - goal;
            self.lock_pitch = goal + budget.close(&mut self.pitch_spring, gap, delta, smoothing);
        }
        if by == Vec2::ZERO { orbit } else { orbit.turned(by) }
    }

    fn yaw_to_lock(
        &mut self,
        orbit: Orbit,
        lock: Vec3,
        cues: &Cues,
        delta: f32,
        budget: &TurnBudget,
    ) -> f32 {
        let gap = orbit.since(Orbit::toward(lock, cues.heading)).x;
        // The bearing of a target that is at the body, or right over it, changes wildly and matters
        // little.
        let weight = (planar(lock, cues.heading * Vec3::Y).length() / cues.size).min(1.0);
        self.spring.close(gap, delta * weight * weight, LOCK_SMOOTHING, budget.left()) - gap
    }
}

/// The view is drawn round as a trailer is, so a run toward the camera does not turn it.
fn swing_behind(orbit: Orbit, cues: &Cues, delta: f32) -> f32 {
    if cues.follow_heading == 0.0 {
        return 0.0;
    }
    let run = planar(cues.velocity, cues.heading * Vec3::Y);
    let pace = (run.length() / (RUNNING * cues.size)).min(1.0);
    let resumed = ((cues.idle - LOOK_PAUSE) / RESUME_TIME).min(1.0);
    let angle = Orbit::toward(run, cues.heading).since(orbit).x;
    libm::sinf(angle) * ease(delta * pace * resumed, 1.0 / cues.follow_heading)
}

/// The least change of pitch that brings the target in from the top or the bottom of the screen.
fn pitch_to_show(lock: Vec3, orbit: Orbit, cues: &Cues) -> f32 {
    let (limit, up) = (IN_VIEW * cues.half_fov, cues.heading * Vec3::Y);
    // By the law of sines, in the triangle of the camera, the head and the target.
    let sine = cues.length * libm::sinf(limit) / lock.length();
    if !(0.0..1.0).contains(&sine) {
        return 0.0;
    }
    let leeway = limit + libm::asinf(sine);
    let off = libm::atan2f(lock.dot(up), planar(lock, up).length()) - orbit.pitch();
    off - off.clamp(-leeway, leeway)
}
