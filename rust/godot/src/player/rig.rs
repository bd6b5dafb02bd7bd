//! A skeleton that is a humanoid, and the bending of its limbs.

use glam::{Quat, Vec3};
use godot::classes::Skeleton3D;
use godot::prelude::*;
use gravity_core::animation::{Bone, Humanoid, Limb, limb};

use crate::convert::{ToCore, ToEngine, affine, quaternion};

/// Every place and turn here is in the skeleton's space.
pub struct Rig {
    pub skeleton: Gd<Skeleton3D>,
    pub humanoid: Humanoid,
}

/// Looks for the humanoid in a skeleton again only when its bones have changed.
#[derive(Default)]
pub struct RigFinder {
    seen: Option<(InstanceId, u64)>,
    rig: Option<Rig>,
}

impl RigFinder {
    pub fn rig_of(&mut self, skeleton: &Gd<Skeleton3D>) -> Option<&mut Rig> {
        let now = Some((skeleton.instance_id(), skeleton.get_version()));
        if std::mem::replace(&mut self.seen, now) != now {
            self.rig = Rig::of(skeleton);
        }
        self.rig.as_mut()
    }
}

pub fn bones(skeleton: &Skeleton3D) -> Vec<Bone> {
    let bone = |index: i32| Bone {
        name: skeleton.get_bone_name(index).to_string(),
        parent: skeleton.get_bone_parent(index).try_into().ok(),
        rest: affine(skeleton.get_bone_global_rest(index)),
    };
    (0..skeleton.get_bone_count()).map(bone).collect()
}

impl Rig {
    pub fn of(skeleton: &Gd<Skeleton3D>) -> Option<Self> {
        Some(Self { humanoid: Humanoid::find(&bones(skeleton))?, skeleton: skeleton.clone() })
    }

    pub fn place(&self, bone: usize) -> Vec3 {
        self.skeleton.get_bone_global_pose(bone as i32).origin.core()
    }

    pub fn joints(&self, limb: &Limb) -> limb::Joints {
        [limb.upper, limb.lower, limb.end].map(|bone| self.place(bone))
    }

    pub fn move_hips(&mut self, by: Vec3) {
        let hips = self.humanoid.hips as i32;
        let parent = affine(self.parent_pose(hips));
        let position = self.skeleton.get_bone_pose_position(hips).core()
            + parent.inverse().transform_vector3(by);
        if position.is_finite() {
            self.skeleton.set_bone_pose_position(hips, position.engine());
        }
    }

    /// Puts the limb's end at `target`, and turns that end by `tilt` from how it is now. A straight
    /// limb bends toward `hint`, which is in Godot's humanoid axes.
    pub fn reach(&mut self, limb: &Limb, target: Vec3, hint: Vec3, tilt: Quat) {
        let [upper, lower] = limb::reach(self.joints(limb), target, self.humanoid.axes * hint);
        self.turn(limb.upper, upper);
        self.turn(limb.lower, lower);
        self.turn(limb.end, tilt * (lower * upper).conjugate());
    }

    fn turn(&mut self, bone: usize, by: Quat) {
        let bone = bone as i32;
        let parent = self.parent_pose(bone).basis.core();
        let own =
            parent.conjugate() * by * parent * self.skeleton.get_bone_pose_rotation(bone).core();
        if own.is_finite() {
            self.skeleton.set_bone_pose_rotation(bone, quaternion(own.normalize()));
        }
    }

    fn parent_pose(&self, bone: i32) -> Transform3D {
        match self.skeleton.get_bone_parent(bone) {
            ..0 => Transform3D::IDENTITY,
            parent => self.skeleton.get_bone_global_pose(parent),
        }
    }
}
