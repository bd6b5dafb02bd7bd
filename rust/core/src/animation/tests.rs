//! Rigs as the usual tools name them, and the maths that poses them.

use glam::{Affine3A, Quat, Vec3};

use super::*;

/// The names of a trunk from the hips to the head, and of the left arm and leg with `*` for the side.
struct Naming {
    trunk: &'static str,
    arm: &'static str,
    leg: &'static str,
    sides: [&'static str; 2],
}

const NAMINGS: [Naming; 6] = [
    Naming {
        trunk: "Hips Spine Chest UpperChest Neck Head",
        arm: "*Shoulder *UpperArm *LowerArm *Hand",
        leg: "*UpperLeg *LowerLeg *Foot",
        sides: ["Left", "Right"],
    },
    Naming {
        trunk: "mixamorig_Hips mixamorig_Spine mixamorig_Spine1 mixamorig_Spine2 mixamorig_Neck mixamorig_Head",
        arm: "mixamorig_*Shoulder mixamorig_*Arm mixamorig_*ForeArm mixamorig_*Hand",
        leg: "mixamorig_*UpLeg mixamorig_*Leg mixamorig_*Foot",
        sides: ["Left", "Right"],
    },
    Naming {
        trunk: "pelvis spine_01 spine_02 spine_03 spine_04 spine_05 neck_01 head",
        arm: "clavicle_* upperarm_* lowerarm_* hand_*",
        leg: "thigh_* calf_* foot_*",
        sides: ["l", "r"],
    },
    Naming {
        trunk: "DEF-hips DEF-spine DEF-neck DEF-head",
        arm: "DEF-upper_arm.* DEF-forearm.* DEF-hand.*",
        leg: "DEF-thigh.* DEF-shin.* DEF-foot.*",
        sides: ["L", "R"],
    },
    Naming {
        trunk: "J_Bip_C_Hips J_Bip_C_Spine J_Bip_C_Chest J_Bip_C_Neck J_Bip_C_Head",
        arm: "J_Bip_*_Shoulder J_Bip_*_UpperArm J_Bip_*_LowerArm J_Bip_*_Hand",
        leg: "J_Bip_*_UpperLeg J_Bip_*_LowerLeg J_Bip_*_Foot",
        sides: ["L", "R"],
    },
    Naming {
        trunk: "hip abdomen chest neck head",
        arm: "*Collar *Shldr *ForeArm *wrist",
        leg: "*Thigh *Shin *Foot",
        sides: ["L", "R"],
    },
];

/// A body in an A-pose, in the given axes, each of whose bones has a rotation of its own.
fn skeleton(naming: &Naming, axes: Quat, random: &mut fastrand::Rng) -> Vec<Bone> {
    let mut bones = Vec::new();
    let mut chain = |names: &str, mut parent: Option<usize>, from: Vec3, to: Vec3| {
        let count = names.split(' ').count();
        for (index, name) in names.split(' ').enumerate() {
            let place = from.lerp(to, index as f32 / (count - 1).max(1) as f32);
            let own =
                Quat::from_scaled_axis(Vec3::new(random.f32(), random.f32(), random.f32()) * 3.0);
            let rest = Affine3A::from_rotation_translation(own, axes * place);
            bones.push(Bone { name: name.into(), parent, rest });
            parent = Some(bones.len() - 1);
        }
        bones.len() - 1
    };
    chain("root", None, Vec3::ZERO, Vec3::ZERO);
    let chest = chain(naming.trunk, Some(0), Vec3::Y, Vec3::Y * 1.6) - 2;
    for (side, x) in naming.sides.into_iter().zip([1.0, -1.0]) {
        chain(&format!("ik_foot_{side}"), Some(0), Vec3::ZERO, Vec3::ZERO);
        let (arm, leg) = (naming.arm.replace('*', side), naming.leg.replace('*', side));
        chain(&arm, Some(chest), Vec3::new(0.1 * x, 1.5, 0.0), Vec3::new(0.6 * x, 1.0, 0.1));
        chain(&leg, Some(1), Vec3::new(0.1 * x, 0.95, 0.0), Vec3::new(0.2 * x, 0.1, 0.0));
    }
    bones
}

/// The place of each bone, when it is posed by those turns.
fn posed(bones: &[Bone], retarget: &Retarget, turns: &[Quat; 20]) -> Vec<Vec3> {
    let mut poses = vec![Affine3A::IDENTITY; bones.len()];
    retarget.pose(turns, None, |bone, rotation| {
        let parent = bones[bone].parent;
        let local =
            parent.map_or(Affine3A::IDENTITY, |it| bones[it].rest.inverse()) * bones[bone].rest;
        let above = parent.map_or(Affine3A::IDENTITY, |it| poses[it]);
        poses[bone] =
            above * Affine3A::from_rotation_translation(rotation, local.translation.into());
    });
    poses.iter().map(|pose| pose.translation.into()).collect()
}

#[test]
fn every_usual_rig_is_found_and_points_its_limbs_where_the_clip_does() {
    use std::f32::consts::{FRAC_PI_2, PI};
    let mut random = fastrand::Rng::with_seed(1);
    for naming in &NAMINGS {
        for axes in [Quat::IDENTITY, Quat::from_rotation_y(PI), Quat::from_rotation_x(FRAC_PI_2)] {
            let bones = skeleton(naming, axes, &mut random);
            let humanoid = Humanoid::find(&bones).expect(naming.trunk);
            assert_eq!(humanoid.hips, 1);
            assert!(humanoid.neck.is_some() && humanoid.head.is_some());
            assert!(
                (humanoid.ankle_height - 0.1).abs() < 1e-5
                    && humanoid.axes.angle_between(axes) < 1e-3
            );
            let retarget = Retarget::new(&bones, &humanoid).unwrap();
            let turns = std::array::from_fn(|_| {
                Quat::from_scaled_axis(Vec3::new(random.f32(), random.f32(), random.f32()))
            });
            let places = posed(&bones, &retarget, &turns);
            let (arm, leg) = (humanoid.arms.unwrap()[1], humanoid.legs[0]);
            for (from, to, part, way) in [
                (arm.upper, arm.lower, 11, Vec3::NEG_X),
                (arm.lower, arm.end, 12, Vec3::NEG_X),
                (leg.upper, leg.lower, 14, Vec3::NEG_Y),
                (leg.lower, leg.end, 15, Vec3::NEG_Y),
            ] {
                let got = (places[to] - places[from]).normalize();
                assert!(got.distance(axes * turns[part] * way) < 1e-3, "{}", PARTS[part].0);
            }
            let raised = bones[0].rest.transform_point3(retarget.hips_position(Vec3::Y * 1.5));
            assert!(raised.distance(axes * Vec3::Y * 1.5) < 1e-4);
        }
    }
}

#[test]
fn an_animal_gets_no_human_clips() {
    let mut bones = skeleton(&NAMINGS[0], Quat::IDENTITY, &mut fastrand::Rng::with_seed(2));
    for bone in bones.iter_mut().filter(|bone| bone.name.ends_with("UpperArm")) {
        bone.rest.translation = Vec3::Y.with_z(1.0).into();
    }
    assert!(Retarget::new(&bones, &Humanoid::find(&bones).unwrap()).is_none());
}

#[test]
fn a_limb_reaches_what_is_in_reach_and_points_at_the_rest() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut point = || Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5;
    for round in 0..2000 {
        let (upper, target) = (point().normalize() * 0.4, point() * 1.4);
        let lower = if round % 4 == 0 { upper } else { point().normalize() * 0.4 };
        let joints = [Vec3::ZERO, upper, upper + lower];
        let [first, second] = limb::reach(joints, target, Vec3::Z);
        let end = first * upper + second * first * lower;
        assert!(end.distance(target - limb::overshoot(joints, target)) < 2e-3, "{round}");
    }
}

#[test]
fn the_hips_drop_to_the_lower_foot_and_toes_keep_out_of_a_riser() {
    let foot = |x: f32| Foot {
        ankle: Vec3::new(x, 0.1, 0.0),
        toes: Vec3::NEG_Z * 0.2,
        base_normal: Vec3::Y,
        ankle_height: 0.1,
        leg_length: 0.8,
        ..Foot::default()
    };
    let tread = |height: f32| Some(Face { point: Vec3::Y * height, normal: Vec3::Y });
    let riser = Some(Face { point: Vec3::NEG_Z * 0.15, normal: Vec3::Z });
    let grounds = [
        Ground { floor: tread(0.05), ..Ground::default() },
        Ground { floor: tread(-0.2), ahead: None, riser },
    ];
    let mut stance = Stance::default();
    assert!(stance.update(&[foot(-0.1), foot(0.1)], &grounds, 0.0, 2.0));
    assert!((stance.hips_drop - 0.2).abs() < 1e-5);
    assert!(stance.feet[0].offset.distance(Vec3::Y * 0.05) < 1e-5);
    assert!(stance.feet[1].offset.distance(Vec3::new(0.0, -0.2, 0.05)) < 1e-5);
    assert!(!stance.update(&[foot(-0.1), foot(0.1)], &Default::default(), 0.0, 2.0));
}

#[test]
fn acts_follow_what_the_body_has_just_done() {
    let act_after = |steps: &[(&str, f32)]| {
        let mut acting = Acting::default();
        for &(state, rise) in steps {
            acting.update(&Cues { state, rise, height: 1.8, delta: 0.2, ..Cues::default() });
        }
        acting.act
    };
    let (stand, fall) = (("idle", 0.0), ("freefall", -5.0));
    assert_eq!(act_after(&[fall, stand, stand]), Some(clips::LANDING));
    assert_eq!(act_after(&[fall, stand, stand, stand]), None);
    assert_eq!(act_after(&[fall, stand, ("running", 0.0)]), None);
    assert_eq!(act_after(&[("freefall", -1.0), stand]), None);
    assert_eq!(act_after(&[("climbing", 3.0), ("freefall", 1.0)]), Some(clips::CLIMBING_OFF));
    assert_eq!(act_after(&[("climbing", 3.0), ("jumping", 3.0)]), None);
}
