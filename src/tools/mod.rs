//! The handlers: wire types in, wire types out.

mod addresses;
mod batch;
mod breakpoints;
mod carry;
mod checkpoint;
mod code;
mod disc;
mod drafts;
mod dump_file;
mod dump_text;
mod events;
mod find_text;
mod graphics;
mod input;
mod jobs;
mod logs;
mod memory;
mod move_text;
mod origin;
mod patch_export;
mod patches;
mod perf;
mod probes;
mod query;
mod references;
mod replay;
mod scan;
mod scripts;
mod session;
mod show;
mod space;
mod step;
mod symbols;
mod trace;
mod write_text;

use crate::call::Call;
use crate::contract::{self, Address, Evidence, Gate, Policy, Spec};
use crate::error::Result;
use crate::project::{Project, settings};
use crate::session::jobs::Jobs;
use crate::session::{Sessions, View};
use serde_json::{Value, json};
use std::ops::Range;
use std::sync::{Arc, Weak};
use std::time::Instant;

const DEFAULT_CALLS_PER_MINUTE: usize = 6000;

pub struct App {
    /// For jobs, which outlive their call.
    this: Weak<Self>,
    gate: Gate,
    pub project: Arc<Project>,
    pub sessions: Sessions,
    jobs: Jobs,
    probes: probes::Probes,
    scripts: scripts::Exposed,
    /// Changes whenever the list of tools does.
    pub tools_changed: tokio::sync::watch::Sender<()>,
    started: Instant,
}

impl App {
    pub fn new(project: Project, policy: Policy, evidence: Option<Evidence>) -> Result<Arc<Self>> {
        policy.check_names()?;
        let gate = Gate::new(policy, settings::number("RATE_LIMIT")?.unwrap_or(DEFAULT_CALLS_PER_MINUTE), evidence);
        let project = Arc::new(project);
        let (sessions, (jobs, probes, scripts, tools_changed)) = (Sessions::new(project.clone()), Default::default());
        Ok(Arc::new_cyclic(|this| Self {
            this: this.clone(),
            gate,
            project,
            sessions,
            jobs,
            probes,
            scripts,
            tools_changed,
            started: Instant::now(),
        }))
    }

    pub fn call(&self, call: &Call, tool: &str, arguments: Value) -> Result<Value> {
        contract::invoke(self, call, tool, arguments)
    }

    pub fn tools(&self) -> Vec<Value> {
        let mut tools = contract::surface::tools(self.gate.policy());
        tools.extend(self.script_tools());
        tools
    }

    /// Ends launched emulators, and lets go of attached ones.
    pub fn shut_down(&self) {
        let call = Call::new(crate::call::FOREGROUND);
        for session in self.sessions.list() {
            self.jobs.cancel_all_of(&session.id);
            self.sessions.stop(&call, &session);
        }
    }

    /// Starts `work` as a background job, and returns the job's id.
    fn submit(
        &self,
        session_id: &str,
        total: u64,
        work: impl FnOnce(&Self, &Call) -> (Option<Value>, Result<()>) + Send + 'static,
    ) -> Result<String> {
        let app = self.this.upgrade().ok_or_else(|| error!(Cancelled, "the server is shutting down"))?;
        Ok(self.jobs.submit(session_id, total, move |call| work(&app, &app.gate.bounded(call)))?.id.clone())
    }
}

impl contract::Host for App {
    fn gate(&self) -> &Gate {
        &self.gate
    }

    fn cpu_state(&self, arguments: &Value) -> Value {
        let Ok(session) = self.sessions.peek(arguments["session_id"].as_str()) else { return Value::Null };
        match session.debugger().map(|debugger| debugger.seen().stop) {
            Ok(Some(stop)) => {
                json!({"session_id": session.id, "state": "paused", "pc": contract::Hex(stop.pc), "ticks": stop.ticks, "frame": stop.frame})
            }
            Ok(None) => json!({"session_id": session.id, "state": "running"}),
            Err(_) => json!({"session_id": session.id, "state": "static"}),
        }
    }

    fn expand_added_tool(&self, name: &str, arguments: &Value) -> Option<(&'static Spec, Value)> {
        self.expand_script_tool(name, arguments)
    }
}

/// An argument that this action cannot do without.
fn needed<T>(value: Option<T>, name: &str) -> Result<T> {
    value.ok_or_else(|| error!(ArgsInvalid, "this action needs `{name}`"))
}

/// dfx's callers send its defaults, "" and "0x0", to mean nothing.
fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.is_empty())
}

impl View<'_> {
    fn address(&mut self, address: &Address) -> Result<u32> {
        self.resolve(&address.0)
    }

    fn optional_address(&mut self, address: &Option<Address>) -> Result<Option<u32>> {
        address
            .as_ref()
            .filter(|address| !["", "0", "0x0"].contains(&address.0.as_str()))
            .map(|address| self.address(address))
            .transpose()
    }

    fn needed_address(&mut self, address: &Option<Address>) -> Result<u32> {
        needed(self.optional_address(address)?, "address")
    }

    /// From the start of user memory, and to the end of whatever is mapped there, unless given.
    fn range(&mut self, start: &Option<Address>, end: &Option<Address>) -> Result<Range<u32>> {
        let map = self.map()?;
        let start = self.optional_address(start)?.unwrap_or(map.user_memory().start);
        map.check_mapped(start, 1)?;
        let end = self.optional_address(end)?.unwrap_or(start.saturating_add(map.room(start)));
        if end <= start {
            bail!(ArgsInvalid, "the end 0x{end:08X} is not after the start 0x{start:08X}");
        }
        map.check_mapped(start, end - start).map(|()| start..end)
    }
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

    #[test]
    fn a_panic_in_a_handler_becomes_internal_and_the_server_lives_on() {
        let folder = tempfile::tempdir().unwrap();
        let app = App::new(Project::locate(Some(folder.path())).unwrap(), Policy::default(), None).unwrap();
        let (call, search) = (Call::new(FOREGROUND), json!({"text": "COINS"}));
        app.call(&call, "ppsspp_session", json!({"action": "open", "iso_path": "demo"})).unwrap();
        let panicking = call.clone().with_progress(|_, _| panic!("in the handler"));
        let error = app.call(&panicking, "ppsspp_find_text", search.clone()).unwrap_err().to_string();
        assert!(error.starts_with("[INTERNAL] the handler panicked: in the handler"), "{error}");
        assert_eq!(app.call(&call, "ppsspp_find_text", search).unwrap()["count"], 1);
    }
}
