//! Free space that the user has named.

use super::Space;
use super::original::Original;
use crate::error::Result;
use crate::memory::Position;
use crate::text::Encoding;
use rangemap::RangeSet;
use std::collections::HashSet;
use std::ops::Range;

pub const ALIGNMENT: usize = 4;
const SCAN_CHUNK: usize = 1 << 20;

/// It goes on past what other lines have taken of it.
#[derive(Clone, Copy)]
pub struct Pool<A> {
    pub start: A,
    pub size: Option<usize>,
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

    /// The pool reaches as far as its filler does. Without a size, no more of it is used than twice what is needed,
    /// which leaves room for lines to be revised without moving the others.
    /// The places of the `replaced` drafts are free.
    pub fn free_ranges<S: Space<Address = A>>(
        self,
        original: &mut Original<S>,
        replaced: &HashSet<(usize, usize)>,
        needed: usize,
    ) -> Result<RangeSet<A>> {
        let spare = if self.is_forced { needed } else { 2 * needed };
        let mut size = self.size.unwrap_or(spare + ALIGNMENT);
        let mut free = RangeSet::new();
        let mut filler = None;
        let mut next = 0;
        let site = original.space.site(self.start)?;
        let drafts = original.drafts;
        let mut taken = drafts.taken(&site, u32::MAX as usize);
        while next < size {
            let held = taken.find(|(range, draft)| range.start >= size || !replaced.contains(&draft.rank()));
            let end = held.as_ref().map_or(size, |(range, _)| range.start.min(size));
            let run = self.filler_run(original, self.start.after(next)..self.start.after(end), &mut filler)?;
            let is_whole = run.end == self.start.after(end);
            if !run.is_empty() {
                free.insert(run);
            }
            // What follows a line that stands in its own place is the game's, not the pool's.
            let Some((range, _)) = held.filter(|(_, draft)| is_whole && draft.is_moved) else {
                break;
            };
            if self.size.is_none() && range.start < size {
                size += range.len() + ALIGNMENT - 1;
            }
            next = range.end;
        }
        Ok(free)
    }

    /// The start of `range` that holds nothing but one filler byte, which is 0 or FF.
    fn filler_run<S: Space<Address = A>>(
        self,
        original: &mut Original<S>,
        range: Range<A>,
        filler: &mut Option<u8>,
    ) -> Result<Range<A>> {
        let mut end = range.start;
        while end < range.end {
            let bytes = original.read_if_there(end, range.end.since(end).min(SCAN_CHUNK))?;
            let is_filler =
                |byte: &&u8| self.is_forced || matches!(**byte, 0 | 0xFF) && *filler.get_or_insert(**byte) == **byte;
            let size = bytes.iter().take_while(is_filler).count();
            end = end.after(size);
            if size < bytes.len() || bytes.is_empty() {
                break;
            }
        }
        Ok(range.start..end)
    }
}
