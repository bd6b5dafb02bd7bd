//! One stride off the floor: sliding, landing, and coming to rest between steep faces.

use glam::Vec3;

use super::contacts::Contact;
use super::pass::{MAX_QUERIES, Pass, Planes, TOUCHING, TRUSTED_SHIFT};
use super::report::SurfaceKind;
use super::solver::{self, Plane};

use super::walk::{Ground, Limits, Stride};

use crate::motion::{Floor, Footing};
use crate::world::{CONTACT_RANGE, World};

/// How a body in the air treats slopes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flight {
    Lands,
    /// It cannot land, and still gains no height from a steep slope.
    Launched,
    /// There is no floor, and every surface is alike.
    Free,
}

impl<W: World> Pass<'_, W> {
    /// Goes from the free place `from` by the stride in hand.
    pub fn fly(&mut self, from: Vec3, flight: Flight) -> (Vec3, Option<Ground>) {
        self.gather(from + self.stride);
        for query in 0..MAX_QUERIES {
            if self.contacts.shown().is_empty() {
                return (self.at, None);
            }
            for index in 0..self.contacts.shown().len() {
                if !self.is_walkable(self.contact(index).normal) {
                    self.name(index);
                }
            }
            if flight == Flight::Lands
                && let Some(landing) = self.land()
            {
                return (landing.0, Some(landing.1));
            }
            let sideways = if query == 0 && flight != Flight::Free {
                let planes = self
                    .contacts
                    .shown()
                    .iter()
                    .map(|c| Plane { normal: c.normal, offset: self.need(c) });
                self.refuse_climb(self.stride, planes)
            } else {
                Vec3::ZERO
            };
            let (shift, overlap) = self.way_out(sideways);
            self.slide(shift, flight);
            if overlap > self.gap {
                break;
            }
            if shift.length() > TRUSTED_SHIFT {
                self.gather_after(shift);
            } else if !self.doubts_hidden(shift) {
                let wedged = if flight == Flight::Lands { self.wedged(shift) } else { None };
                return (
                    if shift.length() > self.noise { self.at + shift } else { self.at },
                    wedged,
                );
            }
        }
        self.squeeze(from, flight == Flight::Lands)
    }

    /// For a stride that has no room. The body stays where it was, unless it had no room there
    /// either and the stride is no worse, so that it can walk out from under a crusher.
    pub fn squeeze(&mut self, from: Vec3, stands: bool) -> (Vec3, Option<Ground>) {
        let aim = from + self.stride;
        let (mut centre, overlap) = self.come_out(from);
        let further = (overlap > 0.0 && aim != from).then(|| self.come_out(aim));
        match further {
            Some((there, worse)) if worse < overlap + TOUCHING => centre = there,
            _ => {
                if further.is_some() {
                    self.gather(centre);
                }
                self.velocity = Vec3::ZERO;
                self.remaining = Vec3::ZERO;
            }
        }
        self.report.overlap = self.report.overlap.max(overlap - self.gap);
        let shift = centre - self.at;
        let mut ground = None;
        for index in 0..self.contacts.shown().len() {
            if !self.touches(&self.contact(index), shift) {
                continue;
            }
            if stands && self.is_walkable(self.contact(index).normal) {
                self.name(index);
                let contact = self.contact(index);
                self.note(&contact, SurfaceKind::Floor);
                ground = Some(ground_at(&contact, Footing::Face, contact.normal));
            } else {
                self.meet(index);
            }
        }
        (centre, ground.or_else(|| if stands { self.wedged(shift) } else { None }))
    }

    /// Stands the body on a floor that it has come down on, or that has risen to meet it.
    fn land(&mut self) -> Option<(Vec3, Ground)> {
        let falling = self.velocity.dot(self.up) <= 0.0;
        // Deeper than a stride can take it, the body was put inside: it leaves by the shortest way.
        let deepest = self.stride.length() + self.longest_stride();
        let floor = self.contacts.shown().iter().find(|c| {
            let caught = self.velocity.dot(c.normal) > 0.0 && c.distance < 0.0;
            self.is_walkable(c.normal)
                && self.touches(c, Vec3::ZERO)
                && (falling || caught)
                && -c.distance < deepest
        })?;
        let first = Ground { collider: None, ..ground_at(floor, Footing::Face, floor.normal) };
        let (at, velocity) = (self.at, self.velocity);
        match self.stand(&first, Limits { step: 0.0, snap: CONTACT_RANGE }) {
            Stride::On(centre, ground) => Some((centre, ground)),
            _ => {
                self.velocity = velocity;
                self.gather(at);
                None
            }
        }
    }

    /// The sideways shift that undoes as much of `motion` as went into steep slopes. Without it a
    /// slope would turn that motion into height.
    fn refuse_climb(&self, motion: Vec3, planes: impl Iterator<Item = Plane>) -> Vec3 {
        let steep = planes
            .filter(|plane| plane.normal.dot(self.up) > 0.0 && !self.is_walkable(plane.normal));
        let upright = steep.filter_map(|plane| self.upright(plane)).map(|plane| Plane {
            offset: plane.offset.min((-motion.dot(plane.normal)).max(0.0)),
            ..plane
        });
        let planes: Planes = self
            .locks()
            .into_iter()
            .chain(upright.filter(|plane| plane.offset > 0.0))
            .take(Planes::new().capacity())
            .collect();
        solver::nearest(Vec3::ZERO, &planes).unwrap_or_default()
    }

    /// Reports what the body is against, and takes that out of its velocity.
    fn slide(&mut self, shift: Vec3, flight: Flight) {
        let mut planes = self.locks();
        let free = planes.len();
        for index in 0..self.contacts.shown().len() {
            let contact = self.contact(index);
            if !self.touches(&contact, shift) {
                continue;
            }
            let plane = if flight == Flight::Free || !self.is_walkable(contact.normal) {
                self.meet(index)
            } else if self.velocity.dot(self.up) <= 0.0 {
                self.name(index);
                Plane { normal: contact.normal, offset: 0.0 }
            } else {
                // A jump up a ramp is lifted by it, and neither slowed nor thrown higher.
                self.name(index);
                continue;
            };
            let _ = planes.try_push(plane);
        }
        if planes.len() > free {
            self.deflect(&planes, |pass, mut vector, planes| {
                if flight != Flight::Free {
                    let short = planes
                        .iter()
                        .map(|p| Plane { offset: p.offset - p.normal.dot(vector), ..*p });
                    vector += pass.refuse_climb(vector, short);
                }
                solver::nearest(vector, planes).unwrap_or(Vec3::ZERO)
            });
        }
    }

    /// Faces that are each too steep hold the body up if the crease between them is not.
    fn wedged(&mut self, shift: Vec3) -> Option<Ground> {
        /// What rounding leaves of a velocity that the faces have stopped.
        const RISING: f32 = 0.01;
        let touching =
            || self.contacts.shown().iter().filter(|contact| self.touches(contact, shift));
        let lowest =
            *touching().max_by(|a, b| a.normal.dot(self.up).total_cmp(&b.normal.dot(self.up)))?;
        let faces = touching().map(|contact| Plane { normal: contact.normal, offset: 0.0 });
        let planes: Planes =
            self.locks().into_iter().chain(faces).take(Planes::new().capacity()).collect();
        let normal = solver::nearest(-self.up, &planes)? + self.up;
        // The reaction to a unit fall is as long as the cosine of the crease's slope.
        let cos = normal.length();
        let holds = cos >= self.walkable.cos().max(self.settings.floor_slide_angle.cos());
        let rising = self.velocity.dot(self.up) > RISING;
        if !holds || rising || self.is_walkable(lowest.normal) {
            return None;
        }
        self.note(&lowest, SurfaceKind::Floor);
        Some(ground_at(&lowest, Footing::Wedge, normal / cos))
    }
}

fn ground_at(contact: &Contact, footing: Footing, normal: Vec3) -> Ground {
    let floor =
        Floor { footing, normal, point: contact.point, frame: None, landing: true, slip: 0.0 };
    Ground { floor, collider: contact.collider }
}
