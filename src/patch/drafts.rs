//! An index of the journal's translations: those of each line, and the bytes that the standing ones take up.

use super::change::Medium;
use super::{Change, Line, LineId, Patch, Replacements, Site, is_within};
use rangemap::RangeMap;
use std::collections::{BTreeMap, HashMap};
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
    /// The latest that was moved and is not undone.
    last_moved: Option<Draft>,
    /// Other translations, which the writer of the standing one had not seen.
    unseen: Vec<Draft>,
}

impl History {
    /// Makes `draft` stand, and returns those that stood in its place.
    fn replace_with(&mut self, draft: &Draft) -> Vec<Draft> {
        let replaced: Vec<_> = self.standing.extract_if(.., |old| old.translates_same_text(draft)).collect();
        self.standing.push(draft.clone());
        if draft.is_moved {
            self.last_moved = Some(draft.clone());
        }
        let earlier = std::mem::take(&mut self.unseen).into_iter().chain(replaced.iter().cloned());
        self.unseen = earlier.filter(|old| old.text.new != draft.text.new && !self.was_seen_by_latest(old)).collect();
        replaced
    }

    /// The latest draft's writer may also know `old` through drafts between the two that are now undone.
    fn was_seen_by_latest(&self, old: &Draft) -> bool {
        let mut seen: Vec<&[String]> = Vec::new();
        let knows = |seen: &[&[String]], it: &Draft| seen.iter().any(|keys| keys.binary_search(&it.patch.key).is_ok());
        for later in self.all.iter().rev().take_while(|later| later.rank() > old.rank()) {
            if seen.is_empty() || knows(&seen, later) {
                // Version 1 did not record what its writers knew.
                let Some(keys) = &later.patch.replaces else { return true };
                seen.push(keys);
            }
            if knows(&seen, old) {
                return true;
            }
        }
        false
    }
}

#[derive(Default)]
pub struct Drafts {
    lines: HashMap<LineId, History>,
    taken: HashMap<Medium, RangeMap<u64, Draft>>,
    /// Standing drafts that were moved to bytes which an earlier one has, as a merge or an undo can bring about. A
    /// build leaves them out, so they take up nothing.
    displaced: BTreeMap<(usize, usize), Draft>,
    /// The standing patches that write other bytes to each disc file, oldest first.
    writers: HashMap<String, Vec<Arc<Patch>>>,
    pub replacements: Replacements,
}

impl Drafts {
    /// Patches must come oldest first.
    pub(super) fn add(&mut self, patch: &Arc<Patch>, is_undone: bool) {
        if !is_undone {
            self.add_file_changes(patch);
        }
        let mut replaced = Vec::new();
        for draft in Draft::all_of(patch) {
            let history = self.lines.entry(draft.id.clone()).or_default();
            history.all.push(draft.clone());
            if !is_undone {
                replaced.extend(history.replace_with(&draft));
            }
        }
        for old in &replaced {
            self.displaced.remove(&old.rank());
            self.release(old);
        }
        if !replaced.is_empty() {
            std::mem::take(&mut self.displaced).into_values().for_each(|draft| self.claim(draft));
        }
        Draft::all_of(patch).filter(|_| !is_undone).for_each(|draft| self.claim(draft));
    }

    fn add_file_changes(&mut self, patch: &Arc<Patch>) {
        if let Some(replaced) = self.replacements.add(patch) {
            self.writers.retain(|path, _| !is_within(path, replaced));
            let media = self.taken.extract_if(|medium, _| medium.file().is_some_and(|path| is_within(path, replaced)));
            for (_, draft) in media.flat_map(|(_, taken)| taken) {
                self.lines.entry(draft.id.clone()).or_default().standing.retain(|standing| *standing != draft);
            }
        }
        for change in &patch.writes {
            if let Site::File(source) = &change.site {
                self.writers.entry(source.file.clone()).or_default().push(patch.clone());
            }
        }
    }

    /// What was written to a disc file other than translations, each with its patch's order.
    pub fn writes_to<'a>(&'a self, path: &'a str) -> impl Iterator<Item = (usize, &'a Change)> {
        let writes = self
            .writers
            .get(path)
            .into_iter()
            .flatten()
            .flat_map(|it| it.writes.iter().map(|change| (it.order, change)));
        writes.filter(move |(_, change)| matches!(&change.site, Site::File(source) if source.file == path))
    }

    /// Where the last of what standing translations take up ends, counted from a site.
    pub fn end_of_taken(&self, site: &Site) -> u64 {
        let (medium, start) = site.medium();
        self.taken
            .get(&medium)
            .and_then(RangeMap::last_range_value)
            .map_or(0, |(range, _)| range.end.saturating_sub(start))
    }

    fn claim(&mut self, draft: Draft) {
        if draft.is_moved && self.taken(&draft.text.site, draft.text.new.len()).next().is_some() {
            self.displaced.insert(draft.rank(), draft);
            return;
        }
        for change in draft.parts() {
            let (medium, range) = extent(&change.site, change.old.len());
            self.taken.entry(medium).or_default().insert(range, draft.clone());
        }
    }

    fn release(&mut self, draft: &Draft) {
        for change in draft.parts() {
            let (medium, range) = extent(&change.site, change.old.len());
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

    pub fn last_moved(&self, id: &LineId) -> Option<&Draft> {
        self.lines.get(id)?.last_moved.as_ref()
    }

    /// A later line that has moved into the place which one of this patch would go back to.
    pub(super) fn in_slot_freed_by(&self, patch: &Patch) -> Option<&Draft> {
        let stands = |line: &&Line| self.standing(&line.id).iter().any(|it| it.patch.order == patch.order);
        patch.lines.iter().filter(stands).find_map(|line| {
            let in_file = line.id.source.as_ref().map(|source| source.offset.0);
            let start = line.id.place.as_ref().map(|place| place.offset.0.into()).or(in_file)?;
            let slot = start..start.saturating_add(line.original_text()?.len().max(1) as u64);
            let mut takers = self.taken.get(&line.text.site.medium().0)?.overlapping(slot).map(|(_, draft)| draft);
            takers.find(|draft| draft.is_moved && draft.patch.order > patch.order && draft.id != line.id)
        })
    }

    pub fn displaced_count(&self) -> usize {
        self.displaced.len()
    }

    pub fn is_displaced(&self, draft: &Draft) -> bool {
        self.displaced.contains_key(&draft.rank())
    }

    /// The drafts that whoever writes this line now overrules knowingly.
    pub(super) fn overruled(&self, id: &LineId) -> impl Iterator<Item = &Draft> + use<'_> {
        self.lines.get(id).into_iter().flat_map(|history| history.standing.iter().chain(&history.unseen))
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

    /// Lines that two people translated differently, and that nobody who had both has revised: the draft that
    /// stands, and one that its writer had not seen. Oldest first.
    pub fn clashes(&self) -> Vec<(&Draft, &Draft)> {
        let mut clashes: Vec<_> =
            self.lines.values().filter_map(|it| it.standing.last().zip(it.unseen.last())).collect();
        clashes.sort_by_key(|(standing, _)| standing.rank());
        clashes
    }
}

/// Never empty, which a `RangeMap` would refuse.
fn extent(site: &Site, size: usize) -> (Medium, Range<u64>) {
    let (medium, offset) = site.medium();
    let start = offset.min(u64::MAX - 1);
    (medium, start..start.saturating_add(size.max(1) as u64))
}
