//! Strings that share bytes. Compilers store a string that ends another one only once.

use super::line::Line;
use super::original::Original;
use super::{Form, LONGEST_STRING, Reference, Space};
use crate::call::Call;
use crate::error::Result;
use crate::memory::Position;
use crate::text::Encoding;
use std::collections::{BTreeMap, BTreeSet};

/// `kept` are the starts of the sheet's strings that stay as they are.
pub fn refuse<S: Space>(
    original: &mut Original<S>,
    lines: &[Line<S::Address>],
    mut kept: BTreeSet<S::Address>,
    encoding: &Encoding,
) -> Result<()> {
    let mut starts = BTreeSet::new();
    for line in lines {
        if !starts.insert(line.address()) {
            let twice = error!(TextOverflow, "two entries translate the line at {}", line.address());
            return Err(twice.then("Remove one from the dump."));
        }
        kept.remove(&line.address());
    }
    let shared = match first_with_a_head(original, lines, &kept, encoding)? {
        Some(shared) => Some(shared),
        None => {
            kept.extend(in_place(lines).map(Line::address));
            first_with_a_tail(lines, &kept)
        }
    };
    match shared {
        Some((first, second)) => Err(error!(TextOverflow, "the strings at {first} and {second} share bytes")
            .then("Make the first long enough to be moved to free_space, or remove one from the dump.")),
        None => Ok(()),
    }
}

/// Says so if one of `references` leads to a string that shares bytes with a line.
pub fn warn<S: Space>(
    call: &Call,
    original: &mut Original<S>,
    lines: &[Line<S::Address>],
    references: &[Reference<S::Address>],
    encoding: &Encoding,
) -> Result<()> {
    let pointers = references.iter().filter(|it| !matches!(it.form, Form::Fixed(_)));
    let mut referrers: BTreeMap<_, _> = pointers.rev().map(|it| (it.to, it.from)).collect();
    for line in lines {
        referrers.remove(&line.address());
    }
    let starts = referrers.keys().copied().collect();
    if let Some((line, tail)) = first_with_a_tail(lines, &starts) {
        call.notice(format!(
            "{} points at {tail}, inside the text at {line}. If another string starts there, or this one really \
             does, undo.",
            referrers[&tail]
        ));
    }
    if let Some((head, line)) = first_with_a_head(original, lines, &starts, encoding)? {
        call.notice(format!(
            "{} points at {head}, a string that ends with the text at {line} and so has changed too. Undo if it must \
             not.",
            referrers[&head]
        ));
    }
    Ok(())
}

/// A moved line leaves its old text behind, so it harms no other.
fn in_place<A: Position>(lines: &[Line<A>]) -> impl Iterator<Item = &Line<A>> {
    lines.iter().filter(|line| line.fits())
}

/// A line, and one of `starts` that lies inside it.
fn first_with_a_tail<A: Position>(lines: &[Line<A>], starts: &BTreeSet<A>) -> Option<(A, A)> {
    in_place(lines).find_map(|line| {
        let next = *starts.range(line.address().after(1)..).next()?;
        (next.since(line.address()) < line.budget()).then_some((line.address(), next))
    })
}

/// One of `starts` whose string runs on into a line, and that line.
fn first_with_a_head<S: Space>(
    original: &mut Original<S>,
    lines: &[Line<S::Address>],
    starts: &BTreeSet<S::Address>,
    encoding: &Encoding,
) -> Result<Option<(S::Address, S::Address)>> {
    let mut seen = BTreeSet::new();
    let in_order: BTreeSet<_> = in_place(lines).map(Line::address).collect();
    for line in in_order {
        // A string that does not reach the first line after it reaches no later one.
        let head = starts.range(..line).next_back().filter(|head| seen.insert(**head));
        let Some(&head) = head.filter(|head| line.since(**head) < LONGEST_STRING) else { continue };
        let bytes = original.read_if_there(head, line.since(head))?;
        if bytes.len() == line.since(head) && encoding.split_string(&bytes).1.is_none() {
            return Ok(Some((head, line)));
        }
    }
    Ok(None)
}
