//! Ground that is given as a grid of heights, and the walk over its triangles.

use std::borrow::Cow;
use std::sync::OnceLock;

use glam::Vec3;

use super::Bounds;
use super::shell::{Inside, Shell};

/// A grid of heights one unit apart, centred on the origin, as in a `HeightMapShape3D`.
#[derive(Debug)]
pub struct HeightMap<'a> {
    width: usize,
    depth: usize,
    /// Row by row.
    heights: Cow<'a, [f32]>,
    shell: OnceLock<Option<Shell>>,
}

impl<'a> HeightMap<'a> {
    pub(super) fn new(width: usize, heights: Cow<'a, [f32]>) -> Self {
        let depth = heights.len().checked_div(width).unwrap_or(0);
        Self { width, depth, heights, shell: OnceLock::new() }
    }

    pub fn has_holes(&self) -> bool {
        self.heights.iter().copied().any(is_hole)
    }

    /// The triangles of every cell that is over or under `bounds`. They are clockwise from above.
    pub(super) fn triangles_in(&self, bounds: Bounds) -> impl Iterator<Item = [Vec3; 3]> {
        self.faces_in(bounds).map(|face| face.map(|index| self.vertex(index)))
    }

    pub(super) fn shell(&self) -> Option<&Shell> {
        let build = || {
            // No face uses a hole's vertex, but it has to be finite to be searched with the others.
            let ground = self.heights.iter().copied().find(|&height| !is_hole(height))?;
            let vertices = (0..self.width * self.depth).map(|index| self.vertex(index));
            let vertices = vertices.map(|it| if is_hole(it.y) { it.with_y(ground) } else { it });
            let faces = self.faces_in(Bounds::INFINITE).map(|face| face.map(|index| index as u32));
            Shell::new(vertices.collect(), faces.collect(), Inside::Beneath)
        };
        self.shell.get_or_init(build).as_ref()
    }

    /// As `triangles_in`, with each corner as an index into `heights`.
    fn faces_in(&self, bounds: Bounds) -> impl Iterator<Item = [usize; 3]> {
        let (width, low, high) = (self.width, bounds.min - self.start(), bounds.max - self.start());
        let cells = |low: f32, high: f32, points: usize| {
            low as usize..(high.ceil() as usize).min(points.saturating_sub(1))
        };
        cells(low.z, high.z, self.depth)
            .flat_map(move |z| cells(low.x, high.x, width).map(move |x| z * width + x))
            .flat_map(move |i| [[i, i + 1, i + width], [i + 1, i + width + 1, i + width]])
            .filter(|face| !face.iter().any(|&index| is_hole(self.heights[index])))
    }

    fn vertex(&self, index: usize) -> Vec3 {
        let (x, z) = (index % self.width, index / self.width);
        self.start() + Vec3::new(x as f32, self.heights[index], z as f32)
    }

    /// Where the first height is measured from.
    fn start(&self) -> Vec3 {
        Vec3::new(1.0 - self.width as f32, 0.0, 1.0 - self.depth as f32) * 0.5
    }
}

/// A height that is not finite is a hole. Jolt also takes the largest number for one.
fn is_hole(height: f32) -> bool {
    height.is_nan() || height.abs() >= f32::MAX
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hole_has_no_triangles_and_nothing_under_it() {
        for hole in [f32::NAN, f32::INFINITY, f32::MAX] {
            let heights = [0.0, 1.0, hole, 1.0, 1.0, hole];
            let map = HeightMap::new(3, Cow::Borrowed(&heights));
            assert!(map.has_holes());
            assert_eq!(map.triangles_in(Bounds::INFINITE).count(), 2);
            let shell = map.shell().unwrap();
            assert!(shell.contains(Vec3::new(-0.2, 0.5, 0.2)));
            assert!(!shell.contains(Vec3::new(0.2, 0.5, 0.2)));
        }
    }
}
