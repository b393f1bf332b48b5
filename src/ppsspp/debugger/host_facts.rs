//! Makes what a game learns about its host the same in every run: the date, and the times of files.
//!
//! PPSSPP lets us set its real-time clock, but `sceKernelLibcTime`, which games seed their random numbers from, goes on
//! telling the host's time. Its import stubs, and those that tell a file's times, are sent to routines of ours.

use super::resident::routine;
use super::system_call::{SCRATCH, SCRATCH_WORDS};
use crate::bytes::little_endian;
use crate::error::Result;
use crate::memory::RamAddress;
use crate::ppsspp::link::events as ev;
use crate::psp::mips::Instruction;
use std::collections::HashMap;

const TIME_ROUTINE: RamAddress = RamAddress(SCRATCH.0 + SCRATCH_WORDS * 4);
const FILE_ROUTINES: RamAddress = RamAddress(0x082F_0400);
const FILE_CALLS: [&str; 4] =
    ["sceIoGetstat", "sceIoDread", "sceUtilitySavedataInitStart", "sceUtilitySavedataGetStatus"];

fn time_by(gettimeofday: u32) -> [u32; 12] {
    [
        0x27BD_FFF0, // addiu sp, sp, -16
        0xAFA4_0008, // sw a0, 8(sp)
        0x03A0_2025, // move a0, sp
        0x0000_2825, // move a1, zero
        gettimeofday,
        0x8FA4_0008, // lw a0, 8(sp)
        0x8FA2_0000, // lw v0, 0(sp)
        0x1080_0002, // beqz a0, the return
        0x27BD_0010, // addiu sp, sp, 16
        0xAC82_0000, // sw v0, 0(a0)
        0x03E0_0008, // jr ra
        0,
    ]
}

facet! {
    /// What the game learns about its host.
    HostFacts, pub(super) fn host_facts
}

impl HostFacts<'_, '_> {
    /// At a program's entry point.
    pub fn fix_all(&mut self) -> Result<()> {
        let Some(date) = self.cpu.state.traits.date else { return Ok(()) };
        self.cpu.link().ask(&ev::ReplayTimeSet { value: date })?;
        self.redirect_time()?;
        self.fix_new_modules()
    }

    /// Stubs that already lead to our routines are left alone.
    pub fn fix_new_modules(&mut self) -> Result<()> {
        if self.cpu.state.traits.fixes_host {
            self.redirect_time().and_then(|()| self.redirect_files())
        } else {
            Ok(())
        }
    }

    fn redirect_time(&mut self) -> Result<()> {
        for stub in self.cpu.modules().layout()?.stubs(|name| name == "sceKernelLibcTime") {
            let Some(&opcode) = self.cpu.system().calls_beside(stub.address)?.get("sceKernelLibcGettimeofday") else {
                continue;
            };
            self.cpu.memory().store(TIME_ROUTINE, time_by(opcode).map(u32::to_le_bytes).as_flattened())?;
            self.redirect(stub.address, TIME_ROUTINE.0)?;
        }
        Ok(())
    }

    fn redirect_files(&mut self) -> Result<()> {
        let layout = self.cpu.modules().layout()?;
        for stub in layout.stubs(|name| FILE_CALLS.contains(&name)) {
            let word = little_endian(&self.cpu.memory().read(stub.address + 4, 4)?);
            let Some(name) = stub.import().filter(|_| Instruction { address: stub.address + 4, word }.is_syscall())
            else {
                continue;
            };
            let calls = FILE_CALLS.map(|call| (format!("{call}.CALL"), if call == name { word } else { 0 }));
            let symbols: HashMap<_, _> = calls.iter().map(|(name, opcode)| (name.as_str(), *opcode)).collect();
            let code = routine(include_str!("file_times.S"), FILE_ROUTINES, &symbols)?;
            // Where this copy has zeros, an earlier one has its variables and the other calls.
            for (start, bytes) in &code.parts {
                let old = self.cpu.memory().read(*start, bytes.len() as u32)?;
                let merged: Vec<_> = old.iter().zip(bytes).map(|(old, new)| old | new).collect();
                self.cpu.memory().store(*start, &merged)?;
            }
            self.redirect(stub.address, code.labels.get(name).copied().unwrap_or_default())?;
        }
        Ok(())
    }

    fn redirect(&mut self, stub: RamAddress, routine: u32) -> Result<()> {
        let jump = [0x0800_0000 | routine >> 2, 0];
        self.cpu.memory().store(stub, jump.map(u32::to_le_bytes).as_flattened())
    }
}
