//! `stop_at_ledges`: keeps a walking body from going over a drop, and slides it along the brink.
//!
//! The body's centre stays over the ground, whatever its shape. Rays straight down find that ground. A
//! substep that would end over a drop is cut short by bisection. A second bisection, of the heading,
//! then finds the way that the brink runs. That needs no edge from the engine, so it works on any
//! collider and under any up.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec3};

use super::context::MoveContext;
use super::ground::{self, Ground};
use super::tolerances::STEP_ALLOWANCE;
use crate::math::{direction, planar};
use crate::motion::Floor;
use crate::world::World;

/// They find the brink to a thousandth of a substep, and its heading to a tenth of a degree.
const BISECTIONS: usize = 10;
/// The body stops this share of its radius short of the brink, so that rounding does not put it over.
const INSET: f32 = 0.002;
/// A gap that is narrower than this share of the body's radius is a crack, and no drop.
const CRACK: f32 = 0.5;

/// The ground under the body as a substep begins.
pub struct Brink {
    point: Vec3,
    normal: Vec3,
    heading: Vec3,
    /// False if the body's centre is over a drop already, as after a landing on an edge.
    is_over_ground: bool,
}

impl Brink {
    /// Shortens and turns the substep from `centre`, so that it ends over the ground. Returns `None`
    /// for a body that stands still, or that walks round edges and so cannot fall off one.
    pub fn guard(cx: &mut MoveContext<impl World>, centre: Vec3, floor: &Floor) -> Option<Self> {
        let (character, step) = (cx.character(), cx.query.displacement());
        if character.is_surface_aligned() && character.settings().surface_max_turn >= FRAC_PI_2 {
            return None;
        }
        let (point, normal, heading) = (floor.point, floor.normal, direction(step)?);
        let mut brink = Self { point, normal, heading, is_over_ground: true };
        brink.is_over_ground = brink.descend_to(cx, centre) || brink.is_crack(cx, centre);
        if brink.has_ground(cx, centre + step) {
            return Some(brink);
        }
        let (free, outward) = if brink.is_over_ground {
            let free = bisect(|share| brink.has_ground(cx, centre + step * share));
            (free, brink.outward(cx, centre + step * free, step.length()))
        } else {
            (0.0, direction(planar(centre - floor.point, cx.up())).unwrap_or(heading))
        };
        let clip = |it: Vec3| it - outward * it.dot(outward).max(0.0);
        let inset = INSET * cx.character().shape().radius + 2.0 * cx.character().noise();
        let inset = if brink.is_over_ground { outward * inset } else { Vec3::ZERO };
        cx.query.set_displacement(step * free + clip(step * (1.0 - free)) - inset);
        cx.progress.begin(clip(cx.progress.remaining()));
        cx.progress.set_velocity(clip(cx.progress.velocity()));
        Some(brink)
    }

    /// As `ground::substep`. A wall may turn the substep over the drop, and then the body stands still.
    pub fn substep(
        &self,
        cx: &mut MoveContext<impl World>,
        from: Vec3,
        last: &Ground,
    ) -> (Vec3, Option<Ground>) {
        let before = cx.save();
        let (centre, next) = ground::substep(cx, from, last);
        let is_safe =
            if self.is_over_ground { self.has_ground(cx, centre) } else { next.is_some() };
        if is_safe {
            return (centre, next);
        }
        cx.roll_back(&before);
        cx.progress.stop();
        cx.query.set_displacement(Vec3::ZERO);
        ground::substep(cx, from, last)
    }

    /// Takes the ground under `centre` as the level that drops are measured from, and returns whether there
    /// is any. On stairs, the floor may be the edge of a step that is two treads behind the centre. So the
    /// treads are followed down from there.
    fn descend_to(&mut self, cx: &mut MoveContext<impl World>, centre: Vec3) -> bool {
        let to_floor = planar(self.point - centre, cx.up());
        let ways: [&[f32]; 2] = [&[0.0], &[0.75, 0.5, 0.25, 0.0]];
        ways.into_iter().any(|shares| {
            shares.iter().all(|&share| {
                let ground = self.ground_at(cx, centre + to_floor * share);
                ground
                    .inspect(|&(point, normal)| (self.point, self.normal) = (point, normal))
                    .is_some()
            })
        })
    }

    /// Returns the level direction that points over the brink at `centre`. It is the body's heading if
    /// there is no one side to slide to, as in a corner.
    fn outward(&self, cx: &mut MoveContext<impl World>, centre: Vec3, length: f32) -> Vec3 {
        let (up, reach) = (cx.up(), length.max(0.5 * cx.character().max_substep()));
        let turned = |angle: f32| Quat::from_axis_angle(up, angle) * self.heading;
        let mut is_open = |angle: f32| self.has_ground(cx, centre + turned(angle) * reach);
        let side = match (is_open(FRAC_PI_2), is_open(-FRAC_PI_2)) {
            (true, false) => FRAC_PI_2,
            (false, true) => -FRAC_PI_2,
            _ => return self.heading,
        };
        turned(-side * bisect(|share| is_open(side * (1.0 - share))))
    }

    fn has_ground(&self, cx: &mut MoveContext<impl World>, centre: Vec3) -> bool {
        self.ground_at(cx, centre).is_some() || self.is_crack(cx, centre)
    }

    /// Whether there is ground close by on two opposite sides of `centre`.
    fn is_crack(&self, cx: &mut MoveContext<impl World>, centre: Vec3) -> bool {
        let width = CRACK * cx.character().shape().radius;
        [self.heading, self.heading.cross(cx.up())].into_iter().any(|way| {
            [width, -width].into_iter().all(|it| self.ground_at(cx, centre + way * it).is_some())
        })
    }

    /// Returns the point and the normal of the ground under `centre`, unless it is too far down or too
    /// steep to step onto. A steep face that rises from the floor is a wall, which the mover deals with.
    fn ground_at(&self, cx: &mut MoveContext<impl World>, centre: Vec3) -> Option<(Vec3, Vec3)> {
        let (character, up) = (cx.character(), cx.up());
        let level = (centre - self.point).dot(self.normal) / self.normal.dot(up);
        let step = character.settings().step_height(character.shape()).max(character.max_substep());
        let hit = cx.query.ray_down(centre, level + step + STEP_ALLOWANCE)?;
        if cx.character().is_walkable(hit.normal) {
            return Some((hit.point, hit.normal));
        }
        (hit.point.distance(centre) < level).then_some((self.point, self.normal))
    }
}

/// Returns the greatest share, from 0 to 1, for which `holds` is true. It has to be true at 0.
fn bisect(mut holds: impl FnMut(f32) -> bool) -> f32 {
    let (mut good, mut bad) = (0f32, 1f32);
    for _ in 0..BISECTIONS {
        let middle = good.midpoint(bad);
        if holds(middle) { good = middle } else { bad = middle }
    }
    good
}
