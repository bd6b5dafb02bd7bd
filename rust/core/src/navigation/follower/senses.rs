//! What a follower is told, what it may ask, and what it answers. All of it is in the chart's space.

use glam::Vec3;

use crate::math::{Pose, planar};
use crate::navigation::route::Gait;
use crate::navigation::route::ground_to_mesh;
use crate::navigation::{Chart, Limits, LinkWay};

/// The height and the radius of a body of the usual size, in metres.
const USUAL_HEIGHT: f32 = 1.8;
const USUAL_RADIUS: f32 = 0.4;

/// What a body can do, which decides the links that it can cross.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Prowess {
    pub height: f32,
    pub radius: f32,
    pub step_height: f32,
    /// The cosine of the steepest floor.
    pub floor_cos: f32,
    pub walk_speed: f32,
    /// The most that it can take off with along the ground: that of a sprint, if it can sprint.
    pub leap_speed: f32,
    /// The lesser of its acceleration and its deceleration on a floor.
    pub grip: f32,
    pub air_acceleration: f32,
    pub air_deceleration: f32,
    pub jump_height: f32,
    pub min_jump_speed: f32,
    pub can_jump: bool,
    pub can_climb: bool,
}

/// The agent's own settings.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Manner {
    pub max_speed: f32,
    /// How near to the goal its origin has to come.
    pub reach: f32,
    /// The radius that it keeps clear of others.
    pub spacing: f32,
    /// How many seconds ahead, how far, and at how many others it looks.
    pub horizon: f32,
    pub sight: f32,
    pub max_neighbours: usize,
    /// It gives way to those whose priority is higher.
    pub priority: f32,
    /// A script listens for links, and may take the body over one that it could not cross itself.
    pub has_link_script: bool,
    pub limits: Limits,
}

/// Where the body is, and what it is doing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stance {
    pub origin: Vec3,
    pub feet: Vec3,
    pub up: Vec3,
    /// Relative to the ground that it stands on, or has left.
    pub velocity: Vec3,
    /// The strength of gravity, in m/s².
    pub pull: f32,
    pub is_on_floor: bool,
    pub is_climbing: bool,
    pub is_steerable: bool,
    /// A wall that it touches.
    pub wall: Option<Hit>,
}

#[derive(Clone, Copy)]
pub struct Senses<'a> {
    pub chart: Chart<'a>,
    pub body: Prowess,
    pub manner: Manner,
    pub stance: Stance,
    pub goal: Vec3,
    /// The goal is a node, which is followed again if it moves away.
    pub is_chasing: bool,
    /// Tells this agent from others, where nothing else does.
    pub id: u64,
    pub delta: f32,
    /// In seconds, from any start. It only dates what is remembered.
    pub now: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub point: Vec3,
    pub normal: Vec3,
    pub is_character: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Gravity {
    pub up: Vec3,
    pub pull: f32,
}

/// What others know of an agent or an obstacle.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Presence {
    #[default]
    Standing,
    /// It has come as near as it can to this place.
    Gathered(Vec3),
    Walking(Stride),
    /// It has had no way on along `heading` since that time. It makes room for those who come the other way.
    Stuck {
        heading: Vec3,
        since: f64,
    },
    /// It moves at this velocity, and gives way to nobody.
    Heedless(Vec3),
    /// An obstacle that stands still, and is gone round from afar.
    Marked,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stride {
    /// The direction of its route.
    pub heading: Vec3,
    /// The direction of a point some way along its route. It is alike for all who go through a door
    /// from one side, from whatever angle they come to it.
    pub bearing: Vec3,
    /// The velocity that it would have if those who give way to it were gone.
    pub wish: Vec3,
    pub velocity: Vec3,
    /// Where it last was for a while, and for how many seconds it has been there.
    pub spot: Vec3,
    pub still: f32,
    /// The link that it is about to take.
    pub link: Option<LinkWay>,
    /// Nobody was near or in its way when it last looked.
    pub is_free: bool,
    /// Others keep it to under half its speed.
    pub is_held: bool,
    /// Of two that meet, the lower goes first. It is the rest of the route, or else just over the
    /// rank of a neighbour who goes the same way.
    pub rank: f32,
    /// While it makes room for another, this is just over that one's rank.
    pub pushed: Option<f32>,
}

/// Another agent, or an obstacle.
#[derive(Clone, Copy, Debug)]
pub struct Other {
    pub id: u64,
    pub feet: Vec3,
    pub radius: f32,
    pub height: f32,
    pub priority: f32,
    /// It is on a layer that this agent avoids.
    pub is_avoided: bool,
    pub presence: Presence,
}

/// The questions that cost something, and so are asked only when the answer is needed.
pub trait Surroundings {
    /// Whether `ray`, `gravity` and `ladder` can be answered now.
    fn can_look(&self) -> bool;
    /// The first thing on the way that the body would collide with.
    fn ray(&mut self, from: Vec3, to: Vec3) -> Option<Hit>;
    /// The gravity that the body would have with its centre there, if it came with that up.
    fn gravity(&mut self, centre: Vec3, up: Vec3, is_on_floor: bool) -> Gravity;
    /// A ladder that the body could reach, if it stood there.
    fn ladder(&mut self, feet: Vec3, up: Vec3) -> Option<Pose>;
    /// The nearest `limit` others whose outlines are within `range`, the nearest first.
    fn others(&mut self, range: f32, limit: usize) -> Vec<Other>;
    /// The obstacles within `range` that are `Marked`. The parts of one outline have the same id.
    fn marks(&mut self, range: f32) -> Vec<Other>;
    /// Whether it may search in this tick. See [`Turns`](crate::navigation::Turns).
    fn take_turn(&mut self, claim: f32) -> bool;
}

/// What is to be done after a follower's tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct Actions {
    /// The body's `move_intent`.
    pub intent: Vec3,
    /// The body is at a link, which is to be announced before any jump.
    pub link: Option<LinkEntry>,
    /// The body is to jump, with this velocity along the ground.
    pub jump: Option<Vec3>,
    /// [`Follower::plan`](super::Follower::plan) is to be called.
    pub search: bool,
    /// The route now goes round something.
    pub has_detoured: bool,
    /// It has arrived, or is as near as it can come.
    pub has_finished: bool,
    pub got_stuck: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct LinkEntry {
    pub way: LinkWay,
    pub ends: [Vec3; 2],
}

impl Stride {
    /// The rank that counts now.
    pub(super) fn present_rank(&self) -> f32 {
        self.pushed.unwrap_or(self.rank)
    }
}

impl Prowess {
    /// The follower's lengths are for a body of the usual size, and are multiplied by this.
    pub fn size(&self) -> f32 {
        (self.height / USUAL_HEIGHT).min(self.radius / USUAL_RADIUS)
    }

    /// A body of the usual size, for one whose shape is not known yet.
    pub fn with_usual_size(self) -> Self {
        Self { height: USUAL_HEIGHT, radius: USUAL_RADIUS, ..self }
    }
}

impl Senses<'_> {
    pub(super) fn size(&self) -> f32 {
        self.body.size()
    }

    /// How far a point of the mesh is from the feet.
    pub(super) fn distance_to(&self, on_mesh: Vec3) -> f32 {
        ground_to_mesh(self.stance.feet, on_mesh, self.stance.up, self.size())
    }

    /// The feet, raised or lowered to the level of the mesh.
    pub(super) fn feet_on_mesh(&self) -> Vec3 {
        let Stance { feet, up, .. } = self.stance;
        let spot = self.chart.nearest(feet, self.body.height);
        spot.map_or(feet, |spot| feet + (spot.position - feet).project_onto_normalized(up))
    }

    /// The speed at which it walks when nothing is in its way.
    pub(super) fn pace(&self) -> f32 {
        self.body.walk_speed.min(self.manner.max_speed)
    }

    /// The greatest speed from which it can stop within a radius beyond `distance`, with half of its grip.
    /// The other half is left for turning.
    pub(super) fn pace_before(&self, distance: f32) -> f32 {
        let speed = (self.body.grip * (distance + self.body.radius)).sqrt();
        // A body that cannot brake at all still has to walk.
        if speed > 0.0 { speed.min(self.pace()) } else { self.pace() }
    }

    pub(super) fn gait(&self) -> Gait {
        Gait { size: self.size(), stride: self.pace() * self.delta }
    }

    /// Whether it keeps clear of another. It does not of the one that it is chasing.
    pub(super) fn avoids(&self, other: &Other) -> bool {
        let offset = self.goal - other.feet;
        let is_quarry = self.is_chasing
            && other.radius > 0.0
            && offset.length() < other.height.max(self.body.height)
            && planar(offset, self.stance.up).length() < self.body.radius;
        other.is_avoided && !is_quarry
    }

    /// The `move_intent` that gives a velocity.
    pub(super) fn intent(&self, velocity: Vec3) -> Vec3 {
        velocity / self.body.walk_speed.max(f32::MIN_POSITIVE)
    }
}

impl Presence {
    /// The same, given the pose of its own space in another.
    pub fn placed(self, pose: &Pose) -> Self {
        let turn = |vector: Vec3| pose.rotation * vector;
        match self {
            Self::Standing | Self::Marked => self,
            Self::Gathered(place) => Self::Gathered(pose.place(place)),
            Self::Stuck { heading, since } => Self::Stuck { heading: turn(heading), since },
            Self::Heedless(velocity) => Self::Heedless(turn(velocity)),
            Self::Walking(it) => Self::Walking(Stride {
                heading: turn(it.heading),
                bearing: turn(it.bearing),
                spot: pose.place(it.spot),
                wish: turn(it.wish),
                velocity: turn(it.velocity),
                ..it
            }),
        }
    }

    pub(super) fn stands_still(self) -> bool {
        !matches!(self, Self::Walking(_) | Self::Heedless(_))
    }

    pub fn velocity(self) -> Vec3 {
        match self {
            Self::Walking(Stride { velocity, .. }) | Self::Heedless(velocity) => velocity,
            _ => Vec3::ZERO,
        }
    }
}
