//! Tells apart what one `movement_state` covers: a walk from a run, or a landing from standing.

use super::clips::{
    CLIMBING_OFF, CROUCHING_IDLE, LANDING, PULLING_UP, PUSHING, SWIMMING_IDLE, WALKING,
};

/// Walking starts below the first share of the profile's speed and ends above the second, so that it
/// cannot flicker.
const WALK_BAND: [f32; 2] = [0.45, 0.55];
/// In m/s. Crouching or swimming counts as on the spot from below the first speed until above
/// the second. A swimmer that only bobs is slower than both.
const STILL_BAND: [f32; 2] = [0.2, 0.4];
/// A landing is acted from this speed, in the body's heights a second. It is that of a drop of 0.45 m.
const HARD_LANDING: f32 = 1.65;
/// In seconds: how long a landing and the step off a ladder are shown.
const LANDING_TIME: f32 = 0.35;
const CLIMBING_OFF_TIME: f32 = 0.45;
/// The clip of a pull-up starts with the hands overhead. So a climber pulls up only if the top of the
/// wall is still above this share of its height.
const FIRST_PULL: f32 = 0.8;
/// In seconds. A crate that is pushed gets ahead and is caught up with, and that is all one push.
const PUSH_GAP: f32 = 0.25;

/// What the body did in one tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cues<'a> {
    pub state: &'a str,
    /// Its upward speed, relative to the platform that it has left.
    pub rise: f32,
    /// The speed that it is shown at.
    pub speed: f32,
    pub walk_speed: f32,
    pub height: f32,
    /// It is steered against a rigid body.
    pub is_pushing: bool,
    /// On a ladder: how far above its feet the top of the wall is, once that is within reach.
    pub top_of_wall: Option<f32>,
    pub delta: f32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Acting {
    /// The slow form of the state, if that applies.
    pub slow: Option<&'static str>,
    /// What to show in place of the state, if the model has a clip for it.
    pub act: Option<&'static str>,
    /// The seconds that are left of the act.
    left: f32,
    /// In the last tick.
    fall_speed: f32,
    was_climbing_up: bool,
}

impl Acting {
    pub fn update(&mut self, cues: &Cues) {
        let slow = match cues.state {
            "running" => Some((WALKING, WALK_BAND.map(|share| share * cues.walk_speed))),
            "crouching" => Some((CROUCHING_IDLE, STILL_BAND)),
            "swimming" => Some((SWIMMING_IDLE, STILL_BAND)),
            _ => None,
        };
        let applies = |(slow, band): &(&str, [f32; 2])| {
            cues.speed < band[usize::from(self.slow == Some(*slow))]
        };
        self.slow = slow.filter(applies).map(|(slow, _)| slow);

        self.left -= cues.delta;
        if let Some((act, seconds)) = self.new_act(cues) {
            (self.act, self.left) = (Some(act), seconds);
        } else if self.left <= 0.0 || !self.act.is_some_and(|act| goes_on(act, cues)) {
            self.act = None;
        }
        let is_falling = !matches!(cues.state, "climbing" | "swimming");
        self.fall_speed = if is_falling { -cues.rise } else { 0.0 };
        self.was_climbing_up = cues.state == "climbing" && cues.rise > 0.0;
    }

    /// Returns the act that starts or is renewed now, and how long it lasts.
    fn new_act(&self, cues: &Cues) -> Option<(&'static str, f32)> {
        let is_pulling_up = |top: f32| match self.act {
            Some(PULLING_UP) => cues.rise > -STILL_BAND[0],
            _ => cues.rise > 0.0 && top > FIRST_PULL * cues.height,
        };
        match cues.state {
            "idle" if self.fall_speed > HARD_LANDING * cues.height => Some((LANDING, LANDING_TIME)),
            "freefall" if self.was_climbing_up && cues.rise > 0.0 => {
                Some((CLIMBING_OFF, CLIMBING_OFF_TIME))
            }
            "climbing" if cues.top_of_wall.is_some_and(is_pulling_up) => Some((PULLING_UP, 0.0)),
            "running" | "sprinting" if cues.is_pushing => Some((PUSHING, PUSH_GAP)),
            _ => None,
        }
    }
}

fn goes_on(act: &str, cues: &Cues) -> bool {
    match act {
        LANDING => cues.state == "idle",
        CLIMBING_OFF => matches!(cues.state, "freefall" | "idle" | "running"),
        _ => matches!(cues.state, "running" | "sprinting"),
    }
}
