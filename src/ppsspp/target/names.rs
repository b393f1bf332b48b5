//! All that is known by name in a session, at today's addresses.

use crate::project::addresses::Addresses;
use crate::project::symbols::{Note, Symbols};
use crate::psp::layout::{KERNEL, Layout, canonical};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

/// How far past a name an address is still described by it, outside any function.
const REACH: u32 = 0x1000;

pub struct Names {
    pub layout: Arc<Layout>,
    /// The user's, which come before the emulator's.
    pub labels: BTreeMap<u32, String>,
    by_name: HashMap<String, u32>,
    pub comments: BTreeMap<u32, String>,
    /// From and to.
    pub references: Vec<(u32, u32)>,
}

impl Names {
    pub fn new(layout: Arc<Layout>, addresses: &Addresses, symbols: &Symbols) -> Self {
        let (mut named, mut comments, mut references) = (addresses.names.clone(), BTreeMap::new(), Vec::new());
        for (address, note) in symbols.iter().filter_map(|(anchor, note)| Some((anchor.address(&layout)?, note))) {
            match note {
                Note::Name(name) => named.push((name.clone(), address)),
                Note::Comment(text) => drop(comments.insert(address, text.clone())),
                Note::Reference(target) => references.extend(target.address(&layout).map(|to| (address, to))),
            }
        }
        let labels = named.iter().map(|(name, address)| (*address, name.clone())).collect();
        Self { layout, labels, by_name: named.into_iter().collect(), comments, references }
    }

    pub fn address_of(&self, name: &str) -> Option<u32> {
        let function =
            || self.layout.functions.iter().find(|function| function.name == name || function.import() == Some(name));
        self.by_name.get(name).copied().or_else(|| function().map(|function| function.address))
    }

    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.by_name
            .keys()
            .map(String::as_str)
            .chain(self.layout.functions.iter().map(|it| it.import().unwrap_or(&it.name)))
    }

    /// The name that covers an address, and where it starts.
    pub fn enclosing(&self, address: u32) -> Option<(&str, u32)> {
        let address = canonical(address);
        let function = self.layout.function(address);
        let from = function.map_or(address.saturating_sub(REACH - 1), |function| function.address);
        let is_same_kind = |start: u32| function.is_some() || self.layout.function(start).is_none();
        let label = self.labels.range(from..=address).next_back().filter(|(start, _)| is_same_kind(**start));
        let idle = (KERNEL.start..KERNEL.start + 16).contains(&address).then_some(("idle_thread", KERNEL.start));
        label
            .map(|(start, name)| (name.as_str(), *start))
            .or(function.map(|it| (it.import().unwrap_or(&it.name), it.address)))
            .or(idle)
    }

    /// `name` or `name+0x10`.
    pub fn describe(&self, address: u32) -> Option<String> {
        self.enclosing(address).map(|(name, start)| match canonical(address) - start {
            0 => name.into(),
            offset => format!("{name}+0x{offset:X}"),
        })
    }

    pub fn exactly(&self, address: u32) -> Option<String> {
        self.enclosing(address).filter(|(_, start)| *start == canonical(address)).map(|(name, _)| name.into())
    }
}
