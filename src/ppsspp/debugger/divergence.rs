//! Tells where RAM differs from a recorded scene's, by a checksum of each block.

use super::journal::{History, Recording};
use crate::bytes::{digest, from_base64, to_base64};
use crate::error::Result;
use crate::memory::{Position, RamAddress, RamRange};
use rangemap::RangeSet;

const BLOCK: usize = 1024;
const MOST_NAMED: usize = 6;

fn checksums(ram: &[u8]) -> Vec<u8> {
    ram.chunks(BLOCK).flat_map(|block| crc32fast::hash(block).to_le_bytes()).collect()
}

impl History<'_, '_> {
    fn ram(&mut self) -> Result<Vec<u8>> {
        let ram = self.cpu.state.layout.user_memory();
        self.cpu.memory().read(ram.start, ram.size())
    }

    /// The digest of RAM, and its blocks' checksums as base64.
    pub(super) fn ram_fingerprint(&mut self) -> Result<(String, String)> {
        self.ram().map(|ram| (digest(&ram), to_base64(&checksums(&ram))))
    }

    /// A sentence without its full stop. `None` if RAM is the same.
    pub(super) fn difference_from(&mut self, recording: &Recording) -> Result<Option<String>> {
        let ram = self.ram()?;
        if digest(&ram) == recording.ram_sha256 {
            return Ok(None);
        }
        let Some(saved) = recording.ram_blocks.as_deref().and_then(from_base64) else {
            return Ok(Some("RAM differs, and a checkpoint of version 1 cannot tell where".into()));
        };
        let now = checksums(&ram);
        let blocks = now.chunks(4).zip(saved.chunks(4)).zip(self.cpu.state.layout.user_memory().start.onward(BLOCK));
        let differing: RangeSet<RamAddress> =
            blocks.filter(|((now, saved), _)| now != saved).map(|(_, start)| start.span(BLOCK)).collect();
        let mut places = Vec::new();
        for range in differing.iter().take(MOST_NAMED) {
            let owner = self.cpu.memory().tags(range.start.span(1), Some("alloc"))?.pop().filter(|it| it.allocated);
            let owner = owner.map(|it| format!(" ({})", it.tag)).unwrap_or_default();
            places.push(format!("{}-{}{owner}", range.start, range.end));
        }
        places.extend((differing.len() > MOST_NAMED).then(|| format!("and {} more", differing.len() - MOST_NAMED)));
        let count = differing.iter().map(|range| range.size() as usize / BLOCK).sum::<usize>();
        Ok(Some(format!("RAM differs in {count} of {} blocks of 1 KiB: {}", now.len() / 4, places.join(", "))))
    }
}
