//! Files of the disc that files of the project take the place of.

use super::Patch;
use crate::error::Result;
use crate::media::disc::Disc;
use crate::media::{Blob, pack};
use crate::project::Project;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

#[derive(Clone, Serialize, Deserialize)]
pub struct Replacement {
    /// Its full path on the disc.
    pub file: String,
    /// From the project's folder.
    pub source: String,
}

/// By the path on the disc: the order of the first patch that replaced it, and the latest source.
#[derive(Default)]
pub struct Replacements(BTreeMap<String, (usize, String)>);

/// Whether `path` is `outer` or leads into it.
pub fn is_within(path: &str, outer: &str) -> bool {
    path.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl Replacements {
    pub fn of(patches: &[Arc<Patch>]) -> Self {
        let mut all = Self::default();
        patches.iter().for_each(|patch| _ = all.add(patch));
        all
    }

    /// Returns the path that the patch is the first to replace. What was changed in that before is gone. A later
    /// source for the same path is a revision, and keeps what was changed since.
    pub(super) fn add<'a>(&mut self, patch: &'a Patch) -> Option<&'a str> {
        let Replacement { file, source } = patch.replacement.as_ref()?;
        if let Some((_, latest)) = self.0.get_mut(file) {
            latest.clone_from(source);
            return None;
        }
        self.0.extract_if(format!("{file}/")..format!("{file}0"), |_, _| true).for_each(drop);
        self.0.insert(file.clone(), (patch.order, source.clone()));
        Some(file)
    }

    /// Whether a change that this patch made to this file went with the file's old contents.
    pub(super) fn supersede(&self, patch: &Patch, path: &str) -> bool {
        let mut outer = path.match_indices('/').map(|(end, _)| &path[..end]).chain([path]);
        !self.0.is_empty() && outer.any(|path| self.0.get(path).is_some_and(|(order, _)| *order > patch.order))
    }

    /// Each disc file with its source.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(file, (_, source))| (file.as_str(), source.as_str()))
    }

    /// For naming a new source in place of one that was lost.
    pub fn without_missing(&self, project: &Project) -> Self {
        Self(self.0.clone().into_iter().filter(|(_, (_, source))| project.source_path(source).is_ok()).collect())
    }

    pub fn apply(&self, project: &Project, disc: &mut Disc) -> Result<()> {
        for (file, source) in self.iter() {
            let found = project.source_path(source);
            let found = found.map_err(|error| error.then(format!("Restore it, or undo the replacement of {file}.")))?;
            let content = as_member(disc, file, Blob::of_file(&found)?)?;
            disc.replace(file, content);
        }
        Ok(())
    }
}

/// A member is packed by the build, so a source that is packed already must not be packed twice.
fn as_member(disc: &Disc, path: &str, source: Blob) -> Result<Blob> {
    if pack::looks_packed(&source)?
        && let Some(outermost) = disc.find(path)?.packings.first()
        && let Some((codec, unpacked)) = pack::recognise(&source)?
        && codec.name() == outermost.codec.name()
    {
        return Ok(unpacked.bytes.into());
    }
    Ok(source)
}
