//! `emuprobe call`: any tool from a shell.

use super::{Options, host, say};
use crate::call::{Call, FOREGROUND};
use crate::contract::{Catalog, json, surface};
use crate::error::{Error, Result};
use crate::tools::Family;
use serde_json::Value;

#[derive(clap::Args)]
pub struct Arguments {
    /// With or without its prefix; none lists them
    tool: Option<String>,
    /// The arguments as JSON, or - to read them from stdin
    json: Option<String>,
    /// Describe the tool
    #[arg(short, long)]
    help: bool,
}

pub fn run<F: Family>(options: &Options, arguments: &Arguments) -> Result<()> {
    let Some(tool) = arguments.tool.as_ref().map(|name| F::catalog().full_name(name)) else {
        say(format!("Usage: emuprobe call TOOL [JSON] [--help]\n\n{}", surface::instructions(F::catalog())));
        options
            .app::<F>()?
            .tools()
            .iter()
            .for_each(|tool| say(format!("{}: {}", text(&tool["name"]), text(&tool["description"]))));
        return Ok(());
    };
    if arguments.help {
        let listing = options.app::<F>()?.tools().into_iter().find(|listing| listing["name"] == tool);
        return listing
            .map(|listing| say(help(F::catalog(), &listing)))
            .ok_or_else(|| error!(ArgsInvalid, "there is no tool {tool}").then("List them with `emuprobe call`."));
    }
    let json = match arguments.json.as_deref() {
        Some("-") => std::io::read_to_string(std::io::stdin()).map_err(Error::file("stdin".as_ref()))?,
        json => json.unwrap_or("{}").into(),
    };
    json::check_size(json.as_bytes())?;
    let given: Value = serde_json::from_str(json.trim_start_matches('\u{FEFF}'))
        .map_err(|error| error!(ArgsInvalid, "the arguments are not JSON: {error}"))?;
    let begins_session = F::catalog().short_name(&tool) == "session"
        && ["start", "attach", "open"].iter().any(|action| given["action"] == *action);
    let result = match host::reach::<F>(options, begins_session)? {
        Some(host) => host.call(&tool, &given)?,
        None => options.app::<F>()?.call(&Call::new(FOREGROUND), &tool, given)?,
    };
    say(result);
    Ok(())
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn help(catalog: &Catalog, listing: &Value) -> String {
    let example = catalog.tool(text(&listing["name"])).map_or("{}", |spec| spec.example);
    format!(
        "{}\n\nemuprobe call {} '{example}'\n\n{}",
        text(&listing["description"]),
        text(&listing["name"]),
        fields(&listing["inputSchema"], "  ")
    )
}

fn fields(schema: &Value, indent: &str) -> String {
    let line = |(name, property): (&String, &Value)| {
        let is_required = schema["required"].as_array().is_some_and(|required| required.iter().any(|it| it == name));
        let choices = property
            .get("enum")
            .or(property["items"].get("enum"))
            .map(|choices| format!(" {choices}"))
            .unwrap_or_default();
        let head = format!(
            "{indent}{name}{}: {}{choices}  {}",
            if is_required { " (required)" } else { "" },
            text(&property["type"]),
            text(&property["description"])
        );
        format!("{}\n{}", head.trim_end(), fields(&property["items"], &format!("{indent}  ")))
    };
    schema["properties"].as_object().into_iter().flatten().map(line).collect()
}
