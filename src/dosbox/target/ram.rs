//! A DOS game's RAM as patches and translations see it.

use super::{Names, Session};
use crate::call::Call;
use crate::dos::{Far, Memory};
use crate::dosbox::machine::Lease;
use crate::error::Result;
use crate::memory::{FileOffset, Overlay, RamAddress};
use crate::patch::{self, Site, Source};
use crate::project::symbols::Anchor;
use crate::translate::{Reference, Space};
use std::ops::Range;

/// An opened game has none, and each use says so.
pub struct Ram<'a> {
    session: &'a Session,
    names: Names,
    lease: Result<Lease<'a>>,
}

impl Session {
    pub fn ram(&self, call: &Call) -> Result<Ram<'_>> {
        Ok(Ram { session: self, names: self.names()?, lease: self.lease(call) })
    }

    /// The file that was last read or loaded to a linear address.
    pub fn source_of(&self, lease: &Lease, linear: u32) -> Option<Source> {
        let running = self.running().ok()?;
        let loaded = || Some((running.path.as_str().into(), running.program.file_offset(running.psp, linear)?));
        let (path, offset) = lease.files.source_of(linear).or_else(loaded)?;
        Some(Source { file: path.replace('\\', "/"), offset: FileOffset(offset.into()) })
    }
}

impl<'a> Ram<'a> {
    pub fn machine(&mut self) -> Result<&mut Lease<'a>> {
        self.lease.as_mut().map_err(|error| error.clone())
    }

    pub fn linear(&mut self, text: &str) -> Result<RamAddress> {
        let machine = self.lease.as_mut().map_err(|error| error.clone())?;
        Ok(RamAddress(self.names.resolve(text, Some(machine))?.real()?.linear()))
    }
}

impl patch::live::Ram for &mut Ram<'_> {
    fn address_of(&self, anchor: &Anchor, size: usize) -> Option<RamAddress> {
        let end = self.lease.as_ref().ok()?.memory_size() as usize;
        self.find(Some(anchor), None).filter(|address| address.0 as usize + size <= end)
    }

    fn read_exact(&mut self, address: RamAddress, size: usize) -> Result<Vec<u8>> {
        self.machine()?.read(Far::of(address.0), size)
    }

    fn check_writable(&mut self) -> Result<()> {
        self.machine().map(drop)
    }

    fn write(&mut self, bytes: &Overlay<RamAddress>) -> Result<()> {
        let machine = self.machine()?;
        bytes.runs().into_iter().try_for_each(|(address, run)| machine.write(Far::of(address.0), &run))
    }
}

/// A pointer is a 16-bit offset from a segment that only the code knows, so no line can be moved.
impl Space for &mut Ram<'_> {
    type Address = RamAddress;

    fn resolve(&mut self, text: &str) -> Result<RamAddress> {
        self.linear(text)
    }

    fn name(&mut self, address: RamAddress) -> Result<String> {
        Ok(self.names.anchor(address.0).to_string())
    }

    fn read(&mut self, address: RamAddress, size: usize) -> Result<Vec<u8>> {
        let machine = self.machine()?;
        let room = machine.memory_size().saturating_sub(address.0);
        if room == 0 {
            bail!(AddrInvalid, "{address} lies past the end of memory");
        }
        machine.read(Far::of(address.0), size.min(room as usize))
    }

    fn site(&mut self, address: RamAddress) -> Result<Site> {
        let source = self.lease.as_ref().ok().and_then(|lease| self.session.source_of(lease, address.0));
        Ok(Site::Ram { place: self.names.anchor(address.0), address, source })
    }

    fn find(&self, place: Option<&Anchor>, _: Option<&Source>) -> Option<RamAddress> {
        self.names.address(place?).map(|at| RamAddress(at.linear()))
    }

    fn address_from_sum(&self, sum: u32) -> RamAddress {
        RamAddress(sum)
    }

    fn pointee(&mut self, _: u32) -> Option<RamAddress> {
        None
    }

    fn distance(&mut self, _: RamAddress, _: RamAddress) -> Option<u32> {
        None
    }

    fn references(&mut self, _: &Overlay<RamAddress>, _: &Range<RamAddress>) -> Result<Vec<Reference<RamAddress>>> {
        Ok(Vec::new())
    }
}
