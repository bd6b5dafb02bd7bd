//! The fixture: a level, one character in it, and a tick.
//!
//! Its methods take and return level space, which `TestScene::frame` places in the world. Its fields
//! are in world space.

use glam::{Quat, Vec3};

use super::world::{Solid, TestWorld, to_parry};
use crate::frames::{self, FrameView, Ride};
use crate::geometry::ConvexShape;
use crate::math::{Pose, planar};
use crate::motion::{Frame, Motion, NodeId};
use crate::mover::contacts::PlacedPart;
use crate::mover::tolerances::MIN_TAKEOFF_SPEED;
use crate::mover::{Contacts, MoveReport, MoveRequest, Mover};
use crate::portal::{Holes, Passage, Surface};
use crate::settings::Settings;
use crate::shape::{CompoundShape, SubShape};
use crate::up::{self, Sources};

pub const GRAVITY: f32 = 9.8;
/// The default `safe_margin`.
pub const MARGIN: f32 = 0.005;
/// Every shape below reaches this far from its centre along X.
pub const RADIUS: f32 = 0.4;

pub const CAPSULE: ConvexShape = ConvexShape::Capsule { radius: RADIUS, half_spine: 0.5 };
pub const SPHERE: ConvexShape = ConvexShape::Capsule { radius: RADIUS, half_spine: 0.0 };
pub const BOX: ConvexShape = ConvexShape::Box { half_size: Vec3::new(RADIUS, 0.9, RADIUS) };
pub const CYLINDER: ConvexShape = ConvexShape::Cylinder { radius: RADIUS, half_height: 0.9 };
pub const SHAPES: [ConvexShape; 4] = [CAPSULE, SPHERE, BOX, CYLINDER];

/// Asserts that two numbers or vectors are within a tolerance of each other.
#[track_caller]
pub fn assert_near<T: Distance>(got: T, wanted: T, tolerance: f32) {
    assert!(got.distance(wanted) <= tolerance, "got {got}, wanted {wanted} ± {tolerance}");
}

pub trait Distance: Copy + std::fmt::Display {
    fn distance(self, other: Self) -> f32;
}

impl Distance for f32 {
    fn distance(self, other: Self) -> f32 {
        (self - other).abs()
    }
}

impl Distance for Vec3 {
    fn distance(self, other: Self) -> f32 {
        Vec3::distance(self, other)
    }
}

/// Returns the sine and cosine of an angle in degrees.
pub fn sin_cos(degrees: f32) -> (f32, f32) {
    libm::sincosf(degrees.to_radians())
}

pub struct TestScene {
    /// Set it before building anything.
    pub frame: Pose,
    pub delta: f32,
    pub world: TestWorld,
    pub shape: CompoundShape,
    pub settings: Settings,
    pub sources: Sources,
    /// The solid that stands in for a carrying zone.
    pub carrier: Option<NodeId>,
    pub motion: Motion,
    /// That of the latest tick.
    pub report: MoveReport,
    /// How many ticks have ended off the floor since `stand`.
    pub airborne_ticks: u32,
    contacts: Contacts,
    passages: Vec<Passage>,
}

/// Building the level. Each builder returns the solid, to be given a velocity or a mass.
impl TestScene {
    /// An empty level at 60 Hz. `spawn` or `stand` puts the character in it.
    pub fn new(shape: &ConvexShape) -> Self {
        let part = SubShape { shape: shape.clone(), offset: Vec3::ZERO, rotation: Quat::IDENTITY };
        let shape = CompoundShape::new(vec![part]).unwrap();
        Self {
            frame: Pose::default(),
            delta: 1.0 / 60.0,
            world: TestWorld::new(&shape),
            shape,
            settings: Settings::default(),
            sources: Sources::default(),
            carrier: None,
            motion: Motion::new(Pose::default(), GRAVITY),
            report: MoveReport::default(),
            airborne_ticks: 0,
            contacts: Contacts::default(),
            passages: Vec::new(),
        }
    }

    pub fn solid(&mut self, shape: &ConvexShape, origin: Vec3, rotation: Quat) -> &mut Solid {
        let index = self.world.solids.len();
        self.world.solids.push(Solid {
            shape: to_parry(shape),
            geometry: shape.clone().into(),
            pose: Pose {
                origin: self.frame.place(origin),
                rotation: self.frame.rotation * rotation,
            },
            velocity: Vec3::ZERO,
            angular_velocity: Vec3::ZERO,
            surface_velocity: Vec3::ZERO,
            mass: None,
        });
        &mut self.world.solids[index]
    }

    /// A box between two opposite corners.
    pub fn block(&mut self, from: impl Into<Vec3>, to: impl Into<Vec3>) -> &mut Solid {
        let (from, to) = (from.into(), to.into());
        let half_size = 0.5 * (to - from).abs();
        self.solid(&ConvexShape::Box { half_size }, from.midpoint(to), Quat::IDENTITY)
    }

    /// A slab 40 m wide whose top is y = 0.
    pub fn ground(&mut self) -> &mut Solid {
        self.block([-20.0, -1.0, -20.0], [20.0, 0.0, 20.0])
    }

    /// A slab 40 m wide whose top passes through `point` and climbs toward +X.
    pub fn slope(&mut self, point: Vec3, degrees: f32) -> &mut Solid {
        let rotation = Quat::from_rotation_z(degrees.to_radians());
        let shape = ConvexShape::Box { half_size: Vec3::new(20.0, 0.5, 20.0) };
        self.solid(&shape, point - rotation * Vec3::Y * 0.5, rotation)
    }

    /// Steps that climb toward +X from the origin. The last is 20 m deep.
    pub fn stairs(&mut self, count: u8, rise: f32, run: f32) {
        for step in (0..count).map(f32::from) {
            self.block([step * run, step * rise, -10.0], [20.0, (step + 1.0) * rise, 10.0]);
        }
    }

    /// Cuts a portal's hole in what has been built. The character is not taken through it.
    pub fn add_passage(&mut self, passage: Passage) {
        let surface = Surface::behind(&passage.entry, &mut self.world);
        self.passages.push(Passage { surface, ..passage });
    }

    /// Six walls around an empty cube that reaches `half_size` from the origin.
    pub fn room(&mut self, half_size: f32) {
        let outer = Vec3::splat(half_size + 1.0);
        for axis in Vec3::AXES {
            let inner = axis * (2.0 * half_size + 1.0) - outer;
            self.block(inner, outer);
            self.block(-inner, -outer);
        }
    }
}

/// Running the character.
impl TestScene {
    /// Puts the character in the air, at rest, with the bottom of its shape at `feet`.
    pub fn spawn(&mut self, feet: Vec3) {
        let origin = self.frame.place(feet + Vec3::Y * (0.5 * self.shape.height));
        self.motion = Motion::new(Pose { origin, rotation: self.frame.rotation }, GRAVITY);
    }

    /// Drops the character onto whatever is under `feet`.
    pub fn stand(&mut self, feet: Vec3) {
        self.spawn(feet + Vec3::Y * 0.02);
        self.tick_until_landed();
        self.walk(Vec3::ZERO, 0.1);
        self.airborne_ticks = 0;
    }

    pub fn set_velocity(&mut self, velocity: Vec3) {
        frames::adopt_velocity(&mut self.motion, self.frame.rotation * velocity);
    }

    /// Holds the part of the velocity that is perpendicular to up, for `seconds`. A jump or a fall
    /// goes on.
    pub fn walk(&mut self, velocity: Vec3, seconds: f32) {
        for _ in 0..self.ticks(seconds) {
            let up = self.to_level(self.motion.gravity_up());
            let rise = self.velocity().dot(up);
            let is_grounded = self.is_on_floor() && rise < MIN_TAKEOFF_SPEED;
            self.set_velocity(planar(velocity, up) + up * if is_grounded { 0.0 } else { rise });
            self.tick();
        }
    }

    /// Leaves the velocity to the mover for `seconds`.
    pub fn coast(&mut self, seconds: f32) {
        (0..self.ticks(seconds)).for_each(|_| self.tick());
    }

    pub fn tick_until_landed(&mut self) {
        for _ in 0..self.ticks(10.0) {
            self.tick();
            if self.is_on_floor() {
                return;
            }
        }
        panic!("it never landed, and is at {}", self.feet());
    }

    /// Moves the level, and then runs the body's phases: ride, align, move and push.
    pub fn tick(&mut self) {
        let Self { world, shape, settings, motion, contacts, report, passages, .. } = self;
        let delta = self.delta;
        world.step(delta);
        let in_place = frames::ride_in_place(motion, world).map(|ride| (ride, *motion));
        let view = FrameView::new(world, &Ride::NONE);
        let ride = frames::ride(
            &mut Mover { world: view, shape, settings, contacts },
            motion,
            None,
            delta,
        );
        assert!(in_place.is_none_or(|it| it == (ride, *motion)), "riding in place differs");
        let carrier =
            self.carrier.map(|node| Frame { node, pose: world.solids[node.0 as usize].pose });
        let rotation = motion.pose.rotation;
        let sources = Sources { speed: ride.own_speed, ..self.sources };
        up::align(motion, settings, shape, world, &sources, delta);
        let request = MoveRequest { gravity: settings.gravity(motion.pull), ..Default::default() };
        let view = FrameView::new(world, &ride).with_holes(Holes::of(passages, shape));
        let mover = &mut Mover { world: view, shape, settings, contacts };
        frames::move_in_frame(mover, motion, &request, rotation, carrier, delta, report);
        frames::end_tick(motion, &ride);
        for push in &report.pushes {
            let solid = &mut world.solids[push.collider.handle as usize];
            solid.velocity += push.impulse / solid.mass.unwrap();
        }
        self.airborne_ticks += u32::from(motion.floor().is_none());
    }

    pub fn ticks(&self, seconds: f32) -> u32 {
        (seconds / self.delta).round() as u32
    }
}

/// Measuring.
impl TestScene {
    pub fn to_level(&self, direction: Vec3) -> Vec3 {
        self.frame.rotation.conjugate() * direction
    }

    pub fn centre(&self) -> Vec3 {
        self.to_level(self.motion.centre(&self.shape) - self.frame.origin)
    }

    /// The bottom of the shape, on its axis.
    pub fn feet(&self) -> Vec3 {
        self.centre() - self.up() * (0.5 * self.shape.height)
    }

    /// The body's own +Y.
    pub fn up(&self) -> Vec3 {
        self.to_level(self.motion.pose.up())
    }

    pub fn velocity(&self) -> Vec3 {
        self.to_level(self.motion.velocity)
    }

    pub fn is_on_floor(&self) -> bool {
        self.motion.floor().is_some()
    }

    /// The distance from the character to the level, up to 1 m. Negative is inside.
    pub fn clearance(&self) -> f32 {
        let (centre, rotation) = (self.motion.centre(&self.shape), self.motion.pose.rotation);
        let parts = self.shape.parts.iter().enumerate().map(|(index, part)| {
            self.world.clearance(index, PlacedPart::new(part, centre, rotation).pose)
        });
        parts.fold(f32::MAX, f32::min)
    }
}
