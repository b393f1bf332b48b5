//! Reads the entries of version 1, in which a patch's id was its line number and an undo named that number.
//!
//! The conversion depends on nothing but the lines, so two clones that migrate the same journal get the same keys.

use super::entry::{Action, Entry};
use crate::bytes::digest;
use crate::memory::{FileOffset, RamAddress};
use crate::patch::{Change, HexBytes, Line, LineId, Patch, Site, Source};
use crate::project::symbols::Anchor;
use serde::Deserialize;

#[derive(Deserialize)]
struct OldEntry {
    patch: Option<OldPatch>,
    undo: Option<usize>,
    redo: Option<usize>,
}

#[derive(Deserialize)]
struct OldPatch {
    note: String,
    changes: Vec<OldChange>,
}

#[derive(Deserialize)]
struct OldChange {
    place: Option<Anchor>,
    address: RamAddress,
    old: HexBytes,
    new: HexBytes,
    source: Option<OldSource>,
    role: Option<Role>,
}

#[derive(Deserialize)]
struct OldSource {
    file: String,
    offset: FileOffset,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Role {
    Line { id: OldLineId, is_text: bool, original: HexBytes },
    TakingBack,
}

#[derive(Deserialize)]
struct OldLineId {
    place: Anchor,
    on_disc: Option<Source>,
}

#[derive(Default)]
pub struct Migration {
    /// Of each old entry so far.
    keys: Vec<String>,
    is_merged: bool,
}

impl Migration {
    /// From here on, line numbers are not what they were when the entries were written.
    pub fn note_merge(&mut self) {
        self.is_merged = true;
    }

    pub fn convert(&mut self, text: &[u8]) -> Result<Entry<Patch>, String> {
        let action = match serde_json::from_slice(text).map_err(|error| error.to_string())? {
            OldEntry { patch: Some(patch), .. } => Action::Patch(convert_patch(patch)?),
            OldEntry { undo: Some(line), .. } => Action::Undo(self.key_of_line(line)?),
            OldEntry { redo: Some(line), .. } => Action::Redo(self.key_of_line(line)?),
            _ => return Err("it is no patch, undo or redo".into()),
        };
        let number = self.keys.len() as u32 + 1;
        let key = format!("{number}-{}", &digest(text)[..12]);
        self.keys.push(key.clone());
        // So small a time puts old entries before all new ones, in their old order.
        Ok(Entry::new(key, number, number.into(), action))
    }

    fn key_of_line(&self, line: usize) -> Result<String, String> {
        if self.is_merged {
            return Err(format!(
                "it names the patch on line {line}, but a merge has moved the lines. Abort the merge, let each side \
                 write one patch with this release, which converts its journal, and merge again"
            ));
        }
        Ok(self.keys.get(line.wrapping_sub(1)).cloned().unwrap_or_default())
    }
}

fn convert_patch(old: OldPatch) -> Result<Patch, String> {
    let mut patch = Patch { note: old.note, ..Patch::default() };
    for OldChange { place, address, old, new, source, role } in old.changes {
        let source = source.map(|OldSource { file, offset }| Source { file, offset });
        let site = match (place, source) {
            (Some(place), source) => Site::Ram { place, address, source },
            (None, Some(source)) => Site::File(source),
            (None, None) => return Err("a change has neither a place nor a source".into()),
        };
        let change = Change::new(site, old.0, new.0);
        match role {
            None => patch.writes.push(change),
            Some(Role::TakingBack) => patch.taken_back.push(change),
            Some(Role::Line { id, is_text: true, original }) => {
                let id = LineId { place: change.site.anchor().map(|_| id.place), source: id.on_disc };
                let is_moved = id != LineId::at(&change.site);
                let text = change.with_original(original.0);
                patch.lines.push(Line { id, is_moved, ..Line::in_place(text) });
            }
            // A line's pointers were written right after its text.
            Some(Role::Line { original, .. }) => {
                let line = patch.lines.last_mut().ok_or("a pointer comes before any text")?;
                line.references.push(change.with_original(original.0));
            }
        }
    }
    Ok(patch)
}
