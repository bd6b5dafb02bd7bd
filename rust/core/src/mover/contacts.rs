//! Turns the engine's overlaps into contact planes, and sifts out those that seams make.

use glam::{Quat, Vec3};

use crate::hull::{Hull, Part, Shape};
use crate::math::{Pose, direction};
use crate::world::{Collider, Pair, World};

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
    /// A steep face so low that it is a step: a bevel or a rock. It holds the body up.
    Bump,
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
    pub collider: Option<Collider>,
    /// How fast the collider is drawing back along the normal: zero or less.
    pub receding: f32,
}

/// A part of the hull, in the world.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub shape: &'a Shape,
    pub pose: Pose,
}

impl<'a> Placed<'a> {
    pub fn new(part: &'a Part, centre: Vec3, rotation: Quat) -> Self {
        let origin = centre + rotation * part.offset;
        Self { shape: &part.shape, pose: Pose { origin, rotation: rotation * part.rotation } }
    }

    /// From the part's surface to the plane through `point`.
    pub fn distance(&self, point: Vec3, normal: Vec3) -> f32 {
        (self.pose.origin - point).dot(normal)
            - self.shape.extent(self.pose.rotation.conjugate() * -normal)
    }

    /// For a round part: the way from `point` to the nearest point of its spine, and its radius.
    pub fn to_spine(self, point: Vec3) -> Option<(Vec3, f32)> {
        let Shape::Capsule { radius, half_spine } = *self.shape else { return None };
        let (axis, to_middle) = (self.pose.up(), self.pose.origin - point);
        Some((to_middle - axis * to_middle.dot(axis).clamp(-half_spine, half_spine), radius))
    }

    fn contact(&self, part: usize, pair: Pair) -> Option<Contact> {
        let across = pair.on_collider - pair.on_body;
        let length = across.length();
        if !(SHORTEST_PAIR..f32::INFINITY).contains(&length) {
            return None;
        }
        let mut normal = across / length;
        // Godot Physics reverses some pairs near a box's corner. The collider's point is still right.
        let outward = match self.to_spine(pair.on_body) {
            Some((inward, _)) => -inward,
            None => pair.on_body - self.pose.origin - self.pose.rotation * self.shape.middle(),
        };
        if outward.dot(normal) > 0.0 {
            normal = self
                .to_spine(pair.on_collider)
                .and_then(|(to, _)| direction(to))
                .unwrap_or(-normal);
        }
        Some(Contact {
            point: pair.on_collider,
            normal,
            distance: self.distance(pair.on_collider, normal),
            part,
            role: Role::Unexamined,
            hidden: false,
            named: false,
            collider: None,
            receding: 0.0,
        })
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
        hull: &Hull,
        centre: Vec3,
        rotation: Quat,
        noise: f32,
    ) {
        self.all.clear();
        for (index, part) in hull.parts.iter().enumerate() {
            let placed = Placed::new(part, centre, rotation);
            world.overlaps(index, placed.pose, &mut |pair| {
                self.all.extend(placed.contact(index, pair))
            });
        }
        self.sift(noise);
    }

    /// Where two shapes or triangles meet, each reports its own edge, with a tilted plane that
    /// would trip the body. Its point lies in the true surface's plane, which is nearer.
    pub(super) fn sift(&mut self, noise: f32) {
        self.all.iter_mut().for_each(|contact| contact.hidden = false);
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
