//! Remembers the things that the body has walked into, which the mesh does not show.
//!
//! Their shapes are never read. A thing is only the points of its surface that have been touched or
//! felt with a ray, so a crate, a door and a player are all alike.

use glam::Vec3;

use super::detour::Disc;
use super::{Hit, Senses, Surroundings};
use crate::math::{Pose, direction, planar};

/// It feels along a face for this many radii to either side.
const FEELERS: u8 = 10;
/// A ray reaches this many radii to the front and to the back of where a face is expected.
const FEELER_DEPTH: f32 = 1.0;
/// It forgets what is farther off than this, and the oldest once it knows this many.
const RANGE: f32 = 15.0;
const MAX_BUMPS: usize = 96;
/// Seconds for which it remembers a gap that it did not fit through. No ray can tell when that has opened.
const WEDGE_LIFE: f64 = 10.0;

#[derive(Clone, Copy)]
struct Bump {
    point: Vec3,
    /// Out of the surface, along the ground.
    normal: Vec3,
    /// The point of the mesh that it blocks, which is mostly the one straight under or over it.
    foot: Vec3,
    /// When it is forgotten, even if the surface is still there.
    until: f64,
}

#[derive(Default)]
pub struct Bumps(Vec<Bump>);

impl Bumps {
    pub fn discs(&self, senses: &Senses) -> impl Iterator<Item = Disc> {
        let radius = senses.body.radius;
        self.0.iter().map(move |bump| Disc { centre: bump.foot, radius, thing: None })
    }

    /// Notes the wall that the body touches, and how far that goes on. Returns whether it is news.
    pub fn feel(&mut self, senses: &Senses, world: &mut impl Surroundings) -> bool {
        let (up, radius) = (senses.stance.up, senses.body.radius);
        let Some(wall) = Bump::touched(senses) else { return false };
        let bump =
            |point: Vec3| Bump { point, foot: wall.foot + planar(point - wall.point, up), ..wall };
        if !self.add(wall, radius) {
            return false;
        }
        for side in [1.0, -1.0] {
            let mut last = wall;
            for _ in 0..FEELERS {
                let next = bump(last.point + wall.normal.cross(up) * (side * radius));
                let Some(point) = next.find(radius, world) else { break };
                last = bump(point);
                self.add(last, radius);
            }
        }
        true
    }

    /// Notes that the body cannot go this way, though it knows of nothing there. So it is when it is
    /// wedged between two things. Returns false if it touches nothing.
    pub fn note_wedge(&mut self, way: Vec3, senses: &Senses) -> bool {
        let Some(wall) = Bump::touched(senses) else { return false };
        let (radius, until) = (senses.body.radius, senses.now + WEDGE_LIFE);
        self.add(Bump { foot: senses.feet_on_mesh() + way * radius, until, ..wall }, radius);
        true
    }

    pub fn forget_what_has_gone(&mut self, senses: &Senses, world: &mut impl Surroundings) {
        let radius = senses.body.radius;
        self.0.retain(|bump| {
            senses.now < bump.until
                && bump.foot.distance(senses.stance.feet) < RANGE * senses.size()
                && bump.find(radius, world).is_some_and(|it| it.distance(bump.point) < 0.5 * radius)
        });
    }

    pub fn change_space(&mut self, old: &Pose) {
        for Bump { point, normal, foot, .. } in &mut self.0 {
            (*point, *normal, *foot) =
                (old.place(*point), old.rotation * *normal, old.place(*foot));
        }
    }

    /// Returns false if it knew of one within half a radius.
    fn add(&mut self, new: Bump, radius: f32) -> bool {
        let is_new = self.0.iter().all(|known| known.foot.distance(new.foot) > 0.5 * radius);
        if is_new {
            self.0.drain(..(self.0.len() + 1).saturating_sub(MAX_BUMPS));
            self.0.push(new);
        }
        is_new
    }
}

impl Bump {
    fn touched(senses: &Senses) -> Option<Self> {
        let stance = &senses.stance;
        let Hit { point, normal, .. } = stance.wall?;
        let foot = senses.feet_on_mesh() + planar(point - stance.feet, stance.up);
        Some(Self { point, normal: direction(planar(normal, stance.up))?, foot, until: f64::MAX })
    }

    /// Returns the point of a surface that is at this place, or a little before or behind it.
    fn find(&self, radius: f32, world: &mut impl Surroundings) -> Option<Vec3> {
        let depth = self.normal * (FEELER_DEPTH * radius);
        world.ray(self.point + depth, self.point - depth).map(|hit| hit.point)
    }
}
