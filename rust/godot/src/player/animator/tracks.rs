//! The parts of a model that a clip's tracks move, and their poses while something is drawn over them.

use std::collections::HashMap;

use glam::{Quat, Vec3, Vec4};
use godot::classes::Skeleton3D;
use godot::classes::animation::TrackType;
use godot::prelude::*;
use gravity_core::animation::is_below_waist;

use crate::convert::{ToCore, ToEngine, quaternion};
use crate::player::descendants;

#[derive(Clone)]
pub enum Joint {
    Bone(Gd<Skeleton3D>, i32),
    Node(Gd<Node3D>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Channel {
    Position,
    Rotation,
    Scale,
}

impl Channel {
    pub fn of(track: TrackType) -> Option<Self> {
        match track {
            TrackType::POSITION_3D => Some(Self::Position),
            TrackType::ROTATION_3D => Some(Self::Rotation),
            TrackType::SCALE_3D => Some(Self::Scale),
            _ => None,
        }
    }
}

impl Joint {
    /// What a track's path leads to from a mixer's root node.
    pub fn at(root: &Node, path: &NodePath) -> Option<Self> {
        let node = root.get_node_or_null(path)?.try_cast::<Node3D>().ok()?;
        let skeleton = node.clone().try_cast::<Skeleton3D>().ok();
        let bone = skeleton
            .zip((path.get_subname_count() > 0).then(|| path.get_subname(0)))
            .map(|(it, name)| (it.find_bone(&GString::from(&name)), it));
        Some(match bone {
            Some((bone @ 0.., skeleton)) => Self::Bone(skeleton, bone),
            _ => Self::Node(node),
        })
    }

    /// The factor by which a mixer multiplies a track's positions.
    pub fn motion_scale(&self) -> f32 {
        if let Self::Bone(skeleton, _) = self { skeleton.get_motion_scale() } else { 1.0 }
    }

    /// `root` is the mixer's root node, whose own name says nothing.
    pub fn is_below_waist(&self, root: &Gd<Node>) -> bool {
        match self {
            Self::Bone(skeleton, bone) => {
                let name = |bone: i32| skeleton.get_bone_name(bone).to_string();
                let parent =
                    |bone: &i32| Some(skeleton.get_bone_parent(*bone)).filter(|it| *it >= 0);
                let line = |bone: i32| std::iter::successors(Some(bone), parent);
                let below =
                    (0..skeleton.get_bone_count()).filter(|it| line(*it).any(|it| it == *bone));
                is_below_waist(line(*bone).map(name), below.map(name))
            }
            Self::Node(node) => {
                let line = std::iter::successors(Some(node.clone().upcast::<Node>()), |it| {
                    it.get_parent()
                });
                let name = |node: Gd<Node>| node.get_name().to_string();
                let below = descendants::<Node>(node).into_iter().map(name);
                is_below_waist(line.take_while(|it| it != root).map(name), below)
            }
        }
    }

    pub fn exists(&self) -> bool {
        match self {
            Self::Bone(skeleton, bone) => {
                skeleton.is_instance_valid() && *bone < skeleton.get_bone_count()
            }
            Self::Node(node) => node.is_instance_valid(),
        }
    }

    fn key(&self) -> (InstanceId, i32) {
        match self {
            Self::Bone(skeleton, bone) => (skeleton.instance_id_unchecked(), *bone),
            Self::Node(node) => (node.instance_id_unchecked(), -1),
        }
    }

    fn get(&self, channel: Channel) -> Vec4 {
        let vector = |it: Vector3| it.core().extend(0.0);
        match (self, channel) {
            (Self::Bone(it, bone), Channel::Position) => vector(it.get_bone_pose_position(*bone)),
            (Self::Bone(it, bone), Channel::Rotation) => {
                it.get_bone_pose_rotation(*bone).core().into()
            }
            (Self::Bone(it, bone), Channel::Scale) => vector(it.get_bone_pose_scale(*bone)),
            (Self::Node(it), Channel::Position) => vector(it.get_position()),
            (Self::Node(it), Channel::Rotation) => it.get_quaternion().core().into(),
            (Self::Node(it), Channel::Scale) => vector(it.get_scale()),
        }
    }

    fn set(&mut self, channel: Channel, value: Vec4) {
        let (vector, turn) =
            (Vec3::from_slice(value.as_ref()).engine(), quaternion(Quat::from_vec4(value)));
        match (self, channel) {
            (Self::Bone(it, bone), Channel::Position) => it.set_bone_pose_position(*bone, vector),
            (Self::Bone(it, bone), Channel::Rotation) => it.set_bone_pose_rotation(*bone, turn),
            (Self::Bone(it, bone), Channel::Scale) => it.set_bone_pose_scale(*bone, vector),
            (Self::Node(it), Channel::Position) => it.set_position(vector),
            (Self::Node(it), Channel::Rotation) => it.set_quaternion(turn),
            (Self::Node(it), Channel::Scale) => it.set_scale(vector),
        }
    }
}

/// The joints that have been drawn over in one frame. A mixer writes only the joints that its clip has
/// tracks for, so the others have to be put back.
#[derive(Default)]
pub struct Overdraw(HashMap<((InstanceId, i32), Channel), Covered>);

struct Covered {
    joint: Joint,
    under: Vec4,
    written: Vec4,
}

impl Overdraw {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Begins a frame, by putting back each joint that nothing else has written since the last.
    pub fn uncover(&mut self) {
        for ((_, channel), Covered { mut joint, under, written }) in self.0.drain() {
            if joint.exists() && joint.get(channel) == written {
                joint.set(channel, under);
            }
        }
    }

    /// Comes before any change to the joint. Returns its value, unless it has gone.
    pub fn cover(&mut self, joint: &Joint, channel: Channel) -> Option<Vec4> {
        let now = joint.exists().then(|| joint.get(channel))?;
        let covered = || Covered { joint: joint.clone(), under: now, written: now };
        self.0.entry((joint.key(), channel)).or_insert_with(covered);
        Some(now)
    }

    /// Moves the joint toward `value`, by the share `weight` of the way.
    pub fn blend(&mut self, joint: &mut Joint, channel: Channel, value: Vec4, weight: f32) {
        let Some(now) = self.cover(joint, channel) else { return };
        let blended = match channel {
            Channel::Rotation => {
                Quat::from_vec4(now).slerp(Quat::from_vec4(value), weight).normalize().into()
            }
            _ => now.lerp(value, weight),
        };
        if blended.is_finite() {
            joint.set(channel, blended);
        }
    }

    /// Ends a frame.
    pub fn note_written(&mut self) {
        for ((_, channel), covered) in self.0.iter_mut().filter(|it| it.1.joint.exists()) {
            covered.written = covered.joint.get(*channel);
        }
    }
}

impl Drop for Overdraw {
    fn drop(&mut self) {
        self.uncover();
    }
}
