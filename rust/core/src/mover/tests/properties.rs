//! What holds in any level, checked on random ones from a fixed seed.

use std::ops::Range;

use glam::{Quat, Vec3};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngSeed, TestRunner};

use super::scene::*;
use crate::geometry::{CONTACT_TOLERANCE, ConvexShape};
use crate::math::Pose;

const ROOM_HALF_SIZE: f32 = 4.0;

fn vector(range: Range<f32>) -> impl Strategy<Value = Vec3> {
    [range.clone(), range.clone(), range].prop_map(Vec3::from)
}

fn rotation() -> impl Strategy<Value = Quat> {
    vector(-3.0..3.0).prop_map(Quat::from_scaled_axis)
}

fn shape() -> impl Strategy<Value = ConvexShape> {
    prop::sample::select(SHAPES.to_vec())
}

/// Boxes around the floor of the room: the centre, rotation and half size of each.
fn clutter() -> impl Strategy<Value = Vec<(Vec3, Quat, Vec3)>> {
    let centre = vector(-1.0..1.0).prop_map(|v| v * Vec3::new(4.0, 0.7, 4.0) - Vec3::Y * 4.0);
    let rotation = prop_oneof![Just(Quat::IDENTITY), rotation()];
    prop::collection::vec((centre, rotation, vector(0.05..1.0)), 0..12)
}

/// What a player does for a third of a second each: a velocity, and whether to jump.
fn inputs() -> impl Strategy<Value = Vec<(Vec3, bool)>> {
    prop::collection::vec((vector(-8.0..8.0), prop::bool::weighted(0.3)), 1..10)
}

/// The character starts in the air, above the clutter.
fn cluttered_room(shape: &ConvexShape, clutter: &[(Vec3, Quat, Vec3)]) -> TestScene {
    let mut scene = TestScene::new(shape);
    scene.room(ROOM_HALF_SIZE);
    for &(centre, rotation, half_size) in clutter {
        scene.solid(&ConvexShape::Box { half_size }, centre, rotation);
    }
    scene.spawn(Vec3::NEG_Y * 1.5);
    scene
}

fn play(
    scene: &mut TestScene,
    inputs: &[(Vec3, bool)],
    mut after_each_tick: impl FnMut(&TestScene),
) {
    for &(velocity, jumps) in inputs {
        if jumps && scene.is_on_floor() {
            scene.set_velocity(Vec3::Y * 5.0);
        }
        for _ in 0..20 {
            scene.walk(velocity, scene.delta);
            assert!(scene.centre().is_finite());
            after_each_tick(scene);
        }
    }
}

fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 500,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Checks that `error` is within `limit` for every case.
#[track_caller]
fn check<S: Strategy>(cases: S, limit: f32, error: impl Fn(&S::Value) -> f32) {
    let mut runner = TestRunner::new(config());
    for _ in 0..config().cases {
        let case = cases.new_tree(&mut runner).unwrap().current();
        let error = error(&case);
        assert!(error <= limit, "{error} is over {limit} for {case:?}");
    }
}

fn check_never_inside(shape: &ConvexShape, max_depth: f32) {
    check((clutter(), inputs()), max_depth, |(clutter, inputs)| {
        let mut deepest = 0f32;
        play(&mut cluttered_room(shape, clutter), inputs, |scene| {
            deepest = deepest.max(-scene.clearance());
        });
        deepest
    });
}

#[test]
fn a_sphere_stays_out_of_solids() {
    check_never_inside(&SPHERE, CONTACT_TOLERANCE);
}

/// Beside an edge, a capsule's contacts are those of spheres along its spine: see
/// `regather_capsule_as_spheres`. An edge that slants across its side, half way between two of
/// those, is nearer than either finds it, and may come a few millimetres inside.
#[test]
fn a_capsule_goes_less_than_6_mm_into_solids() {
    check_never_inside(&CAPSULE, 0.0057);
}

#[test]
fn a_box_stays_out_of_solids() {
    check_never_inside(&BOX, CONTACT_TOLERANCE);
}

#[test]
fn a_cylinder_stays_out_of_solids() {
    check_never_inside(&CYLINDER, CONTACT_TOLERANCE);
}

/// The level is an orderly one: among random boxes, rounding alone can decide which side of a
/// corner the body passes.
#[test]
fn a_turned_level_has_a_turned_result() {
    let cases = (shape(), rotation(), vector(-20.0..20.0), 0.05f32..0.3, inputs());
    check(cases, 0.01, |&(ref shape, rotation, origin, rise, ref inputs)| {
        let [upright, turned] = [Pose::default(), Pose { origin, rotation }].map(|frame| {
            let mut scene = TestScene::new(shape);
            scene.frame = frame;
            scene.room(ROOM_HALF_SIZE);
            scene.block([1.0, -4.0, -4.0], [4.0, rise - 4.0, 4.0]);
            scene.slope(Vec3::new(-1.0, -4.0, 0.0), -25.0);
            scene.stand(Vec3::NEG_Y * 4.0);
            play(&mut scene, inputs, |_| {});
            scene.centre()
        });
        upright.distance(turned)
    });
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn never_passes_through_a_thin_wall(
        shape in shape(),
        tilt in rotation(),
        heading in vector(-0.5..0.5),
        speed in (1f32..100.0).prop_map(|root| root * root),
        distance in 1.2f32..8.0,
    ) {
        let mut scene = TestScene::new(&shape);
        scene.settings.gravity_scale = 0.0;
        let (normal, half_size) = (tilt * Vec3::X, Vec3::new(0.005, 400.0, 400.0));
        scene.solid(&ConvexShape::Box { half_size }, Vec3::ZERO, tilt);
        scene.motion.pose.origin = normal * distance;
        for _ in 0..3 {
            scene.set_velocity(tilt * heading.with_x(-1.0).normalize() * speed);
            scene.tick();
            let reach = scene.shape.extent(scene.motion.pose.rotation, -normal);
            prop_assert!(scene.centre().dot(normal) > reach, "it is at {}", scene.centre());
        }
    }

    #[test]
    fn an_idle_body_is_perfectly_still(
        shape in shape(),
        clutter in clutter(),
        inputs in inputs(),
    ) {
        let mut scene = cluttered_room(&shape, &clutter);
        play(&mut scene, &inputs, |_| {});
        scene.set_velocity(Vec3::ZERO);
        scene.tick_until_landed();
        scene.walk(Vec3::ZERO, 1.5);
        let pose = scene.motion.pose;
        scene.walk(Vec3::ZERO, 0.5);
        prop_assert_eq!(scene.motion.pose, pose);
    }
}
