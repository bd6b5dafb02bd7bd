//! What scripts ask of the physics space between ticks.

use glam::Vec3;
use godot::prelude::*;
use gravity_core::mover::{MoveReport, MoveRequest};
use gravity_core::up;

use super::physics::{query_with_filter, update_with_filter};
use super::{Aborted, Body};

/// Returns where the body's origin would end up.
pub fn preview_move(this: &mut Gd<Body>, by: Vec3) -> Result<Vec3, Aborted> {
    /// Any would do: it only turns the motion into a velocity and back.
    const DELTA: f32 = 1.0 / 60.0;
    this.bind_mut().prepare_query()?;
    query_with_filter(this, |scene, motion| {
        motion.velocity = by / DELTA;
        let request = MoveRequest { slips: false, ..MoveRequest::default() };
        scene.with_mover(motion.pose.rotation, |mover| {
            mover.advance(motion, &request, DELTA, &mut MoveReport::default());
        });
        motion.pose.origin
    })
}

pub fn sweep_surface(this: &mut Gd<Body>) -> Result<Option<Vec3>, Aborted> {
    this.bind_mut().prepare_query()?;
    query_with_filter(this, |scene, motion| {
        up::sweep(motion, scene.settings, scene.shape, &mut scene.world)
    })
}

pub fn snap_to_floor(this: &mut Gd<Body>) -> Result<(), Aborted> {
    this.bind_mut().prepare_query()?;
    if this.bind().motion.floor().is_some() {
        return Ok(());
    }
    update_with_filter(this, |scene, motion| {
        scene.with_mover(motion.pose.rotation, |mover| mover.snap(motion));
    })?;
    let mut body = this.bind_mut();
    body.write_node();
    body.mirror_floor_flag();
    Ok(())
}
