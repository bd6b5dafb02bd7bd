//! State that comes from outside a tick: a restored snapshot, or a synchroniser's updates.

use godot::classes::MultiplayerSynchronizer;

use godot::classes::scene_replication_config::ReplicationMode;
use godot::prelude::*;
use gravity_core::motion::{Motion, Support};
use gravity_core::mover::Ride;
use gravity_core::saving::State;

use super::GravityCharacterBody3D;
use super::filter::vetted;
use super::tick::Drive;
use crate::abilities;
use crate::convert::{ToCore, ToEngine};
use crate::identity::peer_id;
use crate::zones;

/// What a transform or an up loses, relative to its size, when it is read and written back.
const ECHO: f32 = 4e-6;
/// A synchronised body is taken to stand on a floor that is this near, in metres.
const FLOOR_REACH: f32 = 0.05;
/// The properties by which a synchroniser moves a body.
const PLACING: [&str; 5] =
    ["movement_snapshot", "position", "transform", "global_position", "global_transform"];

#[derive(Default)]
pub struct Feed {
    /// How a restore left the node, until the next tick.
    restored: Option<Box<Restored>>,
    /// That restore was not part of a script's own rollback.
    sent: bool,
    /// A script has ticked the body since the driver last came by.
    predicted: bool,
    /// Its transform or velocity was written since then.
    moved: bool,
    /// Another peer moves it.
    remote: bool,
}

struct Restored {
    local: Transform3D,
    /// Nothing outside the tree.
    global: Option<Transform3D>,
    velocity: Vector3,
    up: Vector3,
}

impl GravityCharacterBody3D {
    /// The state as the next tick will find it.
    pub(crate) fn state(&self) -> State {
        let unchanged = self.feed.restored.as_ref().is_some_and(|restored| {
            self.stands_as(restored) && self.base().get_velocity() == restored.velocity
        });
        let motion = if unchanged { *self.motion } else { self.current_motion() };
        State { motion, abilities: self.locomotion.save() }
    }

    /// Sends nothing, and changes nothing if it gives an error.
    pub(crate) fn restore(&mut self, state: &State) -> Result<(), String> {
        if self.ticking {
            return Err("the body is inside its own tick; restore it between ticks".into());
        }
        self.locomotion.restore(&state.abilities).map_err(|fault| format!("abilities.{fault}"))?;
        *self.motion = state.motion;
        (self.ride, self.slides) = (Ride::NONE, None);
        self.collisions.clear();
        if let Some(space) = &mut self.space {
            space.forget_freed();
        }
        (self.written, self.stand_up_due) = (None, None);
        self.publish();
        // A spawning synchroniser sets this when the body cannot yet take the space's child.
        if self.space.is_some() || (self.in_world && self.base().is_node_ready()) {
            self.fit_restored_shape();
            self.show_floor_to_base_class();
        }
        let node = self.base();
        let restored = Restored {
            local: node.get_transform(),
            global: self.in_world.then(|| node.get_global_transform()),
            velocity: node.get_velocity(),
            up: node.get_up_direction(),
        };
        (self.feed.restored, self.feed.sent) = (Some(Box::new(restored)), true);
        self.find_zones();
        Ok(())
    }

    fn fit_restored_shape(&mut self) {
        if self.space.is_none() || self.shape().is_none() {
            self.refresh();
        }
        self.force_crouch(self.locomotion.crouch_share());
    }

    /// For `get_zones()`. The next tick looks again before it sends or uses anything.
    fn find_zones(&mut self) {
        let question = self.zone_question(self.base().get_collision_layer());
        let Some(question) = question.filter(|_| self.motion.in_zone) else {
            return self.visitor.clear();
        };
        let (visitor, this) = (self.visitor.clone(), self.base().instance_id());
        // This guard lets a zone's script call back into the body.
        let _unbound = self.base_mut();
        zones::begin_pass();
        visitor.read(this, &question);
    }

    /// Whether the node is where the restore put it, but for rounding.
    fn stands_as(&self, restored: &Restored) -> bool {
        let node = self.base();
        let near = |a: Vector3, b: Vector3, size: f32| a.core().abs_diff_eq(b.core(), ECHO * size);
        let placed = match restored.global.filter(|_| self.in_world) {
            None => node.get_transform() == restored.local,
            Some(then) => {
                let now = node.get_global_transform();
                let size = then.origin.length().max(restored.local.origin.length());
                // Only a parent's transform can round a position.
                let size = if then == restored.local { 0.0 } else { size / 4.0 };
                near(now.origin, then.origin, size)
                    && (0..3).all(|row| near(now.basis.rows[row], then.basis.rows[row], 1.0))
            }
        };
        placed && near(node.get_up_direction(), restored.up, 1.0)
    }

    /// A rollback library writes the transform that it recorded beside the snapshot, and Godot
    /// rounds that again. It is not a script's move, and must change no bit.
    pub(super) fn disregard_echo(&mut self) {
        let Some(restored) =
            self.feed.restored.as_ref().filter(|then| self.in_world && self.stands_as(then))
        else {
            return;
        };
        if restored.global.is_none() {
            // It was restored outside the tree, and now has a parent to allow for.
            let velocity = self.base().get_velocity();
            self.written = None;
            self.publish();
            self.base_mut().set_velocity(velocity);
        }
        self.note_written();
    }

    /// Takes up what was written since the last tick. Gives nothing if the driver is to leave the
    /// body where another peer has put it.
    #[inline]
    pub(super) fn resume(&mut self, drive: Drive) -> Option<()> {
        let driven = drive == Drive::Driver;
        if !driven {
            (self.feed.predicted, self.feed.remote) = (true, false);
        }
        if driven && self.feed.sent && self.is_remote(false) {
            return None;
        }
        if self.feed.restored.is_some() {
            self.disregard_echo();
            (self.feed.restored, self.feed.sent) = (None, false);
            self.fit_restored_shape();
        }
        let left = (self.motion.pose, self.motion.velocity);
        self.adopt();
        // An ability's script may read the basis, and has to find the bits that a restore gives.
        if drive == Drive::Script
            && self.base().get_global_basis() != self.motion.pose.rotation.engine()
        {
            self.written = None;
            self.publish();
        }
        self.feed.moved = left != (self.motion.pose, self.motion.velocity);
        (!(driven && self.is_remote(self.feed.moved || self.age == 0))).then_some(())
    }

    /// Authority changes with no notice and is costly to ask after, so it is asked only of a body
    /// that is remote already, or has been restored or `moved`.
    #[inline]
    fn is_remote(&mut self, moved: bool) -> bool {
        if self.feed.remote || self.feed.sent {
            self.feed.remote = !self.has_authority();
        } else if moved {
            self.feed.remote = !self.has_authority() && self.is_synchronised();
        }
        self.feed.remote
    }

    /// With no connection there is nobody else to move the body.
    fn has_authority(&self) -> bool {
        let node = self.base();
        peer_id(&node).is_none_or(|id| id == node.get_multiplayer_authority())
    }

    /// Whether a synchroniser under the body, or beside it, keeps placing it.
    fn is_synchronised(&self) -> bool {
        let this = self.to_gd().upcast::<Node>();
        let near = [Some(this.clone()), this.get_parent()].into_iter().flatten();
        let nodes = near.flat_map(|node| node.get_children().iter_shared().collect::<Vec<_>>());
        nodes.filter_map(|node| node.try_cast().ok()).any(|sync| places(&sync, &this) == Some(true))
    }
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

/// Stands in for a tick that did not begin. A body that another peer moves sends its state.
pub fn follow(this: &mut Gd<GravityCharacterBody3D>, drive: Drive) {
    let mut body = this.bind_mut();
    if drive != Drive::Driver || !body.running {
        return;
    }
    // A script that predicts a body restores it all the time, and its fresh ticks send the state.
    if std::mem::take(&mut body.feed.predicted) {
        body.feed.sent = false;
        return;
    }
    let before = *body.motion;
    let moved = std::mem::take(&mut body.feed.moved) || body.current_motion() != before;
    if !body.is_remote(moved) {
        return;
    }
    let unread = moved && body.feed.restored.is_none();
    drop(body);
    if unread {
        read_state(this, &before);
    }
    if this.is_instance_valid() {
        abilities::announce(this);
    }
}

/// Works the state out from a transform and a velocity, as for a script's own `move_and_slide`.
fn read_state(this: &mut Gd<GravityCharacterBody3D>, before: &Motion) {
    this.bind_mut().prepare();
    let phase = |body: &mut GravityCharacterBody3D, motion: &mut Motion| {
        motion.support = Support::Air { carrier: None };
        body.with_mover(None, motion.pose.rotation, |mover| mover.snap(motion))
    };
    vetted(this, phase, |body, snapped, _| {
        let motion = &mut *body.motion;
        let near = snapped.pose.origin.distance(motion.pose.origin) < FLOOR_REACH;
        motion.support = if near { snapped.support } else { Support::Air { carrier: None } };
        motion.real_velocity = motion.velocity;
        body.locomotion.observe(before, &body.motion);
    });
}
