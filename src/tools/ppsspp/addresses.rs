//! The project's address book, and the forms of an address.

use super::App;
use super::wire as w;
use crate::bytes::without_0x;
use crate::call::Call;
use crate::contract::{Handle, Hex};
use crate::error::{Result, excerpt, suggestion};
use crate::memory::{FileOffset, RamAddress};
use crate::project::symbols::{Anchor, Note};
use crate::psp::layout::{USER_RAM, canonical};
use serde_json::Value;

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

impl Handle<w::ConvertAddressArgs> for App {
    fn handle(&self, call: &Call, args: w::ConvertAddressArgs) -> Result<w::ConvertAddressOutput> {
        use w::ConvertAddressArgsMode::*;
        let addresses = self.project.addresses()?;
        let text = args.address.0.trim();
        let session = self.sessions.peek(args.session_id.as_deref());
        let session = if args.session_id.as_deref().is_some() { Some(session?) } else { session.ok() };
        let mut view = session.as_ref().map(|session| session.hold(call)).transpose()?;
        let number = without_0x(text).and_then(|hex| u32::from_str_radix(hex, 16).ok());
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
            CwcheatToPpsspp => Some(USER_RAM.start.0 + (original & 0x0FFF_FFFF)),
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
