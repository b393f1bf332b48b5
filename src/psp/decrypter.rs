//! A program that has the emulator decrypt an executable, so that emuprobe holds no keys.
//!
//! PPSSPP answers `scePauth` with the routine that its loader uses. Unlike its own dumps, that works headless too.

use super::assembler::assemble;
use super::elf::wrap_as_elf;
use super::layout::MODULE_BASE;
use crate::bytes::{u16_at, u32_at};
use crate::error::Result;
use crate::media::pack::{Codec, Method};
use crate::memory::{Position, RamAddress, Span};

const NAME: &str = "Decrypter";
const SOURCE: &str = "
        la a0, data
        li a1, length
        la a2, size
        la a3, seed
        jal stub
        nop
    done: b done
        nop
    stub: jr ra
        nop
    .word 0x01010000
    .ascii \"Decrypter\"
    .fill 19
    .word 0, imports, imports, imports, library
    imports: .word library, 0x40010000, 0x00010005, number, stub
    library: .asciiz \"scePauth\"
    .align 16
    number: .word 0xF7AA47F6
    size: .word 0
    seed: .fill 16
    .align 64
    data:";
/// In the `~PSP` header.
const ATTRIBUTES_AT: usize = 6;
const SIZE_AT: usize = 0x2C;
const HEADER: usize = 0x150;

pub struct Decrypter {
    pub elf: Vec<u8>,
    /// Where it arrives when it has finished, and where it then has the size and the bytes.
    pub done: RamAddress,
    pub size: RamAddress,
    pub data: RamAddress,
    is_compressed: bool,
}

/// From its `~PSP` header on.
fn module(encrypted: &[u8]) -> Option<&[u8]> {
    let start = if encrypted.starts_with(b"~SCE") { u32_at(encrypted, 4)? as usize } else { 0 };
    let module = encrypted.get(start..).filter(|module| module.starts_with(b"~PSP"))?;
    module.get(..u32_at(module, SIZE_AT)? as usize).filter(|module| (HEADER + 16..20 << 20).contains(&module.len()))
}

impl Decrypter {
    pub fn of(encrypted: &[u8]) -> Result<Self> {
        let module =
            module(encrypted).ok_or_else(|| error!(ImageInvalid, "the encrypted executable's header is damaged"))?;
        let length = |name: &str| (name == "length").then_some(module.len() as u32);
        let code =
            assemble(SOURCE, Some(MODULE_BASE), MODULE_BASE, &length).map_err(|(_, why)| error!(Internal, "{why}"))?;
        let [done, size, data] = ["done", "size", "data"].map(|name| RamAddress(code.labels[name]));
        let mut memory =
            Span { address: MODULE_BASE, bytes: code.parts.into_iter().flat_map(|(_, bytes)| bytes).collect() };
        memory.bytes.resize(data.since(MODULE_BASE), 0);
        memory.bytes.extend(module);
        let is_compressed = u16_at(module, ATTRIBUTES_AT).is_some_and(|attributes| attributes & 1 == 1);
        Ok(Self { elf: wrap_as_elf(&memory, NAME), done, size, data, is_compressed })
    }

    pub fn executable_in(&self, decrypted: Vec<u8>) -> Result<Vec<u8>> {
        let elf = if self.is_compressed {
            Codec::bare(Method::Gzip).unpack(&decrypted, None).map(|it| it.bytes)
        } else {
            Ok(decrypted)
        };
        let failed =
            || error!(ImageInvalid, "PPSSPP could not decrypt the executable").then("Check that the game boots.");
        elf.ok().filter(|elf| elf.starts_with(b"\x7FELF")).ok_or_else(failed)
    }
}
