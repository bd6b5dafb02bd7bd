//! The states in which the body stands still, and what each of them is waiting for.

use glam::Vec3;

use super::avoidance::Course;
use super::detour::find_blockage;
use super::planning::{MIN_INTERVAL, SURVEY_LIFE};
use super::progress::PATIENCE;
use super::walking::Outcome;
use super::{Actions, Follower, Presence, Senses, State, Surroundings};

/// A chaser that has arrived waits until its goal is this much farther off than its reach.
const RESTART_MARGIN: f32 = 0.5;
/// Seconds between the searches of an agent that has found no mesh or no way.
const RETRY_INTERVAL: f32 = 1.0;
/// Seconds between a stuck agent's tries. One that cannot see why it is stuck has to walk to find
/// out, and does so for `TRY_TIME` seconds.
const TRY_INTERVAL: f32 = 3.0;
const TRY_TIME: f32 = 0.4;

#[derive(Clone, Copy, Debug)]
pub(super) struct Stuck {
    /// It knows what is in its way, and so can see when that has gone.
    pub knows_why: bool,
    pub since: f64,
    /// The seconds since it last tried to go on.
    time: f32,
}

impl Stuck {
    pub fn state(knows_why: bool, senses: &Senses) -> State {
        State::Stuck(Self { knows_why, since: senses.now, time: 0.0 })
    }
}

impl Follower {
    /// `Waiting`.
    pub(super) fn wait(
        &mut self,
        senses: &Senses,
        world: &mut impl Surroundings,
        actions: &mut Actions,
    ) {
        self.presence = Presence::Standing;
        let is_due = self.plan.age >= RETRY_INTERVAL
            || self.plan.is_outdated
            || self.plan.has_new_map(senses);
        actions.search = is_due && self.takes_turn(true, senses.delta, world);
    }

    /// `Stuck`.
    pub(super) fn watch_for_a_way(
        &mut self,
        stuck: Stuck,
        senses: &Senses,
        world: &mut impl Surroundings,
        actions: &mut Actions,
    ) {
        let Stuck { knows_why, since, time } = stuck;
        self.state = State::Stuck(Stuck { time: time + senses.delta, ..stuck });
        let Some(route) = &mut self.route else { return };
        // It may have been pushed or carried since.
        let steering = route.steer(senses.stance.feet, senses.stance.up, senses.gait());
        let heading = steering.direction;
        // With the whole world left to go, it has the lowest rank.
        let course =
            Course { heading, bearing: steering.bearing, remaining: f32::MAX, ..Course::default() };
        self.step(course, senses, world, actions);
        if !matches!(self.presence, Presence::Walking(stride) if stride.pushed.is_some()) {
            self.presence = Presence::Stuck { heading, since };
        }
        let is_stale = self.plan.is_stale(senses, 0.0) || self.has_strayed(&steering, senses);
        if self.plan.is_outdated || is_stale && self.plan.age >= RETRY_INTERVAL {
            actions.search = self.takes_turn(true, senses.delta, world);
            return;
        }
        if !knows_why {
            if time >= TRY_INTERVAL {
                self.walk_on(TRY_TIME);
            }
        } else if self.takes_a_look() {
            self.bumps.forget_what_has_gone(senses, world);
            let discs = self.discs(senses, world, true);
            let blockage = self.route.as_ref().and_then(|it| find_blockage(it, &discs, senses));
            if blockage.is_none() || !discs.iter().any(|disc| disc.is_at_hand(senses)) {
                self.walk_on(PATIENCE);
            } else if self.has_come_to_the_crowd(senses, world) {
                self.settle(senses, world, actions);
            } else if time >= RETRY_INTERVAL {
                match self.go_round(&discs, senses, world, actions) {
                    Outcome::Detour => self.walk_on(PATIENCE),
                    Outcome::NoWay(_) => self.state = State::Stuck(Stuck { time: 0.0, ..stuck }),
                    Outcome::Clear | Outcome::NoTurn => {}
                }
            }
        }
    }

    /// `Finished`.
    pub(super) fn watch_the_goal(
        &mut self,
        at: Vec3,
        is_crowded_out: bool,
        senses: &Senses,
        world: &mut impl Surroundings,
        actions: &mut Actions,
    ) {
        let margin = RESTART_MARGIN * senses.size();
        if !senses.is_chasing
            || senses.goal.distance(senses.stance.origin) <= senses.manner.reach + margin
        {
            return;
        }
        if is_crowded_out && self.takes_a_look() {
            self.bumps.forget_what_has_gone(senses, world);
            self.plan.is_outdated |= !self.is_crowded_out(senses, world);
        }
        let has_reason = self.plan.is_stale(senses, 0.0)
            || self.plan.age >= MIN_INTERVAL && senses.stance.feet.distance(at) > margin
            || f64::from(self.plan.age) >= SURVEY_LIFE && self.lessons.has_refusals();
        actions.search = has_reason && self.takes_turn(true, senses.delta, world);
    }

    /// Leaves `Stuck`, with this many seconds to show that the way is open.
    fn walk_on(&mut self, seconds: f32) {
        self.state = State::Walking;
        self.progress.try_again(seconds);
    }
}
