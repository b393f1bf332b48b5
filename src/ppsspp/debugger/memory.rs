//! Reading and writing memory.

use super::journal::Act;
use crate::bytes::{from_base64, little_endian, to_base64};
use crate::error::Result;
use crate::memory::{Position, RamAddress, RamRange, copy_overlap};
use crate::ppsspp::link::{Pending, events as ev};
use crate::psp::assembler::Assembled;
use crate::psp::layout;
use std::collections::VecDeque;

/// PPSSPP's time for a read grows with the square of its size.
const CHUNK: u32 = 256 * 1024;
const CHUNKS_IN_FLIGHT: usize = 8;

facet! {
    /// RAM and what the emulator has noted about it.
    Memory, pub fn memory
}

impl Memory<'_, '_> {
    /// The game's own bytes, never JIT markers.
    pub fn read(&mut self, address: RamAddress, size: u32) -> Result<Vec<u8>> {
        self.cpu.state.layout.check_mapped(address, size)?;
        self.cpu.pause()?;
        self.fetch(address, size)
    }

    /// As many of the bytes as are mapped.
    pub fn read_up_to(&mut self, address: RamAddress, size: u32) -> Result<Vec<u8>> {
        self.cpu.pause()?;
        self.fetch(address, size.min(self.cpu.state.layout.room(address)))
    }

    pub(super) fn fetch(&mut self, address: RamAddress, size: u32) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(size as usize);
        let mut offsets = (0..size).step_by(CHUNK as usize);
        let mut in_flight = VecDeque::new();
        loop {
            for offset in offsets.by_ref().take(CHUNKS_IN_FLIGHT - in_flight.len()) {
                let size = CHUNK.min(size - offset);
                in_flight.push_back((size, self.request(address + offset, size)));
            }
            let Some((expected, pending)) = in_flight.pop_front() else { return Ok(bytes) };
            bytes.extend(self.receive(pending, expected)?);
            if size > CHUNK {
                self.cpu.call.check_cancelled()?;
            }
        }
    }

    /// In one round trip.
    pub(super) fn fetch_words(&mut self, places: &[RamAddress]) -> Result<Vec<u32>> {
        let requests: Vec<_> = places.iter().map(|at| self.request(*at, 4)).collect();
        requests.into_iter().map(|pending| Ok(little_endian(&self.receive(pending, 4)?))).collect()
    }

    fn request(&mut self, address: RamAddress, size: u32) -> Pending<ev::MemoryRead> {
        self.cpu.link().send(&ev::MemoryRead { address: layout::canonical(address).0, size, replacements: Some(false) })
    }

    fn receive(&mut self, pending: Pending<ev::MemoryRead>, size: u32) -> Result<Vec<u8>> {
        let bytes = from_base64(&self.cpu.link().wait(pending)?.base64).filter(|it| it.len() == size as usize);
        bytes.ok_or_else(|| error!(PpssppProtocolError, "memory.read did not return the {size} bytes asked for"))
    }

    /// Writes and reads back.
    pub fn write(&mut self, address: RamAddress, bytes: &[u8]) -> Result<()> {
        self.cpu.state.layout.check_mapped(address, bytes.len() as u32)?;
        self.cpu.history().record(Act::Write { address, base64: to_base64(bytes) })?;
        // Part of a word must not be merged into a JIT marker.
        let range = address.align_down(4)..address.after(bytes.len()).align_up(4);
        let mut words = self.read(range.start, range.size())?;
        words[(address - range.start) as usize..][..bytes.len()].copy_from_slice(bytes);
        self.store(range.start, &words)?;
        if let Some(at) =
            self.fetch(address, bytes.len() as u32)?.iter().zip(bytes).position(|(found, written)| found != written)
        {
            bail!(VerifyMismatch, "the byte at 0x{:08X} did not take the value written", address + at as u32);
        }
        for entry in self.cpu.state.breakpoints.entries.iter_mut() {
            copy_overlap(layout::canonical(address), bytes, entry.place.range().start, &mut entry.last_bytes);
        }
        let stop = self.cpu.stop()?;
        if range.overlaps(&(stop.pc - 4..stop.pc + 8)) {
            self.cpu.context().relocate(stop.reason)?;
        }
        Ok(())
    }

    pub(super) fn store(&mut self, address: RamAddress, bytes: &[u8]) -> Result<()> {
        let mut chunks = bytes.chunks(CHUNK as usize).zip(layout::canonical(address).onward(CHUNK as usize));
        chunks.try_for_each(|(chunk, address)| {
            self.cpu.link().ask(&ev::MemoryWrite { address: address.0, base64: to_base64(chunk) }).map(drop)
        })
    }

    pub(super) fn store_parts(&mut self, code: &Assembled) -> Result<()> {
        code.parts.iter().try_for_each(|(start, bytes)| self.store(*start, bytes))
    }

    /// PPSSPP's notes on who allocated and wrote a range.
    pub fn tags(&mut self, range: std::ops::Range<RamAddress>, kind: Option<&str>) -> Result<Vec<ev::Extent>> {
        self.cpu.pause()?;
        let layout = self.cpu.state.layout.clone();
        let mut extents = Vec::new();
        // PPSSPP refuses a range that crosses a gap.
        for region in &layout.regions {
            let address = range.start.max(region.address);
            let end = range.end.min(region.range().end);
            if address < end {
                let request =
                    ev::MemoryInfoList { address: address.0, size: end - address, type_: kind.map(String::from) };
                extents.extend(self.cpu.link().ask(&request)?.extents);
            }
        }
        Ok(extents)
    }
}
