//! Choosing up and turning to it, on the mover's test world.

use glam::{Quat, Vec3};

use super::sweep;
use crate::geometry::ConvexShape;
use crate::math::angle;
use crate::motion::UpSource;
use crate::mover::tests::scene::*;
use crate::settings::FlipAxis;

#[test]
fn the_script_outranks_zones_which_outrank_surfaces_and_then_the_engine() {
    let mut scene = TestScene::new(&CAPSULE);
    scene.ground();
    scene.spawn(Vec3::Y * 2.0);
    let assert_up = |scene: &mut TestScene, up, source| {
        scene.tick();
        assert_near(scene.motion.target_up, up, 1e-5);
        assert_eq!(scene.motion.up_source, source);
    };
    assert_up(&mut scene, Vec3::Y, UpSource::Kept);
    scene.sources.engine.acceleration = Vec3::NEG_X * GRAVITY;
    assert_up(&mut scene, Vec3::X, UpSource::Engine);
    scene.settings.align_to_surface = true;
    assert_up(&mut scene, Vec3::Y, UpSource::Surface);
    (scene.sources.zones.inside, scene.sources.zones.up) = (true, Some(Vec3::Z));
    assert_up(&mut scene, Vec3::Z, UpSource::Zones(0));
    scene.sources.script = Some(Vec3::NEG_X);
    assert_up(&mut scene, Vec3::NEG_X, UpSource::Script);
}

#[test]
fn the_angle_to_the_target_decays_exponentially_at_any_tick_rate() {
    for rate in [20.0, 60.0, 240.0] {
        let mut scene = TestScene::new(&CAPSULE);
        (scene.delta, scene.sources.script) = (1.0 / rate, Some(Vec3::X));
        scene.coast(2.0 * scene.settings.align_smoothing);
        assert_near(angle(scene.up(), Vec3::X), 90f32.to_radians() * libm::expf(-2.0), 0.001);
    }
}

#[test]
fn a_half_turn_goes_about_the_flip_axis() {
    for (axis, forward) in [(FlipAxis::Right, Vec3::Z), (FlipAxis::Forward, Vec3::NEG_Z)] {
        let mut scene = TestScene::new(&CAPSULE);
        (scene.settings.align_flip_axis, scene.sources.script) = (axis, Some(Vec3::NEG_Y));
        scene.coast(2.0);
        assert_near(scene.up(), Vec3::NEG_Y, 0.001);
        assert_near(scene.motion.pose.forward(), forward, 0.001);
    }
}

#[test]
fn the_sweep_finds_the_normal_of_a_slope_within_its_reach() {
    let (mut scene, (sin, cos)) = (TestScene::new(&CAPSULE), sin_cos(20.0));
    scene.slope(Vec3::ZERO, 20.0);
    scene.spawn(Vec3::Y * 3.0);
    let TestScene { motion, settings, shape, world, .. } = &mut scene;
    assert_near(sweep(motion, settings, shape, world).unwrap(), Vec3::new(-sin, cos, 0.0), 1e-4);
    settings.surface_reach = 2.0;
    assert_eq!(sweep(motion, settings, shape, world), None);
}

#[test]
fn a_surface_aligned_body_walks_round_a_ball_in_its_circumference() {
    let mut scene = TestScene::new(&SPHERE);
    scene.settings.align_to_surface = true;
    scene.solid(&ConvexShape::Capsule { radius: 4.0, half_spine: 0.0 }, Vec3::ZERO, Quat::IDENTITY);
    scene.stand(Vec3::Y * 4.0);
    let orbit = 4.0 + RADIUS + MARGIN;
    for _ in 0..scene.ticks(std::f32::consts::PI * orbit / 3.0) {
        scene.walk(scene.motion.gravity_up().cross(Vec3::Z) * 3.0, scene.delta);
    }
    assert_near(scene.centre(), Vec3::NEG_Y * orbit, 0.05);
    assert_near(scene.up(), Vec3::NEG_Y, 0.03);
    assert_eq!(scene.airborne_ticks, 0);
}

#[test]
fn a_surface_aligned_body_walks_from_the_floor_up_a_wall() {
    let mut scene = TestScene::new(&CAPSULE);
    scene.settings.align_to_surface = true;
    scene.room(5.0);
    scene.stand(Vec3::new(3.0, -5.0, 0.0));
    for _ in 0..scene.ticks(2.0) {
        scene.sources.steering = scene.motion.gravity_up().cross(Vec3::Z);
        scene.walk(scene.sources.steering * 3.0, scene.delta);
    }
    assert_near(scene.up(), Vec3::NEG_X, 0.01);
    assert_near(scene.feet().x, 5.0 - MARGIN, 0.001);
    assert_eq!(scene.airborne_ticks, 0);
}

#[test]
fn a_cartwheel_keeps_the_heading_when_it_falls_short_of_a_half_turn() {
    for (short, toward) in [(1.0, Vec3::Z), (5.0, Vec3::NEG_Z), (8.0, Vec3::new(0.6, 0.0, 0.8))] {
        let (mut scene, (sin, cos)) = (TestScene::new(&CAPSULE), sin_cos(short));
        let target = toward * sin - Vec3::Y * cos;
        (scene.settings.align_flip_axis, scene.sources.script) = (FlipAxis::Forward, Some(target));
        scene.coast(2.0);
        assert_near(scene.up(), target, 0.001);
        assert_near(
            scene.motion.pose.forward(),
            crate::math::planar(Vec3::NEG_Z, target).normalize(),
            0.03,
        );
    }
}

#[test]
fn with_no_gravity_it_turns_when_it_is_asked_to() {
    let mut scene = TestScene::new(&CAPSULE);
    scene.settings.gravity_scale = 0.0;
    super::adopt_up(&mut scene.motion, Vec3::X);
    scene.coast(scene.settings.align_smoothing);
    assert_near(angle(scene.up(), Vec3::X), 90f32.to_radians() * libm::expf(-1.0), 0.001);
}

/// A wall walker on a block 20 m high whose top ends at x = 3.
fn on_a_cliff() -> TestScene {
    let mut scene = TestScene::new(&CAPSULE);
    scene.block([-20.0, -20.0, -5.0], [3.0, 0.0, 5.0]);
    scene.settings.align_to_surface = true;
    scene.stand(Vec3::ZERO);
    scene
}

#[test]
fn it_goes_round_an_edge_up_to_its_greatest_turn_and_off_a_sharper_one() {
    for (degrees, speed, up) in
        [(90f32, 3.0, Vec3::X), (100.0, 12.0, Vec3::X), (80.0, 1.0, Vec3::Y), (30.0, 12.0, Vec3::Y)]
    {
        let mut scene = on_a_cliff();
        scene.settings.surface_max_turn = degrees.to_radians();
        for _ in 0..scene.ticks(5.0 / speed + 0.5) {
            scene.walk(scene.motion.gravity_up().cross(Vec3::Z) * speed, scene.delta);
        }
        assert_near(scene.up(), up, 0.02);
        assert_eq!(scene.is_on_floor(), up == Vec3::X, "{degrees}°");
    }
}

#[test]
fn it_lets_go_of_a_wall_when_it_slows() {
    let mut scene = on_a_cliff();
    scene.settings.surface_min_speed = 4.0;
    for _ in 0..90 {
        scene.walk(scene.motion.gravity_up().cross(Vec3::Z) * 6.0, scene.delta);
    }
    assert_near(scene.up(), Vec3::X, 0.01);
    scene.walk(Vec3::NEG_Y * 3.0, scene.delta);
    scene.coast(0.5);
    assert!(!scene.is_on_floor());
    assert_near(scene.velocity().y, -3.0 - GRAVITY * (0.5 + scene.delta), 0.01);
}
