//! `_can_start` and `_can_continue`.

use super::*;

fn guarded() -> Fixture {
    let grab = Definition {
        runs_while: "near".into(),
        stops: words("running"),
        guards: vec![Guard::CanStart, Guard::CanContinue],
        ..named("grab")
    };
    let mut fixture = Fixture::new(Profile::default(), &[grab]);
    fixture.ticks(2);
    fixture
}

#[test]
fn a_guard_is_asked_once_in_each_tick_in_which_the_conditions_hold() {
    let mut fixture = guarded();
    assert!(fixture.asked.is_empty() && !fixture.abilities.asked_guard());
    fixture.abilities.set_label("near", true, 0.0).unwrap();
    for (allowed, asked, runs) in [
        (false, Guard::CanStart, false),
        (false, Guard::CanStart, false),
        (true, Guard::CanStart, true),
        (true, Guard::CanContinue, true),
        (false, Guard::CanContinue, false),
    ] {
        fixture.allowed = allowed;
        fixture.tick();
        assert_eq!((&*fixture.asked, fixture.runs("grab")), (&[asked][..], runs));
    }
}

#[test]
fn a_refusal_changes_nothing() {
    let mut fixture = guarded();
    fixture.abilities.set_label("near", true, 0.0).unwrap();
    fixture.allowed = false;
    let before = fixture.abilities.copy_state();
    fixture.tick();
    assert!(fixture.changes.is_empty() && fixture.abilities.is_unchanged_since(&before));
    assert_eq!(fixture.why_not("grab"), "it waits for _can_start() to return true");
}
