//! Stepping up, snapping down, and what is not a step.

use glam::Vec3;

use super::scene::*;
use crate::geometry::ConvexShape;

fn facing_stairs(shape: &ConvexShape, count: u8, rise: f32) -> TestScene {
    let mut scene = TestScene::new(shape);
    scene.ground();
    scene.stairs(count, rise, 0.4);
    scene.stand(Vec3::NEG_X);
    scene
}

#[test]
fn takes_stairs_up_and_down_without_leaving_them() {
    for shape in &SHAPES {
        for (rise, speed) in [(0.1, 2.0), (0.3, 2.0), (0.1, 8.0), (0.3, 8.0)] {
            let mut scene = facing_stairs(shape, 5, rise);
            scene.walk(Vec3::X * speed, 4.0 / speed);
            assert_near(scene.feet().y, 5.0 * rise + MARGIN, 0.001);
            assert_near(scene.feet().x, 3.0, 0.1);
            scene.walk(Vec3::NEG_X * speed, 4.0 / speed);
            assert_near(scene.feet().y, MARGIN, 0.001);
            assert_eq!(scene.airborne_ticks, 0);
        }
    }
}

#[test]
fn the_step_height_is_the_limit() {
    for shape in &SHAPES {
        for (rise, reached) in [(0.35, 0.35), (0.37, 0.0)] {
            let mut scene = facing_stairs(shape, 1, rise);
            scene.walk(Vec3::X * 3.0, 1.0);
            assert_near(scene.feet().y, reached + MARGIN, 0.001);
        }
    }
}

#[test]
fn reports_a_step_once_with_its_height() {
    for shape in &SHAPES {
        let mut scene = facing_stairs(shape, 1, 0.25);
        let mut steps = Vec::new();
        for _ in 0..60 {
            scene.walk(Vec3::X * 3.0, scene.delta);
            steps.extend(scene.report.outcome.stepped);
        }
        assert_eq!(steps.len(), 1, "{steps:?}");
        assert_near(steps[0], 0.25, 0.005);
    }
}

#[test]
fn a_step_with_no_headroom_or_too_narrow_a_tread_is_a_wall() {
    for shape in &SHAPES {
        let height = TestScene::new(shape).shape.height;
        for corner in [[0.0, height + 0.1, -5.0], [0.1, 0.0, -5.0]] {
            let mut scene = facing_stairs(shape, 1, 0.3);
            scene.block(corner, [5.0, 5.0, 5.0]);
            scene.walk(Vec3::X * 3.0, 1.0);
            assert_near(scene.feet().y, MARGIN, 0.001);
            assert!(scene.feet().x < -0.3);
        }
    }
}

#[test]
fn falls_off_a_ledge_deeper_than_the_snap_length() {
    for shape in &SHAPES {
        for (depth, falls) in [(0.3, false), (0.6, true)] {
            let mut scene = facing_stairs(shape, 1, depth);
            scene.stand(Vec3::new(1.0, depth, 0.0));
            scene.walk(Vec3::NEG_X * 3.0, 1.5);
            assert_eq!(scene.airborne_ticks > 0, falls);
            assert_near(scene.feet().y, MARGIN, 0.001);
        }
    }
}
