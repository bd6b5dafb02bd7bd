//! What a scene or a resource file would hold of an object.

use godot::classes::EditorInterface;
use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;

pub const ADDON: &str = "res://addons/gravity_controller/";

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

/// For the editor. An edit is lost if the resource is inside another scene, or
/// in the addon, which an update replaces.
pub fn can_save_edits(resource: &Resource) -> bool {
    let path = resource.get_path().to_string();
    match path.split_once("::") {
        Some((file, _)) => EditorInterface::singleton()
            .get_edited_scene_root()
            .is_some_and(|root| root.get_scene_file_path() == file),
        None => !path.starts_with(ADDON),
    }
}
