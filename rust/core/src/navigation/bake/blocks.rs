//! Divides a level into blocks, bakes each on its own, and joins their meshes.
//!
//! The dense mesh takes about 160 bytes for each square of the lattice, and only that of the blocks
//! in hand ever exists. A block also samples a halo of bricks round its own, as far as anything can
//! change its mesh, so two blocks put the vertices that they share at the very same places. The
//! blocks depend on the level alone, and so the mesh is the same on any number of threads.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::IVec3;

use super::grid::{BRICK, Grid};
use super::half_edges::{HalfEdges, Vertex, next};
use super::{BakeError, BakeProgress, HashMap, NONE, limits};

/// The most bricks that a block owns, for each brick of its halo's width. The halo then adds about a
/// quarter to the work on open ground, and a level of 50 m is enough for two threads.
const BLOCK_BRICKS: usize = 512;

pub struct Block {
    /// The least and greatest key of the bricks that it owns.
    own: (IVec3, IVec3),
    /// Its own bricks and those of its halo, in the grid's order.
    pub bricks: Vec<u32>,
}

impl Block {
    pub fn owns(&self, key: IVec3) -> bool {
        key.clamp(self.own.0, self.own.1) == key
    }
}

/// Halves the level again and again, across its longest side.
pub fn divide(grid: &Grid) -> Vec<Block> {
    let halo = (grid.sizes.influence / (BRICK as f32 * grid.sizes.cell)).ceil() as i32;
    let key = |brick: u32| grid.bricks[brick as usize].key;
    let bricks = (0..grid.bricks.len() as u32).collect();
    let (mut pending, mut blocks) = (vec![Block { own: grid.key_range, bricks }], Vec::new());
    while let Some(block) = pending.pop() {
        let mut keys: Vec<_> =
            block.bricks.iter().map(|&brick| key(brick)).filter(|&key| block.owns(key)).collect();
        let least = keys.iter().copied().fold(IVec3::MAX, IVec3::min);
        let greatest = keys.iter().copied().fold(IVec3::MIN, IVec3::max);
        if keys.len() <= BLOCK_BRICKS.saturating_mul(halo as usize) {
            blocks.push(block);
            continue;
        }
        let (axis, middle) = ((greatest - least).max_position(), keys.len() / 2);
        let median = keys.select_nth_unstable_by_key(middle, |key| key[axis]).1[axis];
        let (mut lower_last, mut upper_first) = (greatest, least);
        upper_first[axis] = median.max(least[axis] + 1);
        lower_last[axis] = upper_first[axis] - 1;
        for own in [(upper_first, greatest), (least, lower_last)] {
            let is_near = |&brick: &u32| key(brick).clamp(own.0 - halo, own.1 + halo) == key(brick);
            let bricks = block.bricks.iter().copied().filter(is_near).collect();
            pending.push(Block { own, bricks });
        }
    }
    blocks
}

/// Returns what `bake` makes of each block, in order. This thread is one of the `threads`.
pub fn bake_each(
    blocks: &[Block],
    threads: usize,
    progress: &BakeProgress,
    bake: impl Fn(&Block) -> Result<HalfEdges, BakeError> + Sync,
) -> Result<Vec<HalfEdges>, BakeError> {
    let (taken, vertices) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let results = Mutex::new(Vec::new());
    let bake_within_limit = |index: usize, block: &Block| {
        progress.report(0.1 + 0.8 * index as f32 / blocks.len() as f32)?;
        let piece = bake(block)?;
        let total = vertices.fetch_add(piece.vertices.len(), Ordering::Relaxed);
        let fits = total + piece.vertices.len() <= limits::VERTICES;
        if fits { Ok(piece) } else { Err(BakeError::TooIntricate) }
    };
    let work = || {
        loop {
            let index = taken.fetch_add(1, Ordering::Relaxed);
            let Some(block) = blocks.get(index) else { return };
            let piece = bake_within_limit(index, block);
            if piece.is_err() {
                taken.store(blocks.len(), Ordering::Relaxed);
            }
            if let Ok(mut results) = results.lock() {
                results.push((index, piece));
            }
        }
    };
    match threads.min(blocks.len()).min(limits::THREADS) {
        0 | 1 => work(),
        threads => std::thread::scope(|scope| {
            for _ in 1..threads {
                // A thread that cannot be started leaves its share to the others.
                drop(std::thread::Builder::new().spawn_scoped(scope, work));
            }
            work();
        }),
    }
    let mut results = results.into_inner().map_err(|_| BakeError::Cancelled)?;
    results.sort_unstable_by_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}

/// Joins the blocks' meshes along the edges that they have held, and lets go of those.
pub fn join(pieces: Vec<HalfEdges>) -> HalfEdges {
    let mut mesh = HalfEdges::default();
    let mut unmatched = HashMap::default();
    for piece in pieces {
        let first = mesh.origins.len() as u32;
        mesh.append(piece);
        for edge in first..mesh.origins.len() as u32 {
            let ends = [edge, next(edge)].map(|edge| &mesh.vertices[mesh.origin(edge) as usize]);
            let [from, to] = ends.map(Vertex::key);
            if mesh.twin(edge) != NONE || from == to || !ends.iter().all(|end| end.is_held) {
                continue;
            }
            // Two edges of one block have the same ends where `tile` has gathered corners.
            match unmatched.remove(&(to, from)).filter(|&twin| twin < first) {
                Some(twin) => mesh.join(edge, twin),
                None => drop(unmatched.insert((from, to), edge)),
            }
        }
    }
    drop(unmatched);
    mesh.vertices.iter_mut().for_each(|vertex| vertex.is_held = false);
    mesh.keeping(|_| true)
}
