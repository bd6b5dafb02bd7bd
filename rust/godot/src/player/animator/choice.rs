//! Chooses the clip for a state: one of the model's own, or else one of ours.

use godot::classes::Animation;
use godot::prelude::*;
use gravity_core::animation::clips::{self, WALKING};

use super::GravityAnimator;
use super::playback::Playback;

/// Each clip comes with the state that it was made for.
#[derive(Default)]
pub struct Choice {
    /// What the mixer is to play. With a lent clip, it is the stand-in that plays underneath.
    pub own: Option<(String, String)>,
    pub lent: Option<(Gd<Animation>, String)>,
}

impl Choice {
    pub fn own_name(&self) -> Option<&str> {
        self.own.as_ref().map(|(name, _)| &**name)
    }

    /// The state that the clip which shows was made for.
    pub fn made_for(&self) -> Option<&str> {
        self.lent.as_ref().map(|it| &*it.1).or(self.own.as_ref().map(|it| &*it.1))
    }
}

impl GravityAnimator {
    /// An act has no stand-in.
    pub(super) fn choose_for_act(&mut self, act: &str, playback: Option<&Playback>) -> Choice {
        let Choice { own, lent } = self.choose_in(act, playback).unwrap_or_default();
        Choice { own: own.filter(|it| it.1 == act), lent: lent.filter(|it| it.1 == act) }
    }

    /// Warns once if no clip suits.
    pub(super) fn choose_for_state(&mut self, state: &str, playback: Option<&Playback>) -> Choice {
        let Some(choice) = self.choose_in(state, playback) else { return Choice::default() };
        if !clips::suits(state, choice.made_for())
            && playback.is_some_and(|it| it.choices().is_some())
        {
            let known = clips::movement_state(state);
            let instead = match (&choice.lent, choice.own_name()) {
                (Some((_, state)), _) => format!(", so it is shown as \"{state}\""),
                (_, Some(clip)) => format!(", so \"{clip}\" plays instead"),
                _ => String::new(),
            };
            let message = format!(
                "There is no animation for \"{known}\"{instead}. Add one, or name one in State Animations."
            );
            self.log.warn(known, &message);
        }
        choice
    }

    /// Chooses among the mixer's states or clips.
    fn choose_in(&mut self, state: &str, playback: Option<&Playback>) -> Option<Choice> {
        let Some(playback) = playback else { return self.choose(state, &[]) };
        if let Some(choices) = playback.choices() {
            return self.choose(state, &choices);
        }
        // A tree with no states does the standing and the running by itself, and may play any clip
        // that it has.
        let is_its_own = |state: &str| matches!(state, "idle" | WALKING | "running" | "sprinting");
        if is_its_own(state) {
            return None;
        }
        let lent = self.choose(state, &playback.clip_names())?.lent;
        Some(Choice { own: None, lent: lent.filter(|it| !is_its_own(&it.1)) })
    }

    /// Returns `None` if `state_animations` says to play nothing new.
    pub(super) fn choose(&mut self, state: &str, choices: &[String]) -> Option<Choice> {
        let mut choice = Choice::default();
        for tried in clips::with_fallbacks(state) {
            match self.own_clip(tried, choices) {
                Some(clip) if clip.is_empty() => return choice.lent.is_some().then_some(choice),
                Some(clip) => {
                    choice.own = Some((clip, tried.to_owned()));
                    break;
                }
                // A model's own run, slowed down, suits it better than our walk does.
                None if clips::movement_state(tried) != tried
                    && self.own_clip(clips::movement_state(tried), choices).is_some() => {}
                None if choice.lent.is_none() => {
                    let clip = self.borrower().and_then(|it| it.clip_for(tried));
                    choice.lent = clip.map(|clip| (clip, tried.to_owned()));
                }
                None => {}
            }
        }
        Some(choice)
    }

    fn own_clip(&self, state: &str, choices: &[String]) -> Option<String> {
        match self.state_animations.0.get(&StringName::from(state)).map(|it| it.to_string()) {
            Some(clip) if clip.is_empty() || choices.contains(&clip) => return Some(clip),
            Some(clip) => {
                let message = format!(
                    "State Animations gives \"{clip}\" for \"{state}\", and there is no such animation. \
                     Choose one of: {}.",
                    choices.join(", ")
                );
                self.log.warn(state, &message);
            }
            None => {}
        }
        clips::find(state, choices).cloned()
    }
}
