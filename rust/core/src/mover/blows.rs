//! `pushed_by_rigid_bodies`: a rigid body that hits the character shares its momentum with it.
//!
//! To the engine a character has endless mass, so a boulder that reached one would stop dead. The
//! collision is therefore made here, in the tick before the engine would make it. From then on the
//! character keeps just ahead of the boulder, and the two exchange momentum in each tick. Where the
//! character cannot give way, as against a wall, the boulder does reach it, and the engine stops that.

use arrayvec::ArrayVec;
use glam::Vec3;

use super::character::Character;
use super::contacts::{Contact, ContactQuery, StartFloor};
use super::tolerances::{MAX_SUBSTEPS, RIGID_SLOP};
use super::{MoveFrame, Mover, Push};
use crate::math::planar;
use crate::motion::Motion;
use crate::world::{Collider, World};

/// Rigid bodies are looked for as far off as they come in a tick at this speed, in m/s.
const FASTEST: f32 = 60.0;
/// A rigid body that comes at fewer of the character's radii a second than this is only settling.
const SLOWEST: f32 = 0.25;
/// The floor takes a blow that is within 17° of straight down on the body.
const OVERHEAD_SIN: f32 = 0.3;

/// What the rigid bodies round a character do to it in one move.
#[derive(Default)]
pub struct Blows {
    /// The change in the character's velocity.
    pub change: Vec3,
    /// A further velocity, for this move only, that keeps the character out of the engine's reach.
    pub clearing: Vec3,
    /// The impulses that the rigid bodies get in return.
    pub pushes: ArrayVec<Push, 4>,
}

impl<W: World> Mover<'_, W> {
    /// Collides the character, which is about to move by `velocity`, with each rigid body that would
    /// hit it before its next move.
    pub fn take_blows(
        &mut self,
        motion: &Motion,
        velocity: Vec3,
        is_on_floor: bool,
        frame: MoveFrame,
        delta: f32,
    ) -> Blows {
        let Self { shape, settings, .. } = *self;
        let (centre, up) = (motion.centre(shape), motion.gravity_up());
        let free = |it: Vec3| settings.unlocked(if is_on_floor { planar(it, up) } else { it });
        let (slowest, mut blows) = (SLOWEST * shape.radius, Blows::default());
        // A frame that stalls for a tick, or makes up for one, has its cargo seem to fly at the character.
        let jitters = motion.frames.platform_then_carrier().filter_map(|frame| frame.jitter);
        let doubt = 2.0 * jitters.fold(0.0, |most, it| it.deviation.length().max(most));
        let reach = shape.bounding_radius() + FASTEST * delta;
        for (collider, bounce) in self.world.rigid_bodies_near(centre, reach) {
            let rigid =
                self.world.rigid(collider, centre).filter(|_| Some(collider) != frame.platform);
            let Some(coming) = rigid.map(|it| it.velocity - frame.world_velocity) else { continue };
            if coming.length() < slowest + doubt || blows.pushes.is_full() {
                continue;
            }
            let own = velocity + blows.change;
            let sweep = free(own - coming) * delta;
            let Some(contact) = self.first_contact(motion, collider, sweep, delta) else {
                continue;
            };
            let Contact { point, normal, distance, .. } = contact;
            let Some(rigid) = self.world.rigid(collider, point) else { continue };
            let (speed, way) = ((rigid.velocity - frame.world_velocity).dot(normal), free(normal));
            let closing = speed - own.dot(normal);
            let hits = speed > slowest && closing > 0.0 && distance - closing * delta < RIGID_SLOP;
            if !hits || way.length() < OVERHEAD_SIN {
                continue;
            }
            let (mass, other_mass) = (settings.push_mass, rigid.effective_mass(normal));
            let share = other_mass / (mass + other_mass * way.length_squared());
            let change = (1.0 + bounce) * closing * share;
            blows.change += way * change;
            blows.clearing +=
                way * (share * (RIGID_SLOP - distance).clamp(0.0, RIGID_SLOP) / delta);
            let impulse = normal * (-change * mass);
            blows.pushes.push(Push { collider, point, impulse, is_weight: false });
        }
        blows
    }

    /// Returns the first contact with `collider` on the way along `sweep`. Its `distance` is that from
    /// where the character is now.
    fn first_contact(
        &mut self,
        motion: &Motion,
        collider: Collider,
        sweep: Vec3,
        delta: f32,
    ) -> Option<Contact> {
        let (centre, character) =
            (motion.centre(self.shape), Character::new(self.shape, self.settings, motion, delta));
        let steps = (sweep.length() / character.max_substep()).ceil().clamp(1.0, MAX_SUBSTEPS);
        let mut query =
            ContactQuery::new(&mut self.world, self.contacts, character, StartFloor::NONE);
        (0..=steps as u32).find_map(|step| {
            let offset = sweep * (step as f32 / steps);
            query.gather(centre + offset);
            let contact = query.identified().find(|it| it.collider == Some(collider))?;
            let point = query.manifold_centre(&contact);
            Some(Contact {
                point,
                distance: contact.distance - offset.dot(contact.normal),
                ..contact
            })
        })
    }
}
