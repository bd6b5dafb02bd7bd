//! Tells a step from a wall, with a few short rays round a steep contact.

use glam::Vec3;

use super::contacts::{Contact, Role};
use super::pass::{NAMING_REACH, Pass, TOUCHING};
use crate::math::{direction, planar};
use crate::motion::Floor;
use crate::world::{Collider, ColliderKind, RayHit, World};

/// How far behind an edge its tread is looked for. Jolt rounds edges, which moves a contact on
/// one about 1 cm in.
pub const BEHIND: f32 = 0.03;
/// A change of level smaller than this is a seam and not a step.
pub const FLUSH: f32 = 0.02;
/// A step built at exactly the step height passes.
pub const ALLOWANCE: f32 = 0.005;
/// How far past an edge the floor below it is looked for: clear of a rounded or sloping riser.
const BEYOND: f32 = 0.08;

/// How far above the last floor a point of another lies, not counting what the slope of either
/// explains. So it is zero across a crest or a valley, and a riser's height across a step.
pub fn rise(last: &Floor, point: Vec3, normal: Vec3, up: Vec3) -> f32 {
    let way = point - last.point;
    let [a, b, c] = [up, last.normal, normal].map(|n| way.dot(n) / n.dot(up).max(0.1));
    a.min(b).min(c).max(0.0) + a.max(b).max(c).min(0.0)
}

impl<W: World> Pass<'_, W> {
    /// Never quite zero, or a body would leave the floor at every rounding error.
    pub fn snap_length(&self) -> f32 {
        self.settings.snap_length(self.shape).max(FLUSH)
    }

    pub fn may_step_on(&self, collider: Collider) -> bool {
        match collider.kind {
            ColliderKind::Solid => true,
            ColliderKind::Rigid => self.settings.floor_step_on_rigid_bodies,
            ColliderKind::Character => false,
        }
    }

    /// The first face under `point`, within `depth`.
    pub fn below(&mut self, point: Vec3, depth: f32) -> Option<RayHit> {
        self.world.ray(point, self.up * -depth)
    }

    /// Decides whether a steep contact is a step from `last`, no higher than `highest`.
    /// Says whether that moved the contact.
    pub fn examine(&mut self, index: usize, last: &Floor, highest: f32) -> bool {
        self.name(index);
        self.set_role(index, Role::Wall);
        let contact = self.contact(index);
        let Some(outward) = direction(planar(contact.normal, self.up)) else { return false };
        let Some((top, tread)) = self.top_of(&contact, outward, last, highest) else {
            return false;
        };
        let rise = rise(last, top.point, if tread { top.normal } else { self.up }, self.up);
        let heading = self.stride.dot(outward);
        let resting = contact.distance < self.gap + TOUCHING
            && (contact.point - last.point).dot(self.up) < FLUSH;
        if rise > FLUSH && !resting {
            let room =
                self.world.ray(top.point + self.up * FLUSH, self.up * (self.shape.height - FLUSH));
            if heading >= 0.0 || room.is_some() || !self.may_step_on(top.collider) {
                return false;
            }
        }
        // Rolling off a cliff's edge would sink the body by its radius before it fell.
        if heading > 0.1 * self.stride.length() && !self.has_floor_beyond(contact.point, outward) {
            return false;
        }
        self.contacts.shown_mut()[index].collider = Some(top.collider);
        let round = self.placed(&contact).shape.is_round();
        if contact.normal.dot(self.up) > 0.1 && (!tread || (!round && contact.face.is_some())) {
            self.set_role(index, Role::Bump(top.point));
            return false;
        }
        if !round && self.need(&contact) <= self.noise && rise > FLUSH {
            self.set_role(index, Role::Ahead);
            return false;
        }
        let normal = if tread { top.normal } else { self.up };
        self.set_role(index, Role::Edge(normal));
        self.move_to_edge(index, top.point, normal)
    }

    /// The top of the step that a contact belongs to, and whether that is a tread which begins at
    /// the contact. Nothing if it is too high or too narrow.
    fn top_of(
        &mut self,
        contact: &Contact,
        outward: Vec3,
        last: &Floor,
        highest: f32,
    ) -> Option<(RayHit, bool)> {
        let up = self.up;
        let way = contact.point - last.point;
        let height = way.dot(up).min(way.dot(last.normal) / last.normal.dot(up));
        // How much higher than the contact the top may be.
        let spare = highest.max(FLUSH) + ALLOWANCE - height;
        // With no collider at its point, the contact is a riser's plane carried on above its tread.
        if spare < 0.0 && contact.collider.is_some() {
            return None;
        }
        let width = BEHIND.max(self.settings.step_min_width(self.shape));
        // A bevel may go on rising until it reaches the step height.
        let run = contact.normal.dot(up) / contact.normal.dot(outward) * spare;
        let depth = width.max(run.min(self.shape.width) + BEHIND);

        // Rays down have to start in the open: from inside a wall they find the floor under it.
        let over = contact.point + up * (spare + ALLOWANCE);
        let wall = self.world.ray(over + outward * NAMING_REACH, outward * -(depth + NAMING_REACH));
        let open = wall.map_or(f32::MAX, |wall| (over - wall.point).dot(outward));
        let climbs_on = wall.is_some_and(|wall| self.is_walkable(wall.normal));
        if open < BEHIND || (open < width - ALLOWANCE && !climbs_on) {
            return None;
        }
        let drop = highest + self.snap_length() + self.shape.radius;
        let near = self.below(over - outward * BEHIND, drop);
        let over_contact = |hit: &RayHit| (hit.point - contact.point).dot(up);
        // Something real that hangs above the ground is no step, however low it hangs.
        let tread = near.filter(|near| {
            self.is_walkable(near.normal)
                && (contact.collider.is_none() || over_contact(near) > -BEHIND - FLUSH)
        });
        if tread.is_some_and(|tread| rise(last, tread.point, tread.normal, up) <= FLUSH) {
            // The body is on this edge already, or is coming down to it.
            return tread.map(|tread| (tread, true));
        }
        let back = if tread.is_some() { width - ALLOWANCE } else { depth };
        let far = self.below(over - outward * back.min(open - ALLOWANCE), drop)?;
        // A round foot rolls over anything this low, whatever its top is like.
        let bump = 0.5 * self.shape.radius;
        match tread {
            Some(tread) => {
                let change = (far.point - tread.point).dot(tread.normal);
                let low = rise(last, far.point, up, up) <= bump;
                (change > -bump - ALLOWANCE
                    && (change < FLUSH || low || self.is_walkable_from(&tread, &far)))
                .then_some((tread, true))
            }
            None => {
                let tops_out = self.is_walkable(far.normal) || far.normal.dot(outward) <= 0.0;
                let crest =
                    near.filter(|near| over_contact(near) > over_contact(&far)).unwrap_or(far);
                let solid = over_contact(&far) > -bump - ALLOWANCE && over_contact(&crest) > -bump;
                (tops_out && solid && over_contact(&crest) > -FLUSH).then_some((crest, false))
            }
        }
    }

    /// Whether ground that rises from `near` to `far` is a slope and not a second riser.
    fn is_walkable_from(&self, near: &RayHit, far: &RayHit) -> bool {
        self.is_walkable(far.normal) && (near.point - far.point).dot(far.normal) > -FLUSH
    }

    /// Whether there is a floor to step down to, past the edge at `edge`.
    pub fn has_floor_beyond(&mut self, edge: Vec3, outward: Vec3) -> bool {
        let depth = self.snap_length() + 2.0 * FLUSH;
        [BEYOND, self.shape.radius].into_iter().any(|out| {
            let floor = self.below(edge + outward * out + self.up * FLUSH, depth);
            floor.is_some_and(|floor| self.is_walkable(floor.normal))
        })
    }

    /// Puts a contact on the edge of the tread through `top`, and says whether it was elsewhere.
    /// A flat foot has to be above all of the edge, and a round one rolls over it.
    pub fn move_to_edge(&mut self, index: usize, top: Vec3, normal: Vec3) -> bool {
        let contact = self.contact(index);
        let placed = self.placed(&contact);
        let short = (top - contact.point).dot(normal) / normal.dot(self.up);
        let point = contact.point + self.up * short;
        let (normal, distance) = match placed.to_spine(point) {
            Some(_) if short.abs() < FLUSH && contact.normal.dot(self.up) > 0.1 => return false,
            Some((to_spine, radius)) => {
                (direction(to_spine).unwrap_or(normal), to_spine.length() - radius)
            }
            None => (self.up, placed.distance(point, self.up)),
        };
        self.contacts.shown_mut()[index] = Contact { point, normal, distance, ..contact };
        self.contacts.sift(self.noise);
        true
    }
}
