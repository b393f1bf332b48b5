//! addresses.yaml, in dfx's format.

use super::Project;
use super::yaml::{Document, as_number};
use crate::error::Result;
use crate::memory::RamAddress;
use crate::psp::layout::MODULE_BASE;
use serde_json::{Map, Value};

pub struct Addresses {
    /// Where the main module lies in RAM, and in the user's disassembler.
    pub runtime_base: u32,
    pub static_base: u32,
    /// Functions, modules, probes and `*_addr` entries, at their RAM addresses.
    pub names: Vec<(String, RamAddress)>,
    pub probes: Vec<Probe>,
    pub game_mode: Option<RamAddress>,
    /// The whole file, with quoted hex read as numbers.
    pub sections: Map<String, Value>,
}

#[derive(Clone)]
pub struct Probe {
    pub name: String,
    pub address: RamAddress,
    pub size: u32,
    pub description: String,
}

impl Project {
    pub fn addresses(&self) -> Result<Addresses> {
        let file = Document::load(&self.config_file("addresses.yaml"))?;
        file.keys("top_base")?;
        let runtime_base = file.number(&["top_base", "ppsspp"])?.unwrap_or(MODULE_BASE.0);
        let static_base = file.number(&["top_base", "ida"])?.unwrap_or(0);
        let mut names = Vec::new();
        for name in file.keys("known_functions")? {
            // No module is that large, so an entry past the base was written as a RAM address.
            let in_ram = |at: u32| {
                if static_base < runtime_base / 2 && at >= runtime_base {
                    at
                } else {
                    at.wrapping_sub(static_base).wrapping_add(runtime_base)
                }
            };
            names.extend(file.number(&["known_functions", name])?.map(|address| (name.into(), in_ram(address))));
        }
        for name in file.keys("known_modules")? {
            names.extend(file.number(&["known_modules", name])?.map(|address| (name.into(), address)));
        }
        for name in file.root.keys().filter(|name| name.ends_with("_addr")) {
            names.extend(file.number(&[name])?.map(|address| (name.clone(), address)));
        }
        let mut probes = Vec::new();
        for name in file.keys("state_probes")? {
            let address = file
                .number(&["state_probes", name, "address"])?
                .ok_or_else(|| file.wrong(&["state_probes", name], "needs an `address`"))?;
            let size = file
                .get(&["state_probes", name, "size"])
                .and_then(as_number)
                .filter(|size| [1, 2].contains(size))
                .unwrap_or(4);
            let description =
                file.get(&["state_probes", name, "description"]).and_then(Value::as_str).unwrap_or_default().into();
            names.push((name.into(), address));
            probes.push(Probe { name: name.into(), address: RamAddress(address), size, description });
        }
        let names =
            names.into_iter().filter(|(_, address)| *address != 0).map(|(name, at)| (name, RamAddress(at))).collect();
        let game_mode = file.number(&["game_mode_addr"])?.filter(|address| *address != 0).map(RamAddress);
        let mut sections = file.root;
        sections.values_mut().for_each(read_quoted_hex);
        Ok(Addresses { runtime_base, static_base, names, probes, game_mode, sections })
    }
}

fn read_quoted_hex(value: &mut Value) {
    match value {
        Value::Object(entries) => entries.values_mut().for_each(read_quoted_hex),
        Value::Array(items) => items.iter_mut().for_each(read_quoted_hex),
        Value::String(text) if text.starts_with('0') => *value = as_number(value).map_or(value.clone(), Value::from),
        _ => {}
    }
}
