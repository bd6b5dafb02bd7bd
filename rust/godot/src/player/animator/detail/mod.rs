//! Level of detail: leaves out the drawing that nobody could see.
//!
//! 1. Twice a second, an animator asks the `audience` how large its model is shown.
//! 2. If the model is small or out of view, an `inventory` checks that it is only there to be looked at.
//! 3. The model is then *reduced*. Its feet sleep, and a `clock` runs its AnimationPlayer, which poses
//!    it a few times a second, or hardly at all while it is out of view.
//! 4. The `director` looks at a reduced model in every frame, and again just before the frame is drawn.
//!    As soon as the model is large, it is posed, and gets all of its detail back.
//!
//! Nothing that a tick does depends on any of this. Clips are still chosen in every tick, and every
//! clip is at the time at which it would have been.

mod audience;
mod clock;
mod director;
mod inventory;

use std::cell::Cell;
use std::rc::Rc;

use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use gravity_core::animation::detail::{self, Pacer};

use self::audience::{Audience, Sighting};
use self::clock::{Clock, Step};
use self::director::Seat;
use self::inventory::Inventory;
use super::playback::Playback;
use super::{GravityAnimator, Moment};
use crate::convert::ToCore;
use crate::player::feet::GravityFeet3D;
use crate::weak::WeakGd;

pub struct Detail {
    pacer: Pacer,
    /// It is made when the model is first small.
    inventory: Option<Inventory>,
    reduced: Option<Reduced>,
}

impl Default for Detail {
    fn default() -> Self {
        thread_local!(static COUNT: Cell<u32> = const { Cell::new(0) });
        let number = COUNT.replace(COUNT.get().wrapping_add(1));
        Self { pacer: Pacer::new(number), inventory: None, reduced: None }
    }
}

/// What has been taken over from a reduced model. Dropping this gives it back.
struct Reduced {
    seat: Rc<Seat>,
    clock: Option<Clock>,
    /// Those that ran their modifiers in each frame.
    skeletons: Vec<WeakGd<Node3D>>,
    feet: Vec<WeakGd<GravityFeet3D>>,
}

impl Reduced {
    fn new(seat: Rc<Seat>, inventory: &Inventory, playback: Option<&Playback>) -> Self {
        let skeletons = inventory.skeletons().filter(|it| it.is_processing_internal());
        let skeletons = skeletons.map(|mut skeleton| {
            skeleton.set_process_internal(false);
            WeakGd::to(Some(&skeleton.upcast()))
        });
        let feet = inventory.feet().filter(|it| it.is_physics_processing()).map(|mut feet| {
            feet.bind_mut().set_asleep(true);
            WeakGd::to(Some(&feet))
        });
        let clock = match playback {
            Some(Playback::Player(player)) => Some(Clock::new(player)),
            _ => None,
        };
        Self { seat, clock, skeletons: skeletons.collect(), feet: feet.collect() }
    }
}

impl Drop for Reduced {
    fn drop(&mut self) {
        self.feet.iter().filter_map(WeakGd::get).for_each(|mut it| it.bind_mut().set_asleep(false));
        for mut skeleton in self.skeletons.iter().filter_map(WeakGd::get) {
            skeleton.set_process_internal(true);
            // Its turn in this frame has passed.
            if skeleton.is_inside_tree() {
                skeleton.notify(Node3DNotification::INTERNAL_PROCESS);
            }
        }
    }
}

/// How a reduced model is to be drawn in one frame.
#[derive(Clone, Copy)]
struct Cue {
    /// See [`gravity_core::animation::detail`].
    share: f32,
    size: f32,
    is_posed: bool,
}

impl GravityAnimator {
    /// The director draws a reduced model.
    pub(super) fn draw_frame(&mut self) {
        if self.detail.reduced.is_none() {
            let delta = self.base().get_process_delta_time() as f32;
            self.draw(Moment { in_tick: false, is_posed: true, delta });
            if self.level_of_detail && self.detail.pacer.is_time_to_look(delta) {
                self.reduce_if_small();
            }
        }
    }

    /// Gives the model all of its detail back, and poses it where its clips are now.
    pub(super) fn restore_detail(&mut self) {
        let Some(reduced) = self.detail.reduced.take() else { return };
        self.smoothing.iter_mut().for_each(|smoothing| smoothing.set_needed(true));
        // Posing a model sends signals, whose handlers may call this node.
        let _unbound = self.base_mut();
        drop(reduced);
    }

    fn reduce_if_small(&mut self) -> Option<()> {
        let model = self.cast.model.get().filter(|model| model.is_inside_tree())?;
        let (world, audience) = (model.get_world_3d()?.instance_id(), Audience::now(&model));
        let is_small = |it: &Self| !detail::is_full(audience.share(&it.sighting(&model, world)));
        self.detail.inventory.take_if(|inventory| !inventory.is_of(&model));
        if self.detail.inventory.is_none() && is_small(self) {
            self.detail.inventory = Some(Inventory::of(&model));
        }
        let (inventory, playback) = (self.detail.inventory.as_ref()?, self.cast.playback());
        if is_small(self) && inventory.is_only_drawn(playback) {
            let seat = Seat::take(self.to_gd(), (self.sighting(&model, world), 1.0));
            self.detail.reduced = Some(Reduced::new(seat, inventory, playback));
        }
        Some(())
    }

    /// The model may be far larger than its body.
    fn sighting(&self, model: &Node3D, world: InstanceId) -> Sighting {
        let transform = model.get_global_transform();
        let scale = transform.basis.to_cols().map(Vector3::length_squared);
        let scale = scale.into_iter().fold(0.0, f32::max).sqrt();
        let of_model =
            self.detail.inventory.as_ref().map_or(0.0, |inventory| inventory.size * scale);
        let of_body = self.smoothing.as_ref().map_or(0.0, |it| it.tracked.size());
        Sighting { world, place: transform.origin.core(), size: of_model.max(of_body) }
    }

    /// Begins a reduced model's frame. Also returns the work that its player has to do first.
    fn cue(&mut self, audience: &Audience, delta: f64) -> (Cue, Option<Step>) {
        let (share, size) = self.look(audience).unwrap_or((1.0, 0.0));
        let is_due = self.detail.pacer.is_time_to_pose(share, delta as f32) || self.stage.is_busy();
        let Some(clock) = self.detail.reduced.as_mut().and_then(|it| it.clock.as_mut()) else {
            // A tree poses the model in every frame.
            return (Cue { share, size, is_posed: is_due || self.cast.playback().is_some() }, None);
        };
        let playing = self.stage.selection.playing();
        let step = clock.advance(delta, is_due, self.blend_time, playing, &self.cast.model);
        (Cue { share, size, is_posed: is_due || step.is_some() }, step)
    }

    /// Returns the model's share and its size, or `None` if it may no longer be reduced at all.
    fn look(&self, audience: &Audience) -> Option<(f32, f32)> {
        let (Reduced { seat, .. }, node) = (self.detail.reduced.as_ref()?, self.base());
        let model = self.cast.model.get().filter(|model| {
            self.level_of_detail
                && node.is_processing()
                && node.can_process()
                && model.is_inside_tree()
                && self.detail.inventory.as_ref().is_some_and(|inventory| inventory.is_of(model))
        })?;
        let sighting = self.sighting(&model, seat.seen.get().0.world);
        let share = audience.share(&sighting);
        seat.seen.set((sighting, share));
        Some((share, sighting.size))
    }

    /// Ends a reduced model's frame, once its player has run.
    fn draw_reduced(&mut self, Cue { share, size, is_posed }: Cue, delta: f32) {
        let Detail { inventory: Some(inventory), reduced: Some(reduced), .. } = &mut self.detail
        else {
            return;
        };
        if let Some(clock) = reduced.clock.as_mut().filter(|_| is_posed) {
            clock.note_position();
        }
        let is_full =
            detail::is_full(share) || is_posed && !inventory.is_only_drawn(self.cast.playback());
        if is_full {
            self.restore_detail();
        } else if let Some(smoothing) = &mut self.smoothing {
            let shows = detail::shows_move(share, size, smoothing.tracked.stride);
            smoothing.set_needed(shows || share > 0.0 && smoothing.is_leaning());
        }
        let delta = if is_full && !self.base().can_process() { 0.0 } else { delta };
        self.draw(Moment { in_tick: false, is_posed: is_posed || is_full, delta });
    }
}
