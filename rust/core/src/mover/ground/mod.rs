//! One substep on a floor.
//!
//! Walls push the body sideways only, and floors set its height only. So a body at rest never
//! creeps, and a steep slope is never climbed.
//!
//! Stairs need no casts up, forward and down. The edge of a step is one more contact that holds the
//! body up, and a round foot rolls over it in a few ticks. `steps` judges an edge that is met at a
//! steep angle, and `floor` one that is met at a walkable one.

mod constraints;
mod floor;
mod roll;
mod same_face;
mod search;

use glam::Vec3;

pub use search::{FloorResult, find_floor};

use super::air::{self, AirMode};
use super::character::Character;
use super::context::MoveContext;
use super::report::{Collision, SurfaceKind};
use super::steps::step_between;
use super::tolerances::MAX_WEDGE_DIP;
use crate::motion::{Floor, Footing};
use crate::world::{Collider, World};

/// A floor, with its collider if that has been identified.
#[derive(Clone, Copy)]
pub struct Ground {
    pub floor: Floor,
    pub collider: Option<Collider>,
}

/// How far the body may step up, and snap down, in one substep.
#[derive(Clone, Copy)]
pub struct StepLimits {
    pub up: f32,
    pub down: f32,
}

/// Makes the current substep, which is perpendicular to up, along the floor `last`. Returns the
/// new centre, and the floor there if there is one.
pub fn substep(
    cx: &mut MoveContext<impl World>,
    from: Vec3,
    last: &Ground,
) -> (Vec3, Option<Ground>) {
    /// Shares of the displacement and of the step height. A substep with no room may fit when it
    /// climbs no step, or when it is shorter, and then the rest of its length is lost.
    const ATTEMPTS: [(f32, f32); 3] = [(1.0, 1.0), (1.0, 0.0), (0.25, 0.0)];
    let displacement = along_slope(cx.character(), cx.query.displacement(), last.floor.normal);
    if last.floor.footing == Footing::Wedge {
        return follow_crease(cx, from, displacement);
    }
    if let Some(lift) = roll::expected_lift(cx.character(), &last.floor, from, displacement)
        && let Some((centre, ground)) = roll_over_edge(cx, from, displacement, lift, last)
    {
        return (centre, Some(ground));
    }
    // The move is saved only once an attempt has left the face. Most substeps never do, and have
    // nothing to take back.
    let mut before = None;
    for (length_share, step_share) in ATTEMPTS {
        before.iter().for_each(|before| cx.roll_back(before));
        cx.query.set_displacement(displacement * length_share);
        cx.query.gather_unvalidated(from + cx.query.displacement());
        if let Some((centre, ground)) = same_face::continue_on_face(cx, last) {
            return (centre, Some(ground));
        }
        before.get_or_insert_with(|| cx.save());
        match settle(cx, from, last, step_share) {
            FloorResult::Grounded(centre, ground) => return (centre, Some(ground)),
            FloorResult::Airborne(centre) => return (centre, None),
            FloorResult::Stuck => {}
        }
    }
    cx.query.set_displacement(displacement);
    air::resolve_stuck(cx, from, AirMode::CanLand)
}

/// Makes a substep that is aimed `lift` higher. Unless it ends on a floor, it is taken back.
fn roll_over_edge(
    cx: &mut MoveContext<impl World>,
    from: Vec3,
    displacement: Vec3,
    lift: Vec3,
    last: &Ground,
) -> Option<(Vec3, Ground)> {
    let before = cx.save();
    cx.query.set_displacement(displacement);
    cx.query.gather_unvalidated(from + displacement + lift);
    if let FloorResult::Grounded(centre, ground) = settle(cx, from, last, 1.0) {
        return Some((centre, ground));
    }
    cx.roll_back(&before);
    None
}

/// Finds the floor among the contacts at the substep's target, within a share of the step height.
fn settle(
    cx: &mut MoveContext<impl World>,
    from: Vec3,
    last: &Ground,
    step_share: f32,
) -> FloorResult {
    cx.query.set_last_floor(last.floor, last.collider);
    cx.query.validate();
    let character = cx.character();
    let step_height = character.settings().step_height(character.shape());
    let limits = StepLimits { up: step_height * step_share, down: character.snap_length() };
    let result = find_floor(cx, last, limits);
    if let FloorResult::Grounded(centre, ground) = &result {
        report_step_lift(cx, &last.floor, &ground.floor, centre - from);
    }
    result
}

/// Lifts a level displacement straight up onto a slope, which keeps its heading as seen from above.
/// At constant speed its length is kept. Otherwise uphill is shortened as a slide would shorten it,
/// and downhill keeps its level length.
pub fn along_slope(character: &Character, level: Vec3, normal: Vec3) -> Vec3 {
    let up = character.up();
    let mut along = level - up * (level.dot(normal) / normal.dot(up));
    // The length of a tiny vector underflows to zero.
    if along != level && along.length() > 0.0 {
        let cos = level.length() / along.length();
        let is_uphill = along.dot(up) > 0.0;
        along *= match (character.settings().floor_constant_speed, is_uphill) {
            (true, _) => cos,
            (false, true) => cos * cos,
            (false, false) => 1.0,
        };
    }
    along
}

/// Between steep faces the body slides as in the air. It aims a little downward to stay in a
/// crease that falls away, but only while it moves: at rest that would make it creep.
fn follow_crease(
    cx: &mut MoveContext<impl World>,
    from: Vec3,
    displacement: Vec3,
) -> (Vec3, Option<Ground>) {
    let dip = (displacement.length() * 0.5).min(MAX_WEDGE_DIP);
    cx.query.set_displacement(displacement - cx.up() * dip);
    air::substep(cx, from, AirMode::CanLand)
}

/// On stairs, reports the height gained beyond what the slope of `last` explains.
fn report_step_lift(cx: &mut MoveContext<impl World>, last: &Floor, next: &Floor, moved: Vec3) {
    let is_on_edge = last.footing == Footing::Edge || next.footing == Footing::Edge;
    if is_on_edge || step_between(last, next, cx.up()) != 0.0 {
        cx.report.step_lift += moved.dot(last.normal) / last.normal.dot(cx.up());
    }
}

fn report_floor(cx: &mut MoveContext<impl World>, ground: &Ground) {
    cx.report.add_collision(Collision {
        collider: ground.collider,
        point: ground.floor.point,
        normal: ground.floor.normal,
        side: SurfaceKind::Floor,
        // A floor that is walked on was touched all along, and one that is landed on ends the move.
        time: cx.progress.substeps_done() + f32::from(!cx.query.began_on_floor()),
    });
}
