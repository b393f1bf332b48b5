//! Strings that share bytes. Compilers store a string that ends another one only once.

use super::line::Line;
use super::original::Original;
use super::{Form, LONGEST_STRING, Reference, Space};
use crate::call::Call;
use crate::error::Result;
use crate::memory::Position;
use crate::text::Encoding;
use std::collections::{BTreeMap, BTreeSet};

/// The starts of two strings that end together.
#[derive(Clone, Copy)]
pub struct Shared<A> {
    pub head: A,
    pub tail: A,
}

/// Each of `starts` that lies inside one of the lines, or whose string runs on into one.
pub fn find<S: Space>(
    original: &mut Original<S>,
    lines: &[&Line<S::Address>],
    starts: &BTreeSet<S::Address>,
    encoding: &Encoding,
) -> Result<Vec<Shared<S::Address>>> {
    let mut shared = Vec::new();
    let in_order: BTreeMap<_, _> = lines.iter().map(|line| (line.address(), line.budget())).collect();
    let mut ended = None;
    for (&line, budget) in &in_order {
        let tails = starts.range(line..line.after(*budget)).filter(|tail| **tail != line);
        shared.extend(tails.map(|tail| Shared { head: line, tail: *tail }));
        // A string that does not reach one line reaches no later one.
        let head =
            starts.range(..line).next_back().filter(|head| ended != Some(**head) && !in_order.contains_key(head));
        let Some(&head) = head.filter(|head| line.since(**head) < LONGEST_STRING) else { continue };
        let bytes = original.read_if_there(head, line.since(head))?;
        if bytes.len() == line.since(head) && encoding.split_string(&bytes).1.is_none() {
            shared.push(Shared { head, tail: line });
        } else {
            ended = Some(head);
        }
    }
    Ok(shared)
}

/// Says so if one of `references` leads to a string that shares bytes with a line that is written in its place.
pub fn warn<S: Space>(
    call: &Call,
    original: &mut Original<S>,
    in_place: &[&Line<S::Address>],
    references: &[Reference<S::Address>],
    encoding: &Encoding,
) -> Result<()> {
    let pointers = references.iter().filter(|it| !matches!(it.form, Form::Fixed(_)));
    let referrers: BTreeMap<_, _> = pointers.rev().map(|it| (it.to, it.from)).collect();
    let shared = find(original, in_place, &referrers.keys().copied().collect(), encoding)?;
    if let Some((Shared { head, tail }, from)) = shared.iter().find_map(|it| Some((it, referrers.get(&it.tail)?))) {
        call.notice(format!(
            "{from} points at {tail}, inside the text at {head}. If another string starts there, or this one really \
             does, undo."
        ));
    }
    if let Some((Shared { head, tail }, from)) = shared.iter().find_map(|it| Some((it, referrers.get(&it.head)?))) {
        call.notice(format!(
            "{from} points at {head}, a string that ends with the text at {tail} and so has changed too. Undo if it \
             must not."
        ));
    }
    Ok(())
}
