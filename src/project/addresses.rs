//! addresses.yaml, in dfx's format.

use super::Project;
use super::yaml::as_number;
use crate::error::Result;
use crate::memory::RamAddress;
use crate::psp::layout::{MODULE_BASE, VRAM};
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

/// How the names that Ghidra, IDA, PPSSPP and splat make up begin. They end with their address.
const MADE_UP: &str = "FUN DAT LAB SUB PTR UNK BYTE WORD DWORD FLOAT thunk switchD s u \
    sub loc locret off byte word dword unk flt dbl asc stru jpt z pos func D jtbl";

impl Addresses {
    /// The address in a name such as `FUN_08804e10`. A disassembler may have the program at its own base.
    pub fn of_made_up_name(&self, name: &str) -> Option<RamAddress> {
        let ((prefix, _), (_, digits)) = name.split_once('_').zip(name.rsplit_once('_'))?;
        let is_made_up = MADE_UP.split(' ').any(|it| it == prefix)
            && (digits.len() >= 7
                || prefix.len() > 2 && name.len() == prefix.len() + 1 + digits.len() && digits.len() >= 3);
        let address = u32::from_str_radix(digits, 16).ok().filter(|_| is_made_up)?;
        let rebased = || address.checked_sub(self.static_base)?.checked_add(self.runtime_base);
        if address >= VRAM.start.0 { Some(address) } else { rebased() }.map(RamAddress)
    }
}

impl Project {
    pub fn addresses(&self) -> Result<Addresses> {
        let file = self.read_yaml(&self.config_file("addresses.yaml"))?;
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
