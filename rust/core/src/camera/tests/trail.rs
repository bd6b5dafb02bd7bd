//! The heading, and the body between its ticks.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};

use crate::camera::{Cut, TargetSample, Trail};
use crate::math::{Pose, angle};
use crate::motion::{Frame, NodeId};

const TICK: f32 = 1.0 / 60.0;

fn sample(origin: Vec3, rotation: Quat) -> TargetSample {
    TargetSample {
        pose: Pose { origin, rotation },
        up: rotation * Vec3::Y,
        ..TargetSample::default()
    }
}

fn forward(trail: &Trail) -> Vec3 {
    trail.now().heading * Vec3::NEG_Z
}

#[test]
fn heading_goes_straight_round_any_great_circle_however_the_body_spins() {
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..20 {
        let start = Quat::from_scaled_axis(Vec3::from([(); 3].map(|()| random.f32() * TAU)));
        let mut trail = Trail::new(sample(Vec3::ZERO, start));
        for tick in 1..=600 {
            let upright = start * Quat::from_rotation_x(-TAU * tick as f32 / 600.0);
            trail.tick(
                sample(Vec3::ZERO, upright * Quat::from_rotation_y(random.f32() * TAU)),
                TICK,
            );
            assert!(angle(forward(&trail), upright * Vec3::NEG_Z) < 1e-3);
        }
    }
}

#[test]
fn half_turn_goes_the_way_the_body_went() {
    for flip in [Quat::from_rotation_x(PI), Quat::from_rotation_z(PI)] {
        let mut trail = Trail::new(sample(Vec3::ZERO, Quat::IDENTITY));
        trail.tick(sample(Vec3::ZERO, flip), TICK);
        assert!(angle(forward(&trail), flip * Vec3::NEG_Z) < 1e-5);
    }
}

#[test]
fn heading_takes_a_platforms_spin_but_not_a_change_of_platform() {
    let on = |node: u32, spin: f32| {
        let pose = Pose { origin: Vec3::ZERO, rotation: Quat::from_rotation_y(spin) };
        let carrier = Some(Frame { node: NodeId(node), pose });
        TargetSample { carrier, ..sample(Vec3::ZERO, Quat::IDENTITY) }
    };
    let mut trail = Trail::new(on(1, 1.0));
    trail.tick(on(1, 1.25), TICK);
    trail.tick(on(2, 3.0), TICK);
    assert!(angle(forward(&trail), Quat::from_rotation_y(0.25) * Vec3::NEG_Z) < 1e-5);
}

#[test]
fn move_outside_a_tick_shows_at_once_and_keeps_interpolating() {
    let mut trail = Trail::new(sample(Vec3::ZERO, Quat::IDENTITY));
    trail.tick(sample(Vec3::X, Quat::IDENTITY), TICK);
    trail.catch_up(sample(Vec3::X + Vec3::Z, Quat::IDENTITY));
    assert_eq!(trail.at(0.25).pose.origin, Vec3::new(0.25, 0.0, 1.0));
}

#[test]
fn teleport_can_carry_the_view_as_a_portal_does() {
    let mut trail = Trail::new(sample(Vec3::ZERO, Quat::IDENTITY));
    trail.tick(sample(Vec3::ZERO, Quat::from_rotation_y(1.0)), TICK);
    let portal = Quat::from_rotation_z(2.0);
    let trail = trail.after_teleport(sample(Vec3::ONE, portal * Quat::from_rotation_y(1.0)));
    assert!(angle(forward(&trail), portal * Vec3::NEG_Z) < 1e-5);
    assert_eq!(trail.at(0.0).pose.origin, Vec3::ONE);
}

#[test]
fn a_cut_keeps_the_view_and_the_pace() {
    let at = |origin, rotation: Quat, cut| TargetSample {
        pose: Pose { origin, rotation },
        up: rotation * Vec3::Y,
        cut,
        ..TargetSample::default()
    };
    let mut trail = Trail::new(at(Vec3::ZERO, Quat::IDENTITY, Cut::default()));
    let (turn, travel) = (Quat::from_rotation_z(1.0) * Quat::from_rotation_y(2.0), Vec3::X * 0.1);
    trail.tick(at(Vec3::Z * 1000.0 + travel, turn, Cut { count: 1, turn, travel }), TICK);
    let halfway = trail.at(0.5);
    assert!(halfway.pose.origin.abs_diff_eq(Vec3::new(0.05, 0.0, 1000.0), 1e-4));
    assert!(halfway.heading.abs_diff_eq(turn, 1e-5));
}

#[test]
fn a_sudden_long_move_is_not_interpolated_and_a_fast_flight_is() {
    let mut trail = Trail::new(sample(Vec3::ZERO, Quat::IDENTITY));
    for (x, halfway) in [(30.0, 30.0), (30.0, 30.0), (32.0, 31.0), (36.0, 34.0), (42.0, 39.0)] {
        trail.tick(sample(Vec3::X * x, Quat::IDENTITY), TICK);
        assert_eq!(trail.at(0.5).pose.origin.x, halfway);
    }
}
