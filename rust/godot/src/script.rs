//! What a user's script adds to one of our nodes.

use godot::classes::Script;
use godot::prelude::*;

/// Whether the script, or one that it extends, defines the method.
pub fn defines(script: &Gd<Script>, method: &str) -> bool {
    let is_it = |listed: VarDictionary| listed.get_or_nil("name").stringify() == method;
    script.get_script_method_list().iter_shared().any(is_it)
}
