//! The project's address book, and the forms of an address.

use super::App;
use super::wire as w;
use crate::bytes::marked_hex;
use crate::call::Call;
use crate::contract::{Handle, Hex};
use crate::error::{Result, excerpt, suggestion};
use crate::memory::{FileOffset, RamAddress};
use crate::project::addresses::Addresses;
use crate::project::symbols::{Anchor, Note};
use crate::psp::layout::{USER_RAM, canonical};
use serde_json::Value;

const LARGEST_USER_RAM: u32 = 56 << 20;

impl Handle<w::ListAddressesArgs> for App {
    fn handle(&self, _: &Call, args: w::ListAddressesArgs) -> Result<w::ListAddressesOutput> {
        let mut all = self.project.addresses()?.sections;
        if let Some(name) = args.section.as_deref() {
            if !all.contains_key(name) {
                bail!(
                    ArgsInvalid,
                    "addresses.yaml has no section `{name}`{}",
                    suggestion(name, all.keys().map(String::as_str))
                );
            }
            all.retain(|section, _| section == name);
        }
        let sections = all.iter().map(|(name, value)| (name.clone(), w::Section(shown(value, 2)))).collect();
        Ok(w::ListAddressesOutput { sections, count: all.len() as u32, section_filter: args.section })
    }
}

impl App {
    /// The known names and addresses that begin with `typed`.
    pub fn complete_address(&self, typed: &str) -> Result<Vec<String>> {
        let known = self.project.addresses()?.names;
        let mut all: Vec<String> =
            known.into_iter().flat_map(|(name, address)| [name, Hex::of(address).to_string()]).collect();
        if let Ok(session) = self.sessions.peek(None) {
            let symbols = self.project.symbols(&session.game_id())?;
            all.extend(
                symbols
                    .iter()
                    .filter_map(|(_, note)| if let Note::Name(name) = note { Some(name.clone()) } else { None }),
            );
        }
        all.retain(|name| name.to_lowercase().starts_with(&typed.to_lowercase()));
        all.sort();
        all.dedup();
        Ok(all)
    }
}

fn shown(value: &Value, levels_left: u32) -> Value {
    match value {
        Value::Object(entries) if levels_left > 0 => {
            entries.iter().map(|(name, inner)| (name.clone(), shown(inner, levels_left - 1))).collect()
        }
        Value::Array(items) if levels_left > 0 => items.iter().map(|item| shown(item, 0)).collect(),
        Value::Object(_) | Value::Array(_) => value.to_string().into(),
        Value::Null => "".into(),
        scalar => scalar
            .as_u64()
            .filter(|number| *number >= 0x1000)
            .map_or(scalar.clone(), |number| format!("0x{number:08X}").into()),
    }
}

/// `word` is the first of a CWCheat code, whose top digit is its type.
fn address_in_cheat(call: &Call, word: u32) -> Result<u32> {
    let (kind, offset) = (word >> 28, word & 0x0FFF_FFFF);
    let refused = |why: &str| error!(AddrInvalid, "{} is a CWCheat code of type {kind:X}, {why}", Hex(word));
    match kind {
        0x3 | 0xE => {
            Err(refused("which has its address in its second word").then("Give that word, with 0 for its top digit."))
        }
        0x9 | 0xA | 0xB | 0xF => Err(refused("which has no address").then("Give the code of a write.")),
        _ if offset >= LARGEST_USER_RAM => {
            Err(refused("and leads past the end of RAM").then("If it is a RAM address, leave `mode` out."))
        }
        _ => {
            if kind == 0xD {
                call.notice("A code of type D whose second word begins with 1 or 3 tests the pad, and has no address.");
            }
            Ok(USER_RAM.start.0 + offset)
        }
    }
}

impl Handle<w::ConvertAddressArgs> for App {
    fn handle(&self, call: &Call, args: w::ConvertAddressArgs) -> Result<w::ConvertAddressOutput> {
        use w::ConvertAddressArgsMode::*;
        let addresses = self.project.addresses()?;
        let text = args.address.0.trim();
        let session = self.sessions.peek(args.session_id.as_deref());
        let session = if args.session_id.as_deref().is_some() { Some(session?) } else { session.ok() };
        let mut view = session.as_ref().map(|session| session.hold(call)).transpose()?;
        let number = marked_hex(text).filter(|_| !text.starts_with('$') || text.len() > 3);
        let number = number.or(addresses.of_made_up_name(text).filter(|_| view.is_none()).map(|address| address.0));
        let original = match (
            number.or(addresses.names.iter().find(|(name, _)| name == text).map(|(_, address)| address.0)),
            &mut view,
        ) {
            (Some(address), _) => address,
            (None, Some(view)) => view.resolve(text)?.0,
            (None, None) => bail!(AddrInvalid, "`{}` needs 0x, or a session that knows the name", excerpt(text, 60)),
        };
        let names = view.as_mut().map(|view| view.names()).transpose()?;
        let program = session
            .as_ref()
            .zip(names.as_ref())
            .and_then(|(session, names)| session.bare_disc().ok()?.executable_as_loaded(&names.layout).ok())
            .map(|(_, program)| program);
        // A program that cannot be moved lies where it is linked, even if no PSP could load it there.
        let addresses = match program.as_ref().filter(|it| it.is_linked_below_ram()) {
            Some(program) => {
                Addresses { runtime_base: program.memory.address.0, static_base: program.memory.address.0, ..addresses }
            }
            None => addresses,
        };
        let mode = match args.mode {
            Auto if original >= addresses.runtime_base => PpssppToIda,
            Auto => IdaToPpsspp,
            mode => mode,
        };
        let rebased = |to: u32, from: u32| original.checked_add(to)?.checked_sub(from);
        let ram = match mode {
            IdaToPpsspp => rebased(addresses.runtime_base, addresses.static_base),
            FileToPpsspp => program
                .as_ref()
                .and_then(|program| program.address(FileOffset(original.into())))
                .map(|address| address.0),
            CwcheatToPpsspp => Some(address_in_cheat(call, original)?),
            _ => Some(original),
        };
        let converted = if mode == PpssppToIda { rebased(addresses.static_base, addresses.runtime_base) } else { ram };
        let Some((ram, converted)) = ram.zip(converted) else {
            bail!(
                AddrInvalid,
                "{} has no counterpart by {mode}; a file offset needs a session with a plain executable",
                Hex(original)
            )
        };
        let ram = RamAddress(ram);
        Ok(w::ConvertAddressOutput {
            original: Hex(original),
            converted: Hex(converted),
            mode,
            top_base_ppsspp: Hex(addresses.runtime_base),
            top_base_ida: Hex(addresses.static_base),
            ram: Hex::of(ram),
            module: names
                .as_ref()
                .filter(|names| names.layout.module(ram).is_some())
                .map(|names| Anchor::new(&names.layout, ram).to_string()),
            file_offset: program.and_then(|program| program.file_offset(ram)).map(Hex::of),
            cwcheat: canonical(ram).0.checked_sub(USER_RAM.start.0).map(Hex),
            symbol: names.as_ref().and_then(|names| names.describe(ram)),
        })
    }
}
