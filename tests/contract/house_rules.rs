use crate::in_repository;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

fn sources(folder: &Path) -> Vec<(PathBuf, String)> {
    let read = |path: PathBuf| match path.extension() {
        _ if path.is_dir() => sources(&path),
        Some(extension) if extension == "rs" => vec![(path.clone(), std::fs::read_to_string(path).unwrap())],
        _ => Vec::new(),
    };
    folder.read_dir().unwrap().flat_map(|entry| read(entry.unwrap().path())).collect()
}

/// A file's code, without its comments and its unit tests.
fn product_code(path: &Path, source: &str) -> String {
    let before_tests =
        if path.ends_with("tests.rs") { "" } else { source.split("#[cfg(test)]\nmod tests {").next().unwrap() };
    before_tests.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

/// The files below a folder of src/ whose code has a word that `is_wanted`.
fn files_naming(folder: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let root = in_repository("src");
    let has_word = |code: String| code.split(|c: char| c != '_' && !c.is_alphanumeric()).any(&is_wanted);
    let files = sources(&root.join(folder)).into_iter().filter(|(path, source)| has_word(product_code(path, source)));
    files.map(|(path, _)| path.strip_prefix(&root).unwrap().display().to_string().replace('\\', "/")).collect()
}

/// The folders that a section of docs/architecture.md lists, highest first.
fn code_map(heading: &str) -> Vec<String> {
    let page = std::fs::read_to_string(in_repository("docs/architecture.md")).unwrap();
    let section = page.split(heading).nth(1).unwrap().split("\n#").next().unwrap();
    section.lines().filter_map(|row| row.strip_prefix("| `")?.split('`').next()).map(String::from).collect()
}

fn folders_in(folder: &str) -> BTreeSet<String> {
    let entries = in_repository(folder).read_dir().unwrap().map(|entry| entry.unwrap());
    entries.filter(|entry| entry.path().is_dir()).map(|entry| entry.file_name().into_string().unwrap()).collect()
}

#[test]
fn imports_run_downward_in_the_order_of_the_code_maps() {
    for (heading, folder, module) in [
        ("## Code map", "src", "crate"),
        ("### Inside `ppsspp`", "src/ppsspp", "ppsspp"),
        ("### Inside `dosbox`", "src/dosbox", "dosbox"),
    ] {
        let layers = code_map(heading);
        assert_eq!(BTreeSet::from_iter(layers.clone()), folders_in(folder));
        let mut upward = Vec::new();
        for (depth, layer) in layers.iter().enumerate() {
            for (path, code) in sources(&in_repository(folder).join(layer)) {
                let is_used = |higher: &&String| {
                    let from_parent =
                        path.ends_with(format!("{layer}/mod.rs")) && code.contains(&format!("super::{higher}::"));
                    from_parent || code.contains(&format!("{module}::{higher}::"))
                };
                upward.extend(
                    layers[..depth].iter().filter(is_used).map(|higher| format!("{} uses {higher}", path.display())),
                );
            }
        }
        assert_eq!(upward, [""; 0]);
    }
}

#[test]
fn one_layer_knows_the_protocol() {
    assert_eq!(files_naming("", |word| word == "rmcp"), files_naming("mcp", |word| word == "rmcp"));
    assert!(!files_naming("mcp", |word| word == "rmcp").is_empty());
}

#[test]
fn nothing_below_the_contract_sees_a_wire_type() {
    assert!(!files_naming("tools", |word| word == "wire").is_empty());
    for layer in code_map("## Code map").iter().skip_while(|layer| *layer != "contract").skip(1) {
        assert_eq!(files_naming(layer, |word| ["wire", "contract"].contains(&word)), [""; 0]);
    }
}

#[test]
fn the_shared_layers_know_no_emulator() {
    let names_one = |word: &str| {
        ["psp", "Psp", "ppsspp", "Ppsspp", "dos", "dosbox", "Dosbox"].contains(&word)
            || ["ppsspp_", "dosbox_"].iter().any(|it| word.starts_with(it))
    };
    assert!(!files_naming("tools/ppsspp", names_one).is_empty());
    for layer in [
        "cli",
        "codegen",
        "mcp",
        "tools/common",
        "tools/translation",
        "contract",
        "session",
        "search",
        "media",
        "picture",
        "text",
        "memory",
    ] {
        // "dos-437" is a name of an encoding.
        assert_eq!(files_naming(layer, |word| names_one(word) && (layer, word) != ("text", "dos")), [""; 0]);
    }
}
