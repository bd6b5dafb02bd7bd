//! Stand on Ground: puts the selected nodes on the ground under them, upright by the gravity there.

use glam::Vec3;
use godot::classes::{
    CollisionObject3D, PhysicsDirectSpaceState3D, PhysicsRayQueryParameters3D, VisualInstance3D,
    World3D,
};
use godot::prelude::*;
use gravity_core::math::{arc, direction};

use super::action::Action;
use super::{selected, warn};
use crate::convert::{ToCore, ToEngine};
use crate::player::descendants;
use crate::zones::GravityZone3D;

pub const NAME: &str = "Stand on Ground";
/// How far ground is looked for, each way, in metres.
const REACH: f32 = 1000.0;
/// In metres: enough to be off a surface at any distance within `REACH`.
const CLEARANCE: f32 = 0.01;
/// If a model's origin is within this lowest share of its height, it was put at the foot on
/// purpose. What is below it belongs in the ground, as a tree's roots do.
const ROOT_SHARE: f32 = 0.25;

pub fn stand_selection() {
    let all = selected::<Node3D>();
    let tops = all.iter().filter(|node| !all.iter().any(|other| other.is_ancestor_of(*node)));
    let (mut moves, mut lost) = (Vec::new(), Vec::new());
    for node in tops {
        match standing_transform(node, &all) {
            Some(transform) => moves.push((node, transform)),
            None => lost.push(node.get_name().to_string()),
        }
    }
    if let Some(mut action) = moves.first().and_then(|(node, _)| Action::new(NAME, *node)) {
        for (node, transform) in moves {
            action.set(node, "transform", transform.to_variant());
        }
        action.commit();
    }
    if !lost.is_empty() {
        warn(&format!(
            "There is no ground under {}. Ground needs a collision shape, or Use Collision if it \
             is CSG, and must not be selected.",
            lost.join(", ")
        ));
    }
}

/// Returns the node's new local transform. It keeps its scale, and turns no more than it has to.
fn standing_transform(node: &Gd<Node3D>, selection: &[Gd<Node3D>]) -> Option<Transform3D> {
    let world = node.get_world_3d()?;
    let now = node.get_global_transform();
    let own_up = direction(now.basis.col_b().core()).filter(|_| now.is_finite())?;
    let start_up = up_at(&world, node, now.origin);
    let mut ground = Ground { space: world.get_direct_space_state()?, selection };
    let spot = ground.under(now.origin, start_up)?;
    let up = up_at(&world, node, spot + start_up * CLEARANCE);
    let flip_axis = own_up.any_orthonormal_vector();
    let basis = arc(own_up, up.core(), flip_axis).engine() * now.basis;
    let standing = Transform3D::new(basis, spot - basis.col_b() * foot_height(node));
    let parent = node.get_parent_node_3d().map(|parent| parent.get_global_transform());
    Some(parent.map_or(standing, |parent| inverse(parent) * standing)).filter(|it| it.is_finite())
}

/// Gravity's up at a position. Outside every zone, and at a planet's very centre, it is +Y.
fn up_at(world: &Gd<World3D>, node: &Gd<Node3D>, position: Vector3) -> Vector3 {
    let own = node.clone().try_cast::<CollisionObject3D>().map_or(0, |it| it.get_collision_layer());
    let gravity = GravityZone3D::sample_gravity(Some(world.clone()), position, own | 1);
    direction(-gravity.core()).unwrap_or(Vec3::Y).engine()
}

/// Where the node meets the ground, along its own Y: its origin, or the bottom of its meshes.
fn foot_height(node: &Gd<Node3D>) -> f32 {
    let to_local = inverse(node.get_global_transform());
    let visuals = descendants::<VisualInstance3D>(node).into_iter().chain(node.clone().try_cast());
    let bounds = visuals
        .filter(|it| it.is_class("MeshInstance3D") || it.is_class("CSGShape3D"))
        .filter(|it| it.is_visible_in_tree())
        .map(|it| to_local * it.get_global_transform() * it.get_aabb())
        .map(|bounds| (bounds.position.y, bounds.end().y))
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
    match bounds {
        Some((low, high)) if -low > ROOT_SHARE * (high - low) => low,
        _ => 0.0,
    }
}

/// A transform with no volume has no inverse, and gdext would panic.
fn inverse(transform: Transform3D) -> Transform3D {
    let has_volume = transform.basis.determinant().is_normal();
    if has_volume { transform.affine_inverse() } else { Transform3D::IDENTITY }
}

/// Every collider but characters and the selection's own.
struct Ground<'a> {
    space: Gd<PhysicsDirectSpaceState3D>,
    selection: &'a [Gd<Node3D>],
}

impl Ground<'_> {
    /// Looks down from the first ceiling overhead, so that a buried node comes up to the surface and
    /// one indoors stays there.
    fn under(&mut self, point: Vector3, up: Vector3) -> Option<Vector3> {
        let sky = point + up * REACH;
        let top = self.cast(point + up * CLEARANCE, sky).unwrap_or(sky);
        let rough = self.cast(top - up * CLEARANCE, point - up * REACH)?;
        // A long ray's hit is off by millimetres, so a short ray finds the place again.
        let near = up * 10.0 * CLEARANCE;
        Some(self.cast(rough + near, rough - near).unwrap_or(rough))
    }

    fn cast(&mut self, from: Vector3, to: Vector3) -> Option<Vector3> {
        let mut ray = PhysicsRayQueryParameters3D::create(from, to)?;
        ray.set_hit_back_faces(false);
        let mut passed = Array::<Rid>::new();
        loop {
            let hit = self.space.intersect_ray(&ray);
            let position = hit.get("position")?.try_to().ok()?;
            let collider = hit.get("collider").and_then(|it| it.try_to::<Gd<Node>>().ok());
            if collider.is_none_or(|collider| self.includes(&collider)) {
                return Some(position);
            }
            passed.push(hit.get("rid")?.try_to::<Rid>().ok()?);
            ray.set_exclude(&passed);
        }
    }

    fn includes(&self, collider: &Gd<Node>) -> bool {
        let holds = |node: &Gd<Node3D>| {
            node.instance_id() == collider.instance_id() || node.is_ancestor_of(collider)
        };
        !collider.is_class("CharacterBody3D") && !self.selection.iter().any(holds)
    }
}
