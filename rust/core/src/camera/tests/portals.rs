//! The level as it seems through a portal.

use glam::{Quat, Vec3};

use crate::camera::window::{History, ThroughWindow, Window};
use crate::camera::wish::Wish;
use crate::camera::{Beyond, Hit, Level, Portal};
use crate::geometry::ContactPair;
use crate::math::Pose;
use crate::motion::{Frame, NodeId};
use crate::mover::tests::scene::assert_near;
use crate::portal::Opening;

/// The portal is 1 m behind the body, and faces it.
const DEPTH: f32 = 1.0;
const ID: NodeId = NodeId(1);

fn portal(exit_scale: f32) -> Portal {
    let opening = |node, origin, yaw: f32, scale| {
        let pose = Pose { origin, rotation: Quat::from_rotation_y(yaw) };
        Opening { frame: Frame { node, pose }, scale }
    };
    Portal {
        entry: opening(ID, Vec3::Z * DEPTH, std::f32::consts::PI, 1.0),
        exit: opening(NodeId(2), Vec3::X * 50.0, 1.0, exit_scale),
    }
}

fn wish(yaw: f32) -> Wish {
    Wish {
        head: Vec3::ZERO,
        velocity: Vec3::ZERO,
        up: Vec3::Y,
        view: Quat::from_rotation_y(yaw),
        pitch: 0.0,
        distance: 5.0,
        offset: Vec3::ZERO,
        size: 1.8,
        radius: 0.2,
        lens_radius: 0.1,
        may_duck: true,
    }
}

fn choose(
    exit_scale: f32,
    yaw: f32,
    eye: Vec3,
    window: Option<NodeId>,
    has_crossed: bool,
) -> Option<Window> {
    Window::choose(
        &[portal(exit_scale)],
        &wish(yaw),
        &History { eye: Some(eye), window, has_crossed },
    )
}

/// On the near side, the portal's own wall. On the far side, one wall at z = 4.
struct Walls(bool);

impl Level for Walls {
    fn ray(&mut self, from: Vec3, to: Vec3) -> Option<Hit> {
        let share = (if self.0 { 4.0 } else { DEPTH } - from.z) / (to.z - from.z);
        (0.0..=1.0)
            .contains(&share)
            .then(|| Hit { distance: share * from.distance(to), is_loose: false })
    }

    fn overlaps(&mut self, centre: Vec3, each: &mut dyn FnMut(ContactPair)) {
        if (centre.z - DEPTH).abs() < 0.2 {
            each(ContactPair {
                on_body: centre + Vec3::Z * 0.2,
                on_collider: centre.with_z(DEPTH),
            });
        }
    }

    fn look_beyond(&mut self, beyond: Option<&Beyond>) {
        self.0 = beyond.is_some();
    }
}

#[test]
fn a_ray_goes_through_the_opening_and_not_beside_it() {
    let window = choose(1.0, 0.0, Vec3::ZERO, None, false).unwrap();
    let level = &mut ThroughWindow { level: &mut Walls(false), window, radius: 0.2 };
    assert_near(level.ray(Vec3::ZERO, Vec3::Z * 9.0).unwrap().distance, 4.0, 1e-4);
    assert!(level.is_clear(Vec3::Z * 3.0, Vec3::ZERO));
    let beside = Vec3::X * 0.9;
    assert_near(level.ray(beside, beside + Vec3::Z * 9.0).unwrap().distance, DEPTH, 0.05);
    let in_opening = Vec3::Z * DEPTH;
    assert_near(level.ray(in_opening, in_opening + Vec3::Y * 9.0).unwrap().distance, 1.2, 1e-4);
}

#[test]
fn a_ball_in_the_opening_touches_only_its_edge() {
    let window = choose(1.0, 0.0, Vec3::ZERO, None, false).unwrap();
    let level = &mut ThroughWindow { level: &mut Walls(false), window, radius: 0.2 };
    for (x, wanted) in [(0.0, Vec3::ZERO), (0.7, Vec3::NEG_X * 0.1)] {
        let mut push = Vec3::ZERO;
        level.overlaps(Vec3::new(x, 0.0, DEPTH), &mut |pair| {
            push += pair.on_collider - pair.on_body
        });
        assert_near(push, wanted, 1e-4);
    }
}

#[test]
fn a_camera_is_beyond_a_portal_only_if_it_has_gone_through() {
    let behind = Vec3::Z * 5.0;
    assert!(choose(1.0, 0.0, behind, None, false).is_none(), "it has gone round the back");
    assert!(choose(1.0, 0.0, behind, Some(ID), false).is_some());
    assert!(choose(1.0, 0.0, behind, None, true).is_some(), "the body has just come out");
    assert!(choose(1.0, 3.0, -behind, Some(ID), false).is_none(), "it has left");
}

#[test]
fn a_camera_in_the_opening_comes_out_at_the_same_share_of_any_exit() {
    for scale in [0.5, 1.0, 2.0] {
        let eye = Vec3::new(0.4, 0.6, DEPTH + 1e-4);
        let far = choose(scale, 0.0, eye, Some(ID), false).unwrap().far_centre(eye).unwrap();
        let exit = portal(scale).exit.frame.pose;
        assert_near(exit.local_point(far.place(eye)), Vec3::new(0.4, 0.6, 0.0) * scale, 1e-3);
    }
}
