//! The guest's memory: the emulator's memory file, and through the monitor what that lacks.

use super::Machine;
use crate::dos::paging::PAGE;
use crate::dos::{Far, Memory};
use crate::dosbox::monitor::events as ev;
use crate::dosbox::monitor::layout::{self, Report, Ring};
use crate::error::{Error, Result};
use std::io::{Read, Seek, SeekFrom, Write};
use std::ops::Range;

/// Video memory and the frame of expanded memory.
pub const NOT_IN_FILE: [Range<u32>; 2] = [0xA_0000..0xC_0000, 0xE_0000..0xF_0000];
const MONITOR_SIZE: u32 = 0x9000;

/// A run of physical memory, and whether the file has it.
type Piece = (Range<u32>, bool);

impl Machine {
    pub(super) fn peek(&mut self, linear: u32, size: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; size];
        let read = self.ram.seek(SeekFrom::Start(linear.into())).and_then(|_| self.ram.read_exact(&mut bytes));
        read.map_err(Error::file("the guest's memory".as_ref())).map(|()| bytes)
    }

    pub(super) fn poke(&mut self, linear: u32, bytes: &[u8]) -> Result<()> {
        let written = self.ram.seek(SeekFrom::Start(linear.into())).and_then(|_| self.ram.write_all(bytes));
        written.map_err(Error::file("the guest's memory".as_ref()))
    }

    /// From the monitor's segment.
    pub(super) fn shared(&mut self, offset: u16, size: usize) -> Result<Vec<u8>> {
        self.peek(Far::new(self.segment, offset).linear(), size)
    }

    pub(super) fn share(&mut self, offset: u16, bytes: &[u8]) -> Result<()> {
        self.poke(Far::new(self.segment, offset).linear(), bytes)
    }

    pub(super) fn report(&mut self) -> Result<Report> {
        self.shared(layout::FRAME, Report::SIZE).map(|bytes| Report::read(&bytes))
    }

    /// The records that the guest has added since the last time.
    pub(super) fn take_records(&mut self, ring: &Ring) -> Result<Vec<Vec<u8>>> {
        let [head, tail] = [layout::HEADS, layout::TAILS].map(|at| Far::new(self.segment, at + 2 * ring.index));
        let (end, start) = (self.word(head)?, self.word(tail)?);
        if start == end {
            return Ok(Vec::new());
        }
        let all = self.shared(ring.start, usize::from(ring.records) * ring.record_size)?;
        self.poke(tail.linear(), &end.to_le_bytes())?;
        let places = (0..end.wrapping_sub(start).min(ring.records)).map(|it| start.wrapping_add(it) % ring.records);
        Ok(places.map(|place| all[usize::from(place) * ring.record_size..][..ring.record_size].to_vec()).collect())
    }

    pub fn monitor_range(&self) -> Range<u32> {
        let start = Far::new(self.segment, 0).linear();
        start..start + MONITOR_SIZE
    }

    pub fn memory_size(&self) -> u32 {
        self.ram_size
    }

    /// Each with its size and whether it is searched. Reading video memory is slow and disturbs the VGA, so a search must
    /// start in it.
    pub fn searched_parts(&mut self, start: Far, length: u32) -> Result<Vec<(Far, u32, bool)>> {
        if start.is_protected {
            return Ok(vec![(start, length, true)]);
        }
        let mapped = length.min(self.ram_size.saturating_sub(start.linear()));
        let part =
            |(it, is_in_file): Piece| (Far::of(it.start), it.len() as u32, is_in_file || it.start == start.linear());
        let beyond = (mapped < length).then(|| (start.after(mapped), length - mapped, false));
        Ok(self.pieces(start, mapped as usize)?.into_iter().map(part).chain(beyond).collect())
    }

    /// The parts of a range that the file has, and those that it lacks.
    pub fn pieces(&mut self, at: Far, size: usize) -> Result<Vec<Piece>> {
        let mut pieces = Vec::new();
        let mut done = 0;
        while done < size as u32 {
            let left = size as u32 - done;
            let (start, most) = if at.is_protected {
                let tables = self.tables;
                let start = tables.physical(&mut |at| self.number(Far::of(at), 4), at.plus(done as i32))?;
                (start, left.min(PAGE - start % PAGE))
            } else {
                (at.linear().saturating_add(done), left)
            };
            if start.saturating_add(most) > self.ram_size {
                bail!(MemoryError, "{size} bytes at {at} pass the end of memory, 0x{:08X}", self.ram_size);
            }
            let edges = NOT_IN_FILE.iter().flat_map(|hole| [hole.start, hole.end]);
            let end = edges.filter(|edge| *edge > start).fold(start + most, u32::min);
            pieces.push((start..end, !NOT_IN_FILE.iter().any(|hole| hole.contains(&start))));
            done += end - start;
        }
        Ok(pieces)
    }

    /// Through the CPU's own path, a buffer at a time.
    pub(super) fn fetch(&mut self, range: Range<u32>) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        for start in range.clone().step_by(layout::BUFFER_SIZE) {
            let size = (range.end - start).min(layout::BUFFER_SIZE as u32);
            let target = Far::new(self.segment, layout::BUFFER).packed();
            self.link.ask(&ev::MemoryCopy { source: Far::of(start).packed(), target, size })?;
            bytes.extend(self.shared(layout::BUFFER, size as usize)?);
        }
        Ok(bytes)
    }

    pub fn write(&mut self, at: Far, bytes: &[u8]) -> Result<()> {
        let pieces = self.pieces(at, bytes.len())?;
        let monitor = self.monitor_range();
        if pieces.iter().any(|(range, _)| range.start < monitor.end && monitor.start < range.end) {
            bail!(MemoryError, "the monitor lies at {:04X}:0000, and must not be written", self.segment);
        }
        // A running game has our traps in it, and would take the write for a change that it has made.
        let (needs_stop, needs_monitor) =
            (self.breakpoints.is_any_set(), pieces.iter().any(|(_, is_in_file)| !is_in_file));
        let store = |machine: &mut Self| {
            let mut rest = bytes;
            for (range, is_in_file) in pieces {
                let part = rest.split_off(..range.len()).unwrap_or_default();
                if is_in_file { machine.poke(range.start, part)? } else { machine.store(range.start, part)? }
            }
            Ok(())
        };
        match (needs_monitor, needs_stop) {
            (true, _) => self.visit(store),
            (false, true) => self.hold(store),
            (false, false) => store(self),
        }
    }

    fn store(&mut self, start: u32, bytes: &[u8]) -> Result<()> {
        for (part, target) in bytes.chunks(layout::BUFFER_SIZE).zip((start..).step_by(layout::BUFFER_SIZE)) {
            self.share(layout::BUFFER, part)?;
            let source = Far::new(self.segment, layout::BUFFER).packed();
            self.link.ask(&ev::MemoryCopy { source, target: Far::of(target).packed(), size: part.len() as u32 })?;
        }
        Ok(())
    }
}

impl Memory for Machine {
    fn has_selectors(&self) -> bool {
        self.is_protected
    }

    fn read(&mut self, at: Far, size: usize) -> Result<Vec<u8>> {
        let pieces = self.pieces(at, size)?;
        let needs_stop = pieces.iter().any(|(_, is_in_file)| !is_in_file);
        let gather = |machine: &mut Self| {
            let mut bytes = Vec::new();
            for (range, is_in_file) in pieces {
                let mut part =
                    if is_in_file { machine.peek(range.start, range.len())? } else { machine.fetch(range.clone())? };
                machine.breakpoints.hide_traps(range.start, &mut part);
                if bytes.is_empty() { bytes = part } else { bytes.extend(part) }
            }
            Ok(bytes)
        };
        if needs_stop { self.visit(gather) } else { gather(self) }
    }
}
