//! The tools for PSP games in PPSSPP.

mod addresses;
mod batch;
mod breakpoints;
mod checkpoint;
mod code;
mod demo;
mod doctor;
mod events;
mod export;
mod graphics;
mod hits;
mod input;
mod logs;
mod memory;
mod on_screen;
mod origin;
mod perf;
mod played;
mod probes;
mod program;
mod query;
mod read_memory;
mod references;
mod replay;
mod routine;
mod scan;
mod session;
mod show;
mod step;
mod symbols;
mod trace;
mod translating;

use super::common::cap;
use super::common::doctor::Doctor;
use super::{Example, Family};
use crate::call::Call;
use crate::contract::{Address, Catalog};
use crate::error::Result;
use crate::memory::RamAddress;
use crate::ppsspp::target::View;
use crate::project::Project;
use serde_json::{Map, Value};
use std::ops::Range;

#[allow(dead_code, clippy::all)]
mod wire {
    include!(concat!(env!("OUT_DIR"), "/ppsspp_wire.rs"));
}

type App = super::App<Ppsspp>;

#[derive(Default)]
pub struct Ppsspp {
    probes: probes::Probes,
}

impl Family for Ppsspp {
    const EXAMPLE: Example = demo::EXAMPLE;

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

    fn doctor(doctor: &mut Doctor<Self>) {
        doctor::run(doctor);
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

fn is_zero(address: &Address) -> bool {
    ["0", "0x0"].contains(&address.0.as_str())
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
