//! The server's state, and the tools that every family has.

pub mod batch;
pub mod doctor;
pub mod example;
mod jobs;
pub mod pictures;
mod scripts;

pub use doctor::diagnose;

use super::translation::Translating;
use super::translation::gallery::LastListing;
use crate::call::{Call, FOREGROUND};
use crate::contract::{self, Catalog, Evidence, Gate, Hex, Policy, Spec};
use crate::error::Result;
use crate::memory::Position;
use crate::patch::Journals;
use crate::project::{Project, settings};
use crate::session::jobs::Jobs;
use crate::session::{Session, Sessions, Target};
use serde_json::{Map, Value, json};
use std::sync::{Arc, Weak};
use std::time::Instant;

const DEFAULT_CALLS_PER_MINUTE: usize = 6000;

/// Calls a tool by its name without the family's prefix.
pub type Caller<'a> = &'a mut dyn FnMut(&str, Value) -> Result<Value>;

/// One emulator's tools, with the state that they keep between calls. A server offers one family.
pub trait Family: Translating + Default + Send + Sync {
    const EXAMPLE: example::Example;

    fn catalog() -> &'static Catalog;
    fn dispatch(app: &App<Self>, call: &Call, tool: &str, arguments: Value) -> Option<Result<Value>>;
    /// The known names and addresses that begin with `typed`.
    fn complete_address(app: &App<Self>, typed: &str) -> Result<Vec<String>>;
    fn addresses_for_scripts(project: &Project) -> Result<Map<String, Value>>;
    /// Checks the emulator, and what only this family reads.
    fn doctor(doctor: &mut doctor::Doctor<Self>);
}

pub struct App<F: Family> {
    /// For jobs, which outlive their call.
    this: Weak<Self>,
    pub(super) gate: Gate,
    pub project: Arc<Project>,
    pub sessions: Sessions<F::Target>,
    pub(super) journals: Journals,
    jobs: Jobs,
    scripts: scripts::Exposed,
    pub(super) last_listing: LastListing,
    pub(super) family: F,
    /// Changes whenever the list of tools does.
    pub tools_changed: tokio::sync::watch::Sender<()>,
    pub(super) started: Instant,
}

impl<F: Family> App<F> {
    pub fn new(project: Project, policy: Policy, evidence: Option<Evidence>) -> Result<Arc<Self>> {
        policy.check_names(F::catalog())?;
        let calls_per_minute = settings::number("RATE_LIMIT")?.unwrap_or(DEFAULT_CALLS_PER_MINUTE);
        let runs_scripts = F::catalog()
            .tool(&F::catalog().full_name("run_script"))
            .is_some_and(|it| policy.offers(F::catalog(), it.name, it));
        project.may_run_scripts.store(runs_scripts, std::sync::atomic::Ordering::Relaxed);
        let project = Arc::new(project);
        Ok(Arc::new_cyclic(|this| Self {
            this: this.clone(),
            gate: Gate::new(F::catalog(), policy, calls_per_minute, evidence),
            sessions: Sessions::new(project.clone()),
            project,
            journals: Journals::default(),
            jobs: Jobs::default(),
            scripts: scripts::Exposed::default(),
            last_listing: LastListing::default(),
            family: F::default(),
            tools_changed: Default::default(),
            started: Instant::now(),
        }))
    }

    pub fn call(&self, call: &Call, tool: &str, arguments: Value) -> Result<Value> {
        contract::invoke(self, call, tool, arguments)
    }

    pub fn tools(&self) -> Vec<Value> {
        let mut tools = contract::surface::tools(F::catalog(), self.gate.policy());
        tools.extend(self.script_tools());
        tools
    }

    pub(super) fn stop(&self, call: &Call, session: &Session<F::Target>) {
        self.jobs.cancel_all_of(&session.id);
        self.sessions.stop(call, session);
    }

    /// Ends launched emulators, and lets go of attached ones.
    pub fn shut_down(&self) {
        let call = Call::new(FOREGROUND);
        for session in self.sessions.list() {
            self.stop(&call, &session);
        }
    }
}

impl<F: Family> contract::Host for App<F> {
    fn gate(&self) -> &Gate {
        &self.gate
    }

    fn dispatch(&self, call: &Call, tool: &str, arguments: Value) -> Option<Result<Value>> {
        F::dispatch(self, call, tool, arguments)
    }

    fn cpu_state(&self, arguments: &Value) -> Value {
        let Ok(session) = self.sessions.peek(arguments["session_id"].as_str()) else { return Value::Null };
        let mut state = session.target.cpu_state();
        state["session_id"] = json!(session.id);
        state
    }

    fn expand_added_tool(&self, name: &str, arguments: &Value) -> Option<(&'static Spec, Value)> {
        self.expand_script_tool(name, arguments)
    }
}

/// The first few of a list that is seldom long, and whose length a notice gives.
pub fn hexes(places: &[impl Position]) -> Vec<Hex> {
    places.iter().take(8).copied().map(Hex::of).collect()
}

/// Cuts a list to `most`; true if anything was cut.
pub fn cap<T>(list: &mut Vec<T>, most: usize) -> bool {
    let is_cut = list.len() > most;
    list.truncate(most);
    is_cut
}

/// The same choice in another enum that spells it alike.
pub fn alike<T: std::str::FromStr>(choice: impl ToString) -> Result<T> {
    choice.to_string().parse().map_err(|_| error!(Internal, "{} has no counterpart", choice.to_string()))
}
