//! One move in progress: what walking and flying both need.

use arrayvec::ArrayVec;
use glam::{Quat, Vec3};

use super::Mover;
use super::contacts::{Contact, Contacts, Placed, Role};
use super::report::{Collision, MoveReport, Push, SurfaceKind};
use super::solver::{self, Plane};
use crate::math::{direction, planar};
use crate::motion::Motion;
use crate::settings::{Settings, Slope};
use crate::shape::CompoundShape;
use crate::world::{CONTACT_RANGE, Collider, ColliderKind, World};

/// A place is queried again after a longer correction than this: beyond it the planes of curved
/// contacts are out by more than the gap, and things out of the query's sight come near.
pub const TRUSTED_SHIFT: f32 = 0.5 * CONTACT_RANGE;
/// Queries at one stride before the body is taken to be stuck.
pub const MAX_QUERIES: usize = 8;
/// The engines place a contact to about this.
pub const TOUCHING: f32 = 0.001;
/// Normals within 1.5° are those of one face, as a small planet's are from tick to tick.
pub const SAME_FACE: f32 = 0.99966;
/// Normals within 0.1° differ by no more than the engines' error.
pub const SAME_PLANE: f32 = 0.999_998;
/// How far in front of and behind a contact the ray reaches that names its collider.
pub const NAMING_REACH: f32 = 0.05;
/// Rigid bodies come to rest up to 2 cm inside a character, and must not walk it backwards.
const RIGID_SLOP: f32 = 0.03;
/// An ungrown shape sees no further than the growth, so the gap has to be well inside that.
const WIDEST_GAP: f32 = 0.6 * CONTACT_RANGE;

pub type Planes = ArrayVec<Plane, 32>;

pub struct Pass<'a, W> {
    pub world: &'a mut W,
    pub shape: &'a CompoundShape,
    pub settings: &'a Settings,
    pub contacts: &'a mut Contacts,
    pub report: &'a mut MoveReport,
    pub delta: f32,
    pub rotation: Quat,
    pub up: Vec3,
    /// The steepest floor.
    pub walkable: Slope,
    /// The floor itself says which way is up.
    pub surface_aligned: bool,
    pub gap: f32,
    /// A shift shorter than this is rounding, and is not made, so that an idle body is still.
    pub noise: f32,
    /// How far the floor is ahead of where queries see it. The move is made where they see it.
    pub server_lag_offset: Vec3,
    /// The floor that the move began on, and where the body touched it.
    pub floor_collider: Option<Collider>,
    pub last_support: Vec3,
    /// The stride in hand, and how many came before it.
    pub stride: Vec3,
    pub strides: f32,
    pub velocity: Vec3,
    /// What `velocity` is relative to.
    pub floor_velocity: Vec3,
    /// What is left of the move.
    pub remaining: Vec3,
    /// The shape's centre when `contacts` were gathered.
    pub at: Vec3,
    /// What the body touches at the end of its last stride.
    pub wall: Option<Vec3>,
    pub on_ceiling: bool,
}

impl<'a, W: World> Pass<'a, W> {
    /// Starts `report` afresh.
    pub fn new(
        mover: &'a mut Mover<W>,
        report: &'a mut MoveReport,
        motion: &Motion,
        delta: f32,
    ) -> Self {
        /// Near the origin this is what the engines' contact depths wander by.
        const MIN_NOISE: f32 = 1e-4;
        let settings = mover.settings;
        report.clear();
        Self {
            world: mover.world,
            shape: mover.shape,
            settings,
            contacts: mover.contacts,
            report,
            delta,
            rotation: motion.pose.rotation,
            up: motion.gravity_up(),
            walkable: settings.floor_max_angle,
            surface_aligned: false,
            gap: settings.safe_margin.clamp(TOUCHING, WIDEST_GAP),
            noise: MIN_NOISE.max(f32::EPSILON * motion.pose.origin.abs().max_element()),
            server_lag_offset: Vec3::ZERO,
            floor_collider: None,
            last_support: Vec3::NAN,
            stride: Vec3::ZERO,
            strides: 0.0,
            velocity: motion.velocity,
            floor_velocity: motion.floor().map_or(Vec3::ZERO, |_| motion.platform_velocity),
            remaining: Vec3::ZERO,
            at: Vec3::NAN,
            wall: None,
            on_ceiling: false,
        }
    }

    /// The furthest that a query may be made past a free place. Once a shape's middle has crossed
    /// a mesh, its contacts are garbage.
    pub fn longest_stride(&self) -> f32 {
        0.5 * self.shape.radius
    }

    pub fn contact(&self, index: usize) -> Contact {
        self.contacts.shown()[index]
    }

    pub fn placed(&self, contact: &Contact) -> Placed<'a> {
        Placed::new(&self.shape.parts[contact.part], self.at, self.rotation)
    }

    pub fn is_walkable(&self, normal: Vec3) -> bool {
        self.walkable.admits(normal, self.up)
    }

    /// How far the body has to go along the contact's normal to be clear of it.
    pub fn need(&self, contact: &Contact) -> f32 {
        let need = self.gap - contact.distance;
        if contact.collider.is_some_and(|collider| collider.kind == ColliderKind::Rigid) {
            let by_walking = (-self.stride.dot(contact.normal)).max(0.0);
            return need.min(by_walking).max(need - RIGID_SLOP);
        }
        need
    }

    /// Whether the body touches the contact once it has moved by `shift`.
    pub fn touches(&self, contact: &Contact, shift: Vec3) -> bool {
        contact.distance + contact.normal.dot(shift) < self.gap + TOUCHING + self.noise
    }

    /// Planes that hold a vector to the unlocked axes.
    pub fn locks(&self) -> Planes {
        let mut planes = Planes::new();
        for axis in (0..3).filter(|&axis| self.settings.locked_axes.test(axis)) {
            planes.extend(
                [1.0, -1.0].map(|sign| Plane { normal: Vec3::AXES[axis] * sign, offset: 0.0 }),
            );
        }
        planes
    }

    /// The way out of the contacts, and the overlap that is left if there is no room.
    pub fn way_out(&self, already: Vec3) -> (Vec3, f32) {
        let mut planes = self.locks();
        let free = planes.len();
        for contact in self.contacts.shown() {
            let offset = self.need(contact) - contact.normal.dot(already);
            let _ = planes.try_push(Plane { normal: contact.normal, offset });
        }
        let deepest = planes[free..].iter().fold(0f32, |most, plane| most.max(plane.offset));
        let (shift, overlap) = solver::least_crossed(&mut planes, self.reach(deepest));
        (self.settings.unlocked(already + shift), overlap)
    }

    /// The longest believable correction for an overlap of `depth`. Planes that are nearly
    /// opposite meet far away, where they say nothing true.
    pub fn reach(&self, depth: f32) -> f32 {
        self.stride.length() + 4.0 * depth + TOUCHING
    }

    /// Comes out of whatever the shape is inside at `centre`, by the shortest way.
    pub fn come_out(&mut self, mut centre: Vec3) -> (Vec3, f32) {
        self.gather(centre);
        let mut overlap = 0.0;
        for _ in 0..MAX_QUERIES {
            let shift;
            (shift, overlap) = self.way_out(Vec3::ZERO);
            centre = if shift.length() > self.noise { self.at + shift } else { self.at };
            if shift.length() > TRUSTED_SHIFT {
                self.gather_after(shift);
                centre = self.at;
            } else if overlap > 0.0 || !self.doubts_hidden(shift) {
                break;
            }
        }
        (centre, overlap)
    }

    pub fn note(&mut self, contact: &Contact, side: SurfaceKind) {
        let closing = -self.stride.dot(contact.normal);
        let early = if closing > 0.0 { (self.gap - contact.distance) / closing } else { 1.0 };
        self.report.touch(Collision {
            collider: contact.collider,
            point: contact.point + self.server_lag_offset,
            normal: contact.normal,
            side,
            time: self.strides + (1.0 - early).clamp(0.0, 1.0),
        });
    }

    /// Reports a contact that blocks the body, and pushes it if it is a rigid body. Gives the
    /// plane that the body's velocity has to keep to.
    pub fn meet(&mut self, index: usize) -> Plane {
        self.name(index);
        let contact = self.contact(index);
        if self.is_walkable(-contact.normal) && !self.settings.floating_mode {
            self.on_ceiling = true;
            self.note(&contact, SurfaceKind::Ceiling);
        } else {
            let faced = |normal: Vec3| normal.dot(self.stride);
            if self.wall.is_none_or(|old| faced(contact.normal) < faced(old)) {
                self.wall = Some(contact.normal);
            }
            self.note(&contact, SurfaceKind::Wall);
        }
        Plane { normal: contact.normal, offset: self.push(&contact).unwrap_or(contact.receding) }
    }

    /// Gives a rigid body its impulse, and says how fast it then draws back.
    fn push(&mut self, contact: &Contact) -> Option<f32> {
        let collider = contact.collider.filter(|collider| collider.kind == ColliderKind::Rigid)?;
        let point = self.contacts.middle(contact);
        let rigid = self.world.rigid(collider, point)?;
        let Settings { push_mass, push_max_force, push_rigid_bodies, .. } = *self.settings;
        // A rigid body on the same deck shares the deck's velocity, which ours leaves out.
        let speed = (rigid.velocity - self.floor_velocity).dot(contact.normal);
        let closing = speed - self.velocity.dot(contact.normal);
        let given = self.report.pushes.iter().find(|push| push.collider == collider);
        let mut impulse = given.map_or(0.0, |push| -push.impulse.dot(contact.normal));
        if given.is_none() && push_rigid_bodies && closing > 0.0 {
            let mass = push_mass * rigid.mass / (push_mass + rigid.mass);
            impulse = (closing * mass).min(push_max_force * self.delta);
            let _ = self.report.pushes.try_push(Push {
                collider,
                point,
                impulse: -contact.normal * impulse,
            });
        }
        Some((speed - impulse / rigid.mass).min(0.0))
    }

    /// A plane stood upright, so that it pushes sideways only. Nothing for a level one.
    pub fn upright(&self, plane: Plane) -> Option<Plane> {
        let sideways = planar(plane.normal, self.up);
        direction(sideways)
            .map(|_| Plane::new(sideways, plane.offset))
            .filter(|p| p.normal != Vec3::ZERO)
    }

    /// Holds the velocity and the rest of the move to `planes`, through `clip`.
    pub fn deflect(&mut self, planes: &Planes, clip: impl Fn(&Self, Vec3, &Planes) -> Vec3) {
        let velocity = clip(self, self.velocity, planes);
        self.report.outcome.knock += velocity.distance(self.velocity);
        self.velocity = velocity;
        if self.remaining != Vec3::ZERO {
            let still = planes.iter().map(|plane| Plane { offset: 0.0, ..*plane }).collect();
            self.remaining = clip(self, self.remaining, &still);
        }
    }

    pub fn set_role(&mut self, index: usize, role: Role) {
        self.contacts.shown_mut()[index].role = role;
    }
}
