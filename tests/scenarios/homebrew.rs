//! Programs that we did not write. EMUPROBE_TEST_AUTOTESTS names a checkout of hrydgard/pspautotests.

use super::translating::opened;
use crate::support::*;

fn path(program: &str) -> Option<String> {
    let folder = std::env::var("EMUPROBE_TEST_AUTOTESTS").ok().filter(|_| real_ppsspp().is_some());
    skipped_unless(folder.is_some(), "real PPSSPP and EMUPROBE_TEST_AUTOTESTS");
    Some(format!("{}/{program}", folder?))
}

fn started(program: &str) -> Option<Server> {
    let (path, game) = (path(program)?, World::new().serve(&[]));
    game.call("session", json!({"action": "start", "iso_path": path, "paused": true}));
    Some(game)
}

#[test]
fn an_opened_program_has_the_code_functions_and_references_of_the_running_one() {
    for program in ["demos/cubevfpu.prx", "demos/cube.pbp", "tests/cpu/fpu/fpu.prx"] {
        let (Some(live), Some(path)) = (started(program), path(program)) else { return };
        let file = opened(&live.world, &path);
        let functions = file.call("query", json!({"action": "funcs", "top_n": 20}))["data"]["functions"].take();
        assert_eq!(items(&functions).len(), 20);
        for function in items(&functions) {
            let [live, file] = [&live, &file].map(|game| {
                let at = json!({"address": function["address"]});
                let (code, graph) = (game.call("disassemble", at.clone()), game.call("function", at.clone()));
                let references = game.call("xrefs", at)["references"].take();
                let calls: Vec<_> = items(&references).iter().filter(|it| it["kind"] == "call").cloned().collect();
                [column(&code["instructions"], "encoding"), graph["blocks"].clone(), column(&calls.into(), "from")]
            });
            assert_eq!(live, file, "{program} {function}");
        }
    }
}

#[test]
fn a_step_out_of_a_callback_or_an_interrupt_handler_is_one_step() {
    for (program, kernel_stub) in
        [("tests/threads/callbacks/notify.prx", "0x08000018"), ("tests/intr/vblank/vblank.prx", "0x08000020")]
    {
        let Some(game) = started(program) else { return };
        let before = game.call("step", json!({"action": "run_until", "address": kernel_stub}));
        let after = game.step("into");
        assert!(after["steps"] == 1 && after["pc"] != kernel_stub, "{after}");
        assert!(after["ticks"].as_u64() < before["ticks"].as_u64().map(|ticks| ticks + 10_000), "{before} {after}");
    }
}

#[test]
fn a_backtrace_goes_on_from_a_leaf_that_ppsspp_has_joined_to_its_neighbour() {
    let Some(game) = started("demos/text.pbp") else { return };
    game.wait(5);
    game.call("step", json!({"action": "run_until", "address": "0x08903B28"}));
    let frames = game.call("query", json!({"action": "backtrace"}))["data"]["frames"].take();
    assert!(items(&frames).len() >= 3, "{frames}");
    has(&game.step("out"), json!({"pc": frames[1]["pc"]}));
}

#[test]
fn a_texture_whose_alpha_is_ignored_is_shown_and_a_clear_is_no_draw() {
    for program in ["demos/rendertarget.elf", "demos/clut.pbp"] {
        let Some(game) = started(program) else { return };
        game.wait(20);
        let dumped = game.call("dump_texture", json!({}));
        assert_eq!(items(&dumped["textures"]).len(), 1, "{dumped}");
        assert!(pixels(&dumped["file_path"]).1.chunks(4).all(|pixel| pixel[3] == 255), "{program}");
    }
}

#[test]
fn a_game_that_lives_in_system_calls_is_profiled_and_restored() {
    let Some(game) = started("demos/cubevfpu.prx") else { return };
    game.wait(10);
    assert!(game.call("perf", json!({"action": "profile"}))["samples"].as_u64() > Some(20));
    game.call("checkpoint", json!({"action": "save", "name": "spinning"}));
    has(&game.call("checkpoint", json!({"action": "restore", "name": "spinning"})), json!({"verified": true}));
}

#[test]
fn a_program_that_finishes_keeps_its_trace() {
    let Some(game) = started("tests/rtc/rtc.prx") else { return };
    let trace = game.call("trace", json!({"mode": "calls", "count": 5000}));
    has(&trace["stop"], json!({"reason": "exit", "symbol": "sceKernelExitGame"}));
    mentions(&trace["text"], "sceKernel");
}
