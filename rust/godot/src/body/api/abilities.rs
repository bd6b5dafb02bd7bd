//! The body's methods that drive it and its abilities.

use glam::Vec2;
use godot::prelude::*;
use gravity_core::abilities::{from_view, inherited_velocity, steering_up};
use gravity_core::forces::Forces;
use gravity_core::math::Displacement;

use crate::abilities::{Action, GravityAbility};
use crate::body::queries;
use crate::body::{GravityCharacterBody3D, tick};
use crate::convert::{ToCore, ToEngine};
use crate::log_once::ObjectLog;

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
            return self.log.error("set_move_input", message);
        }
        self.adopt();
        self.control.note_steered();
        let (stick, view) =
            (Vec2::new(input.x, input.y).clamp_length_max(1.0), self.near_view(view).core());
        self.abilities.intent.movement = if self.settings.floats(self.motion.pull) {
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
        self.control.note_launch();
        self.abilities.request_jump();
    }

    /// Says whether an ability's action is held: `jump`, `sprint`, `crouch` or one of your own. It
    /// is kept until it is set again, and a press and release between two ticks still counts.
    #[func]
    pub fn set_ability_action(&mut self, action: StringName, held: bool) {
        self.abilities.set_action(&action.to_string(), held, &self.log);
    }

    /// Every action that the body's abilities listen to, in button order. Each entry has `action`,
    /// `input_mode`, `button_icon` and `button_order`.
    #[func]
    pub fn get_ability_actions(&mut self) -> Array<VarDictionary> {
        let entry = |action: Action| {
            vdict! {
                "action" => &action.name,
                "input_mode" => action.input_mode as i32,
                "button_icon" => &action.icon.to_variant(),
                "button_order" => action.order,
            }
        };
        self.abilities.actions().into_iter().map(entry).collect()
    }

    /// Throws the body at `velocity`, as a spring or a blow does. It leaves the floor, and letting
    /// go of jump does not cut it short. For `control_lock_time` seconds nothing steers or brakes it.
    #[func]
    pub fn apply_launch(
        &mut self,
        velocity: Vector3,
        #[opt(default = 0.0)] control_lock_time: f32,
    ) {
        let Some(velocity) = self.log.finite("apply_launch()", velocity) else { return };
        let lock = self.log.non_negative("control_lock_time", control_lock_time).unwrap_or(0.0);
        let change = velocity - self.base().get_velocity().core();
        self.base_mut().set_velocity(velocity.engine());
        self.motion.forces.velocity = glam::Vec3::ZERO;
        self.control.note_launch();
        self.abilities.launch(change, lock);
    }

    /// Gives this body an ability. The profile, and other bodies, are not changed.
    #[func(gd_self)]
    pub fn add_ability(mut this: Gd<Self>, ability: Option<Gd<GravityAbility>>) {
        let added = {
            let Self { abilities, log, .. } = &mut *this.bind_mut();
            abilities.add(ability, log)
        };
        if added {
            tick::set_up_abilities(&mut this);
        }
    }

    /// Stops an ability and takes it from this body, whether it was added, is the profile's, or is
    /// a standard one.
    #[func(gd_self)]
    pub fn remove_ability(mut this: Gd<Self>, name: StringName) {
        {
            let Self { abilities, log, .. } = &mut *this.bind_mut();
            abilities.remove(&name, log);
        }
        tick::set_up_abilities(&mut this);
    }

    /// Starts an ability whatever its action and `starts_when` say, unless it conflicts with one
    /// that is running. Returns whether it is running now. It acts from the next tick.
    #[func]
    pub fn start_ability(&mut self, name: StringName) -> bool {
        self.abilities.start(&name, &self.log)
    }

    /// Stops an ability. One that starts by itself may start again on the next tick.
    #[func]
    pub fn stop_ability(&mut self, name: StringName) {
        self.abilities.stop(&name, &self.log);
    }

    /// Whether the ability is running: started, and not suspended.
    #[func]
    pub fn is_ability_active(&mut self, name: StringName) -> bool {
        self.abilities.is_active(&name.to_string())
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
        if let Some(seconds) = self.log.non_negative("set_ability_label()", seconds) {
            self.abilities.set_label(label.to_string(), on, seconds, &self.log);
        }
    }

    /// Whether a label or a sensor is on.
    #[func]
    pub fn has_ability_label(&mut self, label: StringName) -> bool {
        self.abilities.has_label(&label.to_string(), &self.motion, &self.settings)
    }

    /// Says in words why an ability is not running: its input, its condition or a conflict. It is
    /// empty if the ability is running.
    #[func]
    pub fn explain_ability(&mut self, name: StringName) -> GString {
        GString::from(&self.abilities.explain(&name.to_string(), &self.motion, &self.settings))
    }
}

impl GravityCharacterBody3D {
    pub fn inherited_velocity(&self) -> Vector3 {
        inherited_velocity(&self.motion).engine()
    }

    /// The body is to be held on its way there, so forces lose their hold on it.
    pub fn velocity_to(&mut self, position: Vector3, delta: f32) -> Option<Vector3> {
        let way = self.log.finite("get_velocity_to()", position)? - self.node().pose().origin;
        self.motion.forces = Forces::NONE;
        let velocity = way / delta + self.motion.frames.platform_drift;
        velocity.is_finite().then(|| velocity.engine())
    }

    /// How far the body's frame is ahead of where the engine's queries see it, in this tick.
    pub fn query_lag(&self) -> Option<Displacement> {
        self.last_move.ride().lag
    }

    pub fn cast_ray(this: &mut Gd<Self>, from: Vector3, to: Vector3) -> Option<VarDictionary> {
        let finite = |point| this.bind().log.finite("intersect_ray()", point);
        let (from, to) = (finite(from)?, finite(to)?);
        if from == to {
            return None;
        }
        let hit = queries::cast_ray(this, from, to).ok()??;
        let node = this.bind_mut().physics.node_of(hit.collider);
        let mut found = VarDictionary::new();
        found.set("position", hit.point.engine());
        found.set("normal", hit.normal.engine());
        found.set("collider", &node.to_variant());
        Some(found)
    }

    pub fn log(&self) -> &ObjectLog {
        &self.log
    }

    pub fn is_action_held(&mut self, action: &StringName) -> bool {
        self.abilities.is_action_held(&action.to_string(), &self.log)
    }
}
