//! What a COM or EXE file says of itself.

use crate::bytes::u16_at;
use crate::error::Result;

/// A COM file, its PSP and its stack share one segment.
const LARGEST_COM: usize = 0xFF00 - 2;
const PSP_SIZE: u32 = 0x100;
/// How the stubs of DOS extenders name themselves.
const EXTENDERS: [&str; 8] = ["go32stub", "DOS/4G", "DOS4GW", "DOS/32A", "PMODE/W", "CauseWay", "DOS/16M", "DPMI"];

#[derive(Clone, Copy, Default)]
pub struct Program {
    /// Where its image begins in the file. `None` for a COM file.
    pub header_size: Option<u32>,
    pub image_size: u32,
    pub has_extender: bool,
}

impl Program {
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self> {
        let wrong = |why: &str| Err(error!(ImageInvalid, "{name} {why}").then("Give a DOS program, a COM or an EXE."));
        if !bytes.starts_with(b"MZ") && !bytes.starts_with(b"ZM") {
            return match bytes.len() {
                0 => wrong("is empty"),
                _ if !name.to_uppercase().ends_with(".COM") => wrong("has no EXE header, and is not named .COM"),
                size if size > LARGEST_COM => wrong("is too large for a COM file"),
                size => Ok(Self { image_size: size as u32, ..Self::default() }),
            };
        }
        let field = |at| u16_at(bytes, at).map_or(0, u32::from);
        let end = (field(4) * 512).saturating_sub((512 - field(2) % 512) % 512).min(bytes.len() as u32);
        let header_size = field(8) * 16;
        if bytes.len() < 0x1C || header_size >= end {
            return wrong("is cut short");
        }
        let start = &bytes[..bytes.len().min(0x1_0000)];
        let has_extender = EXTENDERS.iter().any(|mark| memchr::memmem::find(start, mark.as_bytes()).is_some());
        Ok(Self { header_size: Some(header_size), image_size: end - header_size, has_extender })
    }

    /// The segment that its own addresses count from.
    pub fn load_segment(&self, psp: u16) -> u16 {
        psp.wrapping_add(if self.header_size.is_some() { PSP_SIZE as u16 / 16 } else { 0 })
    }

    /// The linear address of a byte of the file.
    pub fn address(&self, psp: u16, offset: u32) -> Option<u32> {
        let inside = offset.checked_sub(self.header_size.unwrap_or(0)).filter(|at| *at < self.image_size)?;
        Some(u32::from(psp) * 16 + PSP_SIZE + inside)
    }

    pub fn file_offset(&self, psp: u16, address: u32) -> Option<u32> {
        let inside = address.checked_sub(u32::from(psp) * 16 + PSP_SIZE).filter(|at| *at < self.image_size)?;
        Some(inside + self.header_size.unwrap_or(0))
    }
}
