//! The portals that are open to the body's queries. They are found anew for each tick.

use glam::Vec3;
use godot::prelude::*;
use gravity_core::frames::{FrameView, FrameWorld, Ride};
use gravity_core::motion::Motion;
use gravity_core::portal::{Crossing, Opening, Passage, Surface};

use super::Physics;
use crate::space::ship;
use crate::volumes::portals::{self, Portal};

impl Physics {
    /// Opens those that the body can reach if it goes `travel` metres, and shuts the rest. Returns the
    /// body's centre if any is open.
    #[inline]
    pub fn open_portals(
        &mut self,
        node: &Node,
        motion: &Motion,
        ride: &Ride,
        travel: f32,
    ) -> Option<Vec3> {
        /// In heights of the body. It covers the body's own size, and what an ability may add to its
        /// speed in one tick.
        const REACH: f32 = 2.0;
        self.shut_portals();
        let (space, shape) = self.space.as_mut().zip(self.shapes.shape())?;
        let (centre, reach) =
            (motion.centre(shape), travel + REACH * shape.height.max(shape.width));
        for Portal { entry, exit } in portals::near(node, space.rid(), self.layers, centre, reach) {
            let surface = Surface::behind(&entry, &mut FrameView::new(space, ride));
            let passage = Passage { entry, exit, surface };
            self.passages.extend(passage.faces(centre, shape.radius).then_some(passage));
        }
        (!self.passages.is_empty()).then_some(centre)
    }

    pub fn shut_portals(&mut self) {
        self.passages.clear();
    }

    pub fn passages(&self) -> &[Passage] {
        &self.passages
    }

    pub fn stop_at_obstacle(&mut self, crossing: &mut Crossing) {
        let Some((space, shape)) = self.space.as_mut().zip(self.shapes.shape()) else { return };
        let exit = crossing.passage.exit.frame;
        let lag = space.server_lag(exit.node, exit.pose.origin);
        crossing.stop_at_obstacle(space, lag, shape.radius);
    }

    /// Whether the opening is on the platform that the body stands on, or has left.
    pub fn moves_with_platform(&mut self, opening: &Opening, motion: &Motion) -> bool {
        let platform = motion.frames.platform.and_then(|it| self.frame_node(it.frame.node));
        let portal = self.frame_node(opening.frame.node);
        portal
            .zip(platform)
            .is_some_and(|(portal, platform)| ship::may_be_aboard(&portal, &platform))
    }
}
