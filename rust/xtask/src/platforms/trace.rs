//! Compares what `tests/platforms/trace.gd` prints on two platforms.
//!
//! Snapshots must be equal if the physics engine itself answers alike. If it does not, no addon can
//! replay a collision exactly, so in a level with colliders the character has only to stay close.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::godot::Godot;
use crate::report::TestResult;
use crate::{log, process, scenarios};

/// In metres. A player would not see a correction of this size.
const MAX_DRIFT: f64 = 0.01;

#[derive(Default)]
struct Level {
    /// The physics engine's answers to fixed queries, in which the addon has no part. A level
    /// with no colliders has none.
    answers: Vec<String>,
    snapshots: Vec<String>,
    positions: Vec<Vec<f64>>,
}

pub struct Trace(BTreeMap<String, Level>);

impl Trace {
    pub fn record(godot: &Godot, project: &Path) -> Result<Self> {
        let mut command = godot.headless(project);
        command.args(["--fixed-fps", "60", "-s", "res://tests/platforms/trace.gd"]);
        let output = scenarios::capture(command, process::TIMEOUT * 2)?;
        let faults = log::faults(&output);
        ensure!(faults.is_empty(), "the trace failed:\n{}", faults.join("\n"));
        Self::parse(&output.lines)
    }

    fn parse(lines: &[String]) -> Result<Self> {
        ensure!(lines.iter().any(|line| line == "@finished"), "the trace stopped early");
        let mut levels = BTreeMap::<String, Level>::new();
        for line in lines {
            match line.split(' ').collect::<Vec<_>>()[..] {
                ["@query", name, answer] => {
                    levels.entry(name.into()).or_default().answers.push(answer.into());
                }
                ["@tick", name, snapshot, ref position @ ..] => {
                    let level = levels.entry(name.into()).or_default();
                    let position: Result<_, _> = position.iter().map(|n| n.parse()).collect();
                    level.positions.push(position.with_context(|| format!("bad line: {line}"))?);
                    level.snapshots.push(snapshot.into());
                }
                _ => {}
            }
        }
        ensure!(!levels.is_empty(), "the trace is empty");
        Ok(Self(levels))
    }

    /// Returns a result for each level of `reference`.
    pub fn compare(&self, reference: &Self) -> Vec<TestResult> {
        let engine_differs =
            self.0.values().zip(reference.0.values()).any(|(a, b)| a.answers != b.answers);
        let compare = |(name, wanted): (&String, &Level)| match self.0.get(name) {
            Some(level) if level.lengths() == wanted.lengths() => {
                level.compare(name, wanted, engine_differs)
            }
            _ => TestResult::new(name, vec!["it is missing or cut short".into()]),
        };
        reference.0.iter().map(compare).collect()
    }
}

impl Level {
    fn lengths(&self) -> [usize; 2] {
        [self.answers.len(), self.snapshots.len()]
    }

    fn compare(&self, name: &str, reference: &Self, engine_differs: bool) -> TestResult {
        let unequal = |a: &[String], b: &[String]| a.iter().zip(b).filter(|(a, b)| a != b).count();
        let answers = unequal(&self.answers, &reference.answers);
        let snapshots = unequal(&self.snapshots, &reference.snapshots);
        let distances = self
            .positions
            .iter()
            .zip(&reference.positions)
            .map(|(a, b)| a.iter().zip(b).map(|(a, b)| (a - b) * (a - b)).sum::<f64>().sqrt());
        let drift = distances.max_by(f64::total_cmp).unwrap_or_default();

        let mut faults = Vec::new();
        let may_differ = engine_differs && !self.answers.is_empty();
        if snapshots > 0 && !may_differ {
            faults.push("the snapshots differ, and the physics engine is not the cause".into());
        }
        if drift > MAX_DRIFT || drift.is_nan() {
            faults.push(format!("the character drifts by {drift:.3} m"));
        }
        let figures = vec![
            format!("{snapshots} of {} snapshots differ", self.snapshots.len()),
            format!("by up to {:.3} mm", drift * 1000.0),
            format!("{answers} of the engine's own {} answers differ", self.answers.len()),
        ];
        TestResult { title: name.into(), faults, figures }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(log: &str) -> bool {
        let parse = |log: &str| Trace::parse(&log.split('|').map(String::from).collect::<Vec<_>>());
        let reference = parse("@query a 11|@tick a ff 0 1 0|@tick air ee 0|@finished").unwrap();
        parse(log).is_ok_and(|trace| trace.compare(&reference).iter().all(|v| v.faults.is_empty()))
    }

    #[test]
    fn snapshots_may_differ_only_a_little_and_only_where_the_engine_does() {
        assert!(passes("@query a 11|@tick a ff 0 1 0|@tick air ee 0|@finished"));
        assert!(passes("@query a 12|@tick a fe 0 1.001 0|@tick air ee 0|@finished"));
        for log in [
            "@query a 11|@tick a fe 0 1 0|@tick air ee 0|@finished",
            "@query a 12|@tick a ff 0 1 0|@tick air ed 0|@finished",
            "@query a 12|@tick a fe 0 1.1 0|@tick air ee 0|@finished",
            "@query a 12|@tick a fe 0 nan 0|@tick air ee 0|@finished",
            "@query a 11|@tick air ee 0|@finished",
            "@query a 11|@tick a ff 0 1 0|@tick air ee 0",
        ] {
            assert!(!passes(log), "{log}");
        }
    }
}
