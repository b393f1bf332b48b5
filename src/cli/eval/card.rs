//! The cards of evals/cards.yaml, and playing a list of calls.

use crate::error::Result;
use crate::mcp::client::Client;
use serde::Deserialize;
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
    cards: Vec<Card>,
}

/// All the cards if `ids` is empty.
pub fn chosen(ids: &[String]) -> Result<Vec<Card>> {
    let file =
        serde_yaml::from_str::<Value>(include_str!("../../../evals/cards.yaml")).map_err(|error| error.to_string());
    let file = file.and_then(|file| File::deserialize(file).map_err(|error| error.to_string()));
    let mut cards = file.map_err(|why| error!(Internal, "evals/cards.yaml: {why}"))?.cards;
    if let Some(unknown) = ids.iter().find(|id| cards.iter().all(|card| card.id != **id)) {
        return Err(error!(ArgsInvalid, "there is no card `{unknown}`").then("See `emuprobe eval list`."));
    }
    cards.retain(|card| ids.is_empty() || ids.contains(&card.id));
    Ok(cards)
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
