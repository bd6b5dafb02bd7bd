//! Lets walkers take turns at a link, since one who is in the air or on a ladder cannot give way.
//!
//! Of those who want a link from its two ends, the lower rank goes first, and the others keep back from
//! where it will land. Nobody sets out while somebody is in the way at the far end.

use glam::Vec3;

use super::avoidance::{Course, yields_to};
use super::{Other, Presence, Senses, Surroundings};
use crate::math::{direction, planar};
use crate::navigation::triangle::closest_fraction;
use crate::navigation::{LinkWay, Waypoint};

/// Within this many of its own spacings of the entry, a walker makes its claim to a link known.
const CLAIM_RANGE: f32 = 8.0;
/// One who waits for its turn keeps this many from the entry, which leaves room to land and to stop.
const WAITING_RANGE: f32 = 4.5;
/// It steps back at this share of its speed.
const BACKING: f32 = 0.6;
/// One who goes away from a link at this share of the walker's speed will be gone when that lands.
const LEAVING: f32 = 0.5;
/// While another is crossing, the far end has to be clear for this many times as far, for both to land.
const ROOM_FOR_TWO: f32 = 2.5;
/// One who has set out is given a start of this many times the distance at which the two touch.
const HEAD_START: f32 = 2.0;

/// A link, as a walker who is about to take it sees it.
#[derive(Clone, Copy)]
pub struct Lane {
    way: LinkWay,
    entry: Vec3,
    exit: Vec3,
}

impl Lane {
    pub fn new(way: LinkWay, [entry, exit]: [Waypoint; 2]) -> Self {
        Self { way, entry: entry.position, exit: exit.position }
    }

    /// Whether a walker who is this far from the entry has to heed the others.
    pub fn is_within(distance: f32, senses: &Senses) -> bool {
        distance < CLAIM_RANGE * senses.manner.spacing
    }

    /// Returns `course` with the walker's claim, and changed to keep back if it is another's turn.
    pub fn heed(
        &self,
        course: Course,
        last: Presence,
        senses: &Senses,
        world: &mut impl Surroundings,
    ) -> Course {
        let comes_first = |other: &Other| match (other.presence, last) {
            (Presence::Walking(theirs), Presence::Walking(mine)) => {
                theirs.link.is_some_and(|it| it.key == self.way.key && it != self.way)
                    && yields_to(other, mine.rank - theirs.rank, senses)
            }
            (Presence::Heedless(velocity), _) => {
                self.is_on(other, senses) && velocity.dot(self.exit - self.entry) < 0.0
            }
            _ => false,
        };
        let course = Course { link: Some(self.way), ..course };
        if !self.others(senses, world).iter().any(comes_first) {
            return course;
        }
        let Senses { stance, manner, .. } = senses;
        let offset = planar(stance.feet - self.entry, stance.up);
        let room = offset.length() - WAITING_RANGE * manner.spacing;
        let waiting = Course { is_waiting: true, leaves_mesh: false, ..course };
        if room > manner.spacing {
            return waiting;
        }
        // It goes back and to its right, and so keeps out of the way of those who come.
        let back = direction(planar(self.entry - self.exit, stance.up)).unwrap_or(-course.heading);
        let away = offset.normalize_or_zero() + back + stance.up.cross(back);
        let speed = if room < 0.0 { BACKING * senses.pace() } else { 0.0 };
        Course { heading: away.normalize_or_zero(), speed, ..waiting }
    }

    /// Whether the body would run into one who has just set out, or come down on somebody.
    pub fn is_taken(&self, senses: &Senses, world: &mut impl Surroundings) -> bool {
        let others = self.others(senses, world);
        let is_crossing = |it: &Other| matches!(it.presence, Presence::Heedless(_));
        let is_shared = others.iter().any(|it| is_crossing(it) && self.is_on(it, senses));
        let share = if is_shared { ROOM_FOR_TWO } else { 1.0 };
        others.iter().any(|other| {
            let contact = other.radius + senses.manner.spacing;
            if is_crossing(other) {
                return other.feet.distance(senses.stance.feet) < HEAD_START * contact;
            }
            let (offset, velocity) = (other.feet - self.exit, other.presence.velocity());
            let is_leaving = velocity.length() > LEAVING * senses.pace()
                && velocity.dot(other.feet - self.entry) > 0.0;
            !is_leaving
                && offset.length() < share * contact
                && offset.length() < other.feet.distance(self.entry)
        })
    }

    /// The agents that are anywhere near either end.
    fn others(&self, senses: &Senses, world: &mut impl Surroundings) -> Vec<Other> {
        let range = senses.stance.feet.distance(self.exit) + CLAIM_RANGE * senses.manner.spacing;
        let mut others = world.others(range, usize::MAX);
        others.retain(|other| senses.avoids(other) && other.presence != Presence::Marked);
        others
    }

    /// Whether another is between the ends, or as far over them as a jump goes.
    fn is_on(&self, other: &Other, senses: &Senses) -> bool {
        let nearest =
            self.entry.lerp(self.exit, closest_fraction(self.entry, self.exit, other.feet));
        nearest.distance(other.feet) < senses.body.jump_height + senses.body.height
    }
}
