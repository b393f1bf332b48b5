//! Turns a sheet's RAM addresses into offsets in the file that they are loaded from, so that it needs no emulator.

use super::job::Job;
use super::sheet::{Entry, Sheet};
use crate::error::{Error, Result};
use crate::media::disc::Disc;
use crate::memory::FileOffset;
use crate::patch::locate::Locator;
use crate::patch::{FreeSpace, Placing, Source};
use crate::project::symbols::Anchor;
use crate::psp::executable::Executable;
use std::collections::HashMap;

/// How many of the longest lines are looked for on the disc, and how many places of each count.
const SAMPLED: usize = 16;

pub struct Mapping {
    path: String,
    rule: Rule,
}

enum Rule {
    Program(Box<Executable>),
    /// The file lies whole in this module, or outside any. The number is added to an offset in that.
    Shifted(String, i64),
}

fn needs_game(why: String) -> Error {
    error!(NeedsEmulator, "{why}").then("Write it in a running game, or dump the text from its `file`.")
}

fn anchor(place: &str) -> Result<Anchor> {
    Anchor::try_from(place.trim().to_owned()).map_err(needs_game)
}

fn in_program(program: &Executable, anchor: &Anchor) -> Option<FileOffset> {
    program.file_offset(anchor.beside_program(program)?)
}

impl Mapping {
    pub fn find(job: &Job, disc: &Disc) -> Result<Self> {
        let mut locator = Locator::new(disc);
        let (translated, _) = job.entries();
        let first = anchor(&translated[0].place)?;
        if let Some((file, program)) = locator.program.take_if(|(_, program)| in_program(program, &first).is_some()) {
            return Ok(Self { path: file.path, rule: Rule::Program(Box::new(program)) });
        }
        let mut sample = Vec::from_iter(&job.sheet.entries);
        sample.sort_by_key(|entry| std::cmp::Reverse(entry.text.len()));
        sample.truncate(SAMPLED);
        let mut sightings = Self::written_before(job, &mut locator)?;
        if sightings.is_empty() {
            sightings = Self::search(job, disc, &sample)?;
        }
        let mut votes: HashMap<_, usize> = HashMap::new();
        for (anchor, Source { file, offset }) in
            sightings.into_iter().filter(|(anchor, _)| anchor.module == first.module)
        {
            *votes.entry((file, offset.0 as i64 - i64::from(anchor.offset.0))).or_default() += 1;
        }
        let most = votes.values().copied().max();
        match &Vec::from_iter(votes.into_iter().filter(|(_, count)| Some(*count) == most))[..] {
            [((path, shift), _)] => Ok(Self { path: path.clone(), rule: Rule::Shifted(first.module, *shift) }),
            _ => Err(needs_game(format!("the text at {first} is in no file of the disc, or in several"))),
        }
    }

    /// Where the lines of this sheet that were written to a running game came from.
    fn written_before(job: &Job, locator: &mut Locator) -> Result<Vec<(Anchor, Source)>> {
        let path = job.given.sheet.as_ref().map(|sheet| sheet.path.as_str());
        let patches = job.journal.standing().filter(|patch| path.is_some() && patch.sheet_path() == path);
        let lines: Vec<_> =
            patches.rev().flat_map(|patch| &patch.lines).filter(|line| line.id.place.is_some()).take(SAMPLED).collect();
        let homes = locator.homes(job.call, &lines)?;
        Ok(lines.iter().zip(homes).filter_map(|(line, home)| line.id.place.clone().zip(home)).collect())
    }

    fn search(job: &Job, disc: &Disc, sample: &[&Entry]) -> Result<Vec<(Anchor, Source)>> {
        let (Some(encoding), _) = job.encodings(&job.given)? else { return Ok(Vec::new()) };
        let stored = |entry: &&Entry| {
            Some((anchor(&entry.place).ok()?, encoding.encode(&entry.text).ok().filter(|it| it.len() > 1)?))
        };
        let (anchors, needles): (Vec<_>, Vec<_>) = sample.iter().filter_map(stored).unzip();
        let found = disc.find_each(job.call, &Vec::from_iter(needles.iter().map(Vec::as_slice)), SAMPLED)?;
        let sightings = anchors.into_iter().zip(found).flat_map(|(anchor, places)| {
            places.into_iter().map(move |(file, offset)| (anchor.clone(), Source { file, offset }))
        });
        Ok(sightings.collect())
    }

    fn offset(&self, place: &str) -> Result<String> {
        let anchor = anchor(place)?;
        let offset = match &self.rule {
            Rule::Program(program) => in_program(program, &anchor),
            Rule::Shifted(module, shift) => u64::from(anchor.offset.0)
                .checked_add_signed(*shift)
                .filter(|_| *module == anchor.module)
                .map(FileOffset),
        };
        offset.map(|it| it.to_string()).ok_or_else(|| needs_game(format!("{place} is not stored in {}", self.path)))
    }

    fn optional(&self, place: Option<&String>) -> Result<Option<String>> {
        place.filter(|it| !it.is_empty()).map(|place| self.offset(place)).transpose()
    }

    pub fn sheet(&self, sheet: &Sheet) -> Result<Sheet> {
        let entry = |entry: &Entry| match self.offset(&entry.place) {
            Err(_) if entry.translation.is_empty() && sheet.entries.len() > 1 => None,
            place => Some(place.map(|place| Entry { place, ..entry.clone() })),
        };
        // A table that the game has built for itself is in no file.
        let table = self.optional(sheet.table.as_ref()).unwrap_or_default();
        Ok(Sheet {
            version: sheet.version,
            format: sheet.format,
            encoding: sheet.encoding.clone(),
            file: self.path.clone(),
            base: self.optional(Some(&sheet.base))?.unwrap_or_default(),
            pointers: sheet.pointers,
            table,
            entries: sheet.entries.iter().filter_map(entry).collect::<Result<_>>()?,
        })
    }

    pub fn placing(&self, placing: &Placing) -> Result<Placing> {
        let pool = |pool: &FreeSpace| Ok(FreeSpace { start: self.offset(&pool.start)?, ..pool.clone() });
        Ok(Placing {
            file: self.path.clone(),
            base: self.optional(placing.base.as_ref())?,
            table: self.optional(placing.table.as_ref())?,
            pools: placing.pools.iter().map(pool).collect::<Result<_>>()?,
            ..placing.clone()
        })
    }
}
