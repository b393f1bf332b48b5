//! Judges an evidence log and an answer.

use super::card::{Card, Gate, Step, play};
use crate::error::Result;
use crate::project::files;
use crate::tools::Family;
use serde_json::Value;
use std::path::Path;

pub struct Verdict {
    card: String,
    pub failures: Vec<String>,
    calls: usize,
    errors: usize,
    bytes: u64,
}

pub struct Log {
    pub lines: Vec<Value>,
}

impl Log {
    pub fn read(evidence: &Path) -> Result<Self> {
        let text = files::read_text(evidence)?.unwrap_or_default();
        Ok(Self { lines: text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect() })
    }

    /// Without the steps of batches and scripts.
    fn own_calls(&self) -> Vec<&Value> {
        self.lines.iter().filter(|line| line["depth"] == 0).collect()
    }

    pub fn verdict(&self, card: &str, failures: Vec<String>) -> Verdict {
        let own = self.own_calls();
        Verdict {
            card: card.into(),
            failures,
            calls: own.len(),
            errors: own.iter().filter(|line| line.get("error").is_some()).count(),
            bytes: own.iter().filter_map(|line| line["bytes"].as_u64()).sum(),
        }
    }
}

impl Verdict {
    pub fn reported(self) -> Self {
        let word = if self.failures.is_empty() { "pass" } else { "FAIL" };
        super::say(
            format!(
                "{word} {:<18} {:>3} calls {:>7} bytes {:>2} errors  {}",
                self.card,
                self.calls,
                self.bytes,
                self.errors,
                self.failures.join("; ")
            )
            .trim_end(),
        );
        self
    }
}

/// Objects may have more fields and lists more items. Anything else must be equal.
fn contains(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (_, Value::Object(fields)) => {
            fields.iter().all(|(name, part)| whole.get(name).is_some_and(|whole| contains(whole, part)))
        }
        (Value::Array(items), Value::Array(parts)) => {
            parts.iter().all(|part| items.iter().any(|item| contains(item, part)))
        }
        _ => whole == part,
    }
}

/// A number must not be part of a longer one.
fn says(answer: &str, wanted: &str) -> bool {
    let answer = answer.to_lowercase();
    let wanted = wanted.to_lowercase();
    let stands_alone = |at: usize| {
        !answer[..at].ends_with(|c: char| c.is_ascii_digit())
            && !answer[at + wanted.len()..].starts_with(|c: char| c.is_ascii_digit())
    };
    answer.match_indices(&wanted).any(|(at, _)| !wanted.bytes().all(|c| c.is_ascii_digit()) || stands_alone(at))
}

pub fn grade<F: Family>(card: &Card, evidence: &Path, answer: &str) -> Result<Verdict> {
    let log = Log::read(evidence)?;
    let own = log.own_calls();
    let mut failures = Vec::new();
    for gate in &card.gates {
        let failure = match gate {
            Gate::Answer { answer: any } => {
                (!any.iter().any(|wanted| says(answer, wanted))).then(|| format!("the answer lacks {any:?}"))
            }
            Gate::Called { called } => {
                (!log.lines.iter().any(|line| contains(line, called))).then(|| format!("no call was {called}"))
            }
            Gate::MostCalls { most_calls } => {
                (own.len() > *most_calls).then(|| format!("more than {most_calls} calls"))
            }
            Gate::Afterwards { afterwards, gives } => (!contains(&final_state::<F>(&own, afterwards)?, gives))
                .then(|| format!("the game does not end with {gives}")),
        };
        failures.extend(failure);
    }
    Ok(log.verdict(&card.id, failures))
}

/// Runs are deterministic, so the log alone is enough to reach the agent's last state again.
fn final_state<F: Family>(log: &[&Value], probes: &[Step]) -> Result<Value> {
    let is_stop = |line: &&&Value| {
        line["tool"].as_str().is_some_and(|tool| tool.ends_with("_session")) && line["arguments"]["action"] == "stop"
    };
    let before_last_stops = log.len() - log.iter().rev().take_while(is_stop).count();
    let step = |line: &&Value| {
        Step(
            line["tool"].as_str().unwrap_or_default().into(),
            line["arguments"].clone(),
            line["result"]["session_id"].as_str().map(String::from),
        )
    };
    super::with_server::<F, _>(|client, _, _| {
        play(client, &log[..before_last_stops].iter().map(step).collect::<Vec<_>>())?;
        Ok(probes
            .iter()
            .fold(Value::Null, |_, probe| client.call_by_any_name(&probe.0, probe.1.clone()).unwrap_or_default()))
    })
}
