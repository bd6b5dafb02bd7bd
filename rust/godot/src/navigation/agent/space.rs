//! The space that an agent works in: that of the region which its route starts on.
//!
//! An agent ticks before its body. A ship that the physics engine moves has by then gone on by one tick,
//! and the body has not. So the space has two poses: where it is, and where the body's node has it.

use glam::Vec3;
use godot::prelude::*;
use gravity_core::math::{Displacement, Pose};

use crate::body::GravityCharacterBody3D;
use crate::convert::ToCore;
use crate::navigation::surfaces::RegionSpace;

/// With no region, it is the world's.
#[derive(Clone, Default)]
pub struct Space {
    region: Option<RegionSpace>,
    /// Where it is. A region that has gone stays where it was.
    pub pose: Pose,
    /// Where it is to the body's node, and so to Godot's agent.
    pub shown: Pose,
}

/// A place that moves with the region that it is on.
#[derive(Clone)]
pub struct Anchor {
    space: Space,
    point: Vec3,
}

impl Space {
    pub fn new(region: Option<RegionSpace>, ride: Option<Displacement>) -> Self {
        let pose = region.as_ref().and_then(RegionSpace::pose).unwrap_or_default();
        let shown =
            ride.filter(|_| region.is_some()).map_or(pose, |ride| ride.inverse().pose(pose));
        Self { region, pose, shown }
    }

    /// The space of another region. If that is on the same ship, the body's node is as far behind it.
    pub fn beside(&self, region: Option<RegionSpace>) -> Self {
        let hull = self.region.as_ref().and_then(RegionSpace::hull);
        let is_aboard = hull.is_some() && hull == region.as_ref().and_then(RegionSpace::hull);
        Self::new(
            region,
            is_aboard.then(|| Displacement::between(&self.shown, &self.pose, self.shown.origin)),
        )
    }

    pub fn key(&self) -> Option<u64> {
        self.region.as_ref().map(|region| region.key)
    }

    /// Looks at where the region is now, and returns whether the body sees it somewhere else.
    pub fn follow(&mut self, body: &mut Gd<GravityCharacterBody3D>) -> bool {
        let may_lag = self.shown != self.pose;
        let ride = if self.look() || may_lag { body.bind_mut().pending_ride() } else { None };
        let shown = ride.map_or(self.pose, |ride| ride.inverse().pose(self.pose));
        std::mem::replace(&mut self.shown, shown) != shown
    }

    /// Where a node is in this space. One that is a body, or is under one, may be behind its ship too.
    pub fn place_of(&self, node: &Gd<Node3D>) -> Vec3 {
        let position = node.get_global_position().core();
        if self.shown == self.pose {
            return self.pose.local_point(position);
        }
        let mut line =
            std::iter::successors(Some(node.clone().upcast::<Node>()), |it| it.get_parent());
        let body = line.find_map(|it| it.try_cast::<GravityCharacterBody3D>().ok());
        let ride = body.and_then(|mut body| body.bind_mut().pending_ride());
        self.pose.local_point(ride.map_or(position, |ride| ride.point(position)))
    }

    fn look(&mut self) -> bool {
        let pose = self.region.as_ref().and_then(RegionSpace::pose).unwrap_or(self.pose);
        std::mem::replace(&mut self.pose, pose) != pose
    }
}

impl Anchor {
    /// Fixes a point of the world to a space, where the body's node has that space.
    pub fn new(space: Space, point: Vec3) -> Self {
        Self { point: space.shown.local_point(point), space }
    }

    pub fn place_in(&mut self, space: &Space) -> Vec3 {
        if self.space.key() == space.key() {
            return self.point;
        }
        self.space.look();
        space.pose.local_point(self.space.pose.place(self.point))
    }
}
