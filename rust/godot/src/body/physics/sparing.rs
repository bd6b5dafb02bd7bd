//! Keeps the body from shoving the rigid ship that it is aboard, and heavy things that it touches.
//!
//! To the engine a character has endless mass, and reaches its place a step late. A deck that speeds up
//! runs into it, and is stopped as if by a wall. So is a wall in which the body has found a portal's
//! hole. Round or over a crate, the engine takes the body in a straight line that cuts the corner, and a
//! crate of any mass has to give way. The body's weight and its pushes reach all of these as impulses, so
//! the engine's contacts can go.

use gravity_core::frames::Status;
use gravity_core::motion::Motion;
use gravity_core::mover::{AT_REST, MoveReport};
use gravity_core::portal::Opening;
use smallvec::SmallVec;

use super::Physics;

impl Physics {
    /// Call it at the end of each fresh tick. The step begins where the last tick ended, so what the body
    /// touched then counts too. A body that stands keeps its contacts, and so holds what leans on it.
    #[inline]
    pub fn spare_heavy_bodies(&mut self, motion: &Motion, report: &MoveReport) {
        if report.heavy_bodies.is_empty() && self.heavy_bodies.is_empty() {
            return;
        }
        let last = std::mem::replace(&mut self.heavy_bodies, report.heavy_bodies.to_vec());
        if motion.velocity.length().max(motion.world_velocity.length()) > AT_REST {
            for &heavy in report.heavy_bodies.iter().chain(&last) {
                let heavy = self.node_of(heavy).and_then(|node| node.try_cast().ok());
                if let Some((heavy, exceptions)) = heavy.zip(self.exceptions.as_ref()) {
                    exceptions.add_for_one_step(&heavy);
                }
            }
        }
    }

    /// Call it at the end of each fresh tick.
    #[inline]
    pub fn spare_rigid_ships(&mut self, motion: &Motion) {
        let frames = &motion.frames;
        let exit = frames.platform.filter(|it| it.status == Status::Emerged);
        let mut nodes: SmallVec<[_; 2]> =
            frames.carrier.iter().chain(&exit).map(|it| it.frame.node).collect();
        if let Some(shape) = self.shapes.shape() {
            let is_entered =
                |entry: &Opening| entry.is_within(motion.centre(shape), shape.bounding_radius());
            let entries = self.passages.iter().map(|it| it.entry);
            nodes.extend(entries.filter(is_entered).map(|entry| entry.frame.node));
        }
        let Some((space, exceptions)) = self.space.as_mut().zip(self.exceptions.as_ref()) else {
            return;
        };
        for node in nodes {
            if let Some(ship) = space.frame_info(node).and_then(|info| info.rigid_ship()) {
                exceptions.add_for_one_step(&ship);
            }
        }
    }
}
