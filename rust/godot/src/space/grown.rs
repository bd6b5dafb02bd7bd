//! The engine shapes that queries are made with, shared by all parts of the same size.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use godot::classes::{PhysicsServer3D, Shape3D};
use godot::prelude::*;
use gravity_core::geometry::ConvexShape;
use gravity_core::world::CONTACT_RANGE;

use super::shape_reader::to_resource;

thread_local! {
    static IN_USE: RefCell<Vec<Weak<GrownPart>>> = const { RefCell::new(Vec::new()) };
}

/// One part of a character, with the larger shapes that stand in for it in queries.
pub struct GrownPart {
    pub original: ConvexShape,
    /// The part, grown by `CONTACT_RANGE`.
    pub shape: Rid,
    /// A sphere of the part's `ball_radius`.
    pub ball: Rid,
    /// A sphere that holds the whole grown part.
    pub bounding_ball: Rid,
    _owners: [Gd<Shape3D>; 3],
}

impl GrownPart {
    /// Returns the one that a part of the same size is using, or else makes one.
    pub fn shared(part: &ConvexShape) -> Rc<Self> {
        IN_USE.with_borrow_mut(|in_use| {
            in_use.retain(|grown| grown.strong_count() > 0);
            let same = in_use.iter().filter_map(Weak::upgrade).find(|it| it.original == *part);
            same.unwrap_or_else(|| {
                let grown = Rc::new(Self::new(part));
                in_use.push(Rc::downgrade(&grown));
                grown
            })
        })
    }

    fn new(part: &ConvexShape) -> Self {
        let mut shape = to_resource(&part.grown());
        // Jolt would round its edges by the margin.
        shape.set_margin(0.0);
        let reach = part.bounding_radius();
        let [ball, bounding_ball] = [part.ball_radius(), reach + CONTACT_RANGE]
            .map(|radius| to_resource(&ConvexShape::sphere(radius)));
        // With physics on its own thread, this waits until the new shapes have reached the engine.
        PhysicsServer3D::singleton().shape_get_data(bounding_ball.get_rid());
        Self {
            original: part.clone(),
            shape: shape.get_rid(),
            ball: ball.get_rid(),
            bounding_ball: bounding_ball.get_rid(),
            _owners: [shape, ball, bounding_ball],
        }
    }
}
