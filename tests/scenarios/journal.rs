//! The journal of a long project that several people share.

use super::stored::{JOURNAL, released, world_with};
use super::translating::{LONG, opened};
use crate::support::disc::*;
use crate::support::*;

fn write(server: &Server, address: &str, text: &str) -> Value {
    server.call("write_text", json!({"file": "SCRIPT.BIN", "address": address, "text": text}))
}

fn journal(world: &World) -> String {
    std::fs::read_to_string(world.path(JOURNAL)).unwrap()
}

fn disc_built_from(journal: &str) -> (Vec<u8>, Value) {
    let world = World::new();
    world.write(JOURNAL, journal);
    let built = opened(&world, "demo").call("patches", json!({"action": "build"}));
    (std::fs::read(text(&built["file_path"])).unwrap(), built)
}

fn holds(disc: &[u8], line: &str) -> bool {
    disc.windows(line.len()).any(|window| window == line.as_bytes())
}

#[test]
fn two_journals_mean_the_same_however_a_merge_arranges_them() {
    let [ours, theirs] = [(); 2].map(|()| opened(&World::new(), "demo"));
    write(&ours, "0x1C", "A good line");
    write(&theirs, "0x3F", "A mistake");
    theirs.call("patches", json!({"action": "undo"}));
    write(&theirs, "0x65", "Another good line");
    let [a, b] = [&ours, &theirs].map(|server| journal(&server.world));
    let merges = [
        format!("{a}{b}"),
        format!("{b}{a}\n\n"),
        format!("<<<<<<< HEAD\n{a}=======\n{b}>>>>>>> theirs\n"),
        format!("\u{FEFF}{a}{b}{a}").replace('\n', "\r\n"),
    ];
    let discs = merges.map(|merged| disc_built_from(&merged).0);
    assert!(holds(&discs[0], "A good line") && holds(&discs[0], "Another good line") && !holds(&discs[0], "A mistake"));
    assert!(discs.iter().all(|disc| *disc == discs[0]));

    // Each side had a patch 1.
    ours.world.write(JOURNAL, format!("{b}{a}"));
    let list = || ours.call("patches", json!({"action": "list"}))["patches"].take();
    let ids = column(&list(), "id");
    assert!(ids[0] != ids[1] && ids[1] != ids[2] && ids[0] != ids[2], "{ids}");
    write(&ours, "0x7C", "After the merge");
    ours.call("patches", json!({"action": "undo", "id": ids[2]}));
    assert_eq!(items(&column(&list(), "id"))[..3], *items(&ids));
    assert_eq!(column(&list(), "state"), json!(["disc_only", "undone", "undone", "disc_only"]));
}

#[test]
fn git_merges_two_clones_of_an_old_journal_without_a_conflict() {
    let ours = world_with(&[JOURNAL]);
    let git = |world: &World, arguments: &[&str]| {
        let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
        world.command("git").args(identity).args(arguments).output()
    };
    if skipped_unless(git(&ours, &["init"]).is_ok(), "git") {
        return;
    }
    let run = |world: &World, arguments: &[&str]| {
        let output = git(world, arguments).unwrap();
        assert!(output.status.success(), "{output:?}");
    };
    let commit = |world: &World| {
        run(world, &["add", ".ppsspp-dfx/patches"]);
        run(world, &["commit", "-m", "Translate"]);
    };
    commit(&ours);
    let theirs = World::new();
    run(&theirs, &["init"]);
    run(&theirs, &["pull", ours.path("").to_str().unwrap()]);

    let [a, b] = [&ours, &theirs].map(|world| opened(world, "demo"));
    write(&a, "0x65", "A good line");
    write(&b, "0x7C", "A mistake");
    b.call("patches", json!({"action": "undo"}));
    commit(&ours);
    commit(&theirs);
    run(&ours, &["pull", "--no-rebase", "--no-edit", theirs.path("").to_str().unwrap()]);
    let (disc, _) = disc_built_from(&journal(&ours));
    assert!(holds(&disc, "A good line") && holds(&disc, "Ships come.") && !holds(&disc, "A mistake"));
}

#[test]
fn a_line_that_two_people_translated_ships_as_the_later_one_wrote_it_and_says_so() {
    let [ours, theirs] = [(); 2].map(|()| opened(&World::new(), "demo"));
    write(&ours, "0x1C", "Written first");
    std::thread::sleep(std::time::Duration::from_millis(5));
    for text in ["Written later", "And revised"] {
        write(&theirs, "0x1C", text);
        let (disc, built) = disc_built_from(&(journal(&theirs.world) + &journal(&ours.world)));
        assert!(holds(&disc, text));
        mentions(&built["notices"], "SCRIPT.BIN+0x1C");
    }
    ours.world.write(JOURNAL, journal(&theirs.world) + &journal(&ours.world));
    write(&ours, "0x1C", "Agreed on");
    assert_eq!(disc_built_from(&journal(&ours.world)).1.get("notices"), None);
}

#[test]
fn a_line_whose_free_space_a_merge_gave_to_another_ships_once_it_is_written_again() {
    let [ours, theirs] = [(); 2].map(|()| opened(&World::new(), "demo"));
    let texts = [LONG.to_owned(), LONG.to_uppercase() + " AND MORE"];
    let line = |address: &str, text: &str| json!({"file": "SCRIPT.BIN", "address": address, "text": text});
    let moved = |mut line: Value| {
        line["free_space"] = "0x200".into();
        line["free_size"] = 400.into();
        line
    };
    ours.call("write_text", moved(line("0x1C", &texts[0])));
    std::thread::sleep(std::time::Duration::from_millis(5));
    theirs.call("write_text", moved(line("0x3F", &texts[1])));
    ours.world.write(JOURNAL, journal(&theirs.world) + &journal(&ours.world));
    mentions(&disc_built_from(&journal(&ours.world)).1["notices"], "written again");

    ours.call("write_text", line("0x3F", &texts[1]));
    let (disc, built) = disc_built_from(&journal(&ours.world));
    has(&built, json!({"skipped": []}));
    assert!(texts.iter().all(|text| holds(&disc, text)));
}

#[test]
fn an_old_journal_with_blank_lines_opens_and_one_whose_undos_a_merge_has_shifted_is_refused() {
    let old = String::from_utf8(released(JOURNAL)).unwrap();
    assert!(disc_built_from(&format!("{}\n", old.replacen('\n', "\n\n", 1))).0 == released("patched.iso"));

    let lines: Vec<_> = old.lines().collect();
    let world = World::new();
    world.write(JOURNAL, format!("<<<<<<< HEAD\n{}\n=======\n{}\n{}\n>>>>>>> theirs\n", lines[8], lines[0], lines[1]));
    mentions(opened(&world, "demo").refuses("patches", json!({"action": "build"}), "CONFIG_INVALID"), "line 5");
}

#[test]
fn a_journal_of_any_length_stays_readable() {
    let old = String::from_utf8(released(JOURNAL)).unwrap();
    let padded = old.replace('\n', &format!("{}\n", " ".repeat(10 << 20)));
    assert!(padded.len() > 128 << 20);
    assert!(disc_built_from(&padded).0 == released("patched.iso"));
}

#[test]
fn a_sheet_that_is_written_again_adds_only_the_lines_that_changed() {
    let world = World::new();
    let lines: Vec<_> = (0..200).map(|number| format!("Line {number}")).collect();
    write_disc(&world, &[SparseFile::holding("DATA.BIN", [table_of(&lines, 0), vec![0; 0x4000]].concat())]);
    let disc = opened(&world, "game.iso");
    let dumped = disc.call("dump_text", json!({"file": "DATA.BIN", "address": "0", "pointers": 200, "format": "json"}));
    let mut translations: Vec<_> = (0..200).map(|index| "Word ".repeat(1 + index % 3)).collect();
    let write_sheet = |translations: &[String]| {
        translate(&world, &dumped, |index, _| translations[index].clone());
        disc.call("write_text", json!({"dump": "sheet.json", "free_space": "0x1000"}))
    };
    let first = write_sheet(&translations);
    let after_first = journal(&world);
    has(&write_sheet(&translations), json!({"patch_id": first["patch_id"], "count": 200, "unchanged": 200}));
    assert!(journal(&world) == after_first);

    translations[1] = "Much longer than it was before".into();
    has(&write_sheet(&translations), json!({"count": 200, "unchanged": 199}));
    assert!(journal(&world).len() - after_first.len() < 1500);
    assert_eq!(lines_of_table(&disc.call("patches", json!({"action": "build"})), 0, 0, 200), translations);
}

#[test]
fn an_unchanged_sheet_comes_back_after_a_reboot_and_adds_nothing() {
    let game = world_with(&["lines.json"]).play();
    let write_sheet = || game.call("write_text", json!({"dump": "lines.json", "free_space": "0x088054F0"}));
    write_sheet();
    let (before, line) = (journal(&game.world), game.string(game.word("script+8")));
    game.step("reset");
    game.wait(20);
    has(&write_sheet(), json!({"unchanged": 3}));
    assert_eq!(game.string(game.word("script+8")), line);
    assert!(journal(&game.world) == before);
}
