//! Answers a follower's questions from the body, the crowd and the map.

use glam::Vec3;
use godot::prelude::*;
use gravity_core::math::Pose;
use gravity_core::navigation::{Gravity, Hit, Other, Surroundings};

use crate::body::GravityCharacterBody3D as Body;
use crate::navigation::crowd::Seeker;
use crate::navigation::map::SharedMap;
use crate::pass::Pass;

pub struct Around<'a> {
    body: Gd<Body>,
    map: &'a SharedMap,
    seeker: Seeker<'a>,
    /// Where the follower's space is, and so where the physics engine has it.
    space: Pose,
    /// There is one from the first question about the level. Most ticks ask none.
    pass: Option<Pass>,
}

impl<'a> Around<'a> {
    pub fn new(body: Gd<Body>, map: &'a SharedMap, seeker: Seeker<'a>, space: Pose) -> Self {
        Self { body, map, seeker, space, pass: None }
    }

    /// Returns `None` if a script that an earlier question called has freed the body.
    fn scout(&mut self) -> Option<&mut Gd<Body>> {
        if !self.body.is_instance_valid() || !Body::may_scout() {
            return None;
        }
        if self.pass.is_none() {
            self.pass = Some(Pass::begin());
            self.body.bind_mut().prepare_to_scout();
        }
        Some(&mut self.body)
    }
}

impl Surroundings for Around<'_> {
    fn can_look(&self) -> bool {
        Body::may_scout()
    }

    fn ray(&mut self, from: Vec3, to: Vec3) -> Option<Hit> {
        let space = self.space;
        let hit = Body::scout_ray(self.scout()?, space.place(from), space.place(to))?;
        let normal = space.rotation.conjugate() * hit.normal;
        Some(Hit { point: space.local_point(hit.point), normal, ..hit })
    }

    fn gravity(&mut self, centre: Vec3, up: Vec3, is_on_floor: bool) -> Gravity {
        let space = self.space;
        let found = self.scout().and_then(|body| {
            Body::scout_gravity(body, space.place(centre), space.rotation * up, is_on_floor)
        });
        let unchanged = Gravity { up, pull: self.seeker.senses.stance.pull };
        found.map_or(unchanged, |it| Gravity { up: space.rotation.conjugate() * it.up, ..it })
    }

    fn ladder(&mut self, feet: Vec3, up: Vec3) -> Option<Pose> {
        let space = self.space;
        let ladder = self.scout()?.bind().scout_ladder(space.place(feet), space.rotation * up)?;
        Some(space.to_local(&ladder))
    }

    fn others(&mut self, range: f32, limit: usize) -> Vec<Other> {
        if limit == 0 { Vec::new() } else { self.map.crowd().near(&self.seeker, range, limit) }
    }

    fn marks(&mut self, range: f32) -> Vec<Other> {
        if self.seeker.layers.mask == 0 {
            Vec::new()
        } else {
            self.map.crowd().marks(&self.seeker, range)
        }
    }

    fn take_turn(&mut self, claim: f32) -> bool {
        self.map.take_turn(self.seeker.senses.id, claim)
    }
}
