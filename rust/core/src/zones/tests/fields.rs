//! Fields and volumes, against a brute-force nearest point.

use std::f32::consts::TAU;

use glam::{Mat3A, Quat};

use super::*;

fn somewhere(rng: &mut Rng, scale: Vec3) -> Placement {
    let turn = Mat3A::from_quat(Quat::from_scaled_axis(within(rng, 3.0)));
    Placement::new(turn * Mat3A::from_diagonal(scale), within(rng, 3.0)).unwrap()
}

fn part(shape: impl Into<Shape<'static>>) -> PlacedShape {
    PlacedShape { shape: shape.into(), placement: Placement::default() }
}

fn mesh(corners: &[Vec3]) -> Shape<'static> {
    Shape::mesh(corners.as_chunks().0.to_vec(), false)
}

fn zone(field: Field, volume: PlacedShape) -> Zone {
    let mut zone = Zone::default();
    zone.set_field(field);
    zone.set_volume(vec![volume]);
    zone
}

/// Points all over a surface that is given for u and v from 0 to 1.
fn cloud(surface: impl Fn(f32, f32) -> Vec3) -> Vec<Vec3> {
    const N: usize = 160;
    (0..=N)
        .flat_map(|u| (0..=N).map(move |v| [u, v].map(|i| i as f32 / N as f32)))
        .map(|[u, v]| surface(u, v))
        .collect()
}

/// The surface made by turning the line between two (radius, height) points about Y.
fn lathe(from: (f32, f32), to: (f32, f32)) -> Vec<Vec3> {
    let [from, to] = [from, to].map(|(radius, y)| Vec3::new(radius, y, 0.0));
    cloud(|u, v| Quat::from_rotation_y(u * TAU) * from.lerp(to, v))
}

fn triangles(corners: &[Vec3]) -> Vec<Vec3> {
    corners.chunks(3).flat_map(|t| cloud(|u, v| t[0].lerp(t[1], u).lerp(t[2], v))).collect()
}

fn box_skin(half: Vec3) -> Vec<Vec3> {
    let face = |axis: usize, side: f32| {
        let along = move |i: usize| Vec3::AXES[(axis + i) % 3] * half;
        cloud(move |u, v| along(0) * side + along(1) * (2.0 * u - 1.0) + along(2) * (2.0 * v - 1.0))
    };
    (0..3).flat_map(|axis| [face(axis, 1.0), face(axis, -1.0)].concat()).collect()
}

const CORNERS: [Vec3; 4] = [
    Vec3::new(2.0, -1.0, 0.0),
    Vec3::new(-1.0, -1.0, 2.0),
    Vec3::new(-1.0, -1.0, -2.0),
    Vec3::new(0.0, 3.0, 0.0),
];

fn tetrahedron() -> [Vec3; 12] {
    [0, 1, 2, 0, 1, 3, 1, 2, 3, 2, 0, 3].map(|i| CORNERS[i])
}

/// Each field, whether its core is convex, and points all over that core's surface.
fn fields() -> Vec<(Field, bool, Vec<Vec3>)> {
    let of = |shape: Shape<'static>| Field::Shapes(vec![part(shape)]);
    let size = Vec3::new(2.0, 4.0, 3.0);
    let can = [((0.0, -2.0), (1.5, -2.0)), ((1.5, -2.0), (1.5, 2.0)), ((1.5, 2.0), (0.0, 2.0))];
    let polyline = CORNERS.windows(2).flat_map(|ends| cloud(|u, _| ends[0].lerp(ends[1], u)));
    let open = &tetrahedron()[..9];
    vec![
        (Field::Point, true, vec![Vec3::ZERO]),
        (Field::Segment { height: 4.0 }, true, lathe((0.0, -2.0), (0.0, 2.0))),
        (Field::Box { size }, true, box_skin(size / 2.0)),
        (Field::Disc { radius: 2.0 }, true, lathe((0.0, 0.0), (2.0, 0.0))),
        (Field::Ring { radius: 2.0 }, false, lathe((2.0, 0.0), (2.0, 0.0))),
        (
            Field::Cone { radius: 2.0, height: 5.0 },
            true,
            [lathe((0.0, -2.5), (2.0, -2.5)), lathe((2.0, -2.5), (0.0, 2.5))].concat(),
        ),
        (
            of(ConvexShape::cylinder(1.5, 4.0).into()),
            true,
            can.into_iter().flat_map(|(from, to)| lathe(from, to)).collect(),
        ),
        (of(Shape::polyline(CORNERS).unwrap()), false, polyline.collect()),
        (of(ConvexShape::hull(CORNERS).into()), true, triangles(&tetrahedron())),
        (of(mesh(open)), false, triangles(open)),
    ]
}

#[test]
fn every_field_leads_to_the_nearest_point_of_its_core() {
    /// The widest gap between the points of a cloud.
    const COARSENESS: f32 = 0.05;
    let mut rng = Rng::with_seed(1);
    for (field, _, core) in fields() {
        let gap = |point: Vec3| core.iter().map(|p| p.distance(point)).fold(f32::MAX, f32::min);
        for i in 0..60 {
            let point = within(&mut rng, if i % 2 == 0 { 6.0 } else { 1.5 });
            let separation = field.separation(point);
            assert!(
                (separation.distance.abs() - gap(point)).abs() < COARSENESS,
                "{field:?} {point}"
            );
            assert!(
                gap(point - separation.direction * separation.distance) < COARSENESS,
                "{field:?} {point}"
            );
        }
    }
}

#[test]
fn up_turns_no_faster_round_a_convex_core_than_round_a_point() {
    const STEP: f32 = 0.01;
    let mut rng = Rng::with_seed(2);
    for (field, ..) in fields().into_iter().filter(|(_, convex, _)| *convex) {
        for _ in 0..20_000 {
            let point = within(&mut rng, 4.0);
            let here = field.separation(point);
            let there = field.separation(point + within(&mut rng, 1.0).normalize() * STEP);
            let least = here.distance.min(there.distance);
            let turn = here.direction.distance(there.direction);
            assert!(least < 0.1 || turn < 1.05 * STEP / least, "{field:?} {point}");
        }
    }
}

#[test]
fn the_reach_is_the_farthest_point_of_the_volume() {
    let mut rng = Rng::with_seed(3);
    for (field, convex, _) in fields() {
        for shape in [
            ConvexShape::sphere(6.0),
            ConvexShape::cuboid(Vec3::new(8.0, 12.0, 10.0)),
            ConvexShape::capsule(4.0, 14.0),
            ConvexShape::cylinder(5.0, 9.0),
        ] {
            let volume = PlacedShape { placement: somewhere(&mut rng, Vec3::ONE), ..part(shape) };
            let zone = zone(field.clone(), volume.clone());
            let extremes = (0..3000).filter_map(|_| volume.furthest_point(within(&mut rng, 1.0)));
            let farthest =
                extremes.map(|point| field.separation(point).distance).fold(0.0, f32::max);
            let tolerance = if convex { 0.01 } else { 0.05 };
            assert!((zone.reach() / farthest - 1.0).abs() < tolerance, "{field:?} {volume:?}");
        }
    }
}

#[test]
fn a_stretched_point_field_is_perpendicular_to_the_stretched_ball() {
    let mut rng = Rng::with_seed(4);
    let mut zone = zone(Field::Point, part(ConvexShape::sphere(2.0)));
    for _ in 0..100 {
        zone.placement = somewhere(&mut rng, Vec3::new(1.0, -3.0, 0.5));
        let on_ball = within(&mut rng, 1.0).normalize();
        let sample = zone.sample(zone.placement.point_to_parent(on_ball));
        let tangent = zone.placement.vector_to_parent(on_ball.any_orthonormal_vector());
        assert!(sample.up.dot(tangent).abs() < 1e-4);
        assert!(sample.up.dot(zone.placement.vector_to_parent(on_ball)) > 0.0);
        assert!((sample.weight - 0.5).abs() < 1e-4);
    }
}

#[test]
fn a_closed_mesh_holds_what_its_hull_does() {
    let mut rng = Rng::with_seed(5);
    let mesh = part(mesh(&tetrahedron()));
    let middle = CORNERS.iter().sum::<Vec3>() / 4.0;
    for _ in 0..20_000 {
        let point = within(&mut rng, 2.0);
        let inside = tetrahedron().chunks(3).all(|t| {
            let normal = (t[1] - t[0]).cross(t[2] - t[0]);
            normal.dot(point - t[0]) * normal.dot(middle - t[0]) > 0.0
        });
        assert_eq!(mesh.contains(point), inside, "{point}");
    }
}

#[test]
fn no_size_or_position_gives_a_sample_that_is_not_finite() {
    let flat = [
        Field::Segment { height: 0.0 },
        Field::Box { size: Vec3::ZERO },
        Field::Disc { radius: 0.0 },
        Field::Ring { radius: 0.0 },
        Field::Cone { radius: 0.0, height: 0.0 },
        Field::Cone { radius: 1.0, height: 0.0 },
        Field::Directional,
    ];
    let sizes = [0.0, 1e-30, 1.0, 2.0, 1e11, 1e30, f32::INFINITY, f32::NAN];
    for field in flat.into_iter().chain(fields().into_iter().map(|(field, ..)| field)) {
        for shape in [
            ConvexShape::sphere(0.0).into(),
            ConvexShape::sphere(20.0).into(),
            Shape::HalfSpace { normal: Vec3::Y, offset: 0.0 },
        ] {
            let mut zone = zone(field.clone(), part(shape));
            for falloff in [Falloff::Linear, Falloff::InverseSquare, Falloff::Centrifugal] {
                zone.settings.falloff = falloff;
                for point in sizes.into_iter().flat_map(|size| Vec3::AXES.map(|a| a * size)) {
                    let FieldSample { up, weight, pull, .. } = zone.sample(point);
                    assert!(weight == 0.0 || up.is_normalized(), "{field:?} {point}");
                    assert!(weight.is_finite() && pull.is_finite(), "{field:?} {point}");
                }
            }
        }
    }
}

#[test]
fn points_with_no_volume_make_no_hull_that_holds_anything() {
    let line = [Vec3::ZERO, Vec3::X, Vec3::X * 2.0, Vec3::X * 3.0];
    let square = [Vec3::ZERO, Vec3::X, Vec3::Z, Vec3::X + Vec3::Z];
    for points in [&[][..], &[Vec3::ONE; 5], &[Vec3::NAN; 5], &line, &square] {
        assert!(!part(ConvexShape::hull(points.to_vec())).contains(Vec3::splat(0.3)));
    }
}

#[test]
fn arrows_stay_in_the_volume_and_point_down() {
    let zone = zone(Field::Point, part(ConvexShape::sphere(10.0)));
    let lines = zone.arrows(|point| zone.sample(point).up);
    assert!(lines.len() > 100 && lines.iter().flatten().all(|point| point.length() < 10.0));
    assert!(lines.iter().step_by(5).all(|[tail, tip]| tip.length() < tail.length()));
}

#[test]
fn an_areas_gravity_matches_a_point_or_directional_zones() {
    let mut rng = Rng::with_seed(24);
    for i in 0..200 {
        let mut zone = Zone::default();
        zone.set_field(if rng.bool() { Field::Point } else { Field::Directional });
        let is_square = *zone.field() == Field::Point && rng.bool();
        zone.settings.falloff = if is_square { Falloff::InverseSquare } else { Falloff::None };
        (zone.settings.inverted, zone.settings.reach) = (rng.bool(), Some(1e3));
        let turn = glam::Mat3A::from_quat(glam::Quat::from_scaled_axis(within(&mut rng, 2.0)));
        zone.placement = Placement::new(turn * (0.5 + rng.f32()), within(&mut rng, 9.0)).unwrap();
        let offset = within(&mut rng, 1.0).normalize() * (5.0 + 20.0 * rng.f32());
        let sample = zone.sample(zone.placement.origin() + offset);
        let area = zone.area_gravity().unwrap().at(offset);
        assert!(area.distance(-sample.up * sample.pull) < 1e-4 * sample.pull, "case {i}");
    }
}
