//! Chooses the node that an update's place is measured from.
//!
//! Peers do not have their lifts and ships in the same places at the same time, so a rider is placed on its
//! own. They may not have the same origin either. So a body on a floor that stands still is placed in the
//! largest part of the level that holds the floor, which is the part that every peer is likeliest to have.

use godot::classes::AnimatableBody3D;
use godot::prelude::*;
use gravity_core::motion::{Frame, Motion, NodeId};

use crate::body::Body;
use crate::convert::ToCore;
use crate::{identity, log_once, mounts};

/// In metres. Further than this from a part of the level, a place in it would be off by millimetres.
const NEAR: f32 = 1000.0;

#[derive(Clone, Copy)]
pub struct Chosen {
    pub frame: Frame,
    /// An airborne body's inherited velocity is this frame's.
    pub gives_velocity: bool,
}

#[derive(Default)]
pub struct Reference {
    /// What is known of the body's platform, its carrier, its seat or ladder, and what an ability holds on to.
    known: [Option<Known>; 4],
    /// The part of the level that the body last stood in.
    level: Option<NodeId>,
}

#[derive(Clone, Copy)]
struct Known {
    node: NodeId,
    /// Another peer can have a node of this path.
    is_named: bool,
    /// It is of a class that is made to move, or it has been seen to.
    moves: bool,
    is_animated: bool,
    level: Option<NodeId>,
}

impl Reference {
    pub fn choose(&mut self, body: &mut Body, motion: &Motion) -> Option<Chosen> {
        let Motion { frames, .. } = motion;
        let [platform, carrier] =
            [frames.platform, frames.carrier].map(|it| it.map(|it| it.frame.node));
        let anchor = body.abilities.anchor_node().filter(|_| motion.floor().is_none());
        for (known, id) in
            self.known.iter_mut().zip([platform, carrier, body.abilities.core().gripped(), anchor])
        {
            if known.map(|it| it.node) != id {
                *known = id.and_then(|id| Known::of(body, id));
            }
        }
        if let Some((known, platform)) = self.known[0].as_mut().zip(frames.platform) {
            known.moves |= platform.world_velocity != glam::Vec3::ZERO;
            self.level = if known.moves { self.level } else { known.level };
        }
        let [platform, carrier, grip, anchor] = self.known;
        // An anchor may also be on something that the body carries, which follows the body.
        let anchor = anchor.filter(|it| it.is_animated);
        let mut ridden =
            [grip, anchor, platform.filter(|it| it.moves), carrier].into_iter().flatten();
        if let Some(Known { node, .. }) = ridden.clone().find(|it| it.is_named) {
            let gives_velocity = carrier.is_none_or(|it| it.node != node);
            return Some(Chosen { frame: body.physics.frame(node)?, gives_velocity });
        }
        let is_carried =
            frames.platform_then_carrier().any(|it| it.world_velocity != glam::Vec3::ZERO);
        if let Some(unnamed) = ridden.next().filter(|_| is_carried) {
            warn_of_unnamed(body, unnamed.node);
        }
        let frame = body.physics.frame(self.level?)?;
        (frame.pose.origin.distance(motion.pose.origin) < NEAR)
            .then_some(Chosen { frame, gives_velocity: false })
    }
}

impl Known {
    fn of(body: &mut Body, id: NodeId) -> Option<Self> {
        let node = body.physics.frame_node(id).filter(|node| node.is_inside_tree())?;
        let (own, origin) = (body.node(), body.motion.pose.origin);
        let line = std::iter::successors(Some(node.clone().upcast::<Node>()), |it| it.get_parent());
        let apart: Vec<_> = line
            .take_while(|it| *it == node.clone().upcast() || !it.is_ancestor_of(&*own))
            .collect();
        // Godot begins a name that it has made up with "@", and counts on from one to the next.
        let named = apart.iter().rev().take_while(|it| !it.get_name().begins_with("@"));
        let holders: Vec<_> = mounts::lineage::<Node3D>(&node).collect();
        let mut parts = named.clone().filter_map(|it| it.clone().try_cast::<Node3D>().ok());
        let level = parts.find(|it| {
            holders.contains(it) && it.get_global_position().core().distance(origin) < NEAR
        });
        let is_solid = node.is_class("StaticBody3D") || !node.is_class("CollisionObject3D");
        let is_animated = node.try_cast::<AnimatableBody3D>().is_ok();
        Some(Self {
            node: id,
            is_named: named.count() == apart.len(),
            moves: !is_solid || is_animated,
            is_animated,
            level: level.map(|level| identity::remember(&level)),
        })
    }
}

#[cold]
fn warn_of_unnamed(body: &mut Body, id: NodeId) {
    let Some(node) = body.physics.frame_node(id) else { return };
    let message = format!(
        "It rides on {}, whose path Godot has made up, so other peers see it lag behind that. Give each \
         node on that path a name before you add it to the tree.",
        log_once::describe(&node.upcast())
    );
    body.log.warn("unnamed frame", &message);
}
