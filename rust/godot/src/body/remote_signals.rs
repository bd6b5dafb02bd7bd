//! Works out `jumped`, `left_floor` and `landed` from the updates that a remote body is sent.

use glam::Vec3;
use gravity_core::motion::Motion;

use crate::body::signals::Signal;
use crate::engine::physics_frame;

/// In m/s. A body that is jumping already, and rises this much faster than it did, has jumped again.
const NEW_JUMP_GAIN: f32 = 0.5;

/// The body as it was in the last physics frame.
struct LastUpdate {
    frame: u64,
    origin: Vec3,
    on_floor: bool,
    /// Along up, without what a platform gave it.
    rise_speed: f32,
    fall_height: f32,
    jumping: bool,
}

/// What a body is sent.
#[derive(Clone, Copy)]
pub enum Update {
    Snapshot {
        jumping: bool,
    },
    /// A transform and a velocity. Working out its state sends `jumped`.
    Transform,
}

#[derive(Default)]
pub struct RemoteSignals(Option<LastUpdate>);

impl RemoteSignals {
    /// Returns the signals for the change since the last call.
    pub fn compare(&mut self, motion: &Motion, update: Update) -> Vec<Signal> {
        let up = motion.gravity_up();
        let mut now = LastUpdate {
            frame: physics_frame(),
            origin: motion.pose.origin,
            on_floor: motion.floor().is_some(),
            rise_speed: (motion.velocity - motion.inherited_velocity).dot(up),
            fall_height: motion.fall_height,
            jumping: matches!(update, Update::Snapshot { jumping: true }),
        };
        let mut signals = Vec::new();
        // After a gap the body has been moving itself, and has sent its own signals.
        if let Some(last) = self.0.as_ref().filter(|last| last.frame + 1 == now.frame) {
            if matches!(update, Update::Transform) && !now.on_floor && now.rise_speed <= 0.0 {
                now.fall_height = last.fall_height + (now.origin - last.origin).dot(up).min(0.0);
            }
            if last.on_floor && !now.on_floor {
                signals.push(Signal::LeftFloor);
            } else if now.on_floor && !last.on_floor {
                // A transform that is just above a floor counts as on it, and is still falling.
                let impact_speed = -last.rise_speed.min(now.rise_speed).min(0.0);
                signals.push(Signal::Landed { impact_speed, fall_height: last.fall_height });
            }
            if now.jumping && (!last.jumping || now.rise_speed > last.rise_speed + NEW_JUMP_GAIN) {
                signals.push(Signal::Jumped);
            }
        }
        self.0 = Some(now);
        signals
    }
}
