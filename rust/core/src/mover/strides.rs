//! Cuts a move into strides: along a floor, through the air, or round a turn.

use glam::{Quat, Vec3};

use super::MoveRequest;
use super::contacts::Placed;
use super::fly::Flight;
use super::pass::{Pass, TOUCHING};
use super::steps::{FLUSH, rise};
use super::walk::{Ground, Limits, Stride};
use crate::math::{arc, direction, planar};
use crate::motion::{Floor, Footing};
use crate::world::World;

/// What is left of a move after this many strides is dropped: 25 m for the usual capsule.
const MAX_STRIDES: f32 = 128.0;
/// Striding through empty air is cheaper than a cast up to about this many strides.
const STRIDES_PER_CAST: f32 = 24.0;
/// A body that goes uphill faster than this, in m/s, is climbing and does not slip.
const CLIMBING: f32 = 0.01;

impl<W: World> Pass<'_, W> {
    /// Takes the next stride off the rest of the move.
    fn next_stride(&mut self) {
        let count = self.remaining.length() / self.longest_stride();
        self.stride = if count > 1.0 { self.remaining / count.ceil() } else { self.remaining };
        self.remaining -= self.stride;
        (self.wall, self.on_ceiling) = (None, false);
    }

    fn has_further_to_go(&mut self) -> bool {
        self.strides += 1.0;
        self.remaining.length() > self.noise && self.strides < MAX_STRIDES
    }

    /// A turn that swings the shape further than a stride is made in stages, each pushed clear.
    pub fn turn_from(&mut self, from: Quat, mut centre: Vec3) -> Vec3 {
        let to = self.rotation;
        // Most turns are far too small to be worth measuring.
        let most = (self.shape.height + self.shape.width) * (from - to).length();
        if most < self.longest_stride() {
            return centre;
        }
        let stages = (self.shape.swing(from, to) / self.longest_stride()).ceil();
        if stages > 1.0 {
            let start = centre;
            for stage in 1..=stages as u32 {
                self.rotation = from.slerp(to, stage as f32 / stages);
                let overlap;
                (centre, overlap) = self.come_out(centre);
                if overlap > self.gap + TOUCHING {
                    self.report.overlap = overlap - self.gap;
                    centre = start;
                    break;
                }
            }
            self.rotation = to;
        }
        centre
    }

    pub fn walk(
        &mut self,
        mut centre: Vec3,
        mut ground: Ground,
        gravity: f32,
    ) -> (Vec3, Option<Ground>) {
        let (start, gravity_up) = (centre, self.up);
        self.velocity = planar(self.velocity, self.up);
        let slip = self.slip(&ground.floor, gravity);
        // A stride is shortened by the slope when speed is constant, and the slip has to allow for that.
        let level = planar(slip, self.up);
        let level = if self.settings.floor_constant_speed && slip != Vec3::ZERO {
            level.normalize_or_zero() * slip.length()
        } else {
            level
        };
        self.remaining = (self.velocity + level) * self.delta;
        let mut stepped = 0.0;
        let held = loop {
            if self.surface_aligned {
                self.change_up(ground.floor.normal);
            }
            self.next_stride();
            let (to, next) = self.stride_from(centre, &ground);
            centre = to;
            let Some(next) = next else { break false };
            stepped += self.step_between(&ground.floor, &next.floor);
            ground = next;
            if !self.has_further_to_go() {
                break true;
            }
        };
        self.change_up(gravity_up);
        if stepped.abs() > FLUSH {
            self.report.outcome.stepped = Some(stepped);
        }
        if held {
            // A slip that something has stopped does not build up.
            ground.floor.slip = direction(slip).map_or(0.0, |down| {
                slip.length().min((centre - start).dot(down) / self.delta * 2.0).max(0.0)
            });
            return (centre, Some(ground));
        }
        self.velocity += slip;
        while self.has_further_to_go() {
            self.next_stride();
            centre = self.fly(centre, Flight::Launched).0;
        }
        (centre, None)
    }

    /// The height of the step between two floors, or zero if there is none.
    fn step_between(&self, last: &Floor, next: &Floor) -> f32 {
        // A rise is never more than the plain difference in height.
        if (next.point - last.point).dot(self.up).abs() < FLUSH {
            return 0.0;
        }
        let rise = rise(last, next.point, next.normal, self.up);
        if rise.abs() > FLUSH && next.footing != Footing::Wedge { rise } else { 0.0 }
    }

    fn change_up(&mut self, up: Vec3) {
        if up != self.up {
            let turn = arc(self.up, up, Vec3::X);
            (self.up, self.velocity, self.remaining) =
                (up, turn * self.velocity, turn * self.remaining);
        }
    }

    /// The velocity down a floor that is steeper than the slide angle.
    fn slip(&self, floor: &Floor, gravity: f32) -> Vec3 {
        let downhill = planar(-self.up, floor.normal);
        let grips = self.surface_aligned
            || gravity == 0.0
            || self.settings.floor_slide_angle.admits(floor.normal, self.up)
            || self.velocity.dot(downhill) < -CLIMBING;
        if grips {
            Vec3::ZERO
        } else {
            downhill.normalize() * floor.slip + downhill * (gravity * self.delta)
        }
    }

    /// Takes the stride in hand, which is square to up, along the floor.
    fn stride_from(&mut self, from: Vec3, last: &Ground) -> (Vec3, Option<Ground>) {
        /// A stride with no room may fit when it is shorter, or when it takes no step.
        const TRIES: [(f32, f32); 3] = [(1.0, 1.0), (1.0, 0.0), (0.25, 0.0)];
        let level = self.stride;
        let normal = last.floor.normal;
        // Lifted straight up onto the slope, which keeps the heading as seen from above.
        let mut along = level - self.up * (level.dot(normal) / normal.dot(self.up));
        if along != level {
            let cos = level.length() / along.length();
            along *= match (self.settings.floor_constant_speed, along.dot(self.up) > 0.0) {
                (true, _) => cos,
                (false, true) => cos * cos,
                (false, false) => 1.0,
            };
        }
        if last.floor.footing == Footing::Wedge {
            // Feeling downward keeps it in a crease that falls away; at rest that would creep.
            self.stride = along - self.up * (along.length() * 0.5).min(FLUSH);
            return self.fly(from, Flight::Lands);
        }
        let velocity = self.velocity;
        for (length, step) in TRIES {
            (self.stride, self.velocity) = (along * length, velocity);
            self.gather_unchecked(from + self.stride);
            if let Some((centre, ground)) = self.keep_to_face(last) {
                return (centre, Some(ground));
            }
            self.check_contacts();
            match self.stand(
                last,
                Limits {
                    step: self.settings.step_height(self.shape) * step,
                    snap: self.snap_length(),
                },
            ) {
                Stride::On(centre, ground) => {
                    let stairs =
                        [last.floor, ground.floor].iter().any(|f| f.footing == Footing::Edge);
                    if stairs || self.step_between(&last.floor, &ground.floor) != 0.0 {
                        self.report.step_lift += (centre - from).dot(normal) / normal.dot(self.up);
                    }
                    return (centre, Some(ground));
                }
                Stride::Off(centre) => return (centre, None),
                Stride::Stuck => {}
            }
        }
        self.stride = along;
        self.squeeze(from, true)
    }

    /// Gives the speed of a landing too.
    pub fn fall(
        &mut self,
        mut centre: Vec3,
        order: &MoveRequest,
        flight: Flight,
    ) -> (Vec3, Option<Ground>, f32) {
        // Half of gravity before the move and half after gives the same arc at any tick rate.
        let pull = |pass: &mut Self| {
            let spare = (order.max_fall_speed + pass.velocity.dot(pass.up)).max(0.0);
            let gain = (0.5 * order.gravity * pass.delta).min(spare);
            pass.velocity = pass.settings.unlocked(pass.velocity - pass.up * gain);
        };
        pull(self);
        self.remaining = self.velocity * self.delta;
        loop {
            centre = self.skip_empty_air(centre);
            self.next_stride();
            let impact = (-self.velocity.dot(self.up)).max(0.0);
            let ground;
            (centre, ground) = self.fly(centre, flight);
            if ground.is_some() {
                return (centre, ground, impact);
            }
            if !self.has_further_to_go() {
                pull(self);
                return (centre, None, 0.0);
            }
        }
    }

    /// Covers the clear part of a very long move in one cast. Godot Physics' casts can be a
    /// hand's breadth out, and ignore what they start in, so strides take over well before a hit.
    fn skip_empty_air(&mut self, centre: Vec3) -> Vec3 {
        let length = self.remaining.length();
        if length < STRIDES_PER_CAST * self.longest_stride()
            || self.at != centre
            || !self.contacts.shown().is_empty()
        {
            return centre;
        }
        let mut share = 1f32;
        for (index, part) in self.shape.parts.iter().enumerate() {
            let pose = Placed::new(part, centre, self.rotation).pose;
            share = share.min(self.world.cast(index, pose, self.remaining));
        }
        if let Some(hit) = self.world.ray(centre, self.remaining) {
            share = share.min((hit.point.distance(centre) - self.shape.height) / length);
        }
        let skip = self.remaining * (share - self.shape.radius / length).max(0.0);
        self.remaining -= skip;
        centre + skip
    }
}
