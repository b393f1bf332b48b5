//! Which patches go together: those of one language, say, and not the cheats.

use super::Journal;
use crate::error::{Result, suggestion};
use crate::patch::Patch;
use std::collections::BTreeSet;

const NO_SET: &str = "none";

#[derive(Clone, Default, PartialEq)]
pub struct Sets(BTreeSet<String>);

impl Sets {
    /// From names with commas between them.
    pub fn named(names: Option<&str>) -> Self {
        let names = names.unwrap_or_default().split(',').map(|name| name.trim().to_lowercase());
        Self(names.filter(|name| !name.is_empty()).collect())
    }

    /// The set that a patch is to be put in.
    pub fn one(name: Option<&str>) -> Result<Option<String>> {
        let Self(mut names) = Self::named(name);
        if names.len() > 1 {
            bail!(ArgsInvalid, "a patch is in one set, or in none");
        }
        Ok(names.pop_first().filter(|name| name != NO_SET))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.0.iter()
    }

    pub fn include(&self, patch: &Patch) -> bool {
        patch.set.as_ref().is_none_or(|set| self.0.contains(set))
    }
}

impl Journal {
    fn known_sets(&self) -> BTreeSet<&str> {
        self.patches.iter().filter(|it| !it.is_undone).filter_map(|it| it.patch.set.as_deref()).collect()
    }

    /// Like `choose`, but a misspelt set must not pass for an empty one.
    pub fn choose_known(&mut self, sets: Sets) -> Result<()> {
        let known = self.known_sets();
        if let Some(unknown) = sets.0.iter().find(|name| *name != NO_SET && !known.contains(name.as_str())) {
            bail!(ArgsInvalid, "no patch is in a set `{unknown}`{}", suggestion(unknown, known));
        }
        self.choose(sets);
        Ok(())
    }

    pub fn sets_left_out(&self) -> Vec<&str> {
        self.known_sets().into_iter().filter(|name| !self.sets.0.contains(*name)).collect()
    }
}
