//! Notices a script that moves its body by `move_and_collide()`, so that the body does not move
//! itself as well.
//!
//! One call does not prove that: a script may also use it to nudge a body that walks by itself. So it
//! counts if the script has moved the body by exactly its `velocity`, or if nothing has ever steered
//! the body. From C#, and from Godot 4.8 on, we do not hear of the call, and only the first can be seen.

use glam::Vec3;

use crate::body::Body;

/// A move is that of the velocity if the two differ by no more than this share. It allows for the
/// rounding of a position far from the origin.
const AGREEMENT: f32 = 0.05;

#[derive(Default)]
pub struct CollideMoves {
    /// `move_and_collide()` has been called since the last tick.
    was_called: bool,
    /// The body's `move_intent` has been set at some time.
    is_steered: bool,
    /// For how many ticks in a row the script has moved the body, up to two.
    streak: u8,
}

impl CollideMoves {
    pub fn note_call(&mut self) {
        self.was_called = true;
    }

    pub fn was_called(&self) -> bool {
        self.was_called
    }

    pub fn note_steered(&mut self) {
        self.is_steered = true;
    }

    /// A jump or a launch asks the body to move itself.
    pub fn end(&mut self) {
        self.streak = 0;
    }
}

impl Body {
    /// Whether the script has made this tick's move. One that has done so twice in a row keeps an
    /// unsteered body even while it does not move it, as it would keep a `CharacterBody3D`.
    #[inline]
    pub(in crate::body) fn is_moved_by_collide(&mut self, delta: f32) -> bool {
        let (shift, step) = (self.motion.frames.script_shift, self.motion.velocity * delta);
        let moves = &mut self.sync.collide;
        let was_called = std::mem::take(&mut moves.was_called);
        let begins = (was_called && !moves.is_steered)
            || (shift != Vec3::ZERO && shift.distance(step) < AGREEMENT * step.length());
        moves.streak = match moves.streak {
            0 => u8::from(begins),
            _ if was_called || shift != Vec3::ZERO => 2,
            2 if !moves.is_steered => 2,
            _ => 0,
        };
        moves.streak > 0
    }
}
