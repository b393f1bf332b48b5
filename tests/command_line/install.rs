use crate::support::*;
use crate::{failure, read, typing};
use std::path::{Path, PathBuf};

const JSON: &str = "{\n  // mine\n  \"theme\": \"dark\",\n  \"SECTION\": {\n    \"other\": {\"command\": \"other\"} /* too */\n  }\n}\n";
const TOML: &str = "# mine\ntheme = \"dark\"\n\n[mcp_servers.other]\ncommand = \"other\" # too\n";

/// Makes all six clients look installed, and gives each one's file and the section that lists its servers.
fn clients(world: &World) -> [(PathBuf, &'static str); 6] {
    for sign in [".claude", ".config/Claude", ".codex", ".cursor", ".config/Code", ".gemini"] {
        std::fs::create_dir_all(world.home().join(sign)).unwrap();
    }
    [
        (world.path(".mcp.json"), "mcpServers"),
        (world.home().join(".config/Claude/claude_desktop_config.json"), "mcpServers"),
        (world.path(".codex/config.toml"), "mcp_servers"),
        (world.path(".cursor/mcp.json"), "mcpServers"),
        (world.path(".vscode/mcp.json"), "servers"),
        (world.path(".gemini/settings.json"), "mcpServers"),
    ]
}

fn with_cursor() -> (World, PathBuf) {
    let world = World::new();
    std::fs::create_dir(world.home().join(".cursor")).unwrap();
    (world.clone(), world.path(".cursor/mcp.json"))
}

fn entry(file: &Path, section: &str) -> Value {
    if section != "mcp_servers" {
        let root = jsonc_parser::cst::CstRootNode::parse(&read(file), &Default::default()).unwrap();
        return root.value().unwrap().to_serde_value().unwrap()[section]["emuprobe"].take();
    }
    let document: toml_edit::DocumentMut = read(file).parse().unwrap();
    let entry = &document[section]["emuprobe"];
    let arguments: Vec<_> = entry["args"].as_array().unwrap().iter().map(|flag| flag.as_str()).collect();
    json!({"command": entry["command"].as_str(), "args": arguments})
}

fn backup(file: &Path) -> String {
    format!("{}.bak", file.display())
}

#[test]
fn each_client_gets_an_entry_with_the_project_and_flags() {
    let world = World::new();
    let clients = clients(&world);
    mentions(world.output(&["--read-only", "install", "--yes"]), "The entry starts");
    let resolved = |path: &Value| std::fs::canonicalize(text(path)).unwrap();
    for (file, section) in &clients {
        let entry = entry(file, section);
        assert_eq!(resolved(&entry["command"]), resolved(&json!(PROGRAM)));
        assert_eq!(resolved(&entry["args"][1]), resolved(&json!(world.path(""))));
        assert_eq!(entry["args"], json!(["--project", entry["args"][1], "--read-only"]));
        assert_eq!(entry["type"] == "stdio", *section == "servers");
        assert!(!std::fs::exists(backup(file)).unwrap());
    }
    mentions(read(&clients[2].0), "WAYLAND_DISPLAY");
}

#[test]
fn what_was_there_is_kept_and_a_second_run_changes_nothing() {
    let world = World::new();
    let clients = clients(&world);
    let original =
        |section: &str| if section == "mcp_servers" { TOML.into() } else { JSON.replace("SECTION", section) };
    clients.iter().for_each(|(file, section)| world.write(file, original(section)));
    world.output(&["install", "--yes"]);
    for (file, section) in &clients {
        assert_eq!(entry(file, section)["args"][0], "--project");
        assert_eq!(read(backup(file)), original(section));
        original(section).split_whitespace().for_each(|word| mentions(read(file), word));
    }
    let state = || {
        clients
            .clone()
            .map(|(file, _)| (read(&file), read(backup(&file)), file.with_file_name("").read_dir().unwrap().count()))
    };
    let first = state();
    assert_eq!(world.output(&["install", "--yes"]).matches("is up to date").count(), 6);
    assert_eq!(state(), first);
}

#[test]
fn an_old_entry_is_updated_and_keeps_its_environment_and_line_ends() {
    let (world, file) = with_cursor();
    world.write(
        &file,
        "{\r\n  \"mcpServers\": {\"emuprobe\": {\"command\": \"old\", \"env\": {\"A\": \"b\"}}}\r\n}\r\n",
    );
    world.output(&["install", "--yes"]);
    let entry = entry(&file, "mcpServers");
    assert!(entry["command"] != "old" && entry["env"] == json!({"A": "b"}), "{entry}");
    assert!(read(&file).ends_with("\r\n") && !read(&file).replace("\r\n", "").contains(['\r', '\n']));
    assert!(!world.path(".mcp.json").exists(), "only installed clients get an entry");
}

#[test]
fn nothing_is_written_without_a_yes() {
    let (world, file) = with_cursor();
    let shown = world.output(&["install", "--dry-run", "--yes"]);
    assert!(shown.lines().any(|line| line.starts_with('+') && line.contains("\"emuprobe\"")), "{shown}");
    mentions(failure(&world, &["install"]), "nobody to ask");
    assert!(typing(&world, &["install"], "\n").status.success());
    assert!(!world.path(".cursor").exists());
    assert!(typing(&world, &["install"], "y\n").status.success());
    mentions(read(file), "emuprobe");
}

#[test]
fn a_broken_file_is_left_alone_and_the_other_clients_are_served() {
    let world = World::new();
    let clients = clients(&world);
    let broken = ["{\"mcpServers\": {", "{\"mcpServers\": []}", "[mcp_servers", "[]"];
    clients.iter().zip(broken).for_each(|((file, _), contents)| world.write(file, contents));
    assert_eq!(failure(&world, &["install", "--yes"]).matches("was left alone").count(), broken.len());
    clients.iter().zip(broken).for_each(|((file, _), contents)| assert_eq!(read(file), contents));
    mentions(read(&clients[5].0), "emuprobe");
}

#[test]
fn with_no_client_the_command_to_register_is_shown() {
    let said = failure(&World::new(), &["install", "--yes"]);
    mentions(&said, "No MCP client was found");
    mentions(&said, "--project");
}
