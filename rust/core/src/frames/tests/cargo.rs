//! A carried body, in an engine with no contacts, against the same body in a frame at rest.

use fastrand::Rng;
use glam::{Quat, Vec3};

use crate::frames::cargo::{CargoState, Carrier, HullMotion, Load, PoseHistory, Twist, Velocity};
use crate::math::Pose;
use crate::zones::tests::within;

const DELTA: f32 = 1.0 / 60.0;
const GRAVITY: Vec3 = Vec3::new(0.0, -9.8, 0.0);

/// A smooth flight from rest, at up to 300 m/s and 2 rad/s, by tick.
fn flight(rng: &mut Rng) -> impl Fn(u32) -> Pose + use<> {
    let (way, sway, spin) = (within(rng, 150.0), within(rng, 10.0), within(rng, 1.0));
    move |tick| {
        let time = tick as f32 * DELTA;
        let (eased, wave) = (time * time / (1.0 + time), 1.0 - libm::cosf(2.0 * time));
        Pose { origin: way * eased + sway * wave, rotation: Quat::from_scaled_axis(spin * eased) }
    }
}

#[test]
fn a_thrown_body_takes_the_path_that_it_does_at_rest() {
    let mut rng = Rng::with_seed(9);
    for hull in [HullMotion::Teleported, HullMotion::Driven, HullMotion::Synced] {
        for _ in 0..100 {
            let (path, pivot) = (flight(&mut rng), within(&mut rng, 3.0));
            let (mut place, mut speed) = (within(&mut rng, 8.0), within(&mut rng, 5.0));
            let mut body = CargoState {
                pose: Pose { origin: place, rotation: Quat::IDENTITY },
                velocity: Velocity { linear: speed, angular: Vec3::ZERO },
            };
            let mut carrier = Carrier::new(path(0), Twist::default(), pivot, DELTA);
            let mut ride: Option<Load> = None;
            for tick in 0..120 {
                carrier.advance(path(tick), pivot, hull, DELTA);
                body = ride.map_or(body, |ride| ride.follow(body, &carrier).state);
                let off = carrier.to_node_space(&body.pose).origin - path(tick).place(place);
                assert!(off.length() < 0.02, "{hull:?} at tick {tick}: {off}");

                let gravity = carrier.vector_to_engine_space(path(tick).rotation * GRAVITY);
                ride = Some(Load::new(body, &carrier, gravity));
                body.velocity.linear += gravity * DELTA;
                let in_step = body.velocity - carrier.velocity_by_teleport_at(body.pose.origin);
                body.pose.origin += in_step.linear * DELTA;
                speed += GRAVITY * DELTA;
                place += speed * DELTA;
            }
        }
    }
}

#[test]
fn a_history_keeps_its_velocity_through_a_teleport_and_loses_it_at_rest() {
    let mut history = PoseHistory::default();
    let speed = |history: &PoseHistory, tick| history.twist(tick, DELTA).velocity.linear.x;
    for tick in 1..20 {
        let x = tick as f32 + if tick < 10 { 0.0 } else { -5000.0 };
        history.record(tick, Pose { origin: Vec3::X * x, rotation: Quat::IDENTITY });
        assert!(tick < 3 || (speed(&history, tick) - 60.0).abs() < 1e-3, "tick {tick}");
    }
    assert_eq!(speed(&history, 20), 0.0);
}

#[test]
fn a_turn_from_rest_is_a_teleport_from_14_degrees_as_it_is_for_a_character() {
    let spin_after = |degrees: f32| {
        let mut history = PoseHistory::default();
        for tick in 1..=4 {
            let angle = if tick == 4 { degrees.to_radians() } else { 0.0 };
            history
                .record(tick, Pose { origin: Vec3::ZERO, rotation: Quat::from_rotation_y(angle) });
        }
        history.twist(4, DELTA).velocity.angular.y
    };
    assert!((spin_after(13.0) - 13f32.to_radians() / DELTA).abs() < 0.01);
    assert_eq!(spin_after(16.0), 0.0);
}
