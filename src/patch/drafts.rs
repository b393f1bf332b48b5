//! An index of the journal's translations: those of each line, and the bytes that the standing ones take up.

use super::change::Medium;
use super::{Line, LineId, Patch, Site};
use rangemap::RangeMap;
use std::collections::HashMap;
use std::ops::{Deref, Range};
use std::sync::Arc;

/// A line of a patch.
#[derive(Clone)]
pub struct Draft {
    pub patch: Arc<Patch>,
    index: usize,
}

impl Draft {
    pub(super) fn all_of(patch: &Arc<Patch>) -> impl DoubleEndedIterator<Item = Self> {
        (0..patch.lines.len()).map(|index| Self { patch: patch.clone(), index })
    }

    /// Later drafts have higher ranks.
    pub fn rank(&self) -> (usize, usize) {
        (self.patch.order, self.index)
    }
}

impl Deref for Draft {
    type Target = Line;

    fn deref(&self) -> &Line {
        &self.patch.lines[self.index]
    }
}

impl PartialEq for Draft {
    fn eq(&self, other: &Self) -> bool {
        self.rank() == other.rank()
    }
}

impl Eq for Draft {}

#[derive(Default)]
struct History {
    /// Oldest first, undone ones too: a running game may still hold any of them.
    all: Vec<Draft>,
    /// The latest that is not undone, for each text that the game has had at this place.
    standing: Vec<Draft>,
}

#[derive(Default)]
pub struct Drafts {
    lines: HashMap<LineId, History>,
    taken: HashMap<Medium, RangeMap<u64, Draft>>,
    /// A draft that replaced another which its writer had not seen, and that other.
    clashes: Vec<(Draft, Draft)>,
}

impl Drafts {
    /// Patches must come oldest first.
    pub(super) fn add(&mut self, patch: &Arc<Patch>, is_undone: bool) {
        for draft in Draft::all_of(patch) {
            let history = self.lines.entry(draft.id.clone()).or_default();
            history.all.push(draft.clone());
            if is_undone {
                continue;
            }
            let replaced: Vec<_> = history.standing.extract_if(.., |old| old.translates_same_text(&draft)).collect();
            history.standing.push(draft.clone());
            for old in replaced {
                self.release(&old);
                let was_unseen =
                    patch.replaces.as_ref().is_some_and(|seen| seen.binary_search(&old.patch.key).is_err());
                if was_unseen && old.text.new != draft.text.new {
                    self.clashes.push((draft.clone(), old));
                }
            }
            for change in draft.changes() {
                let (medium, range) = extent(&change.site, change.new.len());
                self.taken.entry(medium).or_default().insert(range, draft.clone());
            }
        }
    }

    fn release(&mut self, draft: &Draft) {
        for change in draft.changes() {
            let (medium, range) = extent(&change.site, change.new.len());
            let Some(taken) = self.taken.get_mut(&medium) else { continue };
            let owned = taken.overlapping(&range).filter(|(_, owner)| *owner == draft);
            for range in owned.map(|(range, _)| range.clone()).collect::<Vec<_>>() {
                taken.remove(range);
            }
        }
    }

    pub fn standing(&self, id: &LineId) -> &[Draft] {
        self.lines.get(id).map_or(&[], |history| &history.standing)
    }

    /// Newest first.
    pub fn history(&self, id: &LineId) -> impl Iterator<Item = &Draft> + use<'_> {
        self.lines.get(id).into_iter().flat_map(|history| history.all.iter().rev())
    }

    /// What standing translations take up of the `size` bytes at a site, in order, counted from that site.
    pub fn taken(&self, site: &Site, size: usize) -> impl Iterator<Item = (Range<usize>, &Draft)> + use<'_> {
        let (medium, wanted) = extent(site, size);
        let start = wanted.start;
        let overlapping = self.taken.get(&medium).into_iter().flat_map(move |taken| taken.overlapping(wanted.clone()));
        overlapping.map(move |(range, draft)| {
            (range.start.saturating_sub(start) as usize..(range.end - start) as usize, draft)
        })
    }

    /// Lines that two people translated differently, and that nobody has revised since: the draft that stands, and
    /// the one that it replaced.
    pub fn clashes(&self) -> impl Iterator<Item = &(Draft, Draft)> {
        self.clashes.iter().filter(|(later, _)| self.standing(&later.id).contains(later))
    }
}

/// Never empty, which a `RangeMap` would refuse.
fn extent(site: &Site, size: usize) -> (Medium, Range<u64>) {
    let (medium, offset) = site.medium();
    let start = offset.min(u64::MAX - 1);
    (medium, start..start.saturating_add(size.max(1) as u64))
}
