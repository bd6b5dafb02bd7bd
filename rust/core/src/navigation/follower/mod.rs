//! Takes a body to a goal. **It either arrives, or stops and says so.**
//!
//! | State | The body | It goes on to |
//! |---|---|---|
//! | `Idle` | has nowhere to go | `Waiting` or `Walking`, when it is given a goal |
//! | `Waiting` | has a goal, and waits for its turn to search, or for a mesh | `Walking` |
//! | `Walking` | follows its route, round others and round what it bumps into | any other |
//! | `Crossing` | walks, jumps, drops or climbs over a link, or a script takes it | `Walking`, or `Waiting` if it ends up elsewhere |
//! | `Stuck` | has no way on, and watches for one. It moves only to let another by | `Walking` |
//! | `Finished` | has arrived, or is as near as the ground or a crowd lets it come | `Walking`, if a chased goal moves |
//!
//! One watchdog runs through every state but `Idle` and `Finished`, and no search or change of state
//! resets it. So whatever holds the body up, that is said after two seconds.
//!
//! Everything is in the space of the region that the route starts on, so a ship's flight or a shift of
//! the origin is not seen here. Lengths are for a body of the usual size, and are multiplied by
//! [`Prowess::size`].

mod avoidance;
mod barriers;
mod bumps;
mod crossing;
mod detour;
mod flight;
mod half_planes;
mod planning;
mod progress;
mod right_of_way;
mod senses;
mod standing;
mod survey;
mod walking;

use glam::Vec3;

use self::bumps::Bumps;
use self::crossing::Crossing;
use self::planning::{Lessons, MIN_DRIFT, Plan};
use self::progress::Progress;
pub use self::senses::{
    Actions, Gravity, Hit, LinkEntry, Manner, Other, Presence, Prowess, Senses, Stance,
    Surroundings,
};
use self::standing::Stuck;
use super::Route;
use crate::math::Pose;

/// Seconds between looks at what changes slowly, such as the things that stand in the way.
const LOOK_INTERVAL: f32 = 0.25;

#[derive(Clone, Copy, Debug, Default)]
enum State {
    #[default]
    Idle,
    Waiting,
    Walking,
    Crossing(Crossing),
    Stuck(Stuck),
    Finished {
        /// Where its feet were.
        at: Vec3,
        /// It stopped short because something or somebody was in its place.
        is_crowded_out: bool,
    },
}

#[derive(Default)]
pub struct Follower {
    state: State,
    /// There is none in `Idle`, and may be none in `Waiting`.
    route: Option<Route>,
    plan: Plan,
    lessons: Lessons,
    bumps: Bumps,
    progress: Progress,
    presence: Presence,
    /// The seconds for which it has been asking for a turn to search.
    waited: f32,
    /// The seconds until it next looks at what stands in its way.
    next_look: f32,
    /// It has been told to stop, and will once it is over the link.
    stops_after_link: bool,
}

impl Follower {
    pub fn route(&self) -> Option<&Route> {
        self.route.as_ref()
    }

    pub fn presence(&self) -> Presence {
        self.presence
    }

    /// Whether it has somewhere to go, and has not finished.
    pub fn is_under_way(&self) -> bool {
        !matches!(self.state, State::Idle | State::Finished { .. })
    }

    /// Whether it is in the middle of a link, where a new route has to wait.
    pub fn is_committed(&self) -> bool {
        matches!(self.state, State::Crossing(crossing) if crossing.is_committed())
    }

    pub fn is_left_to_script(&self) -> bool {
        matches!(self.state, State::Crossing(crossing) if crossing.is_scripted())
    }

    /// Whether a chased goal has moved from the place that the route was planned for.
    fn has_goal_moved(&self, goal: Vec3, body: &Prowess) -> bool {
        goal.distance(self.plan.goal) > MIN_DRIFT * body.size()
    }

    /// Forgets its goal. A jump or a climb is finished first.
    pub fn stop(&mut self) {
        if self.is_committed() {
            self.stops_after_link = true;
        } else {
            (self.state, self.route, self.presence) = (State::Idle, None, Presence::Standing);
        }
    }

    /// Takes note that the body is near enough to its goal, or to the end of its route.
    pub fn finish(&mut self, feet: Vec3) {
        if self.is_committed() {
            self.stops_after_link = true;
        } else if self.is_under_way() {
            self.end(feet, false);
        }
    }

    /// A script has launched or moved the body at the link that was just announced.
    pub fn leave_link_to_script(&mut self) {
        if let State::Crossing(crossing) = &mut self.state {
            crossing.leave_to_script();
        }
    }

    /// Moves what it remembers into another space, in which the old one has this pose. A new plan has
    /// to follow.
    pub fn change_space(&mut self, old: &Pose) {
        if matches!(self.state, State::Crossing(_)) {
            self.state = State::Waiting;
        }
        self.presence = self.presence.placed(old);
        self.plan.change_space(old);
        self.lessons.barriers.change_space(old);
        self.bumps.change_space(old);
        self.progress.change_space(old);
    }

    pub fn tick(&mut self, senses: &Senses, world: &mut impl Surroundings) -> Actions {
        let mut actions = Actions::default();
        self.plan.age += senses.delta;
        self.next_look -= senses.delta;
        if self.is_under_way() {
            actions.got_stuck = self.progress.measure(senses);
        }
        match self.state {
            State::Idle if senses.is_chasing => {
                self.progress.excuse();
                self.plan = Plan::default();
                self.state = State::Waiting;
                self.wait(senses, world, &mut actions);
            }
            State::Idle => {}
            State::Waiting => self.wait(senses, world, &mut actions),
            State::Walking => self.walk(senses, world, &mut actions),
            State::Crossing(crossing) => self.cross(crossing, senses, world, &mut actions),
            State::Stuck(stuck) => self.watch_for_a_way(stuck, senses, world, &mut actions),
            State::Finished { at, is_crowded_out } => {
                self.watch_the_goal(at, is_crowded_out, senses, world, &mut actions);
            }
        }
        self.plan.is_outdated |= actions.search;
        actions
    }

    fn end(&mut self, at: Vec3, is_crowded_out: bool) {
        self.progress.end();
        self.state = State::Finished { at, is_crowded_out };
        self.presence = Presence::Gathered(self.plan.destination);
    }

    /// Returns whether it is time for a look, and if so starts the wait for the next.
    fn takes_a_look(&mut self) -> bool {
        let is_due = self.next_look <= 0.0;
        if is_due {
            self.next_look = LOOK_INTERVAL;
        }
        is_due
    }

    /// An agent that stands idle meanwhile is urgent, and goes ahead of those that walk on.
    fn takes_turn(&mut self, is_urgent: bool, delta: f32, world: &mut impl Surroundings) -> bool {
        /// As if it had waited this many seconds longer.
        const URGENCY: f32 = 1.0;
        let has_turn = world.take_turn(self.waited + if is_urgent { URGENCY } else { 0.0 });
        self.waited = if has_turn { 0.0 } else { self.waited + delta };
        has_turn
    }
}
