//! What a user's script adds to one of our nodes.

use godot::classes::Script;
use godot::prelude::*;

/// The source of the node's script and of those that it extends, without lines that are comments.
pub fn code_of(node: &Node) -> String {
    let scripts = std::iter::successors(node.get_script(), |script| script.get_base_script());
    let source: String = scripts.map(|script| format!("{}\n", script.get_source_code())).collect();
    let is_comment = |line: &str| line.starts_with('#') || line.starts_with("//");
    source.lines().map(str::trim_start).filter(|line| !is_comment(line)).collect()
}

/// Whether the script, or one that it extends, defines the method.
pub fn defines(script: &Gd<Script>, method: &str) -> bool {
    let is_it = |listed: VarDictionary| listed.get_or_nil("name").stringify() == method;
    script.get_script_method_list().iter_shared().any(is_it)
}
