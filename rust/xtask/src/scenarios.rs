//! Runs the GDScript scenarios, one Godot for each file and engine, and reads their logs.

use std::path::Path;
use std::process::Command;
use std::sync::{Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use crate::files;
use crate::godot::Godot;
use crate::log::{self, Message};
use crate::process::{self, Output};
use crate::project::{Engine, TestProjects};
use crate::report::{Report, TestResult};

const FOLDER: &str = "tests/scenarios";
/// Jolt's warning when its worker threads fall behind worlds that are stepped at full speed. It
/// waits for them and goes on, so this shows a busy machine and says nothing about the addon.
const JOLT_STARVED: &str = "job system exceeded the maximum number of jobs";

pub fn run(
    godot: &Godot,
    engines: &[Engine],
    filters: &[String],
    report: &mut Report,
) -> Result<()> {
    run_in(godot, &TestProjects::prepare(godot)?, engines, filters, report)
}

/// As `run`, in projects that are already imported.
pub fn run_in(
    godot: &Godot,
    projects: &TestProjects,
    engines: &[Engine],
    filters: &[String],
    report: &mut Report,
) -> Result<()> {
    let names = select_files(filters)?;
    let jobs = Mutex::new(names.iter().flat_map(|name| engines.iter().map(move |&e| (name, e))));
    let next_job = || jobs.lock().ok()?.next();
    let (sender, finished) = mpsc::channel();
    let mut count = 0;
    thread::scope(|scope| -> Result<()> {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            let sender = sender.clone();
            scope.spawn(move || {
                while let Some((name, engine)) = next_job() {
                    let script = format!("{FOLDER}/{name}.gd");
                    let start = Instant::now();
                    let output = run_file(godot, &projects.path(engine), &script, filters);
                    let group = format!("{} {name}", engine.name());
                    let _ = sender.send((group, output, start.elapsed()));
                }
            });
        }
        drop(sender);
        for (group, output, elapsed) in finished {
            let output = output?;
            let printed = log::split_messages(&output.lines).1;
            let is_ours = |line: &str| line.starts_with('@') || line.starts_with(log::GDEXT_BANNER);
            printed.iter().filter(|line| !is_ours(line)).for_each(|line| println!("{line}"));
            let results = parse_results(&output);
            count += results.len();
            if !results.is_empty() {
                report.timed_group(&group, results, elapsed);
            }
        }
        Ok(())
    })?;
    ensure!(count > 0, "no scenario matches {filters:?}");
    Ok(())
}

/// The plays are one file, which takes over two minutes on the dev library.
const FILE_TIMEOUT: Duration = Duration::from_secs(900);

fn run_file(godot: &Godot, project: &Path, script: &str, filters: &[String]) -> Result<Output> {
    capture(command_for(godot, project, script, filters)?, FILE_TIMEOUT)
}

/// Runs a command from `command_for`, and keeps all that it prints about the addon.
pub fn capture(command: Command, timeout: Duration) -> Result<Output> {
    let mut output = process::capture(command, timeout)?;
    output.lines.retain(|line| !line.contains(JOLT_STARVED) && !line.contains("at: CreateJob"));
    Ok(output)
}

pub fn command_for(
    godot: &Godot,
    project: &Path,
    script: &str,
    filters: &[String],
) -> Result<Command> {
    let text = files::read(&project.join(script))?;
    let fps = text.lines().find_map(|line| line.strip_prefix("const FPS := ")).unwrap_or("60");
    let mut command = godot.headless(project);
    command.args(["--fixed-fps", fps, "-s", "res://tests/harness/run.gd", "--"]);
    command.arg(format!("res://{script}")).args(filters);
    Ok(command)
}

/// Runs tests that are wrong on purpose, and returns those that were not caught.
pub fn check_harness(godot: &Godot) -> Result<Vec<String>> {
    const FAULTY: &str = "tests/harness/faulty.gd";
    let project = TestProjects::prepare(godot)?.path(Engine::Jolt);
    let results = parse_results(&run_file(godot, &project, FAULTY, &[])?);
    let text = files::read(&project.join(FAULTY))?;
    let tests = text.lines().filter_map(|line| line.strip_prefix("func ")?.split('(').next());
    let caught = |title: &str| results.iter().any(|v| v.title == title && !v.faults.is_empty());
    let missed = tests.chain(["(the log)"]).filter(|title| !caught(title));
    Ok(missed.map(|title| format!("{title} should have failed")).collect())
}

/// Returns the files that the filters can match. A filter that names a file selects from no other.
fn select_files(filters: &[String]) -> Result<Vec<String>> {
    let folder = files::root().join(FOLDER);
    let mut all = Vec::new();
    for file in files::list(&folder) {
        if let Some(topic) = files::with_forward_slashes(&file).strip_suffix("_test.gd") {
            all.push((format!("{topic}_test"), files::read(&folder.join(file))?));
        }
    }
    let selects = |filter: &str, name: &str, text: &str| {
        let head = filter.split(['/', '(']).next().unwrap_or(filter);
        if all.iter().any(|(name, _)| name.contains(head)) {
            name.contains(head)
        } else {
            text.lines().any(|line| line.starts_with("func test_") && line.contains(head))
        }
    };
    let chosen = all.iter().filter(|(name, text)| {
        filters.is_empty() || filters.iter().any(|filter| selects(filter, name, text))
    });
    Ok(chosen.map(|(name, _)| name.clone()).collect())
}

/// Returns a result for each test in the log of `run.gd`, and one for faults outside any test.
pub fn parse_results(output: &Output) -> Vec<TestResult> {
    let mut results = Vec::new();
    let mut unattributed = Vec::new();
    for batch in output.lines.split(|line| line == "@batch" || line == "@finished") {
        let (mut messages, lines) = log::split_messages(batch);
        let mut cases: Vec<_> = lines.iter().filter_map(|line| parse_case(line)).collect();
        if let [case] = &mut cases[..] {
            case.faults.extend(take_expected(&lines, &mut messages));
            case.faults.extend(log::summarise(&std::mem::take(&mut messages)));
        }
        for case in &mut cases {
            case.faults
                .extend(log::summarise(messages.iter().filter(|m| mentions_test(m, &case.title))));
        }
        messages.retain(|message| !cases.iter().any(|case| mentions_test(message, &case.title)));
        unattributed.append(&mut messages);
        results.append(&mut cases);
    }
    let mut faults = log::summarise(&unattributed);
    faults.extend(output.exit_error());
    if !output.lines.iter().any(|line| line == "@finished") {
        faults.push("Godot stopped before the last test".into());
    }
    if !faults.is_empty() {
        results.push(TestResult::new("(the log)", faults));
    }
    results
}

fn parse_case(line: &str) -> Option<TestResult> {
    let json = line.strip_prefix("@case ")?;
    let (title, faults, figures) = serde_json::from_str(json)
        .unwrap_or_else(|error| (json.to_owned(), vec![error.to_string()], Vec::new()));
    Some(TestResult { title, faults, figures })
}

/// Removes the messages that a test declared, and returns the declarations that were not met.
fn take_expected(lines: &[&str], messages: &mut Vec<Message>) -> Vec<String> {
    let mut expected = Vec::<(&str, usize)>::new();
    for (count, text) in lines.iter().filter_map(|l| l.strip_prefix("@expect ")?.split_once(' ')) {
        let count = count.parse().unwrap_or(0);
        match expected.iter_mut().find(|(known, _)| *known == text) {
            Some(known) => known.1 += count,
            None => expected.push((text, count)),
        }
    }
    let matches = |message: &Message, text| !message.is_panic() && message.headline.contains(text);
    let unmet = expected.iter().filter_map(|&(text, wanted)| {
        let got = messages.iter().filter(|message| matches(message, text)).count();
        (got != wanted).then(|| format!("messages with \"{text}\": got {got}, wanted {wanted}"))
    });
    let unmet = unmet.collect();
    messages.retain(|message| !expected.iter().any(|&(text, _)| matches(message, text)));
    unmet
}

/// Returns whether a message's backtrace or node path names the test's function.
fn mentions_test(message: &Message, title: &str) -> bool {
    let function = title.split('(').next().unwrap_or(title);
    std::iter::once(&message.headline)
        .chain(&message.detail)
        .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'))
        .any(|word| word == function)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The titles that fail in a log whose lines are separated by `|`.
    fn failures(log: &str) -> Vec<String> {
        let lines = log.split('|').map(String::from).collect();
        let results = parse_results(&Output { lines, status: Some(Default::default()) });
        results.into_iter().filter(|v| !v.faults.is_empty()).map(|v| v.title).collect()
    }

    #[test]
    fn a_panic_cannot_be_declared() {
        let log =
            |message| format!(r#"@batch|@expect 1 zero|{message}|@case ["a",[],[]]|@finished"#);
        assert!(failures(&log("ERROR: zero")).is_empty());
        assert_eq!(failures(&log("ERROR: [panic src/lib.rs:1]  zero")), ["a"]);
    }

    #[test]
    fn a_message_is_blamed_on_the_test_that_it_names() {
        let cases = r#"@case ["test_a",[],[]]|@case ["test_ab(1)",[],[]]|@finished"#;
        assert_eq!(
            failures(&format!("@batch|ERROR: x|   at: test_ab (f.gd)|{cases}")),
            ["test_ab(1)"]
        );
        assert_eq!(failures(&format!("@batch|ERROR: x|{cases}")), ["(the log)"]);
    }

    #[test]
    fn a_run_that_stops_early_fails() {
        assert_eq!(failures(r#"@batch|@case ["a",[],[]]"#), ["(the log)"]);
    }
}
