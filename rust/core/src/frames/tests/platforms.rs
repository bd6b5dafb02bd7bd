//! Floors that move, and the velocity that a body takes from them.

use glam::Vec3;

use crate::geometry::ConvexShape;
use crate::motion::NodeId;
use crate::mover::tests::scene::*;
use crate::settings::OnLeave;

/// The ground is `solids[0]`, and the body stands 3 m from its centre.
fn standing(shape: &ConvexShape) -> TestScene {
    let mut scene = TestScene::new(shape);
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
            assert_near(scene.motion.frames.platform.unwrap().world_velocity, velocity, 0.001);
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
        (OnLeave::DoNothing, Vec3::ZERO),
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

/// Sets every solid's velocity, gaining it over a second.
fn speed_up(scene: &mut TestScene, velocity: Vec3) {
    for tick in 1..=60u8 {
        scene
            .world
            .solids
            .iter_mut()
            .for_each(|it| it.velocity = velocity * f32::from(tick) / 60.0);
        scene.tick();
    }
}

/// The feet, from the middle of the ground's top.
fn on_deck(scene: &TestScene) -> Vec3 {
    scene.feet() - scene.world.solids[0].pose.origin - Vec3::Y * 0.5
}

#[test]
fn a_jump_at_a_wall_is_the_same_on_a_deck_at_any_speed() {
    let path = |velocity: Vec3| {
        let mut scene = standing(&CAPSULE);
        scene.block([4.0, 0.0, -5.0], [4.2, 3.0, 5.0]);
        speed_up(&mut scene, velocity);
        scene.set_velocity(Vec3::new(3.0, 5.0, 0.0));
        [(); 90].map(|()| {
            scene.tick();
            on_deck(&scene)
        })
    };
    let at_rest = path(Vec3::ZERO);
    for velocity in [Vec3::X * 300.0, Vec3::NEG_X * 300.0, Vec3::Y * 40.0, Vec3::NEG_Y * 40.0] {
        path(velocity)
            .into_iter()
            .zip(at_rest)
            .for_each(|(got, wanted)| assert_near(got, wanted, 0.02));
    }
}

#[test]
fn a_carrier_keeps_a_jump_over_its_spot_while_it_accelerates() {
    let mut scene = standing(&CAPSULE);
    scene.carrier = Some(NodeId(0));
    scene.coast(0.1);
    scene.set_velocity(Vec3::Y * 6.0);
    speed_up(&mut scene, Vec3::new(100.0, 30.0, 0.0));
    assert!(!scene.is_on_floor());
    scene.tick_until_landed();
    assert_near(on_deck(&scene), Vec3::new(3.0, MARGIN, 0.0), 0.005);
}

#[test]
fn a_jump_of_the_floor_takes_the_body_along_only_in_a_carrier() {
    for (carrier, taken) in [(None, 0.0), (Some(NodeId(0)), 500.0)] {
        let mut scene = standing(&CAPSULE);
        scene.carrier = carrier;
        scene.coast(0.1);
        scene.world.solids[0].pose.origin.z += 500.0;
        scene.coast(0.1);
        assert_near(scene.feet().z, taken, 0.001);
        assert_near(scene.velocity().with_y(0.0), Vec3::ZERO, 0.001);
    }
}

#[test]
fn a_fixed_beam_stops_a_rider_at_any_speed() {
    for speed in [15.0, 100.0, 300.0] {
        let mut scene = standing(&CAPSULE);
        speed_up(&mut scene, Vec3::X * speed);
        let beam = scene.feet().x + 6.0;
        scene.block([beam, 0.4, -5.0], [beam + 0.1, 0.7, 5.0]);
        scene.coast(8.0 / speed);
        assert_near(scene.feet().x, beam - RADIUS - MARGIN, 0.002);
    }
}
