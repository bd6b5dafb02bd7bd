//! Bakes a navigation mesh from colliders, under a gravity that may differ from place to place.
//!
//! Recast's height field needs one up for the whole level. This rolls a ball of the agent's radius
//! over the colliders, and samples the surface that the ball's centre sweeps. That surface has no
//! up of its own, keeps clear of walls by construction, and is closed over seams, overlaps and
//! T-junctions, so no colliders have to be cut or welded.
//!
//! 1. `faces` gathers the colliders' triangles, and `grid` sorts them into bricks of a lattice.
//! 2. `gravity` samples up in those bricks. It is the only step that asks the engine anything.
//! 3. `surfels` finds where the swept surface crosses the lattice.
//! 4. `walkable` keeps floors and steps, away from drops and under enough headroom.
//! 5. `tessellate` joins what is left into a dense mesh, and `simplify` thins it out.

mod faces;
mod gravity;
mod grid;
mod half_edges;
mod level_shape;
mod scan;
mod simplify;
mod surfels;
mod tessellate;
mod walkable;

use std::fmt;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use glam::Vec3;

pub use self::gravity::{GravityField, Up};
use self::grid::Grid;
pub use self::level_shape::LevelShape;

/// The most squares of `cell_size` that the colliders' faces may cover. A bake needs about 100 bytes
/// for each walkable one.
const MAX_CELLS: f64 = 10_000_000.0;
const MAX_TRIANGLES: usize = 2_000_000;
/// How far from the region's origin a collider may reach, in `cell_size`s. Farther out, an `f32` no longer
/// resolves a hundredth of one.
const MAX_EXTENT_CELLS: f32 = 40_000.0;
/// The lattice's spacing, in units of `cell_size`. Recast rounds each side of a passage to a whole
/// cell and this does not, so it finds the same passages with a coarser lattice.
const CELL_SCALE: f32 = 4.0 / 3.0;
/// The ball's radius is at least this many cells, so that it cannot fall between lattice points.
const MIN_RADIUS_CELLS: f32 = 1.25;
/// Each face is looked at from every lattice point within the radius, so cost grows as its cube.
const MAX_RADIUS_CELLS: f32 = 32.0;
/// The mesh floats this far over the ground, in metres. It keeps the two sides of a thin plate
/// apart, and the mesh visible.
const LIFT: f32 = 0.1;
/// No half-edge or surfel.
const NONE: u32 = u32::MAX;

type HashMap<K, V> = std::collections::HashMap<K, V, foldhash::fast::FixedState>;

/// Lengths are in metres.
#[derive(Clone, Copy, Debug)]
pub struct BakeSettings {
    pub cell_size: f32,
    pub agent_radius: f32,
    pub agent_height: f32,
    pub max_climb: f32,
    /// In radians.
    pub max_slope: f32,
    /// Islands of fewer cells are left out.
    pub min_island_cells: f32,
    /// The least and greatest corner of the box to bake, or `None` for everything.
    pub bounds: Option<(Vec3, Vec3)>,
}

impl BakeSettings {
    fn is_valid(&self) -> bool {
        let sizes = [self.agent_radius, self.agent_height, self.max_climb, self.max_slope];
        sizes.iter().all(|size| size.is_finite() && *size >= 0.0)
            && (0.001..=1000.0).contains(&self.cell_size)
            && self.agent_radius <= MAX_RADIUS_CELLS * self.cell_size
            && self.bounds.is_none_or(|(min, max)| min.is_finite() && max.is_finite())
    }

    /// Returns the lattice's spacing and the ball's radius. The ball has to fit under whatever the
    /// agent fits under, and a small one gets a finer lattice, down to half the spacing.
    fn cell_and_radius(&self) -> (f32, f32) {
        let radius = self.agent_radius.min(0.5 * self.agent_height);
        let spacing = CELL_SCALE * self.cell_size;
        let cell = (radius / MIN_RADIUS_CELLS).clamp(0.5 * spacing, spacing);
        (cell, radius.max(cell * MIN_RADIUS_CELLS))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BakeError {
    BadSettings,
    NoColliders,
    NothingWalkable,
    TooManyTriangles,
    /// Both are in square metres.
    TooLarge {
        area: f64,
        limit: f64,
    },
    /// Very many long, thin triangles.
    TooIntricate,
    TooFar {
        limit: f32,
    },
    Cancelled,
}

impl fmt::Display for BakeError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::BadSettings => write!(
                f,
                "Its navigation_mesh has a cell_size, agent size or filter_baking_aabb that is \
                 not a usable number, or an agent_radius of more than {MAX_RADIUS_CELLS} times its \
                 cell_size. Change that property."
            ),
            Self::NoColliders => write!(
                f,
                "There is nothing to bake. Put a StaticBody3D, a CSG shape with use_collision or \
                 a GridMap under it, on a layer in its navigation_mesh's geometry_collision_mask."
            ),
            Self::NothingWalkable => write!(
                f,
                "No face is walkable. Add a GravityZone3D round the level, switch on \
                 walk_on_walls, or make its navigation_mesh's agent smaller."
            ),
            Self::TooManyTriangles => write!(
                f,
                "Its colliders have more than the limit of {MAX_TRIANGLES} triangles. Simplify \
                 them, or split the level into several regions."
            ),
            Self::TooLarge { area, limit } => write!(
                f,
                "Its colliders have {area:.0} m² of faces, and the limit at this cell_size is \
                 {limit:.0} m². Raise its navigation_mesh's cell_size, or set filter_baking_aabb."
            ),
            Self::TooIntricate => write!(
                f,
                "Its colliders' triangles pass through more cells than the limit. Raise its \
                 navigation_mesh's cell_size, or simplify the colliders."
            ),
            Self::TooFar { limit } => write!(
                f,
                "A collider reaches past the limit of {limit:.0} m from the region. Move the \
                 region to its level, or set its navigation_mesh's filter_baking_aabb."
            ),
            Self::Cancelled => write!(f, "The bake was cancelled."),
        }
    }
}

/// Shared between a bake and the thread that waits for it.
#[derive(Default)]
pub struct BakeProgress {
    fraction_bits: AtomicU32,
    cancelled: AtomicBool,
}

impl BakeProgress {
    /// From 0 to 1.
    pub fn fraction(&self) -> f32 {
        f32::from_bits(self.fraction_bits.load(Ordering::Relaxed))
    }

    /// Makes the bake return [`BakeError::Cancelled`] soon.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Reports item `index` of `count`, in a stage that takes up `span` of the bake.
    fn report_step(&self, span: Range<f32>, index: usize, count: usize) -> Result<(), BakeError> {
        const PERIOD: usize = 64;
        if !index.is_multiple_of(PERIOD) {
            return Ok(());
        }
        self.report(span.start + (span.end - span.start) * index as f32 / count as f32)
    }

    fn report(&self, fraction: f32) -> Result<(), BakeError> {
        self.fraction_bits.store(fraction.to_bits(), Ordering::Relaxed);
        if self.cancelled.load(Ordering::Relaxed) { Err(BakeError::Cancelled) } else { Ok(()) }
    }
}

/// Triangles are counter-clockwise, seen from above.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NavMesh {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
}

/// Colliders that are ready to bake once their gravity has been sampled.
pub struct Level {
    settings: BakeSettings,
    grid: Grid,
}

impl Level {
    /// Refuses a level that is past a limit before doing work in proportion to it.
    pub fn new(
        colliders: &[LevelShape],
        settings: BakeSettings,
        progress: &BakeProgress,
    ) -> Result<Self, BakeError> {
        if !settings.is_valid() {
            return Err(BakeError::BadSettings);
        }
        Ok(Self { settings, grid: Grid::new(colliders, &settings, progress)? })
    }

    pub fn bake(
        self,
        gravity: &GravityField,
        progress: &BakeProgress,
    ) -> Result<NavMesh, BakeError> {
        let Self { settings, grid } = self;
        let surfels = surfels::find(&grid, gravity, &settings, progress)?;
        let walkable = walkable::Walkable::new(&grid, &settings, surfels, progress)?;
        let mut mesh = tessellate::tessellate(&walkable);
        drop(walkable);
        simplify::simplify(&mut mesh, grid.cell, progress)?;
        let mesh = mesh.to_nav_mesh();
        progress.report(1.0)?;
        if mesh.triangles.is_empty() { Err(BakeError::NothingWalkable) } else { Ok(mesh) }
    }
}
