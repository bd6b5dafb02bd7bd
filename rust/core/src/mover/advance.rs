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
use super::{MoveMode, MoveRequest, debris};
use crate::motion::{Floor, Footing, Motion};
use crate::settings::Settings;
use crate::shape::CompoundShape;
use crate::up::{keeps_speed_at_wall, turn_about_centre};
use crate::world::{Collider, ColliderKind, World};

/// Everything that a move needs, apart from the body's `Motion`.
pub struct Mover<'a, W> {
    pub world: W,
    pub shape: &'a CompoundShape,
    pub settings: &'a Settings,
    pub contacts: &'a mut Contacts,
}

/// The little that a move has to know of the frame that it is made in.
#[derive(Clone, Copy, Default)]
pub struct MoveFrame {
    /// The collider that the body stands on, or last stood on, if that is known.
    pub platform: Option<Collider>,
    /// Rigid bodies give their velocities through the world, and this is taken off those.
    pub world_velocity: Vec3,
}

/// How a move ended.
pub struct Moved {
    pub shift: Vec3,
    pub ground: Option<Ground>,
    /// The mode that it was made in, which `motion_mode` may have changed from the request's.
    pub mode: MoveMode,
}

impl<W: World> Mover<'_, W> {
    /// Moves the body by its velocity for `delta` seconds, which must be more than zero. It leaves
    /// `motion.floor` as it was, for the caller to compare with the new ground.
    ///
    /// `last_rotation` is the body's when it last had room. It is kept if this tick's turn does not fit.
    pub fn advance(
        &mut self,
        motion: &mut Motion,
        request: &MoveRequest,
        frame: MoveFrame,
        last_rotation: Quat,
        delta: f32,
        report: &mut MoveReport,
    ) -> Moved {
        let mut unturned = *motion;
        let moved = self.move_once(motion, request, frame, last_rotation, delta, report);
        if report.overlap <= CONTACT_TOLERANCE || unturned.pose.rotation == last_rotation {
            return moved;
        }
        // There may be no room to turn. Then the turn waits.
        turn_about_centre(&mut unturned.pose, self.shape.centre, last_rotation);
        let mut unturned_report = MoveReport::default();
        let unturned_move = self.move_once(
            &mut unturned,
            request,
            frame,
            last_rotation,
            delta,
            &mut unturned_report,
        );
        if unturned_report.overlap >= report.overlap {
            return moved;
        }
        (*motion, *report) = (unturned, unturned_report);
        unturned_move
    }

    /// Returns whether the shape has room where the body stands.
    pub fn fits(&mut self, motion: &Motion) -> bool {
        let start = motion.centre(self.shape);
        let character = Character::new(self.shape, self.settings, motion, 1.0);
        let mut query =
            ContactQuery::new(&mut self.world, self.contacts, character, StartFloor::NONE);
        let (centre, overlap) = depenetrate(&mut query, start);
        overlap <= query.character().margin()
            && centre.distance(start) < MAX_FIT_SHIFT * self.shape.radius
    }

    /// Returns a floor within the snap length of an airborne body, and the shift that puts it there.
    pub fn find_floor_below(&mut self, motion: &Motion) -> Option<(Vec3, Ground)> {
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
        let (floor, frame) = (StartFloor::NONE, MoveFrame::default());
        let cx = &mut MoveContext::new(self, character, floor, frame, motion, &mut report);
        cx.query.gather(start);
        match ground::find_floor(cx, &at_the_feet, limits) {
            FloorResult::Grounded(centre, ground) => Some((centre - start, ground)),
            FloorResult::Airborne(_) | FloorResult::Stuck => None,
        }
    }

    fn move_once(
        &mut self,
        motion: &mut Motion,
        request: &MoveRequest,
        frame: MoveFrame,
        last_rotation: Quat,
        delta: f32,
        report: &mut MoveReport,
    ) -> Moved {
        let Self { shape, settings, .. } = *self;
        let floats = settings.is_floating_mode() && request.mode != MoveMode::Held;
        let request =
            MoveRequest { mode: if floats { MoveMode::Free } else { request.mode }, ..*request };

        let start = motion.centre(shape);
        let collider = motion.floor.and(frame.platform);
        let start_ground = motion.floor.map(|floor| Ground { floor, collider });
        let floor = StartFloor { collider, point: motion.floor.map(|floor| floor.point) };
        let character =
            Character::new(shape, settings, motion, delta).with_surface_alignment(motion);
        let cx = &mut MoveContext::new(self, character, floor, frame, motion, report);
        cx.progress.set_velocity(settings.unlocked(motion.velocity));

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
        let up = motion.gravity_up();
        let ground = end.ground.map(|it| debris::ground_under_debris(self, it, frame.platform, up));
        Moved { shift: moved, ground, mode: request.mode }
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
            substeps::walk(cx, centre, ground, gravity, request)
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
            // The walls of a rigid ship are as much the level as its deck is.
            (collider.kind == ColliderKind::Solid || Some(collider) == ground.collider)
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
