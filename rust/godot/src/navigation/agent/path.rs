//! Turns the server's answer into a route over the surface, and writes that back for Godot's agent.

use std::rc::Rc;

use glam::Vec3;
use godot::classes::navigation_path_query_parameters_3d::PathPostProcessing;
use godot::classes::{
    NavigationAgent3D, NavigationPathQueryParameters3D, NavigationPathQueryResult3D,
    NavigationRegion3D, NavigationServer3D,
};
use godot::prelude::*;
use gravity_core::math::{Pose, planar};
use gravity_core::navigation::{Route, Waypoint, pull_taut};

use crate::convert::{ToCore, ToEngine};
use crate::navigation::surfaces::{RegionSurface, moving_regions};

/// A body this near to a moving region's mesh, in metres, is riding on it.
const RIDING_RANGE: f32 = 3.0;
/// A target this near to the end of its path, in metres, is on the ground under the mesh.
const ON_GROUND: f32 = 0.3;

pub fn to_local(pose: &Pose, point: Vec3) -> Vec3 {
    pose.rotation.conjugate() * (point - pose.origin)
}

/// The region or link that a point of a path lies on, as Godot's query results name it.
#[derive(Clone, Copy, PartialEq)]
struct Owner {
    kind: i32,
    rid: Rid,
    id: i64,
}

/// The server's points, in the world.
struct Corridor(Vec<(Vec3, Owner)>);

impl Corridor {
    fn read(result: &NavigationPathQueryResult3D, pose: &Pose) -> Self {
        let (kinds, rids, ids) =
            (result.get_path_types(), result.get_path_rids(), result.get_path_owner_ids());
        let owner = |i: usize| Owner {
            kind: kinds.get(i).unwrap_or(0),
            rid: rids.get(i).unwrap_or(Rid::Invalid),
            id: ids.get(i).unwrap_or(0),
        };
        let points = result.get_path();
        Self(
            points
                .as_slice()
                .iter()
                .enumerate()
                .map(|(i, it)| (pose.place(it.core()), owner(i)))
                .collect(),
        )
    }

    /// Asks `map`, which stands at `pose`, with the agent's own settings.
    fn query(agent: &NavigationAgent3D, (map, pose): (Rid, Pose), from: Vec3, to: Vec3) -> Self {
        let mut server = NavigationServer3D::singleton();
        if server.map_get_iteration_id(map) == 0 {
            return Self(Vec::new());
        }
        let (mut query, result) =
            (NavigationPathQueryParameters3D::new_gd(), NavigationPathQueryResult3D::new_gd());
        query.set_map(map);
        query.set_start_position(to_local(&pose, from).engine());
        query.set_target_position(to_local(&pose, to).engine());
        query.set_navigation_layers(agent.get_navigation_layers());
        query.set_path_postprocessing(PathPostProcessing::EDGECENTERED);
        // Godot 4.4 has no such limits, and ignores them.
        for limit in ["path_search_max_polygons", "path_search_max_distance"] {
            query.set(limit, &agent.get(limit));
        }
        server.query_path(&query, &result);
        Self::read(&result, &pose)
    }
}

fn surface_of(owner: Owner) -> Option<Rc<RegionSurface>> {
    let id = InstanceId::try_from_i64(owner.id)?;
    RegionSurface::of(&Gd::<NavigationRegion3D>::try_from_instance_id(id).ok()?)
}

/// A goal on a moving region whose still map is being built.
pub struct Anchor {
    surface: Rc<RegionSurface>,
    goal: Vec3,
}

impl Anchor {
    pub fn goal(&self) -> Option<Vec3> {
        Some(self.surface.pose()?.place(self.goal))
    }
}

/// A route in the space of the region that it starts on, so that it moves as that region does.
pub struct Path {
    pub route: Route,
    /// The agent's `target_position`, in the same space.
    pub goal: Vec3,
    /// Where that space stood when it was last looked at.
    pub pose: Pose,
    /// Godot's agent has finished with it.
    pub is_finished: bool,
    /// The regions that it crosses, from the first.
    surfaces: Vec<Rc<RegionSurface>>,
    owners: Vec<Owner>,
}

impl Path {
    /// Builds on the result that Godot's agent has just been given. On a moving region it sets
    /// `ridden`, even if there is no path yet.
    pub fn plan(
        agent: &NavigationAgent3D,
        feet: Vec3,
        up: Vec3,
        ridden: &mut Option<Anchor>,
    ) -> Option<Self> {
        let goal = agent.get_target_position().core();
        let mut map = (agent.get_navigation_map(), Pose::default());
        let mut corridor = Corridor::read(&*agent.get_current_navigation_result()?, &map.1);
        if let Some((surface, pose)) = ridden_region(agent, feet) {
            map = (surface.still_map()?, pose);
            *ridden = Some(Anchor { surface, goal: to_local(&pose, goal) });
            corridor = Corridor::query(agent, map, feet, goal);
        }
        let &(end, owner) = corridor.0.last()?;
        let last_surface = surface_of(owner);
        if end.distance(goal) > agent.get_target_desired_distance()
            && let Some(surface) = &last_surface
            && let Some(pose) = surface.pose()
            && let Some(nearest) =
                surface.surface.closest_reachable_point(to_local(&pose, end), to_local(&pose, goal))
            && pose.place(nearest).distance(goal) < end.distance(goal) - ON_GROUND
        {
            corridor = Corridor::query(agent, map, feet, pose.place(nearest));
        }
        Self::over(&corridor, goal, up)
    }

    fn over(Corridor(points): &Corridor, goal: Vec3, up: Vec3) -> Option<Self> {
        let (mut waypoints, mut owners, mut surfaces) = (Vec::new(), Vec::new(), Vec::new());
        let mut start = 0;
        for run in points.chunk_by(|a, b| a.1 == b.1) {
            // The first point of the next region or link ends this one's part.
            let part = &points[start..points.len().min(start + run.len() + 1)];
            start += run.len();
            let surface = surface_of(run[0].1).and_then(|surface| Some((surface.pose()?, surface)));
            if let Some((pose, surface)) = surface {
                let local: Vec<_> = part.iter().map(|point| to_local(&pose, point.0)).collect();
                let mut taut = pull_taut(&surface.surface, &local);
                taut.truncate(taut.len() + run.len() - part.len());
                waypoints.extend(taut.into_iter().map(|it| Waypoint {
                    position: pose.place(it.position),
                    normal: pose.rotation * it.normal,
                }));
                surfaces.push(surface);
            } else {
                waypoints
                    .extend(run.iter().map(|it| Waypoint { position: it.0, normal: Vec3::ZERO }));
            }
            owners.resize(waypoints.len(), run[0].1);
        }
        let last = waypoints.last_mut()?;
        if last.position.distance(goal) < ON_GROUND
            && planar(goal - last.position, last.normal).length() < 0.1
        {
            last.position = goal;
        }
        // A mesh that was made by hand may be wound the other way.
        let side = if waypoints[0].normal.dot(up) < -0.9 { -1.0 } else { 1.0 };
        let pose = surfaces.first().and_then(|surface| surface.pose()).unwrap_or_default();
        for waypoint in &mut waypoints {
            waypoint.position = to_local(&pose, waypoint.position);
            waypoint.normal = pose.rotation.conjugate() * waypoint.normal * side;
        }
        Some(Self {
            route: Route::new(waypoints)?,
            goal: to_local(&pose, goal),
            pose,
            is_finished: false,
            surfaces,
            owners,
        })
    }

    pub fn end(&self) -> Vec3 {
        self.route.waypoints().last().map_or(self.goal, |waypoint| waypoint.position)
    }

    /// Looks at where the first region is now, and returns whether it has moved.
    pub fn follow_region(&mut self) -> bool {
        let pose = self.surfaces.first().and_then(|surface| surface.pose()).unwrap_or(self.pose);
        std::mem::replace(&mut self.pose, pose) != pose
    }

    /// Returns the closest point to `point` on the regions that it crosses, within `range`.
    pub fn closest_point(&self, point: Vec3, range: f32) -> Option<Vec3> {
        let on_each = self.surfaces.iter().filter_map(|surface| {
            let pose = surface.pose()?;
            Some(pose.place(surface.surface.closest_point(to_local(&pose, point), range)?))
        });
        on_each.min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)))
    }

    /// Gives the route to Godot's agent, which then emits its signals for it and draws it.
    pub fn publish(&self, agent: &NavigationAgent3D) {
        let points =
            self.route.waypoints().iter().map(|waypoint| self.pose.place(waypoint.position));
        self.write(agent, points.collect());
    }

    /// Tells Godot's agent that the path ends at `position`, so that it finishes there.
    pub fn publish_end(&self, agent: &NavigationAgent3D, position: Vec3) {
        self.write(agent, vec![position; agent.get_current_navigation_path_index() as usize + 1]);
    }

    fn write(&self, agent: &NavigationAgent3D, mut points: Vec<Vec3>) {
        let (Some(mut result), Some(&end)) = (agent.get_current_navigation_result(), points.last())
        else {
            return;
        };
        // Godot reads the point at its own index unchecked.
        points
            .resize(points.len().max(agent.get_current_navigation_path_index() as usize + 1), end);
        let owners = || (0..points.len()).map(|i| self.owners[i.min(self.owners.len() - 1)]);
        result.set_path(&points.iter().map(|point| point.engine()).collect());
        result.set_path_types(&owners().map(|owner| owner.kind).collect());
        result.set_path_rids(&owners().map(|owner| owner.rid).collect());
        result.set_path_owner_ids(&owners().map(|owner| owner.id).collect());
        result.set("path_length", &self.route.length().to_variant());
    }
}

/// Returns the moving region that `feet` are on, with its pose.
fn ridden_region(agent: &NavigationAgent3D, feet: Vec3) -> Option<(Rc<RegionSurface>, Pose)> {
    let usable = moving_regions().into_iter().filter(|region| {
        region.is_enabled()
            && region.get_navigation_map() == agent.get_navigation_map()
            && region.get_navigation_layers() & agent.get_navigation_layers() != 0
            && (region.get_global_transform() * region.get_bounds())
                .grow(RIDING_RANGE)
                .contains_point(feet.engine())
    });
    let near = usable.filter_map(|region| {
        let surface = RegionSurface::of(&region)?;
        let pose = surface.pose()?;
        let local = to_local(&pose, feet);
        Some((surface.surface.closest_point(local, RIDING_RANGE)?.distance(local), surface, pose))
    });
    let (distance, surface, pose) = near.min_by(|a, b| a.0.total_cmp(&b.0))?;
    // On a dock beside a ship, the world's map has ground that is nearer.
    let start = Corridor::read(&*agent.get_current_navigation_result()?, &Pose::default())
        .0
        .first()
        .copied();
    let is_elsewhere = start.is_some_and(|(point, owner)| {
        point.distance(feet) < distance
            && surface.region().is_some_and(|it| it.instance_id().to_i64() != owner.id)
    });
    (!is_elsewhere).then_some((surface, pose))
}
