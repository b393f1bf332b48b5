//! Lets a model work on a task with nothing but the server's instructions and tools.
//!
//! Requests go through curl, which every supported system has, so that the server links no TLS stack.

use crate::error::{Error, Result, excerpt};
use crate::mcp::client::Client;
use serde_json::{Value, json};
use std::io::Write;
use std::process::{Command, Stdio};

#[derive(clap::Args)]
pub struct Model {
    #[arg(long, value_parser = ["openai", "anthropic"])]
    api: String,
    /// The full address of the chat completions or messages endpoint. The key is read from EMUPROBE_EVAL_KEY
    #[arg(long)]
    url: String,
    #[arg(long)]
    model: String,
    /// [default: 30, and 150 for a whole job]
    #[arg(long)]
    max_turns: Option<u32>,
}

impl Model {
    /// The model's last words, or nothing if it runs out of turns.
    pub fn solve(&self, client: &mut Client, task: &str, usual_turns: u32) -> Result<String> {
        let is_anthropic = self.api == "anthropic";
        let offer = |tool: &Value| match is_anthropic {
            true => {
                json!({"name": tool["name"], "description": tool["description"], "input_schema": tool["inputSchema"]})
            }
            false => {
                json!({"type": "function", "function": {"name": tool["name"], "description": tool["description"], "parameters": tool["inputSchema"]}})
            }
        };
        let mut body = json!({"model": self.model, "tools": client.tools()?.iter().map(offer).collect::<Vec<_>>()});
        let mut messages = vec![json!({"role": "user", "content": task})];
        if is_anthropic {
            body["system"] = client.instructions.as_str().into();
            body["max_tokens"] = 4096.into();
        } else {
            messages.insert(0, json!({"role": "system", "content": client.instructions}));
        }
        for _ in 0..self.max_turns.unwrap_or(usual_turns) {
            body["messages"] = messages.clone().into();
            let reply = self.post(&body)?;
            let (said, results, answer) =
                if is_anthropic { anthropic_turn(client, &reply)? } else { openai_turn(client, &reply)? };
            if results.is_empty() {
                return Ok(answer);
            }
            messages.push(said);
            messages.extend(results);
        }
        Ok(String::new())
    }

    fn post(&self, body: &Value) -> Result<Value> {
        let key = std::env::var("EMUPROBE_EVAL_KEY").unwrap_or_default();
        let failed = Error::file("curl".as_ref());
        let mut file = tempfile::NamedTempFile::new().map_err(&failed)?;
        file.write_all(body.to_string().as_bytes()).map_err(&failed)?;
        let mut curl = Command::new("curl");
        curl.args([
            "-sS",
            "--max-time",
            "600",
            "--retry",
            "2",
            "-H",
            "@-",
            "--data-binary",
            &format!("@{}", file.path().display()),
            "--url",
            &self.url,
        ]);
        let mut curl =
            curl.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().map_err(&failed)?;
        // On stdin, where other users cannot see the key.
        let access = if self.api == "anthropic" {
            format!("x-api-key: {key}\nanthropic-version: 2023-06-01")
        } else {
            format!("Authorization: Bearer {key}")
        };
        curl.stdin
            .take()
            .map_or(Ok(()), |mut input| writeln!(input, "Content-Type: application/json\nExpect:\n{access}"))
            .map_err(&failed)?;
        let output = curl.wait_with_output().map_err(&failed)?;
        let reply = serde_json::from_slice::<Value>(&output.stdout)
            .ok()
            .filter(|reply| reply["content"].is_array() || reply["choices"].is_array());
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        reply.ok_or_else(|| {
            error!(ConfigInvalid, "the endpoint answered: {}", excerpt(said.trim(), 400))
                .then("Check --url, --model and EMUPROBE_EVAL_KEY.")
        })
    }
}

/// The model's message, the messages that answer its tool calls, and its text.
type Turn = (Value, Vec<Value>, String);

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn use_tool(client: &mut Client, name: &Value, arguments: &Value) -> Result<Value> {
    let arguments = if arguments.is_object() { arguments.clone() } else { json!({"not_a_json_object": arguments}) };
    client.request("tools/call", json!({"name": name.as_str().unwrap_or_default(), "arguments": arguments}))
}

fn anthropic_turn(client: &mut Client, reply: &Value) -> Result<Turn> {
    let mut results = Vec::new();
    for call in items(&reply["content"]).filter(|block| block["type"] == "tool_use") {
        let result = use_tool(client, &call["name"], &call["input"])?;
        let block = |part: &Value| match part.get("data") {
            Some(data) => {
                json!({"type": "image", "source": {"type": "base64", "media_type": part["mimeType"], "data": data}})
            }
            None => json!({"type": "text", "text": part["text"]}),
        };
        results.push(json!({"type": "tool_result", "tool_use_id": call["id"], "is_error": result["isError"] == true, "content": items(&result["content"]).map(block).collect::<Vec<_>>()}));
    }
    let results = (!results.is_empty()).then(|| json!({"role": "user", "content": results}));
    Ok((
        json!({"role": "assistant", "content": reply["content"]}),
        results.into_iter().collect(),
        items(&reply["content"]).filter_map(|block| block["text"].as_str()).collect(),
    ))
}

fn openai_turn(client: &mut Client, reply: &Value) -> Result<Turn> {
    let message = &reply["choices"][0]["message"];
    let mut results = Vec::new();
    let mut pictures = Vec::new();
    for call in items(&message["tool_calls"]) {
        let given = &call["function"]["arguments"];
        let result = use_tool(
            client,
            &call["function"]["name"],
            &given.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or(given.clone()),
        )?;
        results.push(json!({"role": "tool", "tool_call_id": call["id"], "content": result["content"][0]["text"]}));
        let data = items(&result["content"]).filter_map(|part| part["data"].as_str());
        pictures.extend(
            data.map(
                |data| json!({"type": "image_url", "image_url": {"url": format!("data:image/png;base64,{data}")}}),
            ),
        );
    }
    // A tool message cannot hold a picture.
    results.extend((!pictures.is_empty()).then(|| json!({"role": "user", "content": pictures})));
    Ok((message.clone(), results, message["content"].as_str().unwrap_or_default().into()))
}
