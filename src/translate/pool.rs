//! Finds places in free space for the translations that do not fit their own.

use super::Space;
use super::line::Line;
use super::original::Original;
use crate::error::{Error, Result, excerpt};
use crate::memory::Position;
use crate::patch::Draft;
use crate::text::Encoding;
use rangemap::RangeSet;
use std::collections::HashSet;
use std::ops::Range;

const ALIGNMENT: usize = 4;
/// How far after a text free space for it is looked for.
const NEARBY: usize = 64 * 1024;
const SCAN_CHUNK: usize = 1 << 20;

/// The free space that the user gave.
#[derive(Clone, Copy)]
pub struct Pool<A> {
    pub start: A,
    pub size: Option<usize>,
    /// Whether to go on past what other lines hold. If not, the text is wanted at `start` itself.
    pub is_shared: bool,
    /// Whether it may hold anything, and not only zeros or FF.
    pub is_forced: bool,
}

impl<A: Position> Pool<A> {
    /// The first zero after some text looks free, but it ends that text.
    pub fn past_terminator<S: Space<Address = A>>(
        self,
        original: &mut Original<S>,
        encoding: &Encoding,
    ) -> Result<Self> {
        let terminator = encoding.terminator();
        let size = terminator.len();
        let Some(before) = self.start.before(size) else { return Ok(self) };
        let around = original.read_if_there(before, 2 * size)?;
        let follows_text = !around.starts_with(&terminator) && around.get(size..) == Some(&terminator);
        // A shorter translation pads its line up to the old terminator.
        let held = original.drafts.taken(&original.space.site(self.start)?, 1).next();
        let ends_a_line = held.is_some_and(|(range, draft)| !draft.is_moved && range.end == size);
        if !follows_text && !ends_a_line {
            return Ok(self);
        }
        Ok(Self { start: self.start.after(size), size: self.size.map(|room| room.saturating_sub(size)), ..self })
    }
}

pub struct Placer<'a, 'b, S: Space> {
    original: &'a mut Original<'b, S>,
    long: Vec<&'a Line<S::Address>>,
    /// The ranks of the drafts that are being replaced, whose places are free.
    replaced: HashSet<(usize, usize)>,
}

fn room_for<A>(line: &Line<A>) -> usize {
    line.stored.len().next_multiple_of(ALIGNMENT)
}

impl<'a, 'b, S: Space> Placer<'a, 'b, S> {
    pub fn new(original: &'a mut Original<'b, S>, lines: &'a [Line<S::Address>]) -> Self {
        let replaced = lines.iter().filter_map(|line| line.home.draft.as_ref()).map(Draft::rank).collect();
        Self { original, long: lines.iter().filter(|line| !line.fits()).collect(), replaced }
    }

    /// A place for each line that is too long, in their order.
    pub fn places(&mut self, pool: Option<Pool<S::Address>>) -> Result<Vec<S::Address>> {
        let Some(pool) = pool.filter(|_| !self.long.is_empty()) else { return self.earlier_places() };
        let needed: usize = self.long.iter().map(|line| room_for(line)).sum();
        let free = self.free_ranges(pool, needed)?;
        // Lines that have not changed stay where they are, unless only closing the gaps between them makes room.
        let places = self.allocate(free.clone(), true).or_else(|| self.allocate(free.clone(), false));
        places.ok_or_else(|| {
            let available: usize = free.iter().map(|range| range.end.since(range.start)).sum();
            let needed = needed + pool.start.align_up(ALIGNMENT as u64).since(pool.start);
            let start = pool.start;
            error!(
                TextOverflow,
                "{needed} bytes are needed, with each line on a multiple of 4, and {start} has {available} free"
            )
            .then("Give other free space: a long run of zeros that no other line has taken.")
        })
    }

    /// With no free space given, each line must fit where it was moved to before.
    fn earlier_places(&mut self) -> Result<Vec<S::Address>> {
        let mut places = Vec::new();
        let mut homeless = Vec::new();
        for line in &self.long {
            let placed = line.moved_draft().filter(|draft| !self.original.drafts.is_displaced(draft));
            let roomy = placed.filter(|draft| draft.text.new.len() >= line.stored.len());
            match roomy.and_then(|draft| self.original.address_of(&draft.text)) {
                Some(place) => places.push(place),
                None => homeless.push(*line),
            }
        }
        if homeless.is_empty() { Ok(places) } else { Err(self.overflow(&homeless)?) }
    }

    fn allocate(&self, mut free: RangeSet<S::Address>, keeps_places: bool) -> Option<Vec<S::Address>> {
        let mut places = vec![None; self.long.len()];
        for (line, place) in self.long.iter().zip(&mut places).filter(|_| keeps_places) {
            let unchanged = line.moved_draft().filter(|draft| *draft.text.new == line.stored);
            let Some(start) = unchanged.and_then(|draft| self.original.address_of(&draft.text)) else { continue };
            let range = start.span(room_for(line));
            if free.gaps(&range).next().is_none() {
                free.remove(range);
                *place = Some(start);
            }
        }
        let mut ranges = free.into_iter();
        let mut rest = ranges.next();
        for (line, place) in self.long.iter().zip(&mut places).filter(|(_, place)| place.is_none()) {
            while place.is_none() {
                let range = rest.as_mut()?;
                let start = range.start.align_up(ALIGNMENT as u64);
                if range.end.since(start) >= room_for(line) {
                    range.start = start.after(room_for(line));
                    *place = Some(start);
                } else {
                    rest = ranges.next();
                }
            }
        }
        places.into_iter().collect()
    }

    /// The pool reaches as far as its filler does. Without a size, no more of it is used than twice what is needed,
    /// which leaves room for lines to be revised without moving the others.
    fn free_ranges(&mut self, pool: Pool<S::Address>, needed: usize) -> Result<RangeSet<S::Address>> {
        let spare = if pool.is_forced { needed } else { 2 * needed };
        let mut size = pool.size.unwrap_or(spare + ALIGNMENT);
        let mut free = RangeSet::new();
        let mut filler = None;
        let mut next = 0;
        let site = self.original.space.site(pool.start)?;
        let drafts = self.original.drafts;
        let mut taken = drafts.taken(&site, u32::MAX as usize);
        while next < size {
            let held = taken.find(|(range, draft)| range.start >= size || !self.replaced.contains(&draft.rank()));
            let end = held.as_ref().map_or(size, |(range, _)| range.start.min(size));
            let run = self.filler_run(pool.start.after(next)..pool.start.after(end), &mut filler, pool.is_forced)?;
            let is_whole = run.end == pool.start.after(end);
            if !run.is_empty() {
                free.insert(run);
            }
            // What follows a line that stands in its own place is the game's, not the pool's.
            let Some((range, _)) = held.filter(|(_, draft)| is_whole && pool.is_shared && draft.is_moved) else {
                break;
            };
            if pool.size.is_none() && range.start < size {
                size += range.len() + ALIGNMENT - 1;
            }
            next = range.end;
        }
        Ok(free)
    }

    /// The start of `range` that holds nothing but one filler byte, which is 0 or FF.
    fn filler_run(
        &mut self,
        range: Range<S::Address>,
        filler: &mut Option<u8>,
        is_forced: bool,
    ) -> Result<Range<S::Address>> {
        let mut end = range.start;
        while end < range.end {
            let bytes = self.original.read_if_there(end, range.end.since(end).min(SCAN_CHUNK))?;
            let is_filler =
                |byte: &&u8| is_forced || matches!(**byte, 0 | 0xFF) && *filler.get_or_insert(**byte) == **byte;
            let size = bytes.iter().take_while(is_filler).count();
            end = end.after(size);
            if size < bytes.len() || bytes.is_empty() {
                break;
            }
        }
        Ok(range.start..end)
    }

    /// Says by how much each line is too long, and where room for them might be had.
    fn overflow(&mut self, lines: &[&Line<S::Address>]) -> Result<Error> {
        let excess = |line: &&Line<S::Address>| {
            format!("{} by {} bytes (budget {})", line.address(), line.size() - line.budget(), line.budget())
        };
        let listed = excerpt(&lines.iter().take(100).map(excess).collect::<Vec<_>>().join(", "), 2000);
        let error = error!(TextOverflow, "nothing was written; too long: {listed}");
        let Some(last) = lines.iter().map(|line| line.address().align_down(4)).max() else { return Ok(error) };
        let size: usize = lines.iter().map(|line| room_for(line)).sum();
        let mut after = self.original.read(last, NEARBY + size)?;
        let site = self.original.space.site(last)?;
        for (range, draft) in self.original.drafts.taken(&site, after.len()) {
            if !self.replaced.contains(&draft.rank()) {
                after.iter_mut().take(range.end).skip(range.start).for_each(|byte| *byte = 1);
            }
        }
        // The run's first word is left, since it may end the string before it.
        let run = memchr::memmem::find(&after, &vec![0; size + 7]).map(|at| at.next_multiple_of(4) + 4);
        Ok(match run {
            Some(offset) => error.then(format!(
                "Shorten it, or give free_space. The nearest zeros that would do are at {}; xrefs and \
                 trace_memory_access show whether the game uses them.",
                last.after(offset)
            )),
            None => error,
        })
    }
}
