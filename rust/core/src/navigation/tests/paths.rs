//! Pulling a corridor taut, and steering along the result.

use std::collections::VecDeque;

use super::*;

/// The middles of the edges on the way with the fewest polygons, which is seldom the shortest way.
fn edge_centred_path(surface: &Surface, from: Vec3, to: Vec3) -> Vec<Vec3> {
    let [(first, from), (last, to)] = [from, to].map(|point| surface.locate(point, 1.0).unwrap());
    let mut exits = std::collections::HashMap::from([(last, None)]);
    let mut queue = VecDeque::from([last]);
    while let Some(polygon) = queue.pop_front() {
        for twin in surface.edges_of(polygon).filter_map(|edge| surface.edges[edge].twin) {
            exits.entry(surface.edges[twin].polygon).or_insert_with(|| {
                queue.push_back(surface.edges[twin].polygon);
                Some((surface.edges[twin], polygon))
            });
        }
    }
    let steps = std::iter::successors(exits[&first], |(_, polygon)| exits[polygon]);
    let middles = steps.map(|(edge, _)| edge.left.midpoint(edge.right));
    std::iter::once(from).chain(middles).chain([to]).collect()
}

fn route(baked: &Baked, from: Vec3, to: Vec3) -> Route {
    let points = edge_centred_path(&baked.surface, from, to);
    let route = Route::new(pull_taut(&baked.surface, &points)).unwrap();
    for [a, b] in route.waypoints().array_windows() {
        let middle = a.position.midpoint(b.position);
        assert!(baked.surface.closest_point(middle, 0.03).is_some(), "{middle} is off the mesh");
    }
    route
}

#[test]
fn paths_on_a_planet_are_great_circles() {
    let baked = bake(&[ball(Vec3::ZERO, 15.0)], Affine3A::IDENTITY, radial);
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let [from, to] =
            [(); 2].map(|()| (vec3(rng.f32(), rng.f32(), rng.f32()) - 0.5).normalize());
        let length = route(&baked, from * 15.0, to * 15.0).length();
        let great_circle = 15.0 * crate::math::angle(from, to);
        assert!(length < 1.02 * great_circle + 0.05, "{length} against {great_circle}");
    }
}

#[test]
fn a_path_bends_only_at_the_corners_of_a_wall() {
    for frame in frames(6) {
        let baked = bake(&[ground(), block([-0.5, 0.0, -8.0], [0.5, 3.0, 4.0])], frame, flat);
        let length = route(&baked, vec3(-5.0, 0.0, 0.0), vec3(5.0, 0.0, 0.0)).length();
        assert!((13.5..14.3).contains(&length), "{length} in {frame}");
    }
}

#[test]
fn a_path_over_a_cube_is_straight_once_unfolded() {
    let baked = bake(&[block([-4.0; 3], [4.0; 3])], Affine3A::IDENTITY, any_face);
    let length = route(&baked, vec3(1.0, 4.0, -2.0), vec3(4.0, 1.0, 2.0)).length();
    assert!((length - libm::hypotf(6.1, 4.0)).abs() < 0.2, "{length}");
}

#[test]
fn steering_leads_to_the_end_and_stops_there() {
    let baked =
        bake(&[ground(), block([-0.5, 0.0, -8.0], [0.5, 3.0, 4.0])], Affine3A::IDENTITY, flat);
    let (mut feet, end) = (vec3(-5.0, 0.0, 0.0), vec3(5.0, 0.0, 0.0));
    let mut route = route(&baked, feet, end);
    let steps = (0..400).position(|_| {
        let steering = route.steer(feet, Vec3::Y);
        feet += steering.direction * 0.05;
        assert!(steering.deviation < 0.3);
        steering.at_end
    });
    assert!(steps.is_some_and(|steps| steps < 290) && feet.distance(end) < 0.1, "{steps:?} {feet}");
}
