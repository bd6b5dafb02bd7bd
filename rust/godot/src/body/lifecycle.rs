//! The body's entry into a world and its leaving, and what it shows in the editor.

use glam::Vec3;
use godot::classes::node::{InternalMode, PhysicsInterpolationMode};
use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, ICharacterBody3D, RayCast3D};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use gravity_core::motion::Support;
use gravity_core::settings::Settings;

use super::exchange::{SCALED, is_unscaled, project_gravity};
use super::{GravityCharacterBody3D, driver, signals};
use crate::abilities;
use crate::space::{Shapes, Space};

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
            Node3DNotification::POSTINITIALIZE => self.set_inherited_defaults(),
            Node3DNotification::ENTER_WORLD => self.enter_world(),
            Node3DNotification::EXIT_WORLD => self.leave_world(),
            Node3DNotification::PAUSED | Node3DNotification::DISABLED => self.running = false,
            Node3DNotification::UNPAUSED | Node3DNotification::ENABLED => {
                let running = self.base().is_inside_tree() && self.base().can_process();
                self.running = running;
            }
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        let name = property.property_name.to_string();
        let aligning =
            name.starts_with("align_") || name.starts_with("surface_") || name == "stop_direction";
        let hidden = UNUSED.contains(&name.as_str())
            || (name == "debug_abilities" && Engine::singleton().is_editor_hint())
            || (aligning && !self.alignment_enabled)
            || (name == "up_direction" && self.alignment_enabled)
            || (matches!(name.as_str(), "push_mass" | "push_max_force") && !self.push_rigid_bodies);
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
        own.chain(self.locomotion.warnings()).map(|warning| GString::from(&warning)).collect()
    }
}

impl GravityCharacterBody3D {
    fn set_inherited_defaults(&mut self) {
        let defaults = Settings::default();
        let mut node = self.base.to_init_gd();
        node.set_floor_snap_length(defaults.floor_snap_length);
        node.set_floor_constant_speed_enabled(defaults.floor_constant_speed);
        node.set_safe_margin(defaults.safe_margin);
    }

    fn enter_world(&mut self) {
        if Engine::singleton().is_editor_hint() {
            return;
        }
        let this = self.to_gd();
        self.running = this.can_process();
        self.default_pull = project_gravity();
        self.age = 0;
        self.place = this.get_tree_or_null().map(|tree| driver::enrol(self, tree));
        self.in_world = true;
        if let Some(basis) = self.stand_up_due.take()
            && *basis == this.get_basis()
        {
            let own_up = this.get_up_direction();
            self.reset_up(Vec3::Y);
            self.base_mut().set_up_direction(own_up);
        }
    }

    fn leave_world(&mut self) {
        if std::mem::take(&mut self.in_world) {
            abilities::leaving(self);
            self.place = None;
            self.space = None;
            self.visitor.clear();
            if let Support::Floor(floor) = &mut self.motion.support {
                floor.footing = floor.footing.unsure();
            }
            let (mut this, visitor) = (self.to_gd(), self.visitor.clone());
            // The guard lets handlers call the body. Godot refuses to free a node that is leaving.
            let _unbound = self.base_mut();
            signals::send_zone_changes(&mut this, &visitor);
        }
    }

    /// Opens the view of the world when it is first needed. By then the body can take a child.
    pub(super) fn open_space(&mut self) {
        if self.space.is_none() {
            self.space = Space::new(self.to_gd().upcast());
            if let Some(space) = &mut self.space {
                space.use_shapes(&self.shapes);
            }
        }
        if self.space.as_ref().is_some_and(Space::needs_ray) {
            let ray = self.ray_node();
            if let Some(space) = self.space.as_mut().filter(|_| ray.is_inside_tree()) {
                space.host_ray(ray);
            }
        }
    }

    fn ray_node(&mut self) -> Gd<RayCast3D> {
        if let Some(ray) = self.ray.clone().filter(Gd::is_instance_valid) {
            return ray;
        }
        let mut ray = RayCast3D::new_alloc();
        ray.set_name("GravityRay");
        ray.set_enabled(false);
        ray.set_as_top_level(true);
        ray.set_visible(false);
        ray.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        self.base_mut().add_child_ex(&ray).internal(InternalMode::FRONT).done();
        self.ray.insert(ray).clone()
    }
}
