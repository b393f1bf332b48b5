//! Searches a disc's files a chunk at a time, so that their size does not matter.

use super::disc::{CHUNK, Disc, File};
use crate::call::Call;
use crate::error::Result;
use crate::memory::{FileOffset, Position};
use aho_corasick::AhoCorasick;

/// How much of a needle is searched for. The rest is compared where that is found.
const WINDOW: usize = 64;

pub struct Chunk<'a> {
    pub file: &'a File,
    pub start: FileOffset,
    /// These run on into the next chunk, so that a hit across the boundary is whole.
    pub bytes: Vec<u8>,
}

impl Chunk<'_> {
    /// A hit that starts this far in belongs to the next chunk.
    pub const OWN_SIZE: usize = CHUNK as usize;
}

impl Disc {
    /// Gives the chunks of these files to `search` until it returns false. Returns false if time ran out first.
    pub fn stream(
        &mut self,
        call: &Call,
        files: &[File],
        overlap: usize,
        mut search: impl FnMut(&mut Self, Chunk) -> Result<bool>,
    ) -> Result<bool> {
        let total = files.iter().map(|file| file.size).sum();
        let mut done = 0;
        for file in files {
            for start in (0..file.size).step_by(CHUNK as usize).map(FileOffset) {
                call.check_cancelled()?;
                if call.is_overdue() {
                    return Ok(false);
                }
                let bytes = self.read(file, start, CHUNK + overlap as u64)?;
                if !search(self, Chunk { file, start, bytes })? {
                    return Ok(true);
                }
                done += CHUNK.min(file.size - start.0);
                call.progress(done, total);
            }
        }
        Ok(true)
    }

    /// Up to `most` places that hold these bytes, and whether the whole disc was searched.
    pub fn find_content(&mut self, call: &Call, bytes: &[u8], most: usize) -> Result<(Vec<(File, FileOffset)>, bool)> {
        let finder = memchr::memmem::Finder::new(bytes);
        let mut found = Vec::new();
        let is_complete = self.stream(call, &self.files.clone(), bytes.len(), |_, chunk| {
            let hits = finder.find_iter(&chunk.bytes).take_while(|at| *at < Chunk::OWN_SIZE).take(most - found.len());
            found.extend(hits.map(|at| (chunk.file.clone(), chunk.start.after(at))));
            Ok(found.len() < most)
        })?;
        Ok((found, is_complete))
    }

    /// Up to `most` places for each of the needles, from one pass over the disc.
    pub fn find_each(&mut self, call: &Call, needles: &[&[u8]], most: usize) -> Result<Vec<Vec<(File, FileOffset)>>> {
        let mut found = vec![Vec::new(); needles.len()];
        if needles.is_empty() {
            return Ok(found);
        }
        let leads: Vec<_> = needles.iter().map(|needle| window_start(needle)).collect();
        let windows = needles.iter().zip(&leads).map(|(needle, lead)| &needle[*lead..needle.len().min(lead + WINDOW)]);
        let finder = AhoCorasick::new(windows).map_err(|error| error!(Internal, "cannot search the disc: {error}"))?;
        let is_complete = self.stream(call, &self.files.clone(), WINDOW, |disc, chunk| {
            for hit in finder.find_overlapping_iter(&chunk.bytes).filter(|hit| hit.start() < Chunk::OWN_SIZE) {
                let index = hit.pattern().as_usize();
                let start = chunk.start.after(hit.start()).0.checked_sub(leads[index] as u64).map(FileOffset);
                let Some(start) = start.filter(|_| found[index].len() < most) else { continue };
                call.check()?;
                if disc.read(chunk.file, start, needles[index].len() as u64)? == needles[index] {
                    found[index].push((chunk.file.clone(), start));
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
        let mut bytes = b"~PSP".to_vec();
        bytes.resize(Chunk::OWN_SIZE - 120, 0);
        bytes.extend([&long[..], b"twice, twice, twice", &long[..250]].concat());
        let mut disc = Disc::from_source(Box::new(std::io::Cursor::new(bytes)), "test").unwrap();
        let found = disc.find_each(&Call::new(FOREGROUND), &[&long, b"twice", b"never"], 2).unwrap();
        let offsets = |index: usize| found[index].iter().map(|(_, offset)| offset.0).collect::<Vec<_>>();
        assert_eq!([0, 1, 2].map(offsets), [vec![CHUNK - 120], vec![CHUNK + 179, CHUNK + 186], vec![]]);
    }
}
