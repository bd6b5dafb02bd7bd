//! The optional methods that a script on the body may define.

use std::cell::Cell;
use std::rc::Rc;

use glam::Vec3;
use godot::classes::CharacterBody3D;
use godot::prelude::*;
use gravity_core::math::direction;

use super::{Aborted, Body, alive};
use crate::convert::ToEngine;
use crate::script;

const GET_GRAVITY_UP: &str = "_get_gravity_up";
const CAN_COLLIDE_WITH: &str = "_can_collide_with";

/// Empty until the body first has a script.
#[derive(Default)]
pub struct ScriptHooks(Option<Defined>);

/// The names of the methods that the script defines.
struct Defined {
    gravity_up: Option<StringName>,
    can_collide: Option<StringName>,
    script_changed: Rc<Cell<bool>>,
}

impl ScriptHooks {
    /// Looks into the script when there first is one, and again only when it is replaced. Until
    /// then it is polled, since a node's first connection takes over 1 KiB.
    #[inline]
    pub fn refresh(&mut self, node: &mut Gd<CharacterBody3D>) {
        let stale = match &self.0 {
            Some(defined) => defined.script_changed.take(),
            None => node.get_script().is_some(),
        };
        if stale {
            self.read_script(node);
        }
    }

    #[cold]
    fn read_script(&mut self, node: &mut Gd<CharacterBody3D>) {
        let script_changed = self.0.take().map(|old| old.script_changed).unwrap_or_else(|| {
            let changed = Rc::new(Cell::new(false));
            let flag = changed.clone();
            let listener = node.linked_callable("note a new script", move |_| flag.set(true));
            node.connect("script_changed", &listener);
            changed
        });
        let script = node.get_script();
        let defined = |name: &str| {
            script.as_ref().filter(|it| script::defines(it, name)).map(|_| StringName::from(name))
        };
        self.0 = Some(Defined {
            gravity_up: defined(GET_GRAVITY_UP),
            can_collide: defined(CAN_COLLIDE_WITH),
            script_changed,
        });
    }

    pub fn gravity_up(&self) -> Option<&StringName> {
        self.current()?.gravity_up.as_ref()
    }

    pub fn can_collide(&self) -> Option<&StringName> {
        self.current()?.can_collide.as_ref()
    }

    /// A script that is replaced in the middle of a tick is not called for the rest of it.
    fn current(&self) -> Option<&Defined> {
        self.0.as_ref().filter(|defined| !defined.script_changed.get())
    }
}

/// Returns the script's up, if it has one now.
pub fn ask_gravity_up(
    this: &mut Gd<Body>,
    method: &StringName,
    previous: Vec3,
) -> Result<Option<Vec3>, Aborted> {
    let answer = call(this, method, previous.engine().to_variant())?;
    let log = &this.bind().log;
    match answer.try_to::<Vector3>() {
        Ok(up) if up.is_finite() => Ok(log.finite(GET_GRAVITY_UP, up).and_then(direction)),
        _ => {
            let fix = "Return a finite Vector3, or Vector3.ZERO for no answer.";
            let message = format!("{GET_GRAVITY_UP}() returned {answer}, which is ignored. {fix}");
            log.error(GET_GRAVITY_UP, &message);
            Ok(None)
        }
    }
}

pub fn ask_can_collide(
    this: &mut Gd<Body>,
    method: &StringName,
    collider: &Gd<Node3D>,
) -> Result<bool, Aborted> {
    let answer = call(this, method, collider.to_variant())?;
    Ok(answer.try_to().unwrap_or_else(|_| {
        let message = format!(
            "{CAN_COLLIDE_WITH}() returned {answer}, which is taken as true. Return a bool."
        );
        this.bind().log.error(CAN_COLLIDE_WITH, &message);
        true
    }))
}

/// A method that cannot be called, as one with the wrong parameters, returns null.
fn call(this: &mut Gd<Body>, method: &StringName, argument: Variant) -> Result<Variant, Aborted> {
    let answer = this.try_call(method, &[argument]).unwrap_or_default();
    alive(this).map(|_| answer)
}
