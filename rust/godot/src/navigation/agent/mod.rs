//! `GravityNavigationAgent3D`: its properties, and how it hooks into Godot's agent.
//!
//! The core's follower finds the route and steers along it. Godot's agent keeps `target_position`, is
//! given that route as its path, and emits its usual signals for it.

mod path;
mod planning;
mod space;
mod surroundings;
mod tick;

use std::cell::RefCell;
use std::rc::Rc;

use glam::Vec3;
use godot::classes::navigation_path_query_parameters_3d::PathPostProcessing;
use godot::classes::notify::NodeNotification;
use godot::classes::{INavigationAgent3D, NavigationAgent3D, NavigationServer3D, Os};
use godot::prelude::*;
use gravity_core::navigation::{Follower, Manner, Prowess};

use self::path::{Path, mark_link};
use self::space::{Anchor, Space};
use super::crowd::{self, Membership, Post};
use super::listener;
use super::map::SharedMap;
use crate::argument;
use crate::body::GravityCharacterBody3D;
use crate::engine::{in_editor, physics_frame};
use crate::log_once::LogOnce;
use crate::names;
use crate::weak::WeakGd;

/// Ahead of scripts, as a player's input is, and before any ship has moved.
const BEFORE_SCRIPTS: i32 = -100;

const NO_BODY: &str = "It steers its parent. Make it a child of a GravityCharacterBody3D.";

/// Makes its parent [GravityCharacterBody3D] walk to a place or chase a node, under any gravity.
///
/// Set [member target], or the inherited [member NavigationAgent3D.target_position]. It sets the
/// body's `move_intent` until it has arrived, and the inherited signals and methods work as usual. It
/// jumps, drops or climbs over links, goes round what is in its way, and queues behind other agents.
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
    /// It is shared, so that a script which the follower calls can call this agent in turn.
    follower: Rc<RefCell<Follower>>,
    prowess: Prowess,
    manner: Manner,
    map: Option<Rc<SharedMap>>,
    membership: Option<Membership>,
    space: Space,
    /// The place that it has been sent to by `target_position`.
    place: Option<Anchor>,
    has_new_target: bool,
    /// Where the feet were in the last tick, and whether they have since seemed to be far from there.
    last_feet: Option<Vec3>,
    is_unsure: bool,
    is_steering: bool,

    /// What Godot's agent has been given, in `space`.
    path: Path,
    published_goal: Vec3,
    /// `target_position` as it was last left. Any other value is a script's.
    ordered: Option<Vector3>,
    /// Counts the searches, so that a tick notices one that a handler has caused.
    searches: u32,
    /// Godot's agent has a place to go, and there is no mesh.
    is_lost: bool,
    /// Godot's agent has a place to go, which is no longer wanted.
    is_abandoned: bool,
    /// `navigation_layers`, while Godot's agent is made to search without them.
    withheld_layers: Option<u32>,
    is_listening: bool,
    /// The server is told where the body is in each tick, and works out an avoidance for it.
    is_on_server: bool,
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
        let os = Os::singleton();
        let is_listening = os.get_thread_caller_id() == os.get_main_thread_id();
        if is_listening {
            listen(node);
        }
        Self {
            target: WeakGd::default(),
            body: None,
            follower: Rc::default(),
            prowess: Prowess::default().with_usual_size(),
            manner: Manner::default(),
            map: None,
            membership: None,
            space: Space::default(),
            place: None,
            has_new_target: false,
            last_feet: None,
            is_unsure: false,
            is_steering: false,
            path: Path::default(),
            published_goal: Vec3::ZERO,
            ordered: None,
            searches: 0,
            is_lost: false,
            is_abandoned: false,
            withheld_layers: None,
            is_listening,
            is_on_server: true,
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
                    listen(self.base().clone());
                }
                self.join_crowd();
                self.base_mut().set_physics_process(true);
            }
            NodeNotification::PHYSICS_PROCESS if !in_editor() => self.tick(),
            NodeNotification::EXIT_TREE => {
                self.steer(Vec3::ZERO);
                self.set_on_server(true);
                (self.membership, self.map) = (None, None);
            }
            NodeNotification::DISABLED => {
                self.steer(Vec3::ZERO);
                self.membership.iter().for_each(|membership| membership.post(Post::default()));
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.body.is_none().then(|| NO_BODY.into()).into_iter().collect()
    }
}

#[godot_api]
impl GravityNavigationAgent3D {
    /// It has come no nearer for two seconds, and has no other way. It keeps its target, and goes on by
    /// itself if the way clears. It is sent again only after it has got somewhere, or has a new target.
    #[signal]
    fn got_stuck();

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
            self.has_new_target = true;
        }
    }
}

impl GravityNavigationAgent3D {
    fn join_crowd(&mut self) {
        let rid = self.base().get_rid();
        // An old membership has the same key, so it has to end first.
        self.membership = None;
        let agent = self.base().clone();
        self.membership = self.body.clone().map(|body| Membership::new(agent, body));
        // The follower does the avoiding. The server still has the agent, for Godot's own to avoid.
        NavigationServer3D::singleton().agent_set_max_neighbors(rid, 0);
    }

    /// Takes the agent out of the server's avoidance while nothing uses that.
    fn keep_server_up(&mut self) {
        let is_needed = crowd::is_server_needed(physics_frame())
            || self.base().has_connections(&names::of("velocity_computed"));
        self.set_on_server(is_needed);
    }

    fn set_on_server(&mut self, is_on: bool) {
        if std::mem::replace(&mut self.is_on_server, is_on) == is_on {
            return;
        }
        let (mut server, mut agent) = (NavigationServer3D::singleton(), self.base().clone());
        server.agent_set_avoidance_enabled(agent.get_rid(), is_on && agent.get_avoidance_enabled());
        server.agent_set_velocity(agent.get_rid(), Vector3::ZERO);
        agent.set_physics_process_internal(is_on);
        if let Some(body) = self.live_body().filter(|body| is_on && body.is_inside_tree()) {
            server.agent_set_position(agent.get_rid(), body.get_global_position());
        }
    }
}

fn listen(mut node: Gd<NavigationAgent3D>) {
    let id = node.instance_id();
    let adopt = listener(move |_| {
        if let Ok(mut this) = Gd::<GravityNavigationAgent3D>::try_from_instance_id(id) {
            this.bind_mut().adopt_order();
        }
    });
    node.connect("path_changed", &adopt);
    let mark = listener(|arguments| {
        arguments.first().and_then(|it| it.try_to().ok()).into_iter().for_each(mark_link);
    });
    node.connect("waypoint_reached", &mark);
}
