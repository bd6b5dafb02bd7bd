//! Finds errors, warnings, panics and leaks in what Godot prints.

use crate::process::Output;

/// The line that gdext prints at startup.
pub const GDEXT_BANNER: &str = "Initialize godot-rust";
const MARKERS: [&str; 6] =
    ["ERROR:", "WARNING:", "panicked at", "Leaked instance", "Orphan ", "handle_crash"];
/// Enough to show where a message came from.
const MAX_DETAIL_LINES: usize = 8;
/// One fault is often logged on every tick, and causes further messages.
const MAX_MESSAGES_SHOWN: usize = 6;

/// An error or warning, with the indented lines under it.
pub struct Message {
    pub headline: String,
    pub detail: Vec<String>,
}

impl Message {
    /// No test may declare a panic: the addon has none.
    pub fn is_panic(&self) -> bool {
        self.headline.contains("[panic") || self.headline.contains("panicked")
    }
}

/// Splits lines into messages and everything else.
pub fn split_messages(lines: &[String]) -> (Vec<Message>, Vec<&str>) {
    let (mut messages, mut rest) = (Vec::<Message>::new(), Vec::new());
    let mut in_message = false;
    for line in lines.iter().filter(|line| !line.is_empty()) {
        if !line.starts_with('@') && MARKERS.iter().any(|marker| line.contains(marker)) {
            messages.push(Message { headline: line.clone(), detail: Vec::new() });
            in_message = true;
        } else if let Some(message) = messages.last_mut().filter(|_| in_message && is_detail(line))
        {
            message.detail.push(line.clone());
        } else {
            in_message = false;
            rest.push(line.as_str());
        }
    }
    (messages, rest)
}

fn is_detail(line: &str) -> bool {
    line.starts_with([' ', '\t']) || line == "[panic backtrace]"
}

/// Returns each distinct message once, with its count.
pub fn summarise<'a>(messages: impl IntoIterator<Item = &'a Message>) -> Vec<String> {
    let mut counted = Vec::<(&Message, usize)>::new();
    for message in messages {
        if let Some(known) = counted.iter_mut().find(|(m, _)| m.headline == message.headline) {
            known.1 += 1;
        } else if counted.len() < MAX_MESSAGES_SHOWN {
            counted.push((message, 1));
        }
    }
    let describe = |(message, count): (&Message, usize)| {
        let times = if count > 1 { format!(" ({count} times)") } else { String::new() };
        let detail = message.detail.iter().take(MAX_DETAIL_LINES);
        detail.fold(format!("{}{times}", message.headline), |text, line| text + "\n" + line)
    };
    counted.into_iter().map(describe).collect()
}

/// Returns every message and exit error of a run that should have logged none.
pub fn faults(output: &Output) -> Vec<String> {
    let mut faults = summarise(&split_messages(&output.lines).0);
    faults.extend(output.exit_error());
    faults
}
