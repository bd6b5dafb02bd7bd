//! The mesh never crosses a face that is too steep, unless that is no higher than a step.

use super::*;
use crate::navigation::triangle::Triangle;

fn random_settings(rng: &mut fastrand::Rng) -> BakeSettings {
    BakeSettings {
        cell_size: [0.15, 0.25, 0.25, 0.5, 1.0][rng.usize(..5)],
        agent_radius: 0.2 + 0.6 * rng.f32(),
        max_climb: 0.1 + 0.4 * rng.f32(),
        max_slope: (25.0 + 35.0 * rng.f32()).to_radians(),
        ..SETTINGS
    }
}

#[test]
fn a_bank_that_is_steep_and_higher_than_a_step_is_not_crossed() {
    for (seed, frame) in frames(400).enumerate() {
        let mut rng = fastrand::Rng::with_seed(seed as u64);
        let settings = random_settings(&mut rng);
        let steep = settings.max_slope + 0.02;
        let angle = steep + (1.57 - steep) * rng.f32() * rng.f32();
        let height = settings.max_climb * (1.05 + 3.0 * rng.f32() * rng.f32());
        let run = height / libm::tanf(angle);
        let outline = [(0.0, 0.0), (run, height), (12.0, height), (12.0, 0.0)];
        let corners = outline.iter().flat_map(|&(x, y)| [vec3(x, y, -8.0), vec3(x, y, 8.0)]);
        let level = [ground(), collider(ConvexShape::hull(corners), Vec3::ZERO)];
        let placed = level.map(|it| LevelShape { transform: frame * it.transform, ..it });
        let up = Up::Along(frame.transform_vector3(Vec3::Y));
        let baked = together(mesh_of(&placed, settings, 1, |_| up));
        let [from, to] =
            [vec3(-4.0, 0.0, 0.0), vec3(8.0, height, 0.0)].map(|it| frame.transform_point3(it));
        let end = baked.surface.closest_reachable_point(from, to).unwrap();
        assert!(end.distance(to) > 2.0, "{angle} rad and {height} m, seed {seed}: {settings:?}");
    }
}

/// Faceted hills with every slope, as triangles that are counter-clockwise from above.
fn hills(rng: &mut fastrand::Rng) -> Vec<Triangle> {
    let spacing = 0.4 + 2.5 * rng.f32();
    let (side, roughness) = ((20.0 / spacing) as usize, spacing * (0.3 + 1.2 * rng.f32()));
    let (wave, phase) = (0.3 + 0.5 * rng.f32(), 6.0 * rng.f32());
    let smooth = rng.bool();
    let points: Vec<_> = (0..side * side)
        .map(|i| {
            let at =
                vec3((i % side) as f32, 0.0, (i / side) as f32) * spacing - vec3(10.0, 0.0, 10.0);
            let swell = libm::sinf(wave * at.x + phase) * libm::sinf(wave * at.z) * 1.4 / wave;
            at.with_y(if smooth {
                swell + 0.2 * roughness * rng.f32()
            } else {
                roughness * rng.f32()
            })
        })
        .collect();
    let squares = (0..side * (side - 1)).filter(|i| i % side != side - 1);
    let corners = squares.flat_map(|i| [[i, i + side, i + 1], [i + 1, i + side, i + side + 1]]);
    corners.filter_map(|corners| Triangle::new(corners.map(|i| points[i]))).collect()
}

/// Returns the ground under or over `point`, and its face's normal.
fn ground_at(faces: &[Triangle], point: Vec3) -> Option<(Vec3, Vec3)> {
    faces.iter().find_map(|face| Some((face.line_hit(point, Vec3::Y)?, face.normal)))
}

/// Follows the fall line up or down while the ground `is_steep`, and returns the height of that.
fn steep_height(
    faces: &[Triangle],
    start: Vec3,
    sign: f32,
    is_steep: impl Fn(Vec3) -> bool,
) -> f32 {
    let (mut reached, mut ahead) = (start, start);
    for _ in 0..400 {
        let next = ground_at(faces, ahead).filter(|it| sign * (it.0.y - reached.y) > -1e-4);
        let Some((ground, normal)) = next.filter(|it| is_steep(it.1)) else { break };
        (reached, ahead) = (ground, ground - normal.with_y(0.0).normalize() * (0.005 * sign));
    }
    (reached.y - start.y).abs()
}

/// The mesh's straight edges may overlap the rim of such a face, by up to half of `cell_size`.
#[test]
fn on_hills_a_steep_face_under_the_mesh_is_no_higher_than_a_step() {
    let mut area = 0.0;
    for seed in 0..120 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (settings, faces) = (random_settings(&mut rng), hills(&mut rng));
        let clockwise = faces.iter().map(|it| it.corners).map(|[a, b, c]| [a, c, b]);
        let level = [collider(Shape::mesh(clockwise, false), Vec3::ZERO)];
        let baked = together(mesh_of(&level, settings, 1, flat));
        area += baked.area();
        let is_steep = |normal: Vec3| normal.y < libm::cosf(settings.max_slope + 0.01);
        let is_cliff = |point: Vec3| {
            ground_at(&faces, point).filter(|it| is_steep(it.1)).is_some_and(|(ground, _)| {
                let [up, down] = [1.0, -1.0].map(|way| steep_height(&faces, ground, way, is_steep));
                up + down > 1.05 * settings.max_climb
            })
        };
        for point in baked.points().filter(|&point| is_cliff(point)) {
            let mut around = (0..64).map(|i| {
                let distance = settings.cell_size * (1 + i / 16) as f32 / 8.0;
                point
                    + Quat::from_rotation_y(i as f32 * std::f32::consts::FRAC_PI_8)
                        * Vec3::X
                        * distance
            });
            assert!(!around.all(is_cliff), "{point} with seed {seed}: {settings:?}");
        }
    }
    assert!(area > 19_000.0, "only {area} m² are walkable");
}
