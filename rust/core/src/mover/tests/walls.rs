//! Walls, corners, seams, and rigid bodies that are in the way.

use glam::Vec3;

use super::scene::*;
use crate::frames::{FrameView, Ride};
use crate::mover::character::Character;
use crate::mover::contacts::StartFloor;
use crate::mover::context::MoveContext;
use crate::mover::ground::{self, Ground};
use crate::mover::{Contacts, MoveFrame, MoveReport, Mover};

#[test]
fn slides_along_a_wall_at_the_tangential_speed() {
    for shape in &SHAPES {
        for degrees in [0.0, 30.0, 75.0] {
            let (mut scene, (sin, cos)) = (TestScene::new(shape), sin_cos(degrees));
            scene.ground();
            scene.block([1.0, 0.0, -10.0], [2.0, 3.0, 10.0]);
            scene.stand(Vec3::ZERO);
            scene.walk(Vec3::new(cos, 0.0, sin) * 5.0, 1.0);
            assert_near(scene.feet(), Vec3::new(1.0 - RADIUS - MARGIN, MARGIN, 5.0 * sin), 0.002);
            assert_near(scene.velocity(), Vec3::Z * 5.0 * sin, 0.002);
            assert_near(scene.motion.wall.unwrap(), Vec3::NEG_X, 0.001);
        }
    }
}

#[test]
fn stops_in_a_corner() {
    for shape in &SHAPES {
        let mut scene = TestScene::new(shape);
        scene.room(2.0);
        scene.stand(Vec3::NEG_Y * 2.0);
        scene.walk(Vec3::new(4.0, 0.0, 3.0), 1.0);
        let corner = 2.0 - RADIUS - MARGIN;
        assert_near(scene.feet(), Vec3::new(corner, MARGIN - 2.0, corner), 0.001);
        assert_near(scene.velocity(), Vec3::ZERO, 0.001);
    }
}

#[test]
fn does_not_catch_on_the_seams_of_a_tiled_floor() {
    for shape in &SHAPES {
        let mut scene = TestScene::new(shape);
        for x in (-1i8..7).map(f32::from) {
            scene.block([x, -1.0, -3.0], [x + 1.0, 0.0, 3.0]);
        }
        scene.stand(Vec3::ZERO);
        for _ in 0..60 {
            scene.walk(Vec3::X * 5.0, scene.delta);
            assert_near(scene.motion.world_velocity, Vec3::X * 5.0, 0.01);
        }
    }
}

#[test]
fn leaves_a_wall_by_the_shortest_way() {
    for shape in &SHAPES {
        let mut scene = TestScene::new(shape);
        scene.ground();
        scene.block([0.0, 0.0, -5.0], [4.0, 5.0, 5.0]);
        scene.stand(Vec3::NEG_X * 0.1);
        assert_near(scene.feet(), Vec3::new(-RADIUS - MARGIN, MARGIN, 0.0), 0.002);
    }
}

#[test]
fn running_into_a_rigid_body_conserves_momentum() {
    for mass in [20.0, 80.0, 400.0] {
        let mut scene = TestScene::new(&CAPSULE);
        scene.settings.push_max_force = f32::MAX;
        scene.ground();
        scene.block([1.0, 0.0, -1.0], [2.0, 2.0, 1.0]).mass = Some(mass);
        scene.stand(Vec3::ZERO);
        scene.set_velocity(Vec3::X * 3.0);
        scene.coast(0.5);
        let shared = Vec3::X * 3.0 * 80.0 / (80.0 + mass);
        assert_near(scene.velocity(), shared, 0.001);
        assert_near(scene.world.solids[1].velocity, shared, 0.001);
    }
}

#[test]
fn an_attempt_that_is_rolled_back_leaves_no_trace_of_its_wall() {
    let mut scene = TestScene::new(&CAPSULE);
    scene.ground();
    scene.block([0.5, 0.0, -5.0], [1.0, 3.0, 5.0]);
    scene.stand(Vec3::ZERO);
    let TestScene { world, shape, settings, motion, .. } = &mut scene;
    let (contacts, report) = (&mut Contacts::default(), &mut MoveReport::default());
    let mut mover = Mover { world: FrameView::new(world, &Ride::NONE), shape, settings, contacts };
    let character = Character::new(shape, settings, motion, 1.0 / 60.0);
    let cx = &mut MoveContext::new(
        &mut mover,
        character,
        StartFloor::NONE,
        MoveFrame::default(),
        motion,
        report,
    );
    cx.progress.begin(Vec3::X * 0.3);
    cx.begin_substep();
    let trace = |cx: &MoveContext<_>| {
        (cx.progress.remaining(), cx.touching.wall().is_some(), cx.report.collisions.len())
    };
    let (before, untouched) = (cx.save(), trace(cx));
    let last = Ground { floor: motion.floor.unwrap(), collider: None };
    ground::substep(cx, motion.pose.origin, &last);
    assert_eq!(trace(cx), (Vec3::ZERO, true, 2));
    cx.roll_back(&before);
    assert_eq!(trace(cx), untouched);
}
