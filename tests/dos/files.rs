use crate::*;

#[test]
fn the_log_has_each_call_with_its_result_from_the_start() {
    need_dosbox!();
    let game = trial("f");
    game.wait(20);
    let events = game.ask("list_dos_io_events")["events"].take();
    has(
        &events[0],
        json!({"operation": "open", "path_dos": "NONE.DAT", "handle": null, "result": {"carry": true, "dos_error": 2}}),
    );
    has(
        &events[302],
        json!({"operation": "read", "path_dos": "TRIALS.COM", "file_offset_before": 304, "transferred_bytes": 1}),
    );
    assert_eq!(items(&events).len(), 303);
    mentions(&events[302]["path_host"], "trials");
    let page = game.call("list_dos_io_events", json!({"after_event_id": 3, "limit": 2, "path_glob": "*.com"}));
    assert_eq!((column(&page["events"], "event_id"), &page["truncated"]), (json!([4, 5]), &json!(true)));
    game.call("configure_dos_io_log", json!({"enabled": true, "max_events": 100}));
    assert_eq!(game.ask("list_dos_io_events")["dropped_events"], 203);
    game.ask("clear_dos_io_log");
    has(&game.ask("list_dos_io_events"), json!({"events": [], "dropped_events": 0}));
}

#[test]
fn a_buffer_leads_to_its_file_whatever_the_log_keeps() {
    need_dosbox!();
    let game = cellar();
    game.call("configure_dos_io_log", json!({"enabled": true, "operations": ["close"], "path_globs": ["FONT*"]}));
    game.wait(20);
    assert_eq!(column(&game.ask("list_dos_io_events")["events"], "path_dos"), json!(["FONT.DAT"]));
    let origin = |address: &str| game.call("list_dos_io_events", json!({"address": address}))["origin"].take();
    let line = format!("{}+0xC", game.at("story"));
    assert_eq!(origin(&line), json!({"file": "STORY.DAT", "offset": "0x0000000C", "is_current": true}));
    game.call("write_memory", json!({"address": line, "data": [0]}));
    assert_eq!(origin(&line)["is_current"], false);
    has(&origin(&game.at("start")), json!({"file": "CELLAR.COM", "offset": "0x00000000"}));
}

#[test]
fn a_game_renames_and_deletes_its_files_and_the_users_stay() {
    need_dosbox!();
    let world = world();
    world.write("trials/saves/old.sav", "progress");
    let game = Game::start(serve(&world), json!({"program": "trials/TRIALS.COM", "arguments": "e"}));
    has(&game.wait(20), json!({"reason": "exit", "status": {"exit_code": 0}}));
    assert!(world.path("trials/saves/old.sav").exists());
}

#[test]
fn a_folder_that_is_too_large_to_copy_is_not_written_either() {
    need_dosbox!();
    let world = world();
    std::fs::File::create(world.path("cellar/MOVIE.DAT")).unwrap().set_len(300 << 20).unwrap();
    let game = Game::start(serve(&world), json!({"program": "cellar/CELLAR.COM"}));
    game.tap("s");
    game.wait(20);
    has(&game.call("list_dos_io_events", json!({"operation": "write"}))["events"][0], json!({"transferred_bytes": 2}));
    assert!(!world.path("cellar/CELLAR.SAV").exists());
}

#[test]
fn a_stop_never_shows_the_calls_that_the_log_makes() {
    need_dosbox!();
    let game = trial("g");
    for frame in 1..=20 {
        has(&game.wait(1)["status"], json!({"frame": frame, "registers": {"ebx": "00000005"}}));
    }
}
