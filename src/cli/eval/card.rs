//! The cards of evals/cards.yaml, and playing a list of calls.

use crate::error::Result;
use crate::mcp::client::Client;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::collections::HashMap;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Card {
    pub id: String,
    /// The dfx scenarios whose subject this covers.
    #[serde(default, rename = "dfx")]
    _dfx: Vec<String>,
    pub task: String,
    pub gates: Vec<Gate>,
    pub solution: Script,
    pub wrong: Script,
}

#[derive(Debug, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Gate {
    /// The answer has one of these texts, in any case.
    Answer {
        answer: Vec<String>,
    },
    /// Some call's evidence line contains this.
    Called {
        called: Value,
    },
    MostCalls {
        most_calls: usize,
    },
    /// After the agent's calls are played again, the last of these gives a result that contains `gives`.
    Afterwards {
        afterwards: Vec<Step>,
        gives: Value,
    },
}

#[derive(Deserialize)]
pub struct Script {
    #[serde(default)]
    pub calls: Vec<Step>,
    #[serde(default)]
    pub answer: String,
}

/// A tool, its arguments, and what other steps call the session that it starts.
#[derive(Clone, Debug, Deserialize)]
pub struct Step(pub String, pub Value, #[serde(default)] pub Option<String>);

#[derive(Deserialize)]
struct File {
    target: String,
    cards: Vec<Card>,
}

pub fn all(target: &str) -> Result<Vec<Card>> {
    let file: File = parse(include_str!("../../../evals/cards.yaml"))?;
    Ok(if file.target == target { file.cards } else { Vec::new() })
}

pub fn parse<T: DeserializeOwned>(yaml: &str) -> Result<T> {
    let value = serde_yaml::from_str::<Value>(yaml).map_err(|error| error.to_string());
    let parsed = value.and_then(|value| T::deserialize(value).map_err(|error| error.to_string()));
    parsed.map_err(|why| error!(Internal, "a file of evals/: {why}"))
}

/// A call that fails is part of the play. A job is waited for, as an agent would poll it.
pub fn play(client: &mut Client, steps: &[Step]) -> Result<()> {
    let mut sessions = HashMap::<&str, Value>::new();
    for step in steps {
        let mut arguments = step.1.clone();
        if let Some(real) = arguments["session_id"].as_str().and_then(|name| sessions.get(name)) {
            arguments["session_id"] = real.clone();
        }
        let mut result = client.call_by_any_name(&step.0, arguments.clone()).unwrap_or_default();
        while step.0.ends_with("batch_status") && (result["status"] == "running" || result["status"] == "queued") {
            std::thread::sleep(std::time::Duration::from_millis(100));
            result = client.call_by_any_name(&step.0, arguments.clone())?;
        }
        if let Some(name) = &step.2 {
            sessions.entry(name).or_insert(result["session_id"].clone());
        }
    }
    Ok(())
}
