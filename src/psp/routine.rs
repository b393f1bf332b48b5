//! Runs one of the game's routines on a copy of its memory, so that the game itself stays exactly as it was.

use super::cpu::{Bus, Context, Trap};
use super::disassembly;
use super::layout::{Layout, canonical};
use super::mips::{A0, Instruction, RA, SP, V0};
use crate::call::Call;
use crate::error::{Error, Result};
use crate::memory::{Position, RamAddress, Span};

/// Above any PSP's memory, so that the buffers and the stack are in nobody's way.
const OWN_MEMORY: RamAddress = RamAddress(0x0C00_0000);
const OWN_END: RamAddress = RamAddress(0x1000_0000);
const STACK_SIZE: usize = 1 << 20;
/// Unmapped bytes after each buffer, where a routine that overruns it is caught.
const GUARD: usize = 0x1_0000;
const RETURN_ADDRESS: u32 = 0x0BFF_FFF0;
const GP: usize = 28;
/// Decoders read a little ahead of their input.
pub const SLACK: usize = 64;

pub struct Sandbox<'a> {
    layout: &'a Layout,
    memory: Vec<Span>,
    /// As it was before the run.
    before: Vec<Span>,
    next_free: RamAddress,
    cpu: Context,
}

pub struct Returned {
    pub v0: u32,
    pub v1: u32,
    pub instructions: u64,
}

impl Bus for Vec<Span> {
    fn place(&mut self, address: u32, size: usize) -> Option<&mut [u8]> {
        let address = canonical(RamAddress(address));
        let span = self.iter_mut().find(|span| span.range().contains(&address))?;
        span.bytes[address.since(span.address)..].get_mut(..size)
    }
}

impl<'a> Sandbox<'a> {
    pub fn new(layout: &'a Layout, memory: Vec<Span>, gp: u32) -> Result<Self> {
        let mut sandbox = Self { layout, memory, before: Vec::new(), next_free: OWN_MEMORY, cpu: Context::default() };
        sandbox.cpu.general[SP] = sandbox.add_buffer(vec![0; STACK_SIZE])?.after(STACK_SIZE - 256).0;
        sandbox.cpu.general[GP] = gp;
        Ok(sandbox)
    }

    pub fn add_buffer(&mut self, mut bytes: Vec<u8>) -> Result<RamAddress> {
        let address = self.next_free;
        bytes.resize(bytes.len() + SLACK, 0);
        self.next_free = address.after(bytes.len() + GUARD).align_up(GUARD as u64);
        if self.next_free > OWN_END {
            bail!(ArgsInvalid, "the buffers take more than {} MiB", (OWN_END - OWN_MEMORY) >> 20);
        }
        self.memory.push(Span { address, bytes });
        Ok(address)
    }

    /// All that is mapped from this address on.
    pub fn bytes_from(&self, address: RamAddress) -> &[u8] {
        let address = canonical(address);
        self.memory.iter().find(|span| span.range().contains(&address)).map_or(&[], |span| span.from(address))
    }

    /// Whether the run has changed any of these bytes.
    pub fn has_written(&self, address: RamAddress, size: usize) -> bool {
        let address = canonical(address);
        let before =
            self.before.iter().find(|span| span.range().contains(&address)).map_or(&[][..], |span| span.from(address));
        before.iter().zip(self.bytes_from(address)).take(size).any(|(old, new)| old != new)
    }

    /// The arguments go to a0 to a3, and then t0 to t3.
    pub fn run(&mut self, call: &Call, entry: RamAddress, arguments: &[u32]) -> Result<Returned> {
        self.cpu.general[A0..].iter_mut().zip(arguments).for_each(|(register, value)| *register = *value);
        self.before = self.memory.clone();
        (self.cpu.general[RA], self.cpu.pc) = (RETURN_ADDRESS, entry.0);
        let stubs: std::collections::HashMap<_, _> =
            self.layout.functions.iter().filter_map(|function| Some((function.address, function.import()?))).collect();
        let mut instructions = 0u64;
        while self.cpu.pc != RETURN_ADDRESS {
            let address = RamAddress(self.cpu.pc);
            if instructions.is_multiple_of(1 << 18) {
                call.check_cancelled()?;
                if call.is_overdue() {
                    return Err(failed(address, format!("it had not returned after {instructions} instructions")));
                }
            }
            instructions += 1;
            let word = self
                .memory
                .place(address.0, 4)
                .filter(|_| address.is_aligned(4))
                .map(|word| crate::bytes::little_endian(word));
            let instruction =
                Instruction { address, word: word.ok_or_else(|| failed(address, "it jumped outside memory".into()))? };
            // An import's stub returns at once, with or without the system call that a loader puts in it.
            if let Some(name) = (instruction.special() == Some(8)).then(|| stubs.get(&address)).flatten() {
                self.system_call(name)
                    .ok_or_else(|| failed(address, format!("it calls {name}, which needs the running system")))?;
                self.cpu.pc = self.cpu.general[RA];
                continue;
            }
            let why = match self.cpu.execute(instruction, &mut self.memory) {
                Ok(()) => continue,
                Err(Trap::BadAccess(at)) if (OWN_MEMORY.0..OWN_END.0).contains(&at) => {
                    format!("ran past a buffer, to 0x{at:08X}")
                }
                Err(Trap::BadAccess(at)) => format!("touched 0x{at:08X}, where nothing is mapped"),
                Err(Trap::SystemCall(_) | Trap::Unknown) => "cannot be run outside the emulator".into(),
            };
            return Err(failed(address, format!("`{}` {why}", disassembly::text(instruction))));
        }
        Ok(Returned { v0: self.cpu.general[V0], v1: self.cpu.general[V0 + 1], instructions })
    }

    /// Those that an unpacker might make. `None` for any other.
    fn system_call(&mut self, name: &str) -> Option<()> {
        let [to, from, size] = [0, 1, 2].map(|index| self.cpu.general[A0 + index]);
        self.cpu.general[V0] = match name {
            "sceKernelMemcpy" | "sceDmacMemcpy" => {
                let bytes = self.memory.place(from, size as usize)?.to_vec();
                self.memory.place(to, size as usize)?.copy_from_slice(&bytes);
                if name == "sceKernelMemcpy" { to } else { 0 }
            }
            "sceKernelMemset" => {
                self.memory.place(to, size as usize).map(|place| place.fill(from as u8)).map(|()| to)?
            }
            _ if name.starts_with("sceKernelDcache") || name.starts_with("sceKernelIcache") => 0,
            "sceKernelCpuSuspendIntr" | "sceKernelCpuResumeIntr" | "sceKernelDelayThread" => 0,
            _ => return None,
        };
        Some(())
    }
}

fn failed(address: RamAddress, why: String) -> Error {
    error!(RoutineFailed, "at {address} {why}")
}
