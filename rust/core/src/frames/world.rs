//! What riding asks of a physics engine, beyond what the mover does.

use glam::Vec3;

use super::Sightings;
use crate::math::{Displacement, Pose};
use crate::motion::{Frame, NodeId};
use crate::world::{Collider, World};

/// The node of a frame, as it is now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FrameState {
    pub pose: Pose,
    /// Unknown for a node such as CSG, until a query has met it.
    pub collider: Option<Collider>,
    /// The velocity of a conveyor's surface. It is zero for a platform that moves by its pose.
    pub conveyor_velocity: Vec3,
    /// The same for its angular velocity.
    pub conveyor_spin: Vec3,
}

impl FrameState {
    /// Returns whether it has the pose of `frame`, and is not a conveyor.
    pub fn is_still_at(&self, frame: &Frame) -> bool {
        self.pose == frame.pose
            && self.conveyor_velocity == Vec3::ZERO
            && self.conveyor_spin == Vec3::ZERO
    }
}

pub trait FrameWorld: World {
    /// Whether the collider is on a layer that carries the body.
    fn carries(&mut self, collider: Collider) -> bool;

    /// The collider's node, if it can be a frame.
    fn frame(&mut self, collider: Collider) -> Option<Frame>;

    /// The node of an earlier `frame`, if it is still there.
    fn frame_state(&mut self, node: NodeId) -> Option<FrameState>;

    /// How far a frame is ahead of where queries see it, about `pivot`. `None` if there is no lag.
    fn server_lag(&mut self, node: NodeId, pivot: Vec3) -> Option<Displacement>;

    /// Whether a script's move of the frame shows only after the next physics step, as that of an
    /// `AnimatableBody3D` with `sync_to_physics` does.
    fn defers_moves(&mut self, node: NodeId) -> bool;

    /// Looks within `radius` of the path for obstacles: level geometry that stands still while the frame
    /// `node` moves. If there is any it returns true, and queries near the path see nothing else until
    /// `end_isolation`. It goes by the last tick's `sightings`, and replaces them.
    fn isolate_obstacles(
        &mut self,
        node: NodeId,
        from: Vec3,
        along: Vec3,
        radius: f32,
        sightings: &mut Sightings,
    ) -> bool;

    fn end_isolation(&mut self);

    /// A collider that queries still see near `was_at`, though a script has moved it by `shift`.
    fn frame_shifted_by(&mut self, _shift: Vec3, _was_at: Vec3) -> Option<Frame> {
        None
    }
}
