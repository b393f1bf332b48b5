use crate::in_repository;
use crate::support::*;
use std::path::Path;

const REFRESH: &str = "If that is intended, run: EMUPROBE_UPDATE=1 cargo test --test contract";

/// Whether the file holds this text, after writing it there if a refresh was asked for.
fn is_current(name: &str, expected: &str) -> bool {
    if std::env::var("EMUPROBE_UPDATE").is_ok_and(|value| value == "1") {
        std::fs::write(in_repository(name), expected).unwrap();
    }
    std::fs::read_to_string(in_repository(name)).is_ok_and(|found| found == expected)
}

/// Whether today's surface is compatible with an older one, and the changes.
fn changes_since(old: &Path, now: &Value) -> (bool, String) {
    let world = World::new();
    world.write("now.json", now.to_string());
    let output = world.run(&["surface", "diff", old.to_str().unwrap(), "now.json"]);
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn the_running_server_publishes_what_the_dump_says() {
    for flags in [&[][..], &["--read-only"], &["--toolsets", "core"]] {
        let server = World::new().serve(flags);
        let dump: Value = serde_json::from_str(&server.world.output(&[&["surface", "dump"], flags].concat())).unwrap();
        assert_eq!(items(&dump["tools"]).len() == items(&SURFACE["tools"]).len(), flags.is_empty());
        for part in ["capabilities", "instructions"] {
            assert_eq!(server.hello[part], dump[part]);
        }
        for part in ["tools", "resources", "prompts"] {
            let live = server.request(&format!("{part}/list"), json!({}))["result"][part].take();
            assert_eq!(column(&live, "name"), column(&dump[part], "name"));
            items(&live).iter().zip(items(&dump[part])).for_each(|(live, dumped)| assert_eq!(live, dumped));
        }
    }
}

#[test]
fn the_baselines_are_current() {
    for (name, surface) in
        [("tests/contract/baseline.json", &*SURFACE), ("tests/contract/baseline-dosbox.json", &DOS_SURFACE)]
    {
        let is_same = is_current(name, &format!("{surface:#}\n"));
        assert!(
            is_same,
            "The surface differs from {name}:\n{}{REFRESH}",
            changes_since(&in_repository(name), surface).1
        );
    }
}

#[test]
fn the_dos_server_publishes_what_its_dump_says() {
    let server = World::new().serve(&["--target", "dosbox"]);
    assert_eq!(server.request("tools/list", json!({}))["result"]["tools"], DOS_SURFACE["tools"]);
    assert_eq!(server.hello["instructions"], DOS_SURFACE["instructions"]);
}

/// Nothing refreshes these files, so a new baseline cannot hide a break.
#[test]
fn no_released_surface_is_broken() {
    let releases: Vec<_> =
        in_repository("tests/contract/released").read_dir().unwrap().map(|file| file.unwrap().path()).collect();
    assert!(releases.iter().any(|path| path.ends_with("0.1.0.json")));
    for release in releases {
        let (is_compatible, changes) = changes_since(&release, &SURFACE);
        assert!(is_compatible, "since {}:\n{changes}", release.display());
    }
}

#[test]
fn the_reference_pages_are_current() {
    let generated = |page: &str| std::fs::read_to_string(Path::new(env!("OUT_DIR")).join(page)).unwrap();
    let pages = [("", "ppsspp"), ("dos-", "dosbox")].into_iter().flat_map(|(prefix, family)| {
        ["tools", "errors", "events"].map(|page| (format!("{prefix}{page}.md"), format!("{family}_{page}.md")))
    });
    let stale: Vec<_> =
        pages.filter(|(page, source)| !is_current(&format!("docs/{page}"), &generated(source))).collect();
    assert!(stale.is_empty(), "{stale:?} in docs/ differ from schema/. {REFRESH}");
}

/// The schema and every schema inside it.
fn nodes(schema: &Value) -> Vec<&Value> {
    let properties = schema["properties"].as_object().into_iter().flat_map(|all| all.values());
    let inner = properties.chain(items(&schema["anyOf"])).chain([&schema["items"], &schema["additionalProperties"]]);
    inner.filter(|node| node.is_object()).flat_map(nodes).chain([schema]).collect()
}

#[test]
fn schemas_avoid_what_clients_reject() {
    for tool in [&SURFACE, &DOS_SURFACE].into_iter().flat_map(|surface| items(&surface["tools"])) {
        let (name, input, output) = (text(&tool["name"]), &tool["inputSchema"], &tool["outputSchema"]);
        assert!(input["type"] == "object" && output["type"] == "object", "{name}");
        assert!(nodes(input).iter().all(|node| node["type"].is_string() && node["anyOf"].is_null()), "{name}");
        for node in [nodes(input), nodes(output)].concat() {
            for keyword in ["$ref", "$defs", "$schema", "format", "oneOf", "allOf", "prefixItems"] {
                assert!(node[keyword].is_null(), "{name} has {keyword}");
            }
            assert!(node["type"] != "array" || node["items"].is_object(), "{name}: {node}");
            assert!(items(&node["enum"]).iter().all(Value::is_string), "{name}: {node}");
        }
    }
}

#[test]
fn nothing_is_long_enough_for_a_client_to_cut() {
    assert!(text(&SURFACE["instructions"]).len() < 2048);
    for tool in [&SURFACE, &DOS_SURFACE].into_iter().flat_map(|surface| items(&surface["tools"])) {
        let name = text(&tool["name"]);
        assert!(format!("mcp__emuprobe__{name}").len() < 60, "{name}");
        assert!(text(&tool["description"]).len() < 2048 && tool["inputSchema"].to_string().len() < 4000, "{name}");
    }
}

#[test]
fn hints_say_which_tools_can_do_harm() {
    for (name, is_read_only, is_destructive, is_open) in [
        ("ppsspp_read_memory", true, false, false),
        ("ppsspp_wait_frames", false, false, false),
        ("ppsspp_write_memory", false, true, false),
        ("ppsspp_run_script", false, true, true),
    ] {
        let tool = items(&SURFACE["tools"]).iter().find(|tool| tool["name"] == name).unwrap();
        has(
            &tool["annotations"],
            json!({"readOnlyHint": is_read_only, "destructiveHint": is_destructive, "openWorldHint": is_open}),
        );
    }
}
