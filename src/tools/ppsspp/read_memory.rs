//! Reading RAM or a disc file.

use super::wire as w;
use super::{App, scan};
use crate::bytes::{little_endian, to_hex};
use crate::call::Call;
use crate::contract::{Address, Handle, Hex, to_value};
use crate::error::{Result, excerpt};
use crate::memory::{FileOffset, Position, RamAddress, Span};
use crate::ppsspp::target::View;
use crate::tools::translation::file_memory::file_to_read;
use crate::translate::{FileSpace, Space, parse_offset};

const MOST_AS_NUMBERS: usize = 1024;
const MOST_AS_HEX: usize = 2048;
const DEFAULT_STRING_LIMIT: u32 = 2048;

trait Readable {
    /// The place, and at least one of its bytes. All of them must be there if `is_exact`.
    fn bytes(&mut self, address: &Address, size: u32, is_exact: bool) -> Result<(Hex, Vec<u8>)>;
    fn stretch(&mut self, start: &Option<Address>, end: &Option<Address>) -> Result<Span>;
}

impl Readable for View<'_> {
    fn bytes(&mut self, address: &Address, size: u32, is_exact: bool) -> Result<(Hex, Vec<u8>)> {
        let address = self.nonzero_address(address)?;
        self.map()?.check_mapped(address, if is_exact { size } else { 1 })?;
        Ok((Hex::of(address), self.read_up_to(address, size)?))
    }

    fn stretch(&mut self, start: &Option<Address>, end: &Option<Address>) -> Result<Span> {
        let range = self.range(start, end)?;
        self.span(range)
    }
}

impl Readable for FileSpace<'_> {
    fn bytes(&mut self, address: &Address, size: u32, _: bool) -> Result<(Hex, Vec<u8>)> {
        let offset = parse_offset(&address.0)?;
        Ok((Hex::of(offset), self.read(offset, size as usize)?))
    }

    fn stretch(&mut self, start: &Option<Address>, end: &Option<Address>) -> Result<Span> {
        let offset = |given: &Option<Address>| given.as_ref().map(|it| parse_offset(&it.0)).transpose();
        let start = offset(start)?.unwrap_or_default();
        let end = offset(end)?.filter(|end| end.0 > 0).unwrap_or(FileOffset(self.size()));
        let bytes = self.read(start, end.since(start)).map_err(|error| error.then("Search it with the disc tool."))?;
        Ok(Span { address: RamAddress(start.0 as u32), bytes })
    }
}

impl Handle<w::ReadMemoryArgs> for App {
    fn handle(&self, call: &Call, args: w::ReadMemoryArgs) -> Result<w::ReadMemoryOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        let Some(name) = &args.file else { return self.read(call, &mut session.hold(call)?, &args) };
        let journal = self.journals.read(call, &self.project, &session.game_id())?;
        let mut space = file_to_read(&session, &journal, name)?;
        self.read(call, &mut space, &args)
    }
}

impl App {
    fn read(&self, call: &Call, memory: &mut impl Readable, args: &w::ReadMemoryArgs) -> Result<w::ReadMemoryOutput> {
        use w::ReadMemoryRequest::*;
        let output = match args.request()? {
            ReadU32 { address } => {
                let (address, bytes) = memory.bytes(&address, 4, true)?;
                if bytes.len() < 4 {
                    bail!(AddrInvalid, "the file ends {} bytes after {address}", bytes.len());
                }
                let value = little_endian(&bytes);
                let text = format!("{address}: {value} (0x{value:X})");
                w::ReadMemoryOutput { address, value: Some(value.into()), size: 4, text, ..Default::default() }
            }
            ReadBytes { address } => self.read_bytes(call, memory, &address, args)?,
            ReadString { address } => self.read_string(memory, &address, args)?,
            Scan { pattern } => {
                let pattern = scan::pattern(&pattern, args.pattern_type == w::ReadMemoryArgsPatternType::Ascii)?;
                let memory = memory.stretch(&args.start_addr, &args.end_addr)?;
                let (hits, truncated) = scan::pattern_hits(&memory, &pattern, args.max_results);
                w::ReadMemoryOutput {
                    address: Hex::of(memory.address),
                    value: Some(to_value(&hits)),
                    size: hits.len() as u32,
                    text: format!("scan: {} matches", hits.len()),
                    truncated,
                    ..Default::default()
                }
            }
        };
        Ok(w::ReadMemoryOutput { action: args.action, ..output })
    }

    fn read_bytes(
        &self,
        call: &Call,
        memory: &mut impl Readable,
        address: &Address,
        args: &w::ReadMemoryArgs,
    ) -> Result<w::ReadMemoryOutput> {
        use w::ReadMemoryArgsOutput as Form;
        let size = if args.size > 0 { args.size } else { args.length.unwrap_or(0) };
        if size == 0 {
            bail!(ArgsInvalid, "`size` is 0");
        }
        let (address, bytes) = memory.bytes(address, size, true)?;
        if bytes.len() < size as usize {
            call.notice(format!("The file ends after {} of these bytes.", bytes.len()));
        }
        let size = bytes.len() as u32;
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

    fn read_string(
        &self,
        memory: &mut impl Readable,
        address: &Address,
        args: &w::ReadMemoryArgs,
    ) -> Result<w::ReadMemoryOutput> {
        let limit = [args.max_len, args.length.unwrap_or(0).min(0x10000)]
            .into_iter()
            .find(|limit| *limit > 0)
            .unwrap_or(DEFAULT_STRING_LIMIT);
        let (address, bytes) = memory.bytes(address, limit, false)?;
        let named = args.encoding.as_deref().filter(|name| *name != "auto");
        let encoding = match (named, crate::bytes::until_nul(&bytes)) {
            (Some(name), _) => self.project.encoding(name)?,
            (None, stored) => crate::text::foreign(stored).unwrap_or_else(|| crate::text::recognise(stored)),
        };
        let (stored, end) = encoding.split_string(&bytes);
        let text = encoding.decode(stored);
        Ok(w::ReadMemoryOutput {
            address,
            size: stored.len() as u32,
            text: format!("{address}: {:?}", excerpt(&text, 80)),
            value: Some(text.into()),
            encoding: Some(encoding.name().into()),
            encoding_guessed: (named.is_none() && !stored.is_ascii()).then_some(true),
            truncated: end.is_none(),
            ..Default::default()
        })
    }
}
