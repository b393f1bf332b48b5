//! Reading, writing and describing memory.

use super::wire as w;
use super::{App, cap, scan};
use crate::bytes::{from_base64, from_hex, little_endian, parse_integer, to_hex};
use crate::call::Call;
use crate::contract::{Address, Handle, Hex, to_value};
use crate::error::{Result, excerpt};
use crate::memory::{Overlay, Position, RamAddress};
use crate::patch::{Change, Patch, live};
use crate::ppsspp::target::View;
use crate::psp::layout::{Named, SCRATCHPAD, VRAM, canonical};
use crate::translate::Space;
use w::WriteMemoryArgsFormat as DataFormat;

const MOST_AS_NUMBERS: usize = 1024;
const MOST_AS_HEX: usize = 2048;
const DEFAULT_STRING_LIMIT: u32 = 2048;
const MOST_TAGS: usize = 50;

impl Handle<w::ReadMemoryArgs> for App {
    fn handle(&self, call: &Call, args: w::ReadMemoryArgs) -> Result<w::ReadMemoryOutput> {
        use w::ReadMemoryRequest::*;
        let session = self.sessions.get(call, &args.session_id)?;
        let mut view = session.hold(call)?;
        let output = match args.request()? {
            ReadU32 { address } => {
                let address = view.nonzero_address(&address)?;
                let value = little_endian(&view.read(address, 4)?);
                w::ReadMemoryOutput {
                    address: Hex::of(address),
                    value: Some(value.into()),
                    size: 4,
                    text: format!("{address}: {value} (0x{value:X})"),
                    ..Default::default()
                }
            }
            ReadBytes { address } => self.read_bytes(&mut view, &address, &args)?,
            ReadString { address } => self.read_string(&mut view, &address, &args)?,
            Scan { pattern } => {
                let pattern = scan::pattern(&pattern, args.pattern_type == w::ReadMemoryArgsPatternType::Ascii)?;
                let range = view.range(&args.start_addr, &args.end_addr)?;
                let memory = view.span(range)?;
                let (hits, truncated) = scan::pattern_hits(&memory, &pattern, args.max_results);
                let size = hits.len() as u32;
                let text = format!("scan: {} matches", hits.len());
                w::ReadMemoryOutput {
                    address: Hex::of(memory.address),
                    value: Some(to_value(&hits)),
                    size,
                    text,
                    truncated,
                    ..Default::default()
                }
            }
        };
        Ok(w::ReadMemoryOutput { action: args.action, ..output })
    }
}

impl App {
    fn read_bytes(&self, view: &mut View, address: &Address, args: &w::ReadMemoryArgs) -> Result<w::ReadMemoryOutput> {
        use w::ReadMemoryArgsOutput as Form;
        let address = view.nonzero_address(address)?;
        let size = if args.size > 0 { args.size } else { args.length.unwrap_or(0) };
        if size == 0 {
            bail!(ArgsInvalid, "`size` is 0");
        }
        let bytes = view.read(address, size)?;
        let mut output = w::ReadMemoryOutput { address: Hex::of(address), size, ..Default::default() };
        let most = match args.output {
            Form::Value => MOST_AS_NUMBERS,
            Form::Hex => MOST_AS_HEX,
            Form::File => 0,
        };
        if bytes.len() > most {
            output.file = self.project.save("memory_reads", &format!("{:08X}_{size}.bin", address), &bytes)?;
            output.text = format!(
                "{address}: {}... all {size} bytes are in the file",
                to_hex(&bytes[..bytes.len().min(64)], " ")
            );
            output.truncated = args.output != Form::File;
        } else {
            output.text = format!("{address}: {}", to_hex(&bytes, " "));
            output.value = (args.output == Form::Value).then(|| bytes.into());
        }
        Ok(output)
    }

    fn read_string(&self, view: &mut View, address: &Address, args: &w::ReadMemoryArgs) -> Result<w::ReadMemoryOutput> {
        let address = view.nonzero_address(address)?;
        view.map()?.check_mapped(address, 1)?;
        let limit = [args.max_len, args.length.unwrap_or(0).min(0x10000)]
            .into_iter()
            .find(|limit| *limit > 0)
            .unwrap_or(DEFAULT_STRING_LIMIT);
        let bytes = view.read_up_to(address, limit)?;
        let encoding = match args.encoding.as_deref().filter(|name| *name != "auto") {
            Some(name) => self.project.encoding(name)?,
            None => crate::text::recognise(crate::bytes::until_nul(&bytes)),
        };
        let (stored, end) = encoding.split_string(&bytes);
        let text = encoding.decode(stored);
        Ok(w::ReadMemoryOutput {
            address: Hex::of(address),
            size: stored.len() as u32,
            text: format!("{address}: {:?}", excerpt(&text, 80)),
            value: Some(text.into()),
            encoding: Some(encoding.name().into()),
            truncated: end.is_none(),
            ..Default::default()
        })
    }
}

impl Handle<w::WriteMemoryArgs> for App {
    fn handle(&self, call: &Call, args: w::WriteMemoryArgs) -> Result<w::WriteMemoryOutput> {
        if args.data.is_some() && args.value.is_some() {
            bail!(ArgsInvalid, "give `data` or `value`, not both");
        }
        let bytes = parse_data(call, &args.data.or(args.value).unwrap_or_default(), args.format)?;
        let value = number_size(args.format).map(|_| Hex(little_endian(&bytes)));
        let session = self.sessions.get(call, &args.session_id)?;
        let mut view = session.hold(call)?;
        let address = view.address(&args.address)?;
        let (bytes_written, text) = self.write(call, &mut view, address, bytes, args.force, "write_memory")?;
        Ok(w::WriteMemoryOutput { address: Hex::of(address), format: args.format, bytes_written, value, text })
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
    /// A guarded, journalled write. Returns its size and a summary.
    pub(super) fn write(
        &self,
        call: &Call,
        view: &mut View,
        address: RamAddress,
        bytes: Vec<u8>,
        force: bool,
        note: &str,
    ) -> Result<(u32, String)> {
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
        let patch = Patch { note: note.into(), writes: vec![change], ..Patch::default() };
        let id = live::commit(call, &mut journal, &mut ram, patch, &new_bytes)?.id;
        Ok((size, format!("Wrote {size} bytes at {address} as patch {id}")))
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
