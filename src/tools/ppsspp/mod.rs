//! The tools for PSP games in PPSSPP.

mod addresses;
mod batch;
mod breakpoints;
mod build;
mod call;
mod checkpoint;
mod code;
mod demo;
mod disc;
mod doctor;
mod dump_text;
mod events;
mod extract;
mod file_memory;
mod find_text;
mod font;
mod format;
mod gallery;
mod graphics;
mod hits;
mod input;
mod logs;
mod memory;
mod origin;
mod patches;
mod perf;
mod picture;
mod played;
mod probes;
mod proof;
mod query;
mod read_memory;
mod references;
mod replay;
mod save_sheet;
mod scan;
mod session;
mod sheet;
mod show;
mod step;
mod symbols;
mod trace;
mod write_text;

use super::{BuildRequest, Caller, CheckRequest, Family};
use crate::call::Call;
use crate::contract::{Address, Catalog, Hex};
use crate::error::Result;
use crate::memory::{Position, RamAddress};
use crate::patch::{Journal, Sets};
use crate::ppsspp::target::{Psp, Session, View};
use crate::project::Project;
use serde_json::{Map, Value};
use std::ops::{DerefMut, Range};

#[allow(dead_code, clippy::all)]
mod wire {
    include!(concat!(env!("OUT_DIR"), "/ppsspp_wire.rs"));
}

type App = super::App<Ppsspp>;

#[derive(Default)]
pub struct Ppsspp {
    probes: probes::Probes,
    last_listing: gallery::LastListing,
}

impl Family for Ppsspp {
    type Target = Psp;
    type Simulator = crate::ppsspp::sim::Options;

    fn catalog() -> &'static Catalog {
        &wire::CATALOG
    }

    fn dispatch(app: &App, call: &Call, tool: &str, arguments: Value) -> Option<Result<Value>> {
        wire::dispatch(app, call, tool, arguments)
    }

    fn complete_address(app: &App, typed: &str) -> Result<Vec<String>> {
        app.complete_address(typed)
    }

    fn addresses_for_scripts(project: &Project) -> Result<Map<String, Value>> {
        Ok(project.addresses()?.sections)
    }

    fn simulate(options: &Self::Simulator) -> Result<()> {
        crate::ppsspp::sim::run(options)
    }

    fn demo(call: Caller, say: fn(String)) -> Result<()> {
        demo::run(call, say)
    }

    fn build(app: &App, call: &Call, request: &BuildRequest) -> Result<String> {
        app.build_without_session(call, request)
    }

    fn check(app: &App, call: &Call, request: &CheckRequest) -> Result<(String, bool)> {
        app.check_without_session(call, request)
    }

    fn doctor(app: &App, say: fn(String)) -> Result<bool> {
        doctor::run(app, say)
    }
}

impl View<'_> {
    fn address(&mut self, address: &Address) -> Result<RamAddress> {
        self.resolve(&address.0)
    }

    /// dfx's callers send its default, "0x0", to mean no address.
    fn optional_address(&mut self, address: &Option<Address>) -> Result<Option<RamAddress>> {
        address.as_ref().filter(|address| !is_zero(address)).map(|address| self.address(address)).transpose()
    }

    fn nonzero_address(&mut self, address: &Address) -> Result<RamAddress> {
        if is_zero(address) {
            bail!(ArgsInvalid, "this action needs an `address` other than 0");
        }
        self.address(address)
    }

    /// From the start of user memory, and to the end of whatever is mapped there, unless given.
    fn range(&mut self, start: &Option<Address>, end: &Option<Address>) -> Result<Range<RamAddress>> {
        let map = self.map()?;
        let start = self.optional_address(start)?.unwrap_or(map.user_memory().start);
        map.check_mapped(start, 1)?;
        let end = self.optional_address(end)?.unwrap_or(start + map.room(start));
        if end <= start {
            bail!(ArgsInvalid, "the end {end} is not after the start {start}");
        }
        map.check_mapped(start, end - start).map(|()| start..end)
    }
}

impl App {
    /// The journal, to be added to. The patches of `set` stand in it.
    fn journal_to_edit(
        &self,
        call: &Call,
        session: &Session,
        set: Option<&str>,
    ) -> Result<impl DerefMut<Target = Journal> + use<'_>> {
        let mut journal = self.journals.edit(call, &self.project, &session.game_id())?;
        journal.choose(Sets::named(set));
        Ok(journal)
    }
}

fn is_zero(address: &Address) -> bool {
    ["0", "0x0"].contains(&address.0.as_str())
}

/// The first few of a list that is seldom long, and whose length a notice gives.
fn hexes(places: &[impl Position]) -> Vec<Hex> {
    places.iter().take(8).copied().map(Hex::of).collect()
}

/// Cuts a list to `most`; true if anything was cut.
fn cap<T>(list: &mut Vec<T>, most: usize) -> bool {
    let is_cut = list.len() > most;
    list.truncate(most);
    is_cut
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::call::FOREGROUND;
    use crate::contract::Policy;
    use serde_json::json;

    #[test]
    fn a_panic_in_a_handler_becomes_internal_and_the_server_lives_on() {
        let folder = tempfile::tempdir().unwrap();
        let app = App::new(Project::locate(Some(folder.path())).unwrap(), Policy::default(), None).unwrap();
        let call = Call::new(FOREGROUND);
        let search = json!({"text": "COINS"});
        app.call(&call, "ppsspp_session", json!({"action": "open", "iso_path": "demo"})).unwrap();
        let panicking = call.clone().with_progress(|_, _| panic!("in the handler"));
        let error = app.call(&panicking, "ppsspp_find_text", search.clone()).unwrap_err().to_string();
        assert!(error.starts_with("[INTERNAL] the handler panicked: in the handler"), "{error}");
        assert_eq!(app.call(&call, "ppsspp_find_text", search).unwrap()["count"], 1);
    }
}
