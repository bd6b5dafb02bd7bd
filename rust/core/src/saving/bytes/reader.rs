//! Reads every version.

use std::borrow::Cow;

use glam::{Quat, Vec3};
use serde::Deserialize;

use super::{ACTIONS, Flags, LABELS, SPELLED};
use crate::abilities::{Anchor, Change, ClipClock, Grip, Memory, Micros, Name, Saved, Side};
use crate::forces::Forces;
use crate::frames::{Frames, Jitter, Sighting, Sightings, Status, TrackedFrame};
use crate::math::Pose;
use crate::motion::{Floor, Footing, Frame, Motion, NodeId, UpSource};
use crate::saving::version_1;

/// More entries than a body can have in any list.
const LONGEST_LIST: usize = 2048;
const FOOTINGS: [Footing; 4] =
    [Footing::Face, Footing::SeamlessFace, Footing::Edge, Footing::Wedge];
const STATUSES: [Status; 5] =
    [Status::Measured, Status::Guessed, Status::Boarded, Status::Placed, Status::Emerged];
const SIDES: [Side; 4] = [Side::Forward, Side::Back, Side::Left, Side::Right];
const CHANGES: [Change; 4] = [Change::Started, Change::Stopped, Change::Suspended, Change::Resumed];

/// Each method undoes the writer's of the same name, and returns `None` for malformed bytes.
/// Fields of a struct are read in the order in which they are written here.
pub struct Reader<'a> {
    pub bytes: &'a [u8],
    pub(super) flags: Flags,
}

impl<'a> Reader<'a> {
    pub fn take<T: Deserialize<'a>>(&mut self) -> Option<T> {
        let (value, rest) = postcard::take_from_bytes(self.bytes).ok()?;
        self.bytes = rest;
        Some(value)
    }

    fn flag(&mut self) -> Option<bool> {
        if self.flags.left == 0 {
            self.flags = Flags { byte: self.take::<u8>()?.into(), left: u8::BITS };
        }
        self.flags.left -= 1;
        Some(self.flags.byte >> self.flags.left & 1 != 0)
    }

    fn choice(&mut self, bits: u32) -> Option<usize> {
        (0..bits).map(|bit| Some(usize::from(self.flag()?) << bit)).sum()
    }

    fn option<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<Option<T>> {
        if self.flag()? { read(self).map(Some) } else { Some(None) }
    }

    fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let count = self.option(Self::take::<usize>)?.unwrap_or(0);
        (count <= LONGEST_LIST).then(|| (0..count).map(|_| read(self)).collect())?
    }

    fn vector(&mut self) -> Option<Vec3> {
        self.take().map(Vec3::from_array)
    }

    fn node(&mut self) -> Option<NodeId> {
        self.take().map(u32::from_le_bytes).map(NodeId)
    }

    fn pose(&mut self) -> Option<Pose> {
        Some(Pose { origin: self.vector()?, rotation: Quat::from_array(self.take()?) })
    }

    fn frame(&mut self) -> Option<Frame> {
        Some(Frame { node: self.node()?, pose: self.pose()? })
    }

    fn sparse(&mut self) -> Option<Vec3> {
        self.option(Self::vector).map(Option::unwrap_or_default)
    }

    fn reference(&mut self, version: u8) -> Option<TrackedFrame> {
        Some(TrackedFrame {
            frame: self.frame()?,
            world_velocity: self.sparse()?,
            status: *STATUSES.get(self.choice(if version < 3 { 2 } else { 3 })?)?,
            jitter: self.option(|from| {
                Some(Jitter { deviation: from.vector()?, variation: from.take()? })
            })?,
        })
    }

    pub fn motion(&mut self, version: u8) -> Option<Motion> {
        let velocity = if version == 1 { Self::vector } else { Self::sparse };
        let mut motion = Motion {
            pose: self.pose()?,
            velocity: velocity(self)?,
            world_velocity: velocity(self)?,
            inherited_velocity: velocity(self)?,
            target_up: self.vector()?,
            own_gravity_up: self.option(Self::vector)?,
            up_source: match self.choice(3)? {
                0 => UpSource::Kept,
                1 => UpSource::Script,
                2 => UpSource::Surface,
                3 => UpSource::Engine,
                4 => UpSource::Zones(u32::from_le_bytes(self.take()?)),
                _ => return None,
            },
            pull: self.take::<f32>()?,
            in_zone: self.flag()?,
            dominant_zone: self.option(Self::node)?,
            ..Motion::new(Pose::default(), 0.0)
        };
        if version == 1 {
            self.support_of_version_1(&mut motion)?
        } else {
            self.support(&mut motion, version)?
        }
        Some(Motion {
            wall: self.option(Self::vector)?,
            on_ceiling: self.flag()?,
            fall_height: self.take::<f32>()?,
            forces: if version < 3 { Forces::NONE } else { self.forces()? },
            ..motion
        })
    }

    fn support(&mut self, motion: &mut Motion, version: u8) -> Option<()> {
        motion.floor = self.option(|from| {
            let footing = FOOTINGS[from.choice(2)?];
            Some(Floor {
                footing,
                normal: from.vector()?,
                point: from.vector()?,
                slip: from.take()?,
            })
        })?;
        motion.frames = Frames {
            platform: self.option(|from| from.reference(version))?,
            carrier: self.option(|from| from.reference(version))?,
            placed: self.flag()?,
            script_shift: self.sparse()?,
            shift_deferred: self.flag()?,
            platform_drift: Vec3::ZERO,
            sightings: if version < 3 { Sightings::default() } else { self.sightings()? },
        };
        Some(())
    }

    fn forces(&mut self) -> Option<Forces> {
        Some(Forces {
            velocity: self.sparse()?,
            kick: self.sparse()?,
            acceleration: self.sparse()?,
        })
    }

    fn sightings(&mut self) -> Option<Sightings> {
        let list = self.list(|from| {
            Some(Sighting { node: from.node()?, place: u32::from_le_bytes(from.take()?) })
        })?;
        (list.len() <= Sightings::CAPACITY).then(|| list.into_iter().collect())
    }

    fn anchor(&mut self) -> Option<(Name, Anchor)> {
        Some((self.spelled()?, Anchor { node: self.option(Self::node)?, pose: self.pose()? }))
    }

    fn clock(&mut self) -> Option<(Name, ClipClock)> {
        let (name, (usec, began_on_floor)) = (self.spelled()?, self.take()?);
        Some((name, ClipClock { usec: Micros(usec), began_on_floor }))
    }

    fn support_of_version_1(&mut self, motion: &mut Motion) -> Option<()> {
        if self.flag()? {
            let (footing, normal, point) =
                (FOOTINGS[self.choice(2)?], self.vector()?, self.vector()?);
            let (platform, landing) = (self.option(Self::frame)?, self.flag()?);
            motion.floor = Some(Floor { footing, normal, point, slip: self.take()? });
            version_1::add_platform(motion, platform, landing);
            // This flag is `boarding`, which means nothing for a body on a floor.
            self.flag()?;
        } else {
            let (carrier, boarding) = (self.option(Self::frame)?, self.flag()?);
            version_1::add_carrier(motion, carrier, boarding);
        }
        Some(())
    }

    fn spelled(&mut self) -> Option<Name> {
        self.take::<&str>().map(|text| Name(text.to_owned().into()))
    }

    fn name(&mut self) -> Option<(Name, usize)> {
        let byte: u8 = self.take()?;
        let name = match byte & SPELLED {
            SPELLED => self.spelled()?,
            place => Name(Cow::Borrowed(LABELS.get(usize::from(place))?)),
        };
        Some((name, usize::from(byte >> 6)))
    }

    fn set(&mut self, words: &[&'static str]) -> Option<Vec<Name>> {
        let mask = self.take::<u64>().filter(|mask| mask >> words.len() == 0)?;
        let mut names = self.list(Self::spelled)?;
        let listed = words.iter().enumerate().filter(|(place, _)| mask >> place & 1 != 0);
        names.extend(listed.map(|(_, word)| Name(Cow::Borrowed(word))));
        Some(names)
    }

    pub fn abilities(&mut self, version: u8) -> Option<Saved> {
        Some(Saved {
            active: self.set(LABELS)?,
            suspended: self.set(LABELS)?,
            forced: self.set(LABELS)?,
            latched: self.set(LABELS)?,
            labels: self.set(LABELS)?,
            timers_usec: self.list(|from| Some((from.name()?.0, Micros(from.take::<u64>()?))))?,
            held: self.set(ACTIONS)?,
            pressed: self.set(ACTIONS)?,
            pending: self.list(|from| from.name().map(|(name, tag)| (CHANGES[tag], name)))?,
            standard: Memory {
                launched: self.flag()?,
                full_jump: self.flag()?,
                jump_cuttable: self.flag()?,
                crouched: self.flag()?,
                grip: self.option(|from| {
                    let (node, anchor) = (from.node()?, from.vector()?);
                    Some(Grip { node, anchor, side: SIDES[from.choice(2)?] })
                })?,
            },
            reported: self.name()?.0,
            memories: self.list(|from| Some((from.spelled()?, from.take::<&[u8]>()?.to_vec())))?,
            anchors: if version < 3 { Vec::new() } else { self.list(Self::anchor)? },
            clocks: if version < 3 { Vec::new() } else { self.list(Self::clock)? },
        })
    }
}
