//! Round trips, the saved files of each version, and what strangers may send.

mod writers;

use fastrand::Rng;
use glam::{Quat, Vec3};

use super::bytes::seal;
use super::memory::{self, Value};
use super::{MAX_BYTES, Preset, State};
use crate::abilities::{
    Abilities, Anchor, Change, ClipClock, FaceMode, Grip, Memory, Micros, Name, Saved, Side,
};
use crate::forces::Forces;
use crate::frames::{Frames, Jitter, Sighting, Sightings, Status, TrackedFrame};
use crate::math::Pose;
use crate::motion::{Floor, Footing, Frame, Motion, NodeId, UpSource};
use crate::settings::{FlipAxis, OnLeave};

/// These files are what users have on their disks. Never write them again: add a version.
const BYTES_V1: &[u8] = include_bytes!("../../fixtures/snapshot_v1.bin");
const JSON_V1: &str = include_str!("../../fixtures/snapshot_v1.json");
const BYTES_V2: &[u8] = include_bytes!("../../fixtures/snapshot_v2.bin");
const JSON_V2: &str = include_str!("../../fixtures/snapshot_v2.json");
const BYTES_V3: &[u8] = include_bytes!("../../fixtures/snapshot_v3.bin");
const JSON_V3: &str = include_str!("../../fixtures/snapshot_v3.json");
const SETTINGS_V1: &str = include_str!("../../fixtures/settings_v1.json");
/// The states of `series`, each after its length, which between them use every flag and name.
const SERIES_V1: &[u8] = include_bytes!("../../fixtures/snapshot_series_v1.bin");
/// The same for `framed_series`.
const SERIES_V2: &[u8] = include_bytes!("../../fixtures/snapshot_series_v2.bin");

const ABILITIES: &str = "climbing crouching dead falling_down freefall getting_up jumping running \
    sitting slipping sprinting swimming turning";
const TIMERS: &str = "climb_cooldown control_lock coyote jump_buffer knocked recovering";
const LABELS: &str = "climb cramped rooted seat seat_used water water_surface weightless";

fn name(text: &str) -> Name {
    Name(text.to_owned().into())
}

fn names(texts: &str) -> Vec<Name> {
    texts.split_whitespace().map(name).collect()
}

const LIFT_VELOCITY: Vec3 = Vec3::new(0.5, 0.25, 0.0);

/// All that version 1 could hold, at once: on a moving floor, at a wall, in a zone, with minutes on every timer.
fn fullest() -> State {
    let platform =
        Pose { origin: Vec3::new(7.0, 8.0, 9.0), rotation: Quat::from_xyzw(0.0, 0.6, 0.0, 0.8) };
    let lift = Frame { node: NodeId::of_path("/root/Level/Lift"), pose: platform };
    let motion = Motion {
        pose: Pose {
            origin: Vec3::new(1.5, -2.25, 3.1),
            rotation: Quat::from_xyzw(0.6, 0.0, 0.0, 0.8),
        },
        velocity: Vec3::new(4.0, 0.0, -0.1),
        world_velocity: Vec3::new(4.5, 0.25, -0.1),
        inherited_velocity: Vec3::ZERO,
        forces: Forces::NONE,
        target_up: Vec3::new(0.0, 0.28, 0.96),
        own_gravity_up: Some(Vec3::Z),
        up_source: UpSource::Zones(0xdead_beef),
        pull: 12.5,
        in_zone: true,
        dominant_zone: Some(NodeId::of_path("/root/Level/Planet")),
        floor: Some(Floor {
            footing: Footing::Edge,
            normal: Vec3::new(0.0, 0.6, 0.8),
            point: Vec3::new(1.5, -2.5, 2.2),
            slip: 0.75,
        }),
        frames: Frames {
            platform: Some(TrackedFrame::new(lift, Vec3::ZERO, Status::Boarded)),
            ..Frames::default()
        },
        wall: Some(Vec3::NEG_X),
        on_ceiling: true,
        fall_height: -1.25,
    };
    let grip = Grip { node: NodeId(u32::MAX), anchor: Vec3::new(0.1, 0.2, 0.3), side: Side::Left };
    let abilities = Saved {
        active: names(ABILITIES),
        suspended: names(ABILITIES),
        forced: names(ABILITIES),
        latched: names(ABILITIES),
        labels: names(LABELS),
        timers_usec: names(TIMERS).into_iter().map(|name| (name, Micros(240_000_000))).collect(),
        held: names("crouch jump sprint"),
        pressed: names("crouch jump sprint"),
        pending: ["jumping", "climbing", "sitting", "dead"]
            .map(|it| (Change::Stopped, name(it)))
            .into(),
        standard: Memory {
            launched: true,
            full_jump: false,
            jump_cuttable: true,
            crouched: true,
            grip: Some(grip),
        },
        reported: name("crouching"),
        memories: Vec::new(),
        anchors: Vec::new(),
        clocks: Vec::new(),
    };
    State { motion, abilities }
}

fn dash_memory() -> Value {
    Value::Dictionary(vec![
        (Value::StringName("charges".into()), Value::Int(2)),
        (Value::String("heat".into()), Value::Float(0.1)),
        (
            Value::String("way".into()),
            Value::Array(vec![Value::Vector3([1.0, 0.0, 0.5]), Value::Nil]),
        ),
    ])
}

/// What the saved files hold.
fn sample() -> State {
    let mut state = fullest();
    let saved = &mut state.abilities;
    saved.active = names("crouching dash running turning");
    (saved.suspended, saved.forced, saved.latched) =
        (names("running"), names("dash"), names("crouching"));
    (saved.labels, saved.held, saved.pressed) =
        (names("stunned water"), names("crouch dash"), names("jump"));
    saved.timers_usec = vec![(name("coyote"), Micros(116_666)), (name("dash_cooldown"), Micros(2))];
    saved.pending = vec![(Change::Started, name("dash")), (Change::Suspended, name("running"))];
    saved.memories = vec![(name("dash"), dash_memory().to_bytes())];
    state
}

/// Each yes or no follows its own pattern of `number`'s bits, so that no two can change places.
fn series(number: usize) -> State {
    let mut field = 0;
    let mut bit = || {
        field += 1;
        (number & field).count_ones() % 2 == 1
    };
    let State { mut motion, abilities: mut saved } = fullest();
    let floor = *motion.floor().unwrap();
    let footing = [Footing::Face, Footing::SeamlessFace, Footing::Edge, Footing::Wedge][number % 4];
    let (frame, landing) = (motion.floor_frame().filter(|_| bit()), bit());
    let sources = [UpSource::Kept, UpSource::Script, UpSource::Surface, UpSource::Engine];
    motion.up_source = sources.get(number % 5).copied().unwrap_or(motion.up_source);
    motion.own_gravity_up = motion.own_gravity_up.filter(|_| bit());
    motion.dominant_zone = motion.dominant_zone.filter(|_| bit());
    motion.wall = motion.wall.filter(|_| bit());
    let boarding;
    (motion.in_zone, boarding, motion.on_ceiling) = (bit(), bit(), bit());
    let reference =
        |velocity, status| frame.map(|frame| TrackedFrame::new(frame, velocity, status));
    motion.floor = (!number.is_multiple_of(3)).then_some(Floor { footing, ..floor });
    (motion.frames.platform, motion.frames.carrier) = match motion.floor {
        Some(_) if landing => (reference(Vec3::ZERO, Status::Boarded), None),
        Some(_) => (reference(LIFT_VELOCITY, Status::Measured), None),
        None if boarding => (None, reference(Vec3::ZERO, Status::Boarded)),
        None => (None, reference(Vec3::ZERO, Status::Guessed)),
    };
    if motion.floor.is_none() && !(boarding && frame.is_some()) {
        motion.inherited_velocity = LIFT_VELOCITY;
    }
    let side = [Side::Forward, Side::Back, Side::Left, Side::Right][number % 4];
    let grip =
        saved.standard.grip.map(|grip| Grip { side, ..grip }).filter(|_| !number.is_multiple_of(7));
    saved.standard =
        Memory { launched: bit(), full_jump: bit(), jump_cuttable: bit(), crouched: bit(), grip };
    let Saved { active, suspended, forced, latched, labels, held, pressed, .. } = &mut saved;
    for list in [active, suspended, forced, latched, labels, held, pressed] {
        list.retain(|_| bit());
    }
    saved.timers_usec.retain(|_| bit());
    let words = names(&format!("{ABILITIES} {TIMERS} {LABELS} idle floating"));
    saved.reported = words[number % words.len()].clone();
    let changes = [Change::Started, Change::Stopped, Change::Suspended, Change::Resumed];
    saved.pending = changes[..number % 5].iter().map(|change| (*change, name("dead"))).collect();
    State { motion, abilities: saved }
}

/// `state` on a jittering lift in a jittering ship, just after a shift of the origin.
fn framed(mut state: State) -> State {
    let frame = fullest().motion.floor_frame().unwrap();
    let jitter = Some(Jitter { deviation: Vec3::new(0.25, 0.0, -1.0), variation: 3.5 });
    let platform =
        TrackedFrame { frame, world_velocity: LIFT_VELOCITY, status: Status::Measured, jitter };
    let ship = Frame { node: NodeId::of_path("/root/Level/Ship/Cabin"), ..frame };
    state.motion.frames = Frames {
        platform: Some(platform),
        carrier: Some(TrackedFrame {
            frame: ship,
            world_velocity: Vec3::X * 300.0,
            status: Status::Guessed,
            jitter,
        }),
        placed: false,
        script_shift: Vec3::NEG_X * 1000.0,
        shift_deferred: true,
        ..Frames::default()
    };
    state
}

/// `series`, with every flag of what version 2 added.
fn framed_series(number: usize) -> State {
    let mut state = if number.is_multiple_of(5) { series(number) } else { framed(series(number)) };
    let (frames, bit) = (&mut state.motion.frames, |place: usize| number >> place & 1 == 1);
    let statuses = [Status::Measured, Status::Guessed, Status::Boarded, Status::Placed];
    for (index, reference) in frames.platform_then_carrier_mut().enumerate() {
        reference.status = statuses[(number / 3 + index) % 4];
        reference.jitter = reference.jitter.filter(|_| bit(index + 2));
    }
    (frames.placed, frames.shift_deferred) = (bit(0), bit(1));
    state
}

/// `state`, with all that version 3 added.
fn anchored(mut state: State) -> State {
    let (frames, pose) = (&mut state.motion.frames, fullest().motion.pose);
    let sighting = |number| Sighting { node: NodeId(number), place: !number };
    frames.sightings = (0..Sightings::CAPACITY as u32).map(sighting).collect();
    frames.platform = frames.platform.map(|it| TrackedFrame { status: Status::Emerged, ..it });
    let anchor = |ability, node| (name(ability), Anchor { node, pose });
    state.abilities.anchors = vec![anchor("dash", None), anchor("ledge_grab", Some(NodeId(9)))];
    let clock = ClipClock { usec: Micros(250_005), began_on_floor: true };
    state.abilities.clocks = vec![(name("vault"), clock)];
    state.motion.forces =
        Forces { velocity: Vec3::X * 2.5, kick: Vec3::Y * 0.5, acceleration: Vec3::Z * -20.0 };
    state
}

fn tuned() -> Preset {
    let mut preset = Preset::default();
    preset.body.align_to_surface = true;
    preset.body.align_flip_axis = FlipAxis::Forward;
    preset.body.stop_direction = Vec3::NEG_Y;
    preset.body.platform_on_leave = OnLeave::DoNothing;
    preset.profile.walk_speed = 6.5;
    preset.profile.face_mode = FaceMode::Look;
    preset
}

fn fault<T: std::fmt::Debug>(outcome: Result<T, String>) -> String {
    outcome.unwrap_err()
}

#[test]
fn version_3_is_read_and_written_as_it_was_released() {
    let state = anchored(framed(sample()));
    assert_eq!(state.to_bytes(), BYTES_V3);
    assert_eq!(state.to_json().unwrap(), JSON_V3.replace('\r', ""));
    assert_eq!(State::from_bytes(BYTES_V3).as_ref(), Ok(&state));
    assert_eq!(State::from_json(JSON_V3.as_bytes()), Ok(state));
}

#[test]
fn version_2_is_read_whole() {
    assert_eq!(State::from_bytes(BYTES_V2), Ok(framed(sample())));
    let mut rest = SERIES_V2;
    for number in 0..64 {
        let bytes;
        (bytes, rest) = rest[2..].split_at(u16::from_le_bytes([rest[0], rest[1]]).into());
        assert_eq!(State::from_bytes(bytes), Ok(framed_series(number)));
    }
    assert!(rest.is_empty());
    assert_eq!(State::from_json(JSON_V2.as_bytes()), Ok(framed(sample())));
}

#[test]
fn version_1_is_read_whole() {
    assert_eq!(State::from_bytes(BYTES_V1), Ok(sample()));
    let mut rest = SERIES_V1;
    for number in 0..128 {
        let bytes;
        (bytes, rest) = rest[1..].split_at(rest[0].into());
        assert_eq!(State::from_bytes(bytes), Ok(series(number)));
    }
    assert!(rest.is_empty());
    assert_eq!(State::from_json(JSON_V1.as_bytes()), Ok(sample()));
    let boarding =
        State::from_json(br#"{"position": [0, 0, 0], "carrier": {"node": 7}, "boarding": true}"#);
    assert_eq!(boarding.unwrap().motion.frames.carrier.unwrap().status, Status::Boarded);
    assert_eq!(Preset::from_json(SETTINGS_V1.as_bytes()), Ok(tuned()));
}

#[test]
fn the_fullest_standard_state_fits_in_the_documented_size() {
    let size = fullest().to_bytes().len();
    assert!(size <= 256, "{size} bytes");
    let size = framed(fullest()).to_bytes().len();
    assert!(size <= 360, "{size} bytes in moving frames");
}

#[test]
fn both_forms_keep_every_bit() {
    let mut rng = Rng::with_seed(1);
    let mut number = || loop {
        let value =
            [f32::from_bits(rng.u32(..)), -0.0, 7.038531e-26, rng.i32(..) as f32][rng.usize(..4)];
        if value.abs() < 1e9 {
            return value;
        }
    };
    for round in 0..2000 {
        let state = framed_series(round);
        let mut state = if round % 3 == 0 { anchored(state) } else { state };
        state.motion.pose.origin = Vec3::new(number(), number(), number());
        state.motion.velocity = Vec3::new(number(), number(), number());
        state.motion.pull = number();
        let bytes = state.to_bytes();
        assert_eq!(State::from_bytes(&bytes).as_ref(), Ok(&state));
        assert_eq!(State::from_bytes(&bytes).unwrap().to_bytes(), bytes);
        assert_eq!(
            State::from_json(state.to_json().unwrap().as_bytes()).unwrap().to_bytes(),
            bytes
        );
    }
}

#[test]
fn every_cut_and_every_flipped_bit_is_refused() {
    for good in [BYTES_V1, BYTES_V2, BYTES_V3] {
        for length in 0..good.len() {
            assert!(State::from_bytes(&good[..length]).is_err());
        }
        for bit in 0..8 * good.len() {
            let mut bytes = good.to_vec();
            bytes[bit / 8] ^= 1 << (bit % 8);
            assert!(State::from_bytes(&bytes).is_err());
        }
    }
}

fn mutate(rng: &mut Rng, original: &[u8]) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..bytes.len());
        match rng.u8(..5) {
            0 => bytes[at] = rng.u8(..),
            1 => bytes[at] = rng.choice(*b"\0\x7f\x80\xff[{\"\\.-0").unwrap(),
            2 => bytes.insert(at, rng.u8(..)),
            3 => bytes[at] ^= 1 << rng.u8(..8),
            _ => drop(bytes.drain(at + 1..bytes.len().min(at + rng.usize(1..9)))),
        }
    }
    bytes
}

/// A stranger can work out a checksum, so the mutants are given a good one.
#[test]
fn fuzzed_input_is_refused_or_is_a_state_that_survives_saving() {
    let (mut rng, mut passed) = (Rng::with_seed(2), 0);
    for round in 0..60_000 {
        let (json, bytes) =
            [(JSON_V1, BYTES_V1), (JSON_V2, BYTES_V2), (JSON_V3, BYTES_V3)][round / 10 % 3];
        let outcome = match round % 10 {
            0 => State::from_json(&mutate(&mut rng, json.as_bytes())),
            _ => State::from_bytes(&seal(mutate(&mut rng, &bytes[..bytes.len() - 4]))),
        };
        let Ok(state) = outcome else { continue };
        passed += 1;
        assert!(state.motion.pose.rotation.is_normalized() && state.motion.velocity.is_finite());
        assert_eq!(State::from_bytes(&state.to_bytes()).as_ref(), Ok(&state));
        let _ = Abilities::default().restore(&state.abilities);
        if round % 7 == 0 {
            assert_eq!(State::from_json(state.to_json().unwrap().as_bytes()).as_ref(), Ok(&state));
        }
    }
    assert!(passed > 1000, "only {passed} mutants got past the first checks");
    for _ in 0..5000 {
        if let Ok(preset) = Preset::from_json(&mutate(&mut rng, SETTINGS_V1.as_bytes())) {
            assert_eq!(Preset::from_json(preset.to_json().unwrap().as_bytes()), Ok(preset));
        }
    }
}

#[test]
fn values_that_no_tick_leaves_are_refused_by_name() {
    type Spoil = fn(&mut Motion);
    let cases: [(&str, Spoil); 6] = [
        ("position", |motion| motion.pose.origin.x = f32::NAN),
        ("rotation", |motion| motion.pose.rotation.w = 2.0),
        ("velocity", |motion| motion.velocity.y = 1e30),
        ("target_up", |motion| motion.target_up = Vec3::ZERO),
        ("wall_normal", |motion| motion.wall = Some(Vec3::NAN)),
        ("pull", |motion| motion.pull = f32::INFINITY),
    ];
    for (key, spoil) in cases {
        let mut state = sample();
        spoil(&mut state.motion);
        assert!(fault(State::from_bytes(&state.to_bytes())).starts_with(key), "{key}");
    }
}

#[test]
fn later_versions_and_great_sizes_are_refused() {
    assert!(fault(State::from_bytes(&seal(vec![4, 0, 0]))).contains("update the addon"));
    assert!(fault(State::from_json(br#"{"new": 1, "version": 4}"#)).contains("update the addon"));
    assert!(fault(State::from_bytes(&vec![0; MAX_BYTES + 1])).contains("1 MiB"));
    assert!(fault(Preset::from_json(&vec![b' '; MAX_BYTES + 1])).contains("1 MiB"));
    assert!(fault(State::from_json(&vec![b' '; 32 * MAX_BYTES + 1])).contains("32 MiB"));
    assert!(fault(Preset::from_json(&[b'['; 33])).contains("32 levels"));
}

#[test]
fn a_memory_with_an_object_or_no_end_is_refused() {
    let holding = |value| Value::Dictionary(vec![(Value::Nil, value)]).to_bytes();
    let words =
        |words: &[u32]| Value::Encoded(words.iter().flat_map(|w| w.to_le_bytes()).collect());
    assert!(memory::check(&holding(words(&[24 | 1 << 16, 7, 0]))).unwrap_err().contains("object"));
    assert!(memory::check(&holding(words(&[28 | 3 << 16, 0, 0]))).unwrap_err().contains("script"));
    assert!(memory::check(&holding(words(&[28, i32::MAX as u32]))).is_err());
    assert!(memory::check(&Value::Int(1).to_bytes()).is_err());
    let nested = |levels| (1..levels).fold(Value::Nil, |inner, _| Value::Array(vec![inner]));
    assert!(memory::check(&holding(nested(33))).unwrap_err().contains("32 levels"));
    let mut state = sample();
    state.abilities.memories[0].1 = holding(nested(32));
    assert_eq!(State::from_json(state.to_json().unwrap().as_bytes()), Ok(state));
}

#[test]
fn json_errors_name_the_key_and_the_line() {
    for (text, said) in [
        ("{\n\"profile\": {\"walk_speed\": \"5\"}}", "profile.walk_speed, line 2: invalid type"),
        (
            r#"{"profile": {"walk_sped": 5}}"#,
            "walk_sped, line 1: there is no such key; the nearest is \"walk_speed\"",
        ),
        (r#"{"profile": {"walk_speed": -1}}"#, "profile.walk_speed is -1; make it 0 or more"),
        (r#"{"profile": {"walk_speed": 1, "walk_speed": 2}}"#, "duplicate field `walk_speed`"),
        (
            r#"{"body": {"floor_max_angle": 45}}"#,
            "body.floor_max_angle is 45; make it from 0 to 3.14, in radians",
        ),
        (r#"{"body": {"surface_mask": 1.5}}"#, "body.surface_mask, line 1"),
        (r#"{"body": {"push_mass": 1e39}}"#, "body.push_mass"),
        (r#"{"body": []}"#, "body, line 1: invalid type"),
        ("[]", "expected an object"),
        ("{\r\n\r\n\"body\": {},}", "line 3: trailing comma"),
        ("{} {}", "line 1: trailing characters"),
        ("{\n// faster\n}", "line 2: this cannot be read here"),
        (" ", "it is empty"),
        (JSON_V1, "format: it is \"gravity_controller_snapshot\""),
    ] {
        let fault = fault(Preset::from_json(text.as_bytes()));
        assert!(fault.contains(said), "{fault}");
    }
    assert!(fault(State::from_json(br#"{"pull": null}"#)).starts_with("pull, line 1"));
    assert!(fault(State::from_json(b"{}")).starts_with("position"));
}

#[test]
fn json_as_people_save_it_loads_the_same() {
    let forms = |clean: &str| {
        let marked = format!("\u{feff}{clean}");
        let sorted = serde_json::from_str::<serde_json::Value>(clean).unwrap().to_string();
        let mut forms: Vec<Vec<u8>> = vec![
            marked.clone().into(),
            sorted.into(),
            clean.replace('\n', "\r\n").into(),
            clean.replace(".0,", ",").into(),
            clean.replace("\"version\": 1", "\"version\": 1.00").replace("95,", "95.0,").into(),
        ];
        forms.push(marked.encode_utf16().flat_map(u16::to_le_bytes).collect());
        forms.push(marked.encode_utf16().flat_map(u16::to_be_bytes).collect());
        forms
    };
    forms(SETTINGS_V1).iter().for_each(|form| assert_eq!(Preset::from_json(form), Ok(tuned())));
    forms(JSON_V2).iter().for_each(|form| assert_eq!(State::from_json(form), Ok(framed(sample()))));
    forms(JSON_V1).iter().for_each(|form| assert_eq!(State::from_json(form), Ok(sample())));
}

#[test]
fn text_in_any_other_encoding_is_refused_with_the_cause() {
    let marked = format!("\u{feff}{SETTINGS_V1}");
    let forms: [Vec<u8>; 4] = [
        SETTINGS_V1.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        SETTINGS_V1.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.chars().flat_map(|c| u32::from(c).to_le_bytes()).collect(),
        marked.chars().flat_map(|c| u32::from(c).to_be_bytes()).collect(),
    ];
    for form in forms {
        assert!(fault(Preset::from_json(&form)).starts_with("line 1 is not text in UTF-8"));
    }
    assert!(
        fault(Preset::from_json(b"{\n\"\xe9\": 1}")).starts_with("line 2 is not text in UTF-8")
    );
    for (text, said) in [
        ("\u{feff}\u{feff}{}", "line 1 has the character U+FEFF"),
        ("{}\n\u{1a}", "line 2 has the character U+001A"),
        ("{\n\u{201c}body\u{201d}: {}}", "line 2 has the character U+201C"),
    ] {
        assert!(fault(Preset::from_json(text.as_bytes())).starts_with(said), "{said}");
    }
}

#[test]
fn keys_that_are_left_out_take_their_defaults() {
    assert_eq!(Preset::from_json(b"{}"), Ok(Preset::default()));
    let state = State::from_json(br#"{"position": [1, 2, 3], "rotation": [0.71, 0, 0, 0.71]}"#);
    let State { motion, abilities } = state.unwrap();
    assert!(motion.target_up.abs_diff_eq(Vec3::Z, 1e-6));
    assert_eq!(motion, Motion::new(motion.pose, 9.8));
    assert_eq!(abilities, Abilities::default().save());
}
