//! The nearest point that is on the free side of every plane.

use arrayvec::ArrayVec;
use glam::Vec3;

use super::tolerances::{PARALLEL_SIN, SOLVER_TOLERANCE};

/// More than a shape touches at once in any but a contrived level. The nearest are kept.
pub const MAX_PLANES: usize = 32;

pub type Planes = ArrayVec<Plane, MAX_PLANES>;

/// Constrains a point x to `normal · x >= offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    pub normal: Vec3,
    pub offset: f32,
}

impl Plane {
    /// From a normal of any length. One with no length holds everywhere or nowhere.
    pub fn new(normal: Vec3, offset: f32) -> Self {
        let length = normal.length();
        if length < PARALLEL_SIN {
            return Self { normal: Vec3::ZERO, offset };
        }
        Self { normal: normal / length, offset: offset / length }
    }

    /// Returns how far `point` is on the wrong side.
    pub fn violation(&self, point: Vec3) -> f32 {
        self.offset - self.normal.dot(point)
    }
}

/// Returns the point nearest to `wanted` that satisfies every plane, or `None` if none does.
///
/// It is exact. If the answer for the planes so far violates the next one, the new answer lies on
/// that one, so the search goes on in that plane, and in the same way along a line.
pub fn nearest(wanted: Vec3, planes: &[Plane]) -> Option<Vec3> {
    let mut point = wanted;
    for (i, plane) in planes.iter().enumerate() {
        if plane.violation(point) > SOLVER_TOLERANCE {
            point = on_plane(wanted, plane, &planes[..i])?;
        }
    }
    Some(point)
}

fn on_plane(wanted: Vec3, plane: &Plane, others: &[Plane]) -> Option<Vec3> {
    if plane.normal == Vec3::ZERO {
        return None;
    }
    let foot = wanted + plane.normal * plane.violation(wanted);
    let mut point = foot;
    for (i, other) in others.iter().enumerate() {
        if other.violation(point) <= SOLVER_TOLERANCE {
            continue;
        }
        let along = plane.normal.cross(other.normal);
        let sine = along.length();
        if sine >= PARALLEL_SIN {
            let along = along / sine;
            let start = foot + along.cross(plane.normal) * (other.violation(foot) / sine);
            point = on_line(start, along, &others[..i])?;
        } else if plane.normal.dot(other.normal) > 0.0 {
            point += plane.normal * other.violation(point);
        } else {
            return None;
        }
    }
    Some(point)
}

fn on_line(start: Vec3, along: Vec3, planes: &[Plane]) -> Option<Vec3> {
    let (mut low, mut high) = (f32::MIN, f32::MAX);
    for plane in planes {
        let (rate, violation) = (plane.normal.dot(along), plane.violation(start));
        if rate > PARALLEL_SIN {
            low = low.max(violation / rate);
        } else if rate < -PARALLEL_SIN {
            high = high.min(violation / rate);
        } else if violation > 10.0 * SOLVER_TOLERANCE {
            return None;
        }
    }
    (low <= high + SOLVER_TOLERANCE).then(|| start + along * 0f32.max(low).min(high))
}

/// Returns the shortest shift, no longer than `max_shift`, that minimises the worst violation, and
/// that violation. So a body with no room shares the overlap evenly between the planes.
pub fn least_penetration(planes: &mut [Plane], max_shift: f32) -> (Vec3, f32) {
    /// Finds the overlap to a four-thousandth of the deepest.
    const BISECTIONS: usize = 12;
    let mut relaxed_by = 0.0;
    let mut best = (Vec3::ZERO, planes.iter().fold(0f32, |most, plane| most.max(plane.offset)));
    let (mut too_little, mut trial) = (0.0, 0.0);
    for _ in 0..BISECTIONS {
        planes.iter_mut().for_each(|plane| plane.offset += relaxed_by - trial);
        relaxed_by = trial;
        match nearest(Vec3::ZERO, planes).filter(|shift| shift.length() <= max_shift) {
            Some(shift) if trial == 0.0 => return (shift, 0.0),
            Some(shift) => best = (shift, trial),
            None => too_little = trial,
        }
        trial = 0.5 * (too_little + best.1);
    }
    best
}

#[cfg(test)]
mod tests {
    use glam::{DMat3, DVec3};

    use super::*;

    fn any(random: &mut fastrand::Rng) -> Vec3 {
        Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0
    }

    /// Tries every choice of up to three active planes, in double precision.
    fn brute_force(wanted: Vec3, planes: &[Plane]) -> Option<DVec3> {
        let wanted = wanted.as_dvec3();
        let rows: Vec<_> =
            planes.iter().map(|p| (p.normal.as_dvec3(), f64::from(p.offset))).collect();
        let meet = |[a, b, c]: [(DVec3, f64); 3]| {
            DMat3::from_cols(a.0, b.0, c.0).transpose().inverse() * DVec3::new(a.1, b.1, c.1)
        };
        let mut candidates = vec![wanted];
        for (i, &a) in rows.iter().enumerate() {
            candidates.push(wanted + a.0 * (a.1 - a.0.dot(wanted)));
            for (j, &b) in rows[..i].iter().enumerate() {
                let line = a.0.cross(b.0);
                candidates.push(meet([a, b, (line, line.dot(wanted))]));
                candidates.extend(rows[..j].iter().map(|&c| meet([a, b, c])));
            }
        }
        candidates.retain(|x| x.is_finite() && rows.iter().all(|(n, d)| n.dot(*x) >= d - 1e-7));
        candidates.into_iter().min_by(|a, b| a.distance(wanted).total_cmp(&b.distance(wanted)))
    }

    #[test]
    fn agrees_with_brute_force() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut solved, mut refused) = (0, 0);
        for _ in 0..20_000 {
            let mut planes: Vec<Plane> = Vec::new();
            for _ in 0..random.usize(0..8) {
                // Levels are full of faces that are perpendicular or parallel to each other.
                let normal = match random.u8(0..3) {
                    0 => Vec3::AXES[random.usize(0..3)] * if random.bool() { 1.0 } else { -1.0 },
                    _ => any(&mut random).normalize(),
                };
                planes.push(Plane { normal, offset: random.f32() * 0.3 - 0.2 });
            }
            let wanted = any(&mut random) * 0.3;
            let near = |x: &DVec3| x.length() < 2.0;
            let found = nearest(wanted, &planes).map(Vec3::as_dvec3).filter(near);
            match (found, brute_force(wanted, &planes).filter(near)) {
                (Some(found), Some(right)) => {
                    assert!(found.distance(right) < 1e-3, "{found} for {right} in {planes:?}");
                    solved += 1;
                }
                (None, None) => refused += 1,
                (found, right) => panic!("{found:?} for {right:?} in {planes:?}"),
            }
        }
        assert!(solved > 10_000 && refused > 500);
    }

    #[test]
    fn a_plane_and_its_opposite_lock_an_axis() {
        let slanted = Plane::new(Vec3::new(-1.0, 0.0, 1.0), 0.0);
        let planes = [Plane::new(Vec3::Z, 0.0), Plane::new(Vec3::NEG_Z, 0.0), slanted];
        let found = nearest(Vec3::new(1.0, 2.0, 0.5), &planes).unwrap();
        assert!(found.abs_diff_eq(Vec3::new(0.0, 2.0, 0.0), 1e-5), "{found}");
    }

    #[test]
    fn a_crushed_body_shares_the_overlap() {
        let mut planes = [Plane::new(Vec3::X, 0.1), Plane::new(Vec3::NEG_X, 0.02)];
        let (shift, overlap) = least_penetration(&mut planes, 1.0);
        assert!((shift.x - 0.04).abs() < 1e-3 && (overlap - 0.06).abs() < 1e-3);
    }
}
