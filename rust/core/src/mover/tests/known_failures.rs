//! Faults that are not fixed yet. Each test fails once its fault is, and then moves to its topic.

use glam::Vec3;

use super::scene::*;

/// `ground::along_slope` divides by a length that has underflowed to zero.
#[test]
fn a_vanishingly_small_velocity_on_a_slope_makes_the_position_nan() {
    let mut scene = Scene::new(&CAPSULE);
    scene.slope(Vec3::ZERO, 20.0);
    scene.stand(Vec3::Y);
    scene.set_velocity(Vec3::X * 1e-25);
    scene.tick();
    assert!(scene.centre().is_nan(), "it is at {}", scene.centre());
}
