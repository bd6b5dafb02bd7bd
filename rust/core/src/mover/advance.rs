//! A whole move: from a velocity to a new place, a floor and a report.

use glam::{Quat, Vec3};

use super::contacts::Contacts;
use super::fly::Flight;
use super::pass::{Pass, TOUCHING};
use super::report::{MoveReport, Push};
use super::steps::FLUSH;
use super::walk::{Ground, Limits, Stride};
use super::{MoveMode, MoveRequest, Ride};
use crate::math::planar;
use crate::motion::{Floor, Footing, Frame, Motion, Support, UpSource};
use crate::settings::{OnLeave, Settings, Slope};
use crate::shape::CompoundShape;
use crate::up::turn_about_centre;
use crate::world::{Collider, ColliderKind, World};

/// Upward velocity that leaves a floor, in m/s and as a share of the speed. Less is rounding.
const TAKEOFF: (f32, f32) = (0.01, 0.002);
/// A solver cannot hold a light body still under more than about this many times its own mass.
const HEAVIEST_LOAD: f32 = 10.0;

/// What a move is made with.
pub struct Mover<'a, W> {
    pub world: &'a mut W,
    pub shape: &'a CompoundShape,
    pub settings: &'a Settings,
    pub contacts: &'a mut Contacts,
    pub ride: &'a Ride,
    /// The zone that carries the body when it is in the air.
    pub carrier: Option<Frame>,
    /// The body's rotation when it was last known to be clear of the world.
    pub last_rotation: Quat,
}

impl<W: World> Mover<'_, W> {
    /// Moves the body by its velocity for `delta`, which is more than zero.
    pub fn advance(
        &mut self,
        motion: &mut Motion,
        order: &MoveRequest,
        delta: f32,
        report: &mut MoveReport,
    ) {
        let mut unturned = *motion;
        self.attempt(motion, order, delta, report);
        if report.overlap <= TOUCHING || unturned.pose.rotation == self.last_rotation {
            return;
        }
        // There may be no room to turn. Then the turn waits.
        turn_about_centre(&mut unturned.pose, self.shape.centre, self.last_rotation);
        let mut plain = MoveReport::default();
        self.attempt(&mut unturned, order, delta, &mut plain);
        if plain.overlap < report.overlap {
            (*motion, *report) = (unturned, plain);
        }
    }

    /// Whether the shape has room where the body stands.
    pub fn fits(&mut self, motion: &Motion) -> bool {
        let start = motion.centre(self.shape) - self.ride.server_lag_offset;
        let mut report = MoveReport::default();
        let mut pass = Pass::new(self, &mut report, motion, 1.0);
        let (centre, overlap) = pass.come_out(start);
        overlap <= pass.gap && centre.distance(start) < FLUSH
    }

    /// Puts a body in the air on a floor within its snap length, if there is one.
    pub fn snap(&mut self, motion: &mut Motion) {
        let mut report = MoveReport::default();
        let mut pass = Pass::new(self, &mut report, motion, 1.0);
        let start = motion.centre(pass.shape);
        let point = start - pass.up * pass.shape.extent(pass.rotation, -pass.up);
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
            motion.fall_height = 0.0;
            motion.pose.origin += centre - start;
            motion.support = Support::Floor(Floor { frame, ..ground.floor });
        }
    }

    fn attempt(
        &mut self,
        motion: &mut Motion,
        order: &MoveRequest,
        delta: f32,
        report: &mut MoveReport,
    ) {
        let Self { shape, settings, ride, carrier, last_rotation, .. } = *self;
        let up = motion.gravity_up();
        let mut pass = Pass::new(self, report, motion, delta);
        let start = motion.centre(shape) - ride.server_lag_offset;
        pass.server_lag_offset = ride.server_lag_offset;
        pass.velocity = settings.unlocked(motion.velocity);
        pass.surface_aligned =
            motion.up_source == UpSource::Surface && motion.own_gravity_up.is_none();
        if pass.surface_aligned && pass.walkable.angle() < Settings::MIN_SURFACE_ANGLE {
            pass.walkable = Slope::new(Settings::MIN_SURFACE_ANGLE);
        }
        let mode = if settings.floating_mode && order.mode != MoveMode::Held {
            MoveMode::Free
        } else {
            order.mode
        };
        let first = motion.floor().map(|floor| Ground {
            floor: Floor { point: floor.point - ride.server_lag_offset, ..*floor },
            collider: ride.collider,
        });
        pass.floor_collider = ride.collider;
        pass.last_support = first.map_or(Vec3::NAN, |ground| ground.floor.point);
        let kept = first.filter(|ground| {
            mode == MoveMode::Walk
                && !takes_off(motion)
                && (pass.surface_aligned || pass.is_walkable(ground.floor.normal))
        });

        let (mut centre, mut ground, mut impact) = (start, None, 0.0);
        if mode != MoveMode::Held {
            centre = pass.turn_from(last_rotation, start);
            if let Some(kept) = kept {
                let gravity = if order.slips { settings.gravity(motion.pull) } else { 0.0 };
                (centre, ground) = pass.walk(centre, kept, gravity);
            } else {
                let flight = match mode {
                    MoveMode::Walk => Flight::Lands,
                    MoveMode::Launch => Flight::Launched,
                    _ => Flight::Free,
                };
                (centre, ground, impact) = pass.fall(centre, order, flight);
            }
        }

        let moved = settings.unlocked(centre - start);
        let Pass { world, report, mut velocity, wall, on_ceiling, .. } = pass;
        if let Some(Ground { mut floor, collider }) = ground {
            floor.point += ride.server_lag_offset;
            if collider != ride.collider || floor.frame.is_none() {
                floor.frame = collider.and_then(|collider| world.frame(collider));
            }
            if first.is_none() {
                report.outcome.landed = Some((impact, motion.fall_height + moved.dot(up).min(0.0)));
                report.outcome.knock += impact;
                floor.landing = carrier.is_none();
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
        } else if mode == MoveMode::Held {
            motion.platform_velocity = Vec3::ZERO;
            motion.support = Support::Air { carrier: None };
        } else if first.is_some() {
            // Added after the move, since the ride has already carried the body through this tick.
            motion.platform_velocity = match carrier {
                Some(_) => Vec3::ZERO,
                None => handed_over(motion.platform_velocity, up, settings.platform_on_leave),
            };
            velocity += motion.platform_velocity;
            motion.support = Support::Air { carrier };
        }
        if mode == MoveMode::Free && first.is_none() && !settings.floats(motion.pull) {
            motion.platform_velocity = Vec3::ZERO;
        }
        let falls = ground.is_none()
            && matches!(mode, MoveMode::Walk | MoveMode::Launch)
            && moved.dot(up) <= 0.0;
        motion.fall_height = if falls { motion.fall_height + moved.dot(up) } else { 0.0 };
        motion.boarding &= ground.is_none();
        motion.pose.origin += moved;
        motion.velocity = settings.unlocked(velocity);
        motion.real_velocity = (moved + ride.shift) / delta;
        (motion.wall, motion.on_ceiling) = (wall, on_ceiling);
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
    floor: Option<Collider>,
    delta: f32,
) -> Option<Push> {
    let collider =
        floor.filter(|floor| floor.kind == ColliderKind::Rigid && settings.push_rigid_bodies)?;
    let point = motion.floor()?.point;
    let mass = settings.push_mass.min(HEAVIEST_LOAD * world.rigid(collider, point)?.mass);
    Some(Push {
        collider,
        point,
        impulse: motion.gravity_up() * (-mass * settings.gravity(motion.pull) * delta),
    })
}
