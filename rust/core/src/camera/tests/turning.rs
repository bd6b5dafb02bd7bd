//! How the view takes a change of up.

use glam::{Quat, Vec3};

use super::film::{Film, PITCH, RATES};
use crate::camera::UpMode;
use crate::geometry::ConvexShape;
use crate::math::angle;

/// How far the view's up is from `up`, in degrees.
fn tilt(film: &Film, up: Vec3) -> f32 {
    angle(film.camera.rotation * Quat::from_rotation_x(-PITCH) * Vec3::Y, up).to_degrees()
}

/// A body that floats, and has just been told to turn to `up`.
fn told_to_turn(rate: f32, smoothing: f32, up: Vec3) -> Film {
    let mut film = Film::new(rate);
    film.scene.ground();
    film.start(Vec3::ZERO);
    film.scene.world.solids[0].pose.origin += Vec3::splat(500.0);
    (film.scene.settings.align_smoothing, film.scene.settings.gravity_scale) = (smoothing, 0.0);
    film.scene.sources.script = Some(film.scene.frame.rotation * up);
    film
}

#[test]
fn it_turns_over_in_its_own_time() {
    for rate in RATES {
        for (smoothing, up) in
            [(0.0, Vec3::NEG_Y), (0.1, Vec3::NEG_Y), (0.05, Vec3::X), (0.3, Vec3::Z)]
        {
            let mut film = told_to_turn(rate, smoothing, up);
            film.wait(0.15);
            assert!(tilt(&film, film.scene.motion.pose.up()) > 15.0, "the flip is not seen");
            film.wait(1.85);
            film.assert_comfortable();
            assert!(tilt(&film, film.scene.motion.target_up) < 2.0, "{smoothing} s to {up}");
        }
    }
}

#[test]
fn first_person_is_fixed_to_the_head() {
    let mut film = told_to_turn(60.0, 0.1, Vec3::NEG_Y);
    (film.up_mode, film.framing.distance) = (UpMode::Fixed, 0.0);
    for _ in 0..60 {
        film.wait(1.0 / 60.0);
        assert!(tilt(&film, film.scene.motion.pose.up()) < 0.05 && film.offset().length() < 1e-3);
    }
}

#[test]
fn a_free_view_keeps_its_direction_and_rolls_in_its_own_time() {
    for rate in RATES {
        let mut film = told_to_turn(rate, 0.05, Vec3::new(0.6, -0.8, 0.0));
        (film.up_mode, film.has_free_look) = (UpMode::Fixed, true);
        let (ahead, up) = (film.camera.forward(), film.scene.sources.script.take());
        film.wait(0.1);
        film.scene.sources.script = up;
        film.wait(3.0);
        assert!(film.figures.turn < 270.0, "{:?}", film.figures);
        assert!(angle(film.camera.forward(), ahead) < 0.05);
        assert!(film.camera.right().dot(film.scene.motion.target_up).abs() < 0.01);
    }
}

#[test]
fn a_run_round_a_planet_has_no_lag() {
    for (radius, speed) in [(1.5, 5.0), (4.0, 10.0), (20.0, 5.0)] {
        let mut film = Film::new(60.0);
        film.scene.solid(&ConvexShape::sphere(radius), Vec3::NEG_Y * radius, Quat::IDENTITY);
        let centre = film.scene.world.solids[0].pose.origin;
        film.start(Vec3::ZERO);
        for _ in 0..200 {
            film.run(1.0 / 60.0, |scene| {
                scene.sources.script = Some((scene.motion.pose.origin - centre).normalize());
                scene.walk(scene.to_level(scene.motion.pose.forward()) * speed, scene.delta);
            });
            assert!(tilt(&film, film.scene.motion.pose.up()) < 0.1, "{radius} m at {speed} m/s");
        }
        assert!(angle(film.scene.motion.pose.up(), film.scene.frame.up()) > 0.3);
    }
}

#[test]
fn switching_follow_up_blends_in_either_person() {
    for (mode, distance) in [(UpMode::Eased, 5.0), (UpMode::Fixed, 0.0)] {
        let mut film = told_to_turn(60.0, 0.1, Vec3::X);
        (film.up_mode, film.framing.distance) = (mode, distance);
        film.wait(2.0);
        film.figures = Default::default();
        for (mode, up) in [(UpMode::World, Vec3::Y), (mode, Vec3::X)] {
            (film.up_mode, film.framing.follow_up) = (mode, mode != UpMode::World);
            film.wait(2.0);
            assert!(tilt(&film, film.scene.frame.rotation * up) < 0.1);
        }
        assert!(film.figures.turn < 270.0 && film.figures.dolly < 1.0, "{:?}", film.figures);
    }
}
