//! Steers a character along a path, over whatever edges and corners the path crosses.

use glam::Vec3;

use super::triangle::closest_fraction;
use crate::math::{direction, planar};

/// How far along the path the character aims, in metres. More cuts corners, and less weaves.
const LOOKAHEAD: f32 = 0.7;
/// How far ahead the character's place on the path is looked for. More would let it skip to the
/// other side of a thin wall.
const SEARCH_RANGE: f32 = 1.5;
/// Distances are compared this far over the ground, which tells the two sides of a plate apart.
const PROBE_HEIGHT: f32 = 0.4;
/// Ground that is turned more than 70° from up is aimed at, but not past.
const TURNED: f32 = 0.35;
/// A character within this distance of the end, along the ground, is there.
const AT_END: f32 = 0.08;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Waypoint {
    pub position: Vec3,
    /// The normal of the ground from here to the next waypoint. Zero where it is not known.
    pub normal: Vec3,
}

#[derive(Clone, Copy, Debug)]
pub struct Steering {
    /// A unit vector perpendicular to up, or zero.
    pub direction: Vec3,
    /// The length of the rest of the path.
    pub remaining: f32,
    /// How far the character is from the path.
    pub deviation: f32,
    pub at_end: bool,
}

/// A path, and how far along it a character has come.
pub struct Route {
    waypoints: Vec<Waypoint>,
    /// The length of the path up to each waypoint.
    distances: Vec<f32>,
    segment: usize,
    travelled: f32,
}

impl Route {
    /// Returns `None` if there are no waypoints.
    pub fn new(mut waypoints: Vec<Waypoint>) -> Option<Self> {
        if waypoints.len() < 2 {
            waypoints.push(*waypoints.first()?);
        }
        let mut distances = vec![0.0];
        for [from, to] in waypoints.array_windows() {
            distances.push(distances[distances.len() - 1] + from.position.distance(to.position));
        }
        Some(Self { waypoints, distances, segment: 0, travelled: 0.0 })
    }

    pub fn waypoints(&self) -> &[Waypoint] {
        &self.waypoints
    }

    pub fn length(&self) -> f32 {
        self.distances[self.distances.len() - 1]
    }

    pub fn travelled(&self) -> f32 {
        self.travelled
    }

    /// Moves on along the path to where `feet` are, and returns the way to go from there.
    pub fn steer(&mut self, feet: Vec3, up: Vec3) -> Steering {
        let deviation = self.advance(feet + up * PROBE_HEIGHT, up);
        let remaining = self.length() - self.travelled;
        let toward = planar(self.aim(up) - feet, up);
        let at_end = remaining < LOOKAHEAD && toward.length() < AT_END;
        Steering { direction: direction(toward).unwrap_or_default(), remaining, deviation, at_end }
    }

    fn normal(&self, segment: usize, up: Vec3) -> Vec3 {
        direction(self.waypoints[segment].normal).unwrap_or(up)
    }

    fn point_at(&self, segment: usize, distance: f32) -> Vec3 {
        let length = self.distances[segment + 1] - self.distances[segment];
        let fraction = (distance - self.distances[segment]) / length.max(f32::MIN_POSITIVE);
        let [from, to] = [segment, segment + 1].map(|i| self.waypoints[i].position);
        from.lerp(to, fraction.clamp(0.0, 1.0))
    }

    /// Returns the distance to the path. The place on the path never goes back.
    fn advance(&mut self, probe: Vec3, up: Vec3) -> f32 {
        let (first, behind) = (self.segment, self.travelled);
        let mut nearest = f32::INFINITY;
        for segment in first..self.waypoints.len() - 1 {
            let (start, end) = (self.distances[segment], self.distances[segment + 1]);
            if start > behind + SEARCH_RANGE {
                break;
            }
            let below = probe - self.normal(segment, up) * PROBE_HEIGHT;
            let [from, to] = [segment, segment + 1].map(|i| self.waypoints[i].position);
            let along = (start + (end - start) * closest_fraction(from, to, below)).max(behind);
            let distance = self.point_at(segment, along).distance(below);
            if distance <= nearest {
                (nearest, self.segment, self.travelled) = (distance, segment, along);
            }
        }
        nearest
    }

    /// Returns the point to walk toward.
    fn aim(&self, up: Vec3) -> Vec3 {
        let mut distance = self.travelled + LOOKAHEAD;
        let mut segment = self.segment;
        while segment + 2 < self.waypoints.len() && self.distances[segment + 1] < distance {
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
        point + normal * (overhang * PROBE_HEIGHT)
    }
}
