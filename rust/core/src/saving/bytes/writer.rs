//! Writes the newest version.

use glam::Vec3;
use serde::Serialize;

use super::{ACTIONS, Flags, LABELS, SPELLED};
use crate::abilities::{Anchor, Change, ClipClock, Grip, Memory, Micros, Name, Saved, Side};
use crate::forces::Forces;
use crate::frames::{Frames, Jitter, Sighting, Status, TrackedFrame};
use crate::math::Pose;
use crate::motion::{Floor, Footing, Frame, Motion, NodeId, UpSource};

#[derive(Default)]
pub struct Writer {
    pub bytes: Vec<u8>,
    pub(super) flags: Flags,
}

impl Writer {
    pub fn put(&mut self, value: impl Serialize) {
        // Writing a plain value to memory cannot fail. If it did, the reader would refuse the short
        // snapshot.
        let _ = postcard::to_io(&value, &mut self.bytes);
    }

    #[inline]
    fn flag(&mut self, on: bool) {
        if self.flags.left == 0 {
            self.flags = Flags { byte: self.bytes.len(), left: u8::BITS };
            self.bytes.push(0);
        }
        self.flags.left -= 1;
        self.bytes[self.flags.byte] |= u8::from(on) << self.flags.left;
    }

    fn choice(&mut self, place: u8, bits: u32) {
        (0..bits).for_each(|bit| self.flag(place >> bit & 1 != 0));
    }

    #[inline]
    fn option<T>(&mut self, value: Option<T>, write: impl FnOnce(&mut Self, T)) {
        self.flag(value.is_some());
        if let Some(value) = value {
            write(self, value);
        }
    }

    fn list<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, &T)) {
        self.option((!items.is_empty()).then_some(items), |to, items| {
            to.put(items.len());
            items.iter().for_each(|item| write(to, item));
        });
    }

    /// As `put`, in one copy.
    fn numbers<const N: usize>(&mut self, numbers: [f32; N]) {
        self.bytes.extend_from_slice(numbers.map(f32::to_le_bytes).as_flattened());
    }

    fn vector(&mut self, vector: Vec3) {
        self.numbers(vector.to_array());
    }

    /// A vector that is often zero, and then costs one bit.
    #[inline]
    fn sparse(&mut self, vector: Vec3) {
        self.option(
            (vector.to_array().map(f32::to_bits) != [0; 3]).then_some(vector),
            Self::vector,
        );
    }

    fn node(&mut self, NodeId(hash): NodeId) {
        self.bytes.extend_from_slice(&hash.to_le_bytes());
    }

    fn pose(&mut self, Pose { origin, rotation }: Pose) {
        self.vector(origin);
        self.numbers(rotation.to_array());
    }

    fn frame(&mut self, Frame { node, pose }: Frame) {
        self.node(node);
        self.pose(pose);
    }

    fn reference(
        &mut self,
        TrackedFrame { frame, world_velocity: velocity, status, jitter }: TrackedFrame,
    ) {
        self.frame(frame);
        self.sparse(velocity);
        let place = match status {
            Status::Measured => 0,
            Status::Guessed => 1,
            Status::Boarded => 2,
            Status::Placed => 3,
            Status::Emerged => 4,
        };
        self.choice(place, 3);
        self.option(jitter, |to, Jitter { deviation, variation }| {
            to.vector(deviation);
            to.put(variation);
        });
    }

    pub fn motion(&mut self, motion: &Motion) {
        let Motion {
            pose,
            velocity,
            world_velocity,
            inherited_velocity,
            forces,
            target_up,
            own_gravity_up,
            up_source,
            pull,
            in_zone,
            dominant_zone,
            floor,
            frames,
            wall,
            on_ceiling,
            fall_height,
        } = *motion;
        self.pose(pose);
        for vector in [velocity, world_velocity, inherited_velocity] {
            self.sparse(vector);
        }
        self.vector(target_up);
        self.option(own_gravity_up, Self::vector);
        match up_source {
            UpSource::Kept => self.choice(0, 3),
            UpSource::Script => self.choice(1, 3),
            UpSource::Surface => self.choice(2, 3),
            UpSource::Engine => self.choice(3, 3),
            UpSource::Zones(signature) => {
                self.choice(4, 3);
                self.bytes.extend(signature.to_le_bytes());
            }
        }
        self.numbers([pull]);
        self.flag(in_zone);
        self.option(dominant_zone, Self::node);
        self.option(floor, |to, Floor { footing, normal, point, slip }| {
            let place = match footing {
                Footing::Face => 0,
                Footing::SeamlessFace => 1,
                Footing::Edge => 2,
                Footing::Wedge => 3,
            };
            to.choice(place, 2);
            to.vector(normal);
            to.vector(point);
            to.numbers([slip]);
        });
        let Frames {
            platform,
            carrier,
            placed,
            script_shift,
            shift_deferred,
            platform_drift: _,
            sightings,
        } = frames;
        self.option(platform, Self::reference);
        self.option(carrier, Self::reference);
        self.flag(placed);
        self.sparse(script_shift);
        self.flag(shift_deferred);
        self.list(sightings.as_slice(), |to, &Sighting { node, place }| {
            to.node(node);
            to.put(place.to_le_bytes());
        });
        self.option(wall, Self::vector);
        self.flag(on_ceiling);
        self.numbers([fall_height]);
        let Forces { velocity, kick, acceleration } = forces;
        for vector in [velocity, kick, acceleration] {
            self.sparse(vector);
        }
    }

    /// `tag` is two bits that go in the same byte.
    fn name(&mut self, Name(name): &Name, tag: u8) {
        match LABELS.iter().position(|word| word == name) {
            Some(place) => self.bytes.push(tag << 6 | place as u8),
            None => self.put((tag << 6 | SPELLED, name)),
        }
    }

    #[inline]
    fn set(&mut self, names: &[Name], words: &[&str]) {
        if !names.is_empty() {
            return self.full_set(names, words);
        }
        // Most sets are empty. This is the mask 0, and no other name.
        self.bytes.push(0);
        self.flag(false);
    }

    fn full_set(&mut self, names: &[Name], words: &[&str]) {
        let (mut mask, mut others) = (0u64, Vec::new());
        for Name(name) in names {
            match words.iter().position(|word| word == name) {
                Some(place) => mask |= 1 << place,
                None => others.push(name),
            }
        }
        self.put(mask);
        self.list(&others, |to, name| to.put(name));
    }

    pub fn abilities(&mut self, saved: &Saved) {
        let Saved {
            active,
            suspended,
            forced,
            latched,
            labels,
            timers_usec,
            held,
            pressed,
            pending,
            standard: Memory { launched, full_jump, jump_cuttable, crouched, grip },
            reported,
            memories,
            anchors,
            clocks,
        } = saved;
        for names in [active, suspended, forced, latched, labels] {
            self.set(names, LABELS);
        }
        self.list(timers_usec, |to, (name, Micros(left))| {
            to.name(name, 0);
            to.put(left);
        });
        self.set(held, ACTIONS);
        self.set(pressed, ACTIONS);
        self.list(pending, |to, (change, name)| {
            let place = match change {
                Change::Started => 0,
                Change::Stopped => 1,
                Change::Suspended => 2,
                Change::Resumed => 3,
            };
            to.name(name, place);
        });
        for on in [launched, full_jump, jump_cuttable, crouched] {
            self.flag(*on);
        }
        self.option(*grip, |to, Grip { node, anchor, side }| {
            to.node(node);
            to.vector(anchor);
            let place = match side {
                Side::Forward => 0,
                Side::Back => 1,
                Side::Left => 2,
                Side::Right => 3,
            };
            to.choice(place, 2);
        });
        self.name(reported, 0);
        self.list(memories, |to, (Name(name), bytes)| to.put((name, bytes)));
        self.list(anchors, |to, (Name(name), Anchor { node, pose })| {
            to.put(name);
            to.option(*node, Self::node);
            to.pose(*pose);
        });
        self.list(clocks, |to, (Name(name), ClipClock { usec, began_on_floor })| {
            to.put((name, usec.0, began_on_floor));
        });
    }
}
