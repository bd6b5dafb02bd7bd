//! Lets the camera be on the other side of a portal from its character.
//!
//! The rig always works on the character's side. While a portal is its *window*, all that is behind the
//! portal's plane stands for what is in front of the exit, and the plane is a wall with the opening in
//! it. So to the boom a portal is a door like any other. Only the final pose is taken to the exit.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::level::{Beyond, Hit, Level};
use super::wish::{Dodge, Wish};
use crate::geometry::ContactPair;
use crate::math::Pose;
use crate::motion::NodeId;
use crate::portal::{HALF_TURN, Opening};

/// Half the thickness of the wall that stands in for the real ones at both ends, in metres. A portal
/// may be sunk in its wall by less than this.
const HALF_WALL: f32 = 0.04;
/// How far in front of its plane a portal draws its picture, and a little more, at a scale of 1.
const PICTURE: f32 = 0.02;
/// A portal becomes the window this many seconds before the body reaches it, so that the camera can
/// duck.
const APPROACH: f32 = 0.6;

/// An open portal as it is drawn. The entry's place is an offset from the centre of the body.
#[derive(Clone, Copy, Debug)]
pub struct Portal {
    pub entry: Opening,
    pub exit: Opening,
}

#[derive(Clone, Copy, Debug)]
pub struct Window {
    entry: Opening,
    beyond: Beyond,
}

/// How the camera came to be where it is.
#[derive(Clone, Copy, Debug)]
pub struct History {
    /// Its place, if it has had one, and the portal that was its window.
    pub eye: Option<Vec3>,
    pub window: Option<NodeId>,
    /// The body has gone through a portal since.
    pub has_crossed: bool,
}

impl Window {
    /// The portal that the camera is beyond, or else the nearest one that it may soon be.
    pub fn choose(portals: &[Portal], wish: &Wish, history: &History) -> Option<Self> {
        let candidates = portals.iter().filter_map(|portal| {
            let entry = &portal.entry;
            let local = |point: Vec3| entry.frame.pose.local_point(point);
            let (centre, eye) = (local(Vec3::ZERO), history.eye.map(local));
            let was_window = history.window == Some(entry.frame.node);
            let is_beyond = eye.is_some_and(|eye| eye.z < 0.0);
            let is_window = if is_beyond {
                // A camera that has gone round the back of a portal is not beyond it.
                let reach = wish.size + 0.05 * wish.velocity.length();
                was_window
                    || (history.has_crossed && centre.z < reach && entry.covers(centre, -reach))
            } else {
                let lines =
                    [0.0, -wish.pitch].map(|duck| wish.line(Dodge { duck, ..Dodge::default() }));
                let ends =
                    lines.map(|line| wish.head + line + line.normalize_or_zero() * wish.size);
                let ahead =
                    wish.velocity * APPROACH + wish.velocity.normalize_or_zero() * wish.size;
                let is_at_opening = |point: Vec3| point.z < wish.size && entry.covers(point, 0.0);
                let passes = |end: Vec3| {
                    crossing(centre, local(end)).is_some_and(|it| entry.covers(it, -wish.radius))
                };
                ends.into_iter().chain([ahead]).any(passes) || eye.is_some_and(is_at_opening)
            };
            let through = eye.and_then(|eye| crossing(centre, eye)).or(eye).unwrap_or(centre);
            (is_window && centre.z > -wish.radius)
                .then(|| (!is_beyond, centre.length(), Self::new(portal, through)))
        });
        candidates.min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))).map(|(.., window)| window)
    }

    /// Ends of different sizes agree only at one point of the opening: the one nearest to `through`.
    fn new(Portal { entry, exit }: &Portal, through: Vec3) -> Self {
        let through = through.xy().clamp(-entry.half_size(), entry.half_size()).extend(0.0);
        let mouth = exit.frame.pose.place(HALF_TURN * through * (exit.scale / entry.scale));
        let rotation =
            (exit.frame.pose.rotation * HALF_TURN * entry.frame.pose.rotation.conjugate())
                .normalize();
        let origin = mouth - rotation * entry.frame.pose.place(through);
        Self {
            entry: *entry,
            beyond: Beyond { exit: exit.frame, centre: Pose { origin, rotation } },
        }
    }

    pub fn id(&self) -> NodeId {
        self.entry.frame.node
    }

    /// If `eye` is beyond the portal: where the centre of the body seems to be from there, in the
    /// world.
    pub fn far_centre(&self, eye: Vec3) -> Option<Pose> {
        (self.local(eye).z < 0.0).then_some(self.beyond.centre)
    }

    /// Moves a camera that is in the opening on or back by a few centimetres. Its near plane would cut
    /// through the portal's picture, and show the wall behind for a frame. `corner` is one corner of
    /// that plane, in the camera's axes.
    pub fn clear_of_picture(&self, camera: Pose, corner: Vec3) -> Vec3 {
        let eye = self.local(camera.origin);
        let normal = camera.rotation.conjugate() * self.entry.normal();
        let (middle, spread) = (normal.z * corner.z, normal.xy().abs().dot(corner.xy().abs()));
        let picture = PICTURE * self.entry.scale;
        let [front, back] =
            [picture + (spread - middle).max(0.0), -picture - (spread + middle).max(0.0)];
        if !self.entry.covers(eye, 0.0) || !(back..front).contains(&eye.z) {
            return camera.origin;
        }
        let nearest = if front - eye.z < eye.z - back { front } else { back };
        camera.origin + self.entry.normal() * (nearest - eye.z)
    }

    fn local(&self, point: Vec3) -> Vec3 {
        self.entry.frame.pose.local_point(point)
    }
}

/// Where a line from the front of a portal meets its plane, in the portal's axes.
fn crossing(from: Vec3, to: Vec3) -> Option<Vec3> {
    (to.z < 0.0 && to.z < from.z).then(|| from.lerp(to, from.z.max(0.0) / (from.z - to.z)))
}

/// A level, as it seems through a window.
pub struct ThroughWindow<'a> {
    pub level: &'a mut dyn Level,
    pub window: Window,
    /// That of the camera's ball.
    pub radius: f32,
}

impl ThroughWindow<'_> {
    /// The level on the side of the plane that `z` is on.
    fn side(&mut self, z: f32) -> &mut dyn Level {
        self.level.look_beyond((z < 0.0).then_some(&self.window.beyond));
        self.level
    }
}

impl Level for ThroughWindow<'_> {
    fn ray(&mut self, from: Vec3, to: Vec3) -> Option<Hit> {
        let ([start, end], length) =
            ([from, to].map(|it| self.window.local(it)), from.distance(to));
        if start.z.min(end.z) >= HALF_WALL || start.z.max(end.z) <= -HALF_WALL {
            return self.side(start.z).ray(from, to);
        }
        // The shares of the way at which the ray enters the wall's thickness, and leaves it.
        let [a, b] = [HALF_WALL, -HALF_WALL].map(|z| (z - start.z) / (end.z - start.z));
        let (enters, leaves) = (a.min(b).max(0.0), a.max(b).min(1.0));
        if enters > 0.0
            && let Some(hit) = self.side(start.z).ray(from, from.lerp(to, enters))
        {
            return Some(hit);
        }
        let (half_size, run) = (self.window.entry.half_size(), (end - start).xy());
        let to_edges = (half_size.copysign(run) - start.xy())
            / run.abs().max(Vec2::splat(f32::EPSILON)).copysign(run);
        let in_opening = self.window.entry.covers(start.lerp(end, enters), 0.0);
        let meets_wall = if in_opening { to_edges.min_element() } else { enters };
        if meets_wall <= leaves {
            return Some(Hit { distance: meets_wall * length, is_loose: false });
        }
        let hit = (leaves < 1.0).then(|| self.side(end.z).ray(from.lerp(to, leaves), to))??;
        Some(Hit { distance: leaves * length + hit.distance, ..hit })
    }

    fn overlaps(&mut self, centre: Vec3, each: &mut dyn FnMut(ContactPair)) {
        let (window, radius) = (self.window, self.radius);
        let local = window.local(centre);
        for side in [1.0, -1.0].into_iter().filter(|side| side * local.z > HALF_WALL - radius) {
            self.side(side).overlaps(centre, &mut |pair| {
                if side * window.local(pair.on_collider).z > HALF_WALL {
                    each(pair);
                }
            });
        }
        // The wall is four slabs, each beyond one edge of the opening.
        let half_size = window.entry.half_size();
        for (axis, side) in [(0, 1.0), (0, -1.0), (1, 1.0), (1, -1.0f32)] {
            let mut nearest = local.with_z(local.z.clamp(-HALF_WALL, HALF_WALL));
            nearest[axis] = side * (side * local[axis]).max(half_size[axis]);
            let normal = (local - nearest).normalize_or(Vec3::Z * local.z.signum());
            if local.distance(nearest) < radius {
                let [on_body, on_collider] =
                    [local - normal * radius, nearest].map(|it| window.entry.frame.pose.place(it));
                each(ContactPair { on_body, on_collider });
            }
        }
    }
}
