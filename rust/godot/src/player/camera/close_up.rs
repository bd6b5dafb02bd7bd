//! Decides how a character is drawn when the camera is close: faded, or in first person not at all.

use godot::classes::Camera3D;
use godot::prelude::*;

use super::culling::{Culling, meshes_to_hide};
use super::fade::Fade;

/// A renderer compiles a shader when it first draws with it, and the game stalls. So the fade is put on
/// for this many frames at the start, where it is too far away to show.
const WARM_UP_FRAMES: u8 = 2;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Closeness {
    #[default]
    Far,
    /// A part of the character may be within the distance of the fade.
    Near,
    /// The level has pushed the camera into the character.
    Inside,
    FirstPerson,
}

#[derive(Default)]
pub struct CloseUp {
    /// The closeness in the last frame, and whether fading was on.
    last: (Closeness, bool),
    frames: u8,
    fade: Fade,
    culling: Culling,
}

impl CloseUp {
    /// `layer` is the camera's `first_person_layer`. With a `fade_distance` of 0 nothing fades.
    pub fn show(
        &mut self,
        camera: &mut Camera3D,
        target: &Node,
        closeness: Closeness,
        layer: i32,
        fade_distance: f32,
    ) {
        let now = (closeness, fade_distance > 0.0);
        if std::mem::replace(&mut self.last, now) != now {
            self.culling.restore(camera);
        }
        self.frames = self.frames.saturating_add(1);
        let fades = match closeness {
            Closeness::Far => self.frames <= WARM_UP_FRAMES,
            Closeness::Near | Closeness::Inside => true,
            Closeness::FirstPerson => false,
        };
        let unfaded = if fades && fade_distance > 0.0 {
            Some(self.fade.apply(meshes_to_hide(camera, target), fade_distance))
        } else {
            self.fade.restore();
            None
        };
        let hides = matches!(closeness, Closeness::Inside | Closeness::FirstPerson);
        if hides && unfaded.as_ref().is_none_or(|meshes| !meshes.is_empty()) {
            self.culling.hide(camera, layer, |camera| {
                unfaded.unwrap_or_else(|| meshes_to_hide(camera, target))
            });
        }
    }

    pub fn restore(&mut self, camera: &mut Camera3D) {
        self.fade.restore();
        self.culling.restore(camera);
    }
}
