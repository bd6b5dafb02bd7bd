//! The body's signals, constants and property accessors, which gdext wants in one block.

use godot::prelude::*;

use super::GravityContact3D;
// The glob brings in the hidden items that the class derive makes for this block.
use crate::body::*;
use crate::convert::{ToCore, ToEngine};
use crate::setting::choices;
use crate::zones::GravityZone3D;

choices!(FlipAxis, OutsideZones, OnLeave, MotionMode);

/// Declares the block, with the given items and a setter for each row of the core's table.
macro_rules! with_setters {
    (impl $class:ident { $($items:tt)* }) => {
        gravity_core::body_settings!(with_setters, $class { $($items)* });
    };
    (
        $class:ident { $($items:tt)* }
        own { $($(#$attribute:tt)* $name:ident: $type:ident = $default:expr $(, $range:expr)?;)* }
        inherited $inherited:tt
    ) => { pastey::paste! {
        #[godot_api]
        impl $class {
            $($items)*
            $(
                #[func]
                pub fn [<set_ $name>](&mut self, value: Property<$type>) {
                    let (name, range) = (stringify!($name), None$(.or(Some($range)))?);
                    if <$type>::accepts(&self.log, name, value, range) {
                        let changed = std::mem::replace(&mut self.$name, value) != value;
                        self.follow_setting(name, changed);
                    }
                }
            )*
        }
    }};
}

impl GravityCharacterBody3D {
    /// Does what cannot wait for the next tick, when a script has set a setting.
    fn follow_setting(&mut self, name: &str, changed: bool) {
        if name == "alignment_enabled" && changed && !self.alignment_enabled {
            self.reset_tilt();
        }
        // The inspector hides other settings while one of these is off.
        if matches!(name, "alignment_enabled" | "push_rigid_bodies") {
            self.base_mut().notify_property_list_changed();
        }
    }
}

with_setters! { impl GravityCharacterBody3D {
    /// A half turn goes about the body's X axis, like a somersault.
    #[constant]
    pub const FLIP_AXIS_RIGHT: i32 = 0;
    /// A half turn goes about the body's Z axis, like a cartwheel.
    #[constant]
    pub const FLIP_AXIS_FORWARD: i32 = 1;
    /// Outside zones, the body keeps the pull of the last one.
    #[constant]
    pub const OUTSIDE_ZONES_KEEP: i32 = 0;
    /// Outside zones, the pull is the project's default gravity.
    #[constant]
    pub const OUTSIDE_ZONES_DEFAULT: i32 = 1;
    /// Outside zones there is no pull, and the body floats.
    #[constant]
    pub const OUTSIDE_ZONES_NONE: i32 = 2;
    /// The body moves itself late in each physics frame.
    #[constant]
    pub const PROCESS_CALLBACK_PHYSICS: i32 = 0;
    /// The body moves only in `simulate_tick()` or `gravity_mover.move_and_slide()`.
    #[constant]
    pub const PROCESS_CALLBACK_MANUAL: i32 = 1;

    /// `movement_state` has changed. Like all the body's signals it is sent when the tick is over,
    /// so a handler may call anything.
    #[signal]
    pub fn movement_state_changed(from: StringName, to: StringName);
    /// The body has jumped.
    #[signal]
    pub fn jumped();
    /// The body is no longer on a floor.
    #[signal]
    pub fn left_floor();
    /// The body has landed. `impact_speed` is in m/s, and `fall_height` is how far it fell, as
    /// `get_fall_height()` gave it: zero or less.
    #[signal]
    pub fn landed(impact_speed: f32, fall_height: f32);
    /// The body has taken a step of this height: negative for a step down.
    #[signal]
    pub fn floor_stepped(height: f32);
    /// The body has begun to touch a collider as a floor, a wall or a ceiling.
    #[signal]
    pub fn contact_made(contact: Gd<GravityContact3D>);
    /// `teleport_to()` or `teleport_through()` was called.
    #[signal]
    pub fn teleported();
    /// `gravity_up` has moved by more than 0.001 since this was last sent.
    #[signal]
    pub fn gravity_up_changed(up: Vector3);
    /// The body has entered a zone.
    #[signal]
    pub fn zone_entered(zone: Option<Gd<GravityZone3D>>);
    /// The body has left a zone, or the zone has gone.
    #[signal]
    pub fn zone_exited(zone: Option<Gd<GravityZone3D>>);
    /// Another zone is the strongest now. `zone` is null outside every zone.
    #[signal]
    pub fn dominant_zone_changed(zone: Option<Gd<GravityZone3D>>);
    /// An ability has started.
    #[signal]
    pub fn ability_started(name: StringName);
    /// An ability has stopped.
    #[signal]
    pub fn ability_stopped(name: StringName);
    /// An ability is paused while another runs.
    #[signal]
    pub fn ability_suspended(name: StringName);
    /// A suspended ability is running again.
    #[signal]
    pub fn ability_resumed(name: StringName);

    #[func]
    pub fn set_process_callback(&mut self, value: i32) {
        self.process_callback =
            self.log.choice("process_callback", value, 2).unwrap_or(self.process_callback);
    }

    #[func]
    pub fn set_debug_draw(&mut self, enabled: bool) {
        if std::mem::replace(&mut self.debug_draw, enabled) != enabled {
            debug::follow_setting(self.base().instance_id());
        }
    }

    #[func]
    pub fn get_debug_abilities(&self) -> VarDictionary {
        // Abilities have no state until the body is in a running game.
        let running = self.life.is_in_world();
        if running {
            self.abilities.report(&self.motion, &self.settings)
        } else {
            vdict! {}
        }
    }

    #[func]
    pub fn get_gravity_mover(&self) -> Option<Gd<GravityMover3D>> {
        Some(Gd::clone(self.mover.get_or_init(|| GravityMover3D::of(self.to_gd()))))
    }

    #[func]
    pub fn get_movement_profile(&self) -> Option<Gd<GravityMovementProfile>> {
        self.abilities.profile()
    }

    #[func]
    pub fn set_movement_profile(&mut self, profile: Option<Gd<GravityMovementProfile>>) {
        let profile = profile.map(|profile| local_profile::adopt(&self.base(), profile));
        self.life.inherited_profile.note_set(&self.node(), profile.as_ref());
        self.abilities.set_profile(profile);
        self.base_mut().update_configuration_warnings();
    }

    #[func]
    pub fn get_move_intent(&self) -> Vector3 {
        self.abilities.intent.movement.engine()
    }

    #[func]
    pub fn set_move_intent(&mut self, intent: Vector3) {
        if let Some(intent) = self.log.finite("move_intent", intent) {
            self.abilities.intent.movement = intent;
            self.control.note_steered();
        }
    }

    #[func]
    pub fn get_look_intent(&self) -> Vector3 {
        self.abilities.intent.look.engine()
    }

    #[func]
    pub fn set_look_intent(&mut self, intent: Vector3) {
        if let Some(intent) = self.log.finite("look_intent", intent) {
            self.abilities.intent.look = intent;
        }
    }

    #[func]
    pub fn get_local_velocity(&self) -> Vector3 {
        (self.node().pose().rotation.conjugate() * self.base().get_velocity().core()).engine()
    }

    #[func]
    pub fn set_local_velocity(&mut self, velocity: Vector3) {
        if let Some(local) = self.log.finite("local_velocity", velocity) {
            let velocity = self.node().pose().rotation * local;
            self.base_mut().set_velocity(velocity.engine());
        }
    }

    #[func]
    pub fn get_gravity_up(&self) -> Vector3 {
        self.current_motion().gravity_up().engine()
    }

    #[func]
    pub fn set_gravity_up(&mut self, up: Vector3) {
        let Some(up) = self.log.direction("gravity_up", up) else { return };
        self.adopt();
        if self.alignment_enabled && !self.align_gravity_direction {
            self.motion.own_gravity_up = Some(up);
        } else {
            self.base_mut().set_up_direction(up.engine());
        }
    }

    #[func]
    pub fn get_movement_state(&self) -> StringName {
        self.abilities.movement_state()
    }

    #[func]
    pub fn get_movement_snapshot(&self) -> PackedByteArray {
        self.snapshot()
    }

    #[func]
    pub fn set_movement_snapshot(&mut self, snapshot: PackedByteArray) {
        self.snapshot_from_bytes(snapshot);
    }
}}
