//! A copy of everything that decides one zone's answers, so that asking it calls no engine.

use std::cell::{Cell, Ref, RefCell};
use std::rc::{Rc, Weak};

use glam::Vec3;
use godot::classes::{Area3D, Curve, Engine, PhysicsServer3D};
use godot::prelude::*;
use gravity_core::math::Pose;
use gravity_core::motion::NodeId;
use gravity_core::zones::{Answer, Bounds, Field, Influence, Zone, ZoneSample};

use super::monitoring::Monitoring;
use super::registry::{self, Listing};
use super::shapes::{Alarm, ShapeSet, Watched, placement};
use super::source::{Source, Wanted};
use super::visitor::Guests;
use super::zone::GravityZone3D;
use crate::convert::{ToCore, ToEngine};
use crate::identity::id_of;
use crate::log_once::LogOnce;
use crate::script;

pub const NO_SHAPE: &str = "It has no shape, so it acts nowhere. Add a CollisionShape3D child, with a \
                        shape that has a volume.";
const NO_SCALE: &str = "Its scale is zero, or its transform is not finite. Give it a scale above \
                        zero on every axis.";
pub const BAD_CURVE: &str = "Its influence_curve is zero or less inside the zone, which leaves no \
                             gravity there. Raise the curve above zero.";

pub struct Record {
    node: Gd<Area3D>,
    pub listing: Listing,
    pub guests: Guests,
    pub log_once: LogOnce,
    monitoring: Monitoring,
    alarm: Alarm,
    /// The zone's own properties, its script or its place in the tree have changed.
    edited: Cell<bool>,
    in_script: Cell<bool>,
    state: RefCell<State>,
}

#[derive(Default)]
pub struct State {
    pub zone: Zone,
    /// The physics space that it acts in. None while it is disabled or out of the tree.
    pub space: Option<Rid>,
    pub mask: u32,
    pub affects_rigid_bodies: bool,
    /// Why it gives no answer.
    pub fault: Option<&'static str>,
    pub scripted: bool,
    pub id: Option<NodeId>,
    priority: i32,
    style: u32,
    carrying: Option<Pose>,
    carries: bool,
    in_tree: bool,
    /// The bodies that it is a descendant of.
    bearers: Vec<InstanceId>,
    transform: Transform3D,
    placed: bool,
    /// In the zone's space, with disabled shapes too: nothing tells when one is enabled.
    bounds: Option<Bounds>,
    shapes: ShapeSet,
    source: Source,
    curve: Option<Watched>,
}

impl State {
    pub fn world_bounds(&self) -> Bounds {
        let bounds = self.bounds.filter(|_| self.placed);
        bounds.map_or(Bounds::EMPTY, |bounds| self.zone.placement.outer_bounds(bounds))
    }

    pub fn holds(&self, position: Vec3) -> bool {
        self.placed && self.zone.contains(position)
    }

    pub fn rides_on(&self, body: InstanceId) -> bool {
        self.bearers.contains(&body)
    }
}

/// What a look at a zone found.
#[derive(Clone, Copy, PartialEq)]
pub enum Found {
    Same,
    Changed,
    /// Its shapes changed, which they may go on doing with no notice.
    Reshaped,
}

impl Record {
    pub fn new(node: Gd<Area3D>) -> Rc<Self> {
        Rc::new_cyclic(|this: &Weak<Self>| {
            let this = this.clone();
            Self {
                node,
                listing: Listing::default(),
                guests: Guests::default(),
                log_once: LogOnce::default(),
                monitoring: Monitoring::default(),
                alarm: Rc::new(move || this.upgrade().iter().for_each(Self::moved)),
                edited: Cell::new(true),
                in_script: Cell::new(false),
                state: RefCell::default(),
            }
        })
    }

    pub fn is_alive(&self) -> bool {
        self.node.is_instance_valid()
    }

    /// None once the zone is freed.
    pub fn node(&self) -> Option<Gd<GravityZone3D>> {
        self.is_alive().then(|| self.node.clone().cast())
    }

    pub fn state(&self) -> Ref<'_, State> {
        self.state.borrow()
    }

    /// The zone or one of its shapes has moved or changed.
    pub fn moved(self: &Rc<Self>) {
        registry::enqueue(self);
        if Engine::singleton().is_editor_hint() && self.is_alive() {
            self.node.clone().call_deferred("update_gizmos", &[]);
            self.node.clone().call_deferred("update_configuration_warnings", &[]);
        }
    }

    pub fn edited(self: &Rc<Self>) {
        self.edited.set(true);
        self.moved();
    }

    /// The zone has left its world.
    pub fn withdraw(&self) {
        self.edited.set(true);
        let mut state = self.state.borrow_mut();
        (state.space, state.in_tree) = (None, false);
    }

    /// The zone is being freed, though bodies may keep its record for a while.
    pub fn release(&self) {
        self.state.take();
    }

    /// Godot does not tell a node when one of its signals is connected, so this is asked when it
    /// is added, when a character enters it, and now and then.
    pub fn review_monitoring(&self) {
        if self.is_alive() {
            self.monitoring.review(&self.node);
        }
    }

    /// A cheaper question than `look`, about a zone in the tree.
    pub fn has_moved(&self) -> bool {
        self.node.get_global_transform() != self.state().transform
    }

    /// Brings the copy up to date with a zone that has not been freed.
    pub fn look(&self) -> Found {
        let state = &mut *self.state.borrow_mut();
        let edited = self.edited.take();
        if edited && let Some(node) = self.node() {
            self.read_properties(&node, state);
        }
        if let Some(curve) = state.curve.as_ref().filter(|curve| curve.take_change()) {
            let curve = curve.resource.clone().cast::<Curve>();
            state.zone.tuning.influence = Some(Influence::new(|x| curve.sample(x)));
            self.log_once.forget("curve");
        }
        state.mask = self.node.get_collision_mask();
        state.priority = self.node.get_priority();

        let transform = if state.in_tree {
            self.node.get_global_transform()
        } else {
            self.node.get_transform()
        };
        let moved = edited || transform != state.transform;
        if moved {
            let placement = placement(transform);
            (state.transform, state.placed) = (transform, placement.is_some());
            state.zone.placement = placement.unwrap_or_default();
            state.carrying = (state.carries && state.placed).then(|| transform.core());
        }
        let reshaped = self.read_volume(state);
        let follows = !matches!(state.source.wanted, Wanted::Nothing);
        let source_changed = follows && state.source.survey(&self.node, &self.alarm);
        if follows && (source_changed || moved) {
            state.zone.set_field(Field::Shapes(state.source.parts(&state.zone.placement)));
        }
        if !(moved || reshaped || source_changed) {
            return Found::Same;
        }
        self.find_fault(state);
        if reshaped { Found::Reshaped } else { Found::Changed }
    }

    fn read_properties(&self, node: &Gd<GravityZone3D>, state: &mut State) {
        let zone = node.bind();
        let influence = state.zone.tuning.influence.take();
        state.zone.tuning = zone.tuning();
        let curve = zone.influence_curve.clone().map(Gd::upcast::<Resource>);
        if state.curve.as_ref().map(|watched| &watched.resource) == curve.as_ref() {
            state.zone.tuning.influence = influence;
        } else {
            state.curve = curve.map(|curve| Watched::new(curve, &self.alarm));
        }
        if let Some(field) = zone.own_field() {
            state.zone.set_field(field);
        }
        state.source.want(zone.wanted_source());
        state.style = (zone.field as u32) << 1 | u32::from(zone.inverted);
        state.carries = zone.carry_bodies;
        state.affects_rigid_bodies = zone.affects_rigid_bodies;
        state.scripted = has_scripted_field(&self.node);

        state.in_tree = self.node.is_inside_tree();
        state.id = state.in_tree.then(|| id_of(&self.node));
        // The server's space also follows `disable_mode`.
        let space = PhysicsServer3D::singleton().area_get_space(self.node.get_rid());
        state.space = (zone.enabled && space.is_valid()).then_some(space);
        state.bearers = std::iter::successors(self.node.get_parent(), |node| node.get_parent())
            .filter(|node| node.is_class("PhysicsBody3D"))
            .map(|node| node.instance_id())
            .collect();
    }

    fn read_volume(&self, state: &mut State) -> bool {
        let changed = state.shapes.survey(&self.alarm, |survey| survey.shapes_of(&self.node, None));
        if changed {
            state.bounds =
                state.shapes.parts().map(|(part, _)| part.bounds()).reduce(Bounds::union);
            let enabled = state.shapes.parts().filter(|(_, disabled)| !disabled);
            state.zone.set_volume(enabled.map(|(part, _)| part).collect());
        }
        changed
    }

    fn find_fault(&self, state: &mut State) {
        let fault = match state.zone.field() {
            _ if !state.placed => Some(NO_SCALE),
            _ if state.bounds.is_none() => Some(NO_SHAPE),
            Field::Shapes(parts) if parts.is_empty() => state.source.wanted.fault(),
            _ => None,
        };
        if let Some(mended) = state.fault.filter(|&old| Some(old) != fault) {
            self.log_once.forget(mended);
        }
        state.fault = fault;
        if let Some(fault) = fault.filter(|_| state.space.is_some()) {
            self.error_once(fault, fault);
        }
    }

    /// The editor shows faults as configuration warnings instead.
    fn error_once(&self, topic: &str, message: &str) {
        if !Engine::singleton().is_editor_hint() && self.is_alive() {
            self.log_once.error(&self.node.clone().upcast(), topic, message);
        }
    }

    /// What the zone says at `position`, if it is in the tree. May call its script.
    pub fn voice(&self, position: Vec3) -> Option<ZoneSample> {
        let answer = self.answer(position);
        let State { id, priority, style, carrying, .. } = *self.state();
        Some(ZoneSample { id: id?, priority, answer, style, carrying })
    }

    /// May call the zone's script. Asked again from there, it gives the built-in field.
    pub fn answer(&self, position: Vec3) -> Answer {
        let state = self.state();
        if state.fault.is_some() || !state.placed {
            return Answer::default();
        }
        let built_in = state.zone.answer(position);
        if !state.scripted || self.in_script.get() {
            if built_in.curve_failed {
                self.error_once("curve", BAD_CURVE);
            }
            return built_in;
        }
        let multiplier = state.zone.tuning.multiplier;
        drop(state);
        let up = self.ask_script(position);
        match (up.try_normalize(), up.length() * multiplier) {
            (Some(up), weight) if weight.is_finite() => {
                Answer { up, weight, pull: built_in.pull, curve_failed: false }
            }
            _ => Answer::default(),
        }
    }

    fn ask_script(&self, position: Vec3) -> Vec3 {
        self.in_script.set(true);
        let arguments = [position.engine().to_variant()];
        let said = self.node.clone().try_call(&StringName::from("_get_up_at"), &arguments);
        self.in_script.set(false);
        let up = said.as_ref().ok().and_then(|said| said.try_to::<Vector3>().ok());
        up.filter(|up| up.is_finite()).map(ToCore::core).unwrap_or_else(|| {
            let what = said.map_or("could not be called".into(), |it| format!("returned {it}"));
            let fix = "It must take a position and return a finite Vector3, or zero for no answer.";
            self.error_once("script", &format!("Its _get_up_at() {what}. {fix}"));
            Vec3::ZERO
        })
    }
}

fn has_scripted_field(node: &Gd<Area3D>) -> bool {
    let Some(script) = node.get_script() else { return false };
    let runs = script.is_tool() || !Engine::singleton().is_editor_hint();
    runs && script::defines(&script, "_get_up_at")
}
