//! `GravityFeet3D`. Ticks look for the ground, and drawn frames put the feet on it.

use glam::{Affine3A, Vec3};
use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, ISkeletonModifier3D, SkeletonModifier3D};
use godot::init::is_main_thread;
use godot::prelude::*;
use gravity_core::animation::{Face, Foot, Ground, Stance};
use gravity_core::math::planar;
use gravity_core::motion::Footing;

use super::rig::{Rig, RigFinder, in_body, inverse};
use super::{AFTER_BODIES, KnownBody, check_main_thread};
use crate::body::{BodyView, GravityCharacterBody3D};
use crate::convert::{ToCore, affine};
use crate::engine::in_editor;
use crate::log_once::ObjectLog;

const NO_SKELETON: &str = "It has no skeleton. Make it a child of a Skeleton3D.";
const NO_LEGS: &str = "It cannot find two legs in its skeleton. Name the feet as a humanoid's, such as \
    LeftFoot or foot.L, or give the skeleton a Bone Map in the model's Advanced Import Settings.";
/// How far above and below the model a foot may be put, as a share of the leg's length.
const REACH: f32 = 0.7;
/// A face that is steeper than 60° is no ground for a foot.
const MIN_UP: f32 = 0.5;
/// As a share of the leg's length. With the ground this near to the model's base, there is no step
/// at the toes, since the body's own shape keeps further from one.
const FLAT: f32 = 0.02;
/// A floor within 2.5° of square to the body is level.
const LEVEL: f32 = 0.999;
/// A riser is looked for this many times as far ahead as the toes are.
const LOOK_AHEAD: f32 = 1.5;
/// A body is on a floor in these states too, but not on its feet.
const OFF_FEET: &[&str] = &["sitting", "falling_down", "getting_up", "dead"];

/// Stands a humanoid's feet on slopes and stairs, and lowers its hips to suit, under any up.
///
/// Make it a child of the model's Skeleton3D. It finds the legs by itself. It acts while the
/// GravityCharacterBody3D above it is on a floor, and changes only how the model is drawn.
#[derive(GodotClass)]
#[class(tool, init, base = SkeletonModifier3D)]
pub struct GravityFeet3D {
    body: KnownBody,
    finder: RigFinder,
    /// As they were last drawn, before they were moved. Like the ground, they are in the body's axes.
    feet: Option<[Foot; 2]>,
    /// How fast the clip was moving each ankle.
    swings: [Vec3; 2],
    grounds: [Ground; 2],
    /// The body's, unless the ground does not matter in this tick.
    speed: Option<f32>,
    is_shifting: bool,
    stance: Stance,
    /// The model is too far off, or out of view, for its feet to be placed.
    is_asleep: bool,
    /// The feet are to be put on the ground in the next drawn frame, with no easing.
    is_waking: bool,
    /// A skeleton may be updated twice in one frame.
    drawn_frame: u64,
    #[init(val = ObjectLog::of(base.to_init_gd().instance_id()))]
    log: ObjectLog,
    base: Base<SkeletonModifier3D>,
}

#[godot_api]
impl ISkeletonModifier3D for GravityFeet3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            _ if in_editor() => {}
            Node3DNotification::POST_ENTER_TREE => {
                let mut node = self.base_mut();
                if node.get_physics_process_priority() == 0 {
                    node.set_physics_process_priority(AFTER_BODIES);
                }
                node.set_physics_process(true);
            }
            Node3DNotification::EXIT_TREE => self.body.forget(),
            Node3DNotification::PHYSICS_PROCESS if check_main_thread(&self.log) => self.tick(),
            _ => {}
        }
    }

    fn process_modification(&mut self) {
        let is_needed = self.speed.is_some() || self.is_shifting || self.feet.is_none();
        if is_needed
            && !self.is_asleep
            && !in_editor()
            && is_main_thread()
            && self.base().is_visible_in_tree()
        {
            self.draw();
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let skeleton = self.base().get_skeleton();
        let has_legs = skeleton.as_ref().is_none_or(|skeleton| Rig::of(skeleton).is_some());
        (!has_legs).then(|| GString::from(NO_LEGS)).into_iter().collect()
    }
}

impl GravityFeet3D {
    /// Stops all work, or starts it again.
    pub fn set_asleep(&mut self, is_asleep: bool) {
        (self.is_asleep, self.is_waking) = (is_asleep, !is_asleep);
        (self.feet, self.swings, self.stance) = Default::default();
        self.base_mut().set_physics_process(!is_asleep);
    }

    fn tick(&mut self) {
        let node = self.base().clone();
        self.body.remember(&node);
        self.look_for_ground();
    }

    fn look_for_ground(&mut self) {
        (self.grounds, self.speed) = Default::default();
        let Some(feet) =
            self.feet.filter(|_| self.base().is_active() && self.base().is_visible_in_tree())
        else {
            if self.base().get_skeleton().is_none() {
                self.log.warn(NO_SKELETON, NO_SKELETON);
            }
            return;
        };
        let Some(mut body) = self.body.above(&self.base()) else { return };
        self.speed = speed_if_ground_matters(&body.bind().view(), &feet[0]);
        if self.speed.is_none() {
            return;
        }
        // The ground is wanted for where the feet will be drawn next.
        let delta = body.get_physics_process_delta_time() as f32;
        let feet = [0, 1]
            .map(|side| Foot { ankle: feet[side].ankle + self.swings[side] * delta, ..feet[side] });
        // The body's `_can_collide_with` may be called.
        let unbound = self.base_mut();
        let grounds = feet.map(|foot| ground_at(&mut body, &foot));
        drop(unbound);
        self.grounds = grounds;
    }

    fn draw(&mut self) {
        let Some((skeleton, body)) = self.base().get_skeleton().zip(self.body.above(&self.base()))
        else {
            return;
        };
        let frame = Engine::singleton().get_process_frames();
        let frames_since = frame.wrapping_sub(std::mem::replace(&mut self.drawn_frame, frame));
        let delta = if frames_since > 0 { body.get_process_delta_time() as f32 } else { 0.0 };
        let Some(rig) = self.finder.rig_of(&skeleton) else {
            return self.log.warn(NO_LEGS, NO_LEGS);
        };
        let to_body = in_body(&body, skeleton.get_global_transform());
        let to_skeleton = inverse(to_body);
        let before =
            std::mem::replace(&mut self.feet, to_skeleton.map(|_| feet_of(rig, &affine(to_body))));
        if let Some((before, now)) = before.zip(self.feet).filter(|_| delta > 0.0) {
            let time = delta * frames_since as f32;
            self.swings = [0, 1].map(|side| (now[side].ankle - before[side].ankle) / time);
        }
        let is_waking = std::mem::take(&mut self.is_waking);
        if is_waking && GravityCharacterBody3D::may_scout() {
            self.look_for_ground();
        }
        let (Some(feet), Some(to_skeleton)) = (&self.feet, to_skeleton) else { return };
        let (speed, delta) =
            (self.speed.unwrap_or(0.0), if is_waking { f32::INFINITY } else { delta });
        self.is_shifting = self.stance.update(feet, &self.grounds, speed, delta);
        if !self.is_shifting || !skeleton.is_instance_valid() {
            return;
        }
        let Some(rig) = self.finder.rig_of(&skeleton) else { return };
        rig.move_hips(to_skeleton.transform_vector3(Vec3::NEG_Y * self.stance.hips_drop));
        let axes = to_body.basis.core();
        for ((leg, foot), shift) in rig.humanoid.legs.into_iter().zip(feet).zip(self.stance.feet) {
            let target = to_skeleton.transform_point3(foot.ankle + shift.offset);
            rig.reach(&leg, target, Vec3::Z, axes.conjugate() * shift.tilt() * axes);
        }
    }
}

fn speed_if_ground_matters(view: &BodyView, foot: &Foot) -> Option<f32> {
    let (floor, speed) = (view.motion.floor()?, view.motion.velocity.length());
    let is_level =
        floor.footing == Footing::Face && floor.normal.dot(view.motion.pose.up()) > LEVEL;
    let is_off_feet = OFF_FEET.contains(&view.abilities.movement_state());
    (!(is_off_feet || is_level && Stance::is_running(foot, speed))).then_some(speed)
}

fn feet_of(rig: &Rig, to_body: &Affine3A) -> [Foot; 2] {
    let humanoid = &rig.humanoid;
    let (base_normal, scale) =
        to_body.transform_vector3(humanoid.axes * Vec3::Y).normalize_and_length();
    humanoid.legs.map(|leg| Foot {
        ankle: to_body.transform_point3(rig.place(leg.end)),
        toes: to_body.transform_vector3(humanoid.axes * Vec3::Z * humanoid.foot_length),
        base: to_body.transform_point3(humanoid.sole),
        base_normal,
        ankle_height: humanoid.ankle_height * scale,
        leg_length: (humanoid.hips_height - humanoid.ankle_height) * scale,
    })
}

fn ground_at(body: &mut Gd<GravityCharacterBody3D>, foot: &Foot) -> Ground {
    let mut ray = |from: Vec3, to: Vec3| {
        body.is_instance_valid().then(|| GravityCharacterBody3D::look_at_ground(body, from, to))?
    };
    let (spot, reach) = (foot.ankle.with_y(foot.base.y), Vec3::Y * REACH * foot.leg_length);
    let is_floor = |face: &Face| face.normal.y > MIN_UP;
    let floor = ray(spot + reach, spot - reach).filter(is_floor);
    let is_uneven = |face: &Face| (face.point.y - spot.y).abs() > FLAT * foot.leg_length;
    let Some(under) = floor.filter(is_uneven) else { return Ground { floor, ..Ground::default() } };
    let (from, toes) =
        (under.point + Vec3::Y * 0.5 * foot.ankle_height, planar(foot.toes, under.normal));
    let riser = ray(from, from + toes * LOOK_AHEAD).filter(|face| !is_floor(face));
    let ahead = riser.and_then(|riser| {
        let over = (riser.point + 0.2 * toes).with_y(spot.y);
        ray(over + reach, over - reach).filter(is_floor)
    });
    Ground { floor, ahead, riser }
}
