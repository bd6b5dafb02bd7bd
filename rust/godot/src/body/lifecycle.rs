//! The body's entry into a world and its leaving, and what it shows in the editor.

use std::sync::OnceLock;

use glam::Vec3;
use godot::classes::ICharacterBody3D;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use gravity_core::settings::Settings;

use super::local_profile::InheritedProfile;
use super::sync::{SCALED, is_unscaled};
use super::tick::in_server::ShipLead;
use super::{Aborted, GravityCharacterBody3D, alive, driver, signals, teleport};
use crate::abilities::{GravityAbility, ScriptCall};
use crate::engine::in_editor;
use crate::engine_gravity::project_gravity;
use crate::log_once::ObjectLog;
use crate::space::Shapes;

/// Finds what is wrong with the input node and the animator under a body that has these abilities.
type PartWarnings = fn(&Node, &[Gd<GravityAbility>]) -> Vec<String>;

static PART_WARNINGS: OnceLock<PartWarnings> = OnceLock::new();

/// Lets a body show the warnings of the nodes under it, without knowing their classes.
pub fn show_part_warnings(find: PartWarnings) {
    PART_WARNINGS.get_or_init(|| find);
}

/// Where the body is in its life as a node.
#[derive(Default)]
pub struct Lifecycle {
    /// There is one while the body is in a world, and not in the editor.
    registration: Option<driver::Registration>,
    /// Not paused or disabled.
    running: bool,
    ticking: bool,
    /// It has ticked since it entered its world.
    has_ticked: bool,
    project_gravity: Vec3,
    /// Alignment was switched off outside a world, when the body had this basis.
    tilt_reset_due: Option<Box<Basis>>,
    pub inherited_profile: InheritedProfile,
    pub ship_lead: ShipLead,
}

impl Lifecycle {
    pub fn is_in_world(&self) -> bool {
        self.registration.is_some()
    }

    pub fn is_running(&self) -> bool {
        self.running
    }

    pub fn is_ticking(&self) -> bool {
        self.ticking
    }

    /// It has not ticked since it entered its world.
    pub fn is_new(&self) -> bool {
        !self.has_ticked
    }

    /// The project's gravity when the body entered its world.
    pub fn project_gravity(&self) -> Vec3 {
        self.project_gravity
    }

    pub fn begin_tick(&mut self) {
        self.ticking = true;
        self.has_ticked = true;
    }

    pub fn end_tick(&mut self) {
        self.ticking = false;
    }

    pub fn cancel_stand_up(&mut self) {
        self.tilt_reset_due = None;
    }
}

/// Inherited properties that belong to the stock solver, and mean nothing to ours.
const UNUSED: [&str; 9] = [
    "slide_on_ceiling",
    "max_slides",
    "wall_min_slide_angle",
    "floor_stop_on_slope",
    "floor_block_on_wall",
    "platform_wall_layers",
    "axis_lock_angular_x",
    "axis_lock_angular_y",
    "axis_lock_angular_z",
];

#[godot_api]
impl ICharacterBody3D for GravityCharacterBody3D {
    // A script's `_ready` would replace a Rust one, but notifications always arrive.
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::POSTINITIALIZE => self.initialize(),
            Node3DNotification::SCENE_INSTANTIATED if in_editor() => {
                self.life.inherited_profile =
                    InheritedProfile::of(self.abilities.profile().as_ref());
            }
            Node3DNotification::ENTER_WORLD => self.enter_world(),
            Node3DNotification::CHILD_ORDER_CHANGED => self.physics.note_children_changed(),
            Node3DNotification::READY => self.ready_in_world(),
            // Leaving calls scripts. At `EXIT_TREE` the node is still in Godot's interpolation lists.
            // By the `EXIT_WORLD` that follows it is not, and moving it would put it back for good.
            Node3DNotification::EXIT_TREE | Node3DNotification::EXIT_WORLD => self.leave_world(),
            Node3DNotification::PAUSED | Node3DNotification::DISABLED => self.life.running = false,
            Node3DNotification::UNPAUSED | Node3DNotification::ENABLED => {
                self.life.running = self.base().is_inside_tree() && self.base().can_process();
                if what == Node3DNotification::ENABLED {
                    self.life.ship_lead.note_enabled();
                }
            }
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        let name = property.property_name.to_string();
        if name == "movement_profile" {
            let (inherited, profile) = (&self.life.inherited_profile, self.abilities.profile());
            property.usage = inherited.usage(&self.base(), profile.as_ref(), property.usage);
        }
        let aligning =
            name.starts_with("align_") || name.starts_with("surface_") || name == "stop_direction";
        let hidden = UNUSED.contains(&name.as_str())
            || (name == "debug_abilities" && in_editor())
            || (aligning && !self.alignment_enabled)
            || (name == "up_direction" && self.alignment_enabled)
            || (name == "push_max_force" && !self.push_rigid_bodies);
        if hidden {
            property.usage = PropertyUsageFlags::from_ord(
                property.usage.ord() & !PropertyUsageFlags::EDITOR.ord(),
            );
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let node = self.base();
        let scaled = node.is_inside_tree() && !is_unscaled(&node.get_global_transform().basis);
        // Godot has its own warning for a body with no shape at all.
        let shapes = Shapes::read(&node).fault().filter(|_| !node.get_shape_owners().is_empty());
        let own = shapes.into_iter().chain(scaled.then(|| SCALED.to_owned()));
        let of_parts = PART_WARNINGS.get().map(|find| find(&node, &self.listed_abilities()));
        let parts = of_parts.unwrap_or_default();
        own.chain(self.abilities.warnings()).chain(parts).map(|it| GString::from(&it)).collect()
    }
}

impl GravityCharacterBody3D {
    /// Whether the driver is to tick it.
    pub(super) fn is_driven(&self) -> bool {
        self.life.is_running() && !self.is_manual()
    }

    pub fn is_manual(&self) -> bool {
        self.process_callback == Self::PROCESS_CALLBACK_MANUAL
    }

    fn initialize(&mut self) {
        let defaults = Settings::default();
        let mut node = self.base.to_init_gd();
        self.log = ObjectLog::of(node.instance_id());
        self.motion.frames.placed = true;
        node.set_floor_snap_length(defaults.floor_snap_length);
        node.set_floor_constant_speed_enabled(defaults.floor_constant_speed);
        node.set_safe_margin(defaults.safe_margin);
    }

    fn enter_world(&mut self) {
        if in_editor() {
            return;
        }
        let this = self.to_gd();
        let reset_tilt =
            self.life.tilt_reset_due.take().is_some_and(|then| *then == this.get_basis());
        self.life = Lifecycle {
            registration: this.get_tree_or_null().map(|tree| driver::register(this.clone(), tree)),
            running: this.can_process(),
            ticking: self.life.ticking,
            project_gravity: project_gravity(),
            ..Lifecycle::default()
        };
        self.abilities.enter_space(this.get_world_3d().map_or(Rid::Invalid, |it| it.get_space()));
        if reset_tilt {
            let own_up = this.get_up_direction();
            self.reset_up(Vec3::Y);
            self.base_mut().set_up_direction(own_up);
        }
        // A body that enters its first world has its own +Y as up, wherever a script then aims it.
        if self.node_sync.is_unread() {
            self.adopt();
        }
    }

    /// A body that is spawned into a running level may be aboard something already. While a level is
    /// still loading nothing moves, and its zones' scripts may not be ready to be asked.
    fn ready_in_world(&mut self) {
        self.migrate_early_restore();
        let is_level_running = self.base().get_parent().is_some_and(|it| it.is_node_ready());
        if self.motion.frames.placed && is_level_running && self.may_be_carried() {
            let mut this = self.to_gd();
            let _unbound = self.base_mut();
            let _ = teleport::find_carrier(&mut this);
        }
    }

    fn leave_world(&mut self) {
        if self.life.registration.take().is_none() {
            return;
        }
        // These guards let scripts call the body. Godot refuses to free a node that is leaving.
        let calls = self.abilities.tear_down();
        if !calls.is_empty() {
            let mut this = self.to_gd();
            let _unbound = self.base_mut();
            let _ = Self::make_last_calls(&mut this, calls);
        }

        self.physics.close();
        self.update_seating();
        self.node_sync.forget_parent();
        self.zones.clear();
        if let Some(floor) = &mut self.motion.floor {
            floor.footing = floor.footing.with_seams_unknown();
        }
        if self.zones.has_changes() {
            let (mut this, zones) = (self.to_gd(), self.zones.clone());
            let _unbound = self.base_mut();
            let _ = signals::send_zone_events(&mut this, &zones);
        }
    }

    /// They are set up again in the body's next tick of its own.
    pub(super) fn stop_scripted_abilities(this: &mut Gd<Self>) -> Result<(), Aborted> {
        let calls = this.bind_mut().abilities.tear_down();
        Self::make_last_calls(this, calls)
    }

    fn make_last_calls(this: &mut Gd<Self>, calls: Vec<ScriptCall>) -> Result<(), Aborted> {
        let was_calling = this.bind_mut().abilities.set_calling(true);
        for call in calls {
            call.run(alive(this)?.instance_id(), 0.0, true);
        }
        alive(this)?.bind_mut().abilities.set_calling(was_calling);
        Ok(())
    }

    /// Stands the body up along world +Y, now or when it enters a world.
    pub(super) fn reset_tilt(&mut self) {
        if self.life.is_in_world() {
            self.reset_up(Vec3::Y);
        } else if !in_editor() {
            self.life.tilt_reset_due = Some(Box::new(self.base().get_basis()));
        }
    }
}
