//! Plans the writing of translations: in place where they fit, and otherwise moved, with their pointers turned.
//!
//! Every line is planned as if it had never been translated. The plan is then compared with the journal, so that only
//! what differs is recorded.

use super::layout::Layout;
pub use super::layout::Room;
use super::line::{Encodings, Home, Line};
use super::original::Original;
use super::pointers::Matches;
pub use super::pool::Pool;
use super::sheet::Entry;
pub use super::writer::Written;
use super::writer::{Writer, lost_place};
use super::{Space, Tables, USUAL_STRING, sharing};
use crate::call::Call;
use crate::error::Result;
use crate::media::disc::Disc;
use crate::memory::{Overlay, Position};
use crate::patch::{self, Change, Draft, Journal, LineId, Patch};
use crate::text::{Encoding, guess};
use std::borrow::Borrow;
use std::collections::BTreeSet;

pub struct Request<'a, A> {
    /// At least one.
    pub translated: &'a [&'a Entry],
    /// The sheet's other entries, which must stay whole.
    pub kept: &'a [&'a Entry],
    /// Guessed from the first line if it is not given.
    pub original_encoding: Option<Encoding>,
    /// The original's if it is not given.
    pub new_encoding: Option<Encoding>,
    pub tables: Tables<A>,
    pub room: Room<A>,
    pub force: bool,
}

pub struct Plan<A> {
    /// What the journal lacks. It has no lines if all are there already.
    pub patch: Patch,
    /// The index of the first line that the patch has.
    pub first_changed: usize,
    /// The latest patch that holds any of the lines that are there already.
    pub unchanged_since: Option<u32>,
    /// What to write for the space to show all the lines.
    pub bytes: Overlay<A>,
    pub written: Vec<Written<A>>,
    pub encodings: Encodings,
}

pub fn plan<S: Space, D: Borrow<Disc>>(
    call: &Call,
    space: &mut S,
    journal: &Journal,
    request: &Request<S::Address>,
    open_disc: impl FnOnce() -> Option<D>,
) -> Result<Plan<S::Address>> {
    let mut original = Original::new(space, journal.drafts());
    let (lines, encodings) = measure(call, &mut original, request)?;
    let kept = kept_strings(call, &mut original, request.kept, &lines, &encodings.original)?;
    let past_terminator = |pool: &Pool<_>| pool.past_terminator(&mut original, &encodings.original);
    let pools = request.room.given.iter().chain(&request.room.remembered).map(past_terminator);
    let mut remembered = pools.collect::<Result<Vec<_>>>()?;
    let room = Room { given: request.room.given.map(|_| remembered.remove(0)), remembered, ..request.room };
    let matches = find_matches(call, &mut original, &lines, request.tables)?;

    let mut writer = Writer::new(original, matches, &encodings.original, request.force);
    let places = Layout::new(call, &mut writer, &lines, kept, room)?.places()?;
    let in_place: Vec<_> =
        lines.iter().zip(&places).filter(|(_, place)| place.is_none()).map(|(line, _)| line).collect();
    sharing::warn(call, &mut writer.original, &in_place, &writer.matches.others, &encodings.original)?;
    let mut records = Vec::new();
    let mut written = Vec::new();
    for (line, place) in lines.iter().zip(places) {
        call.check()?;
        let (record, report) = writer.write(line, place)?;
        records.push(record);
        written.push(report);
    }
    warn_of_guesses(call, &written, writer.inferred);

    let mut original = writer.original;
    let mut new_bytes = Overlay::default();
    for change in records.iter().flat_map(patch::Line::changes) {
        new_bytes.write(original.address_of(change).ok_or_else(lost_place)?, &change.new);
    }
    let standing: Vec<_> = lines.iter().zip(&records).map(|(line, record)| same_draft(line, record)).collect();
    let outdated =
        patch::outdated_drafts(call, journal, &Vec::from_iter(standing.iter().flatten().copied()), open_disc)?;
    let mut patch = Patch::default();
    let mut unchanged_since = None;
    let mut first_changed = None;
    for (index, ((line, record), standing)) in lines.iter().zip(records).zip(standing).enumerate() {
        match standing.filter(|draft| !outdated.contains(&draft.rank())) {
            Some(draft) => unchanged_since = unchanged_since.max(Some((draft.patch.order, draft.patch.id))),
            None => {
                first_changed.get_or_insert(index);
                patch.taken_back.extend(taken_back(&mut original, line, &new_bytes)?);
                patch.lines.push(record);
            }
        }
    }
    let mut bytes = original.restored;
    for (address, run) in new_bytes.runs() {
        bytes.write(address, &run);
    }
    Ok(Plan {
        patch,
        first_changed: first_changed.unwrap_or_default(),
        unchanged_since: unchanged_since.map(|(_, id)| id),
        bytes,
        written,
        encodings,
    })
}

fn measure<S: Space>(
    call: &Call,
    original: &mut Original<S>,
    request: &Request<S::Address>,
) -> Result<(Vec<Line<S::Address>>, Encodings)> {
    let mut homes = Vec::new();
    for entry in request.translated {
        call.check()?;
        homes.push(Home::of(original, entry)?);
    }
    let first =
        homes.first().map(|home| original.read(home.address, 4 * USUAL_STRING)).transpose()?.unwrap_or_default();
    let encodings = encodings(request, &first)?;
    let mut lines = Vec::new();
    let mut starts = BTreeSet::new();
    for (home, entry) in homes.into_iter().zip(request.translated) {
        call.check()?;
        if !starts.insert(home.address) {
            return Err(translated_twice(home.address));
        }
        let mut line = Line::measure(original, home, entry, &encodings, request.force)?;
        if request.room.given.is_none() && entry.text.is_empty() {
            line.take_empty_space(original)?;
        }
        if encodings.new.split_string(&line.stored).0.len() < line.size() {
            call.notice(
                "A translation holds the code that ends a string. If that is a control code's argument, declare the \
                 code in a table, such as `$02=[colour],1` after `@base=cp932`.",
            );
        }
        lines.push(line);
    }
    Ok((lines, encodings))
}

pub(super) fn translated_twice(place: impl std::fmt::Display) -> crate::error::Error {
    error!(TextOverflow, "two entries translate the line at {place}").then("Remove one from the dump.")
}

/// Fails if the new encoding cannot write all the translations.
fn encodings<A>(request: &Request<A>, first_line: &[u8]) -> Result<Encodings> {
    let guessed = || guess(|encoding| encoding.split_string(first_line).0.into());
    let original = request.original_encoding.clone().unwrap_or_else(guessed);
    let new = request.new_encoding.clone().unwrap_or(original.clone());
    let is_guessed = request.original_encoding.is_none() && request.new_encoding.is_none();
    check_encodable(request.translated, &new).map(|()| Encodings { original, new, is_guessed })
}

/// Names every character that the encoding lacks, and not only the first line's.
pub(super) fn check_encodable(entries: &[&Entry], encoding: &Encoding) -> Result<()> {
    let lenient = encoding.for_older_dumps().unwrap_or(encoding.clone());
    let failing = entries.iter().filter(|entry| lenient.encode(&entry.translation).is_err());
    // `{}` stands for nothing, and keeps the end of one line from joining the start of the next.
    match encoding.encode(&failing.map(|entry| entry.translation.as_str()).collect::<Vec<_>>().join("{}")) {
        Err(error) if matches!(encoding, Encoding::Ascii) => {
            Err(error.then("Name the game's encoding with `encoding`."))
        }
        outcome => outcome.map(drop),
    }
}

fn find_matches<S: Space>(
    call: &Call,
    original: &mut Original<S>,
    lines: &[Line<S::Address>],
    tables: Tables<S::Address>,
) -> Result<Matches<S::Address>> {
    let start = lines.iter().map(Line::address).min();
    let end = lines.iter().map(|line| line.address().after(line.budget() + 1)).max();
    let (start, end) = start.zip(end).ok_or_else(lost_place)?;
    Matches::find(call, original, &(start..end), &lines.iter().map(Line::address).collect(), tables)
}

/// The starts of the untranslated entries whose bytes the game still reads.
///
/// A blank entry takes no translation back, since two translators may each fill in a part of one sheet. The caller
/// is told of those that have one.
fn kept_strings<S: Space>(
    call: &Call,
    original: &mut Original<S>,
    entries: &[&Entry],
    lines: &[Line<S::Address>],
    encoding: &Encoding,
) -> Result<BTreeSet<S::Address>> {
    let translated: BTreeSet<_> = lines.iter().map(Line::address).collect();
    let mut kept = BTreeSet::new();
    let mut still_translated = Vec::new();
    for entry in entries {
        call.check()?;
        let Some(address) = original.space.resolve(&entry.place).ok().filter(|it| !translated.contains(it)) else {
            continue;
        };
        let standing = original.drafts.standing(&LineId::at(&original.space.site(address)?));
        let is_shown = |stored: &[u8]| encoding.decode(encoding.split_string(stored).0) == entry.text;
        let is_of_entry = |draft: &&Draft| draft.original_text().is_none_or(is_shown) || is_shown(&draft.text.new);
        let draft = standing.iter().find(is_of_entry);
        if draft.is_some_and(|draft| !is_shown(&draft.text.new)) {
            still_translated.push(&entry.place);
        }
        if draft.is_none_or(|draft| !draft.is_moved) {
            kept.insert(address);
        }
    }
    if let Some(first) = still_translated.first() {
        call.notice(format!(
            "{} entries, the first at {first}, are blank or fuzzy here but were translated before, and that text \
             still ships. To restore a line, give its original text as its translation.",
            still_translated.len()
        ));
    }
    Ok(kept)
}

fn warn_of_guesses<A: Position>(call: &Call, written: &[Written<A>], inferred: Option<A>) {
    if let Some(entry) = inferred {
        call.notice(format!(
            "The word at {entry} was taken for a table's entry, since its neighbours lead to other strings. Give `table` \
             and `pointers` to say which words are pointers."
        ));
    }
    let mut left_alone = written.iter().flat_map(|line| &line.left_alone);
    if let Some(first) = left_alone.next() {
        call.notice(format!(
            "{} words, the first at {first}, have the address of a moved line but are not known to be pointers. They \
             were left alone, and any that is one still leads to the old text.",
            1 + left_alone.count()
        ));
    }
}

/// The line's standing draft, if it makes the same changes as `record`.
fn same_draft<'a, A>(line: &'a Line<A>, record: &patch::Line) -> Option<&'a Draft> {
    let draft = line.home.draft.as_ref()?;
    let has =
        |line: &patch::Line, change: &Change| line.changes().any(|it| it.site == change.site && it.new == change.new);
    let is_same = draft.changes().all(|it| has(record, it)) && record.changes().all(|it| has(draft, it));
    is_same.then_some(draft)
}

/// The changes that remove from RAM what the new translations leave uncovered of a line's earlier one.
fn taken_back<S: Space>(
    original: &mut Original<S>,
    line: &Line<S::Address>,
    new_bytes: &Overlay<S::Address>,
) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    // A file is only ever changed by a build, which starts from the untouched disc.
    for (address, size) in line.home.taken_back.iter().filter(|_| line.home.id.place.is_some()) {
        for gap in new_bytes.gaps(&address.span(*size)) {
            let size = gap.end.since(gap.start);
            let old = original.space.read(gap.start, size)?;
            changes.push(Change::new(original.space.site(gap.start)?, old, original.read(gap.start, size)?));
        }
    }
    Ok(changes)
}
