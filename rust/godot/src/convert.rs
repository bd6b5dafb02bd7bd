//! Between Godot's maths types and the core's.

use glam::{Affine3A, Mat3, Quat, Vec3, Vec4};
use godot::prelude::*;
use gravity_core::geometry::Placement;
use gravity_core::math::{Pose, direction};

pub trait ToCore {
    type Core;
    fn core(self) -> Self::Core;
}

pub trait ToEngine {
    type Engine;
    fn engine(self) -> Self::Engine;
}

impl ToCore for Vector3 {
    type Core = Vec3;
    fn core(self) -> Vec3 {
        Vec3::new(self.x, self.y, self.z)
    }
}

impl ToEngine for Vec3 {
    type Engine = Vector3;
    fn engine(self) -> Vector3 {
        Vector3::new(self.x, self.y, self.z)
    }
}

/// Drops scale, shear and mirroring, and keeps Y. A basis with no rotation in it gives none.
impl ToCore for Basis {
    type Core = Quat;
    fn core(self) -> Quat {
        let axes = direction(self.col_b().core()).and_then(|y| {
            let x = direction(y.cross(self.col_c().core()))?;
            Some(Mat3::from_cols(x, y, x.cross(y)))
        });
        axes.map_or(Quat::IDENTITY, |axes| Quat::from_mat3(&axes).normalize())
    }
}

impl ToEngine for Quat {
    type Engine = Basis;
    fn engine(self) -> Basis {
        let axes = Mat3::from_quat(self);
        Basis::from_cols(axes.x_axis.engine(), axes.y_axis.engine(), axes.z_axis.engine())
    }
}

impl ToCore for Quaternion {
    type Core = Quat;
    fn core(self) -> Quat {
        Quat::from_xyzw(self.x, self.y, self.z, self.w)
    }
}

pub fn quaternion(turn: Quat) -> Quaternion {
    Quaternion::new(turn.x, turn.y, turn.z, turn.w)
}

impl ToCore for Transform3D {
    type Core = Pose;
    fn core(self) -> Pose {
        Pose { origin: self.origin.core(), rotation: self.basis.core() }
    }
}

impl ToEngine for Pose {
    type Engine = Transform3D;
    fn engine(self) -> Transform3D {
        Transform3D::new(self.rotation.engine(), self.origin.engine())
    }
}

/// Keeps scale, shear and mirroring, which a `Pose` drops.
pub fn affine(transform: Transform3D) -> Affine3A {
    let [x, y, z] = transform.basis.to_cols().map(|column| column.core().into());
    Affine3A::from_cols(x, y, z, transform.origin.core().into())
}

/// As `affine`, with its inverse. Returns `None` if it has none.
pub fn placement(transform: Transform3D) -> Option<Placement> {
    Placement::new(affine(transform).matrix3, transform.origin.core())
}

/// Returns `transform` as a pose. Its rotation is the dearest part, and may be that of a `known` one.
pub fn pose_like(transform: Transform3D, (known, pose): &(Transform3D, Pose)) -> Pose {
    if transform.basis == known.basis {
        Pose { origin: transform.origin.core(), ..*pose }
    } else {
        transform.core()
    }
}

/// As `==`, four numbers at a time. A tick compares several transforms to notice what has moved.
#[inline]
pub fn is_same(a: &Transform3D, b: &Transform3D) -> bool {
    let lanes = |Transform3D { basis: Basis { rows: [x, y, z] }, origin }: &Transform3D| {
        [[x.x, x.y, x.z, y.x], [y.y, y.z, z.x, z.y], [z.z, origin.x, origin.y, origin.z]]
            .map(Vec4::from)
    };
    lanes(a) == lanes(b)
}
