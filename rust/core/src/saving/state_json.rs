//! A snapshot as JSON. It holds the same bits as the bytes do.
//!
//! The keys are permanent, so they are declared here and not derived from the state's own types.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};
use serde::{Deserialize, Deserializer, Serialize};

use super::json::{self, Object};
use super::memory::Value;
use super::state::UNIT_SLACK;
use super::{MAX_SNAPSHOT_JSON_BYTES, State, check_size, check_written_size, version_1};
use crate::abilities::{Anchor, Change, ClipClock, Grip, Memory, Micros, Name, Saved};
use crate::forces::Forces;
use crate::frames::{Frames, Jitter, Sighting, Sightings, Status, TrackedFrame};
use crate::math::Pose;
use crate::motion::{Floor, Footing, Frame, Motion, NodeId, UpSource};

const FORMAT: &str = "gravity_controller_snapshot";
const VERSION: u32 = 3;
/// Godot's default gravity.
const USUAL_PULL: f32 = 9.8;
/// How far from 1 the squared length of something typed to two decimals can be.
const TYPED_SLACK: f32 = 0.02;

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Document {
    format: String,
    version: u32,
    #[serde(default, deserialize_with = "not_null")]
    position: Option<Vec3>,
    rotation: Quat,
    velocity: Vec3,
    real_velocity: Vec3,
    platform_velocity: Vec3,
    forces: Object<Forces>,
    #[serde(default, deserialize_with = "not_null")]
    target_up: Option<Vec3>,
    own_gravity_up: Option<Vec3>,
    up_source: UpSource,
    #[serde(default, deserialize_with = "not_null")]
    pull: Option<f32>,
    in_zone: bool,
    dominant_zone: Option<NodeId>,
    floor: Option<Object<FloorKeys>>,
    platform: Option<Object<FrameKeys>>,
    carrier: Option<Object<FrameKeys>>,
    placed: bool,
    script_shift: Vec3,
    shift_deferred: bool,
    sightings: Vec<Object<Sighting>>,
    /// Only version 1 has it.
    #[serde(skip_serializing)]
    boarding: bool,
    wall_normal: Option<Vec3>,
    on_ceiling: bool,
    fall_height: f32,
    abilities: Object<AbilityKeys>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct FloorKeys {
    #[serde(default, deserialize_with = "not_null")]
    footing: Option<Footing>,
    #[serde(default, deserialize_with = "not_null")]
    normal: Option<Vec3>,
    point: Vec3,
    #[serde(default)]
    slip: f32,
    /// Only version 1 has this and `landing`.
    #[serde(skip_serializing)]
    platform: Option<Object<FrameKeys>>,
    #[serde(default, skip_serializing)]
    landing: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct FrameKeys {
    node: NodeId,
    #[serde(default)]
    position: Vec3,
    #[serde(default)]
    rotation: Quat,
    #[serde(default)]
    velocity: Vec3,
    /// Version 1 has none.
    #[serde(default, deserialize_with = "not_null")]
    status: Option<Status>,
    jitter: Option<Object<Jitter>>,
}

impl FrameKeys {
    fn of(
        TrackedFrame { frame: Frame { node, pose }, world_velocity: velocity, status, jitter }: TrackedFrame,
    ) -> Object<Self> {
        let (position, rotation) = (pose.origin, pose.rotation);
        Object(Self {
            node,
            position,
            rotation,
            velocity,
            status: Some(status),
            jitter: jitter.map(Object),
        })
    }

    fn reference(Object(keys): &Object<Self>) -> TrackedFrame {
        let pose = Pose { origin: keys.position, rotation: rotation(keys.rotation) };
        TrackedFrame {
            frame: Frame { node: keys.node, pose },
            world_velocity: keys.velocity,
            status: keys.status.unwrap_or(Status::Guessed),
            jitter: keys.jitter.as_ref().map(|Object(jitter)| *jitter),
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct AbilityKeys {
    #[serde(default, deserialize_with = "not_null")]
    reported: Option<Name>,
    active: Vec<Name>,
    suspended: Vec<Name>,
    forced: Vec<Name>,
    latched: Vec<Name>,
    labels: Vec<Name>,
    timers_usec: BTreeMap<String, u64>,
    held: Vec<Name>,
    pressed: Vec<Name>,
    pending: Vec<(Change, Name)>,
    launched: bool,
    full_jump: bool,
    jump_cuttable: bool,
    crouched: bool,
    grip: Option<Object<Grip>>,
    memories: BTreeMap<String, Value>,
    anchors: BTreeMap<String, Object<AnchorKeys>>,
    clocks: BTreeMap<String, Object<ClipClock>>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct AnchorKeys {
    node: Option<NodeId>,
    position: Vec3,
    rotation: Quat,
}

impl AnchorKeys {
    fn of(Anchor { node, pose }: Anchor) -> Object<Self> {
        Object(Self { node, position: pose.origin, rotation: pose.rotation })
    }

    fn anchor(Object(keys): Object<Self>) -> Anchor {
        let pose = Pose { origin: keys.position, rotation: rotation(keys.rotation) };
        Anchor { node: keys.node, pose }
    }
}

/// A key that may be left out, but is not `null`, which is how JavaScript writes a NaN.
fn not_null<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
    from: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(from).map(Some)
}

impl State {
    /// Gives the reason in place of text that `from_json` would refuse.
    pub fn to_json(&self) -> Result<String, String> {
        self.check()?;
        let text = json::write(&Document::of(&self.motion, &self.abilities));
        check_written_size(text.as_bytes(), MAX_SNAPSHOT_JSON_BYTES)?;
        Ok(text)
    }

    /// Takes UTF-8, or UTF-16 with its mark. A key that is left out is as for a body at rest in the
    /// air, except `position`: a file without that is more likely the wrong file.
    pub fn from_json(text: &[u8]) -> Result<Self, String> {
        check_size(text, MAX_SNAPSHOT_JSON_BYTES)?;
        let document: Document = json::read(text, FORMAT, VERSION)?;
        Self { motion: document.motion()?, abilities: document.abilities.0.saved() }.checked()
    }
}

impl Document {
    fn of(motion: &Motion, saved: &Saved) -> Self {
        let frames = &motion.frames;
        Self {
            format: FORMAT.into(),
            version: VERSION,
            position: Some(motion.pose.origin),
            rotation: motion.pose.rotation,
            velocity: motion.velocity,
            real_velocity: motion.world_velocity,
            platform_velocity: motion.inherited_velocity,
            forces: Object(motion.forces),
            target_up: Some(motion.target_up),
            own_gravity_up: motion.own_gravity_up,
            up_source: motion.up_source,
            pull: Some(motion.pull),
            in_zone: motion.in_zone,
            dominant_zone: motion.dominant_zone,
            floor: motion.floor.map(|floor| {
                Object(FloorKeys {
                    footing: Some(floor.footing),
                    normal: Some(floor.normal),
                    point: floor.point,
                    slip: floor.slip,
                    platform: None,
                    landing: false,
                })
            }),
            platform: frames.platform.map(FrameKeys::of),
            carrier: frames.carrier.map(FrameKeys::of),
            placed: frames.placed,
            script_shift: frames.script_shift,
            shift_deferred: frames.shift_deferred,
            sightings: frames.sightings.as_slice().iter().copied().map(Object).collect(),
            boarding: false,
            wall_normal: motion.wall,
            on_ceiling: motion.on_ceiling,
            fall_height: motion.fall_height,
            abilities: Object(AbilityKeys::of(saved.clone())),
        }
    }

    fn motion(&self) -> Result<Motion, String> {
        let origin = self.position.ok_or("position: it is missing, and a snapshot needs one")?;
        let pose = Pose { origin, rotation: rotation(self.rotation) };
        let target_up = self.target_up.map_or(pose.up(), direction);
        let floor = self.floor.as_ref().map(|Object(floor)| Floor {
            footing: floor.footing.unwrap_or(Footing::Face),
            normal: floor.normal.map_or(target_up, direction),
            point: floor.point,
            slip: floor.slip,
        });
        let frames = Frames {
            platform: self.platform.as_ref().map(FrameKeys::reference),
            carrier: self.carrier.as_ref().map(FrameKeys::reference),
            placed: self.placed,
            script_shift: self.script_shift,
            shift_deferred: self.shift_deferred,
            platform_drift: Vec3::ZERO,
            sightings: self.sightings.iter().map(|Object(sighting)| *sighting).collect(),
        };
        if self.sightings.len() > Sightings::CAPACITY {
            return Err(format!("sightings: there are more than {}", Sightings::CAPACITY));
        }
        let mut motion = Motion {
            pose,
            velocity: self.velocity,
            world_velocity: self.real_velocity,
            inherited_velocity: self.platform_velocity,
            forces: self.forces.0,
            target_up,
            own_gravity_up: self.own_gravity_up.map(direction),
            up_source: self.up_source,
            pull: self.pull.unwrap_or(USUAL_PULL),
            in_zone: self.in_zone,
            dominant_zone: self.dominant_zone,
            floor,
            frames,
            wall: self.wall_normal.map(direction),
            on_ceiling: self.on_ceiling,
            fall_height: self.fall_height,
        };
        self.add_keys_of_version_1(&mut motion);
        Ok(motion)
    }

    /// A typed file may have no `version`, so this goes by the keys that are there.
    fn add_keys_of_version_1(&self, motion: &mut Motion) {
        if let Some(Object(floor)) = self.floor.as_ref().filter(|_| self.platform.is_none()) {
            let platform = floor.platform.as_ref().map(|keys| FrameKeys::reference(keys).frame);
            version_1::add_platform(motion, platform, floor.landing);
        } else if self.boarding {
            version_1::add_carrier(motion, motion.frames.carrier.map(|it| it.frame), true);
        }
    }
}

/// Whether this is the squared length of a direction or a rotation that someone typed with few
/// decimals. One that a tick left is nearer to 1, and must not be normalised, or its bits would
/// change.
fn is_rounded(length_squared: f32) -> bool {
    let off = (length_squared - 1.0).abs();
    off > UNIT_SLACK && off < TYPED_SLACK
}

fn rotation(given: Quat) -> Quat {
    if is_rounded(given.length_squared()) { given.normalize() } else { given }
}

fn direction(given: Vec3) -> Vec3 {
    if is_rounded(given.length_squared()) { given.normalize() } else { given }
}

impl AbilityKeys {
    fn of(saved: Saved) -> Self {
        let Memory { launched, full_jump, jump_cuttable, crouched, grip } = saved.standard;
        let timers = saved.timers_usec.into_iter();
        let memories = saved.memories.into_iter();
        let anchors = saved.anchors.into_iter();
        let clocks = saved.clocks.into_iter();
        Self {
            reported: Some(saved.reported),
            active: saved.active,
            suspended: saved.suspended,
            forced: saved.forced,
            latched: saved.latched,
            labels: saved.labels,
            timers_usec: timers.map(|(name, left)| (name.0.into(), left.0)).collect(),
            held: saved.held,
            pressed: saved.pressed,
            pending: saved.pending,
            launched,
            full_jump,
            jump_cuttable,
            crouched,
            grip: grip.map(Object),
            memories: memories
                .map(|(name, data)| (name.0.into(), Value::from_bytes(&data)))
                .collect(),
            anchors: anchors.map(|(name, it)| (name.0.into(), AnchorKeys::of(it))).collect(),
            clocks: clocks.map(|(name, it)| (name.0.into(), Object(it))).collect(),
        }
    }

    fn saved(self) -> Saved {
        let Self { launched, full_jump, jump_cuttable, crouched, .. } = self;
        let grip = self.grip.map(|Object(grip)| grip);
        let timers = self.timers_usec.into_iter();
        let memories = self.memories.into_iter();
        let anchors = self.anchors.into_iter();
        let clocks = self.clocks.into_iter();
        Saved {
            active: self.active,
            suspended: self.suspended,
            forced: self.forced,
            latched: self.latched,
            labels: self.labels,
            timers_usec: timers.map(|(name, left)| (Name(name.into()), Micros(left))).collect(),
            held: self.held,
            pressed: self.pressed,
            pending: self.pending,
            standard: Memory { launched, full_jump, jump_cuttable, crouched, grip },
            reported: self.reported.unwrap_or(Name("idle".into())),
            memories: memories.map(|(name, value)| (Name(name.into()), value.to_bytes())).collect(),
            anchors: anchors
                .map(|(name, it)| (Name(name.into()), AnchorKeys::anchor(it)))
                .collect(),
            clocks: clocks.map(|(name, Object(it))| (Name(name.into()), it)).collect(),
        }
    }
}
