//! Combines the samples of overlapping zones into one reading.

use glam::Vec3;

use super::ZoneReading;
use super::zone::FieldSample;
use crate::math::Pose;
use crate::motion::{Frame, NodeId};

/// A rival must outweigh the dominant zone by this factor to take over. It is more than a weight
/// varies by as a body turns or takes a step, and less than any difference that a designer means.
const HYSTERESIS: f32 = 1.03;

/// Vectors whose sum is this small a share of their lengths have cancelled: rounding would pick
/// the direction.
const CANCELLED: f32 = 1e-4;

/// Zones whose volumes differ by less than this factor are of one size. Turning a zone changes its
/// volume by rounding.
const SAME_VOLUME: f32 = 1.01;

/// A zone that contains the position, with its field there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ZoneSample {
    pub id: NodeId,
    pub priority: i32,
    pub field: FieldSample,
    /// Encodes the type of field and whether it is inverted, for [`ZoneReading::signature`].
    pub field_key: u32,
    pub pull_adds: bool,
    /// `None` unless the zone carries bodies.
    pub carrier: Option<CarrierSample>,
}

/// A zone that carries bodies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CarrierSample {
    pub pose: Pose,
    /// The volume of its bounds, in m³.
    pub volume: f32,
}

impl ZoneSample {
    /// The fast path for `blend` of this one sample.
    #[inline]
    pub fn alone(&self) -> ZoneReading {
        let carrier = self.carrier.map(|carrier| Frame { node: self.id, pose: carrier.pose });
        let mut reading = ZoneReading { inside: true, carrier, ..ZoneReading::default() };
        if self.field.weight > 0.0 {
            (reading.dominant, reading.surface) = (Some(self.id), !self.has_up());
            take_one(&mut reading, self);
        }
        reading
    }

    fn hash_into(&self, signature: u32) -> u32 {
        /// An odd number with well-mixed bits.
        const MIX: u32 = 0x9e37_79b1;
        ((signature ^ self.id.0).wrapping_mul(MIX) ^ self.field_key).wrapping_mul(MIX)
    }

    /// Its weight, with an advantage for the zone that was dominant on the last tick.
    fn score(&self, previous: Option<NodeId>) -> f32 {
        self.field.weight * if previous == Some(self.id) { HYSTERESIS } else { 1.0 }
    }

    fn has_up(&self) -> bool {
        self.field.up != Vec3::ZERO
    }
}

trait Samples<'a>: Iterator<Item = &'a ZoneSample> + Clone {}
impl<'a, T: Iterator<Item = &'a ZoneSample> + Clone> Samples<'a> for T {}

/// Blends `samples`, which it sorts so that their order cannot matter. `previous` is the zone that
/// was dominant on the last tick.
pub fn blend(samples: &mut [ZoneSample], on_floor: bool, previous: Option<NodeId>) -> ZoneReading {
    if samples.is_empty() {
        return ZoneReading::default();
    }
    samples.sort_unstable_by_key(|sample| sample.id);
    let carrier = innermost_carrier(samples, previous);
    let mut reading = ZoneReading { inside: true, carrier, ..ZoneReading::default() };
    let active = active(samples);
    let Some(dominant) = strongest(active.clone(), previous) else { return reading };
    reading.dominant = Some(dominant.id);
    reading.surface = !dominant.has_up();

    let pulling = active.filter(|sample| sample.has_up());
    if reading.surface || pulling.clone().nth(1).is_none() {
        take_one(&mut reading, dominant);
        return reading;
    }
    let blended = pulling.clone().filter(|sample| !sample.pull_adds);
    match strongest(blended.clone(), previous) {
        Some(strongest) if on_floor || blended.clone().nth(1).is_none() => {
            take_one(&mut reading, strongest);
        }
        Some(strongest) => take_mean(&mut reading, blended, strongest.field.weight),
        None => {}
    }
    if pulling.clone().any(|sample| sample.pull_adds) {
        add_pulls(&mut reading, pulling.filter(|sample| sample.pull_adds), dominant);
    }
    reading
}

/// Returns each zone's share of the acceleration of a body in the air. The shares add up to
/// [`ZoneReading::gravity`] of the same samples, where that is not `None`.
pub fn shares(samples: &[ZoneSample]) -> impl Iterator<Item = (NodeId, Vec3)> {
    let pulling = active(samples).filter(|sample| sample.has_up());
    let blended = pulling.clone().filter(|sample| !sample.pull_adds);
    let unit = blended.clone().map(|sample| sample.field.weight).fold(0.0, f32::max);
    let (up, pull, total) = weighted_sums(blended, unit);
    let scale = if up.length() > CANCELLED * total { pull / total / up.length() } else { 0.0 };
    pulling.map(move |&ZoneSample { id, field, pull_adds, .. }| {
        (id, -field.up * if pull_adds { field.pull } else { field.weight / unit * scale })
    })
}

/// The samples of the highest priority that have any weight.
fn active(samples: &[ZoneSample]) -> impl Samples<'_> {
    let priority = samples.iter().map(|sample| sample.priority).max();
    samples.iter().filter(move |it| Some(it.priority) == priority && it.field.weight > 0.0)
}

fn strongest<'a>(samples: impl Samples<'a>, previous: Option<NodeId>) -> Option<&'a ZoneSample> {
    samples.max_by(|a, b| a.score(previous).total_cmp(&b.score(previous)))
}

/// Returns the smallest carrying zone, whichever zone decides the gravity. Among zones of one size,
/// priority and then weight decide.
fn innermost_carrier(samples: &[ZoneSample], previous: Option<NodeId>) -> Option<Frame> {
    let carriers = samples.iter().filter_map(|sample| Some((sample, sample.carrier?)));
    let smallest = carriers.clone().map(|(_, carrier)| carrier.volume).reduce(f32::min)?;
    carriers
        .filter(|(_, carrier)| carrier.volume <= smallest * SAME_VOLUME)
        .max_by(|(a, _), (b, _)| {
            a.priority.cmp(&b.priority).then(a.score(previous).total_cmp(&b.score(previous)))
        })
        .map(|(sample, carrier)| Frame { node: sample.id, pose: carrier.pose })
}

fn take_one(reading: &mut ZoneReading, sample: &ZoneSample) {
    reading.up = sample.has_up().then_some(sample.field.up);
    reading.pull = Some(sample.field.pull);
    reading.signature = sample.hash_into(0);
}

fn take_mean<'a>(reading: &mut ZoneReading, samples: impl Samples<'a>, unit: f32) {
    let (up, pull, total) = weighted_sums(samples.clone(), unit);
    reading.up = (up.length() > CANCELLED * total).then(|| up.normalize());
    reading.pull = Some(pull / total);
    reading.signature = samples.fold(0, |signature, sample| sample.hash_into(signature));
}

/// Returns the sums of the ups, the pulls and the weights. Weights are counted in `unit`s, the
/// greatest of them, so that no sum overflows or underflows.
fn weighted_sums<'a>(samples: impl Samples<'a>, unit: f32) -> (Vec3, f32, f32) {
    samples.fold((Vec3::ZERO, 0.0, 0.0), |(up, pull, total), ZoneSample { field, .. }| {
        let weight = field.weight / unit;
        (up + field.up * weight, pull + field.pull * weight, total + weight)
    })
}

fn add_pulls<'a>(reading: &mut ZoneReading, samples: impl Samples<'a>, dominant: &ZoneSample) {
    let mut sum = -reading.gravity().unwrap_or_default();
    let mut total = sum.length();
    for sample in samples {
        sum += sample.field.up * sample.field.pull;
        total += sample.field.pull;
        reading.signature = sample.hash_into(reading.signature);
    }
    (reading.up, reading.pull) = if total == 0.0 {
        // Zones with no pull still have an up.
        (reading.up.or(Some(dominant.field.up)), Some(0.0))
    } else if sum.length() > CANCELLED * total && total.is_finite() {
        (sum.try_normalize(), Some(sum.length().min(total)))
    } else {
        (None, Some(0.0))
    };
}
