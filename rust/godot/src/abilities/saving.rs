//! The abilities' share of a snapshot.

use std::rc::Rc;

use gravity_core::abilities::{Name, Saved};

use super::AbilitySet;
use super::instance::{self, AbilityInstance};

impl AbilitySet {
    /// All that the abilities leave for the next tick.
    pub fn save(&self) -> Saved {
        if self.roster.instances.is_empty() {
            return self.core.save();
        }
        let mut saved = self.core.save();
        let memory = |instance: &Rc<AbilityInstance>| {
            Some((Name(instance.name.clone().into()), instance.encode_memory()?))
        };
        saved.memories = self.roster.instances.iter().filter_map(memory).collect();
        saved.memories.sort_unstable();
        saved
    }

    /// Sends no signal, and changes nothing if it returns an error. The shape is the caller's to fit
    /// to `height_share`.
    pub fn restore(&mut self, saved: &Saved) -> Result<(), String> {
        self.refresh();
        let mut memories = vec![None; self.roster.instances.len()];
        for (Name(name), bytes) in &saved.memories {
            let index = self.roster.instances.iter().position(|instance| instance.name == *name);
            let index =
                index.ok_or_else(|| format!("memories: the body has no ability \"{name:.64}\""))?;
            let memory = instance::decode_memory(bytes)
                .ok_or_else(|| format!("memories: that of \"{name}\" is not a plain dictionary"))?;
            memories[index] = Some(memory);
        }
        self.core.restore(saved)?;
        self.update_claim();
        self.roster.revision += 1;
        for (instance, memory) in self.roster.instances.iter().zip(memories) {
            instance.set_memory(memory);
        }
        Ok(())
    }
}
