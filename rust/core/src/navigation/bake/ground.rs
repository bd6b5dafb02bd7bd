//! Measures steep ground on the colliders themselves, with rays along up.
//!
//! Surfels are a cell apart. They can miss a steep face altogether, and a row of them can lead up a
//! high one in several low steps. So wherever they show a rise, these rays have the last word.

use glam::Vec3;

use super::gravity::GravityField;
use super::grid::Grid;
use crate::math::planar;

/// A steep face is followed in strides that each rise by this share of the highest step.
const STRIDE_RISE: f32 = 0.25;
/// No stride is shorter than this share of the highest step, which takes it past an upright face.
const MIN_STRIDE: f32 = 0.02;
/// Bounds the work on ground that winds about. Four strides are enough on any one face.
const MAX_STRIDES: usize = 16;
/// The stride that leaves a steep face is halved this often, to find the face's end.
const END_HALVINGS: usize = 6;
/// The way between two surfels is halved up to this often. A rise within what is left is upright.
const WAY_HALVINGS: u32 = 8;

/// A point of the ground, and the normal there.
type Spot = (Vec3, Vec3);

/// The ground near one place, measured along the up of that place.
pub struct Ground<'a> {
    pub grid: &'a Grid,
    pub gravity: &'a GravityField,
    pub up: Vec3,
    pub min_levelness: f32,
    pub max_rise: f32,
}

impl Ground<'_> {
    /// Whether the steep stretch through this spot is higher than a step, from its foot to its top.
    pub fn is_cliff(&self, spot: Spot) -> bool {
        self.is_steep(spot) && self.follow(spot, 1.0) + self.follow(spot, -1.0) > self.max_rise
    }

    /// Whether the ground within `depth` under `point` is a cliff.
    pub fn is_over_cliff(&self, point: Vec3, depth: f32) -> bool {
        self.grid.ground_under(point, self.up, depth).is_some_and(|spot| self.is_cliff(spot))
    }

    /// Whether a cliff goes on uphill from a point on the edge of a steep face with this `normal`.
    pub fn is_below_cliff(&self, point: Vec3, normal: Vec3) -> bool {
        let uphill = -planar(normal, self.up).normalize_or_zero() * (MIN_STRIDE * self.max_rise);
        self.near(point + uphill, self.max_rise).is_some_and(|spot| self.is_cliff(spot))
    }

    /// Whether there is a cliff on the way between two points of the ground.
    pub fn has_cliff_between(&self, from: Vec3, to: Vec3) -> bool {
        self.has_cliff_within(from, to, WAY_HALVINGS)
    }

    /// A cliff cannot hide between two points that differ by less than a step in height.
    fn has_cliff_within(&self, from: Vec3, to: Vec3, halvings: u32) -> bool {
        let rise = (to - from).dot(self.up).abs();
        if rise <= self.max_rise || halvings == 0 {
            return rise > self.max_rise;
        }
        let reach = 0.5 * rise + STRIDE_RISE * self.max_rise;
        self.near(from.midpoint(to), reach).is_some_and(|middle| {
            self.is_cliff(middle)
                || self.has_cliff_within(from, middle.0, halvings - 1)
                || self.has_cliff_within(middle.0, to, halvings - 1)
        })
    }

    /// Where gravity turns, as round a cube's edge, a face may be level to one who stands on it.
    fn is_steep(&self, (point, normal): Spot) -> bool {
        let own_up = || self.gravity.at(self.grid, point + normal * self.grid.sizes.radius, normal);
        normal.dot(self.up) < self.min_levelness
            && own_up().is_none_or(|up| up.levelness(normal) < self.min_levelness)
    }

    /// Returns the highest ground that is within `reach` above or below `point`.
    fn near(&self, point: Vec3, reach: f32) -> Option<Spot> {
        self.grid.ground_under(point + self.up * reach, self.up, 2.0 * reach)
    }

    /// Goes straight uphill or downhill while the ground is steep, and returns how high or deep that
    /// leads. It gives up once that is more than a step.
    fn follow(&self, start: Spot, sign: f32) -> f32 {
        let height = |point: Vec3| sign * (point - start.0).dot(self.up);
        let reach = (1.0 + STRIDE_RISE) * self.max_rise;
        let mut at = start;
        for _ in 0..MAX_STRIDES {
            let downhill = planar(at.1, self.up);
            let length = (STRIDE_RISE * at.1.dot(self.up) / downhill.length()).max(MIN_STRIDE);
            let stride = downhill.normalize_or_zero() * (-sign * length * self.max_rise);
            let ahead = |share: f32| {
                self.near(at.0 + stride * share, reach).filter(|it| height(it.0) >= height(at.0))
            };
            match ahead(1.0) {
                Some(next) if self.is_steep(next) => at = next,
                end => {
                    let (mut steep, mut past) = ((0.0, at), (1.0, end));
                    for _ in 0..END_HALVINGS {
                        let share = 0.5 * (steep.0 + past.0);
                        match ahead(share) {
                            Some(spot) if self.is_steep(spot) => steep = (share, spot),
                            other => past = (share, other),
                        }
                    }
                    // With no ground at all past its foot, the face ends in a drop.
                    if sign < 0.0 && past.1.is_none() && self.near(at.0 + stride, reach).is_none() {
                        return f32::INFINITY;
                    }
                    return height(past.1.unwrap_or(steep.1).0);
                }
            }
            if height(at.0) > self.max_rise {
                break;
            }
        }
        height(at.0)
    }
}
