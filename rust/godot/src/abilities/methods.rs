//! The body's methods that drive it and its abilities.

use glam::Vec2;
use godot::prelude::*;
use gravity_core::abilities::{Label, Rules, from_view, nearest, steering_up};

use super::ability::GravityAbility;
use super::tick;
use crate::body::GravityCharacterBody3D;
use crate::convert::{ToCore, ToEngine};

#[godot_api(secondary)]
impl GravityCharacterBody3D {
    /// Sets `move_intent` from a stick, as `Input.get_vector()` gives it, and the camera's
    /// `global_basis`. Right is the screen's right under any gravity. With no gravity, forward is
    /// wherever the camera looks.
    #[func]
    pub fn set_move_input(&mut self, input: Vector2, view: Basis) {
        if !(input.length_squared().is_finite() && view.is_finite()) {
            let message = "set_move_input() was given NAN or INF, which is ignored. Check the \
                stick and the view that it is passed.";
            return self.error_once("set_move_input", message);
        }
        self.adopt();
        let (stick, view) = (Vec2::new(input.x, input.y).clamp_length_max(1.0), view.core());
        self.locomotion.intent.movement = if self.settings.floats(self.motion.pull) {
            view * glam::Vec3::new(stick.x, 0.0, stick.y)
        } else {
            from_view(stick, view, steering_up(&self.motion))
        };
    }

    /// Asks for one jump of the full `jump_height`. If the body cannot jump yet, the request waits
    /// for `jump_buffer_time`. For a jump that is lower when the button is let go, use
    /// `set_ability_action(&"jump", held)`.
    #[func]
    pub fn request_jump(&mut self) {
        self.locomotion.core.request_jump();
    }

    /// Says whether an ability's action is held: `jump`, `sprint`, `crouch` or one of your own. It
    /// is kept until it is set again, and a press and release between two ticks still counts.
    #[func]
    pub fn set_ability_action(&mut self, action: StringName, held: bool) {
        self.locomotion.sync();
        let action = action.to_string();
        if !self.locomotion.core.set_action(&action, held) && held {
            let known = nearest(&action, self.locomotion.core.rules().action_names());
            let message = format!(
                "No ability has the action \"{action:.64}\". Did you mean \"{}\"?",
                known.unwrap_or_default()
            );
            self.log_once.warn(&self.to_gd().upcast(), &message, &message);
        }
    }

    /// Every action that the body's abilities listen to, in button order. Each entry has `action`,
    /// `input_mode`, `button_icon` and `button_order`.
    #[func]
    pub fn get_ability_actions(&mut self) -> Array<VarDictionary> {
        let entry = |action: super::Action| {
            vdict! {
                "action" => &action.name,
                "input_mode" => action.input_mode as i32,
                "button_icon" => &action.icon.to_variant(),
                "button_order" => action.order,
            }
        };
        self.locomotion.actions().into_iter().map(entry).collect()
    }

    /// Throws the body at `velocity`, as a spring or a blow does. It leaves the floor, and letting
    /// go of jump does not cut it short. For `control_lock_time` seconds nothing steers or brakes it.
    #[func]
    pub fn apply_launch(
        &mut self,
        velocity: Vector3,
        #[opt(default = 0.0)] control_lock_time: f32,
    ) {
        let Some(velocity) = self.finite("apply_launch()", velocity) else { return };
        let lock = self.amount("control_lock_time", control_lock_time).unwrap_or(0.0);
        let change = velocity - self.base().get_velocity().core();
        self.base_mut().set_velocity(velocity.engine());
        self.locomotion.sync();
        self.locomotion.core.launch(change, lock);
    }

    /// Gives this body an ability. The profile, and other bodies, are not changed.
    #[func(gd_self)]
    pub fn add_ability(mut this: Gd<Self>, ability: Option<Gd<GravityAbility>>) {
        let mut body = this.bind_mut();
        let Some(ability) = ability else {
            return body.error_once(
                "add_ability",
                "add_ability() was given null. Give it a GravityAbility.",
            );
        };
        body.locomotion.sync();
        let name = ability.bind().ability_name.to_string();
        if body.locomotion.core.rules().named(&name).is_some() {
            let message = format!(
                "It has an ability \"{name}\" already. Rename the new one, or call \
                 remove_ability() first."
            );
            return body.error_once(&message, &message);
        }
        // One that was left out for a fault makes way for its replacement.
        let roster = &mut body.locomotion.roster;
        roster.added.retain(|old| old.bind().ability_name.to_string() != name);
        roster.added.push(ability);
        roster.invalidate();
        drop(body);
        tick::settle(&mut this);
    }

    /// Stops an ability and takes it from this body, whether it was added, is the profile's, or is
    /// a standard one.
    #[func(gd_self)]
    pub fn remove_ability(mut this: Gd<Self>, name: StringName) {
        let mut body = this.bind_mut();
        let text = name.to_string();
        let added = &mut body.locomotion.roster.added;
        if let Some(place) = added.iter().position(|old| *old.bind().ability_name == name) {
            added.remove(place);
        } else if body.ability(&name).is_some() {
            body.locomotion.roster.removed.push(text);
        }
        body.locomotion.roster.invalidate();
        drop(body);
        tick::settle(&mut this);
    }

    /// Starts an ability whatever its action and `starts_when` say, unless it conflicts with one
    /// that is running. Returns whether it is running now. It acts from the next tick.
    #[func]
    pub fn start_ability(&mut self, name: StringName) -> bool {
        self.ability(&name).is_some_and(|label| self.locomotion.core.start(label))
    }

    /// Stops an ability. One that starts by itself may start again on the next tick.
    #[func]
    pub fn stop_ability(&mut self, name: StringName) {
        if let Some(label) = self.ability(&name) {
            self.locomotion.core.stop(label);
        }
    }

    /// Whether the ability is running: started, and not suspended.
    #[func]
    pub fn is_ability_active(&mut self, name: StringName) -> bool {
        self.locomotion.sync();
        let core = &self.locomotion.core;
        core.rules().named(&name.to_string()).is_some_and(|rule| core.is_running(rule.name))
    }

    /// Sets or clears a label for conditions to read, such as `stunned`. With `seconds`, it goes
    /// off by itself.
    #[func]
    pub fn set_ability_label(
        &mut self,
        label: StringName,
        on: bool,
        #[opt(default = 0.0)] seconds: f32,
    ) {
        let Some(seconds) = self.amount("set_ability_label()", seconds) else { return };
        self.locomotion.sync();
        let label = label.to_string();
        match self.locomotion.core.set_label(&label, on, seconds) {
            Ok(()) => self.locomotion.declare(label),
            Err(problem) => self.error_once(&problem, &format!("set_ability_label(): {problem}.")),
        }
    }

    /// Whether a label or a sensor is on.
    #[func]
    pub fn has_ability_label(&mut self, label: StringName) -> bool {
        self.locomotion.sync();
        let found = self.locomotion.core.find(&label.to_string());
        found.is_some_and(|label| self.ability_labels().has(label))
    }

    /// Says in words why an ability is not running: its input, its condition or a conflict. It is
    /// empty if the ability is running.
    #[func]
    pub fn explain_ability(&mut self, name: StringName) -> GString {
        self.locomotion.sync();
        let (core, name) = (&self.locomotion.core, name.to_string());
        let answer = match core.rules().named(&name) {
            Some(rule) => core.why_not(rule, self.ability_labels()),
            None => self.locomotion.absence(&name),
        };
        GString::from(&answer)
    }
}

impl GravityCharacterBody3D {
    fn ability_labels(&self) -> gravity_core::abilities::Mask {
        self.locomotion.core.labels(&self.motion, &self.settings, &self.locomotion.intent)
    }

    /// Reports a name that is no ability's. A standard one that is switched off is no mistake.
    fn ability(&mut self, name: &StringName) -> Option<Label> {
        self.locomotion.sync();
        let name = name.to_string();
        let found = self.locomotion.core.rules().named(&name).map(|rule| rule.name);
        if found.is_none() && Rules::standard_flag(&name).is_none() {
            let message = self.locomotion.absence(&name);
            self.error_once(&message, &message);
        }
        found
    }
}
