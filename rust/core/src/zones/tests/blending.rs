//! The rules for overlapping zones.

use super::*;

fn zone_sample(id: u32, up: Vec3, weight: f32) -> ZoneSample {
    let sample = FieldSample { up, weight, pull: id as f32, curve_failed: false };
    ZoneSample {
        id: NodeId(id),
        priority: 0,
        field: sample,
        field_key: 0,
        pull_adds: false,
        carrier: None,
    }
}

#[test]
fn the_order_of_zones_changes_no_bit() {
    let mut rng = Rng::with_seed(7);
    for round in 0..200 {
        let weight = |rng: &mut Rng| if round % 4 < 2 { rng.f32() } else { 1.0 };
        let mut samples: Vec<_> = (0..6)
            .map(|id| zone_sample(id, within(&mut rng, 1.0).normalize(), weight(&mut rng)))
            .collect();
        let first = blend(&mut samples, round % 2 == 0, None);
        rng.shuffle(&mut samples);
        assert_eq!(blend(&mut samples, round % 2 == 0, None), first);
    }
}

#[test]
fn a_zone_alone_reads_as_its_blend() {
    let carrier = crate::zones::CarrierSample { pose: Default::default(), volume: 8.0 };
    for case in 0..32 {
        let [has_up, has_weight, pull_adds, carries, on_floor] =
            [0, 1, 2, 3, 4].map(|bit| case >> bit & 1 == 1);
        let plain = zone_sample(3, Vec3::X * f32::from(has_up), f32::from(has_weight));
        let sample = ZoneSample { pull_adds, carrier: carries.then_some(carrier), ..plain };
        assert_eq!(sample.alone(), blend(&mut [sample], on_floor, Some(NodeId(1))));
    }
}

#[test]
fn a_near_tie_keeps_the_dominant_zone() {
    let winner = |weight| {
        let mut samples = [zone_sample(1, Vec3::X, 1.0), zone_sample(2, Vec3::Y, weight)];
        blend(&mut samples, true, Some(NodeId(1))).up
    };
    assert_eq!(winner(1.01), Some(Vec3::X));
    assert_eq!(winner(1.1), Some(Vec3::Y));
}

#[test]
fn a_lone_zone_has_one_signature_on_the_floor_and_in_the_air() {
    let signature = |count: u32, on_floor| {
        let mut samples: Vec<_> =
            (1..=count).map(|id| zone_sample(id, Vec3::Y, 1.0 / id as f32)).collect();
        blend(&mut samples, on_floor, None).signature
    };
    assert_eq!(signature(1, true), signature(1, false));
    assert_eq!(signature(1, true), signature(2, true));
    assert_ne!(signature(1, false), signature(2, false));
}

#[test]
fn a_surface_zone_counts_only_when_it_is_the_strongest() {
    let with = |weight| {
        blend(&mut [zone_sample(1, Vec3::ZERO, weight), zone_sample(2, Vec3::X, 1.0)], false, None)
    };
    let (strong, weak) = (with(2.0), with(0.5));
    assert_eq!((strong.surface, strong.up, strong.pull), (true, None, Some(1.0)));
    assert_eq!((weak.surface, weak.up, weak.pull), (false, Some(Vec3::X), Some(2.0)));
}

#[test]
fn adding_pulls_sum_as_vectors_on_top_of_the_blend() {
    let adding = |id, up| ZoneSample { pull_adds: true, ..zone_sample(id, up, 0.1) };
    for on_floor in [false, true] {
        let gravity =
            |samples: &mut [ZoneSample]| blend(samples, on_floor, None).gravity().unwrap();
        let both = gravity(&mut [adding(3, Vec3::X), adding(4, Vec3::Y)]);
        assert!(both.abs_diff_eq(Vec3::new(-3.0, -4.0, 0.0), 1e-5));
        let mixed = gravity(&mut [adding(3, Vec3::X), zone_sample(4, Vec3::Y, 1.0)]);
        assert!(mixed.abs_diff_eq(both, 1e-5));
        let opposed = &mut [adding(1, Vec3::X), adding(2, Vec3::X), adding(3, -Vec3::X)];
        assert_eq!(gravity(opposed), Vec3::ZERO);
    }
}

#[test]
fn the_shares_of_the_zones_add_up_to_the_gravity() {
    let mut rng = Rng::with_seed(8);
    for _ in 0..500 {
        let mut samples: Vec<_> = (1..rng.u32(2..7))
            .map(|id| ZoneSample {
                pull_adds: rng.bool(),
                priority: rng.i32(0..2),
                ..zone_sample(id, within(&mut rng, 1.0).normalize(), rng.f32() + 0.01)
            })
            .collect();
        let gravity = blend(&mut samples, false, None).gravity().unwrap();
        let sum: Vec3 = shares(&samples).map(|(_, share)| share).sum();
        assert!(sum.abs_diff_eq(gravity, 1e-3), "{samples:?}");
    }
}

#[test]
fn the_smallest_carrier_carries_whatever_decides_the_gravity() {
    let carrier = |id, volume, weight| ZoneSample {
        carrier: Some(CarrierSample { pose: Default::default(), volume }),
        ..zone_sample(id, Vec3::Y, weight)
    };
    let chosen = |samples: &mut [ZoneSample]| blend(samples, false, None).carrier.unwrap().node.0;
    let plate = ZoneSample { priority: 5, ..zone_sample(9, Vec3::X, 1.0) };
    assert_eq!(chosen(&mut [carrier(1, 100.0, 1.0), plate]), 1);
    let planet = ZoneSample { priority: 1, ..carrier(2, 1e6, 9.0) };
    assert_eq!(chosen(&mut [carrier(1, 100.0, 0.0), planet, plate]), 1);
    assert_eq!(chosen(&mut [carrier(1, 100.001, 0.9), carrier(2, 100.0, 0.5)]), 1);
}
