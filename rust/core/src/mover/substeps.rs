//! Splits a move into substeps: along a floor, through the air, or round a turn.

use glam::{Quat, Vec3};

use super::MoveRequest;
use super::air::{self, AirMode};
use super::brink::Brink;
use super::contacts::safe_cast_fraction;
use super::context::MoveContext;
use super::crest::SubstepStart;
use super::depenetrate::depenetrate;
use super::ground::{self, Ground};
use super::steps::step_between;
use super::tolerances::{
    CONTACT_TOLERANCE, MAX_SUBSTEPS, MIN_CLIMB_SPEED, MIN_STEP_HEIGHT, SUBSTEPS_PER_CAST,
};
use crate::math::{arc, direction, planar};
use crate::motion::Floor;
use crate::world::World;

/// Where a move ended.
pub struct MoveEnd {
    pub centre: Vec3,
    pub ground: Option<Ground>,
    /// The downward speed with which the body landed, or zero.
    pub impact_speed: f32,
}

impl MoveEnd {
    pub fn airborne(centre: Vec3) -> Self {
        Self { centre, ground: None, impact_speed: 0.0 }
    }
}

/// Moves along the floor, and on through the air if the floor ends. If the body slips, `gravity`
/// takes it down a floor that is steeper than the slide angle.
pub fn walk(
    cx: &mut MoveContext<impl World>,
    start: Vec3,
    mut ground: Ground,
    gravity: f32,
    request: &MoveRequest,
) -> MoveEnd {
    let (gravity_up, delta) = (cx.up(), cx.character().delta());
    cx.progress.set_velocity(planar(cx.progress.velocity(), gravity_up));
    let slip = slip_velocity(cx, &ground.floor, if request.slips { gravity } else { 0.0 });
    cx.progress.begin((cx.progress.velocity() + level_slip(cx, slip)) * delta);

    let (mut centre, mut stepped) = (start, 0.0);
    let is_grounded = loop {
        if cx.character().is_surface_aligned() {
            change_up(cx, ground.floor.normal);
        }
        cx.begin_substep();
        let brink =
            request.stops_at_ledges.then(|| Brink::guard(cx, centre, &ground.floor)).flatten();
        let began = SubstepStart::new(cx, centre, &ground.floor);
        let next;
        (centre, next) = match brink {
            Some(brink) => brink.substep(cx, centre, &ground),
            None => ground::substep(cx, centre, &ground),
        };
        if let Some(began) = began.filter(|it| it.floor_fell_away(centre, next.as_ref(), gravity)) {
            let from = began.take_off(cx);
            centre = air::substep(cx, from, AirMode::CannotLand).0;
            break false;
        }
        let Some(next) = next else { break false };
        stepped += step_between(&ground.floor, &next.floor, cx.up());
        ground = next;
        if !cx.end_substep() {
            break true;
        }
    };
    change_up(cx, gravity_up);
    if stepped.abs() > MIN_STEP_HEIGHT {
        cx.report.outcome.stepped = Some(stepped);
    }

    if is_grounded {
        // A slip that something has stopped does not build up.
        ground.floor.slip = direction(slip).map_or(0.0, |downhill| {
            slip.length().min((centre - start).dot(downhill) / delta * 2.0).max(0.0)
        });
        return MoveEnd { centre, ground: Some(ground), impact_speed: 0.0 };
    }
    cx.progress.set_velocity(cx.progress.velocity() + slip);
    while cx.end_substep() {
        cx.begin_substep();
        centre = air::substep(cx, centre, AirMode::CannotLand).0;
    }
    MoveEnd::airborne(centre)
}

/// Moves through the air under gravity, until the move is over or the body lands.
pub fn fly(
    cx: &mut MoveContext<impl World>,
    mut centre: Vec3,
    request: &MoveRequest,
    mode: AirMode,
) -> MoveEnd {
    apply_half_gravity(cx, request);
    cx.progress.begin(cx.progress.velocity() * cx.character().delta());
    loop {
        centre = skip_empty_air(cx, centre);
        cx.begin_substep();
        let impact_speed = (-cx.progress.velocity().dot(cx.up())).max(0.0);
        let ground;
        (centre, ground) = air::substep(cx, centre, mode);
        if ground.is_some() {
            return MoveEnd { centre, ground, impact_speed };
        }
        if !cx.end_substep() {
            apply_half_gravity(cx, request);
            return MoveEnd::airborne(centre);
        }
    }
}

/// Turns the shape from the rotation `from` to its own, and returns its new centre. A turn that
/// swings it further than a substep is made in stages, with a depenetration after each.
pub fn turn(cx: &mut MoveContext<impl World>, from: Quat, start: Vec3) -> Vec3 {
    let character = cx.character();
    let (shape, to, margin) = (character.shape(), character.rotation(), character.margin());
    // Most turns are far too small to be worth measuring.
    if (shape.height + shape.width) * (from - to).length() < character.max_substep() {
        return start;
    }
    let stages = (shape.swing(from, to) / character.max_substep()).ceil().min(MAX_SUBSTEPS);
    let mut centre = start;
    if stages > 1.0 {
        for stage in 1..=stages as u32 {
            cx.query.character_mut().set_rotation(from.slerp(to, stage as f32 / stages));
            let overlap;
            (centre, overlap) = depenetrate(&mut cx.query, centre);
            if overlap > margin + CONTACT_TOLERANCE {
                cx.report.overlap = overlap - margin;
                centre = start;
                break;
            }
        }
        cx.query.character_mut().set_rotation(to);
    }
    centre
}

/// Changes up in the middle of a move, and turns the velocity and the rest of the move with it.
fn change_up(cx: &mut MoveContext<impl World>, up: Vec3) {
    if up != cx.up() {
        cx.progress.rotate(arc(cx.up(), up, Vec3::X));
        cx.query.character_mut().set_up(up);
    }
}

/// Returns the velocity down a floor that is steeper than the slide angle.
fn slip_velocity(cx: &MoveContext<impl World>, floor: &Floor, gravity: f32) -> Vec3 {
    let (character, up) = (cx.character(), cx.up());
    let downhill = planar(-up, floor.normal);
    let grips = character.is_surface_aligned()
        || gravity == 0.0
        || character.settings().floor_slide_angle.admits(floor.normal, up)
        || cx.progress.velocity().dot(downhill) < -MIN_CLIMB_SPEED;
    if grips {
        Vec3::ZERO
    } else {
        downhill.normalize_or_zero() * floor.slip + downhill * (gravity * character.delta())
    }
}

/// Returns the level velocity that becomes `slip` on the slope. At constant speed a substep is
/// shortened by the slope, which this allows for.
fn level_slip(cx: &MoveContext<impl World>, slip: Vec3) -> Vec3 {
    let level = planar(slip, cx.up());
    if cx.character().settings().floor_constant_speed && slip != Vec3::ZERO {
        level.normalize_or_zero() * slip.length()
    } else {
        level
    }
}

/// Half of gravity before the move and half after it make the same arc at any tick rate.
fn apply_half_gravity(cx: &mut MoveContext<impl World>, request: &MoveRequest) {
    let (character, velocity) = (cx.query.character(), cx.progress.velocity());
    let to_terminal_speed = (request.max_fall_speed + velocity.dot(character.up())).max(0.0);
    let gain = (0.5 * request.gravity * character.delta()).min(to_terminal_speed);
    cx.progress.set_velocity(character.settings().unlocked(velocity - character.up() * gain));
}

/// Covers the clear part of a very long move with one shape cast, and returns the new centre.
fn skip_empty_air(cx: &mut MoveContext<impl World>, centre: Vec3) -> Vec3 {
    let remaining = cx.progress.remaining();
    if remaining.length() < SUBSTEPS_PER_CAST * cx.character().max_substep()
        || !cx.query.found_nothing_at(centre)
    {
        return centre;
    }
    let skipped = remaining * safe_cast_fraction(&mut cx.query, centre, remaining);
    cx.progress.consume(skipped);
    centre + skipped
}
