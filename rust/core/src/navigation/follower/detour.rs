//! Finds a way round things that stand on the mesh.
//!
//! A polygon may be far larger than a crate, so the search over polygons cannot do this. This one
//! takes short steps over the mesh in eight directions, and keeps the best way into each cell of a
//! lattice. A step slides along any border, so it finds its way through a door that is narrower.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};
use std::f32::consts::TAU;

use glam::{Quat, Vec3};

use super::{Other, Senses};
use crate::math::{direction, planar};
use crate::navigation::map::{Spot, Stop};
use crate::navigation::{Route, Waypoint};

/// A route is blocked where it is this many radii of the body inside a disc, and a detour keeps as far
/// outside. So a body that follows a detour loosely does not find it blocked.
const MARGIN: f32 = 0.15;
/// How far along the route it looks for the start of a blockage, and for its end.
const HORIZON: f32 = 5.0;
pub const MAX_BLOCKAGE: f32 = 25.0;
/// A detour joins the route this far behind what is in the way, so that it need not turn sharply.
pub const CLEAR_RUN: f32 = 2.0;
/// The length of a step, in radii of the body. It is too short to pass over a row of bumps.
const STEP: f32 = 1.25;
/// The directions of a step.
const WAYS: u8 = 8;
/// A body that can reach no more cells than this is in a slot that it only just fits. It looks for the way
/// out in `FINE_WAYS` directions, and keeps only the share `SQUEEZE` of its distance from the sides.
const SLOT_CELLS: usize = 4;
const FINE_WAYS: u8 = 32;
const SQUEEZE: f32 = 0.8;
/// The side of a cell, in steps. Under 1/√2, every step leaves its cell.
const CELL: f32 = 0.7;
/// The search gives up after this many cells, which is about 150 m² for a body of the usual size.
const MAX_CELLS: usize = 1200;
/// Over 1, the search heads for its goal before it tries the sides. Its way is straightened afterwards.
const GREED: f32 = 1.5;

/// If the goal cannot be reached, a walk is worth making for this share of its length in nearness.
const TOIL: f32 = 0.25;

/// The ground on which the body's feet cannot be.
#[derive(Clone, Copy, Debug)]
pub struct Disc {
    pub centre: Vec3,
    pub radius: f32,
    /// The id of the obstacle or agent that it is a part of. All that has been bumped into has none.
    pub thing: Option<u64>,
}

pub struct Blockage {
    /// The first point of the route that is blocked.
    pub place: Vec3,
    /// How far along the route it is clear again, unless it is blocked to the end of its leg.
    pub clear_at: Option<f32>,
}

impl Disc {
    /// Whether the body is up against it.
    pub fn is_at_hand(&self, senses: &Senses) -> bool {
        senses.distance_to(self.centre) < self.radius + senses.body.radius
    }

    /// The part of it that blocks a route.
    pub fn core(&self, senses: &Senses) -> Self {
        Self { radius: self.radius - MARGIN * senses.body.radius, ..*self }
    }

    /// Returns `None` for one who is far over or under the mesh.
    pub fn under(other: &Other, senses: &Senses) -> Option<Self> {
        let radius = other.radius + senses.manner.spacing;
        let ground =
            senses.chart.nearest(other.feet, radius + other.height.max(senses.body.height))?;
        let normal = senses.chart.normal(ground.polygon);
        Some(Self {
            centre: ground.position + planar(other.feet - ground.position, normal),
            radius,
            thing: Some(other.id),
        })
    }
}

fn is_inside(discs: &[Disc], point: Vec3, margin: f32) -> bool {
    discs.iter().any(|disc| {
        let radius = disc.radius + margin;
        disc.centre.distance_squared(point) < radius * radius
    })
}

/// Returns where the route next leads through any of the discs.
pub fn find_blockage(route: &Route, discs: &[Disc], senses: &Senses) -> Option<Blockage> {
    if discs.is_empty() {
        return None;
    }
    let (size, margin) = (senses.size(), MARGIN * senses.body.radius);
    let (step, left) = (0.5 * senses.body.radius, route.left_of_leg());
    let samples = |from: f32, range: f32| {
        let count = (range.min(left - from) / step).ceil() as u16;
        (1..=count).map(move |index| (from + f32::from(index) * step).min(left))
    };
    let is_at = |distance: f32, margin: f32| is_inside(discs, route.point_ahead(distance), margin);
    let first = samples(0.0, HORIZON * size).find(|&distance| is_at(distance, -margin))?;
    // An outline is hollow, so the route is not clear until it has come out at the other side.
    let place = route.point_ahead(first);
    let thing = discs.iter().find(|&&disc| is_inside(&[disc], place, -margin))?.thing;
    let parts: Vec<_> = discs.iter().copied().filter(|disc| disc.thing == thing).collect();
    let is_in_thing = |distance: &f32| is_inside(&parts, route.point_ahead(*distance), -margin);
    let mut last = samples(first, MAX_BLOCKAGE * size).rfind(is_in_thing).unwrap_or(first);
    let mut clear_at = None;
    for distance in samples(last, MAX_BLOCKAGE * size) {
        if is_at(distance, -margin) {
            (last, clear_at) = (distance, None);
        } else if distance - last > CLEAR_RUN * size && clear_at.is_some() {
            break;
        } else if !is_at(distance, margin) {
            clear_at = Some(distance);
        }
    }
    Some(Blockage { place, clear_at })
}

/// Returns a way from the feet toward `goal` that keeps out of the discs, and whether it gets there.
/// If it does not, it ends at the nearest place that is worth the walk.
pub fn find_detour(goal: Vec3, discs: &[Disc], senses: &Senses) -> (Vec<Waypoint>, bool) {
    let Some(start) = senses.chart.nearest(senses.stance.feet, senses.body.height) else {
        return (Vec::new(), false);
    };
    let radius = senses.body.radius;
    let mut ground = Ground::new(start, discs, senses);
    let mut found = ground.explore(start, goal, WAYS);
    let is_by_bump = || discs.iter().any(|disc| disc.thing.is_none() && disc.is_at_hand(senses));
    if !found.has_arrived && found.cells <= SLOT_CELLS && is_by_bump() {
        let sides = ground.discs.iter_mut().filter(|disc| disc.thing.is_none());
        sides.for_each(|disc| disc.radius = disc.radius.min(SQUEEZE * radius));
        found = Some(ground.explore(start, goal, FINE_WAYS))
            .filter(|it| it.has_arrived)
            .unwrap_or(found);
    }
    let Found { spots, has_arrived, .. } = found;
    let stops: Vec<_> = ground.straighten(&spots).map(|spot| Stop { spot, link: None }).collect();
    let mut waypoints = senses.chart.waypoints(&stops);
    super::planning::turn_right_way_up(&mut waypoints, senses.stance.up);
    (waypoints, has_arrived)
}

/// Whether a detour could lead from one place to another.
pub fn is_way_between(start: Spot, goal: Vec3, discs: &[Disc], senses: &Senses) -> bool {
    Ground::new(start, discs, senses).explore(start, goal, WAYS).has_arrived
}

struct Ground<'a> {
    senses: &'a Senses<'a>,
    discs: Vec<Disc>,
    step: f32,
}

struct Found {
    spots: Vec<Spot>,
    has_arrived: bool,
    /// How many cells were reached.
    cells: usize,
}

impl<'a> Ground<'a> {
    fn new(start: Spot, discs: &[Disc], senses: &'a Senses<'a>) -> Self {
        let radius = senses.body.radius;
        // A disc that the body is inside already is shrunk, so that it can walk out along its rim.
        let grow = |disc: &Disc| {
            let inside = disc.centre.distance(start.position) * (1.0 - f32::EPSILON.sqrt());
            Disc { radius: (disc.radius + MARGIN * radius).min(inside), ..*disc }
        };
        let smallest = discs.iter().map(|disc| disc.radius).fold(f32::MAX, f32::min);
        // Round a large obstacle, short steps would use up the cells.
        let step = (smallest / 3.0).clamp(STEP * radius, 4.0 * STEP * radius);
        Self { senses, discs: discs.iter().map(grow).collect(), step }
    }

    fn go(&self, from: Spot, by: Vec3) -> Option<Spot> {
        let spot = self.senses.chart.slide(from, by);
        (!is_inside(&self.discs, spot.position, 0.0)).then_some(spot)
    }

    fn explore(&self, start: Spot, goal: Vec3, ways: u8) -> Found {
        let toward = |spot: Spot| {
            let normal = self.senses.chart.normal(spot.polygon);
            let ahead = direction(planar(goal - spot.position, normal));
            (ahead.unwrap_or_else(|| normal.any_orthonormal_vector()), normal)
        };
        // The lattice is laid along the way to the goal, so that it turns with the level.
        let (ahead, up) = toward(start);
        let cell = |point: Vec3| {
            let along = |axis: Vec3| (point - start.position).dot(axis) / (CELL * self.step);
            [ahead, up, ahead.cross(up)].map(|axis| along(axis).round() as i32)
        };
        // Each has a spot, the length of the way to it, and the index of the one before.
        let mut nodes = vec![(start, 0.0, 0)];
        let (mut open, mut closed) = (BinaryHeap::from([Reverse((0, 0))]), HashSet::new());
        let (mut nearest, mut has_arrived) = ((f32::MAX, 0), false);
        while let Some(Reverse((_, index))) = open.pop() {
            let (spot, length, _) = nodes[index];
            if !closed.insert(cell(spot.position)) {
                continue;
            }
            let left = spot.position.distance(goal);
            has_arrived = left <= self.step;
            if has_arrived || left + TOIL * length < nearest.0 {
                nearest = (left + TOIL * length, index);
            }
            if has_arrived || closed.len() > MAX_CELLS {
                break;
            }
            let (ahead, normal) = toward(spot);
            let turn = Quat::from_axis_angle(normal, TAU / f32::from(ways));
            for way in std::iter::successors(Some(ahead), |&way| Some(turn * way)).take(ways.into())
            {
                let next = self.go(spot, way * self.step);
                let Some(next) = next.filter(|it| !closed.contains(&cell(it.position))) else {
                    continue;
                };
                let estimate = length + self.step + GREED * next.position.distance(goal);
                open.push(Reverse((estimate.to_bits(), nodes.len())));
                nodes.push((next, length + self.step, index));
            }
        }
        let back = std::iter::successors(Some(nearest.1), |&it| (it != 0).then(|| nodes[it].2));
        let mut spots: Vec<_> = back.map(|index| nodes[index].0).collect();
        spots.reverse();
        Found { spots, has_arrived, cells: closed.len() }
    }

    /// Replaces each stretch of the way with a straight one, for as far as that is clear.
    fn straighten(&self, spots: &[Spot]) -> impl Iterator<Item = Spot> {
        let (mut straight, mut from) = (vec![spots[0]], 0);
        while from + 1 < spots.len() {
            let lines = (from + 2..spots.len())
                .map_while(|to| Some((to, self.line(spots[from], spots[to])?)));
            let (to, line) = lines.last().unwrap_or((from + 1, Vec::new()));
            straight.extend(line.into_iter().chain([spots[to]]));
            from = to;
        }
        straight.into_iter()
    }

    /// Returns the spots between two others, if the straight way is clear.
    fn line(&self, from: Spot, to: Spot) -> Option<Vec<Spot>> {
        /// A step that gains less than this share of its length has been turned by a border.
        const STRAIGHT: f32 = 0.95;
        let (mut spots, mut here, step) = (Vec::new(), from, 0.5 * self.step);
        while here.position.distance(to.position) > step {
            let left = to.position - here.position;
            here = self.go(here, left.normalize() * step)?;
            if left.length() - here.position.distance(to.position) < STRAIGHT * step {
                return None;
            }
            spots.push(here);
        }
        Some(spots)
    }
}
