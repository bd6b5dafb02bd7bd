//! Godot's own gravity: that of the world, and of plain `Area3D`s that override it.
//!
//! The engine works this out as it steps, a tick or two late, and no rollback can rewind its figure.
//! So it is worked out here, by the engine's rules.

use glam::Vec3;

use crate::math::{direction, square};
use crate::settings::{OutsideZones, Settings};

/// The gravity of one area, or of the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AreaField {
    /// An acceleration.
    Uniform(Vec3),
    /// `strength` is the pull at `unit_distance` from the centre. If that is zero, it is the pull
    /// everywhere.
    Point { centre: Vec3, strength: f32, unit_distance: f32 },
}

impl AreaField {
    fn at(self, position: Vec3) -> Vec3 {
        match self {
            Self::Uniform(acceleration) => acceleration,
            Self::Point { centre, strength, unit_distance } => {
                let Some(down) = direction(centre - position) else { return Vec3::ZERO };
                let falloff = square(unit_distance) / centre.distance_squared(position);
                down * strength * if unit_distance > 0.0 { falloff } else { 1.0 }
            }
        }
    }
}

/// An area's gravity, with its `gravity_space_override`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AreaGravity {
    pub field: AreaField,
    /// It replaces the sum of the areas of higher priority, and does not add to that sum.
    pub replaces_higher: bool,
    /// The areas of lower priority, and the world, do not count.
    pub hides_lower: bool,
}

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
        areas: impl Iterator<Item = AreaGravity>,
        world: AreaField,
        project: Vec3,
    ) -> Self {
        let (mut sum, mut is_in_area, mut world) = (Vec3::ZERO, false, world.at(position));
        for area in areas {
            is_in_area = true;
            sum = area.field.at(position) + if area.replaces_higher { Vec3::ZERO } else { sum };
            if area.hides_lower {
                world = Vec3::ZERO;
                break;
            }
        }
        let total = sum + world;
        let acceleration = if total.length_squared().is_finite() { total } else { project };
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
