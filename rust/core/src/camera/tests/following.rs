//! What the camera does when asked: trailing, swinging behind, locking on, recentring, and zones.

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Quat, Vec2, Vec3};

use super::film::{DISTANCE, Film, PITCH, RATES};
use crate::camera::{Orbit, ZoneView};
use crate::mover::tests::scene::assert_near;

fn in_the_open(rate: f32) -> Film {
    let mut film = Film::new(rate);
    film.scene.block([-200.0, -1.0, -200.0], [200.0, 0.0, 200.0]);
    film.start(Vec3::ZERO);
    film
}

fn zone(yaw: f32) -> ZoneView {
    ZoneView {
        id: 1,
        rotation: Quat::from_rotation_y(yaw),
        pitch: -0.1,
        distance: 9.0,
        blend_time: 0.8,
    }
}

#[test]
fn it_trails_by_its_time_at_any_frame_rate_and_not_behind_a_platform() {
    for rate in RATES {
        let mut film = in_the_open(rate);
        film.framing.follow_smoothing = 0.15;
        film.scene.world.solids[0].velocity = film.scene.frame.rotation * Vec3::NEG_X * 3.0;
        film.wait(2.0);
        assert_near(film.offset().x, 0.0, 0.01);
        film.walk(Vec3::X * 4.0, 2.0);
        assert_near(film.offset().x, -0.6, 0.01);
    }
}

#[test]
fn trailing_never_loses_a_fast_body() {
    let mut film = in_the_open(60.0);
    film.framing.follow_smoothing = 1.0;
    film.walk(Vec3::X * 60.0, 2.0);
    assert_eq!(film.figures.hidden, 0.0);
}

#[test]
fn it_swings_behind_a_runner_but_not_one_who_comes_toward_it() {
    for rate in RATES {
        let mut film = in_the_open(rate);
        film.framing.follow_heading = 2.0;
        film.walk(Vec3::Z * 5.0, 1.0);
        assert_near(film.angles().x, 0.0, 0.01);
        film.walk(Vec3::X * 5.0, 1.0);
        // Half of a trailer's angle has a tangent that decays at the rate.
        assert_near(film.angles().x, 2.0 * libm::atanf(libm::expf(-2.0)) - FRAC_PI_2, 0.03);
    }
}

#[test]
fn it_keeps_a_target_in_view_wherever_that_is() {
    let mut random = fastrand::Rng::with_seed(5);
    for case in 0..30 {
        let mut film = in_the_open(RATES[case % RATES.len()]);
        let spot = Vec2::from_angle(random.f32() * 2.0 * PI) * (2.0 + random.f32() * 20.0);
        let lock = Vec3::new(spot.x, random.f32() * 12.0, spot.y);
        film.lock = Some(lock);
        film.wait(1.5);
        for _ in 0..10 {
            film.walk(Vec3::X * 3.0, 0.1);
            assert!(film.frames(film.scene.frame.place(lock)), "{lock}");
        }
        film.lock = None;
        film.wait(2.5);
        film.assert_comfortable();
        assert_near(film.angles().y, PITCH, 0.01);
    }
}

#[test]
fn the_players_look_wins_over_everything() {
    let setups: [fn(&mut Film); 4] = [
        |film| film.framing.follow_heading = 5.0,
        |film| film.lock = Some(Vec3::X * 100.0),
        |film| film.zone = Some(zone(-1.0)),
        |film| film.rig.recentre(Orbit::new(-3.0, PITCH)),
    ];
    for (case, setup) in setups.into_iter().enumerate() {
        let mut film = in_the_open(60.0);
        setup(&mut film);
        film.walk(Vec3::X * 5.0, if film.zone.is_some() { 1.0 } else { 0.2 });
        let before = film.angles();
        film.look = Vec2::new(1.0, -0.4);
        film.walk(Vec3::X * 5.0, 0.5);
        film.look = Vec2::ZERO;
        film.walk(Vec3::X * 5.0, 0.5);
        assert!((film.angles() - before).abs_diff_eq(Vec2::new(0.5, -0.2), 2e-3), "case {case}");
    }
}

#[test]
fn it_recentres_within_a_second() {
    for rate in RATES {
        let mut film = in_the_open(rate);
        film.rig.recentre(Orbit::new(3.0, -0.5));
        film.wait(1.0);
        film.assert_comfortable();
        assert!(film.angles().abs_diff_eq(Vec2::new(3.0, -0.5), 0.01));
    }
}

#[test]
fn a_zone_blends_in_and_out_in_its_time() {
    for (rate, yaw) in RATES.into_iter().flat_map(|rate| [FRAC_PI_2, -3.1].map(|yaw| (rate, yaw))) {
        let mut film = in_the_open(rate);
        film.zone = Some(zone(yaw));
        film.wait(0.4);
        assert_near(film.angles().x, 0.5 * yaw, 0.03);
        film.wait(0.45);
        assert!(film.angles().abs_diff_eq(Vec2::new(yaw, -0.1), 1e-3));
        assert_near(film.offset().length(), 9.0, 1e-3);
        film.zone = None;
        film.wait(0.85);
        assert!(film.angles().abs_diff_eq(Vec2::new(0.0, PITCH), 1e-3));
        assert_near(film.offset().length(), DISTANCE, 1e-3);
        film.assert_comfortable();
    }
}

#[test]
fn a_zones_view_comes_back_after_a_glance() {
    let mut film = in_the_open(60.0);
    (film.zone, film.look) = (Some(zone(1.0)), Vec2::X);
    film.wait(1.5);
    film.look = Vec2::ZERO;
    film.wait(3.0);
    assert_near(film.angles().x, 1.0, 0.01);
}

#[test]
fn a_zone_that_looks_straight_down_has_its_y_at_the_top_of_the_screen() {
    let mut film = in_the_open(60.0);
    let rotation = Quat::from_rotation_y(1.0) * Quat::from_rotation_x(-FRAC_PI_2);
    film.zone = Some(ZoneView { rotation, ..zone(0.0) });
    film.wait(1.0);
    assert_near(film.angles().x, 1.0, 1e-3);
}
