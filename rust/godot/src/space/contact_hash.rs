//! A fingerprint of the contacts that queries have found.

use gravity_core::world::ContactPair;

/// Equal for the same pairs in the same order.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct ContactHash(u64);

impl ContactHash {
    pub fn add(&mut self, pair: ContactPair) {
        /// An odd number with well-mixed bits.
        const MIX: u64 = 0x9e37_79b9_7f4a_7c15;
        for (a, b) in pair.on_body.to_array().into_iter().zip(pair.on_collider.to_array()) {
            // Adding zero gives both zeros one sign.
            let bits = u64::from((a + 0.0).to_bits()) << 32 | u64::from((b + 0.0).to_bits());
            self.0 = (self.0.rotate_left(29) ^ bits ^ MIX).wrapping_mul(MIX);
        }
    }
}
