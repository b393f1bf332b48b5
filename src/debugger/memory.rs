//! Reading, writing and assembling, and what is loaded where.

use super::Cpu;
use super::events::Kind;
use super::journal::Act;
use crate::bytes::{from_base64, to_base64};
use crate::error::{Code, Result};
use crate::ppsspp::events as ev;
use crate::psp::layout::{self, Layout, Named, overlaps};
use crate::psp::mips::is_marker;
use std::collections::VecDeque;
use std::sync::Arc;

/// PPSSPP's time for a read grows with the square of its size.
const CHUNK: u32 = 256 * 1024;
const CHUNKS_IN_FLIGHT: usize = 8;
/// Marks the end of assembled code.
const END_MARK: [u32; 2] = [0x7E4D_5550, 0x1D0C_E0F5];
const DATA_DIRECTIVES: [&str; 12] =
    [".word", ".halfword", ".byte", ".dw", ".dh", ".db", ".float", ".ascii", ".asciiz", ".align", ".sjis", ".sjisn"];

impl Cpu<'_> {
    /// The game's own bytes, never JIT markers.
    pub fn read(&mut self, address: u32, size: u32) -> Result<Vec<u8>> {
        self.state.layout.check_mapped(address, size)?;
        self.pause()?;
        self.fetch(address, size)
    }

    /// As many of the bytes as are mapped.
    pub fn read_up_to(&mut self, address: u32, size: u32) -> Result<Vec<u8>> {
        self.pause()?;
        self.fetch(address, size.min(self.state.layout.room(address)))
    }

    pub(super) fn fetch(&mut self, address: u32, size: u32) -> Result<Vec<u8>> {
        let address = layout::canonical(address);
        let mut bytes = Vec::with_capacity(size as usize);
        let mut offsets = (0..size).step_by(CHUNK as usize);
        let mut in_flight = VecDeque::new();
        loop {
            for offset in offsets.by_ref().take(CHUNKS_IN_FLIGHT - in_flight.len()) {
                let request = ev::MemoryRead {
                    address: address + offset,
                    size: CHUNK.min(size - offset),
                    replacements: Some(false),
                };
                in_flight.push_back((request.size, self.link().send(&request)));
            }
            let Some((expected, pending)) = in_flight.pop_front() else { return Ok(bytes) };
            match from_base64(&self.link().wait(pending)?.base64).filter(|chunk| chunk.len() == expected as usize) {
                Some(chunk) => bytes.extend(chunk),
                None => bail!(PpssppProtocolError, "memory.read did not return the {expected} bytes asked for"),
            }
            if size > CHUNK {
                self.call.check_cancelled()?;
            }
        }
    }

    /// Writes and reads back.
    pub fn write(&mut self, address: u32, bytes: &[u8]) -> Result<()> {
        self.state.layout.check_mapped(address, bytes.len() as u32)?;
        self.record(Act::Write { address, base64: to_base64(bytes) })?;
        // Part of a word must not be merged into a JIT marker.
        let range = address & !3..(address + bytes.len() as u32).next_multiple_of(4);
        let mut words = self.read(range.start, range.len() as u32)?;
        words[(address - range.start) as usize..][..bytes.len()].copy_from_slice(bytes);
        self.store(range.start, &words)?;
        if let Some(at) =
            self.fetch(address, bytes.len() as u32)?.iter().zip(bytes).position(|(found, written)| found != written)
        {
            bail!(VerifyMismatch, "the byte at 0x{:08X} did not take the value written", address + at as u32);
        }
        for entry in self.state.breakpoints.entries.iter_mut() {
            let watched = entry.place.range().zip(&mut entry.last_bytes);
            watched
                .for_each(|(at, copy)| *copy = bytes.get(at.wrapping_sub(address) as usize).copied().unwrap_or(*copy));
        }
        let stop = self.stop()?;
        if overlaps(&range, &(stop.pc.saturating_sub(4)..stop.pc.saturating_add(8))) {
            self.relocate(stop.reason)?;
        }
        Ok(())
    }

    pub(super) fn store(&mut self, address: u32, bytes: &[u8]) -> Result<()> {
        let mut chunks = bytes.chunks(CHUNK as usize).zip((layout::canonical(address)..).step_by(CHUNK as usize));
        chunks.try_for_each(|(chunk, address)| {
            self.link().ask(&ev::MemoryWrite { address, base64: to_base64(chunk) }).map(drop)
        })
    }

    /// The bytes that `code` assembles to at `address`. Memory is as it was afterwards.
    ///
    /// PPSSPP can only assemble into memory and does not say how much it wrote, so an end mark tells.
    pub fn assemble(&mut self, address: u32, code: &str) -> Result<Vec<u8>> {
        let lines: Vec<&str> = code.split(['\n', ';']).map(str::trim).filter(|line| !line.is_empty()).collect();
        // The assembler has functions that read the host's file of a given name.
        let is_plain_text = |line: &str| match line.split('"').collect::<Vec<_>>()[..] {
            [_] => true,
            [directive, _, ""] => {
                directive.split_whitespace().last().is_some_and(|word| word.starts_with('.'))
                    && !directive.contains(['(', '\''])
            }
            _ => false,
        };
        if let Some(line) = lines.iter().find(|line| !is_plain_text(line)) {
            bail!(ArgsInvalid, "`{line}`: quoted text is allowed only as in `.asciiz \"text\"`");
        }
        // Other directives could write elsewhere, or open the host's files.
        let words =
            lines.iter().flat_map(|line| line.split('"').step_by(2)).flat_map(|code| code.split([' ', '\t', ':', '/']));
        let is_allowed = |word: &str| {
            word.len() < 2
                || word.as_bytes()[1].is_ascii_digit()
                || DATA_DIRECTIVES.contains(&word.to_lowercase().as_str())
        };
        if let Some(directive) = words.into_iter().find(|word| word.starts_with('.') && !is_allowed(word)) {
            bail!(ArgsInvalid, "`{directive}` is not allowed; the directives are {}", DATA_DIRECTIVES.join(" "));
        }
        let before = self.read_up_to(address, code.len() as u32 * 4 + 64)?;
        let source =
            format!(".area {}\n{}\n.word {}, {}\n.endarea", before.len(), lines.join("\n"), END_MARK[0], END_MARK[1]);
        let outcome = self.link().ask(&ev::MemoryAssemble { address, code: source });
        let after = self.fetch(address, before.len() as u32)?;
        let changed = before.iter().zip(&after).rposition(|(before, after)| before != after).map_or(0, |last| last + 1);
        self.store(address, &before[..changed.next_multiple_of(4).min(before.len())])?;
        match (outcome, memchr::memmem::find(&after, END_MARK.map(u32::to_le_bytes).as_flattened())) {
            (Ok(_), Some(size @ 1..)) => Ok(after[..size].to_vec()),
            (Ok(_), _) => bail!(ArgsInvalid, "`code` holds no instruction"),
            (Err(error), _) if error.code == Code::PpssppProtocolError => {
                bail!(
                    ArgsInvalid,
                    "nothing was written: {}",
                    error.cause.trim_start_matches("memory.assemble was refused: ")
                )
            }
            (Err(error), _) => Err(error),
        }
    }

    /// Whether a compiling core has left its markers in the code that it ran.
    pub fn shows_compiled_code(&mut self) -> Result<bool> {
        let mut blocks: Vec<u32> = self.layout()?.stubs(|_| true).map(|stub| stub.address).take(200).collect();
        blocks.push(super::frames::IDLE_LOOP);
        self.pause()?;
        let reads: Vec<_> =
            blocks.into_iter().map(|address| self.link().send(&ev::MemoryReadU32 { address })).collect();
        let words = reads.into_iter().map(|read| self.link().wait(read)).collect::<Result<Vec<_>>>()?;
        self.state.traits.may_compile = words.iter().any(|word| is_marker(word.value)) || self.stop()?.ticks == 0;
        Ok(words.iter().any(|word| is_marker(word.value)))
    }

    /// As last seen, without asking.
    pub fn known_layout(&self) -> Arc<Layout> {
        self.state.layout.clone()
    }

    pub fn layout(&mut self) -> Result<Arc<Layout>> {
        self.pause()?;
        let loaded = self.link().ask(&ev::HleModuleList {})?.modules.into_iter().filter(|module| module.is_active);
        let modules: Vec<Named> =
            loaded.map(|it| Named { name: it.name, address: it.address, size: it.size }).collect();
        let known = self.known_layout();
        if modules != known.modules {
            let gone =
                known.modules.iter().filter(|module| !modules.contains(module)).map(|module| (module, "unloaded from"));
            let new =
                modules.iter().filter(|module| !known.modules.contains(module)).map(|module| (module, "loaded at"));
            gone.chain(new).for_each(|(it, verb)| {
                self.note(Kind::Module, format!("{} {verb} 0x{:08X}, {} bytes", it.name, it.address, it.size))
            });
            self.reload_functions()?;
            Arc::make_mut(&mut self.state.layout).modules = modules;
        }
        Ok(self.known_layout())
    }

    pub fn reload_functions(&mut self) -> Result<()> {
        let listed = self.link().ask(&ev::HleFuncList {})?.functions.into_iter();
        let mut functions: Vec<_> =
            listed.map(|it| Named { name: it.name, address: it.address, size: it.size }).collect();
        functions.sort_by_key(|function| function.address);
        Arc::make_mut(&mut self.state.layout).functions = functions;
        Ok(())
    }

    pub(super) fn load_regions(&mut self) -> Result<()> {
        let ranges = self.link().ask(&ev::MemoryMapping {})?.ranges;
        let user_size =
            ranges.iter().find(|range| range.address == layout::USER_RAM.start).map(|range| range.size.min(56 << 20));
        self.state.layout =
            Arc::new(Layout { regions: layout::regions(user_size.unwrap_or(24 << 20)), ..Default::default() });
        Ok(())
    }

    /// PPSSPP's notes on who allocated and wrote a range.
    pub fn tags(&mut self, range: std::ops::Range<u32>, kind: Option<&str>) -> Result<Vec<ev::Extent>> {
        self.pause()?;
        let (layout, mut extents) = (self.state.layout.clone(), Vec::new());
        // PPSSPP refuses a range that crosses a gap.
        for region in &layout.regions {
            let (address, end) = (range.start.max(region.address), range.end.min(region.range().end));
            if address < end {
                let request = ev::MemoryInfoList { address, size: end - address, type_: kind.map(String::from) };
                extents.extend(self.link().ask(&request)?.extents);
            }
        }
        Ok(extents)
    }
}
