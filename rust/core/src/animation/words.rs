//! Splits the names that people give to clips and bones.

/// Words that exporters add.
const NOISE: &[&str] =
    &["loop", "cycle", "anim", "animation", "armature", "mixamo", "com", "layer"];

/// The words of the last part of a name that has any: `Armature|FastRun.001` becomes `fast`, `run`.
pub fn words(name: &str) -> Vec<String> {
    let split = |part: &str| {
        let mut spaced = String::new();
        let mut after_lower = false;
        for letter in part.chars() {
            if !letter.is_alphabetic() || (letter.is_uppercase() && after_lower) {
                spaced.push(' ');
            }
            spaced.extend(letter.to_lowercase().filter(|letter| letter.is_alphabetic()));
            after_lower = letter.is_lowercase();
        }
        let words = spaced.split_whitespace().filter(|word| !NOISE.contains(word));
        words.map(str::to_owned).collect::<Vec<_>>()
    };
    name.rsplit(['/', '|']).map(split).find(|words| !words.is_empty()).unwrap_or_default()
}
