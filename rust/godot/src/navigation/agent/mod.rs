//! `GravityNavigationAgent3D`: its properties, and how it hooks into Godot's agent.
//!
//! Godot's agent still makes the query and emits the signals. As soon as it has a new path, `path`
//! replaces that with one that lies on the surface, and `walker` steers the body along it.

mod path;
mod queue;
mod tick;
mod walker;

use godot::classes::navigation_path_query_parameters_3d::PathPostProcessing;
use godot::classes::notify::NodeNotification;
use godot::classes::{INavigationAgent3D, NavigationAgent3D, Os};
use godot::prelude::*;

use self::path::{Anchor, Path};
use self::queue::Lane;
use self::walker::Walker;
use super::{in_editor, listener};
use crate::argument;
use crate::body::GravityCharacterBody3D;
use crate::convert::ToCore;
use crate::log_once::LogOnce;
use crate::weak::WeakGd;

/// Ahead of scripts, as a player's input is, and before any ship has moved.
const BEFORE_SCRIPTS: i32 = -100;

const NO_BODY: &str = "It steers its parent. Make it a child of a GravityCharacterBody3D.";

/// Makes its parent [GravityCharacterBody3D] walk to a place or chase a node, under any gravity.
///
/// Set [member target], or the inherited [member NavigationAgent3D.target_position]. It sets the
/// body's `move_intent` until it has arrived, and the inherited signals and methods work as usual.
#[derive(GodotClass)]
#[class(tool, base = NavigationAgent3D)]
pub struct GravityNavigationAgent3D {
    /// The node to chase. The body stops within `target_desired_distance` of it, and sets off again
    /// when it moves away. Clearing it stops the body.
    #[export]
    #[var(set)]
    target: WeakGd<Node3D>,

    /// Its parent, while it has one that is a body.
    body: Option<Gd<GravityCharacterBody3D>>,
    path: Option<Path>,
    ridden: Option<Anchor>,
    walker: Walker,
    is_listening: bool,
    /// The tick in which the next search is due.
    booking: Option<(Lane, u64)>,
    /// Seconds since the last search.
    path_age: f32,
    map_changed: bool,
    /// Godot's agent has a place to go, and no path could be found to it.
    lost: bool,
    /// The path is not to be walked, since its target has gone.
    abandoned: bool,
    /// The `target_position` that the path leads to.
    planned_for: Vector3,
    log_once: LogOnce,
    base: Base<NavigationAgent3D>,
}

#[godot_api]
impl INavigationAgent3D for GravityNavigationAgent3D {
    fn init(base: Base<NavigationAgent3D>) -> Self {
        let mut node = base.to_init_gd();
        node.set_path_postprocessing(PathPostProcessing::EDGECENTERED);
        node.set_use_3d_avoidance(true);
        node.set_avoidance_enabled(true);
        // Godot's 50 m would have it dodge those on the far side of a planet.
        node.set_neighbor_distance(5.0);
        node.set_time_horizon_agents(0.5);
        node.set("path_search_max_polygons", &0.to_variant());
        node.set_physics_process_priority(BEFORE_SCRIPTS);

        // Connected here to come before any script, which then sees the finished path. A callable
        // belongs to its thread, so a node that is made on another one connects later.
        let (walker, os) = (Walker::default(), Os::singleton());
        let is_listening = os.get_thread_caller_id() == os.get_main_thread_id();
        if is_listening {
            listen(node, &walker);
        }
        Self {
            target: WeakGd::default(),
            body: None,
            path: None,
            ridden: None,
            walker,
            is_listening,
            booking: None,
            path_age: f32::INFINITY,
            map_changed: false,
            lost: false,
            abandoned: false,
            planned_for: Vector3::ZERO,
            log_once: LogOnce::default(),
            base,
        }
    }

    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::PARENTED => {
                self.body = self.base().get_parent().and_then(|parent| parent.try_cast().ok());
            }
            NodeNotification::UNPARENTED => self.body = None,
            NodeNotification::POST_ENTER_TREE if !in_editor() => {
                if !std::mem::replace(&mut self.is_listening, true) {
                    listen(self.base().clone(), &self.walker);
                }
                self.base_mut().set_physics_process(true);
            }
            NodeNotification::PHYSICS_PROCESS if !in_editor() => self.tick(),
            NodeNotification::EXIT_TREE | NodeNotification::DISABLED => self.stand(),
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.body.is_none().then(|| NO_BODY.into()).into_iter().collect()
    }
}

#[godot_api]
impl GravityNavigationAgent3D {
    /// Sets [member target].
    #[func]
    fn set_target(&mut self, target: Variant) {
        let target = match argument::optional_node("target", &target) {
            Ok(target) => target,
            Err(message) => return self.log_once.error(&self.to_gd().upcast(), &message, &message),
        };
        if self.target.get() != target || self.target.is_set() != target.is_some() {
            self.target = WeakGd::to(target.as_ref());
            self.log_once.forget("target");
            self.abandon();
        }
    }
}

fn listen(mut node: Gd<NavigationAgent3D>, walker: &Walker) {
    let id = node.instance_id();
    let adopt = listener(move |_| {
        if let Ok(mut this) = Gd::<GravityNavigationAgent3D>::try_from_instance_id(id) {
            this.bind_mut().adopt_path();
        }
    });
    node.connect("path_changed", &adopt);
    let safe_velocity = walker.safe_velocity.clone();
    let note_velocity = listener(move |arguments| {
        let velocity = arguments.first().and_then(|it| it.try_to::<Vector3>().ok());
        safe_velocity.set(velocity.map(ToCore::core));
    });
    node.connect("velocity_computed", &note_velocity);
}
