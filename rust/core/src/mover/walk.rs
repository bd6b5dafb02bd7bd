//! One stride on a floor. Walls push the body sideways only, and floors set its height only, so
//! nothing creeps and no steep slope is climbed.

use glam::Vec3;

use super::contacts::{Contact, Role};
use super::pass::{MAX_QUERIES, Pass, Planes, SAME_FACE, TOUCHING, TRUSTED_SHIFT};
use super::report::{Collision, SurfaceKind};
use super::solver::{self, Plane};
use super::steps::{ALLOWANCE, BEHIND, FLUSH, rise};
use crate::math::{direction, planar};
use crate::motion::{Floor, Footing};
use crate::shape::ConvexShape;
use crate::world::{CONTACT_RANGE, Collider, World};

/// A contact that faces up by less than 1° cannot hold anything up.
const MIN_UPWARD: f32 = 0.02;

/// A floor, with its collider if a query has named that.
#[derive(Clone, Copy)]
pub struct Ground {
    pub floor: Floor,
    pub collider: Option<Collider>,
}

pub enum Stride {
    On(Vec3, Ground),
    /// It has walked off the floor.
    Off(Vec3),
    /// There is no room.
    Stuck,
}

/// How the body may change level during a stride.
#[derive(Clone, Copy)]
pub struct Limits {
    pub step: f32,
    pub snap: f32,
}

/// A contact that holds the body up, and the height and slope that it gives.
#[derive(Clone, Copy)]
struct Rest {
    index: usize,
    lift: f32,
    normal: Vec3,
}

impl<W: World> Pass<'_, W> {
    /// Finds where the body stands, for contacts that were gathered where the stride aims.
    pub fn stand(&mut self, last: &Ground, limits: Limits) -> Stride {
        let aim = self.at;
        // Where the body is if it finds no floor.
        let mut level = None;
        // A floor that was found from below. A flat foot may lose sight of it once it is lifted.
        let mut lifted_to = None;
        for _ in 0..MAX_QUERIES {
            self.examine_steep(&last.floor, limits.step);
            let Some((shift, rest)) = self.fit() else { break };
            let ground = match rest.map(|rest| self.ground(rest, last, limits)) {
                Some(None) => continue,
                ground => ground.flatten(),
            };
            if ground.is_some_and(|ground| {
                self.is_past_snap(&last.floor, &ground.floor, aim - self.at - shift, limits)
            }) {
                return Stride::Off(level.unwrap_or(self.at + planar(shift, self.up)));
            }
            if level.is_none() {
                // Reported as they are met: a later query is made clear of them.
                self.block(shift);
            }
            let again =
                lifted_to.filter(|&(place, _): &(Vec3, Ground)| place.distance(self.at) < TOUCHING);
            let drops = ground.is_none() || shift.dot(self.up) < -TRUSTED_SHIFT;
            if let Some((place, ground)) = again.filter(|_| drops && level.is_some()) {
                return self.on(place + planar(shift, self.up), ground);
            }
            if shift.length() > TRUSTED_SHIFT {
                if let Some(ground) = ground.filter(|_| shift.dot(self.up) > 0.0) {
                    lifted_to = Some((self.at + shift, ground));
                }
                self.gather_after(shift);
                continue;
            }
            if self.doubts_hidden(shift) {
                continue;
            }
            let centre = if shift.length() > self.noise { self.at + shift } else { self.at };
            if let Some(ground) = ground {
                return self.on(centre, ground);
            }
            let level = *level.get_or_insert(centre);
            let unseen =
                limits.snap - (aim - centre).dot(self.up) - (CONTACT_RANGE - 2.0 * self.gap);
            if unseen <= 0.0 {
                return Stride::Off(level);
            }
            self.gather(centre - self.up * self.longest_stride().min(unseen + CONTACT_RANGE));
        }
        level.map_or(Stride::Stuck, Stride::Off)
    }

    fn on(&mut self, centre: Vec3, ground: Ground) -> Stride {
        self.note_floor(&ground);
        Stride::On(centre, ground)
    }

    pub fn note_floor(&mut self, ground: &Ground) {
        let Floor { point, normal, .. } = ground.floor;
        // A floor that is walked on was touched all along, and one that is landed on ends the move.
        let time = self.strides + f32::from(ground.floor.landing);
        let (collider, point) = (ground.collider, point + self.server_lag_offset);
        self.report.touch(Collision { collider, point, normal, side: SurfaceKind::Floor, time });
    }

    /// Whether a floor is too far down to snap to, for a body that would sink by `drop`.
    fn is_past_snap(&self, last: &Floor, next: &Floor, drop: Vec3, limits: Limits) -> bool {
        // On an edge a round foot may be a radius above where it will rest.
        let rolling = if last.footing == Footing::Edge { self.shape.radius } else { 0.0 };
        rise(last, next.point, next.normal, self.up) < -limits.snap - ALLOWANCE
            || drop.dot(self.up) > limits.snap + rolling + ALLOWANCE
    }

    /// Looks into every steep contact that the body is up against, or could rest on.
    fn examine_steep(&mut self, last: &Floor, step: f32) {
        let mut index = 0;
        while let Some(&contact) = self.contacts.shown().get(index) {
            index += 1;
            if contact.role != Role::Unexamined || self.is_walkable(contact.normal) {
                continue;
            }
            let lift = self.highest_rest(Vec3::ZERO).map_or(-CONTACT_RANGE, |rest| rest.lift);
            let upward = contact.normal.dot(self.up);
            let holds = upward > MIN_UPWARD && self.need(&contact) > upward * (lift + TOUCHING);
            let blocks = self.touches(&contact, Vec3::ZERO);
            if blocks || self.stride != Vec3::ZERO {
                self.name(index - 1);
            }
            let heads_in =
                self.stride.dot(contact.normal) < 0.0 || self.need(&contact) > self.noise;
            if upward > -MIN_UPWARD
                && (holds || (blocks && heads_in))
                && self.examine(index - 1, last, step)
            {
                index = 0;
            }
        }
    }

    fn holds(&self, contact: &Contact) -> bool {
        match contact.role {
            Role::Unexamined => self.is_walkable(contact.normal),
            Role::Edge(_) | Role::Bump(_) => true,
            Role::Wall | Role::Ahead => false,
        }
    }

    fn blocks(&self, contact: &Contact) -> bool {
        contact.role != Role::Ahead && !self.holds(contact)
    }

    /// The contact that holds the body highest once it has moved by `sideways`.
    fn highest_rest(&self, sideways: Vec3) -> Option<Rest> {
        let holding = self.contacts.shown().iter().enumerate().filter(|(_, c)| self.holds(c));
        let rests = holding.filter_map(|(index, contact)| {
            let placed = self.placed(contact);
            let (lift, normal) = match (contact.role, placed.shape) {
                // An edge's plane would lift a round foot far above the edge.
                (Role::Edge(_), &ConvexShape::Capsule { radius, half_spine }) => {
                    let (axis, radius) = (placed.pose.up() * half_spine, radius + self.gap);
                    let foot =
                        placed.pose.origin - contact.point - axis * axis.dot(self.up).signum();
                    let across = planar(foot, self.up) + sideways;
                    let above = (radius * radius - across.length_squared()).sqrt();
                    (above - foot.dot(self.up), (across + self.up * above) / radius)
                }
                _ => {
                    let need = self.gap - contact.distance - contact.normal.dot(sideways);
                    (need / contact.normal.dot(self.up), contact.normal)
                }
            };
            // A steep face's plane says little about where its top is.
            let lift = match contact.role {
                Role::Bump(top) => {
                    let over_top = self.gap - placed.distance(top, self.up);
                    lift.min(over_top.max(FLUSH)).min(self.longest_stride())
                }
                _ => lift,
            };
            lift.is_finite().then_some(Rest { index, lift, normal })
        });
        rests.max_by(|a, b| a.lift.total_cmp(&b.lift))
    }

    /// The shift that puts the body on its highest floor and clear of everything else.
    fn fit(&self) -> Option<(Vec3, Option<Rest>)> {
        /// Moving sideways may bring another floor to the top, and that one a third.
        const ROUNDS: usize = 3;
        /// An edge at the side of the foot would promise any lift for next to no shift.
        const STEEPEST_MODEL: f32 = 0.2;
        let up = self.up;
        let mut rest = self.highest_rest(Vec3::ZERO);
        let mut sideways = Vec3::ZERO;
        let blockers = || self.contacts.shown().iter().filter(|contact| self.blocks(contact));
        if blockers().next().is_some() || self.settings.locked_axes.any() {
            for _ in 0..ROUNDS {
                // On the floor, lift = level - slope · sideways. So each plane becomes a line.
                let slope = rest.map_or(Vec3::ZERO, |rest| {
                    planar(rest.normal, up) / rest.normal.dot(up).max(STEEPEST_MODEL)
                });
                let level = rest.map_or(0.0, |rest| rest.lift + slope.dot(sideways));
                let mut deepest = 0f32;
                let contacts = blockers().map(|c| Plane { normal: c.normal, offset: self.need(c) });
                let lines: Planes = (self.locks().into_iter().chain(contacts))
                    .take(Planes::new().capacity())
                    .map(|Plane { normal, offset }| {
                        let (upward, offset) = (normal.dot(up), offset - normal.dot(up) * level);
                        deepest = deepest.max(offset);
                        let offset = if offset < self.noise { offset.min(0.0) } else { offset };
                        Plane::new(planar(normal, up) - slope * upward, offset)
                    })
                    .collect();
                sideways = solver::nearest(Vec3::ZERO, &lines)
                    .filter(|s| s.length() <= self.reach(deepest))?;
                let modelled = level - slope.dot(sideways);
                rest = self.highest_rest(sideways);
                if (rest.map_or(0.0, |rest| rest.lift) - modelled).abs() < TOUCHING {
                    break;
                }
            }
        }
        let shift = sideways + up * rest.map_or(0.0, |rest| rest.lift);
        let clear = blockers().all(|c| self.need(c) - c.normal.dot(shift) < self.gap + self.noise);
        clear.then_some((shift, rest))
    }

    /// Reports the walls that the body is against, and takes them out of its velocity.
    fn block(&mut self, shift: Vec3) {
        let mut planes = Planes::new();
        for index in 0..self.contacts.shown().len() {
            let contact = self.contact(index);
            if self.blocks(&contact) && self.touches(&contact, shift) {
                let plane = self.meet(index);
                // A level ceiling stops a body that is walking up a ramp under it.
                let slope = self.highest_rest(planar(shift, self.up)).map(|rest| rest.normal);
                let pinch = slope.filter(|_| plane.normal.dot(self.up) < -MIN_UPWARD).map_or(
                    Vec3::ZERO,
                    |slope| {
                        slope * (-plane.normal.dot(self.up) / slope.dot(self.up).max(MIN_UPWARD))
                    },
                );
                if let Some(plane) = self.upright(Plane { normal: plane.normal + pinch, ..plane }) {
                    let _ = planes.try_push(plane);
                }
            }
        }
        if !planes.is_empty() {
            planes.extend(self.locks().into_iter().take(planes.remaining_capacity()));
            self.deflect(&planes, |_, vector, planes| {
                solver::nearest(vector, planes).unwrap_or(Vec3::ZERO)
            });
        }
    }

    /// The floor that a resting contact belongs to. If it proves too high to step on, it is made
    /// a wall and there is none.
    fn ground(&mut self, rest: Rest, last: &Ground, limits: Limits) -> Option<Ground> {
        let contact = self.contact(rest.index);
        let on = |footing, normal, collider| {
            Some(Ground {
                floor: Floor { footing, normal, point: contact.point, ..last.floor },
                collider,
            })
        };
        match contact.role {
            Role::Edge(tread) => return on(Footing::Edge, tread, contact.collider),
            Role::Bump(_) => return on(Footing::Edge, self.up, contact.collider),
            _ => {}
        }
        if last.collider.is_some()
            && !self.world.filters()
            && !contact.named
            && self.is_resting_on(&contact)
            && last.floor.footing != Footing::Wedge
        {
            return on(last.floor.footing, last.floor.normal, last.collider);
        }

        let up = self.up;
        let level = contact.normal.dot(up) > SAME_FACE;
        let outward = direction(planar(contact.normal, up)).filter(|_| !level).unwrap_or_default();
        let reach = 2.0 * BEHIND / contact.normal.dot(up).max(0.25);
        let tread = if contact.face.is_some() {
            None
        } else {
            self.below(contact.point - outward * BEHIND + up * reach, 2.0 * reach)
        };
        let tread = tread.filter(|tread| self.is_walkable(tread.normal));
        let collider = tread.map(|tread| tread.collider).or_else(|| {
            self.name(rest.index);
            self.contact(rest.index).collider
        });
        // Where the tread is the steeper, as over a ridge, the body follows the contact round.
        let edge = tread.map(|tread| tread.normal).filter(|normal| {
            normal.dot(up) > contact.normal.dot(up) && normal.dot(contact.normal) < SAME_FACE
        });

        let rise = rise(&last.floor, contact.point, edge.unwrap_or(contact.normal), up);
        let rolls_over = match *self.placed(&contact).shape {
            ConvexShape::Capsule { radius, .. } => radius * (1.0 - self.walkable.cos()),
            _ => FLUSH,
        };
        let refused = collider.is_some_and(|c| !self.may_step_on(c) && Some(c) != last.collider);
        let highest = if refused { FLUSH } else { limits.step.max(rolls_over) };
        if rise > highest + ALLOWANCE && rest.lift > TOUCHING {
            self.set_role(rest.index, Role::Wall);
            return None;
        }
        // A surface-aligned body follows an edge round, unless the edge is a step's.
        let edge = edge.filter(|&tread| {
            !self.surface_aligned
                || (tread.dot(up) > SAME_FACE && self.has_floor_beyond(contact.point, outward))
        });
        match edge {
            Some(tread) => on(Footing::Edge, tread, collider),
            None => {
                let normal =
                    contact.face.filter(|&face| self.is_walkable(face)).unwrap_or(contact.normal);
                on(self.footing_on_face(), normal, collider)
            }
        }
    }
}
