use glam::{Quat, Vec3};

use super::{Crossing, FarSide, Opening, Passage};
use crate::math::Pose;
use crate::motion::{Frame, Motion, NodeId};
use crate::mover::tests::scene::{CAPSULE, SHAPES, TestScene, assert_near};

fn opening(origin: Vec3, rotation: Quat) -> Opening {
    Opening { frame: Frame { node: NodeId(7), pose: Pose { origin, rotation } }, scale: 1.0 }
}

fn facing_up(origin: Vec3) -> Opening {
    opening(origin, Quat::from_rotation_arc(Vec3::Z, Vec3::Y))
}

fn passage(entry: Opening, exit: Opening) -> Passage {
    Passage { entry, exit, surface: None }
}

#[test]
fn a_crossing_keeps_the_whole_length_of_the_move() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let mut vector = || Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0;
        let [entry, exit] =
            [(); 2].map(|()| opening(vector() * 50.0, Quat::from_scaled_axis(vector() * 3.0)));
        let (spot, way) = ((vector() * 0.7).with_z(0.0), vector().with_z(-1.0));
        let [from, to] = [spot - way, spot + way * 3.0].map(|it| entry.frame.pose.place(it));
        let passages = [passage(entry, exit)];
        let moved = Crossing::find(&passages, from, to).unwrap().displacement;
        let wanted = (spot + way * 3.0) * Vec3::new(-1.0, 1.0, -1.0);
        assert_near(exit.frame.pose.local_point(moved.point(to)), wanted, 1e-3);
        let beside = entry.frame.pose.right() * 1.6;
        assert!(Crossing::find(&passages, from + beside, to + beside).is_none());
    }
}

#[test]
fn every_shape_walks_into_the_hole_and_not_into_the_wall_beside_it() {
    for shape in &SHAPES {
        for (x, gets_in) in [(0.0, true), (0.3, true), (1.0, false), (2.0, false)] {
            let mut scene = TestScene::new(shape);
            scene.ground();
            scene.block([-9.0, 0.0, -4.0], [9.0, 5.0, -2.0]);
            let door = opening(Vec3::new(0.0, 1.2, -2.0), Quat::IDENTITY);
            scene.add_passage(passage(door, door));
            scene.stand(Vec3::X * x);
            scene.walk(Vec3::NEG_Z * 3.0, 0.7);
            assert_eq!(scene.motion.pose.origin.z < -2.0, gets_in, "{shape:?} at {x}");
            assert_eq!(scene.airborne_ticks, 0, "{shape:?} at {x}");
        }
    }
}

#[test]
fn a_slow_body_is_thrown_clear_of_a_floor_exit_and_a_fast_one_keeps_its_speed() {
    let scene = TestScene::new(&CAPSULE);
    let passages = [passage(opening(Vec3::ZERO, Quat::IDENTITY), facing_up(Vec3::X * 9.0))];
    for (speed, wanted) in [(1.0, (2.0f32 * 9.8 * 0.9 * 1.8).sqrt()), (20.0, 20.0)] {
        let pose = Pose { origin: Vec3::NEG_Z * 1e-4, ..Pose::default() };
        let before = Motion { velocity: Vec3::NEG_Z * speed, ..Motion::new(pose, 9.8) };
        let (crossing, mut motion) =
            (Crossing::find(&passages, Vec3::Z, pose.origin).unwrap(), before);
        crossing.go_through(&mut motion, false);
        crossing.arrive(&mut motion, &before, &FarSide::default(), &scene.settings, &scene.shape);
        assert_near(motion.velocity, Vec3::Y * wanted, 1e-3);
        assert_near(motion.gravity_up(), Vec3::Y, 0.0);
    }
}

#[test]
fn the_rest_of_a_fast_move_stops_at_a_wall_beyond_the_exit() {
    let mut scene = TestScene::new(&CAPSULE);
    scene.block([0.0, -5.0, 2.0], [20.0, 5.0, 2.1]);
    let ends = [Vec3::ZERO, Vec3::X * 9.0].map(|origin| opening(origin, Quat::IDENTITY));
    let to = Vec3::NEG_Z * 4.0;
    let mut crossing = Crossing::find(&[passage(ends[0], ends[1])], Vec3::Z, to).unwrap();
    crossing.stop_at_obstacle(&mut scene.world, None, 0.4);
    assert_near(crossing.displacement.point(to), Vec3::new(9.0, 0.0, 1.5), 1e-3);
}
