//! `GravityCharacterBody3D`: its properties, and the parts that it is made of.
//!
//! `api` declares what scripts see, and `tick` is what happens in a physics frame.

mod control;
mod debug;
mod driver;
mod floor_flag;
mod hooks;
mod last_move;
mod lifecycle;
mod local_profile;
mod observe;
mod physics;
mod queries;
mod remote_signals;
mod rest;
mod seat;
mod signals;
mod snapshot;
mod sync;
mod teleport;
mod tick;
mod view;

use godot::classes::CharacterBody3D;
use godot::prelude::*;
use gravity_core::math::Pose;
use gravity_core::motion::Motion;
use gravity_core::settings::Settings;

use self::api::GravityMover3D;
pub use self::api::SHADOWING_METHODS;
pub use self::driver::shut_down;
pub use self::lifecycle::show_part_warnings;
use crate::abilities::{AbilitySet, GravityMovementProfile};
use crate::engine_gravity::project_gravity;
use crate::log_once::ObjectLog;
use crate::tracked::Tracked;
use crate::zones::ZoneTracker;

type Body = GravityCharacterBody3D;

/// The work in hand cannot go on: the body has no shape or no world, or a script has freed it.
struct Aborted;

/// Follows every call into a script. Returns the body, unless the script has freed it.
fn alive(this: &mut Gd<Body>) -> Result<&mut Gd<Body>, Aborted> {
    crate::pass::forget_readings();
    if this.is_instance_valid() { Ok(this) } else { Err(Aborted) }
}

/// Runs a `$step` that may call a script, with the guard `$body` of `$this` dropped meanwhile. Most
/// ticks have no such step, and keep the body bound.
macro_rules! unbound {
    ($this:ident, $body:ident, $step:expr) => {{
        drop($body);
        let result = $step?;
        $body = $this.bind_mut();
        result
    }};
}
use unbound;

/// A character that walks under any gravity: round planets, up walls and across ceilings.
///
/// Give it a CollisionShape3D, then drive it in one of three ways: add a GravityPlayerInput; set
/// `move_intent` and call `request_jump()`; or set `velocity` and call
/// `gravity_mover.move_and_slide()`, as for any CharacterBody3D.
#[derive(GodotClass)]
#[class(tool, init, base = CharacterBody3D)]
pub struct GravityCharacterBody3D {
    /// Speeds, jumps and abilities: click it to open them. With none, the body uses the defaults.
    #[export]
    #[var(get, set)]
    movement_profile: PhantomVar<Option<Gd<GravityMovementProfile>>>,

    /// Turns the body to follow gravity. Switching it off stands the body up along world +Y, and
    /// from then on its tilt and `up_direction` are the script's.
    #[export_group(name = "Alignment")]
    #[export]
    #[var(set)]
    #[init(val = true)]
    alignment_enabled: bool,
    /// Takes its up and its pull from the GravityZone3Ds that it is in.
    #[export]
    #[init(val = true)]
    align_to_zones: bool,
    /// Outside zones, treats whatever is underfoot as the floor: it walks up walls and round edges.
    #[export]
    align_to_surface: bool,
    /// When nothing else gives an up, follows the project's gravity. When off, the body keeps the up
    /// that it had. Either way it obeys a plain Area3D's gravity, and a change to the world's.
    #[export]
    align_to_engine_gravity: bool,
    /// Gravity pulls against the up that the body turns to. When off, only the body turns, and
    /// `gravity_up` is the script's to set.
    #[export]
    #[init(val = true)]
    align_gravity_direction: bool,
    /// The time in which the body closes about two thirds of a sudden change of up. 0 turns it at
    /// once. Walking round a planet is never smoothed.
    #[export(range = (0.0, 2.0, 0.01, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = 0.2)]
    align_smoothing: f32,
    /// The body's axis that it turns about when up is reversed. Forward keeps the heading, also in
    /// a flip that is up to 15° short.
    #[export(enum = (Right, Forward))]
    #[var(set)]
    align_flip_axis: i32,
    /// The up that the body takes when it leaves its last zone. Zero keeps the up that it had.
    #[export]
    #[var(set)]
    stop_direction: Vector3,

    /// As `align_smoothing`, for turns from floor to wall.
    #[export_group(name = "Surface", prefix = "surface_")]
    #[export(range = (0.0, 2.0, 0.01, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = 0.1)]
    surface_smoothing: f32,
    /// The layers that can be walked up. Colliders on other layers block the body and never turn it.
    #[export(flags_3d_physics)]
    #[init(val = u32::MAX)]
    surface_mask: u32,
    /// How far away a surface still turns the body in the air. 0 is five times the body's height.
    #[export(range = (0.0, 20.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    surface_reach: f32,
    /// Slower than this, the body lets go of a wall or a ceiling, and falls by the gravity that it would
    /// otherwise have. At 0 it holds on at any speed.
    #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m/s"))]
    #[var(set)]
    surface_min_speed: f32,
    /// The sharpest edge that the body walks round. It runs off a sharper outer edge, and a sharper
    /// inner corner blocks it. Below 180°, surfaces do not turn it in the air until it touches one.
    #[export(range = (0.0, 180.0, 0.1, radians_as_degrees))]
    #[var(set)]
    #[init(val = std::f32::consts::PI)]
    surface_max_turn: f32,

    /// Multiplies the pull on this body. At 0 it floats.
    #[export_group(name = "Gravity", prefix = "gravity_")]
    #[export(range = (0.0, 8.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    gravity_scale: f32,
    /// The pull outside every zone: the last zone's, the project's default, or none.
    #[export(enum = (Keep, Default, None))]
    #[var(set)]
    gravity_outside_zones: i32,

    /// The steepest floor on which the body stands still. On a steeper one it slips, unless it is
    /// walking uphill. Slopes steeper than `floor_max_angle` never hold it.
    #[export_group(name = "Floor", prefix = "floor_")]
    #[export(range = (0.0, 90.0, 0.1, radians_as_degrees))]
    #[var(set)]
    #[init(val = std::f32::consts::FRAC_PI_4)]
    floor_slide_angle: f32,
    /// The highest step that the body walks up. 0 turns stepping off.
    #[export(range = (0.0, 1.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 0.35)]
    floor_step_height: f32,
    /// How deep the top of a step has to be. A narrower ledge is a wall.
    #[export(range = (0.0, 1.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 0.15)]
    floor_step_min_width: f32,
    /// Steps onto low rigid bodies. When off, the body pushes them instead.
    #[export]
    #[init(val = true)]
    floor_step_on_rigid_bodies: bool,
    /// Reads `floor_step_height` and `floor_snap_length` as shares of the body's height, and
    /// `floor_step_min_width` as a share of its width, in place of metres.
    #[export]
    floor_relative_lengths: bool,
    /// At this speed or more, the body flies off a crest or the end of a ramp in place of being snapped
    /// down. At 0 it never does.
    #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m/s"))]
    #[var(set)]
    floor_launch_speed: f32,

    /// Pushes the rigid bodies that it walks into, and weighs on those that it stands on.
    #[export_group(name = "Pushing", prefix = "push_")]
    #[export]
    #[var(set)]
    #[init(val = true)]
    push_rigid_bodies: bool,
    /// The character's mass, for pushing and for its weight.
    #[export(range = (0.0, 500.0, 0.1, or_greater, suffix = "kg"))]
    #[var(set)]
    #[init(val = 80.0)]
    push_mass: f32,
    /// The greatest force that it pushes with. A crate whose friction is greater stays put.
    #[export(range = (0.0, 5000.0, 1.0, or_greater, suffix = "N"))]
    #[var(set)]
    #[init(val = 800.0)]
    push_max_force: f32,

    /// Whether the body moves itself in each physics frame, or waits for `simulate_tick()` or
    /// `gravity_mover.move_and_slide()`. The first call of either makes it manual.
    #[export_group(name = "Movement")]
    #[export(enum = (Physics, Manual))]
    #[var(set)]
    process_callback: i32,
    /// While another peer moves this body, it sends `jumped`, `left_floor` and `landed` here too,
    /// for sounds and dust. They are worked out from the updates that it gets, so `landed` has the
    /// speed and the height of the last one in the air.
    #[export]
    signals_when_remote: bool,

    /// While the game runs, draws the body's up (white), gravity's up (green), each zone's pull
    /// (orange), the surface sweep (cyan) and contacts, and names the active abilities.
    #[export_group(name = "Debug", prefix = "debug_")]
    #[export]
    #[var(set)]
    debug_draw: bool,
    /// For the Remote tab of a running game: each ability, with "active" or why it is not, and the
    /// labels that are on. The wording is for people to read, and may change.
    #[var(get, no_set, usage_flags = [EDITOR, READ_ONLY])]
    debug_abilities: PhantomVar<VarDictionary>,

    /// The way to go, in world space, of length up to 1. It is kept until it is set again.
    #[var(get, set)]
    move_intent: PhantomVar<Vector3>,
    /// The way to look, in world space, or zero. It is kept until it is set again.
    #[var(get, set)]
    look_intent: PhantomVar<Vector3>,
    /// `velocity` in the body's own axes: Y is along its up, and -Z is forward.
    #[var(get, set)]
    local_velocity: PhantomVar<Vector3>,
    /// What gravity pulls against. Floors, steps and jumps are measured along it.
    #[var(get, set)]
    gravity_up: PhantomVar<Vector3>,
    /// What the body is doing, for animation: `idle`, `running`, `jumping`, `freefall` and so on.
    #[var(get, no_set)]
    movement_state: PhantomVar<StringName>,
    /// All that one tick leaves for the next, for rollback and saved games. Setting it puts the body
    /// back exactly, and sends no signal. `move_intent`, `look_intent` and settings are not in it.
    #[var(get, set)]
    movement_snapshot: PhantomVar<PackedByteArray>,
    /// The body's own `move_and_slide()`, `is_on_floor()`, `get_gravity()` and the like. Call them
    /// here: on the body itself, Godot may run CharacterBody3D's, which know nothing of zones or steps.
    #[var(get, no_set)]
    gravity_mover: PhantomVar<Option<Gd<GravityMover3D>>>,

    /// The properties, inherited ones too, as they were when the tick began.
    settings: Settings,
    /// `motion` and `abilities` hold all that one tick leaves for the next.
    #[init(val = Tracked::new(Motion::new(Pose::default(), project_gravity().length())))]
    motion: Tracked<Motion>,
    abilities: AbilitySet,
    zones: ZoneTracker,
    physics: physics::Physics,
    seating: seat::Seating,
    hooks: hooks::ScriptHooks,
    node_sync: sync::NodeSync,
    floor_flag: floor_flag::FloorFlag,
    control: control::Control,
    /// There is one while the body's ticks would change nothing.
    rest: Option<rest::Rest>,
    remote_signals: remote_signals::RemoteSignals,
    last_move: last_move::LastMove,
    sent: signals::SentSignals,
    life: lifecycle::Lifecycle,
    log: ObjectLog,
    mover: std::cell::OnceCell<Gd<GravityMover3D>>,
    base: Base<CharacterBody3D>,
}

// After the struct, since it uses a macro that the struct's derive defines.
mod api;
