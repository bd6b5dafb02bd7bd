//! Counts and prints results.

use std::time::Duration;

/// The result of one test: it passed if it has no faults.
#[derive(Debug, Default)]
pub struct TestResult {
    pub title: String,
    pub faults: Vec<String>,
    pub figures: Vec<String>,
}

impl TestResult {
    pub fn new(title: impl Into<String>, faults: Vec<String>) -> Self {
        Self { title: title.into(), faults, figures: Vec::new() }
    }
}

pub struct Report {
    verbose: bool,
    passed: usize,
    failed: Vec<String>,
}

impl Report {
    pub fn new(verbose: bool) -> Self {
        Self { verbose, passed: 0, failed: Vec::new() }
    }

    /// Counts the tests of one group, and prints a line for the group.
    pub fn group(&mut self, name: &str, results: Vec<TestResult>) {
        println!("{}", self.count_group(name, results));
    }

    /// As `group`, and prints how long the group took.
    pub fn timed_group(&mut self, name: &str, results: Vec<TestResult>, elapsed: Duration) {
        println!("{} ({:.1} s)", self.count_group(name, results), elapsed.as_secs_f32());
    }

    /// Returns the group's summary line.
    fn count_group(&mut self, name: &str, results: Vec<TestResult>) -> String {
        let passed = results.iter().filter(|result| result.faults.is_empty()).count();
        let total = results.len();
        for TestResult { title, faults, figures } in results {
            if !faults.is_empty() {
                self.fail(&format!("{name}/{title}"), &faults);
            } else if self.verbose {
                println!("ok   {name}/{title}");
            }
            if self.verbose && !figures.is_empty() {
                println!("       {}", figures.join("; "));
            }
        }
        self.passed += passed;
        format!("{} {name}: {passed} of {total}", if passed == total { "ok  " } else { "FAIL" })
    }

    /// Counts one step, which failed if it found faults or could not be carried out.
    pub fn step(&mut self, name: &str, faults: anyhow::Result<Vec<String>>) {
        match faults.unwrap_or_else(|error| vec![format!("{error:#}")]) {
            faults if faults.is_empty() => {
                self.passed += 1;
                println!("ok   {name}");
            }
            faults => self.fail(name, &faults),
        }
    }

    /// Runs something that counts its own results, and counts a failure if it cannot run.
    pub fn attempt(&mut self, name: &str, work: impl FnOnce(&mut Self) -> anyhow::Result<()>) {
        if let Err(error) = work(self) {
            self.step(name, Err(error));
        }
    }

    fn fail(&mut self, title: &str, faults: &[String]) {
        println!("FAIL {title}");
        faults.iter().flat_map(|fault| fault.lines()).for_each(|line| println!("       {line}"));
        self.failed.push(title.to_owned());
    }

    pub fn is_clean(&self) -> bool {
        self.failed.is_empty()
    }

    /// Prints the last line, and returns whether every test passed.
    pub fn finish(self) -> bool {
        if !self.failed.is_empty() {
            println!("\nFailed:");
            self.failed.iter().for_each(|title| println!("    {title}"));
        }
        println!("{} passed, {} failed", self.passed, self.failed.len());
        self.is_clean() && self.passed > 0
    }
}
