//! `GravityCharacterBody3D`.

use godot::classes::CharacterBody3D;
use godot::prelude::*;

#[derive(GodotClass)]
#[class(tool, init, base = CharacterBody3D)]
pub struct GravityCharacterBody3D {
    base: Base<CharacterBody3D>,
}
