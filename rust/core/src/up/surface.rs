//! Chooses up for a body that walks on whatever is underfoot.
//!
//! In the air the whole sweep decides. On the floor the contact already says which way the ground
//! faces, even round the edge of a plate so thin that every ray misses it, so rays are cast only
//! to lean into a wall ahead and to smooth rough ground.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec3};

use super::sweep::{surface_ray, sweep};
use crate::math::{angle, arc, direction, planar, square};
use crate::motion::{Floor, Footing, Motion, UpSource};
use crate::settings::Settings;
use crate::shape::CompoundShape;
use crate::world::{ColliderKind, World};

/// How far from its centre the body begins to lean back from a wall, as a share of its height.
const LEAN_REACH: f32 = 0.6;
/// A wall is climbed when the body is steered at least 15° into it. At less it slides along.
const INTO_WALL_SIN: f32 = 0.26;
/// The radius over which rough ground is smoothed, as a share of the body's height.
const PATCH_RADIUS: f32 = 0.4;
const PATCH_RAYS: u8 = 6;
/// Normals within 0.5° belong to flat ground.
const FLAT_COS: f32 = 0.99996;
/// How far past a touching surface a ray reaches, so that it is sure to hit.
const OVERSHOOT: f32 = 0.05;
/// An edge built at exactly `surface_max_turn` passes. In radians.
const TURN_ALLOWANCE: f32 = 0.005;
/// The steepest fall, 75°, that a ray from above is asked to find.
const MAX_VISIBLE_TURN: f32 = 1.3;

/// Whether a wall walker that has just run into `wall` at `velocity` is going to walk up it. The
/// wall then turns its velocity on the next tick, and has to take none of it away on this one.
pub fn keeps_speed_at_wall(settings: &Settings, floor: Vec3, wall: Vec3, velocity: Vec3) -> bool {
    direction(planar(velocity, floor)).is_some_and(|heading| heads_into(wall, floor, heading))
        && can_turn(settings, floor, wall)
        && velocity.length() >= settings.surface_min_speed
}

/// `floor` and `wall` are normals, and `heading` is a direction along the floor.
fn heads_into(wall: Vec3, floor: Vec3, heading: Vec3) -> bool {
    direction(planar(wall, floor)).is_some_and(|out| out.dot(heading) < -INTO_WALL_SIN)
}

fn can_turn(settings: &Settings, from: Vec3, to: Vec3) -> bool {
    settings.surface_max_turn >= PI || angle(from, to) <= settings.surface_max_turn + TURN_ALLOWANCE
}

/// Casts the rays that find a surface-aligned body's up.
pub struct SurfaceProbe<'a, W> {
    pub world: &'a mut W,
    pub shape: &'a CompoundShape,
    pub settings: &'a Settings,
    pub delta: f32,
}

impl<W: World> SurfaceProbe<'_, W> {
    /// Returns the target up for a body that is steered along `steering`. It may make a wall the
    /// body's floor.
    pub fn up(&mut self, motion: &mut Motion, steering: Vec3) -> Option<Vec3> {
        let Some(&floor) = motion.floor() else {
            let wall = motion.wall.filter(|&wall| self.can_turn(motion.target_up, wall));
            let touched = wall.filter(|&wall| self.wall_contact(motion, wall).is_some());
            // The sweep would draw a body round the very edge that it has run off.
            let sweeps = !self.limits_turns();
            return touched.or_else(|| {
                sweeps.then(|| sweep(motion, self.settings, self.shape, self.world))?
            });
        };
        let body_up = motion.pose.up();
        let steered = direction(planar(steering, body_up))
            .map(|heading| arc(body_up, floor.normal, heading) * heading);
        let moving = direction(motion.velocity)
            .map(|heading| arc(motion.target_up, floor.normal, heading) * heading);
        let heading =
            steered.or(moving).and_then(|heading| direction(planar(heading, floor.normal)));
        if let Some((heading, wall)) = heading.zip(motion.wall)
            && heads_into(wall, floor.normal, heading)
            && self.can_turn(floor.normal, wall)
            && let Some(point) = self.wall_contact(motion, wall)
        {
            motion.floor = Some(Floor { footing: Footing::Face, normal: wall, point, ..floor });
            return Some(wall);
        }
        if self.settings.surface_mask != u32::MAX && !self.is_in_mask(&floor) {
            return None;
        }
        // A body that stands still keeps its up, so that it cannot rock between two faces.
        let Some(heading) = heading else {
            return Some(if motion.up_source == UpSource::Surface {
                motion.target_up
            } else {
                floor.normal
            });
        };
        let centre = motion.centre(self.shape);
        if self.limits_turns() && motion.wall.is_none() && self.is_at_sharp_edge(motion, heading) {
            return None;
        }
        let on_stairs = floor.footing == Footing::Edge;
        let may_climb = !on_stairs && motion.velocity.length() >= self.settings.surface_min_speed;
        let lean = if may_climb { self.lean_from_wall(centre, &floor, heading) } else { None };
        lean.or_else(|| self.over_edge(centre, &floor)).or_else(|| {
            let flat = floor.normal.dot(motion.target_up) > FLAT_COS;
            Some(if flat { floor.normal } else { self.mean_normal(centre, &floor, heading) })
        })
    }

    fn limits_turns(&self) -> bool {
        self.settings.surface_max_turn < PI
    }

    fn can_turn(&self, from: Vec3, to: Vec3) -> bool {
        can_turn(self.settings, from, to)
    }

    /// Returns whether the ground falls away by more than `surface_max_turn` within this tick's travel.
    /// The body then keeps its up, and leaves the edge as any other body does.
    fn is_at_sharp_edge(&mut self, motion: &Motion, heading: Vec3) -> bool {
        let (up, centre) = (motion.target_up, motion.centre(self.shape));
        let Some(heading) = direction(planar(heading, up)) else { return false };
        let reach = motion.velocity.length() * self.delta + 2.0 * OVERSHOOT;
        let (ahead, height) =
            (centre + heading * reach, self.shape.extent(motion.pose.rotation, -up));
        let slack = self.settings.snap_length(self.shape) + OVERSHOOT;
        let fall_of = |turn: f32| reach * libm::tanf(turn.min(MAX_VISIBLE_TURN)) + slack;
        let down = up * -(height + fall_of(self.settings.surface_max_turn));
        if let Some(hit) = self.world.ray(ahead, down)
            && hit.point.distance(ahead) < height + fall_of(angle(up, hit.normal))
        {
            return hit.normal.dot(heading) > 0.0 && !self.can_turn(up, hit.normal);
        }
        // The face beyond the edge is too steep to be seen from above.
        let face = self
            .world
            .ray(ahead - up * (height + OVERSHOOT), heading * -(reach + self.shape.width));
        face.is_none_or(|face| !self.can_turn(up, face.normal))
    }

    fn is_in_mask(&mut self, floor: &Floor) -> bool {
        let hit = self
            .world
            .ray(floor.point + floor.normal * OVERSHOOT, floor.normal * (-2.0 * OVERSHOOT));
        let collider = hit.map(|hit| hit.collider).or_else(|| self.world.collider_at(floor.point));
        collider
            .is_some_and(|collider| self.world.layers(collider) & self.settings.surface_mask != 0)
    }

    /// Returns where the body touches the wall with this normal, if that wall can be walked on.
    fn wall_contact(&mut self, motion: &Motion, wall: Vec3) -> Option<Vec3> {
        let (centre, axis) = (motion.centre(self.shape), motion.pose.up());
        let end = axis * (0.5 * self.shape.height - self.shape.radius).max(0.0);
        // Either end may be the one that touches, or the side.
        let nearer = if axis.dot(wall) > -0.01 { -end } else { end };
        let extent = self.shape.extent(motion.pose.rotation, -wall);
        [nearer, Vec3::ZERO, -nearer].into_iter().find_map(|offset| {
            let along = wall * -(extent + offset.dot(wall) + OVERSHOOT);
            let hit = surface_ray(self.world, self.settings, centre + offset, along)?;
            (hit.collider.kind != ColliderKind::Character).then_some(hit.point)
        })
    }

    /// Leans back from a wall ahead: more as it nears, up to half way between floor and wall.
    fn lean_from_wall(&mut self, centre: Vec3, floor: &Floor, heading: Vec3) -> Option<Vec3> {
        let reach = (LEAN_REACH * self.shape.height).max(self.shape.width);
        let wall = surface_ray(self.world, self.settings, centre, heading * reach)?;
        let facing = -wall.normal.dot(heading);
        if self.settings.floor_max_angle.admits(wall.normal, floor.normal)
            || !self.can_turn(floor.normal, wall.normal)
            || facing < INTO_WALL_SIN
            || wall.collider.kind == ColliderKind::Character
        {
            return None;
        }
        // With something lower in front of it, it is the riser of a flight of stairs.
        let ankle = centre - floor.normal * ((centre - floor.point).dot(floor.normal) - OVERSHOOT);
        let low = self.world.ray(ankle, heading * reach);
        if low.is_some_and(|low| (low.point - wall.point).dot(wall.normal) > OVERSHOOT) {
            return None;
        }
        let nearest = 0.5 * self.shape.width;
        let near = ((reach - wall.point.distance(centre)) / (reach - nearest)).min(1.0);
        Some(
            Quat::IDENTITY.slerp(arc(floor.normal, wall.normal, heading), 0.5 * near * facing)
                * floor.normal,
        )
    }

    /// A flat foot's contact does not turn as it goes over an edge. So once its centre is past
    /// the edge, up is away from the nearest ground.
    fn over_edge(&mut self, centre: Vec3, floor: &Floor) -> Option<Vec3> {
        let part = self.shape.parts.iter().position(|part| !part.shape.is_round())?;
        let depth = (centre - floor.point).dot(floor.normal)
            + self.settings.snap_length(self.shape)
            + OVERSHOOT;
        let under = self.world.ray(centre, floor.normal * -depth);
        if under.is_some_and(|under| under.normal.dot(floor.normal) > FLAT_COS) {
            return None;
        }
        let mut nearest: Option<Vec3> = None;
        self.world.ball_overlaps(part, centre, &mut |pair| {
            let away = centre - pair.on_collider;
            let below =
                away.dot(floor.normal) > libm::cosf(Settings::MIN_SURFACE_ANGLE) * away.length();
            if below && nearest.is_none_or(|nearest| away.length() < nearest.length()) {
                nearest = Some(away);
            }
        });
        direction(nearest?)
    }

    /// The mean normal of the ground around the feet. A face counts for less as it turns from the
    /// floor's, so the mean does not jump when one comes into view.
    fn mean_normal(&mut self, centre: Vec3, floor: &Floor, heading: Vec3) -> Vec3 {
        let mut sum = floor.normal;
        for i in 0..PATCH_RAYS {
            let out =
                Quat::from_axis_angle(floor.normal, TAU * f32::from(i) / f32::from(PATCH_RAYS))
                    * heading;
            let aim = floor.point + out * (PATCH_RADIUS * self.shape.height);
            if let Some(hit) = surface_ray(self.world, self.settings, centre, (aim - centre) * 1.3)
            {
                sum += hit.normal * square(hit.normal.dot(floor.normal).max(0.0));
            }
        }
        sum.normalize()
    }
}
