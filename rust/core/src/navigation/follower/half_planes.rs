//! The velocity along the ground that is nearest to a wanted one, within straight limits.

use glam::Vec3;

/// Allows the velocities that have at most `speed` along the unit vector `way`.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    pub way: Vec3,
    pub speed: f32,
}

impl Limit {
    pub fn excess(&self, velocity: Vec3) -> f32 {
        velocity.dot(self.way) - self.speed
    }
}

/// `limits` are in order of importance. One that cannot be met together with those before it is met
/// as nearly as it can be. All vectors are perpendicular to `up`.
pub fn nearest_within(
    limits: impl IntoIterator<Item = Limit>,
    wanted: Vec3,
    top_speed: f32,
    up: Vec3,
) -> Vec3 {
    /// The shares of a limit's excess that are removed, until one of them can be.
    const SHARES: [f32; 4] = [1.0, 0.6, 0.3, 0.1];
    let mut velocity = wanted.clamp_length_max(top_speed);
    let mut met = smallvec::SmallVec::<[Limit; 24]>::new();
    for limit in limits {
        let excess = limit.excess(velocity);
        if excess > 0.0 {
            let eased =
                SHARES.map(|it| Limit { speed: limit.speed + excess * (1.0 - it), ..limit });
            let found = eased.iter().find_map(|it| nearest_on(it, &met, wanted, top_speed, up));
            velocity = found.unwrap_or(velocity);
        }
        met.push(Limit { speed: limit.speed.max(velocity.dot(limit.way)), ..limit });
    }
    velocity
}

/// Returns the best velocity that is exactly at `limit`, if the `others` allow any.
fn nearest_on(
    limit: &Limit,
    others: &[Limit],
    wanted: Vec3,
    top_speed: f32,
    up: Vec3,
) -> Option<Vec3> {
    /// Two limits within this sine of each other are parallel, and do not cross.
    const PARALLEL: f32 = 1e-4;
    let (base, along) = (limit.way * limit.speed, limit.way.cross(up));
    let half_chord = (top_speed * top_speed - limit.speed * limit.speed).sqrt();
    let (mut least, mut most) = (-half_chord, half_chord);
    for other in others {
        let (rate, room) = (along.dot(other.way), -other.excess(base));
        if rate > PARALLEL {
            most = most.min(room / rate);
        } else if rate < -PARALLEL {
            least = least.max(room / rate);
        } else if room < 0.0 {
            return None;
        }
    }
    (!half_chord.is_nan() && least <= most)
        .then(|| base + along * wanted.dot(along).clamp(least, most))
}
