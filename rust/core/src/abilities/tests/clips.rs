//! Root motion, motion clips, and the states that labels report.

use std::f32::consts::FRAC_PI_2;

use super::*;

const LENGTH: f32 = 0.5;

/// The step of a clip that goes by `whole` at an even pace.
fn step_of(whole: Vec3, times: [f32; 2]) -> ClipStep {
    let share = (times[1].min(LENGTH) - times[0]) / LENGTH;
    let (height, reaches_end) = (whole.y, times[1] >= LENGTH);
    ClipStep { travel: whole * share, turn: 0.0, height, reaches_end }
}

fn lunge(times: [f32; 2]) -> ClipStep {
    step_of(Vec3::NEG_Z * 2.0, times)
}

fn vault(times: [f32; 2]) -> ClipStep {
    step_of(Vec3::new(1.0, 1.5, -2.0), times)
}

/// A body that has just pressed the action of an ability with that clip.
fn attacker(clip: fn([f32; 2]) -> ClipStep, labels: &str) -> Fixture {
    let (action, motion_clip) = ("attack".into(), "clip".into());
    let attack = Definition { action, motion_clip, labels: words(labels), ..named("attack") };
    let mut body = Fixture { clip: Some(clip), ..Fixture::new(Profile::default(), &[attack]) };
    body.tick();
    body.abilities.set_action("attack", true);
    body
}

fn assert_at(body: &Fixture, place: Vec3) {
    assert!(body.motion.pose.origin.distance(place) < 1e-3, "{}", body.motion.pose.origin);
}

#[test]
fn a_clip_gives_its_whole_motion_at_any_tick_rate_and_ends_its_ability() {
    for rate in [7, 30, 60, 144] {
        let mut body = Fixture { delta: 1.0 / rate as f32, ..attacker(vault, "") };
        body.ticks((rate as f32 * LENGTH).ceil() as usize - 1);
        assert!(body.runs("attack"));
        body.tick();
        assert!(!body.runs("attack"));
        assert_at(&body, Vec3::new(1.0, 1.5, -2.0));
        assert_eq!(body.motion.velocity, Vec3::ZERO);
    }
}

#[test]
fn a_clip_turns_the_body_and_neither_the_stick_nor_jump_has_a_say() {
    let mut body =
        attacker(|times| ClipStep { turn: FRAC_PI_2 / 30.0, ..step_of(Vec3::ZERO, times) }, "");
    body.intent.movement = Vec3::X;
    body.tick();
    body.abilities.request_jump();
    body.ticks(29);
    assert_at(&body, Vec3::ZERO);
    assert!(body.motion.pose.forward().distance(Vec3::NEG_X) < 1e-3);
}

#[test]
fn a_level_clip_falls_over_a_brink_but_not_if_it_began_in_the_air() {
    let mut body = attacker(lunge, "");
    body.has_floor = false;
    let mut airborne = body.clone();
    body.ticks(30);
    assert!(body.motion.pose.origin.y < -1.0);
    airborne.motion.floor = None;
    airborne.ticks(30);
    assert_at(&airborne, Vec3::NEG_Z * 2.0);
}

#[test]
fn a_stun_or_a_launch_wins_over_a_clip_but_the_ability_s_own_label_does_not() {
    let mut body = attacker(lunge, "rooted");
    body.ticks(30);
    assert_at(&body, Vec3::NEG_Z * 2.0);
    let mut body = attacker(lunge, "");
    body.ticks(5);
    let mut launched = body.clone();
    body.abilities.set_label("rooted", true, 1.0).unwrap();
    body.ticks(25);
    assert!(body.motion.pose.origin.z > -0.6);
    launched.abilities.launch(Vec3::Y, 0.0);
    assert!(!launched.runs("attack"));
}

#[test]
fn a_save_in_the_middle_of_a_clip_goes_on_exactly() {
    let mut body = attacker(vault, "");
    body.ticks(11);
    let mut loaded = Fixture { motion: body.motion, ..attacker(vault, "") };
    loaded.abilities.restore(&body.abilities.save()).unwrap();
    assert_eq!(loaded.abilities.motion_clip(), body.abilities.motion_clip());
    body.ticks(40);
    loaded.ticks(40);
    assert_eq!((loaded.motion, loaded.abilities.save()), (body.motion, body.abilities.save()));
}

#[test]
fn an_ability_whose_clip_is_missing_ends_at_once() {
    let mut body = Fixture { clip: None, ..attacker(lunge, "") };
    body.tick();
    assert!(!body.runs("attack"));
}

#[test]
fn root_motion_sets_the_speed_until_a_stun() {
    let mut body = Fixture::standard();
    body.intent.root_velocity = Some(Vec3::NEG_Z * 3.0);
    body.ticks(60);
    assert_at(&body, Vec3::NEG_Z * 3.0);
    body.abilities.set_label("rooted", true, 2.0).unwrap();
    body.ticks(60);
    assert_eq!(body.motion.velocity, Vec3::ZERO);
}

#[test]
fn a_state_label_is_reported_while_it_is_on_and_is_saved() {
    let (reported_state, state_labels) = ("hanging".into(), words("pulling_up"));
    let ledge = [Definition { reported_state, state_labels, ..named("ledge") }];
    let mut body = Fixture::new(Profile::default(), &ledge);
    for (is_on, state) in [(false, "hanging"), (true, "pulling_up"), (false, "hanging")] {
        body.abilities.set_label("pulling_up", is_on, 0.0).unwrap();
        body.tick();
        let mut loaded = Fixture::new(Profile::default(), &ledge);
        loaded.abilities.restore(&body.abilities.save()).unwrap();
        assert_eq!([&body, &loaded].map(|it| it.abilities.movement_state()), [state; 2]);
    }
}
