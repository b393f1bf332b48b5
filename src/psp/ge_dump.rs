//! The textures that a frame draws with, read from PPSSPP's GE dump (`.ppdmp`).

use crate::bytes::{u32_at, words};
use crate::error::Result;
use crate::memory::RamAddress;
use crate::picture::{Format, Palette, Picture, Texture};
use std::io::Read;

const LARGEST_PART: u64 = 256 << 20;

/// The kinds of record in a dump.
pub mod record {
    pub const INITIAL_STATE: u8 = 0;
    pub const COMMANDS: u8 = 1;
    pub const PALETTE: u8 = 4;
    pub const TEXTURE: u8 = 0x10;
    /// A texture in VRAM, after a 16-byte header.
    pub const VRAM_TEXTURE: u8 = 0x18;
}

/// The last value sent with each GE command.
pub struct Registers(pub [u32; 256]);

impl Registers {
    pub fn new() -> Self {
        Self([0; 256])
    }

    pub fn apply(&mut self, command: u32) {
        self.0[(command >> 24) as usize] = command & 0xFF_FFFF;
    }

    pub fn is_textured(&self) -> bool {
        let is_clearing = self.0[0xD3] & 1 != 0;
        self.0[0x1E] & 1 != 0 && !is_clearing
    }

    fn uses_texture_alpha(&self) -> bool {
        self.0[0xC9] & 0x100 != 0
    }

    pub fn texture_address(&self, level: usize) -> u32 {
        self.0[0xA0 + level] & 0xFF_FFF0 | (self.0[0xA8 + level] & 0x0F_0000) << 8
    }

    pub fn palette_address(&self) -> u32 {
        self.0[0xB0] & 0xFF_FFF0 | (self.0[0xB1] & 0x0F_0000) << 8
    }

    pub fn texture(&self, level: usize, palette: &[u8]) -> Option<Texture> {
        let format = Format::from_ge(self.0[0xC3] & 15)?;
        let [width, height] = [0, 8].map(|shift| 1 << (self.0[0xB8 + level] >> shift & 15).min(10));
        let narrowest = if matches!(format, Format::Dxt(_)) { 4 } else { 128 / format.bits() };
        let stride = (self.0[0xA8 + level] & 0x7FF & !(narrowest - 1)).max(narrowest);
        let mode = self.0[0xC5];
        let palette = matches!(format, Format::Indexed(_)).then_some(Palette::new(
            palette,
            Format::from_ge(mode & 3)?,
            Some(mode),
        ));
        Some(Texture { is_swizzled: self.0[0xC2] & 1 != 0, palette, ..Texture::plain(format, width, height, stride) })
    }
}

pub struct Drawn {
    pub address: RamAddress,
    pub palette_address: RamAddress,
    pub texture: Texture,
    pub bytes: Vec<u8>,
    pub draws: u32,
    uses_alpha: bool,
}

impl Drawn {
    /// Opaque if the game ignores its alpha, which is then often zero.
    pub fn picture(&self) -> Picture {
        let mut picture = self.texture.decode(&self.bytes);
        if !self.uses_alpha || picture.pixels.iter().all(|pixel| pixel[3] == 0) {
            picture.pixels.iter_mut().for_each(|pixel| pixel[3] = 255);
        }
        picture
    }
}

/// Each distinct texture that has this mip level, in the order of first use.
pub fn textures(dump: &[u8], level: u8) -> Result<Vec<Drawn>> {
    read(dump, level).ok_or_else(|| error!(PpssppProtocolError, "the emulator's GE dump cannot be read"))
}

fn read(dump: &[u8], level: u8) -> Option<Vec<Drawn>> {
    let mut rest = dump.strip_prefix(b"PPSSPPGE").filter(|rest| u32_at(rest, 0) >= Some(5))?.get(24..)?;
    let records = unpack(&mut rest)?;
    let data = unpack(&mut rest)?;
    let mut registers = Registers::new();
    let mut palette = &[][..];
    let mut found = Vec::<Drawn>::new();
    for entry in records.chunks_exact(9) {
        let bytes = data.get(u32_at(entry, 5)? as usize..)?.get(..u32_at(entry, 1)? as usize)?;
        let pixels = match entry[0] {
            // The registers are saved in ascending order after a header, and matrices follow them.
            record::INITIAL_STATE => {
                words(bytes)
                    .skip(17)
                    .take_while(|command| command >> 24 < 0xD0)
                    .for_each(|command| registers.apply(command));
                continue;
            }
            record::COMMANDS => {
                words(bytes).for_each(|command| registers.apply(command));
                continue;
            }
            record::PALETTE => {
                palette = bytes;
                continue;
            }
            kind if kind == record::TEXTURE + level => bytes,
            kind if kind == record::VRAM_TEXTURE + level => bytes.get(16..)?,
            _ => continue,
        };
        // The dump also carries textures that are bound but off, and stale mip levels.
        let is_used = registers.is_textured() && u32::from(level) <= registers.0[0xC2] >> 16 & 7;
        let Some(texture) = registers.texture(level.into(), palette).filter(|_| is_used) else { continue };
        let address = registers.texture_address(level.into());
        // A game may load another picture into the same place between two draws. The dump holds only as much of a
        // texture as a draw uses.
        let is_same = |drawn: &&mut Drawn| {
            let shared = drawn.bytes.len().min(pixels.len());
            (drawn.address, &drawn.texture) == (RamAddress(address), &texture)
                && drawn.bytes[..shared] == pixels[..shared]
        };
        match found.iter_mut().find(is_same) {
            Some(drawn) => {
                drawn.draws += 1;
                drawn.bytes.extend(pixels.get(drawn.bytes.len()..).unwrap_or_default());
                drawn.uses_alpha |= registers.uses_texture_alpha();
            }
            None => found.push(Drawn {
                address: RamAddress(address),
                palette_address: RamAddress(registers.palette_address()),
                texture,
                bytes: pixels.to_vec(),
                draws: 1,
                uses_alpha: registers.uses_texture_alpha(),
            }),
        }
    }
    Some(found)
}

fn unpack(rest: &mut &[u8]) -> Option<Vec<u8>> {
    let (packed, after) = rest.get(4..)?.split_at_checked(u32_at(rest, 0)? as usize)?;
    *rest = after;
    let mut plain = Vec::new();
    ruzstd::decoding::StreamingDecoder::new(packed).ok()?.take(LARGEST_PART).read_to_end(&mut plain).ok()?;
    Some(plain)
}
