//! Turns one line into its changes: the new text and, if it has moved, the pointers to it.

use super::line::Line;
use super::original::Original;
use super::pointers::{Matches, Pointers};
use super::{Form, Proof, Reference, Space, program};
use crate::bytes::u32_at;
use crate::error::{Error, Result, excerpt};
use crate::memory::Position;
use crate::patch::{self, Change, Draft, HexBytes};
use crate::text::Encoding;
use std::collections::HashSet;

pub struct Written<A> {
    pub address: A,
    pub size: usize,
    pub budget: usize,
    pub moved_to: Option<A>,
    pub repointed: Vec<A>,
    /// Words that have the line's address, and are not known to be pointers.
    pub left_alone: Vec<A>,
}

pub struct Writer<'a, S: Space> {
    pub original: Original<'a, S>,
    pub matches: Matches<S::Address>,
    pub encoding: &'a Encoding,
    force: bool,
    /// The first word that was taken for a pointer because of its neighbours.
    pub inferred: Option<S::Address>,
}

impl<'a, S: Space> Writer<'a, S> {
    pub fn new(original: Original<'a, S>, matches: Matches<S::Address>, encoding: &'a Encoding, force: bool) -> Self {
        Self { original, matches, encoding, force, inferred: None }
    }

    pub fn write(
        &mut self,
        line: &Line<S::Address>,
        moved_to: Option<S::Address>,
    ) -> Result<(patch::Line, Written<S::Address>)> {
        let mut stored = line.stored.clone();
        if moved_to.is_none() {
            // Zero may be a letter, which a terminator never is.
            stored.extend(line.terminator().iter().cycle().take(line.original.len().saturating_sub(stored.len())));
            stored.resize(line.original.len(), 0);
        }
        let place = moved_to.unwrap_or(line.address());
        // A pointer may be code, but text must not land on any.
        if !self.force {
            self.original.space.guard(place.span(stored.len()))?;
        }
        let mut record = patch::Line {
            id: line.home.id.clone(),
            is_moved: moved_to.is_some(),
            is_laid_out: false,
            moved_from: moved_to.map(|_| HexBytes(line.original.clone())),
            text: self.original.change(place, stored)?,
            references: Vec::new(),
        };
        let mut report = Written {
            address: line.address(),
            size: line.size(),
            budget: line.budget(),
            moved_to,
            repointed: Vec::new(),
            left_alone: Vec::new(),
        };
        if moved_to.is_some() {
            let pointers = self.pointers_to(line)?;
            for reference in &pointers.known {
                record.references.extend(self.repoint(reference, place)?);
                report.repointed.push(reference.from);
            }
            // Two pairs may have an instruction in common.
            let mut seen = HashSet::new();
            record.references.retain(|change| seen.insert(self.original.address_of(change)));
            report.repointed.dedup();
            report.left_alone = pointers.lookalikes;
        }
        Ok((record, report))
    }

    fn judge(&mut self, line: &Line<S::Address>) -> Result<Pointers<S::Address>> {
        let remembered = self.remembered_pointers(line)?;
        self.matches.judge(&mut self.original, line.address(), remembered, self.encoding)
    }

    /// Whether the line can move and leave nothing that might lead to its old place.
    pub fn are_all_pointers_known(&mut self, line: &Line<S::Address>) -> Result<bool> {
        let Pointers { known, lookalikes, .. } = self.judge(line)?;
        Ok(lookalikes.is_empty() && !known.is_empty() && known.iter().all(|it| !matches!(it.form, Form::Fixed(_))))
    }

    /// The references to a line that can be turned only so far.
    pub fn ties(&self, line: &Line<S::Address>) -> Vec<Reference<S::Address>> {
        let is_tie = |it: &&Reference<_>| matches!(it.form, Form::Low { .. } | Form::Pair { is_shared: true, .. });
        self.matches.of_line(line.address()).iter().filter(is_tie).cloned().collect()
    }

    pub fn reaches(&mut self, ties: &[Reference<S::Address>], place: S::Address) -> bool {
        ties.iter().all(|tie| self.repoint(tie, place).is_ok())
    }

    fn pointers_to(&mut self, line: &Line<S::Address>) -> Result<Pointers<S::Address>> {
        let pointers = self.judge(line)?;
        if pointers.is_inferred {
            let entry = pointers.known.iter().find(|it| it.proof == Proof::Unknown);
            self.inferred = self.inferred.or(entry.map(|it| it.from));
        }
        match (&pointers.known[..], &pointers.lookalikes[..]) {
            ([], []) => Err(immovable(line.address(), "nothing was found that points at it (offset tables need `base`)")
                .then("Shorten it, or see what xrefs finds. For any other kind of table, or bytecode, describe its file with the format tool.")),
            ([], lookalikes) => {
                let words = excerpt(&format!("{:?}", &lookalikes[..lookalikes.len().min(10)]), 200);
                let why = format!("the words at {words} have its address, but none is known to be a pointer");
                Err(immovable(line.address(), &why)
                    .then("If one is, give it as `table`, or its table with `pointers`."))
            }
            _ => Ok(pointers),
        }
    }

    /// The words that led to the line when it was last moved. Those of version 1 journals were never checked.
    fn remembered_pointers(&mut self, line: &Line<S::Address>) -> Result<Vec<Reference<S::Address>>> {
        let mut remembered = Vec::new();
        let is_of_line = |draft: &&Draft| draft.moved_from.as_deref() == Some(&line.original);
        let last_moved = line.moved_draft().or(self.original.drafts.last_moved(&line.home.id));
        let Some(draft) = last_moved.filter(is_of_line) else { return Ok(remembered) };
        let Some(moved_to) = self.original.address_of(&draft.text) else { return Ok(remembered) };
        let distance = moved_to.number().wrapping_sub(line.address().number()) as u32;
        for change in &draft.references {
            let Some(from) = self.original.address_of(change) else { continue };
            let Some((old, new)) = u32_at(change.original(), 0).zip(u32_at(&change.new, 0)) else { continue };
            // The upper half of a pair has not moved by the distance, and the code is searched for pairs anyway.
            if new.wrapping_sub(old) == distance && self.original.word(from)? == Some(old) {
                let base = self.original.space.address_from_sum((line.address().number() as u32).wrapping_sub(old));
                remembered.push(Reference {
                    from,
                    to: line.address(),
                    form: Form::Offset { base },
                    proof: Proof::Proven,
                });
            }
        }
        Ok(remembered)
    }

    fn repoint(&mut self, reference: &Reference<S::Address>, target: S::Address) -> Result<Vec<Change>> {
        let Reference { from, to, form, .. } = *reference;
        let unwritable = |kind: &str| immovable(to, &format!("the {kind} reference at {from} cannot be rewritten"));
        let distance = match form {
            Form::Fixed(kind) => return Err(unwritable(kind)),
            Form::Offset { .. } => Some(target.number().wrapping_sub(to.number()) as u32),
            Form::Pointer | Form::Pair { .. } | Form::Low { .. } => self.original.space.distance(to, target),
        };
        let distance = distance.ok_or_else(|| immovable(to, &format!("{target} is not loaded with the program")))?;
        let old = self.original.word(from)?.ok_or_else(lost_place)?;
        if let Form::Low { address } = form {
            let why =
                format!("only the low half of its address is known, at {from}, so its place must share the upper half");
            let new = program::shifted_low(old, address, distance).ok_or_else(|| immovable(to, &why))?;
            return Ok(vec![self.original.change(from, new.to_le_bytes().into())?]);
        }
        let Form::Pair { high, is_shared } = form else {
            return Ok(vec![self.original.change(from, old.wrapping_add(distance).to_le_bytes().into())?]);
        };
        let old_high = self.original.word(high)?.ok_or_else(lost_place)?;
        let (new_high, new) = program::shifted_pair(old_high, old, distance).ok_or_else(|| unwritable("lui_pair"))?;
        let mut changes = Vec::new();
        if new_high != old_high {
            if is_shared {
                let why = format!(
                    "the lui at {high} serves other addresses too, so the free space must share its upper half"
                );
                return Err(immovable(to, &why));
            }
            changes.push(self.original.change(high, new_high.to_le_bytes().into())?);
        }
        changes.push(self.original.change(from, new.to_le_bytes().into())?);
        Ok(changes)
    }
}

fn immovable(line: impl Position, why: &str) -> Error {
    error!(TextOverflow, "the text at {line} cannot be moved: {why}").then("Shorten it, or see what xrefs finds.")
}

pub fn lost_place() -> Error {
    error!(Internal, "a planned change has no address")
}
