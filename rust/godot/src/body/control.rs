//! Who moves the body: itself, a script, Godot's stock solver or another peer.
//!
//! Nobody tells the body this. It is inferred from what has been done to the body since the driver
//! last came by, so that a ported script or a synchroniser works with no setting.

use glam::Vec3;
use godot::classes::scene_replication_config::ReplicationMode;
use godot::classes::{CharacterBody3D, MultiplayerSynchronizer};
use godot::prelude::*;
use gravity_core::motion::Motion;

use crate::identity::has_authority;

/// The properties by which a synchroniser moves a body.
const PLACING: [&str; 5] =
    ["movement_snapshot", "position", "transform", "global_position", "global_transform"];
/// A script's move is that of the velocity if the two differ by no more than this share. It allows
/// for the rounding of a position far from the origin.
const AGREEMENT: f32 = 0.05;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum MovedBy {
    /// The driver ticks it, or nothing does while its `process_callback` is manual.
    #[default]
    Itself,
    /// A script has called `simulate_tick()` or our `move_and_slide()`. Whatever the body is sent
    /// meanwhile is only a correction.
    ScriptTicks,
    /// A script makes its moves with `move_and_collide()`. It is a habit from the second tick in a row.
    ScriptCollides {
        is_habit: bool,
    },
    /// A script has called `CharacterBody3D`'s own `move_and_slide()`.
    StockSolver,
    /// It has been given a snapshot. That is a saved game if it has the authority, and else a peer's.
    Snapshot,
    Peer,
}

#[derive(Default)]
pub struct Control {
    moved_by: MovedBy,
    /// The stock `get_real_velocity()` when it was last seen. Only a stock move changes it.
    stock_velocity: Vector3,
    /// `move_and_collide()` has been called since the last tick.
    has_collide_call: bool,
    /// `move_intent` has been set at some time.
    is_steered: bool,
}

/// What happens to the body between the driver's visits.
impl Control {
    pub fn note_script_tick(&mut self) {
        self.moved_by = MovedBy::ScriptTicks;
    }

    pub fn note_snapshot(&mut self) {
        if !matches!(self.moved_by, MovedBy::ScriptTicks | MovedBy::Peer) {
            self.moved_by = MovedBy::Snapshot;
        }
    }

    /// For a body whose synchroniser knows who moves it.
    pub fn set_moved_by_peer(&mut self, is_peers: bool) {
        self.moved_by = if is_peers { MovedBy::Peer } else { MovedBy::Itself };
    }

    pub fn note_collide_call(&mut self) {
        self.has_collide_call = true;
    }

    pub fn note_steered(&mut self) {
        self.is_steered = true;
    }

    /// A jump or a launch asks the body to move itself.
    pub fn note_launch(&mut self) {
        if matches!(self.moved_by, MovedBy::ScriptCollides { .. }) {
            self.moved_by = MovedBy::Itself;
        }
    }

    /// The body has made a stock move of its own, to set the stock floor flag.
    pub fn note_own_stock_move(&mut self, node: &CharacterBody3D) {
        self.stock_velocity = node.get_real_velocity();
    }
}

/// What the driver makes of that.
impl Control {
    pub fn moved_by(&self) -> MovedBy {
        self.moved_by
    }

    pub fn has_collide_call(&self) -> bool {
        self.has_collide_call
    }

    /// Ends a script's turn at ticking the body, and returns whether it had one.
    pub fn take_script_ticks(&mut self) -> bool {
        let had_turn = self.moved_by == MovedBy::ScriptTicks;
        if had_turn {
            self.moved_by = MovedBy::Itself;
        }
        had_turn
    }

    /// A script has set `process_callback` back to Physics.
    pub fn hand_back(&mut self) {
        if matches!(self.moved_by, MovedBy::ScriptTicks | MovedBy::StockSolver) {
            self.moved_by = MovedBy::Itself;
        }
    }

    /// Returns whether another peer moves the body.
    ///
    /// Authority changes with no notice, and is costly to ask after. So it is asked only of a body
    /// that is a peer's already, has been given a snapshot, or `may_be_placed` by a synchroniser.
    pub fn check_peer(&mut self, node: &Gd<CharacterBody3D>, may_be_placed: bool) -> bool {
        if matches!(self.moved_by, MovedBy::Peer | MovedBy::Snapshot) {
            self.moved_by = if has_authority(node) { MovedBy::Itself } else { MovedBy::Peer };
        } else if may_be_placed && !has_authority(node) && is_synchronised(&node.clone().upcast()) {
            self.moved_by = MovedBy::Peer;
        }
        self.moved_by == MovedBy::Peer
    }

    /// For a body whose node has been moved. Returns whether the stock solver has just moved it.
    pub fn check_stock_move(&mut self, node: &CharacterBody3D) -> bool {
        let velocity = node.get_real_velocity();
        // A stock move of no length, as when time stands still, leaves NAN.
        let is_new = velocity.is_finite()
            && std::mem::replace(&mut self.stock_velocity, velocity) != velocity;
        if is_new && self.moved_by != MovedBy::Peer {
            self.moved_by = MovedBy::StockSolver;
        }
        is_new
    }

    /// For a body that the driver is about to tick. Returns whether a script has made this tick's
    /// move already, with `move_and_collide()`.
    ///
    /// One call does not prove that, since a script may also nudge a body that walks by itself. So it
    /// counts if the script has moved the body by exactly its `velocity`, or if nothing has ever steered
    /// the body. From C#, and from Godot 4.8 on, we do not hear of the call, and see only the first.
    pub fn check_collide_move(&mut self, motion: &Motion, delta: f32) -> bool {
        let (shift, step) = (motion.frames.script_shift, motion.velocity * delta);
        let was_called = std::mem::take(&mut self.has_collide_call);
        let is_by_velocity =
            shift != Vec3::ZERO && shift.distance(step) < AGREEMENT * step.length();
        self.moved_by = match self.moved_by {
            // A script with the habit keeps an unsteered body even while it leaves it alone, as it
            // would keep a `CharacterBody3D`.
            MovedBy::ScriptCollides { is_habit }
                if was_called || shift != Vec3::ZERO || (is_habit && !self.is_steered) =>
            {
                MovedBy::ScriptCollides { is_habit: true }
            }
            _ if is_by_velocity || (was_called && !self.is_steered) => {
                MovedBy::ScriptCollides { is_habit: false }
            }
            _ => MovedBy::Itself,
        };
        self.moved_by != MovedBy::Itself
    }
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
