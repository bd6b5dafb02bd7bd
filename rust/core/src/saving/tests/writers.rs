//! Each writer against its reader: whatever is written with no error loads, and is the same.

use super::*;

/// Mostly an ordinary number, and now and then one at or past a limit of some form.
fn number(rng: &mut Rng) -> f32 {
    let odd = [f32::NAN, f32::INFINITY, f32::MAX, -1.0, -0.0, 1e9, 2e9, 1e-45, 16_777_216.0];
    match rng.u8(..24) {
        0 => odd[rng.usize(..odd.len())],
        1 => f32::from_bits(rng.u32(..)),
        _ => rng.f32(),
    }
}

fn text(rng: &mut Rng) -> String {
    let parts =
        ["a", "\"", "\\", "\n", "\r", "\0", "1.0", "-", "[", "{", "é", "\u{feff}", "\u{fffd}"];
    (0..rng.usize(..5)).map(|_| parts[rng.usize(..parts.len())]).collect()
}

fn value(rng: &mut Rng, depth: usize) -> Value {
    match rng.u8(..if depth < 4 { 12 } else { 9 }) {
        0 => Value::Nil,
        1 => Value::Bool(rng.bool()),
        2 => Value::Int(rng.i64(..) >> rng.u8(..64)),
        3 => Value::Float(number(rng).into()),
        4 => Value::Float(f64::from_bits(rng.u64(..))),
        5 => Value::String(text(rng)),
        6 => Value::StringName(text(rng)),
        7 => Value::Vector2([number(rng), number(rng)]),
        8 => Value::Vector3([number(rng), number(rng), number(rng)]),
        9 => Value::Array((0..rng.usize(..4)).map(|_| value(rng, depth + 1)).collect()),
        10 => dictionary(rng, depth),
        _ => (0..rng.usize(..32)).fold(value(rng, 4), |inner, _| Value::Array(vec![inner])),
    }
}

fn dictionary(rng: &mut Rng, depth: usize) -> Value {
    let count = rng.usize(..4);
    Value::Dictionary((0..count).map(|_| (value(rng, depth + 1), value(rng, depth + 1))).collect())
}

fn remembering(memory: Value) -> State {
    let mut state = sample();
    state.abilities.memories[0].1 = Value::Dictionary(vec![(Value::Nil, memory)]).to_bytes();
    state
}

#[test]
fn a_snapshot_is_written_exactly_when_it_would_load() {
    let (mut rng, mut written) = (Rng::with_seed(3), 0);
    const ROUNDS: usize = 5000;
    for round in 0..ROUNDS {
        let mut state = framed_series(round);
        state.motion.pose.origin = Vec3::new(number(&mut rng), number(&mut rng), 0.0);
        (state.motion.velocity.y, state.motion.pull) = (number(&mut rng), number(&mut rng));
        state.abilities.timers_usec = vec![(name("é_1"), Micros(rng.u64(..) >> rng.u8(..64)))];
        state.abilities.memories = vec![(name("dash"), dictionary(&mut rng, 0).to_bytes())];
        let bytes = state.to_bytes();
        match State::from_bytes(&bytes) {
            Ok(_) => {
                written += 1;
                assert_eq!(state.to_checked_bytes().as_ref(), Ok(&bytes));
                let loaded = State::from_json(state.to_json().unwrap().as_bytes());
                assert_eq!(loaded.unwrap().to_bytes(), bytes);
            }
            Err(reason) => {
                assert_eq!(fault(state.to_checked_bytes()), reason);
                assert_eq!(fault(state.to_json()), reason);
            }
        }
    }
    assert!((ROUNDS / 2..ROUNDS - 100).contains(&written), "{written} were written");
}

#[test]
fn settings_that_are_written_load() {
    let (mut rng, mut written) = (Rng::with_seed(4), 0);
    const ROUNDS: usize = 2000;
    for _ in 0..ROUNDS {
        let mut preset = tuned();
        let Preset { body, profile } = &mut preset;
        let angle = number(&mut rng);
        body.floor_max_angle = angle.into();
        for field in [
            &mut body.safe_margin,
            &mut body.push_mass,
            &mut body.stop_direction.x,
            &mut profile.walk_speed,
            &mut profile.jump_release_factor,
        ] {
            *field = number(&mut rng);
        }
        let Ok(text) = preset.to_json() else { continue };
        written += 1;
        assert!(!angle.is_nan());
        preset.body.floor_max_angle = angle.min(std::f32::consts::PI).into();
        preset.profile.repair();
        assert_eq!(Preset::from_json(text.as_bytes()), Ok(preset));
    }
    assert!((ROUNDS / 2..ROUNDS - 100).contains(&written), "{written} were written");
}

/// Pairs of nulls, in the deepest dictionary that is spelled out, make the most text for their bytes.
#[test]
fn the_wordiest_memory_that_fits_as_bytes_fits_as_json() {
    let pairs = (0..MAX_BYTES / 8 - 64).map(|_| (Value::Nil, Value::Nil)).collect();
    let wrap = |inner, _| Value::Dictionary(vec![(Value::Nil, inner)]);
    let state = remembering((0..4).fold(Value::Dictionary(pairs), wrap));
    assert!(state.to_checked_bytes().is_ok());
    let text = state.to_json().unwrap();
    assert!(text.len() > 16 * MAX_BYTES, "{} bytes", text.len());
    assert!(State::from_json(text.as_bytes()) == Ok(state));
}

#[test]
fn a_snapshot_that_is_too_long_to_load_is_not_written() {
    let state = remembering(Value::String("a".repeat(MAX_BYTES)));
    assert!(fault(state.to_checked_bytes()).contains("1 MiB; keep less"));
    assert!(State::from_json(state.to_json().unwrap().as_bytes()) == Ok(state));
    let state = remembering(Value::String("\0".repeat(6 * MAX_BYTES)));
    assert!(fault(state.to_json()).contains("32 MiB; keep less"));
}
