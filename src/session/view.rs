//! One call's access to a session's memory and names, whether an emulator is behind it or not.

use super::image::Image;
use super::{Names, Session};
use crate::bytes::without_0x;
use crate::debugger::Cpu;
use crate::error::{Result, excerpt, suggestion};
use crate::project::patches::{Change, Entry, Patch};
use crate::project::symbols::Anchor;
use crate::psp::Span;
use crate::psp::layout::{KERNEL, Layout, canonical, overlaps};
use crate::psp::mips::REGISTERS;
use std::ops::Range;
use std::sync::Arc;

pub struct View<'a> {
    pub session: &'a Session,
    backing: Backing<'a>,
    names: Option<Arc<Names>>,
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
            (None, Backing::Live(cpu)) => cpu.layout(),
            (None, Backing::Image(image)) => Ok(image.layout.clone()),
        }
    }

    pub fn names(&mut self) -> Result<Arc<Names>> {
        if let Some(names) = &self.names {
            return Ok(names.clone());
        }
        let project = &self.session.project;
        let names = Names::new(self.layout()?, &project.addresses()?, &*project.symbols(&self.session.game_id())?);
        Ok(self.names.insert(Arc::new(names)).clone())
    }

    /// After a run, which may have loaded a module, or a change to the symbols.
    pub fn forget_names(&mut self) {
        self.names = None;
    }

    pub fn read(&mut self, address: u32, size: u32) -> Result<Vec<u8>> {
        self.map()?.check_mapped(address, size)?;
        self.read_up_to(address, size)
    }

    /// As many of the bytes as are mapped.
    pub fn read_up_to(&mut self, address: u32, size: u32) -> Result<Vec<u8>> {
        match &mut self.backing {
            Backing::Live(cpu) => cpu.read_up_to(address, size),
            Backing::Image(image) => {
                let bytes = image.memory.as_ref().map_err(Clone::clone)?.from(canonical(address));
                Ok(bytes[..bytes.len().min(size as usize)].to_vec())
            }
        }
    }

    pub fn span(&mut self, range: Range<u32>) -> Result<Span> {
        Ok(Span { address: canonical(range.start), bytes: self.read(range.start, range.len() as u32)? })
    }

    /// `0x08804000`, a symbol, a register, `module:0x1234` or bare digits, each with an optional `+0x10`.
    pub fn resolve(&mut self, text: &str) -> Result<u32> {
        let text = text.trim();
        let with_offset = text.rfind(['+', '-']).and_then(|at| {
            Some((text[..at].trim(), crate::bytes::parse_integer(&text[at..].replace([' ', '+'], ""))?))
        });
        let (base, offset) = with_offset.filter(|(base, _)| !base.is_empty()).unwrap_or((text, 0));
        let address = i64::from(self.resolve_base(base)?) + offset;
        address.try_into().map_err(|_| error!(AddrInvalid, "`{text}` is outside the 32-bit address space"))
    }

    fn resolve_base(&mut self, text: &str) -> Result<u32> {
        let shown = excerpt(text, 60);
        if let Some(digits) = without_0x(text) {
            return u32::from_str_radix(digits, 16)
                .map_err(|_| error!(AddrInvalid, "`{shown}` is not a 32-bit hex number"));
        }
        let names = self.names()?;
        if let Some(address) = names.address_of(text) {
            return Ok(address);
        }
        if let Some((module, offset)) = text.rsplit_once(':') {
            let offset = u32::from_str_radix(without_0x(offset).unwrap_or(offset), 16).ok();
            let found = names.layout.modules.iter().find(|it| it.name.eq_ignore_ascii_case(module));
            let loaded: Vec<_> = names.layout.modules.iter().map(|it| it.name.as_str()).collect();
            let address = found.zip(offset).and_then(|(module, offset)| module.address.checked_add(offset));
            return address.ok_or_else(|| {
                error!(
                    AddrInvalid,
                    "`{shown}` is not a loaded module and a hex offset; loaded are [{}]",
                    loaded.join(", ")
                )
            });
        }
        if text == "pc" || REGISTERS.contains(&text.trim_start_matches('$')) {
            return Ok(self.cpu()?.registers()?.find(text)?.2);
        }
        let [hex, decimal] = [16, 10]
            .map(|radix| u32::from_str_radix(text, radix).ok().filter(|address| names.layout.room(*address) > 0));
        match (hex, decimal) {
            (Some(hex), Some(decimal)) => {
                bail!(AddrInvalid, "`{shown}` could be 0x{hex:08X} or, in decimal, 0x{decimal:08X}")
            }
            (Some(address), None) | (None, Some(address)) => Ok(address),
            _ if !text.is_empty() && text.bytes().all(|c| c.is_ascii_hexdigit()) => {
                bail!(AddrInvalid, "`{shown}` is not mapped, read as hex or as decimal")
            }
            _ => bail!(AddrInvalid, "`{shown}` is no address or known symbol{}", suggestion(text, names.all())),
        }
    }

    /// Puts addresses in place of the names that only we know, for the emulator to evaluate or assemble.
    pub fn substitute_names(&mut self, source: &str) -> Result<String> {
        let names = self.names()?;
        let is_word = |c: char| c.is_alphanumeric() || "_.$@".contains(c);
        let is_builtin =
            |word: &str| REGISTERS.contains(&word) || ["pc", "hi", "lo", "usec", "ticks", "threadid"].contains(&word);
        let substitute = |piece: &str| {
            let word = piece.trim_end_matches(|c| !is_word(c));
            let address = names.address_of(word).filter(|_| {
                !is_builtin(word) && !source.contains(&format!("{word}:\n")) && !source.contains(&format!("{word}: "))
            });
            address.map_or(piece.into(), |address| format!("0x{address:08X}{}", &piece[word.len()..]))
        };
        let outside_quotes = |(index, part): (usize, &str)| {
            if index % 2 == 0 {
                part.split_inclusive(|c| !is_word(c)).map(substitute).collect()
            } else {
                part.to_owned()
            }
        };
        Ok(source.split('"').enumerate().map(outside_quotes).collect::<Vec<String>>().join("\""))
    }

    /// Refuses a write of which any byte is kernel memory or loaded code.
    pub fn guard(&mut self, address: u32, size: u32) -> Result<()> {
        let range = canonical(address)..canonical(address).saturating_add(size);
        if overlaps(&range, &KERNEL) {
            bail!(ProtectedAddress, "0x{:08X} is kernel memory", range.start.max(KERNEL.start));
        }
        let layout = self.layout()?;
        // The emulator's function list leaves gaps, which its tags of the code sections cover.
        let sections = self
            .cpu()?
            .tags(range.clone(), Some("suballoc"))?
            .into_iter()
            .filter(|it| it.allocated && it.tag.starts_with("ELF/") && it.tag.ends_with(".text"));
        let code = layout
            .functions
            .iter()
            .map(|function| function.range())
            .chain(sections.map(|it| it.address..it.address.saturating_add(it.size)));
        match code.filter(|code| overlaps(code, &range)).map(|code| code.start.max(range.start)).min() {
            Some(first) => bail!(
                ProtectedAddress,
                "0x{first:08X} is loaded code ({})",
                self.names()?.describe(first).unwrap_or("a code section".into())
            ),
            None => Ok(()),
        }
    }

    /// Journals the writes as one patch, then makes them all or none. Returns the patch's id.
    pub fn patch(&mut self, note: &str, writes: &[(u32, Vec<u8>)]) -> Result<u32> {
        let layout = self.cpu()?.layout()?;
        let mut changes = Vec::new();
        for (address, new) in writes {
            let (old, source) = (self.read(*address, new.len() as u32)?, self.tagged_source(*address)?);
            changes.push(Change {
                place: Some(Anchor::new(&layout, *address)),
                address: canonical(*address),
                old,
                new: new.clone(),
                source,
            });
        }
        let (project, game) = (&self.session.project, self.session.game_id());
        let id = project.append_patch_entry(
            &game,
            Entry::Patch(Patch { id: 0, is_undone: false, note: note.into(), changes: changes.clone() }),
        )?;
        let cpu = self.cpu()?;
        if let Err(error) = changes.iter().try_for_each(|change| cpu.write(change.address, &change.new)) {
            // If the way back fails too, the journal keeps the patch for a later undo.
            if changes.iter().rev().all(|change| cpu.write(change.address, &change.old).is_ok()) {
                project.append_patch_entry(&game, Entry::Undo(id))?;
            }
            return Err(error);
        }
        Ok(id)
    }
}
