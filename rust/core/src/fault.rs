//! Keeps a panic in one body's tick from the others.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};

thread_local! {
    /// `contain` is running on this thread.
    static CONTAINED: Cell<bool> = const { Cell::new(false) };
    static MESSAGE: Cell<Option<String>> = const { Cell::new(None) };
}

/// Has `contain` return the message of a panic that it catches, in place of the present hook logging
/// it on every tick. Other panics go to that hook as before.
pub fn install_hook() {
    // On the web nothing is caught, and the present hook's message is the last that the game logs.
    if cfg!(panic = "abort") {
        return;
    }
    let previous = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if !CONTAINED.get() {
            return previous(info);
        }
        let place = info.location().map(ToString::to_string).unwrap_or_default();
        let message = format!("[panic {place}] {}", info.payload_as_str().unwrap_or_default());
        MESSAGE.set(Some(message));
    }));
}

/// Runs `work`, and returns the message of its panic if it has one.
#[inline]
pub fn contain<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    let outer = CONTAINED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    CONTAINED.set(outer);
    // A panic that was caught further in, as gdext does in a call from a script, counts too.
    match (outcome, MESSAGE.take()) {
        (Ok(value), None) => Ok(value),
        (_, message) => Err(message.unwrap_or_default()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_costs_only_its_own_work() {
        install_hook();
        let outcomes = [1, 0, 2].map(|divisor| contain(|| 6 / divisor));
        assert_eq!([&outcomes[0], &outcomes[2]], [&Ok(6), &Ok(3)]);
        let message = outcomes[1].clone().unwrap_err();
        assert!(message.contains("fault.rs") && message.contains("divide by zero"), "{message}");
    }
}
