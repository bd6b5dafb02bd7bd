//! The abilities' share of a snapshot.

use std::collections::BTreeSet;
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
        let anchor = |instance: &Rc<AbilityInstance>| {
            instance.anchor.get().map(|anchor| (Name(instance.name.clone().into()), anchor))
        };
        saved.anchors = self.roster.instances.iter().filter_map(anchor).collect();
        saved.anchors.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        saved
    }

    /// Returns the abilities and actions that `saved` names and the body lacks, which are left out.
    /// Sends no signal, and changes nothing if it returns an error. The shape is the caller's to fit
    /// to `height_share`.
    pub fn restore(&mut self, saved: &Saved) -> Result<BTreeSet<Name>, String> {
        self.refresh();
        let mut memories = vec![None; self.roster.instances.len()];
        let mut ownerless = Vec::new();
        for (name, bytes) in &saved.memories {
            let Some(index) = self.roster.instances.iter().position(|it| it.name == name.0) else {
                ownerless.push(name.clone());
                continue;
            };
            let fault = || format!("memories: that of \"{}\" is not a plain dictionary", name.0);
            memories[index] = Some(instance::decode_memory(bytes).ok_or_else(fault)?);
        }
        let mut lacking = self.core.restore(saved)?;
        lacking.extend(ownerless);
        self.update_claim();
        self.roster.revision += 1;
        for (instance, memory) in self.roster.instances.iter().zip(memories) {
            instance.set_memory(memory);
            let anchor = saved.anchors.iter().find(|(name, _)| instance.name == name.0);
            instance.anchor.set(anchor.map(|(_, anchor)| *anchor));
        }
        Ok(lacking)
    }
}
