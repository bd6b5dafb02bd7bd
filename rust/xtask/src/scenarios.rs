//! Runs the GDScript scenarios, one Godot for each file and engine, and judges their logs.

use std::path::Path;
use std::sync::{Mutex, mpsc};
use std::thread;

use anyhow::{Result, ensure};

use crate::files;
use crate::godot::Godot;
use crate::log::{self, Message};
use crate::process::{self, Output};
use crate::project::{Engine, TestProjects};
use crate::tally::{Tally, Verdict};

const FOLDER: &str = "tests/scenarios";

pub fn run(godot: &Godot, engines: &[Engine], filters: &[String], tally: &mut Tally) -> Result<()> {
    let projects = TestProjects::prepare(godot)?;
    let names = select_files(filters)?;
    let jobs = Mutex::new(names.iter().flat_map(|name| engines.iter().map(move |&e| (name, e))));
    let next_job = || jobs.lock().ok()?.next();
    let (sender, results) = mpsc::channel();
    let mut count = 0;
    thread::scope(|scope| -> Result<()> {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            let (sender, projects) = (sender.clone(), &projects);
            scope.spawn(move || {
                while let Some((name, engine)) = next_job() {
                    let script = format!("{FOLDER}/{name}.gd");
                    let output = run_file(godot, &projects.path(engine), &script, filters);
                    let _ = sender.send((format!("{} {name}", engine.name()), output));
                }
            });
        }
        drop(sender);
        for (group, output) in results {
            let output = output?;
            let printed = log::sift(&output.lines).1;
            printed.iter().filter(|line| !line.starts_with('@')).for_each(|l| println!("{l}"));
            let verdicts = judge(&output);
            count += verdicts.len();
            if !verdicts.is_empty() {
                tally.group(&group, verdicts);
            }
        }
        Ok(())
    })?;
    ensure!(count > 0, "no scenario matches {filters:?}");
    Ok(())
}

pub fn run_file(godot: &Godot, project: &Path, script: &str, filters: &[String]) -> Result<Output> {
    let text = files::read(&project.join(script))?;
    let fps = text.lines().find_map(|line| line.strip_prefix("const FPS := ")).unwrap_or("60");
    let mut command = godot.headless(project);
    command.args(["--fixed-fps", fps, "-s", "res://tests/harness/run.gd", "--"]);
    command.arg(format!("res://{script}")).args(filters);
    process::capture(command, process::PATIENCE)
}

/// The files worth starting Godot for. A filter that names a file selects from no other.
fn select_files(filters: &[String]) -> Result<Vec<String>> {
    let folder = files::root().join(FOLDER);
    let mut all = Vec::new();
    for file in files::list(&folder) {
        if let Some(topic) = files::slashed(&file).strip_suffix("_test.gd") {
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

/// A verdict for each test in the log of `run.gd`, and one for faults that belong to no test.
pub fn judge(output: &Output) -> Vec<Verdict> {
    let mut verdicts = Vec::new();
    let mut strays = Vec::new();
    for batch in output.lines.split(|line| line == "@batch" || line == "@finished") {
        let (mut messages, lines) = log::sift(batch);
        let mut cases: Vec<_> = lines.iter().filter_map(|line| parse_case(line)).collect();
        if let [case] = &mut cases[..] {
            case.faults.extend(take_expected(&lines, &mut messages));
            case.faults.extend(log::summarise(&std::mem::take(&mut messages)));
        }
        for case in &mut cases {
            case.faults.extend(log::summarise(messages.iter().filter(|m| blames(m, &case.title))));
        }
        messages.retain(|message| !cases.iter().any(|case| blames(message, &case.title)));
        strays.append(&mut messages);
        verdicts.append(&mut cases);
    }
    let mut faults = log::summarise(&strays);
    faults.extend(output.bad_ending());
    if !output.lines.iter().any(|line| line == "@finished") {
        faults.push("Godot stopped before the last test".into());
    }
    if !faults.is_empty() {
        verdicts.push(Verdict { title: "(the log)".into(), faults, figures: Vec::new() });
    }
    verdicts
}

fn parse_case(line: &str) -> Option<Verdict> {
    let json = line.strip_prefix("@case ")?;
    let (title, faults, figures) = serde_json::from_str(json)
        .unwrap_or_else(|error| (json.to_owned(), vec![error.to_string()], Vec::new()));
    Some(Verdict { title, faults, figures })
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

/// Whether a message's backtrace or node path names the test's function.
fn blames(message: &Message, title: &str) -> bool {
    let function = title.split('(').next().unwrap_or(title);
    std::iter::once(&message.headline)
        .chain(&message.detail)
        .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'))
        .any(|word| word == function)
}
