//! Finds islands: groups of bodies that touch or are jointed, and so can only sleep together.

use std::collections::{BTreeMap, BTreeSet};

use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::classes::{PhysicsServer3D, PhysicsTestMotionParameters3D, PhysicsTestMotionResult3D};
use godot::prelude::*;
use gravity_core::frames::cargo::Velocity;

use super::body;
use super::prop::Prop;

/// No body of an island may be faster as it falls asleep, in m/s and rad/s. It is Godot Physics'
/// own threshold.
const STILL_SPEED: f32 = 0.1;

/// Bodies this near, in metres, touch. Jolt makes contacts from 2 cm.
const TOUCH_MARGIN: f32 = 0.03;

/// The most contacts that Godot reports for one body.
const MAX_CONTACTS: i32 = 32;

/// The same for a kinematic body, which sleep would stop. It allows only for rounding.
const PARKED_SPEED: f32 = 1e-3;

/// A body and what it touches or is jointed to. The world itself is `Rid::Invalid`.
pub type Links = BTreeMap<Rid, Vec<Rid>>;

/// Each body with its node, which tells whether it has been freed since.
pub type Island = Vec<(Rid, InstanceId)>;

pub fn link(links: &mut Links, a: Rid, b: Rid) {
    links.entry(a).or_default().push(b);
    links.entry(b).or_default().push(a);
}

/// The joints of a ragdoll are not nodes. Its bones are the children of one simulator.
pub fn link_ragdolls(props: &BTreeMap<InstanceId, Prop>, links: &mut Links) {
    let mut first_bones = BTreeMap::new();
    for Prop { body, .. } in props.values().filter(|it| it.body.is_bone() && is_there(it)) {
        if let Some(simulator) = body.node.get_parent() {
            link(links, *first_bones.entry(simulator.instance_id()).or_insert(body.rid), body.rid);
        }
    }
}

/// Adds the contacts of the settled props, and of the other slow bodies that those lead to.
pub fn link_contacts(settled: &BTreeMap<Rid, bool>, links: &mut Links) {
    let mut pending: Vec<Rid> = settled.iter().filter(|it| *it.1).map(|it| *it.0).collect();
    let mut seen: BTreeSet<Rid> = settled.keys().copied().collect();
    while let Some(body) = pending.pop() {
        touching(body).into_iter().for_each(|other| link(links, body, other));
        for &other in links.get(&body).into_iter().flatten() {
            if seen.insert(other) && is_awake(other) && body::is_dynamic(other) && is_slow(other) {
                pending.push(other);
            }
        }
    }
}

/// Returns the islands in which every body is still, and something other than a zone holds them up.
/// `settled` has every prop that the zones drive.
pub fn islands_at_rest(settled: &BTreeMap<Rid, bool>, links: &Links) -> Vec<Island> {
    let mut seen = BTreeSet::new();
    let mut islands = Vec::new();
    for (&first, _) in settled.iter().filter(|(_, settled)| **settled) {
        let mut pending = Vec::from_iter(seen.insert(first).then_some(first));
        let (mut island, mut is_still, mut is_held) = (Vec::new(), true, false);
        while let Some(body) = pending.pop() {
            is_held |= !settled.contains_key(&body);
            if !is_awake(body) {
                continue;
            }
            let node = PhysicsServer3D::singleton().body_get_object_instance_id(body);
            island.extend(InstanceId::try_from_i64(node as i64).map(|node| (body, node)));
            is_still &= settled.get(&body) != Some(&false) && is_slow(body);
            // A kinematic body is put to sleep with the island, but joins it to no other.
            if body::is_dynamic(body) {
                is_still &= body::get::<bool>(body, BodyState::CAN_SLEEP);
                let linked = links.get(&body).into_iter().flatten();
                let is_shared = |other: Rid| !is_awake(other) || !body::is_dynamic(other);
                pending.extend(linked.filter(|&&other| is_shared(other) || seen.insert(other)));
            }
        }
        if is_still && is_held {
            islands.push(island);
        }
    }
    islands
}

/// Returns the bodies that `body` touches.
pub fn touching(body: Rid) -> Vec<Rid> {
    let mut parameters = PhysicsTestMotionParameters3D::new_gd();
    parameters.set_from(body::get(body, BodyState::TRANSFORM));
    parameters.set_margin(TOUCH_MARGIN);
    parameters.set_max_collisions(MAX_CONTACTS);
    parameters.set_recovery_as_collision_enabled(true);
    let result = PhysicsTestMotionResult3D::new_gd();
    PhysicsServer3D::singleton().body_test_motion_ex(body, &parameters).result(&result).done();
    let colliders = (0..result.get_collision_count()).filter(|&i| {
        // A soft body is not one that the server's `body_` methods take.
        !result
            .get_collider_ex()
            .collision_index(i)
            .done()
            .is_some_and(|it| it.is_class("SoftBody3D"))
    });
    let mut others: Vec<Rid> =
        colliders.map(|i| result.get_collider_rid_ex().collision_index(i).done()).collect();
    others.sort_unstable();
    others.dedup();
    others
}

/// A zone's script may have freed a prop since its turn.
pub fn is_there(prop: &Prop) -> bool {
    prop.body.node.is_instance_valid()
}

fn is_awake(body: Rid) -> bool {
    body.is_valid()
        && PhysicsServer3D::singleton().body_get_mode(body) != BodyMode::STATIC
        && !body::get::<bool>(body, BodyState::SLEEPING)
}

pub fn is_slow(body: Rid) -> bool {
    let Velocity { linear, angular } = body::velocity(body);
    let limit = if body::is_dynamic(body) { STILL_SPEED } else { PARKED_SPEED };
    linear.length().max(angular.length()) < limit
}
