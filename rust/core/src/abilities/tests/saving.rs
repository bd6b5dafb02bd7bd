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
    Fixture::new(Profile { knockdown_speed: 10.0, knockdown_time: 0.2, ..Profile::DEFAULT }, &[])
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
