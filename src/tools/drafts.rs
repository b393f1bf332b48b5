//! The earlier translations of a game's lines, which a new one replaces.

use crate::project::patches::{Change, Write};
use crate::psp::Span;
use std::collections::{BTreeMap, HashMap, HashSet};

pub struct Drafts {
    /// Every change that stands in the journal, oldest first, with its address today.
    changes: Vec<(u32, Change)>,
    by_line: HashMap<String, Vec<usize>>,
}

impl Drafts {
    pub fn new(changes: Vec<(u32, Change)>) -> Self {
        let mut by_line: HashMap<_, Vec<_>> = HashMap::new();
        for (index, (_, change)) in changes.iter().enumerate() {
            if let Some(line) = &change.line {
                by_line.entry(line.clone()).or_default().push(index);
            }
        }
        Self { changes, by_line }
    }

    fn of_line(&self, place: &str) -> impl DoubleEndedIterator<Item = &(u32, Change)> + Clone {
        self.by_line.get(place).into_iter().flatten().map(|index| &self.changes[*index])
    }

    /// The first translation that was written over this line, if the line holds one `now`.
    pub fn first_in_place(&self, place: &str, address: u32, now: &[u8]) -> Option<&Change> {
        let mut drafts = self.of_line(place).filter(|(at, _)| *at == address).map(|(_, change)| change);
        drafts.clone().any(|draft| now.starts_with(&draft.new)).then(|| drafts.next())?
    }

    /// Takes this line's moves back in `memory`, and notes each byte that must be written for that.
    pub fn take_back_moves(&self, place: &str, address: u32, memory: &mut Span, restored: &mut BTreeMap<u32, u8>) {
        let moves = self.of_line(place).filter(|(at, _)| *at != address);
        let mut originals = HashMap::new();
        for (at, byte) in moves.clone().flat_map(|(at, change)| (*at..).zip(&change.old)) {
            originals.entry(at).or_insert(*byte);
        }
        for (at, change) in moves.rev() {
            let original: Vec<u8> = (*at..).take(change.old.len()).map(|at| originals[&at]).collect();
            let Some(now) = memory.bytes_mut(*at, original.len()) else { continue };
            // After a reboot a reference is as it was, but the journal would still repoint it in a build.
            let is_reference = original.iter().any(|byte| *byte != original[0]);
            if *now == change.new || *now == original && is_reference {
                now.copy_from_slice(&original);
                restored.extend((*at..).zip(original));
            }
        }
    }

    /// Puts into `memory` what the journal holds for other lines than these, loaded now or not.
    pub fn add_others(&self, places: &HashSet<&str>, memory: &mut Span) {
        let others = self.changes.iter().filter(|(_, it)| it.line.as_deref().is_none_or(|line| !places.contains(line)));
        for (at, byte) in others.flat_map(|(at, change)| (*at..).zip(&change.new)) {
            if let Some([place]) = memory.bytes_mut(at, 1) {
                *place = *byte;
            }
        }
    }
}

/// `writes`, after writes of the restored bytes that they leave uncovered.
pub fn with_restored(mut restored: BTreeMap<u32, u8>, writes: Vec<Write>) -> Vec<Write> {
    for at in writes.iter().flat_map(|write| (write.address..).take(write.bytes.len())) {
        restored.remove(&at);
    }
    // Word by word, since a pointer is carried to the disc as one.
    let restored: Vec<_> = restored.into_iter().collect();
    let runs = restored.chunk_by(|a, b| a.0 + 1 == b.0 && b.0 % 4 != 0);
    let write = |run: &[(u32, u8)]| Write { address: run[0].0, bytes: run.iter().map(|it| it.1).collect(), line: None };
    runs.map(write).chain(writes).collect()
}
