//! Finds the clip for a state among clips named as people name them.

/// The slow half of `running`, for models that have a clip for it.
pub const WALKING: &str = "walking";
/// Crouching and swimming on the spot, for models that have clips for those.
pub const CROUCHING_IDLE: &str = "crouching_idle";
pub const SWIMMING_IDLE: &str = "swimming_idle";

/// The clip names that suit one state.
struct StateClips {
    state: &'static str,
    /// Best first, in lower case and with no separators.
    names: &'static [&'static str],
    /// The state whose clip stands in.
    fallback: Option<&'static str>,
}

const fn entry(state: &'static str, names: &'static [&str], fallback: &'static str) -> StateClips {
    StateClips { state, names, fallback: Some(fallback) }
}

const STATE_CLIPS: &[StateClips] = &[
    StateClips { state: "idle", names: &["idle", "idling", "stand", "standing"], fallback: None },
    entry(WALKING, &["walking", "walk"], "running"),
    entry(
        "running",
        &["running", "run", "jog", "jogging", "move", "locomotion", "walking", "walk"],
        "idle",
    ),
    entry("sprinting", &["sprinting", "sprint", "fastrun"], "running"),
    entry(
        "crouching",
        &[
            "crouchwalk",
            "crouchedwalking",
            "crouchfwd",
            "crouching",
            "crouch",
            "crouched",
            "sneak",
            "duck",
        ],
        WALKING,
    ),
    entry("jumping", &["jumping", "jumpstart", "jumpup", "jump"], "freefall"),
    entry(
        "freefall",
        &[
            "freefall",
            "falling",
            "fall",
            "fallingidle",
            "jumpidle",
            "air",
            "airborne",
            "jumping",
            "jump",
        ],
        "idle",
    ),
    entry("floating", &["floating", "float", "fly", "flying", "hover"], "freefall"),
    entry("slipping", &["slipping", "slip", "sliding", "slide"], "freefall"),
    entry("climbing", &["climbing", "climb", "ladder"], WALKING),
    entry("swimming", &["swimfwd", "swimming", "swim", "treadingwater"], "floating"),
    entry(CROUCHING_IDLE, &["crouchingidle", "crouchidle", "crouchedidle"], "crouching"),
    entry(SWIMMING_IDLE, &["swimmingidle", "swimidle", "treadingwater"], "swimming"),
    entry("sitting", &["sitting", "sit", "seated"], "idle"),
    entry(
        "falling_down",
        &["fallingdown", "falldown", "knockdown", "knockeddown", "trip"],
        "freefall",
    ),
    entry("getting_up", &["gettingup", "getup", "standup", "standingup"], "idle"),
    entry("dead", &["dead", "death", "die", "dying"], "falling_down"),
];

/// The states of the addon's ready moves. Each is shown as a standard state, unless there is a clip of
/// its own name.
const MOVE_STATES: &[(&str, &str)] = &[
    ("dashing", "sprinting"),
    ("flying", "floating"),
    ("gliding", "floating"),
    ("hanging", "climbing"),
    ("leaping", "jumping"),
    ("pounding", "freefall"),
    ("soaring", "floating"),
];

/// Words that exporters add.
const NOISE: &[&str] =
    &["loop", "cycle", "anim", "animation", "armature", "mixamo", "com", "layer"];
/// Words that make a clip something other than the plain movement.
const VARIANTS: &[&str] = &[
    "back",
    "backward",
    "backwards",
    "left",
    "right",
    "strafe",
    "down",
    "land",
    "end",
    "stop",
    "to",
];

/// Every state that the standard abilities can need a clip for.
pub fn states() -> impl Iterator<Item = &'static str> {
    STATE_CLIPS.iter().map(|entry| entry.state)
}

/// The state whose clip stands in for this one's.
pub fn fallback(state: &str) -> Option<&'static str> {
    match STATE_CLIPS.iter().find(|entry| entry.state == state) {
        Some(entry) => entry.fallback,
        None => stand_in(state).or(Some("idle")),
    }
}

fn stand_in(state: &str) -> Option<&'static str> {
    MOVE_STATES.iter().find(|(own, _)| *own == state).map(|(_, standard)| *standard)
}

/// The `movement_state` that `state` is a variety of, as `walking` is of `running`. A model needs a
/// clip only for the parent.
pub fn parent_state(state: &str) -> &str {
    match state {
        WALKING | CROUCHING_IDLE | SWIMMING_IDLE => fallback(state).unwrap_or(state),
        _ => stand_in(state).unwrap_or(state),
    }
}

/// The clip whose name fits `state` best.
pub fn find<'a>(state: &str, clips: &'a [String]) -> Option<&'a String> {
    let own = words(state).concat();
    let entry = STATE_CLIPS.iter().find(|entry| entry.state == state);
    let names = entry.map_or_else(|| vec![own.as_str()], |entry| entry.names.to_vec());
    let fit = |clip: &String| {
        let words = words(clip);
        names.iter().enumerate().find_map(|(rank, name)| Some((rank, extras(&words, name, state)?)))
    };
    clips.iter().filter_map(|clip| Some((fit(clip)?, clip))).min().map(|(_, clip)| clip)
}

/// If a clip's `words` contain `name`, returns how many other words it has. Returns `None` if one
/// of those makes it a different movement.
fn extras(words: &[String], name: &str, state: &str) -> Option<usize> {
    let spans = (0..words.len()).flat_map(|from| (from + 1..=words.len()).map(move |to| from..to));
    let span = spans.into_iter().find(|span| words[span.clone()].concat() == name)?;
    // A clip named "Swim Idle" suits swimming, and must not be chosen for the state `idle`.
    let mode = |state: &str| matches!(state, "idle" | WALKING | "running");
    let misleads = |word: &String| {
        let names_other = |other: &StateClips| {
            other.state != state
                && (mode(state) || !mode(other.state))
                && other.names.contains(&word.as_str())
        };
        VARIANTS.contains(&word.as_str()) || STATE_CLIPS.iter().any(names_other)
    };
    let mut rest = words[..span.start].iter().chain(&words[span.end..]);
    (!rest.any(misleads)).then_some(words.len() - span.len())
}

/// The words of the last part of a name that has any: `Armature|FastRun.001` becomes `fast`, `run`.
fn words(name: &str) -> Vec<String> {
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
