//! Puts props to sleep that have come to rest on something.
//!
//! Jolt restarts a body's sleep timer with every force, so a prop in a zone would never sleep, nor
//! would anything that touches it. This does what Jolt would: it finds islands of bodies that touch
//! or are jointed, and puts an island to sleep as a whole.

use std::collections::{BTreeMap, BTreeSet};

use godot::classes::physics_server_3d::BodyState;
use godot::classes::{Joint3D, PhysicsBody3D, ProjectSettings};
use godot::prelude::*;
use gravity_core::frames::cargo::Velocity;

use super::body::{self, PropBody};
use super::islands::{
    Island, Links, is_slow, is_there, islands_at_rest, link, link_contacts, link_ragdolls, touching,
};
use super::prop::Prop;

/// A body that stays this near to where it was, in metres, is still. It is what Jolt's own sleep
/// test allows in its default half second.
const STILL_DISTANCE: f32 = 0.015;

/// A prop that is woken again without moving waits twice as long each time, up to this many times.
const MAX_BACKOFF: u8 = 4;

/// Godot's default `time_before_sleep`, in seconds.
const DEFAULT_WAIT: f32 = 0.5;

/// How long one prop has kept still, in simulated time.
#[derive(Default)]
pub struct Stillness {
    anchor: Option<Transform3D>,
    time: f32,
    false_starts: u8,
    /// The seconds left for which it must not sleep, because the zones have woken it.
    grace: f32,
}

impl Stillness {
    pub fn observe(&mut self, transform: Transform3D, delta: f32) {
        self.grace -= delta;
        if self.anchor.is_some_and(|anchor| is_near(&anchor, &transform)) {
            self.time += delta;
        } else {
            (self.anchor, self.time, self.false_starts) = (Some(transform), 0.0, 0);
        }
    }

    /// Its gravity has changed.
    pub fn stir(&mut self) {
        (self.anchor, self.time) = (None, 0.0);
    }

    pub fn wake(&mut self) {
        *self = Self { grace: DEFAULT_WAIT, ..Self::default() };
    }

    fn is_settled(&self, wait: f32) -> bool {
        self.time >= wait * f32::from(1_u8 << self.false_starts)
    }
}

#[derive(Default)]
pub struct Sleep {
    joints: BTreeMap<InstanceId, Gd<Joint3D>>,
    /// Simulated seconds until the next search for islands.
    countdown: f32,
    /// The islands to put to sleep after the coming step, and the wait that they were found with.
    planned: Option<(Vec<Island>, f32)>,
}

impl Sleep {
    pub fn add_joints(&mut self, joints: Vec<Gd<Joint3D>>) {
        if !joints.is_empty() {
            self.joints.extend(joints.into_iter().map(|it| (it.instance_id_unchecked(), it)));
            self.joints.retain(|_, joint| joint.is_instance_valid());
        }
    }

    /// Whether Godot Physics has just put a prop to sleep that ought to be falling. It does so with
    /// any slow body, and at once with one that was asleep before. Unlike a script, it leaves the
    /// velocity as it was.
    pub fn is_premature(&self, body: &PropBody, stillness: &Stillness) -> bool {
        body::velocity(body.rid) != Velocity::ZERO
            && (stillness.grace > 0.0
                || !body.is_bone()
                    && touching(body.rid).is_empty()
                    && !self.joint_links().contains_key(&body.rid))
    }

    /// Finds the islands that are at rest, once in each `time_before_sleep`.
    pub fn plan(&mut self, props: &BTreeMap<InstanceId, Prop>, delta: f32) {
        self.countdown -= delta;
        if self.countdown > 0.0 {
            return;
        }
        let settings = ProjectSettings::singleton();
        let wait = settings.get_setting_with_override("physics/3d/time_before_sleep").try_to();
        let wait = wait.unwrap_or(DEFAULT_WAIT);
        let allowed =
            settings.get_setting_with_override("physics/jolt_physics_3d/simulation/allow_sleep");
        let driven = props.values().filter(|prop| prop.is_driven() && is_there(prop));
        let settled: BTreeMap<Rid, bool> =
            driven.map(|prop| (prop.body.rid, prop.stillness.is_settled(wait))).collect();
        let mut islands = Vec::new();
        if allowed.try_to().unwrap_or(true) && settled.values().any(|&settled| settled) {
            let mut links = self.joint_links();
            link_ragdolls(props, &mut links);
            link_contacts(&settled, &mut links);
            islands = islands_at_rest(&settled, &links);
        }
        self.planned = Some((islands, wait));
    }

    /// Runs right after a step. Any later, a script may have moved a kinematic body of an island,
    /// and Jolt would not make that move while the body sleeps. The nodes hear of it from the server.
    pub fn apply(&mut self, props: &mut BTreeMap<InstanceId, Prop>) {
        let Some((islands, wait)) = self.planned.take() else { return };
        self.countdown = wait;
        let mut asleep = BTreeSet::new();
        for island in islands {
            if island.iter().all(|&(body, node)| node.lookup_validity() && is_slow(body)) {
                island.iter().for_each(|&(body, _)| body::set(body, BodyState::SLEEPING, true));
                asleep.extend(island.iter().map(|&(body, _)| body));
            }
        }
        for prop in props.values_mut().filter(|prop| asleep.contains(&prop.body.rid)) {
            prop.stillness.time = 0.0;
            prop.stillness.false_starts = MAX_BACKOFF.min(prop.stillness.false_starts + 1);
        }
    }

    fn joint_links(&self) -> Links {
        let mut links = Links::new();
        for joint in self.joints.values().filter(|it| it.is_instance_valid() && it.is_inside_tree())
        {
            let [a, b] = [joint.get_node_a(), joint.get_node_b()].map(|path| {
                let body = joint.try_get_node_as::<PhysicsBody3D>(&path);
                body.map_or(Rid::Invalid, |body| body.get_rid())
            });
            link(&mut links, a, b);
        }
        links
    }
}

/// Whether the origin, and a point a metre along each axis, have all stayed put.
fn is_near(a: &Transform3D, b: &Transform3D) -> bool {
    let points = [Vector3::ZERO, Vector3::RIGHT, Vector3::UP, Vector3::BACK];
    points.into_iter().all(|point| (*a * point).distance_to(*b * point) < STILL_DISTANCE)
}
