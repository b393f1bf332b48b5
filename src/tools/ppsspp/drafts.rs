//! The latest translation of each line, which a new one replaces.

use crate::project::patches::{Change, LineId, Role, Source, Write};
use crate::psp::Span;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

/// One change of a line's latest translation.
pub struct Part {
    /// Today.
    pub address: u32,
    pub original: Vec<u8>,
    pub new: Vec<u8>,
    is_text: bool,
    loaded_from: Option<(String, u32)>,
}

impl Part {
    pub fn range(&self) -> Range<u32> {
        self.address..self.address.saturating_add(self.new.len() as u32)
    }
}

#[derive(Default)]
pub struct Drafts(HashMap<LineId, Vec<Part>>);

impl Drafts {
    /// Takes in a patch's changes, each with its address today. Patches must come oldest first.
    pub fn add(&mut self, changes: impl Iterator<Item = (u32, Change)>) {
        let mut lines: HashMap<_, Vec<_>> = HashMap::new();
        for (address, change) in changes {
            let loaded_from = change.loaded_from();
            if let Some(Role::Line { id, is_text, original }) = change.role {
                lines.entry(id).or_default().push(Part { address, original, new: change.new, is_text, loaded_from });
            }
        }
        self.0.extend(lines);
    }

    /// Where the line's translation was put: in its own place, or in free space.
    pub fn text(&self, line: &LineId) -> Option<&Part> {
        self.0.get(line)?.iter().find(|part| part.is_text)
    }

    /// The line whose translation was put here and is what memory holds `now`.
    pub fn line_at(&self, address: u32, now: &[u8]) -> Option<&LineId> {
        let is_here = |part: &Part| part.is_text && part.address == address && now.starts_with(&part.new);
        self.0.iter().find(|(_, parts)| parts.iter().any(is_here)).map(|(line, _)| line)
    }

    /// Notes the bytes that must be written to take the line's translation back, and writes them to `memory`.
    pub fn take_back(&self, line: &LineId, memory: &mut Span, restored: &mut BTreeMap<u32, u8>) {
        for part in self.0.get(line).into_iter().flatten() {
            // After a reboot it is not in memory, but applying the journal would bring it back.
            let now = memory.bytes_mut(part.address, part.new.len());
            if let Some(now) = now.filter(|now| **now == part.new || **now == part.original) {
                now.copy_from_slice(&part.original);
                restored.extend((part.address..).zip(part.original.iter().copied()));
            }
        }
    }

    /// What other lines than these take up, applied or not, of the memory that `source` was read into at `address`.
    pub fn taken(&self, except: &HashSet<&LineId>, address: u32, source: Option<&Source>) -> Vec<Range<u32>> {
        let loaded_from = source.map(|source| source.loaded_at(address));
        let parts = self.0.iter().filter(|(line, _)| !except.contains(line)).flat_map(|(_, parts)| parts);
        parts.filter(|part| part.loaded_from == loaded_from).map(Part::range).collect()
    }
}

/// `writes`, after writes of the restored bytes that they leave uncovered.
pub fn with_restored(mut restored: BTreeMap<u32, u8>, writes: Vec<Write>) -> Vec<Write> {
    for at in writes.iter().flat_map(|write| (write.address..).take(write.bytes.len())) {
        restored.remove(&at);
    }
    let restored: Vec<_> = restored.into_iter().collect();
    let write = |run: &[(u32, u8)]| Write {
        address: run[0].0,
        bytes: run.iter().map(|(_, byte)| *byte).collect(),
        role: Some(Role::TakingBack),
    };
    restored.chunk_by(|a, b| a.0 + 1 == b.0).map(write).chain(writes).collect()
}
