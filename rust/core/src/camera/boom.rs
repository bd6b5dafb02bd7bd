//! Puts the camera on a line from the head, and moves it smoothly when the level is in the way.
//!
//! In each frame:
//!
//! 1. The line eases toward the pitch and the slide (in `dodger`) and the length that `foresight` has chosen.
//! 2. If the end of the line is in sight of the head, the camera goes there.
//! 3. If not, the camera stays where it was in the level, and flies toward the head by `way_back`
//!    until the line is clear.
//! 4. `ball` pushes it clear of whatever is near.
//!
//! The next frame goes on from where that has left the camera, and its detour from the line fades.
//!
//! One thing always holds: **a chain of clear rays joins the camera to the head,** or did when the
//! camera came there. So it is never inside a solid, not even a hollow mesh. It cuts only where a cut
//! cannot be seen or cannot be helped: when it starts, when the body is put somewhere else, when the
//! player flicks the view round, and when it finds no way back.

use glam::{Vec2, Vec3};

use super::ball::{clear_of_level, clear_place, clear_place_across};
use super::dodger::Dodger;
use super::foresight::TOO_CLOSE;
use super::level::Level;
use super::odometer::Progress;
use super::sight::{SKIN, Sight, look};
use super::spring::Spring;
use super::turn_budget::TurnBudget;
use super::way_back::WayBack;
use super::wish::{Dodge, Wish};
use crate::math::{arc, ease, turn_by};

/// In seconds: how the boom eases in, back out, and out of the character's head.
const IN_SMOOTHING: f32 = 0.16;
const OUT_SMOOTHING: f32 = 0.45;
const ESCAPE_SMOOTHING: f32 = 0.12;
/// In seconds: how a detour fades.
const DETOUR_SMOOTHING: f32 = 0.15;
/// The fastest that the camera comes in, in the body's heights a second, and the seconds that it takes
/// to reach that speed.
const MAX_SPEED: f32 = 10.0;
const ACCELERATION_TIME: f32 = 0.12;
/// A move at this speed reads as a cut.
const CUT_SPEED: f32 = 12.5;
/// In radians: a detour of 50°, which takes the character to the edge of the screen.
const FAR_OFF: f32 = 0.87;
/// In the body's heights. The body keeps this much room round its head.
const BY_THE_HEAD: f32 = 0.2;
/// Something narrow may hide the head for this many seconds. Then the camera flies round it.
const GLIMPSE: f32 = 0.27;
/// A camera that is far off its line for this many seconds is caught on something, and flies
/// straight in.
const SNAG: f32 = 0.1;
/// The camera cuts once the character has been behind a wall, or far off the screen, for this many
/// seconds.
const PATIENCE: f32 = 0.45;
/// In radians a second. While the player turns the view faster, nobody can see a cut.
const FLICK_RATE: f32 = 330f32.to_radians();
/// In seconds. A mouse or a script may turn the view only this often, however short the frames are.
const LOOK_INTERVAL: f32 = 1.0 / 60.0;
/// What has happened since the boom's last update.
#[derive(Clone, Copy, Debug, Default)]
pub struct Interval {
    pub delta: f32,
    pub progress: Progress,
    /// How far the player or a script has changed the yaw and the pitch.
    pub looked: Vec2,
}

impl Interval {
    pub fn is_flick(&self) -> bool {
        // While time stands still, nothing can ease.
        let time = if self.delta > 0.0 { self.delta.max(LOOK_INTERVAL) } else { 0.0 };
        self.looked.length() > FLICK_RATE * time
    }
}

#[derive(Clone, Debug, Default)]
pub struct Boom {
    pub dodger: Dodger,
    way_back: WayBack,
    /// There is none before the first update.
    last: Option<Last>,
    length_spring: Spring,
    /// How fast the boom was growing at the start of this frame.
    speed: f32,
    /// The level holds the boom to another length than is wished.
    is_held: bool,
    /// The turn from the line's direction to the camera's, as a scaled axis in the view's axes.
    detour: Vec3,
    /// For how many seconds the head has been hidden, the camera held off its line, and far off it.
    hidden_for: f32,
    off_for: f32,
    far_off_for: f32,
}

#[derive(Clone, Copy, Debug)]
struct Last {
    eye: Vec3,
    /// How far that was from the head and from the centre of the body, and how far it was wished to be.
    length: f32,
    distance: f32,
    whole: f32,
    /// How fast it was coming in.
    approach: f32,
}

impl Boom {
    /// Returns the camera's place.
    pub fn update(
        &mut self,
        level: &mut dyn Level,
        wish: &Wish,
        interval: &Interval,
        budget: &mut TurnBudget,
    ) -> Vec3 {
        let Interval { delta, progress, .. } = *interval;
        self.way_back.follow(&progress, wish);
        let last = self.last.map(|last| Last { eye: progress.fixed_point(last.eye), ..last });
        let whole = wish.line(Dodge::default()).length();
        let eye = if whole < SKIN {
            *self = Self::default();
            clear_of_level(level, wish, wish.head)
        } else {
            self.dodger.update(level, wish, interval, self.length(), budget);
            let length = last.map_or(f32::INFINITY, |last| self.eased_length(wish, &last, delta));
            let moved = last
                .filter(|_| !interval.is_flick())
                .and_then(|last| self.advance(level, wish, &last, length, interval));
            moved.unwrap_or_else(|| self.cut(level, wish, length))
        };
        let (length, distance) = (eye.distance(wish.head), eye.length());
        let approach =
            last.filter(|_| delta > 0.0).map_or(0.0, |last| (last.length - length) / delta);
        self.last = Some(Last { eye, length, distance, whole, approach });
        eye
    }

    /// How far the camera is from the head.
    pub fn length(&self) -> Option<f32> {
        self.last.map(|last| last.length)
    }

    fn eased_length(&mut self, wish: &Wish, last: &Last, delta: f32) -> f32 {
        let whole = wish.line(self.dodger.dodge).length();
        let goal = self.dodger.foresight.length.map_or(whole, |length| length.min(whole));
        // Held off its line, the camera comes close, where nothing can keep it from swinging back.
        let goal = if self.far_off_for > 0.0 || self.off_for > PATIENCE {
            goal.min(BY_THE_HEAD * wish.size)
        } else {
            goal
        };
        self.speed = self.length_spring.speed;
        if goal == whole && !self.is_held {
            return whole;
        }
        // A zoom in acts at once. A camera that has been left behind has to catch up.
        let longest = whole + (last.length - last.whole).max(0.0);
        let from = last.length.min(longest);
        let (goal, smoothing) = if from > goal {
            (goal, IN_SMOOTHING)
        } else if from < TOO_CLOSE * wish.size {
            // The quick way out of the head ends a little past where the slow way begins.
            (goal.min(1.2 * TOO_CLOSE * wish.size), ESCAPE_SMOOTHING)
        } else {
            (goal, OUT_SMOOTHING)
        };
        let most = MAX_SPEED * wish.size * delta;
        let length = goal + self.length_spring.close(from - goal, delta, smoothing, most);
        self.is_held = length != whole;
        length.clamp(0.0, longest)
    }

    /// Returns the camera's next place, or `None` if it cannot get there without a cut.
    fn advance(
        &mut self,
        level: &mut dyn Level,
        wish: &Wish,
        last: &Last,
        length: f32,
        interval: &Interval,
    ) -> Option<Vec3> {
        let delta = interval.delta;
        // A camera that is well on its way back is given time to get there.
        let is_flying = last.approach > 0.5 * MAX_SPEED * wish.size;
        if self.hidden_for.max(self.far_off_for) > if is_flying { 2.0 * PATIENCE } else { PATIENCE }
        {
            self.dodger.foresight.width = 0.0;
            return None;
        }
        self.detour *= 1.0 - ease(delta, DETOUR_SMOOTHING);
        let way =
            turn_by(wish.view * self.detour) * wish.line(self.dodger.dodge).normalize_or_zero();
        let (sight, room) = self.look_along(level, wish, way, length, SKIN);
        let (end, mut eye) = if self.can_follow_line(wish, last, room, length, delta) {
            let end = wish.head + way * room;
            (end, clear_of_level(level, wish, end))
        } else if interval.progress.has_jumped {
            // Its last place is no longer in the part of the level where it was clear.
            return None;
        } else {
            let end = self.fly_back(level, wish, last, delta)?;
            let squeezed =
                clear_place_across(level, end, (end - last.eye).normalize_or_zero(), wish.slack());
            (end, squeezed.unwrap_or_else(|| clear_of_level(level, wish, end)))
        };
        let is_on_line = eye == wish.head + way * length;
        if !is_on_line {
            eye = governed(level, wish, last, [end, eye], delta);
            self.note_detour(wish, eye);
        }
        let is_hidden = (sight.is_screened || !is_on_line) && !level.is_clear(wish.head, eye);
        let off = self.detour.length();
        let counted = |seconds: f32, holds: bool| if holds { seconds + delta } else { 0.0 };
        self.hidden_for = counted(self.hidden_for, is_hidden);
        self.off_for = counted(self.off_for, !is_on_line && off * last.length > 2.0 * wish.radius);
        self.far_off_for = counted(self.far_off_for, off > FAR_OFF);
        Some(eye)
    }

    /// Returns what is along `way`, and as much of `length` as leaves `gap` before a wall.
    fn look_along(
        &self,
        level: &mut dyn Level,
        wish: &Wish,
        way: Vec3,
        length: f32,
        gap: f32,
    ) -> (Sight, f32) {
        let leeway = wish.leeway(self.dodger.foresight.width);
        let sight = look(level, wish.head, way * (length + gap), &leeway);
        (sight, sight.blocked_at.map_or(length, |distance| (distance - gap).max(0.0)))
    }

    /// Whether the camera can go to the end of a line that has this much of its `length` as `room`.
    fn can_follow_line(
        &self,
        wish: &Wish,
        last: &Last,
        room: f32,
        length: f32,
        delta: f32,
    ) -> bool {
        // A wall that the camera is backed into pushes it in, at about the speed that it came at.
        let pace = wish.velocity.length() + self.dodger.spin.length() * last.length;
        let step = (1.5 * pace - self.speed.min(0.0)).min(MAX_SPEED * wish.size) * delta;
        let is_snagged = self.far_off_for > SNAG && last.length > 1.5 * BY_THE_HEAD * wish.size;
        room >= length.min(last.length - step) && self.hidden_for <= GLIMPSE && !is_snagged
    }

    /// Moves the camera from its last place toward the head. Returns `None` if it should give up.
    fn fly_back(
        &mut self,
        level: &mut dyn Level,
        wish: &Wish,
        last: &Last,
        delta: f32,
    ) -> Option<Vec3> {
        let top_speed = MAX_SPEED * wish.size;
        let receded = last.eye.distance(wish.head) - last.length;
        let place = if level.is_clear(wish.head, last.eye) {
            Some(wish.head)
        } else {
            self.way_back.next_place(level, wish, last.eye)
        };
        if receded.abs() > wish.size + top_speed * delta {
            return None;
        }
        let Some(place) = place else {
            // What has come between may go away again.
            self.length_spring = Spring::default();
            return Some(last.eye);
        };
        let speed = (top_speed * delta / ACCELERATION_TIME - self.speed.min(0.0)).min(top_speed);
        self.length_spring.speed = -speed;
        Some(last.eye.move_towards(place, (speed * delta + receded).max(0.0)))
    }

    /// Goes straight to the line, and at most `length` along it.
    fn cut(&mut self, level: &mut dyn Level, wish: &Wish, length: f32) -> Vec3 {
        let (way, whole) = wish.line(self.dodger.dodge).normalize_and_length();
        let length = length.min(whole);
        let (_, room) = self.look_along(level, wish, way, length, wish.radius);
        if room < length {
            self.length_spring = Spring::default();
        }
        (self.detour, self.hidden_for, self.off_for, self.far_off_for) = Default::default();
        self.is_held = room < whole;
        let end = wish.head + way * room;
        let eye = clear_of_level(level, wish, end);
        if eye != end {
            self.note_detour(wish, eye);
        }
        eye
    }

    /// Has the next frame go on from `eye`, which is off the line or short of its end.
    fn note_detour(&mut self, wish: &Wish, eye: Vec3) {
        let way = wish.line(self.dodger.dodge).normalize_or_zero();
        let turn = arc(way, (eye - wish.head).normalize_or(way), wish.up);
        self.detour = wish.view.conjugate() * turn.to_scaled_axis();
        self.is_held = true;
    }
}

/// The ball's push from `end` to `eye` may add to a fast move. If that would read as a cut, a part of
/// the move waits for the next frame.
fn governed(
    level: &mut dyn Level,
    wish: &Wish,
    last: &Last,
    [end, eye]: [Vec3; 2],
    delta: f32,
) -> Vec3 {
    let is_gentle =
        |eye: &Vec3| (eye.length() - last.distance).abs() <= CUT_SPEED * wish.size * delta;
    if is_gentle(&eye) || delta == 0.0 {
        return eye;
    }
    let mut parts = [0.7, 0.4, 0.15].into_iter().filter_map(|share| {
        let part = last.eye.lerp(end, share);
        level.is_clear(last.eye, part).then(|| clear_place(level, part, wish.slack()))?
    });
    parts.find(is_gentle).unwrap_or(eye)
}
