//! Carries changes, most of them made in RAM, over to the bytes of the disc's files.

use super::{FileEdits, Plan};
use crate::bytes::u32_at;
use crate::call::Call;
use crate::error::Result;
use crate::media::LARGEST_UNPACKED;
use crate::media::described::DescribedFile;
use crate::memory::{FileOffset, Position, RamAddress};
use crate::patch::latest::Latest;
use crate::patch::locate::{FilePlace, Locator, is_worth_searching};
use crate::patch::{Change, Draft, Line, LineId, Patch, Replacements, Site, Skipped, Source, is_within};
use crate::project::Project;
use crate::psp::layout::canonical;
use rangemap::RangeMap;
use std::collections::HashMap;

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
    #[strum(to_string = "no description finds a text there any more")]
    NotDescribed,
}

/// A change as it is to be made to the disc.
struct Edit {
    place: Source,
    bytes: Vec<u8>,
    /// For the program, whose bytes are as loaded and have yet to have their relocations taken off.
    loaded_at: Option<RamAddress>,
    is_past_end: bool,
}

pub struct Planner<'a> {
    call: &'a Call,
    project: &'a Project,
    locator: Locator<'a>,
    replacements: Replacements,
    edits: FileEdits,
    taken: HashMap<String, RangeMap<FileOffset, Draft>>,
    /// The file of the last line, and its text if that is described.
    described: Option<(String, Option<DescribedFile<'a>>)>,
    skipped: Vec<Skipped>,
    missing: usize,
    superseded: usize,
    passing_pointers: usize,
    has_overlaps: bool,
    /// A line whose text and pointer the game loads separately.
    split_line: Option<String>,
}

impl<'a> Planner<'a> {
    pub fn new(call: &'a Call, project: &'a Project, locator: Locator<'a>, replacements: Replacements) -> Self {
        Self {
            call,
            project,
            locator,
            replacements,
            edits: FileEdits::default(),
            taken: HashMap::new(),
            described: None,
            skipped: Vec::new(),
            missing: 0,
            superseded: 0,
            passing_pointers: 0,
            has_overlaps: false,
            split_line: None,
        }
    }

    /// Searches the disc for the old bytes of those changes in RAM that nothing else places.
    pub fn search_for<'b>(&mut self, changes: impl Iterator<Item = &'b Change>) -> Result<()> {
        let mut wanted = Vec::new();
        for change in changes.filter(|change| change.site.anchor().is_some()) {
            if self.locator.in_program(change.site.anchor(), change.new.len()).is_none()
                && self.tagged_edit(change)?.is_none_or(|edit| edit.is_err())
            {
                wanted.push(change.original());
            }
        }
        self.locator.search(self.call, wanted.into_iter())
    }

    fn is_superseded(&mut self, patch: &Patch, place: Option<&Source>) -> bool {
        let is_superseded = place.is_some_and(|place| self.replacements.supersede(patch, &place.file));
        self.superseded += usize::from(is_superseded);
        is_superseded
    }

    pub fn carry_writes(&mut self, patch: &Patch) -> Result<()> {
        for change in &patch.writes {
            let edit = self.edit_for(change, None)?;
            if self.is_superseded(patch, edit.as_ref().map_or(change.site.source(), |edit| Some(&edit.place))) {
                continue;
            }
            match edit {
                Ok(edit) => self.make(&edit),
                Err(obstacle) => {
                    self.missing += usize::from(change.site.anchor().is_none());
                    self.skip(patch, change, obstacle);
                }
            }
        }
        Ok(())
    }

    pub fn carry_line(&mut self, line: &Latest) -> Result<()> {
        let Latest { draft, home } = line;
        if self.is_superseded(&draft.patch, home.as_ref().or(draft.text.site.source())) || self.lay_out(line)? {
            return Ok(());
        }
        let outcome = match draft.is_laid_out {
            true if home.is_some() => Err((&draft.text, Obstacle::NotDescribed)),
            true => Err((&draft.text, Obstacle::OtherBytes)),
            false => self.carry_changes(line)?,
        };
        if let Err((change, obstacle)) = outcome {
            self.missing += 1;
            self.skip(&draft.patch, change, obstacle);
        }
        Ok(())
    }

    /// Leaves the line to its file's description, however it was written. False if no description has it.
    fn lay_out(&mut self, Latest { draft, home }: &Latest) -> Result<bool> {
        let Some(home) = home.as_ref().filter(|_| !self.locator.disc.descriptions.0.is_empty()) else {
            return Ok(false);
        };
        if self.described.as_ref().is_none_or(|(path, _)| *path != home.file) {
            let Some(place) = self.locator.by_source(Some(home))? else { return Ok(false) };
            let remembered = draft.patch.placing.as_ref().map(|it| it.read_as.as_str()).filter(|it| !it.is_empty());
            let encoding =
                |named: Option<&str>| named.or(remembered).map(|name| self.project.encoding(name)).transpose();
            self.described = Some((home.file.clone(), DescribedFile::open(self.locator.disc, &place.file, encoding)?));
        }
        let Some((_, Some(described))) = &self.described else { return Ok(false) };
        let Some((_, old)) = described.text_at(home.offset.0) else { return Ok(false) };
        let bare = |text| if draft.is_laid_out { text } else { described.encoding.split_string(text).0 };
        if draft.original_text().map(bare) != Some(old) {
            return Ok(false);
        }
        let edit = self.edits.files.entry(home.file.clone()).or_default();
        let (_, texts) = edit.texts.get_or_insert_with(|| (described.encoding.clone(), Default::default()));
        texts.insert(home.offset.0, bare(&draft.text.new).into());
        Ok(true)
    }

    /// A line is carried whole or not at all: half of a moved text would be a dangling pointer.
    fn carry_changes<'b>(&mut self, line: &'b Latest) -> Result<Result<(), (&'b Change, Obstacle)>> {
        let draft = &line.draft;
        let mut edits = Vec::new();
        let mut passing_pointers = 0;
        for (index, change) in draft.changes().enumerate() {
            let edit = self.edit_for(change, Some(line))?;
            match edit.and_then(|edit| self.check_room(edit, draft)) {
                Ok(edit) => edits.push(edit),
                Err(obstacle) if index > 0 && obstacle != Obstacle::Overlap && self.is_made_by_game(draft, change) => {
                    passing_pointers += 1;
                }
                Err(obstacle) => return Ok(Err((change, obstacle))),
            }
        }
        if draft.is_moved && edits.len() == 1 {
            return Ok(Err((&draft.text, Obstacle::NoPointer)));
        }
        for edit in edits {
            self.make(&edit);
            if edit.is_past_end {
                self.edits.files.entry(edit.place.file.clone()).or_default().has_lines_appended = true;
            }
            self.taken
                .entry(edit.place.file)
                .or_default()
                .insert(edit.place.offset.span(edit.bytes.len()), draft.clone());
        }
        self.passing_pointers += passing_pointers;
        if self.split_line.is_none() && is_split(draft) {
            self.split_line = Some(draft.text.site.to_string());
        }
        Ok(Ok(()))
    }

    fn check_room(&self, edit: Edit, line: &Line) -> Result<Edit, Obstacle> {
        // A line in its own place may be written over an earlier line that stood there.
        let is_rival = |other: &Draft| line.is_moved || other.id != line.id;
        let range = edit.place.offset.span(edit.bytes.len());
        let is_taken =
            self.taken.get(&edit.place.file).is_some_and(|it| it.overlapping(&range).any(|(_, it)| is_rival(it)));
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

    /// `line` is the one that the change is a part of.
    fn edit_for(&mut self, change: &Change, line: Option<&Latest>) -> Result<Result<Edit, Obstacle>> {
        if let Some((address, place)) = self.locator.in_program(change.site.anchor(), change.new.len()) {
            return Ok(self.program_edit(change, address, place));
        }
        if let Some(place) = line.map(|line| self.beside_home(change, line)).transpose()?.flatten()
            && let Ok(edit) = self.file_edit(change, &place)?
        {
            return Ok(Ok(edit));
        }
        let tagged = self.tagged_edit(change)?;
        let is_stale = |edit: &Edit| line.is_some_and(|line| has_stale_tag(change, &edit.place, line));
        let obstacle = match tagged {
            Some(Ok(edit)) if !is_stale(&edit) => return Ok(Ok(edit)),
            Some(Err(obstacle)) => obstacle,
            _ if is_worth_searching(change.original()) && change.site.anchor().is_some() => Obstacle::NotUnique,
            _ => Obstacle::NoFile,
        };
        let by_content = self.locator.by_content(change.original()).filter(|_| change.site.anchor().is_some());
        match self.locator.by_source(by_content.as_ref())? {
            Some(place) => self.file_edit(change, &place),
            None => Ok(Err(obstacle)),
        }
    }

    /// Where a change in RAM lies in the file that has its line, if the game holds that file whole.
    fn beside_home(&mut self, change: &Change, line: &Latest) -> Result<Option<FilePlace>> {
        let anchors = change.site.anchor().zip(line.draft.id.place.as_ref());
        let Some((ours, homes)) = anchors.filter(|(ours, homes)| ours.module == homes.module) else { return Ok(None) };
        let Some(home) = self.locator.by_source(line.home.as_ref())? else { return Ok(None) };
        // An executable does not lie in memory as it does in its file.
        if ours != homes && home.file.read(FileOffset(0), 4)? == b"\x7FELF" {
            return Ok(None);
        }
        let offset = (home.offset.0 + u64::from(ours.offset.0)).checked_sub(homes.offset.0.into());
        Ok(offset.map(|offset| FilePlace { offset: FileOffset(offset), ..home }))
    }

    /// By the file that it was written to, or that the emulator says was read to there.
    fn tagged_edit(&mut self, change: &Change) -> Result<Option<Result<Edit, Obstacle>>> {
        let Some(outer) = self.locator.by_source(change.site.source())? else { return Ok(None) };
        let inner = outer.clone().innermost(self.locator.disc, change.new.len());
        Ok(Some(match self.file_edit(change, &inner)? {
            // The game may count its offsets from the start of the archive.
            Err(_) if inner.file.path != outer.file.path => self.file_edit(change, &outer)?,
            edit => edit,
        }))
    }

    /// A change made after a reboot saw the original bytes, not an earlier patch's, and wins over that patch.
    fn program_edit(&self, change: &Change, address: RamAddress, place: Source) -> Result<Edit, Obstacle> {
        let loaded = self.locator.program.as_ref().map_or(&[][..], |(_, program)| program.memory.from(address));
        let untouched = loaded.get(..change.new.len()).ok_or(Obstacle::PastEnd)?;
        let mut edited = untouched.to_vec();
        self.edits.program.bytes.apply(address, &mut edited);
        if untouched != change.original() && edited != change.original() && edited != *change.new {
            return Err(Obstacle::ChangedByGame);
        }
        Ok(Edit { place, bytes: change.new.to_vec(), loaded_at: Some(address), is_past_end: false })
    }

    fn file_edit(&mut self, change: &Change, place: &FilePlace) -> Result<Result<Edit, Obstacle>> {
        let mut untouched = place.file.read(place.offset, change.new.len() as u64)?;
        let is_past_end = untouched.len() < change.new.len();
        // Only what was written to the file itself can make it longer.
        let may_grow =
            matches!(change.site, Site::File(_)) && place.offset.0 < place.file.size() + LARGEST_UNPACKED as u64;
        if is_past_end && !may_grow {
            return Ok(Err(Obstacle::PastEnd));
        }
        untouched.resize(change.new.len(), 0);
        let mut edited = untouched.clone();
        self.edits.files.get(&place.file.path).inspect(|earlier| earlier.bytes.apply(place.offset, &mut edited));
        let holds = |bytes: &[u8]| untouched == bytes || edited == bytes;
        let edit = |bytes: &[u8]| Edit { place: place.source(), bytes: bytes.into(), loaded_at: None, is_past_end };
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
            Some(address) => self.edits.program.bytes.write(address, &edit.bytes),
            None => {
                self.edits.files.entry(edit.place.file.clone()).or_default().bytes.write(edit.place.offset, &edit.bytes)
            }
        }
    }

    fn skip(&mut self, patch: &Patch, change: &Change, obstacle: Obstacle) {
        self.has_overlaps |= obstacle == Obstacle::Overlap;
        self.skipped.push(Skipped { patch_id: patch.id, place: change.site.to_string(), reason: obstacle.to_string() });
    }

    pub fn finish(self) -> Plan {
        if self.superseded > 0 {
            self.call.notice(format!(
                "{} changes went with the old contents of files that were replaced since.",
                self.superseded
            ));
        }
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
        Plan { edits: self.edits, skipped: self.skipped, missing: self.missing }
    }
}

/// Whether a change has the same tag as its line, which was found in another file than that tag leads to.
fn has_stale_tag(change: &Change, tagged: &Source, line: &Latest) -> bool {
    let file = |id: &LineId| id.source.as_ref().map(|source| source.file.clone());
    let is_elsewhere = |home: &Source| !is_within(&home.file, &tagged.file) && !is_within(&tagged.file, &home.file);
    line.home.as_ref().is_some_and(is_elsewhere) && file(&line.draft.id) == file(&LineId::at(&change.site))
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
