//! What is loaded where: regions, modules, functions and the emulator's tags.

use super::events::Kind;
use crate::error::Result;
use crate::memory::{Position, RamAddress, RamRange, Span};
use crate::ppsspp::link::events as ev;
use crate::psp::flow;
use crate::psp::layout::{self, Layout, Named};
use std::sync::Arc;

facet! {
    /// The loaded modules and their functions.
    Modules, pub fn modules
}

impl Modules<'_, '_> {
    pub fn layout(&mut self) -> Result<Arc<Layout>> {
        self.cpu.pause()?;
        let loaded = self.cpu.link().ask(&ev::HleModuleList {})?.modules.into_iter().filter(|module| module.is_active);
        let modules: Vec<Named> =
            loaded.map(|it| Named { name: it.name, address: RamAddress(it.address), size: it.size }).collect();
        let modules = self.without_unloaded(modules)?;
        let known = self.cpu.known_layout();
        if modules != known.modules {
            let gone =
                known.modules.iter().filter(|module| !modules.contains(module)).map(|module| (module, "unloaded from"));
            let new =
                modules.iter().filter(|module| !known.modules.contains(module)).map(|module| (module, "loaded at"));
            gone.chain(new).for_each(|(it, verb)| {
                self.cpu.note(Kind::Module, format!("{} {verb} 0x{:08X}, {} bytes", it.name, it.address, it.size))
            });
            self.cpu.state.hidden_entries.clear();
            self.reload_functions()?;
            for module in &modules {
                self.find_hidden_entries(module)?;
            }
            let state = &mut *self.cpu.state;
            let layout = Arc::make_mut(&mut state.layout);
            layout.functions = flow::split_at(&layout.functions, &state.hidden_entries);
            layout.modules = modules;
        }
        Ok(self.cpu.known_layout())
    }

    /// PPSSPP runs a function on into the next if it misses its end. A call into the middle of one shows that.
    fn find_hidden_entries(&mut self, module: &Named) -> Result<()> {
        let layout = self.cpu.known_layout();
        let last = layout.functions.iter().rfind(|function| module.range().contains(&function.address));
        let size = last.map_or(0, |last| last.range().end - module.address);
        let code = Span { address: module.address, bytes: self.cpu.memory().read_up_to(module.address, size)? };
        let calls = flow::calls(&code).filter(|(from, _)| layout.function(*from).is_some());
        let is_hidden = |entry: &RamAddress| layout.function(*entry).is_some_and(|outer| outer.address != *entry);
        self.cpu.state.hidden_entries.extend(calls.map(|(_, to)| to).filter(is_hidden));
        Ok(())
    }

    /// PPSSPP takes an unloaded module for active again when another ends at the same address.
    fn without_unloaded(&mut self, modules: Vec<Named>) -> Result<Vec<Named>> {
        let mut loaded = Vec::new();
        for module in &modules {
            let has_rival = modules.iter().any(|other| other != module && other.range().end == module.range().end);
            let name = [module.name.as_bytes(), &[0]].concat();
            if !has_rival
                || memchr::memmem::find(&self.cpu.memory().read_up_to(module.address, module.size)?, &name).is_some()
            {
                loaded.push(module.clone());
            }
        }
        Ok(loaded)
    }

    pub fn scan_functions(&mut self, range: std::ops::Range<RamAddress>) -> Result<()> {
        self.cpu.link().ask(&ev::HleFuncScan { address: range.start.0, size: range.size(), remove: None })?;
        self.reload_functions()
    }

    /// Renames the function that starts here, or adds one. With no size it takes the rest of the one that it is in.
    pub fn add_function(&mut self, address: RamAddress, name: String, size: Option<u32>) -> Result<()> {
        let layout = self.cpu.known_layout();
        let existing = layout.function(address);
        let is_hidden = self.cpu.state.hidden_entries.remove(&address);
        if !is_hidden && existing.is_some_and(|function| function.address == address) {
            self.cpu.link().ask(&ev::HleFuncRename { address: address.0, name })?;
        } else {
            // Without a size, 1.20 makes a function of none.
            let rest = existing.map_or(4, |function| function.range().end.since(address) as u32);
            let size = Some(size.unwrap_or(rest).min(layout.room(address)));
            self.cpu.link().ask(&ev::HleFuncAdd { address: address.0, size, name: Some(name) })?;
        }
        self.reload_functions()
    }

    pub fn remove_function(&mut self, address: RamAddress) -> Result<()> {
        let Some(start) = self.cpu.state.layout.function(address).map(|function| function.address) else {
            bail!(FuncNotFound, "no function holds {address}");
        };
        if !self.cpu.state.hidden_entries.remove(&start) {
            self.cpu.link().ask(&ev::HleFuncRemove { address: address.0 })?;
        }
        self.reload_functions()
    }

    fn reload_functions(&mut self) -> Result<()> {
        let listed = self.cpu.link().ask(&ev::HleFuncList {})?.functions.into_iter();
        let mut functions: Vec<_> =
            listed.map(|it| Named { name: it.name, address: RamAddress(it.address), size: it.size }).collect();
        functions.sort_by_key(|function| function.address);
        Arc::make_mut(&mut self.cpu.state.layout).functions =
            flow::split_at(&functions, &self.cpu.state.hidden_entries);
        Ok(())
    }

    pub(super) fn load_regions(&mut self) -> Result<()> {
        let ranges = self.cpu.link().ask(&ev::MemoryMapping {})?.ranges;
        let user_size =
            ranges.iter().find(|range| range.address == layout::USER_RAM.start.0).map(|range| range.size.min(56 << 20));
        self.cpu.state.layout =
            Arc::new(Layout { regions: layout::regions(user_size.unwrap_or(24 << 20)), ..Default::default() });
        Ok(())
    }
}
