//! One tick of a body's abilities, step by step. Scripts run between the steps.

use glam::Vec3;

use super::Abilities;
use super::guards::{Guard, Unanswered};
use super::labels::{Label, Mask};
use super::rules::{CROUCH, JUMP};
use super::sensors;
use super::standard::{climbing, on_foot, sitting, swimming};
use super::state::Change;
use super::steering::{Intent, on_walking_plane};
use super::timers::Micros;
use super::volumes::NearbyVolumes;
use crate::math::planar;
use crate::motion::{Frame, Motion};
use crate::mover::{MoveMode, MoveOutcome, MoveRequest};
use crate::settings::{Settings, Slope};

/// What a step works on. `delta` is more than zero.
pub struct Tick<'a> {
    pub motion: &'a mut Motion,
    pub settings: &'a Settings,
    /// The shape's standing height, and its lowest point in the body's axes.
    pub height: f32,
    pub feet: Vec3,
    pub intent: &'a Intent,
    pub volumes: &'a NearbyVolumes,
    /// The up of the gravity that the body would have if it did not align to surfaces.
    pub ambient_up: Vec3,
    pub delta: f32,
}

impl Tick<'_> {
    pub(super) fn gravity(&self) -> f32 {
        self.settings.gravity(self.motion.pull)
    }

    /// Moves with something other than a floor, whose velocity the body keeps when it lets go.
    pub(super) fn carry(&mut self, own: Vec3, carrier: Vec3) {
        self.motion.velocity = own + carrier;
        if self.motion.floor().is_none() {
            self.motion.platform_velocity = carrier;
        }
    }
}

/// What one step leaves for a later one of the same tick.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Scratch {
    sensors: Mask,
    steering: Vec3,
    jumped: bool,
    /// In the air: the steepest floor that it could land on and not slip, if it slips at all.
    holds_up_to: Option<Slope>,
    /// The ladder being climbed, and how far along it the body is asked to go.
    climb: Option<(Frame, Vec3)>,
}

impl Abilities {
    /// Step 1: takes the input. Returns whether the body should try to stand up.
    pub fn begin(&mut self) -> bool {
        self.scratch = Scratch::default();
        self.answers = None;
        self.state.read_input(&self.rules);
        let stays_down = |rule| self.is_running(Label::CROUCHING) && self.state.input(rule);
        self.state.memory.crouched && !self.rules.get(Label::CROUCHING).is_some_and(stays_down)
    }

    /// Step 2: reads the sensors, and starts and stops abilities. `cramped` is whether the body
    /// tried to stand and could not. After an error, call `answer` and then this again.
    pub fn resolve(&mut self, tick: &Tick, cramped: bool) -> Result<(), Unanswered> {
        self.sense_volumes(tick, cramped);
        let (state, profile) = (&mut self.state, &self.profile);
        let sensors = sensors::read(tick.motion, tick.settings, tick.intent, state.memory.launched);
        self.scratch.sensors = sensors;
        if sensors.has(Label::GROUND) {
            state.timers.set(Label::COYOTE, Micros::beyond_tick(profile.coyote_time, tick.delta));
        } else if self.rules.standard.has(Label::SLIPPING) {
            self.scratch.holds_up_to = sensors::slide_angle(tick.motion, tick.settings);
        }
        if state.pressed & JUMP != 0 {
            let span = Micros::beyond_tick(profile.jump_buffer_time, tick.delta);
            state.timers.set(Label::JUMP_BUFFER, span);
        }
        let inputs = (sensors | state.labels | state.timers.labels(), state.held);
        let quiet = |state: &super::State| state.pressed == 0 && state.pending.is_empty();
        if !quiet(state) || self.settled != Some(inputs) {
            let before = self.rules.guarded.then(|| state.clone());
            let answers = self.answers.as_deref().copied().unwrap_or_default();
            let result = state.resolve(&self.rules, sensors, &answers);
            if let (Err(_), Some(before)) = (result, before) {
                *state = before;
                return result;
            }
            // A guard may answer otherwise in the next tick, whatever the labels.
            self.settled = (quiet(state) && self.answers.is_none()).then_some(inputs);
            self.refresh_carried();
        }
        Ok(())
    }

    pub fn answer(&mut self, guard: Guard, name: Label, allowed: bool) {
        self.answers.get_or_insert_default().set(guard, name, allowed);
    }

    /// Whether this tick depended on a script's guard.
    pub fn asked_guard(&self) -> bool {
        self.answers.is_some()
    }

    fn sense_volumes(&mut self, tick: &Tick, cramped: bool) {
        let climbing = self.state.active.has(Label::CLIMBING);
        let climb = tick.volumes.ladder.is_some_and(|l| climbing || climbing::takes_hold(tick, &l));
        let (water, surface) = swimming::sense(tick, self.state.active.has(Label::SWIMMING));
        let labels = &mut self.state.labels;
        labels.put(Label::CLIMB, climb);
        labels.put(Label::WATER, water);
        labels.put(Label::WATER_SURFACE, surface);
        labels.put(Label::SEAT, tick.volumes.seat.is_some());
        labels.put(Label::CRAMPED, cramped);
        // Not in the air, or a jump straight up would come down into the seat again.
        let settled = tick.motion.floor().is_some() || water || tick.gravity() == 0.0;
        if tick.volumes.seat.is_none() && settled {
            labels.put(Label::SEAT_USED, false);
        }
    }

    /// Whether changes are waiting for `take_changes`.
    pub fn has_changes(&self) -> bool {
        !self.state.pending.is_empty()
    }

    /// Step 3, and again if scripts make more: does what the standard abilities do on starting
    /// and stopping, and replaces `changes` with all that happened, in order.
    pub fn take_changes(&mut self, tick: &mut Tick, changes: &mut Vec<(Change, Label)>) {
        changes.clear();
        changes.extend(self.state.pending.drain(..));
        let mut left = Mask::EMPTY;
        for &(change, name) in changes.iter().filter(|event| self.rules.standard.has(event.1)) {
            let (state, profile) = (&mut self.state, &self.profile);
            match (change, name) {
                (Change::Stopped, Label::CLIMBING | Label::SITTING) => {
                    state.memory.grip = None;
                    if name == Label::CLIMBING
                        && tick.volumes.ladder.is_none()
                        && !state.memory.launched
                    {
                        climbing::top_out(tick, profile);
                    }
                }
                (Change::Stopped, Label::SWIMMING) if !state.memory.launched => {
                    swimming::wade_out(tick, profile);
                }
                (Change::Started, _) if !state.active.has(name) => {}
                (Change::Started, Label::JUMPING) => {
                    let mut height = profile.jump_height;
                    let cuttable = if left.has(Label::SWIMMING) {
                        height = swimming::leap_height(tick, profile).max(height);
                        false
                    } else if state.forced.has(name) {
                        state.held & JUMP != 0
                    } else {
                        !state.memory.full_jump
                    };
                    if left.has(Label::CLIMBING) {
                        climbing::push_off(tick, profile);
                    }
                    on_foot::jump(tick, profile, height);
                    state.memory.jump_cuttable = cuttable;
                    self.scratch.jumped = true;
                }
                (Change::Started, Label::SITTING) => state.labels.put(Label::SEAT_USED, true),
                (Change::Started, Label::FALLING_DOWN) => {
                    state.timers.set(Label::RECOVERING, Micros::of(profile.knockdown_time));
                }
                (Change::Started, Label::GETTING_UP) => {
                    state.timers.set(Label::RECOVERING, Micros::of(profile.get_up_time));
                }
                _ => {}
            }
            left.put(name, change == Change::Stopped);
        }
    }

    /// Step 4: the standard abilities set the velocity and the facing.
    pub fn update(&mut self, tick: &mut Tick) {
        let running = self.state.running() & self.rules.standard;
        let labels = self.carried | self.state.labels | self.state.timers.labels();
        let helpless = self.is_helpless();
        let (state, profile, sensors) = (&mut self.state, &self.profile, self.scratch.sensors);
        let coasting = labels.has(Label::CONTROL_LOCK);
        let steered = !(coasting || helpless || labels.has(Label::ROOTED));
        let wish = if steered { tick.intent.movement } else { Vec3::ZERO };
        let steering = on_walking_plane(wish, tick.motion);
        self.scratch.steering = steering;
        // In water and in space, jump is up and crouch is down.
        let held = if steered { state.held } else { 0 };
        let lift = f32::from(held & JUMP != 0) - f32::from(held & CROUCH != 0);
        let spatial = |up: Vec3| (wish.clamp_length_max(1.0) + up * lift).clamp_length_max(1.0);
        let speed = match (state.memory.crouched, running.has(Label::SPRINTING)) {
            (true, _) => profile.crouch_speed,
            (false, true) => profile.sprint_speed,
            (false, false) => profile.walk_speed,
        };

        if running.has(Label::JUMPING) && state.memory.jump_cuttable && state.held & JUMP == 0 {
            state.memory.jump_cuttable = false;
            on_foot::cut_jump(tick, profile);
        }
        let airborne = running.has(Label::FREEFALL) || running.has(Label::JUMPING);
        if let (true, Some(seat)) = (running.has(Label::SITTING), &tick.volumes.seat) {
            state.memory.grip = Some(sitting::sit(tick, seat, state.memory.grip));
        } else if let (true, Some(ladder)) = (running.has(Label::CLIMBING), &tick.volumes.ladder) {
            let (grip, own) = climbing::climb(tick, profile, ladder, state.memory.grip, steering);
            state.memory.grip = Some(grip);
            self.scratch.climb = Some((*ladder, own * tick.delta));
        } else if coasting || state.memory.launched {
            // Nothing steers or brakes.
        } else if running.has(Label::SWIMMING) || helpless && labels.has(Label::WATER) {
            swimming::swim(tick, profile, spatial(tick.motion.gravity_up()));
        } else if running.has(Label::RUNNING) || helpless && sensors.has(Label::GROUND) {
            on_foot::run(tick, profile, steering, speed);
        } else if airborne && sensors.has(Label::FLOATING) {
            on_foot::float(tick, profile, spatial(tick.motion.pose.up()));
        } else if airborne {
            on_foot::fall(tick, profile, steering, speed);
        }
        if running.has(Label::TURNING) {
            on_foot::turn(tick, profile, steered);
        }
    }

    /// Step 5: what the mover is to do.
    pub fn move_request(&mut self, tick: &mut Tick) -> MoveRequest {
        let running = self.state.running() & self.rules.standard;
        let labels = self.carried | self.state.labels | self.state.timers.labels();
        let helpless = self.is_helpless();
        let buoyed = running.has(Label::SWIMMING) || helpless && labels.has(Label::WATER);
        let mode = if running.has(Label::SITTING) && tick.volumes.seat.is_some() {
            MoveMode::Held
        } else if buoyed || running.has(Label::CLIMBING) || tick.gravity() == 0.0 {
            MoveMode::Free
        } else if self.state.memory.launched || self.scratch.jumped {
            MoveMode::Launch
        } else {
            MoveMode::Walk
        };
        if let Some(root) = tick.intent.root_velocity
            && mode == MoveMode::Walk
            && tick.motion.floor().is_some()
            && !labels.has(Label::CONTROL_LOCK)
        {
            let up = tick.motion.gravity_up();
            let rise = tick.motion.velocity.dot(up);
            tick.motion.velocity = on_foot::with_rise(planar(root, up), rise, up);
        }
        let falls =
            matches!(mode, MoveMode::Walk | MoveMode::Launch) && !labels.has(Label::WEIGHTLESS);
        MoveRequest {
            mode,
            gravity: if falls { tick.gravity() } else { 0.0 },
            max_fall_speed: if falls { self.profile.max_fall_speed } else { f32::INFINITY },
            slips: running.has(Label::SLIPPING),
        }
    }

    /// Whether the standard jump took off in this tick.
    pub fn jumped(&self) -> bool {
        self.scratch.jumped
    }

    /// Step 6: follows the move.
    pub fn finish(&mut self, motion: &Motion, outcome: &MoveOutcome, delta: f32) {
        let state = &mut self.state;
        state.timers.advance(delta);
        state.pressed = 0;
        state.memory.launched = false;
        state.memory.full_jump &= state.timers.labels().has(Label::JUMP_BUFFER);
        state.memory.jump_cuttable &= state.active.has(Label::JUMPING);
        self.knock(outcome.speed_lost);
        self.state.reported = self.report(motion);
        if let (Some((ladder, asked)), Some(grip)) =
            (&self.scratch.climb, &mut self.state.memory.grip)
            && climbing::follow(grip, ladder, motion, *asked)
        {
            self.stop(Label::CLIMBING);
        }
    }

    /// The state after a move. On foot it goes by where the move ended, so that a landing and its
    /// state come in the same tick.
    fn report(&self, motion: &Motion) -> Label {
        let running = self.state.running();
        let standard = running & self.rules.standard;
        let whole = [
            Label::DEAD,
            Label::FALLING_DOWN,
            Label::GETTING_UP,
            Label::SITTING,
            Label::CLIMBING,
            Label::SWIMMING,
        ];
        let reporters = running & self.rules.reporters | standard & Mask::from_iter(whole);
        if reporters != Mask::EMPTY
            && let Some(rule) = self.rules.list.iter().find(|rule| reporters.has(rule.name))
        {
            return rule.name;
        }
        let slipping = standard.has(Label::SLIPPING);
        match motion.floor() {
            _ if self.scratch.sensors.has(Label::FLOATING) => Label::FLOATING,
            None if standard.has(Label::JUMPING) => Label::JUMPING,
            None if slipping => Label::SLIPPING,
            None => Label::FREEFALL,
            Some(floor) if slipping && floor.slip > 0.0 => Label::SLIPPING,
            Some(floor)
                if self
                    .scratch
                    .holds_up_to
                    .is_some_and(|slope| sensors::is_steep(floor, slope, motion)) =>
            {
                Label::SLIPPING
            }
            Some(_) if self.state.memory.crouched => Label::CROUCHING,
            Some(_) if standard.has(Label::SPRINTING) => Label::SPRINTING,
            // Steering counts, or a reversal would be idle for the tick that it passes through rest.
            Some(_) if sensors::is_moving(motion) || self.is_steered() => Label::RUNNING,
            Some(_) => Label::IDLE,
        }
    }

    fn is_steered(&self) -> bool {
        self.scratch.steering != Vec3::ZERO && self.rules.standard.has(Label::RUNNING)
    }

    /// Counts timed labels down, in a tick that runs no ability.
    pub fn pass_time(&mut self, delta: f32) {
        self.state.timers.advance(delta);
    }

    /// Reads the state from a move that a script made, and says whether it was a jump.
    pub fn observe(&mut self, before: &Motion, motion: &Motion) -> bool {
        let rising = motion.floor().is_none() && sensors::is_rising(motion);
        let jumped = rising && before.floor().is_some() && !self.state.memory.launched;
        self.state.memory.launched = false;
        self.state.pressed = 0;
        self.state.reported = match motion.floor() {
            Some(floor) if floor.slip > 0.0 => Label::SLIPPING,
            Some(_) if sensors::is_moving(motion) => Label::RUNNING,
            Some(_) => Label::IDLE,
            None if jumped || rising && self.state.reported == Label::JUMPING => Label::JUMPING,
            None if !rising && sensors::on_steep_slope(motion) => Label::SLIPPING,
            None => Label::FREEFALL,
        };
        jumped
    }
}
