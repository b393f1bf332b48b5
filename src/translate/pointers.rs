//! Tells the pointers to a line from words that only happen to have its address.
//!
//! A reference is known if it is in the table that the user named, or if a relocation or the code proves it. Where no
//! named table has the line, a word is also known if its neighbours lead to other strings, which makes it an entry of a
//! table. Any other match is a lookalike, and is never written.

use super::original::Original;
use super::{Form, Proof, Reference, Space};
use crate::bytes::words;
use crate::call::Call;
use crate::error::Result;
use crate::memory::Position;
use crate::text::{Encoding, readable};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::Range;

const SCAN_CHUNK: usize = 4 << 20;
/// The longest record that a table is recognised in.
const LONGEST_STRIDE: u64 = 64;
/// How many entries to each side are looked at.
const REACH: u64 = 4;
/// How much of a string decides whether it is text.
const SAMPLE: usize = 64;

/// What the user said about the words that lead to the lines.
#[derive(Clone, Copy)]
pub struct Tables<A> {
    /// What offsets count from.
    pub base: Option<A>,
    /// The start of a table, and how many words it has.
    pub named: Option<(A, usize)>,
}

pub struct Pointers<A> {
    pub known: Vec<Reference<A>>,
    pub lookalikes: Vec<A>,
    /// Some of the known ones are so only by their neighbours.
    pub is_inferred: bool,
}

/// What has the address of each of some lines.
pub struct Matches<A> {
    by_line: BTreeMap<A, Vec<Reference<A>>>,
    named: HashSet<A>,
    /// The named table's other entries, and what else in the program leads between the first line and the last.
    pub others: Vec<Reference<A>>,
    /// Where words beside the lines' offsets lead, if not to a line. An empty string may be another's terminator.
    pub inner_targets: BTreeSet<A>,
}

impl<A: Position> Matches<A> {
    /// `extent` covers all the lines that matter, and `lines` are the starts of those whose pointers are wanted.
    pub fn find<S: Space<Address = A>>(
        call: &Call,
        original: &mut Original<S>,
        extent: &Range<A>,
        lines: &BTreeSet<A>,
        tables: Tables<A>,
    ) -> Result<Self> {
        let by_line = lines.iter().map(|line| (*line, Vec::new())).collect();
        let mut matches = Self { by_line, named: HashSet::new(), others: Vec::new(), inner_targets: BTreeSet::new() };
        for reference in original.space.references(&original.restored, extent)? {
            matches.by_line.get_mut(&reference.to).unwrap_or(&mut matches.others).push(reference);
        }
        if let Some((start, count)) = tables.named {
            let form = tables.base.map_or(Form::Pointer, |base| Form::Offset { base });
            for (index, word) in words(&original.read(start, 4 * count)?).enumerate() {
                let from = start.after(4 * index);
                if let Some(to) = original.follow(tables.base, word) {
                    matches.named.insert(from);
                    let entry = Reference { from, to, form, proof: Proof::Proven };
                    matches.by_line.get_mut(&to).unwrap_or(&mut matches.others).push(entry);
                }
            }
        }
        if let (Some(base), Some(first)) = (tables.base, lines.first()) {
            let found = offsets(call, original, base, &(*first..extent.end))?;
            let entries: BTreeSet<_> = found.iter().filter(|it| lines.contains(&it.to)).map(|it| it.from).collect();
            for reference in found.into_iter().filter(|it| !matches.named.contains(&it.from)) {
                let near = reference.from.before(64).unwrap_or(base)..reference.from.after(64);
                match matches.by_line.get_mut(&reference.to) {
                    Some(all) => all.push(reference),
                    None if entries.range(near).next().is_some() => _ = matches.inner_targets.insert(reference.to),
                    None => {}
                }
            }
        }
        Ok(matches)
    }

    pub fn of_line(&self, line: A) -> &[Reference<A>] {
        self.by_line.get(&line).map_or(&[], Vec::as_slice)
    }

    /// Makes lines of those places that some of the other references lead to.
    pub fn adopt(&mut self, is_line: impl Fn(A) -> bool) -> BTreeSet<A> {
        let adopted: Vec<_> =
            self.others.extract_if(.., |it| !matches!(it.form, Form::Fixed(_)) && is_line(it.to)).collect();
        let starts = adopted.iter().map(|it| it.to).collect();
        adopted.into_iter().for_each(|reference| self.by_line.entry(reference.to).or_default().push(reference));
        starts
    }

    /// `remembered` are the words that an earlier translation of the line was reached through.
    pub fn judge<S: Space<Address = A>>(
        &self,
        original: &mut Original<S>,
        line: A,
        remembered: Vec<Reference<A>>,
        encoding: &Encoding,
    ) -> Result<Pointers<A>> {
        let matches = self.of_line(line);
        let is_named = matches.iter().any(|it| self.named.contains(&it.from));
        let proven = matches.iter().filter(|it| it.proof == Proof::Proven).cloned();
        let is_vouched_for = is_named || !remembered.is_empty();
        // Today's search knows better than the journal what form a word has.
        let as_found = |old: Reference<A>| matches.iter().find(|it| it.from == old.from).cloned().unwrap_or(old);
        let mut known: Vec<_> = remembered.into_iter().map(as_found).chain(proven).collect();
        let mut places: HashSet<_> = known.iter().map(|it| it.from).collect();
        let mut is_inferred = false;
        if !is_vouched_for {
            let unknown = matches.iter().filter(|it| it.proof == Proof::Unknown && !places.contains(&it.from));
            let entries = Neighbours { original, encoding, lines: &self.by_line }.table_entries(unknown.collect())?;
            is_inferred = !entries.is_empty();
            places.extend(entries.iter().map(|it| it.from));
            known.extend(entries.into_iter().cloned());
        }
        let lookalikes = matches.iter().map(|it| it.from).filter(|from| !places.contains(from)).collect();
        // Branches that each have a `lui` may meet at one low half, and every `lui` must change with it.
        let high = |it: &Reference<A>| if let Form::Pair { high, .. } = it.form { Some(high) } else { None };
        let known: BTreeMap<_, _> = known.into_iter().map(|it| ((it.from, high(&it)), it)).collect();
        Ok(Pointers { known: known.into_values().collect(), lookalikes, is_inferred })
    }
}

/// The words between `base` and what they would lead to in `wanted`, if they were offsets from it.
pub fn offsets<S: Space>(
    call: &Call,
    original: &mut Original<S>,
    base: S::Address,
    wanted: &Range<S::Address>,
) -> Result<Vec<Reference<S::Address>>> {
    let values = wanted.start.since(base).max(1)..wanted.end.since(base);
    let mut found = Vec::new();
    let mut start = base.align_up(4);
    while start < wanted.end {
        call.check()?;
        let chunk = original.read_if_there(start, wanted.end.since(start).next_multiple_of(4).min(SCAN_CHUNK))?;
        if chunk.len() < 4 {
            break;
        }
        for (index, word) in words(&chunk).enumerate().filter(|(_, word)| values.contains(&(*word as usize))) {
            let reference = Reference {
                from: start.after(4 * index),
                to: base.after(word as usize),
                form: Form::Offset { base },
                proof: Proof::Unknown,
            };
            found.extend((reference.from < reference.to).then_some(reference));
        }
        start = start.after(chunk.len());
    }
    Ok(found)
}

/// Looks at what lies around a word.
struct Neighbours<'a, 'b, S: Space> {
    original: &'a mut Original<'b, S>,
    encoding: &'a Encoding,
    lines: &'a BTreeMap<S::Address, Vec<Reference<S::Address>>>,
}

impl<S: Space> Neighbours<'_, '_, S> {
    /// Those of a line's matches that stand in a table. Only the shortest stride that gives any counts, since a longer
    /// one can string a header field together with every other entry of the real table.
    fn table_entries<'r>(&mut self, matches: Vec<&'r Reference<S::Address>>) -> Result<Vec<&'r Reference<S::Address>>> {
        let mut doubtful = Vec::new();
        for stride in (4..=LONGEST_STRIDE).step_by(4) {
            let (mut entries, mut is_sure) = (Vec::new(), false);
            for reference in &matches {
                let support = self.support(reference, stride)?;
                entries.extend((support > 0).then_some(*reference));
                is_sure |= support > 1;
            }
            if is_sure {
                return Ok(entries);
            }
            if doubtful.is_empty() {
                doubtful = entries;
            }
        }
        Ok(doubtful)
    }

    /// How many other strings its neighbours lead to, or 0 if that could be chance.
    fn support(&mut self, reference: &Reference<S::Address>, stride: u64) -> Result<usize> {
        let before = self.run(reference, -(stride as i64))?;
        let after = self.run(reference, stride as i64)?;
        // A header often says where the text begins, just before the first entry says the same.
        if before.is_empty() && after.first().is_some_and(|(_, to)| *to == reference.to) {
            return Ok(0);
        }
        let others: BTreeMap<_, _> = before
            .into_iter()
            .chain(after)
            .filter(|(_, to)| *to != reference.to)
            .map(|(from, to)| (to, from))
            .collect();
        match others.first_key_value() {
            None => Ok(0),
            // One small number can pass for an offset by chance, and needs more to speak for it.
            Some((to, from)) if others.len() == 1 && reference.form != Form::Pointer => Ok(usize::from(
                stride == 4 && (self.are_adjacent(reference.to, *to)? || self.original.is_taken(*from)?),
            )),
            Some(_) => Ok(others.len()),
        }
    }

    /// The words at each `step` from a match, and the strings that they lead to, until one leads to none.
    fn run(&mut self, reference: &Reference<S::Address>, step: i64) -> Result<Vec<(S::Address, S::Address)>> {
        let base = if let Form::Offset { base } = reference.form { Some(base) } else { None };
        let mut run = Vec::new();
        for count in 1..=REACH as i64 {
            let Some(from) = reference.from.number().checked_add_signed(count * step) else { break };
            let from = S::Address::from_number(from);
            let Some(word) = self.original.word(from)?.filter(|word| *word != 0) else { break };
            let Some(to) = self.original.follow(base, word) else { break };
            if !self.lines.contains_key(&to) && !self.is_string(to, base.is_some())? {
                break;
            }
            run.push((from, to));
        }
        Ok(run)
    }

    /// With `needs_boundary`, the middle of a string will not do.
    fn is_string(&mut self, address: S::Address, needs_boundary: bool) -> Result<bool> {
        let bytes = self.original.read_if_there(address, SAMPLE)?;
        let (text, _) = self.encoding.split_string(&bytes);
        let reads_well =
            |decoded: String| decoded.chars().count() >= 2 && 4 * decoded.matches('{').count() <= text.len();
        if !reads_well(self.encoding.decode(text)) && !reads_well(readable(text)) {
            return Ok(false);
        }
        if !needs_boundary {
            return Ok(true);
        }
        let before = self.original.read_if_there(S::Address::from_number(address.number().saturating_sub(1)), 1)?;
        Ok(before == [0] || before.last() == self.encoding.terminator().last())
    }

    /// Whether one string begins where the other ends, give or take alignment.
    fn are_adjacent(&mut self, one: S::Address, other: S::Address) -> Result<bool> {
        let first = one.min(other);
        let bytes = self.original.read_string(first, self.encoding)?;
        let (text, terminator) = self.encoding.split_string(&bytes);
        let end = first.after(text.len() + terminator.unwrap_or_default().len());
        Ok((end..end.after(16)).contains(&one.max(other)))
    }
}
