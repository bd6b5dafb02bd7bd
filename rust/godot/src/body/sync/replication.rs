//! A body that something else moves: another peer, or `CharacterBody3D`'s own `move_and_slide`.
//!
//! It does not tick. It only works out its state from where it is put, for signals and animation.

use godot::classes::scene_replication_config::ReplicationMode;
use godot::classes::{CharacterBody3D, MultiplayerSynchronizer};
use godot::prelude::*;
use gravity_core::motion::Motion;

use super::remote_signals::{self, LastUpdate, Update};
use crate::body::physics::update_with_filter;
use crate::body::signals::PendingSignals;
use crate::body::{Aborted, Body, signals};
use crate::identity::peer_id;

/// The properties by which a synchroniser moves a body.
const PLACING: [&str; 5] =
    ["movement_snapshot", "position", "transform", "global_position", "global_transform"];

#[derive(Default)]
pub struct Replication {
    /// It has been given a snapshot, and not as part of a script's own rollback.
    received: bool,
    /// A script has ticked the body since the driver last came by.
    predicted: bool,
    /// Its transform or velocity was written since then.
    moved: bool,
    /// Another peer moves it.
    remote: bool,
    /// Kept only for `signals_when_remote`.
    last_update: Option<Box<LastUpdate>>,
}

impl Replication {
    pub fn note_restored(&mut self) {
        self.received = true;
    }

    /// Whether another peer moved the body when that was last asked.
    pub fn is_remote_now(&self) -> bool {
        self.remote
    }

    pub fn note_ticked(&mut self) {
        self.received = false;
    }

    /// Authority changes with no notice and is costly to ask after, so it is asked only of a body
    /// that is remote already, or has been restored or `moved`.
    #[inline]
    fn is_remote(&mut self, node: &Gd<CharacterBody3D>, moved: bool) -> bool {
        if self.remote || self.received {
            self.remote = !has_authority(node);
        } else if moved {
            self.remote = !has_authority(node) && is_synchronised(&node.clone().upcast());
        }
        self.remote
    }
}

impl Body {
    /// A script is ticking the body, so whatever it is sent is only a correction.
    pub(in crate::body) fn note_predicted(&mut self) {
        (self.sync.replication.predicted, self.sync.replication.remote) = (true, false);
        self.sync.stock.end_stock_moves();
    }

    /// Whether the snapshot that the body was last given came from the peer that moves it.
    #[inline]
    pub(in crate::body) fn holds_remote_snapshot(&mut self) -> bool {
        self.sync.replication.received && self.is_remote(false)
    }

    /// Whether the driver is to leave the body where it is. `moved` is whether it was put there.
    #[inline]
    pub(in crate::body) fn is_moved_by_another(&mut self, moved: bool) -> bool {
        self.sync.replication.moved = moved;
        (moved && self.notice_stock_move()) || self.is_remote(moved || self.life.age() == 0)
    }

    #[inline]
    fn is_remote(&mut self, moved: bool) -> bool {
        let node = self.node();
        self.sync.replication.is_remote(&node, moved)
    }
}

/// With no connection there is nobody else to move the body.
fn has_authority(node: &Node) -> bool {
    peer_id(node).is_none_or(|id| id == node.get_multiplayer_authority())
}

/// Whether a synchroniser under the body, or beside it, keeps placing it.
fn is_synchronised(body: &Gd<Node>) -> bool {
    let near = [Some(body.clone()), body.get_parent()].into_iter().flatten();
    let nodes = near.flat_map(|node| node.get_children().iter_shared().collect::<Vec<_>>());
    nodes.filter_map(|node| node.try_cast().ok()).any(|sync| places(&sync, body) == Some(true))
}

fn places(synchroniser: &Gd<MultiplayerSynchronizer>, body: &Gd<Node>) -> Option<bool> {
    let root = synchroniser.get_node_or_null(&synchroniser.get_root_path())?;
    let config = synchroniser.get_replication_config()?;
    Some(config.get_properties().iter_shared().any(|path| {
        PLACING.contains(&path.get_concatenated_subnames().to_string().as_str())
            && config.clone().property_get_replication_mode(&path) != ReplicationMode::NEVER
            && root.get_node_or_null(&path).as_ref() == Some(body)
    }))
}

/// Stands in for a tick that the driver did not run, and sends the state of a body that is moved.
pub fn observe(this: &mut Gd<Body>) -> Result<(), Aborted> {
    let mut body = this.bind_mut();
    if !body.life.is_running() {
        return Ok(());
    }
    // A script that predicts a body restores it all the time, and its fresh ticks send the state.
    if std::mem::take(&mut body.sync.replication.predicted) {
        body.sync.replication.received = false;
        return Ok(());
    }
    let before = *body.motion;
    let moved = std::mem::take(&mut body.sync.replication.moved) || body.current_motion() != before;
    if !((moved && body.notice_stock_move()) || body.is_remote(moved)) {
        return Ok(());
    }
    let has_no_snapshot = body.sync.restored.is_none();
    drop(body);
    if moved && has_no_snapshot {
        infer_state(this, &before)?;
    }
    let pending = floor_signals(&mut this.bind_mut(), has_no_snapshot);
    pending.send(this)?;
    signals::send_ability_events(this)
}

fn floor_signals(body: &mut Body, has_no_snapshot: bool) -> PendingSignals {
    let replication = &mut body.sync.replication;
    if !(body.signals_when_remote && replication.remote) {
        return PendingSignals::default();
    }
    let jumping = body.abilities.core().movement_state() == "jumping";
    let update = if has_no_snapshot { Update::Transform } else { Update::Snapshot { jumping } };
    PendingSignals(remote_signals::compare(&mut replication.last_update, &body.motion, update))
}

/// Works the state out from a transform and a velocity.
fn infer_state(this: &mut Gd<Body>, before: &Motion) -> Result<(), Aborted> {
    this.bind_mut().prepare_query()?;
    update_with_filter(this, |scene, motion| {
        (motion.floor, motion.frames) = Default::default();
        motion.real_velocity = motion.velocity;
        scene.with_mover(motion.pose.rotation, |mover| mover.find_floor_underfoot(motion));
    })?;
    let Body { abilities, motion, .. } = &mut *this.bind_mut();
    abilities.observe(before, motion);
    Ok(())
}
