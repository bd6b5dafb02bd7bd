//! Has `foresight` plan at intervals, and eases the line toward the pitch and the slide that it
//! chooses.

use glam::{Quat, Vec2, Vec3};

use super::boom::Interval;
use super::foresight::{Foresight, Present, TOO_CLOSE};
use super::level::Level;
use super::spring::Spring;
use super::turn_budget::TurnBudget;
use super::wish::{Dodge, Wish};
use crate::math::{ease, turn_angle};

/// Foresight takes tens of rays, so it plans only this often, in seconds.
const PLAN_INTERVAL: f32 = 0.03;
/// In seconds: how the line ducks, slides, and goes back to where the player has put it.
const DUCK_SMOOTHING: f32 = 0.17;
const SLIDE_SMOOTHING: f32 = 0.15;
const RECOVERY_SMOOTHING: f32 = 0.4;
/// In seconds: enough to even out the jerks of a mouse.
const SPIN_SMOOTHING: f32 = 0.08;
/// The camera leaves the pitch alone while the player's recent changes to it add up to over 3°. For a
/// character that stands, a twentieth of that is enough.
const CHOSEN_PITCH: f32 = 0.05;
/// Those changes count up to 17°, and are forgotten over about one of the body's heights of travel.
const MAX_CHOSEN_PITCH: f32 = 0.3;

#[derive(Clone, Copy, Debug, Default)]
pub struct Dodger {
    pub foresight: Foresight,
    pub dodge: Dodge,
    /// The view's angular velocity in the body's frame.
    pub spin: Vec3,
    last_view: Option<Quat>,
    since_plan: f32,
    chosen_pitch: f32,
    duck_spring: Spring,
    slide_springs: [Spring; 2],
}

impl Dodger {
    /// `length` is the boom's, unless this is its first frame.
    pub fn update(
        &mut self,
        level: &mut dyn Level,
        wish: &Wish,
        interval: &Interval,
        length: Option<f32>,
        budget: &mut TurnBudget,
    ) {
        self.watch_view(wish, interval);
        let pace = (wish.velocity.length() / wish.size).clamp(0.05, 1.0);
        let is_pitch_held = self.chosen_pitch.abs() > CHOSEN_PITCH * pace;
        let present = Present { dodge: self.dodge, length, spin: self.spin, is_pitch_held };
        self.since_plan += interval.delta;
        if self.since_plan >= PLAN_INTERVAL || interval.is_flick() || length.is_none() {
            self.foresight.plan(level, wish, &present, std::mem::take(&mut self.since_plan));
        }
        let Some(length) = length else {
            self.dodge = self.foresight.dodge;
            return;
        };
        if is_pitch_held && wish.may_duck {
            self.duck_spring = Spring::default();
        } else {
            self.duck(length > TOO_CLOSE * wish.size, interval.delta, budget);
        }
        self.slide(interval.delta);
    }

    /// The angle to add to the view's pitch. A raised camera looks down by only half as much, so that
    /// the player can still see ahead.
    pub fn pitch(&self) -> f32 {
        self.dodge.duck.max(0.5 * self.dodge.duck)
    }

    fn watch_view(&mut self, wish: &Wish, interval: &Interval) {
        let Interval { delta, progress, looked } = *interval;
        let kept = self.chosen_pitch * (1.0 - ease(progress.travel.length(), wish.size));
        self.chosen_pitch = (kept + looked.y).clamp(-MAX_CHOSEN_PITCH, MAX_CHOSEN_PITCH);
        match self.last_view.replace(wish.view).filter(|_| !interval.is_flick()) {
            Some(last) if delta > 0.0 => {
                let turn = wish.view * (progress.turn * last).conjugate();
                let axis = (turn.xyz() * turn.w.signum()).normalize_or_zero();
                let spin = axis * turn_angle(turn) / delta;
                self.spin = (progress.turn * self.spin).lerp(spin, ease(delta, SPIN_SMOOTHING));
            }
            Some(_) => {}
            None => self.spin = Vec3::ZERO,
        }
    }

    fn duck(&mut self, has_room: bool, delta: f32, budget: &mut TurnBudget) {
        let (now, goal) = (self.dodge.duck, self.foresight.dodge.duck);
        let is_recovering = has_room && goal.abs() < now.abs() && goal * now >= 0.0;
        let smoothing = if is_recovering { RECOVERY_SMOOTHING } else { DUCK_SMOOTHING };
        self.dodge.duck = goal + budget.close(&mut self.duck_spring, now - goal, delta, smoothing);
    }

    fn slide(&mut self, delta: f32) {
        let goal = self.foresight.dodge.slide;
        let smoothing = if goal == Vec2::ZERO { RECOVERY_SMOOTHING } else { SLIDE_SMOOTHING };
        for (axis, spring) in self.slide_springs.iter_mut().enumerate() {
            let gap = self.dodge.slide[axis] - goal[axis];
            self.dodge.slide[axis] = goal[axis] + spring.close(gap, delta, smoothing, f32::MAX);
        }
    }
}
