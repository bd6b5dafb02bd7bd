//! A bake goes by the agent's size and `cell_size`, and no pair of them makes it panic.

use super::*;

fn scaled(level: &[LevelShape], scale: f32) -> Vec<LevelShape> {
    let to_size = Affine3A::from_scale(Vec3::splat(scale));
    level.iter().map(|it| LevelShape { transform: to_size * it.transform, ..it.clone() }).collect()
}

fn bake_at(level: &[LevelShape], scale: f32, up_at: fn(Vec3) -> Up) -> Baked {
    let settings = BakeSettings {
        cell_size: SETTINGS.cell_size * scale,
        agent_radius: SETTINGS.agent_radius * scale,
        agent_height: SETTINGS.agent_height * scale,
        max_climb: SETTINGS.max_climb * scale,
        ..SETTINGS
    };
    let mut mesh = mesh_of(&scaled(level, scale), settings, 1, up_at).unwrap();
    mesh.vertices.iter_mut().for_each(|vertex| *vertex /= scale);
    together([mesh])
}

/// A power of two changes no rounding, so any length in metres would show as a difference.
#[test]
fn a_level_bakes_the_very_same_mesh_at_any_power_of_two() {
    for seed in 0..6 {
        let mut level = rocks(seed, 25, |at| at * vec3(14.0, 2.0, 14.0));
        level.extend([ground(), ball(vec3(3.0, -2.0, 3.0), 3.0)]);
        let up_at = [flat, any_face][seed as usize % 2];
        let usual = bake_at(&level, 1.0, up_at).mesh;
        for scale in [1.0 / 128.0, 1.0 / 8.0, 64.0] {
            assert!(bake_at(&level, scale, up_at).mesh == usual, "{scale} with seed {seed}");
        }
    }
}

#[test]
fn walls_and_steps_are_the_same_to_an_agent_of_any_size() {
    for scale in [0.01, 0.1, 0.2, 10.0, 100.0] {
        for height in [0.35, 0.4] {
            let step = block([4.0, -0.5, -8.0], [8.0, height, 8.0]);
            let wall = block([-0.15, 0.0, -5.0], [0.15, 2.0, 5.0]);
            let baked = bake_at(&[ground(), step, wall], scale, flat);
            baked.assert_godot_can_join_it();
            assert!(!baked.covers([0.0; 3]), "{scale}");
            let joined = baked.connects([-4.0, 0.0, 0.0], [6.0, height, 0.0]);
            assert_eq!(joined, height <= 0.35, "{height} at {scale}");
        }
    }
}

#[test]
fn a_wide_and_flat_agent_is_not_refused_on_open_ground() {
    let settings =
        BakeSettings { cell_size: 0.03, agent_radius: 0.9, agent_height: 0.05, ..SETTINGS };
    let area = together(mesh_of(&[ground()], settings, 1, any_face)).area();
    assert!(area > 2.0 * 16.0 * 16.0, "{area}");
}

#[test]
fn any_cell_size_with_any_agent_gives_a_sound_mesh_or_a_reason() {
    let mut meshes = 0;
    for seed in 0..300 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let cell_size = libm::powf(10.0, 6.2 * rng.f32() - 3.1);
        let mut cells = |most: f32| match rng.u8(..12) {
            0 => 0.0,
            1 => 1e30,
            _ => cell_size * most * libm::powf(10.0, -2.0 * rng.f32()),
        };
        let reach = Vec3::splat(cells(40.0));
        let settings = BakeSettings {
            cell_size,
            agent_radius: cells(8.0),
            agent_height: cells(40.0),
            max_climb: cells(10.0),
            bounds: (seed % 3 == 0).then_some((-reach, reach)),
            ..SETTINGS
        };
        let mut level = rocks(seed, 8, |at| at * vec3(14.0, 2.0, 14.0));
        level.push(ground());
        let level = scaled(&level, cell_size * (0.05 + 2.0 * rng.f32()));
        let up_at = [flat, any_face][seed as usize % 2];
        let Ok(mesh) = mesh_of(&level, settings, 1, up_at) else { continue };
        meshes += 1;
        assert!(mesh.vertices.iter().all(|vertex| vertex.is_finite()), "{settings:?}");
        let vertices = mesh.vertices.iter().map(|&it| it * (SETTINGS.cell_size / cell_size));
        together([NavMesh { vertices: vertices.collect(), ..mesh }]).assert_godot_can_join_it();
    }
    assert!(meshes > 150, "{meshes}");
}
