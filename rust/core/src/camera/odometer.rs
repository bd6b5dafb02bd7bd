//! How far a body has gone through its moving frame, and how that frame has turned.
//!
//! Whatever the camera remembers of the level, it keeps as an offset from the body. Two readings say
//! how such an offset has changed. So a ship, a shift of the origin and a portal are no special cases.

use glam::{DVec3, Quat, Vec3};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Odometer {
    /// The running total of the turns of the body's frames, and of the portals that it has been
    /// through.
    pub axes: Quat,
    /// The running total of its travel, in those axes. It has to stay exact through hours of play.
    total: DVec3,
    /// How many times a script has put the body somewhere far off.
    jumps: u32,
}

/// What has happened between two readings.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    pub turn: Quat,
    pub travel: Vec3,
    /// The body has been put somewhere else, so nothing that is remembered of the level holds.
    pub has_jumped: bool,
}

impl Odometer {
    pub fn add(&mut self, travel: Vec3) {
        self.total += (self.axes.conjugate() * travel).as_dvec3();
    }

    pub fn note_jump(&mut self, has_jumped: bool) {
        self.jumps = self.jumps.wrapping_add(has_jumped.into());
    }

    pub fn toward(&self, other: &Self, fraction: f32) -> Self {
        let is_turned = self.axes != other.axes;
        Self {
            axes: if is_turned {
                self.axes.slerp(other.axes, fraction).normalize()
            } else {
                self.axes
            },
            total: self.total.lerp(other.total, f64::from(fraction)),
            jumps: other.jumps,
        }
    }

    pub fn since(&self, earlier: &Self) -> Progress {
        let turn = if self.axes == earlier.axes {
            Quat::IDENTITY
        } else {
            (self.axes * earlier.axes.conjugate()).normalize()
        };
        Progress {
            turn,
            travel: self.axes * (self.total - earlier.total).as_vec3(),
            has_jumped: self.jumps != earlier.jumps,
        }
    }
}

impl Progress {
    /// The new offset from the body of a point that is fixed to the level.
    pub fn fixed_point(&self, offset: Vec3) -> Vec3 {
        self.turn * offset - self.travel
    }
}
