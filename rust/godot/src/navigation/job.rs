//! One bake, from the scene's colliders to a finished mesh. Only plain data goes to its threads.

use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use glam::Vec3;
use godot::builtin::math::ApproxEq;
use godot::classes::{NavigationMesh, Os, ProjectSettings};
use godot::prelude::*;
use gravity_core::math::{Pose, direction};
use gravity_core::navigation::{
    BakeError, BakeProgress, BakeSettings, GravityField, Level, NavMesh, Up,
};

use super::colliders::Colliders;
use crate::convert::{ToCore, ToEngine, affine};
use crate::pass::Pass;
use crate::zones::{ZoneQuery, ZoneTracker};

/// How many places are asked for their gravity in one frame. That takes a millisecond or two.
const SAMPLES_PER_FRAME: usize = 4000;
/// A region stands upright if its Y has this much along up, which is within 2.6°.
const UPRIGHT: f32 = 0.999;

pub type Outcome<T> = Result<T, BakeError>;

/// Work that runs on a thread, or that was done at once where there is none.
enum Task<T> {
    Running(JoinHandle<Option<T>>),
    Done(Option<T>),
}

impl<T: Send + 'static> Task<T> {
    fn start(on_thread: bool, work: impl FnOnce() -> T + Send + 'static) -> Self {
        // Shared, so that the work is not lost if no thread can be started.
        let work = Arc::new(Mutex::new(Some(work)));
        let run = move || work.lock().ok().and_then(|mut work| work.take()).map(|work| work());
        let builder = std::thread::Builder::new().name("gravity navigation bake".into());
        // A web export may have no threads.
        let on_thread = on_thread && Os::singleton().has_feature("threads");
        match on_thread.then(|| builder.spawn(run.clone())) {
            Some(Ok(thread)) => Self::Running(thread),
            _ => Self::Done(run()),
        }
    }

    fn is_finished(&self) -> bool {
        !matches!(self, Self::Running(thread) if !thread.is_finished())
    }

    /// Waits for the result, which is `None` after a panic.
    fn join(self) -> Option<T> {
        match self {
            Self::Running(thread) => thread.join().ok().flatten(),
            Self::Done(result) => result,
        }
    }
}

enum Stage {
    Sorting(Task<Outcome<Box<Level>>>),
    Sampling(Box<(Level, GravityField)>),
    Meshing(Task<Outcome<NavMesh>>),
}

pub struct BakeJob {
    stage: Option<Stage>,
    progress: Arc<BakeProgress>,
    on_thread: bool,
    walk_on_walls: bool,
    /// The bake works in the region's axes, but in metres. This puts the region's scale back.
    to_region: Transform3D,
    /// A tile's `border_size`, in metres along the region's Y. `None` if the bake is of no tile.
    border: Option<f32>,
    /// Whether there may be tiles above and below this one. Godot's own bake has none, and takes no
    /// border off the top and the bottom. So a box that it could bake is left as high as it is here too,
    /// unless it is a cube, as are those that fill a space.
    is_stacked: bool,
}

impl BakeJob {
    pub fn start(
        region: &Gd<Node3D>,
        mesh: &NavigationMesh,
        walk_on_walls: bool,
        on_thread: bool,
    ) -> Self {
        let placed = region.get_global_transform();
        let pose: Pose = placed.core();
        let from_world = pose.engine().affine_inverse();
        let scale = from_world * placed;
        let colliders = Colliders::of_level(region, mesh, from_world).list;
        let settings = read_settings(mesh, scale);
        let is_tile = settings.bounds.is_some() && mesh.get_border_size() > 0.0;
        // With no colliders at all, even a tile has been set up wrongly.
        let border = (is_tile && !colliders.is_empty())
            .then(|| mesh.get_border_size() * scale.basis.col_b().length());
        let size = mesh.get_filter_baking_aabb().size;
        let is_cube = size.approx_eq(&Vector3::splat(size.x));
        let progress = Arc::new(BakeProgress::default());
        let shared = progress.clone();
        let sorting =
            Task::start(on_thread, move || Level::new(&colliders, settings, &shared).map(Box::new));
        Self {
            stage: Some(Stage::Sorting(sorting)),
            progress,
            on_thread,
            walk_on_walls,
            to_region: scale.affine_inverse(),
            border,
            is_stacked: walk_on_walls || is_cube,
        }
    }

    pub fn progress(&self) -> f32 {
        self.progress.fraction()
    }

    /// Does a frame's share of the bake, or all of it without `on_thread`. Returns the mesh, in
    /// the region's space, once there is one. It may call the scripts of zones.
    pub fn advance(&mut self, region: &Gd<Node3D>) -> Option<Outcome<NavMesh>> {
        Some(match self.run_stages(region)? {
            Ok(mesh) => Ok(self.in_region_space(mesh)),
            // Many of a world's tiles lie in the air or under the ground.
            Err(BakeError::NoColliders | BakeError::NothingWalkable) if self.border.is_some() => {
                Ok(NavMesh::default())
            }
            Err(error) => Err(error),
        })
    }

    fn run_stages(&mut self, region: &Gd<Node3D>) -> Option<Outcome<NavMesh>> {
        loop {
            let next = match self.stage.take()? {
                Stage::Sorting(task) if task.is_finished() => {
                    match task.join().unwrap_or(Err(BakeError::Cancelled)) {
                        Ok(level) => Stage::Sampling(Box::new((*level, GravityField::default()))),
                        Err(error) => return Some(Err(error)),
                    }
                }
                Stage::Sampling(mut sampling) => {
                    if !self.sample_gravity(region, &sampling.0, &mut sampling.1) {
                        self.stage = Some(Stage::Sampling(sampling));
                        return None;
                    }
                    let ((mut level, gravity), progress) = (*sampling, self.progress.clone());
                    if let Some(border) = self.border.filter(|_| self.is_stacked) {
                        level.trim_height(border);
                    }
                    level.use_threads(thread_count(self.on_thread));
                    Stage::Meshing(Task::start(self.on_thread, move || {
                        level.bake(&gravity, &progress)
                    }))
                }
                Stage::Meshing(task) if task.is_finished() => {
                    return Some(task.join().unwrap_or(Err(BakeError::Cancelled)));
                }
                waiting => {
                    self.stage = Some(waiting);
                    return None;
                }
            };
            self.stage = Some(next);
        }
    }

    /// Returns whether the field is complete. The region's pose is read anew, as it may be moving.
    fn sample_gravity(
        &mut self,
        region: &Gd<Node3D>,
        level: &Level,
        field: &mut GravityField,
    ) -> bool {
        let budget = if self.on_thread { SAMPLES_PER_FRAME } else { usize::MAX };
        if self.walk_on_walls {
            return field.sample(level, budget, |_| Up::Surface);
        }
        let Some(world) = region.is_inside_tree().then(|| region.get_world_3d()).flatten() else {
            return false;
        };
        let pose: Pose = region.get_global_transform().core();
        let (space, id, default_up) = (world.get_space(), region.instance_id(), project_up());
        self.is_stacked |= (pose.rotation * Vec3::Y).dot(default_up) < UPRIGHT;
        let tracker = ZoneTracker::default();
        let _pass = Pass::begin();
        field.sample(level, budget, |position| {
            let centre = pose.place(position);
            let query =
                ZoneQuery { space, centre, layers: u32::MAX, on_floor: true, dominant: None };
            let reading = tracker.read(id, &query);
            self.is_stacked |= reading.inside;
            if reading.surface {
                Up::Surface
            } else {
                Up::Along(pose.rotation.conjugate() * reading.up.unwrap_or(default_up))
            }
        })
    }

    fn in_region_space(&self, mut mesh: NavMesh) -> NavMesh {
        let to_region = affine(self.to_region);
        mesh.vertices.iter_mut().for_each(|vertex| *vertex = to_region.transform_point3(*vertex));
        mesh
    }
}

/// No thread may outlive the library, so a dropped job is cancelled and waited for.
impl Drop for BakeJob {
    fn drop(&mut self) {
        self.progress.cancel();
        match self.stage.take() {
            Some(Stage::Sorting(task)) => drop(task.join()),
            Some(Stage::Meshing(task)) => drop(task.join()),
            _ => {}
        }
    }
}

/// A bake in the background leaves one core to the game. A browser has only the few threads that Godot
/// has started beforehand, and may wait for ever for another.
fn thread_count(in_background: bool) -> usize {
    let os = Os::singleton();
    if os.has_feature("web") || !os.has_feature("threads") {
        return 1;
    }
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    (cores - usize::from(in_background)).max(1)
}

fn project_up() -> Vec3 {
    let down =
        ProjectSettings::singleton().get_setting_with_override("physics/3d/default_gravity_vector");
    down.try_to::<Vector3>().ok().and_then(|down| direction(-down.core())).unwrap_or(Vec3::Y)
}

/// Returns the least and greatest corner of the box to bake, less the border round its four sides.
fn read_bounds(mesh: &NavigationMesh, scale: Transform3D) -> Option<(Vec3, Vec3)> {
    let mut bounds = mesh.get_filter_baking_aabb();
    bounds.position += mesh.get_filter_baking_aabb_offset();
    let bounds = bounds.has_volume().then(|| scale * bounds)?;
    let border = Vector3::new(1.0, 0.0, 1.0) * mesh.get_border_size().max(0.0);
    let border = (scale.basis * border).abs();
    Some(((bounds.position + border).core(), (bounds.end() - border).core()))
}

fn read_settings(mesh: &NavigationMesh, scale: Transform3D) -> BakeSettings {
    BakeSettings {
        cell_size: mesh.get_cell_size(),
        agent_radius: mesh.get_agent_radius(),
        agent_height: mesh.get_agent_height(),
        max_climb: mesh.get_agent_max_climb(),
        max_slope: mesh.get_agent_max_slope().to_radians(),
        min_island_cells: gravity_core::math::square(mesh.get_region_min_size()),
        bounds: read_bounds(mesh, scale),
    }
}
