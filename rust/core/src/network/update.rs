//! A body as other peers see it, and the layout of that in at most 32 bytes.
//!
//! The fields of fixed size come first. The room that is left goes to the running abilities, and then to
//! as many of the latest events as fit. So each event is in several updates, and survives a loss.

use glam::Vec3;
use smallvec::SmallVec;

use super::wire::{Reader, Scaled, Writer};
use crate::abilities::{Label, standard};
use crate::math::Pose;
use crate::motion::NodeId;

/// It changes with the layout, so that peers with different layouts refuse each other's bytes.
pub(super) const KIND: u32 = 0x0001_0002;
/// An update's time counts in these parts of a second, which every usual tick is a whole number of.
pub(super) const TIME_UNITS: f64 = 600.0;
pub(super) const TIME_BITS: u32 = 14;
pub(super) const COUNT_BITS: u32 = 5;
/// An event's age counts in these parts of a second, up to `MAX_AGE`, which stands for any more.
pub(super) const AGE_UNITS: f64 = 60.0;
pub(super) const MAX_AGE: u8 = 7;
pub(super) const MAX_EVENTS: usize = 7;

/// It is good to 0.1 mm within 64 m, and to 1 mm within 512 m.
const POSITION: Scaled = Scaled { bits: 20, exponent_bits: 4, least: 1.0 / 8192.0 };
/// Further than this from the origin, a position that is in no frame is sent whole.
const NEAR: f32 = 256.0;
/// No position is believed beyond this, as in a snapshot.
const FARTHEST: f32 = 1e9;
/// It is good to 0.4% of the speed.
const VELOCITY: Scaled = Scaled { bits: 9, exponent_bits: 4, least: 1.0 / 1024.0 };
/// The square root of a landing's speed is sent, in parts of this. That covers up to 62 m/s.
const IMPACT_UNITS: f32 = 8.0;

const STANDARD_COUNT: u8 = standard::NAMES.len() as u8;
/// The abilities whose numbers are below this are sent. The standard ones come first.
pub const MAX_ABILITIES: u8 = STANDARD_COUNT + 32;
/// These have the codes from 0 up, which take three bits.
const COMMON: [Label; 5] =
    [Label::RUNNING, Label::FREEFALL, Label::JUMPING, Label::TURNING, Label::SPRINTING];
/// A landing among the events, and the end of a list of abilities.
const LANDED_OR_END: u32 = 5;
/// A number of four bits follows: a standard ability, or one of `RARE` after those.
const OTHER: u32 = 6;
const RARE: [Event; 3] = [Event::Jumped, Event::Teleported, Event::Portal];
/// The number of one of the user's abilities follows.
const CUSTOM: u32 = 7;
const _: () = assert!(STANDARD_COUNT as usize + RARE.len() <= 16);

/// Where a body is, in the space of `frame` or else of the world.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Place {
    pub frame: Option<NodeId>,
    pub pose: Pose,
    /// The body's own, as its animation needs it: level on a floor, and without a platform's.
    pub velocity: Vec3,
}

/// What a body is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Look {
    pub is_on_floor: bool,
    pub is_crouched: bool,
    /// These two are only for its animation.
    pub is_pushing: bool,
    pub is_throwing: bool,
    /// The index of the label behind its `movement_state`.
    pub state: u8,
    /// A bit for each ability that has started and not stopped, at the ability's number.
    pub active: u64,
}

/// What a comparison of two looks may not show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    /// With the ability's number.
    Started(u8),
    /// A jump that a script made, with no ability.
    Jumped,
    Landed {
        speed: f32,
    },
    Teleported,
    Portal,
}

impl Event {
    /// The start of the standard jump.
    pub const JUMP: Self = Self::Started(Label::JUMPING.index() as u8);
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Update {
    /// The sender's clock. It wraps round, as `event_count` does.
    pub time: u32,
    pub place: Place,
    pub look: Look,
    /// How many events the body has had.
    pub event_count: u32,
    /// The latest of them, the newest first, each with its age.
    pub events: SmallVec<[(Event, u8); MAX_EVENTS]>,
}

impl Update {
    pub fn to_bytes(&self) -> Vec<u8> {
        let (mut to, Place { frame, pose, velocity }) = (Writer::default(), self.place);
        to.put(TIME_BITS, self.time % (1 << TIME_BITS));
        to.put(1, frame.is_some());
        let is_far = frame.is_none() && pose.origin.abs().max_element() > NEAR;
        match frame {
            Some(NodeId(id)) => to.put(32, id),
            None => to.put(1, is_far),
        }
        if is_far {
            let origin = pose.origin.clamp(Vec3::splat(-FARTHEST), Vec3::splat(FARTHEST));
            origin.to_array().into_iter().for_each(|part| to.put(32, part.to_bits()));
        } else {
            to.scaled(POSITION, pose.origin);
        }
        to.rotation(pose.rotation);
        to.scaled(VELOCITY, velocity);
        to.put(COUNT_BITS, self.event_count % (1 << COUNT_BITS));
        write_look(&mut to, &self.look);
        write_events(&mut to, &self.events);
        to.seal(KIND)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, &'static str> {
        Reader::open(bytes, KIND, |from| {
            let time = from.take(TIME_BITS)?;
            let frame = if from.flag()? { Some(NodeId(from.take(32)?)) } else { None };
            let origin = if frame.is_none() && from.flag()? {
                let mut part =
                    || from.take(32).map(f32::from_bits).filter(|it| it.abs() <= FARTHEST);
                Vec3::new(part()?, part()?, part()?)
            } else {
                from.scaled(POSITION)?
            };
            let pose = Pose { origin, rotation: from.rotation()? };
            let place = Place { frame, pose, velocity: from.scaled(VELOCITY)? };
            let (event_count, look) = (from.take(COUNT_BITS)?, read_look(from)?);
            let events = (0..from.take(3)?).map(|_| Some((read_event(from)?, from.take(3)? as u8)));
            Some(Self { time, place, look, event_count, events: events.collect::<Option<_>>()? })
        })
    }
}

/// The standard abilities are a list, and the user's are a mask that ends at the last active one.
fn write_look(to: &mut Writer, look: &Look) {
    /// For the end of the list, the mask's flag and its length, and the number of events.
    const CLOSING_BITS: u32 = 3 + 1 + 5 + 3;
    for flag in [look.is_on_floor, look.is_crouched, look.is_pushing, look.is_throwing] {
        to.put(1, flag);
    }
    to.put(8, look.state);
    for number in (0..STANDARD_COUNT).filter(|number| look.active >> number & 1 != 0) {
        let code = code_of(Event::Started(number));
        if code.bits() + CLOSING_BITS <= to.bits_left() {
            to.append(&code);
        }
    }
    let room = (to.bits_left() - CLOSING_BITS).min(u32::BITS);
    to.put(3, LANDED_OR_END);
    let custom = (look.active >> STANDARD_COUNT & ((1 << room) - 1)) as u32;
    to.put(1, custom != 0);
    if custom != 0 {
        to.put(5, custom.ilog2());
        to.put(custom.ilog2() + 1, custom);
    }
}

fn read_look(from: &mut Reader) -> Option<Look> {
    let [is_on_floor, is_crouched, is_pushing, is_throwing] =
        [from.flag()?, from.flag()?, from.flag()?, from.flag()?];
    let state = from.take(8)? as u8;
    let mut active = 0;
    loop {
        match from.take(3)? {
            LANDED_OR_END => break,
            code => match read_coded(from, code)? {
                Event::Started(number) => active |= 1 << number,
                _ => return None,
            },
        }
    }
    if from.flag()? {
        let bits = from.take(5)? + 1;
        active |= u64::from(from.take(bits)?) << STANDARD_COUNT;
    }
    Some(Look { is_on_floor, is_crouched, is_pushing, is_throwing, state, active })
}

fn write_events(to: &mut Writer, events: &[(Event, u8)]) {
    let (mut list, mut count) = (Writer::default(), 0u32);
    for &(event, age) in events.iter().take(MAX_EVENTS) {
        let mut entry = code_of(event);
        entry.put(3, age.min(MAX_AGE));
        if 3 + list.bits() + entry.bits() > to.bits_left() {
            break;
        }
        list.append(&entry);
        count += 1;
    }
    to.put(3, count);
    to.append(&list);
}

fn code_of(event: Event) -> Writer {
    let common = COMMON.iter().position(|it| event == Event::Started(it.index() as u8));
    let rare = RARE.iter().position(|it| event == *it).unwrap_or_default();
    let (code, bits, value) = match (event, common) {
        (_, Some(code)) => (code as u32, 0, 0),
        (Event::Landed { speed }, _) => {
            (LANDED_OR_END, 6, ((speed.sqrt() * IMPACT_UNITS).round() as u8).min(63))
        }
        (Event::Started(number), _) if number < STANDARD_COUNT => (OTHER, 4, number),
        (Event::Started(number), _) => (CUSTOM, 5, number - STANDARD_COUNT),
        _ => (OTHER, 4, STANDARD_COUNT + rare as u8),
    };
    let mut to = Writer::default();
    to.put(3, code);
    if bits > 0 {
        to.put(bits, value);
    }
    to
}

fn read_event(from: &mut Reader) -> Option<Event> {
    let code = from.take(3)?;
    read_coded(from, code)
}

fn read_coded(from: &mut Reader, code: u32) -> Option<Event> {
    Some(match code {
        LANDED_OR_END => {
            Event::Landed { speed: crate::math::square(from.take(6)? as f32 / IMPACT_UNITS) }
        }
        OTHER => match from.take(4)? as u8 {
            number if number < STANDARD_COUNT => Event::Started(number),
            number => *RARE.get(usize::from(number - STANDARD_COUNT))?,
        },
        CUSTOM => Event::Started(STANDARD_COUNT + from.take(5)? as u8),
        common => Event::Started(COMMON.get(common as usize)?.index() as u8),
    })
}
