//! `GravitySynchronizer`: hands a body's updates to Godot's replication, and paces it.
//!
//! Godot sends a property at a fixed interval of the wall clock, or else reliably when it changes. Neither
//! suits a body, so the node sets its own `replication_interval`: to zero when an update is due, and to
//! `WAITING` once that has been read.

use std::cell::Cell;

use godot::classes::notify::NodeNotification;
use godot::classes::scene_replication_config::ReplicationMode;
use godot::classes::{IMultiplayerSynchronizer, MultiplayerSynchronizer, SceneReplicationConfig};
use godot::prelude::*;
use gravity_core::network::Update;

use crate::body::GravityCharacterBody3D;
use crate::engine::in_editor;
use crate::identity::has_authority;
use crate::log_once::ObjectLog;
use crate::player::{AFTER_BODIES, check_main_thread, process_at};
use crate::weak::{Connection, WeakGd};

/// In seconds, as are all times here: from one update of a moving body to the next.
const DEFAULT_PERIOD: f64 = 0.05;
/// Godot sends at this interval while the game is paused. Nobody would type this number, so a copy of a
/// running node does not take it for the user's.
const WAITING: f64 = 1.515625;
/// A peer that has just joined hears nothing until it has confirmed the node's path. So a body at rest
/// sends at the full rate for this long.
const WELCOME: f64 = 2.0;
const NO_BODY: &str = "It has no body to send. Make it a child of a GravityCharacterBody3D.";
const OWN_BODY: &str = "update was set on the peer that has the authority over its body, which is ignored. \
    Call set_multiplayer_authority() on the body, with the id of the peer that moves it.";
const OWN_AUTHORITY: &str = "It was given another multiplayer authority than its body's, which is undone. Call \
    set_multiplayer_authority() on the body instead.";

/// Sends the GravityCharacterBody3D above it from its multiplayer authority, and shows it smoothly on every
/// other peer.
///
/// It needs no set-up. A moving body is sent 20 times a second, or at `replication_interval` if that is set,
/// and one at rest once a second. Other peers show it a little in the past, on their own copy of its
/// platform or ship, with its state, its animation and its signals.
#[derive(GodotClass)]
#[class(tool, init, base = MultiplayerSynchronizer)]
pub struct GravitySynchronizer {
    /// The body as others need to see it, in at most 32 bytes. Netcode of your own may read it on the
    /// body's authority, and set it on the other peers. Updates may be lost, repeated or out of order. A bad
    /// one changes nothing, and is logged once.
    #[var(get, set)]
    update: PhantomVar<PackedByteArray>,

    /// The body's, when it was last looked at.
    body_authority: i32,
    /// The last good update that was set.
    received: PackedByteArray,
    /// The user's `replication_interval`, and what this node has put in its place.
    own_interval: f64,
    written_interval: Option<f64>,
    was_read: Cell<bool>,
    joins: Option<Connection>,
    #[init(val = ObjectLog::of(base.to_init_gd().instance_id()))]
    log: ObjectLog,
    base: Base<MultiplayerSynchronizer>,
}

#[godot_api]
impl GravitySynchronizer {
    #[func]
    fn get_update(&self) -> PackedByteArray {
        self.was_read.set(true);
        let sent = self.attach().and_then(|mut body| body.bind_mut().update_to_send());
        sent.map_or_else(|| self.received.clone(), |update| update.to_bytes().into())
    }

    #[func]
    fn set_update(&mut self, bytes: PackedByteArray) {
        let Some(mut body) = self.attach() else { return };
        match Update::from_bytes(bytes.as_slice()) {
            Err(fault) => {
                let message = format!(
                    "update refused what it was given, and nothing is changed: {fault}. Give it the update of \
                     a GravitySynchronizer of the same release."
                );
                self.log.error("update", &message);
            }
            Ok(_) if has_authority(&body) => self.log.warn("own body", OWN_BODY),
            Ok(update) => {
                self.received = bytes;
                // Placing the body notifies the nodes under it.
                let _unbound = self.base_mut();
                body.bind_mut().receive(update);
            }
        }
    }
}

#[godot_api]
impl IMultiplayerSynchronizer for GravitySynchronizer {
    fn on_notification(&mut self, what: NodeNotification) {
        if in_editor() {
            return;
        }
        match what {
            // Godot reads the list as the node enters the tree, before this class hears of that.
            NodeNotification::PARENTED | NodeNotification::PATH_RENAMED => self.list_update(),
            NodeNotification::POST_ENTER_TREE => self.enter_tree(),
            NodeNotification::PHYSICS_PROCESS => self.tick(),
            NodeNotification::PROCESS if self.was_read.get() => self.write_interval(WAITING),
            NodeNotification::EXIT_TREE => self.leave_tree(),
            // A body that is only given another parent keeps its clock.
            NodeNotification::UNPARENTED => {
                self.parent_body().iter_mut().for_each(|body| body.bind_mut().close_stream());
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.parent_body().is_none().then(|| NO_BODY.into()).into_iter().collect()
    }
}

impl GravitySynchronizer {
    fn parent_body(&self) -> Option<Gd<GravityCharacterBody3D>> {
        self.base().get_parent()?.try_cast().ok()
    }

    /// Returns the body, with its stream open. A spawn sets `update` before the node hears of its entry.
    fn attach(&self) -> Option<Gd<GravityCharacterBody3D>> {
        if in_editor() || !self.base().is_inside_tree() || !check_main_thread(&self.log) {
            return None;
        }
        let Some(mut body) = self.parent_body() else {
            self.log.warn("body", NO_BODY);
            return None;
        };
        body.bind_mut().open_stream();
        Some(body)
    }

    fn enter_tree(&mut self) {
        self.list_update();
        process_at(&mut self.base_mut(), AFTER_BODIES);
        let Some(mut body) = self.attach() else { return };
        self.body_authority = body.get_multiplayer_authority();
        welcome(&mut body);
        let body = WeakGd::to(Some(&body));
        self.joins = self.base().get_multiplayer().map(|api| {
            Connection::new(api.upcast(), "peer_connected", move |_| {
                body.get().iter_mut().for_each(welcome)
            })
        });
    }

    fn leave_tree(&mut self) {
        self.joins = None;
        self.write_interval(self.own_interval);
        self.written_interval = None;
    }

    fn tick(&mut self) {
        let Some(mut body) = self.attach() else { return };
        self.follow_authority(body.get_multiplayer_authority());
        self.read_interval();
        let period = if self.own_interval > 0.0 { self.own_interval } else { DEFAULT_PERIOD };
        let mut body = body.bind_mut();
        if let Some(sender) = body.sender()
            && sender.take_turn(period)
        {
            // The user's own properties may change while the body is at rest.
            if self.sends_more() {
                sender.keep_busy(2.0 * period);
            }
            self.was_read.set(false);
            self.write_interval(0.0);
        }
    }

    /// Only the body's authority may move it, and Godot asks this node who that is.
    fn follow_authority(&mut self, authority: i32) {
        let has_changed = std::mem::replace(&mut self.body_authority, authority) != authority;
        if self.base().get_multiplayer_authority() != authority {
            if !has_changed {
                self.log.warn("authority", OWN_AUTHORITY);
            }
            self.base_mut().set_multiplayer_authority(authority);
        }
    }

    /// Takes up an interval that the scene or a script has set.
    fn read_interval(&mut self) {
        let found = self.base().get_replication_interval();
        if self.written_interval != Some(found) && found != WAITING {
            (self.own_interval, self.written_interval) = (found, Some(found));
        }
    }

    fn write_interval(&mut self, interval: f64) {
        if self.written_interval != Some(interval) {
            self.read_interval();
            self.base_mut().set_replication_interval(interval);
            self.written_interval = Some(interval);
        }
    }

    fn sends_more(&self) -> bool {
        self.base().get_replication_config().is_some_and(|mut config| {
            let paths = config.get_properties();
            let is_sent = |path: &NodePath| {
                config.property_get_replication_mode(path) == ReplicationMode::ALWAYS
            };
            paths.iter_shared().filter(is_sent).count() > 1
        })
    }

    /// Adds `update` to what is replicated. The scene's list may be shared, so this node gets a copy.
    fn list_update(&mut self) {
        let this = self.to_gd();
        let Some(root) = this.get_node_or_null(&this.get_root_path()) else { return };
        let path = NodePath::from(&format!("{}:update", root.get_path_to(&this)));
        let old = this.get_replication_config();
        if old.as_ref().is_some_and(|config| config.has_property(&path)) {
            return;
        }
        let mut config =
            old.map_or_else(SceneReplicationConfig::new_gd, |it| it.duplicate_resource());
        // This node had another name when it made that entry.
        let is_stale =
            |it: &NodePath| it.get_concatenated_subnames() == "update" && !root.has_node(it);
        for stale in config.get_properties().iter_shared().filter(is_stale) {
            config.remove_property(&stale);
        }
        config.add_property(&path);
        self.base_mut().set_replication_config(&config);
    }
}

fn welcome(body: &mut Gd<GravityCharacterBody3D>) {
    if let Some(sender) = body.bind_mut().sender() {
        sender.keep_busy(WELCOME);
    }
}
