//! Finds a clear place beside a seat, for a body that has no room to stand up in it.

use glam::Vec3;

use super::Mover;
use super::character::Character;
use super::contacts::{ContactQuery, StartFloor};
use crate::math::{direction, planar};
use crate::motion::Motion;
use crate::world::{Collider, World};

/// The search goes this many steps each way. A step is a quarter of the body's width, so that is
/// 6.4 m for the usual capsule.
const STEPS: u32 = 32;

/// What is wrong with a place, the worst first. The least is chosen.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Drawbacks {
    is_over_a_drop: bool,
    /// The way there leads through the vehicle, as through a door that is shut.
    is_through_vehicle: bool,
}

impl<W: World> Mover<'_, W> {
    /// Returns the shift to the nearest clear place on the body's left or right, or else behind it,
    /// ahead of it or above it. Returns `None` if there is room where it is, or nowhere.
    pub fn find_place_beside(&mut self, motion: &Motion) -> Option<Vec3> {
        if self.fits(motion) {
            return None;
        }
        let (up, pose, vehicle) = (motion.gravity_up(), motion.pose, self.overlapped(motion));
        let level = |way: Vec3| direction(planar(way, up)).unwrap_or(up);
        let (right, ahead) = (level(pose.right()), level(pose.forward()));
        let ways = [(0, -right), (0, right), (1, -ahead), (2, ahead), (3, up)];
        let places = ways.into_iter().filter_map(|(rank, way)| {
            let (steps, shift) = self.first_clear_place(motion, way)?;
            Some(((self.drawbacks(motion, shift, &vehicle)?, rank, steps), shift))
        });
        places.min_by_key(|(key, _)| *key).map(|(_, shift)| shift)
    }

    /// The colliders that the body is inside.
    fn overlapped(&mut self, motion: &Motion) -> Vec<Collider> {
        let character = Character::new(self.shape, self.settings, motion, 1.0);
        let mut query =
            ContactQuery::new(&mut self.world, self.contacts, character, StartFloor::NONE);
        query.gather(motion.centre(self.shape));
        query.identified().filter(|it| it.distance < 0.0).filter_map(|it| it.collider).collect()
    }

    /// Each place is tried a little higher too, since the ground may rise beside a low seat.
    fn first_clear_place(&mut self, motion: &Motion, way: Vec3) -> Option<(u32, Vec3)> {
        let (step, lift) =
            (0.25 * self.shape.width, motion.gravity_up() * 0.25 * self.shape.height);
        (1..=STEPS).find_map(|steps| {
            let shift = way * (step * steps as f32);
            let is_clear = |shift: &Vec3| {
                let mut there = *motion;
                there.pose.origin += *shift;
                self.fits(&there)
            };
            Some((steps, [shift, shift + lift].into_iter().find(is_clear)?))
        })
    }

    /// Returns `None` for a place that is behind a wall. A mesh has only a front, so the way is tried in
    /// both directions.
    fn drawbacks(
        &mut self,
        motion: &Motion,
        shift: Vec3,
        vehicle: &[Collider],
    ) -> Option<Drawbacks> {
        let (centre, up) = (motion.centre(self.shape), motion.gravity_up());
        let [out, back] = [self.world.ray(centre, shift), self.world.ray(centre + shift, -shift)];
        if [out, back].iter().flatten().any(|hit| !vehicle.contains(&hit.collider)) {
            return None;
        }
        let ground = self.world.ray(centre + shift, up * (-2.0 * self.shape.height));
        Some(Drawbacks { is_over_a_drop: ground.is_none(), is_through_vehicle: out.is_some() })
    }
}
