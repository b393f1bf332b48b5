use crate::in_repository;
use crate::support::*;
use std::path::{Path, PathBuf};

fn sources(folder: &Path) -> Vec<(PathBuf, String)> {
    let read = |path: PathBuf| match path.extension() {
        _ if path.is_dir() => sources(&path),
        Some(extension) if extension == "rs" => vec![(path.clone(), std::fs::read_to_string(path).unwrap())],
        _ => Vec::new(),
    };
    folder.read_dir().unwrap().flat_map(|entry| read(entry.unwrap().path())).collect()
}

/// The folders of src/ whose code has this word.
fn layers_naming(name: &str) -> Vec<String> {
    let root = in_repository("src");
    let files = sources(&root)
        .into_iter()
        .filter(|(_, code)| code.split(|c: char| c != '_' && !c.is_alphanumeric()).any(|word| word == name));
    let mut layers: Vec<_> =
        files.map(|(path, _)| path.strip_prefix(&root).unwrap().iter().next().unwrap().display().to_string()).collect();
    layers.sort();
    layers.dedup();
    layers
}

/// The tests that call tools, split at each function so that a tool and its action are found together.
fn test_functions() -> Vec<String> {
    let files = sources(&in_repository("tests"))
        .into_iter()
        .filter(|(path, _)| !path.ends_with("codegen.rs") && !path.ends_with("house_rules.rs"));
    files.flat_map(|(_, code)| code.split("\nfn ").map(String::from).collect::<Vec<_>>()).collect()
}

#[test]
fn one_layer_knows_the_protocol() {
    assert_eq!(layers_naming("rmcp"), ["mcp"]);
}

#[test]
fn the_lower_layers_never_see_wire_types() {
    let layers = layers_naming("wire");
    assert!(layers.contains(&"tools".into()));
    assert!(
        layers.iter().all(|layer| !["debugger", "platform", "ppsspp", "psp", "sim", "text"].contains(&layer.as_str())),
        "{layers:?}"
    );
}

#[test]
fn imports_run_downward_in_the_order_of_the_code_map() {
    let page = std::fs::read_to_string(in_repository("docs/architecture.md")).unwrap();
    let map = page.split("## Code map").nth(1).unwrap().split("\n## ").next().unwrap();
    let layers: Vec<_> = map.lines().filter_map(|row| row.strip_prefix("| `")?.split('`').next()).collect();
    assert!(layers.len() > 10, "{layers:?}");
    let mut upward = Vec::new();
    for (depth, layer) in layers.iter().enumerate() {
        for (path, code) in sources(&in_repository("src").join(layer)) {
            let used = layers[..depth].iter().filter(|higher| code.contains(&format!("crate::{higher}::")));
            upward.extend(used.map(|higher| format!("{} uses {higher}", path.display())));
        }
    }
    assert_eq!(upward, [""; 0]);
}

#[test]
fn every_tool_and_action_appears_in_a_test() {
    let (functions, mut untested) = (test_functions(), Vec::new());
    for tool in items(&SURFACE["tools"]) {
        let name = text(&tool["name"]).trim_start_matches("ppsspp_");
        let has_name = |code: &&String| code.contains(&format!("\"{name}\"")) || code.contains(&format!(".{name}("));
        let callers: Vec<_> = functions.iter().filter(has_name).collect();
        untested.extend(callers.is_empty().then(|| name.to_owned()));
        let actions = items(&tool["inputSchema"]["properties"]["action"]["enum"]).iter();
        let missing = actions.filter(|action| !callers.iter().any(|code| code.contains(&action.to_string())));
        untested.extend(missing.map(|action| format!("{name} {}", text(action))));
    }
    assert_eq!(untested, [""; 0]);
}

#[test]
fn every_error_code_appears_in_a_test() {
    let codes: Value = serde_yaml::from_str(include_str!("../../schema/common/errors.yaml")).unwrap();
    let unit_tests = sources(&in_repository("src"))
        .into_iter()
        .filter_map(|(_, code)| Some(code.split_once("#[cfg(test)]")?.1.to_owned()));
    let tests: String = test_functions().into_iter().chain(unit_tests).collect();
    let untested: Vec<_> = codes.as_object().unwrap().keys().filter(|code| !tests.contains(*code)).collect();
    assert_eq!(untested, [""; 0]);
}
