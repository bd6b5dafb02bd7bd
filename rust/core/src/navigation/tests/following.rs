//! The follower, steering simple bodies: it arrives, or stops and says so.

use super::yard::{Block, Yard};
use super::*;

const FLOOR: Block = [[-20.0, -1.0, -20.0], [20.0, 0.0, 20.0]];

/// The floor, and a wall along Z with a door from each of these Zs to the next.
fn walled(doors: &[f32]) -> Yard {
    let ends: Vec<f32> = [-20.0].iter().chain(doors).chain(&[20.0]).copied().collect();
    let walls = ends.chunks(2).map(|it| [[-0.15, 0.0, it[0]], [0.15, 3.0, it[1]]]);
    Yard::new(&Vec::from_iter(walls.chain([FLOOR])), &[])
}

/// Two ledges, with a link between them. The far one is `rise` higher.
fn ledges(gap: f32, rise: f32, more: &[Block]) -> Yard {
    let ledges =
        [[[-8.0, -9.0, -3.0], [0.0, 0.0, 9.0]], [[gap, -9.0, -3.0], [gap + 8.0, rise, 9.0]]];
    Yard::new(&[&ledges, more].concat(), &[[vec3(-0.6, 0.0, 0.0), vec3(gap + 0.6, rise, 0.0)]])
}

fn assert_all_arrive(yard: &mut Yard, limit: f32) {
    let time = yard.run_to_the_end(limit);
    let said = yard.walkers.iter().filter(|walker| !walker.stuck_at.is_empty()).count();
    println!("{} took {time:.1} s, and {said} said that they were stuck", yard.walkers.len());
    for walker in &yard.walkers {
        assert!(walker.short_by() < 1.01, "{} is not at {}", walker.stance.feet, walker.goal);
    }
}

/// The place of one of a block of walkers, ten abreast.
fn in_ranks(index: u8, front: f32, spacing: f32) -> Vec3 {
    let back = f32::from(index / 10) * spacing * front.signum();
    vec3(front + back, 0.0, (f32::from(index % 10) - 4.5) * spacing)
}

#[test]
fn a_chaser_arrives_stands_and_sets_off_again() {
    let mut yard = walled(&[3.0, 5.0]);
    yard.send([-5.0, 0.0, 0.0], [5.0, 0.0, 0.0]);
    assert_all_arrive(&mut yard, 3.0);
    yard.walkers[0].goal.z += 0.3;
    yard.run(1.0);
    assert_eq!(yard.walkers[0].intent, Vec3::ZERO);
    yard.walkers[0].goal.z += 5.0;
    assert_all_arrive(&mut yard, 6.0);
    assert!(yard.walkers[0].stuck_at.is_empty());
}

#[test]
fn it_jumps_or_drops_over_what_its_body_can_cross() {
    for (gap, rise, jumps) in [
        (1.0, 0.0, 1),
        (4.4, 0.0, 1),
        (0.0, 1.0, 1),
        (2.0, 0.8, 1),
        (0.0, -2.0, 0),
        (1.5, -6.0, 0),
        (6.0, -4.0, 1),
    ] {
        let mut yard = ledges(gap, rise, &[]);
        yard.send([-6.0, 0.0, 2.0], [gap + 6.0, rise, 2.0]);
        assert_all_arrive(&mut yard, 5.0);
        let walker = &yard.walkers[0];
        assert_eq!(
            (walker.links_reached, walker.jumps),
            (1, jumps),
            "over {gap} m and up {rise} m"
        );
    }
}

#[test]
fn it_plans_on_no_link_that_its_body_cannot_cross() {
    for (gap, rise, can_jump) in [(6.0, 0.0, true), (0.0, 2.0, true), (3.0, 0.0, false)] {
        let mut yard = ledges(gap, rise, &[]);
        yard.send([-6.0, 0.0, 5.0], [gap + 6.0, rise, 5.0]).prowess.can_jump = can_jump;
        yard.run_to_the_end(3.0);
        let walker = &yard.walkers[0];
        assert!(walker.stance.feet.distance(vec3(-0.5, 0.0, 5.0)) < 0.2, "{}", walker.stance.feet);
        assert_eq!(walker.links_reached, 0);
    }
}

#[test]
fn it_takes_the_bridge_if_a_script_does_nothing_at_the_link() {
    let mut yard = ledges(6.0, 0.0, &[[[0.0, -1.0, 6.0], [6.0, 0.0, 9.0]]]);
    yard.send([-6.0, 0.0, 0.0], [12.0, 0.0, 0.0]).manner.has_link_script = true;
    assert_all_arrive(&mut yard, 9.0);
    assert_eq!((yard.walkers[0].links_reached, yard.walkers[0].jumps), (1, 0));
}

#[test]
fn it_goes_round_what_the_bake_has_not_seen() {
    let wall = |from: [f32; 2], to: [f32; 2]| [[from[0], 0.0, from[1]], [to[0], 2.0, to[1]]];
    let pocket = [
        wall([1.0, -2.0], [2.0, 2.0]),
        wall([-2.0, -2.5], [2.0, -2.0]),
        wall([-2.0, 2.0], [2.0, 2.5]),
    ];
    for (blocks, limit) in [
        (&[wall([-1.0, -1.0], [1.0, 1.0])][..], 4.0),
        (&[wall([0.0, -5.0], [1.0, 5.0])], 6.0),
        (&pocket, 9.0),
    ] {
        let mut yard = Yard::new(&[FLOOR], &[]);
        yard.blocks.extend(blocks);
        yard.send([-7.0, 0.0, 0.0], [7.0, 0.0, 0.0]);
        assert_all_arrive(&mut yard, limit);
    }
}

#[test]
fn it_keeps_out_of_an_obstacle_of_any_size() {
    for radius in [0.3, 1.5, 6.0] {
        let mut yard = Yard::new(&[FLOOR], &[]);
        yard.marks.push((Vec3::ZERO, radius));
        yard.send([-12.0, 0.0, 0.0], [12.0, 0.0, 0.0]);
        while yard.walkers[0].short_by() > 1.0 {
            yard.tick();
            assert!(
                yard.walkers[0].stance.feet.length() > radius + 0.35 && yard.time() < 7.0,
                "{radius}"
            );
        }
    }
}

#[test]
fn it_takes_another_door_if_the_near_one_is_blocked() {
    let mut yard = walled(&[-1.0, 1.0, 16.0, 18.0]);
    yard.blocks.push([[-0.5, 0.0, -1.0], [0.5, 2.0, 1.0]]);
    yard.send([-5.0, 0.0, 0.0], [5.0, 0.0, 0.0]);
    assert_all_arrive(&mut yard, 11.0);
    assert!(yard.walkers[0].stuck_at.is_empty());
}

#[test]
fn it_takes_another_door_if_somebody_stands_in_the_near_one() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..40 {
        let mut yard = walled(&[-0.8, 0.8, 16.0, 18.0]);
        let mut within = |x: f32, z: f32| vec3(x * (rng.f32() - 0.5), 0.0, z * (rng.f32() - 0.5));
        let idler = within(1.2, 0.6);
        yard.send(idler, idler);
        yard.send(within(4.0, 16.0) - Vec3::X * 4.0, within(4.0, 16.0) + Vec3::X * 5.0);
        assert_all_arrive(&mut yard, 15.0);
    }
}

#[test]
fn with_no_way_it_stands_says_so_once_and_goes_on_when_there_is_one() {
    let mut yard = walled(&[-1.0, 1.0]);
    yard.blocks.push([[-0.5, 0.0, -1.0], [0.5, 2.0, 1.0]]);
    yard.send([-5.0, 0.0, 0.0], [5.0, 0.0, 0.0]);
    yard.run(4.0);
    while yard.time() < 40.0 {
        yard.tick();
        assert_eq!(yard.walkers[0].intent, Vec3::ZERO, "at {} s", yard.time());
    }
    let said = &yard.walkers[0].stuck_at;
    assert!(matches!(said[..], [2.5..4.0]), "{said:?}");
    yard.blocks.pop();
    assert_all_arrive(&mut yard, 42.0);
}

#[test]
fn a_crowd_settles_round_its_goal() {
    for (count, radius, limit) in [(12, 3.0, 8.0), (100, 9.0, 30.0)] {
        let mut yard = Yard::new(&[FLOOR], &[]);
        for index in 0..count {
            yard.send(in_ranks(index, -6.0, 1.3), [5.0, 0.0, 0.0]);
        }
        let time = yard.run_to_the_end(limit);
        yard.run(1.0);
        let farthest = yard.walkers.iter().map(|it| it.short_by()).fold(0.0, f32::max);
        println!("{count} settled in {time:.1} s within {farthest:.1} m");
        assert!(farthest < radius, "{count} stand within {farthest} m");
        for _ in 0..120 {
            yard.tick();
            assert!(yard.walkers.iter().all(|walker| walker.intent == Vec3::ZERO));
        }
    }
}

#[test]
fn a_hundred_queue_through_a_door() {
    for half_width in [0.7, 1.0] {
        let mut yard = walled(&[-half_width, half_width]);
        for index in 0..100 {
            yard.send(
                in_ranks(index, -4.0, 1.3),
                in_ranks(99 - index, 6.0, 1.5) * vec3(1.0, 0.0, 2.5),
            );
        }
        while yard.walkers.iter().any(|walker| walker.stance.feet.x < 0.0) {
            assert!(
                yard.time() < 60.0,
                "{} are left",
                yard.walkers.iter().filter(|it| it.stance.feet.x < 0.0).count()
            );
            yard.tick();
        }
        println!("through in {:.1} s", yard.time());
    }
}

#[test]
fn two_crowds_pass_through_a_door_and_over_a_bridge() {
    let banks =
        [[[-20.0, -1.0, -20.0], [-3.0, 0.0, 20.0]], [[3.0, -1.0, -20.0], [20.0, 0.0, 20.0]]];
    let bridge = || Yard::new(&[banks[0], banks[1], [[-3.0, -1.0, -1.25], [3.0, 0.0, 1.25]]], &[]);
    // Whether a crowd jams hangs on the least difference, so each sets off from several places.
    let mut rng = fastrand::Rng::with_seed(1);
    let sizes = [(3, 15.0, 6), (10, 40.0, 6), (30, 90.0, 2)];
    for (count, limit, _) in sizes.into_iter().flat_map(|it| std::iter::repeat_n(it, it.2)) {
        for mut yard in [walled(&[-0.8, 0.8]), bridge()] {
            for index in 0..count {
                for side in [1.0, -1.0] {
                    let from =
                        in_ranks(index, side * 5.0, 1.5) + vec3(rng.f32(), 0.0, rng.f32()) * 0.4;
                    yard.send(from, in_ranks(index, side * -12.0, 3.0));
                }
            }
            assert_all_arrive(&mut yard, limit);
        }
    }
}
