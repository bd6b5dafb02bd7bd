//! Fields of any number of bits, sealed with a checksum.

use bitstream_io::{BitRead, BitReader, BitWrite, BitWriter, LittleEndian};
use glam::{Quat, Vec3, Vec4};

const CHECKSUM_BYTES: usize = 2;
/// The most that an update or a command takes.
pub const MAX_BYTES: usize = 32;
const MAX_BITS: u32 = 8 * (MAX_BYTES - CHECKSUM_BYTES) as u32;
/// For each of the three smaller parts of a rotation. That is good to about a tenth of a degree.
const ROTATION_BITS: u32 = 10;

/// A vector as three whole numbers and one power of two, which is chosen for the largest of them.
#[derive(Clone, Copy)]
pub struct Scaled {
    pub bits: u32,
    pub exponent_bits: u32,
    /// What 1 stands for at the lowest power.
    pub least: f32,
}

#[derive(Clone, Default)]
pub struct Writer(Vec<(u32, u32)>);

impl Writer {
    pub fn put(&mut self, bits: u32, value: impl Into<u32>) {
        self.0.push((bits, value.into()));
    }

    /// Writes `value`, which is from -1 to 1. Zero and both ends are exact.
    pub fn share(&mut self, bits: u32, value: f32) {
        let most = most(bits);
        self.put(bits, ((value.clamp(-1.0, 1.0) * most).round() + most) as u32);
    }

    pub fn scaled(&mut self, form: Scaled, vector: Vec3) {
        let range = |exponent: u32| form.least * most(form.bits) * (1 << exponent) as f32;
        let highest = (1 << form.exponent_bits) - 1;
        let exponent =
            (0..highest).find(|&it| vector.abs().max_element() <= range(it)).unwrap_or(highest);
        self.put(form.exponent_bits, exponent);
        vector
            .to_array()
            .into_iter()
            .for_each(|part| self.share(form.bits, part / range(exponent)));
    }

    /// The largest part is left out, since the other three give it.
    pub fn rotation(&mut self, rotation: Quat) {
        let largest = Vec4::from(rotation).abs().max_position();
        let parts = rotation.to_array();
        self.put(2, largest as u32);
        for index in (0..4).filter(|&index| index != largest) {
            self.share(
                ROTATION_BITS,
                parts[index] * parts[largest].signum() * std::f32::consts::SQRT_2,
            );
        }
    }

    pub fn append(&mut self, other: &Self) {
        self.0.extend(&other.0);
    }

    pub fn bits(&self) -> u32 {
        self.0.iter().map(|(bits, _)| bits).sum()
    }

    pub fn bits_left(&self) -> u32 {
        MAX_BITS.saturating_sub(self.bits())
    }

    /// `kind` goes into the checksum, so that neither an update nor a command is taken for the other.
    pub fn seal(&self, kind: u32) -> Vec<u8> {
        let mut to = BitWriter::endian(Vec::with_capacity(MAX_BYTES), LittleEndian);
        // Writing to memory fails only for a value that is too wide, and the reader would refuse the result.
        let _ = self.0.iter().try_for_each(|&(bits, value)| to.write_var(bits, value));
        let _ = to.byte_align();
        seal(to.into_writer(), kind)
    }
}

pub fn seal(mut content: Vec<u8>, kind: u32) -> Vec<u8> {
    content.extend(checksum(&content, kind));
    content
}

/// Each method undoes the writer's, and returns `None` if the bytes end too soon.
pub struct Reader<'a>(BitReader<&'a [u8], LittleEndian>);

impl<'a> Reader<'a> {
    /// Calls `read` on sealed bytes, all of which it has to use. The error says what is wrong with them.
    pub fn open<T>(
        bytes: &'a [u8],
        kind: u32,
        read: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Result<T, &'static str> {
        let sealed = bytes.split_last_chunk().filter(|_| bytes.len() <= MAX_BYTES);
        let (content, sum) = sealed.ok_or("it has the wrong length")?;
        if checksum(content, kind) != *sum {
            return Err("it is damaged, or from another version of the addon");
        }
        let mut from = Self(BitReader::endian(content, LittleEndian));
        read(&mut from).filter(|_| from.0.into_reader().is_empty()).ok_or("it is malformed")
    }

    pub fn take(&mut self, bits: u32) -> Option<u32> {
        self.0.read_var(bits).ok()
    }

    pub fn flag(&mut self) -> Option<bool> {
        Some(self.take(1)? != 0)
    }

    pub fn share(&mut self, bits: u32) -> Option<f32> {
        Some((self.take(bits)? as f32 - most(bits)) / most(bits)).filter(|it| *it <= 1.0)
    }

    pub fn shares(&mut self, bits: u32) -> Option<Vec3> {
        Some(Vec3::new(self.share(bits)?, self.share(bits)?, self.share(bits)?))
    }

    pub fn scaled(&mut self, form: Scaled) -> Option<Vec3> {
        let range = form.least * most(form.bits) * (1 << self.take(form.exponent_bits)?) as f32;
        Some(self.shares(form.bits)? * range)
    }

    pub fn rotation(&mut self) -> Option<Quat> {
        let largest = self.take(2)? as usize;
        let rest = self.shares(ROTATION_BITS)? * std::f32::consts::FRAC_1_SQRT_2;
        let mut parts = rest.extend((1.0 - rest.length_squared()).sqrt()).to_array();
        parts[largest..].rotate_right(1);
        Some(Quat::from_array(parts)).filter(|it| it.is_finite())
    }
}

/// The greatest whole number that a signed field holds.
fn most(bits: u32) -> f32 {
    ((1 << (bits - 1)) - 1) as f32
}

fn checksum(content: &[u8], kind: u32) -> [u8; CHECKSUM_BYTES] {
    let mut hasher = crc32fast::Hasher::new_with_initial(kind);
    hasher.update(content);
    (hasher.finalize() as u16).to_le_bytes()
}
