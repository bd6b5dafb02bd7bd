//! `debug_draw`: a hidden child that draws what its body's last tick found. A body without the
//! child pays nothing.

use glam::Vec3;
use godot::classes::base_material_3d::{BillboardMode, Flags, ShadingMode, Transparency};
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::label_3d::DrawFlags;
use godot::classes::mesh::PrimitiveType;
use godot::classes::node::InternalMode;
use godot::classes::{ImmediateMesh, Label3D, MeshInstance3D, StandardMaterial3D};
use godot::global::VerticalAlignment;
use godot::prelude::*;
use gravity_core::frames::{FrameMover, Ride};
use gravity_core::motion::{Motion, UpSource};
use gravity_core::mover::SurfaceKind;
use gravity_core::up::sweep_rays;
use gravity_core::world::{Colliders, SpaceQueries};
use gravity_core::zones::arrow;

use crate::body::Body;
use crate::body::physics::query_with_filter;
use crate::convert::{ToCore, ToEngine};
use crate::engine::in_editor;
use crate::space::Space;

const BODY_UP: Color = Color::WHITE;
const GRAVITY_UP: Color = Color::from_rgb(0.3, 1.0, 0.3);
const ZONE: Color = Color::from_rgb(1.0, 0.72, 0.2);
const FLOOR: Color = Color::from_rgb(0.2, 0.5, 1.0);
const WALL: Color = Color::from_rgb(1.0, 0.25, 0.25);
const CEILING: Color = Color::from_rgb(1.0, 0.4, 1.0);
pub(super) const RAY: Color = Color::from_rgba(0.3, 0.9, 1.0, 0.6);
const IDLE_RAY: Color = Color::from_rgba(0.6, 0.6, 0.6, 0.25);

// Lengths of arrows, as shares of the body's height. They differ so that none hides another.
const BODY_UP_LENGTH: f32 = 0.7;
const GRAVITY_UP_LENGTH: f32 = 0.9;
const CONTACT_LENGTH: f32 = 0.3;
/// That of the strongest zone. The others are shorter by their weights.
const ZONE_LENGTH: f32 = 1.0;

/// Last, when every body has moved.
const PRIORITY: i32 = i32::MAX;
/// Makes a line of text about a fortieth of the view's height, at any distance.
const TEXT_PIXEL_SIZE: f32 = 0.001;

/// Adds or removes the drawing, later: a node takes no child while its children get ready.
pub fn follow_setting(body: InstanceId) {
    if in_editor() {
        return;
    }
    Callable::from_fn("follow debug_draw", move |_| {
        let Ok(mut body) = Gd::<Body>::try_from_instance_id(body) else { return };
        let children = body.get_children_ex().include_internal(true).done();
        let drawing = children.iter_shared().find(|child| child.is_class("GravityDebugDraw"));
        let wanted = body.bind().debug_draw;
        match drawing {
            Some(drawing) if !wanted => drawing.free(),
            None if wanted => {
                let drawing = GravityDebugDraw::create();
                body.add_child_ex(&drawing).internal(InternalMode::BACK).done();
            }
            _ => {}
        }
    })
    .call_deferred(&[]);
}

/// One tick's picture, in world space.
#[derive(Default)]
struct Sketch {
    lines: Vec<([Vec3; 2], Color)>,
    text: Vec<String>,
    /// Where the text stands.
    top: Vec3,
}

impl Sketch {
    /// The sweep as far as each ray gets. There is none unless the body walks on walls.
    fn of_sweep(mover: &mut FrameMover<Space>, motion: &mut Motion) -> Self {
        let FrameMover { world, shape, settings, .. } = mover;
        let mut sketch = Self::default();
        let asked = settings.alignment_enabled && settings.align_to_surface && !motion.in_zone;
        if !asked && motion.up_source != UpSource::Surface {
            return sketch;
        }
        for (from, along, _) in sweep_rays(motion, settings, shape) {
            let hit = world.ray(from, along);
            let counts =
                hit.is_some_and(|hit| world.layers(hit.collider) & settings.surface_mask != 0);
            let to = hit.map_or(from + along, |hit| hit.point);
            sketch.lines.push(([from, to], if counts { RAY } else { IDLE_RAY }));
        }
        sketch
    }

    /// Calls scripts, which may free the body.
    fn of(this: &mut Gd<Body>) -> Option<Self> {
        this.bind().check_space_access().ok()?;
        let mut sketch = query_with_filter(this, &Ride::NONE, Self::of_sweep).ok()?;
        let body = this.bind();
        let shape = body.physics.shape()?;
        let (centre, height) = (body.motion.centre(shape), shape.height);
        sketch.top = centre + body.motion.pose.up() * height * GRAVITY_UP_LENGTH;
        sketch.arrow(centre, body.motion.pose.up(), height * BODY_UP_LENGTH, BODY_UP);
        sketch.arrow(centre, body.motion.gravity_up(), height * GRAVITY_UP_LENGTH, GRAVITY_UP);
        for collision in body.last_move.collisions() {
            let color = match collision.side {
                SurfaceKind::Floor => FLOOR,
                SurfaceKind::Wall => WALL,
                SurfaceKind::Ceiling => CEILING,
            };
            sketch.arrow(collision.point, collision.normal, height * CONTACT_LENGTH, color);
        }
        let running: Vec<_> = body.abilities.running().collect();
        let state = body.abilities.movement_state();
        sketch.text.push(format!("{state} [{}]", running.join(", ")));
        let tracker = body.zones.clone();
        drop(body);

        let dominant = tracker.dominant().map(|zone| zone.instance_id());
        let zones: Vec<_> = tracker.zones().iter_shared().collect();
        let mut ups = Vec::new();
        for mut zone in zones.into_iter().filter(Gd::is_instance_valid) {
            let mark = if Some(zone.instance_id()) == dominant { " *" } else { "" };
            let name = zone.get_name();
            let up = zone.call("get_up_at", &[centre.engine().to_variant()]);
            let up = up.try_to::<Vector3>().unwrap_or_default().core();
            sketch.text.push(format!("{name} {:.2}{mark}", up.length()));
            ups.push(up);
        }
        // A zone's script may give a vector whose length overflows.
        ups.retain(|up| up.length().is_normal());
        let strongest = ups.iter().map(|up| up.length()).fold(0.0, f32::max);
        for up in ups {
            let length = height * ZONE_LENGTH * up.length() / strongest;
            sketch.arrow(centre, -up.normalize(), length, ZONE);
        }
        Some(sketch)
    }

    fn arrow(&mut self, tail: Vec3, way: Vec3, length: f32, color: Color) {
        self.lines.extend(arrow(tail, way, length).into_iter().map(|line| (line, color)));
    }
}

#[derive(GodotClass)]
#[class(no_init, internal, base = Node3D)]
struct GravityDebugDraw {
    mesh: Gd<ImmediateMesh>,
    label: Gd<Label3D>,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for GravityDebugDraw {
    #[func(gd_self)]
    fn physics_process(this: Gd<Self>, _delta: f64) {
        let Some(Ok(mut body)) = this.get_parent().map(Gd::try_cast) else { return };
        let sketch = Sketch::of(&mut body).unwrap_or_default();
        if this.is_instance_valid() && this.is_inside_tree() {
            this.bind().show(&sketch);
        }
    }
}

impl GravityDebugDraw {
    fn create() -> Gd<Self> {
        let mut material = StandardMaterial3D::new_gd();
        material.set_shading_mode(ShadingMode::UNSHADED);
        material.set_transparency(Transparency::ALPHA);
        for flag in [
            Flags::ALBEDO_FROM_VERTEX_COLOR,
            Flags::SRGB_VERTEX_COLOR,
            Flags::DISABLE_DEPTH_TEST,
            Flags::DISABLE_FOG,
        ] {
            material.set_flag(flag, true);
        }
        let mesh = ImmediateMesh::new_gd();
        let mut lines = MeshInstance3D::new_alloc();
        lines.set_name("Lines");
        lines.set_mesh(&mesh);
        lines.set_material_override(&material);
        lines.set_cast_shadows_setting(ShadowCastingSetting::OFF);

        let mut label = Label3D::new_alloc();
        label.set_name("Text");
        label.set_billboard_mode(BillboardMode::ENABLED);
        label.set_vertical_alignment(VerticalAlignment::BOTTOM);
        label.set_pixel_size(TEXT_PIXEL_SIZE);
        label.set_draw_flag(DrawFlags::FIXED_SIZE, true);
        label.set_draw_flag(DrawFlags::DISABLE_DEPTH_TEST, true);

        let mut this = Gd::from_init_fn(|base| Self { mesh, label: label.clone(), base });
        this.set_name("GravityDebugDraw");
        this.set_physics_process_priority(PRIORITY);
        this.add_child(&lines);
        this.add_child(&label);
        this
    }

    /// Draws in the body's own space, so that physics interpolation moves both together.
    fn show(&self, sketch: &Sketch) {
        let (mut mesh, mut label) = (self.mesh.clone(), self.label.clone());
        let placed = self.base().get_global_transform();
        mesh.clear_surfaces();
        if sketch.lines.is_empty() || !placed.is_finite() || placed.basis.determinant() == 0.0 {
            return label.set_text("");
        }
        let inward = placed.affine_inverse();
        mesh.surface_begin(PrimitiveType::LINES);
        for (ends, color) in &sketch.lines {
            mesh.surface_set_color(*color);
            for end in ends {
                mesh.surface_add_vertex(inward * end.engine());
            }
        }
        mesh.surface_end();
        label.set_position(inward * sketch.top.engine());
        label.set_text(&sketch.text.join("\n"));
    }
}
