//! Writing and describing memory.

use super::wire as w;
use super::{App, cap};
use crate::bytes::{from_base64, from_hex, little_endian, parse_integer};
use crate::call::Call;
use crate::contract::{Handle, Hex};
use crate::error::{Result, excerpt};
use crate::media::Blob;
use crate::memory::{Overlay, Position, RamAddress};
use crate::patch::{Change, Patch, Sets, live};
use crate::ppsspp::target::View;
use crate::psp::layout::{Named, SCRATCHPAD, VRAM, canonical};
use crate::translate::{Space, parse_offset};
use w::WriteMemoryArgsFormat as DataFormat;

const MOST_TAGS: usize = 50;
/// The journal keeps a write's bytes, old and new.
const LARGEST_SOURCE: u64 = 8 << 20;

impl Handle<w::WriteMemoryArgs> for App {
    fn handle(&self, call: &Call, args: w::WriteMemoryArgs) -> Result<w::WriteMemoryOutput> {
        let bytes = match (args.data, args.value, &args.source) {
            (Some(data), None, None) | (None, Some(data), None) => parse_data(call, &data, args.format)?,
            (None, None, Some(source)) => self.bytes_of_source(source)?,
            _ => bail!(ArgsInvalid, "give one of `data`, `value` and `source`, not several"),
        };
        let format = if args.source.is_some() { DataFormat::Bytes } else { args.format };
        let value = number_size(format).map(|_| Hex(little_endian(&bytes)));
        let bytes_written = bytes.len() as u32;
        let patch = Patch { note: "write_memory".into(), set: Sets::one(args.set.as_deref())?, ..Patch::default() };
        let session = self.sessions.get(call, &args.session_id)?;
        let (address, text) = match &args.file {
            Some(file) => {
                let offset = parse_offset(&args.address.0)?;
                (Hex::of(offset), self.write_to_disc_file(call, &session, (file, offset), bytes, patch, args.force)?)
            }
            None => {
                let mut view = session.hold(call)?;
                let address = view.address(&args.address)?;
                (Hex::of(address), self.write(call, &mut view, address, bytes, patch, args.force)?)
            }
        };
        Ok(w::WriteMemoryOutput { address, format, bytes_written, value, text })
    }
}

fn number_size(format: DataFormat) -> Option<usize> {
    match format {
        DataFormat::U8 => Some(1),
        DataFormat::U16 => Some(2),
        DataFormat::U32 => Some(4),
        DataFormat::Bytes | DataFormat::Hex | DataFormat::Base64 => None,
    }
}

fn parse_data(call: &Call, data: &str, format: DataFormat) -> Result<Vec<u8>> {
    let (bytes, takes) = match (format, number_size(format)) {
        (_, Some(size)) => {
            let limit = 1i64 << (8 * size);
            let number = parse_integer(data).filter(|value| (-limit / 2..limit).contains(value));
            (number.map(|value| value.to_le_bytes()[..size].to_vec()), "a decimal or 0x number that fits")
        }
        (DataFormat::Hex, _) => (from_hex(data), "pairs of hex digits"),
        (DataFormat::Base64, _) => (from_base64(data.trim()), "base64"),
        _ => (hex_or_base64(call, data.trim()), "hex or base64"),
    };
    let wrong = || error!(ArgsInvalid, "`data` takes {takes} for format {format}, not `{}`", excerpt(data, 40));
    bytes.filter(|bytes| !bytes.is_empty()).ok_or_else(wrong)
}

fn hex_or_base64(call: &Call, data: &str) -> Option<Vec<u8>> {
    let Some(bytes) = from_hex(data) else { return from_base64(data) };
    // Base64 passes for hex only when it is mostly zeros, which it writes as A.
    if data.contains("AA") && from_base64(data).is_some() {
        call.notice("`data` was read as hex, though it could be base64. Give format hex or base64 to say which.");
    }
    Some(bytes)
}

impl App {
    fn bytes_of_source(&self, source: &str) -> Result<Vec<u8>> {
        let content = Blob::of_file(&self.project.source_path(source)?)?;
        if !(1..=LARGEST_SOURCE).contains(&content.size()) {
            let error =
                error!(ArgsInvalid, "{source} has {} bytes, and a write takes 1 to {LARGEST_SOURCE}", content.size());
            return Err(error.then("The disc tool's action replace takes a file of any size."));
        }
        content.bytes()
    }

    /// Adds a guarded write to `patch`, and returns a summary.
    pub(super) fn write(
        &self,
        call: &Call,
        view: &mut View,
        address: RamAddress,
        bytes: Vec<u8>,
        patch: Patch,
        force: bool,
    ) -> Result<String> {
        let size = bytes.len() as u32;
        view.cpu()?;
        let old = view.read(address, size)?;
        let mut journal = self.journals.edit(call, &self.project, &view.session.game_id())?;
        let mut ram = view.ram()?;
        if !force {
            ram.guard(address.span(bytes.len()))?;
        }
        let mut new_bytes = Overlay::default();
        new_bytes.write(canonical(address), &bytes);
        let change = Change::new(ram.site(address)?, old, bytes);
        let patch = Patch { writes: vec![change], ..patch };
        let id = live::commit(call, &mut journal, &mut ram, patch, &new_bytes)?.id;
        Ok(format!("Wrote {size} bytes at {address} as patch {id}"))
    }
}

impl Handle<w::MemoryMapArgs> for App {
    fn handle(&self, call: &Call, args: w::MemoryMapArgs) -> Result<w::MemoryMapOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        let layout = session.hold(call)?.layout()?;
        let region = |it: &Named, subtype| {
            let kind = match it.address {
                at if at == VRAM.start => w::MemoryRegionType::Vram,
                at if at == SCRATCHPAD.start => w::MemoryRegionType::Sram,
                _ => w::MemoryRegionType::Ram,
            };
            w::MemoryRegion { type_: kind, subtype, name: it.name.clone(), address: Hex::of(it.address), size: it.size }
        };
        let primary = layout
            .regions
            .iter()
            .filter(|it| !layout.modules.contains(it))
            .map(|it| region(it, w::MemoryRegionSubtype::Primary));
        let ranges: Vec<_> =
            primary.chain(layout.modules.iter().map(|it| region(it, w::MemoryRegionSubtype::Module))).collect();
        let mapping = ranges
            .iter()
            .map(|it| (it.name.clone(), format!("{}-{}", it.address, Hex(it.address.0.saturating_add(it.size)))))
            .collect();
        Ok(w::MemoryMapOutput {
            ranges,
            mapping,
            text: "Adding 0x40000000 (uncached) or 0x80000000 (kernel) reaches the same memory.".into(),
        })
    }
}

impl Handle<w::MemoryInfoSearchArgs> for App {
    fn handle(&self, call: &Call, args: w::MemoryInfoSearchArgs) -> Result<w::MemoryInfoSearchOutput> {
        let kind = args.type_.as_deref();
        if let Some(kind) = kind.filter(|kind| !["alloc", "suballoc", "write", "texture"].contains(kind)) {
            bail!(ArgsInvalid, "`type` takes alloc, suballoc, write or texture, not `{kind}`");
        }
        let session = self.sessions.get(call, &args.session_id)?;
        let mut view = session.hold(call)?;
        let range = match view.optional_address(&args.address)? {
            Some(_) => view.range(&args.address, &args.end)?,
            None => VRAM.start..view.optional_address(&args.end)?.unwrap_or(view.map()?.user_memory().end),
        };
        let wanted = args.match_.to_lowercase();
        let tags =
            view.cpu()?.memory().tags(range, kind)?.into_iter().filter(|it| it.tag.to_lowercase().contains(&wanted));
        let mut regions: Vec<_> = tags
            .map(|it| w::MemoryTag {
                type_: it.type_,
                address: Hex(it.address),
                size: it.size,
                tag: it.tag,
                pc: Hex(it.pc),
                allocated: it.allocated,
            })
            .collect();
        let count = regions.len() as u32;
        let truncated = cap(&mut regions, MOST_TAGS);
        Ok(w::MemoryInfoSearchOutput { regions, count, truncated, text: format!("{count} tags match") })
    }
}
