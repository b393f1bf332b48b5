//! Carries changes, most of them made in RAM, over to the bytes of the disc's files.

use super::Plan;
use crate::bytes::u32_at;
use crate::call::Call;
use crate::error::Result;
use crate::memory::{DiscPosition, FileOffset, Overlay, Position, RamAddress};
use crate::patch::latest::Latest;
use crate::patch::locate::{FilePlace, Locator, is_worth_searching};
use crate::patch::{Change, Draft, Line, Patch, Skipped};
use crate::psp::layout::canonical;
use rangemap::RangeMap;

/// Why a change cannot go on the disc.
#[derive(Clone, Copy, PartialEq, strum::Display)]
enum Obstacle {
    #[strum(to_string = "it traces to no disc file: a variable, free RAM, or part of an encrypted executable")]
    NoFile,
    #[strum(to_string = "its old bytes are not on the disc exactly once: compressed, encrypted or repeated")]
    NotUnique,
    #[strum(to_string = "the game had changed these bytes since it loaded them")]
    ChangedByGame,
    #[strum(to_string = "it runs past the end of its file")]
    PastEnd,
    #[strum(to_string = "the file does not hold its old bytes; a patched copy cannot be built on")]
    OtherBytes,
    #[strum(to_string = "it overlaps another line's translation")]
    Overlap,
    #[strum(to_string = "none of the pointers to its moved text is stored on the disc in a form that can be rewritten")]
    NoPointer,
}

/// A change as it is to be made to the disc.
struct Edit {
    position: DiscPosition,
    bytes: Vec<u8>,
    /// For the program, whose bytes are as loaded and have yet to have their relocations taken off.
    loaded_at: Option<RamAddress>,
}

pub struct Planner<'a> {
    call: &'a Call,
    locator: Locator<'a>,
    file_edits: Overlay<DiscPosition>,
    program_edits: Overlay<RamAddress>,
    taken: RangeMap<DiscPosition, Draft>,
    skipped: Vec<Skipped>,
    passing_pointers: usize,
    has_overlaps: bool,
    /// A line whose text and pointer the game loads separately.
    split_line: Option<String>,
}

impl<'a> Planner<'a> {
    pub fn new(call: &'a Call, locator: Locator<'a>) -> Self {
        Self {
            call,
            locator,
            file_edits: Overlay::default(),
            program_edits: Overlay::default(),
            taken: RangeMap::new(),
            skipped: Vec::new(),
            passing_pointers: 0,
            has_overlaps: false,
            split_line: None,
        }
    }

    /// Searches the disc for the old bytes of those changes that nothing else places.
    pub fn search_for<'b>(&mut self, changes: impl Iterator<Item = &'b Change>) -> Result<()> {
        let locator = &mut self.locator;
        let unplaced = changes.filter(|change| {
            locator.in_program(change.site.anchor(), change.new.len()).is_none()
                && locator.by_source(change.site.source()).is_none()
        });
        let wanted: Vec<_> = unplaced.map(Change::original).collect();
        self.locator.search(self.call, wanted.into_iter())
    }

    pub fn carry_writes(&mut self, patch: &Patch) -> Result<()> {
        for change in &patch.writes {
            match self.edit_for(change, None)? {
                Ok(edit) => self.make(&edit),
                Err(obstacle) => self.skip(patch, change, obstacle),
            }
        }
        Ok(())
    }

    /// A line is carried whole or not at all: half of a moved text would be a dangling pointer.
    pub fn carry_line(&mut self, Latest { draft, home }: &Latest) -> Result<()> {
        let mut edits = Vec::new();
        let mut passing_pointers = 0;
        for (index, change) in draft.changes().enumerate() {
            let is_text = index == 0;
            let edit = self.edit_for(change, home.filter(|_| is_text && !draft.is_moved))?;
            match edit.and_then(|edit| self.check_room(edit, draft)) {
                Ok(edit) => edits.push(edit),
                Err(obstacle) if !is_text && obstacle != Obstacle::Overlap && self.is_made_by_game(draft, change) => {
                    passing_pointers += 1;
                }
                Err(obstacle) => {
                    self.skip(&draft.patch, change, obstacle);
                    return Ok(());
                }
            }
        }
        if draft.is_moved && edits.len() == 1 {
            self.skip(&draft.patch, &draft.text, Obstacle::NoPointer);
            return Ok(());
        }
        for edit in &edits {
            self.make(edit);
            self.taken.insert(edit.position.span(edit.bytes.len()), draft.clone());
        }
        self.passing_pointers += passing_pointers;
        if self.split_line.is_none() && is_split(draft) {
            self.split_line = Some(draft.text.site.to_string());
        }
        Ok(())
    }

    fn check_room(&self, edit: Edit, line: &Line) -> Result<Edit, Obstacle> {
        // A line in its own place may be written over an earlier line that stood there.
        let is_rival = |other: &Draft| line.is_moved || other.id != line.id;
        let is_taken = self.taken.overlapping(edit.position.span(edit.bytes.len())).any(|(_, other)| is_rival(other));
        if is_taken { Err(Obstacle::Overlap) } else { Ok(edit) }
    }

    /// Whether a pointer that is not on the disc is one that the game computes, and so will compute again. In a
    /// module whose file cannot be read, it may as well be stored.
    fn is_made_by_game(&self, line: &Line, pointer: &Change) -> bool {
        let target = u32_at(&pointer.new, 0).map(|word| canonical(RamAddress(word)));
        let is_readable = |module: &str| self.locator.program.as_ref().is_some_and(|(_, it)| it.name == module);
        let is_in_known_memory =
            pointer.site.anchor().is_some_and(|it| it.module.is_empty() || is_readable(&it.module));
        target == line.text.site.ram_address() && is_in_known_memory
    }

    /// `position` is given where it is known already.
    fn edit_for(&mut self, change: &Change, position: Option<DiscPosition>) -> Result<Result<Edit, Obstacle>> {
        if let Some((address, position)) = self.locator.in_program(change.site.anchor(), change.new.len()) {
            return Ok(self.program_edit(change, address, position));
        }
        let known = position.and_then(|position| {
            let file = self.locator.disc.file_at(position)?.clone();
            Some(FilePlace { offset: FileOffset(position - file.start), file })
        });
        let place = known
            .or_else(|| self.locator.by_source(change.site.source()))
            .or_else(|| self.locator.by_content(change.original()));
        match place {
            Some(place) => self.file_edit(change, &place),
            None if is_worth_searching(change.original()) => Ok(Err(Obstacle::NotUnique)),
            None => Ok(Err(Obstacle::NoFile)),
        }
    }

    /// A change made after a reboot saw the original bytes, not an earlier patch's, and wins over that patch.
    fn program_edit(&self, change: &Change, address: RamAddress, position: DiscPosition) -> Result<Edit, Obstacle> {
        let loaded = self.locator.program.as_ref().map_or(&[][..], |(_, program)| program.memory.from(address));
        let untouched = loaded.get(..change.new.len()).ok_or(Obstacle::PastEnd)?;
        let mut edited = untouched.to_vec();
        self.program_edits.apply(address, &mut edited);
        if untouched != change.original() && edited != change.original() && edited != *change.new {
            return Err(Obstacle::ChangedByGame);
        }
        Ok(Edit { position, bytes: change.new.to_vec(), loaded_at: Some(address) })
    }

    fn file_edit(&mut self, change: &Change, place: &FilePlace) -> Result<Result<Edit, Obstacle>> {
        let untouched = self.locator.disc.read(&place.file, place.offset, change.new.len() as u64)?;
        if untouched.len() < change.new.len() {
            return Ok(Err(Obstacle::PastEnd));
        }
        let mut edited = untouched.clone();
        self.file_edits.apply(place.position(), &mut edited);
        let holds = |bytes: &[u8]| untouched == bytes || edited == bytes;
        let edit = |bytes: &[u8]| Edit { position: place.position(), bytes: bytes.into(), loaded_at: None };
        if holds(change.original()) || holds(&change.new) {
            return Ok(Ok(edit(&change.new)));
        }
        // Games turn a stored offset into a pointer by adding the address that the file was loaded to.
        let as_offset = |pointer: &[u8]| {
            let file_address = change.site.ram_address()? - place.offset.0 as u32;
            Some((RamAddress(u32::from_le_bytes(pointer.try_into().ok()?)) - file_address).to_le_bytes())
        };
        Ok(match as_offset(change.original()).zip(as_offset(&change.new)) {
            Some((old, new)) if holds(&old) || holds(&new) => Ok(edit(&new)),
            _ => Err(Obstacle::OtherBytes),
        })
    }

    fn make(&mut self, edit: &Edit) {
        match edit.loaded_at {
            Some(address) => self.program_edits.write(address, &edit.bytes),
            None => self.file_edits.write(edit.position, &edit.bytes),
        }
    }

    fn skip(&mut self, patch: &Patch, change: &Change, obstacle: Obstacle) {
        self.has_overlaps |= obstacle == Obstacle::Overlap;
        self.skipped.push(Skipped { patch_id: patch.id, place: change.site.to_string(), reason: obstacle.to_string() });
    }

    pub fn finish(mut self) -> Result<Plan> {
        self.store_program()?;
        if self.passing_pointers > 0 {
            self.call.notice(format!(
                "{} pointers that were changed in RAM are not stored on the disc; the game should make them again from \
                 those that are.",
                self.passing_pointers
            ));
        }
        if let Some(place) = self.split_line {
            self.call.notice(format!(
                "The text at {place} is loaded apart from a pointer to it, so it shows only while the game loads both \
                 to the addresses that they had. Free space in the pointer's own file is safer."
            ));
        }
        if self.has_overlaps {
            self.call.notice("A line whose place another has taken ships once it is written again with free_space.");
        }
        Ok(Plan { edits: self.file_edits, skipped: self.skipped })
    }

    /// Finds the bytes that the program's file must hold in order to load with its edits.
    fn store_program(&mut self) -> Result<()> {
        let Some((file, program)) = &self.locator.program else { return Ok(()) };
        let mut wanted = program.memory.clone();
        self.program_edits.apply(wanted.address, &mut wanted.bytes);
        if wanted.bytes == program.memory.bytes {
            return Ok(());
        }
        let before = self.locator.disc.read(file, FileOffset(0), file.size)?;
        let mut after = before.clone();
        if let Some(address) = program.rewrite(&mut after, &wanted)?.first() {
            bail!(VerifyMismatch, "a relocation at {address} cannot give the patched word; undo that patch");
        }
        for (offset, (old, new)) in before.iter().zip(after).enumerate() {
            if *old != new {
                self.file_edits.write(file.start.after(offset), &[new]);
            }
        }
        // PPSSPP boots BOOT.BIN only if it does not recognise EBOOT.BIN.
        if let Some(encrypted) = self.locator.disc.encrypted_program() {
            self.file_edits.write(encrypted.start, &[0; 4]);
            self.call.notice(
                "The plain BOOT.BIN is patched, and EBOOT.BIN is disabled so that PPSSPP boots that. For a PSP, \
                 copy BOOT.BIN over EBOOT.BIN.",
            );
        }
        Ok(())
    }
}

/// Whether a stored pointer reaches the text only by the luck of where the game's heap put them.
fn is_split(line: &Line) -> bool {
    let is_on_heap = |change: &Change| change.site.anchor().is_some_and(|anchor| anchor.module.is_empty());
    line.references.iter().any(|pointer| {
        let is_stored = pointer.site.source().is_some() || !is_on_heap(pointer);
        let is_apart = pointer.site.medium().0 != line.text.site.medium().0;
        is_stored && is_apart && (is_on_heap(pointer) || is_on_heap(&line.text))
    })
}
