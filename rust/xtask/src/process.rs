//! Runs other programs, and stops those that hang.

use std::io::{BufRead, BufReader};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

/// Several times what the longest run of Godot takes on a busy machine.
pub const TIMEOUT: Duration = Duration::from_secs(300);
/// A program that prints more than this is stuck in a loop.
const MAX_LINES: usize = 200_000;

pub struct Output {
    /// Standard output and standard error, in the order written.
    pub lines: Vec<String>,
    /// `None` if the program hung and was stopped.
    pub status: Option<ExitStatus>,
}

impl Output {
    /// Returns `None` if the program ended by itself with status 0.
    pub fn exit_error(&self) -> Option<String> {
        match self.status {
            None => Some("it hung, and was stopped".into()),
            Some(status) => (!status.success()).then(|| format!("it ended with {status}")),
        }
    }
}

/// Runs a program on our own terminal. It is an error if it fails.
pub fn run(command: &mut Command) -> Result<()> {
    let name = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot run {name}"))?;
    ensure!(status.success(), "{name} ended with {status}");
    Ok(())
}

/// Runs a program and returns its standard output. It is an error if it fails.
pub fn text(command: &mut Command) -> Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot run {name}"))?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{name} ended with {}: {}", output.status, stderr.trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

pub fn cargo(arguments: &[&str]) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    command.current_dir(crate::files::root()).args(arguments);
    command
}

pub fn rustc() -> Command {
    let mut command = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    command.current_dir(crate::files::root());
    command
}

pub fn capture(command: Command, limit: Duration) -> Result<Output> {
    watch(command, limit, |_| {})
}

/// As `capture`, showing each line to `on_line` as it comes.
pub fn watch(
    mut command: Command,
    limit: Duration,
    mut on_line: impl FnMut(&str),
) -> Result<Output> {
    let (reader, writer) = std::io::pipe()?;
    command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer);
    let mut child =
        command.spawn().with_context(|| format!("cannot run {:?}", command.get_program()))?;
    // The command holds our end of the pipe open.
    drop(command);

    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut lines = BufReader::new(reader).split(b'\n').map_while(Result::ok);
        lines.try_for_each(|line| sender.send(strip_colours(&String::from_utf8_lossy(&line))).ok())
    });

    let deadline = Instant::now() + limit;
    let mut lines = Vec::new();
    while Instant::now() < deadline && lines.len() < MAX_LINES {
        match receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(line) => {
                on_line(&line);
                lines.push(line);
            }
            Err(RecvTimeoutError::Timeout) => break,
            Err(RecvTimeoutError::Disconnected) => match child.try_wait()? {
                None => thread::sleep(Duration::from_millis(2)),
                status => return Ok(Output { lines, status }),
            },
        }
    }
    child.kill()?;
    child.wait()?;
    Ok(Output { lines, status: None })
}

/// Removes ANSI colour codes.
fn strip_colours(line: &str) -> String {
    let mut parts = line.trim_end().split('\x1b');
    let first = parts.next().unwrap_or_default().to_owned();
    parts.fold(first, |text, part| text + part.split_once('m').map_or(part, |(_, rest)| rest))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_hangs_is_stopped() {
        let mut command = Command::new("sleep");
        command.arg("600");
        let output = capture(command, Duration::from_millis(50)).unwrap();
        assert!(output.exit_error().unwrap().contains("hung"));
    }

    #[test]
    fn both_streams_are_kept_in_order_without_colours() {
        let mut command = Command::new("sh");
        command.args(["-c", r"echo one; printf '\033[1;31mtwo\033[0m\n' >&2; echo three; exit 3"]);
        let output = capture(command, TIMEOUT).unwrap();
        assert_eq!(output.lines, ["one", "two", "three"]);
        assert!(output.exit_error().unwrap().contains('3'));
    }
}
