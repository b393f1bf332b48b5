//! What differs when a game is not like the demo. Most of it needs real PPSSPP, to run the busy game.

use crate::support::emulator::{Emulator, attached};
use crate::support::*;

const BUSY_ISO: &[u8] = include_bytes!("../../examples/busy-game/busy.iso");
const BUSY_SYM: &str = include_str!("../../examples/busy-game/busy.sym");
const DEFAULT_CLOCK: u64 = 1_735_689_600;

/// Paused in frame 30.
fn busy_game(options: Value) -> Option<Server> {
    if skipped_unless(real_ppsspp().is_some(), "real PPSSPP") {
        return None;
    }
    let game = World::new().serve(&[]);
    game.world.write("busy.iso", BUSY_ISO);
    game.world.write("busy.sym", BUSY_SYM);
    let mut start = json!({"action": "start", "iso_path": "busy.iso", "paused": true});
    start.as_object_mut().unwrap().extend(options.as_object().cloned().unwrap());
    game.call("session", start);
    game.call("symbols", json!({"action": "import", "path": "busy.sym"}));
    game.wait(30);
    Some(game)
}

fn set(game: &Server, name: &str, value: u32) {
    game.call("write_memory", json!({"address": name, "value": value, "format": "u32"}));
}

/// Waits of several lengths are as long to the game as they are to us.
#[track_caller]
fn counts_frames_exactly(game: &Server) {
    for frames in [1, 2, 7, 1, 20] {
        let before = game.word("vblanks");
        has(&game.wait(frames), json!({"frames": frames}));
        assert_eq!(game.word("vblanks") - before, u64::from(frames));
    }
}

#[track_caller]
fn restores_exactly(game: &Server) {
    let saved = game.call("checkpoint", json!({"action": "save", "name": "scene"}));
    // The host's clock, and so the times of any file that the game makes, are different the second time.
    std::thread::sleep(std::time::Duration::from_millis(1100));
    let restored = game.call("checkpoint", json!({"action": "restore", "name": "scene"}));
    has(&restored, json!({"verified": true, "frame": saved["frame"]}));
}

#[test]
fn a_game_that_never_rests_runs_exact_frames_and_restores() {
    for options in [json!({}), json!({"core": "ir"})] {
        let Some(game) = busy_game(options) else { return };
        // The game changed the CPU's speed by a call that has only a number for a name.
        assert_eq!(game.word("vblanks"), 30);
        counts_frames_exactly(&game);
        game.press("cross");
        game.screen();
        game.wait(3);
        mentions(game.call("get_pc", json!({}))["pc"].take(), "0x08804");
        restores_exactly(&game);
    }
}

#[test]
fn stops_in_the_middle_of_compiled_code_are_part_of_a_checkpoint() {
    let Some(game) = busy_game(json!({})) else { return };
    let trace = game.call("trace", json!({"mode": "instructions", "count": 40}));
    assert_eq!(trace["count"], 40);
    set(&game, "crunched", 5);
    game.wait(3);
    game.call("step", json!({"action": "into", "count": 7}));
    restores_exactly(&game);
}

#[test]
fn a_default_press_lasts_until_the_game_has_read_it() {
    let Some(game) = busy_game(json!({})) else { return };
    for read_every in [1, 2, 3] {
        set(&game, "read_every", read_every);
        let before = game.word("presses");
        for _ in 0..7 {
            let press = game.press("cross");
            assert!(press["read"] == true && press["duration"].as_u64() <= Some(u64::from(read_every) + 1), "{press}");
        }
        assert_eq!(game.word("presses") - before, 7);
    }
    set(&game, "read_every", 100_000);
    let unread = game.press("circle");
    has(&unread, json!({"read": false, "duration": 60}));
    mentions(&unread["notices"], "did not read circle");
    has(&game.call("press_button", json!({"button": "square", "duration": 1})), json!({"read": false, "duration": 1}));
}

#[test]
fn the_times_of_files_and_saves_are_the_same_in_every_run() {
    let Some(game) = busy_game(json!({})) else { return };
    set(&game, "request", 1);
    game.call("wait_frames", json!({"frames": 200, "until": "[request] == 0"}));
    // The first time in a file's status, in a folder's entry, in the list of saves and in the list of a save's files.
    for offset in [0x10, 0x68, 0x1BC, 0x568] {
        let [year_and_month, last_day] = [offset, offset + 0x24].map(|at| game.word(&format!("listing+0x{at:X}")));
        assert_eq!((year_and_month, last_day), (1 << 16 | 2025, 1), "at 0x{offset:X}");
    }
    restores_exactly(&game);
}

#[test]
fn a_module_that_is_loaded_later_and_a_second_program_are_treated_as_the_first() {
    let Some(game) = busy_game(json!({})) else { return };
    set(&game, "request", 2);
    game.wait(10);
    assert_eq!(game.word("module_date"), DEFAULT_CLOCK);
    counts_frames_exactly(&game);

    set(&game, "request", 3);
    has(&game.wait(40), json!({"frames": 40}));
    assert_eq!(game.word("module_date"), 0);
    assert!((DEFAULT_CLOCK..DEFAULT_CLOCK + 3).contains(&game.word("date")));
    counts_frames_exactly(&game);
    has(&game.press("cross"), json!({"read": true}));
    restores_exactly(&game);
}

#[test]
fn a_system_dialog_is_told_and_takes_a_press() {
    let Some(game) = busy_game(json!({})) else { return };
    set(&game, "request", 4);
    mentions(&game.wait(60)["notices"], r#"a dialog that says \"The tide is turning.\""#);
    has(&game.press("circle"), json!({"read": true}));
    has(&game.press("cross"), json!({"read": true}));
    game.wait(60);
    assert_eq!(game.word("dialog_answer"), 1);
}

#[test]
fn two_pictures_drawn_from_one_address_are_two_textures() {
    let Some(game) = busy_game(json!({})) else { return };
    set(&game, "request", 5);
    game.wait(2);
    let shown = [0, 1].map(|index| game.call("dump_texture", json!({"index": index})));
    assert_eq!(shown[0]["textures"][0]["address"], shown[0]["textures"][1]["address"]);
    assert_eq!(shown.map(|it| pixels(&it["file_path"]).1[..3].to_vec()), [[255, 0, 0], [0, 255, 0]]);
}

#[test]
fn a_minute_of_play_leaves_the_games_clock_the_same_however_it_was_stopped() {
    if skipped_unless(real_ppsspp().is_some() && !is_windowed(), "real headless PPSSPP") {
        return;
    }
    // The time of each of the pad's samples is kept. The speed is one that PPSSPP does not give exactly.
    let code = "li s0, 0x09100000; rest: jal sceDisplayWaitVblankStart; nop; li t0, 40000; \
                busy: addiu t0, t0, -1; bnez t0, busy; nop; move a0, s0; jal sceCtrlPeekBufferPositive; li a1, 1; \
                b rest; addiu s0, s0, 16";
    let code = format!("li a0, 266; li a1, 250; jal scePowerSetClockFrequency; li a2, 133; {code}");
    let [free, driven] = [(); 2].map(|()| {
        let game = playing();
        game.call("assemble", json!({"address": FREE_RAM, "code": code}));
        game.call("step", json!({"action": "run_until", "address": "update"}));
        game.call("write_register", json!({"name": "pc", "value": FREE_RAM}));
        game.wait(20);
        game
    });
    free.step("resume");
    eventually(|| free.word("0x09110000") != 0);
    free.step("pause");
    let last = free.wait(5)["frame"].as_u64().unwrap();
    let left = last - driven.wait(0)["frame"].as_u64().unwrap();
    has(&driven.wait(left as u32), json!({"frame": last}));
    assert_eq!(free.ram_checksum(), driven.ram_checksum());
    free.call("checkpoint", json!({"action": "save", "name": "late"}));
    has(&free.call("checkpoint", json!({"action": "restore", "name": "late"})), json!({"verified": true}));
}

#[test]
fn frames_that_ran_under_a_watch_are_restored() {
    let game = playing();
    // Code that checks each access counts one in the slot of a likely branch differently.
    let code = "rest: jal sceDisplayWaitVblankStart; nop; li t0, 3000; li t1, 0x09000100; \
                again: andi t2, t0, 1; beqzl t2, even; lw t3, 0(t1); even: addiu t0, t0, -1; bnez t0, again; nop; b rest; nop";
    game.call("assemble", json!({"address": FREE_RAM, "code": code}));
    game.call("step", json!({"action": "run_until", "address": "update"}));
    game.call("write_register", json!({"name": "pc", "value": FREE_RAM}));
    for action in ["mem_set", "mem_remove", "mem_set"] {
        game.call("breakpoint", json!({"action": action, "address": "0x09800000"}));
        for _ in 0..2 {
            game.wait(3);
            game.call("checkpoint", json!({"action": "save", "name": "watched"}));
            has(&game.call("checkpoint", json!({"action": "restore", "name": "watched"})), json!({"verified": true}));
        }
    }
}

#[test]
fn stops_after_a_guarded_division_and_in_delay_slots_are_no_crash_and_are_restored() {
    let game = playing();
    let code = "li t1, 0x09000100; rest: li t0, 5; bnez t0, sound; div t0, t0; break; sound: sw t0, 0(t1); \
                jal leaf; lw t2, 4(t1); jal sceDisplayWaitVblankStart; nop; li t1, 0x09000100; b rest; nop; leaf: jr ra; nop";
    game.call("assemble", json!({"address": 0x0900_0000, "code": code}));
    game.call("step", json!({"action": "run_until", "address": "update"}));
    game.call("write_register", json!({"name": "pc", "value": 0x0900_0000}));
    let (sound, slot) = ("0x09000018", "0x09000020");
    for (set, remove, address, reason) in [
        ("set", "remove", sound, "cpu.breakpoint"),
        ("set", "remove", slot, "cpu.breakpoint"),
        ("mem_set", "mem_remove", "0x09000100", "memory.breakpoint"),
        ("mem_set", "mem_remove", "0x09000104", "memory.breakpoint"),
    ] {
        game.call("breakpoint", json!({"action": set, "address": address}));
        (0..3).for_each(|_| has(&game.wait(3)["stop"], json!({"reason": reason})));
        game.call("breakpoint", json!({"action": remove, "address": address}));
        game.wait(2);
        game.call("checkpoint", json!({"action": "save", "name": "stopped"}));
        let ticks = game.call("get_pc", json!({}))["ticks"].take();
        has(&game.call("checkpoint", json!({"action": "restore", "name": "stopped"})), json!({"verified": true}));
        assert!(ticks.is_u64() && game.call("get_pc", json!({}))["ticks"] == ticks);
    }
}

#[test]
fn a_write_that_the_emulator_does_not_report_is_not_denied() {
    let game = playing();
    game.call("step", json!({"action": "run_until", "address": "update"}));
    let buttons = game.register("a0") + 4;
    game.wait(1);
    game.call("hold_buttons", json!({"buttons": "circle"}));
    let traced = game.call("trace_memory_access", json!({"address": buttons, "access": "write", "frames": 3}));
    has(&traced, json!({"hit": false}));
    mentions(&traced["note"], "It changed in these 3 frames");
    game.call("breakpoint", json!({"action": "mem_set", "address": buttons, "read": false, "change": true}));
    has(&game.wait(3), json!({"frames": 3, "notices": null}));
    mentions(&game.press("circle")["notices"], "circle is held already");
    mentions(&game.press("select")["notices"], "changed with no stop");
}

#[test]
fn a_watch_sees_an_access_whatever_core_the_session_began_on() {
    let Some(game) = busy_game(json!({})) else { return };
    game.press("cross");
    let frame = game.wait(2)["frame"].as_u64().unwrap();
    let traced = game.call("trace_memory_access", json!({"address": "mixed", "access": "write", "frames": 2}));
    has(&traced, json!({"hit": true}));
    assert_eq!(game.word("presses"), 1);
    assert!((frame..frame + 2).contains(&game.wait(0)["frame"].as_u64().unwrap()));
    let untouched = game.call("trace_memory_access", json!({"address": FREE_RAM, "frames": 2}));
    mentions(&untouched["note"], "did not touch it in 2 frames");
}

#[test]
fn an_attached_emulator_that_cannot_see_accesses_says_so() {
    if skipped_unless(real_ppsspp().is_some(), "real PPSSPP") {
        return;
    }
    let emulator = Emulator::launch(real_ppsspp(), false);
    let game = attached(emulator.port, &[]);
    game.learn_symbols();
    game.wait(20);
    let trace = json!({"address": "frame", "access": "write", "frames": 3});
    match game.begin("trace_memory_access", trace).outcome() {
        Ok(traced) => has(&traced, json!({"hit": true})),
        Err(error) => mentions(error, "does not see memory accesses"),
    }
}

#[test]
fn an_attached_session_names_the_file_behind_memory_without_being_given_the_disc() {
    let emulator = Emulator::start();
    let game = World::new().serve(&[]);
    game.call("session", json!({"action": "attach", "url": emulator.port.to_string()}));
    game.wait(20);
    let found = game.call("find_text", json!({"text": FIRST_LINE}));
    let origin = game.call("origin", json!({"address": found["hits"][0]["address"]}));
    has(&origin, json!({"file": "PSP_GAME/USRDIR/SCRIPT.BIN", "method": "read_tag"}));
}

#[test]
fn a_divergence_says_where_and_keeps_the_session() {
    let game = playing();
    game.call("write_memory", json!({"address": FREE_RAM, "value": 7, "format": "u32"}));
    let saved = game.call("checkpoint", json!({"action": "save", "name": "scene"}));
    let path = text(&saved["file_path"]);
    std::fs::write(path, std::fs::read_to_string(path).unwrap().replace(r#""BwAAAA==""#, r#""CAAAAA==""#)).unwrap();
    game.call("session", json!({"action": "stop"}));
    let error = game.refuses("session", json!({"action": "start", "checkpoint": "scene"}), "CHECKPOINT_DIVERGED");
    mentions(error, "RAM differs in 1 of 24576 blocks of 1 KiB: 0x09000000-0x09000400");
    assert_eq!(game.word(FREE_RAM), 8);
}

#[test]
fn a_session_starts_from_a_save_in_a_folder_or_a_zip() {
    let game = World::new().serve(&[]);
    for name in ["PARAM.SFO", "DATA.BIN"] {
        game.world.write(format!("download/PSP/SAVEDATA/EMUP00001SLOT/{name}"), name);
    }
    game.world.write("download/readme.txt", "");
    game.world.write("save.zip", include_bytes!("../data/save.zip"));
    for save in ["download", "download/PSP/SAVEDATA/EMUP00001SLOT", "save.zip"] {
        game.call("session", json!({"action": "start", "iso_path": "demo", "save": save, "paused": true}));
        let saved = game.call("checkpoint", json!({"action": "save", "name": "scene"}));
        let file: Value = serde_json::from_slice(&std::fs::read(text(&saved["file_path"])).unwrap()).unwrap();
        let expected = json!({"EMUP00001SLOT/DATA.BIN": "REFUQS5CSU4=", "EMUP00001SLOT/PARAM.SFO": "UEFSQU0uU0ZP"});
        assert_eq!(file["saves"], expected);
        game.call("session", json!({"action": "stop"}));
    }
    let start = json!({"action": "start", "iso_path": "demo", "save": "download/readme.txt"});
    mentions(game.refuses("session", start, "ARGS_INVALID"), "holds no save");
}

#[test]
fn a_hardware_renderer_gives_the_picture_that_the_software_one_does() {
    if skipped_unless(is_windowed(), "real PPSSPP with a window") {
        return;
    }
    let [software, hardware] = ["software", "hardware"].map(|renderer| {
        let game = World::new().serve(&[]);
        game.call("session", json!({"action": "start", "iso_path": "demo", "paused": true, "renderer": renderer}));
        game.wait(120);
        game.screen()
    });
    let is_close = |(one, other): &(&u8, &u8)| one.abs_diff(**other) <= 8;
    assert!(software.iter().zip(&hardware).filter(is_close).count() * 100 > software.len() * 99);
}

#[test]
fn a_long_job_tells_its_frame() {
    let game = playing();
    let job = game.call("batch_step", json!({"steps": [{"type": "wait", "frames": 200_000}], "background": true}));
    let status = || game.call("batch_status", json!({"batch_id": job["batch_id"]}));
    eventually(|| status()["frame"].as_u64() > Some(25));
    has(&status(), json!({"executed": 0, "status": "running"}));
}

#[test]
#[cfg(target_os = "linux")]
fn an_unused_session_is_suspended_wakes_unnoticed_and_dies_with_its_server() {
    let game = playing();
    let stat = format!("/proc/{}/stat", game.call("session", json!({"action": "get"}))["pid"]);
    let state = || std::fs::read_to_string(&stat).ok().and_then(|it| it.rsplit_once(") ")?.1.chars().next());
    eventually(|| state() == Some('T'));
    let woken = game.wait(1);
    assert!(woken["frame"] == 21 && woken["notices"].is_null(), "{woken}");
    eventually(|| state() == Some('T'));
    game.process.lock().unwrap().kill().unwrap();
    eventually(|| state().is_none_or(|state| state == 'Z'));
}
