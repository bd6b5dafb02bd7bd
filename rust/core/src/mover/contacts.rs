//! Turns the engine's overlaps into contact planes, and sifts out those that seams make.

use glam::{Quat, Vec3};

use crate::math::{Pose, direction, planar};
use crate::shape::{CompoundShape, ConvexShape, SubShape};
use crate::world::{CONTACT_RANGE, Collider, ContactPair, World};

/// The direction of a pair shorter than this is noise, and such a contact is a growth away.
const SHORTEST_PAIR: f32 = 0.002;
/// A point less than this in front of a nearer contact's plane is more of the same surface.
const SEAM: f32 = 0.002;

/// What a contact is to the move in hand.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// It blocks, unless it is flat enough to stand on or turns out to be a step.
    Unexamined,
    /// It blocks, however flat it is.
    Wall,
    /// The edge of a tread with this normal. It holds the body up and never blocks.
    Edge(Vec3),
    /// A steep face so low that it is a step: a bevel or a rock. It holds the body up, to no more
    /// than the height of this point on its top.
    Bump(Vec3),
    /// A step that the body has not quite reached.
    Ahead,
}

#[derive(Clone, Copy, Debug)]
pub struct Contact {
    /// On the collider.
    pub point: Vec3,
    /// From the collider to the body.
    pub normal: Vec3,
    /// From the part's own surface to the plane; negative is inside.
    pub distance: f32,
    pub part: usize,
    pub role: Role,
    /// A nearer contact's plane keeps the body from it.
    pub hidden: bool,
    /// A query has been made for its collider, whether or not that found one.
    pub named: bool,
    /// A ray has met a collider at its point.
    pub met: bool,
    /// The normal of a face that a ray has found in its plane.
    pub face: Option<Vec3>,
    pub collider: Option<Collider>,
    /// How fast the collider is drawing back along the normal: zero or less.
    pub receding: f32,
}

/// A part of the shape, in the world.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub shape: &'a ConvexShape,
    pub pose: Pose,
}

impl<'a> Placed<'a> {
    pub fn new(part: &'a SubShape, centre: Vec3, rotation: Quat) -> Self {
        // The usual body has one upright part, and this is on every stride's path.
        if part.offset == Vec3::ZERO && part.rotation == Quat::IDENTITY {
            return Self { shape: &part.shape, pose: Pose { origin: centre, rotation } };
        }
        let origin = centre + rotation * part.offset;
        Self { shape: &part.shape, pose: Pose { origin, rotation: rotation * part.rotation } }
    }

    /// From the part's surface to the plane through `point`.
    pub fn distance(&self, point: Vec3, normal: Vec3) -> f32 {
        let extent = match *self.shape {
            // It needs only its axis, and not the whole rotation.
            ConvexShape::Capsule { radius, half_spine } => {
                radius + half_spine * self.pose.up().dot(normal).abs()
            }
            ref shape => shape.extent(self.pose.rotation.conjugate() * -normal),
        };
        (self.pose.origin - point).dot(normal) - extent
    }

    /// Of a few directions across `normal`, that in which the part is furthest from a point, and
    /// how far that is.
    pub fn apart(&self, point: Vec3, normal: Vec3) -> (Vec3, f32) {
        let to_middle = self.pose.origin - point;
        let sides = Vec3::AXES
            .map(|axis| self.pose.rotation * axis)
            .map(|side| side * side.dot(to_middle).signum());
        let ways = sides.into_iter().chain([planar(to_middle, self.pose.up())]);
        let ways = ways.filter_map(|way| direction(planar(way, normal)));
        let distances = ways.map(|way| (way, self.distance(point, way)));
        distances.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or((normal, 0.0))
    }

    /// For a round part: the way from `point` to the nearest point of its spine, and its radius.
    pub fn to_spine(self, point: Vec3) -> Option<(Vec3, f32)> {
        let ConvexShape::Capsule { radius, half_spine } = *self.shape else { return None };
        let (axis, to_middle) = (self.pose.up(), self.pose.origin - point);
        Some((to_middle - axis * to_middle.dot(axis).clamp(-half_spine, half_spine), radius))
    }

    /// The contact of a pair, unless the pair says nothing true.
    fn of_pair(&self, part: usize, pair: ContactPair) -> Option<Contact> {
        let (point, across) = (pair.on_collider, pair.on_collider - pair.on_body);
        let length = across.length();
        if !(SHORTEST_PAIR..f32::INFINITY).contains(&length) {
            return None;
        }
        // A pair points the other way when its points lie apart, at the rim of a patch of contact.
        // The collider's point is still right.
        let normal = across / length;
        if let Some((inward, _)) = self.to_spine(pair.on_body) {
            let reversed = inward.dot(normal) < 0.0;
            let normal = if reversed { direction(self.to_spine(point)?.0)? } else { normal };
            return Some(self.contact(part, point, normal));
        }
        // A triangle's plane may cut deep through a flat shape where the triangle has long ended.
        // The pair's length says how near the triangle itself is.
        let contact = self.contact(part, point, normal);
        let reversed = -contact.distance > length + self.shape.half_thickness();
        // Godot Physics adds the far corners of a face to a cylinder's contacts.
        let to_body = pair.on_body - self.pose.origin;
        let astray = to_body.length() > self.shape.ball_radius() + 4.0 * CONTACT_RANGE;
        (!reversed && !astray).then_some(Contact {
            distance: contact.distance.max(CONTACT_RANGE - length),
            ..contact
        })
    }

    fn contact(&self, part: usize, point: Vec3, normal: Vec3) -> Contact {
        Contact {
            point,
            normal,
            distance: self.distance(point, normal),
            part,
            role: Role::Unexamined,
            hidden: false,
            named: false,
            met: false,
            face: None,
            collider: None,
            receding: 0.0,
        }
    }
}

/// The contacts round one place. One of these can serve every body, and keeps its memory.
#[derive(Default)]
pub struct Contacts {
    /// The first `shown` are not hidden, and are nearest first.
    all: Vec<Contact>,
    shown: usize,
}

impl Contacts {
    pub(super) fn gather(
        &mut self,
        world: &mut impl World,
        shape: &CompoundShape,
        centre: Vec3,
        rotation: Quat,
        noise: f32,
    ) {
        self.all.clear();
        for (index, part) in shape.parts.iter().enumerate() {
            let placed = Placed::new(part, centre, rotation);
            world.overlaps(index, placed.pose, &mut |pair| {
                self.all.extend(placed.of_pair(index, pair));
            });
            // Now and then an engine finds a flat shape metres deep in what it barely touches.
            let buried =
                |c: &Contact| c.part == index && (placed.pose.origin - c.point).dot(c.normal) < 0.0;
            if !part.shape.is_round()
                && self.all.iter().any(buried)
                && world.collider_at(placed.pose.origin).is_none()
            {
                self.all.retain(|contact| !buried(contact));
            }
        }
        self.sift(noise);
    }

    /// Replaces a capsule's contacts with those of balls along its spine.
    ///
    /// Near an edge or a corner, both engines may give a capsule a face's plane where the face has
    /// already ended: Jolt on meshes, and Godot Physics on hulls, by up to 14 cm. Both are exact
    /// for a ball.
    pub(super) fn gather_by_balls(
        &mut self,
        world: &mut impl World,
        part: usize,
        placed: Placed,
        noise: f32,
    ) {
        /// A contact that faces along the spine by more than 3° belongs to an end.
        const AT_AN_END: f32 = 0.05;
        let ConvexShape::Capsule { radius, half_spine } = *placed.shape else { return };
        let axis = placed.pose.up();
        let (mut low, mut side, mut high) = (false, false, false);
        for contact in self.all.iter().filter(|contact| contact.part == part) {
            let along = contact.normal.dot(axis);
            low |= along > -AT_AN_END;
            // The plane of a face that has ended says nothing about where the face is.
            let ghost = contact.named && contact.collider.is_none();
            side |= along.abs() <= AT_AN_END || ghost;
            high |= along < AT_AN_END;
        }
        self.all.retain(|contact| contact.part != part);
        // A radius apart, grown balls leave no gap that the capsule itself reaches into.
        let last = (2.0 * half_spine / radius).ceil().max(1.0) as u32;
        for ball in (0..=last).filter(|&ball| side || (low && ball == 0) || (high && ball == last))
        {
            let centre =
                placed.pose.origin + axis * half_spine * (2.0 * ball as f32 / last as f32 - 1.0);
            world.ball_overlaps(part, centre, &mut |pair| {
                let Some(normal) = direction(pair.on_collider - pair.on_body) else { return };
                let point = pair.on_collider;
                // Unless the spine is inside the collider, the nearest point of it gives the normal.
                let inside = pair.on_collider.distance(pair.on_body) > radius;
                let to_spine =
                    placed.to_spine(point).and_then(|(to, _)| direction(to)).filter(|_| !inside);
                self.all.push(placed.contact(part, point, to_spine.unwrap_or(normal)));
            });
        }
        self.sift(noise);
    }

    /// Where two shapes or triangles meet, each reports its own edge, with a tilted plane that
    /// would trip the body. Its point lies in the true surface's plane, which is nearer.
    pub(super) fn sift(&mut self, noise: f32) {
        self.all.iter_mut().for_each(|contact| contact.hidden = false);
        if self.all.len() < 2 {
            self.shown = self.all.len();
            return;
        }
        self.shown = 0;
        loop {
            let open = (self.shown..self.all.len()).filter(|&i| !self.all[i].hidden);
            let Some(nearest) =
                open.min_by(|&a, &b| self.all[a].distance.total_cmp(&self.all[b].distance))
            else {
                return;
            };
            self.all.swap(self.shown, nearest);
            let Contact { point, normal, part, .. } = self.all[self.shown];
            self.shown += 1;
            for other in &mut self.all[self.shown..] {
                other.hidden |=
                    other.part == part && (other.point - point).dot(normal) < SEAM + noise;
            }
        }
    }

    /// Shows a hidden contact after all.
    pub(super) fn reveal(&mut self, hidden: usize) {
        self.all.swap(self.shown, self.shown + hidden);
        self.all[self.shown].hidden = false;
        self.shown += 1;
    }

    pub(super) fn shown(&self) -> &[Contact] {
        &self.all[..self.shown]
    }

    pub(super) fn shown_mut(&mut self) -> &mut [Contact] {
        &mut self.all[..self.shown]
    }

    pub(super) fn hidden(&self) -> &[Contact] {
        &self.all[self.shown..]
    }

    /// The engine reported one point and no more, so one collider is near.
    pub(super) fn is_lone(&self) -> bool {
        self.all.len() == 1
    }

    /// Whether there is one surface, with no seam in it for a `stride` from the nearest point.
    ///
    /// Triangles and shapes are convex. So one that holds a point a stride away has its own nearest
    /// point within the circle that has that stride as its diameter.
    pub(super) fn is_clear_of_seams(&self, stride: Vec3) -> bool {
        /// How far along an edge the engines may misplace its nearest point.
        const SLACK: f32 = 0.01;
        let [nearest] = self.shown() else { return false };
        self.hidden().iter().all(|seam| {
            let way = seam.point - nearest.point;
            way.length_squared() > way.dot(stride) + SLACK * way.length()
        })
    }

    /// The middle of the patch that a contact is one corner of.
    pub(super) fn middle(&self, of: &Contact) -> Vec3 {
        /// About 2.5°.
        const SAME_NORMAL: f32 = 0.999;
        /// A flat side this near to the collider is as good as against it.
        const SAME_DISTANCE: f32 = 0.01;
        let same = |c: &&Contact| {
            c.normal.dot(of.normal) > SAME_NORMAL
                && (c.point - of.point).dot(of.normal).abs() < SAME_DISTANCE
        };
        let (sum, count) = (self.all.iter().filter(same))
            .fold((Vec3::ZERO, 0f32), |(sum, count), c| (sum + (c.point - of.point), count + 1.0));
        of.point + sum / count.max(1.0)
    }
}
