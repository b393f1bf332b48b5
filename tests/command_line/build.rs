use super::failure;
use crate::support::disc::{SparseFile, patched_by_xdelta3, write_disc};
use crate::support::ferry::{self, FERRY_ISO};
use crate::support::*;
use std::path::Path;

fn copy_without_output(from: &Path, to: &World, name: &Path) {
    for entry in from.join(name).read_dir().unwrap().map(Result::unwrap).filter(|it| it.file_name() != "output") {
        let name = name.join(entry.file_name());
        if entry.path().is_dir() {
            copy_without_output(from, to, &name)
        } else {
            to.write(name, std::fs::read(entry.path()).unwrap())
        }
    }
}

/// A clone of a translated project with the disc under another name, and what the project's own build gave.
fn fresh_clone() -> (World, Value, Vec<u8>) {
    let disc = ferry::described();
    ferry::fill_sheet(&disc, "DATA.AFS", "story.json", ferry::english);
    disc.call("write_text", json!({"dump": "story.json"}));
    // A file that is edited where it was extracted is no part of what people commit.
    let credits = disc.call("disc", json!({"action": "extract", "path": "CREDITS.TXT"}))["file_path"].take();
    std::fs::write(text(&credits), "Thank you\0").unwrap();
    disc.call("disc", json!({"action": "replace", "path": "CREDITS.TXT", "source": credits}));
    let built = disc.call("patches", json!({"action": "build"}));
    let clone = World::new().bare();
    copy_without_output(&disc.world.path(""), &clone, "".as_ref());
    std::fs::rename(clone.path("ferry.iso"), clone.path("my dump.iso")).unwrap();
    let image = std::fs::read(text(&built["file_path"])).unwrap();
    (clone, built, image)
}

#[test]
fn a_fresh_clone_builds_the_same_bytes_and_shows_its_progress() {
    let (clone, built, image) = fresh_clone();
    let output = clone.run(&["build", "my dump.iso", "--output", "out/english.iso"]);
    let [said, progress] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(std::fs::read(clone.path("out/english.iso")).unwrap() == image);
    ["original", "built"].into_iter().for_each(|disc| mentions(&said, text(&built[disc]["sha1"])));
    mentions(progress, "% packing");
    let patched = patched_by_xdelta3(&clone.path("my dump.iso"), &clone.path("out/english.xdelta"));
    assert!(patched.is_none_or(|patched| patched == image));
}

#[test]
fn a_build_that_fails_leaves_the_original_and_the_last_output_alone() {
    let (clone, built, image) = fresh_clone();
    let build = |disc: &str, output: &str| failure(&clone, &["build", disc, "-o", output]);
    clone.output(&["build", "my dump.iso", "-o", "good.iso"]);
    let mut flawed = FERRY_ISO.to_vec();
    flawed[100] = 1;
    clone.write("flawed.iso", flawed);
    clone.write("other.iso", DEMO_ISO);
    for wrong in ["flawed.iso", "other.iso"] {
        let said = build(wrong, "good.iso");
        ["[WRONG_DISC]", wrong, "ferry.iso", text(&built["original"]["sha1"])]
            .into_iter()
            .for_each(|part| mentions(&said, part));
    }
    mentions(build("my dump.iso", "./my dump.iso"), "[PATH_FORBIDDEN]");
    std::fs::remove_file(clone.path(".ppsspp-dfx/formats/scenes.yaml")).unwrap();
    mentions(build("my dump.iso", "good.iso"), "25 lines or writes cannot go on the disc");
    std::fs::remove_dir_all(clone.path(".ppsspp-dfx/sources")).unwrap();
    mentions(build("my dump.iso", "good.iso"), "sources/CREDITS.TXT");
    let [output, original] = ["good.iso", "my dump.iso"].map(|name| std::fs::read(clone.path(name)).unwrap());
    assert!(output == image && original == FERRY_ISO);
}

#[test]
fn a_build_that_is_killed_leaves_the_last_output_and_the_next_cleans_up() {
    let world = World::new().bare();
    write_disc(&world, &[SparseFile { name: "DATA.BIN", size: 200 << 20, pieces: Vec::new() }]);
    let disc = world.serve(&[]);
    disc.call("session", json!({"action": "open", "iso_path": "game.iso"}));
    disc.call("write_text", json!({"file": "SCRIPT.BIN", "address": "0x1C", "text": "Hello"}));
    world.write("out/game.iso", "the last good one");
    let arguments = ["build", "game.iso", "-o", "out/game.iso"];
    let count = || world.path("out").read_dir().unwrap().count();
    let mut build = world.command(PROGRAM).args(arguments).stderr(std::process::Stdio::null()).spawn().unwrap();
    eventually(|| count() == 3);
    build.kill().and_then(|()| build.wait()).unwrap();
    assert_eq!(super::read(world.path("out/game.iso")), "the last good one");
    world.output(&arguments);
    assert!(count() == 2 && world.path("out/game.xdelta").is_file());
}
