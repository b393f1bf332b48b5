//! The one call path: normalise, validate, apply the policy, dispatch, record.

use super::evidence::{Evidence, Record};
use super::policy::{Budget, Policy};
use super::{Catalog, Checker, Spec};
use crate::call::Call;
use crate::error::{Result, excerpt};
use serde_json::{Value, json};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::OnceLock;
use std::time::Instant;

/// Scripts that call scripts stop here.
const DEEPEST_NESTING: u32 = 8;

pub trait Host {
    fn gate(&self) -> &Gate;
    /// Runs a tool's handler. `None` if there is no such tool.
    fn dispatch(&self, call: &Call, tool: &str, arguments: Value) -> Option<Result<Value>>;
    /// The last known state of the CPU that these arguments name, without asking the emulator.
    fn cpu_state(&self, arguments: &Value) -> Value;
    /// The static call that a call to an added tool stands for.
    fn expand_added_tool(&self, name: &str, arguments: &Value) -> Option<(&'static Spec, Value)>;
}

pub struct Gate {
    pub catalog: &'static Catalog,
    budget: Budget,
    evidence: Option<Evidence>,
    checkers: Vec<OnceLock<Result<Checker>>>,
}

impl Gate {
    pub fn new(catalog: &'static Catalog, policy: Policy, calls_per_minute: usize, evidence: Option<Evidence>) -> Self {
        let checkers = catalog.tools.iter().map(|_| OnceLock::new()).collect();
        Self { catalog, budget: Budget::new(catalog, policy, calls_per_minute), evidence, checkers }
    }

    pub fn policy(&self) -> &Policy {
        &self.budget.policy
    }

    pub fn would_admit(&self, tool: &str, arguments: &Value) -> bool {
        self.catalog
            .tool(tool)
            .is_some_and(|spec| self.budget.check(tool, spec, arguments["action"].as_str().unwrap_or_default()).is_ok())
    }

    fn checker(&self, spec: &Spec) -> Result<&Checker> {
        let index = self.catalog.tools.iter().position(|other| other.name == spec.name).unwrap_or_default();
        self.checkers[index].get_or_init(|| Checker::new(spec.strict_input())).as_ref().map_err(Clone::clone)
    }
}

/// Foreground calls, batch steps, scripts' calls and background jobs all come through here.
pub fn invoke(host: &impl Host, call: &Call, tool: &str, arguments: Value) -> Result<Value> {
    let started = Instant::now();
    let evidence = host.gate().evidence.as_ref().map(|evidence| (evidence, arguments.clone()));
    let outcome = call.run(|| guarded(|| admit_and_run(host, call, tool, arguments)));
    let mut outcome = outcome.map_err(|error| host.gate().catalog.in_own_terms(error));
    let notices = if call.depth == 0 { call.take_notices() } else { Vec::new() };
    match &mut outcome {
        _ if notices.is_empty() => {}
        Ok(result) => result["notices"] = notices.into(),
        Err(error) => error.cause += &format!(" ({})", notices.join(" ")),
    }
    tracing::debug!(tool, elapsed = ?started.elapsed(), error = outcome.as_ref().err().map(|error| error.code.name()));
    if let Some((evidence, arguments)) = evidence {
        let cpu = host.cpu_state(&arguments);
        let elapsed = started.elapsed();
        evidence.record(Record { tool, arguments, outcome: &outcome, depth: call.depth, elapsed, cpu });
    }
    outcome
}

fn admit_and_run(host: &impl Host, call: &Call, tool: &str, arguments: Value) -> Result<Value> {
    let gate = host.gate();
    let arguments = if arguments.is_null() { json!({}) } else { arguments };
    let respelled = gate.catalog.respell(tool, &arguments).transpose()?;
    let (tool, arguments) = respelled.map_or((tool, arguments), |(spec, arguments)| (spec.name, arguments));
    let (spec, mut arguments) = match gate.catalog.tool(tool).or(gate.catalog.tool(gate.catalog.short_name(tool))) {
        Some(spec) => (spec, arguments),
        None => host.expand_added_tool(tool, &arguments).ok_or_else(|| unknown_tool(gate.catalog, tool))?,
    };
    let checker = gate.checker(spec)?;
    checker.normalise(&mut arguments)?;
    checker.drop_empty_arguments(&mut arguments);
    checker.validate(&arguments)?;
    if call.depth > DEEPEST_NESTING {
        bail!(ArgsInvalid, "scripts and batches nest more than {DEEPEST_NESTING} deep");
    }
    let action = arguments["action"].as_str().unwrap_or_default();
    let mut call = call.scoped();
    if !spec.never_refused.contains(&action) {
        gate.evidence.as_ref().map_or(Ok(()), Evidence::check)?;
        // A job was charged when it was submitted.
        if !call.is_job {
            gate.budget.admit(tool, spec, action)?;
        }
        if let Some(time_left) = gate.budget.time_left() {
            call = call.within(time_left);
        }
    }
    host.dispatch(&call, spec.name, arguments).unwrap_or_else(|| Err(unknown_tool(gate.catalog, tool)))
}

fn unknown_tool(catalog: &Catalog, tool: &str) -> crate::error::Error {
    let short_names = catalog.tools.iter().map(|spec| catalog.short_name(spec.name));
    let closest = crate::error::closest(catalog.short_name(tool), short_names);
    let hint = closest.map(|name| format!(" (did you mean `{}`?)", catalog.full_name(name))).unwrap_or_default();
    error!(ArgsInvalid, "there is no tool `{}`{hint}", excerpt(tool, 80))
}

fn guarded(work: impl FnOnce() -> Result<Value>) -> Result<Value> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        bail!(Internal, "the handler panicked: {}", message.unwrap_or("no message"))
    })
}
