//! Poses any humanoid by a clip that was made for Godot's humanoid profile.
//!
//! Each part is turned from its rest, in the skeleton's space, as far as the clip turns the same part
//! of the profile. Limbs that do not rest in a T are straightened first. That is the rule of Godot's
//! importer, so a skeleton that it has retargeted gets the clip's own rotations.

use glam::{Affine3A, Quat, Vec3};

use super::humanoid::{Bone, Humanoid, Limb};
use crate::math::arc;

/// The bones of `SkeletonProfileHumanoid` that are posed, each with the index of its parent.
pub const PARTS: [(&str, usize); 20] = [
    ("Hips", 0),
    ("Spine", 0),
    ("Chest", 1),
    ("UpperChest", 2),
    ("Neck", 3),
    ("Head", 4),
    ("LeftShoulder", 3),
    ("LeftUpperArm", 6),
    ("LeftLowerArm", 7),
    ("LeftHand", 8),
    ("RightShoulder", 3),
    ("RightUpperArm", 10),
    ("RightLowerArm", 11),
    ("RightHand", 12),
    ("LeftUpperLeg", 0),
    ("LeftLowerLeg", 14),
    ("LeftFoot", 15),
    ("RightUpperLeg", 0),
    ("RightLowerLeg", 17),
    ("RightFoot", 18),
];
/// The indices in `PARTS` of the upper bone of each arm and each leg.
const ARMS: [usize; 2] = [7, 11];
const LEGS: [usize; 2] = [14, 17];

/// A rotation for each of `PARTS`.
type Rotations = [Quat; PARTS.len()];

/// How far each part is turned from its rest, in the skeleton's space. Both are given relative to each
/// part's parent.
pub fn turns_from_rest(rest: &Rotations, pose: &Rotations) -> Rotations {
    let in_skeleton = |mut all: Rotations| {
        (1..PARTS.len()).for_each(|part| all[part] = all[PARTS[part].1] * all[part]);
        all
    };
    let (rest, pose) = (in_skeleton(*rest), in_skeleton(*pose));
    std::array::from_fn(|part| pose[part] * rest[part].conjugate())
}

/// A bone that is posed. One that is no part of the profile is put at rest.
struct Link {
    bone: usize,
    /// Its index among the links.
    parent: Option<usize>,
    /// With the bone's rotation in the T-pose, in the profile's axes.
    part: Option<(usize, Quat)>,
    rest: Quat,
    is_above_waist: bool,
}

pub struct Retarget {
    /// Parents come first.
    links: Vec<Link>,
    axes: Quat,
    /// Takes the hips' place in a clip to their place in their parent.
    hips: Affine3A,
}

impl Retarget {
    /// Returns `None` for a humanoid with no arms.
    pub fn new(bones: &[Bone], humanoid: &Humanoid) -> Option<Self> {
        let rotation = |bone: usize| bones[bone].rest.to_scale_rotation_translation().1.normalize();
        let to_profile = humanoid.axes.conjugate();
        let mut retarget =
            Self { links: Vec::new(), axes: humanoid.axes, hips: hips(bones, humanoid) };
        let parts = parts(bones, humanoid)?;
        for &(part, bone, _) in &parts {
            let line = std::iter::successors(Some(bone), |bone| bones[*bone].parent);
            let is_new = |bone: &usize| retarget.link_of(*bone).is_none();
            let new: Vec<_> = line.take(bones.len()).take_while(is_new).collect();
            for bone in new.into_iter().rev() {
                let parent = bones[bone].parent;
                let own = parts.iter().find(|it| it.1 == bone);
                retarget.links.push(Link {
                    bone,
                    parent: parent.and_then(|parent| retarget.link_of(parent)),
                    part: own.map(|&(part, _, to_t)| (part, to_t * to_profile * rotation(bone))),
                    rest: parent.map_or(Quat::IDENTITY, rotation).conjugate() * rotation(bone),
                    is_above_waist: (1..LEGS[0]).contains(&part),
                });
            }
        }
        Some(retarget)
    }

    /// Gives `each` every bone that is posed, with its rotation in its parent. With `hips`, only the
    /// bones above the waist are, and they make up for the hips having that rotation in the skeleton.
    pub fn pose(&self, turns: &Rotations, hips: Option<Quat>, mut each: impl FnMut(usize, Quat)) {
        let mut in_skeleton: Vec<Quat> = Vec::with_capacity(self.links.len());
        for link in &self.links {
            let parent = link.parent.map_or(Quat::IDENTITY, |parent| in_skeleton[parent]);
            let own = match (link.part, hips) {
                (Some((0, _)), Some(hips)) => hips,
                (Some((part, in_t)), _) => self.axes * turns[part] * in_t,
                (None, _) => parent * link.rest,
            };
            in_skeleton.push(own);
            if link.is_above_waist || hips.is_none() {
                each(link.bone, (parent.conjugate() * own).normalize());
            }
        }
    }

    /// The hips' place in their parent. A clip has it in shares of their height.
    pub fn hips_position(&self, in_clip: Vec3) -> Vec3 {
        self.hips.transform_point3(in_clip)
    }

    fn link_of(&self, bone: usize) -> Option<usize> {
        self.links.iter().position(|link| link.bone == bone)
    }
}

fn hips(bones: &[Bone], humanoid: &Humanoid) -> Affine3A {
    let hips = &bones[humanoid.hips];
    let scale = Vec3::splat(humanoid.hips_height);
    let from_rest = Affine3A::from_scale_rotation_translation(
        scale,
        humanoid.axes,
        hips.rest.translation.into(),
    );
    let parent = hips.parent.map_or(Affine3A::IDENTITY, |parent| bones[parent].rest);
    parent.inverse() * from_rest * Affine3A::from_translation(Vec3::NEG_Y)
}

/// Each part that the skeleton has: its index in `PARTS`, its bone, and the turn that puts it in a T.
fn parts(bones: &[Bone], humanoid: &Humanoid) -> Option<Vec<(usize, usize, Quat)>> {
    let as_it_is = |(part, bone): (usize, Option<usize>)| Some((part, bone?, Quat::IDENTITY));
    let Humanoid { hips, ref spine, neck, head, .. } = *humanoid;
    // The bone that has the arms is the upper chest, however short the spine is.
    let lower = &spine[..spine.len().saturating_sub(1)];
    let chest = lower.get(lower.len() / 2).filter(|_| lower.len() > 1);
    let trunk = [Some(&hips), lower.first(), chest, spine.last(), neck.as_ref(), head.as_ref()];
    let mut parts: Vec<_> =
        trunk.map(Option::<&_>::copied).into_iter().enumerate().filter_map(as_it_is).collect();

    let straighten = |limb: &Limb, way: Vec3| {
        let along = |from: usize, to: usize| {
            let offset = bones[to].rest.translation - bones[from].rest.translation;
            (humanoid.axes.conjugate() * Vec3::from(offset)).normalize_or(way)
        };
        let upper = arc(along(limb.upper, limb.lower), way, Vec3::Z);
        (upper, arc(upper * along(limb.lower, limb.end), way, Vec3::Z) * upper)
    };
    for ((part, arm), way) in ARMS.into_iter().zip(humanoid.arms?).zip([Vec3::X, Vec3::NEG_X]) {
        let (upper, lower) = straighten(&arm, way);
        parts.extend(as_it_is((part - 1, arm.base)));
        parts.extend([
            (part, arm.upper, upper),
            (part + 1, arm.lower, lower),
            (part + 2, arm.end, lower),
        ]);
    }
    for (part, leg) in LEGS.into_iter().zip(humanoid.legs) {
        let (upper, lower) = straighten(&leg, Vec3::NEG_Y);
        // A foot rests flat on the ground already.
        parts.extend([
            (part, leg.upper, upper),
            (part + 1, leg.lower, lower),
            (part + 2, leg.end, Quat::IDENTITY),
        ]);
    }
    Some(parts)
}
