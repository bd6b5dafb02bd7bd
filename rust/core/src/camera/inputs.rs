//! What the rig is told in each frame.

use glam::{Quat, Vec2, Vec3};

use super::orbit::Orbit;
use super::shot::ZoneView;
use super::trail::TrailPoint;
use super::window::Portal;

/// The shoulder offset fades out over this many metres of zoom.
const SHOULDER_FADE: f32 = 1.5;

/// The camera's settings.
#[derive(Clone, Copy, Debug, Default)]
pub struct Framing {
    pub distance: f32,
    pub shoulder_offset: Vec2,
    pub follow_up: bool,
    pub up_smoothing: f32,
    pub follow_smoothing: f32,
    pub follow_heading: f32,
    /// Whether the camera may change the pitch to keep its distance.
    pub may_duck: bool,
    /// The angles from the middle of the screen to its side, and to its top.
    pub half_fov: Vec2,
    /// The radius of the camera's ball, and of the part of that which holds the near plane.
    pub radius: f32,
    pub lens_radius: f32,
}

impl Framing {
    /// The shoulder offset at `distance`, in the world's axes.
    pub fn shoulder(&self, heading: Quat, orbit: Orbit, distance: f32) -> Vec3 {
        let offset = self.shoulder_offset * (distance / SHOULDER_FADE).min(1.0);
        orbit.view(heading) * Vec3::X * offset.x + heading * Vec3::Y * offset.y
    }
}

/// What the camera follows, as it is drawn in this frame.
#[derive(Clone, Copy, Debug)]
pub struct Subject<'a> {
    pub point: TrailPoint,
    /// Through its frame.
    pub velocity: Vec3,
    /// Its height when it stands.
    pub size: f32,
    /// How far above its centre the camera's pivot is, and the highest that is still inside it.
    pub pivot_height: f32,
    pub head_height: f32,
    /// From its centre to the lock-on target.
    pub lock: Option<Vec3>,
    pub zone: Option<ZoneView>,
    /// An ability is turning it toward the view, as a jetpack does.
    pub has_free_look: bool,
    /// The open portals near it, and whether it has come through one since the last frame.
    pub portals: &'a [Portal],
    pub has_crossed: bool,
}

/// The player's angles, and how they have been changed since the last frame.
#[derive(Clone, Copy, Debug, Default)]
pub struct Controls {
    pub orbit: Orbit,
    /// By the player's look, and by a script that has set them. A camera zone lets only the first show.
    pub looked: Vec2,
    pub set: Vec2,
}
