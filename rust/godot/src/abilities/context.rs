//! `GravityAbilityContext`.

use godot::prelude::*;

use crate::body::GravityCharacterBody3D;
use crate::coerced::Coerced;

/// What a GravityAbility's callbacks are given: one body, and that body's data for the ability.
#[derive(GodotClass)]
#[class(init, base = RefCounted)]
pub struct GravityAbilityContext {
    /// The body that has the ability.
    #[var(get, no_set)]
    body: PhantomVar<Option<Gd<GravityCharacterBody3D>>>,
    /// In the air, the part of the body's `velocity` that came from the platform that it left. Add
    /// it to a velocity that is meant relative to that platform. It is zero on a floor.
    #[var(get, no_set)]
    inherited_velocity: PhantomVar<Vector3>,
    /// The length of this tick, in seconds. It is 0 outside a tick.
    #[var(no_set)]
    pub(super) delta: f32,
    /// False while a tick is being replayed: play sounds and effects only when it is true.
    #[var(no_set)]
    pub(super) fresh: bool,
    /// What the ability remembers about this body. It is part of `movement_snapshot`, so it holds
    /// plain values and no objects.
    #[var]
    pub(super) memory: Coerced<VarDictionary>,
    /// As `memory`, for what a rollback leaves alone: nodes, effects and caches.
    #[var]
    local: Coerced<VarDictionary>,

    pub(super) owner: Option<InstanceId>,
}

#[godot_api]
impl GravityAbilityContext {
    /// Whether the body's action is held in this tick, or was pressed since the last. It is any
    /// ability's `action`, or one of its `extra_actions`. Unlike `Input`, it replays.
    #[func]
    fn is_action_held(&self, action: StringName) -> bool {
        self.get_body().is_some_and(|body| body.bind().is_action_held(&action))
    }

    /// The `velocity` that takes the body's origin to the global `position` in this tick, if nothing
    /// is in the way. It allows for any platform or zone that carries the body.
    #[func]
    fn get_velocity_to(&self, position: Vector3) -> Vector3 {
        let body = self.get_body().filter(|_| self.delta > 0.0);
        body.and_then(|body| body.bind().velocity_to(position, self.delta)).unwrap_or_default()
    }

    #[func]
    fn get_inherited_velocity(&self) -> Vector3 {
        self.get_body().map_or(Vector3::ZERO, |body| body.bind().inherited_velocity())
    }

    #[func]
    fn get_body(&self) -> Option<Gd<GravityCharacterBody3D>> {
        Gd::try_from_instance_id(self.owner?).ok()
    }
}
