//! Sees an obstacle coming, and chooses how the camera gives way to it.
//!
//! From the lines of sight in `outlook`, it makes three choices, in this order:
//!
//! 1. **Duck.** Of a few pitches, take the one with the most room for the least change.
//! 2. **Slide.** If something narrow will stay in front of the character, step aside from it.
//! 3. **Come in,** by as much as the line still lacks room.
//!
//! These are only goals, and may be wrong. `boom` eases toward them, and keeps the camera safe.

use arrayvec::ArrayVec;
use glam::{Vec2, Vec3};

use super::level::Level;
use super::orbit::Orbit;
use super::outlook::{MOMENTS, Outlook};
use super::wish::{Dodge, Wish};

/// A duck is taken to be complete after this many seconds.
const DUCK_TIME: f32 = 0.3;
/// The pitches that are tried, as shares of the way down to level, and as angles up.
const DUCKS: [f32; 4] = [0.25, 0.5, 0.75, 1.0];
const RISES: [f32; 2] = [15f32.to_radians(), 30f32.to_radians()];
/// What a radian of ducking or rising has to gain, as the logarithm of the room. Ducking by 20° is
/// worth a third more room. Rising costs more, or the camera would climb every wall behind it.
const DUCK_COST: f32 = 0.8;
const RISE_COST: f32 = 1.2;
/// What another pitch has to gain over the chosen one, so that the camera does not nod.
const CHANGE_COST: f32 = 0.04;
/// The camera does not swing through a pitch that has less than this share of its present room.
const PASSABLE: f32 = 0.8;
/// The slides that are tried. The last, with its margin, is 27°.
const SLIDES: [f32; 4] = [0.07, 0.14, 0.23, 0.36];
const SLIDE_MARGIN: f32 = 1.4;
/// What may pass in front of a character that stands still, as a share of its height. A faster one
/// is past a wider thing in `FLICKER` seconds.
const WIDTHS: std::ops::RangeInclusive<f32> = 0.3..=0.62;
const FLICKER: f32 = 0.25;
/// The camera expects to come in at this many of the body's heights a second, and to be there
/// `EARLY` seconds before it has to.
const APPROACH_SPEED: f32 = 3.3;
const EARLY: f32 = 0.2;
/// The camera stays in for this many seconds after an obstacle, so that a row of them does not pump it.
const LINGER: f32 = 0.3;
/// Under this many of the body's heights, the character fills the view. The camera comes so close
/// only when it must, and leaves as soon as it can.
pub const TOO_CLOSE: f32 = 0.75;
/// Under this many, the camera is in the character's head.
const CRUSHED: f32 = 0.3;

/// How the camera is now.
#[derive(Clone, Copy, Debug)]
pub struct Present {
    pub dodge: Dodge,
    /// There is none before its first frame.
    pub length: Option<f32>,
    /// The view's angular velocity in the body's frame.
    pub spin: Vec3,
    /// The player has just chosen the pitch.
    pub is_pitch_held: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Foresight {
    pub dodge: Dodge,
    /// The length for the boom, unless it can have all that is wished.
    pub length: Option<f32>,
    /// The widest fixed thing that may pass in front of the character.
    pub width: f32,
    /// The least length that has been foreseen lately, and how many seconds ago that was.
    least: Option<(f32, f32)>,
    /// For how many seconds something narrow has hidden the character.
    screened_for: f32,
}

impl Foresight {
    /// Chooses anew, `elapsed` seconds after the last time.
    pub fn plan(&mut self, level: &mut dyn Level, wish: &Wish, present: &Present, elapsed: f32) {
        let line = wish.line(present.dodge);
        let across = (wish.velocity + present.spin.cross(0.5 * line)).dot(wish.view * Vec3::X);
        let width = (across.abs() * FLICKER / wish.size).clamp(*WIDTHS.start(), *WIDTHS.end());
        // What has been let in front of the character does not become a wall when the character stops.
        let is_letting_by = self.screened_for > 0.0 || self.dodge.slide != Vec2::ZERO;
        self.width = (width * wish.size).max(if is_letting_by { self.width } else { 0.0 });

        let mut outlook = Outlook::new(level, wish, present.spin, self.width);
        self.dodge.duck = match (wish.may_duck, present.is_pitch_held) {
            (false, _) => 0.0,
            (true, true) => present.dodge.duck,
            (true, false) => self.choose_duck(&mut outlook, present),
        };
        // A camera that is just starting takes its pitch at once.
        let duck = if present.length.is_some() { present.dodge.duck } else { self.dodge.duck };
        let present = &Present { dodge: Dodge { duck, ..present.dodge }, ..*present };
        let is_screened = outlook.sight(0, present.dodge).is_screened;
        self.screened_for = if is_screened { self.screened_for + elapsed } else { 0.0 };
        match self.choose_slide(&mut outlook, present, across) {
            Some(slide) => self.dodge.slide = slide,
            // There is no way to see past it, so it is in the way after all.
            None => {
                (self.width, self.dodge.slide) = (0.0, Vec2::ZERO);
                outlook.let_nothing_by();
            }
        }
        self.choose_length(&mut outlook, present, elapsed);
    }

    fn choose_duck(&self, outlook: &mut Outlook, present: &Present) -> f32 {
        let Wish { pitch, size, .. } = *outlook.wish;
        let with = |duck: f32| Dodge { duck, ..present.dodge };
        let least_room = outlook.least_room(with(0.0), 0.0);
        // A player who looks up from below has asked for the camera to be on the floor.
        if pitch > 0.0 || (least_room.is_infinite() && present.dodge.duck == 0.0) {
            return 0.0;
        }
        // A wall at the character's back is no reason to climb, until the camera is in the head.
        let is_crushed = outlook.room(0, with(0.0)) < CRUSHED * size;
        let (rise_cost, no_room) =
            if is_crushed { (DUCK_COST, 0.05 * size) } else { (RISE_COST, CRUSHED * size) };
        let rises = RISES.iter().rev().map(|rise| -rise);
        let ducks: ArrayVec<f32, { RISES.len() + 1 + DUCKS.len() }> = rises
            .filter(|duck| pitch + duck > -Orbit::PITCH_LIMIT)
            .chain([0.0])
            .chain(DUCKS.map(|share| -pitch * share))
            .collect();

        let whole = outlook.wish.line(Dodge::default()).length();
        let room_now = outlook.room(0, present.dodge).min(present.length.unwrap_or(0.0));
        let split = ducks.partition_point(|duck| *duck < present.dodge.duck);
        let (higher, lower) = ducks.split_at(split);
        // The search goes down and then up from the present pitch, as far as the camera could swing. It
        // may be between two of the pitches and able to reach neither, and then it stays.
        let (mut best, mut best_score) = (present.dodge.duck, f32::MIN);
        let sides: [&mut dyn Iterator<Item = &f32>; 2] =
            [&mut lower.iter(), &mut higher.iter().rev()];
        for side in sides {
            let mut from = present.dodge.duck;
            for &duck in side {
                // Coming up again can wait until it costs nothing, as at the end of a tunnel.
                let is_recovery = duck.abs() < from.abs() && room_now > TOO_CLOSE * size;
                let needed = room_now * if is_recovery { 0.98 } else { PASSABLE };
                if is_recovery && !outlook.can_swing(with(from), with(duck), needed) {
                    break;
                }
                from = duck;
                let change = if duck == self.dodge.duck || duck == 0.0 { 0.0 } else { CHANGE_COST };
                let cost = change + if duck > 0.0 { DUCK_COST * duck } else { -rise_cost * duck };
                // With less room than this it cannot be the best, and needs no more rays.
                let to_win = whole * libm::expf(best_score + cost);
                if to_win < whole {
                    let room = outlook.least_room(with(duck), to_win).max(no_room);
                    let score = libm::logf(room.min(whole) / whole) - cost;
                    if score > best_score {
                        (best, best_score) = (duck, score);
                    }
                } else if duck * present.dodge.duck <= 0.0 && duck != 0.0 {
                    break;
                }
                if outlook.room(0, with(duck)) < needed {
                    break;
                }
            }
        }
        best
    }

    /// Returns `None` if the character is hidden, and no slide would show it. The line of sight is
    /// moving to the right at `across`.
    fn choose_slide(&self, outlook: &mut Outlook, present: &Present, across: f32) -> Option<Vec2> {
        let with = |slide: Vec2| Dodge { slide, ..present.dodge };
        let (chosen, soon) = (self.dodge.slide, outlook.len().min(2) - 1);
        let needed =
            PASSABLE * outlook.room(0, with(Vec2::ZERO)).min(present.length.unwrap_or(0.0));
        let shows = |outlook: &mut Outlook, moment: usize, slide: Vec2| {
            !outlook.sight(moment, with(slide)).is_screened
                && outlook.room(moment, with(slide)) >= needed
        };
        let is_lasting = self.screened_for > FLICKER;
        let is_passing = chosen == Vec2::ZERO
            && !is_lasting
            && !outlook.sight(soon, with(Vec2::ZERO)).is_screened;
        if is_passing || !outlook.sight(0, with(Vec2::ZERO)).is_screened {
            return Some(Vec2::ZERO);
        }
        if chosen != Vec2::ZERO && shows(outlook, 0, chosen) {
            return Some(chosen);
        }
        // A line that is moving on is not slid back, or it would stay behind the same thing. One that
        // stands still tries the side that it is already on first.
        let is_moving = across.abs() > outlook.wish.size;
        let side = Vec2::X
            * if chosen.x == 0.0 || is_moving { across.signum() } else { chosen.x.signum() };
        let ways = &[side, Vec2::Y, -side][..if is_moving { 2 } else { 3 }];
        let mut slides = SLIDES.into_iter().flat_map(|far| ways.iter().map(move |way| way * far));
        let found = slides.find(|&slide| shows(outlook, 0, slide) && shows(outlook, soon, slide));
        // The camera eases toward its goal, and is past the edge sooner if that is a little further
        // out.
        let found = found.map(|slide| {
            if shows(outlook, 0, slide * SLIDE_MARGIN) { slide * SLIDE_MARGIN } else { slide }
        });
        found.or((!is_lasting).then_some(chosen))
    }

    fn choose_length(&mut self, outlook: &mut Outlook, present: &Present, elapsed: f32) {
        let (size, speed) = (outlook.wish.size, APPROACH_SPEED * outlook.wish.size);
        let rooms = (0..outlook.len()).map(|moment| {
            let time = MOMENTS[moment];
            let (from, to) = (present.dodge.duck, self.dodge.duck);
            let duck = if time < DUCK_TIME { from + (to - from) * time / DUCK_TIME } else { to };
            let room = outlook.room(moment, Dodge { duck, ..present.dodge });
            (room + speed * (time - EARLY).max(0.0), room)
        });
        let (foreseen, room) = rooms.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        // A corner comes nearer all the time, though only one moment after another shows it.
        let ramp =
            self.least.map_or(foreseen, |(length, _)| length.min(foreseen) - speed * elapsed);
        let foreseen = ramp.max(foreseen - speed * MOMENTS[1]).max(room);
        let least = self.least.map(|(length, age)| (length, age + elapsed));
        let least = least.filter(|(length, age)| *length < foreseen && *age < LINGER);
        self.least = least.or(foreseen.is_finite().then_some((foreseen, 0.0)));
        let closest = outlook.room(0, present.dodge).min(TOO_CLOSE * size);
        self.length = self.least.map(|(length, _)| length.max(closest));
    }
}
