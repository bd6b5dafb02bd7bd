//! A whole move: from a velocity to a new position, a floor and a report.

use glam::{Quat, Vec3};

use super::air::{self, AirMode};
use super::character::Character;
use super::contacts::{ContactQuery, Contacts, StartFloor};
use super::context::MoveContext;
use super::depenetrate::depenetrate;
use super::ground::{self, FloorResult, Ground, StepLimits};
use super::report::{Collision, MoveReport};
use super::substeps::{self, MoveEnd};
use super::tolerances::{
    CONTACT_TOLERANCE, MAX_FIT_SHIFT, MIN_TAKEOFF_SPEED, SAME_COLLISION_COS, TAKEOFF_SPEED_SHARE,
};
use super::{MoveMode, MoveRequest, Ride, debris, platform, push};
use crate::motion::{Floor, Footing, Motion};
use crate::settings::Settings;
use crate::shape::CompoundShape;
use crate::up::{keeps_speed_at_wall, turn_about_centre};
use crate::world::{ColliderKind, World};

/// Everything that a move needs, apart from the body's `Motion`.
pub struct Mover<'a, W> {
    pub world: &'a mut W,
    pub shape: &'a CompoundShape,
    pub settings: &'a Settings,
    pub contacts: &'a mut Contacts,
    pub ride: &'a Ride,
    /// The rotation to fall back to if this tick's turn does not fit.
    pub last_rotation: Quat,
}

impl<W: World> Mover<'_, W> {
    /// Moves the body by its velocity for `delta` seconds, which must be more than zero.
    pub fn advance(
        &mut self,
        motion: &mut Motion,
        request: &MoveRequest,
        delta: f32,
        report: &mut MoveReport,
    ) {
        let mut unturned = *motion;
        self.move_once(motion, request, delta, report);
        if report.overlap <= CONTACT_TOLERANCE || unturned.pose.rotation == self.last_rotation {
            return;
        }
        // There may be no room to turn. Then the turn waits.
        turn_about_centre(&mut unturned.pose, self.shape.centre, self.last_rotation);
        let mut unturned_report = MoveReport::default();
        self.move_once(&mut unturned, request, delta, &mut unturned_report);
        if unturned_report.overlap < report.overlap {
            (*motion, *report) = (unturned, unturned_report);
        }
    }

    /// Returns whether the shape has room where the body stands.
    pub fn fits(&mut self, motion: &Motion) -> bool {
        let start = motion.centre(self.shape);
        let character = Character::new(self.shape, self.settings, motion, 1.0);
        let mut query = ContactQuery::new(self.world, self.contacts, character, StartFloor::NONE);
        let (centre, overlap) = depenetrate(&mut query, start);
        overlap <= query.character().margin() && centre.distance(start) < MAX_FIT_SHIFT
    }

    /// Puts an airborne body on a floor within its snap length, if there is one.
    pub fn snap(&mut self, motion: &mut Motion) {
        let (start, up) = (motion.centre(self.shape), motion.gravity_up());
        let floor = Floor {
            footing: Footing::Face,
            normal: up,
            point: start - up * self.shape.extent(motion.pose.rotation, -up),
            slip: 0.0,
        };
        let at_the_feet = Ground { floor, collider: None };
        let character = Character::new(self.shape, self.settings, motion, 1.0);
        let limits = StepLimits { up: 0.0, down: character.snap_length() };
        let mut report = MoveReport::default();
        let cx = &mut MoveContext::new(self, character, StartFloor::NONE, motion, &mut report);
        cx.query.gather(start);
        if let FloorResult::Grounded(centre, ground) = ground::find_floor(cx, &at_the_feet, limits)
        {
            motion.fall_height = 0.0;
            motion.pose.origin += centre - start;
            platform::stand_on(self.world, motion, &ground);
        }
    }

    /// Works out the floor of a body that something else has moved, and leaves the body where it is.
    pub fn find_floor_underfoot(&mut self, motion: &mut Motion) {
        /// A body that is this near a floor, in metres, is taken to stand on it.
        const REACH: f32 = 0.05;
        let mut snapped = *motion;
        self.snap(&mut snapped);
        if snapped.pose.origin.distance(motion.pose.origin) < REACH {
            (motion.floor, motion.frames) = (snapped.floor, snapped.frames);
        }
    }

    fn move_once(
        &mut self,
        motion: &mut Motion,
        request: &MoveRequest,
        delta: f32,
        report: &mut MoveReport,
    ) {
        let Self { shape, settings, ride, last_rotation, .. } = *self;
        let floats = settings.floating_mode && request.mode != MoveMode::Held;
        let request =
            MoveRequest { mode: if floats { MoveMode::Free } else { request.mode }, ..*request };

        let start = motion.centre(shape);
        let collider = motion.floor.and(ride.collider);
        let start_ground = motion.floor.map(|floor| Ground { floor, collider });
        let floor = StartFloor { collider, point: motion.floor.map(|floor| floor.point) };
        let character =
            Character::new(shape, settings, motion, delta).with_surface_alignment(motion);
        let cx = &mut MoveContext::new(self, character, floor, motion, report);
        cx.progress.set_velocity(settings.unlocked(motion.velocity - motion.frames.drift));

        let end = move_shape(cx, motion, &request, last_rotation, start, start_ground);
        let end = if request.mode == MoveMode::Held {
            end
        } else {
            revert_if_deeper(cx, end, start, start_ground)
        };

        let moved = settings.unlocked(end.centre - start);
        if !runs_onto_wall(cx, motion, &end) {
            motion.velocity = cx.progress.velocity();
        }
        (motion.wall, motion.on_ceiling) = (cx.touching.wall(), cx.touching.is_on_ceiling());
        track_fall(motion, request.mode, &end, moved, report);
        motion.pose.origin += moved;
        let ground =
            end.ground.map(|it| debris::ground_under_debris(self, it, motion.gravity_up()));
        platform::hand_over(self, motion, request.mode, ground, delta);
        if let Some(ground) = &ground {
            push::press_on_floor(self.world, settings, motion, ground.collider, delta, report);
        }
        motion.velocity = settings.unlocked(motion.velocity);
        motion.real_velocity = (moved + ride.shift) / delta;
    }
}

/// Turns the shape from `last_rotation`, and then moves it along its floor or through the air.
fn move_shape(
    cx: &mut MoveContext<impl World>,
    motion: &Motion,
    request: &MoveRequest,
    last_rotation: Quat,
    start: Vec3,
    ground: Option<Ground>,
) -> MoveEnd {
    let air_mode = match request.mode {
        MoveMode::Held => return MoveEnd::airborne(start),
        MoveMode::Walk => AirMode::CanLand,
        MoveMode::Launch => AirMode::CannotLand,
        MoveMode::Free => AirMode::Free,
    };
    let centre = substeps::turn(cx, last_rotation, start);
    let character = cx.character();
    let ground = ground.filter(|ground| {
        request.mode == MoveMode::Walk
            && !takes_off(motion)
            && (character.is_surface_aligned() || character.is_walkable(ground.floor.normal))
    });
    match ground {
        Some(ground) => {
            let gravity = character.settings().gravity(motion.pull);
            substeps::walk(cx, centre, ground, gravity, request.slips)
        }
        None => {
            if air_mode == AirMode::CanLand && motion.floor.is_none() {
                air::keep_sliding(cx, motion);
            }
            substeps::fly(cx, centre, request, air_mode)
        }
    }
}

/// Returns whether a wall walker has met a wall in this move that is to be its floor in the next.
/// `motion` is still that from before the move.
fn runs_onto_wall(cx: &mut MoveContext<impl World>, motion: &Motion, end: &MoveEnd) -> bool {
    let (Some(wall), Some(ground)) = (cx.touching.wall(), end.ground) else { return false };
    if !cx.character().is_surface_aligned() || motion.floor.is_none() || motion.wall.is_some() {
        return false;
    }
    let settings = cx.character().settings();
    let is_wall = |it: &&Collision| it.normal.dot(wall) > SAME_COLLISION_COS;
    let collider = cx.report.collisions.iter().find(is_wall).and_then(|it| it.collider);
    keeps_speed_at_wall(settings, ground.floor.normal, wall, motion.velocity)
        && collider.is_some_and(|collider| {
            collider.kind == ColliderKind::Solid
                && cx.query.world().layers(collider) & settings.surface_mask != 0
        })
}

/// Takes back a move that has left a box, cylinder or hull deeper in the level than it began, as one
/// can that runs out of queries in a tight corner. What overlap is left is reported, so that a turn
/// waits.
fn revert_if_deeper(
    cx: &mut MoveContext<impl World>,
    end: MoveEnd,
    start: Vec3,
    ground: Option<Ground>,
) -> MoveEnd {
    let depth = cx.query.flat_depth_at(end.centre);
    if depth == 0.0 {
        return end;
    }
    let depth_before = cx.query.flat_depth_at(start);
    if depth < depth_before + CONTACT_TOLERANCE {
        cx.report.overlap = cx.report.overlap.max(depth);
        return end;
    }
    (cx.report.overlap, cx.report.step_lift, cx.report.outcome.stepped) = (depth_before, 0.0, None);
    cx.progress.stop();
    MoveEnd { ground, ..MoveEnd::airborne(start) }
}

/// Returns whether the velocity leaves the floor. It has to point up for the body too: a level
/// velocity in the axes of a body that is still turning is not meant as a jump.
fn takes_off(motion: &Motion) -> bool {
    let threshold = MIN_TAKEOFF_SPEED + TAKEOFF_SPEED_SHARE * motion.velocity.length();
    motion.velocity.dot(motion.gravity_up()) > threshold
        && motion.velocity.dot(motion.pose.up()).abs() > threshold
}

/// Adds up the height of a fall, and reports the landing that ends it. `motion.floor` must
/// still be that from before the move.
fn track_fall(
    motion: &mut Motion,
    mode: MoveMode,
    end: &MoveEnd,
    moved: Vec3,
    report: &mut MoveReport,
) {
    let rise = moved.dot(motion.gravity_up());
    if end.ground.is_some() && motion.floor().is_none() {
        report.outcome.landed = Some((end.impact_speed, motion.fall_height + rise.min(0.0)));
        report.outcome.speed_lost += end.impact_speed;
    }
    let falls =
        end.ground.is_none() && matches!(mode, MoveMode::Walk | MoveMode::Launch) && rise <= 0.0;
    motion.fall_height = if falls { motion.fall_height + rise } else { 0.0 };
}
