//! Searching a map, and steering along the result.

use std::rc::Rc;

use super::*;
use crate::math::Pose;
use crate::navigation::map::Quest;
use crate::navigation::route::Gait;

pub const TERMS: Terms = Terms { layers: 1, enter_cost: 0.0, travel_cost: 1.0 };
pub const JOINING: Joining = Joining { merge_distance: 0.025, gap: 0.25, link_radius: 1.0 };

pub fn piece(key: u64, surface: Surface, at: Vec3) -> Piece {
    let pose = Pose { origin: at, ..Pose::default() };
    Piece { key, surface: Rc::new(surface), pose, terms: TERMS, bridges_gaps: true }
}

pub fn atlas(pieces: Vec<Piece>, links: Vec<Link>) -> Atlas {
    let mut atlas = Atlas::default();
    atlas.update(pieces, links, JOINING);
    atlas
}

/// A square of two triangles, from the origin.
fn tile(key: u64, side: f32, at: Vec3) -> Piece {
    let [a, b, c, d] = [Vec3::ZERO, Vec3::Z, Vec3::X + Vec3::Z, Vec3::X].map(|it| it * side);
    piece(key, Surface::new([vec![a, b, c], vec![a, c, d]]), at)
}

fn search(atlas: &Atlas, from: Vec3, goal: Vec3, refused: &[LinkWay]) -> Route {
    let chart = Chart::new(atlas, None, 1);
    let stops = chart.search(&Quest { from, goal, limits: Limits::default(), refused });
    Route::new(chart.waypoints(&stops)).unwrap()
}

fn atlas_of(baked: Baked) -> Atlas {
    atlas(vec![piece(1, baked.surface, Vec3::ZERO)], Vec::new())
}

fn route(atlas: &Atlas, from: Vec3, to: Vec3) -> Route {
    let route = search(atlas, from, to, &[]);
    for [a, b] in route.ahead().array_windows() {
        let middle = a.position.midpoint(b.position);
        let nearest = Chart::new(atlas, None, 1).nearest(middle, 0.03);
        assert!(nearest.is_some(), "{middle} is off the mesh");
    }
    route
}

#[test]
fn paths_on_a_planet_are_great_circles() {
    let atlas = atlas_of(bake(&[ball(Vec3::ZERO, 15.0)], Affine3A::IDENTITY, radial));
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let [from, to] =
            [(); 2].map(|()| (vec3(rng.f32(), rng.f32(), rng.f32()) - 0.5).normalize());
        let length = route(&atlas, from * 15.0, to * 15.0).length();
        let great_circle = 15.0 * crate::math::angle(from, to);
        assert!(length < 1.02 * great_circle + 0.05, "{length} against {great_circle}");
    }
}

#[test]
fn a_path_bends_only_at_the_corners_of_a_wall() {
    for frame in frames(6) {
        let atlas =
            atlas_of(bake(&[ground(), block([-0.5, 0.0, -8.0], [0.5, 3.0, 4.0])], frame, flat));
        let length = route(&atlas, vec3(-5.0, 0.0, 0.0), vec3(5.0, 0.0, 0.0)).length();
        assert!((13.5..14.3).contains(&length), "{length} in {frame}");
    }
}

#[test]
fn a_path_over_a_cube_is_straight_once_unfolded() {
    let atlas = atlas_of(bake(&[block([-4.0; 3], [4.0; 3])], Affine3A::IDENTITY, any_face));
    let length = route(&atlas, vec3(1.0, 4.0, -2.0), vec3(4.0, 1.0, 2.0)).length();
    assert!((length - libm::hypotf(6.1, 4.0)).abs() < 0.2, "{length}");
}

#[test]
fn steering_leads_to_the_end_and_stops_there() {
    let atlas = atlas_of(bake(
        &[ground(), block([-0.5, 0.0, -8.0], [0.5, 3.0, 4.0])],
        Affine3A::IDENTITY,
        flat,
    ));
    let (mut feet, end) = (vec3(-5.0, 0.0, 0.0), vec3(5.0, 0.0, 0.0));
    let mut route = route(&atlas, feet, end);
    let steps = (0..400).position(|_| {
        let steering = route.steer(feet, Vec3::Y, Gait { size: 1.0, stride: 0.05 });
        feet += steering.direction * 0.05;
        assert!(steering.deviation < 0.3);
        steering.at_end
    });
    assert!(steps.is_some_and(|steps| steps < 290) && feet.distance(end) < 0.1, "{steps:?} {feet}");
}

#[test]
fn a_path_over_tiles_is_straight_whether_they_touch_or_leave_a_gap() {
    for gap in [0.0, 0.2] {
        let at = |key: u64| vec3((key % 4) as f32, 0.0, (key / 4) as f32) * (5.0 + gap);
        let atlas = atlas((0..16).map(|key| tile(key, 5.0, at(key))).collect(), Vec::new());
        let (from, to) = (vec3(1.0, 0.0, 2.0), vec3(19.0, 0.0, 13.0));
        let route = search(&atlas, from, to, &[]);
        assert_eq!(route.end(), to);
        assert!(
            route.length() < 1.02 * from.distance(to),
            "{} with a gap of {gap}",
            route.length()
        );
    }
}

#[test]
fn a_path_goes_round_dear_ground_and_keeps_off_other_layers() {
    for terms in [
        Terms { travel_cost: 9.0, ..TERMS },
        Terms { enter_cost: 9.0, ..TERMS },
        Terms { layers: 2, ..TERMS },
    ] {
        let at = |key: u64| vec3((key % 3) as f32, 0.0, (key / 3) as f32) * 5.0;
        let mut tiles: Vec<_> = (0..6).map(|key| tile(key, 5.0, at(key))).collect();
        tiles[1].terms = terms;
        let route =
            search(&atlas(tiles, Vec::new()), vec3(1.0, 0.0, 2.0), vec3(14.0, 0.0, 2.0), &[]);
        assert!(route.ahead().iter().all(|waypoint| waypoint.region != 1), "{terms:?}");
        assert_eq!(route.end(), vec3(14.0, 0.0, 2.0));
    }
}

#[test]
fn a_link_is_taken_only_the_way_that_it_leads_and_unless_it_is_refused() {
    let ends = [vec3(4.5, 0.0, 2.0), vec3(8.5, 0.0, 2.0)];
    let link = Link { key: 9, ends, is_two_way: false, terms: TERMS };
    let atlas = atlas(vec![tile(1, 5.0, Vec3::ZERO), tile(2, 5.0, Vec3::X * 8.0)], vec![link]);
    let (near, far) = (vec3(1.0, 0.0, 1.0), vec3(12.0, 0.0, 1.0));
    let way = LinkWay { key: 9, is_reversed: false };
    let over = search(&atlas, near, far, &[]);
    assert_eq!(
        over.next_link().map(|(way, ends)| (way, ends.map(|it| it.position))),
        Some((way, ends))
    );
    assert_eq!(over.end(), far);
    assert!(search(&atlas, near, far, &[way]).end().distance(vec3(5.0, 0.0, 1.0)) < 1e-5);
    assert!(search(&atlas, far, near, &[]).end().distance(vec3(8.0, 0.0, 1.0)) < 1e-5);
}

#[test]
fn a_map_has_changed_only_if_its_regions_have_moved_apart() {
    let mut tiles = vec![tile(1, 5.0, Vec3::ZERO), tile(2, 5.0, Vec3::X * 5.0)];
    let mut atlas = atlas(tiles.clone(), Vec::new());
    let revision = atlas.revision();
    let flight = Pose { origin: vec3(500.0, -80.0, 3.0), rotation: Quat::from_rotation_z(2.0) };
    tiles.iter_mut().for_each(|tile| tile.pose = flight.to_world(&tile.pose));
    atlas.update(tiles.clone(), Vec::new(), JOINING);
    assert_eq!(atlas.revision(), revision);
    let [from, to] = [1.0, 9.0].map(|x| flight.place(vec3(x, 0.0, 1.0)));
    assert!(search(&atlas, from, to, &[]).end().distance(to) < 1e-3);
    tiles[1].pose.origin += flight.right();
    atlas.update(tiles, Vec::new(), JOINING);
    assert_ne!(atlas.revision(), revision);
    assert!(search(&atlas, from, to, &[]).end().distance(to) > 3.9);
}

#[test]
fn a_mesh_whose_corners_nearly_match_is_one_piece_of_ground() {
    let [a, b, c, d] = [Vec3::ZERO, Vec3::Z, Vec3::X + Vec3::Z, Vec3::X].map(|it| it * 5.0);
    let surface = Surface::new([vec![a, b, c], vec![a + Vec3::Y * 0.001, c, d]]);
    let atlas = atlas(vec![piece(1, surface, Vec3::ZERO)], Vec::new());
    let to = vec3(4.0, 0.0, 1.0);
    assert!(search(&atlas, vec3(1.0, 0.0, 4.0), to, &[]).end().distance(to) < 0.01);
}

#[test]
fn every_agent_gets_its_turn_however_often_the_others_ask() {
    let (mut turns, mut waited) = (Turns::default(), [0.0_f32; 150]);
    for tick in 0..600 {
        let mut searches = 0;
        for (who, waited) in waited.iter_mut().enumerate() {
            let has_turn = turns.ask(tick, who as u64, *waited);
            *waited = if has_turn { 0.0 } else { *waited + 1.0 };
            searches += usize::from(has_turn);
            assert!(*waited <= 26.0, "{who} has waited for {waited} ticks");
        }
        assert_eq!(searches, 6);
    }
}
