//! `GravityGround`, and the list in which a body looks up the ground of a collider.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use godot::classes::notify::NodeNotification;
use godot::classes::{AudioStream, CsgShape3D};
use godot::prelude::*;
use gravity_core::abilities::{Modifiers, Underfoot, check_ground_label};

use crate::engine::in_editor;
use crate::log_once::ObjectLog;

const NO_COLLIDER: &str = "Its parent is nothing that a character can stand on, so it does nothing. \
    Make it a child of a StaticBody3D or another physics body, of a GridMap, or of a CSG node that \
    is not inside another.";

thread_local! {
    /// The grounds that are in the tree, by their colliders.
    static GROUNDS: RefCell<BTreeMap<InstanceId, Vec<Entry>>> = const { RefCell::new(BTreeMap::new()) };
    static REVISION: Cell<u64> = const { Cell::new(0) };
}

struct Entry {
    ground: InstanceId,
    underfoot: Underfoot,
    label: String,
}

/// Makes its parent ice, mud or a one-way platform, for the characters that stand on it.
///
/// Add it as a child of a StaticBody3D or any other physics body, of a CSG node or of a GridMap. It acts
/// on the whole of that collider.
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct GravityGround {
    /// Multiplies the top speed of a character that stands here. Mud is about 0.5.
    #[export(range = (0.0, 3.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    modify_speed: f32,
    /// Multiplies how quickly a character gains and loses speed here. Ice is about 0.05. With little
    /// grip a character also slides down a slope, and wind or a blow takes it further.
    #[export(range = (0.0, 3.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    modify_grip: f32,
    /// Multiplies the height of a jump from here. At 0 a character cannot jump.
    #[export(range = (0.0, 3.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = 1.0)]
    modify_jump: f32,
    /// A label that is on while a character stands here, for an ability's conditions and for
    /// `has_ability_label()`.
    #[export]
    #[var(set)]
    label: StringName,
    /// What the addon's `sounds.tscn` plays for a step here, in place of its own footstep.
    #[export]
    footstep_sound: Option<Gd<AudioStream>>,
    /// The collider holds a character from above, and lets it through from below and from the side. To
    /// drop through, the player crouches and presses jump.
    #[export]
    #[var(set)]
    one_way: bool,

    /// The collider that it is listed under, while it is in the tree.
    collider: Option<InstanceId>,
    #[init(val = ObjectLog::of(base.to_init_gd().instance_id()))]
    log: ObjectLog,
    base: Base<Node>,
}

#[godot_api]
impl GravityGround {
    #[func]
    fn set_modify_speed(&mut self, factor: f32) {
        self.modify_speed =
            self.log.non_negative("modify_speed", factor).unwrap_or(self.modify_speed);
        self.publish();
    }

    #[func]
    fn set_modify_grip(&mut self, factor: f32) {
        self.modify_grip = self.log.non_negative("modify_grip", factor).unwrap_or(self.modify_grip);
        self.publish();
    }

    #[func]
    fn set_modify_jump(&mut self, factor: f32) {
        self.modify_jump = self.log.non_negative("modify_jump", factor).unwrap_or(self.modify_jump);
        self.publish();
    }

    #[func]
    fn set_label(&mut self, label: StringName) {
        self.label = label;
        self.publish();
        self.base_mut().update_configuration_warnings();
    }

    #[func]
    fn set_one_way(&mut self, one_way: bool) {
        self.one_way = one_way;
        self.publish();
    }
}

#[godot_api]
impl INode for GravityGround {
    fn on_notification(&mut self, what: NodeNotification) {
        match what {
            NodeNotification::ENTER_TREE => {
                self.collider = self.base().get_parent().map(|parent| parent.instance_id());
                self.publish();
            }
            NodeNotification::EXIT_TREE => {
                self.withdraw();
                self.collider = None;
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.faults().iter().map(GString::from).collect()
    }
}

impl GravityGround {
    /// A label is checked here and not as it is set, since the inspector sets it letter by letter.
    fn faults(&self) -> Vec<String> {
        let has_collider = self.base().get_parent().is_some_and(|parent| is_collider(&parent));
        let parent = (!has_collider).then(|| NO_COLLIDER.to_owned());
        let label =
            self.checked_label().err().map(|fault| format!("Its label is ignored: {fault}."));
        parent.into_iter().chain(label).collect()
    }

    fn checked_label(&self) -> Result<String, String> {
        let label = self.label.to_string().trim().to_owned();
        if !label.is_empty() {
            check_ground_label(&label)?;
        }
        Ok(label)
    }

    /// Brings its entry in the list up to date.
    fn publish(&self) {
        let Some(collider) = self.collider else { return };
        if !in_editor() {
            self.faults().iter().for_each(|fault| self.log.error(fault, fault));
        }
        let (speed, grip, jump) = (self.modify_speed, self.modify_grip, self.modify_jump);
        let modifiers = Modifiers { speed, grip, jump, ..Modifiers::NONE };
        let entry = Entry {
            ground: self.base().instance_id(),
            underfoot: Underfoot { modifiers, is_one_way: self.one_way },
            label: self.checked_label().unwrap_or_default(),
        };
        GROUNDS.with_borrow_mut(|grounds| {
            let entries = grounds.entry(collider).or_default();
            match entries.iter_mut().find(|old| old.ground == entry.ground) {
                Some(old) => *old = entry,
                None => entries.push(entry),
            }
        });
        REVISION.set(REVISION.get() + 1);
    }

    fn withdraw(&self) {
        let (Some(collider), ground) = (self.collider, self.base().instance_id()) else { return };
        GROUNDS.with_borrow_mut(|grounds| {
            let entries = grounds.entry(collider).or_default();
            entries.retain(|entry| entry.ground != ground);
            if entries.is_empty() {
                grounds.remove(&collider);
            }
        });
        REVISION.set(REVISION.get() + 1);
    }
}

/// Bodies, CSG, grid maps and terrain addons have no base class in common but this method.
fn is_collider(node: &Gd<Node>) -> bool {
    let is_csg = |node: &Gd<Node>| node.clone().try_cast::<CsgShape3D>().is_ok();
    let is_inner_csg = is_csg(node) && node.get_parent().is_some_and(|parent| is_csg(&parent));
    node.has_method("get_collision_layer") && !node.is_class("Area3D") && !is_inner_csg
}

/// Whether the game has any ground at all. A body looks for none until it has.
#[inline]
pub fn any() -> bool {
    GROUNDS.with_borrow(|grounds| !grounds.is_empty())
}

/// It changes whenever any ground does.
#[inline]
pub fn revision() -> u64 {
    REVISION.get()
}

/// What the grounds of a collider do together.
pub fn of(collider: InstanceId) -> Underfoot {
    GROUNDS.with_borrow(|grounds| {
        let entries = grounds.get(&collider).into_iter().flatten();
        entries.fold(Underfoot::default(), |all, Entry { underfoot, .. }| Underfoot {
            modifiers: all.modifiers * underfoot.modifiers,
            is_one_way: all.is_one_way || underfoot.is_one_way,
        })
    })
}

/// Calls `each` with the labels of a collider's grounds.
pub fn labels_of(collider: InstanceId, each: impl FnMut(&str)) {
    GROUNDS
        .with_borrow(|grounds| labels(grounds.get(&collider).into_iter().flatten()).for_each(each));
}

/// The labels of all grounds. A condition that names one of them has no mistake in it.
pub fn all_labels() -> Vec<String> {
    GROUNDS.with_borrow(|grounds| labels(grounds.values().flatten()).map(String::from).collect())
}

fn labels<'a>(entries: impl Iterator<Item = &'a Entry>) -> impl Iterator<Item = &'a str> {
    entries.map(|entry| &*entry.label).filter(|label| !label.is_empty())
}
