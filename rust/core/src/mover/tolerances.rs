//! The mover's tolerances and limits, each with the reason for its size.
//!
//! Lengths are in metres and speeds in m/s. A name that ends in `_COS` or `_SIN` is compared with
//! the dot product of two unit vectors.

use crate::geometry::CONTACT_RANGE;
pub use crate::geometry::CONTACT_TOLERANCE;

// Precision

/// What the engines' contact depths wander by near the origin. Further out, `f32` is coarser.
pub const MIN_NOISE: f32 = 1e-4;
/// A query sees no further than `CONTACT_RANGE`, so the margin has to be well inside that.
pub const MAX_MARGIN: f32 = 0.6 * CONTACT_RANGE;
/// Normals within 1.5° belong to one face, as a small planet's do from tick to tick.
pub const SAME_FACE_COS: f32 = 0.99966;
/// Normals within 0.1° differ by no more than the engines' error.
pub const SAME_PLANE_COS: f32 = 0.999_998;
/// Normals within 8° are reported as one collision, so a curved surface is not listed per substep.
pub const SAME_COLLISION_COS: f32 = 0.99;

// Solver

/// A plane may be violated by this much, so that rounding does not separate two that coincide.
pub const SOLVER_TOLERANCE: f32 = 1e-5;
/// Planes within about 0.06° of each other intersect nowhere useful.
pub const PARALLEL_SIN: f32 = 1e-3;

// Substeps and queries

/// What is left of a move after this many substeps is dropped: 25 m for the usual capsule.
pub const MAX_SUBSTEPS: f32 = 128.0;
/// Substepping through empty air is cheaper than a shape cast up to about this many substeps.
pub const SUBSTEPS_PER_CAST: f32 = 24.0;
/// Queries in one substep before the body counts as stuck. A corner takes two or three.
pub const MAX_QUERIES: usize = 8;
/// After a longer correction the contacts are gathered again: the planes of curved surfaces are
/// then out by more than the margin, and colliders that the query did not see come near.
pub const MAX_TRUSTED_SHIFT: f32 = 0.5 * CONTACT_RANGE;
/// A shape fits if it comes clear by moving less than this share of its radius, which a player does not
/// notice: 2 cm for the usual capsule.
pub const MAX_FIT_SHIFT: f32 = 0.05;
/// A crushed body's centre keeps this far from a face, so that rounding cannot put it behind.
pub const MIN_CRUSHED_GAP: f32 = 0.02;
/// Rigid bodies come to rest up to 2 cm inside a character, and must not push it backwards.
pub const RIGID_SLOP: f32 = 0.03;
/// A rigid body with a thousand times the character's mass, such as a ship, gets no such slop.
pub const IMMOVABLE_GIVE: f32 = 0.999;

// Contacts

/// The direction of a shorter contact pair is noise, and its collider is `CONTACT_RANGE` away.
pub const MIN_PAIR_LENGTH: f32 = 0.002;
/// A point less than this in front of a nearer contact's plane is more of the same surface:
/// either point may be out by `CONTACT_TOLERANCE`.
pub const INTERNAL_EDGE_HEIGHT: f32 = 0.002;
/// How far along an edge the engines may misplace its nearest point.
pub const EDGE_POINT_SLACK: f32 = 0.01;
/// Contacts within 2.5° of each other are corners of one manifold, as a box's side makes.
pub const SAME_MANIFOLD_COS: f32 = 0.999;
/// A flat side this near to a collider is as good as against it.
pub const SAME_MANIFOLD_DISTANCE: f32 = 0.01;
/// How far in front of and behind a contact a ray reaches to find its collider: well past
/// `EDGE_ROUNDING`, and short of most other colliders.
pub const PROBE_REACH: f32 = 0.05;
/// A ray aims this far inside a flat part's corner, which is more than a contact is misplaced by.
pub const PROBE_INSET: f32 = 0.002;
/// A ray hit within 6° of a contact's normal is on the contact's face: flat shapes' normals are a
/// degree or so out.
pub const ON_FACE_COS: f32 = 0.9945;
/// The height that a round foot gains or loses by a tilt of `ON_FACE_COS`.
pub const ON_FACE_DISTANCE: f32 = 0.003;
/// Jolt rounds convex edges, which puts a contact on one up to this far under the face.
pub const EDGE_ROUNDING: f32 = 0.02;
/// A round foot's contact with a rounded edge moves by up to this in a substep.
pub const EDGE_CREEP: f32 = 0.004;
/// A contact that faces along a capsule's axis by more than 3° cannot be on its side.
pub const CAPSULE_SIDE_SIN: f32 = 0.05;
/// At more than 15° it is so far round a cap that only one point can be the nearest.
pub const CAPSULE_CAP_SIN: f32 = 0.26;

// Floors

/// A contact that faces up by less than 1° cannot hold anything up.
pub const MIN_SUPPORT_COS: f32 = 0.02;
/// A slope is modelled as no steeper than 78°: an edge at the side of the foot would otherwise
/// promise any lift for next to no shift.
pub const STEEPEST_MODEL_COS: f32 = 0.2;
/// A ray that looks for a tread allows for slopes of up to 75°, and so stays short.
pub const STEEPEST_TREAD_COS: f32 = 0.25;
/// Within 6° of vertical a face is a riser. A height measured along its plane would be huge.
pub const RISER_COS: f32 = 0.1;
/// A body that goes uphill faster than this is climbing, and does not slip. Less is rounding.
pub const MIN_CLIMB_SPEED: f32 = 0.01;
/// Upward speed that leaves a floor. Less is what rounding leaves of a velocity that was stopped.
pub const MIN_TAKEOFF_SPEED: f32 = 0.01;
/// That rounding grows with the speed, by this share of it.
pub const TAKEOFF_SPEED_SHARE: f32 = 0.002;
/// How far a substep in a crease aims down: enough to follow one that falls away.
pub const MAX_WEDGE_DIP: f32 = 0.02;

// Steps

/// A smaller change of level is a seam between floors and not a step: `EDGE_ROUNDING` alone can
/// account for it.
pub const MIN_STEP_HEIGHT: f32 = 0.02;
/// Lets a step pass that was built at exactly the step height or width.
pub const STEP_ALLOWANCE: f32 = 0.005;
/// How far behind an edge its tread is looked for. Jolt's rounding moves the contact 1 cm in.
pub const TREAD_INSET: f32 = 0.03;
/// How far past an edge the floor below is looked for: clear of a rounded or sloping riser.
pub const LEDGE_OUTSET: f32 = 0.08;
/// A ray starts this far above a tread, so that it is outside the collider despite `EDGE_ROUNDING`.
pub const RAY_CLEARANCE: f32 = 0.02;
/// A body that heads away from an edge by less than 6° is walking along it.
pub const LEAVING_EDGE_SIN: f32 = 0.1;
