//! Godot's physics space, as the camera sees it.

use glam::Vec3;
use godot::classes::{
    CharacterBody3D, CollisionObject3D, Engine, PhysicsDirectSpaceState3D,
    PhysicsRayQueryParameters3D, PhysicsServer3D, PhysicsShapeQueryParameters3D, RigidBody3D,
    SphereShape3D,
};
use godot::prelude::*;
use gravity_core::camera::{Beyond, Hit, Level};
use gravity_core::geometry::ContactPair;
use gravity_core::math::{Displacement, Pose};
use gravity_core::motion::Frame;

use crate::convert::{ToCore, ToEngine};
use crate::player::tracked_target::as_body;
use crate::space::{ColliderInfo, Exceptions, has_physics_thread};
use crate::{ground, identity, mounts};

/// In metres: the engines cannot place a smaller or a larger sphere reliably.
pub const RADII: std::ops::RangeInclusive<f32> = 0.01..=1000.0;
/// More than a small ball touches at once.
const MAX_CONTACTS: i32 = 32;
/// In a thicker crowd than this, the other characters count as walls.
const MAX_PASSED: usize = 64;

/// The objects that the queries are made with.
pub struct Queries {
    ball: Gd<SphereShape3D>,
    overlap: Gd<PhysicsShapeQueryParameters3D>,
    ray: Gd<PhysicsRayQueryParameters3D>,
    /// The keys of a result's point, body and node, which are slow to make.
    keys: [Variant; 3],
    /// The bodies that the queries leave out.
    passed: Vec<Rid>,
}

/// The level in one frame.
pub struct SpaceLevel<'a> {
    queries: &'a mut Queries,
    space: Gd<PhysicsDirectSpaceState3D>,
    target: &'a Gd<Node3D>,
    /// Where the physics server has the centre of the body as it is drawn, and how it has it turned.
    /// That is for the side of a portal that queries are made on now.
    centre: Pose,
    near_centre: Pose,
    far_centre: Option<Pose>,
}

impl Queries {
    pub fn new() -> Self {
        let (ball, mut overlap) =
            (SphereShape3D::new_gd(), PhysicsShapeQueryParameters3D::new_gd());
        overlap.set_shape(&ball);
        let keys = ["position", "rid", "collider"].map(|key| key.to_variant());
        Self { ball, overlap, ray: PhysicsRayQueryParameters3D::new_gd(), keys, passed: Vec::new() }
    }

    /// Returns `None` between the ticks of physics that has its own thread, when nothing can be asked.
    pub fn level<'a>(
        &'a mut self,
        target: &'a Gd<Node3D>,
        centre: Vec3,
        frame: Option<Frame>,
        mask: u32,
        radius: f32,
    ) -> Option<SpaceLevel<'a>> {
        if has_physics_thread() && !Engine::singleton().is_in_physics_frame() {
            return None;
        }
        let space = target.get_world_3d()?.get_direct_space_state()?;
        if self.ball.get_radius() != radius {
            self.ball.set_radius(radius);
            // A physics thread only queues the change. Reading it back waits for the queue.
            PhysicsServer3D::singleton().shape_get_data(self.ball.get_rid());
        }
        self.overlap.set_collision_mask(mask);
        self.ray.set_collision_mask(mask);
        // A target that is only a marker sits inside the collider that it belongs to.
        let own = mounts::lineage::<CollisionObject3D>(target).next().map(|own| own.get_rid());
        if self.passed != own.as_slice() {
            self.passed = own.into_iter().collect();
            self.exclude_passed();
        }
        let drawn = Pose { origin: centre, ..Pose::default() };
        let centre = frame.and_then(|frame| in_server(target, frame, drawn)).unwrap_or(drawn);
        Some(SpaceLevel {
            queries: self,
            space,
            target,
            centre,
            near_centre: centre,
            far_centre: None,
        })
    }

    fn exclude_passed(&mut self) {
        let passed: Array<Rid> = self.passed.iter().copied().collect();
        self.overlap.set_exclude(&passed);
        self.ray.set_exclude(&passed);
    }
}

/// Takes `pose` from where a moving frame is drawn to where queries see that frame. At a ship's speed
/// those are metres apart.
fn in_server(target: &Gd<Node3D>, drawn: Frame, pose: Pose) -> Option<Pose> {
    let node = identity::find(target, drawn.node)?;
    let mut frame = ColliderInfo::of_frame(drawn.node, node);
    let pose = Displacement::between(&drawn.pose, &frame.frame()?.pose, pose.origin).pose(pose);
    let lag = frame.server_lag(pose.origin).filter(|_| !has_static_deck(target));
    Some(lag.map_or(pose, |lag| lag.inverse().pose(pose)))
}

/// Between ticks, a synced or rigid hull is a step ahead of its node, but CSG, a grid map or a static body
/// under it is not. The walls are taken to be built as the floor is.
fn has_static_deck(target: &Gd<Node3D>) -> bool {
    let floor = as_body(target).and_then(|body| body.bind().view().motion.frames.platform);
    let is_static = |id| {
        identity::find(target, id)
            .is_some_and(|node| ColliderInfo::of_frame(id, node).is_put_in_place())
    };
    !Engine::singleton().is_in_physics_frame() && floor.is_some_and(|it| is_static(it.frame.node))
}

impl SpaceLevel<'_> {
    /// If a query has found something that the camera passes through, leaves that out from now on.
    fn pass(&mut self, found: &VarDictionary) -> bool {
        let Some((rid, node)) = self.field(found, 1).zip(self.field(found, 2)) else {
            return false;
        };
        let passes = self.queries.passed.len() < MAX_PASSED && self.is_passable(rid, &node);
        if passes {
            self.queries.passed.push(rid);
            self.queries.exclude_passed();
        }
        passes
    }

    /// Characters are passable, and so is whatever the body itself passes through, such as the thing
    /// that it carries. But its vehicle and its ship are not, even if they are characters. A one-way
    /// platform always is: the camera would have to leap after a head that went through it.
    fn is_passable(&self, rid: Rid, node: &Gd<Node3D>) -> bool {
        if ground::of(node.instance_id()).is_one_way {
            return true;
        }
        let character = mounts::lineage::<CharacterBody3D>(node).next();
        let Some(body) = as_body(self.target) else { return character.is_some() };
        if character.is_none() && !Exceptions::of(body.clone().upcast()).contains(rid) {
            return false;
        }
        let whole = character.map_or_else(|| node.clone(), Gd::upcast);
        let ridden = body.bind().ridden();
        let mut ridden = ridden.filter_map(|id| identity::find(&body, id));
        !ridden.any(|ridden| ridden == whole || whole.is_ancestor_of(&ridden))
    }

    fn field<T: FromGodot>(&self, found: &VarDictionary, key: usize) -> Option<T> {
        found.get_or_nil(&self.queries.keys[key]).try_to().ok()
    }

    /// Returns `None` for a point that is too far out to compute with.
    fn placed(&self, point: Vec3) -> Option<Vector3> {
        Some(self.centre.place(point).engine()).filter(|point| point.length_squared().is_finite())
    }
}

impl Level for SpaceLevel<'_> {
    fn ray(&mut self, from: Vec3, to: Vec3) -> Option<Hit> {
        let (from, to) = (self.placed(from)?, self.placed(to)?);
        if from == to {
            return None;
        }
        self.queries.ray.set_from(from);
        self.queries.ray.set_to(to);
        loop {
            let found = self.space.intersect_ray(&self.queries.ray);
            if found.is_empty() {
                return None;
            }
            if !self.pass(&found) {
                let distance = self.field::<Vector3>(&found, 0)?.distance_to(from);
                let rigid = self.field::<Gd<RigidBody3D>>(&found, 2);
                let is_loose = rigid.is_some_and(|rigid| !rigid.is_freeze_enabled());
                return Some(Hit { distance, is_loose });
            }
        }
    }

    fn look_beyond(&mut self, beyond: Option<&Beyond>) {
        self.centre = beyond.map_or(self.near_centre, |&Beyond { exit, centre }| {
            *self
                .far_centre
                .get_or_insert_with(|| in_server(self.target, exit, centre).unwrap_or(centre))
        });
    }

    fn overlaps(&mut self, centre: Vec3, each: &mut dyn FnMut(ContactPair)) {
        let Some(origin) = self.placed(centre) else { return };
        self.queries.overlap.set_transform(Transform3D::new(Basis::IDENTITY, origin));
        // The query that gives contacts names no collider, so another comes first.
        loop {
            let query = self.space.intersect_shape_ex(&self.queries.overlap);
            let found = query.max_results(MAX_CONTACTS).done();
            if found.is_empty() {
                return;
            }
            if !found.iter_shared().any(|found| self.pass(&found)) {
                break;
            }
        }
        let query = self.space.collide_shape_ex(&self.queries.overlap);
        let points = query.max_results(MAX_CONTACTS).done().to_packed_array();
        let back = self.centre.rotation.conjugate();
        let offset = |point: Vector3| centre + back * (point - origin).core();
        for pair in points.as_slice().chunks_exact(2) {
            each(ContactPair { on_body: offset(pair[0]), on_collider: offset(pair[1]) });
        }
    }
}
