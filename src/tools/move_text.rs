//! Moves translations that do not fit to free space, and repoints their references.

use super::space::Space;
use super::write_text::Line;
use crate::contract::{Hex, wire as w};
use crate::error::{Error, Result, excerpt};
use crate::project::patches::Write;
use crate::psp::Span;
use crate::psp::xrefs::{Kind, Reference, repointed_pair};

/// How far after a text free space for it is looked for.
const NEARBY: u32 = 64 * 1024;

/// Hands out free space.
pub struct Mover<'a> {
    pub memory: &'a Span,
    pub references: &'a [Reference],
    pub base: u32,
    /// The next free address.
    pub free: u32,
}

pub fn size_of(long: &[&Line]) -> u32 {
    long.iter().map(|line| line.stored.len().next_multiple_of(4) as u32).sum()
}

pub fn check_free(there: &Span, needed: u32) -> Result<()> {
    let empty = there.bytes.iter().take_while(|byte| **byte == there.bytes[0] && matches!(**byte, 0 | 0xFF)).count();
    if empty < needed as usize {
        return Err(error!(TextOverflow, "{needed} bytes are needed and {} has {empty} free", Hex(there.address))
            .then("Give other free space: a long run of zeros that no earlier patch has taken."));
    }
    Ok(())
}

/// Says by how much each line is too long, and where room for them might be had.
pub fn overflow(space: &mut Space, long: &[&Line]) -> Result<Error> {
    let size = size_of(long);
    let excess = |line: &&Line| {
        let (excess, budget) = (line.stored.len() - line.room, line.room - line.terminator_size);
        format!("{} by {excess} bytes (budget {budget})", Hex(line.address))
    };
    let listed = excerpt(&long.iter().map(excess).collect::<Vec<_>>().join(", "), 2000);
    let error = error!(TextOverflow, "nothing was written; too long: {listed}");
    let last = long.iter().map(|line| line.address & !3).max().unwrap_or_default();
    let after = space.read_some(last, NEARBY + size)?;
    // The run's first word is left, since it may end the string before it.
    let run = memchr::memmem::find(&after, &vec![0; size as usize + 7]).map(|at| (at as u32).next_multiple_of(4) + 4);
    Ok(match run {
        Some(offset) => error.then(format!(
            "Shorten it, or give free_space. The nearest zeros that would do are at {}; ppsspp_xrefs and \
             ppsspp_trace_memory_access show whether the game uses them.",
            Hex(last + offset)
        )),
        None => error,
    })
}

impl Mover<'_> {
    /// The old text stays, for whatever points into the middle of it.
    pub fn relocate(&mut self, line: &Line, writes: &mut Vec<Write>, report: &mut w::WrittenText) -> Result<()> {
        let target = self.free;
        self.free += line.stored.len().next_multiple_of(4) as u32;
        let stuck = |why: String| {
            error!(TextOverflow, "the text at {} cannot be moved: {why}", Hex(line.address))
                .then("Shorten it, or see ppsspp_xrefs.")
        };
        // The text comes first, so that nothing points at it before it is there.
        writes.push(line.write(target, line.stored.clone()));
        for reference in self.references.iter().filter(|it| it.to == line.address && it.kind != Kind::Stack) {
            let old = self.memory.instruction(reference.from).unwrap_or_default();
            let word = match reference.kind {
                Kind::Pointer => old.word & 0x4000_0000 | target,
                Kind::Offset => target.wrapping_sub(self.base),
                Kind::Pair { lui, is_shared } => {
                    let old_lui = self.memory.word(lui).unwrap_or_default();
                    let (new_lui, low) = repointed_pair(old_lui, old, target);
                    if new_lui != old_lui && is_shared {
                        return Err(stuck(format!(
                            "the lui at {} serves other addresses too, so the free space must share its upper half",
                            Hex(lui)
                        )));
                    }
                    if new_lui != old_lui {
                        writes.push(line.write(lui, new_lui.to_le_bytes().into()));
                    }
                    low
                }
                _ => {
                    return Err(stuck(format!(
                        "the {} reference at {} cannot be rewritten",
                        reference.kind.name(),
                        Hex(reference.from)
                    )));
                }
            };
            writes.push(line.write(reference.from, word.to_le_bytes().into()));
            report.repointed.push(Hex(reference.from));
        }
        if report.repointed.is_empty() {
            return Err(stuck("nothing was found that points at it (offset tables need `base`)".into()));
        }
        report.moved_to = Some(Hex(target));
        Ok(())
    }
}
