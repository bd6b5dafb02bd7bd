//! `GravityCameraZone3D`.

use std::cell::RefCell;

use glam::{Quat, Vec3};
use godot::classes::notify::Node3DNotification;
use godot::classes::{Area3D, CollisionObject3D, IArea3D};
use godot::prelude::*;
use gravity_core::camera::{Orbit, ZoneView};
use gravity_core::geometry::PlacedShape;

use super::{ANY_ANGLE, DEFAULT_PITCH, MAX_LENGTH};
use crate::convert::ToCore;
use crate::engine::in_editor;
use crate::log_once::ObjectLog;
use crate::mounts;
use crate::pass::Pass;
use crate::volumes::{Listing, ShapedNode, acts_on};

/// The zones that are in the tree while the game runs.
const GROUP: &str = "_gravity_camera_zones";
const NO_SHAPE: &str =
    "It has no shape, so nothing is ever inside it. Add a CollisionShape3D as its child.";

thread_local! {
    static ZONES: RefCell<Option<Listing<ShapedNode>>> = const { RefCell::new(None) };
}

/// A place with a view of its own, such as a side view for a stretch of a platformer.
///
/// While a GravityCamera3D's character is inside, the camera blends to look along this node's -Z, at
/// this distance and pitch. It blends back as the character leaves. Where zones overlap, the highest
/// `priority` wins. The character's layer has to be in `collision_mask`, and `monitoring` has to be on.
#[derive(GodotClass)]
#[class(tool, init, base = Area3D)]
pub struct GravityCameraZone3D {
    /// How far from the character the camera is. At 0 it is a first-person view.
    #[export(range = (0.0, 20.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 5.0)]
    distance: f32,
    /// How far the view looks up. A negative angle looks down on the character.
    #[export(range = (-80.0, 80.0, 0.1, radians_as_degrees))]
    #[var(set)]
    #[init(val = DEFAULT_PITCH)]
    pitch: f32,
    /// The time that the camera takes to come to this view, and to leave it. At 0 it cuts.
    #[export(range = (0.0, 3.0, 0.01, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = 0.8)]
    blend_time: f32,

    #[init(val = ObjectLog::of(base.to_init_gd().instance_id()))]
    log: ObjectLog,
    base: Base<Area3D>,
}

#[godot_api]
impl GravityCameraZone3D {
    #[func]
    fn set_distance(&mut self, distance: f32) {
        if let Some(distance) = self.log.within("distance", distance, 0.0..=MAX_LENGTH) {
            self.distance = distance;
        }
    }

    #[func]
    fn set_pitch(&mut self, pitch: f32) {
        if let Some(pitch) = self.log.within("pitch", pitch, ANY_ANGLE) {
            self.pitch = Orbit::new(0.0, pitch).pitch();
        }
    }

    #[func]
    fn set_blend_time(&mut self, seconds: f32) {
        if let Some(seconds) = self.log.non_negative("blend_time", seconds) {
            self.blend_time = seconds;
        }
    }
}

#[godot_api]
impl IArea3D for GravityCameraZone3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if what == Node3DNotification::POST_ENTER_TREE && !in_editor() {
            self.base_mut().add_to_group(GROUP);
        }
    }
}

/// What a camera asks the zones about its target.
pub struct ZoneQuery<'a> {
    pub target: &'a Gd<Node3D>,
    pub centre: Vec3,
    pub heading: Quat,
    /// The zone that it was in. It stays in that until its centre is `margin` outside, so that the view
    /// does not swing to and fro at the border.
    pub last: Option<i64>,
    pub margin: f32,
}

/// Returns the view of the zone that the target is in. The zones' shapes are tested here, since an
/// area's own list of bodies is a tick late, which on a fast ship is metres.
pub fn find(query: &ZoneQuery) -> Option<ZoneView> {
    let (zones, target) = (zones_round(query), query.target);
    if zones.is_empty() {
        return None;
    }
    let space = target.get_world_3d()?.get_space();
    let own = mounts::lineage::<CollisionObject3D>(target).next();
    let layers = own.map_or(u32::MAX, |own| own.get_collision_layer());
    let acting = zones.into_iter().filter(|zone| acts_on(zone, space, layers));
    let zone =
        acting.filter_map(|zone| zone.try_cast::<GravityCameraZone3D>().ok()).reduce(|a, b| {
            let rank = |zone: &Gd<GravityCameraZone3D>| {
                (zone.get_priority(), query.last == Some(zone.instance_id().to_i64()))
            };
            // Among equals, the later in the tree wins.
            if (rank(&a), a.is_greater_than(&b)) > (rank(&b), false) { a } else { b }
        })?;
    let rotation = query.heading.conjugate() * zone.get_global_basis().core();
    let GravityCameraZone3D { distance, pitch, blend_time, .. } = *zone.bind();
    Some(ZoneView { id: zone.instance_id().to_i64(), rotation, pitch, distance, blend_time })
}

/// The zones whose shapes hold the target, in any world.
fn zones_round(query: &ZoneQuery) -> Vec<Gd<CollisionObject3D>> {
    let Some(tree) = query.target.get_tree_or_null() else { return Vec::new() };
    let _pass = Pass::begin();
    ZONES.with_borrow_mut(|zones| {
        let zones = zones.get_or_insert_with(|| Listing::of(GROUP));
        zones.refresh(&tree, admit);
        let group = zones.group().clone();
        let holds = |id: InstanceId, zone: &mut ShapedNode| {
            zone.read_closely(&group)?;
            let is_last = query.last == Some(id.to_i64());
            let holds = |part: PlacedShape| {
                part.contains(query.centre) || is_last && part.distance(query.centre) < query.margin
            };
            zone.parts().any(holds).then(|| zone.node.clone())
        };
        let near = zones.near(query.centre, query.margin).into_iter();
        near.filter_map(|id| zones.edit(id, |zone| holds(id, zone))?).collect()
    })
}

fn admit(node: Gd<Node>) -> Option<ShapedNode> {
    let zone = node.try_cast::<GravityCameraZone3D>().ok()?;
    if zone
        .get_shape_owners()
        .as_slice()
        .iter()
        .all(|it| zone.shape_owner_get_shape_count(*it as u32) == 0)
    {
        zone.bind().log.warn("shape", NO_SHAPE);
    }
    Some(ShapedNode::new(zone.upcast()))
}

/// Lets go of every engine object before the library is unloaded.
pub fn shut_down() {
    ZONES.take();
}
