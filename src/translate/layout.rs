//! Decides where each translation goes.
//!
//! It tries the ways that disturb least first: the free space that was just named; then also the places that lines
//! had before and the slots that moved lines leave; then the whole block anew; then the room past the end.

use super::line::Line;
use super::pool::{ALIGNMENT, Pool};
use super::sharing::{self, Shared};
use super::writer::Writer;
use super::{Space, fit};
use crate::call::Call;
use crate::error::{Error, Result, excerpt};
use crate::memory::Position;
use crate::patch::Draft;
use rangemap::{RangeMap, RangeSet};
use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

const MOST_GROWTH: usize = 64 << 20;

/// Where lines may go besides their own places.
pub struct Room<A> {
    pub given: Option<Pool<A>>,
    pub remembered: Vec<Pool<A>>,
    pub reuses_slots: bool,
}

/// For each line, where it is moved to, or `None` if it stays.
pub type Places<A> = Vec<Option<A>>;

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Gently,
    WholeBlock,
    Growing,
}

pub struct Layout<'a, 'b, S: Space> {
    call: &'a Call,
    writer: &'a mut Writer<'b, S>,
    lines: &'a [Line<S::Address>],
    room: Room<S::Address>,
    /// Of these lines and of the sheet's others.
    starts: BTreeSet<S::Address>,
    /// The ranks of the drafts that are being replaced, whose places are free.
    replaced: HashSet<(usize, usize)>,
    shared: Vec<Shared<S::Address>>,
    must_move: Vec<bool>,
    /// Where each line was moved to before.
    earlier: Vec<Option<Range<S::Address>>>,
}

impl<'a, 'b, S: Space> Layout<'a, 'b, S> {
    /// `kept` are the starts of the sheet's strings that stay as they are.
    pub fn new(
        call: &'a Call,
        writer: &'a mut Writer<'b, S>,
        lines: &'a [Line<S::Address>],
        kept: BTreeSet<S::Address>,
        room: Room<S::Address>,
    ) -> Result<Self> {
        let original = &mut writer.original;
        let own: BTreeSet<_> = lines.iter().map(Line::address).collect();
        let starts = &kept | &own;
        let shared = sharing::find(original, &Vec::from_iter(lines), &starts, writer.encoding)?;
        // A moved line leaves its old text behind, so it harms no other.
        let sharers: HashSet<_> =
            shared.iter().map(|it| if own.contains(&it.head) { it.head } else { it.tail }).collect();
        let replaced: HashSet<_> = lines.iter().filter_map(|line| line.home.draft.as_ref()).map(Draft::rank).collect();
        let (mut must_move, mut earlier) = (Vec::new(), Vec::new());
        for line in lines {
            let mut takers = original.drafts.taken(&original.space.site(line.address())?, line.original.len());
            let is_taken = takers.any(|(_, draft)| draft.id != line.home.id && !replaced.contains(&draft.rank()));
            must_move.push(!line.fits() || is_taken || sharers.contains(&line.address()));
            let placed = line.moved_draft().filter(|draft| !original.drafts.is_displaced(draft));
            earlier.push(placed.and_then(|draft| Some(original.address_of(&draft.text)?.span(draft.text.new.len()))));
        }
        Ok(Self { call, writer, lines, room, starts, replaced, shared, must_move, earlier })
    }

    pub fn places(mut self) -> Result<Places<S::Address>> {
        if !self.must_move.contains(&true) {
            return Ok(vec![None; self.lines.len()]);
        }
        let in_given = self.room.given.map(|pool| self.in_given_pool(pool)).transpose()?;
        if let Some(Ok(places)) = &in_given
            && self.are_reachable(places)?
        {
            return Ok(places.clone());
        }
        let room_start = self.writer.original.space.room_start();
        let has_grown = room_start.is_some_and(|start| self.earlier.iter().flatten().any(|place| place.start >= start));
        let ways = [
            (Way::Gently, !has_grown),
            (Way::WholeBlock, !has_grown && self.room.reuses_slots),
            (Way::Growing, room_start.is_some()),
        ];
        for (way, _) in ways.into_iter().filter(|(_, is_open)| *is_open) {
            if let Some(places) = self.attempt(way)? {
                if let Some(Err(error)) = &in_given {
                    self.call.notice(format!("`free_space` could not take all the lines that move: {}.", error.cause));
                }
                return Ok(places);
            }
        }
        // The writer says why a place in the given space is out of reach.
        in_given.unwrap_or_else(|| Err(self.overflow()))
    }

    fn moving(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.lines.len()).filter(|index| self.must_move[*index])
    }

    fn padded_size(&self, index: usize) -> usize {
        self.lines[index].stored.len().next_multiple_of(ALIGNMENT)
    }

    fn in_given_pool(&mut self, pool: Pool<S::Address>) -> Result<Result<Places<S::Address>>> {
        let needed: usize = self.moving().map(|index| self.padded_size(index)).sum();
        let whole = pool.free_ranges(&mut self.writer.original, &self.replaced, needed)?;
        // Lines that have not changed stay where they are, unless only closing the gaps between them makes room.
        for keeps_places in [true, false] {
            let mut free = whole.clone();
            let mut places = vec![None; self.lines.len()];
            for index in self.moving().filter(|_| keeps_places) {
                let is_unchanged =
                    self.lines[index].moved_draft().is_some_and(|it| *it.text.new == self.lines[index].stored);
                let place = self.earlier[index].as_ref().map(|it| it.start.span(self.padded_size(index)));
                if let Some(place) = place.filter(|place| is_unchanged && free.gaps(place).next().is_none()) {
                    places[index] = Some(place.start);
                    free.remove(place);
                }
            }
            let needy: Vec<_> = self.moving().filter(|index| places[*index].is_none()).collect();
            let sizes: Vec<_> = needy.iter().map(|index| self.padded_size(*index)).collect();
            if let Some(found) = fit::in_order(&free, &sizes, ALIGNMENT as u64) {
                needy.into_iter().zip(found).for_each(|(index, place)| places[index] = Some(place));
                return Ok(Ok(places));
            }
        }
        let available: usize = whole.iter().map(|range| range.end.since(range.start)).sum();
        let (start, needed) = (pool.start, needed + pool.start.align_up(ALIGNMENT as u64).since(pool.start));
        let why =
            format!("{needed} bytes are needed, with each line on a multiple of 4, and {start} has {available} free");
        if !pool.is_forced && pool.size.is_some_and(|size| size >= needed) {
            let error = error!(TextOverflow, "{why}, since only zeros or FF count as free");
            return Ok(Err(error.then("If the game never uses what is there, give force.")));
        }
        Ok(Err(error!(TextOverflow, "{why}")))
    }

    fn are_reachable(&mut self, places: &Places<S::Address>) -> Result<bool> {
        for (line, place) in self.lines.iter().zip(places).filter_map(|(line, place)| Some((line, (*place)?))) {
            self.call.check()?;
            let ties = self.writer.ties(line);
            if !self.writer.reaches(&ties, place) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn attempt(&mut self, way: Way) -> Result<Option<Places<S::Address>>> {
        let lines = self.lines;
        let earlier = self.earlier.iter().enumerate().filter_map(|(index, place)| Some((place.clone()?, index)));
        let earlier: RangeMap<_, _> = earlier.collect();
        let is_covered = |index: usize| earlier.overlapping(lines[index].slot()).any(|(_, other)| *other != index);
        let mut moves: Vec<_> = (0..lines.len()).map(|index| self.must_move[index] || is_covered(index)).collect();
        let mut places: Places<_> = vec![None; lines.len()];
        for index in (0..lines.len()).filter(|index| moves[*index] && way != Way::WholeBlock) {
            let is_roomy = |place: &&Range<S::Address>| place.end.since(place.start) >= lines[index].stored.len();
            places[index] = self.earlier[index].as_ref().filter(is_roomy).map(|place| place.start);
        }
        if way != Way::WholeBlock && moves.iter().zip(&places).all(|(moves, place)| *moves == place.is_some()) {
            return Ok(Some(places));
        }

        let mut free = self.named_space(way)?;
        free.extend(earlier.iter().map(|(place, _)| place.clone()));
        lines.iter().for_each(|line| free.remove(line.slot()));
        for (index, slot) in self.slots_left(|index| way == Way::WholeBlock || moves[index])? {
            moves[index] = true;
            free.insert(slot);
        }
        self.remove_taken(&mut free)?;
        // No line may lie partly in the file and partly past its end.
        if let Some(last) = self.writer.original.space.room_start().and_then(|start| start.before(1)) {
            free.remove(last.span(1));
        }
        for (line, place) in lines.iter().zip(&places) {
            place.inspect(|place| free.remove(place.span(line.stored.len())));
        }
        let mut needy: Vec<_> = (0..lines.len()).filter(|index| moves[*index] && places[*index].is_none()).collect();
        needy.sort_by_key(|index| lines[*index].address());
        let align = self.alignment();
        for index in needy.clone() {
            self.call.check()?;
            let (ties, size) = (self.writer.ties(&lines[index]), lines[index].stored.len());
            if !ties.is_empty() {
                let starts = free.iter().map(|range| (range.start.align_up(align), range.end));
                let mut roomy = starts.filter(|(start, end)| end.since(*start) >= size).map(|(start, _)| start);
                let Some(place) = roomy.find(|start| self.writer.reaches(&ties, *start)) else { return Ok(None) };
                places[index] = Some(place);
                free.remove(place.span(size));
            }
        }
        needy.retain(|index| places[*index].is_none());
        let sizes: Vec<_> = needy.iter().map(|index| lines[*index].stored.len()).collect();
        // With endless room, going in order would leave the slots unused.
        let in_order = (way != Way::Growing || !self.room.reuses_slots).then(|| fit::in_order(&free, &sizes, align));
        let Some(found) = in_order.flatten().or_else(|| fit::tightly(&free, &sizes, align)) else { return Ok(None) };
        for (index, place) in needy.into_iter().zip(found) {
            let is_home = place == lines[index].address() && !self.must_move[index];
            places[index] = (!is_home).then_some(place);
        }
        // A line in its own place is padded to its old length, which would overwrite a line that follows sooner.
        let moved: BTreeSet<_> = places.iter().flatten().copied().collect();
        for (line, place) in lines.iter().zip(&mut places).filter(|(line, _)| moved.range(line.slot()).next().is_some())
        {
            place.get_or_insert(line.address());
        }
        Ok(Some(places))
    }

    fn named_space(&mut self, way: Way) -> Result<RangeSet<S::Address>> {
        let is_out = |index: &usize| self.must_move[*index] || self.earlier[*index].is_some();
        let needed = (0..self.lines.len()).filter(is_out).map(|index| self.padded_size(index)).sum();
        let original = &mut self.writer.original;
        let mut free = RangeSet::new();
        for pool in self.room.given.iter().chain(&self.room.remembered) {
            free.extend(pool.free_ranges(original, &self.replaced, needed)?);
        }
        free.extend(original.space.room_start().filter(|_| way == Way::Growing).map(|start| start.span(MOST_GROWTH)));
        Ok(free)
    }

    /// The slots of those of the chosen lines that nothing would read once they have moved.
    fn slots_left(&mut self, is_chosen: impl Fn(usize) -> bool) -> Result<Vec<(usize, Range<S::Address>)>> {
        if !self.room.reuses_slots {
            return Ok(Vec::new());
        }
        let targets: BTreeSet<_> = self.writer.matches.others.iter().map(|reference| reference.to).collect();
        let referred =
            sharing::find(&mut self.writer.original, &Vec::from_iter(self.lines), &targets, self.writer.encoding)?;
        let pinned: HashSet<_> = self.shared.iter().chain(&referred).flat_map(|it| [it.head, it.tail]).collect();
        let mut slots = Vec::new();
        for (index, line) in self.lines.iter().enumerate().filter(|(index, _)| is_chosen(*index)) {
            self.call.check()?;
            let mut slot = line.slot();
            // Zeros are padding only where they end at the next line, on the next multiple of 4.
            let next = slot.end.align_up(ALIGNMENT as u64);
            if self.starts.range(slot.end..).next() == Some(&next) && next > slot.end {
                let padding = self.writer.original.read(slot.end, next.since(slot.end))?;
                slot.end = if padding.iter().all(|byte| *byte == 0) { next } else { slot.end };
            }
            let is_targeted = [&targets, &self.writer.matches.inner_targets]
                .iter()
                .any(|all| all.range(slot.clone()).next().is_some());
            let is_read_otherwise = pinned.contains(&line.address()) || is_targeted;
            if !is_read_otherwise && self.writer.are_all_pointers_known(line)? {
                slots.push((index, slot));
            }
        }
        Ok(slots)
    }

    /// Takes out what other lines hold.
    fn remove_taken(&mut self, free: &mut RangeSet<S::Address>) -> Result<()> {
        let original = &mut self.writer.original;
        for range in free.clone() {
            let taken = original.drafts.taken(&original.space.site(range.start)?, range.end.since(range.start));
            for (held, _) in taken.filter(|(_, draft)| !self.replaced.contains(&draft.rank())) {
                free.remove(range.start.after(held.start)..range.start.after(held.end));
            }
        }
        Ok(())
    }

    /// What the game's own lines have in common.
    fn alignment(&self) -> u64 {
        let own = || self.lines.iter().map(Line::address);
        let block = own().min().zip(own().max()).into_iter().flat_map(|(first, last)| self.starts.range(first..=last));
        let of_block = block.fold(ALIGNMENT as u64, |all, start| all | start.number());
        if self.room.reuses_slots { 1 << of_block.trailing_zeros() } else { ALIGNMENT as u64 }
    }

    fn overflow(&self) -> Error {
        let has_place = |index: &usize| {
            self.earlier[*index].as_ref().is_some_and(|it| it.end.since(it.start) >= self.lines[*index].stored.len())
        };
        let homeless = self.moving().filter(|index| !has_place(index)).map(|index| &self.lines[index]);
        let (long, others): (Vec<_>, Vec<_>) = homeless.partition(|line| !line.fits());
        let is_sharer = |it: &&Shared<_>| others.iter().any(|line| [it.head, it.tail].contains(&line.address()));
        if let Some(Shared { head, tail }) = self.shared.iter().find(is_sharer) {
            return error!(TextOverflow, "the strings at {head} and {tail} share bytes, so one of them must move");
        }
        if let (Some(line), true) = (others.first(), long.is_empty()) {
            return error!(TextOverflow, "another translation lies in the place of the line at {}", line.address());
        }
        let excess = |line: &&Line<S::Address>| {
            format!("{} by {} bytes (budget {})", line.address(), line.size() - line.budget(), line.budget())
        };
        let listed = excerpt(&long.iter().take(100).map(excess).collect::<Vec<_>>().join(", "), 2000);
        let mut error = error!(TextOverflow, "nothing was written; too long: {listed}");
        for line in long {
            error.culprits.push((line.address().to_string(), format!("{} bytes of {}", line.size(), line.budget())));
        }
        error
    }
}
