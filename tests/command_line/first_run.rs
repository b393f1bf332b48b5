use crate::support::*;
use crate::{failure, read};

#[test]
fn the_demo_does_the_whole_job_in_a_project_of_its_own_and_says_where_it_ran() {
    let world = World::new();
    let said = world.output(&["demo"]);
    mentions(&said, if real_ppsspp().is_some() { "real PPSSPP" } else { "simulator" });
    mentions(&said, "夜の港に、最後の船が入ってきた。");
    let patch = std::fs::read(said.split_once("players: ").unwrap().1.trim()).unwrap();
    assert!(patch.starts_with(b"\xD6\xC3\xC4"), "it is no VCDIFF");
    assert!(!world.path(".ppsspp-dfx/formats").exists());
    let picture = |label: &str| pixels(&json!(said.split_once(label).unwrap().1.lines().next().unwrap()));
    let (before, after) = (picture("Before: "), picture("After: "));
    assert!(before.0 == after.0 && before.1 != after.1, "the new text is not on screen");
}

#[test]
fn init_writes_templates_that_doctor_accepts_and_keeps_edits() {
    let world = World::new();
    assert_eq!(world.output(&["init"]).matches("wrote ").count(), 3);
    let report = world.output(&["doctor"]);
    for subject in ["project", "addresses.yaml", "scripts", "tables", "boot", "frames", "screenshot", "stepping"] {
        mentions(&report, &format!("ok    {subject}: "));
    }
    mentions(&report, if real_ppsspp().is_some() { "ok    PPSSPP: " } else { "warn  PPSSPP: not found" });
    world.configure("addresses.yaml", "# mine\n");
    assert_eq!(world.output(&["init"]).matches("kept ").count(), 3);
    assert_eq!(read(world.path(".ppsspp-dfx/config/addresses.yaml")), "# mine\n");
}

#[test]
fn doctor_names_everything_that_is_broken() {
    let world = World::new().bare().with("PPSSPP_DFX_EXE_PATH", "no/such/PPSSPP");
    world.configure("addresses.yaml", "known_functions:\n  main: 0x1G\n");
    world.configure("scripts.manifest.yaml", "scripts: [{name: a}]\n");
    let report = failure(&world, &["doctor"]);
    for part in [
        "FAIL  addresses.yaml: [CONFIG_INVALID]",
        "addresses.yaml line 2",
        "FAIL  scripts: [MANIFEST_ERROR]",
        "FAIL  PPSSPP: [PPSSPP_NOT_FOUND]",
        "ok    tables",
    ] {
        mentions(&report, part);
    }
}

#[test]
fn the_project_is_the_flag_else_the_variable_else_the_nearest_upward() {
    let world = World::new();
    for (folder, name) in [("", "outer"), ("tree/", "inner"), ("flag/", "flagged"), ("variable/", "varied")] {
        world.write(format!("{folder}.ppsspp-dfx/config/addresses.yaml"), format!("known_functions: {{{name}: 0x10}}"));
        world.write(format!("{folder}a/b/file"), "");
    }
    let seen = |world: &World, folder: &str, flags: &[&str]| {
        let output = world
            .command(PROGRAM)
            .current_dir(world.path(folder))
            .args(flags)
            .args(["call", "list_addresses"])
            .output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    mentions(seen(&world, "a/b", &[]), "outer");
    mentions(seen(&world, "tree/a/b", &[]), "inner");
    let world = world.with("PPSSPP_DFX_PROJECT_ROOT", world.path("variable").to_str().unwrap());
    mentions(seen(&world, "tree", &[]), "varied");
    mentions(seen(&world, "tree", &["--project", "../flag"]), "flagged");
}

#[test]
fn init_inside_a_project_makes_another() {
    let world = World::new();
    world.write("tree/file", "");
    assert!(world.command(PROGRAM).current_dir(world.path("tree")).arg("init").output().unwrap().status.success());
    assert!(world.path("tree/.ppsspp-dfx/config/project.yaml").exists() && !world.path(".ppsspp-dfx/config").exists());
}
