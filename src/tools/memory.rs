//! Reading, writing and describing memory.

use super::{App, cap, given, needed, scan};
use crate::bytes::{from_base64, from_hex, little_endian, parse_integer, to_hex};
use crate::call::Call;
use crate::contract::{Handle, Hex, to_value, wire as w};
use crate::error::{Result, excerpt};
use crate::project::patches::Write;
use crate::psp::layout::Named;
use crate::session::View;

const MOST_AS_NUMBERS: usize = 1024;
const MOST_AS_HEX: usize = 2048;
const DEFAULT_STRING_LIMIT: u32 = 2048;
const MOST_TAGS: usize = 50;

impl Handle<w::ReadMemoryArgs> for App {
    fn handle(&self, call: &Call, args: w::ReadMemoryArgs) -> Result<w::ReadMemoryOutput> {
        use w::ReadMemoryArgsAction::*;
        let session = self.sessions.get(&args.session_id)?;
        let mut view = session.hold(call)?;
        let output = match args.action {
            ReadU32 => {
                let address = Hex(view.needed_address(&args.address)?);
                let value = little_endian(&view.read(address.0, 4)?);
                w::ReadMemoryOutput {
                    address,
                    value: Some(value.into()),
                    size: 4,
                    text: format!("{address}: {value} (0x{value:X})"),
                    ..Default::default()
                }
            }
            ReadBytes => self.read_bytes(&mut view, &args)?,
            ReadString => self.read_string(&mut view, &args)?,
            Scan => {
                let pattern = scan::pattern(&args.pattern, args.pattern_type == w::ReadMemoryArgsPatternType::Ascii)?;
                let range = view.range(&args.start_addr, &args.end_addr)?;
                let memory = view.span(range)?;
                let (hits, truncated) = scan::pattern_hits(&memory, &pattern, args.max_results);
                let (size, text) = (hits.len() as u32, format!("scan: {} matches", hits.len()));
                w::ReadMemoryOutput {
                    address: Hex(memory.address),
                    value: Some(to_value(&hits)),
                    size,
                    text,
                    truncated,
                    ..Default::default()
                }
            }
        };
        Ok(w::ReadMemoryOutput { action: args.action.to_string(), ..output })
    }
}

impl App {
    fn read_bytes(&self, view: &mut View, args: &w::ReadMemoryArgs) -> Result<w::ReadMemoryOutput> {
        use w::ReadMemoryArgsOutput as Form;
        let address = Hex(view.needed_address(&args.address)?);
        let size = needed([args.size, args.length.unwrap_or(0)].into_iter().find(|size| *size > 0), "size")?;
        let bytes = view.read(address.0, size)?;
        let mut output = w::ReadMemoryOutput { address, size, ..Default::default() };
        let most = match args.output {
            Form::Value => MOST_AS_NUMBERS,
            Form::Hex => MOST_AS_HEX,
            Form::File => 0,
        };
        if bytes.len() > most {
            output.file = self.project.save("memory_reads", &format!("{:08X}_{size}.bin", address.0), &bytes)?;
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

    fn read_string(&self, view: &mut View, args: &w::ReadMemoryArgs) -> Result<w::ReadMemoryOutput> {
        let address = Hex(view.needed_address(&args.address)?);
        view.map()?.check_mapped(address.0, 1)?;
        let limit = [args.max_len, args.length.unwrap_or(0).min(0x10000)]
            .into_iter()
            .find(|limit| *limit > 0)
            .unwrap_or(DEFAULT_STRING_LIMIT);
        let bytes = view.read_up_to(address.0, limit)?;
        let encoding = match given(&args.encoding).filter(|name| *name != "auto") {
            Some(name) => self.project.encoding(name)?,
            None => crate::text::recognise(crate::bytes::until_nul(&bytes)),
        };
        let (stored, end) = encoding.split_string(&bytes);
        let text = encoding.decode(stored);
        Ok(w::ReadMemoryOutput {
            address,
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
        use w::WriteMemoryArgsFormat::*;
        let data = match (&args.data, &args.value) {
            (Some(_), Some(_)) => bail!(ArgsInvalid, "give `data` or `value`, not both"),
            (data, value) => needed(data.as_ref().or(value.as_ref()), "data")?,
        };
        let number = |size: usize| {
            let limit = 1i64 << (8 * size);
            parse_integer(data)
                .filter(|value| (-limit / 2..limit).contains(value))
                .map(|value| value.to_le_bytes()[..size].to_vec())
        };
        let bytes = match args.format {
            U8 => number(1),
            U16 => number(2),
            U32 => number(4),
            Bytes => from_hex(data).or_else(|| from_base64(data.trim())).filter(|bytes| !bytes.is_empty()),
        };
        let takes = if args.format == Bytes { "hex or base64" } else { "a decimal or 0x number that fits" };
        let bytes = bytes.ok_or_else(|| {
            error!(ArgsInvalid, "`data` takes {takes} for format {}, not `{}`", args.format, excerpt(data, 40))
        })?;
        let session = self.sessions.get(&args.session_id)?;
        let mut view = session.hold(call)?;
        let (address, value) =
            (view.address(&args.address)?, (args.format != Bytes).then(|| Hex(little_endian(&bytes))));
        let (bytes_written, text) = write(&mut view, address, bytes, args.force, "write_memory")?;
        Ok(w::WriteMemoryOutput { address: Hex(address), format: args.format.to_string(), bytes_written, value, text })
    }
}

/// A guarded, journalled write. Returns its size and a summary.
pub fn write(view: &mut View, address: u32, bytes: Vec<u8>, force: bool, note: &str) -> Result<(u32, String)> {
    let size = bytes.len() as u32;
    view.cpu()?.known_layout().check_mapped(address, size)?;
    if !force {
        view.guard(address, size)?;
    }
    let id = view.patch(note, &[Write { address, bytes, role: None }])?;
    Ok((size, format!("Wrote {size} bytes at {} as patch {id}", Hex(address))))
}

impl Handle<w::MemoryMapArgs> for App {
    fn handle(&self, call: &Call, args: w::MemoryMapArgs) -> Result<w::MemoryMapOutput> {
        let session = self.sessions.get(&args.session_id)?;
        let layout = session.hold(call)?.layout()?;
        let region = |it: &Named, subtype: &str| {
            let kind = [("VRAM", "vram"), ("Scratchpad", "sram")]
                .into_iter()
                .find(|(name, _)| it.name == *name)
                .map_or("ram", |(_, kind)| kind);
            w::MemoryRegion {
                type_: kind.into(),
                subtype: subtype.into(),
                name: it.name.clone(),
                address: Hex(it.address),
                size: it.size,
            }
        };
        let primary = layout.regions.iter().filter(|it| !layout.modules.contains(it)).map(|it| region(it, "primary"));
        let ranges: Vec<_> = primary.chain(layout.modules.iter().map(|it| region(it, "module"))).collect();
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
        let kind = given(&args.type_);
        if let Some(kind) = kind.filter(|kind| !["alloc", "suballoc", "write", "texture"].contains(kind)) {
            bail!(ArgsInvalid, "`type` takes alloc, suballoc, write or texture, not `{kind}`");
        }
        let session = self.sessions.get(&args.session_id)?;
        let mut view = session.hold(call)?;
        let range = match view.optional_address(&args.address)? {
            Some(_) => view.range(&args.address, &args.end)?,
            None => {
                crate::psp::layout::VRAM.start
                    ..view.optional_address(&args.end)?.unwrap_or(view.map()?.user_memory().end)
            }
        };
        let wanted = args.match_.to_lowercase();
        let tags = view.cpu()?.tags(range, kind)?.into_iter().filter(|it| it.tag.to_lowercase().contains(&wanted));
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
