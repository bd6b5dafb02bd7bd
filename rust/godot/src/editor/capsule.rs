//! Fits a body's capsule to its model.

use godot::classes::{
    CapsuleShape3D, CollisionShape3D, GeometryInstance3D, MeshInstance3D, Skeleton3D,
};
use godot::prelude::*;

use super::action::Action;
use super::warn;
use crate::body::GravityCharacterBody3D;
use crate::player::{binds, descendants};

/// The least radius, as a share of the height. It is the player's, and has room for swinging arms.
const SLIMMEST: f32 = 0.4 / 1.8;

/// Gives the body's first collider a new capsule, since its old shape may be shared.
pub fn fit(body: &Gd<GravityCharacterBody3D>, model: &Gd<Node3D>) {
    let to_body = body.get_global_transform().affine_inverse();
    let meshes =
        model.clone().try_cast().into_iter().chain(descendants::<GeometryInstance3D>(model));
    let boxes = meshes
        .filter(|it| it.is_visible_in_tree())
        .map(|it| to_body * as_drawn(&it) * it.get_aabb());
    let Some(bounds) = boxes.reduce(Aabb::merge).filter(|it| it.is_finite() && it.size.y > 0.0)
    else {
        return warn(&format!("{} has no visible mesh to fit the capsule to.", model.get_name()));
    };
    let Some(mut action) = Action::new("Fit Capsule to Model", body) else { return };
    let to_centimetres = |length: f32| (length * 100.0).round().max(1.0) / 100.0;
    let height = to_centimetres(bounds.size.y);
    // A humanoid rests with its arms out, so its depth says more than its width.
    let radius = to_centimetres((0.5 * bounds.size.x.min(bounds.size.z)).max(SLIMMEST * height));
    let mut capsule = CapsuleShape3D::new_gd();
    capsule.set_radius(radius.min(0.5 * height));
    capsule.set_height(height);
    let known =
        body.get_children().iter_shared().find_map(|it| it.try_cast::<CollisionShape3D>().ok());
    let collider = known.unwrap_or_else(|| {
        let collider = CollisionShape3D::new_alloc();
        action.add_child(&body.clone().upcast(), &collider.clone().upcast());
        collider
    });
    let centre = (bounds.position.y * 100.0).round() / 100.0 + 0.5 * height;
    action.set(&collider, "shape", capsule.to_variant());
    action.set(
        &collider,
        "transform",
        Transform3D::IDENTITY.translated(Vector3::UP * centre).to_variant(),
    );
    action.commit();
}

/// Takes a mesh's own space to the world. A skin may scale and turn a mesh, as Mixamo's do.
fn as_drawn(mesh: &Gd<GeometryInstance3D>) -> Transform3D {
    let by_skin = || {
        let mesh = mesh.clone().try_cast::<MeshInstance3D>().ok()?;
        let skeleton =
            mesh.get_node_or_null(&mesh.get_skeleton_path())?.try_cast::<Skeleton3D>().ok()?;
        let (bone, bind) = binds(&*mesh.get_skin()?, &skeleton).next()?;
        let by_bone = skeleton.get_bone_global_rest(bone) * bind;
        // A rest that leans the first bone is a pose, and the mesh itself stands better.
        let is_square =
            by_bone.basis.orthonormalized().col_b().abs().to_array().iter().any(|it| *it > 0.999);
        is_square.then_some(by_bone)
    };
    mesh.get_global_transform() * by_skin().unwrap_or_default()
}
