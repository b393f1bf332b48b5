//! All that is known by name in a session, at today's addresses.

use crate::error::Result;
use crate::memory::RamAddress;
use crate::project::addresses::Addresses;
use crate::project::symbols::{Note, Symbols};
use crate::psp::layout::{KERNEL, Layout, Named, canonical, containing_in_order};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

/// How far past a name an address is still described by it, outside any function.
const REACH: u32 = 0x1000;

pub struct Names {
    pub layout: Arc<Layout>,
    /// The user's, which come before the emulator's.
    pub labels: BTreeMap<RamAddress, String>,
    by_name: HashMap<String, Vec<RamAddress>>,
    /// The variables that the program's symbol table names, ascending.
    pub data: Arc<[Named]>,
    pub comments: BTreeMap<RamAddress, String>,
    /// From and to.
    pub references: Vec<(RamAddress, RamAddress)>,
}

impl Names {
    pub fn new(layout: Arc<Layout>, data: Arc<[Named]>, addresses: &Addresses, symbols: &Symbols) -> Self {
        let mut labels: BTreeMap<_, _> =
            addresses.names.iter().map(|(name, address)| (*address, name.clone())).collect();
        let mut by_name: HashMap<String, Vec<RamAddress>> = HashMap::new();
        let mut named = BTreeSet::new();
        let mut comments = BTreeMap::new();
        let mut references = Vec::new();
        for (address, note) in symbols.iter().filter_map(|(anchor, note)| Some((anchor.address(&layout)?, note))) {
            match note {
                Note::Name(name) => {
                    // Of several, a linker's marks such as `_ftext` are the least telling.
                    if named.insert(address) || labels[&address].starts_with(['_', '@', '$']) {
                        labels.insert(address, name.clone());
                    }
                    by_name.entry(name.clone()).or_default().push(address);
                }
                Note::Comment(text) => _ = comments.insert(address, text.clone()),
                Note::Link(_, target) => references.extend(target.address(&layout).map(|to| (address, to))),
            }
        }
        // A symbol hides an entry of addresses.yaml that has its name.
        let mut configured: HashMap<String, Vec<RamAddress>> = HashMap::new();
        for (name, address) in addresses.names.iter().filter(|(name, _)| !by_name.contains_key(name)) {
            configured.entry(name.clone()).or_default().push(*address);
        }
        by_name.extend(configured);
        Self { layout, labels, data, by_name, comments, references }
    }

    /// Every name that the user has given, by address.
    pub fn of_user(&self) -> BTreeSet<(RamAddress, &str)> {
        self.by_name.iter().flat_map(|(name, all)| all.iter().map(|address| (*address, name.as_str()))).collect()
    }

    /// In any case, since armips writes lower case. Fails if the name has several addresses.
    pub fn address_of(&self, name: &str) -> Result<Option<RamAddress>> {
        if let Some(address) = self.address_as_spelled(name)? {
            return Ok(Some(address));
        }
        let mut found = BTreeMap::new();
        for spelling in self.all().filter(|known| known.eq_ignore_ascii_case(name)) {
            found.extend(self.address_as_spelled(spelling)?.map(|address| (address, spelling)));
        }
        match Vec::from_iter(found)[..] {
            [] => Ok(None),
            [(only, _)] => Ok(Some(only)),
            [(first, one), (second, other), ..] => {
                bail!(AddrInvalid, "`{name}` could be `{one}` at {first} or `{other}` at {second}")
            }
        }
    }

    fn address_as_spelled(&self, name: &str) -> Result<Option<RamAddress>> {
        let of_functions = || {
            let own = self.of_program().filter(|it| it.name == name && it.import().is_none());
            // Each module has its own stub for a system call, and the name means the first module's.
            let stub =
                self.layout.functions.iter().find(|it| it.import().is_some_and(|call| call == name || it.name == name));
            let own: BTreeSet<_> = own.map(|function| function.address).collect();
            if own.is_empty() { stub.map(|stub| stub.address).into_iter().collect() } else { own }
        };
        let addresses = self.by_name.get(name).map_or_else(of_functions, |all| all.iter().copied().collect());
        match Vec::from_iter(addresses)[..] {
            [] => Ok(None),
            [only] => Ok(Some(only)),
            [first, second, ..] => Err(error!(AddrInvalid, "`{name}` names both {first} and {second}")
                .then("Give the address, or rename one with ppsspp_symbols.")),
        }
    }

    fn of_program(&self) -> impl Iterator<Item = &Named> {
        self.layout.functions.iter().chain(&*self.data)
    }

    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().map(String::as_str).chain(self.of_program().map(|it| it.import().unwrap_or(&it.name)))
    }

    /// The name that covers an address, and where it starts.
    pub fn enclosing(&self, address: RamAddress) -> Option<(&str, RamAddress)> {
        let address = canonical(address);
        let function = self.layout.function(address).or_else(|| containing_in_order(&self.data, address));
        let from = function.map_or(RamAddress(address.0.saturating_sub(REACH - 1)), |function| function.address);
        let is_same_kind = |start: RamAddress| function.is_some() || self.layout.function(start).is_none();
        let label = self.labels.range(from..=address).next_back().filter(|(start, _)| is_same_kind(**start));
        let idle = (KERNEL.start..KERNEL.start + 16).contains(&address).then_some(("idle_thread", KERNEL.start));
        label
            .map(|(start, name)| (name.as_str(), *start))
            .or(function.map(|it| (it.import().unwrap_or(&it.name), it.address)))
            .or(idle)
    }

    /// `name` or `name+0x10`.
    pub fn describe(&self, address: RamAddress) -> Option<String> {
        self.enclosing(address).map(|(name, start)| match canonical(address) - start {
            0 => name.into(),
            offset => format!("{name}+0x{offset:X}"),
        })
    }

    pub fn exactly(&self, address: RamAddress) -> Option<String> {
        self.enclosing(address).filter(|(_, start)| *start == canonical(address)).map(|(name, _)| name.into())
    }
}
