//! The zones' queries for scripts. Each returns `None` after logging a bad call.

use std::rc::Rc;
use std::sync::atomic::AtomicBool;

use glam::Vec3;
use godot::classes::{Engine, World3D};
use godot::prelude::*;

use super::GravityZone3D;
use crate::convert::ToCore;
use crate::log_once::LogOnce;
use crate::pass::Pass;
use crate::zones::cache::ZoneCache;
use crate::zones::overlaps::{Overlaps, QueryTarget};
use crate::zones::{ZoneQuery, clock, registry, threads};

thread_local! {
    /// For `sample_gravity`, which has no zone to keep one.
    static LOG_ONCE: LogOnce = LogOnce::default();
}

pub fn up_at(zone: Gd<GravityZone3D>, position: Vector3) -> Option<Vec3> {
    static LOGGED: AtomicBool = AtomicBool::new(false);
    if !threads::require_main("get_up_at", &LOGGED) {
        return None;
    }
    let cache = refreshed(&zone, position, "get_up_at")?;
    let enabled = zone.bind().enabled;
    let sample = enabled.then(|| cache.sample(position.core()))?;
    Some(sample.up * sample.weight)
}

pub fn velocity_at(zone: &GravityZone3D, position: Vector3) -> Option<Vec3> {
    static LOGGED: AtomicBool = AtomicBool::new(false);
    if !threads::require_main("get_velocity_at", &LOGGED) {
        return None;
    }
    let zone = zone.to_gd();
    let cache = refreshed(&zone, position, "get_velocity_at")?;
    let history = zone.is_inside_tree().then(|| cache.data().history.clone())?;
    // A move between physics frames is only a part of the next tick's.
    let (tick, delta) =
        if history.has_moved_in(clock::tick()) && Engine::singleton().is_in_physics_frame() {
            (clock::tick(), zone.get_physics_process_delta_time() as f32)
        } else {
            (clock::tick() - 1, clock::delta())
        };
    Some(history.twist(tick, delta).at(position.core()).linear).filter(|it| it.is_finite())
}

pub fn gravity_at(world: Option<Gd<World3D>>, position: Vector3, layers: u32) -> Option<Vec3> {
    static LOGGED: AtomicBool = AtomicBool::new(false);
    if !threads::require_main("sample_gravity", &LOGGED) {
        return None;
    }
    let Some(world) = world else {
        let message = "GravityZone3D.sample_gravity() needs a world. Pass get_world_3d().";
        LOG_ONCE.with(|log| log.error(&Engine::singleton().upcast(), "world", message));
        return None;
    };
    let (space, centre) = (world.get_space(), position.core());
    if !LOG_ONCE.with(|log| require_finite(position, "GravityZone3D.sample_gravity", &world, log)) {
        return None;
    }
    let _pass = Pass::begin();
    let query = ZoneQuery { space, centre, layers, on_floor: false, dominant: None };
    Overlaps::default().query(QueryTarget::Script, &query).gravity()
}

/// Checks a call of `method`, and returns the zone's cache, up to date.
fn refreshed(zone: &Gd<GravityZone3D>, position: Vector3, method: &str) -> Option<Rc<ZoneCache>> {
    let cache = zone.bind().cache.clone();
    if !require_finite(position, method, zone, &cache.log_once) {
        return None;
    }
    registry::drain_queue();
    registry::update(&cache);
    Some(cache)
}

fn require_finite(
    position: Vector3,
    method: &str,
    object: &Gd<impl Inherits<Object>>,
    log: &LogOnce,
) -> bool {
    if !position.is_finite() {
        let message = format!("{method}() needs a finite position, not {position}.");
        log.error(&object.clone().upcast(), method, &message);
    }
    position.is_finite()
}
