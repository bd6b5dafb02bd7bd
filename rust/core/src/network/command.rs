//! One tick of a player's input, as bytes.

use glam::Vec3;

use super::wire::{Reader, Writer};

/// It changes with the layout, so that peers with different layouts refuse each other's bytes.
pub(super) const KIND: u32 = 0x0001_0001;
/// For each part of a direction. That is good to 0.002°.
const BITS: u32 = 16;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Command {
    /// As in `Intent`. Neither vector is longer than 1.
    pub movement: Vec3,
    pub look: Vec3,
    pub face_look: bool,
    /// A bit for each of the body's actions that is held, in the order of `Rules::action_names`.
    pub held: u64,
}

impl Command {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut to = Writer::default();
        for vector in [self.movement.clamp_length_max(1.0), self.look.normalize_or_zero()] {
            vector.to_array().into_iter().for_each(|part| to.share(BITS, part));
        }
        to.put(1, self.face_look);
        let count = u64::BITS - self.held.leading_zeros();
        to.put(7, count);
        (0..count).for_each(|bit| to.put(1, self.held >> bit & 1 != 0));
        to.seal(KIND)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, &'static str> {
        Reader::open(bytes, KIND, |from| {
            let [movement, look] =
                [from.shares(BITS)?, from.shares(BITS)?].map(|it| it.clamp_length_max(1.0));
            let (face_look, count) = (from.flag()?, from.take(7).filter(|it| *it <= u64::BITS)?);
            let held =
                (0..count).map(|bit| Some(u64::from(from.flag()?) << bit)).sum::<Option<u64>>()?;
            Some(Self { movement, look, face_look, held })
        })
    }
}
