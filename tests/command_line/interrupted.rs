//! A kill, or a full disk, at each step that changes a file. strace brings them about.

use crate::support::ferry::{self, FERRY_ISO};
use crate::support::*;
use std::collections::{BTreeSet, HashMap};
use std::io::Write;
use std::process::Stdio;

const FAULTS: [(&str, &str); 8] = [
    ("write", "signal=KILL"),
    ("rename", "signal=KILL"),
    ("renameat", "signal=KILL"),
    ("fdatasync", "signal=KILL"),
    ("ftruncate", "signal=KILL"),
    // With the plus, every later write fails too.
    ("write", "error=ENOSPC+"),
    ("fdatasync", "error=ENOSPC+"),
    ("mkdir", "error=ENOSPC+"),
];

/// Runs the program once for each place where each fault can strike, and returns how often that was.
fn interrupt_everywhere(
    prepare: impl Fn() -> World,
    run: impl Fn(&mut std::process::Command),
    check: impl Fn(&World),
) -> u32 {
    let traced = |options: &[String]| {
        let world = prepare();
        let log = world.home().join("strace.log");
        let mut strace = world.command("strace");
        run(strace
            .arg("-f")
            .args(options)
            .arg("-o")
            .arg(&log)
            .arg(PROGRAM)
            .stdout(Stdio::null())
            .stderr(Stdio::null()));
        (super::read(log), world)
    };
    // strace counts each thread's calls. Those that write to the terminal, or to an event, change no file.
    let (log, _) = traced(&["-y".into(), "-e".into(), "trace=%file,%desc".into()]);
    let (mut counts, mut places) = (HashMap::new(), BTreeSet::new());
    for (thread, rest) in log.lines().filter_map(|line| line.split_once(' ')) {
        let Some((system_call, arguments)) = rest.trim_start().split_once('(') else { continue };
        let number = counts.entry((thread, system_call)).and_modify(|count| *count += 1).or_insert(1);
        if arguments.split(", ").take(2).any(|it| it.contains("/project/")) {
            places.insert((system_call, *number));
        }
    }
    let mut struck = 0;
    for (system_call, fault) in FAULTS {
        let (fault, onward) = fault.split_at(fault.trim_end_matches('+').len());
        for (_, number) in places.iter().filter(|(name, _)| *name == system_call) {
            println!("{fault} at {system_call} {number}");
            let (log, world) = traced(&[
                format!("--trace={system_call}"),
                format!("--inject={system_call}:{fault}:when={number}{onward}"),
            ]);
            struck += u32::from(log.contains("INJECTED") || log.contains("killed by SIGKILL"));
            check(&world);
        }
    }
    struck
}

fn lacks_strace() -> bool {
    let traced = std::process::Command::new("strace").args(["-o", "/dev/null", "true"]).status();
    skipped_unless(traced.is_ok_and(|status| status.success()), "strace")
}

#[test]
fn a_build_leaves_a_whole_disc_and_no_patch_of_another() {
    if lacks_strace() {
        return;
    }
    const BUILD: [&str; 4] = ["build", "ferry.iso", "-o", "out/english.iso"];
    let outputs =
        |world: &World| ["iso", "xdelta"].map(|kind| std::fs::read(world.path(&format!("out/english.{kind}"))).ok());
    let prepare = || {
        let world = ferry::translated_world();
        world.write("out/english.iso", "the last disc");
        world.write("out/english.xdelta", "its patch");
        world
    };
    let clean = prepare();
    let old = outputs(&clean);
    clean.output(&BUILD);
    let new = outputs(&clean);
    let check = |world: &World| {
        let [disc, patch] = outputs(world);
        let [_, fitting] = [&old, &new].into_iter().find(|pair| pair[0] == disc).expect("the disc is neither");
        assert!(patch.is_none() || patch == *fitting);
        assert!(std::fs::read(world.path("ferry.iso")).unwrap() == FERRY_ISO);
        world.output(&BUILD);
        assert!(outputs(world) == new);
    };
    assert!(interrupt_everywhere(prepare, |strace| _ = strace.args(BUILD).status().unwrap(), check) >= 10);
}

#[test]
fn a_migration_leaves_every_patch_of_the_old_journal() {
    if lacks_strace() {
        return;
    }
    const JOURNAL: &str = ".ppsspp-dfx/patches/EMUP00001.jsonl";
    let prepare = || {
        let world = World::new();
        world.write(JOURNAL, include_bytes!("../stored/0.1.0/.ppsspp-dfx/patches/EMUP00001.jsonl"));
        world
    };
    let patches = |world: &World| {
        let disc = world.serve(&[]);
        disc.call("session", json!({"action": "open", "iso_path": "demo"}));
        (disc.call("patches", json!({"action": "list"}))["patches"].take(), disc)
    };
    let write = json!({"file": "SCRIPT.BIN", "address": "0x2", "data": "7"});
    let run = |strace: &mut std::process::Command| {
        let mut server = strace.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut replies = std::io::BufRead::lines(std::io::BufReader::new(server.stdout.take().unwrap()));
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        let open = json!({"name": "ppsspp_session", "arguments": {"action": "open", "iso_path": "demo"}});
        let write = json!({"name": "ppsspp_write_memory", "arguments": write});
        let mut input = server.stdin.take().unwrap();
        let (replied, waiting) = std::sync::mpsc::channel();
        std::thread::spawn(move || replies.try_for_each(|_| replied.send(())));
        for (id, (method, params)) in
            [("initialize", hello), ("tools/call", open), ("tools/call", write)].iter().enumerate()
        {
            _ = writeln!(input, "{}", json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
            // On a full disk even the reply may not be written.
            _ = waiting.recv_timeout(std::time::Duration::from_secs(2));
        }
        drop(input);
        server.wait().unwrap();
    };
    let (before, _) = patches(&prepare());
    let migrated = std::cell::Cell::new([0, 0]);
    let check = |world: &World| {
        let is_migrated = !super::read(world.path(JOURNAL)).contains("\"version\":1,");
        migrated.update(|mut counts| {
            counts[usize::from(is_migrated)] += 1;
            counts
        });
        let (after, disc) = patches(world);
        assert_eq!(items(&after)[..items(&before).len()], *items(&before));
        disc.call("write_memory", write.clone());
    };
    interrupt_everywhere(prepare, run, check);
    assert!(!migrated.get().contains(&0), "the faults must fall on both sides of the swap");
}
