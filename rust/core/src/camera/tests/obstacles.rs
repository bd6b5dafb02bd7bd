//! How the camera gives way to walls, ceilings and posts.

use glam::{Vec2, Vec3};

use super::film::{DISTANCE, Film, PITCH, RATES};
use crate::geometry::ConvexShape;
use crate::mover::tests::scene::assert_near;

const RUN: f32 = 5.0;

fn on_the_ground(rate: f32, build: impl Fn(&mut Film)) -> Film {
    let mut film = Film::new(rate);
    film.scene.ground();
    build(&mut film);
    film.start(Vec3::ZERO);
    film
}

fn post(film: &mut Film, x: f32, z: f32, width: f32) {
    let half = 0.5 * width;
    film.scene.block([x - half, 0.0, z - half], [x + half, 6.0, z + half]);
}

fn doorway(film: &mut Film) {
    film.scene.block([-12.0, 0.0, -4.2], [-0.6, 6.0, -4.0]);
    film.scene.block([0.6, 0.0, -4.2], [12.0, 6.0, -4.0]);
    film.scene.block([-0.6, 2.1, -4.2], [0.6, 6.0, -4.0]);
}

#[test]
fn it_ducks_through_a_tunnel_and_comes_up_again() {
    for rate in RATES {
        let mut film = Film::of(&ConvexShape::capsule(0.4, 1.08), rate);
        film.scene.ground();
        film.scene.block([-2.0, 1.15, -6.0], [2.0, 1.75, -2.0]);
        film.start(Vec3::ZERO);
        film.walk(Vec3::NEG_Z * 2.5, 6.5);
        film.assert_comfortable();
        assert!(film.figures.came_in < 1.0, "{:?}", film.figures);
        assert_near(film.angles().y, PITCH, 0.01);
    }
}

#[test]
fn it_ducks_through_a_door() {
    for rate in RATES {
        let mut film = on_the_ground(rate, doorway);
        film.walk(Vec3::NEG_Z * RUN, 3.0);
        film.assert_comfortable();
        assert!(film.figures.came_in < 1.0, "{:?}", film.figures);
    }
}

#[test]
fn it_follows_a_sharp_turn_just_inside_a_door() {
    for (rate, depth) in
        RATES.into_iter().flat_map(|rate| [4.7, 5.5, 7.0].map(|depth| (rate, depth)))
    {
        let mut film = on_the_ground(rate, doorway);
        film.walk(Vec3::NEG_Z * RUN, depth / RUN);
        film.walk(Vec3::X * RUN, 1.5);
        film.assert_comfortable();
        assert!(film.offset().z < depth - 4.2);
    }
}

#[test]
fn it_eases_in_before_a_corner_hides_the_character() {
    for rate in RATES {
        let mut film =
            on_the_ground(rate, |film| _ = film.scene.block([4.0, 0.0, 2.0], [20.0, 6.0, 8.0]));
        film.walk(Vec3::X * RUN, 2.0);
        film.assert_comfortable();
        assert!(film.figures.dolly < 13.0 && film.figures.hidden == 0.0, "{:?}", film.figures);
    }
}

#[test]
fn it_lets_a_post_or_a_trunk_pass() {
    for (rate, width) in
        RATES.into_iter().flat_map(|rate| [0.1, 0.5, 1.0].map(|width| (rate, width)))
    {
        let mut film = on_the_ground(rate, |film| post(film, 4.0, 2.5, width));
        film.walk(Vec3::X * RUN, 2.0);
        film.assert_comfortable();
        assert!(film.figures.came_in < 0.01, "{width} m at {rate} Hz: {:?}", film.figures);
    }
}

#[test]
fn it_slides_aside_when_the_character_stops_behind_a_post() {
    for (rate, width) in RATES.into_iter().flat_map(|rate| [0.25, 0.8].map(|width| (rate, width))) {
        let mut film = on_the_ground(rate, |film| post(film, 5.0, 2.5, width));
        film.walk(Vec3::X * RUN, 1.0);
        film.wait(2.0);
        film.assert_comfortable();
        assert!(film.figures.came_in < 0.01, "{width} m at {rate} Hz: {:?}", film.figures);
        assert_near(film.angles().x, 0.0, 1e-4);
        film.walk(Vec3::X * RUN, 2.5);
        assert_near(film.offset().x, 0.0, 0.01);
    }
}

#[test]
fn it_goes_round_a_post_that_is_on_its_own_path() {
    for (rate, z) in RATES.into_iter().flat_map(|rate| [4.3, 4.5, 4.7, 4.9].map(|z| (rate, z))) {
        let mut film = on_the_ground(rate, |film| post(film, 4.0, z, 0.25));
        film.walk(Vec3::X * RUN, 2.0);
        film.assert_comfortable();
        assert!(film.figures.came_in < 1.5, "{z} m at {rate} Hz: {:?}", film.figures);
    }
}

#[test]
fn it_is_out_of_the_head_soon_after_there_is_room() {
    for rate in RATES {
        let mut film =
            on_the_ground(rate, |film| _ = film.scene.block([-8.0, 0.0, 7.0], [8.0, 6.0, 8.0]));
        film.walk(Vec3::Z * RUN, 2.5);
        assert!(film.offset().length() > 0.35, "it is in the helmet: {}", film.offset());
        film.walk(Vec3::NEG_Z * RUN, 0.4);
        assert!(film.offset().length() > 1.0);
        film.walk(Vec3::NEG_Z * RUN, 3.0);
        film.assert_comfortable();
        assert_near(film.offset().length(), DISTANCE, 0.01);
    }
}

#[test]
fn the_stick_can_swing_it_into_a_wall_with_no_pop() {
    for rate in RATES {
        let mut film =
            on_the_ground(rate, |film| _ = film.scene.block([1.0, 0.0, -8.0], [3.0, 6.0, 1.5]));
        film.look = Vec2::X * 3.0;
        film.wait(4.0);
        film.assert_comfortable();
    }
}

#[test]
fn it_keeps_the_pitch_that_the_player_chooses_under_a_ceiling() {
    let mut film =
        on_the_ground(60.0, |film| _ = film.scene.block([-9.0, 2.4, -9.0], [9.0, 3.0, 9.0]));
    let ducked = film.angles().y;
    assert!(ducked > 0.6 * PITCH);
    film.look = Vec2::NEG_Y;
    film.wait(0.5);
    film.look = Vec2::ZERO;
    film.wait(3.0);
    assert_near(film.angles().y, ducked - 0.5, 1e-3);
    assert_eq!(film.figures.inside, 0);
}

#[test]
fn a_wall_at_the_shoulder_leaves_it_its_distance() {
    let mut film = on_the_ground(60.0, |film| {
        film.scene.block([0.45, 0.0, -20.0], [2.0, 6.0, -3.0]);
        (film.framing.distance, film.framing.shoulder_offset) = (2.5, Vec2::X * 0.6);
    });
    film.walk(Vec3::NEG_Z * RUN, 3.0);
    film.assert_comfortable();
    assert_near(film.offset().length(), 2.5, 0.03);
}
