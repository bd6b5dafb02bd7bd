//! Floors that move, and the velocity that a body takes from them.

use glam::Vec3;

use super::scene::*;
use crate::settings::OnLeave;
use crate::shape::ConvexShape;

/// The ground is `solids[0]`, and the body stands 3 m from its centre.
fn standing(shape: &ConvexShape) -> Scene {
    let mut scene = Scene::new(shape);
    scene.ground();
    scene.stand(Vec3::X * 3.0);
    scene
}

#[test]
fn rides_a_moving_floor_with_no_drift() {
    for shape in &SHAPES {
        for velocity in [Vec3::X * 8.0, Vec3::Y * 8.0, Vec3::NEG_Y * 8.0, Vec3::ONE] {
            let mut scene = standing(shape);
            let start = scene.feet();
            scene.world.solids[0].velocity = velocity;
            scene.coast(1.0);
            assert_near(scene.feet() - start, velocity, 0.001);
            assert_near(scene.motion.platform_velocity, velocity, 0.001);
            assert_eq!(scene.airborne_ticks, 0);
        }
    }
}

#[test]
fn goes_round_and_turns_with_a_turntable() {
    let mut scene = standing(&CAPSULE);
    scene.world.solids[0].angular_velocity = Vec3::Y * 90f32.to_radians();
    scene.coast(1.0);
    assert_near(scene.feet(), Vec3::new(0.0, MARGIN, -3.0), 0.001);
    assert_near(scene.motion.pose.forward(), Vec3::NEG_X, 0.001);
}

#[test]
fn walking_on_a_conveyor_adds_the_two_velocities() {
    let mut scene = standing(&CAPSULE);
    scene.world.solids[0].surface_velocity = Vec3::Z * 2.0;
    scene.walk(Vec3::X, 1.0);
    assert_near(scene.feet(), Vec3::new(4.0, MARGIN, 2.0), 0.001);
}

#[test]
fn a_jump_inherits_the_velocity_that_the_setting_asks_for() {
    let floor_velocity = Vec3::new(3.0, -1.0, 0.0);
    for (on_leave, inherited) in [
        (OnLeave::AddVelocity, floor_velocity),
        (OnLeave::AddUpwardVelocity, Vec3::X * 3.0),
        (OnLeave::Nothing, Vec3::ZERO),
    ] {
        let mut scene = standing(&CAPSULE);
        scene.settings.platform_on_leave = on_leave;
        scene.world.solids[0].velocity = floor_velocity;
        scene.coast(0.2);
        scene.set_velocity(Vec3::Y * 5.0);
        scene.coast(0.2);
        assert_near(scene.velocity(), inherited + Vec3::Y * (5.0 - 0.2 * GRAVITY), 0.001);
    }
}

#[test]
fn a_jump_on_a_moving_floor_lands_where_it_left() {
    let mut scene = standing(&CAPSULE);
    scene.world.solids[0].velocity = Vec3::X * 6.0;
    scene.coast(0.2);
    scene.set_velocity(Vec3::Y * 5.0);
    scene.tick_until_landed();
    scene.coast(0.2);
    assert_near(
        scene.feet() - scene.world.solids[0].pose.origin,
        Vec3::new(3.0, 0.505, 0.0),
        0.002,
    );
    assert_near(scene.velocity(), Vec3::ZERO, 0.001);
}

#[test]
fn a_moving_wall_pushes_it_along() {
    for shape in &SHAPES {
        let mut scene = standing(shape);
        scene.block([1.0, 0.0, -5.0], [2.0, 3.0, 5.0]).velocity = Vec3::X * 2.0;
        scene.coast(1.0);
        assert_near(scene.feet(), Vec3::new(4.0 + RADIUS + MARGIN, MARGIN, 0.0), 0.002);
    }
}
