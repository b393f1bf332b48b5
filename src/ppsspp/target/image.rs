//! A game's memory without an emulator: its program as it would load, or a RAM dump.

use crate::error::{Error, Result};
use crate::media::disc::{Disc, Kind};
use crate::memory::Span;
use crate::psp::layout::{self, Layout, Named};
use std::sync::Arc;

pub struct Image {
    /// An error if the program is encrypted or missing; the disc's files can be read all the same.
    pub memory: Result<Span, Error>,
    pub layout: Arc<Layout>,
}

impl Image {
    pub fn open(disc: &Disc) -> Result<Self> {
        let mut layout = Layout::default();
        let memory = match disc.kind {
            Kind::RamDump { address } => {
                let memory = Span { address, bytes: disc.image.bytes()? };
                layout.regions = layout::regions(memory.end() - layout::USER_RAM.start);
                layout.regions.retain(|region| region.address >= address);
                Ok(memory)
            }
            _ => disc.executable().map(|(_, program)| {
                layout.functions = program.functions();
                layout.modules = vec![Named::new(&program.name, program.memory.address..program.memory.end())];
                layout.regions = layout.modules.clone();
                program.memory
            }),
        };
        Ok(Self { memory, layout: Arc::new(layout) })
    }
}
