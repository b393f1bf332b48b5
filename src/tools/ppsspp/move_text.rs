//! Finds each translation a place: its own where it fits, else free space that its references are turned to.

use super::drafts::{Drafts, with_restored};
use super::space::Space;
use super::wire as w;
use super::write_text::Line;
use crate::call::Call;
use crate::contract::Hex;
use crate::error::{Error, Result, excerpt};
use crate::project::patches::{Role, Write};
use crate::psp::Span;
use crate::psp::xrefs::{Kind, Reference, repointed_pair};
use std::collections::{BTreeMap, HashSet};

/// How far after a text free space for it is looked for.
const NEARBY: u32 = 64 * 1024;
/// Marks a byte of free space that another line's translation has taken.
const TAKEN: u8 = 1;

pub struct Request<'a> {
    pub lines: &'a [Line],
    pub drafts: &'a Drafts,
    /// What the references are offsets from, if they are.
    pub base: Option<u32>,
    pub free_space: Option<u32>,
    pub free_size: Option<u32>,
    pub force: bool,
}

struct Planner<'a, 'session> {
    request: Request<'a>,
    space: &'a mut Space<'session>,
    /// As it would be with no translation of these lines.
    memory: Span,
    restored: BTreeMap<u32, u8>,
    writes: Vec<Write>,
}

pub fn plan(call: &Call, space: &mut Space, request: Request) -> Result<(Vec<Write>, Vec<w::WrittenText>)> {
    let lines = request.lines;
    let (mut memory, mut restored) = (space.everything()?, BTreeMap::new());
    lines.iter().for_each(|line| request.drafts.take_back(&line.id, &mut memory, &mut restored));
    let start = lines.iter().map(|line| line.address).min().unwrap_or_default();
    let end = lines.iter().map(|line| line.address + line.room as u32).max().unwrap_or_default();
    let references = space.references(&memory, &(start..end), request.base)?;
    warn_of_references_inside(call, lines, &references);

    let mut planner = Planner { request, space, memory, restored, writes: Vec::new() };
    let mut places = planner.places_for_long_lines()?.into_iter();
    let mut written = Vec::new();
    for line in lines {
        let mut report = w::WrittenText {
            address: Hex(line.address),
            size: (line.stored.len() - line.terminator_size) as u32,
            budget: (line.room - line.terminator_size) as u32,
            ..Default::default()
        };
        match if line.fits() { None } else { places.next() } {
            Some(place) => {
                // The old text stays, for whatever points into the middle of it.
                planner.write_text(line, place, line.stored.len())?;
                report.repointed = planner.repoint(line, place, &references)?;
                report.moved_to = Some(Hex(place));
            }
            None => planner.write_text(line, line.address, line.room)?,
        }
        written.push(report);
    }
    Ok((with_restored(planner.restored, planner.writes), written))
}

impl Planner<'_, '_> {
    fn original(&mut self, address: u32, size: u32) -> Result<Vec<u8>> {
        let mut bytes = self.space.read_some(address, size)?;
        for (at, byte) in self.restored.range(address..address.saturating_add(bytes.len() as u32)) {
            bytes[(at - address) as usize] = *byte;
        }
        Ok(bytes)
    }

    /// The original bytes, marked where other lines have taken them.
    fn vacancies(&mut self, address: u32, size: u32) -> Result<Span> {
        let mut span = Span { address, bytes: self.original(address, size)? };
        let ours: HashSet<_> = self.request.lines.iter().map(|line| &line.id).collect();
        let source = self.space.source(address)?;
        for at in self.request.drafts.taken(&ours, address, source.as_ref()).into_iter().flatten() {
            span.bytes_mut(at, 1).into_iter().for_each(|byte| byte.fill(TAKEN));
        }
        Ok(span)
    }

    fn places_for_long_lines(&mut self) -> Result<Vec<u32>> {
        let long: Vec<_> = self.request.lines.iter().filter(|line| !line.fits()).collect();
        let sizes = long.iter().map(|line| line.stored.len().next_multiple_of(4) as u32);
        let Some(free) = self.request.free_space.filter(|_| !long.is_empty()) else {
            // Each may still fit where it was moved to before.
            let drafts = self.request.drafts;
            let earlier =
                |line: &&Line| Some(drafts.text(&line.id).filter(|it| it.new.len() >= line.stored.len())?.address);
            return match long.iter().map(earlier).collect() {
                Some(places) => Ok(places),
                None => Err(self.overflow(&long, sizes.sum())?),
            };
        };
        let mut next = free.saturating_add(3) & !3;
        let needed = next - free + sizes.clone().sum::<u32>();
        let there = self.vacancies(free, needed.min(self.request.free_size.unwrap_or(needed)))?.bytes;
        let is_empty = |byte: &&u8| self.request.force || **byte == there[0] && matches!(**byte, 0 | 0xFF);
        let empty = there.iter().take_while(is_empty).count();
        if empty < needed as usize {
            return Err(error!(TextOverflow, "{needed} bytes are needed and {} has {empty} free", Hex(free))
                .then("Give other free space: a long run of zeros that no other line has taken."));
        }
        let mut places = Vec::new();
        for size in sizes {
            places.push(next);
            next += size;
        }
        Ok(places)
    }

    /// Says by how much each line is too long, and where `size` bytes for them might be had.
    fn overflow(&mut self, long: &[&Line], size: u32) -> Result<Error> {
        let excess = |line: &&Line| {
            let (excess, budget) = (line.stored.len() - line.room, line.room - line.terminator_size);
            format!("{} by {excess} bytes (budget {budget})", Hex(line.address))
        };
        let listed = excerpt(&long.iter().map(excess).collect::<Vec<_>>().join(", "), 2000);
        let error = error!(TextOverflow, "nothing was written; too long: {listed}");
        let last = long.iter().map(|line| line.address & !3).max().unwrap_or_default();
        let after = self.vacancies(last, NEARBY + size)?.bytes;
        // The run's first word is left, since it may end the string before it.
        let run = memchr::memmem::find(&after, &vec![0; size as usize + 7]).map(|at| at.next_multiple_of(4) + 4);
        Ok(match run {
            Some(offset) => error.then(format!(
                "Shorten it, or give free_space. The nearest zeros that would do are at {}; ppsspp_xrefs and \
                 ppsspp_trace_memory_access show whether the game uses them.",
                Hex(last + offset as u32)
            )),
            None => error,
        })
    }

    fn write(&mut self, line: &Line, address: u32, bytes: Vec<u8>, is_text: bool) -> Result<()> {
        let original = self.original(address, bytes.len() as u32)?;
        self.writes.push(Write { address, bytes, role: Some(Role::Line { id: line.id.clone(), is_text, original }) });
        Ok(())
    }

    fn write_text(&mut self, line: &Line, address: u32, size: usize) -> Result<()> {
        // A reference may be code, but text must not land on any.
        if let (Space::Memory(view), false) = (&mut *self.space, self.request.force) {
            view.guard(address, size as u32)?;
        }
        let mut padded = line.stored.clone();
        padded.resize(size, 0);
        self.write(line, address, padded, true)
    }

    fn repoint(&mut self, line: &Line, target: u32, references: &[Reference]) -> Result<Vec<Hex>> {
        let stuck = |why: String| {
            error!(TextOverflow, "the text at {} cannot be moved: {why}", Hex(line.address))
                .then("Shorten it, or see ppsspp_xrefs.")
        };
        let mut repointed = Vec::new();
        for reference in references.iter().filter(|it| it.to == line.address && it.kind != Kind::Stack) {
            let old = self.memory.instruction(reference.from).unwrap_or_default();
            let word = match reference.kind {
                Kind::Pointer => old.word & 0x4000_0000 | target,
                Kind::Offset => target.wrapping_sub(self.request.base.unwrap_or(0)),
                Kind::Pair { lui, is_shared } => {
                    let old_lui = self.memory.word(lui).unwrap_or_default();
                    let (new_lui, low) = repointed_pair(old_lui, old, target);
                    if new_lui != old_lui && is_shared {
                        let lui = Hex(lui);
                        return Err(stuck(format!(
                            "the lui at {lui} serves other addresses too, so the free space must share its upper half"
                        )));
                    } else if new_lui != old_lui {
                        self.write(line, lui, new_lui.to_le_bytes().into(), false)?;
                    }
                    low
                }
                _ => {
                    let (kind, from) = (reference.kind.name(), Hex(reference.from));
                    return Err(stuck(format!("the {kind} reference at {from} cannot be rewritten")));
                }
            };
            self.write(line, reference.from, word.to_le_bytes().into(), false)?;
            repointed.push(Hex(reference.from));
        }
        if repointed.is_empty() {
            return Err(stuck("nothing was found that points at it (offset tables need `base`)".into()));
        }
        Ok(repointed)
    }
}

fn warn_of_references_inside(call: &Call, lines: &[Line], references: &[Reference]) {
    let ends: BTreeMap<u32, u32> =
        lines.iter().filter(|line| line.fits()).map(|line| (line.address, line.address + line.room as u32)).collect();
    let mut inside = references.iter().filter(|it| matches!(it.kind, Kind::Pointer | Kind::Pair { .. }));
    let found =
        inside.find_map(|it| Some((it, ends.range(..it.to).next_back().filter(|(_, end)| it.to + 1 < **end)?.0)));
    if let Some((reference, line)) = found {
        call.notice(format!(
            "{} points at {}, inside the text at {}. If another string starts there, or this one really does, undo.",
            Hex(reference.from),
            Hex(reference.to),
            Hex(*line)
        ));
    }
}
