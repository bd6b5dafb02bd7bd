//! Ticks every body that moves itself, from one node, late in the physics frame.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Instant;

use godot::classes::node::{InternalMode, ProcessMode};
use godot::classes::{Performance, SceneTree};
use godot::prelude::*;

use super::GravityCharacterBody3D;
use super::rest;
use super::tick::{self, Caller, Tick};
use crate::pass::Pass;
use crate::{mounts, space};

/// After scripts, input nodes and platforms, which are at 0, and before cameras and animators.
const PRIORITY: i32 = 1000;
/// In microseconds, since the Monitors tab shows whole numbers.
const TICK_TIME: &str = "gravity_controller/tick_time_usec";
const QUERIES: &str = "gravity_controller/queries";
const AT_REST: &str = "gravity_controller/bodies_at_rest";

/// A body's place in the order of ticks. It is given up when this is dropped.
pub struct Registration(Rc<Cell<bool>>);

impl Drop for Registration {
    fn drop(&mut self) {
        self.0.set(false);
        DEPARTED.set(true);
    }
}

struct Entry {
    body: Gd<GravityCharacterBody3D>,
    registered: Rc<Cell<bool>>,
}

thread_local! {
    static ARRIVALS: RefCell<Vec<Entry>> = const { RefCell::new(Vec::new()) };
    /// Some registration has been dropped since the entries were last pruned.
    static DEPARTED: Cell<bool> = const { Cell::new(false) };
    static DRIVER_ADDED: Cell<bool> = const { Cell::new(false) };
    static RESTING: Cell<u32> = const { Cell::new(0) };
    static MICROSECONDS: Cell<f64> = const { Cell::new(0.0) };
}

/// Bodies tick in the order in which they entered the tree, but riders after their mounts.
pub fn register(body: Gd<GravityCharacterBody3D>, tree: Gd<SceneTree>) -> Registration {
    let registered = Rc::new(Cell::new(true));
    let entry = Entry { body, registered: registered.clone() };
    ARRIVALS.with_borrow_mut(|arrivals| arrivals.push(entry));
    if !DRIVER_ADDED.replace(true) {
        // The root takes no child while a scene is entering it.
        Callable::from_fn("start the gravity driver", move |_| {
            if let Some(mut root) = tree.get_root() {
                let driver = GravityDriver::new_alloc();
                root.add_child_ex(&driver).internal(InternalMode::BACK).done();
            }
        })
        .call_deferred(&[]);
    }
    Registration(registered)
}

pub fn shut_down() {
    ARRIVALS.take();
}

#[derive(GodotClass)]
#[class(init, internal, base = Node)]
struct GravityDriver {
    entries: Vec<Entry>,
    base: Base<Node>,
}

#[godot_api]
impl INode for GravityDriver {
    fn enter_tree(&mut self) {
        let mut node = self.base_mut();
        node.set_name("GravityDriver");
        // Each body answers to pause by its own process mode.
        node.set_process_mode(ProcessMode::ALWAYS);
        node.set_physics_process_priority(PRIORITY);
        let mut monitors = Performance::singleton();
        monitors
            .add_custom_monitor(TICK_TIME, &Callable::from_fn(TICK_TIME, |_| MICROSECONDS.get()));
        monitors.add_custom_monitor(
            QUERIES,
            &Callable::from_fn(QUERIES, |_| space::query_count() as i64),
        );
        monitors.add_custom_monitor(AT_REST, &Callable::from_fn(AT_REST, |_| RESTING.get()));
    }

    fn exit_tree(&mut self) {
        let mut monitors = Performance::singleton();
        for name in [TICK_TIME, QUERIES, AT_REST] {
            monitors.remove_custom_monitor(name);
        }
        ARRIVALS.with_borrow_mut(|arrivals| arrivals.splice(..0, self.entries.drain(..)).count());
        DRIVER_ADDED.set(false);
    }

    #[func(gd_self)]
    fn physics_process(mut this: Gd<Self>, delta: f64) {
        let start = Instant::now();
        // Handlers run during the loop, and may do anything to the tree.
        let mut entries = std::mem::take(&mut this.bind_mut().entries);
        entries.append(&mut ARRIVALS.take());
        if DEPARTED.take() {
            entries.retain(|entry| entry.registered.get());
        }
        let pass = Pass::begin();
        let tick = Tick { caller: Caller::Driver, delta: delta as f32, fresh: true };
        let run = |Entry { body, registered }: &mut Entry| {
            if !DEPARTED.get() || registered.get() {
                tick::run(body, tick);
            }
        };
        if mounts::has_riders() {
            let mut in_order: Vec<_> = entries.iter_mut().collect();
            in_order.sort_by_cached_key(|entry| mounts::depth(entry.body.instance_id_unchecked()));
            in_order.into_iter().for_each(run);
        } else {
            entries.iter_mut().for_each(run);
        }
        drop(pass);
        RESTING.set(rest::take_skipped_count());
        this.bind_mut().entries = entries;
        MICROSECONDS.set(start.elapsed().as_secs_f64() * 1e6);
    }
}
