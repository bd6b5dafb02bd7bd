//! A whole move: from a velocity to a new place, a floor and a report.

use glam::{Quat, Vec3};

use super::contacts::{Contacts, Placed};
use super::fly::Flight;
use super::pass::{Pass, TOUCHING};
use super::report::{Push, Report};
use super::steps::{FLUSH, rise};
use super::walk::{Ground, Limits, Stride};
use super::{Gait, Order, Ride};
use crate::hull::Hull;
use crate::math::{arc, direction, planar};
use crate::motion::{Floor, Footing, Frame, Motion, Support, UpSource};
use crate::settings::{OnLeave, Settings, Slope};
use crate::up::turn_about_centre;
use crate::world::{Kind, World};

/// What is left of a move after this many strides is dropped: 25 m for the usual capsule.
const MOST_STRIDES: f32 = 128.0;
/// Striding through empty air is cheaper than a cast up to about this many strides.
const STRIDES_PER_CAST: f32 = 24.0;
/// Upward velocity that leaves a floor, in m/s and as a share of the speed. Less is rounding.
const TAKEOFF: (f32, f32) = (0.01, 0.002);
/// A solver cannot hold a light body still under more than about this many times its own mass.
const HEAVIEST_LOAD: f32 = 10.0;

/// What a move is made with.
pub struct Mover<'a, W> {
    pub world: &'a mut W,
    pub hull: &'a Hull,
    pub settings: &'a Settings,
    pub contacts: &'a mut Contacts,
    pub ride: Ride,
    /// The zone that carries the body when it is in the air.
    pub carrier: Option<Frame>,
    /// The body's rotation when it was last known to be clear of the world.
    pub last_rotation: Quat,
}

impl<W: World> Mover<'_, W> {
    /// Moves the body by its velocity for `delta`, which is more than zero.
    pub fn advance(&mut self, motion: &mut Motion, order: &Order, delta: f32) -> Report {
        let before = *motion;
        let report = self.attempt(motion, order, delta);
        if report.overlap <= TOUCHING || before.pose.rotation == self.last_rotation {
            return report;
        }
        // There may be no room to turn. Then the turn waits.
        let mut unturned = before;
        turn_about_centre(&mut unturned.pose, self.hull.centre, self.last_rotation);
        let plain = self.attempt(&mut unturned, order, delta);
        if plain.overlap >= report.overlap {
            return report;
        }
        *motion = unturned;
        plain
    }

    /// Whether the hull has room where the body stands.
    pub fn fits(&mut self, motion: &Motion) -> bool {
        let mut pass = Pass::new(self.world, self.hull, self.settings, self.contacts, motion, 1.0);
        let start = motion.centre(self.hull) - self.ride.lead;
        let (centre, overlap) = pass.come_out(start);
        overlap <= pass.gap && centre.distance(start) < FLUSH
    }

    /// Puts a body in the air on a floor within its snap length, if there is one.
    pub fn snap(&mut self, motion: &mut Motion) -> Report {
        let mut pass = Pass::new(self.world, self.hull, self.settings, self.contacts, motion, 1.0);
        let start = motion.centre(self.hull);
        let point = start - pass.up * self.hull.extent(pass.rotation, -pass.up);
        let floor = Floor {
            footing: Footing::Face,
            normal: pass.up,
            point,
            frame: None,
            landing: false,
            slip: 0.0,
        };
        pass.gather(start);
        let limits = Limits { step: 0.0, snap: pass.snap_length() };
        if let Stride::On(centre, ground) = pass.stand(&Ground { floor, collider: None }, limits) {
            let frame = ground.collider.and_then(|collider| pass.world.frame(collider));
            pass.report.outcome.landed = Some((0.0, std::mem::take(&mut motion.fall_height)));
            motion.pose.origin += centre - start;
            motion.support = Support::Floor(Floor { frame, ..ground.floor });
        }
        pass.report
    }

    fn attempt(&mut self, motion: &mut Motion, order: &Order, delta: f32) -> Report {
        let (hull, settings, up) = (self.hull, self.settings, motion.gravity_up());
        let mut pass = Pass::new(self.world, hull, settings, self.contacts, motion, delta);
        let start = motion.centre(hull) - self.ride.lead;
        pass.lead = self.ride.lead;
        pass.velocity = settings.unlocked(motion.velocity);
        pass.clings = motion.up_source == UpSource::Surface && motion.own_gravity_up.is_none();
        if pass.clings && pass.walkable.angle() < Settings::CLINGING_ANGLE {
            pass.walkable = Slope::new(Settings::CLINGING_ANGLE);
        }
        let gait = if settings.floating_mode && order.gait != Gait::Held {
            Gait::Free
        } else {
            order.gait
        };
        let first = motion.floor().map(|floor| Ground {
            floor: Floor { point: floor.point - self.ride.lead, ..*floor },
            collider: self.ride.collider,
        });
        pass.floor_collider = self.ride.collider;
        pass.last_support = first.map_or(Vec3::NAN, |ground| ground.floor.point);
        let kept = first.filter(|ground| {
            gait == Gait::Walk
                && !takes_off(motion)
                && (pass.clings || pass.is_walkable(ground.floor.normal))
        });

        let (mut centre, mut ground, mut impact) = (start, None, 0.0);
        if gait != Gait::Held {
            centre = pass.turn_from(self.last_rotation, start);
            if let Some(kept) = kept {
                let gravity = if order.slips { settings.gravity(motion.pull) } else { 0.0 };
                (centre, ground) = pass.walk(centre, kept, gravity);
            } else {
                let flight = match gait {
                    Gait::Walk => Flight::Lands,
                    Gait::Launch => Flight::Launched,
                    _ => Flight::Free,
                };
                (centre, ground, impact) = pass.fall(centre, order, flight);
            }
        }

        let moved = settings.unlocked(centre - start);
        let Pass { world, mut report, mut velocity, wall, on_ceiling, .. } = pass;
        if let Some(Ground { mut floor, collider }) = ground {
            floor.point += self.ride.lead;
            if collider != self.ride.collider || floor.frame.is_none() {
                floor.frame = collider.and_then(|collider| world.frame(collider));
            }
            if first.is_none() {
                report.outcome.landed = Some((impact, motion.fall_height + moved.dot(up).min(0.0)));
                report.outcome.knock += impact;
                floor.landing = self.carrier.is_none();
                motion.platform_velocity = Vec3::ZERO;
            } else {
                floor.landing = false;
            }
            velocity = planar(velocity, up);
            motion.support = Support::Floor(floor);
            report.pushes.extend(
                weight(world, settings, motion, collider, delta)
                    .filter(|_| !report.pushes.is_full()),
            );
        } else if gait == Gait::Held {
            motion.platform_velocity = Vec3::ZERO;
            motion.support = Support::Air { carrier: None };
        } else if first.is_some() {
            // Added after the move, since the ride has already carried the body through this tick.
            motion.platform_velocity = match self.carrier {
                Some(_) => Vec3::ZERO,
                None => handed_over(motion.platform_velocity, up, settings.platform_on_leave),
            };
            velocity += motion.platform_velocity;
            motion.support = Support::Air { carrier: self.carrier };
        }
        if gait == Gait::Free && first.is_none() && !settings.floats(motion.pull) {
            motion.platform_velocity = Vec3::ZERO;
        }
        let falls =
            ground.is_none() && matches!(gait, Gait::Walk | Gait::Launch) && moved.dot(up) <= 0.0;
        motion.fall_height = if falls { motion.fall_height + moved.dot(up) } else { 0.0 };
        motion.boarding &= ground.is_none();
        motion.pose.origin += moved;
        motion.velocity = settings.unlocked(velocity);
        motion.real_velocity = (moved + self.ride.shift) / delta;
        (motion.wall, motion.on_ceiling) = (wall, on_ceiling);
        report
    }
}

/// A velocity given in the axes of a body that is still turning is not meant as a jump.
fn takes_off(motion: &Motion) -> bool {
    let least = TAKEOFF.0 + TAKEOFF.1 * motion.velocity.length();
    motion.velocity.dot(motion.gravity_up()) > least
        && motion.velocity.dot(motion.pose.up()).abs() > least
}

fn handed_over(velocity: Vec3, up: Vec3, on_leave: OnLeave) -> Vec3 {
    match on_leave {
        OnLeave::AddVelocity => velocity,
        OnLeave::AddUpwardVelocity => velocity - up * velocity.dot(up).min(0.0),
        OnLeave::Nothing => Vec3::ZERO,
    }
}

/// The body's weight on a rigid floor.
fn weight(
    world: &mut impl World,
    settings: &Settings,
    motion: &Motion,
    floor: Option<crate::world::Collider>,
    delta: f32,
) -> Option<Push> {
    let collider = floor.filter(|floor| floor.kind == Kind::Rigid && settings.push_rigid_bodies)?;
    let point = motion.floor()?.point;
    let mass = settings.push_mass.min(HEAVIEST_LOAD * world.rigid(collider, point)?.mass);
    Some(Push {
        collider,
        point,
        impulse: motion.gravity_up() * (-mass * settings.gravity(motion.pull) * delta),
    })
}

impl<W: World> Pass<'_, W> {
    /// Takes the next stride off the rest of the move.
    fn next_stride(&mut self) {
        let count = (self.remaining.length() / self.longest_stride()).ceil();
        self.stride = if count > 1.0 { self.remaining / count } else { self.remaining };
        self.remaining -= self.stride;
        (self.wall, self.on_ceiling) = (None, false);
    }

    fn has_further_to_go(&mut self) -> bool {
        self.strides += 1.0;
        self.remaining.length() > self.noise && self.strides < MOST_STRIDES
    }

    /// A turn that swings the hull further than a stride is made in stages, each pushed clear.
    fn turn_from(&mut self, from: Quat, mut centre: Vec3) -> Vec3 {
        let to = self.rotation;
        // Most turns are far too small to be worth measuring.
        let most = (self.hull.height + self.hull.width) * (from - to).length();
        if most < self.longest_stride() {
            return centre;
        }
        let stages = (self.hull.swing(from, to) / self.longest_stride()).ceil();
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

    fn walk(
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
        let level = if self.settings.floor_constant_speed {
            level.normalize_or_zero() * slip.length()
        } else {
            level
        };
        self.remaining = (self.velocity + level) * self.delta;
        let mut stepped = 0.0;
        let held = loop {
            if self.clings {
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

    /// A bevel is climbed a little on each stride, and is one step only when it is first met.
    fn step_between(&self, last: &Floor, next: &Floor) -> f32 {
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
        let grips = self.clings
            || gravity == 0.0
            || self.settings.floor_slide_angle.admits(floor.normal, self.up)
            || self.velocity.dot(downhill) < -TAKEOFF.0;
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
            self.gather(from + self.stride);
            match self.stand(
                last,
                Limits {
                    step: self.settings.step_height(self.hull) * step,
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
    fn fall(
        &mut self,
        mut centre: Vec3,
        order: &Order,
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
        for (index, part) in self.hull.parts.iter().enumerate() {
            let pose = Placed::new(part, centre, self.rotation).pose;
            share = share.min(self.world.cast(index, pose, self.remaining));
        }
        if let Some(hit) = self.world.ray(centre, self.remaining) {
            share = share.min((hit.point.distance(centre) - self.hull.height) / length);
        }
        let skip = self.remaining * (share - self.hull.radius / length).max(0.0);
        self.remaining -= skip;
        centre + skip
    }
}
