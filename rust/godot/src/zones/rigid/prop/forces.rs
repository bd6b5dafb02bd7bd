//! Writes a prop's pose, velocity and forces for the coming step to the physics server.

use glam::Vec3;
use godot::classes::PhysicsServer3D;
use godot::classes::physics_server_3d::BodyState;
use godot::prelude::*;
use gravity_core::frames::cargo::{CargoState, Carrier, Load, Velocity};
use gravity_core::zones::shares;

use super::{Coasting, Prop, ZonesAtProp};
use crate::convert::{ToCore, ToEngine};
use crate::zones::overlaps::SampleList;
use crate::zones::rigid::Step;
use crate::zones::rigid::body::{self, Simulated};

/// The most of an angular velocity that is made up for when damping takes it in one step.
const MAX_DAMPED_SHARE: f32 = 0.9;

impl Prop {
    /// Starts the step from `state`, and records the ride.
    pub(super) fn apply(
        &mut self,
        simulated: &Simulated,
        state: CargoState,
        zones: ZonesAtProp,
        is_new: bool,
        step: &mut Step,
    ) {
        self.gravity = zones.gravity;
        let carrier = zones.carrier.as_ref().map(|(_, carrier)| carrier);
        let in_tree = carrier.map_or(state.pose, |it| it.to_node_space(&state.pose));
        self.body.set_pose(simulated, &state.pose, &in_tree);

        let pull = zones.gravity.map(|it| carrier.map_or(it, |by| by.vector_to_engine_space(it)));
        let origin = simulated.transform_at(&state.pose).origin.core();
        let gravity = self.apply_gravity(simulated, origin, pull, step);
        let hull = zones.carrier.as_ref().filter(|(_, carrier)| carrier.is_dynamic());
        let hull = hull.and_then(|(zone, _)| Some(zone.rigid_ancestor()?.instance_id()));
        let mut pull_of_hull = Vec3::ZERO;
        if pull.is_some() && gravity != Some(Vec3::ZERO) {
            pull_of_hull = self.apply_reactions(&zones.samples, in_tree.origin, hull);
        }

        self.ride = None;
        let Some((zone, carrier)) = zones.carrier else {
            return self.set_velocity(simulated, state.velocity);
        };
        let damping = self.set_carried_velocity(simulated, state, &carrier, is_new, step);
        let gravity = gravity.unwrap_or_else(|| simulated.direct.get_total_gravity().core());
        let outside = (gravity - pull_of_hull + damping) * step.delta;
        self.coasting = hull.map(|hull| Coasting {
            hull,
            velocity: state.velocity.linear + outside,
            centre: simulated.direct.get_center_of_mass_local(),
        });
        self.ride = Some((zone, Load::new(state, &carrier, gravity + damping)));
    }

    /// Makes the prop fall by the zones' `pull`, or without one, as if there were no zones. Returns
    /// its acceleration, unless that is left to the engine.
    fn apply_gravity(
        &mut self,
        simulated: &Simulated,
        origin: Vec3,
        pull: Option<Vec3>,
        step: &Step,
    ) -> Option<Vec3> {
        let missed = self.force.take().filter(|_| step.has_missed_one).unwrap_or_default();
        let forecast = step.areas.forecast(self.id(), origin);
        // A zone's area overlaps a prop before the zone holds its centre, and for a step after.
        let Some(gravity) =
            pull.or_else(|| Some(forecast.as_ref()?.without_zones(simulated.space)))
        else {
            self.share.release(&self.body);
            return None;
        };
        let gravity = gravity * self.body.gravity_scale();
        let share = self.share.take(&self.body, simulated, gravity, forecast.as_ref());
        if gravity != Vec3::ZERO {
            let force = *self.force.insert((gravity - share) * self.body.mass()) + missed;
            self.apply_force(force);
            // Like any force, this keeps Jolt from putting a slow prop to sleep in mid-air.
            if force == Vec3::ZERO {
                body::set(self.body.rid, BodyState::SLEEPING, false);
            }
        }
        Some(gravity)
    }

    /// Sets a carried prop's velocity. The engine damps the velocity that it is given, so the
    /// carrier's share of that is made up for. Returns the acceleration of the damping that is left.
    fn set_carried_velocity(
        &mut self,
        simulated: &Simulated,
        state: CargoState,
        carrier: &Carrier,
        is_new: bool,
        step: &mut Step,
    ) -> Vec3 {
        let centre = state.pose.origin;
        let [linear, angular] = self.body.damping(simulated, is_new);
        let linear = linear.min(1.0 / step.delta);
        let at_rest = if self.is_aboard { carrier.velocity_at(centre) } else { Velocity::ZERO };
        let by_teleport = carrier.velocity_by_teleport_at(centre);
        let (mut velocity, undamped) = (state.velocity, at_rest - by_teleport);
        if undamped != Velocity::ZERO {
            self.apply_force(undamped.linear * linear * self.body.mass());
            let share = (angular * step.delta).min(MAX_DAMPED_SHARE);
            velocity.angular += undamped.angular * share / (1.0 - share);
        }
        self.set_velocity(simulated, velocity);
        self.move_by_teleport(by_teleport, step);
        (at_rest.linear - state.velocity.linear) * linear
    }

    fn set_velocity(&mut self, simulated: &Simulated, velocity: Velocity) {
        if velocity != simulated.state.velocity {
            self.body.set_velocity(velocity);
            self.is_driven = true;
        }
    }

    /// Takes `velocity` out of the coming step, in the server only.
    pub(super) fn move_by_teleport(&mut self, velocity: Velocity, step: &mut Step) {
        if velocity != Velocity::ZERO {
            let rest = body::velocity(self.body.rid) - velocity;
            body::set(self.body.rid, BodyState::LINEAR_VELOCITY, rest.linear.engine());
            body::set(self.body.rid, BodyState::ANGULAR_VELOCITY, rest.angular.engine());
            step.by_teleport.insert(self.id(), velocity);
            (self.by_teleport, self.is_driven) = (velocity, true);
        }
    }

    fn apply_force(&mut self, force: Vec3) {
        PhysicsServer3D::singleton().body_apply_central_force(self.body.rid, force.engine());
        self.is_driven = true;
    }

    /// A zone on a rigid body pulls that body toward the prop as hard as it pulls the prop, so the
    /// weight of its cargo neither pushes nor turns a ship. Returns the prop's acceleration by
    /// the zones of `hull`.
    fn apply_reactions(
        &self,
        samples: &SampleList,
        centre: Vec3,
        hull: Option<InstanceId>,
    ) -> Vec3 {
        let mut by_hull = Vec3::ZERO;
        if self.overlaps.zones.iter().all(|zone| zone.rigid_ancestor().is_none()) {
            return by_hull;
        }
        let (mass, scale) = (self.body.mass(), self.body.gravity_scale());
        for (id, share) in shares(samples) {
            let ship = self.overlaps.zone(id).and_then(|zone| zone.rigid_ancestor());
            if let Some(mut ship) = ship.filter(|ship| body::is_dynamic(ship.get_rid())) {
                let offset = centre.engine() - ship.get_global_position();
                ship.apply_force_ex((-share * scale * mass).engine()).position(offset).done();
                if hull == Some(ship.instance_id()) {
                    by_hull += share * scale;
                }
            }
        }
        by_hull
    }
}
