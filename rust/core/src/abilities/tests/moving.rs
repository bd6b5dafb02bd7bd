//! Steering and jumping, against what geometry and physics say.

use glam::{Quat, Vec2};

use super::*;
use crate::abilities::steering::{on_walking_plane, project_intent};
use crate::motion::UpSource;

const RATES: [f32; 6] = [20.0, 30.0, 50.0, 60.0, 120.0, 240.0];

fn at_rate(rate: f32) -> Fixture {
    let mut fixture = Fixture { delta: 1.0 / rate, ..Fixture::standard() };
    fixture.tick();
    fixture
}

fn any_turn(rng: &mut fastrand::Rng) -> Quat {
    Quat::from_array([(); 4].map(|()| rng.f32() - 0.5)).normalize()
}

/// The apex of the parabola that the body is on.
fn apex(fixture: &Fixture) -> f32 {
    fixture.motion.pose.origin.y + crate::math::square(fixture.motion.velocity.y) / (2.0 * GRAVITY)
}

#[test]
fn a_requested_jump_is_full_and_a_tap_is_a_quarter_at_any_rate() {
    for rate in RATES {
        let (mut full, mut tap) = (at_rate(rate), at_rate(rate));
        full.abilities.request_jump();
        tap.abilities.set_action("jump", true);
        tap.abilities.set_action("jump", false);
        full.ticks(3);
        tap.ticks(3);
        assert!((apex(&full) - 1.2).abs() < 1e-4 && (apex(&tap) - 0.3).abs() < 1e-4, "{rate} Hz");
    }
}

#[test]
fn a_timed_label_lasts_a_whole_number_of_ticks_exactly() {
    for rate in RATES {
        for ticks in 1..=600 {
            let (span, tick) = (Micros::of(ticks as f32 / rate), Micros::of_tick(1.0 / rate));
            assert_eq!(span.0.div_ceil(tick.0), ticks, "{rate} Hz");
        }
    }
}

#[test]
fn a_launch_spends_coyote_time_and_is_not_cut_by_a_release() {
    let mut fixture = at_rate(60.0);
    fixture.abilities.set_action("jump", true);
    fixture.ticks(2);
    fixture.motion.velocity = Vec3::Y * 10.0;
    fixture.abilities.launch(Vec3::ZERO, 0.0);
    fixture.abilities.set_action("jump", false);
    fixture.tick();
    assert!((fixture.motion.velocity.y - (10.0 - GRAVITY / 60.0)).abs() < 1e-4);

    let mut fixture = at_rate(60.0);
    fixture.motion.velocity = Vec3::Y;
    fixture.abilities.launch(Vec3::Y, 0.0);
    fixture.abilities.request_jump();
    fixture.ticks(2);
    assert!(fixture.motion.velocity.y < 1.0);
}

#[test]
fn air_steering_keeps_momentum_and_what_a_platform_gave() {
    for (inherited, own, intent, wanted) in [
        (0.0, 200.0, Vec3::ZERO, 200.0),
        (0.0, 200.0, Vec3::X, 200.0),
        (0.0, 200.0, Vec3::NEG_X, 185.0),
        (0.0, 5.0, Vec3::X * 0.2, 5.0),
        (20.0, 0.0, Vec3::X, 25.0),
        (20.0, 0.0, Vec3::Z, 20.0),
        (20.0, 0.0, Vec3::NEG_X, 15.0),
    ] {
        let mut fixture = Fixture { has_floor: false, ..Fixture::standard() };
        fixture.tick();
        fixture.motion.inherited_velocity = Vec3::X * inherited;
        fixture.motion.velocity = Vec3::X * (inherited + own);
        fixture.intent.movement = intent;
        fixture.ticks(60);
        assert!(
            (fixture.motion.velocity.x - wanted).abs() < 0.01,
            "{intent}: {}",
            fixture.motion.velocity
        );
    }
}

#[test]
fn it_turns_at_the_same_rate_at_any_tick_rate() {
    for rate in RATES {
        let mut fixture = at_rate(rate);
        fixture.intent.movement = Vec3::X;
        fixture.ticks((rate / 10.0) as usize);
        let turned = fixture.motion.pose.forward().angle_between(Vec3::NEG_Z).to_degrees();
        assert!((turned - 72.0).abs() < 0.01 && fixture.motion.pose.forward().x > 0.0, "{rate} Hz");
    }
}

#[test]
fn intent_keeps_its_length_on_the_plane() {
    assert!(project_intent(Vec3::new(0.3, 0.4, 0.0), Vec3::Y).abs_diff_eq(Vec3::X * 0.5, 1e-6));
    assert!(project_intent(Vec3::new(3.0, 4.0, 0.0), Vec3::Y).abs_diff_eq(Vec3::X, 1e-6));
    assert_eq!(project_intent(Vec3::Y, Vec3::Y), Vec3::ZERO);
}

#[test]
fn walking_at_a_wall_that_has_become_the_floor_goes_up_it() {
    let motion = Motion {
        target_up: Vec3::NEG_X,
        up_source: UpSource::Surface,
        ..Motion::new(Pose::default(), GRAVITY)
    };
    assert!(on_walking_plane(Vec3::X, &motion).abs_diff_eq(Vec3::Y, 1e-6));
}

#[test]
fn the_stick_is_steady_as_the_view_pitches_through_either_pole() {
    let mut rng = fastrand::Rng::with_seed(8);
    for _ in 0..50 {
        let level = any_turn(&mut rng);
        for degrees in -110..=110 {
            let view = level * Quat::from_rotation_x((degrees as f32).to_radians());
            let way = from_view(Vec2::new(0.3, -0.4), view, level * Vec3::Y);
            assert!(way.abs_diff_eq(level * Vec3::new(0.3, 0.0, -0.4), 1e-5), "{degrees}°");
        }
    }
}

#[test]
fn stick_right_is_never_screen_left_and_forward_is_into_the_screen_on_a_ceiling_or_wall() {
    let mut rng = fastrand::Rng::with_seed(9);
    for _ in 0..5000 {
        let view = any_turn(&mut rng);
        let right = from_view(Vec2::X, view, Vec3::Y);
        assert!(right.is_normalized() && right.y.abs() < 1e-4);
        // On a floor that is seen edge on at the screen's side, no way leads right.
        let sideways = (view * Vec3::X).y.abs() > libm::cosf(10f32.to_radians());
        assert!(sideways || right.dot(view * Vec3::X) > 0.0, "{view}");
    }
    assert!(from_view(Vec2::X, Quat::IDENTITY, Vec3::NEG_Y).abs_diff_eq(Vec3::X, 1e-6));
    for up in [Vec3::NEG_Y, Vec3::X, Vec3::NEG_X] {
        assert!(from_view(Vec2::NEG_Y, Quat::IDENTITY, up).abs_diff_eq(Vec3::NEG_Z, 1e-6));
    }
}

#[test]
fn a_slope_adds_its_share_of_gravity_downhill_and_brakes_hold_a_body_still() {
    let (sin, cos) = (0.6, 0.8);
    for (share, steering, wanted) in
        [(0.0, 1.0, 5.0), (0.5, 1.0, 5.0 + 0.5 * GRAVITY * sin), (1.0, 0.0, 0.0)]
    {
        let mut fixture =
            Fixture::new(Profile { slope_acceleration: share, ..Profile::default() }, &[]);
        (fixture.intent.movement, fixture.motion.velocity) = (Vec3::X * steering, Vec3::X * 5.0);
        for _ in 0..60 {
            if let Some(floor) = &mut fixture.motion.floor {
                floor.normal = Vec3::new(sin, cos, 0.0);
            }
            fixture.tick();
        }
        assert!((fixture.motion.velocity.x - wanted).abs() < 1e-3, "{}", fixture.motion.velocity);
    }
}
