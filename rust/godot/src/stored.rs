//! What a scene or a resource file would hold of an object.

use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;

/// The name and value of each property that is saved.
pub fn stored_properties(object: &Object) -> Vec<(String, Variant)> {
    let stored = |property: VarDictionary| {
        let usage = property.get("usage")?.try_to::<i64>().ok()? as u64;
        let name = property.get("name")?.to_string();
        let value = (usage & PropertyUsageFlags::STORAGE.ord() != 0).then(|| object.get(&name))?;
        Some((name, value))
    };
    object.get_property_list().iter_shared().filter_map(stored).collect()
}
