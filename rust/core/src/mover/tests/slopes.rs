//! Walking on, standing on and sliding down slopes.

use glam::Vec3;

use super::scene::*;
use crate::geometry::ConvexShape;
use crate::settings::Slope;

fn standing_on_slope(shape: &ConvexShape, degrees: f32) -> TestScene {
    let mut scene = TestScene::new(shape);
    scene.slope(Vec3::ZERO, degrees);
    scene.stand(Vec3::Y * 0.5);
    scene
}

#[test]
fn keeps_its_speed_along_a_slope() {
    for shape in &SHAPES {
        for degrees in [-45.0, -20.0, 0.0, 20.0, 45.0] {
            let mut scene = standing_on_slope(shape, degrees);
            let (start, (sin, cos)) = (scene.feet(), sin_cos(degrees));
            scene.walk(Vec3::X * 4.0, 1.0);
            assert_near(scene.feet() - start, Vec3::new(cos, sin, 0.0) * 4.0, 0.002);
            assert_eq!(scene.airborne_ticks, 0);
        }
    }
}

#[test]
fn without_constant_speed_its_velocity_is_projected_onto_the_slope() {
    let mut scene = standing_on_slope(&CAPSULE, 30.0);
    scene.settings.floor_constant_speed = false;
    let start = scene.feet();
    scene.walk(Vec3::X * 4.0, 1.0);
    assert_near(scene.feet().distance(start), 4.0 * sin_cos(30.0).1, 0.002);
}

#[test]
fn a_round_foot_rests_a_margin_from_the_slope() {
    for degrees in [0.0, 20.0, 44.0] {
        let (scene, (sin, cos)) = (standing_on_slope(&SPHERE, degrees), sin_cos(degrees));
        assert_near(scene.centre().dot(Vec3::new(-sin, cos, 0.0)), RADIUS + MARGIN, 2e-4);
    }
}

#[test]
fn does_not_climb_a_steep_slope() {
    for shape in &SHAPES {
        for degrees in [50.0, 70.0, 89.0] {
            let mut scene = TestScene::new(shape);
            scene.ground();
            scene.slope(Vec3::X * 2.0, degrees);
            scene.stand(Vec3::ZERO);
            scene.walk(Vec3::X * 5.0, 1.0);
            assert_near(scene.feet().y, MARGIN, 0.001);
            assert_near(scene.clearance(), MARGIN, 0.002);
            assert!(scene.motion.wall.is_some());
        }
    }
}

#[test]
fn slides_down_a_steep_slope_at_g_sin_theta() {
    for degrees in [50.0, 70.0] {
        let (mut scene, (sin, cos)) = (TestScene::new(&SPHERE), sin_cos(degrees));
        scene.slope(Vec3::ZERO, degrees);
        scene.spawn(Vec3::Y * ((RADIUS + MARGIN) / cos - RADIUS));
        let start = scene.feet();
        scene.coast(1.0);
        assert_near(scene.feet() - start, Vec3::new(-cos, -sin, 0.0) * 0.5 * GRAVITY * sin, 0.01);
        assert!(!scene.is_on_floor());
    }
}

#[test]
fn slips_at_g_sin_theta_beyond_the_slide_angle() {
    let mut scene = standing_on_slope(&CAPSULE, 30.0);
    scene.settings.floor_slide_angle = Slope::new(20f32.to_radians());
    scene.coast(1.0);
    assert_near(scene.motion.world_velocity.length(), GRAVITY * 0.5, 0.01);
    assert_eq!(scene.airborne_ticks, 0);
}

#[test]
fn stands_between_two_steep_slopes() {
    let mut scene = TestScene::new(&SPHERE);
    scene.slope(Vec3::ZERO, 60.0);
    scene.slope(Vec3::ZERO, -60.0);
    scene.stand(Vec3::Y);
    assert_near(scene.centre(), Vec3::Y * (RADIUS + MARGIN) / sin_cos(60.0).1, 0.003);
    assert_near(scene.motion.floor().unwrap().normal, Vec3::Y, 0.001);
}

#[test]
fn steering_into_a_steep_slope_does_not_slow_the_slide() {
    for degrees in [50.0, 65.0, 80.0] {
        let (mut scene, (sin, cos)) = (TestScene::new(&SPHERE), sin_cos(degrees));
        scene.slope(Vec3::ZERO, degrees);
        scene.spawn(Vec3::Y * ((RADIUS + MARGIN) / cos - RADIUS));
        let start = scene.feet();
        for _ in 0..scene.ticks(1.0) {
            scene.set_velocity(scene.velocity() + Vec3::X * 15.0 * scene.delta);
            scene.tick();
        }
        assert_near(scene.feet() - start, Vec3::new(-cos, -sin, 0.0) * 0.5 * GRAVITY * sin, 0.1);
    }
}

#[test]
fn a_vanishingly_small_velocity_moves_nothing() {
    for shape in &SHAPES {
        for degrees in [0.0, 1e-20, 20.0, 44.0] {
            for speed in [1e-44, 1e-38, 1e-30, 1e-25, 1e-22, 1e-20, 1e-18, 1e-12] {
                for way in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::ONE] {
                    let mut scene = standing_on_slope(shape, degrees);
                    scene.settings.floor_launch_speed = if way == Vec3::ONE { speed } else { 0.0 };
                    let start = scene.centre();
                    scene.set_velocity(way * speed);
                    scene.coast(0.05);
                    assert_near(scene.centre(), start, 0.002);
                    assert!(scene.velocity().is_finite());
                }
            }
        }
    }
}

#[test]
fn a_slide_angle_of_zero_leaves_level_ground_alone() {
    for degrees in [0.0, 1e-20, 1e-6] {
        let mut scene = standing_on_slope(&CAPSULE, degrees);
        scene.settings.floor_slide_angle = Slope::new(0.0);
        let start = scene.centre();
        scene.coast(0.5);
        assert_near(scene.centre(), start, 0.001);
    }
}
