//! Jumping, falling and landing.

use glam::Vec3;

use super::scene::*;

#[test]
fn a_jump_follows_the_same_parabola_at_any_tick_rate() {
    for rate in [20.0, 60.0, 240.0] {
        let mut scene = TestScene::new(&CAPSULE);
        scene.delta = 1.0 / rate;
        scene.ground();
        scene.stand(Vec3::ZERO);
        let (start, velocity) = (scene.feet(), Vec3::new(2.0, 6.0, 0.0));
        scene.set_velocity(velocity);
        scene.coast(1.0);
        assert_near(scene.feet() - start, velocity - Vec3::Y * 0.5 * GRAVITY, 0.001);
        assert_near(scene.velocity(), velocity - Vec3::Y * GRAVITY, 0.001);
    }
}

#[test]
fn a_landing_reports_the_speed_and_height_of_the_fall() {
    for shape in &SHAPES {
        let mut scene = TestScene::new(shape);
        scene.ground();
        scene.spawn(Vec3::Y * (5.0 + MARGIN));
        scene.tick_until_landed();
        let (speed, height) = scene.report.outcome.landed.unwrap();
        assert_near(speed, (2.0 * GRAVITY * 5.0).sqrt(), 0.5 * GRAVITY * scene.delta);
        assert_near(height, -5.0, 0.001);
    }
}

#[test]
fn a_ceiling_stops_the_rise_and_not_the_run() {
    for shape in &SHAPES {
        let mut scene = TestScene::new(shape);
        scene.ground();
        scene.block([-5.0, scene.shape.height + 0.05, -5.0], [5.0, 5.0, 5.0]);
        scene.stand(Vec3::ZERO);
        scene.set_velocity(Vec3::new(2.0, 6.0, 0.0));
        scene.tick();
        assert!(scene.motion.on_ceiling);
        assert_near(scene.velocity(), Vec3::X * 2.0, GRAVITY * scene.delta);
    }
}

#[test]
fn at_its_launch_speed_it_flies_off_a_ramp_as_a_thrown_stone_would() {
    let (sin, cos) = sin_cos(30.0);
    for (least, rise) in [(0.0, 0.0), (31.0, 0.0), (30.0, 15.0 * 15.0 / (2.0 * GRAVITY))] {
        let mut scene = TestScene::new(&CAPSULE);
        scene.slope(Vec3::ZERO, 30.0);
        scene.block([20.0 * cos, 0.0, -5.0], [200.0, 20.0 * sin, 5.0]);
        scene.settings.floor_launch_speed = least;
        scene.stand(Vec3::Y * 0.1);
        scene.set_velocity(Vec3::X * 30.0);
        let heights = [(); 180].map(|()| {
            scene.tick();
            scene.feet().y
        });
        assert_near(heights.into_iter().fold(0.0, f32::max), 10.0 + rise, 0.3);
    }
}
