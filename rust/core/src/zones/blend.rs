//! Combines the samples of overlapping zones into one reading.

use glam::Vec3;

use super::ZoneReading;
use super::zone::FieldSample;
use crate::math::Pose;
use crate::motion::{Frame, NodeId};

/// A rival must outweigh the dominant zone by this factor to take over. It is more than a weight
/// varies by as a body turns or takes a step, and less than any difference that a designer means.
const HYSTERESIS: f32 = 1.03;

/// Ups whose weighted mean is shorter than this have cancelled: rounding would pick the direction.
const CANCELLED: f32 = 1e-4;

/// A zone that contains the position, with its field there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ZoneSample {
    pub id: NodeId,
    pub priority: i32,
    pub field: FieldSample,
    /// Encodes the type of field and whether it is inverted, for [`ZoneReading::signature`].
    pub field_key: u32,
    /// The zone's pose, if it carries bodies.
    pub carrier_pose: Option<Pose>,
}

impl ZoneSample {
    fn hash_into(&self, signature: u32) -> u32 {
        /// An odd number with well-mixed bits.
        const MIX: u32 = 0x9e37_79b1;
        ((signature ^ self.id.0).wrapping_mul(MIX) ^ self.field_key).wrapping_mul(MIX)
    }
}

/// Blends `samples`, which it sorts so that their order cannot matter. `previous` is the zone that
/// was dominant on the last tick.
pub fn blend(samples: &mut [ZoneSample], on_floor: bool, previous: Option<NodeId>) -> ZoneReading {
    let Some(priority) = samples.iter().map(|sample| sample.priority).max() else {
        return ZoneReading::default();
    };
    samples.sort_unstable_by_key(|sample| sample.id);
    let present = samples.iter().filter(|sample| sample.priority == priority);
    let weighted = present.clone().filter(|sample| sample.field.weight > 0.0);
    let score = |sample: &ZoneSample| {
        sample.field.weight * if previous == Some(sample.id) { HYSTERESIS } else { 1.0 }
    };
    let by_score = |a: &&ZoneSample, b: &&ZoneSample| score(a).total_cmp(&score(b));

    let carrier = present.filter(|sample| sample.carrier_pose.is_some()).max_by(by_score);
    let carrier =
        carrier.and_then(|sample| Some(Frame { node: sample.id, pose: sample.carrier_pose? }));
    let mut reading = ZoneReading { inside: true, carrier, ..ZoneReading::default() };
    let Some(strongest) = weighted.clone().max_by(by_score) else { return reading };
    reading.dominant = Some(strongest.id);
    reading.surface = strongest.field.up == Vec3::ZERO;

    let pulling = weighted.filter(|sample| sample.field.up != Vec3::ZERO);
    if on_floor || reading.surface || pulling.clone().nth(1).is_none() {
        reading.up = (!reading.surface).then_some(strongest.field.up);
        reading.pull = Some(strongest.field.pull);
        reading.signature = strongest.hash_into(0);
        return reading;
    }
    let (mut up, mut pull, mut total) = (Vec3::ZERO, 0.0, 0.0);
    for sample in pulling {
        // Relative to the strongest, so that no sum overflows or underflows.
        let weight = sample.field.weight / strongest.field.weight;
        up += sample.field.up * weight;
        pull += sample.field.pull * weight;
        total += weight;
        reading.signature = sample.hash_into(reading.signature);
    }
    reading.up = (up.length() > CANCELLED * total).then(|| up.normalize());
    reading.pull = Some(pull / total);
    reading
}
