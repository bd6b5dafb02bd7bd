//! The route as Godot's agent has it, which then draws it and emits its signals for it.

use glam::Vec3;
use godot::classes::navigation_path_query_result_3d::PathSegmentType;
use godot::classes::{NavigationAgent3D, NavigationLink3D};
use godot::prelude::*;
use gravity_core::math::Pose;
use gravity_core::navigation::{LinkEntry, LinkWay, Route, Waypoint};

use crate::convert::{ToCore, ToEngine};
use crate::navigation::map::{SharedMap, node_of};

/// A point, with the RID and the instance id of the region or the link that leads on from it.
#[derive(Clone, Copy)]
struct Point {
    position: Vec3,
    rid: Rid,
    owner: i64,
}

/// In the agent's space.
#[derive(Default)]
pub struct Path {
    points: Vec<Point>,
    length: f32,
}

impl Path {
    /// Godot's agent has no way to be sent back to the first point but a search. So the points that it
    /// has `passed` are filled in.
    pub fn of(route: &Route, passed: usize, map: &SharedMap) -> Self {
        let point = |waypoint: &Waypoint| {
            let key = waypoint.link.map_or(waypoint.region, |link| link.key);
            Point { position: waypoint.position, rid: Rid::new(key), owner: map.owner(key) }
        };
        let here = Waypoint { position: route.point_ahead(0.0), ..route.ahead()[0] };
        let points = std::iter::repeat_n(&here, passed.max(1)).chain(&route.ahead()[1..]);
        Self { points: points.map(point).collect(), length: route.remaining() }
    }

    pub fn end(&self) -> Option<Vec3> {
        self.points.last().map(|point| point.position)
    }

    pub fn publish(&self, agent: &NavigationAgent3D, space: &Pose) {
        let place = |point: &Point| Point { position: space.place(point.position), ..*point };
        self.write(agent, self.points.iter().map(place).collect());
    }

    /// Tells Godot's agent that the path ends at `origin`, so that it finishes there.
    pub fn publish_end(&self, agent: &NavigationAgent3D, origin: Vec3) {
        let position = origin + Vec3::Y * agent.get_path_height_offset();
        self.write(agent, Vec::from_iter(self.points.last().map(|it| Point { position, ..*it })));
    }

    fn write(&self, agent: &NavigationAgent3D, mut points: Vec<Point>) {
        let (Some(mut result), Some(&end)) = (agent.get_current_navigation_result(), points.last())
        else {
            return;
        };
        // Godot reads the point at its own index unchecked.
        points
            .resize(points.len().max(agent.get_current_navigation_path_index() as usize + 1), end);
        result.set_path(&points.iter().map(|point| point.position.engine()).collect());
        // Godot would announce a link from `path_desired_distance` away, too soon to jump. So it is
        // told of none, and the agent announces each itself.
        result.set_path_types(&points.iter().map(|_| PathSegmentType::REGION.ord()).collect());
        result.set_path_rids(&points.iter().map(|point| point.rid).collect());
        result.set_path_owner_ids(&points.iter().map(|point| point.owner).collect());
        result.set("path_length", &self.length.to_variant());
    }
}

/// Returns the path that Godot's agent has just found, if it crosses a region whose mesh only the server
/// has.
pub fn servers_route(
    agent: &NavigationAgent3D,
    map: &SharedMap,
    space: &Pose,
) -> Option<Vec<Waypoint>> {
    let result = agent.get_current_navigation_result().filter(|_| map.is_partial())?;
    let (points, kinds, rids) =
        (result.get_path(), result.get_path_types(), result.get_path_rids());
    let waypoint = |(index, point): (usize, &Vector3)| {
        let region = rids.get(index).map_or(0, Rid::to_u64);
        let is_link = kinds.get(index) == Some(PathSegmentType::LINK.ord());
        let is_reversed = || {
            let [start, end] = link_ends(node_of(map.owner(region)))?;
            Some(start.distance_to(*point) > end.distance_to(*point))
        };
        let link =
            is_link.then(|| LinkWay { key: region, is_reversed: is_reversed() == Some(true) });
        Waypoint { position: space.local_point(point.core()), normal: Vec3::ZERO, region, link }
    };
    let waypoints: Vec<_> = points.as_slice().iter().enumerate().map(waypoint).collect();
    let is_unknown = |it: &Waypoint| it.link.is_none() && map.space(it.region).is_none();
    waypoints.iter().any(is_unknown).then_some(waypoints)
}

/// The argument of `link_reached`, as Godot's agent would give it.
pub fn link_details(link: &LinkEntry, map: &SharedMap, space: &Pose) -> VarDictionary {
    let LinkWay { key, is_reversed } = link.way;
    let on_mesh = link.ends.map(|end| space.place(end).engine());
    let ends = link_ends(node_of(map.owner(key)))
        .map(|[start, end]| if is_reversed { [end, start] } else { [start, end] });
    let [entry, exit] = ends.unwrap_or(on_mesh);
    vdict! {
        "position" => on_mesh[0],
        "type" => PathSegmentType::LINK.ord(),
        "rid" => Rid::new(key),
        "owner" => &node_of::<Object>(map.owner(key)).to_variant(),
        "link_entry_position" => entry,
        "link_exit_position" => exit,
    }
}

/// Godot's agent is told of no link. This puts that right in the argument of `waypoint_reached`,
/// which later handlers share.
pub fn mark_link(mut details: VarDictionary) {
    let ends = link_ends(details.get("owner").and_then(|it| it.try_to().ok()));
    let position = details.get("position").and_then(|it| it.try_to::<Vector3>().ok());
    let Some((mut ends, position)) = ends.zip(position) else { return };
    ends.sort_by(|a, b| a.distance_to(position).total_cmp(&b.distance_to(position)));
    details.set("type", PathSegmentType::LINK.ord());
    details.set("link_entry_position", ends[0]);
    details.set("link_exit_position", ends[1]);
}

fn link_ends(link: Option<Gd<NavigationLink3D>>) -> Option<[Vector3; 2]> {
    let node = link.filter(|node| node.is_inside_tree())?;
    Some([node.get_global_start_position(), node.get_global_end_position()])
}
