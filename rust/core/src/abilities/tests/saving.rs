//! Saved state, and the cost of a tick, over random play that reaches every standard ability.

use super::*;
use crate::motion::Frame;
use crate::saving::State as Snapshot;

/// One random thing that a player, a script or the level does, then a tick.
fn stir(fixture: &mut Fixture, rng: &mut fastrand::Rng) {
    let place = |on: bool| on.then_some(Frame { node: NodeId(u32::MAX), pose: Pose::default() });
    let (on, seldom) = (rng.bool(), rng.u8(..4) == 0);
    match rng.u8(..60) {
        0..=8 => _ = fixture.abilities.set_action(["jump", "sprint", "crouch"][rng.usize(..3)], on),
        9 => fixture.abilities.request_jump(),
        10..=12 => fixture.intent.movement = if seldom { Vec3::ZERO } else { Vec3::NEG_Z },
        13 => fixture.volumes.ladder = place(seldom),
        14 => fixture.volumes.seat = place(seldom),
        15 => fixture.volumes.water_depth = if seldom { HEIGHT * 0.8 } else { 0.0 },
        16 => fixture.cramped = seldom,
        17 if seldom => fixture.abilities.launch(Vec3::X * rng.f32() * 12.0, 0.3),
        18 if seldom && on => _ = fixture.abilities.start(Label::DEAD),
        19..=20 => fixture.abilities.stop(Label::DEAD),
        21..=23 => (fixture.motion.pose.origin.y, fixture.motion.velocity.y) = (0.0, 0.0),
        24..=26 if fixture.motion.floor().is_none() => {
            fixture.motion.wall = Some(Vec3::new(0.8, 0.6, 0.0))
        }
        27..=30 => fixture.motion.wall = None,
        _ => {}
    }
}

fn knockable() -> Fixture {
    Fixture::new(Profile { knockdown_speed: 10.0, knockdown_time: 0.2, ..Profile::default() }, &[])
}

#[test]
fn the_standard_abilities_allocate_nothing() {
    let (mut fixture, mut rng) = (knockable(), fastrand::Rng::with_seed(10));
    let mut seen = Mask::EMPTY;
    let counted = allocation_counter::measure(|| {
        for _ in 0..50_000 {
            stir(&mut fixture, &mut rng);
            fixture.tick();
            seen |= fixture.abilities.state.active;
        }
    });
    assert_eq!((counted.count_total, seen.iter().count()), (0, 13));
}

#[test]
fn a_fresh_body_restored_at_any_tick_goes_on_the_same() {
    let (mut fixture, mut rng) = (knockable(), fastrand::Rng::with_seed(11));
    for _ in 0..50_000 {
        stir(&mut fixture, &mut rng);
        let saved = Snapshot { motion: fixture.motion, abilities: fixture.abilities.save() };
        let bytes = saved.to_bytes();
        assert!(bytes.len() <= 256, "{} bytes for {saved:#?}", bytes.len());
        let mut copy = Fixture { abilities: knockable().abilities, ..fixture.clone() };
        copy.abilities.restore(&Snapshot::from_bytes(&bytes).unwrap().abilities).unwrap();
        fixture.tick();
        copy.tick();
        assert_eq!(
            (copy.motion, copy.abilities.save()),
            (fixture.motion, fixture.abilities.save())
        );
    }
}

#[test]
fn names_mean_the_same_to_a_body_that_met_them_in_another_order() {
    let a = Definition { action: "x".into(), input_mode: InputMode::Hold, ..named("a") };
    let b = Definition { action: "y".into(), reported_state: "busy".into(), ..named("b") };
    let mut first = Fixture::bare(&[a.clone(), b.clone()]);
    let mut second = Fixture::bare(&[b, a]);
    first.abilities.set_label("wet", true, 2.0).unwrap();
    first.abilities.set_label("cold", true, 0.0).unwrap();
    first.abilities.set_action("x", true);
    first.abilities.set_action("y", true);
    first.tick();
    second.abilities.set_label("hot", true, 0.0).unwrap();
    let json = serde_json::to_string(&first.abilities.save()).unwrap();
    assert!(json.starts_with(r#"{"active":["a","b"]"#), "{json}");
    second.abilities.restore(&serde_json::from_str(&json).unwrap()).unwrap();
    assert_eq!(second.abilities.movement_state(), "busy");
    assert_eq!(second.abilities.save(), first.abilities.save());
}

#[test]
fn a_corrupt_state_is_refused_with_no_change_or_gives_a_body_that_ticks() {
    let (mut fixture, mut rng) = (knockable(), fastrand::Rng::with_seed(12));
    let (mut taken, mut refused) = (0, 0);
    for _ in 0..30_000 {
        stir(&mut fixture, &mut rng);
        fixture.tick();
        let saved = fixture.abilities.save();
        let mut bytes = postcard::to_allocvec(&saved).unwrap();
        let place = rng.usize(..bytes.len());
        bytes[place] = if rng.bool() { rng.u8(..) } else { rng.u8(..16) };
        let Ok(corrupt) = postcard::from_bytes(&bytes) else { continue };
        let mut copy = fixture.clone();
        if copy.abilities.restore(&corrupt).is_ok() {
            taken += 1;
            copy.ticks(3);
            assert!(copy.motion.velocity.is_finite() && copy.motion.pose.origin.is_finite());
        } else {
            refused += 1;
            assert_eq!(copy.abilities.save(), saved);
        }
    }
    assert!(taken > 500 && refused > 500, "{taken} taken and {refused} refused");
}

#[test]
fn a_save_loads_without_the_abilities_that_have_been_dropped() {
    let busy = Definition {
        action: "x".into(),
        input_mode: InputMode::Hold,
        suspends: words("b"),
        reported_state: "busy".into(),
        ..named("a")
    };
    let mut old = Fixture::bare(&[busy, named("b")]);
    old.tick();
    old.abilities.set_action("x", true);
    old.tick();
    assert_eq!((old.runs("b"), old.abilities.movement_state()), (false, "busy"));
    let mut new = Fixture::bare(&[named("b")]);
    let lacking = new.abilities.restore(&old.abilities.save()).unwrap();
    assert_eq!(Vec::from_iter(lacking.iter().map(|name| &*name.0)), ["a", "x"]);
    new.tick();
    assert_eq!((new.runs("b"), new.abilities.movement_state()), (true, "idle"));
}

#[test]
fn a_save_on_a_seat_holds_no_seat_once_sitting_has_been_dropped() {
    let mut old = Fixture::standard();
    old.volumes.seat = Some(Frame { node: NodeId(7), pose: Pose::default() });
    old.ticks(2);
    assert_eq!(old.abilities.gripped(), Some(NodeId(7)));
    let mut new = Fixture::bare(&[]);
    new.abilities.restore(&old.abilities.save()).unwrap();
    assert_eq!(new.abilities.gripped(), None);
}

#[test]
fn of_two_that_have_since_been_put_in_one_group_the_higher_goes_on() {
    let mut old = Fixture::bare(&[named("a"), named("b")]);
    old.tick();
    let rival =
        |name, priority| Definition { exclusive_group: "g".into(), priority, ..named(name) };
    let mut new = Fixture::bare(&[rival("a", 0), rival("b", 1)]);
    assert!(new.abilities.restore(&old.abilities.save()).unwrap().is_empty());
    new.tick();
    assert_eq!((new.runs("a"), new.runs("b")), (false, true));
    assert_eq!(new.changes, [(Change::Stopped, new.label("a"))]);
}

/// Up to four abilities, with random inputs and conflicts.
fn random_rules(rng: &mut fastrand::Rng) -> Arc<Rules> {
    const NAMES: [&str; 6] = ["a", "b", "c", "d", "running", "crouching"];
    let modes = [InputMode::Press, InputMode::Hold, InputMode::Toggle, InputMode::Repeat];
    let some = |rng: &mut fastrand::Rng| words(if rng.bool() { "" } else { NAMES[rng.usize(..6)] });
    let count = rng.usize(..5);
    let definitions = NAMES[..count].iter().map(|name| Definition {
        action: ["", "x", "jump"][rng.usize(..3)].into(),
        input_mode: modes[rng.usize(..4)],
        stops: some(rng),
        suspends: some(rng),
        exclusive_group: ["", "g", "locomotion"][rng.usize(..3)].into(),
        priority: rng.i32(-1..2),
        reported_state: ["", "busy"][rng.usize(..2)].into(),
        timed_on_stop: vec![("cooldown".into(), 0.1)],
        ..named(name)
    });
    Rules::compile(&Profile::default(), &definitions.collect::<Vec<_>>())
}

#[test]
fn any_save_loads_whole_into_its_own_body_and_loads_into_any_other() {
    let (mut fixture, mut rng) = (knockable(), fastrand::Rng::with_seed(13));
    for _ in 0..10_000 {
        stir(&mut fixture, &mut rng);
        let label = fixture.abilities.find(["a", "b", "c", "d"][rng.usize(..4)]);
        match (rng.u8(..12), label) {
            (0, _) => fixture.abilities.set_rules(random_rules(&mut rng)),
            (1, _) => _ = fixture.abilities.set_action("x", rng.bool()),
            (2..=4, Some(label)) => _ = fixture.abilities.start(label),
            (5, Some(label)) => fixture.abilities.stop(label),
            _ => fixture.tick(),
        }
        let saved = Snapshot { motion: fixture.motion, abilities: fixture.abilities.save() };
        let loaded = Snapshot::from_bytes(&saved.to_checked_bytes().unwrap()).unwrap().abilities;
        let mut copy = fixture.clone();
        assert!(copy.abilities.restore(&loaded).unwrap().is_empty());
        assert_eq!(copy.abilities.save(), saved.abilities);
        copy.abilities.set_rules(random_rules(&mut rng));
        copy.abilities.restore(&loaded).unwrap();
        copy.tick();
    }
}
