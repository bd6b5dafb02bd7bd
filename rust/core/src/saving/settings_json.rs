//! A body's settings and its profile's, as JSON. Each key is the name of a property.

use std::f32::consts::PI;

use serde::{Deserialize, Serialize};

use super::json::{self, Object};
use super::{MAX_BYTES, check_size};
use crate::settings::{Profile, Range, Settings};

const FORMAT: &str = "gravity_controller_settings";
const VERSION: u32 = 1;
/// A file has its keys in the order of the tables, except that it keeps the floor's together. The
/// first key of each pair is written just before the second.
const MOVED_KEYS: [(&str, &str); 4] = [
    ("floor_max_angle", "floor_slide_angle"),
    ("floor_snap_length", "floor_step_height"),
    ("floor_launch_speed", "floor_step_height"),
    ("floor_constant_speed", "floor_step_height"),
];

/// What a settings file holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Preset {
    pub body: Settings,
    pub profile: Profile,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Document {
    format: String,
    version: u32,
    body: Object<Settings>,
    profile: Object<Profile>,
}

impl Preset {
    /// Gives the reason in place of text that `from_json` would refuse.
    pub fn to_json(&self) -> Result<String, String> {
        let mut preset = self.clone();
        preset.body.edit_numbers(|number| match number.range {
            Range::Angle if number.value > PI => PI,
            _ => number.value,
        });
        let Self { body, profile } = preset.checked()?;
        let (body, profile) = (Object(body), Object(profile));
        let document = Document { format: FORMAT.into(), version: VERSION, body, profile };
        Ok(move_keys(&json::write(&document)))
    }

    /// Takes UTF-8, or UTF-16 with its mark. A key that is left out has its default, so that a
    /// file means the same whatever was loaded before it.
    pub fn from_json(text: &[u8]) -> Result<Self, String> {
        check_size(text, MAX_BYTES)?;
        let Document { body: Object(body), profile: Object(profile), .. } =
            json::read(text, FORMAT, VERSION)?;
        Self { body, profile }.checked()
    }

    fn checked(mut self) -> Result<Self, String> {
        let mut first_fault = None;
        self.body.edit_numbers(|number| {
            first_fault = first_fault.take().or(number.fault());
            number.value
        });
        if let Some(fault) = first_fault {
            return Err(format!("body.{fault}"));
        }
        if !self.body.stop_direction.length_squared().is_finite() {
            return Err("body.stop_direction is too long; make it a direction".into());
        }
        match self.profile.repair().first() {
            Some(fault) => Err(format!("profile.{}", fault.trim_end_matches('.'))),
            None => Ok(self),
        }
    }
}

/// Applies `MOVED_KEYS` to JSON that has each key on a line of its own.
fn move_keys(json: &str) -> String {
    let mut lines: Vec<&str> = json.split_inclusive('\n').collect();
    for (key, next) in MOVED_KEYS {
        let line_of = |key| lines.iter().position(|line| line.split('"').nth(1) == Some(key));
        if let (Some(from), Some(to)) = (line_of(key), line_of(next)) {
            let line = lines.remove(from);
            lines.insert(to, line);
        }
    }
    lines.concat()
}
