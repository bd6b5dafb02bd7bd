//! The clips that play over the state's: `play_once()`, an ability's motion clip, carrying and throwing.

use godot::classes::Animation;
use godot::classes::animation::LoopMode;
use godot::prelude::*;
use gravity_core::animation::clips::{CARRYING, THROWING};

use super::GravityAnimator;
use super::layer::{MAX_DRIFT, Part, Play};
use super::playback::{Playback, assigned};
use super::root_motion::Drive;
use crate::body::GravityCharacterBody3D;
use crate::player::body_above;

/// A call of `play_once()`.
pub struct Once {
    name: StringName,
    part: Part,
    /// There is none until it has started.
    time: Option<f32>,
}

#[derive(Default)]
pub struct Over {
    /// The name of the clip that is on the whole body, and its time.
    whole: Option<(String, f32)>,
    /// Whether that clip moves the body by root motion.
    travels: bool,
    arms: Option<&'static str>,
    was_helpless: bool,
}

/// A clip that is to show in this tick.
struct Playing {
    clip: Gd<Animation>,
    name: String,
    part: Part,
    time: f32,
    /// It begins, or begins again.
    is_new: bool,
}

/// What the clips over the state ask of one tick.
#[derive(Default)]
pub struct Cover {
    /// The AnimationPlayer is to play this in place of the state's clip. The flag means from its start.
    pub on_player: Option<(String, bool)>,
    pub drive: Option<Drive>,
    pub finished: Option<StringName>,
}

impl GravityAnimator {
    pub(super) fn ask_for_once(&mut self, name: StringName, upper_body: bool) {
        let body = body_above(&self.base());
        let playback = body.and_then(|body| self.find_mixer(&body)).and_then(Playback::of);
        let fault = match &playback {
            Some(playback) if playback.clip(&name.to_string()).is_some() => {
                let part = if upper_body { Part::UpperBody } else { Part::Whole };
                self.once = Some(Once { name, part, time: None });
                return;
            }
            Some(playback) => playback.no_such_clip(),
            None => "the body has no AnimationPlayer or AnimationTree. Add one.".into(),
        };
        let message = format!("play_once() was given \"{name}\", but {fault}");
        self.log.error(&message, &message);
    }

    pub(super) fn play_over(
        &mut self,
        body: &Gd<GravityCharacterBody3D>,
        playback: Option<&Playback>,
    ) -> Cover {
        self.show_arms(body, playback);
        let mut cover = Cover::default();
        let Some(playback) = playback else { return cover };
        let mut once = self.advance_once(body, playback, &mut cover);
        match once.take_if(|it| it.part == Part::UpperBody) {
            Some(upper) if upper.is_new => {
                self.stage.layers.upper.show(Play::own(&playback.mixer(), upper.clip, upper.part));
            }
            Some(_) => {}
            None => self.stage.layers.upper.show(None),
        }
        match self.motion_clip(body, playback).or(once) {
            Some(whole) => self.show_whole(body, playback, whole, &mut cover),
            None => {
                self.stage.over.whole = None;
                self.stage.layers.whole.show(None);
            }
        }
        cover
    }

    fn advance_once(
        &mut self,
        body: &Gd<GravityCharacterBody3D>,
        playback: &Playback,
        cover: &mut Cover,
    ) -> Option<Playing> {
        let is_helpless = body.bind().view().abilities.is_helpless();
        let has_fallen =
            !std::mem::replace(&mut self.stage.over.was_helpless, is_helpless) && is_helpless;
        // Falling down cuts a clip short, but a script may start one with the fall or after it.
        let Once { name, part, time } =
            self.once.take().filter(|it| !has_fallen || it.time.is_none())?;
        let (clip, delta) =
            (playback.clip(&name.to_string())?, body.get_physics_process_delta_time() as f32);
        let (is_new, time) = (time.is_none(), time.map_or(0.0, |time| time + delta));
        // A mixer that runs in drawn frames may have yet to make the clip's last calls.
        let is_behind = match playback {
            Playback::Player(player) if part == Part::Whole => {
                player.is_playing()
                    && name == &*assigned(player)
                    && clip.get_loop_mode() == LoopMode::NONE
            }
            _ => false,
        };
        let end = clip.get_length() + if is_behind { MAX_DRIFT } else { -0.5 * delta };
        if time > end && !is_new {
            cover.finished = Some(name);
            return None;
        }
        let playing = Playing { clip, name: name.to_string(), part, time, is_new };
        self.once = Some(Once { name, part, time: Some(time) });
        Some(playing)
    }

    fn motion_clip(
        &self,
        body: &Gd<GravityCharacterBody3D>,
        playback: &Playback,
    ) -> Option<Playing> {
        let body = body.bind();
        let (name, time) = body.view().abilities.motion_clip()?;
        let is_new = self.stage.over.whole.as_ref().is_some_and(|(_, before)| time < *before);
        Some(Playing {
            clip: playback.clip(name)?,
            name: name.into(),
            part: Part::Whole,
            time,
            is_new,
        })
    }

    fn show_whole(
        &mut self,
        body: &Gd<GravityCharacterBody3D>,
        playback: &Playback,
        playing: Playing,
        cover: &mut Cover,
    ) {
        let Playing { clip, name, part, time, is_new } = playing;
        let before = self.stage.over.whole.replace((name.clone(), time));
        let is_new = is_new || before.is_none_or(|(old, _)| old != name);
        if is_new {
            self.stage.over.travels =
                self.root_motion && self.travels(body, playback, std::slice::from_ref(&clip));
        }
        let mut drive = Drive::Mixer;
        if let Playback::Player(player) = playback {
            let is_playing = !is_new && player.is_playing() && assigned(player) == name;
            if is_playing
                && (player.get_current_animation_position() as f32 - time).abs() > MAX_DRIFT
            {
                player.clone().seek(time.into());
            }
            cover.on_player = Some((name, is_new));
        } else {
            if is_new {
                // A tree that has gone to this clip by itself would make each of its calls twice.
                let state = self.stage.selection.choice.own_name().filter(|_| self.once.is_none());
                let is_in_tree = state.is_some() && playback.clips_in(state).contains(&clip);
                let play = (!is_in_tree).then(|| Play::own(&playback.mixer(), clip.clone(), part));
                self.stage.layers.whole.show(play.flatten());
            }
            let play = self.stage.layers.whole.current();
            play.filter(|it| (it.time - time).abs() > MAX_DRIFT)
                .into_iter()
                .for_each(|it| it.time = time);
            let delta = body.get_physics_process_delta_time() as f32;
            let track =
                self.stage.over.travels.then(|| self.root_track(body, &playback.mixer())).flatten();
            let step =
                track.and_then(|it| it.step(&clip, [time, time + delta])).unwrap_or_default();
            drive = Drive::Layer(step.travel / delta);
        }
        cover.drive = Some(if self.stage.over.travels { drive } else { Drive::Profile });
    }

    /// A throw is played to its end, however short its label is.
    fn show_arms(&mut self, body: &Gd<GravityCharacterBody3D>, playback: Option<&Playback>) {
        let wanted = {
            let body = body.bind();
            let labels = [("carry", CARRYING), ("carry_throw", THROWING)];
            labels
                .into_iter()
                .find(|(label, _)| body.view().abilities.is_set(label))
                .map(|(_, act)| act)
        };
        let shown = std::mem::replace(&mut self.stage.over.arms, wanted);
        match wanted {
            Some(act) if wanted != shown => {
                let mut play = self.arms_play(act, playback);
                play.iter_mut().for_each(|play| play.loops = act == CARRYING);
                self.stage.layers.arms.show(play);
            }
            None if self
                .stage
                .layers
                .arms
                .current()
                .is_some_and(|it| it.loops || it.time >= it.length()) =>
            {
                self.stage.layers.arms.show(None);
            }
            _ => {}
        }
    }

    fn arms_play(&mut self, act: &str, playback: Option<&Playback>) -> Option<Play> {
        let names = playback
            .into_iter()
            .flat_map(|it| it.clip_names().into_iter().chain(it.choices().unwrap_or_default()));
        let choice = self.choose(act, &names.collect::<Vec<_>>())?;
        match choice.own_name().zip(playback) {
            Some((name, playback)) => {
                Play::own(&playback.mixer(), playback.clip(name)?, Part::UpperBody)
            }
            None => Some(Play::lent(&self.borrower()?, choice.lent?.0, Part::UpperBody)),
        }
    }
}
