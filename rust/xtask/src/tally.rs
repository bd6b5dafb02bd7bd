//! Counts and prints results.

/// The result of one test: it passed if it has no faults.
#[derive(Debug, Default)]
pub struct Verdict {
    pub title: String,
    pub faults: Vec<String>,
    pub figures: Vec<String>,
}

pub struct Tally {
    verbose: bool,
    passed: usize,
    failed: Vec<String>,
}

impl Tally {
    pub fn new(verbose: bool) -> Self {
        Self { verbose, passed: 0, failed: Vec::new() }
    }

    /// Counts the tests of one group, and prints a line for the group.
    pub fn group(&mut self, name: &str, verdicts: Vec<Verdict>) {
        let passed = verdicts.iter().filter(|verdict| verdict.faults.is_empty()).count();
        let total = verdicts.len();
        for Verdict { title, faults, figures } in verdicts {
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
        println!("{} {name}: {passed} of {total}", if passed == total { "ok  " } else { "FAIL" });
    }

    fn fail(&mut self, title: &str, faults: &[String]) {
        println!("FAIL {title}");
        faults.iter().flat_map(|fault| fault.lines()).for_each(|line| println!("       {line}"));
        self.failed.push(title.to_owned());
    }

    /// Prints the last line, and says whether all went well.
    pub fn finish(self) -> bool {
        println!("{} passed, {} failed", self.passed, self.failed.len());
        self.failed.is_empty() && self.passed > 0
    }
}
