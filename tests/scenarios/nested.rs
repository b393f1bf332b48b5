//! Paths that reach inside archives and compressed files.

use super::translating::{LONG, opened};
use crate::support::disc::*;
use crate::support::*;

const CPK: &[u8] = include_bytes!("../data/by-name.cpk");
const DAY_ONE: &str = "PSP_GAME/USRDIR/DATA.AFS/1/script/day1.bin";

fn holding(bytes: Vec<u8>) -> Server {
    let world = World::new();
    write_disc(&world, &[SparseFile::holding("DATA.AFS", bytes)]);
    opened(&world, "game.iso")
}

fn nest() -> Server {
    holding(afs(&[&gzip(&table_of(&["First line", "Second line", "Third line"], 0)), CPK, &[9; 50_000]]))
}

fn built_copy(disc: &Server) -> (Value, Server) {
    let built = disc.call("patches", json!({"action": "build"}));
    has(&built, json!({"skipped": []}));
    let copy = opened(&disc.world, text(&built["file_path"]));
    (built, copy)
}

#[test]
fn members_are_listed_searched_read_and_extracted() {
    let disc = nest();
    let listed = disc.call("disc", json!({"action": "list", "path": "DATA.AFS"}))["files"].take();
    assert_eq!(column(&listed, "format"), json!(["gzip", "cpk", null]));
    let inner = disc.call("disc", json!({"action": "list", "path": "data.afs\\1\\script"}))["files"].take();
    has(&inner[0], json!({"path": DAY_ONE, "format": "crilayla", "size": 750}));
    has(&disc.call("disc", json!({"action": "list", "path": "day", "inside": true})), json!({"count": 2}));

    let hit = disc.call("find_text", json!({"text": "Member 0, line 39"}))["hits"][0].take();
    has(&hit, json!({"file": DAY_ONE, "offset": "0x000002DB"}));
    has(&disc.call("find_text", json!({"text": "Member 0, line 39", "inside": false})), json!({"count": 0}));
    let read = json!({"action": "read_string", "file": hit["file"], "address": hit["offset"]});
    has(&disc.call("read_memory", read), json!({"value": "Member 0, line 39."}));
    let found = disc.call("disc", json!({"action": "search", "pattern": "5365636F6E64"}));
    assert_eq!(found["hits"], json!([{"file": "PSP_GAME/USRDIR/DATA.AFS/0", "offset": "0x00000017"}]));
    assert!(extracted(&disc, DAY_ONE).starts_with(b"Member 0, line 0.") && extracted(&disc, "DATA.AFS/1") == CPK);
    assert!(extracted(&disc, &format!("{DAY_ONE}/.packed")).starts_with(b"CRILAYLA"));
    has(&disc.call("disc", json!({"action": "extract", "path": "DATA.AFS", "inside": true})), json!({"count": 5}));
    mentions(
        disc.refuses("disc", json!({"action": "extract", "path": "DATA.AFS/1/script/dya1.bin"}), "ARGS_INVALID"),
        "day1.bin",
    );
}

#[test]
fn bytes_text_and_whole_members_are_changed_and_the_patch_carries_nothing_that_only_moved() {
    let disc = nest();
    disc.call("write_memory", json!({"file": DAY_ONE, "address": "0", "format": "hex", "data": "4E756D"}));
    has(
        &disc.call("read_memory", json!({"action": "read_string", "file": DAY_ONE, "address": "0"})),
        json!({"value": "Number 0, line 0."}),
    );
    disc.refuses("write_memory", json!({"file": DAY_ONE, "address": "0x2EE", "data": "1"}), "ADDR_INVALID");
    let dumped = disc.call("dump_text", json!({"file": "DATA.AFS/0", "address": "0", "pointers": 3, "format": "json"}));
    translate(&disc.world, &dumped, |index, _| format!("{LONG} {index}"));
    disc.call("write_text", json!({"dump": "sheet.json"}));
    let noise: Vec<u8> = std::iter::repeat_with({
        let mut random = fastrand::Rng::with_seed(1);
        move || random.u8(..)
    })
    .take(9000)
    .collect();
    disc.world.write("art/new.bin", &noise);
    disc.call("disc", json!({"action": "replace", "path": "DATA.AFS/1/plain.bin", "source": "art/new.bin"}));

    let (built, copy) = built_copy(&disc);
    assert!(extracted(&copy, "DATA.AFS/1/plain.bin") == noise && extracted(&copy, "DATA.AFS/2") == [9; 50_000]);
    assert!(extracted(&copy, DAY_ONE).starts_with(b"Number 0"));
    let kept = "DATA.AFS/1/script/day2.bin/.packed";
    assert!(extracted(&copy, kept) == extracted(&disc, kept));
    let lines = copy.call("dump_text", json!({"file": "DATA.AFS/0", "address": "0", "pointers": 3}))["entries"].take();
    assert_eq!(column(&lines, "text"), json!([0, 1, 2].map(|index| format!("{LONG} {index}"))));
    let patch = std::path::Path::new(text(&built["patch_path"]));
    assert!(patch.metadata().unwrap().len() < 11_000);
    let image = std::fs::read(text(&built["file_path"])).unwrap();
    assert!(patched_by_xdelta3(&disc.world.path("game.iso"), patch).is_none_or(|patched| patched == image));
    has(&built["built"], json!({"size": image.len(), "crc32": format!("{:08x}", crc32fast::hash(&image))}));

    has(&built_copy(&disc).0, json!({"files_packed": 0, "built": built["built"]}));
    disc.call("write_memory", json!({"file": DAY_ONE, "address": "0x7", "format": "u8", "data": "0x37"}));
    has(&built_copy(&disc).0, json!({"files_packed": 1}));
}

#[test]
fn damage_and_bombs_are_named_and_spoil_no_other_file() {
    let mut cut = CPK.to_vec();
    cut.truncate(2100);
    let mut bomb = [*b"CRIL", *b"AYLA", u32::MAX.to_le_bytes(), 4u32.to_le_bytes()].concat();
    bomb.resize(400, 0xFF);
    let deep = (0..20).fold(b"core".to_vec(), |inner, _| gzip(&inner));
    let disc = holding(afs(&[&cut, &bomb, &deep, b"Still readable"]));
    for (path, cause) in [("0/plain.bin", "CPK archive is damaged"), ("1", "bomb"), ("2", "bomb")] {
        let read = json!({"action": "read_u32", "file": format!("DATA.AFS/{path}"), "address": "0"});
        mentions(disc.refuses("read_memory", read, "IMAGE_INVALID"), cause);
    }
    let found = disc.call("find_text", json!({"text": "Still readable"}));
    has(&found["hits"][0], json!({"file": "PSP_GAME/USRDIR/DATA.AFS/3"}));
    mentions(&found["notices"], "3 files could not be opened");
}

#[test]
fn a_members_name_never_leads_out_of_the_folder() {
    let names = ["../../../../evil", "C:\\evil", "/evil", "con", "same", "SAME"];
    let record = |name: &&str| [format!("{name:\0<20}").as_bytes(), &4u32.to_le_bytes(), b"data"].concat();
    let disc = holding(names.iter().flat_map(record).collect());
    let yaml = "files: DATA.AFS\narchive: {inline: true, stride: 24, name: {at: 0, size: 20}, size: u32 at 20}";
    disc.call("format", json!({"action": "save", "name": "inline", "yaml": yaml}));
    let folder =
        disc.call("disc", json!({"action": "extract", "path": "DATA.AFS", "inside": true}))["file_path"].take();
    let inside = std::fs::read_dir(std::path::Path::new(text(&folder)).join("PSP_GAME/USRDIR/DATA.AFS")).unwrap();
    let mut found: Vec<_> = inside.map(|entry| entry.unwrap().file_name()).collect();
    found.sort();
    assert_eq!(found, ["0", "1", "4", "5", "_con_", "evil"]);
}

#[test]
fn a_wrong_description_names_its_line_and_the_first_byte_that_does_not_fit() {
    let disc = ferry::described();
    for (right, wrong, line, cause) in [
        ("    8: [u32]\n", "", 6, "harbour.bin does not fit at byte 0x8"),
        ("3: [{jump: u16}]", "3: [{jump: u16, scale: 9}]", 10, "crossing.bin does not fit at byte"),
        ("  magic:", "  magik:", 4, "`bytecode.magik` is no setting"),
        ("*.bin", "*.txt", 1, "applies to no file"),
    ] {
        let save = json!({"action": "save", "name": "scenes", "yaml": ferry::SCENES.replace(right, wrong)});
        let refusal = disc.refuses("format", save, "CONFIG_INVALID");
        mentions(&refusal, &format!("scenes.yaml line {line}: "));
        mentions(&refusal, cause);
    }
    has(&disc.call("format", json!({"action": "check"})), json!({"texts": 25}));
}

#[test]
fn a_project_script_is_a_layer_too_unless_the_server_is_read_only() {
    if skipped_unless(has_python("json"), "Python") {
        return;
    }
    let disc = holding(b"A secret line\0".map(|byte| byte ^ 0x5A).into());
    let code = "import json, pathlib, sys\ngiven = json.loads(input())['input']\n\
                pathlib.Path(given['output']).write_bytes(bytes(b ^ 0x5A for b in pathlib.Path(given['input']).read_bytes()))\n\
                print(json.dumps({'output': {}}))\n";
    disc.world.write("xor.py", code);
    let python = std::env::var("EMUPROBE_PYTHON").unwrap_or("python3".into());
    let entry = json!({"name": "xor", "description": "Unmasks.", "category": "misc", "command": [python, "xor.py"], "input_schema": {"type": "object"}, "output_schema": {"type": "object"}});
    disc.world.configure("scripts.manifest.yaml", json!({"scripts": [entry]}).to_string());
    disc.call(
        "format",
        json!({"action": "save", "name": "xor", "yaml": "files: DATA.AFS\ncompression: {script: xor}"}),
    );
    disc.call("write_text", json!({"file": "DATA.AFS", "address": "0", "text": "Une ligne"}));
    assert_eq!(read_added(&built_copy(&disc).0, 0, 10), b"Une ligne\0".map(|byte| byte ^ 0x5A));

    let reader = disc.world.serve(&["--read-only"]);
    reader.call("session", json!({"action": "open", "iso_path": "game.iso"}));
    reader.refuses("read_memory", json!({"action": "read_u32", "file": "DATA.AFS", "address": "0"}), "POLICY_DENIED");
    reader.refuses("disc", json!({"action": "replace", "path": "FONT.BIN", "source": "xor.py"}), "POLICY_DENIED");
}

#[test]
fn a_routine_that_goes_wrong_is_named_and_one_that_disagrees_with_our_packer_is_caught() {
    let disc = ferry::described();
    disc.world.write("ferry.sym", include_str!("../../examples/ferry-game/ferry.sym"));
    disc.call("symbols", json!({"action": "import", "path": "ferry.sym"}));
    let unpack = |size: u32, input: Value| json!({"address": "unpack", "call": {"arguments": [{"size": size}, input]}});
    let packed = json!({"repacked": ferry::HARBOUR});
    has(&disc.call("function", unpack(512, packed.clone()))["returned"], json!({"v0": "0x0000012B", "matches": true}));
    mentions(disc.refuses("function", unpack(16, packed), "ROUTINE_FAILED"), "ran past a buffer");
    let mut other = unpack(512, json!({"file": "DATA.AFS/0/island.bin/.packed"}));
    other["call"]["expect"] = ferry::HARBOUR.into();
    let outcome = disc.call("function", other)["returned"].take();
    has(&outcome, json!({"matches": false}));
    mentions(&outcome["note"], "at 0x4");
    let printing = json!({"address": "print", "call": {"arguments": [{"hex": "4100"}]}});
    mentions(disc.refuses("function", printing, "ROUTINE_FAILED"), "sceIoWrite");
}
