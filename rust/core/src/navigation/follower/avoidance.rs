//! Steers a walker among others, along the ground, whichever way is up.
//!
//! Of any two walkers, exactly one gives way, so two never wait for each other:
//!
//! - Of two that go the same way, it is the one behind. If the one ahead is held up, that is a queue.
//! - Of two that meet, it is the one with farther to go. It steps aside, or backs out of a doorway.
//!   While it does, it takes on the other's rank, so that those behind it make room too.
//!
//! The one who gives way keeps clear of where the other *wishes* to go. Both keep from touching.
//!
//! Godot's own avoidance is flat, or else dodges through the air. It also knows nothing of the mesh,
//! has no queues, and answers a tick late.

use glam::Vec3;
use smallvec::SmallVec;

use super::half_planes::{Limit, nearest_within};
use super::senses::Stride;
use super::{Other, Presence, Senses};
use crate::math::{direction, planar};
use crate::navigation::map::Spot;

/// A gap to another is closed in no less than this many seconds, which leaves time to brake.
const CLOSING_TIME: f32 = 0.2;
/// A queue leaves this gap between its members, so that those in front have room to give way.
const QUEUE_GAP: f32 = 0.25;
/// How much the way that it is going counts in the choice of a side, against the way that it wants to.
const STEADINESS: f32 = 0.75;
/// Another that is within this sine of dead ahead is passed on the right, whatever the rounding.
const DEAD_AHEAD: f32 = 0.01;
/// It backs away at no more than this share of its speed.
const RETREAT: f32 = 0.6;
/// Another that is within 60° of straight ahead is in front.
const IN_FRONT: f32 = 0.5;
/// The share of the speed that others take away which is spent on stepping aside, to the right if
/// either side would do. Straight behind another, the nearest free velocity is otherwise none.
const SIDESTEP: f32 = 0.7;
/// Slower than this share of its speed, it stands still and does not shuffle.
const MIN_SPEED: f32 = 0.08;
/// Slower than this share of its speed, it is held up.
const HELD: f32 = 0.5;
/// It may be this far off the mesh, as it is when it cuts a corner.
const BORDER_SLACK: f32 = 0.1;
/// What a rank grows by as it is passed on, so that a ring of walkers cannot keep it alive.
const RANK_STEP: f32 = 0.1;

/// What the walker would do if it were alone.
#[derive(Clone, Copy)]
pub struct Course {
    /// A unit vector along the ground, or zero.
    pub heading: Vec3,
    pub speed: f32,
    /// The length of the rest of its route.
    pub remaining: f32,
    /// It has been pushed aside, so the straight way back may cross a corner of the mesh.
    pub is_off_route: bool,
    /// It is meant to leave the mesh, as for the brink of a jump.
    pub leaves_mesh: bool,
}

/// Another, as seen from the walker.
struct Encounter {
    /// A unit vector along the ground.
    toward: Vec3,
    /// The walker's last velocity. It keeps to the side that this passes on.
    drift: Vec3,
    distance: f32,
    /// The distance at which the two touch.
    contact: f32,
}

type Limits = SmallVec<[Limit; 10]>;

/// `last` is what the others were told of this walker, so that both of a pair judge by the same facts.
pub fn steer_among(others: &[Other], course: Course, last: Presence, senses: &Senses) -> Stride {
    let Course { heading, speed, .. } = course;
    let (velocity, up) = (heading * speed, senses.stance.up);
    let least_speed = MIN_SPEED * if speed > 0.0 { speed } else { senses.pace() };
    let mut stride =
        Stride { heading, wish: velocity, velocity, rank: course.remaining, ..Stride::default() };
    let known = if let Presence::Walking(known) = last { known } else { stride };
    // In order of importance: not to touch anyone, to back away from one whom it blocks, to dodge those
    // who move, and to swerve round those who stand.
    let [mut contacts, mut retreats, mut dodges, mut swerves] = [(); 4].map(|()| Limits::new());
    let mut queue_speed = speed;
    for other in others.iter().filter(|other| senses.avoids(other)) {
        let Some(met) = Encounter::with(other, known.velocity, senses) else { continue };
        let (gap, leaving) =
            (met.distance - met.contact, other.presence.velocity().dot(met.toward));
        let closing = gap.max(0.0) / CLOSING_TIME + leaving.max(0.0);
        contacts.push(Limit { way: met.toward, speed: closing });
        let horizon = senses.manner.horizon;
        let theirs = match other.presence {
            Presence::Walking(theirs) => theirs,
            Presence::Heedless(theirs) => {
                dodges.extend(met.dodge(velocity, theirs, horizon, up));
                continue;
            }
            Presence::Standing
            | Presence::Gathered(_)
            | Presence::Stuck { .. }
            | Presence::Marked => {
                swerves.extend(met.dodge(
                    velocity,
                    Vec3::ZERO,
                    horizon.min(course.remaining / speed),
                    up,
                ));
                continue;
            }
        };
        if !gives_way(&known, other, &theirs, met.toward, senses) {
            continue;
        }
        let (is_close, push) = (gap < QUEUE_GAP * senses.size(), -theirs.wish.dot(met.toward));
        let retreat = (is_close && push > least_speed)
            .then(|| Limit { way: met.toward, speed: -push.min(RETREAT * senses.pace()) });
        let is_queue =
            theirs.is_held && theirs.wish.dot(heading) >= 0.0 && met.toward.dot(heading) > IN_FRONT;
        // One who is held up is not going where it wishes, and dodging that would only stir up a crowd.
        let dodge = met.dodge(velocity, theirs.wish, horizon, up).filter(|_| !theirs.is_held);
        if is_queue {
            let room = (gap - QUEUE_GAP * senses.size()) / (2.0 * CLOSING_TIME);
            queue_speed = queue_speed.min((room + leaving.max(0.0)).max(0.0));
        }
        let rank = theirs.rank + RANK_STEP * senses.size();
        if retreat.or(dodge).is_some_and(|limit| limit.speed < 0.0) && rank < stride.rank {
            (stride.rank, stride.is_pushed) = (rank, true);
        }
        retreats.extend(retreat);
        dodges.extend(dodge);
    }
    let wanted = heading * queue_speed;
    let is_free = |limit: &Limit| limit.excess(wanted) <= 0.0;
    (stride.wish, stride.velocity) = (wanted, wanted);
    if course.is_off_route
        || ![&contacts, &retreats, &dodges, &swerves].into_iter().flatten().all(is_free)
    {
        let ground = senses.chart.nearest(senses.stance.feet, senses.body.height);
        let mut solver = Solver { senses, course, wanted, ground, borders: Limits::new() };
        stride.wish = solver.solve(&[&retreats, &dodges]);
        stride.velocity = solver.solve(&[&contacts, &retreats, &dodges, &swerves]);
        // Those who stand to either side would stop it far off. It has to come up to them to learn
        // whether it fits between.
        if !swerves.is_empty() && stride.velocity.dot(heading) < HELD * queue_speed {
            stride.velocity = solver.solve(&[&contacts, &retreats, &dodges]);
        }
    }
    if stride.velocity.length() < least_speed {
        stride.velocity = Vec3::ZERO;
    }
    stride.is_held = stride.velocity.dot(heading) < HELD * speed;
    stride
}

fn gives_way(mine: &Stride, other: &Other, theirs: &Stride, toward: Vec3, senses: &Senses) -> bool {
    let outranks = |a: &Stride, b: &Stride| a.is_pushed && a.rank < b.rank;
    let is_by_rank =
        mine.heading.dot(theirs.heading) < 0.0 || outranks(mine, theirs) || outranks(theirs, mine);
    let lead = if other.priority != senses.manner.priority {
        other.priority - senses.manner.priority
    } else if is_by_rank {
        mine.rank - theirs.rank
    } else {
        toward.dot(mine.heading + theirs.heading)
    };
    if lead == 0.0 { other.id < senses.id } else { lead > 0.0 }
}

/// Finds velocities that keep to the mesh. Its borders are learnt as they are met.
struct Solver<'a> {
    senses: &'a Senses<'a>,
    course: Course,
    wanted: Vec3,
    ground: Option<Spot>,
    borders: Limits,
}

impl Solver<'_> {
    /// Returns the velocity nearest to the wanted one, within `limits` in their order of importance.
    fn solve(&mut self, limits: &[&Limits]) -> Vec3 {
        /// Enough for both sides of a corridor, and a corner.
        const MAX_BORDERS: usize = 4;
        let (heading, speed) = (self.course.heading, self.wanted.length());
        let up = self.senses.stance.up;
        let right = heading.cross(up);
        loop {
            let nearest = |wanted: Vec3| {
                let all = self.borders.iter().chain(limits.iter().copied().flatten()).copied();
                nearest_within(all, wanted, self.senses.pace(), up)
            };
            let mut velocity = nearest(self.wanted);
            let lost = (speed - velocity.dot(heading)).min(speed);
            if lost > 0.0 {
                let side = if velocity.dot(right) < -MIN_SPEED * lost { -right } else { right };
                velocity =
                    nearest((self.wanted + side * (lost * SIDESTEP)).clamp_length_max(speed));
            }
            match self.border_met(velocity) {
                Some(border) if self.borders.len() < MAX_BORDERS => self.borders.push(border),
                Some(_) => return Vec3::ZERO,
                None => return velocity,
            }
        }
    }

    /// Returns the limit that keeps `velocity` from taking the body off the mesh, as over a ledge.
    fn border_met(&self, velocity: Vec3) -> Option<Limit> {
        let Senses { stance, chart, .. } = self.senses;
        let (point, out) = chart.border_met(self.ground?, velocity * CLOSING_TIME)?;
        let way = direction(planar(out, stance.up))?;
        let room = (point - stance.feet).dot(way) + BORDER_SLACK * self.senses.size();
        let meant = if self.course.leaves_mesh {
            self.course.heading.dot(way) * self.course.speed
        } else {
            0.0
        };
        let limit = Limit { way, speed: (room / CLOSING_TIME).max(meant).max(0.0) };
        (limit.excess(velocity) > MIN_SPEED * velocity.length()).then_some(limit)
    }
}

impl Encounter {
    /// Returns `None` for one who is on another floor, or exactly where the walker is.
    fn with(other: &Other, drift: Vec3, senses: &Senses) -> Option<Self> {
        let offset = other.feet - senses.stance.feet;
        let (rise, flat) = (offset.dot(senses.stance.up), planar(offset, senses.stance.up));
        if rise > senses.body.height || -rise > other.height {
            return None;
        }
        let contact = other.radius + senses.manner.spacing;
        Some(Self { toward: direction(flat)?, drift, distance: flat.length(), contact })
    }

    /// Returns the limit that passes the other on its nearer side, if the two would touch within
    /// `horizon` seconds.
    fn dodge(&self, mine: Vec3, theirs: Vec3, horizon: f32, up: Vec3) -> Option<Limit> {
        let relative = planar(mine - theirs, up);
        let closing = relative.dot(self.toward);
        let right = self.toward.cross(up);
        let sin = (self.contact / self.distance).min(1.0);
        let cos = (1.0 - sin * sin).sqrt();
        let passing = relative.lerp(self.drift - theirs, STEADINESS);
        let side = if passing.dot(right) < -DEAD_AHEAD * closing { -right } else { right };
        // Across the line that just grazes the other on that side, and toward the other.
        let way = self.toward * sin - side * cos;
        let is_soon = closing > 0.0 && self.distance - self.contact < closing * horizon;
        (is_soon && relative.dot(way) > 0.0).then(|| Limit { way, speed: theirs.dot(way) })
    }
}
