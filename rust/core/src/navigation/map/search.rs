//! Finds a route: first the nearest place to the goal that can be reached at all, by the islands, and
//! then the cheapest way there, by A* over the polygons.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use glam::Vec3;

use super::corridor::pull_taut;
use super::{Chart, LinkWay, Passage, Spot};
use crate::navigation::route::Waypoint;
use crate::navigation::surface::Edge;

/// A search that has used up its limits ends at the nearest place that it has found.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Limits {
    pub polygons: Option<usize>,
    pub distance: Option<f32>,
}

pub struct Quest<'a> {
    pub from: Vec3,
    pub goal: Vec3,
    pub limits: Limits,
    /// The links not to take.
    pub refused: &'a [LinkWay],
}

/// A point of a route that has yet to be made of waypoints.
#[derive(Clone, Copy)]
pub struct Stop {
    pub spot: Spot,
    /// The link that leads on from here.
    pub link: Option<LinkWay>,
}

#[derive(Clone, Copy)]
enum Step {
    Start,
    Over(Edge),
    By(Passage),
}

/// The cheapest way that is known into one polygon.
#[derive(Clone, Copy)]
struct Visit {
    entry: Spot,
    cost: f32,
    previous: usize,
    step: Step,
    is_closed: bool,
}

impl Chart<'_> {
    /// Returns a short way to the goal, or to the nearest place to it. It is empty if there is no mesh.
    pub(in crate::navigation) fn search(&self, quest: &Quest) -> Vec<Stop> {
        let Some(start) = self.nearest(quest.from, f32::MAX) else { return Vec::new() };
        let islands = self.islands_reached(start, quest);
        let end = self.nearest_where(quest.goal, f32::MAX, |island| islands.contains(&island));
        let end = end.unwrap_or(start);
        let (visits, last) = self.explore(start, end, quest);
        let end = if visits[last].entry.polygon == end.polygon { end } else { visits[last].entry };
        let back = std::iter::successors(Some(last), |&it| (it != 0).then(|| visits[it].previous));
        let mut chain: Vec<Visit> = back.map(|index| visits[index]).collect();
        chain.reverse();
        self.straighten(start, &chain, end)
    }

    /// Leaves out the stops that lie flat and straight between their neighbours.
    pub(in crate::navigation) fn waypoints(&self, stops: &[Stop]) -> Vec<Waypoint> {
        const STRAIGHT: f32 = 0.99999;
        let mut waypoints = Vec::<Waypoint>::new();
        for &Stop { spot: Spot { position, polygon }, link } in stops {
            if let [.., from, via] = waypoints[..] {
                let [a, b] = [via.position - from.position, position - via.position];
                if from.link.or(via.link).is_none()
                    && from.region == via.region
                    && from.normal.dot(via.normal) > STRAIGHT
                    && a.dot(b) > STRAIGHT * a.length() * b.length()
                {
                    waypoints.pop();
                }
            }
            let (normal, region) = (self.normal(polygon), self.key_of(polygon));
            waypoints.push(Waypoint { position, normal, region, link });
        }
        waypoints
    }

    fn may_take(&self, passage: &Passage, quest: &Quest) -> bool {
        self.admits(passage.terms)
            && self.admits(self.terms(passage.ends[1].polygon))
            && !quest.refused.contains(&passage.way)
    }

    fn islands_reached(&self, start: Spot, quest: &Quest) -> BTreeSet<usize> {
        let atlas = self.atlas;
        let passages = atlas.passages.iter().filter(|passage| self.may_take(passage, quest));
        let by_link: BTreeSet<(usize, usize)> =
            passages.map(|it| it.ends.map(|end| atlas.island_of(end.polygon)).into()).collect();
        let (mut reached, mut pending) = (BTreeSet::new(), vec![atlas.island_of(start.polygon)]);
        while let Some(island) = pending.pop() {
            if self.admits(self.terms(island)) && reached.insert(island) {
                for pairs in [&atlas.neighbours, &by_link] {
                    pending.extend(pairs.range((island, 0)..(island + 1, 0)).map(|pair| pair.1));
                }
            }
        }
        reached
    }

    /// Returns all that were visited, and the index of the one that came nearest to `end`.
    fn explore(&self, start: Spot, end: Spot, quest: &Quest) -> (Vec<Visit>, usize) {
        const UNSEEN: u32 = u32::MAX;
        let usable = self.atlas.pieces.iter().filter(|piece| self.admits(piece.terms));
        let cheapest = usable.map(|piece| piece.terms.travel_cost).fold(f32::MAX, f32::min);
        let left = |visit: &Visit| visit.entry.position.distance(end.position);
        let mut indices = vec![UNSEEN; self.atlas.polygon_count];
        indices[start.polygon] = 0;
        let mut visits = vec![Visit {
            entry: start,
            cost: 0.0,
            previous: 0,
            step: Step::Start,
            is_closed: false,
        }];
        // Numbers that are not negative are in the same order as their bits.
        let mut open = BinaryHeap::from([Reverse((0, 0))]);
        let (mut nearest, mut budget) = (0, quest.limits.polygons.unwrap_or(usize::MAX));
        while let Some(Reverse((_, index))) = open.pop() {
            if std::mem::replace(&mut visits[index].is_closed, true) {
                continue;
            }
            let here = visits[index];
            if here.entry.polygon == end.polygon {
                return (visits, index);
            }
            if left(&here) < left(&visits[nearest]) {
                nearest = index;
            }
            let distance = here.entry.position.distance(start.position);
            if budget == 0 || quest.limits.distance.is_some_and(|limit| distance > limit) {
                break;
            }
            budget -= 1;
            self.for_each_step(&here, end.position, quest, |step, entry, cost| {
                let visit = Visit { entry, cost, previous: index, step, is_closed: false };
                let slot = &mut indices[entry.polygon];
                match visits.get_mut(*slot as usize) {
                    Some(known) if known.is_closed || known.cost <= cost => return,
                    Some(known) => *known = visit,
                    None => {
                        *slot = visits.len() as u32;
                        visits.push(visit);
                    }
                }
                let estimate = (cost + left(&visit) * cheapest).max(0.0);
                open.push(Reverse((estimate.to_bits(), *slot as usize)));
            });
        }
        (visits, nearest)
    }

    /// Calls `each` with every way out of a polygon, the place that it leads to, and the cost so far.
    fn for_each_step(
        &self,
        &Visit { entry: here, cost, .. }: &Visit,
        goal: Vec3,
        quest: &Quest,
        mut each: impl FnMut(Step, Spot, f32),
    ) {
        let (piece, rate) = (self.key_of(here.polygon), self.terms(here.polygon).travel_cost);
        let cost_to = |point: Vec3| cost + here.position.distance(point) * rate;
        let toll = |to| if self.key_of(to) == piece { 0.0 } else { self.terms(to).enter_cost };
        for edge in self.edges(here.polygon) {
            let Some(polygon) = edge.beyond else { continue };
            let position = best_crossing(&edge, here.position, goal);
            each(Step::Over(edge), Spot { position, polygon }, cost_to(position) + toll(polygon));
        }
        for passage in self.atlas.passages_from(here.polygon) {
            if self.may_take(passage, quest) {
                let [entry, exit] = passage.ends.map(|end| self.place(end));
                let fare = passage.terms.enter_cost
                    + entry.position.distance(exit.position) * passage.terms.travel_cost;
                each(Step::By(*passage), exit, cost_to(entry.position) + fare + toll(exit.polygon));
            }
        }
    }

    /// Pulls each stretch of a chain of polygons taut. A stretch ends at a link, and where the cost
    /// of the ground changes, since the shortest way is no longer the cheapest across that.
    fn straighten(&self, mut start: Spot, chain: &[Visit], end: Spot) -> Vec<Stop> {
        let (mut stops, mut portals) = (Vec::new(), Vec::new());
        for visit in chain {
            let (last, link) = match visit.step {
                Step::Start => continue,
                Step::Over(edge) if self.costs_the_same(edge.polygon, visit.entry.polygon) => {
                    portals.push(edge);
                    continue;
                }
                Step::Over(_) => (visit.entry, None),
                Step::By(passage) => (self.place(passage.ends[0]), Some(passage.way)),
            };
            let taut = pull_taut(self, start, std::mem::take(&mut portals), last.position);
            stops.extend(taut.into_iter().map(|spot| Stop { spot, link: None }));
            stops.extend(link.map(|_| Stop { spot: last, link }));
            start = visit.entry;
        }
        let taut = pull_taut(self, start, portals, end.position);
        stops.extend(taut.into_iter().chain([end]).map(|spot| Stop { spot, link: None }));
        stops
    }

    pub(super) fn costs_the_same(&self, from: usize, to: usize) -> bool {
        let (old, new) = (self.terms(from), self.terms(to));
        self.key_of(from) == self.key_of(to)
            || (old.travel_cost == new.travel_cost && new.enter_cost == 0.0)
    }
}

/// Returns the point of `edge` by which the way from `from` to `to` is shortest.
fn best_crossing(edge: &Edge, from: Vec3, to: Vec3) -> Vec3 {
    let along = edge.left - edge.right;
    let [(near, near_off), (far, far_off)] = [from, to].map(|point| {
        let fraction = (point - edge.right).dot(along) / along.length_squared();
        (fraction, point.distance(edge.right + along * fraction))
    });
    let fraction = near + (far - near) * near_off / (near_off + far_off).max(f32::MIN_POSITIVE);
    edge.right + along * if fraction.is_nan() { 0.0 } else { fraction.clamp(0.0, 1.0) }
}
