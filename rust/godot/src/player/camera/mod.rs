//! `GravityCamera3D`: its properties. It follows its target in `follow.rs`, is placed in
//! `place.rs`, and is steered in `look.rs`.

mod close_up;
mod culling;
mod fade;
mod follow;
mod level;
mod look;
mod place;
mod portals;
mod preview;
mod state;
mod target_shape;
mod zone;

use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::notify::Node3DNotification;
use godot::classes::{Camera3D, ICamera3D};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

use self::look::Look;
use self::preview::Preview;
use self::state::FollowState;
pub use self::zone::shut_down;
use super::input::relay;
use super::{AFTER_BODIES, body_above, check_main_thread, process_at};
use crate::engine::in_editor;
use crate::log_once::ObjectLog;
use crate::space::has_physics_thread;
use crate::weak::WeakGd;

/// In metres: past the far plane of any view, and small enough that no product of lengths overflows.
const MAX_LENGTH: f32 = 1e6;
/// In radians. A greater angle has no precision left.
const ANY_ANGLE: std::ops::RangeInclusive<f32> = -1e6..=1e6;

const DEFAULT_PITCH: f32 = -20f32.to_radians();

const NO_TARGET: &str =
    "It has nothing to follow. Set its Target, or make it a child of a GravityCharacterBody3D.";
const OWN_TARGET: &str =
    "Its Target is the camera itself, or moves with it. Set Target to the character.";

/// A third-person or first-person camera that orbits a character about the character's own up.
///
/// It sees a wall coming, and ducks, slides or eases in. It turns to a new up in its own time,
/// follows through portals, and is smooth at any frame rate. While it is current it reads the
/// mouse, the right stick and the touch screen. It sets its own transform, so use `distance`, `yaw`
/// and `pitch` to place it. The editor's preview follows those.
#[derive(GodotClass)]
#[class(tool, init, base = Camera3D)]
pub struct GravityCamera3D {
    /// What to follow. With none, it is the GravityCharacterBody3D that the camera is under. Any
    /// other Node3D is orbited about its origin and its +Y.
    #[export]
    #[var(set)]
    target: WeakGd<Node3D>,
    /// How far behind the character the camera is, when nothing is in the way. At 0 it is a
    /// first-person view, and the body faces where it looks.
    #[export(range = (0.0, 20.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 5.0)]
    distance: f32,
    /// The view's turn to the left, about up. At 0 it starts behind the character.
    #[export(range = (-180.0, 180.0, 0.1, radians_as_degrees))]
    #[var(set)]
    yaw: f32,
    /// How far the view looks up. A negative angle looks down on the character. It stops at 80°.
    #[export(range = (-80.0, 80.0, 0.1, radians_as_degrees))]
    #[var(set)]
    #[init(val = DEFAULT_PITCH)]
    pitch: f32,
    /// Keeps the character upright on the screen. When off, the world's +Y stays up. The view
    /// turns smoothly when this is switched.
    #[export]
    #[init(val = true)]
    follow_up: bool,
    /// The time by which the view follows a sudden change of up, so that the character's flip is
    /// seen. It turns at under 270° a second. A walk round a planet has no lag, and nor has first
    /// person. At 0 the view turns with the character, however fast.
    #[export(range = (0.0, 1.0, 0.01, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = 0.3)]
    up_smoothing: f32,
    /// The time by which the camera trails the character. A ship or a platform that carries the
    /// character does not leave it behind.
    #[export(range = (0.0, 1.0, 0.01, or_greater, suffix = "s"))]
    #[var(set)]
    follow_smoothing: f32,
    /// How quickly the view swings behind a running character, while the player is not looking
    /// about. At 1, a run across the screen turns it by 57° a second. A run toward the camera does
    /// not turn it.
    #[export(range = (0.0, 5.0, 0.01, or_greater, suffix = "/s"))]
    #[var(set)]
    follow_heading: f32,
    /// The view turns to keep this node on the screen together with the character. Set it to null to
    /// end the lock.
    #[export]
    #[var(set)]
    lock_target: WeakGd<Node3D>,

    /// The height of the point that the camera orbits, and of the eyes in first person, as a share
    /// of the body's height. It comes down when the body crouches.
    #[export_group(name = "Framing")]
    #[export(range = (0.0, 1.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 0.85)]
    pivot_height: f32,
    /// Moves the view to the right and up, to look over a shoulder. It fades out in first person.
    #[export]
    #[var(set, hint = NONE, hint_string = "suffix:m")]
    shoulder_offset: Vector2,
    /// The time over which the view eases up or down a step. 0 follows the collider exactly.
    #[export(range = (0.0, 0.5, 0.01, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = 0.12)]
    step_smoothing: f32,
    /// A teleport puts the camera behind the character. When off, the view keeps its angle to the
    /// character, as it always does for `teleport_through()`.
    #[export]
    #[init(val = true)]
    recenter_on_teleport: bool,
    /// The parts of the character that are nearer to the camera than this fade, so that the player can
    /// see past them. At 0 the character is hidden instead, once the camera is inside it.
    #[export(range = (0.0, 5.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 1.2)]
    fade_distance: f32,
    /// In first person, the character's meshes are moved to this render layer, which this camera then
    /// skips. Give each split-screen camera its own. 0 never hides them.
    #[export(range = (0.0, 20.0, 1.0))]
    #[init(val = 20)]
    first_person_layer: i32,

    /// The layers that the camera stays out of. It passes through characters and carried things on any
    /// layer, and lets posts and crates pass in front of the character.
    #[export_group(name = "Collision", prefix = "collision_")]
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    collision_mask: u32,
    /// How far the camera keeps from walls. It is never more than the character's own radius.
    #[export(range = (0.01, 1.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 0.2)]
    collision_radius: f32,

    /// Lets the player orbit and zoom. When off, the camera never ducks, so its angle is fixed. The
    /// mouse orbits while it is captured or its right button is held. With a GravityPlayerInput on
    /// the target, only that player's device is read.
    #[export_group(name = "Look", prefix = "look_")]
    #[export]
    #[init(val = true)]
    look_enabled: bool,
    /// The turn for each pixel that the mouse moves.
    #[export(range = (0.01, 1.0, 0.001, or_greater, radians_as_degrees))]
    #[var(set)]
    #[init(val = 0.15f32.to_radians())]
    look_mouse_sensitivity: f32,
    /// The turn in a second with the stick all the way over.
    #[export(range = (10.0, 720.0, 1.0, or_greater, radians_as_degrees))]
    #[var(set)]
    #[init(val = 180f32.to_radians())]
    look_stick_speed: f32,
    /// The turn for a finger dragged as far as the screen is high.
    #[export(range = (10.0, 720.0, 1.0, or_greater, radians_as_degrees))]
    #[var(set)]
    #[init(val = 180f32.to_radians())]
    look_touch_sensitivity: f32,
    /// Swaps left and right.
    #[export]
    look_invert_x: bool,
    /// Swaps up and down.
    #[export]
    look_invert_y: bool,

    /// The nearest that the player can zoom. At 0 they can zoom into first person.
    #[export_group(name = "Zoom", prefix = "zoom_")]
    #[export(range = (0.0, 20.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    zoom_min: f32,
    /// The farthest that the player can zoom.
    #[export(range = (0.0, 50.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 15.0)]
    zoom_max: f32,

    /// If the Input Map lacks it: the right stick.
    #[export_group(name = "Actions", prefix = "action_")]
    #[export]
    #[init(val = "look_left".into())]
    action_left: StringName,
    /// If the Input Map lacks it: the right stick.
    #[export]
    #[init(val = "look_right".into())]
    action_right: StringName,
    /// If the Input Map lacks it: the right stick.
    #[export]
    #[init(val = "look_up".into())]
    action_up: StringName,
    /// If the Input Map lacks it: the right stick.
    #[export]
    #[init(val = "look_down".into())]
    action_down: StringName,
    /// If the Input Map lacks it: the = key, or up on the D-pad. The wheel and a pinch always zoom.
    #[export]
    #[init(val = "zoom_in".into())]
    action_zoom_in: StringName,
    /// If the Input Map lacks it: the - key, or down on the D-pad.
    #[export]
    #[init(val = "zoom_out".into())]
    action_zoom_out: StringName,
    /// Swings the view behind the character. If the Input Map lacks it: V, the middle mouse button,
    /// or a click of the right stick.
    #[export]
    #[init(val = "look_recenter".into())]
    action_recenter: StringName,

    /// `None` while it has no target.
    follow: Option<FollowState>,
    look: Look,
    /// The last value that `pitch` was set to. The key that recentres goes back to it.
    #[init(val = DEFAULT_PITCH)]
    rest_pitch: f32,
    preview: Preview,
    #[init(val = ObjectLog::of(base.to_init_gd().instance_id()))]
    log: ObjectLog,
    base: Base<Camera3D>,
}

// It needs a macro that the class above defines.
mod methods;

#[godot_api]
impl ICamera3D for GravityCamera3D {
    fn on_notification(&mut self, what: Node3DNotification) {
        if in_editor() {
            return self.on_editor_notification(what);
        }
        match what {
            Node3DNotification::POST_ENTER_TREE => {
                self.look = Look::new(&self.to_gd());
                // It interpolates between ticks by itself, so neither its parent nor Godot may move it.
                let mut camera = self.base_mut();
                camera.set_as_top_level(true);
                camera.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
                process_at(&mut camera, AFTER_BODIES);
                relay::attach(&mut camera, |node, event| {
                    if let Ok(mut camera) = node.try_cast::<Self>() {
                        camera.bind_mut().handle_event(event);
                    }
                });
            }
            Node3DNotification::PHYSICS_PROCESS if check_main_thread(&self.log) => self.tick(),
            Node3DNotification::PROCESS if check_main_thread(&self.log) => {
                let delta = self.base().get_process_delta_time() as f32;
                self.read_look(delta);
                // Physics on its own thread answers only in ticks, so the camera's time passes in those.
                self.update_transform(if has_physics_thread() { 0.0 } else { delta });
            }
            Node3DNotification::RESET_PHYSICS_INTERPOLATION => self.reset_interpolation(),
            Node3DNotification::UNPAUSED => self.look.clear(),
            Node3DNotification::EXIT_TREE => {
                self.stop_following();
                self.look = Look::default();
            }
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        if in_editor() && preview::PLACING.iter().any(|name| property.property_name == *name) {
            property.usage |= PropertyUsageFlags::READ_ONLY;
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.find_target().err().map(GString::from).into_iter().collect()
    }
}

impl GravityCamera3D {
    /// What to follow, or what is wrong.
    fn find_target(&self) -> Result<Gd<Node3D>, &'static str> {
        let camera = self.base();
        let target = self.target.get().or_else(|| Some(body_above(&camera)?.upcast()));
        let target = target.ok_or(NO_TARGET)?;
        if target.instance_id() == camera.instance_id() || camera.is_ancestor_of(&target) {
            return Err(OWN_TARGET);
        }
        Ok(target)
    }
}
