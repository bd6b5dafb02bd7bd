//! A skeleton that is a humanoid, and the bending of its limbs.

use glam::{Affine3A, Quat, Vec3};
use godot::classes::{MeshInstance3D, Skeleton3D, Skin};
use godot::prelude::*;
use gravity_core::animation::{Bone, Humanoid, Limb, limb};
use gravity_core::math::Pose;

use super::descendants;
use crate::convert::{ToCore, ToEngine, affine, quaternion};

/// Every place and turn here is in the skeleton's space.
pub struct Rig {
    pub skeleton: Gd<Skeleton3D>,
    pub bones: Vec<Bone>,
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

fn bones_at_rest(skeleton: &Skeleton3D) -> Vec<Bone> {
    let bone = |index: i32| Bone {
        name: skeleton.get_bone_name(index).to_string(),
        parent: skeleton.get_bone_parent(index).try_into().ok(),
        rest: affine(skeleton.get_bone_global_rest(index)),
    };
    (0..skeleton.get_bone_count()).map(bone).collect()
}

/// The bones as they were when the skin was bound to them.
fn bones_as_bound(skeleton: &Skeleton3D) -> Vec<Bone> {
    let mut bones = bones_at_rest(skeleton);
    for skin in descendants::<MeshInstance3D>(skeleton).iter().filter_map(|mesh| mesh.get_skin()) {
        for (bone, bind) in binds(&skin, skeleton) {
            bones[bone as usize].rest = inverse(bind).unwrap_or(bones[bone as usize].rest);
        }
    }
    bones
}

/// Each bone that the skin is bound to, and what takes a vertex to that bone's space.
pub fn binds(skin: &Skin, skeleton: &Skeleton3D) -> impl Iterator<Item = (i32, Transform3D)> {
    (0..skin.get_bind_count()).filter_map(|bind| {
        let name = skin.get_bind_name(bind);
        let bone = if name.is_empty() {
            skin.get_bind_bone(bind)
        } else {
            skeleton.find_bone(&GString::from(&name))
        };
        (0..skeleton.get_bone_count()).contains(&bone).then(|| (bone, skin.get_bind_pose(bind)))
    })
}

/// Takes a node's own space to the axes of `body`, which have no scale.
pub fn in_body(body: &Node3D, global: Transform3D) -> Transform3D {
    let body: Pose = body.get_global_transform().core();
    body.engine().affine_inverse() * global
}

/// Returns `None` for a transform that has been scaled to nothing, as a model's is when it pops in.
pub fn inverse(transform: Transform3D) -> Option<Affine3A> {
    let is_sound = transform.is_finite() && transform.basis.determinant().is_normal();
    is_sound.then(|| affine(transform).inverse())
}

impl Rig {
    pub fn of(skeleton: &Gd<Skeleton3D>) -> Option<Self> {
        let by = |bones: Vec<Bone>| {
            Some(Self { humanoid: Humanoid::find(&bones)?, bones, skeleton: skeleton.clone() })
        };
        match by(bones_at_rest(skeleton)) {
            Some(rig) if rig.humanoid.is_standing => Some(rig),
            // A glTF file's rest is whatever pose the model was exported in.
            at_rest => {
                by(bones_as_bound(skeleton)).filter(|it| it.humanoid.is_standing).or(at_rest)
            }
        }
    }

    pub fn place(&self, bone: usize) -> Vec3 {
        self.skeleton.get_bone_global_pose(bone as i32).origin.core()
    }

    pub fn joints(&self, limb: &Limb) -> limb::Joints {
        [limb.upper, limb.lower, limb.end].map(|bone| self.place(bone))
    }

    pub fn move_hips(&mut self, by: Vec3) {
        let hips = self.humanoid.hips as i32;
        let Some(to_parent) = inverse(self.parent_pose(hips)) else { return };
        let position =
            self.skeleton.get_bone_pose_position(hips).core() + to_parent.transform_vector3(by);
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
