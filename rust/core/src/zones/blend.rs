//! How the answers of overlapping zones become one.

use glam::Vec3;

use super::ZoneReading;
use super::zone::Answer;
use crate::math::Pose;
use crate::motion::{Frame, NodeId};

/// A rival must outweigh the dominant zone by this factor to take over. It is more than turning
/// or a stride sways a weight by, and less than any difference that a designer means.
const TAKEOVER: f32 = 1.03;

/// Ups whose weighted mean is shorter than this have cancelled: rounding would choose the way.
const CANCELLED: f32 = 1e-4;

/// A zone that holds the position, with what it says there.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ZoneSample {
    pub id: NodeId,
    pub priority: i32,
    pub answer: Answer,
    /// Differs when the zone's field is switched or inverted, which is no result of travel.
    pub style: u32,
    /// Where the zone stands, if it carries bodies.
    pub carrying: Option<Pose>,
}

impl ZoneSample {
    fn signed(&self, signature: u32) -> u32 {
        /// An odd number with well-mixed bits.
        const MIX: u32 = 0x9e37_79b1;
        ((signature ^ self.id.0).wrapping_mul(MIX) ^ self.style).wrapping_mul(MIX)
    }
}

/// Blends `voices`, which it sorts so that their order cannot matter. `holder` is the zone that
/// was dominant on the last tick.
pub fn blend(voices: &mut [ZoneSample], on_floor: bool, holder: Option<NodeId>) -> ZoneReading {
    let Some(priority) = voices.iter().map(|voice| voice.priority).max() else {
        return ZoneReading::default();
    };
    voices.sort_unstable_by_key(|voice| voice.id);
    let present = voices.iter().filter(|voice| voice.priority == priority);
    let answering = present.clone().filter(|voice| voice.answer.weight > 0.0);
    let claim = |voice: &ZoneSample| {
        voice.answer.weight * if holder == Some(voice.id) { TAKEOVER } else { 1.0 }
    };
    let by_claim = |a: &&ZoneSample, b: &&ZoneSample| claim(a).total_cmp(&claim(b));

    let carrier = present.filter(|voice| voice.carrying.is_some()).max_by(by_claim);
    let carrier = carrier.and_then(|voice| Some(Frame { node: voice.id, pose: voice.carrying? }));
    let mut reading = ZoneReading { inside: true, carrier, ..ZoneReading::default() };
    let Some(strongest) = answering.clone().max_by(by_claim) else { return reading };
    reading.dominant = Some(strongest.id);
    reading.surface = strongest.answer.up == Vec3::ZERO;

    let pulling = answering.filter(|voice| voice.answer.up != Vec3::ZERO);
    if on_floor || reading.surface || pulling.clone().nth(1).is_none() {
        reading.up = (!reading.surface).then_some(strongest.answer.up);
        reading.pull = Some(strongest.answer.pull);
        reading.signature = strongest.signed(0);
        return reading;
    }
    let (mut up, mut pull, mut total) = (Vec3::ZERO, 0.0, 0.0);
    for voice in pulling {
        // Relative to the strongest, so that no sum overflows or underflows.
        let weight = voice.answer.weight / strongest.answer.weight;
        up += voice.answer.up * weight;
        pull += voice.answer.pull * weight;
        total += weight;
        reading.signature = voice.signed(reading.signature);
    }
    reading.up = (up.length() > CANCELLED * total).then(|| up.normalize());
    reading.pull = Some(pull / total);
    reading
}
