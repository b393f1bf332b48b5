//! Finds the strings of a range or of a table, with all that a translator needs to put them back.

use super::line::line_translated_at;
use super::original::Original;
use super::pointers::{self, Matches};
use super::{LONGEST_STRING, Reference, Space, Tables, USUAL_STRING, sift};
use crate::bytes::words;
use crate::call::Call;
use crate::error::{Result, excerpt};
use crate::memory::Position;
use crate::patch::Drafts;
use crate::text::{Encoding, guess, strings};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

const MOST_STRINGS: usize = 100_000;
/// How many of a table's strings its encoding is guessed from.
const SAMPLED_STRINGS: usize = 1000;

#[derive(Clone, Copy)]
pub enum Extent {
    OneString,
    /// The strings that begin within this many bytes.
    Bytes(usize),
    /// The same, where they lie among machine code that nothing marks.
    Among(usize),
    /// The strings that this many words lead to.
    Table(usize),
}

pub struct Dump<A> {
    /// In the order of their addresses.
    pub strings: Vec<FoundString<A>>,
    pub encoding: Encoding,
    pub is_truncated: bool,
    pub notes: Vec<String>,
}

pub struct FoundString<A> {
    pub address: A,
    /// Where the game has the line, if this is a translation that was moved. Unlike `address`, it never changes.
    pub home: A,
    pub text: String,
    /// The game's own text and its size, if this is a translation.
    pub original: Option<(String, usize)>,
    /// Its bytes, without the terminator.
    pub budget: usize,
    /// Its first place in the table.
    pub index: Option<usize>,
    pub referrers: Vec<A>,
    /// Words that have its address, and are not known to be pointers.
    pub lookalikes: Vec<A>,
}

pub fn dump<S: Space>(
    call: &Call,
    space: &mut S,
    drafts: &Drafts,
    (start, extent): (S::Address, Extent),
    base: Option<S::Address>,
    encoding: Option<Encoding>,
) -> Result<Dump<S::Address>> {
    let is_range = matches!(extent, Extent::Bytes(_));
    let is_program = is_range && space.is_program_data(start).is_some();
    if is_program && encoding.is_none() {
        // Most of a program is no text, so the encoding is guessed from what its code refers to.
        let first = dump(call, space, drafts, (start, extent), base, Some(Encoding::Cp932))?;
        let referred = first.strings.iter().filter(|it| !it.referrers.is_empty() && it.budget >= 6);
        let sample: Vec<_> = referred.filter_map(|it| first.encoding.encode(&it.text).ok()).flatten().collect();
        let guessed = Some(guess(|_| sample.clone())).filter(|it| it.unit_size() == 1);
        return dump(call, space, drafts, (start, extent), base, guessed.or(Some(first.encoding)));
    }
    let mut original = Original::new(space, drafts);
    let mut tables = Tables { base, named: None };
    let mut dump = match extent {
        Extent::OneString => of_range(call, &mut original, start, None, encoding)?,
        Extent::Bytes(size) => {
            let mut dump = of_range(call, &mut original, start, Some(size), encoding)?;
            for string in &mut dump.strings {
                skip_leading_table(&mut original, string, base, &dump.encoding)?;
            }
            dump
        }
        Extent::Among(size) => {
            let (bytes, mut dump) = (original.read(start, size)?, Dump::new(encoding.unwrap_or(Encoding::Cp437)));
            for offset in strings::among_code(&bytes, &dump.encoding).into_iter().take(MOST_STRINGS) {
                dump.add(start.after(offset), &bytes[offset..], None);
            }
            dump
        }
        Extent::Table(count) => {
            tables.named = Some((start, count));
            of_table(call, &mut original, start, count, base, encoding)?
        }
    };
    let (Some(first), Some(last)) = (dump.strings.first(), dump.strings.last()) else { return Ok(dump) };
    let starts: BTreeSet<_> = dump.strings.iter().map(|string| string.address).collect();
    let extent = first.address..last.address.after(last.budget);
    let mut matches = Matches::find(call, &mut original, &extent, &starts, tables)?;
    let inner = if is_range { sift::add_inner_strings(&mut dump, &mut matches) } else { BTreeSet::new() };
    for string in &mut dump.strings {
        call.check()?;
        let pointers = matches.judge(&mut original, string.address, Vec::new(), &dump.encoding)?;
        string.referrers = pointers.known.iter().map(|reference| reference.from).collect();
        string.referrers.dedup();
        string.lookalikes = pointers.lookalikes;
        let Some(home) = line_translated_at(&mut original, string.address)? else { continue };
        let draft = drafts.taken(&original.space.site(string.address)?, 1).next();
        let own = draft.and_then(|(_, draft)| draft.original_text()).map(|text| dump.encoding.split_string(text).0);
        string.home = home;
        string.original = own.filter(|own| !own.is_empty()).map(|own| (dump.encoding.decode(own), own.len()));
    }
    sift::settle_inner_strings(&mut dump, &inner);
    if is_program {
        sift::leave_out_noise(&mut dump);
    }
    sift::note_cut_strings(&mut dump);
    Ok(dump)
}

/// The words between `base` and `wanted` that would lead into it, if they were offsets.
pub fn offsets_into<S: Space>(
    call: &Call,
    space: &mut S,
    base: S::Address,
    wanted: &Range<S::Address>,
) -> Result<Vec<Reference<S::Address>>> {
    pointers::offsets(call, &mut Original::new(space, &Drafts::default()), base, wanted)
}

impl<A: Position> Dump<A> {
    fn new(encoding: Encoding) -> Self {
        Self { strings: Vec::new(), encoding, is_truncated: false, notes: Vec::new() }
    }

    /// Adds the string that `bytes` begin with, unless it is empty. Returns its size with the terminator.
    fn add(&mut self, address: A, bytes: &[u8], index: Option<usize>) -> Option<usize> {
        let (stored, terminator) = self.encoding.split_string(&bytes[..bytes.len().min(LONGEST_STRING)]);
        let size = stored.len() + terminator?.len();
        if !stored.is_empty() {
            let text = self.encoding.decode(stored);
            let budget = stored.len();
            self.strings.push(FoundString {
                address,
                home: address,
                original: None,
                text,
                budget,
                index,
                referrers: Vec::new(),
                lookalikes: Vec::new(),
            });
        }
        Some(size)
    }
}

fn of_range<S: Space>(
    call: &Call,
    original: &mut Original<S>,
    start: S::Address,
    size: Option<usize>,
    encoding: Option<Encoding>,
) -> Result<Dump<S::Address>> {
    let bytes = original.read(start, size.unwrap_or(0) + LONGEST_STRING)?;
    let sample = |encoding: &Encoding| match size {
        Some(size) => bytes[..size.min(bytes.len())].to_vec(),
        None => encoding.split_string(&bytes).0.to_vec(),
    };
    let mut dump = Dump::new(encoding.unwrap_or_else(|| guess(sample)));
    let mut offset = 0;
    while offset < size.unwrap_or(1).min(bytes.len()) {
        call.check()?;
        let address = start.after(offset);
        let is_program_data = original.space.is_program_data(address).filter(|_| size.is_some());
        if is_program_data == Some(false) {
            offset += 1;
            continue;
        }
        if dump.strings.len() == MOST_STRINGS {
            dump.is_truncated = true;
            dump.notes.push(format!("A dump holds {MOST_STRINGS} strings; go on from {address}."));
            break;
        }
        let Some(size) = dump.add(address, &bytes[offset..], None) else {
            if is_program_data.is_some() {
                offset += LONGEST_STRING;
                continue;
            }
            dump.notes.push(format!("The string at {address} has no terminator, and is left out with all after it."));
            break;
        };
        offset += size;
        // A program's data is mostly a few stray bytes between zeros, which would use up the dump.
        dump.strings
            .pop_if(|last| is_program_data.is_some() && last.address == address && !sift::has_letters(&last.text));
    }
    Ok(dump)
}

fn of_table<S: Space>(
    call: &Call,
    original: &mut Original<S>,
    start: S::Address,
    count: usize,
    base: Option<S::Address>,
    encoding: Option<Encoding>,
) -> Result<Dump<S::Address>> {
    let table = original.read(start, 4 * count)?;
    let mut first_indices = BTreeMap::new();
    let mut unusable = Vec::new();
    for (index, word) in words(&table).enumerate() {
        call.check()?;
        // A null offset leads to the table itself, where that begins the file.
        let table_so_far = start.span(4 * index + 4);
        match original.follow(base, word).filter(|target| !table_so_far.contains(target)) {
            Some(target) if !original.read_if_there(target, 1)?.is_empty() => {
                first_indices.entry(target).or_insert(index);
            }
            _ => unusable.push(index),
        }
    }
    unusable.extend(table.len() / 4..count);

    let sampled = first_indices.keys().take(SAMPLED_STRINGS).map(|target| original.read(*target, USUAL_STRING));
    let sampled = sampled.collect::<Result<Vec<_>>>()?;
    let sample = |encoding: &Encoding| sampled.iter().flat_map(|it| encoding.split_string(it).0).copied().collect();
    let mut dump = Dump::new(encoding.unwrap_or_else(|| guess(sample)));
    let mut endless = Vec::new();
    for (target, index) in first_indices {
        call.check()?;
        let bytes = original.read_string(target, &dump.encoding)?;
        if dump.add(target, &bytes, Some(index)).is_none() {
            endless.push(target);
        }
    }
    if !unusable.is_empty() {
        let indices = excerpt(&format!("{unusable:?}"), 80);
        let count = unusable.len();
        dump.notes
            .push(format!("{count} of the words point nowhere, at indices {indices}; check `pointers` and `base`."));
    }
    if let Some(first) = endless.first() {
        dump.notes
            .push(format!("{} strings have no terminator and are left out, the first at {first}.", endless.len()));
    }
    Ok(dump)
}

/// A table of pointers has no zeros to part it from the first string, whose translation would then overwrite it.
fn skip_leading_table<S: Space>(
    original: &mut Original<S>,
    string: &mut FoundString<S::Address>,
    base: Option<S::Address>,
    encoding: &Encoding,
) -> Result<()> {
    let stored = original.read(string.address, string.budget)?;
    let end = string.address.after(string.budget);
    let first_word = string.address.align_up(4);
    let mut start = end;
    for (index, word) in words(stored.get(first_word.since(string.address)..).unwrap_or_default()).enumerate() {
        let after_word = first_word.after(4 * index + 4);
        let targets = [original.follow(None, word), original.follow(base, word)];
        start = targets.into_iter().flatten().filter(|target| *target >= after_word).fold(start, Ord::min);
    }
    if start < end {
        string.text = encoding.decode(&stored[start.since(string.address)..]);
        string.address = start;
        string.budget = end.since(start);
    }
    Ok(())
}
