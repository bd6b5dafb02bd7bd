//! Samples one zone's field: the built-in one, or its script's.

use glam::Vec3;
use godot::prelude::*;
use gravity_core::zones::{FieldSample, ZoneSample};

use super::{BAD_CURVE, ZoneCache, ZoneData};
use crate::convert::{ToCore, ToEngine};

impl ZoneCache {
    /// Returns `None` if the zone is not in the tree. May call its script.
    pub fn zone_sample(&self, position: Vec3) -> Option<ZoneSample> {
        let field = self.sample(position);
        let ZoneData { id, priority, field_key, pull_adds, carrier, .. } = *self.data();
        Some(ZoneSample { id: id?, priority, field, field_key, pull_adds, carrier })
    }

    /// May call the zone's script. Called again from there, it returns the built-in field.
    pub fn sample(&self, position: Vec3) -> FieldSample {
        let data = self.data();
        if data.error.is_some() || !data.has_valid_transform {
            return FieldSample::default();
        }
        let built_in = data.zone.sample(position);
        if !data.scripted || self.in_script.get() {
            if built_in.curve_failed {
                self.error_once("curve", BAD_CURVE);
            }
            return built_in;
        }
        let multiplier = data.zone.settings.multiplier;
        drop(data);
        let up = self.call_script(position);
        match (up.try_normalize(), up.length() * multiplier) {
            (Some(up), weight) if weight.is_finite() => {
                FieldSample { up, weight, pull: built_in.pull, curve_failed: false }
            }
            _ => FieldSample::default(),
        }
    }

    fn call_script(&self, position: Vec3) -> Vec3 {
        self.in_script.set(true);
        let arguments = [position.engine().to_variant()];
        let result = self.node.clone().try_call(&StringName::from("_get_up_at"), &arguments);
        self.in_script.set(false);
        let up = result.as_ref().ok().and_then(|result| result.try_to::<Vector3>().ok());
        up.filter(|up| up.is_finite()).map(ToCore::core).unwrap_or_else(|| {
            let what = result.map_or("could not be called".into(), |it| format!("returned {it}"));
            let fix = "It must take a position and return a finite Vector3, or zero for no answer.";
            self.error_once("script", &format!("Its _get_up_at() {what}. {fix}"));
            Vec3::ZERO
        })
    }
}
