//! Searches a disc's files a chunk at a time, so that their size does not matter.

use super::CHUNK;
use super::disc::{Disc, File};
use super::tree::Budget;
use crate::call::Call;
use crate::error::{Code, Error, Result};
use crate::memory::{FileOffset, Position};
use aho_corasick::AhoCorasick;
use std::ops::Range;

/// How much of a needle is searched for. The rest is compared where that is found.
const WINDOW: usize = 64;

pub struct Chunk<'a> {
    pub file: &'a File,
    pub start: FileOffset,
    /// These run on into the next chunk, so that a hit across the boundary is whole.
    pub bytes: Vec<u8>,
    /// A hit that starts this far in belongs to the next chunk.
    pub own_size: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Stored,
    /// Into archives and compressed files.
    Inside,
}

enum Flow {
    GoOn,
    Enough,
    OutOfTime,
}

struct Walk<'a> {
    disc: &'a Disc,
    call: &'a Call,
    overlap: u64,
    search: &'a mut dyn FnMut(Chunk) -> Result<bool>,
    budget: Budget,
    unreadable: Vec<Error>,
}

impl Disc {
    /// Gives the chunks of these files to `search` until it returns false. Returns false if time ran out first.
    pub fn stream(
        &self,
        call: &Call,
        (files, reach): (&[File], Reach),
        overlap: usize,
        mut search: impl FnMut(Chunk) -> Result<bool>,
    ) -> Result<bool> {
        let mut walk = Walk {
            disc: self,
            call,
            overlap: overlap as u64,
            search: &mut search,
            budget: Budget::default(),
            unreadable: Vec::new(),
        };
        let total = files.iter().map(File::size).sum();
        let mut done = 0;
        let mut flow = Flow::GoOn;
        for file in files.iter().map(|file| self.with_replacement(file.clone())) {
            walk.budget = Budget::for_stored(file.size());
            if reach == Reach::Inside && files.len() == 1 {
                // Damage to the one file that was asked for is the answer, and no side note.
                self.opened(&file)?;
            }
            flow = if reach == Reach::Inside { walk.file(&file)? } else { walk.range(&file, 0..file.size())? };
            done += file.size();
            call.progress(done, total);
            if !matches!(flow, Flow::GoOn) {
                break;
            }
        }
        if let Some(first) = walk.unreadable.first() {
            let count = walk.unreadable.len();
            call.notice(format!(
                "{count} files could not be opened, and were searched only as they are stored. {first}"
            ));
        }
        Ok(!matches!(flow, Flow::OutOfTime))
    }

    /// Up to `most` places that hold these bytes, and whether the whole disc was searched.
    pub fn find_content(&self, call: &Call, bytes: &[u8], most: usize) -> Result<(Vec<(File, FileOffset)>, bool)> {
        let finder = memchr::memmem::Finder::new(bytes);
        let mut found = Vec::new();
        let is_complete = self.stream(call, (&self.files, Reach::Inside), bytes.len(), |chunk| {
            let hits = finder.find_iter(&chunk.bytes).take_while(|at| *at < chunk.own_size).take(most - found.len());
            found.extend(hits.map(|at| (chunk.file.clone(), chunk.start.after(at))));
            Ok(found.len() < most)
        })?;
        Ok((found, is_complete))
    }

    /// Up to `most` paths and offsets for each of the needles, from one pass over the disc.
    pub fn find_each(&self, call: &Call, needles: &[&[u8]], most: usize) -> Result<Vec<Vec<(String, FileOffset)>>> {
        let mut found = vec![Vec::new(); needles.len()];
        if needles.is_empty() {
            return Ok(found);
        }
        let leads: Vec<_> = needles.iter().map(|needle| window_start(needle)).collect();
        let windows = needles.iter().zip(&leads).map(|(needle, lead)| &needle[*lead..needle.len().min(lead + WINDOW)]);
        let finder = AhoCorasick::new(windows).map_err(|error| error!(Internal, "cannot search the disc: {error}"))?;
        let is_complete = self.stream(call, (&self.files, Reach::Inside), WINDOW, |chunk| {
            for hit in finder.find_overlapping_iter(&chunk.bytes).filter(|hit| hit.start() < chunk.own_size) {
                let index = hit.pattern().as_usize();
                let start = chunk.start.after(hit.start()).before(leads[index]);
                let Some(start) = start.filter(|_| found[index].len() < most) else { continue };
                call.check()?;
                if chunk.file.read(start, needles[index].len() as u64)? == needles[index] {
                    found[index].push((chunk.file.path.clone(), start));
                }
            }
            Ok(true)
        })?;
        if !is_complete {
            bail!(Cancelled, "time ran out in a search of the disc for {} pieces that name no file", needles.len());
        }
        Ok(found)
    }
}

impl Walk<'_> {
    /// An archive's members, and then the bytes between them.
    fn file(&mut self, file: &File) -> Result<Flow> {
        let opened = match self.disc.open_archive(file) {
            Ok(Some(opened)) => opened,
            other => {
                self.note(other.err())?;
                return self.range(file, 0..file.size());
            }
        };
        let mut rest = rangemap::RangeSet::from_iter(std::iter::once(0..file.size().max(1)));
        for index in opened.indices() {
            let member = self.disc.member(file, &opened, index);
            let Ok(member) = member else {
                self.note(member.err())?;
                continue;
            };
            self.budget.spend(&member)?;
            match self.file(&member)? {
                Flow::GoOn => {}
                stop => return Ok(stop),
            }
            opened.archive.members()[index]
                .range
                .iter()
                .filter(|it| !it.is_empty())
                .for_each(|it| rest.remove(it.clone()));
        }
        for range in rest {
            match self.range(file, range)? {
                Flow::GoOn => {}
                stop => return Ok(stop),
            }
        }
        Ok(Flow::GoOn)
    }

    fn note(&mut self, error: Option<Error>) -> Result<()> {
        match error {
            Some(error) if error.code == Code::Cancelled => return Err(error),
            error => self.unreadable.extend(error),
        }
        Ok(())
    }

    fn range(&mut self, file: &File, range: Range<u64>) -> Result<Flow> {
        for start in range.clone().step_by(CHUNK as usize) {
            self.call.check_cancelled()?;
            if self.call.is_overdue() {
                return Ok(Flow::OutOfTime);
            }
            let own_size = CHUNK.min(range.end - start);
            let bytes = file.read(FileOffset(start), own_size + self.overlap)?;
            if !(self.search)(Chunk { file, start: FileOffset(start), bytes, own_size: own_size as usize })? {
                return Ok(Flow::Enough);
            }
        }
        Ok(Flow::GoOn)
    }
}

/// Past most of any padding that the needle begins with, which would be found everywhere.
fn window_start(needle: &[u8]) -> usize {
    needle.iter().take_while(|byte| Some(*byte) == needle.first()).count().saturating_sub(4)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::call::FOREGROUND;

    #[test]
    fn each_needle_is_found_wherever_it_lies_whole() {
        let long = [vec![0; 100], (1..200).collect()].concat();
        let mut bytes = vec![0; CHUNK as usize - 120];
        bytes.extend([&long[..], b"twice, twice, twice", &long[..250]].concat());
        let disc = Disc::of_files(vec![File::new("test", bytes.into())]);
        let found = disc.find_each(&Call::new(FOREGROUND), &[&long, b"twice", b"never"], 2).unwrap();
        let offsets = |index: usize| found[index].iter().map(|(_, offset)| offset.0).collect::<Vec<_>>();
        assert_eq!([0, 1, 2].map(offsets), [vec![CHUNK - 120], vec![CHUNK + 179, CHUNK + 186], vec![]]);
    }
}
