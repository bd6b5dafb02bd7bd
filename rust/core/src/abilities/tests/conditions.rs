//! The parser and the compiler of rules, on good, bad and random text.

use super::*;
use crate::abilities::condition::{MAX_DEPTH, MAX_LENGTH};

const NAMES: [&str; 6] = ["ground", "android", "_x1", "nothing", "orbit", "größe"];

fn parse(text: &str) -> Result<Option<Condition>, SyntaxError> {
    let place = |name: &str| NAMES.iter().position(|known| *known == name).unwrap_or(NAMES.len());
    // Spread over every word of the mask.
    Condition::parse(text, &mut |name| Some(Label(place(name) as u8 * 42)))
}

fn mask(bits: u32) -> Mask {
    (0..NAMES.len() as u8).filter(|i| bits >> i & 1 != 0).map(|i| Label(i * 42)).collect()
}

/// A random expression as text, with its truth table: a bit for each setting of the names.
/// `level` is 0 for a sum, 1 for a product and 2 for a term.
fn expression(rng: &mut fastrand::Rng, level: u8, depth: u32) -> (String, u64) {
    let space = |rng: &mut fastrand::Rng| [" ", "  ", "\n", "\t", " \\\r\n"][rng.usize(..5)];
    if level < 2 {
        let (mut text, mut table) = expression(rng, level + 1, depth);
        for _ in 0..rng.usize(..3) {
            let (more, its) = expression(rng, level + 1, depth);
            let (word, symbol) = [("or", "||"), ("and", "&&")][usize::from(level)];
            text += &match rng.u8(..3) {
                0 => format!("{symbol}{more}"),
                1 => format!("{}{}{}{more}", space(rng), word.to_uppercase(), space(rng)),
                _ => format!("{}{word}{}{more}", space(rng), space(rng)),
            };
            table = if level == 0 { table | its } else { table & its };
        }
        return (text, table);
    }
    match rng.u8(..10) {
        0..=2 => {
            let (text, table) = expression(rng, 2, depth);
            (format!("{}{text}", if rng.bool() { "!" } else { "not " }), !table)
        }
        3..=4 if depth > 0 => {
            let (text, table) = expression(rng, 0, depth - 1);
            (format!("({text}{})", space(rng)), table)
        }
        5 => [("true".into(), u64::MAX), ("false".into(), 0)][rng.usize(..2)].clone(),
        _ => {
            let i = rng.usize(..NAMES.len());
            (NAMES[i].into(), (0..64).filter(|bits| bits >> i & 1 != 0).map(|b| 1u64 << b).sum())
        }
    }
}

#[test]
fn compiled_conditions_agree_with_their_truth_tables() {
    let mut rng = fastrand::Rng::with_seed(5);
    for _ in 0..2000 {
        let (text, table) = expression(&mut rng, 0, 2);
        let condition = parse(&text).unwrap().unwrap();
        for bits in 0..64 {
            assert_eq!(condition.holds(&mask(bits)), table >> bits & 1 != 0, "{text} at {bits:b}");
        }
    }
}

#[test]
fn any_text_parses_or_points_into_itself() {
    let pieces = ["(", ")", "!", "&", "&&", "|", "||", " ", "\n", "not", "and", "or", "ground"];
    let mut rng = fastrand::Rng::with_seed(6);
    let (mut good, mut bad) = (0, 0);
    for _ in 0..50_000 {
        let length = rng.usize(..12);
        let piece = |_| match rng.u8(..12) {
            0 => rng.char(..).to_string(),
            _ => pieces[rng.usize(..pieces.len())].into(),
        };
        let text: String = (0..length).map(piece).collect();
        match parse(&text) {
            Ok(condition) => {
                good += 1;
                condition.inspect(|condition| _ = condition.holds(&mask(21)));
            }
            Err(error) => {
                bad += 1;
                let line = text.split('\n').nth(error.line - 1).unwrap();
                assert!(error.column <= line.chars().count() + 1, "{text:?}: {error}");
            }
        }
    }
    assert!(good > 1000 && bad > 1000, "{good} parsed and {bad} did not");
}

#[test]
fn a_syntax_error_gives_its_column() {
    for (text, wanted) in [
        ("ground and", "column 11: expected a label, \"not\" or \"(\", but the condition ends"),
        ("ground wall", "column 8: expected \"and\" or \"or\", but found \"wall\""),
        ("größe & wall", "column 7: expected \"and\" or \"or\", but found \"&\""),
        ("(ground", "column 8: expected \"and\", \"or\" or \")\", but the condition ends"),
        ("ground)", "column 7: this \")\" has no \"(\""),
        ("a or\n  2b", "line 2, column 3: expected a label, \"not\" or \"(\", but found \"2b\""),
    ] {
        assert_eq!(parse(text).unwrap_err().to_string(), wanted);
    }
}

#[test]
fn length_and_depth_are_taken_up_to_their_limits_and_no_further() {
    let nested = |depth: usize| format!("{}ground{}", "(".repeat(depth), ")".repeat(depth));
    assert!(parse(&nested(MAX_DEPTH)).is_ok());
    assert!(parse(&nested(MAX_DEPTH + 1)).unwrap_err().problem.contains("32 deep"));
    let negated = |length: usize| format!("{}ground", "!".repeat(length - 6));
    assert!(parse(&negated(MAX_LENGTH)).unwrap().unwrap().holds(&mask(1)));
    assert!(parse(&negated(MAX_LENGTH + 1)).unwrap_err().problem.contains("4096 characters"));
}

#[test]
fn the_standard_abilities_compile_in_the_order_of_their_flags() {
    for bit in 0..13 {
        let rules =
            Rules::compile(&Profile { standard_abilities: 1 << bit, ..Profile::default() }, &[]);
        assert_eq!(rules.list().iter().map(|rule| rule.name).collect::<Vec<_>>(), [Label(bit)]);
    }
    assert_eq!(Rules::compile(&Profile::default(), &[]).warnings(&[]), [""; 0]);
}

#[test]
fn a_faulty_definition_is_left_out_and_the_rest_work() {
    for (faulty, wanted) in [
        (named(""), "no ability_name"),
        (named("my dash"), "not a name"),
        (named("good"), "same ability_name"),
        (named("jumping"), "a standard ability"),
        (named("ground"), "is a sensor"),
        (Definition { blocks: words("wall"), ..named("a") }, "blocks: \"wall\" is a sensor"),
        (Definition { runs_while: "x or".into(), ..named("a") }, "runs_while, column 5"),
        (Definition { timed_on_stop: vec![("t".into(), f32::NAN)], ..named("a") }, "seconds"),
        (Definition { labels: (0..300).map(|i| format!("l{i}")).collect(), ..named("a") }, "many"),
    ] {
        let mut fixture =
            Fixture::new(Profile::default(), &[named("good"), faulty, named("later")]);
        let errors = &fixture.abilities.rules().errors;
        assert!(errors.len() == 1 && errors[0].custom == 1, "{errors:?}");
        assert!(errors[0].problem.contains(wanted), "{errors:?}");
        fixture.tick();
        assert!(fixture.runs("good") && fixture.runs("later") && fixture.runs("running"));
    }
}

#[test]
fn a_name_that_nothing_sets_is_doubted_with_the_nearest() {
    let dash = Definition { starts_when: "gruond and not stunned".into(), ..named("dash") };
    let warnings = Rules::compile(&Profile::default(), &[dash]).warnings(&words("stunned"));
    assert_eq!(warnings.len(), 1);
    assert!(warnings[0].contains("\"gruond\", which nothing sets. Did you mean \"ground\"?"));
}

#[test]
fn two_hundred_labels_of_the_users_own_are_told_apart() {
    let all: Vec<String> = (0..200).map(|i| format!("l{i}")).collect();
    let mut fixture = Fixture::new(
        Profile::default(),
        &[Definition { runs_while: all.join(" and "), ..named("a") }],
    );
    for label in &all {
        fixture.tick();
        assert!(!fixture.runs("a"));
        fixture.abilities.set_label(label, true, 0.0).unwrap();
    }
    fixture.tick();
    assert!(fixture.runs("a"));
}

#[test]
fn labels_that_are_off_give_up_their_places() {
    let mut fixture = Fixture::standard();
    fixture.abilities.set_label("kept", true, 0.0).unwrap();
    for i in 0..1000 {
        fixture.abilities.set_label(&format!("hit_{i}"), true, 0.05).unwrap();
        fixture.tick();
    }
    assert_eq!(fixture.abilities.save().labels, [Name("kept".into())]);
}
