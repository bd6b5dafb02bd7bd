//! What the last tick found, kept to answer scripts. No phase of a tick reads it.

use glam::{Quat, Vec3};
use godot::classes::{CharacterBody3D, KinematicCollision3D};
use godot::prelude::*;
use gravity_core::camera::Cut;
use gravity_core::frames::Ride;
use gravity_core::motion::Motion;
use gravity_core::mover::{Collision, MoveReport, SurfaceKind};
use gravity_core::shape::CompoundShape;
use gravity_core::world::Collider;
use smallvec::SmallVec;

use crate::convert::ToEngine;

/// How far the engine is asked to move the body to find what it touches. It is well over the margin
/// and the engines' rounding of edges.
pub const PROBE_DISTANCE: f32 = 0.1;

pub struct LastMove {
    /// It is set as soon as the body has ridden, for scripts that query it during the tick.
    ride: Ride,
    delta: f32,
    collisions: SmallVec<[Collision; 1]>,
    /// `collisions` as Godot's own objects, made when a script first asks for them.
    slides: Option<Vec<Gd<KinematicCollision3D>>>,
    step_offset: f32,
    cut: Cut,
    /// The body has been put somewhere else since its last tick.
    is_displaced: bool,
}

impl Default for LastMove {
    fn default() -> Self {
        Self {
            ride: Ride::NONE,
            delta: 0.0,
            collisions: SmallVec::new(),
            slides: None,
            step_offset: 0.0,
            cut: Cut::default(),
            is_displaced: false,
        }
    }
}

impl LastMove {
    pub fn set_ride(&mut self, ride: Ride) {
        self.ride = ride;
    }

    pub fn note_cut(&mut self, turn: Quat, travel: Vec3) {
        self.cut = Cut { count: self.cut.count.wrapping_add(1), turn, travel };
    }

    pub fn cut(&self) -> Cut {
        self.cut
    }

    pub fn record(&mut self, report: &MoveReport, delta: f32, fresh: bool) {
        self.delta = delta;
        self.collisions.clear();
        self.collisions.extend_from_slice(&report.collisions);
        self.slides = None;
        if fresh {
            self.step_offset += report.step_lift;
        }
    }

    /// The body has been put somewhere else.
    pub fn forget(&mut self) {
        (self.ride, self.slides) = (Ride::NONE, None);
        self.collisions.clear();
        self.is_displaced = true;
    }

    /// Whether the body has been put somewhere else since the last call.
    pub fn take_displacement(&mut self) -> bool {
        std::mem::take(&mut self.is_displaced)
    }

    pub fn ride(&self) -> &Ride {
        &self.ride
    }

    pub fn travel(&self, motion: &Motion) -> Vec3 {
        motion.world_velocity * self.delta
    }

    /// How fast the body's floor or carrier turned.
    pub fn angular_velocity(&self) -> Vec3 {
        if self.delta > 0.0 { self.ride.turn.to_scaled_axis() / self.delta } else { Vec3::ZERO }
    }

    /// The running total of height that steps and snaps have added beyond what slopes explain.
    pub fn step_offset(&self) -> f32 {
        self.step_offset
    }

    pub fn collisions(&self) -> &[Collision] {
        &self.collisions
    }

    pub fn floor_collider(&self) -> Option<Collider> {
        self.collisions.iter().rfind(|collision| collision.side == SurfaceKind::Floor)?.collider
    }

    /// A `KinematicCollision3D` has no setters, so the engine fills one for each collision, by a
    /// short test move into it.
    pub fn slide_collisions(
        &mut self,
        node: &mut CharacterBody3D,
        motion: &Motion,
        shape: &CompoundShape,
        margin: f32,
    ) -> &[Gd<KinematicCollision3D>] {
        let slide = |Collision { point, normal, .. }: &Collision| {
            let distance = (motion.centre(shape) - point).dot(*normal)
                - shape.extent(motion.pose.rotation, -normal);
            let from =
                motion.pose.engine().translated((normal * (margin - distance).min(0.0)).engine());
            let slide = KinematicCollision3D::new_gd();
            let test = node.test_move_ex(from, (normal * -PROBE_DISTANCE).engine());
            test.collision(&slide).done().then_some(slide)
        };
        self.slides.get_or_insert_with(|| self.collisions.iter().filter_map(slide).collect())
    }
}
