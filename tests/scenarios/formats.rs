//! The schemas that `init` gives to editors describe the files that are really read and written.

use super::stored::{JOURNAL, released, world_with};
use super::translating::LONG;
use crate::support::*;

fn fits(world: &World, format: &str, file: &Value) -> Result<(), String> {
    let schema = std::fs::read(world.path(&format!(".ppsspp-dfx/schemas/{format}.schema.json"))).unwrap();
    let validator = jsonschema::validator_for(&serde_json::from_slice(&schema).unwrap()).unwrap();
    validator.validate(file).map_err(|error| format!("{format}: {error} at {}", error.instance_path()))
}

#[track_caller]
pub fn assert_all_fit(world: &World, format: &str, text: &[u8]) {
    let values: Vec<Value> = serde_json::Deserializer::from_slice(text).into_iter().map(Result::unwrap).collect();
    assert!(!values.is_empty() && fits(world, format, &json!({"version": 0})).is_err());
    values.iter().for_each(|value| fits(world, format, value).unwrap());
}

#[test]
fn the_files_that_are_written_today_and_those_of_the_release_fit() {
    let world = world_with(&[JOURNAL]);
    world.output(&["init"]);
    for (format, name) in [
        ("dump", "lines.json"),
        ("checkpoint", ".ppsspp-dfx/checkpoints/on-ppsspp.json"),
        ("replay", "two-pages.ppr"),
        ("evidence", "evidence.jsonl"),
        ("sessions", "sessions.json"),
    ] {
        assert_all_fit(&world, format, &released(name));
    }

    let game = world.serve(&["--evidence", "evidence.jsonl"]);
    game.call("session", json!({"action": "start", "iso_path": "demo", "paused": true}));
    game.call("replay", json!({"action": "begin"}));
    game.wait(20);
    game.press("cross");
    let dump = game.call("dump_text", json!({"address": "0x088052F8", "pointers": 5, "format": "json"}));
    game.call("write_text", json!({"address": "0x0880530C", "text": LONG, "free_space": "0x088054F0"}));
    let replay = game.call("replay", json!({"action": "save", "file_path": "run.ppr"}));
    let checkpoint = game.call("checkpoint", json!({"action": "save", "name": "now"}));
    for (format, path) in [
        ("dump", text(&dump["file_path"]).into()),
        ("replay", text(&replay["data"]["file_path"]).into()),
        ("checkpoint", text(&checkpoint["file_path"]).into()),
        ("journal", world.path(JOURNAL)),
        ("evidence", world.path("evidence.jsonl")),
        ("sessions", world.home().join(".ppsspp-dfx/sessions.json")),
    ] {
        assert_all_fit(&world, format, &std::fs::read(path).unwrap());
    }
}

#[test]
fn a_configuration_file_fits_its_schema_when_the_server_takes_it() {
    let world = World::new().bare();
    world.output(&["init"]);
    let server = world.serve(&[]);
    let template =
        |format: &str| std::fs::read_to_string(world.path(&format!(".ppsspp-dfx/config/{format}.yaml"))).unwrap();
    let [project, addresses, manifest] = ["project", "addresses", "scripts.manifest"].map(template);
    mentions(&addresses, "$schema=../schemas/addresses.schema.json");
    let example_manifest = include_str!("../../examples/scripts/scripts.manifest.yaml");
    for (format, source, is_right) in [
        ("project", "ppsspp_exe: [7]", false),
        ("project", &project, true),
        ("addresses", "known_functions: {main: 0x1G}", false),
        ("addresses", "state_probes: {coins: {size: 4}}", false),
        ("addresses", "mode_addr: '08804000'\nstate_probes: {coins: {address: 0x088056F0}}", true),
        ("addresses", &addresses, true),
        ("scripts.manifest", "scripts: [{name: a, description: b, category: misc}]", false),
        ("scripts.manifest", &example_manifest.replace("exposed:", "exposd:"), false),
        ("scripts.manifest", &example_manifest.replace("exposed: true", "exposed: false"), true),
        ("scripts.manifest", &manifest, true),
    ] {
        world.configure(&format!("{format}.yaml"), source);
        let is_taken = server.call("health", json!({}))["status"] == "ok"
            && server.begin("list_scripts", json!({})).outcome().is_ok();
        let verdict = fits(&world, format, &serde_yaml::from_str(source).unwrap());
        assert_eq!((is_taken, verdict.is_ok()), (is_right, is_right), "{source}: {verdict:?}");
    }
}
