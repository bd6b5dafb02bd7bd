//! The state of one move in progress, which `ground`, `steps` and `air` work on.

use glam::{Quat, Vec3};

use super::character::Character;
use super::contacts::{Contact, ContactQuery, StartFloor};
use super::report::{Collision, MoveReport, SurfaceKind};
use super::solver::{Plane, Planes};
use super::tolerances::MAX_SUBSTEPS;
use super::{MoveFrame, Mover, push};
use crate::motion::Motion;
use crate::world::{Collider, World};

pub struct MoveContext<'a, W> {
    /// The character, the world and the contacts between them.
    pub query: ContactQuery<'a, W>,
    pub progress: Progress,
    pub touching: Touching,
    pub report: &'a mut MoveReport,
    /// The collider that the move is relative to.
    platform: Option<Collider>,
}

/// The body's velocity, and how much of the move is left.
#[derive(Clone, Copy)]
pub struct Progress {
    velocity: Vec3,
    frame_velocity: Vec3,
    remaining: Vec3,
    substeps_done: f32,
}

/// What the body touches at the end of its latest substep, apart from a floor.
#[derive(Clone, Copy, Default)]
pub struct Touching {
    wall: Option<Vec3>,
    ceiling: bool,
}

/// The move as it was before an attempt that may be given up.
pub struct SavedMove {
    progress: Progress,
    touching: Touching,
    report: MoveReport,
}

impl<'a, W: World> MoveContext<'a, W> {
    /// Clears `report`.
    pub fn new(
        mover: &'a mut Mover<W>,
        character: Character<'a>,
        floor: StartFloor,
        frame: MoveFrame,
        motion: &Motion,
        report: &'a mut MoveReport,
    ) -> Self {
        report.clear();
        Self {
            query: ContactQuery::new(&mut mover.world, mover.contacts, character, floor),
            progress: Progress {
                velocity: motion.velocity,
                frame_velocity: frame.world_velocity,
                remaining: Vec3::ZERO,
                substeps_done: 0.0,
            },
            touching: Touching::default(),
            report,
            platform: frame.platform,
        }
    }

    pub fn character(&self) -> &Character<'a> {
        self.query.character()
    }

    pub fn up(&self) -> Vec3 {
        self.query.up()
    }

    /// Takes the next substep off the rest of the move, and makes it the query's displacement.
    pub fn begin_substep(&mut self) {
        let remaining = self.progress.remaining;
        let count = remaining.length() / self.character().max_substep();
        let displacement = if count > 1.0 { remaining / count.ceil() } else { remaining };
        self.query.set_displacement(displacement);
        self.progress.consume(displacement);
        self.touching = Touching::default();
    }

    pub fn save(&self) -> SavedMove {
        SavedMove { progress: self.progress, touching: self.touching, report: self.report.clone() }
    }

    pub fn roll_back(&mut self, to: &SavedMove) {
        (self.progress, self.touching) = (to.progress, to.touching);
        self.report.clone_from(&to.report);
    }

    /// Returns whether another substep follows.
    pub fn end_substep(&mut self) -> bool {
        self.progress.substeps_done += 1.0;
        self.progress.remaining.length() > self.character().noise()
            && self.progress.substeps_done < MAX_SUBSTEPS
    }

    /// Reports a contact that blocks the body, and pushes it if it is a rigid body. Returns the
    /// plane that constrains the body's velocity.
    pub fn collide(&mut self, index: usize) -> Plane {
        self.query.identify_collider(index);
        let contact = self.query.contact(index);
        let character = self.character();
        if character.is_walkable(-contact.normal) && !character.settings().is_floating_mode() {
            self.touching.ceiling = true;
            self.report_contact(&contact, SurfaceKind::Ceiling);
        } else {
            self.touching.add_wall(contact.normal, self.query.displacement());
            self.report_contact(&contact, SurfaceKind::Wall);
        }
        let is_own_frame = contact.collider == self.platform;
        let pushed = push::push_rigid_body(self, &contact, is_own_frame);
        let offset = pushed.unwrap_or(contact.normal_speed);
        Plane { normal: contact.normal, offset }
    }

    pub fn report_contact(&mut self, contact: &Contact, side: SurfaceKind) {
        let approach = -self.query.displacement().dot(contact.normal);
        let penetration = self.character().margin() - contact.distance;
        let share_left = if approach > 0.0 { penetration / approach } else { 1.0 };
        self.report.add_collision(Collision {
            collider: contact.collider,
            point: contact.point,
            normal: contact.normal,
            side,
            time: self.progress.substeps_done + (1.0 - share_left).clamp(0.0, 1.0),
        });
    }

    /// Constrains the velocity and the rest of the move to `planes`, by means of `clip`.
    pub fn clip_velocity(
        &mut self,
        planes: &Planes,
        clip: impl Fn(&Character, Vec3, &Planes) -> Vec3,
    ) {
        let (character, progress) = (self.query.character(), &mut self.progress);
        let velocity = clip(character, progress.velocity, planes);
        self.report.outcome.speed_lost += velocity.distance(progress.velocity);
        progress.velocity = velocity;
        if progress.remaining != Vec3::ZERO {
            let at_rest = planes.iter().map(|plane| Plane { offset: 0.0, ..*plane }).collect();
            progress.remaining = clip(character, progress.remaining, &at_rest);
        }
    }
}

impl Progress {
    pub fn velocity(&self) -> Vec3 {
        self.velocity
    }

    pub fn set_velocity(&mut self, velocity: Vec3) {
        self.velocity = velocity;
    }

    /// The velocity that `velocity` is relative to.
    pub fn frame_velocity(&self) -> Vec3 {
        self.frame_velocity
    }

    /// The displacement that no substep has taken yet.
    pub fn remaining(&self) -> Vec3 {
        self.remaining
    }

    pub fn substeps_done(&self) -> f32 {
        self.substeps_done
    }

    /// Sets the displacement of the whole move.
    pub fn begin(&mut self, displacement: Vec3) {
        self.remaining = displacement;
    }

    pub fn consume(&mut self, displacement: Vec3) {
        self.remaining -= displacement;
    }

    pub fn rotate(&mut self, rotation: Quat) {
        (self.velocity, self.remaining) = (rotation * self.velocity, rotation * self.remaining);
    }

    pub fn stop(&mut self) {
        (self.velocity, self.remaining) = (Vec3::ZERO, Vec3::ZERO);
    }
}

impl Touching {
    /// The normal of the wall that the body faces most directly.
    pub fn wall(&self) -> Option<Vec3> {
        self.wall
    }

    pub fn is_on_ceiling(&self) -> bool {
        self.ceiling
    }

    fn add_wall(&mut self, normal: Vec3, displacement: Vec3) {
        if self.wall.is_none_or(|old| normal.dot(displacement) < old.dot(displacement)) {
            self.wall = Some(normal);
        }
    }
}
