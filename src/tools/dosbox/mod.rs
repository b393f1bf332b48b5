//! The tools for DOS games in DOSBox-X.

mod batch;
mod breakpoints;
mod code;
mod demo;
mod doctor;
mod files;
mod input;
mod memory;
mod running;
mod screen;
mod search;
mod session;
mod show;
mod symbols;
mod traces;
mod translating;

use super::common::alike;
use super::common::doctor::Doctor;
use super::{Example, Family};
use crate::call::Call;
use crate::contract::{Address, Catalog};
use crate::dos::Far;
use crate::dosbox::machine::Lease;
use crate::dosbox::target::Names;
use crate::error::{Result, excerpt};
use crate::project::Project;
use crate::project::symbols::Note;
use serde_json::{Map, Value};

#[allow(dead_code, clippy::all)]
mod wire {
    include!(concat!(env!("OUT_DIR"), "/dosbox_wire.rs"));
}

type App = super::App<Dosbox>;

#[derive(Default)]
pub struct Dosbox;

impl Family for Dosbox {
    const EXAMPLE: Example = demo::EXAMPLE;

    fn catalog() -> &'static Catalog {
        &wire::CATALOG
    }

    fn dispatch(app: &App, call: &Call, tool: &str, arguments: Value) -> Option<Result<Value>> {
        wire::dispatch(app, call, tool, arguments)
    }

    fn complete_address(app: &App, typed: &str) -> Result<Vec<String>> {
        let symbols = app.sessions.peek(None).and_then(|session| session.names()).map(|names| names.symbols);
        let notes = symbols.iter().flat_map(|symbols| symbols.iter());
        let names = notes.filter_map(|(_, note)| if let Note::Name(name) = note { Some(name) } else { None });
        Ok(names.filter(|name| name.starts_with(typed)).cloned().collect())
    }

    fn addresses_for_scripts(_: &Project) -> Result<Map<String, Value>> {
        Ok(Map::new())
    }

    fn doctor(doctor: &mut Doctor<Self>) {
        doctor::run(doctor);
    }
}

impl App {
    /// Does `work` with a session's machine and its names.
    fn using<T>(&self, call: &Call, id: &Option<String>, work: impl FnOnce(Lease, &Names) -> Result<T>) -> Result<T> {
        let session = self.sessions.get(call, id)?;
        let names = session.names()?;
        work(session.lease(call)?, &names)
    }
}

impl Lease<'_> {
    fn address(&mut self, names: &Names, address: &Address) -> Result<Far> {
        names.resolve(&address.0, Some(self))
    }
}

/// An argument that is written in hex, and must not pass `most`.
fn hex(name: &str, text: &str, most: u32) -> Result<u32> {
    let number = crate::dos::address::parse_hex(text).filter(|number| *number <= most);
    number.ok_or_else(|| error!(ArgsInvalid, "`{name}` takes hex up to {most:X}, not `{}`", excerpt(text, 20)))
}
