//! Keeps a held stick steering the same way over the ground while up turns on the screen.
//!
//! Read from the screen alone, "right" leads to a planet's rim and no further. So the stick's axes
//! are read from the screen when it is pushed, and then parallel-transported with up. That is done
//! in view space, so that turning the camera still steers. A turn of the view that is the game's doing,
//! such as a cut, does not steer: then the axes stay as they are in the world.

use glam::{Quat, Vec2, Vec3};

use crate::abilities::from_view;
use crate::math::{arc, ease};

/// A stick that has turned by more than 60° counts as pushed anew. Adding a key turns it by 45°.
const SAME_PUSH_COS: f32 = 0.5;
/// Up turning by more than 100° in a tick is a flip of gravity, and not the curve of the ground.
const FLIP_COS: f32 = -0.17;
/// A character within 30° of vertical on the screen is upright.
const UPRIGHT_SIN: f32 = 0.5;
/// The axes of an upright character ease back to the screen's over this many radians of view turn.
const RETURN_TURN: f32 = 0.3;
/// Axes nearer than this to the screen's (0.06°) differ only by rounding.
const SAME_AXES: f32 = 1e-3;

#[derive(Clone, Copy, Debug, Default)]
pub struct HeldStick(Option<Push>);

/// The vectors are in view space.
#[derive(Clone, Copy, Debug)]
struct Push {
    first_direction: Vec2,
    view: Quat,
    up: Vec3,
    /// Where the stick's +X and +Y lead. `None` from a flip until the character is upright.
    axes: Option<[Vec3; 2]>,
    /// The view has turned under the stick, and the axes have not.
    has_kept_course: bool,
}

impl HeldStick {
    /// Has the stick go on leading the same way, though the view is now `view`. Call it before `steer`.
    /// The body's frame has turned by `frame_turn` since the last tick.
    pub fn keep_course(&mut self, view: Quat, frame_turn: Quat) {
        if let Some(push) = &mut self.0 {
            let turn = (view.conjugate() * frame_turn * push.view).normalize();
            let axes = push.axes.map(|axes| axes.map(|axis| turn * axis));
            *push = Push { view, up: turn * push.up, axes, has_kept_course: true, ..*push };
        }
    }

    /// Has the stick read from the screen again, unless it is keeping its course through a cut. A view
    /// that tilts with the body needs nothing more.
    pub fn follow_screen(&mut self) {
        self.0 = self.0.filter(|push| push.has_kept_course);
    }

    /// Returns the direction to move in, in world space, or `None` if the screen's reading holds.
    pub fn steer(&mut self, stick: Vec2, view: Quat, up: Vec3) -> Option<Vec3> {
        let last = self.0.take();
        let direction = stick.try_normalize()?;
        let up = (view.conjugate() * up).normalize();
        let screen = [Vec2::X, Vec2::Y].map(|axis| from_view(axis, Quat::IDENTITY, up));
        let push = match last.filter(|last| last.first_direction.dot(direction) > SAME_PUSH_COS) {
            Some(last) => Push { view, up, axes: last.transport_axes(view, up, screen), ..last },
            None => {
                let axes = Some(screen);
                Push { first_direction: direction, view, up, axes, has_kept_course: false }
            }
        };
        let differs =
            |[x, y]: &[Vec3; 2]| x.distance(screen[0]).max(y.distance(screen[1])) > SAME_AXES;
        let axes = push.axes.filter(differs);
        self.0 = Some(Push { has_kept_course: push.has_kept_course && axes.is_some(), ..push });
        axes.map(|[x, y]| view * (x * stick.x + y * stick.y).clamp_length_max(1.0))
    }
}

impl Push {
    fn transport_axes(&self, view: Quat, up: Vec3, screen: [Vec3; 2]) -> Option<[Vec3; 2]> {
        // Upside down, the screen's axes are a mirror image.
        let is_mirrored = |[x, y]: [Vec3; 2]| y.cross(x).dot(up) < 0.0;
        let is_upright = up.x.abs() < UPRIGHT_SIN && !is_mirrored(screen);
        let Some(axes) = self.axes.filter(|_| self.up.dot(up) > FLIP_COS) else {
            return is_upright.then_some(screen);
        };
        let tilt = arc(self.up, up, Vec3::X);
        let axes = axes.map(|axis| (tilt * axis).normalize());
        if !is_upright || is_mirrored(axes) || self.has_kept_course {
            return Some(axes);
        }
        // The axes ease back to the screen's as the view turns. Otherwise a camera that lags and
        // sways would leave them ever further off.
        let error = libm::atan2f(axes[0].cross(screen[0]).dot(up), axes[0].dot(screen[0]));
        let view_turn = 2.0 * (view * self.view.conjugate()).xyz().length();
        let turn = Quat::from_axis_angle(up, error * ease(view_turn, RETURN_TURN));
        Some(axes.map(|axis| turn * axis))
    }
}

#[cfg(test)]
mod tests {
    use std::f32::consts::TAU;

    use super::*;

    fn read(held: &mut HeldStick, stick: Vec2, view: Quat, up: Vec3) -> Vec3 {
        held.steer(stick, view, up).unwrap_or_else(|| from_view(stick, view, up))
    }

    #[test]
    fn any_held_push_goes_round_a_planet_under_a_fixed_view() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..200 {
            let stick = Vec2::from_angle(random.f32() * TAU);
            let view = Quat::from_array([(); 4].map(|()| random.f32() - 0.5)).normalize();
            let (mut held, mut up) = (HeldStick::default(), Vec3::Y);
            let (mut last, mut lowest) = (read(&mut held, stick, view, up), 1.0f32);
            for _ in 0..400 {
                up = (up + last * TAU / 400.0).normalize();
                let next = read(&mut held, stick, view, up);
                assert!(next.dot(last) > 0.98 && next.dot(up).abs() < 1e-3, "{stick} {view}");
                (last, lowest) = (next, lowest.min(up.y));
            }
            assert!(lowest < -0.99, "{stick} {view} got to {lowest}");
        }
    }

    #[test]
    fn a_level_view_is_always_read_from_the_screen() {
        let mut held = HeldStick::default();
        for tick in 0..1000 {
            let t = tick as f32 * 0.03;
            let heading = Quat::from_rotation_z(t) * Quat::from_rotation_y(2.0 * t);
            let view = heading * Quat::from_rotation_x(libm::sinf(t));
            assert_eq!(held.steer(Vec2::X, view, heading * Vec3::Y), None);
        }
    }

    #[test]
    fn a_held_push_keeps_its_course_through_any_cut_and_a_new_one_does_not() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..200 {
            let stick = Vec2::from_angle(random.f32() * TAU);
            let [first, second] = [(); 2].map(|()| {
                Quat::from_rotation_y(random.f32() * TAU) * Quat::from_rotation_x(-random.f32())
            });
            let (mut held, frame_turn) = (HeldStick::default(), Quat::from_rotation_y(0.1));
            let way = frame_turn * read(&mut held, stick, first, Vec3::Y);
            held.keep_course(second, frame_turn);
            for _ in 0..3 {
                held.follow_screen();
                assert!(read(&mut held, stick, second, Vec3::Y).abs_diff_eq(way, 2e-3));
            }
            let look = Quat::from_rotation_y(0.3);
            assert!(read(&mut held, stick, look * second, Vec3::Y).abs_diff_eq(look * way, 2e-3));
            held.steer(Vec2::ZERO, second, Vec3::Y);
            assert_eq!(held.steer(stick, second, Vec3::Y), None);
        }
    }

    #[test]
    fn a_flip_of_gravity_or_a_new_push_is_read_from_the_screen() {
        let view = Quat::IDENTITY;
        let mut held = HeldStick::default();
        read(&mut held, Vec2::X, view, Vec3::Y);
        assert!(read(&mut held, Vec2::X, view, Vec3::NEG_Y).abs_diff_eq(Vec3::X, 1e-6));

        for (between, wanted) in [(Vec2::X, -1.0), (Vec2::ZERO, 1.0), (Vec2::Y, 1.0)] {
            let mut held = HeldStick::default();
            for up in [Vec3::Y, Vec3::X, Vec3::NEG_Y] {
                read(&mut held, Vec2::X, view, up);
            }
            read(&mut held, between, view, Vec3::NEG_Y);
            let way = read(&mut held, Vec2::X, view, Vec3::NEG_Y);
            assert!(way.abs_diff_eq(Vec3::X * wanted, 1e-5), "{between}: {way}");
        }
    }
}
