//! Judges an evidence log and an answer.

use super::card::{Card, Gate, Step, play};
use crate::error::Result;
use crate::project::files;
use serde_json::Value;
use std::path::Path;

pub struct Verdict {
    card: String,
    pub failures: Vec<String>,
    calls: usize,
    bytes: u64,
}

impl Verdict {
    pub fn reported(self) -> Self {
        let word = if self.failures.is_empty() { "pass" } else { "FAIL" };
        super::say(
            format!(
                "{word} {:<18} {:>3} calls {:>7} bytes  {}",
                self.card,
                self.calls,
                self.bytes,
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

pub fn grade(card: &Card, evidence: &Path, answer: &str) -> Result<Verdict> {
    let text = files::read_text(evidence)?.unwrap_or_default();
    let lines: Vec<Value> = text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    let own: Vec<&Value> = lines.iter().filter(|line| line["depth"] == 0).collect();
    let mut failures = Vec::new();
    for gate in &card.gates {
        let failure = match gate {
            Gate::Answer { answer: any } => {
                (!any.iter().any(|wanted| says(answer, wanted))).then(|| format!("the answer lacks {any:?}"))
            }
            Gate::Called { called } => {
                (!lines.iter().any(|line| contains(line, called))).then(|| format!("no call was {called}"))
            }
            Gate::MostCalls { most_calls } => {
                (own.len() > *most_calls).then(|| format!("more than {most_calls} calls"))
            }
            Gate::Afterwards { afterwards, gives } => (!contains(&final_state(&own, afterwards)?, gives))
                .then(|| format!("the game does not end with {gives}")),
        };
        failures.extend(failure);
    }
    Ok(Verdict {
        card: card.id.clone(),
        failures,
        calls: own.len(),
        bytes: own.iter().filter_map(|line| line["bytes"].as_u64()).sum(),
    })
}

/// Runs are deterministic, so the log alone is enough to reach the agent's last state again.
fn final_state(log: &[&Value], probes: &[Step]) -> Result<Value> {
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
    super::with_server(|client, _| {
        play(client, &log[..before_last_stops].iter().map(step).collect::<Vec<_>>())?;
        Ok(probes
            .iter()
            .fold(Value::Null, |_, probe| client.call_by_any_name(&probe.0, probe.1.clone()).unwrap_or_default()))
    })
}
