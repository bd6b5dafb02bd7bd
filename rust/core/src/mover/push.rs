//! The impulses that a character applies to rigid bodies: by running into them, and by its weight.

use glam::Vec3;

use super::contacts::Contact;
use super::context::MoveContext;
use super::report::{MoveReport, Push};
use crate::math::{planar, square};
use crate::motion::Motion;
use crate::settings::Settings;
use crate::world::{Collider, ColliderKind, World};

/// A solver cannot hold a light body still under more than about this many times its own mass.
pub const MAX_MASS_RATIO: f32 = 10.0;
/// In m/s. A body that is slower than this is only rocking or creeping.
pub const AT_REST: f32 = 0.05;

/// Pushes the rigid body at a blocking contact, at most once in a move, as an inelastic collision.
/// Returns its speed along the normal afterwards (zero or less), or `None` if it is not to be pushed.
pub fn push_rigid_body(
    cx: &mut MoveContext<impl World>,
    contact: &Contact,
    is_own_frame: bool,
) -> Option<f32> {
    let collider = contact.collider.filter(|collider| collider.kind == ColliderKind::Rigid)?;
    let point = cx.query.manifold_centre(contact);
    let rigid = cx.query.world().rigid(collider, point)?;
    let settings = *cx.character().settings();
    let Settings { push_mass, push_max_force, push_rigid_bodies, .. } = settings;
    // A rigid body on the same deck shares the deck's velocity, which the character's leaves out.
    let speed = (rigid.velocity - cx.progress.frame_velocity()).dot(contact.normal);
    let closing_speed = speed - cx.progress.velocity().dot(contact.normal);
    if speed < AT_REST || is_own_frame {
        cx.report.note_if_heavy(collider, rigid.mass, &settings);
    }
    // The walls of a rigid ship are as fixed to its rider as its deck is.
    if is_own_frame {
        return None;
    }
    let earlier = cx.report.pushes.iter().find(|push| push.collider == collider);
    let mut impulse = earlier.map_or(0.0, |push| -push.impulse.dot(contact.normal));
    if earlier.is_none() && push_rigid_bodies && closing_speed > 0.0 {
        let reduced_mass = push_mass * rigid.mass / (push_mass + rigid.mass);
        impulse = (closing_speed * reduced_mass).min(push_max_force * cx.character().delta());
        cx.report.add_push(Push {
            collider,
            point,
            impulse: -contact.normal * impulse,
            is_weight: false,
        });
    }
    Some((speed - impulse / rigid.mass).min(0.0))
}

/// Applies the character's weight to its floor, if that is a rigid body.
pub fn press_on_floor(
    world: &mut impl World,
    settings: &Settings,
    motion: &Motion,
    collider: Option<Collider>,
    delta: f32,
    report: &mut MoveReport,
) {
    if let Some(collider) = collider
        && collider.kind == ColliderKind::Rigid
        && let Some(floor) = motion.floor()
        && let Some(rigid) = world.rigid(collider, floor.point)
    {
        report.note_if_heavy(collider, rigid.mass, settings);
        if !settings.push_rigid_bodies {
            return;
        }
        report.has_light_floor = rigid.mass < settings.push_mass;
        let floor_mass = rigid.effective_mass(motion.gravity_up());
        let mass = settings.push_mass.min(MAX_MASS_RATIO * floor_mass);
        let impulse = motion.gravity_up() * (-mass * settings.gravity(motion.pull) * delta);
        let arm = world.pose(collider).map_or(Vec3::ZERO, |it| floor.point - it.origin);
        let share = tipping_share(arm, motion.gravity_up(), rigid.mass, settings.push_mass);
        let point = floor.point - planar(arm, motion.gravity_up()) * (1.0 - share);
        report.add_push(Push { collider, point, impulse, is_weight: true });
    }
}

/// Returns the share of the weight's torque that turns the floor, whose centre is `arm` from the feet.
///
/// A floor that rolls carries the character sideways, and the rest of the torque goes into that. So a
/// seesaw feels nearly all of it, and a light ball next to none.
fn tipping_share(arm: Vec3, up: Vec3, floor_mass: f32, own_mass: f32) -> f32 {
    /// A solid ball's moment of inertia, over its mass and its squared radius.
    const BALL: f32 = 0.4;
    let floor_inertia = BALL * floor_mass * arm.length_squared();
    let total = floor_inertia + own_mass * square(arm.dot(up));
    if total > 0.0 { floor_inertia / total } else { 1.0 }
}
