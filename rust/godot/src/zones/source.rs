//! The node that a path or shape field pulls toward.

use godot::classes::{CollisionObject3D, CollisionShape3D, Path3D};
use godot::prelude::*;
use gravity_core::zones::{Part, Placement};

use super::shapes::{Alarm, ShapeSet};

/// Which node a field asks for. An empty path means the obvious one.
#[derive(Clone, Default)]
pub enum Wanted {
    #[default]
    Nothing,
    Path(NodePath),
    Collider(NodePath),
}

impl Wanted {
    fn find(&self, zone: &Node) -> Option<Gd<Node>> {
        match self {
            Self::Nothing => None,
            Self::Path(path) if path.is_empty() => {
                let near = zone.get_children().iter_shared().collect::<Vec<_>>();
                near.into_iter().chain(zone.get_parent()).find(|node| node.is_class("Path3D"))
            }
            Self::Collider(path) if path.is_empty() => zone.get_parent(),
            Self::Path(path) | Self::Collider(path) => zone.get_node_or_null(path),
        }
    }

    /// What to tell the user when it gives no shapes.
    pub fn fault(&self) -> Option<&'static str> {
        match self {
            Self::Nothing => None,
            Self::Path(_) => Some(
                "Its path is missing or empty. Set field_path to a Path3D whose curve has at \
                 least two points.",
            ),
            Self::Collider(_) => Some(
                "It has no collider to pull toward. Set field_collider to a physics body or a \
                 CollisionShape3D that has a shape.",
            ),
        }
    }
}

#[derive(Default)]
pub struct Source {
    pub wanted: Wanted,
    node: Option<Gd<Node3D>>,
    /// In world space.
    shapes: ShapeSet,
}

impl Source {
    pub fn want(&mut self, wanted: Wanted) {
        (self.wanted, self.node) = (wanted, None);
    }

    /// Looks at the node again, and says whether anything differs.
    pub fn survey(&mut self, zone: &Node, alarm: &Alarm) -> bool {
        if !self.node.as_ref().is_some_and(|node| node.is_instance_valid() && node.is_inside_tree())
        {
            let found = self.wanted.find(zone).filter(|node| node.is_inside_tree());
            self.node = found.and_then(|node| node.try_cast().ok());
        }
        self.shapes.survey(alarm, |survey| {
            let Some(node) = self.node.clone() else { return };
            let at = node.get_global_transform();
            if matches!(self.wanted, Wanted::Path(_)) {
                if let Some(curve) =
                    node.try_cast::<Path3D>().ok().and_then(|path| path.get_curve())
                {
                    survey.resource(curve, at, false);
                }
                return;
            }
            match_class! { node,
                body @ CollisionObject3D => survey.shapes_of(&body, Some(at)),
                collider @ CollisionShape3D => {
                    if let Some(shape) = collider.get_shape() {
                        survey.resource(shape, at, false);
                    }
                },
            }
        })
    }

    /// Its shapes, in the space of a zone that stands at `zone`.
    pub fn parts(&self, zone: &Placement) -> Vec<Part> {
        let enabled = self.shapes.parts().filter(|(_, disabled)| !disabled);
        enabled
            .map(|(part, _)| Part { placement: part.placement.seen_from(zone), ..part })
            .collect()
    }
}
