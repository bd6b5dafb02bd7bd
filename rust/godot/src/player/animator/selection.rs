//! Chooses the clip for what the body is doing, sets its speed, and reads root motion back.

use glam::Vec3;
use godot::classes::AnimationMixer;
use godot::classes::animation_mixer::AnimationCallbackModeProcess;
use godot::prelude::*;
use gravity_core::math::planar;

use super::GravityAnimator;
use super::clips::{self, CROUCHING_IDLE, SWIMMING_IDLE, WALKING};
use super::playback::{ClipEnd, ClipSpeed, Playback, SpeedParameter};
use crate::body::GravityCharacterBody3D;
use crate::convert::ToCore;
use crate::weak::WeakGd;

/// The share of the profile's `walk_speed` that a walking clip is taken to be made for.
const WALK_SHARE: f32 = 0.35;
/// Walking starts below the first share and ends above the second, so that it cannot flicker.
const WALK_BAND: [f32; 2] = [0.45, 0.55];
/// In m/s. Crouching or swimming counts as on the spot from below the first speed until above the
/// second. A swimmer that only bobs is slower than both.
const STILL_BAND: [f32; 2] = [0.2, 0.4];
/// Beyond this rate a clip looks worse than sliding feet do.
const MAX_RATE: f32 = 2.0;
/// A clip is never slowed below this rate, so that a swimmer keeps treading water, and a runner
/// against a wall keeps running.
const MIN_RATE: f32 = 0.4;
/// These play once and hold their last pose. Any other clip starts again when it runs out.
const HELD_STATES: &[&str] = &["jumping", "sitting", "falling_down", "getting_up", "dead"];

/// What is playing, and why.
#[derive(Default)]
pub struct Selection {
    mixer: Option<InstanceId>,
    clip_end: Option<ClipEnd>,
    state: String,
    /// The clip, and the state that it was made for.
    clip: Option<(String, String)>,
    speed_parameters: Vec<SpeedParameter>,
    /// The seconds left of the fade into the clip.
    fading: f32,
    /// The body that has been given root motion.
    moved: WeakGd<GravityCharacterBody3D>,
}

impl GravityAnimator {
    pub(super) fn animate(&mut self, body: Gd<GravityCharacterBody3D>, mixer: Gd<AnimationMixer>) {
        let Some(mut playback) = Playback::of(mixer.clone()) else { return };
        if self.selection.mixer != Some(mixer.instance_id()) {
            self.stop_animating();
            if let Some(fault) = self.mixer_fault(&body, &mixer) {
                self.log.warn(&fault, &fault);
            }
            self.selection.mixer = Some(mixer.instance_id());
            self.selection.clip_end = Some(ClipEnd::watch(&mixer));
        }
        let finished =
            self.selection.clip_end.as_ref().is_some_and(|end| end.is_reached(&playback));
        let by_root = self.root_motion && !mixer.get_root_motion_track().is_empty();
        let (state, velocity) = self.read(&body, by_root);
        let (mut play, mut fades) = (None, false);
        if state != self.selection.state {
            let clip = self.choose(&state, &playback);
            let name = |clip: &Option<(String, String)>| clip.as_ref().map(|clip| clip.0.clone());
            play = name(&clip).filter(|new| Some(new) != name(&self.selection.clip).as_ref());
            fades = play.is_some() && matches!(playback, Playback::Player(_));
            self.selection.speed_parameters = playback.speed_parameters(name(&clip).as_deref());
            (self.selection.state, self.selection.clip) = (state, clip);
        } else if let Some((clip, made_for)) = &self.selection.clip
            && !HELD_STATES.contains(&made_for.as_str())
            && !HELD_STATES.contains(&state.as_str())
            && finished
        {
            play = Some(clip.clone());
        }
        let mut clip_speed = self.clip_speed(&body, velocity, by_root);
        // An AnimationPlayer fades between clips at its playback rate, so the fade into a clip that
        // is held still would never end.
        let left = self.selection.fading - body.get_physics_process_delta_time() as f32;
        self.selection.fading = if fades { self.blend_time } else { left.max(0.0) };
        if self.selection.fading > 0.0 {
            clip_speed.rate = clip_speed.rate.max(1.0);
        }
        playback.set_speed(&self.selection.speed_parameters, clip_speed);
        self.apply_root_motion(body, by_root.then_some(mixer));
        if let Some(clip) = play {
            let blend_time = self.blend_time;
            // The player sends `animation_started`, whose handler may come back to this node.
            let _unbound = self.base_mut();
            playback.play(&clip, blend_time);
        }
    }

    pub(super) fn stop_animating(&mut self) {
        if let Some(mut body) = std::mem::take(&mut self.selection).moved.get() {
            body.bind_mut().set_root_velocity(None);
        }
    }

    /// The state to show, and the velocity to show it at.
    fn read(&self, body: &Gd<GravityCharacterBody3D>, by_root: bool) -> (String, Vec3) {
        let mut state = body.bind().get_movement_state().to_string();
        let (motion, intent) = (*body.bind().view().motion, body.bind().get_move_intent().core());
        let mut velocity = match state.as_str() {
            "climbing" | "swimming" | "floating" => motion.velocity,
            _ => planar(motion.velocity, motion.gravity_up()),
        };
        // With root motion the speed comes from the clip, so the clip has to come from the intent.
        if by_root && motion.floor().is_some() {
            if state == "idle" || state == "running" {
                state = if intent == Vec3::ZERO { "idle" } else { "running" }.to_owned();
            }
            velocity = intent * profile_speed(body, &state).unwrap_or(0.0);
        }
        let part = match state.as_str() {
            "running" => profile_speed(body, &state)
                .map(|full| (WALKING, WALK_BAND.map(|share| share * full))),
            "crouching" => Some((CROUCHING_IDLE, STILL_BAND)),
            "swimming" => Some((SWIMMING_IDLE, STILL_BAND)),
            _ => None,
        };
        if let Some((slow, band)) = part
            && velocity.length() < band[usize::from(self.selection.state == slow)]
        {
            state = slow.to_owned();
        }
        (state, velocity)
    }

    /// The clip for `state` and the state that it was made for, with one warning if those differ.
    fn choose(&self, state: &str, playback: &Playback) -> Option<(String, String)> {
        let choices = playback.choices()?;
        let warn = |topic: &str, message: String| {
            self.log.warn(topic, &message);
        };
        let mut found = None;
        for tried in std::iter::successors(Some(state), |state| clips::fallback(state)) {
            let mapped =
                self.state_animations.0.get(&StringName::from(tried)).map(|it| it.to_string());
            let clip = match mapped {
                Some(clip) if clip.is_empty() => return None,
                Some(clip) if choices.contains(&clip) => Some(clip),
                mapped => {
                    if let Some(clip) = mapped {
                        let fix = format!("Choose one of: {}.", choices.join(", "));
                        warn(
                            tried,
                            format!(
                                "State Animations gives \"{clip}\" for \"{tried}\", and there is \
                                 no such animation. {fix}"
                            ),
                        );
                    }
                    clips::find(tried, &choices).cloned()
                }
            };
            if let Some(clip) = clip {
                found = Some((clip, tried.to_owned()));
                break;
            }
        }
        let needed = clips::parent_state(state);
        if !found.as_ref().is_some_and(|(_, made_for)| made_for == state || made_for == needed) {
            let instead = found.as_ref().map(|(clip, _)| format!(", so \"{clip}\" plays instead"));
            let instead = instead.unwrap_or_default();
            warn(
                needed,
                format!(
                    "There is no animation for \"{needed}\"{instead}. Add one, or name one in \
                     State Animations."
                ),
            );
        }
        found
    }

    fn clip_speed(
        &self,
        body: &Gd<GravityCharacterBody3D>,
        velocity: Vec3,
        by_root: bool,
    ) -> ClipSpeed {
        let speed_of = |state: &str| {
            let given = self.state_speeds.0.get(&StringName::from(state));
            given.or_else(|| profile_speed(body, state)).filter(|it| it.is_finite() && *it > 0.0)
        };
        let Selection { state, clip, .. } = &self.selection;
        let made_for = clip.as_ref().map_or(state, |(_, made_for)| made_for);
        let holds_still = matches!(clips::parent_state(state), "climbing" | "crouching");
        let slowest = if holds_still { 0.0 } else { MIN_RATE };
        let speed = velocity.length();
        let rate = speed_of(made_for).map(|full| (speed / full).clamp(slowest, MAX_RATE));
        // A clip that moves the body sets its own speed, unless the stick is only part way over.
        let rate = rate.filter(|rate| !by_root || *rate < 1.0 || made_for != state);
        let local = body.bind().view().motion.pose.rotation.conjugate() * velocity;
        let full_speed = speed_of(clips::parent_state(made_for));
        ClipSpeed {
            velocity: Vector2::new(local.x, -local.z),
            speed,
            full_speed: full_speed.or_else(|| speed_of("running")).unwrap_or(1.0),
            rate: rate.unwrap_or(1.0),
        }
    }

    /// Passes the body what the mixer moved in this tick, to take in the next.
    fn apply_root_motion(
        &mut self,
        mut body: Gd<GravityCharacterBody3D>,
        mixer: Option<Gd<AnimationMixer>>,
    ) {
        if mixer.is_none() && !self.selection.moved.is_set() {
            return;
        }
        self.selection.moved = WeakGd::to(mixer.as_ref().map(|_| &body));
        let delta = body.get_physics_process_delta_time() as f32;
        let velocity = mixer.and_then(|mut mixer| {
            if mixer.get_callback_mode_process() == AnimationCallbackModeProcess::IDLE {
                mixer.set_callback_mode_process(AnimationCallbackModeProcess::PHYSICS);
                return Some(Vec3::ZERO);
            }
            Some((root_axes(&mixer)? * mixer.get_root_motion_position()).core() / delta)
        });
        body.bind_mut().set_root_velocity(velocity.filter(|it| it.is_finite()));
    }
}

/// The axes that the root motion track moves in: a bone's skeleton's, or a node's parent's.
fn root_axes(mixer: &AnimationMixer) -> Option<Basis> {
    let track = mixer.get_root_motion_track();
    let root = mixer.get_node_or_null(&mixer.get_root_node())?;
    let node = root.get_node_or_null(&track)?.try_cast::<Node3D>().ok()?;
    let space = if track.get_subname_count() > 0 { node } else { node.get_parent_node_3d()? };
    space.is_inside_tree().then(|| space.get_global_basis())
}

/// The speed that the body's profile sets for a state, if the state has one.
fn profile_speed(body: &Gd<GravityCharacterBody3D>, state: &str) -> Option<f32> {
    let tuning = body.bind().tuning();
    match state {
        WALKING => Some(WALK_SHARE * tuning.walk_speed),
        "running" => Some(tuning.walk_speed),
        "sprinting" => Some(tuning.sprint_speed),
        "crouching" => Some(tuning.crouch_speed),
        "climbing" => Some(tuning.climb_speed),
        "swimming" => Some(tuning.swim_speed),
        _ => None,
    }
}
