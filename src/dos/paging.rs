//! Follows a selector and the page tables to physical memory.

use super::Far;
use crate::error::Result;

pub const PAGE: u32 = 0x1000;

/// As the CPU had them when it last left protected mode.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Tables {
    pub gdt: u32,
    pub gdt_limit: u16,
    /// 0 without paging.
    pub page_directory: u32,
}

/// Gives the 32 bits at a physical address.
pub type Physical<'a> = &'a mut dyn FnMut(u32) -> Result<u32>;

struct Descriptor {
    base: u32,
    limit: u32,
    access: u8,
    is_32_bit: bool,
}

impl Tables {
    pub fn physical(&self, read: Physical, at: Far) -> Result<u32> {
        let segment = self.segment(read, at.segment)?;
        let grows_down = segment.access & 0x0C == 4;
        if at.offset > segment.limit && !grows_down {
            bail!(MemoryError, "{at} is past the segment's limit, {:08X}", segment.limit);
        }
        self.paged(read, segment.base.wrapping_add(at.offset))
    }

    pub fn is_32_bit_code(&self, read: Physical, selector: u16) -> bool {
        self.segment(read, selector).is_ok_and(|it| it.is_32_bit && it.access & 8 != 0)
    }

    fn segment(&self, read: Physical, selector: u16) -> Result<Descriptor> {
        const LDT: u8 = 0x82;
        let mut table = Some((self.gdt, u32::from(self.gdt_limit)));
        if selector & 4 != 0 {
            // Which LDT is loaded cannot be asked from real mode, and an extender has one.
            let entries = (8..u32::from(self.gdt_limit).min(0x800)).step_by(8);
            let mut all = entries.filter_map(|at| self.descriptor(read, self.gdt.wrapping_add(at)).ok());
            table = all.find(|it| it.access & 0x9F == LDT).map(|it| (it.base, it.limit));
        }
        let entry = u32::from(selector & !7);
        let table = table.filter(|(_, limit)| entry < *limit);
        let found = table.map(|(base, _)| self.descriptor(read, base.wrapping_add(entry))).transpose()?;
        let present = found.filter(|it| it.access & 0x90 == 0x90);
        present.ok_or_else(|| error!(MemoryError, "{selector:04X} is not the selector of any memory"))
    }

    fn descriptor(&self, read: Physical, linear: u32) -> Result<Descriptor> {
        let [low, high] = [self.paged(read, linear)?, self.paged(read, linear.wrapping_add(4))?];
        let [low, high] = [read(low)?, read(high)?];
        let limit = low & 0xFFFF | high & 0xF_0000;
        Ok(Descriptor {
            base: low >> 16 | (high & 0xFF) << 16 | high & 0xFF00_0000,
            limit: if high & 1 << 23 != 0 { limit << 12 | 0xFFF } else { limit },
            access: (high >> 8) as u8,
            is_32_bit: high & 1 << 22 != 0,
        })
    }

    fn paged(&self, read: Physical, linear: u32) -> Result<u32> {
        if self.page_directory == 0 {
            return Ok(linear);
        }
        let mut table = self.page_directory;
        for index in [linear >> 22, linear >> 12 & 0x3FF] {
            table = read((table & !0xFFF) + 4 * index)?;
            if table & 1 == 0 {
                bail!(MemoryError, "the page of the linear address 0x{linear:08X} is not in memory");
            }
        }
        Ok(table & !0xFFF | linear & 0xFFF)
    }
}
