//! Remembers the things that the body has found no way round, and says where a route meets them.

use glam::Vec3;

use super::Senses;
use super::detour::{Disc, is_way_between};
use crate::math::Pose;
use crate::navigation::map::Stop;
use crate::navigation::triangle::closest_fraction;

/// What is this near to the place where it was stopped is a part of the same barrier.
const RANGE: f32 = 2.0;

/// Each has the time at which it was met.
#[derive(Default)]
pub struct Barriers(Vec<(f64, Disc)>);

impl Barriers {
    /// Notes those of `discs` that are round `place`, and all that join on to them, as a queue does to the
    /// door that it waits at. Returns whether that place is news.
    pub fn note(&mut self, place: Vec3, discs: &[Disc], senses: &Senses) -> bool {
        let range = RANGE * senses.size();
        let is_near = |disc: &Disc| disc.centre.distance(place) < disc.radius + range;
        let joins = |a: &Disc, b: &Disc| a.centre.distance(b.centre) < a.radius + b.radius;
        let (mut parts, mut rest): (Vec<Disc>, Vec<Disc>) =
            discs.iter().partition(|it| is_near(it));
        let mut index = 0;
        while let Some(&part) = parts.get(index) {
            parts.extend(rest.extract_if(.., |disc| joins(disc, &part)));
            index += 1;
        }
        let is_new = !self.0.iter().any(|(_, known)| is_near(known));
        self.0.retain(|(_, known)| !is_near(known) && !parts.iter().any(|it| joins(it, known)));
        self.0.extend(parts.into_iter().map(|disc| (senses.now, disc)));
        is_new
    }

    pub fn forget_before(&mut self, time: f64) {
        self.0.retain(|(met, _)| *met > time);
    }

    pub fn change_space(&mut self, old: &Pose) {
        self.0.iter_mut().for_each(|(_, disc)| disc.centre = old.place(disc.centre));
    }

    /// Returns the polygons on either side of the edge that a search should leave out, if the route
    /// meets a barrier. A polygon may reach far to either side of a barrier, so only an edge is closed.
    /// It is the one that reaches least far, since a long edge may be on the way back out too.
    pub fn edge_to_close(&self, stops: &[Stop], senses: &Senses) -> Option<[usize; 2]> {
        let edges = |first: usize| {
            let pairs = stops[first..].array_windows().map(|it| it.map(|stop| stop.spot.polygon));
            pairs.filter(|[from, to]| from != to)
        };
        let off = |point: Vec3| {
            self.0.iter().map(|(_, disc)| disc.centre.distance(point)).fold(f32::MAX, f32::min)
        };
        let reach = |edge: [usize; 2]| {
            senses.chart.edge_between(edge).map_or(f32::MAX, |it| off(it.left).max(off(it.right)))
        };
        let blocked = stops.array_windows().enumerate().filter(|(_, it)| self.is_on(it, senses));
        let next = blocked.filter_map(|(index, _)| edges(index).next().or(edges(0).next_back()));
        next.min_by(|a, b| reach(*a).total_cmp(&reach(*b)))
    }

    /// Whether there is a short way round every barrier that a route meets.
    pub fn can_be_passed(&self, stops: &[Stop], senses: &Senses) -> bool {
        let discs: Vec<_> = self.0.iter().map(|(_, disc)| *disc).collect();
        let is_met =
            |a: &Stop, b: &Stop| [[*a, *b], [*b, *a]].iter().any(|it| self.is_on(it, senses));
        stops.chunk_by(is_met).all(|stretch| match stretch {
            [first, .., last] => is_way_between(first.spot, last.spot.position, &discs, senses),
            _ => true,
        })
    }

    /// Whether any is on the line between two stops.
    fn is_on(&self, pair: &[Stop; 2], senses: &Senses) -> bool {
        let [from, to] = pair.map(|stop| stop.spot.position);
        self.0.iter().map(|(_, disc)| disc.core(senses)).any(|Disc { centre, radius, .. }| {
            // A way that starts inside one and leads out does not count.
            let fraction = closest_fraction(from, to, centre);
            fraction > 0.0 && from.lerp(to, fraction).distance(centre) < radius
        })
    }
}
