//! Reads a clip's root motion track, in the axes of the body.

use glam::{Mat3, Quat, Vec3};
use godot::classes::animation::TrackType;
use godot::classes::{Animation, AnimationMixer};
use godot::prelude::*;
use gravity_core::abilities::ClipStep;
use gravity_core::math::twist;

use super::model::ModelOffset;
use super::tracks::Joint;
use crate::convert::{ToCore, affine};

/// A clip's extent is measured at this many times, so a long one costs no more than a short one.
const SAMPLES: u8 = 12;

pub struct RootTrack {
    path: NodePath,
    /// Takes a move in the track's space to the body's.
    pub axes: Mat3,
    rotation: Quat,
    motion_scale: f32,
}

impl RootTrack {
    /// It goes by where the scene has the model, and not by how `offset` has eased or leant it.
    pub fn of(
        mixer: &AnimationMixer,
        body: &Gd<Node3D>,
        offset: Option<&ModelOffset>,
    ) -> Option<Self> {
        let path = Some(mixer.get_root_motion_track()).filter(|path| !path.is_empty())?;
        let joint = Joint::at(&*mixer.get_node_or_null(&mixer.get_root_node())?, &path)?;
        let (mut node, mut basis) = match &joint {
            Joint::Node(node) => (node.get_parent_node_3d()?, Basis::IDENTITY),
            Joint::Bone(skeleton, bone) => match skeleton.get_bone_parent(*bone) {
                ..0 => (skeleton.clone().upcast(), Basis::IDENTITY),
                parent => (skeleton.clone().upcast(), skeleton.get_bone_global_rest(parent).basis),
            },
        };
        while node != *body {
            let rest = offset.filter(|it| it.is(&node)).map(|it| it.rest_of(node.get_transform()));
            basis = rest.unwrap_or_else(|| node.get_transform()).basis * basis;
            node = node.get_parent_node_3d()?;
        }
        let axes = affine(Transform3D::new(basis, Vector3::ZERO)).matrix3.into();
        Some(Self { path, axes, rotation: basis.core(), motion_scale: joint.motion_scale() })
    }

    /// How far the clip gets from its start, along each of the body's axes.
    pub fn extent(&self, clip: &Animation) -> Vec3 {
        let Some(track) = Track::of(clip, &self.path, TrackType::POSITION_3D) else {
            return Vec3::ZERO;
        };
        let place = |sample: u8| {
            self.place(clip, track, clip.get_length() * f32::from(sample) / f32::from(SAMPLES))
        };
        let start = place(0);
        (1..=SAMPLES).fold(Vec3::ZERO, |most, sample| most.max((place(sample) - start).abs()))
    }

    /// Returns `None` for a clip with a key that is not finite.
    pub fn step(&self, clip: &Animation, times: [f32; 2]) -> Option<ClipStep> {
        let [from, to] = times.map(|time| time.min(clip.get_length()));
        let [before, after] = Track::of(clip, &self.path, TrackType::ROTATION_3D).map_or(
            [Quat::IDENTITY; 2],
            |track| {
                let axes = self.rotation;
                let at = |time: f32| {
                    clip.rotation_track_interpolate(track.index, track.time(time)).core()
                };
                let start = (axes * at(0.0)).conjugate();
                [from, to].map(|time| twist(axes * at(time) * start, Vec3::Y))
            },
        );
        let position = Track::of(clip, &self.path, TrackType::POSITION_3D);
        let travel =
            position.map_or(Vec3::ZERO, |it| self.place(clip, it, to) - self.place(clip, it, from));
        let turn = before.conjugate() * after;
        let step = ClipStep {
            travel: before.conjugate() * travel,
            turn: 2.0 * libm::atan2f(turn.y * turn.w.signum(), turn.w.abs()),
            height: self.extent(clip).y,
            reaches_end: to == clip.get_length(),
        };
        (step.travel.is_finite() && step.turn.is_finite()).then_some(step)
    }

    fn place(&self, clip: &Animation, track: Track, time: f32) -> Vec3 {
        self.axes
            * clip.position_track_interpolate(track.index, track.time(time)).core()
            * self.motion_scale
    }
}

#[derive(Clone, Copy)]
struct Track {
    index: i32,
    /// The times of its first and last keys.
    keyed: [f64; 2],
}

impl Track {
    fn of(clip: &Animation, path: &NodePath, kind: TrackType) -> Option<Self> {
        let index = Some(clip.find_track(path, kind))
            .filter(|it| *it >= 0 && clip.track_is_enabled(*it))?;
        let last = Some(clip.track_get_key_count(index) - 1).filter(|it| *it >= 0)?;
        Some(Self { index, keyed: [0, last].map(|key| clip.track_get_key_time(index, key)) })
    }

    /// Outside its keys, a looping track would slide back to its other end.
    fn time(&self, time: f32) -> f64 {
        f64::from(time).max(self.keyed[0]).min(self.keyed[1])
    }
}
