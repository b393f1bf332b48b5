//! The project's scripts, and the tools that exposed ones become.

use super::{App, Family};
use crate::call::Call;
use crate::contract::{Arguments, Checker, Handle, Spec, surface, wire as w};
use crate::error::{Result, suggestion};
use crate::project::manifest::{self, Script};
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

/// The tool that an exposed script becomes.
fn tool_name<F: Family>(script: &str) -> String {
    F::catalog().full_name(&format!("script_{script}"))
}

fn script_name<F: Family>(tool: &str) -> Option<&str> {
    tool.strip_prefix(F::catalog().prefix)?.strip_prefix("script_")
}

fn runner<F: Family>() -> Option<&'static Spec> {
    F::catalog().tool(&F::catalog().full_name(w::RunScriptArgs::TOOL))
}

#[derive(Default)]
pub struct Exposed {
    /// The listings, made when they are first wanted.
    tools: Mutex<Option<Vec<Value>>>,
    runs: AtomicU64,
}

impl<F: Family> App<F> {
    pub(super) fn script_tools(&self) -> Vec<Value> {
        let load = || {
            self.list_script_tools()
                .inspect_err(|error| tracing::warn!(%error, "no script is exposed"))
                .unwrap_or_default()
        };
        self.scripts.tools.lock().get_or_insert_with(load).clone()
    }

    fn list_script_tools(&self) -> Result<Vec<Value>> {
        let Some(runner) = runner::<F>() else { return Ok(Vec::new()) };
        let is_offered = |script: &Script| {
            script.is_tool() && self.gate.policy().offers(F::catalog(), &tool_name::<F>(&script.name), runner)
        };
        let scripts: Vec<_> = self.project.scripts()?.into_iter().filter(is_offered).collect();
        let listing = |script: &Script| {
            let mut tool = surface::listing(runner);
            tool["name"] = tool_name::<F>(&script.name).into();
            tool["description"] = script.description.as_str().into();
            tool["inputSchema"] = self.input_schema(script);
            tool["inputSchema"]["properties"]["session_id"] = json!({"type": "string"});
            tool
        };
        // Each Python script takes an interpreter's start to describe.
        let in_parallel = |group: &[Script]| {
            std::thread::scope(|scope| {
                let threads: Vec<_> = group.iter().map(|script| scope.spawn(|| listing(script))).collect();
                threads.into_iter().filter_map(|thread| thread.join().ok()).collect::<Vec<_>>()
            })
        };
        Ok(scripts.chunks(8).flat_map(in_parallel).collect())
    }

    /// A script that cannot be loaded is still listed, so that calling it says what is wrong.
    fn input_schema(&self, script: &Script) -> Value {
        let describe = || {
            let refuse = |_: &Call, _: &str, _| bail!(ScriptContractError, "a script cannot call tools while it loads");
            let schema = self.project.run_script(
                &Call::new(Duration::from_secs(10)),
                script,
                json!({"describe": true}),
                &refuse,
            );
            schema.inspect_err(|error| tracing::warn!(%error, "cannot describe a script")).ok()
        };
        let schema = script.input_schema.clone().or_else(describe).filter(|schema| schema["type"] == "object");
        schema.map_or(json!({"type": "object"}), |schema| for_clients(&schema, &schema["$defs"], 0))
    }

    pub(super) fn expand_script_tool(&self, tool: &str, arguments: &Value) -> Option<(&'static Spec, Value)> {
        let name = script_name::<F>(tool).filter(|name| {
            self.project.scripts().is_ok_and(|all| all.iter().any(|it| it.name == *name && it.is_tool()))
        })?;
        let mut input = arguments.clone();
        let session_id = input.as_object_mut().and_then(|fields| fields.shift_remove("session_id"));
        Some((runner::<F>()?, json!({"name": name, "input": input, "session_id": session_id})))
    }

    fn show_scripts(&self, scripts: &[Script]) -> Vec<w::Script> {
        let tools = self.script_tools();
        let show = |script: &Script| w::Script {
            name: script.name.clone(),
            description: script.description.clone(),
            category: script.category.clone(),
            requires_ppsspp: script.requires_ppsspp,
            path: if script.command.is_empty() { script.path.clone() } else { script.command.join(" ") },
            input_model: script.input_model.clone(),
            output_model: script.output_model.clone(),
            entry: script.entry().into(),
            exposed: script.exposed,
            status: if script.is_skeleton() { w::ScriptStatus::Skeleton } else { w::ScriptStatus::Migrated },
            exposed_registered: tools.iter().any(|tool| tool["name"] == tool_name::<F>(&script.name)),
        };
        scripts.iter().map(show).collect()
    }
}

/// Pydantic writes references and `X or null` unions, which some clients refuse.
fn for_clients(node: &Value, definitions: &Value, depth: u32) -> Value {
    let inner = |child: &Value| for_clients(child, definitions, depth + 1);
    let Some(fields) = node.as_object().filter(|_| depth < 12) else { return json!({}) };
    let referenced = node["$ref"].as_str().and_then(|name| definitions.get(name.rsplit('/').next()?));
    let first_choice =
        node["anyOf"].as_array().and_then(|choices| choices.iter().find(|choice| choice["type"] != "null"));
    let mut plain = referenced.or(first_choice).map_or(json!({}), inner);
    for (keyword, value) in fields.iter().filter(|(_, value)| !value.is_null()) {
        plain[keyword] = match keyword.as_str() {
            "$ref" | "$defs" | "$schema" | "anyOf" | "format" | "title" => continue,
            "properties" => value
                .as_object()
                .into_iter()
                .flatten()
                .map(|(name, property)| (name.clone(), inner(property)))
                .collect(),
            "items" => inner(value),
            _ => value.clone(),
        };
    }
    plain
}

impl<F: Family> Handle<w::ListScriptsArgs> for App<F> {
    fn handle(&self, _: &Call, args: w::ListScriptsArgs) -> Result<w::ListScriptsOutput> {
        let mut scripts = self.project.scripts()?;
        scripts.retain(|script| args.category.as_deref().is_none_or(|category| script.category == category));
        Ok(w::ListScriptsOutput {
            count: scripts.len() as u32,
            scripts: self.show_scripts(&scripts),
            category: args.category,
        })
    }
}

impl<F: Family> Handle<w::ReloadScriptsArgs> for App<F> {
    fn handle(&self, _: &Call, _: w::ReloadScriptsArgs) -> Result<w::ReloadScriptsOutput> {
        let scripts = self.project.scripts()?;
        let after = self.list_script_tools()?;
        let before = self.scripts.tools.lock().replace(after.clone()).unwrap_or_default();
        if before != after {
            self.tools_changed.send_replace(());
        }
        let only_in = |these: &[Value], those: &[Value]| {
            let names = these
                .iter()
                .filter(|tool| those.iter().all(|other| other["name"] != tool["name"]))
                .filter_map(|tool| tool["name"].as_str());
            names.filter_map(script_name::<F>).map(String::from).collect()
        };
        Ok(w::ReloadScriptsOutput {
            reloaded_count: scripts.len() as u32,
            exposed_count: scripts.iter().filter(|script| script.exposed).count() as u32,
            manifest_path: self.project.config_file(manifest::FILE).display().to_string(),
            scripts: self.show_scripts(&scripts),
            exposed_registered: after.len() as u32,
            exposed_added: only_in(&after, &before),
            exposed_removed: only_in(&before, &after),
            restart_required: false,
        })
    }
}

impl<F: Family> Handle<w::RunScriptArgs> for App<F> {
    fn handle(&self, call: &Call, args: w::RunScriptArgs) -> Result<w::RunScriptOutput> {
        let scripts = self.project.scripts()?;
        let hint = || suggestion(&args.name, scripts.iter().map(|script| script.name.as_str()));
        let script = scripts
            .iter()
            .find(|script| script.name == args.name)
            .ok_or_else(|| error!(ScriptNotFound, "the manifest has no script `{}`{}", args.name, hint()))?;
        let mut input = Value::Object(args.input);
        let session = self.sessions.peek(args.session_id.as_deref().or(input["session_id"].as_str()));
        let session_id =
            if script.requires_ppsspp || args.session_id.as_deref().is_some() { Some(session?) } else { session.ok() }
                .map(|session| session.id.clone());
        let check = |schema: &Option<Value>, side: &str, value: &mut Value| {
            let Some(checker) = schema.clone().map(Checker::new).transpose()? else { return Ok(()) };
            if side == "input" {
                checker.normalise(value)?;
                // What a script's schema allows, such as an empty string, is the script's to judge.
                if checker.validate(value).is_err() {
                    checker.drop_empty_arguments(value);
                }
            }
            checker
                .validate(value)
                .map_err(|error| error!(ScriptContractError, "the {side} of {} is wrong: {}", script.name, error.cause))
        };
        check(&script.input_schema, "input", &mut input)?;
        let request_id = format!("run-{}", self.scripts.runs.fetch_add(1, Ordering::Relaxed) + 1);
        let request = json!({"input": input, "session_id": session_id, "request_id": request_id, "addresses": F::addresses_for_scripts(&self.project)?});
        let caller = |call: &Call, tool: &str, mut arguments: Value| {
            let tool = F::catalog().full_name(tool);
            let has_session_id = |spec: &Spec| spec.strict_input()["properties"].get("session_id").is_some();
            let takes_session =
                F::catalog().short_name(&tool) != "session" && F::catalog().tool(&tool).is_none_or(has_session_id);
            if takes_session && (arguments.is_null() || arguments.is_object()) && arguments["session_id"].is_null() {
                arguments["session_id"] = session_id.clone().into();
            }
            self.call(call, &tool, arguments)
        };
        let mut output = self.project.run_script(call, script, request, &caller)?;
        check(&script.output_schema, "output", &mut output)?;
        let Value::Object(output) = output else {
            bail!(ScriptContractError, "the output of {} is not an object", script.name)
        };
        Ok(w::RunScriptOutput { name: args.name.clone(), output, output_model: script.output_model.clone() })
    }
}
