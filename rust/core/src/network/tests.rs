//! The two decoders against any bytes, and playback over a bad line.

use fastrand::Rng;
use glam::{Quat, Vec3};

use super::wire::{MAX_BYTES, seal};
use super::*;
use crate::math::{Pose, turn_angle};
use crate::motion::NodeId;

const DELTA: f32 = 1.0 / 60.0;

fn vector(rng: &mut Rng, size: f32) -> Vec3 {
    (Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0) * size
}

fn random_update(rng: &mut Rng) -> Update {
    let rotation = Quat::from_scaled_axis(vector(rng, 3.0));
    let size = [1.0, 60.0, 500.0][rng.usize(..3)];
    let (frame, origin) = (rng.bool().then(|| NodeId(rng.u32(..))), vector(rng, size));
    let event = |rng: &mut Rng| match rng.u8(..5) {
        0 => Event::Landed { speed: 4.0 },
        1 => [Event::Jumped, Event::Teleported, Event::Portal][rng.usize(..3)],
        _ => Event::Started(rng.u8(..45)),
    };
    let active = 1 << rng.u8(..13) | 1 << rng.u8(..13) | rng.u64(..1 << 16) << 13;
    Update {
        time: rng.u32(..1 << 14),
        place: Place { frame, pose: Pose { origin, rotation }, velocity: vector(rng, 30.0) },
        look: Look {
            is_on_floor: rng.bool(),
            is_crouched: rng.bool(),
            is_pushing: rng.bool(),
            is_throwing: rng.bool(),
            state: rng.u8(..),
            active,
        },
        event_count: rng.u32(..32),
        events: (0..rng.usize(..8)).map(|_| (event(rng), rng.u8(..8))).collect(),
    }
}

#[test]
fn an_update_fits_and_comes_back_to_within_its_precision() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..5000 {
        let mut sent = random_update(&mut rng);
        let got = Update::from_bytes(&sent.to_bytes()).unwrap();
        let (a, b) = (sent.place, got.place);
        assert!(a.pose.origin.distance(b.pose.origin) < 1e-3 && a.frame == b.frame);
        assert!(turn_angle(a.pose.rotation * b.pose.rotation.conjugate()) < 0.005);
        assert!(a.velocity.distance(b.velocity) < 0.11);
        assert_eq!((sent.time, sent.look, sent.event_count), (got.time, got.look, got.event_count));
        assert!(sent.events.starts_with(&got.events));
        sent.look.active = u64::MAX;
        assert!(sent.to_bytes().len() <= MAX_BYTES && Update::from_bytes(&sent.to_bytes()).is_ok());
    }
}

#[test]
fn a_command_comes_back_to_within_its_precision() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..2000 {
        let (movement, look) = (vector(&mut rng, 0.57), vector(&mut rng, 1.0).normalize());
        let sent =
            Command { movement, look, face_look: rng.bool(), held: rng.u64(..) >> rng.u8(..64) };
        let got = Command::from_bytes(&sent.to_bytes()).unwrap();
        assert!(got.movement.distance(movement) < 1e-4 && got.look.distance(look) < 1e-4);
        assert_eq!((got.face_look, got.held), (sent.face_look, sent.held));
    }
    assert_eq!(Command::from_bytes(&Command::default().to_bytes()), Ok(Command::default()));
}

#[test]
fn every_cut_and_every_flipped_bit_is_refused() {
    let (update, command) =
        (random_update(&mut Rng::with_seed(3)).to_bytes(), Command::default().to_bytes());
    assert!(Update::from_bytes(&command).is_err() && Command::from_bytes(&update).is_err());
    for good in [update, command] {
        let cuts = (0..good.len()).map(|length| good[..length].to_vec());
        let flips = (0..8 * good.len()).map(|bit| {
            let mut bytes = good.clone();
            bytes[bit / 8] ^= 1 << (bit % 8);
            bytes
        });
        for bad in cuts.chain(flips) {
            assert!(Update::from_bytes(&bad).is_err() && Command::from_bytes(&bad).is_err());
        }
    }
}

/// A stranger can work out a checksum, so the mutants are given a good one.
fn mutant(rng: &mut Rng, mut bytes: Vec<u8>, kind: u32) -> Vec<u8> {
    bytes.truncate(bytes.len() - 2);
    for _ in 0..rng.usize(1..12) {
        let at = rng.usize(..bytes.len());
        bytes[at] = [0, 255, rng.u8(..), rng.u8(..)][rng.usize(..4)];
    }
    bytes.resize(bytes.len() + rng.usize(..3) - 1, rng.u8(..));
    seal(bytes, kind)
}

#[test]
fn a_fuzzed_command_steers_no_harder_than_a_stick() {
    let (mut rng, mut passed) = (Rng::with_seed(4), 0);
    for _ in 0..50_000 {
        let good = Command { held: rng.u64(..256), ..Command::default() }.to_bytes();
        if let Ok(got) = Command::from_bytes(&mutant(&mut rng, good, command::KIND)) {
            assert!(got.movement.length() < 1.000_001 && got.look.length() < 1.000_001);
            passed += 1;
        }
    }
    assert!(passed > 1000, "only {passed} mutants were read");
}

#[test]
fn fuzzed_updates_never_show_a_body_that_is_not_finite() {
    let (mut rng, mut passed, mut playback) = (Rng::with_seed(5), 0, Playback::default());
    for round in 0..100_000u32 {
        let good = Update { time: round * 10, ..random_update(&mut rng) }.to_bytes();
        if let Ok(update) = Update::from_bytes(&mutant(&mut rng, good, update::KIND)) {
            playback.receive(update);
            passed += 1;
        }
        let frames = &mut |NodeId(id)| (id % 3 != 0).then(Pose::default);
        if let Ok(Some(shown)) = playback.advance(DELTA, frames, &mut Vec::new()) {
            assert!(shown.pose.origin.is_finite() && shown.velocity.is_finite());
            assert!(shown.pose.rotation.is_normalized());
        }
    }
    assert!(passed > 5000, "only {passed} mutants were read");
}

/// Plays `body` for `seconds` through a line with 50 to 83 ms of delay and 10% loss. Returns what each tick
/// showed, and how many updates were sent.
fn play(
    seed: u64,
    seconds: f32,
    frame_at: impl Fn(f32) -> Pose,
    body: impl Fn(u32, &mut Sender) -> Place,
) -> (Vec<(Shown, Vec<Step>)>, usize) {
    let (mut rng, mut sender, mut playback) =
        (Rng::with_seed(seed), Sender::default(), Playback::default());
    let (mut line, mut seen, mut sent) = (Vec::new(), Vec::new(), 0);
    for tick in 0..(seconds / DELTA) as u32 {
        let place = body(tick, &mut sender);
        sender.observe(place, Look { is_on_floor: true, active: 9, ..Look::default() }, DELTA);
        if sender.take_turn(0.05) {
            sent += 1;
            let bytes = sender.update().unwrap().to_bytes();
            line.extend((rng.f32() > 0.1).then(|| (tick + rng.u32(3..=5), bytes)));
        }
        for (_, bytes) in line.extract_if(.., |(due, _)| *due <= tick) {
            playback.receive(Update::from_bytes(&bytes).unwrap());
        }
        let (mut steps, frame) = (Vec::new(), frame_at(tick as f32 * DELTA));
        let shown = playback.advance(DELTA, &mut |_| Some(frame), &mut steps).unwrap();
        seen.extend(shown.map(|shown| (shown, steps)));
    }
    (seen, sent)
}

fn steps_of(seen: &[(Shown, Vec<Step>)]) -> impl Iterator<Item = f32> {
    seen.windows(2).map(|pair| pair[0].0.pose.origin.distance(pair[1].0.pose.origin))
}

#[test]
fn a_run_round_a_small_planet_is_smooth_and_on_the_ground_through_several_wraps_of_the_clock() {
    for seed in 0..10 {
        let (seen, _) = play(
            seed,
            90.0,
            |_| Pose::default(),
            |tick, _| {
                let rotation = Quat::from_rotation_x(-(tick as f32) * DELTA * 5.0 / 3.0);
                let pose = Pose { origin: rotation * Vec3::Y * 3.0, rotation };
                Place { frame: None, pose, velocity: pose.forward() * 5.0 }
            },
        );
        for step in steps_of(&seen[15..]) {
            assert!((0.5..1.5).contains(&(step / (5.0 * DELTA))), "seed {seed}: {step}");
        }
        let heights = seen[15..].iter().map(|(shown, _)| (shown.pose.origin.length() - 3.0).abs());
        assert!(heights.filter(|off| *off > 0.01).count() < seen.len() / 100, "seed {seed}");
    }
}

#[test]
fn each_event_arrives_once_and_a_teleport_cuts() {
    for seed in 0..20 {
        let (seen, _) = play(
            seed,
            20.0,
            |_| Pose::default(),
            |tick, sender| {
                let events: &[Event] = match tick % 100 {
                    30 => &[Event::Landed { speed: 4.0 }, Event::Started(0), Event::Started(1)],
                    60 => &[Event::Teleported],
                    _ => &[],
                };
                events.iter().for_each(|event| sender.note(*event));
                let origin = Vec3::new(tick as f32 * DELTA, 0.0, ((tick + 40) / 100) as f32 * 0.7);
                Place {
                    frame: Some(NodeId(1)),
                    pose: Pose { origin, ..Pose::default() },
                    velocity: Vec3::X,
                }
            },
        );
        let count = |event| {
            seen.iter().flat_map(|it| &it.1).filter(|it| **it == Step::Event(event)).count()
        };
        assert_eq!([Event::Started(0), Event::Started(1), Event::Teleported].map(count), [12; 3]);
        for (step, (shown, steps)) in steps_of(&seen).zip(&seen[1..]) {
            assert_eq!(shown.is_cut, steps.contains(&Step::Event(Event::Teleported)));
            assert!(if shown.is_cut { step > 0.6 } else { step < 0.03 }, "seed {seed}: {step}");
        }
    }
}

#[test]
fn a_body_steps_onto_a_moving_platform_without_a_skip_and_then_sends_little() {
    let platform = |time: f32| Pose { origin: Vec3::Z * 4.0 * time, ..Pose::default() };
    for seed in 0..20 {
        let (seen, sent) = play(seed, 13.0, platform, |tick, _| {
            let (origin, is_aboard) = (Vec3::X * tick.min(180) as f32 * 5.0 * DELTA, tick >= 120);
            let origin = origin - Vec3::Z * if is_aboard { 8.0 } else { 0.0 };
            let velocity = Vec3::X * if tick < 180 { 5.0 } else { 0.0 };
            Place {
                frame: is_aboard.then_some(NodeId(1)),
                pose: Pose { origin, ..Pose::default() },
                velocity,
            }
        });
        assert!(steps_of(&seen).all(|step| step < 1.5 * 6.4 * DELTA), "seed {seed}");
        let (shown, _) = seen.last().unwrap();
        assert!(
            shown
                .frame
                .unwrap()
                .1
                .local_point(shown.pose.origin)
                .distance(Vec3::new(15.0, 0.0, -8.0))
                < 1e-3
        );
        assert!(sent <= 3 * 20 + 6 + 10, "{sent} updates");
    }
}

/// What is left of such a jump across its up is only rounding, which may point anywhere.
#[test]
fn a_jump_on_the_spot_stays_on_it_under_any_up() {
    let mut rng = Rng::with_seed(9);
    for _ in 0..5000 {
        let rotation = Quat::from_scaled_axis(vector(&mut rng, 3.0));
        let up = rotation * Vec3::Y;
        let at = |height: f32, rise: f32| Place {
            frame: None,
            pose: Pose { origin: up * height, rotation },
            velocity: up * rise,
        };
        let middle = path::Piece::new(at(0.0, 5.0), at(0.45, 4.0), [0.0, 0.1], true).at(0.05);
        assert!(middle.pose.origin.distance(up * 0.2375) < 1e-4, "{middle:?}");
    }
}
