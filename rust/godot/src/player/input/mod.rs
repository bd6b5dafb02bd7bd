//! `GravityPlayerInput`.

pub mod binding;
mod command;
pub mod device;
mod mouse;
pub mod reader;
pub mod relay;
mod steering;
pub mod typing;
mod warnings;

use godot::classes::notify::NodeNotification;
use godot::classes::{Camera3D, InputEvent};
use godot::global::{Key, MouseButton};
use godot::prelude::*;

use self::binding::{Binding, DefaultBindings};
use self::command::Commands;
use self::device::Device;
use self::mouse::Capture;
use self::reader::ActionReader;
use self::steering::Steering;
use super::camera::GravityCamera3D;
use super::{BEFORE_SCRIPTS, body_above, check_main_thread, process_at};
use crate::body::GravityCharacterBody3D;
use crate::engine::in_editor;
use crate::log_once::ObjectLog;
use crate::weak::WeakGd;

/// A browser gives up the mouse only just after a click or a key, and logs an error at other times.
const IN_BROWSER: bool = cfg!(target_family = "wasm");
const NO_BODY: &str = "It has no body to drive. Make it a child of a GravityCharacterBody3D.";

/// Drives the GravityCharacterBody3D above it from the keyboard, mouse, gamepad or touch controls.
///
/// Movement is relative to the camera. An action that is not in the project's Input Map is read
/// from the usual keys and buttons, and the Input Map is never changed. On a peer without
/// multiplayer authority over this node, it does nothing.
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct GravityPlayerInput {
    /// Switch it off for a menu or a cutscene: the body stops, its camera holds still, and the
    /// mouse is freed.
    #[export]
    #[init(val = true)]
    enabled: bool,
    /// Whose input this is. For split screen, give each player a different one. Gamepads count
    /// from 0 in a script.
    #[export]
    #[var(set, hint = ENUM, hint_string = "All:-1,Keyboard and Mouse:-2,Gamepad 1:0,Gamepad 2:1,Gamepad 3:2,Gamepad 4:3,Gamepad 5:4,Gamepad 6:5,Gamepad 7:6,Gamepad 8:7")]
    #[init(val = Self::DEVICE_ALL)]
    device: i32,
    /// The camera that movement is relative to. With none, it is the GravityCamera3D that shows
    /// this body, or else the viewport's current camera.
    #[export]
    #[var(set)]
    camera: WeakGd<Camera3D>,
    /// Captures the mouse while this body's GravityCamera3D is current. Escape or a pause frees
    /// it, and a click captures it again. In a browser, it waits for the first click or key.
    #[export]
    #[init(val = true)]
    capture_mouse: bool,

    /// If the Input Map lacks it: A, the left arrow or the left stick.
    #[export_group(name = "Actions", prefix = "action_")]
    #[export]
    #[init(val = "move_left".into())]
    action_left: StringName,
    /// If the Input Map lacks it: D, the right arrow or the left stick.
    #[export]
    #[init(val = "move_right".into())]
    action_right: StringName,
    /// If the Input Map lacks it: W, the up arrow or the left stick.
    #[export]
    #[init(val = "move_forward".into())]
    action_forward: StringName,
    /// If the Input Map lacks it: S, the down arrow or the left stick.
    #[export]
    #[init(val = "move_back".into())]
    action_back: StringName,
    /// If the Input Map lacks it: Space, or the gamepad's bottom button.
    #[export]
    #[init(val = "jump".into())]
    action_jump: StringName,
    /// If the Input Map lacks it: Shift, the right trigger, or a click of the left stick.
    #[export]
    #[init(val = "sprint".into())]
    action_sprint: StringName,
    /// If the Input Map lacks it: C, Ctrl, or the gamepad's right button.
    #[export]
    #[init(val = "crouch".into())]
    action_crouch: StringName,

    /// One tick's steering, look and buttons, in a few bytes, for prediction and for replays. On the peer
    /// with authority over this node, reading it gives what the player is doing. Setting it, on any peer,
    /// gives that to the body. A bad one changes nothing, and is logged once.
    #[var(get, set)]
    command: PhantomVar<PackedByteArray>,

    commands: Commands,
    /// The last current GravityCamera3D to have had this body as its target.
    pub(super) follower: WeakGd<GravityCamera3D>,
    reader: Option<ActionReader>,
    capture: Capture,
    steering: Steering,
    /// The body has intent from us, which has to be taken back when we fall silent.
    driving: bool,
    /// The ability actions that were last sent to the body as held.
    held: Vec<StringName>,
    /// Control has just come back. The button that closed the menu is not to jump as well.
    returning: bool,
    /// The ability actions that were down by then, which count once they are pressed again.
    ignored: Vec<StringName>,
    /// The revision of the body's actions when they were last sent.
    revision: Option<u64>,
    #[init(val = ObjectLog::of(base.to_init_gd().instance_id()))]
    log: ObjectLog,
    base: Base<Node>,
}

#[godot_api]
impl GravityPlayerInput {
    /// For `device`: the keyboard, the mouse, the touch screen and every gamepad.
    #[constant]
    const DEVICE_ALL: i32 = -1;
    /// For `device`: the keyboard, the mouse and the touch screen, but no gamepad.
    #[constant]
    const DEVICE_KEYBOARD: i32 = -2;

    /// The input action that is read for an ability's `action`, for touch controls and hints. It is
    /// the same name, except for `jump`, `sprint` and `crouch`, which can be set.
    #[func]
    fn get_input_action(&self, ability_action: StringName) -> StringName {
        self.source(&ability_action).0
    }

    /// Whether the player at this machine is in control: it is enabled, it has multiplayer
    /// authority, and no text box has the keyboard.
    #[func]
    fn is_active(&self) -> bool {
        self.live_device().is_some()
    }

    #[func]
    fn get_command(&self) -> PackedByteArray {
        self.read_command()
    }

    #[func]
    fn set_command(&mut self, bytes: PackedByteArray) {
        self.give_command(bytes.as_slice());
    }

    #[func]
    fn set_device(&mut self, device: i32) {
        if (Self::DEVICE_KEYBOARD..Device::PADS).contains(&device) {
            self.device = device;
        } else {
            let message = format!(
                "There is no device {device}. Use DEVICE_ALL, DEVICE_KEYBOARD or a gamepad's number."
            );
            self.log.error("device", &message);
        }
    }

    #[func]
    fn set_camera(&mut self, camera: Variant) {
        self.camera.assign("camera", &camera, &self.log);
    }
}

#[godot_api]
impl INode for GravityPlayerInput {
    fn on_notification(&mut self, what: NodeNotification) {
        if in_editor() {
            return;
        }
        match what {
            NodeNotification::POST_ENTER_TREE => {
                self.reader = Some(ActionReader::new(&self.to_gd()));
                process_at(&mut self.base_mut(), BEFORE_SCRIPTS);
                relay::attach(&mut self.base_mut(), |node, event| {
                    if let Ok(mut input) = node.try_cast::<Self>() {
                        input.bind_mut().handle_event(&event);
                    }
                });
            }
            NodeNotification::PHYSICS_PROCESS if check_main_thread(&self.log) => self.tick(),
            NodeNotification::PAUSED => {
                self.change_capture(|capture| capture.release(Capture::Pending))
            }
            NodeNotification::DISABLED => self.release_body(),
            NodeNotification::UNPAUSED => self.returning = true,
            NodeNotification::EXIT_TREE => {
                self.release_body();
                self.change_capture(|capture| capture.release(Capture::Pending));
                self.reader = None;
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        body_above(&self.base()).is_none().then(|| NO_BODY.into()).into_iter().collect()
    }
}

impl GravityPlayerInput {
    /// The device to read, unless this node is to be silent.
    pub(super) fn live_device(&self) -> Option<Device> {
        let device = match self.device {
            Self::DEVICE_ALL => Device::All,
            Self::DEVICE_KEYBOARD => Device::Keyboard,
            pad => Device::Pad(pad),
        };
        let node = self.base();
        let live = self.enabled && node.is_inside_tree() && device::is_local(&node);
        (live && !(device.has_keyboard() && typing::is_typing(&node))).then_some(device)
    }

    /// Escape frees the mouse, and a click takes it again.
    fn handle_event(&mut self, event: &Gd<InputEvent>) {
        if !event.is_pressed() || reader::is_emulated(event) {
            return;
        }
        if Binding::Keycode(Key::ESCAPE).matches(event) {
            self.change_capture(|capture| capture.release(Capture::Freed));
        } else if self.asks_for_mouse(event)
            && self.wants_mouse(self.live_device())
            && self.own_camera().is_some()
        {
            self.change_capture(Capture::take);
        }
    }

    fn tick(&mut self) {
        let device = self.live_device();
        if !self.wants_mouse(device) {
            self.change_capture(|capture| capture.release(Capture::Pending));
        } else if self.capture == Capture::Pending && !IN_BROWSER && self.own_camera().is_some() {
            self.change_capture(Capture::take);
        }
        match (body_above(&self.base()), device) {
            (None, _) => self.log.warn("body", NO_BODY),
            (Some(mut body), Some(device)) => {
                if !std::mem::replace(&mut self.driving, true) && warnings::script_takes_over(&body)
                {
                    self.log.warn("script", warnings::SCRIPT_TAKES_OVER);
                }
                self.steer(&mut body, device);
                let pressed = self.press(&mut body, device);
                self.gather(&mut body, &pressed);
            }
            (Some(_), None) => {
                self.release_body();
                self.returning = true;
            }
        }
        self.reader.iter().for_each(ActionReader::clear);
    }

    /// Tells the body of changes only, so that a script may drive an action that nobody touches.
    /// Returns the actions that have just been pressed.
    fn press(&mut self, body: &mut Gd<GravityCharacterBody3D>, device: Device) -> Vec<StringName> {
        let Some(reader) = &self.reader else { return Vec::new() };
        let tells_body = !self.commands.carry_buttons(&body.bind());
        let (actions, revision) = body.bind_mut().actions();
        // New abilities or a loaded save can change which actions the body takes to be held, so
        // then all of them are sent again.
        let revision = Some(revision);
        let stale = std::mem::replace(&mut self.revision, revision) != revision;
        let returning = std::mem::take(&mut self.returning);
        let (mut held, mut ignored, mut pressed) = (Vec::new(), Vec::new(), Vec::new());
        for name in actions.into_iter().map(|action| action.name) {
            let (action, defaults) = self.source(&name);
            if defaults.is_empty() && !reader::is_defined(&action) {
                self.log.warn(&action.to_string(), &warnings::no_key(&action));
            }
            let was_held = self.held.contains(&name);
            let mut is_held = reader.is_held(device, &action, defaults);
            let ignore = !was_held && (returning || self.ignored.contains(&name));
            if ignore && std::mem::take(&mut is_held) {
                ignored.push(name.clone());
            }
            // A press that polling missed: a tap inside this tick.
            let missed =
                !was_held && !is_held && !ignore && reader.was_pressed(device, &action, defaults);
            if missed || (is_held && !was_held) {
                pressed.push(name.clone());
            }
            if missed && tells_body {
                body.bind_mut().set_ability_action(name.clone(), true);
            }
            if tells_body && (missed || stale || is_held != was_held) {
                body.bind_mut().set_ability_action(name.clone(), is_held);
            }
            if is_held {
                held.push(name);
            }
        }
        (self.held, self.ignored) = (held, ignored);
        pressed
    }

    fn release_body(&mut self) {
        self.steering = Steering::default();
        self.commands.release();
        if std::mem::take(&mut self.driving)
            && let Some(mut body) = body_above(&self.to_gd())
        {
            for name in self.held.drain(..) {
                body.bind_mut().set_ability_action(name, false);
            }
            body.bind_mut().set_move_intent(Vector3::ZERO);
            body.bind_mut().set_look_intent(Vector3::ZERO);
        }
    }

    /// The Input Map's action for an ability's action, and the keys to read if the project lacks
    /// it.
    fn source(&self, name: &StringName) -> (StringName, DefaultBindings) {
        match name.to_string().as_str() {
            "jump" => (self.action_jump.clone(), binding::JUMP),
            "sprint" => (self.action_sprint.clone(), binding::SPRINT),
            "crouch" => (self.action_crouch.clone(), binding::CROUCH),
            "carry" | "match_velocity" => (name.clone(), binding::INTERACT),
            "dash" => (name.clone(), binding::DASH),
            "roll_left" => (name.clone(), binding::ROLL_LEFT),
            "roll_right" => (name.clone(), binding::ROLL_RIGHT),
            _ => (name.clone(), &[]),
        }
    }

    /// A change of mouse mode may notify every node at once, this one included.
    fn change_capture(&mut self, change: impl FnOnce(&mut Capture)) {
        let mut capture = self.capture;
        let unbound = self.base_mut();
        change(&mut capture);
        drop(unbound);
        self.capture = capture;
    }

    fn asks_for_mouse(&self, press: &Gd<InputEvent>) -> bool {
        let is_key = press.is_class("InputEventKey") && !press.is_echo();
        Binding::Mouse(MouseButton::LEFT).matches(press)
            || (IN_BROWSER && is_key && self.capture == Capture::Pending)
    }

    fn wants_mouse(&self, device: Option<Device>) -> bool {
        self.capture_mouse && device.is_some_and(Device::has_keyboard)
    }

    fn own_camera(&self) -> Option<Gd<GravityCamera3D>> {
        self.follower.get().filter(|camera| camera.is_inside_tree() && camera.is_current())
    }
}
