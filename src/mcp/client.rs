//! A minimal MCP client, for the commands that drive a server as an agent would.

use crate::error::{Error, Result};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

pub struct Client {
    server: Child,
    output: BufReader<ChildStdout>,
    last_id: u64,
    prefix: String,
    pub instructions: String,
}

/// This program, to be run again.
pub fn own_command() -> Result<Command> {
    std::env::current_exe().map(Command::new).map_err(Error::file("this program".as_ref()))
}

impl Client {
    pub fn start(command: &mut Command) -> Result<Self> {
        let mut server = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(Error::file(command.get_program().as_ref()))?;
        let output = BufReader::new(server.stdout.take().ok_or_else(|| error!(Internal, "the server has no output"))?);
        let mut client = Self { server, output, last_id: 0, prefix: String::new(), instructions: String::new() };
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "emuprobe", "version": env!("CARGO_PKG_VERSION")}});
        client.instructions = client.request("initialize", hello)?["instructions"].as_str().unwrap_or_default().into();
        client.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        Ok(client)
    }

    fn send(&mut self, message: &Value) {
        // A server that has gone shows as the end of its output.
        self.server.stdin.iter_mut().for_each(|input| _ = input.write_all(format!("{message}\n").as_bytes()));
    }

    pub fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        self.last_id += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params}));
        for line in (&mut self.output).lines().map_while(Result::ok) {
            let mut message: Value = serde_json::from_str(&line).unwrap_or_default();
            match message.get_mut("result").map(Value::take) {
                _ if message["id"] != self.last_id => {}
                Some(result) => return Ok(result),
                None => bail!(Internal, "the server refused {method}: {}", message["error"]),
            }
        }
        bail!(ConfigInvalid, "the server ended before it answered {method}")
    }

    pub fn tools(&mut self) -> Result<Vec<Value>> {
        Ok(self.request("tools/list", json!({}))?["tools"].as_array().cloned().unwrap_or_default())
    }

    /// Like `call`, for a name that may lack the prefix that this server's tools have.
    pub fn call_by_any_name(&mut self, tool: &str, arguments: Value) -> Result<Value> {
        if self.prefix.is_empty() {
            let first_name = self.tools()?.first().map(|tool| tool["name"].clone()).unwrap_or_default();
            self.prefix = first_name.as_str().unwrap_or_default().split_inclusive('_').take(1).collect();
        }
        self.call(&format!("{}{}", self.prefix, tool.trim_start_matches(&self.prefix)), arguments)
    }

    /// A tool's result, or its error.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Result<Value> {
        let mut result = self.request("tools/call", json!({"name": tool, "arguments": arguments}))?;
        if result["isError"] == true {
            return Err(Error::from_text(result["content"][0]["text"].as_str().unwrap_or_default()));
        }
        Ok(result["structuredContent"].take())
    }
}

impl Drop for Client {
    /// The end of its input tells the server to stop its sessions and exit.
    fn drop(&mut self) {
        self.server.stdin.take();
        _ = self.server.wait();
    }
}
