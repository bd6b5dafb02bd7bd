//! Seeded walks through cluttered levels, with the stick turning the view now and then.

use std::f32::consts::TAU;

use glam::{Quat, Vec2, Vec3};

use super::film::{Film, RATES};
use crate::geometry::ConvexShape;

fn walk(seed: u64) -> Film {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut film = Film::new(RATES[seed as usize % RATES.len()]);
    film.scene.ground();
    for _ in 0..24 {
        let half_size = match random.u8(..4) {
            0 => Vec3::new(0.12, 3.0, 0.12),
            1 => Vec3::new(0.2 + random.f32() * 0.5, 3.0, 0.2 + random.f32() * 0.5),
            2 => Vec3::new(0.1, 0.5 + random.f32() * 2.5, 1.0 + random.f32() * 2.0),
            _ => Vec3::new(1.0 + random.f32() * 2.0, 0.15, 1.0 + random.f32() * 2.0),
        };
        let is_roof = half_size.y < 0.2;
        let height = if is_roof { 2.2 + random.f32() * 1.5 } else { half_size.y };
        let spot = Vec2::from_angle(random.f32() * TAU) * (3.6 + random.f32() * 9.0);
        let rotation = Quat::from_rotation_y(random.f32() * TAU);
        film.scene.solid(
            &ConvexShape::Box { half_size },
            Vec3::new(spot.x, height, spot.y),
            rotation,
        );
    }
    film.start(Vec3::ZERO);
    for _ in 0..20 {
        let way = Vec2::from_angle(random.f32() * TAU);
        let home = -film.scene.feet().with_y(0.0) / 12.0;
        let speed = [0.0, 2.5, 5.0, 5.0, 8.0][random.usize(..5)];
        film.look = Vec2::X * if random.u8(..3) == 0 { random.f32() * 6.0 - 3.0 } else { 0.0 };
        film.walk((Vec3::new(way.x, 0.0, way.y) + home).normalize() * speed, 0.3 + random.f32());
    }
    film
}

#[test]
fn every_walk_is_comfortable_and_the_camera_comes_to_rest_after_it() {
    for seed in 0..120 {
        println!("seed {seed}");
        let mut film = walk(seed);
        film.look = Vec2::ZERO;
        film.wait(5.0);
        film.assert_comfortable();
        let start = film.camera.origin;
        for _ in 0..10 {
            film.wait(0.1);
            assert!(film.camera.origin.distance(start) < 0.01);
        }
    }
}
