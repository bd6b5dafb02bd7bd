//! The lengths that a bake works with. Each is a share of the agent's size or of `cell_size`, so a
//! level that is scaled with its settings bakes the same mesh at that scale.

use super::BakeSettings;

/// The lattice's spacing, in units of `cell_size`. Recast rounds each side of a passage to a whole
/// cell and this does not, so it finds the same passages with a coarser lattice.
const CELL_SCALE: f32 = 4.0 / 3.0;
/// The ball's radius is at least this many cells, so that it cannot fall between lattice points.
const MIN_RADIUS_CELLS: f32 = 1.25;
/// An agent of no size counts as this share of the ball, so that no tolerance is lost in rounding.
const MIN_BODY: f32 = 0.1;
/// The mesh floats this share of the body over the ground. That keeps the two sides of a thin plate
/// apart, and the mesh visible.
const LIFT: f32 = 0.2;
/// Godot joins polygons by rounding their corners to a tenth of `cell_size`. This share of it is
/// more than the diagonal of such a cube.
const MIN_EDGE: f32 = 0.2;
/// What is decided at a surfel is felt this many cells away, by the vertices round its neighbours.
const NEIGHBOUR_CELLS: f32 = 2.0;

/// All are in metres.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    /// The lattice's spacing.
    pub cell: f32,
    /// The ball's radius.
    pub radius: f32,
    /// What tolerances that go by the agent are shares of. It is the ball's radius, unless a coarse
    /// lattice has made the ball larger than the agent.
    pub body: f32,
    /// How far the mesh floats over the ground.
    pub lift: f32,
    /// No two vertices are nearer than this.
    pub min_edge: f32,
    /// How far away a drop or a step can change the mesh.
    pub influence: f32,
}

impl Sizes {
    /// The ball has to fit under whatever the agent fits under, and a small one gets a finer
    /// lattice, down to half the spacing.
    pub fn new(settings: &BakeSettings) -> Self {
        let BakeSettings { cell_size, agent_radius, agent_height, max_climb, .. } = *settings;
        let wanted = agent_radius.min(0.5 * agent_height);
        let spacing = CELL_SCALE * cell_size;
        let cell = (wanted / MIN_RADIUS_CELLS).clamp(0.5 * spacing, spacing);
        let radius = wanted.max(cell * MIN_RADIUS_CELLS);
        // A thin agent goes by its height, of which a usual radius is about a third.
        let body = agent_radius.max(agent_height / 3.0).clamp(MIN_BODY * radius, radius);
        let step = max_climb.min(agent_height) + radius;
        Self {
            cell,
            radius,
            body,
            lift: LIFT * body,
            min_edge: MIN_EDGE * cell_size,
            influence: agent_radius + radius + step + NEIGHBOUR_CELLS * cell,
        }
    }
}
