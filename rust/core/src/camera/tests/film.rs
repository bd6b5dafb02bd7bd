//! The fixture: a character in a level, a rig behind it, and the figures of what the rig shows.

use glam::{Quat, Vec2, Vec3};
use parry3d::math::Pose as ParryPose;
use parry3d::query::Ray;

use crate::camera::{
    Controls, Framing, Hit, Level, Orbit, Rig, Subject, TargetSample, Trail, UpMode, ZoneView,
};
use crate::geometry::{ContactPair, ConvexShape};
use crate::math::{Pose, turn_angle};
use crate::mover::tests::scene::{CAPSULE, TestScene};

pub const RATES: [f32; 3] = [30.0, 60.0, 144.0];
pub const DISTANCE: f32 = 5.0;
pub const PITCH: f32 = -20f32.to_radians();
const RADIUS: f32 = 0.2;
const LENS_RADIUS: f32 = 0.085;

/// The worst of each figure so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct Figures {
    /// How fast the camera's distance from the body changed, in m/s, and how fast it turned, in
    /// degrees a second.
    pub dolly: f32,
    pub turn: f32,
    /// Frames with the lens in a solid.
    pub inside: u32,
    /// The longest time with both head and chest behind the level, or off the screen.
    pub hidden: f32,
    /// By how much the camera was nearer to the head than its distance.
    pub came_in: f32,
}

pub struct Film {
    pub scene: TestScene,
    pub framing: Framing,
    pub controls: Controls,
    pub up_mode: UpMode,
    /// In level space.
    pub lock: Option<Vec3>,
    pub zone: Option<ZoneView>,
    pub has_free_look: bool,
    /// The player's look, in radians a second.
    pub look: Vec2,
    pub rig: Rig,
    /// In world space.
    pub camera: Pose,
    pub figures: Figures,
    frame_time: f32,
    /// How far the drawn time is past the start of the last tick.
    into_tick: f32,
    trail: Option<Trail>,
    distance: Option<f32>,
    hidden_for: f32,
}

impl Film {
    /// An empty level, turned askew, that is drawn `rate` times a second.
    pub fn new(rate: f32) -> Self {
        Self::of(&CAPSULE, rate)
    }

    pub fn of(shape: &ConvexShape, rate: f32) -> Self {
        let mut scene = TestScene::new(shape);
        let rotation = Quat::from_scaled_axis(Vec3::new(1.1, -0.4, 2.0));
        scene.frame = Pose { origin: Vec3::new(11.0, -7.0, 13.0), rotation };
        let framing = Framing {
            distance: DISTANCE,
            follow_up: true,
            up_smoothing: 0.3,
            may_duck: true,
            half_fov: Vec2::new(48.5f32.to_radians(), 32.5f32.to_radians()),
            radius: RADIUS,
            lens_radius: LENS_RADIUS,
            ..Framing::default()
        };
        Self {
            scene,
            framing,
            controls: Controls { orbit: Orbit::new(0.0, PITCH), ..Controls::default() },
            up_mode: UpMode::Eased,
            lock: None,
            zone: None,
            has_free_look: false,
            look: Vec2::ZERO,
            rig: Rig::default(),
            camera: Pose::default(),
            figures: Figures::default(),
            frame_time: 1.0 / rate,
            into_tick: 0.0,
            trail: None,
            distance: None,
            hidden_for: 0.0,
        }
    }

    /// Stands the character at `feet`, facing -Z, and lets the camera settle.
    pub fn start(&mut self, feet: Vec3) {
        self.scene.stand(feet);
        self.trail = Some(Trail::new(self.sample()));
        self.wait(0.5);
        self.figures = Figures::default();
    }

    pub fn walk(&mut self, velocity: Vec3, seconds: f32) {
        self.run(seconds, |scene| scene.walk(velocity, scene.delta));
    }

    pub fn wait(&mut self, seconds: f32) {
        self.walk(Vec3::ZERO, seconds);
    }

    /// Draws frames for `seconds`, and calls `tick` whenever a tick is due.
    pub fn run(&mut self, seconds: f32, mut tick: impl FnMut(&mut TestScene)) {
        for _ in 0..(seconds / self.frame_time).round() as u32 {
            self.into_tick += self.frame_time;
            while self.into_tick > 1.001 * self.scene.delta {
                self.into_tick -= self.scene.delta;
                tick(&mut self.scene);
                let sample = self.sample();
                self.trail.as_mut().unwrap().tick(sample, self.scene.delta);
            }
            self.draw();
        }
    }

    /// From the head to the camera, in level space.
    pub fn offset(&self) -> Vec3 {
        let point = self.trail.unwrap().at((self.into_tick / self.scene.delta).min(1.0));
        let head = point.pose.origin + point.pose.up() * self.pivot_height();
        self.scene.frame.rotation.conjugate() * (self.camera.origin - head)
    }

    /// The view's yaw and pitch in level space.
    pub fn angles(&self) -> Vec2 {
        Orbit::toward(self.camera.forward(), self.scene.frame.rotation).since(Orbit::default())
    }

    /// Whether a point in world space is on a wide screen.
    pub fn frames(&self, point: Vec3) -> bool {
        let seen = self.camera.rotation.conjugate() * (point - self.camera.origin);
        let half_height = -seen.z * libm::tanf(self.framing.half_fov.y);
        seen.y.abs() < half_height && seen.x.abs() < half_height * 16.0 / 9.0
    }

    /// The limits that every view keeps to.
    #[track_caller]
    pub fn assert_comfortable(&self) {
        let Figures { dolly, turn, inside, hidden, .. } = self.figures;
        let is_smooth = dolly < 24.0 && turn < 270.0;
        let rate = 1.0 / self.frame_time;
        assert!(is_smooth && inside == 0 && hidden < 0.5, "at {rate} Hz: {:?}", self.figures);
    }

    fn pivot_height(&self) -> f32 {
        0.35 * self.scene.shape.height
    }

    fn sample(&self) -> TargetSample {
        let motion = &self.scene.motion;
        let is_upright = self.up_mode == UpMode::World;
        let up = |up: Vec3| if is_upright { self.scene.frame.up() } else { up };
        TargetSample {
            pose: motion.pose,
            up: up(motion.pose.up()),
            target_up: up(motion.target_up),
            up_mode: self.up_mode,
            size: 1.8,
            frame_velocity: motion.frames.platform_world_velocity(),
            floor: motion.floor_frame(),
            ..TargetSample::default()
        }
    }

    fn draw(&mut self) {
        let (trail, delta) = (self.trail.unwrap(), self.frame_time);
        let fraction = (self.into_tick / self.scene.delta).min(1.0);
        let point = trail.at(fraction);
        let centre = point.pose.origin;
        let before = self.controls.orbit;
        self.controls.orbit = before.turned(self.look * delta);
        self.controls.looked = self.controls.orbit.since(before);
        let looked = self.controls.looked.length();
        let subject = Subject {
            point,
            velocity: trail.velocity(),
            size: 1.8,
            pivot_height: self.pivot_height(),
            head_height: 0.5 * self.scene.shape.height,
            lock: self.lock.map(|lock| self.scene.frame.place(lock) - centre),
            zone: self.zone,
            has_free_look: self.has_free_look,
            portals: &[],
            has_crossed: false,
        };
        let mut level = Solids { scene: &self.scene, centre };
        let pose =
            self.rig.update(&mut level, &subject, &self.framing, &mut self.controls, delta).pose;
        let last =
            std::mem::replace(&mut self.camera, Pose { origin: centre + pose.origin, ..pose });

        let parts = [self.pivot_height(), 0.4 * self.pivot_height()].map(|it| point.pose.up() * it);
        let shows = parts
            .into_iter()
            .any(|part| level.is_clear(pose.origin, part) && self.frames(centre + part));
        let is_inside = level.depths(pose.origin, LENS_RADIUS).next().is_some();
        let came_in = self.framing.distance - self.offset().length();
        let (figures, distance) = (&mut self.figures, pose.origin.length());
        if let Some(before) = self.distance.replace(distance) {
            figures.dolly = figures.dolly.max((distance - before).abs() / delta);
            let turn = turn_angle(pose.rotation * last.rotation.conjugate()) - looked;
            figures.turn = figures.turn.max(turn.to_degrees() / delta);
        }
        self.hidden_for = if shows { 0.0 } else { self.hidden_for + delta };
        figures.hidden = figures.hidden.max(self.hidden_for);
        figures.inside += u32::from(is_inside);
        figures.came_in = figures.came_in.max(came_in);
    }
}

struct Solids<'a> {
    scene: &'a TestScene,
    centre: Vec3,
}

impl Solids<'_> {
    /// The normal and the depth of each overlap of a ball.
    fn depths(&self, centre: Vec3, radius: f32) -> impl Iterator<Item = (Vec3, f32)> {
        self.scene.world.solids.iter().filter_map(move |solid| {
            let pose = ParryPose::from_parts(solid.pose.origin - self.centre, solid.pose.rotation);
            let nearest = solid.shape.project_point(&pose, centre, false);
            let (normal, distance) = (centre - nearest.point).normalize_and_length();
            let sign = if nearest.is_inside { -1.0 } else { 1.0 };
            (sign * distance < radius).then(|| (normal * sign, radius - sign * distance))
        })
    }
}

impl Level for Solids<'_> {
    /// As in Godot, a ray ignores a solid that it starts inside.
    fn ray(&mut self, from: Vec3, to: Vec3) -> Option<Hit> {
        let ray = Ray::new(from, to - from);
        let hits = self.scene.world.solids.iter().filter_map(|solid| {
            let pose = ParryPose::from_parts(solid.pose.origin - self.centre, solid.pose.rotation);
            let share =
                solid.shape.cast_ray(&pose, &ray, 1.0, true).filter(|share| *share > 0.0)?;
            Some(Hit { distance: share * from.distance(to), is_loose: solid.mass.is_some() })
        });
        hits.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }

    fn overlaps(&mut self, centre: Vec3, each: &mut dyn FnMut(ContactPair)) {
        for (normal, depth) in self.depths(centre, RADIUS) {
            let on_body = centre - normal * RADIUS;
            each(ContactPair { on_body, on_collider: on_body + normal * depth });
        }
    }
}
