//! `GravityMovementProfile`.

use godot::prelude::*;
use gravity_core::abilities::{FaceMode, Profile};

use super::ability::GravityAbility;
use super::edits::{Abilities, Edits, RuleCollection, RuleValue, TuningValue};
use super::turns::between_turns;
use crate::log_once::LogOnce;

/// The speeds, jumps and abilities of a GravityCharacterBody3D.
///
/// Many bodies can share one profile. A change acts on their next tick.
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct GravityMovementProfile {
    /// The speed along the floor with the stick fully over.
    #[export_group(name = "Walking")]
    #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "m/s"))]
    #[init(val = TuningValue(Profile::DEFAULT.walk_speed))]
    walk_speed: TuningValue<f32>,
    /// How quickly it gains speed and changes direction on the floor.
    #[export(range = (0.0, 200.0, 0.1, or_greater, suffix = "m/s²"))]
    #[init(val = TuningValue(Profile::DEFAULT.acceleration))]
    acceleration: TuningValue<f32>,
    /// How quickly it slows on the floor. A low value feels like ice.
    #[export(range = (0.0, 200.0, 0.1, or_greater, suffix = "m/s²"))]
    #[init(val = TuningValue(Profile::DEFAULT.deceleration))]
    deceleration: TuningValue<f32>,
    /// The share of gravity along the floor that speeds or slows a run. At 1 the body gains speed
    /// downhill as a sledge does, past `walk_speed`. At 0 slopes make no difference.
    #[export(range = (0.0, 2.0, 0.01, or_greater))]
    #[init(val = TuningValue(Profile::DEFAULT.slope_acceleration))]
    slope_acceleration: TuningValue<f32>,
    /// Which way the body turns to face: where it is steered, along `look_intent`, or neither.
    #[export(enum = (Movement, Look, None))]
    face_mode: TuningValue<i32>,
    /// How fast it turns to face that way.
    #[export(range = (0.0, 2160.0, 1.0, or_greater, radians_as_degrees, suffix = "°/s"))]
    #[init(val = TuningValue(Profile::DEFAULT.turn_speed))]
    turn_speed: TuningValue<f32>,
    /// How strongly it can be steered in the air or in zero gravity.
    #[export_group(name = "Air")]
    #[export(range = (0.0, 200.0, 0.1, or_greater, suffix = "m/s²"))]
    #[init(val = TuningValue(Profile::DEFAULT.air_acceleration))]
    air_acceleration: TuningValue<f32>,
    /// How quickly it slows in the air when it is not steered. At 0 it keeps its momentum.
    #[export(range = (0.0, 200.0, 0.1, or_greater, suffix = "m/s²"))]
    #[init(val = TuningValue(Profile::DEFAULT.air_deceleration))]
    air_deceleration: TuningValue<f32>,
    /// Gravity speeds a fall up to this and no further.
    #[export(range = (0.0, 200.0, 0.1, or_greater, suffix = "m/s"))]
    #[init(val = TuningValue(Profile::DEFAULT.max_fall_speed))]
    max_fall_speed: TuningValue<f32>,
    /// The speed that steering reaches with no gravity.
    #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "m/s"))]
    #[init(val = TuningValue(Profile::DEFAULT.float_speed))]
    float_speed: TuningValue<f32>,
    /// How quickly it slows with no gravity when it is not steered. At 0 it drifts for ever.
    #[export(range = (0.0, 200.0, 0.1, or_greater, suffix = "m/s²"))]
    #[init(val = TuningValue(Profile::DEFAULT.float_deceleration))]
    float_deceleration: TuningValue<f32>,
    /// How high a full jump goes, whatever the pull.
    #[export_group(name = "Jumping")]
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = TuningValue(Profile::DEFAULT.jump_height))]
    jump_height: TuningValue<f32>,
    /// The least speed of takeoff, so that a jump in weak gravity is not sluggish.
    #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "m/s"))]
    #[init(val = TuningValue(Profile::DEFAULT.min_jump_speed))]
    min_jump_speed: TuningValue<f32>,
    /// The share of its upward speed that a jump keeps when the button is let go early. At 1 every
    /// jump is a full one.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = TuningValue(Profile::DEFAULT.jump_release_factor))]
    jump_release_factor: TuningValue<f32>,
    /// How long after running off an edge a jump still works.
    #[export(range = (0.0, 1.0, 0.01, or_greater, suffix = "s"))]
    #[init(val = TuningValue(Profile::DEFAULT.coyote_time))]
    coyote_time: TuningValue<f32>,
    /// How long before landing a press of jump still counts.
    #[export(range = (0.0, 1.0, 0.01, or_greater, suffix = "s"))]
    #[init(val = TuningValue(Profile::DEFAULT.jump_buffer_time))]
    jump_buffer_time: TuningValue<f32>,
    /// The built-in abilities that the body has. Climbing, swimming and sitting look for Area3Ds in
    /// the groups `gravity_ladder`, `gravity_water` and `gravity_seat`.
    #[export_group(name = "Abilities")]
    #[export]
    #[var(
        set,
        hint = FLAGS,
        hint_string = "Running,Jumping,Freefall,Turning,Sprinting,Crouching,Slipping,Climbing,\
            Swimming,Sitting,Falling Down,Getting Up,Dead"
    )]
    #[init(val = TuningValue(Profile::DEFAULT.standard_abilities))]
    standard_abilities: TuningValue<u32>,
    /// More abilities: your own, or a dash, double jump, glide or wall jump from the Abilities menu
    /// at the top of a body's inspector. Those of equal priority are tried in this order.
    #[export]
    pub(super) abilities: RuleCollection<Abilities>,
    /// Labels that your scripts set with `set_ability_label()`. Listing one here stops the warning
    /// that nothing sets it.
    #[export]
    pub(super) script_labels: RuleValue<PackedStringArray>,
    /// The speed while the action `sprint` is held.
    #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "m/s"))]
    #[init(val = TuningValue(Profile::DEFAULT.sprint_speed))]
    sprint_speed: TuningValue<f32>,
    /// One press starts a sprint, which lasts until the next press or until the body stops.
    #[export]
    #[init(val = TuningValue(Profile::DEFAULT.sprint_toggles))]
    sprint_toggles: TuningValue<bool>,
    /// The speed while crouching.
    #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "m/s"))]
    #[init(val = TuningValue(Profile::DEFAULT.crouch_speed))]
    crouch_speed: TuningValue<f32>,
    /// The crouched shape's height, as a share of the full height.
    #[export(range = (0.1, 1.0, 0.01))]
    #[init(val = TuningValue(Profile::DEFAULT.crouch_height))]
    crouch_height: TuningValue<f32>,
    /// One press of `crouch` crouches, and the next stands up.
    #[export]
    #[init(val = TuningValue(Profile::DEFAULT.crouch_toggles))]
    crouch_toggles: TuningValue<bool>,
    /// The speed on a ladder.
    #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "m/s"))]
    #[init(val = TuningValue(Profile::DEFAULT.climb_speed))]
    climb_speed: TuningValue<f32>,
    /// The speed in water.
    #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "m/s"))]
    #[init(val = TuningValue(Profile::DEFAULT.swim_speed))]
    swim_speed: TuningValue<f32>,
    /// A landing, a crash, or an `apply_launch()` with a control lock that changes the body's speed
    /// by more than this knocks it down. At 0 nothing does.
    #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m/s"))]
    #[init(val = TuningValue(Profile::DEFAULT.knockdown_speed))]
    knockdown_speed: TuningValue<f32>,
    /// The least time that a fallen body stays down.
    #[export(range = (0.0, 5.0, 0.01, or_greater, suffix = "s"))]
    #[init(val = TuningValue(Profile::DEFAULT.knockdown_time))]
    knockdown_time: TuningValue<f32>,
    /// How long getting up takes.
    #[export(range = (0.0, 5.0, 0.01, or_greater, suffix = "s"))]
    #[init(val = TuningValue(Profile::DEFAULT.get_up_time))]
    get_up_time: TuningValue<f32>,

    log_once: LogOnce,
    base: Base<Resource>,
}

#[godot_api]
impl GravityMovementProfile {
    /// The body faces the way that it is steered.
    #[constant]
    const FACE_MOVEMENT: i32 = 0;
    /// The body faces along `look_intent`, and strafes.
    #[constant]
    const FACE_LOOK: i32 = 1;
    /// The body's facing is left to scripts.
    #[constant]
    const FACE_NONE: i32 = 2;
    /// Walks and stops on the floor.
    #[constant]
    const ABILITY_RUNNING: i32 = 1;
    /// Jumps, on the action `jump` or `request_jump()`.
    #[constant]
    const ABILITY_JUMPING: i32 = 2;
    /// Steers in the air and in zero gravity.
    #[constant]
    const ABILITY_FREEFALL: i32 = 4;
    /// Turns as `face_mode` says.
    #[constant]
    const ABILITY_TURNING: i32 = 8;
    /// Runs faster, on the action `sprint`.
    #[constant]
    const ABILITY_SPRINTING: i32 = 16;
    /// Shrinks and slows, on the action `crouch`.
    #[constant]
    const ABILITY_CROUCHING: i32 = 32;
    /// Slips on floors steeper than `floor_slide_angle`.
    #[constant]
    const ABILITY_SLIPPING: i32 = 64;
    /// Climbs in an Area3D of the group `gravity_ladder`.
    #[constant]
    const ABILITY_CLIMBING: i32 = 128;
    /// Swims in an Area3D of the group `gravity_water`.
    #[constant]
    const ABILITY_SWIMMING: i32 = 256;
    /// Sits at an Area3D of the group `gravity_seat`.
    #[constant]
    const ABILITY_SITTING: i32 = 512;
    /// Is helpless after a hard knock, or when a script starts it.
    #[constant]
    const ABILITY_FALLING_DOWN: i32 = 1024;
    /// Ends `falling_down`.
    #[constant]
    const ABILITY_GETTING_UP: i32 = 2048;
    /// Is helpless from `start_ability(&"dead")` until it is stopped.
    #[constant]
    const ABILITY_DEAD: i32 = 4096;

    #[func]
    fn set_standard_abilities(&mut self, flags: u32) {
        self.standard_abilities.0 = flags;
        Edits::note_tuning();
        let mut resource = self.base_mut();
        between_turns(|| {
            resource.notify_property_list_changed();
            resource.emit_changed();
        });
    }
}

impl GravityMovementProfile {
    /// Whether the property has any effect. The tuning of an ability that is switched off has none.
    pub fn uses(&self, property: &str) -> bool {
        let user = match property.split('_').next().unwrap_or_default() {
            "face" | "turn" => Self::ABILITY_TURNING,
            "sprint" => Self::ABILITY_SPRINTING,
            "crouch" => Self::ABILITY_CROUCHING,
            "climb" => Self::ABILITY_CLIMBING,
            "swim" => Self::ABILITY_SWIMMING,
            "knockdown" => Self::ABILITY_FALLING_DOWN,
            "get" => Self::ABILITY_GETTING_UP,
            _ if ["jump_height", "min_jump_speed", "jump_release_factor"].contains(&property) => {
                Self::ABILITY_JUMPING
            }
            _ => return true,
        };
        *self.standard_abilities & user as u32 != 0
    }

    /// `abilities`, without its empty entries.
    pub fn listed(&self) -> Vec<Gd<GravityAbility>> {
        self.abilities.0.iter_shared().flatten().collect()
    }

    /// `duplicate()` hands a copy the original's own array of abilities.
    pub fn unshare_abilities(&mut self) {
        self.abilities.0 = self.abilities.0.duplicate_shallow();
        Edits::note_rules();
    }
}

const FACE_MODES: [FaceMode; 3] = [FaceMode::Movement, FaceMode::Look, FaceMode::None];

macro_rules! copies {
    ($($field:ident)*) => {
        impl GravityMovementProfile {
            /// The values, each brought into its range. One that was out of it is reported once.
            pub fn values(&self) -> Profile {
                let face_mode = FACE_MODES.get(*self.face_mode as usize).copied();
                let mut values = Profile {
                    face_mode: face_mode.unwrap_or(FaceMode::Movement),
                    $($field: *self.$field),*
                };
                let mut faults = values.repair();
                if face_mode.is_none() {
                    faults.push("face_mode is unknown; use one of the FACE_ constants.".into());
                }
                for fault in faults {
                    let property = fault.split(' ').next().unwrap_or_default();
                    self.log_once.error(&self.to_gd().upcast(), property, &fault);
                }
                values
            }

            pub fn set_values(&mut self, values: &Profile) {
                self.face_mode.0 = values.face_mode as i32;
                $(self.$field.0 = values.$field;)*
                Edits::note_tuning();
            }
        }
    };
}

copies! {
    walk_speed acceleration deceleration slope_acceleration turn_speed air_acceleration
    air_deceleration max_fall_speed float_speed float_deceleration jump_height min_jump_speed
    jump_release_factor coyote_time jump_buffer_time standard_abilities sprint_speed sprint_toggles
    crouch_speed crouch_height crouch_toggles climb_speed swim_speed knockdown_speed knockdown_time
    get_up_time
}
