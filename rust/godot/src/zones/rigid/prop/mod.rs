//! Makes one prop ready for a physics step: its carrier's motion, then its gravity.

mod forces;
mod own_area;
mod share;

use std::rc::Rc;

use glam::Vec3;
use godot::classes::physics_server_3d::BodyState;
use godot::prelude::*;
use gravity_core::frames::cargo::{CargoState, Carrier, Followed, Load, Velocity};

use self::own_area::OwnArea;
use self::share::EngineShare;
use super::Step;
use super::body::{self, PropBody, Simulated};
use super::carriers::Carriers;
use super::sleep::Stillness;
use crate::convert::{ToCore, is_same};
use crate::zones::ZoneQuery;
use crate::zones::cache::ZoneCache;
use crate::zones::overlaps::{Overlaps, QueryTarget, SampleList};

/// A sleeping prop wakes when its gravity changes by this share: about half a degree.
const WAKING_CHANGE: f32 = 0.01;

/// It also wakes when its carrier would give it this speed, in m/s or rad/s, or would move it this
/// many metres. A rigid hull that is falling asleep stays below both.
const WAKING_SPEED: f32 = 0.05;
const WAKING_SHIFT: f32 = 0.002;

/// A prop with no velocity that is this far from where it was, in metres, has been teleported.
const TELEPORT_DISTANCE: f32 = 0.25;

pub struct Prop {
    pub body: PropBody,
    pub stillness: Stillness,
    overlaps: Overlaps,
    /// What the zones last gave it. `None` while it has ordinary gravity.
    gravity: Option<Vec3>,
    share: EngineShare,
    /// While it has a custom integrator, and the zones give it gravity.
    own_area: Option<OwnArea>,
    /// The part of its weight that it was given as a force for the last step, if it had a weight
    /// from us.
    force: Option<Vec3>,
    ride: Option<(Rc<ZoneCache>, Load)>,
    /// Its centre of mass when last seen. `None` until it is simulated.
    centre: Option<Vec3>,
    /// Where it slept through the last step, if it did.
    bed: Option<Bed>,
    /// It has just entered the tree, or has just started to be simulated.
    is_new: bool,
    /// It has a force or a velocity from the zones for the coming step.
    is_driven: bool,
    /// It has moved more with its carrier than with the world, so damping slows it relative to the
    /// carrier. A zone that only sweeps over a prop does not drag it along.
    is_aboard: bool,
    /// The part of its velocity that was kept out of the last step.
    by_teleport: Velocity,
    coasting: Option<Coasting>,
}

/// What a prop on a rigid hull would do in the step if that hull neither pulled nor touched it.
struct Coasting {
    hull: InstanceId,
    /// At the end of the step.
    velocity: Vec3,
    /// The prop's centre of mass, in its own space.
    centre: Vector3,
}

/// Where a prop sleeps, so that its zones can be asked without reading it from the server.
#[derive(Clone, Copy)]
struct Bed {
    space: Rid,
    centre: Vec3,
    /// Of its node.
    transform: Transform3D,
}

/// What the zones do at a prop's centre of mass.
struct ZonesAtProp {
    /// `None` for ordinary gravity.
    gravity: Option<Vec3>,
    carrier: Option<(Rc<ZoneCache>, Carrier)>,
    /// The samples that `gravity` is the blend of.
    samples: SampleList,
}

impl Prop {
    pub fn new(body: PropBody, is_new: bool) -> Self {
        Self {
            body,
            stillness: Stillness::default(),
            overlaps: Overlaps::default(),
            gravity: None,
            share: EngineShare::default(),
            own_area: None,
            force: None,
            ride: None,
            centre: None,
            bed: None,
            is_new,
            is_driven: false,
            is_aboard: false,
            by_teleport: Velocity::ZERO,
            coasting: None,
        }
    }

    pub fn id(&self) -> InstanceId {
        self.body.node.instance_id_unchecked()
    }

    /// The body has left the tree and entered it again, perhaps in another world.
    pub fn reenter(&mut self) {
        self.bed = None;
        self.share.detach();
    }

    pub fn is_driven(&self) -> bool {
        self.is_driven
    }

    /// The zone that carried it in the last step.
    pub fn carrier(&self) -> Option<Gd<Node3D>> {
        self.ride.as_ref()?.0.node().map(Gd::upcast)
    }

    pub fn by_teleport(&self) -> Velocity {
        self.by_teleport
    }

    /// Runs as a physics frame begins. A static deck may have moved since the last step, with a synced
    /// hull or in a drawn frame. The prop goes along now, so that scripts and characters find it there.
    pub(super) fn catch_up_with_ship(&mut self, carriers: &Carriers) {
        let is_ready = self.body.node.is_instance_valid() && self.body.node.is_inside_tree();
        if let Some((zone, ride)) = self.ride.as_mut().filter(|_| is_ready)
            && carriers.is_teleported(zone.instance_id())
            && let Some(zone) = zone.node().filter(|zone| zone.is_inside_tree())
            && let Some(moved) = ride.drag_to(zone.get_global_transform().core())
        {
            self.body.displace(&moved);
        }
    }

    /// Runs right after a step.
    pub(super) fn read_stepped(&mut self, carriers: &Carriers) {
        if let Some((zone, ride)) = &mut self.ride
            && carriers.is_synced(zone)
            && self.body.node.is_instance_valid()
        {
            ride.set_stepped(body::velocity(self.body.rid));
        }
    }

    /// Runs right after a step. Whatever its hull has done to the prop, the prop has done back.
    /// That may be between physics frames, where a threaded server gives out no direct state.
    pub(super) fn report_recoil(&mut self, carriers: &mut Carriers) {
        let PropBody { node, rid, .. } = &self.body;
        if let Some(Coasting { hull, velocity, centre }) = self.coasting.take()
            && node.is_instance_valid()
            && body::is_dynamic(*rid)
        {
            let mass = self.body.mass();
            let impulse = (velocity - body::velocity(*rid).linear) * mass;
            let centre = body::get::<Transform3D>(*rid, BodyState::TRANSFORM) * centre;
            carriers.add_recoil(hull, mass, impulse, centre.core());
        }
    }

    /// Runs before a step that takes no time. Jolt would store up its share of the gravity.
    pub fn stop_time(&mut self) {
        if self.force.is_some() && self.body.node.is_instance_valid() {
            self.share.suspend(&self.body);
        }
    }

    pub fn add_velocity(&mut self, velocity: Velocity) {
        if self.body.node.is_instance_valid() {
            self.body.set_velocity(body::velocity(self.body.rid) + velocity);
        }
    }

    /// Returns whether the body is still in the tree.
    pub(super) fn prepare(&mut self, step: &mut Step) -> bool {
        if !self.body.node.is_instance_valid() {
            return false;
        }
        if !self.body.node.is_inside_tree() {
            self.release();
            return false;
        }
        if step.is_repeat && (self.is_driven || self.ride.is_some()) {
            self.move_by_teleport(self.by_teleport, step);
            return true;
        }
        let was_driven = std::mem::take(&mut self.is_driven);
        self.by_teleport = Velocity::ZERO;
        if !was_driven {
            self.force = None;
        }
        let asleep = self.body.is_asleep(self.is_new);
        if (asleep && was_driven || self.ride.is_some()) && !self.body.is_in_space() {
            // Its `process_mode` has disabled it, most likely with its whole level. The ride goes on
            // from here when it is enabled.
            self.ride.as_ref().inspect(|(zone, _)| step.carriers.keep(zone));
            return true;
        }
        let asleep =
            asleep && !(was_driven && step.sleep.is_premature(&self.body, &self.stillness));
        self.bed = self.bed.filter(|&bed| asleep && self.is_left_alone(bed, step));
        if self.bed.is_some() || !self.body.node.is_instance_valid() {
            return self.body.node.is_instance_valid();
        }
        match self.body.read() {
            Some(simulated) if !self.body.has_custom_integrator() => {
                self.own_area = None;
                self.drive(&simulated, asleep, step);
            }
            simulated => {
                (self.ride, self.centre, self.is_new) = (None, None, true);
                match simulated {
                    Some(simulated) => self.hand_over_gravity(&simulated, step),
                    None => self.release(),
                }
            }
        }
        self.body.node.is_instance_valid()
    }

    /// Leaves it to the body's custom integrator to apply the zones' gravity.
    fn hand_over_gravity(&mut self, simulated: &Simulated, step: &mut Step) {
        self.share.release(&self.body);
        let (space, centre) = (simulated.space, simulated.state.pose.origin);
        self.gravity = self.query(space, centre, step).and_then(|zones| zones.gravity);
        let area = self.own_area.take().filter(|area| area.is_in(space));
        let Some(gravity) = self.gravity.filter(|_| self.body.node.is_inside_tree()) else {
            return;
        };
        self.own_area = area.or_else(|| self.body.node.get_world_3d().map(OwnArea::new));
        if let Some(area) = &self.own_area {
            area.update(centre, self.body.node.get_collision_layer(), gravity);
        }
    }

    /// Whether a sleeping prop is where it was, with the same gravity and the same ride.
    fn is_left_alone(&mut self, bed: Bed, step: &mut Step) -> bool {
        let is_steady = |(zone, ride): &(Rc<ZoneCache>, Load)| {
            step.carriers.get(zone).is_some_and(|it| ride.is_unchanged(&it))
        };
        is_same(&self.body.node.get_global_transform(), &bed.transform)
            && self.ride.as_ref().is_none_or(is_steady)
            && self.query(bed.space, bed.centre, step).is_some_and(|zones| {
                is_alike(zones.gravity, self.gravity)
                    && (self.is_riding(&zones) || self.ride.is_none() && zones.carrier.is_none())
            })
    }

    fn drive(&mut self, simulated: &Simulated, asleep: bool, step: &mut Step) {
        let now = simulated.state;
        let followed = self.ride.as_ref().and_then(|(zone, ride)| {
            let carrier = step.carriers.get(zone)?;
            Some((ride.follow(now, &carrier), carrier))
        });
        let sleeps_on =
            asleep && followed.is_some_and(|(it, carrier)| self.sleeps_on(now, it.state, &carrier));
        let in_tree =
            followed.map_or(now.pose, |(it, carrier)| carrier.to_node_space(&it.state.pose));
        let Some(zones) = self.query(simulated.space, in_tree.origin, step) else { return };
        let state = self.board(now, followed.map(|(it, _)| it), &zones, step.delta);

        let is_new = std::mem::take(&mut self.is_new);
        let keeps_gravity = is_alike(zones.gravity, self.gravity);
        if asleep && keeps_gravity && is_undisturbed(now, state) {
            if !(sleeps_on && self.is_riding(&zones)) {
                self.ride = zones.carrier.map(|(zone, it)| (zone, Load::new(now, &it, Vec3::ZERO)));
            }
            let transform = self.body.node.get_global_transform();
            self.bed = Some(Bed { space: simulated.space, centre: in_tree.origin, transform });
            return;
        }
        if asleep {
            body::set(self.body.rid, BodyState::SLEEPING, false);
            self.stillness.wake();
        } else if !keeps_gravity {
            self.stillness.stir();
        }
        self.apply(simulated, state, zones, is_new, step);
        if self.is_driven {
            self.stillness.observe(simulated.transform, step.delta);
        }
    }

    /// Returns `None` if a zone's script has freed the body.
    fn query(&mut self, space: Rid, centre: Vec3, step: &mut Step) -> Option<ZonesAtProp> {
        let layers = self.body.node.get_collision_layer();
        let query = ZoneQuery { space, centre, layers, on_floor: false, dominant: None };
        self.overlaps.find(QueryTarget::RigidBody(self.id()), &query);
        let mut samples = SampleList::new();
        let reading = self.overlaps.read_into(&query, &mut samples);
        if reading.gravity().is_none() {
            samples.clear();
        }
        // Like a character, it keeps what it had in a zone that has no direction.
        let kept = self.gravity.filter(|_| reading.inside && !reading.surface);
        let zone = reading.carrier.and_then(|frame| self.overlaps.zone(frame.node));
        let carrier = zone.and_then(|it| Some((it.clone(), step.carriers.get(it)?)));
        let zones = ZonesAtProp { gravity: reading.gravity().or(kept), carrier, samples };
        self.body.node.is_instance_valid().then_some(zones)
    }

    /// Whether the zone that carries it now is the one that did in the last step.
    fn is_riding(&self, zones: &ZonesAtProp) -> bool {
        matches!((&self.ride, &zones.carrier), (Some((old, _)), Some((new, _))) if old == new)
    }

    /// Returns the state to start the step with. A prop that crosses into or out of a carrier keeps
    /// its world velocity. One that a script puts there with no velocity is at rest in it.
    fn board(
        &mut self,
        now: CargoState,
        followed: Option<Followed>,
        zones: &ZonesAtProp,
        delta: f32,
    ) -> CargoState {
        let has_teleported = self.centre.replace(now.pose.origin).is_some_and(|last| {
            last.distance(now.pose.origin - now.velocity.linear * delta) > TELEPORT_DISTANCE
        });
        let was_placed = self.is_new || followed.map_or(has_teleported, |it| it.teleported);
        let mut state = followed.filter(|_| !was_placed).map_or(now, |it| it.state);
        let Some((_, carrier)) = &zones.carrier else { return state };
        let is_riding = self.is_riding(zones);
        if was_placed {
            state.pose = carrier.to_engine_space(&now.pose);
            if now.velocity.linear == Vec3::ZERO {
                state.velocity = now.velocity + carrier.velocity_at(state.pose.origin);
            } else if let Some(followed) = followed.filter(|_| is_riding) {
                state.velocity = followed.state.velocity;
            }
        }
        let relative = state.velocity - carrier.velocity_at(state.pose.origin);
        self.is_aboard = (self.is_aboard && is_riding)
            || relative.linear.length() <= state.velocity.linear.length();
        state
    }

    /// Returns whether a sleeping prop's carrier leaves it asleep, and if so keeps its ride going.
    fn sleeps_on(&mut self, now: CargoState, carried: CargoState, carrier: &Carrier) -> bool {
        let undisturbed = is_undisturbed(now, carried);
        if undisturbed && let Some((_, ride)) = &mut self.ride {
            ride.skip(now, carrier);
        }
        undisturbed
    }

    /// Gives it ordinary gravity back.
    fn release(&mut self) {
        (self.gravity, self.own_area) = (None, None);
        self.share.release(&self.body);
    }
}

fn is_undisturbed(now: CargoState, carried: CargoState) -> bool {
    let change = carried.velocity - now.velocity;
    change.linear.length().max(change.angular.length()) < WAKING_SPEED
        && now.pose.origin.distance(carried.pose.origin) < WAKING_SHIFT
}

fn is_alike(a: Option<Vec3>, b: Option<Vec3>) -> bool {
    match (a, b) {
        (Some(a), Some(b)) => a.distance(b) <= WAKING_CHANGE * a.length().max(b.length()),
        _ => a == b,
    }
}
