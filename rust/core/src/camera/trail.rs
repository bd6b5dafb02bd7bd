//! Where a body was at its last two ticks, and a heading that is carried along with it.

use glam::{Quat, Vec3};

use super::odometer::Odometer;
use super::up_ease::steady_share;
use crate::math::{Displacement, Pose, arc, ease, twist};
use crate::motion::Frame;

/// In m/s. A body that suddenly goes through its frame faster than this was put there by a script.
const MAX_SPEED: f32 = 150.0;
/// The time constant with which a rollback's correction is shown, in seconds.
const CORRECTION_TIME: f32 = 0.12;

/// What is read from the camera's target at one time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TargetSample {
    pub pose: Pose,
    /// The up that the heading keeps.
    pub up: Vec3,
    /// The up that the body is turning to.
    pub target_up: Vec3,
    pub up_mode: UpMode,
    /// The height of the body.
    pub size: f32,
    /// How fast the body's frame takes it through the world.
    pub frame_velocity: Vec3,
    /// Godot draws the carrier where the last tick left it, and not between two ticks.
    pub is_carrier_stepped: bool,
    /// The running total of height gained by steps.
    pub step_offset: f32,
    /// The floor that it stands on, and the cabin that holds it.
    pub floor: Option<Frame>,
    pub carrier: Option<Frame>,
    pub cut: Cut,
    /// The running total of the small moves by which rollbacks have corrected the body.
    pub corrected: Vec3,
}

/// How a view takes the body's changes of up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum UpMode {
    /// At once, as the head does.
    #[default]
    Fixed,
    /// At once where the ground curves, and in its own time where the change is sudden.
    Eased,
    /// Not at all: the world's +Y stays up.
    World,
}

/// The body's latest move by a portal, a shift of the origin or a ship's warp. The view goes
/// through such a move with it, so that nothing is seen to happen.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cut {
    /// Differs from one cut to the next.
    pub count: u32,
    pub turn: Quat,
    /// How far the body has moved since, in the ordinary way.
    pub travel: Vec3,
}

/// A body at a tick, or between two.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrailPoint {
    pub pose: Pose,
    pub step_offset: f32,
    /// Its +Y is up. It takes every tilt by the shortest arc, and none of the body's own turning.
    pub heading: Quat,
    /// The running total of those turns of the heading that a view takes at once.
    pub steady_turn: Quat,
    pub odometer: Odometer,
    /// How much of the body's corrections has yet to be shown.
    pub unshown: Vec3,
}

impl TrailPoint {
    fn displace(&mut self, by: &Displacement) {
        self.pose = by.pose(self.pose);
        self.unshown = by.turn * self.unshown;
        for rotation in [&mut self.heading, &mut self.steady_turn, &mut self.odometer.axes] {
            *rotation = (by.turn * *rotation).normalize();
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Trail {
    before: TrailPoint,
    now: TrailPoint,
    last: TargetSample,
    /// The sample of the last tick. `last` may be newer.
    ticked: TargetSample,
    /// How far the body went through its frame in the last tick, and that tick's length.
    travel: Vec3,
    delta: f32,
    /// As `travel`, even if the body was put there.
    last_move: Vec3,
    /// The frame that holds the body, as it is drawn at the start and the end of the last tick.
    /// There is none if it is known to stand still.
    frame: Option<(Frame, Frame)>,
}

impl Trail {
    /// Starts with the heading that the body faces.
    pub fn new(sample: TargetSample) -> Self {
        Self::facing(sample, sample.pose.rotation)
    }

    /// Starts afresh after a teleport, with the heading turned as the body was.
    pub fn after_teleport(&self, sample: TargetSample) -> Self {
        let turn = sample.pose.rotation * self.now.pose.rotation.conjugate();
        Self::facing(sample, turn * self.now.heading)
    }

    fn facing(sample: TargetSample, heading: Quat) -> Self {
        let heading = tilted(heading, sample.up, heading * Vec3::X);
        let now = TrailPoint {
            pose: sample.pose,
            step_offset: sample.step_offset,
            heading,
            steady_turn: Quat::IDENTITY,
            odometer: Odometer::default(),
            unshown: Vec3::ZERO,
        };
        let (travel, delta, frame) = (Vec3::ZERO, 0.0, None);
        Self {
            before: now,
            now,
            last: sample,
            ticked: sample,
            travel,
            delta,
            last_move: travel,
            frame,
        }
    }

    /// A tick of `delta` seconds has passed.
    pub fn tick(&mut self, sample: TargetSample, delta: f32) {
        self.follow_correction(&sample);
        self.follow_cut(&sample);
        let ticked = std::mem::replace(&mut self.ticked, sample);
        let is_cut = ticked.cut.count != sample.cut.count;
        // A body that is paused still has its frame's last velocity.
        let shift = sample.pose.origin - ticked.pose.origin;
        let travel =
            if shift == Vec3::ZERO { shift } else { shift - sample.frame_velocity * delta };
        let last_move = std::mem::replace(&mut self.last_move, travel);
        let is_travel = travel.length().min(travel.distance(last_move)) < MAX_SPEED * delta;
        // A body that has been put somewhere is taken to have kept its pace.
        if !is_cut && is_travel {
            self.travel = travel;
        }
        self.delta = delta;
        self.before = self.now;
        self.follow(sample);
        let unshown = self.now.unshown;
        self.now.unshown =
            unshown.move_towards(Vec3::ZERO, unshown.length() * ease(delta, CORRECTION_TIME));
        self.now.odometer.add(self.travel);
        self.now.odometer.note_jump(if is_cut {
            !is_level_moved(&ticked, &sample)
        } else {
            !is_travel
        });

        self.frame = frame_move(&ticked, &sample, is_cut, delta);
        if let Some((from, to)) = self.frame.filter(|_| sample.is_carrier_stepped) {
            // Drawn between two ticks, the body would be up to a tick's flight astern of its cabin.
            let pivot = self.before.pose.origin;
            self.before.displace(&Displacement::between(&from.pose, &to.pose, pivot));
            self.frame = Some((to, to));
        }
        if !is_cut && !is_travel {
            self.skip_interpolation();
        }
    }

    /// Shows the last tick's end at once.
    pub fn skip_interpolation(&mut self) {
        self.before = self.now;
        self.frame = self.frame.map(|(_, to)| (to, to));
    }

    /// Turns the heading about its up.
    pub fn add_yaw(&mut self, yaw: f32) {
        if yaw != 0.0 {
            self.now.heading = (self.now.heading * Quat::from_rotation_y(yaw)).normalize();
        }
    }

    /// The body's velocity through its frame.
    pub fn velocity(&self) -> Vec3 {
        if self.delta > 0.0 { self.travel / self.delta } else { Vec3::ZERO }
    }

    /// The frame that holds the body, where it is drawn at `fraction` of the last tick.
    pub fn frame_at(&self, fraction: f32) -> Option<Frame> {
        let drawn =
            |(from, to): (Frame, Frame)| Frame { pose: from.pose.lerp(to.pose, fraction), ..to };
        // In a game that has just been loaded, a ship is in flight before it has been seen to move.
        self.frame.map(drawn).or(self.last.carrier)
    }

    /// Takes in what has changed outside a tick. It shows at once, as there is no next tick to
    /// ease toward.
    pub fn catch_up(&mut self, sample: TargetSample) {
        if sample == self.last {
            return;
        }
        self.follow_correction(&sample);
        self.follow_cut(&sample);
        let old = self.now;
        self.follow(sample);
        let shift = sample.pose.origin - old.pose.origin - sample.frame_velocity * self.delta;
        self.now.odometer.note_jump(shift.length() > MAX_SPEED * self.delta);
        let (before, new) = (&mut self.before, &self.now);
        let turned = |q: Quat, from: Quat, to: Quat| (to * from.conjugate() * q).normalize();
        before.pose.origin += new.pose.origin - old.pose.origin;
        before.pose.rotation = turned(before.pose.rotation, old.pose.rotation, new.pose.rotation);
        before.heading = turned(before.heading, old.heading, new.heading);
        before.steady_turn = turned(before.steady_turn, old.steady_turn, new.steady_turn);
        before.odometer.axes = turned(before.odometer.axes, old.odometer.axes, new.odometer.axes);
        before.step_offset += new.step_offset - old.step_offset;
    }

    pub fn now(&self) -> TrailPoint {
        self.now
    }

    /// The body as it is drawn at `fraction` of the way through the last tick.
    pub fn at(&self, fraction: f32) -> TrailPoint {
        let mut point = self.between_ticks(fraction);
        point.pose.origin -= point.unshown;
        point
    }

    fn between_ticks(&self, fraction: f32) -> TrailPoint {
        let (a, b) = (self.before, self.now);
        if a == b || fraction == 1.0 {
            return b;
        }
        TrailPoint {
            pose: a.pose.lerp(b.pose, fraction),
            step_offset: a.step_offset + (b.step_offset - a.step_offset) * fraction,
            heading: a.heading.slerp(b.heading, fraction).normalize(),
            steady_turn: a.steady_turn.slerp(b.steady_turn, fraction).normalize(),
            odometer: a.odometer.toward(&b.odometer, fraction),
            unshown: a.unshown.lerp(b.unshown, fraction),
        }
    }

    /// Whether `sample` shows a cut that the trail has yet to follow.
    pub fn has_cut(&self, sample: &TargetSample) -> bool {
        sample.cut.count != self.last.cut.count
    }

    /// Moves the whole trail by a new correction, and holds the drawn body back by as much.
    fn follow_correction(&mut self, sample: &TargetSample) {
        let shift =
            sample.corrected - std::mem::replace(&mut self.last.corrected, sample.corrected);
        for point in [&mut self.before, &mut self.now] {
            point.pose.origin += shift;
            point.unshown += shift;
        }
        self.ticked.pose.origin += shift;
    }

    /// Moves both points of the trail as the cut moved the body.
    fn follow_cut(&mut self, sample: &TargetSample) {
        if !self.has_cut(sample) {
            return;
        }
        let (Cut { turn, travel, .. }, pivot) = (sample.cut, self.now.pose.origin);
        let jump = Displacement { pivot, shift: sample.pose.origin - travel - pivot, turn };
        self.before.displace(&jump);
        self.now.displace(&jump);
        (self.travel, self.frame) = (turn * self.travel, None);
        let [up, target_up] = [self.last.up, self.last.target_up].map(|up| jump.direction(up));
        // `turn` already includes any turn of the floor or the carrier, so those are forgotten, or
        // `follow` would add it again.
        self.last = TargetSample {
            up,
            target_up,
            floor: None,
            carrier: None,
            cut: sample.cut,
            ..self.last
        };
    }

    fn follow(&mut self, sample: TargetSample) {
        let TrailPoint { mut heading, mut steady_turn, mut odometer, .. } = self.now;
        let frame = same_frame(self.last.floor, sample.floor)
            .or(same_frame(self.last.carrier, sample.carrier))
            .filter(|(from, to)| from.pose.rotation != to.pose.rotation);
        let frame_turn = frame.map(|(from, to)| to.pose.rotation * from.pose.rotation.conjugate());
        if sample.up != self.last.up {
            // An instant half turn has no shortest arc, so go round the way that the body went.
            let turn = sample.pose.rotation * self.now.pose.rotation.conjugate();
            let tilt = arc(heading * Vec3::Y, sample.up, turn.xyz());
            let frame_turn = frame_turn.unwrap_or(Quat::IDENTITY);
            let share = steady_share(&self.last, &sample, frame_turn, self.travel, self.delta);
            heading = (tilt * heading).normalize();
            steady_turn = (Quat::IDENTITY.slerp(tilt, share) * steady_turn).normalize();
        }
        if let Some(turn) = frame_turn {
            let spin = twist(turn, sample.up);
            heading = (spin * heading).normalize();
            steady_turn = (spin * steady_turn).normalize();
            odometer.axes = (turn * odometer.axes).normalize();
        }
        let TargetSample { pose, step_offset, .. } = sample;
        self.now = TrailPoint { pose, step_offset, heading, steady_turn, odometer, ..self.now };
        self.last = sample;
    }
}

/// Where the frame that holds the body was at the start and the end of a tick, unless it stood still.
fn frame_move(
    from: &TargetSample,
    to: &TargetSample,
    is_cut: bool,
    delta: f32,
) -> Option<(Frame, Frame)> {
    let now = to.carrier.or(to.floor)?;
    let before = if to.carrier.is_some() { from.carrier } else { from.floor };
    // After a cut, or in a frame that it has just come to, only the velocity is known. A portal
    // shows the body at its exit at once.
    let time = if is_cut && to.cut.travel == Vec3::ZERO { 0.0 } else { delta };
    let origin = now.pose.origin - to.frame_velocity * time;
    let guess = Frame { pose: Pose { origin, ..now.pose }, ..now };
    let before = before.filter(|before| before.node == now.node && !is_cut).unwrap_or(guess);
    (before != now || to.frame_velocity != Vec3::ZERO).then_some((before, now))
}

/// Whether the body's frame has gone with it, as in a shift of the origin or a ship's warp.
fn is_level_moved(from: &TargetSample, to: &TargetSample) -> bool {
    let frame = same_frame(from.carrier, to.carrier).or(same_frame(from.floor, to.floor));
    frame.is_some_and(|(before, now)| {
        let place =
            |frame: Frame, sample: &TargetSample| frame.pose.local_point(sample.pose.origin);
        place(before, from).distance(place(now, to)) < to.size
    })
}

fn same_frame(from: Option<Frame>, to: Option<Frame>) -> Option<(Frame, Frame)> {
    from.zip(to).filter(|(from, to)| from.node == to.node)
}

fn tilted(heading: Quat, up: Vec3, flip_axis: Vec3) -> Quat {
    (arc(heading * Vec3::Y, up, flip_axis) * heading).normalize()
}
