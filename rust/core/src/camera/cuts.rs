//! Tells a cut or a blend, which must not turn a running player, from a turn of the view that steers.
//!
//! Another camera becoming current is a cut. But a camera addon moves one `Camera3D` for
//! everything, and says nothing of why. An orbit keeps its distance from the body, and comes with
//! the player's look. So a turn with no look is taken for a cut if it is a jump, and for a blend if
//! the distance changes too.

use glam::Quat;

use crate::math::turn_angle;

/// A turn of over 25° in one tick is a jump.
const JUMP: f32 = 0.44;
/// In radians. A view that turns by less in a tick stands still.
const STILL: f32 = 1e-4;
/// A blend changes the distance by more than this share of the way that the camera goes round the body.
const REFRAMING: f32 = 0.1;
/// In seconds: how long a smoothed camera goes on turning after the player's look, or after a teleport.
const LOOK_TAIL: f32 = 0.4;
/// A blend is over once the view has stood still for this many seconds.
const BLEND_TAIL: f32 = 0.15;

/// The view that the player steers by, in one tick.
#[derive(Clone, Copy, Debug)]
pub struct SteeringView {
    pub camera: i64,
    pub rotation: Quat,
    /// From the body.
    pub distance: f32,
    /// Whether it is in a blend, if the camera is one that can say.
    pub is_blending: Option<bool>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct CutWatch {
    last: Option<SteeringView>,
    /// The seconds that are left of each tail.
    look: f32,
    blend: f32,
}

impl CutWatch {
    /// The player is turning the view, or the body has been put somewhere and the view is about to
    /// follow.
    pub fn expect_turn(&mut self) {
        self.look = LOOK_TAIL;
    }

    /// Returns whether the view's turn since the last tick is a cut or a part of a blend.
    pub fn is_cut(&mut self, view: SteeringView, frame_turn: Quat, delta: f32) -> bool {
        let Some(last) = self.last.replace(view) else { return false };
        let (is_looking, was_blending) = (self.look > 0.0, self.blend > 0.0);
        (self.look, self.blend) = (self.look - delta, self.blend - delta);
        // The camera may be aboard the body's frame, or not.
        let turn = view.rotation * last.rotation.conjugate();
        let turn = turn_angle(turn).min(turn_angle(turn * frame_turn.conjugate()));
        let is_reframing = (view.distance - last.distance).abs() > REFRAMING * view.distance * turn;
        let is_cut = match view.is_blending {
            _ if view.camera != last.camera => true,
            // A blend's last turn comes in the tick in which it ends.
            Some(is_blending) => is_blending || last.is_blending == Some(true),
            None if turn < STILL => false,
            None if was_blending => is_reframing || !is_looking,
            None => !is_looking && (is_reframing || turn > JUMP),
        };
        if is_cut {
            self.blend = BLEND_TAIL;
        }
        is_cut
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of 30 ticks count as a cut, while `view` gives each one's camera, yaw and distance.
    fn cuts(is_looking: bool, view: impl Fn(f32) -> (i64, f32, f32)) -> usize {
        let mut watch = CutWatch::default();
        let is_cut = |tick: &u8| {
            let (camera, yaw, distance) = view(f32::from(*tick));
            if is_looking {
                watch.expect_turn();
            }
            let rotation = Quat::from_rotation_y(yaw);
            watch.is_cut(
                SteeringView { camera, rotation, distance, is_blending: None },
                Quat::IDENTITY,
                0.02,
            )
        };
        (0..=30).filter(is_cut).count()
    }

    #[test]
    fn an_orbit_steers_and_so_does_any_turn_that_the_player_makes() {
        assert_eq!(cuts(false, |tick| (1, 0.05 * tick, 5.0)), 0);
        assert_eq!(cuts(true, |tick| (1, 0.6 * tick, 5.0 - 0.1 * tick)), 0);
    }

    #[test]
    fn a_jump_or_another_camera_is_one_cut() {
        assert_eq!(cuts(false, |tick| (1, if tick < 9.0 { 0.0 } else { 2.0 }, 5.0)), 1);
        assert_eq!(cuts(true, |tick| (i64::from(tick < 9.0), 0.0, 5.0)), 1);
    }

    #[test]
    fn a_blend_lasts_through_the_moment_when_its_distance_does_not_change() {
        assert_eq!(
            cuts(false, |tick| (1, 0.05 * tick, 4.0 + 0.005 * (tick - 15.0) * (tick - 15.0))),
            30
        );
    }
}
