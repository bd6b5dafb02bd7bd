//! Fades a character's meshes where they are close to the camera.
//!
//! `GeometryInstance3D.transparency` works in Forward+ only, and for every camera at once. So each mesh
//! is drawn with copies of its materials, which leave out more pixels the nearer those are to whichever
//! camera draws them. Only the rendering server is told, so scripts see the materials that they set.

use std::collections::HashMap;

use godot::classes::base_material_3d::DistanceFadeMode;
use godot::classes::{
    BaseMaterial3D, GeometryInstance3D, Material, Mesh, MeshInstance3D, RenderingServer, Shader,
    ShaderMaterial, StandardMaterial3D,
};
use godot::prelude::*;
use gravity_core::camera::fade::{FADE_RANGE, with_fade};

use crate::space::shape_reader::csg_mesh;
use crate::stored::stored_properties;
use crate::weak::WeakGd;

/// The fade would be complete this share of its distance behind the camera. So even what is at the lens
/// still shows a little.
const BEHIND: f32 = 0.3;
/// A longer chain of `next_pass` materials is cut here.
const MAX_PASSES: usize = 8;
/// The starts of the names of the properties that a copy does not take from its material.
const OWN_PROPERTIES: [&str; 5] =
    ["resource_", "script", "metadata/", "next_pass", "distance_fade_"];

#[derive(Default)]
pub struct Fade {
    faded: Vec<WeakGd<GeometryInstance3D>>,
    /// By the id of the material. They are kept between fades, so that no shader is compiled twice.
    copies: HashMap<InstanceId, Option<FadingCopy>>,
    /// Stands in for Godot's own material, on a surface that has none.
    plain: Option<Gd<Material>>,
    range: Vector2,
    /// Counts the calls of `apply`, so that a shared material is brought up to date once in each.
    round: u64,
}

struct FadingCopy {
    material: Gd<Material>,
    /// The shader that it was made from, if it is a `ShaderMaterial`.
    shader: Option<InstanceId>,
    /// The properties that it follows, as they last were.
    values: Vec<(StringName, Variant)>,
    round: u64,
}

impl Fade {
    /// Fades `meshes` within `distance` of a camera, and returns those that cannot be faded.
    pub fn apply(
        &mut self,
        mut meshes: Vec<Gd<GeometryInstance3D>>,
        distance: f32,
    ) -> Vec<Gd<GeometryInstance3D>> {
        (self.range, self.round) = (Vector2::new(-BEHIND * distance, distance), self.round + 1);
        self.copies.retain(|id, _| id.lookup_validity());
        let before = self.faded.drain(..).filter_map(|mesh| mesh.get());
        before.filter(|mesh| !meshes.contains(mesh)).for_each(|mesh| restore(&mesh));
        self.faded.extend(meshes.iter().map(|mesh| WeakGd::to(Some(mesh))));
        meshes.retain(|mesh| !self.fade(mesh));
        meshes
    }

    pub fn restore(&mut self) {
        self.faded.drain(..).filter_map(|mesh| mesh.get()).for_each(|mesh| restore(&mesh));
    }

    /// Returns whether all of it fades.
    fn fade(&mut self, mesh: &Gd<GeometryInstance3D>) -> bool {
        let Some(surfaces) = surfaces(mesh) else { return false };
        let (mut server, instance) = (RenderingServer::singleton(), mesh.get_instance());
        let (plain, mut is_whole) = (self.plain(), true);
        let mut copy_of = |material: Gd<Material>| {
            let copy = self.copy_of(&material, 0);
            is_whole &= copy.is_some();
            copy.unwrap_or(material).get_rid()
        };
        if let Some(overlay) = mesh.get_material_overlay() {
            server.instance_geometry_set_material_overlay(instance, copy_of(overlay));
        }
        if let Some(material) = mesh.get_material_override() {
            server.instance_geometry_set_material_override(instance, copy_of(material));
        } else {
            for (index, Surface { own, of_node }) in (0..).zip(surfaces) {
                let material = of_node.or(own).unwrap_or_else(|| plain.clone());
                server.instance_set_surface_override_material(instance, index, copy_of(material));
            }
        }
        is_whole
    }

    fn plain(&mut self) -> Gd<Material> {
        let make = || {
            let mut material = StandardMaterial3D::new_gd();
            material.set_albedo(Color::from_rgb(0.6, 0.6, 0.6).linear_to_srgb());
            material.set_roughness(0.8);
            material.set_metallic(0.2);
            material.upcast()
        };
        self.plain.get_or_insert_with(make).clone()
    }

    /// Returns the fading copy, with whatever a script or an animation has changed since the last
    /// frame.
    fn copy_of(&mut self, original: &Gd<Material>, pass: usize) -> Option<Gd<Material>> {
        let entry =
            self.copies.entry(original.instance_id()).or_insert_with(|| FadingCopy::of(original));
        if entry.as_ref()?.shader != shader_of(original).map(|shader| shader.instance_id()) {
            *entry = FadingCopy::of(original);
        }
        let copy = entry.as_mut()?;
        let mut material = copy.material.clone();
        if std::mem::replace(&mut copy.round, self.round) != self.round {
            copy.follow(original, self.range);
            let next = original.get_next_pass().filter(|_| pass < MAX_PASSES);
            let next = next.map(|next| self.copy_of(&next, pass + 1).unwrap_or(next));
            if material.get_next_pass() != next {
                material.set_next_pass(next.as_ref());
            }
        }
        Some(material)
    }
}

impl Drop for Fade {
    fn drop(&mut self) {
        self.restore();
    }
}

impl FadingCopy {
    fn of(original: &Gd<Material>) -> Option<Self> {
        let shader = shader_of(original);
        let material = match (&shader, original.clone().try_cast::<BaseMaterial3D>()) {
            (Some(shader), _) => {
                let mut material = ShaderMaterial::new_gd();
                material.set_shader(&fading_shader(shader)?);
                material.upcast()
            }
            (None, Ok(original)) => {
                let mut material = original.duplicate_resource();
                material.set_distance_fade(DistanceFadeMode::PIXEL_DITHER);
                material.upcast()
            }
            (None, Err(_)) => return None,
        };
        let is_followed = |name: &str| {
            name != "shader" && !OWN_PROPERTIES.iter().any(|own| name.starts_with(own))
        };
        let names = stored_properties(original).into_iter().filter(|(name, _)| is_followed(name));
        let values = names.map(|(name, _)| (StringName::from(&name), Variant::nil())).collect();
        Some(Self { material, shader: shader.map(|shader| shader.instance_id()), values, round: 0 })
    }

    fn follow(&mut self, original: &Gd<Material>, range: Vector2) {
        for (name, last) in &mut self.values {
            let value = original.get(&*name);
            if value != *last {
                self.material.set(&*name, &value);
                *last = value;
            }
        }
        match_class! { self.material.clone(),
            mut material @ BaseMaterial3D => {
                material.set_distance_fade_min_distance(range.x);
                material.set_distance_fade_max_distance(range.y);
            },
            mut material @ ShaderMaterial => material.set_shader_parameter(FADE_RANGE, &range.to_variant()),
            _ => {},
        }
    }
}

fn shader_of(material: &Gd<Material>) -> Option<Gd<Shader>> {
    material.clone().try_cast::<ShaderMaterial>().ok()?.get_shader()
}

fn fading_shader(original: &Gd<Shader>) -> Option<Gd<Shader>> {
    if original.get_mode() != godot::classes::shader::Mode::SPATIAL {
        return None;
    }
    let folder = original.get_path().get_base_dir().to_string();
    let mut shader = Shader::new_gd();
    shader.set_code(&with_fade(&original.get_code().to_string(), &folder)?);
    // A visual shader keeps its textures here.
    for uniform in original.clone().get_shader_uniform_list().iter_shared() {
        let name = uniform.try_to::<VarDictionary>().ok()?.get("name")?.to_string();
        if let Some(texture) = original.get_default_texture_parameter(&name) {
            shader.set_default_texture_parameter(&name, &texture);
        }
    }
    Some(shader)
}

/// The materials of one surface: the mesh's own, and the node's in place of that.
struct Surface {
    own: Option<Gd<Material>>,
    of_node: Option<Gd<Material>>,
}

/// Returns `None` for a sprite, a label, particles and the like, which make their own materials.
fn surfaces(node: &Gd<GeometryInstance3D>) -> Option<Vec<Surface>> {
    let instance = node.clone().try_cast::<MeshInstance3D>().ok();
    let mesh: Option<Gd<Mesh>> = match &instance {
        Some(instance) => instance.get_mesh(),
        None if node.is_class("CSGShape3D") => {
            csg_mesh(&mut node.clone()).and_then(|id| Gd::try_from_instance_id(id).ok())
        }
        None => return None,
    };
    let Some(mesh) = mesh else { return Some(Vec::new()) };
    let surface = |index: i32| {
        let instance =
            instance.as_ref().filter(|it| index < it.get_surface_override_material_count());
        let of_node = instance.and_then(|instance| instance.get_surface_override_material(index));
        Surface { own: mesh.surface_get_material(index), of_node }
    };
    Some((0..mesh.get_surface_count()).map(surface).collect())
}

fn restore(mesh: &Gd<GeometryInstance3D>) {
    let Some(surfaces) = surfaces(mesh) else { return };
    let (mut server, instance) = (RenderingServer::singleton(), mesh.get_instance());
    let rid = |material: Option<Gd<Material>>| material.map_or(Rid::Invalid, |it| it.get_rid());
    server.instance_geometry_set_material_overlay(instance, rid(mesh.get_material_overlay()));
    server.instance_geometry_set_material_override(instance, rid(mesh.get_material_override()));
    for (index, surface) in (0..).zip(surfaces) {
        server.instance_set_surface_override_material(instance, index, rid(surface.of_node));
    }
}
