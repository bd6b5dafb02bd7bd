//! Godot's own gravity: that of the world, and of plain `Area3D`s that override it.
//!
//! The engine works this out as it steps, a tick or two late, and no rollback can rewind its figure.
//! So it is worked out here, by the engine's rules.

use glam::Vec3;

use crate::math::direction;
use crate::settings::{OutsideZones, Settings};
use crate::zones::PlainArea;

/// Godot's gravity at a body.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct EngineGravity {
    pub acceleration: Vec3,
    /// The default gravity in the project's settings.
    pub project: Vec3,
    pub is_in_area: bool,
}

impl EngineGravity {
    /// The world's gravity differs from the project's by no more than this share, if it is unchanged.
    const ROUNDING: f32 = 1e-5;

    /// `areas` are those that the body is in, with the highest priority first.
    pub fn at(
        position: Vec3,
        areas: impl Iterator<Item = PlainArea>,
        world: PlainArea,
        project: Vec3,
    ) -> Self {
        let mut areas = areas.peekable();
        let is_in_area = areas.peek().is_some();
        let sum = PlainArea::sum(areas.chain([world]), position);
        let acceleration = if sum.length_squared().is_finite() { sum } else { project };
        Self { acceleration, project, is_in_area }
    }

    /// The way that it pulls against, or the project's way where it does not pull.
    pub fn up(&self) -> Vec3 {
        direction(-self.acceleration).or(direction(-self.project)).unwrap_or(Vec3::Y)
    }

    /// Whether it takes the place of the pull that the body would keep.
    pub(super) fn sets_pull(&self, settings: &Settings) -> bool {
        let change = self.acceleration.distance(self.project);
        self.overrules(settings, change > Self::ROUNDING * self.project.length())
    }

    /// Whether it takes the place of the up that the body would keep.
    pub(super) fn sets_up(&self, settings: &Settings) -> bool {
        let project_up = direction(-self.project).unwrap_or(Vec3::Y);
        self.overrules(settings, self.up().distance(project_up) > Self::ROUNDING)
    }

    fn overrules(&self, settings: &Settings, is_world_changed: bool) -> bool {
        (settings.alignment_enabled && settings.align_to_engine_gravity)
            || self.is_in_area
            || (is_world_changed && settings.gravity_outside_zones != OutsideZones::None)
    }
}
