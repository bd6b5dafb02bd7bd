//! Adds a fade by distance to the code of a Godot shader.

/// The shader's parameter for the distances at which it is unseen, and whole.
pub const FADE_RANGE: &str = "gravity_camera_fade_range";

/// It leaves pixels out, by a low-discrepancy pattern, so the material stays opaque and needs no
/// sorting.
const FADE: &str = "if (smoothstep(gravity_camera_fade_range.x, gravity_camera_fade_range.y, \
    length(VERTEX)) < fract(dot(FRAGCOORD.xy, vec2(0.7548777, 0.5698403)))) { discard; }";

/// Returns `code` with the fade, or `None` if its `fragment()` may be in a file that it includes. The
/// new shader is in no folder, so the includes are made to start from `folder`.
pub fn with_fade(code: &str, folder: &str) -> Option<String> {
    let code = without_comments(code);
    let line = |line: &str| match line.trim_start().strip_prefix("#include") {
        Some(path) if !path.contains("://") => {
            format!("#include \"{folder}/{}\n", path.trim().trim_start_matches('"'))
        }
        _ => format!("{line}\n"),
    };
    let code: String = code.lines().map(line).collect();
    let uniform = format!("uniform vec2 {FADE_RANGE};");
    let (mut faded, mut rest) = (String::new(), code.as_str());
    // There may be one for each branch of an `#if`.
    while let Some((start, body)) = find_fragment(rest) {
        faded += &format!("{}{uniform}\n{}{FADE}", &rest[..start], &rest[start..body]);
        rest = &rest[body..];
    }
    if !faded.is_empty() {
        return Some(faded + rest);
    }
    (!code.contains("#include")).then(|| format!("{code}{uniform}\nvoid fragment() {{ {FADE} }}\n"))
}

/// Where `void fragment() {` starts, and where it ends.
fn find_fragment(code: &str) -> Option<(usize, usize)> {
    code.match_indices("void").find_map(|(start, _)| {
        let mut words = ["void", "fragment", "(", ")", "{"].into_iter();
        let rest =
            words.try_fold(&code[start..], |rest, word| rest.trim_start().strip_prefix(word))?;
        Some((start, code.len() - rest.len()))
    })
}

fn without_comments(code: &str) -> String {
    let (mut kept, mut rest) = (String::new(), code);
    while let Some(first) = rest.chars().next() {
        let after = |from: usize, end: &str| {
            rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len())
        };
        let (length, text) = match first {
            '"' => (after(1, "\""), None),
            '/' if rest.starts_with("//") => (after(2, "\n"), Some("\n")),
            '/' if rest.starts_with("/*") => (after(2, "*/"), Some(" ")),
            _ => (first.len_utf8(), None),
        };
        kept += text.unwrap_or(&rest[..length]);
        rest = &rest[length..];
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fade_opens_the_real_fragment_function() {
        let code = "// void fragment() {\n/* void fragment() { é */ void\nfragment ( )\n{ ALBEDO = vec3(1); }";
        let faded = with_fade(code, "res://").unwrap();
        assert_eq!(faded.matches("discard").count(), 1);
        assert!(faded.contains(&format!("{{{FADE} ALBEDO")), "{faded}");
    }

    #[test]
    fn a_shader_with_no_fragment_function_gets_one_unless_it_may_include_it() {
        assert!(with_fade("shader_type spatial;", "").unwrap().contains("void fragment() { if"));
        assert_eq!(with_fade("#include \"toon.gdshaderinc\"", "res://look"), None);
    }

    #[test]
    fn includes_start_from_the_shaders_folder() {
        let code =
            "#include \"a.gdshaderinc\"\n#include \"res://b.gdshaderinc\"\nvoid fragment() {}";
        let faded = with_fade(code, "res://look").unwrap();
        assert!(faded.starts_with(
            "#include \"res://look/a.gdshaderinc\"\n#include \"res://b.gdshaderinc\"\n"
        ));
    }
}
