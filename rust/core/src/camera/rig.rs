//! Works out the camera's pose for one drawn frame.
//!
//! 1. `up_ease` gives the heading that the angles are measured from.
//! 2. `aim` turns the player's yaw and pitch, if it has been asked to.
//! 3. `shot` blends those with the view of a camera zone.
//! 4. The head and the `offsets` make a `Wish`.
//! 5. `boom` finds the nearest thing to that wish which the level allows, through a portal if `window`
//!    has chosen one.
//! 6. `reframe` turns the picture, if that has left the character near its edge.
//!
//! They share one `TurnBudget`, so the view never turns fast by itself.

use glam::{Quat, Vec2, Vec3};

use super::aim::{Aim, Cues};
use super::between_ticks::{Shown, between};
use super::boom::{Boom, Interval};
use super::inputs::{Controls, Framing, Subject};
use super::level::{Level, Open};
use super::odometer::Progress;
use super::offsets::{Shoulder, Trailing};
use super::orbit::Orbit;
use super::reframe::Reframe;
use super::shot::{Shot, Shots};
use super::trail::TrailPoint;
use super::turn_budget::TurnBudget;
use super::up_ease::UpEase;
use super::window::{History, ThroughWindow, Window};
use super::wish::{Dodge, Wish};
use crate::math::Pose;
use crate::motion::NodeId;

/// Where the camera is to be.
#[derive(Clone, Copy, Debug)]
pub struct Placement {
    /// From the centre of the body, as if every portal were a door.
    pub pose: Pose,
    /// If the camera is beyond a portal: where in the world that centre seems to be from there.
    pub far_centre: Option<Pose>,
}

impl Placement {
    fn new(mut pose: Pose, window: Option<Window>, framing: &Framing) -> Self {
        if let Some(window) = window {
            let corner =
                framing.half_fov.map(libm::tanf).extend(-1.0).normalize() * framing.lens_radius;
            pose.origin = window.clear_of_picture(pose, corner);
        }
        Self { pose, far_centre: window.and_then(|window| window.far_centre(pose.origin)) }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Rig {
    /// The body and `follow_up` in the last frame.
    last: Option<(TrailPoint, bool)>,
    /// Seconds since the player's last look, if there has been one.
    idle: Option<f32>,
    aim: Aim,
    shots: Shots,
    /// The angles and the distance that were last shown, and the player's own angles then.
    shown: Option<(Shot, Orbit)>,
    up: UpEase,
    /// The view is still turning because `follow_up` was switched.
    is_switching_up: bool,
    /// While the body has free look: the heading that the player's angles are from.
    free_heading: Option<Quat>,
    trailing: Trailing,
    shoulder: Shoulder,
    boom: Boom,
    reframe: Reframe,
    /// The last two results, and the last wish.
    results: Option<([Shown; 2], Wish)>,
    /// From the head to the camera, in the view's axes.
    eye: Vec3,
    /// The portal that the camera is beyond, or may soon be.
    window: Option<NodeId>,
    is_beyond: bool,
}

impl Rig {
    pub fn update(
        &mut self,
        level: &mut dyn Level,
        subject: &Subject,
        framing: &Framing,
        controls: &mut Controls,
        delta: f32,
    ) -> Placement {
        let now = subject.point;
        if self.last.is_none() {
            // The angles that the view starts with are not a look.
            *controls = Controls { orbit: controls.orbit, ..Controls::default() };
        }
        let looked = controls.looked + controls.set;
        self.idle =
            if looked == Vec2::ZERO { self.idle.map(|idle| idle + delta) } else { Some(0.0) };
        let progress = now.odometer.since(&self.last.map_or(now, |(before, _)| before).odometer);
        let budget = &mut TurnBudget::new(delta);

        let heading =
            self.follow_up(subject, framing, &progress, &mut controls.orbit, delta, budget);
        let shot = self.choose_shot(subject, framing, controls, delta, budget);
        // The pivot goes round with the view, or it would whip round with the body's flip.
        let lag =
            if self.is_switching_up { Quat::IDENTITY } else { heading * now.heading.conjugate() };
        let (body_up, head_height) =
            (lag * now.pose.up(), subject.pivot_height.min(subject.head_height));
        let shoulder = framing.shoulder(heading, shot.orbit, shot.distance)
            + body_up * (subject.pivot_height - head_height);
        let wish = Wish {
            head: body_up * head_height,
            velocity: subject.velocity,
            up: now.heading * Vec3::Y,
            view: shot.orbit.view(heading),
            pitch: shot.orbit.pitch(),
            distance: shot.distance,
            offset: self.trailing.follow(&progress, framing.follow_smoothing, shot.distance, delta),
            size: subject.size,
            radius: framing.radius,
            lens_radius: framing.lens_radius,
            may_duck: framing.may_duck
                && !self.shots.is_directing()
                && self.aim.lock_pitch() == 0.0,
        };

        let window = self.window(
            subject,
            &wish,
            self.boom.length().map(|_| wish.head + wish.view * self.eye),
        );
        self.window = window.map(|window| window.id());
        // A portal takes the level along. Without one, a script has sent the body somewhere, or the
        // portal has shut between the camera and the body.
        let has_jumped =
            window.is_none() && (progress.has_jumped || subject.has_crossed || self.is_beyond);
        let interval = Interval { delta, progress: Progress { has_jumped, ..progress }, looked };
        let mut through;
        let level: &mut dyn Level = match window {
            Some(window) => {
                through = ThroughWindow { level, window, radius: wish.radius };
                &mut through
            }
            None => level,
        };
        self.move_boom(level, &wish, shoulder, &interval, budget);

        let ducked = shot.orbit.turned(Vec2::Y * self.boom.dodger.pitch());
        let eye = Quat::from_rotation_x(shot.orbit.pitch() - ducked.pitch()) * self.eye;
        let wished = wish.view.conjugate() * (shoulder + wish.line(Dodge::default()));
        let reframed = self.reframe.turn(
            [eye, wished].map(|it| it / subject.size),
            framing.half_fov,
            delta,
            budget,
        );
        let pose = Pose {
            origin: wish.head + wish.view * self.eye,
            rotation: ducked.turned(reframed).view(heading),
        };
        let shown =
            Shown { pose, head: wish.head, up: heading * Vec3::Y, axes: now.odometer.axes, looked };
        let before = self.results.map_or(shown, |([_, before], _)| before);
        self.results = Some(([before, shown], wish));
        let placement = Placement::new(pose, window, framing);
        self.is_beyond = placement.far_centre.is_some();
        placement
    }

    /// Stands in for `update` in a frame in which the level cannot be asked anything. The rig has then
    /// been updated in each tick, and `fraction` of the time to the next has passed.
    pub fn between_ticks(
        &self,
        subject: &Subject,
        framing: &Framing,
        controls: &Controls,
        fraction: f32,
    ) -> Placement {
        let Some((results, wish)) = &self.results else {
            return self.clone().update(&mut Open, subject, framing, &mut controls.clone(), 0.0);
        };
        let pose =
            between(results, fraction, controls.looked + controls.set, subject.point.odometer.axes);
        Placement::new(pose, self.window(subject, wish, Some(pose.origin)), framing)
    }

    /// The player has asked for a turn, such as to a new lock-on target, so it need not wait for
    /// the last look.
    pub fn forget_look(&mut self) {
        self.idle = None;
    }

    /// Starts to swing the view to these angles, or back to a camera zone's. The player's next look
    /// stops that.
    pub fn recentre(&mut self, to: Orbit) {
        if !self.shots.is_directing() {
            self.aim.recentre(to);
        }
        self.forget_look();
    }

    /// The view to steer by at the tick `now`, when the player's own angles are `orbit`. It has none of
    /// the camera's lagging and dodging, so those never turn a runner.
    pub fn steering(&self, orbit: Orbit, now: &TrailPoint) -> Quat {
        let shown = self.shown.filter(|(shot, own)| shot.orbit != *own);
        let orbit = shown.map_or(orbit, |(shot, own)| shot.orbit.turned(orbit.since(own)));
        let free = self.free_heading.zip(self.last);
        orbit.view(free.map_or(now.heading, |(heading, (last, _))| {
            now.odometer.since(&last.odometer).turn * heading
        }))
    }

    /// The distance that is wished for, if a camera zone has a say in that.
    pub fn zone_distance(&self) -> Option<f32> {
        self.shown.filter(|_| self.shots.is_directing()).map(|(shot, _)| shot.distance)
    }

    /// Whether the view is on its way to a camera zone's, or back, or to the up that `follow_up`
    /// asks for.
    pub fn is_blending(&self) -> bool {
        self.shots.is_blending() || self.is_switching_up
    }

    /// Returns the heading to show.
    fn follow_up(
        &mut self,
        subject: &Subject,
        framing: &Framing,
        progress: &Progress,
        orbit: &mut Orbit,
        delta: f32,
        budget: &mut TurnBudget,
    ) -> Quat {
        let now = (subject.point, framing.follow_up);
        let (before, followed_up) = self.last.replace(now).unwrap_or(now);
        let mut heading = self.up.follow(
            [&before, &subject.point],
            progress,
            framing.up_smoothing,
            delta,
            budget,
        );
        if let Some(last) = self.free_heading {
            // The heading's own turn is not seen, so it has cost nothing.
            *budget = TurnBudget::new(delta);
            (heading, *orbit) = self.up.hold_view(*orbit, progress.turn * last, heading, budget);
        }
        self.free_heading = subject.has_free_look.then_some(heading);
        self.is_switching_up =
            self.up.is_lagging() && (self.is_switching_up || followed_up != framing.follow_up);
        heading
    }

    fn window(&self, subject: &Subject, wish: &Wish, eye: Option<Vec3>) -> Option<Window> {
        let history = History { eye, window: self.window, has_crossed: subject.has_crossed };
        Window::choose(subject.portals, wish, &history)
    }

    fn move_boom(
        &mut self,
        level: &mut dyn Level,
        wish: &Wish,
        shoulder: Vec3,
        interval: &Interval,
        budget: &mut TurnBudget,
    ) {
        // Only the body's centre is sure to be clear.
        let mut clear =
            Wish { head: level.shortened(Vec3::ZERO, wish.head, wish.lens_radius), ..*wish };
        clear.offset += self.shoulder.with_room(level, &clear, shoulder, interval.delta);
        let eye = self.boom.update(level, &clear, interval, budget);
        self.eye = wish.view.conjugate() * (eye - wish.head);
    }

    fn choose_shot(
        &mut self,
        subject: &Subject,
        framing: &Framing,
        controls: &mut Controls,
        delta: f32,
        budget: &mut TurnBudget,
    ) -> Shot {
        let (heading, idle) = (subject.point.heading, self.idle.unwrap_or(f32::INFINITY));
        if self.shots.take_look(controls.looked) {
            controls.orbit = controls.orbit.turned(-controls.looked);
        }
        if !self.shots.is_directing() {
            let cues = Cues {
                heading,
                velocity: subject.velocity,
                size: subject.size,
                follow_heading: if framing.distance > 0.0 { framing.follow_heading } else { 0.0 },
                lock: subject
                    .lock
                    .map(|lock| lock - subject.point.pose.up() * subject.pivot_height),
                length: self.boom.length().unwrap_or(framing.distance),
                half_fov: framing.half_fov.y,
                idle,
            };
            controls.orbit = self.aim.turn(controls.orbit, &cues, delta, budget);
        }
        let orbit = controls.orbit.turned(Vec2::Y * self.aim.lock_pitch());
        let own = Shot { orbit, distance: framing.distance };
        let shot = self.shots.show(own, subject.zone, idle, delta, budget);
        self.shown = Some((shot, controls.orbit));
        shot
    }
}
