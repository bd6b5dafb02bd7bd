//! Steers a walker among others, along the ground, whichever way is up.
//!
//! Of any two walkers, exactly one gives way, so two never wait for each other:
//!
//! - Of two that go the same way, it is the one behind. If the one ahead is held up, it passes if
//!   there is room, and queues if there is not.
//! - Of two that meet, it is the one with the higher rank, which is how far it has to go. It steps aside,
//!   or backs out of a doorway. While it does, it takes on the other's rank, so that those behind it
//!   make room too.
//! - Neighbours who go the same way share their lowest rank. So one whole stream goes through a door,
//!   and then the other.
//!
//! Three or more can still wait for each other in a ring. Two that have stood face to face for a second
//! draw lots for new ranks, until something gives.
//!
//! The one who gives way keeps clear of where the other *wishes* to go. Both keep from touching.
//!
//! Godot's own avoidance is flat, or else dodges through the air. It also knows nothing of the mesh,
//! has no queues, and answers a tick late.

use glam::Vec3;
use smallvec::SmallVec;

use super::half_planes::{Limit, nearest_within};
use super::senses::Stride;
use super::{Other, Presence, Senses, Surroundings};
use crate::math::{direction, planar};
use crate::navigation::LinkWay;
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
/// Two whose bearings are within 60°, with a gap of less than `STREAM_GAP`, are in one stream.
const SAME_STREAM: f32 = 0.5;
const STREAM_GAP: f32 = 2.0;
/// Seconds for which two stand face to face before they draw lots. A crowd that is only slow moves sooner.
const JAM_TIME: f32 = 1.0;
/// One who stays within this distance is standing, however it is jostled.
const JOSTLE: f32 = 0.1;
/// The highest rank that a lot gives. It is low enough to come before most ranks that are earned.
const MAX_LOT: f32 = 5.0;
/// It passes a queue only if the mesh goes on for this many times `CLOSING_TIME`. By a door, it does not.
const PASSING_ROOM: f32 = 3.0;

/// A walker whose way is free looks at the others only once in this many seconds. All do so in the same
/// tick, so that the ticks between need no view of the crowd.
const GLANCE_INTERVAL: f64 = 0.07;

/// What the walker would do if it were alone.
#[derive(Clone, Copy, Default)]
pub struct Course {
    /// A unit vector along the ground, or zero.
    pub heading: Vec3,
    /// See [`Stride::bearing`].
    pub bearing: Vec3,
    pub speed: f32,
    /// The length of the rest of its route.
    pub remaining: f32,
    /// It has been pushed aside, so the straight way back may cross a corner of the mesh.
    pub is_off_route: bool,
    /// It is meant to leave the mesh, as for the brink of a jump.
    pub leaves_mesh: bool,
    /// The link that it is about to take, and whether it waits for its turn at that.
    pub link: Option<LinkWay>,
    pub is_waiting: bool,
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
    /// The speed at which the other moves away, or zero.
    leaving: f32,
}

type Limits = SmallVec<[Limit; 10]>;

/// What the others ask of a walker. The limits are in their order of importance.
#[derive(Default)]
struct Demands {
    /// Not to touch anyone.
    contacts: Limits,
    /// To back away from those whom it blocks.
    retreats: Limits,
    /// To dodge those who move.
    dodges: Limits,
    /// To swerve round those who stand or queue.
    swerves: Limits,
    /// The most that it may go at, if it stays in a queue.
    queue_speed: Option<f32>,
    /// Somebody could be upon it before its next glance.
    is_close: bool,
}

struct Walker<'a> {
    senses: &'a Senses<'a>,
    course: Course,
    /// What the others were told of it in the last tick, so that both of a pair judge by the same facts.
    known: Stride,
    /// What they will be told in this one.
    stride: Stride,
    demands: Demands,
}

/// Returns how the walker goes on. `last` is what the others know of it.
pub fn steer_among(
    course: Course,
    last: Presence,
    senses: &Senses,
    world: &mut impl Surroundings,
) -> Stride {
    let Course { heading, bearing, speed, remaining: rank, link, .. } = course;
    let wish = heading * speed;
    let stride = Stride { heading, bearing, wish, velocity: wish, rank, link, ..Stride::default() };
    let known = if let Presence::Walking(known) = last { known } else { stride };
    let glance = |time: f64| (time / GLANCE_INTERVAL) as u64;
    let is_between_glances = glance(senses.now) == glance(senses.now - f64::from(senses.delta));
    if known.is_free && is_between_glances && course.is_plain() {
        return Stride { rank: rank.min(known.rank), is_free: true, ..stride }
            .timed(&known, senses);
    }
    let others = world.others(senses.manner.sight, senses.manner.max_neighbours);
    let mut walker = Walker { senses, course, known, stride, demands: Demands::default() };
    others.iter().filter(|other| senses.avoids(other)).for_each(|other| walker.meet(other));
    walker.keep_off_the_wall();
    let (wish, velocity) = walker.choose();
    let stands = velocity.length() < walker.least_speed();
    let velocity = if stands { Vec3::ZERO } else { velocity };
    let is_held = course.is_waiting || velocity.dot(heading) < HELD * speed;
    let is_free = course.is_plain() && velocity == stride.velocity && !walker.demands.is_close;
    Stride { wish, velocity, is_held, is_free, ..walker.stride }.timed(&known, senses)
}

impl Course {
    fn is_plain(&self) -> bool {
        self.speed > 0.0 && !self.is_off_route && !self.is_waiting
    }
}

impl Stride {
    /// Counts on the seconds for which the walker has been at one spot.
    fn timed(self, last: &Self, senses: &Senses) -> Self {
        let feet = senses.stance.feet;
        if feet.distance(last.spot) > JOSTLE * senses.size() {
            Self { spot: feet, still: 0.0, ..self }
        } else {
            Self { spot: last.spot, still: last.still + senses.delta, ..self }
        }
    }
}

impl Walker<'_> {
    fn least_speed(&self) -> f32 {
        MIN_SPEED * if self.course.speed > 0.0 { self.course.speed } else { self.senses.pace() }
    }

    fn dodge(&self, met: &Encounter, theirs: Vec3, horizon: f32) -> Option<Limit> {
        met.dodge(self.course.heading * self.course.speed, theirs, horizon, self.senses.stance.up)
    }

    /// Nothing that lies beyond the end of its route is in its way.
    fn swerve(&mut self, met: &Encounter) {
        let horizon = self.senses.manner.horizon.min(self.course.remaining / self.course.speed);
        self.demands.swerves.extend(self.dodge(met, Vec3::ZERO, horizon));
    }

    fn meet(&mut self, other: &Other) {
        let Some(met) = Encounter::with(other, self.known.velocity, self.senses) else { return };
        self.demands.is_close |= met.gap() < self.senses.pace() * GLANCE_INTERVAL as f32;
        let closing = met.gap().max(0.0) / CLOSING_TIME + met.leaving;
        self.demands.contacts.push(Limit { way: met.toward, speed: closing });
        match &other.presence {
            Presence::Walking(theirs) => {
                self.compare_ranks(&met, theirs);
                if gives_way(&self.known, other, theirs, met.toward, self.senses) {
                    self.give_way(&met, theirs);
                }
            }
            Presence::Heedless(theirs) => {
                self.demands.dodges.extend(self.dodge(&met, *theirs, self.senses.manner.horizon));
            }
            _ => self.swerve(&met),
        }
    }

    /// Takes on the rank of a neighbour in its stream, or draws a lot to end a jam.
    fn compare_ranks(&mut self, met: &Encounter, theirs: &Stride) {
        let (size, likeness) = (self.senses.size(), theirs.bearing.dot(self.course.bearing));
        let is_jam = likeness <= 0.0
            && met.gap() < QUEUE_GAP * size
            && self.known.still.min(theirs.still) > JAM_TIME;
        let rank = match self.course.speed > 0.0 || self.course.is_waiting {
            true if is_jam => lot(self.senses) * MAX_LOT * size,
            true if likeness > SAME_STREAM && met.gap() < STREAM_GAP * size => {
                theirs.rank + RANK_STEP * size
            }
            _ => return,
        };
        self.stride.rank = self.stride.rank.min(rank);
    }

    fn give_way(&mut self, met: &Encounter, theirs: &Stride) {
        let (senses, heading) = (self.senses, self.course.heading);
        let is_fellow = theirs.bearing.dot(self.course.bearing) > 0.0;
        let room = met.gap() - QUEUE_GAP * senses.size();
        let push = -theirs.wish.dot(met.toward);
        let retreat = match room < 0.0 {
            true if push > self.least_speed() => Some(-push.min(RETREAT * senses.pace())),
            // It must not make room for one of a stream by wishing itself into another of them.
            true if !is_fellow => Some(met.leaving),
            _ => None,
        };
        let retreat = retreat.map(|speed| Limit { way: met.toward, speed });
        // One who is held up is not going where it wishes, and dodging that would only stir up a crowd.
        let dodge = self.dodge(met, theirs.wish, senses.manner.horizon).filter(|_| !theirs.is_held);
        let is_ahead = theirs.wish.dot(heading) >= 0.0 && met.toward.dot(heading) > IN_FRONT;
        if is_fellow && theirs.is_held && is_ahead {
            let speed = (room / (2.0 * CLOSING_TIME) + met.leaving).max(0.0);
            if speed < self.demands.queue_speed.unwrap_or(self.course.speed) {
                self.demands.queue_speed = Some(speed);
            }
            self.swerve(met);
        }
        let rank = theirs.present_rank() + RANK_STEP * senses.size();
        if retreat.iter().chain(&dodge).any(|limit| limit.speed < 0.0)
            && (!is_fellow || theirs.pushed.is_some())
            && rank < self.stride.pushed.unwrap_or(self.known.rank)
        {
            self.stride.pushed = Some(rank);
        }
        self.demands.retreats.extend(retreat);
        self.demands.dodges.extend(dodge);
    }

    /// One who gives way may be steered into a crate, which the mesh does not show.
    fn keep_off_the_wall(&mut self) {
        let Demands { contacts, retreats, dodges, .. } = &mut self.demands;
        let stance = &self.senses.stance;
        if self.known.still > CLOSING_TIME && !(retreats.is_empty() && dodges.is_empty()) {
            let way = stance.wall.and_then(|wall| direction(planar(-wall.normal, stance.up)));
            contacts.extend(way.map(|way| Limit { way, speed: 0.0 }));
        }
    }

    /// Returns the velocity that it wishes for, and the one that it can have.
    fn choose(&self) -> (Vec3, Vec3) {
        let Self { senses, course, .. } = *self;
        let Demands { contacts, retreats, dodges, swerves, queue_speed, .. } = &self.demands;
        let all = [contacts, retreats, dodges, swerves];
        let in_queue = course.heading * queue_speed.unwrap_or(course.speed);
        let is_free = |limits: &[&Limits]| {
            let mut limits = limits.iter().copied().flatten();
            !course.is_off_route && limits.all(|limit| limit.excess(in_queue) <= 0.0)
        };
        // One who has come to a stop in a queue keeps its place.
        let may_pass =
            !swerves.is_empty() && (queue_speed.is_none() || self.known.velocity != Vec3::ZERO);
        if !may_pass && is_free(&all[..3]) {
            return (in_queue, in_queue);
        }
        let ground = senses.chart.nearest(senses.stance.feet, senses.body.height);
        let wanted = course.heading * course.speed;
        let mut solver = Solver { senses, course, wanted, ground, borders: Limits::new() };
        // If swerving would hold it up, it comes up to them, and learns whether it fits between.
        let passing = may_pass.then(|| solver.solve(&all)).filter(|velocity| {
            velocity.dot(course.heading) >= HELD * course.speed
                && (queue_speed.is_none() || solver.border_met(velocity * PASSING_ROOM).is_none())
        });
        if passing.is_none() {
            solver.wanted = in_queue;
        }
        (solver.solve(&[retreats, dodges]), passing.unwrap_or_else(|| solver.solve(&all[..3])))
    }
}

/// A number from 0 to 1, which is different for each walker and is drawn anew after `JAM_TIME`.
fn lot(senses: &Senses) -> f32 {
    /// Odd, and with well mixed bits: 2⁶⁴ over the golden ratio.
    const MIXER: u64 = 0x9E37_79B9_7F4A_7C15;
    let round = (senses.now / f64::from(JAM_TIME)) as u64;
    let mixed = (senses.id ^ round.wrapping_mul(MIXER)).wrapping_mul(MIXER);
    f32::from((mixed >> 56) as u8) / 256.0
}

fn gives_way(mine: &Stride, other: &Other, theirs: &Stride, toward: Vec3, senses: &Senses) -> bool {
    let is_by_rank =
        mine.bearing.dot(theirs.bearing) <= 0.0 || mine.pushed.or(theirs.pushed).is_some();
    let lead = if is_by_rank {
        mine.present_rank() - theirs.present_rank()
    } else {
        toward.dot(mine.heading + theirs.heading)
    };
    yields_to(other, lead, senses)
}

/// `lead` is over zero if the other would go first, were their priorities the same.
pub fn yields_to(other: &Other, lead: f32, senses: &Senses) -> bool {
    let privilege = other.priority - senses.manner.priority;
    let lead = if privilege == 0.0 { lead } else { privilege };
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
        let toward = direction(flat)?;
        let leaving = other.presence.velocity().dot(toward).max(0.0);
        Some(Self { toward, drift, distance: flat.length(), contact, leaving })
    }

    fn gap(&self) -> f32 {
        self.distance - self.contact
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
        let is_soon = closing > 0.0 && self.gap() < closing * horizon;
        (is_soon && relative.dot(way) > 0.0).then(|| Limit { way, speed: theirs.dot(way) })
    }
}
