//! The methods of `GravityMover3D` by which the world acts on a body: forces and seats.

use glam::Vec3;
use godot::classes::Area3D;
use godot::prelude::*;

use super::GravityMover3D;
use crate::body::{Body, seat};

/// No force or impulse may give more than this, in m/s² or m/s. It is far beyond any game, and a snapshot
/// can hold what it leads to.
const MAX_EFFECT: f32 = 1e6;

#[godot_api(secondary)]
impl GravityMover3D {
    /// Gives the body a blow, in N·s, as it would a rigid body with a mass of `push_mass`. The speed is
    /// added to the body's own movement, so steering does not cancel it. On a floor it fades in about a
    /// quarter of a second, and more slowly with less grip. A hard blow knocks the body down, if the
    /// profile has a `knockdown_speed`.
    #[func]
    fn apply_impulse(&mut self, impulse: Vector3) {
        let Some(mut body) = self.body() else { return };
        let body = &mut *body.bind_mut();
        if let Some(change) = body.per_mass("apply_impulse()", impulse, body.motion.forces.kick) {
            body.motion.forces.kick += change;
            body.abilities.take_impulse(body.motion.forces.kick);
        }
    }

    /// Pushes the body during its next tick, in newtons, as it would a rigid body with a mass of
    /// `push_mass`. Call it in every physics frame for a steady push. In the air the body then gains
    /// speed steadily, and on a floor it drifts at a steady speed.
    #[func]
    fn apply_force(&mut self, force: Vector3) {
        // A body that is paused would save up the forces of all those frames for one tick.
        let Some(mut body) = self.body().filter(|it| it.is_inside_tree() && it.can_process())
        else {
            return;
        };
        let body = &mut *body.bind_mut();
        if let Some(gain) = body.per_mass("apply_force()", force, body.motion.forces.acceleration) {
            body.motion.forces.acceleration += gain;
        }
    }

    /// Puts the body in a seat, from any distance. The seat is any Area3D: the body's feet go to its
    /// origin, facing its -Z. Returns false if another body sits there, or if this one cannot sit, as
    /// when it is dead. To get out, jump or call `stop_ability(&"sitting")`.
    #[func(gd_self)]
    fn sit_in(this: Gd<Self>, seat: Variant) -> bool {
        let body = this.bind().body();
        body.is_some_and(|mut body| seat::sit_in(&mut body, &seat))
    }

    /// The seat that the body sits in, or null.
    #[func]
    fn get_seat(&self) -> Option<Gd<Area3D>> {
        seat::seat_of(&self.body()?.bind())
    }

    /// Whether one of the body's own buttons is held, or has been pressed since its last tick. A
    /// vehicle can read its rider's buttons with this. The action is one that an ability listens to.
    #[func]
    fn is_action_held(&self, action: StringName) -> bool {
        self.body().is_some_and(|mut body| body.bind_mut().is_action_held(&action))
    }
}

impl Body {
    /// Divides a force or an impulse by the body's mass. Returns `None` for one that does nothing, and
    /// says once why for one that is refused. `pending` is what others have given in this tick.
    fn per_mass(&mut self, method: &str, given: Vector3, pending: Vec3) -> Option<Vec3> {
        self.check_thread().ok()?;
        let effect =
            self.log.finite(method, given).filter(|it| *it != Vec3::ZERO)? / self.push_mass;
        if !(effect + pending).abs().cmple(Vec3::splat(MAX_EFFECT)).all() {
            let message = format!(
                "{method} was given {given}, which is too much for a push_mass of {} kg and is \
                 ignored. Give it less, or raise push_mass.",
                self.push_mass
            );
            self.log.error(&format!("{method} mass"), &message);
            return None;
        }
        self.control.note_launch();
        Some(effect)
    }
}
