//! Finds out how large a model is, and whether anything but the picture depends on its pose.

use glam::Vec3;
use godot::classes::node::ProcessThreadGroup;
use godot::classes::{MeshInstance3D, Skeleton3D};
use godot::prelude::*;

use crate::convert::ToCore;
use crate::player::animator::cast::watch_branch;
use crate::player::animator::playback::Playback;
use crate::player::feet::GravityFeet3D;
use crate::player::{descendants, descendants_and_self};
use crate::weak::{SignalFlag, WeakGd};

/// Like meshes and particles, these are only seen or heard. Every skeleton has a simulator, which is idle
/// unless it has physical bones.
const HARMLESS: [&str; 4] =
    ["Skeleton3D", "PhysicalBoneSimulator3D", "GravityFeet3D", "AudioStreamPlayer3D"];
/// These are harmless while they hold other nodes. An empty one marks a place for a script, as a muzzle does.
const HOLDERS: [&str; 2] = ["Node3D", "BoneAttachment3D"];
/// The astronaut has empty nodes to hang things on. This script moves only those that hold something.
const JOINTS_SCRIPT: &str = "/player/figure_joints.gd";

/// It holds until a node is added to the model or removed from it.
pub struct Inventory {
    model: Gd<Node3D>,
    /// The longest side of the box round its origin and its meshes, in its own space.
    pub size: f32,
    /// It has no hitbox, marker, light, script or modifier that follows its joints.
    is_harmless: bool,
    skeletons: Vec<WeakGd<Skeleton3D>>,
    changes: SignalFlag,
}

impl Inventory {
    pub fn of(model: &Gd<Node3D>) -> Self {
        let to_model = crate::player::rig::inverse(model.get_global_transform());
        let meshes = descendants_and_self::<MeshInstance3D>(model);
        let corners = meshes.flat_map(|mesh| {
            let (bounds, place) = (mesh.get_aabb(), mesh.get_global_transform());
            (0..8).filter_map(move |corner| {
                Some(to_model?.transform_point3((place * bounds.get_corner(corner)).core()))
            })
        });
        let [low, high] =
            corners.fold([Vec3::ZERO; 2], |[low, high], it| [low.min(it), high.max(it)]);
        let skeletons = descendants_and_self::<Skeleton3D>(model);
        let nodes = descendants::<Node>(model);
        let figure =
            nodes.iter().find(|node| is_joints_script(node)).and_then(|it| it.get_parent());
        let is_harmless = |node| is_harmless(node, figure.as_ref());
        Self {
            model: model.clone(),
            size: (high - low).max_element(),
            is_harmless: to_model.is_some() && nodes.iter().all(is_harmless),
            skeletons: skeletons.map(|it| WeakGd::to(Some(&it))).collect(),
            changes: watch_branch(&model.clone().upcast()),
        }
    }

    pub fn is_of(&self, model: &Gd<Node3D>) -> bool {
        self.model.instance_id_unchecked() == model.instance_id_unchecked()
            && !self.changes.is_raised()
    }

    /// Whether nothing in the model follows its pose, and no script listens for that.
    pub fn is_only_drawn(&self, playback: Option<&Playback>) -> bool {
        let is_heard = |source: &Object, signal: &str| {
            source.has_connections(signal)
                && source.get_signal_connection_list(signal).iter_shared().any(|connection| {
                    let callable = connection.get("callable").and_then(|it| it.try_to().ok());
                    let listener = callable.and_then(|it: Callable| it.object()?.try_cast().ok());
                    !listener.is_some_and(|it: Gd<Node>| {
                        self.model.is_ancestor_of(&it)
                            && (it.get_script().is_none() || is_joints_script(&it))
                    })
                })
        };
        self.is_harmless
            && self.model.is_instance_valid()
            && !playback.is_some_and(|it| is_heard(it.as_mixer(), "mixer_applied"))
            && !self.skeletons().any(|it| is_heard(&it, "skeleton_updated"))
    }

    pub fn skeletons(&self) -> impl Iterator<Item = Gd<Skeleton3D>> {
        self.skeletons.iter().filter_map(WeakGd::get)
    }

    pub fn feet(&self) -> impl Iterator<Item = Gd<GravityFeet3D>> {
        self.skeletons().flat_map(|skeleton| descendants(&skeleton))
    }
}

fn is_joints_script(node: &Node) -> bool {
    node.get_script().is_some_and(|script| script.get_path().ends_with(JOINTS_SCRIPT))
}

/// `figure` is the astronaut, if the model has it.
fn is_harmless(node: &Gd<Node>, figure: Option<&Gd<Node>>) -> bool {
    let class = node.get_class().to_string();
    let is_joint = || class == "Node3D" && figure.is_some() && node.get_owner().as_ref() == figure;
    let is_plain = || {
        node.is_class("GeometryInstance3D")
            || HARMLESS.contains(&&*class)
            || HOLDERS.contains(&&*class) && (node.get_child_count() > 0 || is_joint())
    };
    node.get_process_thread_group() == ProcessThreadGroup::INHERIT
        && (!node.is_class("Node3D") || node.get_script().is_none() && is_plain())
}
