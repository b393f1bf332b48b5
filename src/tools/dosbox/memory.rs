//! Reading and writing memory.

use super::wire as w;
use super::{App, hex};
use crate::call::Call;
use crate::contract::Handle;
use crate::dos::Memory;
use crate::error::Result;

const LONGEST_LISTED: u32 = 0x1_0000;

impl Handle<w::ReadMemoryArgs> for App {
    fn handle(&self, call: &Call, args: w::ReadMemoryArgs) -> Result<w::ReadMemoryOutput> {
        let encoding = args.encoding.as_deref().map(|name| self.project.encoding(name)).transpose()?;
        self.using(call, &args.session_id, |mut machine, names| {
            let at = machine.address(names, &args.address)?;
            let bytes = machine.read(at, args.length as usize)?;
            let output = w::ReadMemoryOutput { address: at.to_string(), length: args.length, ..Default::default() };
            if args.length > LONGEST_LISTED {
                let file_path = Some(self.project.save("memory", &format!("{:08X}.bin", at.linear()), &bytes)?);
                return Ok(w::ReadMemoryOutput { file_path, ..output });
            }
            let text = encoding.map(|encoding| encoding.decode(&bytes));
            Ok(w::ReadMemoryOutput { bytes: bytes.iter().map(|byte| format!("{byte:02X}")).collect(), text, ..output })
        })
    }
}

impl Handle<w::WriteMemoryArgs> for App {
    fn handle(&self, call: &Call, args: w::WriteMemoryArgs) -> Result<w::WriteMemoryOutput> {
        let bytes: Vec<_> =
            args.data.iter().map(|it| hex("data", it, 0xFF).map(|byte| byte as u8)).collect::<Result<_>>()?;
        if bytes.is_empty() {
            bail!(ArgsInvalid, "`data` is empty");
        }
        self.using(call, &args.session_id, |mut machine, names| {
            let at = machine.address(names, &args.address)?;
            machine.write(at, &bytes)?;
            Ok(w::WriteMemoryOutput { address: at.to_string(), length: bytes.len() as u32 })
        })
    }
}
