//! Choosing up and turning to it, on the mover's test world.

use glam::{Quat, Vec3};

use super::sweep;
use crate::math::angle;
use crate::motion::UpSource;
use crate::mover::tests::scene::*;
use crate::settings::FlipAxis;
use crate::shape::ConvexShape;

#[test]
fn the_script_outranks_zones_which_outrank_surfaces_and_then_the_engine() {
    let mut scene = Scene::new(&CAPSULE);
    scene.ground();
    scene.spawn(Vec3::Y * 2.0);
    let assert_up = |scene: &mut Scene, up, source| {
        scene.tick();
        assert_near(scene.motion.target_up, up, 1e-5);
        assert_eq!(scene.motion.up_source, source);
    };
    assert_up(&mut scene, Vec3::Y, UpSource::Kept);
    scene.sources.engine = Some(Vec3::NEG_X * GRAVITY);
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
        let mut scene = Scene::new(&CAPSULE);
        (scene.delta, scene.sources.script) = (1.0 / rate, Some(Vec3::X));
        scene.coast(2.0 * scene.settings.align_smoothing);
        assert_near(angle(scene.up(), Vec3::X), 90f32.to_radians() * libm::expf(-2.0), 0.001);
    }
}

#[test]
fn a_half_turn_goes_about_the_flip_axis() {
    for (axis, forward) in [(FlipAxis::Right, Vec3::Z), (FlipAxis::Forward, Vec3::NEG_Z)] {
        let mut scene = Scene::new(&CAPSULE);
        (scene.settings.align_flip_axis, scene.sources.script) = (axis, Some(Vec3::NEG_Y));
        scene.coast(2.0);
        assert_near(scene.up(), Vec3::NEG_Y, 0.001);
        assert_near(scene.motion.pose.forward(), forward, 0.001);
    }
}

#[test]
fn the_sweep_finds_the_normal_of_a_slope_within_its_reach() {
    let (mut scene, (sin, cos)) = (Scene::new(&CAPSULE), sin_cos(20.0));
    scene.slope(Vec3::ZERO, 20.0);
    scene.spawn(Vec3::Y * 3.0);
    let Scene { motion, settings, shape, world, .. } = &mut scene;
    assert_near(sweep(motion, settings, shape, world).unwrap(), Vec3::new(-sin, cos, 0.0), 1e-4);
    settings.surface_reach = 2.0;
    assert_eq!(sweep(motion, settings, shape, world), None);
}

#[test]
fn a_surface_aligned_body_walks_round_a_ball_in_its_circumference() {
    let mut scene = Scene::new(&SPHERE);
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
    let mut scene = Scene::new(&CAPSULE);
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
