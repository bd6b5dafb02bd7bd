//! What happens when a zone is used from another thread. The registry belongs to the main one.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use godot::prelude::*;

static EDITED: Mutex<Vec<InstanceId>> = Mutex::new(Vec::new());
/// Whether `EDITED` may have anything, which is cheaper to ask than the lock.
static HAS_EDITS: AtomicBool = AtomicBool::new(false);

thread_local! {
    static IS_MAIN: bool = godot::init::is_main_thread();
}

pub fn is_main() -> bool {
    IS_MAIN.with(|is_main| *is_main)
}

/// Returns whether this is the main thread. If not, logs that `method` needs it, unless `logged`.
pub fn require_main(method: &str, logged: &AtomicBool) -> bool {
    if !is_main() && !logged.swap(true, Ordering::Relaxed) {
        godot_error!(
            "GravityZone3D.{method}() works only on the main thread, and returns zero on any \
             other. Call it there, and pass the result to your thread."
        );
    }
    is_main()
}

/// Leaves word for the main thread that a zone has changed.
pub fn post_edit(zone: InstanceId) {
    EDITED.lock().unwrap_or_else(PoisonError::into_inner).push(zone);
    HAS_EDITS.store(true, Ordering::Release);
}

/// Returns the zones that other threads have changed since the last call.
pub fn take_edits() -> Vec<InstanceId> {
    if !HAS_EDITS.load(Ordering::Acquire) {
        return Vec::new();
    }
    HAS_EDITS.store(false, Ordering::Release);
    std::mem::take(&mut EDITED.lock().unwrap_or_else(PoisonError::into_inner))
}
