//! Makes the date that a game sees the same in every run.
//!
//! PPSSPP lets us set its real-time clock, but `sceKernelLibcTime`, which games seed their random numbers
//! from, goes on telling the host's time. Its import stub is sent to a routine that reads the set clock instead.

use super::memory::Memory;
use super::system_call::{SCRATCH, SCRATCH_WORDS};
use crate::error::Result;
use crate::memory::RamAddress;
use crate::ppsspp::link::events as ev;

const ROUTINE: RamAddress = RamAddress(SCRATCH.0 + SCRATCH_WORDS * 4);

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

impl Memory<'_, '_> {
    /// At the entry point, so it covers the main module only.
    pub fn set_date(&mut self, seconds: u32) -> Result<()> {
        self.cpu.link().ask(&ev::ReplayTimeSet { value: seconds })?;
        for stub in self.cpu.modules().layout()?.stubs(|name| name == "sceKernelLibcTime") {
            let Some(&opcode) = self.cpu.system().calls_beside(stub.address)?.get("sceKernelLibcGettimeofday") else {
                continue;
            };
            self.store(ROUTINE, time_by(opcode).map(u32::to_le_bytes).as_flattened())?;
            let jump = [0x0800_0000 | ROUTINE.0 >> 2, 0];
            self.store(stub.address, jump.map(u32::to_le_bytes).as_flattened())?;
        }
        Ok(())
    }
}
