use crate::support::*;
use crate::{failure, typing};

/// Stops its session even if the test fails, since nothing else would.
struct Shell(World);

impl Shell {
    fn start(flags: &[&str]) -> Self {
        let shell = Self(World::new());
        shell.0.output(
            &[flags, &["call", "session", r#"{"action": "start", "iso_path": "demo", "paused": true}"#]].concat(),
        );
        shell
    }

    #[track_caller]
    fn call(&self, tool: &str, arguments: Value) -> Value {
        serde_json::from_str(&self.0.output(&["call", tool, &arguments.to_string()])).unwrap()
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        self.0.run(&["call", "session", r#"{"action": "stop"}"#]);
    }
}

#[test]
fn a_session_lasts_across_calls_until_it_is_stopped() {
    let shell = Shell::start(&[]);
    shell.call("wait_frames", json!({"frames": 20}));
    shell.call("ppsspp_write_memory", json!({"address": FREE_RAM, "data": "0x1234", "format": "u32"}));
    has(&shell.call("read_memory", json!({"action": "read_u32", "address": FREE_RAM})), json!({"value": 0x1234}));
    mentions(failure(&shell.0, &["call", "disassemble", r#"{"address": "nowhere"}"#]), "[ADDR_INVALID]");
    mentions(failure(&World::new(), &["call", "get_pc"]), "[SESSION_NOT_FOUND]");
    shell.call("session", json!({"action": "stop"}));
    assert!(!shell.0.path(".ppsspp-dfx/host.json").exists());
    mentions(failure(&shell.0, &["call", "get_pc"]), "[SESSION_NOT_FOUND]");
}

#[test]
fn a_later_call_keeps_the_limits_that_the_session_began_with() {
    let shell = Shell::start(&["--read-only"]);
    let write = json!({"address": FREE_RAM, "data": "1"}).to_string();
    mentions(failure(&shell.0, &["call", "write_memory", &write]), "[POLICY_DENIED]");
    mentions(failure(&shell.0, &["--max-calls", "99", "call", "write_memory", &write]), "started with other flags");
}

#[test]
fn a_failed_start_leaves_no_host() {
    let world = World::new();
    mentions(
        failure(&world, &["call", "session", r#"{"action": "start", "iso_path": "none.iso"}"#]),
        "[ISO_NOT_FOUND]",
    );
    assert!(!world.path(".ppsspp-dfx/host.json").exists());
}

#[test]
fn help_comes_from_the_schema() {
    let world = World::new();
    let list = world.output(&["call"]);
    items(&SURFACE["tools"]).iter().for_each(|tool| mentions(&list, &format!("\n{}: ", text(&tool["name"]))));
    let help = world.output(&["call", "batch_step", "--help"]);
    for part in
        ["emuprobe call ppsspp_batch_step '{", "\n  steps (required): array", "\n    button: string", "\"abort\""]
    {
        mentions(&help, part);
    }
    mentions(failure(&world, &["call", "fly", "--help"]), "there is no tool ppsspp_fly");
}

#[test]
fn arguments_may_come_from_stdin_and_must_be_json() {
    let world = World::new();
    let output = typing(&world, &["call", "convert_address", "-"], "\u{FEFF}{\"address\": \"0x10\"}\r\n");
    has(&serde_json::from_slice(&output.stdout).unwrap(), json!({"converted": "0x08804010"}));
    mentions(failure(&world, &["call", "health", "{oops"]), "[ARGS_INVALID] the arguments are not JSON");
    mentions(failure(&world, &["call", "health", "[1]"]), "[ARGS_INVALID]");
}
