//! One zone: where it acts, and the up, weight and pull there.

use glam::Vec3;

use super::field::Field;
use crate::geometry::{Bounds, PlacedShape, Placement};
use crate::math::square;

/// The least nearness while the reach comes from the shapes, so that the zone has weight right up to its
/// edge, and for a body that is registered by hand from beyond it.
const MIN_NEARNESS: f32 = 1e-4;

/// Keeps a body that reaches a core from being flung: the pull stops growing at a hundredfold.
const INVERSE_SQUARE_LIMIT: f32 = 100.0;

/// No position in a level is this far away, and squares of it still fit in an `f32`.
const MAX_COORDINATE: f32 = 1e12;

/// How the pull changes with distance from the core.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Falloff {
    #[default]
    None,
    /// In a straight line to zero at the reach.
    Linear,
    InverseSquare,
    /// In proportion to the distance, as in a spinning wheel.
    Centrifugal,
}

/// An influence curve, sampled evenly from 0 to 1.
#[derive(Clone, Debug, PartialEq)]
pub struct InfluenceCurve(Vec<f32>);

impl InfluenceCurve {
    /// Finer than a curve can be drawn in the inspector.
    const STEPS: usize = 256;

    pub fn new(curve: impl Fn(f32) -> f32) -> Self {
        Self((0..=Self::STEPS).map(|i| curve(i as f32 / Self::STEPS as f32)).collect())
    }

    fn at(&self, x: f32) -> f32 {
        let position = x * Self::STEPS as f32;
        let below = (position as usize).min(Self::STEPS - 1);
        self.0[below] + (self.0[below + 1] - self.0[below]) * (position - below as f32)
    }
}

/// A zone's strength. Lengths are in the zone's own space, so they scale with it.
#[derive(Clone, Debug, PartialEq)]
pub struct ZoneSettings {
    pub inverted: bool,
    pub pull: f32,
    pub falloff: Falloff,
    /// Where the falloff gives exactly `pull`. More than zero.
    pub pull_distance: f32,
    pub influence: Option<InfluenceCurve>,
    pub multiplier: f32,
    /// `None` takes it from the volume.
    pub reach: Option<f32>,
}

impl Default for ZoneSettings {
    fn default() -> Self {
        Self {
            inverted: false,
            pull: 9.8,
            falloff: Falloff::None,
            pull_distance: 10.0,
            influence: None,
            multiplier: 1.0,
            reach: None,
        }
    }
}

/// One zone's field at a position.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct FieldSample {
    /// A unit vector. Zero for a surface zone, and where the weight is zero.
    pub up: Vec3,
    /// Zero where the zone has no effect.
    pub weight: f32,
    pub pull: f32,
    /// The weight is zero because the influence curve is not above zero here.
    pub curve_failed: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Zone {
    /// In the world.
    pub placement: Placement,
    pub settings: ZoneSettings,
    field: Field,
    volume: Vec<PlacedShape>,
    /// How far the volume extends from the core.
    extent: f32,
    /// The field that `extent` was measured with.
    measured: Field,
}

impl Zone {
    pub fn field(&self) -> &Field {
        &self.field
    }

    pub fn set_field(&mut self, field: Field) {
        // A collider that rides along with its zone shifts by rounding noise on every tick.
        let mut quantized = field.clone();
        if let Field::Shapes(parts) = &mut quantized {
            parts.iter_mut().for_each(|part| part.placement = part.placement.quantized());
        }
        self.field = field;
        if quantized != self.measured {
            self.measured = quantized;
            self.extent = extent(&self.measured, &self.volume);
        }
    }

    pub fn set_volume(&mut self, volume: Vec<PlacedShape>) {
        if volume != self.volume {
            self.volume = volume;
            self.extent = extent(&self.measured, &self.volume);
        }
    }

    /// The bounds of the volume, in the zone's own space.
    pub fn local_bounds(&self) -> Bounds {
        self.volume.iter().map(PlacedShape::bounds).fold(Bounds::EMPTY, Bounds::union)
    }

    /// The distance from the core at which the weight ends, in the zone's own space.
    pub fn reach(&self) -> f32 {
        self.settings.reach.unwrap_or(self.extent)
    }

    pub fn contains(&self, position: Vec3) -> bool {
        self.contains_local(self.placement.point_to_local(position))
    }

    /// As `contains`, for a point in the zone's own space.
    pub(super) fn contains_local(&self, point: Vec3) -> bool {
        self.volume.iter().any(|part| part.contains(point))
    }

    /// The field at `position`, whether or not the volume contains it.
    pub fn sample(&self, position: Vec3) -> FieldSample {
        let point = self.placement.point_to_local(position);
        if !point.abs().cmplt(Vec3::splat(MAX_COORDINATE)).all() {
            return FieldSample::default();
        }
        let separation = self.field.separation(point);
        let distance = separation.distance.max(0.0);
        let weightless = FieldSample { pull: self.pull(distance), ..FieldSample::default() };
        let up = self.placement.normal_to_parent(separation.direction);
        if up == Vec3::ZERO && !matches!(self.field, Field::Surface) {
            return weightless;
        }
        let x = self.nearness(distance);
        let influence = self.settings.influence.as_ref().map_or(x, |curve| curve.at(x));
        let weight = influence * self.settings.multiplier;
        if weight > 0.0 && weight.is_finite() {
            return FieldSample {
                up: if self.settings.inverted { -up } else { up },
                weight,
                ..weightless
            };
        }
        // A curve may well start from zero at the reach.
        let curve_failed = x > MIN_NEARNESS && (influence <= 0.0 || !influence.is_finite());
        FieldSample { curve_failed, ..weightless }
    }

    /// 0 at the reach and 1 at the core.
    fn nearness(&self, distance: f32) -> f32 {
        if !self.field.has_core() || distance == 0.0 {
            return 1.0;
        }
        (1.0 - distance / self.reach()).max(if self.settings.reach.is_some() {
            0.0
        } else {
            MIN_NEARNESS
        })
    }

    fn pull(&self, distance: f32) -> f32 {
        let ZoneSettings { pull, pull_distance, falloff, .. } = self.settings;
        let reach = self.reach();
        pull * match falloff {
            _ if matches!(self.field, Field::Surface) => 1.0,
            Falloff::Linear if pull_distance < reach => {
                (1.0 - (distance - pull_distance) / (reach - pull_distance)).max(0.0)
            }
            Falloff::None | Falloff::Linear => 1.0,
            Falloff::InverseSquare => square(pull_distance / distance).min(INVERSE_SQUARE_LIMIT),
            Falloff::Centrifugal => distance / pull_distance,
        }
    }
}

/// The greatest distance from the core of any point in the volume.
///
/// For a convex core that is at an extreme point of a shape, found by stepping to the shape's
/// farthest point away from the core. A ring or a path may have it in the middle, hence the grid.
fn extent(field: &Field, volume: &[PlacedShape]) -> f32 {
    const CLIMBS: usize = 4;
    const GRID: usize = 5;
    let mut farthest = 0.0_f32;
    for part in volume {
        for mut toward in Bounds::around(Vec3::ZERO, Vec3::ONE).grid(3) {
            for _ in 0..CLIMBS {
                let Some(point) = part.furthest_point(toward) else { return f32::INFINITY };
                let separation = field.separation(point);
                farthest = farthest.max(separation.distance);
                toward = separation.direction;
            }
        }
        let within = part.bounds().grid(GRID).filter(|point| part.contains(*point));
        farthest = within.map(|point| field.separation(point).distance).fold(farthest, f32::max);
    }
    farthest
}
