//! Leads a camera that has lost sight of the character back to it: by the way that the character
//! went, or round the side of what is between them.

use std::collections::VecDeque;

use glam::Vec3;

use super::level::Level;
use super::odometer::Progress;
use super::wish::Wish;
use crate::math::{direction, planar};

/// The spacing of the places that are remembered, as a share of the body's height.
const SPACING: f32 = 0.12;
/// Enough for over five of the body's heights.
const MAX_PLACES: usize = 48;
/// How far to the side a way round is looked for, in the body's heights.
const DETOURS: [f32; 4] = [0.15, 0.35, 0.7, 1.3];

/// Where the head has been, the newest first. Each place is in sight of the next.
#[derive(Clone, Debug, Default)]
pub struct WayBack(VecDeque<Vec3>);

impl WayBack {
    pub fn follow(&mut self, progress: &Progress, wish: &Wish) {
        self.0.iter_mut().for_each(|place| *place = progress.fixed_point(*place));
        if self.0.front().is_none_or(|last| last.distance(wish.head) > SPACING * wish.size) {
            self.0.truncate(MAX_PLACES - 1);
            self.0.push_front(wish.head);
        }
    }

    /// Returns a place that the camera can fly straight to from `eye`, and that is on the way to
    /// the head.
    pub fn next_place(&self, level: &mut dyn Level, wish: &Wish, eye: Vec3) -> Option<Vec3> {
        let length = |place: &Vec3| place.distance(eye) + place.distance(wish.head);
        let round = way_round(level, wish, eye);
        let shorter =
            self.0.iter().filter(|place| round.is_none_or(|round| length(place) < length(&round)));
        shorter.copied().find(|&place| level.is_clear(place, eye)).or(round)
    }
}

/// A place beside what hides the head, from which both the head and the camera are in sight.
fn way_round(level: &mut dyn Level, wish: &Wish, eye: Vec3) -> Option<Vec3> {
    let (way, length) = (eye - wish.head).normalize_and_length();
    let near_side = level.ray(wish.head, eye)?.distance;
    let far_side = level.ray(eye, wish.head).map_or(near_side, |hit| length - hit.distance);
    let right = direction(wish.up.cross(way)).or(direction(planar(wish.view * Vec3::X, way)))?;
    let sides = [right, -right, way.cross(right), right.cross(way)];
    let mut places = DETOURS.into_iter().flat_map(|far| {
        let beside =
            move |along: f32| sides.map(|side| wish.head + way * along + side * far * wish.size);
        [near_side, far_side].into_iter().flat_map(beside)
    });
    places.find(|&place| level.is_clear(wish.head, place) && level.is_clear(place, eye))
}
