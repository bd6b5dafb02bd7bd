//! The optional methods that a script on the body may define.

use std::cell::Cell;
use std::rc::Rc;

use glam::Vec3;
use godot::prelude::*;
use gravity_core::math::direction;

use super::GravityCharacterBody3D;
use crate::convert::ToEngine;
use crate::script;

const GET_GRAVITY_UP: &str = "_get_gravity_up";
const CAN_COLLIDE_WITH: &str = "_can_collide_with";

/// The names of the methods that the body's script defines.
pub struct Virtuals {
    pub gravity_up: Option<StringName>,
    pub can_collide: Option<StringName>,
    replaced: Rc<Cell<bool>>,
}

impl GravityCharacterBody3D {
    /// Looks into the script when there first is one, and again only when it is replaced. Until
    /// then it is polled, since a node's first connection takes over 1 KiB.
    #[inline]
    pub(super) fn read_script(&mut self) {
        let stale = match &self.virtuals {
            Some(virtuals) => virtuals.replaced.take(),
            None => self.base().get_script().is_some(),
        };
        if stale {
            self.find_virtuals();
        }
    }

    #[cold]
    fn find_virtuals(&mut self) {
        let replaced = self.virtuals.take().map(|old| old.replaced).unwrap_or_else(|| {
            let replaced = Rc::new(Cell::new(false));
            let flag = replaced.clone();
            let listener =
                self.to_gd().linked_callable("note a new script", move |_| flag.set(true));
            self.base_mut().connect("script_changed", &listener);
            replaced
        });
        let script = self.base().get_script();
        let defined = |name: &str| {
            script.as_ref().filter(|it| script::defines(it, name)).map(|_| StringName::from(name))
        };
        self.virtuals = Some(Box::new(Virtuals {
            gravity_up: defined(GET_GRAVITY_UP),
            can_collide: defined(CAN_COLLIDE_WITH),
            replaced,
        }));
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
            body.error_once(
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
            this.bind().error_once(CAN_COLLIDE_WITH, &message);
        }
        true
    })
}
