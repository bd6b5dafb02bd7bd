//! Fields against a brute-force nearest point, the index against a list, and the blend's rules.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Mat3A, Quat, Vec3};

use super::*;

fn within(rng: &mut Rng, half: f32) -> Vec3 {
    (Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0) * half
}

fn somewhere(rng: &mut Rng, scale: Vec3) -> Placement {
    let turn = Mat3A::from_quat(Quat::from_scaled_axis(within(rng, 3.0)));
    Placement::new(turn * Mat3A::from_diagonal(scale), within(rng, 3.0)).unwrap()
}

fn part(shape: Shape) -> Part {
    Part { shape, placement: Placement::default() }
}

fn zone(field: Field, volume: Part) -> Zone {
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
    let of = |shape: Shape| Field::Shapes(vec![part(shape)]);
    let size = Vec3::new(2.0, 4.0, 3.0);
    let can = [((0.0, -2.0), (1.5, -2.0)), ((1.5, -2.0), (1.5, 2.0)), ((1.5, 2.0), (0.0, 2.0))];
    let wire = CORNERS.windows(2).flat_map(|ends| cloud(|u, _| ends[0].lerp(ends[1], u)));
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
            of(Shape::Cylinder { radius: 1.5, height: 4.0 }),
            true,
            can.into_iter().flat_map(|(from, to)| lathe(from, to)).collect(),
        ),
        (of(Shape::wire(&CORNERS).unwrap()), false, wire.collect()),
        (of(Shape::hull(&CORNERS).unwrap()), true, triangles(&tetrahedron())),
        (of(Shape::triangles(open).unwrap()), false, triangles(open)),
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
            let away = field.away(point);
            assert!((away.distance.abs() - gap(point)).abs() < COARSENESS, "{field:?} {point}");
            assert!(gap(point - away.direction * away.distance) < COARSENESS, "{field:?} {point}");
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
            let here = field.away(point);
            let there = field.away(point + within(&mut rng, 1.0).normalize() * STEP);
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
            Shape::Sphere { radius: 6.0 },
            Shape::Box { size: Vec3::new(8.0, 12.0, 10.0) },
            Shape::Capsule { radius: 4.0, height: 14.0 },
            Shape::Cylinder { radius: 5.0, height: 9.0 },
        ] {
            let volume = Part { shape, placement: somewhere(&mut rng, Vec3::ONE) };
            let zone = zone(field.clone(), volume.clone());
            let extremes = (0..3000).filter_map(|_| volume.support(within(&mut rng, 1.0)));
            let farthest = extremes.map(|point| field.away(point).distance).fold(0.0, f32::max);
            let tolerance = if convex { 0.01 } else { 0.05 };
            assert!((zone.reach() / farthest - 1.0).abs() < tolerance, "{field:?} {volume:?}");
        }
    }
}

#[test]
fn a_stretched_point_field_is_square_to_the_stretched_ball() {
    let mut rng = Rng::with_seed(4);
    let mut zone = zone(Field::Point, part(Shape::Sphere { radius: 2.0 }));
    for _ in 0..100 {
        zone.placement = somewhere(&mut rng, Vec3::new(1.0, -3.0, 0.5));
        let on_ball = within(&mut rng, 1.0).normalize();
        let answer = zone.answer(zone.placement.outer_point(on_ball));
        let tangent = zone.placement.outer_vector(on_ball.any_orthonormal_vector());
        assert!(answer.up.dot(tangent).abs() < 1e-4);
        assert!(answer.up.dot(zone.placement.outer_vector(on_ball)) > 0.0);
        assert!((answer.weight - 0.5).abs() < 1e-4);
    }
}

#[test]
fn a_closed_mesh_holds_what_its_hull_does() {
    let mut rng = Rng::with_seed(5);
    let mesh = part(Shape::triangles(&tetrahedron()).unwrap());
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
fn no_size_or_position_gives_an_answer_that_is_not_finite() {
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
            Shape::Sphere { radius: 0.0 },
            Shape::Sphere { radius: 20.0 },
            Shape::HalfSpace { normal: Vec3::Y, distance: 0.0 },
        ] {
            let mut zone = zone(field.clone(), part(shape));
            for falloff in [Falloff::Linear, Falloff::InverseSquare, Falloff::Centrifugal] {
                zone.tuning.falloff = falloff;
                for point in sizes.into_iter().flat_map(|size| Vec3::AXES.map(|a| a * size)) {
                    let Answer { up, weight, pull, .. } = zone.answer(point);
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
        assert!(Shape::hull(points).is_none_or(|hull| !part(hull).contains(Vec3::splat(0.3))));
    }
}

#[test]
fn the_index_finds_what_a_list_would_and_little_else() {
    let mut rng = Rng::with_seed(6);
    let mut index = Index::default();
    let mut list: Vec<(usize, Slot, Bounds)> = Vec::new();
    for step in 0..6000 {
        let bounds = match rng.u8(..100) {
            0 => Bounds::EMPTY,
            1 => Bounds::ENDLESS,
            _ => Bounds::around(within(&mut rng, 60.0), within(&mut rng, 15.0).abs()),
        };
        let chosen = rng.usize(..list.len().max(1));
        // It grows, and then shrinks to nothing.
        let growth = if step < 2500 { 4 } else { 1 };
        match rng.u8(..8) {
            roll if roll < growth || list.is_empty() => {
                list.push((step, index.insert(step, bounds), bounds));
            }
            5.. => index.remove(list.swap_remove(chosen).1),
            _ => {
                list[chosen].2 = bounds;
                index.place(list[chosen].1, bounds);
            }
        }
        let point = within(&mut rng, 60.0);
        let mut found = Vec::new();
        index.near(point, |item| found.push(*item));
        for (item, _, bounds) in &list {
            let times = found.iter().filter(|other| *other == item).count();
            let [must, may] = [0.99, 3.01].map(|by| usize::from(bounds.grown(by).contains(point)));
            assert!((must..=may).contains(&times), "step {step}");
        }
        assert_eq!(index.is_empty(), list.is_empty());
    }
}

fn voice(id: u32, up: Vec3, weight: f32) -> ZoneSample {
    let answer = Answer { up, weight, pull: id as f32, curve_failed: false };
    ZoneSample { id: NodeId(id), priority: 0, answer, style: 0, carrying: None }
}

#[test]
fn the_order_of_zones_changes_no_bit() {
    let mut rng = Rng::with_seed(7);
    for round in 0..200 {
        let weight = |rng: &mut Rng| if round % 4 < 2 { rng.f32() } else { 1.0 };
        let mut voices: Vec<_> = (0..6)
            .map(|id| voice(id, within(&mut rng, 1.0).normalize(), weight(&mut rng)))
            .collect();
        let first = blend(&mut voices, round % 2 == 0, None);
        rng.shuffle(&mut voices);
        assert_eq!(blend(&mut voices, round % 2 == 0, None), first);
    }
}

#[test]
fn a_near_tie_keeps_the_dominant_zone() {
    let winner = |weight| {
        let mut voices = [voice(1, Vec3::X, 1.0), voice(2, Vec3::Y, weight)];
        blend(&mut voices, true, Some(NodeId(1))).up
    };
    assert_eq!(winner(1.01), Some(Vec3::X));
    assert_eq!(winner(1.1), Some(Vec3::Y));
}

#[test]
fn a_lone_zone_has_one_signature_on_the_floor_and_in_the_air() {
    let signature = |count: u32, on_floor| {
        let mut voices: Vec<_> =
            (1..=count).map(|id| voice(id, Vec3::Y, 1.0 / id as f32)).collect();
        blend(&mut voices, on_floor, None).signature
    };
    assert_eq!(signature(1, true), signature(1, false));
    assert_eq!(signature(1, true), signature(2, true));
    assert_ne!(signature(1, false), signature(2, false));
}

#[test]
fn a_surface_zone_counts_only_when_it_is_the_strongest() {
    let with =
        |weight| blend(&mut [voice(1, Vec3::ZERO, weight), voice(2, Vec3::X, 1.0)], false, None);
    let (strong, weak) = (with(2.0), with(0.5));
    assert_eq!((strong.surface, strong.up, strong.pull), (true, None, Some(1.0)));
    assert_eq!((weak.surface, weak.up, weak.pull), (false, Some(Vec3::X), Some(2.0)));
}

#[test]
fn arrows_stay_in_the_volume_and_point_down() {
    let zone = zone(Field::Point, part(Shape::Sphere { radius: 10.0 }));
    let lines = zone.arrows(|point| zone.answer(point).up);
    assert!(lines.len() > 100 && lines.iter().flatten().all(|point| point.length() < 10.0));
    assert!(lines.iter().step_by(5).all(|[tail, tip]| tip.length() < tail.length()));
}
