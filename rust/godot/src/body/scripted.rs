//! The optional methods that a script on the body may define.

use glam::Vec3;
use godot::prelude::*;
use gravity_core::math::direction;

use super::GravityCharacterBody3D;
use crate::convert::ToEngine;

const GET_GRAVITY_UP: &str = "_get_gravity_up";
const CAN_COLLIDE_WITH: &str = "_can_collide_with";

/// The names of the methods that the body's script defines.
#[derive(Default)]
pub struct Virtuals {
    pub gravity_up: Option<StringName>,
    pub can_collide: Option<StringName>,
}

impl GravityCharacterBody3D {
    /// Looks into the script at the first tick, and again only when it is replaced.
    pub(super) fn read_script(&mut self) {
        if !self.script_changed.replace(false) {
            return;
        }
        if self.virtuals.is_none() {
            let changed = self.script_changed.clone();
            let listener =
                self.to_gd().linked_callable("note a new script", move |_| changed.set(true));
            self.base_mut().connect("script_changed", &listener);
        }
        let methods = self
            .base()
            .get_script()
            .map(|script| script.get_script_method_list())
            .unwrap_or_default();
        let defined = |name: &str| {
            let mut names = methods.iter_shared().filter_map(|method| method.get("name"));
            names.any(|found| found.to_string() == name).then(|| StringName::from(name))
        };
        self.virtuals = Some(Virtuals {
            gravity_up: defined(GET_GRAVITY_UP),
            can_collide: defined(CAN_COLLIDE_WITH),
        });
    }
}

/// The script's up, if it has one now. The script may have freed the body.
pub fn gravity_up(
    this: &mut Gd<GravityCharacterBody3D>,
    method: &StringName,
    previous: Vec3,
) -> Option<Vec3> {
    let answer = this.call(method, &[previous.engine().to_variant()]);
    let body = this.is_instance_valid().then(|| this.bind())?;
    match answer.try_to::<Vector3>() {
        Ok(up) if up.is_finite() => direction(body.finite(GET_GRAVITY_UP, up)?),
        _ => {
            let fix = "Return a finite Vector3, or Vector3.ZERO for no answer.";
            body.complain(
                GET_GRAVITY_UP,
                &format!("{GET_GRAVITY_UP}() returned {answer}, which is ignored. {fix}"),
            );
            None
        }
    }
}

pub fn can_collide(
    this: &mut Gd<GravityCharacterBody3D>,
    method: &StringName,
    collider: &Gd<Node3D>,
) -> bool {
    let answer = this.call(method, &[collider.to_variant()]);
    answer.try_to::<bool>().unwrap_or_else(|_| {
        if this.is_instance_valid() {
            let message = format!(
                "{CAN_COLLIDE_WITH}() returned {answer}, which is taken as true. Return a bool."
            );
            this.bind().complain(CAN_COLLIDE_WITH, &message);
        }
        true
    })
}
