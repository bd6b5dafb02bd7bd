//! The node that a path or shape field pulls toward.

use godot::classes::{CollisionObject3D, CollisionShape3D, Path3D, Shape3D};
use godot::prelude::*;
use gravity_core::geometry::{PlacedShape, Placement};

use crate::space::ShapeSet;
use crate::space::shape_reader::csg_mesh;
use crate::space::watch::OnChange;

/// Which node a field refers to. An empty path means a child or the parent.
#[derive(Clone, Default)]
pub enum FieldNodePath {
    #[default]
    None,
    Path(NodePath),
    Collider(NodePath),
}

impl FieldNodePath {
    fn find(&self, zone: &Node) -> Option<Gd<Node>> {
        match self {
            Self::None => None,
            Self::Path(path) if path.is_empty() => {
                let children = (0..zone.get_child_count()).filter_map(|i| zone.get_child(i));
                children.chain(zone.get_parent()).find(|node| node.is_class("Path3D"))
            }
            Self::Collider(path) if path.is_empty() => zone.get_parent(),
            Self::Path(path) | Self::Collider(path) => zone.get_node_or_null(path),
        }
    }

    /// Returns the error to report when the node has no shapes.
    pub fn error(&self) -> Option<&'static str> {
        match self {
            Self::None => None,
            Self::Path(_) => Some(
                "Its path is missing or empty. Set field_path to a Path3D whose curve has at \
                 least two points.",
            ),
            Self::Collider(_) => Some(
                "It has no collider to pull toward. Set field_collider to a physics body, a CSG \
                 shape or a CollisionShape3D that has a shape.",
            ),
        }
    }
}

#[derive(Default)]
pub struct FieldNode {
    pub path: FieldNodePath,
    /// In world space.
    shapes: ShapeSet,
    csg: BakedCsg,
}

/// The collision shape of a CSG node, which is baked again whenever the node has a new mesh.
#[derive(Default)]
struct BakedCsg {
    mesh: Option<InstanceId>,
    shape: Option<Gd<Shape3D>>,
}

impl BakedCsg {
    /// Returns the shape of the whole that `node` is a part of, and where it is.
    fn read(&mut self, node: Gd<Node3D>) -> Option<(Gd<Shape3D>, Transform3D)> {
        let line = std::iter::successors(Some(node), |node| node.get_parent()?.try_cast().ok());
        let mut root = line.take_while(|node| node.is_class("CSGShape3D")).last()?;
        // CSG is first built at the end of the frame, which is too late for the zone's first check.
        if csg_mesh(&mut root).is_none() && root.has_method("_update_shape") {
            root.call("_update_shape", &[]);
        }
        let mesh = csg_mesh(&mut root);
        if std::mem::replace(&mut self.mesh, mesh) != mesh {
            self.shape = root.call("bake_collision_shape", &[]).try_to().ok();
        }
        Some((self.shape.clone()?, root.get_global_transform()))
    }
}

impl FieldNode {
    /// Reads the node again. Returns whether anything changed.
    pub fn update(&mut self, zone: &Node, on_change: &OnChange) -> bool {
        let found = self.path.find(zone).filter(|node| node.is_inside_tree());
        self.shapes.update(on_change, |update| {
            let Some(node) = found.and_then(|it| it.try_cast::<Node3D>().ok()) else { return };
            let at = node.get_global_transform();
            if matches!(self.path, FieldNodePath::Path(_)) {
                if let Some(curve) =
                    node.try_cast::<Path3D>().ok().and_then(|path| path.get_curve())
                {
                    update.resource(curve, at, false);
                }
                return;
            }
            match_class! { node,
                body @ CollisionObject3D => update.shapes_of(&body, Some(at)),
                collider @ CollisionShape3D => {
                    if let Some(shape) = collider.get_shape() {
                        update.resource(shape, at, false);
                    }
                },
                other => {
                    if let Some((shape, at)) = self.csg.read(other) {
                        update.resource(shape, at, false);
                    }
                },
            }
        })
    }

    /// Returns its shapes in the local space of `zone`.
    pub fn parts(&self, zone: &Placement) -> Vec<PlacedShape> {
        self.shapes.enabled_parts_seen_from(*zone).collect()
    }
}
