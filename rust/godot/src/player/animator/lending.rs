//! Lends the addon's own clips to any humanoid.

use std::rc::Rc;

use glam::{Quat, Vec3};
use godot::classes::animation::TrackType;
use godot::classes::{
    Animation, AnimationLibrary, ResourceLoader, Skeleton3D, SkeletonProfileHumanoid,
};
use godot::prelude::*;
use gravity_core::animation::{PARTS, Retarget, clips, turns_from_rest};

use super::layer::Part;
use super::tracks::{Channel, Joint, Overdraw};
use crate::convert::ToCore;
use crate::player::rig::Rig;
use crate::stored::ADDON;

/// In metres: the height of the hips of the figure that the clips were made on.
const FIGURE_HIPS: f32 = 0.8;

/// A humanoid, and all that is needed to pose it by our clips.
pub struct Borrower {
    skeleton: Gd<Skeleton3D>,
    hips: i32,
    hips_height: f32,
    retarget: Retarget,
    /// The rotations of Godot's humanoid profile at rest.
    rest: [Quat; PARTS.len()],
    library: Gd<AnimationLibrary>,
    names: Vec<String>,
}

impl Borrower {
    /// Returns `None` if the rig has no arms, or if the clips have been left out of the game.
    pub fn new(Rig { skeleton, bones, humanoid }: &Rig) -> Option<Self> {
        let retarget = Retarget::new(bones, humanoid)?;
        let path = format!("{ADDON}player/figure_animations.tres");
        let library: Gd<AnimationLibrary> =
            ResourceLoader::singleton().exists(&path).then(|| try_load(&path).ok())??;
        let profile = SkeletonProfileHumanoid::new_gd();
        Some(Self {
            skeleton: skeleton.clone(),
            hips: humanoid.hips as i32,
            hips_height: humanoid.hips_height,
            retarget,
            rest: PARTS
                .map(|(name, _)| profile.get_reference_pose(profile.find_bone(name)).basis.core()),
            names: library.get_animation_list().iter_shared().map(|it| it.to_string()).collect(),
            library,
        })
    }

    pub fn is_for(&self, rig: &Rig) -> bool {
        self.skeleton.instance_id_unchecked() == rig.skeleton.instance_id_unchecked()
            && self.hips_height == rig.humanoid.hips_height
    }

    pub fn clip_for(&self, state: &str) -> Option<Gd<Animation>> {
        self.library.get_animation(clips::find(state, &self.names)?)
    }

    /// How long its stride is, as a share of the figure's.
    pub fn stride(&self) -> f32 {
        let is_there = self.skeleton.is_instance_valid() && self.skeleton.is_inside_tree();
        let scale = if is_there { self.skeleton.get_global_basis().col_b().length() } else { 1.0 };
        self.hips_height * scale / FIGURE_HIPS
    }
}

/// One of our clips on one humanoid.
pub struct LentClip {
    borrower: Rc<Borrower>,
    part: Part,
    rotations: [Option<i32>; PARTS.len()],
    hips_position: Option<i32>,
}

impl LentClip {
    pub fn new(borrower: Rc<Borrower>, clip: &Animation, part: Part) -> Self {
        let track = |bone: &str, kind: TrackType| {
            Some(clip.find_track(&format!("%GeneralSkeleton:{bone}"), kind)).filter(|it| *it >= 0)
        };
        let rotations = PARTS.map(|(bone, _)| track(bone, TrackType::ROTATION_3D));
        Self { borrower, part, rotations, hips_position: track(PARTS[0].0, TrackType::POSITION_3D) }
    }

    pub fn draw(&self, clip: &Animation, time: f64, weight: f32, overdraw: &mut Overdraw) {
        let Borrower { skeleton, hips, retarget, rest, .. } = &*self.borrower;
        if !(skeleton.is_instance_valid() && *hips < skeleton.get_bone_count()) {
            return;
        }
        let sample = |track: i32| clip.rotation_track_interpolate(track, time).core();
        let pose = std::array::from_fn(|part| self.rotations[part].map_or(rest[part], sample));
        let own_hips = (self.part == Part::UpperBody)
            .then(|| skeleton.get_bone_global_pose(*hips).basis.core());
        retarget.pose(&turns_from_rest(rest, &pose), own_hips, |bone, rotation| {
            let joint = &mut Joint::Bone(skeleton.clone(), bone as i32);
            overdraw.blend(joint, Channel::Rotation, rotation.into(), weight);
        });
        if self.part == Part::Whole {
            let in_clip = self
                .hips_position
                .map_or(Vec3::Y, |it| clip.position_track_interpolate(it, time).core());
            let position = retarget.hips_position(in_clip).extend(0.0);
            overdraw.blend(
                &mut Joint::Bone(skeleton.clone(), *hips),
                Channel::Position,
                position,
                weight,
            );
        }
    }
}
