//! Steers a character along a path, over whatever edges and corners the path crosses.
//!
//! Links cut a route into **legs**. Steering goes to the end of the present leg, and no further.
//! Lengths are for a body of the usual size, and are multiplied by `Gait::size`.

use glam::Vec3;

use super::LinkWay;
use super::triangle::closest_fraction;
use crate::math::{direction, planar};

/// How far along the path the character aims. More cuts corners, and less weaves.
const LOOKAHEAD: f32 = 0.7;
/// It aims at least this many ticks' travel ahead, or it would overshoot its aim.
const LOOKAHEAD_TICKS: f32 = 2.0;
/// Off a straight part of the path, it aims this much further on for each metre that it is off. It
/// would otherwise cut straight back, in front of whoever it has stepped aside for.
const RETURN_SLOPE: f32 = 6.0;
/// A path that turns or tilts by less than 18° is straight.
const STRAIGHT: f32 = 0.95;
/// The character's place on the path is looked for within this many times the lookahead. More would
/// let it skip to the other side of a thin wall.
const SEARCH_RANGE: f32 = 2.15;
/// Distances are compared this far over the ground, which tells the two sides of a plate apart.
const PROBE_HEIGHT: f32 = 0.4;
/// Ground that is turned more than 70° from up is aimed at, but not past.
const TURNED: f32 = 0.35;
/// A character within this distance of the end, along the ground, is there.
const AT_END: f32 = 0.08;
/// This far ahead of those who crowd round a door, the path has gone through it.
const BEARING_RANGE: f32 = 3.0;
/// A mesh that Godot has baked floats up to two cells over the ground, which is 0.5 m by default.
const MAX_FLOAT: f32 = 0.55;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Waypoint {
    pub position: Vec3,
    /// The normal of the ground from here to the next waypoint. Zero where it is not known.
    pub normal: Vec3,
    /// The key of the region that it is on.
    pub region: u64,
    /// The link that leads from here to the next waypoint.
    pub link: Option<LinkWay>,
}

/// How big and how quick a character is.
#[derive(Clone, Copy, Debug)]
pub struct Gait {
    /// 1 for a body of the usual size.
    pub size: f32,
    /// How far it goes in one tick.
    pub stride: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Steering {
    /// A unit vector perpendicular to up, or zero.
    pub direction: Vec3,
    /// The same toward a point that is `BEARING_RANGE` further along the path.
    pub bearing: Vec3,
    /// The length of the rest of the path.
    pub remaining: f32,
    /// How far the character is from the path.
    pub deviation: f32,
    /// It is aiming at the end of the leg.
    pub is_near_end: bool,
    /// It is at the end of the leg.
    pub at_end: bool,
}

/// A path, and how far along it a character has come.
pub struct Route {
    waypoints: Vec<Waypoint>,
    /// The length of the path up to each waypoint.
    distances: Vec<f32>,
    /// The last waypoint that was passed, and the one that the leg ends at.
    segment: usize,
    leg_end: usize,
    travelled: f32,
}

/// The distance from a point of the ground to a point of the mesh, less the height at which a mesh may float.
pub(super) fn ground_to_mesh(ground: Vec3, mesh: Vec3, up: Vec3, size: f32) -> f32 {
    let float = (mesh - ground).dot(up).clamp(0.0, MAX_FLOAT * size);
    mesh.distance(ground + up * float)
}

impl Gait {
    fn lookahead(self) -> f32 {
        (LOOKAHEAD * self.size).max(LOOKAHEAD_TICKS * self.stride)
    }
}

impl Route {
    /// Returns `None` if there are no waypoints.
    pub fn new(mut waypoints: Vec<Waypoint>) -> Option<Self> {
        waypoints.last_mut()?.link = None;
        let mut distances = vec![0.0];
        for [from, to] in waypoints.array_windows() {
            distances.push(distances[distances.len() - 1] + from.position.distance(to.position));
        }
        let mut route = Self { waypoints, distances, segment: 0, leg_end: 0, travelled: 0.0 };
        route.begin_leg(0);
        Some(route)
    }

    /// The waypoints from the last one that was passed.
    pub fn ahead(&self) -> &[Waypoint] {
        &self.waypoints[self.segment..]
    }

    pub fn length(&self) -> f32 {
        self.distances[self.distances.len() - 1]
    }

    pub fn end(&self) -> Vec3 {
        self.waypoints[self.waypoints.len() - 1].position
    }

    pub fn remaining(&self) -> f32 {
        self.length() - self.travelled
    }

    pub(super) fn left_of_leg(&self) -> f32 {
        self.distances[self.leg_end] - self.travelled
    }

    /// The link that the leg ends at, with its entry and its exit.
    pub(super) fn next_link(&self) -> Option<(LinkWay, [Waypoint; 2])> {
        let entry = self.waypoints[self.leg_end];
        Some((entry.link?, [entry, self.waypoints[self.leg_end + 1]]))
    }

    /// Goes on from the exit of the next link.
    pub(super) fn pass_link(&mut self) {
        self.begin_leg((self.leg_end + 1).min(self.waypoints.len() - 1));
    }

    /// The point that is `distance` further on, or the end of the leg.
    pub fn point_ahead(&self, distance: f32) -> Vec3 {
        let distance = self.travelled + distance;
        self.point_at(self.segment_at(distance), distance)
    }

    /// Returns a route that goes by `detour`, and then as this one does from `distance` further on.
    pub(super) fn rejoined(&self, mut detour: Vec<Waypoint>, distance: f32) -> Option<Self> {
        let segment = self.segment_at(self.travelled + distance);
        let position = self.point_ahead(distance);
        detour.push(Waypoint { position, link: None, ..self.waypoints[segment] });
        detour.extend(&self.waypoints[(segment + 1).min(self.leg_end)..]);
        Self::new(detour)
    }

    /// Moves on along the path to where `feet` are, and returns the way to go from there.
    pub(super) fn steer(&mut self, feet: Vec3, up: Vec3, gait: Gait) -> Steering {
        let deviation = self.advance(feet, up, gait);
        let toward = planar(self.aim(up, gait, deviation) - feet, up);
        let is_near_end = self.left_of_leg() < gait.lookahead();
        let onward = planar(self.point_ahead(BEARING_RANGE * gait.size) - feet, up);
        Steering {
            direction: direction(toward).unwrap_or_default(),
            bearing: direction(onward).unwrap_or_default(),
            remaining: self.remaining(),
            deviation,
            is_near_end,
            at_end: is_near_end && toward.length() < AT_END * gait.size,
        }
    }

    fn begin_leg(&mut self, first: usize) {
        let link = self.waypoints[first..].iter().position(|waypoint| waypoint.link.is_some());
        self.leg_end = link.map_or(self.waypoints.len() - 1, |index| first + index);
        (self.segment, self.travelled) = (first, self.distances[first]);
    }

    fn segment_at(&self, distance: f32) -> usize {
        let later = &self.distances[self.segment..self.leg_end];
        self.segment + later.partition_point(|&start| start <= distance).saturating_sub(1)
    }

    fn normal(&self, segment: usize, up: Vec3) -> Vec3 {
        direction(self.waypoints[segment].normal).unwrap_or(up)
    }

    /// A leg may be a single waypoint, and its one segment then has no length.
    fn ends_of(&self, segment: usize) -> [usize; 2] {
        [segment, (segment + 1).min(self.leg_end)]
    }

    fn point_at(&self, segment: usize, distance: f32) -> Vec3 {
        let [start, end] = self.ends_of(segment).map(|i| self.distances[i]);
        let [from, to] = self.ends_of(segment).map(|i| self.waypoints[i].position);
        from.lerp(to, ((distance - start) / (end - start).max(f32::MIN_POSITIVE)).clamp(0.0, 1.0))
    }

    /// Returns the distance to the path. The place on the path never goes back.
    fn advance(&mut self, feet: Vec3, up: Vec3, gait: Gait) -> f32 {
        let (first, behind) = (self.segment, self.travelled);
        let (mut nearest, mut deviation) = (f32::INFINITY, f32::INFINITY);
        for segment in first..self.leg_end.max(first + 1) {
            let [start, end] = self.ends_of(segment).map(|i| self.distances[i]);
            if start > behind + SEARCH_RANGE * gait.lookahead() {
                break;
            }
            let normal = self.normal(segment, up);
            let below = feet + (up - normal) * (PROBE_HEIGHT * gait.size);
            let [from, to] = self.ends_of(segment).map(|i| self.waypoints[i].position);
            let along = (start + (end - start) * closest_fraction(from, to, below)).max(behind);
            let point = self.point_at(segment, along);
            let distance = point.distance(below);
            if distance <= nearest {
                (nearest, self.segment, self.travelled) = (distance, segment, along);
                deviation = ground_to_mesh(below, point, normal, gait.size);
            }
        }
        deviation
    }

    /// How far along the path it stops being straight and level, or `limit` if that is less.
    fn end_of_straight(&self, up: Vec3, limit: f32) -> f32 {
        let heading = |segment: usize| {
            let [from, to] = self.ends_of(segment).map(|i| self.waypoints[i].position);
            direction(planar(to - from, up))
        };
        let first = heading(self.segment);
        let mut segments =
            (self.segment..self.leg_end).take_while(|&it| self.distances[it] < limit);
        let bend = segments.find(|&segment| {
            self.normal(segment, up).dot(up) < STRAIGHT
                || first.zip(heading(segment)).is_some_and(|(a, b)| a.dot(b) < STRAIGHT)
        });
        bend.map_or(limit, |segment| self.distances[segment])
    }

    /// Returns the point to walk toward.
    fn aim(&self, up: Vec3, gait: Gait, deviation: f32) -> Vec3 {
        let near = self.travelled + gait.lookahead();
        let mut distance = near.max(self.end_of_straight(up, near + RETURN_SLOPE * deviation));
        let mut segment = self.segment;
        while segment + 1 < self.leg_end && self.distances[segment + 1] < distance {
            let is_turned = self.normal(segment, up).dot(up) < TURNED;
            if is_turned && self.normal(segment + 1, up).dot(up) < -TURNED {
                distance = self.distances[segment + 1];
                break;
            }
            segment += 1;
        }
        let (point, normal) = (self.point_at(segment, distance), self.normal(segment, up));
        // Past an outer edge, such as a cube's, the path goes straight down, so a character that
        // aims at it stops at the edge. The aim is moved out from that face, which leads over the
        // edge.
        let drop = (self.point_at(self.segment, self.travelled) - point).dot(up);
        let overhang = if drop > 0.0 { 1.0 - normal.dot(up).max(0.0) } else { 0.0 };
        point + normal * (overhang * PROBE_HEIGHT * gait.size)
    }
}
