//! Carries patches made in memory over to the bytes of the disc's files.

use super::wire as w;
use crate::bytes::little_endian;
use crate::call::Call;
use crate::error::Result;
use crate::media::disc::{Disc, File};
use crate::ppsspp::target::origin;
use crate::project::patches::{Change, Patch, outcome};
use crate::psp::Span;
use crate::psp::executable::Executable;
use std::collections::{BTreeMap, HashSet};

/// Fewer bytes than this say too little to be searched for.
const SHORTEST_SEARCH: usize = 8;

/// New bytes by their position in the image.
type Edits = BTreeMap<u64, u8>;

pub struct Plan {
    pub edits: Edits,
    pub skipped: Vec<w::Skipped>,
}

/// A patch is carried whole or not at all: half of a moved text would be a dangling pointer.
pub fn plan(call: &Call, disc: &mut Disc, patches: &[Patch]) -> Result<Plan> {
    let program = disc.executable().ok();
    let mut wanted = program.as_ref().map(|(_, program)| program.memory.clone()).unwrap_or_default();
    let mut plan = Plan { edits: Edits::new(), skipped: Vec::new() };
    let mut taken = HashSet::new();
    for patch in &outcome(patches) {
        call.check()?;
        let mut taking = Vec::new();
        let (mut edits, mut memory) = (plan.edits.clone(), wanted.clone());
        let mut refusal = None;
        for change in &patch.changes {
            let in_program = program.as_ref().and_then(|(file, it)| Some((file, it, stored_address(it, change)?)));
            let position = match in_program {
                Some((file, program, address)) => into_program(&program.memory, &mut memory, address, change)
                    .map(|()| file.offset + u64::from(program.file_offset(address).unwrap_or_default())),
                None => into_file(call, disc, &mut edits, change)?,
            };
            // Where a line was put is free in the other space, RAM or file, and after an undo.
            let carried = position.and_then(|start| {
                let places = (start..).take(change.line().map_or(0, |_| change.new.len()));
                let is_taken = places.clone().any(|place| taken.contains(&place));
                taking.extend(places);
                if is_taken { Err("it overlaps another line's translation") } else { Ok(()) }
            });
            if let Err(reason) = carried {
                refusal = Some(w::Skipped { id: patch.id, place: change.location(), reason: reason.into() });
                break;
            }
        }
        match refusal {
            Some(skipped) => plan.skipped.push(skipped),
            None => {
                plan.edits = edits;
                wanted = memory;
                taken.extend(taking);
            }
        }
    }
    if let Some((file, program)) = program.filter(|(_, program)| program.memory.bytes != wanted.bytes) {
        let before = disc.read(&file, 0, file.size)?;
        let mut after = before.clone();
        if let Some(address) = program.rewrite(&mut after, &wanted)?.first() {
            bail!(VerifyMismatch, "a relocation at 0x{address:08X} cannot give the patched word; undo that patch");
        }
        plan.edits
            .extend((file.offset..).zip(after).zip(before).filter(|((_, new), old)| new != old).map(|(edit, _)| edit));
        // PPSSPP boots BOOT.BIN only if it does not recognise EBOOT.BIN.
        if let Some(encrypted) = disc.encrypted_program() {
            plan.edits.extend((encrypted.offset..).zip([0; 4]));
            call.notice(
                "The plain BOOT.BIN is patched, and EBOOT.BIN is disabled so that PPSSPP boots that. For a PSP, \
                 copy BOOT.BIN over EBOOT.BIN.",
            );
        }
    }
    Ok(plan)
}

/// Where the change lies in the program as we load it, if the file stores all of it.
fn stored_address(program: &Executable, change: &Change) -> Option<u32> {
    let place = change.place.as_ref().filter(|place| place.module == program.name)?;
    let address = program.memory.address.checked_add(place.offset)?;
    program
        .file_offset(address)
        .and(program.file_offset(address.checked_add(change.new.len().max(1) as u32 - 1)?))
        .map(|_| address)
}

/// A change made after a reboot saw the original bytes, not an earlier patch's, and wins over that patch.
fn into_program(original: &Span, memory: &mut Span, address: u32, change: &Change) -> Result<(), &'static str> {
    let now = memory
        .bytes_mut(address, change.new.len())
        .filter(|now| {
            **now == change.old[..] || **now == change.new[..] || original.from(address).starts_with(&change.old)
        })
        .ok_or("the game had changed these bytes since it loaded them")?;
    now.copy_from_slice(&change.new);
    Ok(())
}

/// The change's position in the image, or why it has none.
fn into_file(call: &Call, disc: &mut Disc, edits: &mut Edits, change: &Change) -> Result<Result<u64, &'static str>> {
    let tagged =
        change.source.as_ref().and_then(|source| origin::locate(disc, source)).map(|(file, offset, _)| (file, offset));
    let is_telling = change.old.len() >= SHORTEST_SEARCH && change.old.iter().any(|byte| *byte != change.old[0]);
    let (file, offset): (File, u64) = match tagged {
        Some(place) => place,
        None if !is_telling => {
            return Ok(Err("it traces to no disc file: a variable, free RAM, or part of an encrypted executable"));
        }
        None => match origin::find_content(call, disc, &change.old, 2)? {
            (mut found, true) if found.len() == 1 => found.remove(0),
            _ => return Ok(Err("its old bytes are not on the disc exactly once: compressed, encrypted or repeated")),
        },
    };
    let original = disc.read(&file, offset, change.new.len() as u64)?;
    let mut stored = original.clone();
    if stored.len() < change.new.len() {
        return Ok(Err("it runs past the end of its file"));
    }
    let position = file.offset + offset;
    edits
        .range(position..position + stored.len() as u64)
        .for_each(|(at, byte)| stored[(at - position) as usize] = *byte);
    // A pointer that the game made by adding the file's address to a stored offset.
    let loaded_at = change.address.wrapping_sub(offset as u32);
    let as_offset = |pointer: &[u8]| {
        if pointer.len() == 4 {
            little_endian(pointer).wrapping_sub(loaded_at).to_le_bytes().to_vec()
        } else {
            Vec::new()
        }
    };
    let holds = |bytes: &Vec<u8>| stored == *bytes || original == *bytes;
    let new = match [&change.old, &change.new].map(|bytes| (holds(bytes), holds(&as_offset(bytes)))) {
        [(true, _), _] | [_, (true, _)] => change.new.clone(),
        [(_, true), _] | [_, (_, true)] => as_offset(&change.new),
        _ => return Ok(Err("the file does not hold its old bytes; a patched copy cannot be built on")),
    };
    edits.extend((position..).zip(new));
    Ok(Ok(position))
}
