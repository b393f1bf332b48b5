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
