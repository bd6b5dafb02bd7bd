//! Shows nodes that were moved in this frame to the physics engine.

use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::classes::{AnimatableBody3D, PhysicsBody3D, PhysicsServer3D, StaticBody3D};
use godot::prelude::*;

use crate::{log_once, pass, survey};

pub fn sync_node(root: Gd<Node>) {
    survey::begin_round();
    let mut pending = vec![root];
    while let Some(node) = pending.pop() {
        // A script that hears of a transform may free anything.
        if !node.is_instance_valid() || !node.is_inside_tree() {
            continue;
        }
        pending.extend((0..node.get_child_count()).filter_map(|index| node.get_child(index)));
        let Ok(mut spatial) = node.try_cast::<Node3D>() else { continue };
        spatial.force_update_transform();
        if spatial.is_instance_valid()
            && let Ok(body) = spatial.try_cast()
        {
            place(body);
        }
    }
}

/// Both engines take a kinematic body's transform as a goal for the next step, and a static body's
/// as its place. So the body is static until the frame's deferred calls. Switching back each time
/// would use up the nodes of Jolt's broad phase, which it frees only in a step, and then it aborts.
pub fn place(body: Gd<PhysicsBody3D>) {
    let (mut server, rid) = (PhysicsServer3D::singleton(), body.get_rid());
    if server.body_get_mode(rid) != BodyMode::KINEMATIC {
        return;
    }
    if let Ok(mut platform) = body.clone().try_cast::<AnimatableBody3D>()
        && platform.is_sync_to_physics_enabled()
    {
        platform.set_sync_to_physics(false);
        godot_warn!(
            "{}: sync_to_physics holds back each move until the next physics step, so \
             rollback_sync_node() has turned it off. Turn it off in the inspector.",
            log_once::describe(&platform.upcast())
        );
    }
    pass::forget_readings();
    server.body_set_mode(rid, BodyMode::STATIC);
    server.body_set_state(rid, BodyState::TRANSFORM, &body.get_global_transform().to_variant());
    Callable::from_fn("make a synced body kinematic again", move |_| release(&body))
        .call_deferred(&[]);
}

fn release(body: &Gd<PhysicsBody3D>) {
    let mut server = PhysicsServer3D::singleton();
    // A frozen rigid body may have been thawed since.
    if !body.is_instance_valid() || server.body_get_mode(body.get_rid()) != BodyMode::STATIC {
        return;
    }
    let rid = body.get_rid();
    let place = server.body_get_state(rid, BodyState::TRANSFORM);
    let goal = body.is_inside_tree().then(|| body.get_global_transform().to_variant());
    server.body_set_mode(rid, BodyMode::KINEMATIC);
    // Godot Physics takes the first transform after that as a place, and the next as a goal.
    for transform in [place].iter().chain(&goal) {
        server.body_set_state(rid, BodyState::TRANSFORM, transform);
    }
    // A change of mode stops a conveyor.
    if let Ok(mut belt) = body.clone().try_cast::<StaticBody3D>() {
        let (along, round) =
            (belt.get_constant_linear_velocity(), belt.get_constant_angular_velocity());
        belt.set_constant_linear_velocity(along);
        belt.set_constant_angular_velocity(round);
    }
}
