//! The limits that the server's flags set. No tool can change them.

use super::{Catalog, Effect, Spec};
use crate::error::{Result, suggestion};
use parking_lot::Mutex;
use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

#[derive(clap::Args, Clone, Default, Debug)]
pub struct Policy {
    /// Offer only these toolsets: core, input, analysis, graphics, text, project
    #[arg(long, value_delimiter = ',', global = true, value_name = "LIST")]
    pub toolsets: Vec<String>,
    /// Offer only these tools, with or without their prefix
    #[arg(long, value_delimiter = ',', global = true, value_name = "LIST")]
    pub allow_tools: Vec<String>,
    /// Refuse writes to game memory, registers and discs, and project scripts
    #[arg(long, global = true)]
    pub read_only: bool,
    /// Refuse every call after this many; each step of a batch or script counts
    #[arg(long, global = true, value_name = "N")]
    pub max_calls: Option<u64>,
    /// Refuse calls that run the CPU after this many
    #[arg(long, global = true, value_name = "N")]
    pub max_executions: Option<u64>,
    /// Refuse every call this long after the server starts
    #[arg(long, global = true, value_name = "SECONDS")]
    pub deadline: Option<u32>,
}

impl Policy {
    pub fn check_names(&self, catalog: &Catalog) -> Result<()> {
        let toolsets = || catalog.tools.iter().map(|spec| spec.toolset);
        if let Some(name) = self.toolsets.iter().find(|name| !toolsets().any(|known| known == *name)) {
            bail!(ConfigInvalid, "--toolsets: no toolset `{name}`{}", suggestion(name, toolsets()));
        }
        let tools = || catalog.tools.iter().map(|spec| catalog.short_name(spec.name));
        let is_known = |name: &str| name.starts_with("script_") || tools().any(|known| known == name);
        match self.allow_tools.iter().map(|name| catalog.short_name(name)).find(|name| !is_known(name)) {
            Some(name) => bail!(ConfigInvalid, "--allow-tools: no tool `{name}`{}", suggestion(name, tools())),
            None => Ok(()),
        }
    }

    /// `name` differs from the spec's for a tool that the project adds.
    pub fn offers(&self, catalog: &Catalog, name: &str, spec: &Spec) -> bool {
        self.refusal(catalog, name, spec).is_none() && !(self.read_only && spec.effects().all(alters))
    }

    fn refusal(&self, catalog: &Catalog, name: &str, spec: &Spec) -> Option<&'static str> {
        if !self.toolsets.is_empty() && !self.toolsets.iter().any(|toolset| toolset == spec.toolset) {
            return Some("--toolsets");
        }
        let is_allowed = self.allow_tools.iter().any(|allowed| catalog.short_name(allowed) == catalog.short_name(name));
        (!self.allow_tools.is_empty() && !is_allowed).then_some("--allow-tools")
    }

    /// The flags that give another process this policy.
    pub fn flags(&self) -> Vec<String> {
        let list = |names: &[String]| (!names.is_empty()).then(|| names.join(","));
        let valued = [
            ("toolsets", list(&self.toolsets)),
            ("allow-tools", list(&self.allow_tools)),
            ("max-calls", self.max_calls.map(|n| n.to_string())),
            ("max-executions", self.max_executions.map(|n| n.to_string())),
            ("deadline", self.deadline.map(|n| n.to_string())),
        ];
        let flags = valued.into_iter().filter_map(|(flag, value)| Some(format!("--{flag}={}", value?)));
        flags.chain(self.read_only.then(|| "--read-only".into())).collect()
    }
}

fn alters(effect: Effect) -> bool {
    matches!(effect, Effect::Write | Effect::Script)
}

/// A policy, and how much of it is used up.
pub struct Budget {
    catalog: &'static Catalog,
    pub policy: Policy,
    calls_per_minute: usize,
    started: Instant,
    spent: Mutex<Spent>,
}

#[derive(Default)]
struct Spent {
    calls: u64,
    executions: u64,
    recent: HashMap<&'static str, VecDeque<Instant>>,
}

impl Budget {
    pub fn new(catalog: &'static Catalog, policy: Policy, calls_per_minute: usize) -> Self {
        Self { catalog, policy, calls_per_minute, started: Instant::now(), spent: Mutex::default() }
    }

    pub fn time_left(&self) -> Option<Duration> {
        self.policy.deadline.map(|seconds| Duration::from_secs(seconds.into()).saturating_sub(self.started.elapsed()))
    }

    /// Whether the call would be admitted now.
    pub fn check(&self, name: &str, spec: &Spec, action: &str) -> Result<()> {
        self.judge(&self.spent.lock(), name, spec, action)
    }

    /// Charges the call, or refuses it.
    pub fn admit(&self, name: &str, spec: &Spec, action: &str) -> Result<()> {
        let spent = &mut *self.spent.lock();
        self.judge(spent, name, spec, action)?;
        if self.calls_per_minute > 0 {
            let recent = spent.recent.entry(spec.name).or_default();
            while recent.pop_front_if(|at| at.elapsed().as_secs() >= 60).is_some() {}
            if recent.len() >= self.calls_per_minute {
                bail!(RateLimitExceeded, "{name} was called {} times within a minute", recent.len());
            }
            recent.push_back(Instant::now());
        }
        spent.calls += 1;
        spent.executions += u64::from(spec.effect_of(action) == Effect::Run);
        Ok(())
    }

    fn judge(&self, spent: &Spent, name: &str, spec: &Spec, action: &str) -> Result<()> {
        let policy = &self.policy;
        let effect = spec.effect_of(action);
        if let Some(flag) = policy.refusal(self.catalog, name, spec) {
            bail!(PolicyDenied, "{flag} leaves out {name}");
        }
        if policy.read_only && alters(effect) {
            bail!(PolicyDenied, "--read-only forbids {name} {action}");
        }
        if self.time_left().is_some_and(|left| left.is_zero()) {
            bail!(BudgetExhausted, "the --deadline has passed");
        }
        if policy.max_calls.is_some_and(|most| spent.calls >= most) {
            bail!(BudgetExhausted, "all {} calls of --max-calls are used", spent.calls);
        }
        if effect == Effect::Run && policy.max_executions.is_some_and(|most| spent.executions >= most) {
            bail!(BudgetExhausted, "all {} calls of --max-executions are used", spent.executions);
        }
        Ok(())
    }
}
