//! `Crossing`: takes the body from the entry of a link to its exit.

use glam::Vec3;

use super::avoidance::Course;
use super::flight::{Flyer, MAX_FLIGHT, Takeoff};
use super::progress::PATIENCE;
use super::right_of_way::Lane;
use super::survey::{Footing, Means, Scout, Way, survey};
use super::walking::BRAKING_TIME;
use super::{Actions, Follower, Gravity, LinkEntry, Presence, Senses, Stance, State, Surroundings};
use crate::math::{direction, planar};
use crate::navigation::{LinkWay, Waypoint};

/// A jump that has not left the floor within this many seconds has been refused by the body.
const TAKEOFF_TIME: f32 = 0.25;
/// It steps off a brink at no less than this share of its speed, or it would teeter there.
const MIN_STEP_OFF: f32 = 0.3;
/// It waits this many seconds for a script to take it over a link, and then looks for another way.
const SCRIPT_TIME: f32 = 1.5;
/// Under this share of its speed, it has stopped.
const STILL: f32 = 0.02;
/// It is at the start or the exit within this many radii of the body.
const AT_PLACE: f32 = 1.0;
/// One who cannot stop sets out as it passes the start, if that is within this many radii.
const SKID: f32 = 2.5;

#[derive(Clone, Copy, Debug)]
enum Stage {
    /// It walks to where the crossing starts.
    Approach,
    /// It is under way, and may have left the floor.
    Over { has_left: bool },
    /// It cannot cross by itself, and stands at the entry for a script to act.
    AwaitingScript { has_doubts: bool },
    /// A script has launched it or is moving it.
    Scripted,
}

#[derive(Clone, Copy, Debug)]
pub struct Crossing {
    pub link: LinkEntry,
    ends: [Waypoint; 2],
    /// The floor at the exit.
    exit: Vec3,
    /// There is none if only a script can take the body over.
    way: Option<Way>,
    stage: Stage,
    /// The seconds since the stage began.
    time: f32,
}

enum Outcome {
    Going,
    Across,
    Missed,
    /// It has not set out, since it is another's turn.
    PutOff,
}

impl Crossing {
    pub fn is_committed(&self) -> bool {
        matches!(self.stage, Stage::Over { .. } | Stage::Scripted)
    }

    pub fn is_scripted(&self) -> bool {
        matches!(self.stage, Stage::Scripted)
    }

    pub fn leave_to_script(&mut self) {
        self.enter(Stage::Scripted);
    }

    fn enter(&mut self, stage: Stage) {
        (self.stage, self.time) = (stage, 0.0);
    }

    fn start(&self) -> Vec3 {
        self.way.map_or(self.ends[0].position, |way| way.start)
    }

    /// Returns the velocity toward the start, or `None` once the body is there.
    fn approach(&self, is_alone: bool, senses: &Senses) -> Option<Vec3> {
        let stance = &senses.stance;
        let left = planar(self.start() - stance.feet, stance.up);
        let pace = senses.pace_before(left.length());
        let onward = planar(self.exit - self.start(), stance.up).normalize_or_zero();
        if self.way.is_none() {
            // It comes to a stop first, or a plain jump by the script would carry it into the gap.
            let is_there = left.length() < AT_PLACE * senses.body.radius;
            let is_still = stance.velocity.length() < STILL * pace;
            let velocity =
                if is_there { Vec3::ZERO } else { (left / BRAKING_TIME).clamp_length_max(pace) };
            return (!is_there || !is_still).then_some(velocity);
        }
        let half_stride = 0.5 * pace * senses.delta;
        let is_level =
            left.length() < AT_PLACE * senses.body.radius && left.dot(onward) <= half_stride;
        // One who has skidded wide would go over the brink if it turned back for the start. In a crowd,
        // it would run into whoever stands there.
        let skids_by = is_alone
            && left.length() < SKID * senses.body.radius
            && left.dot(stance.velocity) <= 0.0
            && stance.velocity.length_squared() > senses.body.grip * senses.body.radius;
        if stance.is_climbing
            || stance.is_on_floor && (is_level || skids_by || left.length() <= half_stride)
        {
            return None;
        }
        Some(left.normalize_or_zero() * pace)
    }

    fn set_out(&mut self, way: Way, senses: &Senses, actions: &mut Actions) {
        self.way = Some(way);
        self.enter(Stage::Over { has_left: false });
        if way.means == Means::Jump {
            actions.jump = Some(self.leaving(Takeoff::Jump, senses));
        }
        actions.intent = self.intent(way.means, senses);
    }

    /// The velocity along the ground to take off with.
    fn leaving(&self, takeoff: Takeoff, senses: &Senses) -> Vec3 {
        let Flyer { feet, gravity, .. } = flyer(senses);
        Flyer::leaving(feet, gravity, takeoff, self.exit, &senses.body).along_ground()
    }

    fn intent(&self, means: Means, senses: &Senses) -> Vec3 {
        let stance = &senses.stance;
        match means {
            Means::Ladder(way) if stance.is_climbing => way,
            Means::Ladder(way) => senses.intent(way * senses.pace()),
            _ if !stance.is_on_floor => flyer(senses).intent(self.exit, &senses.body),
            Means::Walk => {
                let way = planar(self.exit - stance.feet, stance.up).normalize_or_zero();
                senses.intent(way * senses.pace())
            }
            Means::Drop(way) => {
                let speed = self.leaving(Takeoff::Step, senses).dot(way);
                senses.intent(way * speed.max(MIN_STEP_OFF * senses.pace()))
            }
            Means::Jump => senses.intent(self.leaving(Takeoff::Jump, senses)),
        }
    }

    fn can_walk_to_exit(&self, senses: &Senses, world: &mut impl Surroundings) -> bool {
        let Stance { feet, up, .. } = senses.stance;
        // A round foot may have come down on a brink, with its middle over the gap.
        let ahead = planar(self.exit - feet, up).clamp_length_max(senses.body.radius);
        Scout { senses, world }.can_walk(Footing { point: feet + ahead, up }, self.exit)
    }

    fn is_at_exit(&self, senses: &Senses) -> bool {
        senses.stance.feet.distance(self.exit)
            < AT_PLACE * senses.body.radius + senses.body.step_height
    }

    /// Whether a body that is on a floor, in the middle of a crossing, is over or has missed.
    fn judge(
        &self,
        means: Means,
        has_left: bool,
        senses: &Senses,
        world: &mut impl Surroundings,
    ) -> Outcome {
        let rise = |to: Vec3| (to - senses.stance.feet).dot(senses.stance.up).abs();
        let is_nearer_exit = rise(self.exit) < rise(self.start());
        match means {
            Means::Walk if self.is_at_exit(senses) => Outcome::Across,
            Means::Walk => Outcome::Going,
            Means::Jump if !has_left && self.time > TAKEOFF_TIME => Outcome::Missed,
            Means::Jump if !has_left => Outcome::Going,
            // A round foot may touch the brink again as it rolls over it.
            Means::Drop(_) | Means::Ladder(_) if !is_nearer_exit => Outcome::Going,
            _ if self.can_walk_to_exit(senses, world) => Outcome::Across,
            _ => Outcome::Missed,
        }
    }
}

fn flyer(Senses { stance, .. }: &Senses) -> Flyer {
    let gravity = Gravity { up: stance.up, pull: stance.pull };
    Flyer { feet: stance.feet, velocity: stance.velocity, gravity }
}

impl Follower {
    /// Surveys the link as it is now, and sets about it if it can be crossed.
    pub(super) fn begin_crossing(
        &mut self,
        link: LinkWay,
        ends: [Waypoint; 2],
        senses: &Senses,
        world: &mut impl Surroundings,
        actions: &mut Actions,
    ) {
        let way = survey(ends, senses, world);
        self.lessons.note_survey(link, way.is_some(), senses.now);
        let has_gone = self.plan.has_new_map(senses) && !senses.chart.has(link);
        if has_gone || way.is_none() && !senses.manner.has_link_script {
            return self.wait_for_another_route();
        }
        let exit = Scout { senses, world }.footing_at(ends[1]).point;
        let link = LinkEntry { way: link, ends: ends.map(|end| end.position) };
        let crossing = Crossing { link, ends, exit, way, stage: Stage::Approach, time: 0.0 };
        self.cross(crossing, senses, world, actions);
    }

    pub(super) fn cross(
        &mut self,
        mut crossing: Crossing,
        senses: &Senses,
        world: &mut impl Surroundings,
        actions: &mut Actions,
    ) {
        crossing.time += senses.delta;
        let outcome = match crossing.stage {
            Stage::Approach => self.approach(&mut crossing, senses, world, actions),
            Stage::Over { has_left } => {
                self.go_over(&mut crossing, has_left, senses, world, actions)
            }
            Stage::AwaitingScript { has_doubts } => {
                self.await_script(&mut crossing, has_doubts, senses, world, actions)
            }
            Stage::Scripted => self.ride_along(&crossing, senses, world, actions),
        };
        self.state = State::Crossing(crossing);
        match outcome {
            Outcome::Going if crossing.is_committed() => {
                let onward = direction(crossing.exit - senses.stance.feet).unwrap_or_default();
                self.progress.expect(senses.stance.feet, onward, false);
                self.presence = Presence::Heedless(senses.stance.velocity);
                return;
            }
            Outcome::Going => {
                let remaining = self.route.as_ref().map_or(0.0, |route| route.remaining());
                actions.search = actions.search
                    || self.plan.is_stale(senses, remaining)
                        && self.takes_turn(true, senses.delta, world);
                return;
            }
            Outcome::Across => {
                self.route.iter_mut().for_each(|route| route.pass_link());
                (self.state, self.progress.hindered) = (State::Walking, 0.0);
            }
            Outcome::PutOff => return self.state = State::Walking,
            Outcome::Missed => {
                self.lessons.note_miss(crossing.link.way, senses.now);
                self.wait_for_another_route();
            }
        }
        actions.intent = Vec3::ZERO;
        if std::mem::take(&mut self.stops_after_link) {
            self.stop();
        } else if matches!(self.state, State::Walking) {
            self.walk(senses, world, actions);
        }
    }

    fn wait_for_another_route(&mut self) {
        (self.state, self.plan.is_outdated) = (State::Waiting, true);
        self.presence = Presence::Standing;
    }

    fn approach(
        &mut self,
        crossing: &mut Crossing,
        senses: &Senses,
        world: &mut impl Surroundings,
        actions: &mut Actions,
    ) -> Outcome {
        let lane = Lane::new(crossing.link.way, crossing.ends);
        let left = crossing.start().distance(senses.stance.feet);
        let remaining = self.route.as_ref().map_or(left, |route| route.remaining());
        let onward = planar(crossing.exit - senses.stance.feet, senses.stance.up);
        let course = Course { bearing: onward.normalize_or_zero(), remaining, ..Course::default() };
        let course = lane.heed(course, self.presence, senses, world);
        let is_on_foot = crossing.way.is_none_or(|way| way.means == Means::Walk);
        if !senses.stance.is_climbing
            && (course.is_waiting || !is_on_foot && lane.is_taken(senses, world))
        {
            // It holds its place at the entry, and the watchdog says so if that goes on for long.
            self.step(Course { is_waiting: true, ..course }, senses, world, actions);
            crossing.time = 0.0;
            return if course.is_waiting { Outcome::PutOff } else { Outcome::Going };
        }
        let is_alone = matches!(self.presence, Presence::Walking(stride) if stride.is_free);
        if let Some(velocity) = crossing.approach(is_alone, senses) {
            let (heading, speed) = (velocity.normalize_or_zero(), velocity.length());
            let course = Course { heading, speed, leaves_mesh: true, ..course };
            self.step(course, senses, world, actions);
            let run_up = crossing.start().distance(crossing.ends[0].position);
            let is_thrown_off = left > run_up + 2.0 * senses.body.height;
            let is_blocked = self.progress.stalled.min(crossing.time) >= PATIENCE;
            return if is_thrown_off || is_blocked { Outcome::Missed } else { Outcome::Going };
        }
        if !senses.stance.is_steerable {
            return Outcome::Going;
        }
        actions.link = Some(crossing.link);
        match crossing.way {
            Some(way) => crossing.set_out(way, senses, actions),
            None => crossing.enter(Stage::AwaitingScript { has_doubts: false }),
        }
        Outcome::Going
    }

    fn go_over(
        &mut self,
        crossing: &mut Crossing,
        has_left: bool,
        senses: &Senses,
        world: &mut impl Surroundings,
        actions: &mut Actions,
    ) -> Outcome {
        let Some(Way { means, .. }) = crossing.way else { return Outcome::Missed };
        let stance = &senses.stance;
        let has_left = has_left || !stance.is_on_floor;
        crossing.stage = Stage::Over { has_left };
        actions.intent = crossing.intent(means, senses);
        let is_flying = !stance.is_on_floor && !stance.is_climbing;
        let patience = if is_flying { MAX_FLIGHT } else { PATIENCE };
        if self.progress.stalled.min(crossing.time) >= patience {
            Outcome::Missed
        } else if stance.is_on_floor && !stance.is_climbing {
            crossing.judge(means, has_left, senses, world)
        } else {
            Outcome::Going
        }
    }

    fn await_script(
        &mut self,
        crossing: &mut Crossing,
        has_doubts: bool,
        senses: &Senses,
        world: &mut impl Surroundings,
        actions: &mut Actions,
    ) -> Outcome {
        let (stance, body) = (&senses.stance, &senses.body);
        self.presence = Presence::Standing;
        // A plain jump is not steered, since that would only take the body into the gap.
        let moved = stance.feet - crossing.start();
        if planar(moved, stance.up).length() > (AT_PLACE + 1.0) * body.radius
            || moved.dot(stance.up).abs() > body.jump_height + body.step_height
        {
            crossing.leave_to_script();
        } else if stance.is_on_floor
            && self.takes_a_look()
            // The script may have opened a door, or lowered a bridge.
            && let Some(way) = survey(crossing.ends, senses, world)
        {
            crossing.set_out(way, senses, actions);
        } else if crossing.time >= SCRIPT_TIME && !has_doubts {
            crossing.stage = Stage::AwaitingScript { has_doubts: true };
            self.lessons.note_doubt(crossing.link.way, senses.now);
            self.plan.is_outdated = true;
        }
        Outcome::Going
    }

    /// Steers a body that a script has thrown, and waits for one that a script carries.
    fn ride_along(
        &mut self,
        crossing: &Crossing,
        senses: &Senses,
        world: &mut impl Surroundings,
        actions: &mut Actions,
    ) -> Outcome {
        if !senses.stance.is_on_floor {
            actions.intent = flyer(senses).intent(crossing.exit, &senses.body);
            return Outcome::Going;
        }
        let has_stopped = self.progress.hindered.min(crossing.time) >= TAKEOFF_TIME;
        if crossing.is_at_exit(senses)
            || has_stopped && self.takes_a_look() && crossing.can_walk_to_exit(senses, world)
        {
            Outcome::Across
        } else if self.progress.stalled.min(crossing.time) >= PATIENCE {
            Outcome::Missed
        } else {
            Outcome::Going
        }
    }
}
