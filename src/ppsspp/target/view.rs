//! One call's access to a session's memory and names, whether an emulator is behind it or not.

use super::image::Image;
use super::{Names, Session};
use crate::error::Result;
use crate::memory::{RamAddress, RamRange, Span};
use crate::ppsspp::debugger::{Cpu, Driver, Lease};
use crate::psp::layout::{Layout, canonical};
use std::ops::Range;
use std::sync::Arc;

pub struct View<'a> {
    pub session: &'a Session,
    backing: Backing<'a>,
    names: Option<Arc<Names>>,
}

/// A view that may run the game.
pub type Driving<'a> = Driver<'a, View<'a>>;

impl<'a> Lease<'a> for View<'a> {
    fn cpu(&mut self) -> Result<&mut Cpu<'a>> {
        View::cpu(self)
    }

    fn finish(self) -> Result<()> {
        View::finish(self)
    }
}

enum Backing<'a> {
    Live(Cpu<'a>),
    Image(&'a Image),
}

impl<'a> View<'a> {
    pub(super) fn of_cpu(session: &'a Session, cpu: Cpu<'a>) -> Self {
        Self { session, backing: Backing::Live(cpu), names: None }
    }

    pub(super) fn of_image(session: &'a Session, image: &'a Image) -> Self {
        Self { session, backing: Backing::Image(image), names: None }
    }

    pub fn cpu(&mut self) -> Result<&mut Cpu<'a>> {
        match &mut self.backing {
            Backing::Live(cpu) => Ok(cpu),
            Backing::Image(_) => bail!(NeedsEmulator, "session {} is an opened image", self.session.id),
        }
    }

    /// Ends the view, and fails if the emulator could not be put back as it was.
    pub fn finish(self) -> Result<()> {
        if let Backing::Live(cpu) = self.backing { cpu.finish() } else { Ok(()) }
    }

    /// The regions are right; modules and functions may be out of date. Costs nothing.
    pub fn map(&self) -> Result<Arc<Layout>> {
        match &self.backing {
            Backing::Live(cpu) => Ok(cpu.known_layout()),
            Backing::Image(image) => image.memory.as_ref().map(|_| image.layout.clone()).map_err(Clone::clone),
        }
    }

    pub fn layout(&mut self) -> Result<Arc<Layout>> {
        match (&self.names, &mut self.backing) {
            (Some(names), _) => Ok(names.layout.clone()),
            (None, Backing::Live(cpu)) => cpu.modules().layout(),
            (None, Backing::Image(image)) => Ok(image.layout.clone()),
        }
    }

    pub fn names(&mut self) -> Result<Arc<Names>> {
        if let Some(names) = &self.names {
            return Ok(names.clone());
        }
        let project = &self.session.project;
        let layout = self.layout()?;
        let data = self.session.program_data(&layout);
        let names = Names::new(layout, data, &project.addresses()?, &*project.symbols(&self.session.game_id())?);
        Ok(self.names.insert(Arc::new(names)).clone())
    }

    /// After a run, which may have loaded a module, or a change to the symbols.
    pub fn forget_names(&mut self) {
        self.names = None;
    }

    pub fn read(&mut self, address: RamAddress, size: u32) -> Result<Vec<u8>> {
        self.map()?.check_mapped(address, size)?;
        self.read_up_to(address, size)
    }

    /// As many of the bytes as are mapped.
    pub fn read_up_to(&mut self, address: RamAddress, size: u32) -> Result<Vec<u8>> {
        match &mut self.backing {
            Backing::Live(cpu) => cpu.memory().read_up_to(address, size),
            Backing::Image(image) => {
                let bytes = image.memory.as_ref().map_err(Clone::clone)?.from(canonical(address));
                Ok(bytes[..bytes.len().min(size as usize)].to_vec())
            }
        }
    }

    pub fn span(&mut self, range: Range<RamAddress>) -> Result<Span> {
        Ok(Span { address: canonical(range.start), bytes: self.read(range.start, range.size())? })
    }
}
