//! The movement state that one tick leaves for the next. It is plain data, for replay.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::forces::Forces;
use crate::frames::Frames;
use crate::math::{Displacement, Pose};
use crate::shape::CompoundShape;

/// Identifies a node by a hash of its path, which is the same in another process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NodeId(pub u32);

impl NodeId {
    /// Stands for Godot's own gravity in `Motion::dominant_zone`.
    pub const ENGINE_GRAVITY: Self = Self(0);

    /// FNV-1a. Snapshots hold the result, so it can never change.
    pub fn of_path(path: &str) -> Self {
        Self(path.bytes().fold(0x811c_9dc5, |h, b| (h ^ u32::from(b)).wrapping_mul(0x0100_0193)))
    }
}

/// A node that carries the body, and its pose when last seen.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Frame {
    pub node: NodeId,
    pub pose: Pose,
}

/// How the body is held up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Footing {
    /// On a face that can be walked.
    Face,
    /// On a face with no seam near, so the next substep needs no ray.
    #[serde(rename = "lone_face")]
    SeamlessFace,
    /// On the edge of a step or a ledge.
    Edge,
    /// Between faces that are each too steep to stand on.
    Wedge,
}

impl Footing {
    /// The same footing, for a body that has been put or turned somewhere else. There may be a seam
    /// near it now, so its next substep has to cast its rays.
    pub fn with_seams_unknown(self) -> Self {
        if self == Self::SeamlessFace { Self::Face } else { self }
    }
}

/// What the body stands on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Floor {
    pub footing: Footing,
    /// The normal of the ground; on an edge, that of its tread.
    pub normal: Vec3,
    /// Where the body touches it.
    pub point: Vec3,
    /// Speed down a slope steeper than the slide angle.
    pub slip: f32,
}

impl Floor {
    /// A point from which a query finds the floor's collider. A mesh has only a front.
    pub fn just_above(&self) -> Vec3 {
        /// In metres.
        const IN_FRONT: f32 = 0.01;
        self.point + self.normal * IN_FRONT
    }
}

/// Where the target up last came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UpSource {
    #[default]
    Kept,
    Script,
    /// With the signature of the zones' reading.
    Zones(u32),
    Surface,
    Engine,
}

/// The body's place and movement. Vectors use the world's axes. `crate::frames` says what each velocity
/// is relative to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Motion {
    /// The node's origin and rotation.
    pub pose: Pose,
    /// On a floor: relative to it, and perpendicular to `gravity_up`. More than a trace of upward
    /// velocity leaves the floor. In the air: relative to the carrier, or to the world if there is none.
    pub velocity: Vec3,
    /// How far the last tick really went through the world, over its delta.
    pub world_velocity: Vec3,
    /// The part of `velocity` that came from a floor, a former carrier, a ladder, a seat or water.
    /// Steering leaves it alone. It is zero on a floor.
    pub inherited_velocity: Vec3,
    pub forces: Forces,
    /// The up that the body is turning to.
    pub target_up: Vec3,
    /// The script's own `gravity_up`, while gravity does not follow the target.
    pub own_gravity_up: Option<Vec3>,
    pub up_source: UpSource,
    /// The strength of gravity in m/s², before `gravity_scale`.
    pub pull: f32,
    pub in_zone: bool,
    /// The zone of greatest weight. Outside zones it is `NodeId::ENGINE_GRAVITY` while `pull` is that
    /// of a plain area or of a changed world, which the body does not keep afterwards.
    pub dominant_zone: Option<NodeId>,
    pub floor: Option<Floor>,
    pub frames: Frames,
    /// The normal of a wall, or of a slope too steep to stand on, that the body touches.
    pub wall: Option<Vec3>,
    pub on_ceiling: bool,
    /// Distance moved along up since the fall began: zero or less.
    pub fall_height: f32,
}

impl Motion {
    /// At rest in the air, with its own +Y as up.
    pub fn new(pose: Pose, pull: f32) -> Self {
        Self {
            pose,
            velocity: Vec3::ZERO,
            world_velocity: Vec3::ZERO,
            inherited_velocity: Vec3::ZERO,
            forces: Forces::NONE,
            target_up: pose.up(),
            own_gravity_up: None,
            up_source: UpSource::Kept,
            pull,
            in_zone: false,
            dominant_zone: None,
            floor: None,
            frames: Frames::default(),
            wall: None,
            on_ceiling: false,
            fall_height: 0.0,
        }
    }

    /// What gravity pulls against, and floors, steps and jumps are measured along.
    pub fn gravity_up(&self) -> Vec3 {
        self.own_gravity_up.unwrap_or(self.target_up)
    }

    /// The centre of the body's shape.
    pub fn centre(&self, shape: &CompoundShape) -> Vec3 {
        self.pose.place(shape.centre)
    }

    pub fn floor(&self) -> Option<&Floor> {
        self.floor.as_ref()
    }

    /// The platform that the body stands on.
    pub fn floor_frame(&self) -> Option<Frame> {
        self.floor.and(self.frames.platform).map(|platform| platform.frame)
    }

    /// Moves and turns the body with all that it holds in world space, but for its frames' poses.
    pub fn displace(&mut self, by: &Displacement) {
        self.pose = by.pose(self.pose);
        if let Some(floor) = &mut self.floor {
            (floor.point, floor.normal) = (by.point(floor.point), by.direction(floor.normal));
        }
        self.velocity = by.turn * self.velocity;
        self.inherited_velocity = by.turn * self.inherited_velocity;
        self.forces.turn(by.turn);
        self.target_up = by.direction(self.target_up);
        self.own_gravity_up = self.own_gravity_up.map(|up| by.direction(up));
        self.wall = self.wall.map(|normal| by.direction(normal));
    }

    /// As `displace`, for a body that goes through a portal.
    pub fn pass_through(&mut self, by: &Displacement) {
        self.displace(by);
        // The turn is no part of following a field, so whatever gives the up next is eased into.
        (self.up_source, self.fall_height) = (UpSource::Kept, 0.0);
        if let Some(floor) = &mut self.floor {
            floor.footing = floor.footing.with_seams_unknown();
        }
    }
}
