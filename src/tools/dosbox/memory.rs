//! Reading and writing memory.

use super::wire as w;
use super::{App, hex};
use crate::call::Call;
use crate::contract::Handle;
use crate::dos::Memory;
use crate::error::Result;
use crate::patch::{Patch, Sets};
use crate::project::files;
use crate::tools::translation::file_memory::file_to_read;
use crate::translate::{Space, parse_offset};

const LONGEST_LISTED: u32 = 0x1_0000;

impl Handle<w::ReadMemoryArgs> for App {
    fn handle(&self, call: &Call, args: w::ReadMemoryArgs) -> Result<w::ReadMemoryOutput> {
        let encoding = args.encoding.as_deref().map(|name| self.project.encoding(name)).transpose()?;
        let (address, bytes) = match &args.file {
            Some(name) => {
                let session = self.sessions.get(call, &args.session_id)?;
                let journal = self.journals.read(call, &self.project, &session.game_id())?;
                let offset = parse_offset(&args.address.0)?;
                (offset.to_string(), file_to_read(&session, &journal, name)?.read(offset, args.length as usize)?)
            }
            None => self.using(call, &args.session_id, |mut machine, names| {
                let at = machine.address(names, &args.address)?;
                Ok((at.to_string(), machine.read(at, args.length as usize)?))
            })?,
        };
        let output = w::ReadMemoryOutput { address, length: bytes.len() as u32, ..Default::default() };
        if output.length > LONGEST_LISTED {
            let name = files::safe_name(&format!("{}.bin", output.address));
            return Ok(w::ReadMemoryOutput { file_path: Some(self.project.save("memory", &name, &bytes)?), ..output });
        }
        let text = encoding.map(|encoding| encoding.decode(&bytes));
        Ok(w::ReadMemoryOutput { bytes: bytes.iter().map(|byte| format!("{byte:02X}")).collect(), text, ..output })
    }
}

impl Handle<w::WriteMemoryArgs> for App {
    fn handle(&self, call: &Call, args: w::WriteMemoryArgs) -> Result<w::WriteMemoryOutput> {
        let bytes: Vec<_> =
            args.data.iter().map(|it| hex("data", it, 0xFF).map(|byte| byte as u8)).collect::<Result<_>>()?;
        if bytes.is_empty() {
            bail!(ArgsInvalid, "`data` is empty");
        }
        if let Some(name) = &args.file {
            let (session, offset) = (self.sessions.get(call, &args.session_id)?, parse_offset(&args.address.0)?);
            let (length, patch) = (
                bytes.len() as u32,
                Patch { note: "write_memory".into(), set: Sets::one(args.set.as_deref())?, ..Patch::default() },
            );
            call.notice(format!(
                "{}.",
                self.write_to_disc_file(call, &session, (name, offset), bytes, patch, args.force)?
            ));
            return Ok(w::WriteMemoryOutput { address: offset.to_string(), length });
        }
        self.using(call, &args.session_id, |mut machine, names| {
            let at = machine.address(names, &args.address)?;
            machine.write(at, &bytes)?;
            Ok(w::WriteMemoryOutput { address: at.to_string(), length: bytes.len() as u32 })
        })
    }
}
