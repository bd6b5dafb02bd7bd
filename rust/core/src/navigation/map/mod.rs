//! The regions and links of one navigation map, joined up, and the search for a route over them.
//!
//! Each region keeps its mesh in its own space, and only the places of regions relative to each
//! other count. So a ship in flight, or a shift of the origin, changes nothing here.
//!
//! Godot's server is not asked for routes. Its map is some frames behind a moving region, it cannot
//! leave out one link for one body, and it searches a whole island to learn that a goal is not on it.

mod chart;
mod corridor;
mod funnel;
mod seams;
mod search;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use glam::Vec3;

pub use self::chart::{Chart, Spot};
use self::seams::{Joints, Seam};
pub use self::search::{Limits, Quest, Stop};
use super::Surface;
use crate::math::Pose;

/// Who may use a region or a link, and at what cost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Terms {
    pub layers: u32,
    pub enter_cost: f32,
    pub travel_cost: f32,
}

/// A region.
#[derive(Clone)]
pub struct Piece {
    pub key: u64,
    pub surface: Rc<Surface>,
    pub pose: Pose,
    pub terms: Terms,
    /// Its borders join those of others across a small gap.
    pub bridges_gaps: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    pub key: u64,
    /// In the world.
    pub ends: [Vec3; 2],
    pub is_two_way: bool,
    pub terms: Terms,
}

/// A link, and the direction in which it is taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LinkWay {
    pub key: u64,
    pub is_reversed: bool,
}

/// The map's settings for what joins what, in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Joining {
    /// Corners that are this near are the same corner.
    pub merge_distance: f32,
    /// The widest gap between two regions that is bridged.
    pub gap: f32,
    /// How far from the mesh the end of a link may be.
    pub link_radius: f32,
}

/// One direction of a link whose ends are both on the mesh. Each end is in its own piece's space.
#[derive(Clone, Copy)]
struct Passage {
    way: LinkWay,
    ends: [Spot; 2],
    terms: Terms,
}

/// Polygons are numbered through all the pieces, and an island has the number of its first polygon.
#[derive(Default)]
pub struct Atlas {
    /// In the order of their keys.
    pieces: Vec<Piece>,
    /// The number of each piece's first polygon.
    firsts: Vec<usize>,
    polygon_count: usize,
    links: Vec<Link>,
    joining: Joining,
    joints: Joints,
    /// By the index of the piece, and of the edge in that piece.
    seams: BTreeMap<(usize, usize), Vec<Seam>>,
    /// The pairs of islands that a seam leads from and to.
    neighbours: BTreeSet<(usize, usize)>,
    /// In the order of the polygons that they start on.
    passages: Vec<Passage>,
    revision: u64,
}

impl Piece {
    fn is_like(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.surface, &other.surface)
            && (self.key, self.terms, self.bridges_gaps)
                == (other.key, other.terms, other.bridges_gaps)
    }
}

impl Atlas {
    /// Takes the map as it is now. Only what has changed is joined up again.
    pub fn update(&mut self, mut pieces: Vec<Piece>, links: Vec<Link>, joining: Joining) {
        pieces.retain(|piece| piece.surface.polygon_count() > 0 && piece.pose.origin.is_finite());
        pieces.sort_by_key(|piece| piece.key);
        let pairs = || pieces.iter().zip(&self.pieces);
        let is_alike = joining == self.joining
            && pieces.len() == self.pieces.len()
            && pairs().all(|(new, old)| new.is_like(old));
        let is_still = is_alike && pairs().all(|(new, old)| new.pose == old.pose);
        if is_still && links == self.links {
            return;
        }
        (self.pieces, self.links, self.joining) = (pieces, links, joining);
        if !is_alike {
            self.number_polygons();
        }
        let has_new_seams = !is_still && (self.joints.update(&self.pieces, joining) || !is_alike);
        if has_new_seams {
            self.list_seams();
        }
        let has_new_passages = self.attach_links();
        self.revision += u64::from(has_new_seams || has_new_passages);
    }

    /// Goes up whenever a route might come out differently. It stays the same while everything moves
    /// together.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Returns the key of the piece that is nearest to a point of the world.
    pub fn piece_nearest(&self, point: Vec3, layers: u32) -> Option<u64> {
        let chart = Chart::new(self, None, layers);
        Some(chart.key_of(chart.nearest(point, f32::MAX)?.polygon))
    }

    fn piece_of(&self, polygon: usize) -> usize {
        self.firsts.partition_point(|&first| first <= polygon) - 1
    }

    fn island_of(&self, polygon: usize) -> usize {
        let piece = self.piece_of(polygon);
        self.firsts[piece] + self.pieces[piece].surface.island(polygon - self.firsts[piece])
    }

    fn passages_from(&self, polygon: usize) -> &[Passage] {
        let before = |limit| self.passages.partition_point(|it| it.ends[0].polygon < limit);
        &self.passages[before(polygon)..before(polygon + 1)]
    }

    fn number_polygons(&mut self) {
        (self.firsts, self.polygon_count) = (Vec::new(), 0);
        for piece in &self.pieces {
            self.firsts.push(self.polygon_count);
            self.polygon_count += piece.surface.polygon_count();
        }
    }

    fn list_seams(&mut self) {
        let (mut seams, mut neighbours) = (BTreeMap::<_, Vec<Seam>>::new(), BTreeSet::new());
        for ([from, to], seam) in self.joints.seams(&self.pieces) {
            let polygon = self.firsts[from] + self.pieces[from].surface.edges[seam.edge].polygon;
            let beyond = self.firsts[to] + seam.beyond;
            seams.entry((from, seam.edge)).or_default().push(Seam { beyond, ..seam });
            neighbours.insert((self.island_of(polygon), self.island_of(beyond)));
        }
        (self.seams, self.neighbours) = (seams, neighbours);
    }

    /// Returns whether any link now leads from or to another place, or on other terms.
    fn attach_links(&mut self) -> bool {
        let chart = Chart::new(self, None, u32::MAX);
        let attach = |end: Vec3| {
            let Spot { polygon, position } = chart.nearest(end, self.joining.link_radius)?;
            let position = self.pieces[self.piece_of(polygon)].pose.local_point(position);
            Some(Spot { polygon, position })
        };
        let mut passages = Vec::new();
        for &Link { key, ends, is_two_way, terms } in &self.links {
            let [Some(start), Some(end)] = ends.map(attach) else { continue };
            let passage =
                |ends, is_reversed| Passage { way: LinkWay { key, is_reversed }, ends, terms };
            passages.push(passage([start, end], false));
            passages.extend(is_two_way.then(|| passage([end, start], true)));
        }
        let is_known = |new: &Passage| {
            let is_at = |(a, b): (&Spot, &Spot)| {
                self.piece_of(a.polygon) == self.piece_of(b.polygon)
                    && a.position.distance(b.position) <= self.joining.merge_distance
            };
            self.passages.iter().any(|old| {
                (old.way, old.terms) == (new.way, new.terms)
                    && old.ends.iter().zip(&new.ends).all(is_at)
            })
        };
        let has_changed = passages.len() != self.passages.len() || !passages.iter().all(is_known);
        passages.sort_by_key(|passage| passage.ends[0].polygon);
        self.passages = passages;
        has_changed
    }
}
