//! The Godot classes of Gravity Controller. They declare names and hand the work to the core.

mod abilities;
mod body;
mod convert;
mod identity;
mod log_once;
mod navigation;
mod player;
mod saving;
mod script;
mod space;
mod tracked;
mod zones;

use godot::prelude::*;

struct GravityController;

#[allow(unsafe_code)]
mod entry {
    use super::*;

    // SAFETY: the library runs on Godot's main thread and keeps to gdext's own rules.
    #[gdextension(entry_symbol = gravity_controller_init)]
    unsafe impl ExtensionLibrary for GravityController {
        fn on_stage_init(stage: InitStage) {
            // One library serves the editor and the game, so the F1 help is in both on purpose.
            if stage == InitStage::Servers {
                const QUIET: &str = "GDRUST_SUPPRESSED_WARNINGS";
                let os = godot::classes::Os::singleton();
                let others = os.get_environment(QUIET);
                os.set_environment(QUIET, &format!("{others},RegisterDocsInExport"));
            }
        }

        fn on_stage_deinit(stage: InitStage) {
            if stage == InitStage::Scene {
                body::shut_down();
                abilities::shut_down();
                zones::shut_down();
            }
        }
    }
}
