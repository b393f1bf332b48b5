//! `emuprobe install`: adds this server to the configuration of each MCP client that is installed.

use super::{Options, say};
use crate::error::{Error, Result};
use crate::mcp::client::{Client, own_command};
use crate::project::files;
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

const NAME: &str = "emuprobe";
/// Codex passes a server almost none of its environment, and a window needs these.
const DISPLAY_VARIABLES: [&str; 4] = ["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR"];

#[derive(clap::Args)]
pub struct Arguments {
    /// Do not ask
    #[arg(short, long)]
    yes: bool,
    /// Show the changes and make none
    #[arg(long)]
    dry_run: bool,
}

struct Target {
    client: &'static str,
    /// Exists if the client is installed.
    sign: PathBuf,
    file: PathBuf,
    section: &'static str,
}

fn targets(root: &Path) -> Vec<Target> {
    let home = std::env::home_dir().unwrap_or_default();
    let settings = crate::platform::settings_folder().unwrap_or_default();
    let all = [
        ("Claude Code", home.join(".claude"), root.join(".mcp.json"), "mcpServers"),
        ("Codex", home.join(".codex"), root.join(".codex/config.toml"), "mcp_servers"),
        ("Cursor", home.join(".cursor"), root.join(".cursor/mcp.json"), "mcpServers"),
        ("VS Code", settings.join("Code"), root.join(".vscode/mcp.json"), "servers"),
        ("Gemini CLI", home.join(".gemini"), root.join(".gemini/settings.json"), "mcpServers"),
    ];
    let desktop =
        |folder: PathBuf| ("Claude Desktop", folder.clone(), folder.join("claude_desktop_config.json"), "mcpServers");
    all.into_iter()
        .chain(crate::platform::claude_desktop_folders().into_iter().map(desktop))
        .map(|(client, sign, file, section)| Target { client, sign, file, section })
        .filter(|target| target.sign.is_dir())
        .collect()
}

pub fn run(options: &Options, arguments: &Arguments) -> Result<bool> {
    let root = options.project()?.root;
    let mut command = own_command()?;
    let program = command.get_program().to_string_lossy().into_owned();
    let flags = options.all_flags()?;
    let name = format!("{NAME}{}", options.suffix());
    let targets = targets(&root);
    if targets.is_empty() {
        say(format!("No MCP client was found. Give yours this stdio server: {program} {}", flags.join(" ")));
        return Ok(false);
    }
    let tools = Client::start(command.args(&flags))?.tools()?.len();
    say(format!("The entry starts, and lists {tools} tools."));
    let outcomes = targets.iter().map(|target| {
        register(target, &name, &program, &flags, arguments)
            .inspect_err(|error| eprintln!("{}: {error}", target.client))
    });
    Ok(outcomes.filter(Result::is_err).count() == 0)
}

fn register(target: &Target, name: &str, program: &str, flags: &[String], arguments: &Arguments) -> Result<()> {
    // A file that is a link, as into a dotfiles folder, stays one.
    let path = files::resolve(&target.file).unwrap_or(target.file.clone());
    let bytes = files::read(&path)?;
    let old = files::read_text(&path)?.unwrap_or_default();
    let edit = if path.extension().is_some_and(|it| it == "toml") { edit_toml } else { edit_json };
    let new = edit(&old, [target.section, name], program, flags)
        .map_err(|why| error!(ConfigInvalid, "{} was left alone: {why}", path.display()))?;
    if new == old {
        say(format!("{}: {} is up to date.", target.client, path.display()));
        return Ok(());
    }
    say(format!("{}: {}", target.client, path.display()));
    for (sign, these, those) in [('-', &old, &new), ('+', &new, &old)] {
        these
            .lines()
            .filter(|line| !those.lines().any(|other| other == *line))
            .for_each(|line| say(format!("{sign} {line}")));
    }
    if arguments.dry_run || !arguments.yes && !is_confirmed()? {
        return Ok(());
    }
    if let Some(bytes) = &bytes {
        let backup = files::write_new(Path::new(&format!("{}.bak", path.display())), bytes)?;
        // It may hold other servers' keys.
        std::fs::metadata(&path)
            .and_then(|old| std::fs::set_permissions(&backup, old.permissions()))
            .map_err(Error::file(&backup))?;
    }
    let uses_crlf = bytes.is_some_and(|bytes| bytes.contains(&b'\r'));
    files::replace(&path, if uses_crlf { new.replace('\n', "\r\n") } else { new }.as_bytes())
}

fn is_confirmed() -> Result<bool> {
    say("Make this change? [y/N]");
    let mut answer = String::new();
    if std::io::stdin().read_line(&mut answer).unwrap_or(0) == 0 && !std::io::stdin().is_terminal() {
        return Err(error!(ArgsInvalid, "there is nobody to ask").then("Pass --yes or --dry-run."));
    }
    Ok(answer.trim().to_lowercase().starts_with('y'))
}

/// Sets only our own fields, so that comments and an `env` added by hand stay.
fn edit_json(old: &str, [section, name]: [&str; 2], program: &str, flags: &[String]) -> Result<String, String> {
    let root = CstRootNode::parse(old, &Default::default()).map_err(|error| error.to_string())?;
    let entry =
        root.object_value_or_create().and_then(|top| top.object_value_or_create(section)?.object_value_or_create(name));
    let entry = entry.ok_or(format!("`{section}` is not an object"))?;
    let list = CstInputValue::Array(flags.iter().map(|flag| flag.as_str().into()).collect());
    let fields = [
        ("type", "stdio".into(), serde_json::json!("stdio")),
        ("command", program.into(), program.into()),
        ("args", list, flags.into()),
    ];
    for (key, value, plain) in fields.into_iter().skip(usize::from(section != "servers")) {
        match entry.get(key) {
            Some(field) if field.value().and_then(|now| now.to_serde_value()) == Some(plain) => {}
            Some(field) => field.set_value(value),
            None => drop(entry.append(key, value)),
        }
    }
    Ok(root.to_string())
}

fn edit_toml(old: &str, [section, name]: [&str; 2], program: &str, flags: &[String]) -> Result<String, String> {
    let mut document: toml_edit::DocumentMut = old.parse().map_err(|error: toml_edit::TomlError| error.to_string())?;
    let mut servers = toml_edit::Table::new();
    servers.set_implicit(true);
    let servers = document.entry(section).or_insert(servers.into()).as_table_like_mut();
    let entry = servers
        .and_then(|servers| servers.entry(name).or_insert(toml_edit::table()).as_table_like_mut())
        .ok_or(format!("`{section}` is not a table"))?;
    if entry.get("command").and_then(|now| now.as_str()) != Some(program) {
        entry.insert("command", toml_edit::value(program));
    }
    if !entry
        .get("args")
        .and_then(|now| now.as_array())
        .is_some_and(|now| now.iter().map(|flag| flag.as_str()).eq(flags.iter().map(|flag| Some(flag.as_str()))))
    {
        entry.insert("args", toml_edit::value(toml_edit::Array::from_iter(flags)));
    }
    entry.entry("env_vars").or_insert(toml_edit::value(toml_edit::Array::from_iter(DISPLAY_VARIABLES)));
    Ok(document.to_string())
}
