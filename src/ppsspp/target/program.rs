//! What a session learns by comparing its disc's program with RAM.

use super::Session;
use crate::call::Call;
use crate::memory::{RamAddress, RamRange};
use crate::psp::layout::{Layout, Named};
use std::ops::Range;
use std::sync::Arc;

impl Session {
    /// The variables that the main program's symbol table names, while that program is loaded.
    pub(super) fn program_data(&self, layout: &Layout) -> Arc<[Named]> {
        let mut known = self.target.program_data.lock();
        if known.0.as_ref() != layout.modules.first() {
            let program = self.bare_disc().and_then(|disc| disc.executable_as_loaded(layout)).map(|(_, it)| it).ok();
            let loaded = program.filter(|program| layout.modules.iter().any(|module| module.name == program.name));
            *known = (layout.modules.first().cloned(), loaded.map(|program| program.data).unwrap_or_default().into());
        }
        known.1.clone()
    }

    /// What a save state that was just loaded keeps the user from seeing.
    pub(super) fn hidden_by_state(&self, call: &Call) -> Option<String> {
        let mut view = self.hold(call).ok()?;
        let (file, program) = self.bare_disc().ok()?.executable_as_loaded(&*view.layout().ok()?).ok()?;
        let differs = |code: &&Range<RamAddress>| {
            view.read(code.start, code.size()).is_ok_and(|held| !program.memory.from(code.start).starts_with(&held))
        };
        let changed = match program.text.iter().find(differs) {
            Some(_) => format!("the code in {} is not the state's", file.path),
            None if self.is_of_copy() => "this disc is a build".into(),
            None => return None,
        };
        Some(format!(
            "A state holds the RAM of the disc that it was saved with, and {changed}. A changed file shows only once \
             the game loads it again, and a changed program never does. Start from a `save` or a checkpoint to see them."
        ))
    }
}
