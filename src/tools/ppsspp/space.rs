//! Where the text and picture tools work: a session's memory, or one file of its disc.

use super::drafts::Drafts;
use crate::bytes::{parse_integer, without_0x};
use crate::call::Call;
use crate::contract::Address;
use crate::error::Result;
use crate::media::disc::{Disc, File};
use crate::ppsspp::target::{Session, View};
use crate::project::patches::{Change, LineId, Source, Write, outcome};
use crate::project::symbols::Anchor;
use crate::psp::Span;
use crate::psp::layout::canonical;
use crate::psp::xrefs::{self, Kind, Reference};
use std::collections::HashSet;
use std::ops::Range;

pub enum Space<'a> {
    Memory(View<'a>),
    /// Reads show the patches made to it so far.
    File {
        session: &'a Session,
        disc: Box<Disc>,
        file: File,
        patched: Vec<Change>,
    },
}

impl<'a> Space<'a> {
    pub fn open(session: &'a Session, call: &Call, file: Option<&str>) -> Result<Self> {
        let Some(name) = file else { return session.hold(call).map(Self::Memory) };
        let disc = Box::new(session.disc()?);
        let file = disc.find(name)?;
        let changes =
            outcome(&session.project.standing_patches(&session.game_id())?).into_iter().flat_map(|it| it.changes);
        let patched = changes
            .filter(|it| it.place.is_none() && it.source.as_ref().is_some_and(|source| source.file == file.path))
            .collect();
        Ok(Self::File { session, disc, file, patched })
    }

    pub fn address(&mut self, address: &Address) -> Result<u32> {
        let text = address.0.trim();
        match self {
            Self::Memory(view) => view.resolve(text).map(canonical),
            Self::File { .. } => {
                let offset = parse_integer(text)
                    .filter(|offset| *offset < 10 || without_0x(text).is_some())
                    .and_then(|offset| offset.try_into().ok());
                offset
                    .ok_or_else(|| error!(AddrInvalid, "`{text}` is not a file offset").then("Give one such as 0x1C."))
            }
        }
    }

    pub fn optional_address(&mut self, address: &Option<Address>) -> Result<Option<u32>> {
        address.as_ref().map(|address| self.address(address)).transpose()
    }

    /// How a dump file names an address, so that it holds when a module moves.
    pub fn place(&mut self, address: u32) -> Result<String> {
        Ok(match self {
            Self::Memory(view) => Anchor::new(&*view.layout()?, address).to_string(),
            Self::File { .. } => format!("0x{address:08X}"),
        })
    }

    /// At least one byte, and at most `size`.
    pub fn read_some(&mut self, address: u32, size: u32) -> Result<Vec<u8>> {
        match self {
            Self::Memory(view) => view.map()?.check_mapped(address, 1).and_then(|()| view.read_up_to(address, size)),
            Self::File { file, .. } if u64::from(address) >= file.size => {
                bail!(AddrInvalid, "{} ends at 0x{:X}", file.path, file.size)
            }
            Self::File { disc, file, patched, .. } => {
                let mut bytes = disc.read(file, address.into(), size.into())?;
                for (byte, at) in patched.iter().flat_map(|change| change.new.iter().zip(change.address..)) {
                    bytes.get_mut(at.wrapping_sub(address) as usize).into_iter().for_each(|place| *place = *byte);
                }
                Ok(bytes)
            }
        }
    }

    /// All of user memory, or of the file up to 64 MiB.
    pub fn everything(&mut self) -> Result<Span> {
        let range = if let Self::Memory(view) = self { view.map()?.user_memory() } else { 0..64 << 20 };
        Ok(Span { address: range.start, bytes: self.read_some(range.start, range.len() as u32)? })
    }

    /// With `base`, also the words between it and the target that are offsets from it.
    pub fn references(&mut self, memory: &Span, wanted: &Range<u32>, base: Option<u32>) -> Result<Vec<Reference>> {
        let mut found = Vec::new();
        if let Self::Memory(view) = self {
            let names = view.names()?;
            let stacks = view
                .cpu()
                .ok()
                .map(|cpu| cpu.tags(memory.address..memory.end(), Some("alloc")))
                .transpose()?
                .unwrap_or_default();
            let stacks: Vec<_> = stacks
                .iter()
                .filter(|it| it.tag.starts_with("stack/"))
                .map(|it| it.address..it.address.saturating_add(it.size))
                .collect();
            found = xrefs::find(memory, wanted, |address| names.layout.function(address).is_some());
            found
                .iter_mut()
                .filter(|it| stacks.iter().any(|stack| stack.contains(&it.from)))
                .for_each(|it| it.kind = Kind::Stack);
            found.extend(names.references.iter().filter(|(_, to)| wanted.contains(to)).map(|&(from, to)| Reference {
                from,
                to,
                kind: Kind::Manual,
            }));
        }
        if let Some(base) = base {
            let words =
                memory.instructions().filter(|word| word.word != 0 && (base..wanted.end).contains(&word.address));
            let mut seen = HashSet::new();
            for word in words.filter(|word| wanted.contains(&base.wrapping_add(word.word))) {
                // A string's last letter and its padding can equal an offset that the table before them has.
                let follows_text = memory.from(word.address.wrapping_sub(1)).first().is_some_and(|byte| *byte != 0);
                if seen.insert(word.word) || !follows_text {
                    found.push(Reference { from: word.address, to: base.wrapping_add(word.word), kind: Kind::Offset });
                }
            }
        }
        Ok(found)
    }

    /// What the bytes at this address were read from.
    pub fn source(&mut self, address: u32) -> Result<Option<Source>> {
        match self {
            Self::Memory(view) => view.tagged_source(address),
            Self::File { file, .. } => Ok(Some(Source { file: file.path.clone(), offset: address.into() })),
        }
    }

    pub fn line_id(&mut self, address: u32) -> Result<LineId> {
        // The emulator's tag has the path as the game wrote it.
        let on_disc = self.source(address)?.map(|Source { file, offset }| {
            let path = file.rsplit(':').next().unwrap_or_default().replace('\\', "/");
            format!("{}+0x{offset:X}", path.trim_start_matches('/').to_uppercase())
        });
        Ok(LineId { place: self.place(address)?, on_disc })
    }

    pub fn drafts(&mut self) -> Result<Drafts> {
        let mut drafts = Drafts::default();
        match self {
            Self::File { patched, .. } => drafts.add(patched.iter().map(|change| (change.address, change.clone()))),
            Self::Memory(view) => {
                let layout = view.layout()?;
                for patch in view.session.project.standing_patches(&view.session.game_id())? {
                    let loaded = |change: Change| Some((change.place.as_ref()?.address(&layout)?, change));
                    drafts.add(patch.changes.into_iter().filter_map(loaded));
                }
            }
        }
        Ok(drafts)
    }

    /// A disc file is never written: its changes wait in the journal for a build.
    pub fn patch(&mut self, note: &str, writes: &[Write]) -> Result<u32> {
        let (session, path) = match self {
            Self::Memory(view) => return view.patch(note, writes),
            Self::File { session, file, .. } => (*session, file.path.clone()),
        };
        let mut changes = Vec::new();
        for Write { address, bytes, role } in writes {
            changes.push(Change {
                place: None,
                address: *address,
                old: self.read_some(*address, bytes.len() as u32)?,
                new: bytes.clone(),
                source: Some(Source { file: path.clone(), offset: (*address).into() }),
                role: role.clone(),
            });
        }
        session.project.add_patch(&session.game_id(), note, changes)
    }
}
