//! Saving and duplicating a body whose profile is local to its scene, as the player's is.
//!
//! Godot gives each instance a copy of such a profile, and gets two things wrong. `duplicate()` shares
//! the copy. And a level saves the copy even if nobody has edited it, so later changes to the player's
//! own scene never reach that level.

use godot::prelude::*;
use godot::register::info::PropertyUsageFlags;

use crate::abilities::{GravityMovementProfile, Shared};
use crate::engine::in_editor;
use crate::stored::{can_save_edits, stored_properties};

type Profile = Gd<GravityMovementProfile>;

/// Returns what `body` keeps when it is given `profile`.
pub fn adopt(body: &Node, mut profile: Profile) -> Profile {
    if !profile.is_local_to_scene() {
        return profile;
    }
    // The inspector hands over the original, for a preset that is dragged in and for a revert.
    let is_edited = in_editor() && body.is_part_of_edited_scene();
    if is_edited && !can_save_edits(&profile) {
        profile = profile.duplicate_resource();
    }
    profile.write().unshare_abilities();
    profile
}

/// In the editor: the values that the body's own scene gave its profile, until another overrides them.
#[derive(Default)]
pub struct InheritedProfile(Option<VarArray>);

impl InheritedProfile {
    pub fn of(profile: Option<&Profile>) -> Self {
        Self(profile.and_then(values))
    }

    /// A scene overrides the profile as it is instantiated, before the body is in the tree. Any later
    /// change is an edit, and once that is undone the body follows its own scene again.
    pub fn note_set(&mut self, body: &Node, profile: Option<&Profile>) {
        if !body.is_inside_tree() && !self.matches(profile) {
            self.0 = None;
        }
    }

    /// The usage of the property `movement_profile`.
    pub fn usage(
        &self,
        body: &Node,
        profile: Option<&Profile>,
        usual: PropertyUsageFlags,
    ) -> PropertyUsageFlags {
        let is_instance = body.get_owner().is_some() && !body.get_scene_file_path().is_empty();
        if is_instance && self.matches(profile) {
            PropertyUsageFlags::from_ord(usual.ord() & !PropertyUsageFlags::STORAGE.ord())
        } else if profile.is_some_and(|profile| profile.is_local_to_scene()) {
            usual | PropertyUsageFlags::ALWAYS_DUPLICATE
        } else {
            usual
        }
    }

    fn matches(&self, profile: Option<&Profile>) -> bool {
        self.0.as_ref().is_some_and(|old| profile.and_then(values).as_ref() == Some(old))
    }
}

/// Returns `None` for a profile that always has to be saved: a shared one, or one with a local
/// ability, whose edits would not show here.
fn values(profile: &Profile) -> Option<VarArray> {
    let has_local_ability = profile.read().listed().iter().any(|it| it.is_local_to_scene());
    (profile.is_local_to_scene() && !has_local_ability).then(|| {
        let values = stored_properties(profile).into_iter().map(|(_, value)| value);
        values.collect::<VarArray>().duplicate_deep()
    })
}
