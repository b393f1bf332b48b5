//! Drives the real binary over stdio, and checks every result against what it publishes.
#![allow(dead_code)]

pub mod coverage;
pub mod disc;
pub mod emulator;
pub mod ferry;

pub use serde_json::{Value, json};
use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::{Arc, LazyLock, Mutex, mpsc};
use std::time::{Duration, Instant};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_emuprobe");
pub const DEMO_ISO: &[u8] = include_bytes!("../../examples/demo-game/demo.iso");
pub const DEMO_SYM: &str = include_str!("../../examples/demo-game/demo.sym");
pub const FIRST_LINE: &str = "こんばんは。ここは最後の灯台です。";
pub const FREE_RAM: &str = "0x09000000";
/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(120);

pub static SURFACE: LazyLock<Value> = LazyLock::new(|| surface_of("ppsspp"));
pub static DOS_SURFACE: LazyLock<Value> = LazyLock::new(|| surface_of("dosbox"));
static VALIDATORS: LazyLock<HashMap<String, jsonschema::Validator>> = LazyLock::new(|| validators(&SURFACE));
static DOS_VALIDATORS: LazyLock<HashMap<String, jsonschema::Validator>> = LazyLock::new(|| validators(&DOS_SURFACE));

fn surface_of(target: &str) -> Value {
    let dump = Command::new(PROGRAM).args(["--target", target, "surface", "dump"]).output().unwrap();
    serde_json::from_slice(&dump.stdout).unwrap()
}

fn validators(surface: &Value) -> HashMap<String, jsonschema::Validator> {
    let validator =
        |tool: &Value| (text(&tool["name"]).into(), jsonschema::validator_for(&tool["outputSchema"]).unwrap());
    items(&surface["tools"]).iter().map(validator).collect()
}

pub fn real_dosbox() -> Option<String> {
    std::env::var("EMUPROBE_TEST_DOSBOX").ok().filter(|path| !path.is_empty())
}

pub fn real_ppsspp() -> Option<String> {
    std::env::var("EMUPROBE_TEST_PPSSPP").ok().filter(|path| !path.is_empty())
}

pub fn is_windowed() -> bool {
    real_ppsspp().is_some_and(|path| !path.to_lowercase().contains("headless"))
}

/// Says, past the harness's capture, that a test lacks what it needs. True if it does.
pub fn skipped_unless(is_available: bool, needs: &str) -> bool {
    if !is_available {
        coverage::note(&format!("lacks {needs}"));
        _ = writeln!(std::io::stderr(), "NOT RUN: {} needs {needs}", std::thread::current().name().unwrap_or_default());
    }
    !is_available
}

pub fn has_python(module: &str) -> bool {
    let python = std::env::var("EMUPROBE_PYTHON").unwrap_or("python3".into());
    Command::new(python).args(["-c", &format!("import {module}")]).output().is_ok_and(|output| output.status.success())
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}

pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// One field of each item.
pub fn column(list: &Value, field: &str) -> Value {
    items(list).iter().map(|item| item[field].clone()).collect()
}

pub fn hex(value: &Value) -> u32 {
    u32::from_str_radix(&text(value)[2..], 16).unwrap()
}

pub fn symbol(name: &str) -> u32 {
    u32::from_str_radix(&DEMO_SYM.lines().find(|line| &line[9..] == name).unwrap()[..8], 16).unwrap()
}

/// Asserts that the value has these fields, at any depth.
#[track_caller]
pub fn has(whole: &Value, part: Value) {
    fn contains(whole: &Value, part: &Value) -> bool {
        part.as_object().map_or(whole == part, |fields| fields.iter().all(|(name, part)| contains(&whole[name], part)))
    }
    assert!(contains(whole, &part), "expected {part}\n      in {whole}");
}

#[track_caller]
pub fn mentions(whole: impl ToString, part: &str) {
    assert!(whole.to_string().contains(part), "expected `{part}` in {}", whole.to_string());
}

#[track_caller]
pub fn eventually(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < PATIENCE / 3, "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn pixels(path: &Value) -> (u32, Vec<u8>) {
    let mut reader = png::Decoder::new(BufReader::new(std::fs::File::open(text(path)).unwrap())).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    (reader.next_frame(&mut bytes).unwrap().width, bytes)
}

/// A project folder and a home folder of their own.
#[derive(Clone)]
pub struct World {
    folder: Arc<tempfile::TempDir>,
    variables: Vec<(String, String)>,
}

impl World {
    pub fn new() -> Self {
        let world = Self { folder: Arc::new(tempfile::tempdir().unwrap()), variables: Vec::new() };
        std::fs::create_dir_all(world.home()).and(std::fs::create_dir_all(world.path(".ppsspp-dfx"))).unwrap();
        real_ppsspp()
            .map_or(world.with("PPSSPP_DFX_TEST_MODE", "fake"), |path| world.with("PPSSPP_DFX_EXE_PATH", &path))
    }

    pub fn with(&self, name: &str, value: &str) -> Self {
        Self {
            folder: self.folder.clone(),
            variables: [self.variables.clone(), vec![(name.into(), value.into())]].concat(),
        }
    }

    /// With no emulator chosen for it.
    pub fn bare(&self) -> Self {
        self.with("PPSSPP_DFX_TEST_MODE", "").with("PPSSPP_DFX_EXE_PATH", "")
    }

    pub fn home(&self) -> PathBuf {
        self.folder.path().join("home")
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join("project").join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.path("").join(name);
        std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(path, contents)).unwrap();
    }

    pub fn configure(&self, name: &str, contents: impl AsRef<[u8]>) {
        self.write(format!(".ppsspp-dfx/config/{name}"), contents);
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        std::env::vars()
            .filter(|(name, _)| name.starts_with("PPSSPP_DFX_"))
            .for_each(|(name, _)| _ = command.env_remove(name));
        command.current_dir(self.path("")).envs(["HOME", "USERPROFILE"].map(|name| (name, self.home())));
        command
            .envs(["XDG_CONFIG_HOME", "APPDATA"].map(|name| (name, self.home().join(".config"))))
            .envs(self.variables.clone());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        self.command(PROGRAM).args(arguments).stdin(Stdio::null()).output().unwrap()
    }

    /// What a command that must succeed prints.
    #[track_caller]
    pub fn output(&self, arguments: &[&str]) -> String {
        let output = self.run(arguments);
        assert!(
            output.status.success(),
            "{}{}",
            String::from_utf8_lossy(&output.stdout),
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn serve(&self, flags: &[&str]) -> Server {
        let mut server = Server::spawn(self, flags);
        let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
        server.hello = server.request("initialize", hello)["result"].take();
        server.notify("notifications/initialized", json!({}));
        server
    }

    /// The demo game, paused on its first line, with its symbols known.
    pub fn play(&self) -> Server {
        let server = self.serve(&[]);
        server.call("session", json!({"action": "start", "iso_path": "demo", "paused": true}));
        server.learn_symbols();
        server.wait(20);
        server
    }
}

pub fn playing() -> Server {
    World::new().play()
}

pub struct Server {
    pub world: World,
    pub hello: Value,
    pub process: Mutex<Child>,
    pub notifications: Arc<Mutex<Vec<Value>>>,
    awaited: Arc<Mutex<HashMap<u64, mpsc::Sender<Value>>>>,
    last_id: Mutex<u64>,
    is_dos: bool,
}

pub struct Pending {
    pub id: u64,
    tool: String,
    action: Option<String>,
    is_dos: bool,
    reply: mpsc::Receiver<Value>,
}

impl Pending {
    pub fn message(&self) -> Value {
        self.reply.recv_timeout(PATIENCE).unwrap_or_else(|error| panic!("no answer to {}: {error}", self.tool))
    }

    /// The result, or the error's text.
    pub fn outcome(self) -> Result<Value, String> {
        let mut result = self.message()["result"].take();
        let said = text(&result["content"][0]["text"]).to_owned();
        let (surface, validators) = if self.is_dos { (&DOS_SURFACE, &DOS_VALIDATORS) } else { (&SURFACE, &VALIDATORS) };
        if result["isError"] == true {
            let (code, errors) = (json!(said[1..].split_once("] ").unwrap().0), &surface["errors"]);
            let own = errors["by_tool"].get(&self.tool).unwrap_or(&errors["by_tool"]["ppsspp_run_script"]);
            assert!(
                items(&errors["common"]).contains(&code) || items(own).contains(&code),
                "{} does not declare {said}",
                self.tool
            );
            coverage::note(&format!("error {}", text(&code)));
            return Err(said);
        }
        let value = result["structuredContent"].take();
        assert_eq!(said, value.to_string());
        let validator = validators.get(&self.tool).or(VALIDATORS.get(&self.tool.replace("dosbox_", "ppsspp_")));
        let validator = validator.unwrap_or_else(|| &VALIDATORS["ppsspp_run_script"]);
        validator.validate(&value).unwrap_or_else(|error| panic!("{}: {error} in {value}", self.tool));
        coverage::note(&format!("tool {}", self.tool));
        self.action.iter().for_each(|action| coverage::note(&format!("action {} {action}", self.tool)));
        Ok(value)
    }
}

impl Server {
    pub fn spawn(world: &World, flags: &[&str]) -> Self {
        let mut process =
            world.command(PROGRAM).args(flags).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(process.stdout.take().unwrap());
        let (notifications, awaited, last_id) = Default::default();
        let server = Self {
            world: world.clone(),
            hello: Value::Null,
            process: Mutex::new(process),
            notifications,
            awaited,
            last_id,
            is_dos: flags.contains(&"dosbox"),
        };
        let (notifications, awaited) = (server.notifications.clone(), server.awaited.clone());
        std::thread::spawn(move || {
            for line in output.lines().map_while(Result::ok) {
                let message: Value = serde_json::from_str(&line).expect("stdout carries MCP only");
                match message["id"].as_u64().and_then(|id| awaited.lock().unwrap().remove(&id)) {
                    Some(caller) => _ = caller.send(message),
                    None => notifications.lock().unwrap().push(message),
                }
            }
            awaited.lock().unwrap().clear();
        });
        server
    }

    fn full_name(&self, tool: &str) -> String {
        match self.is_dos {
            true if DOS_SURFACE["accepts"].get(tool).is_some() => tool.into(),
            true => format!("dosbox_{tool}"),
            false => format!("ppsspp_{tool}"),
        }
    }

    fn write(&self, message: Value) {
        self.write_line(message.to_string().as_bytes());
    }

    fn write_line(&self, line: &[u8]) {
        self.process.lock().unwrap().stdin.as_mut().unwrap().write_all(&[line, b"\n"].concat()).unwrap();
    }

    /// A call whose arguments are these bytes, which need not be JSON.
    pub fn begin_raw(&self, tool: &str, arguments: &[u8]) -> Pending {
        let (sender, reply) = mpsc::channel();
        let mut last_id = self.last_id.lock().unwrap();
        *last_id += 1;
        self.awaited.lock().unwrap().insert(*last_id, sender);
        let tool = self.full_name(tool);
        let head = format!(
            r#"{{"jsonrpc":"2.0","id":{last_id},"method":"tools/call","params":{{"name":"{tool}","arguments":"#
        );
        self.write_line(&[head.as_bytes(), arguments, b"}}"].concat());
        Pending { id: *last_id, tool, action: None, is_dos: self.is_dos, reply }
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.write(json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    pub fn send(&self, method: &str, params: Value) -> Pending {
        let ((sender, reply), mut last_id) = (mpsc::channel(), self.last_id.lock().unwrap());
        *last_id += 1;
        self.awaited.lock().unwrap().insert(*last_id, sender);
        self.write(json!({"jsonrpc": "2.0", "id": *last_id, "method": method, "params": params}));
        Pending {
            id: *last_id,
            tool: params["name"].as_str().unwrap_or(method).into(),
            action: params["arguments"]["action"].as_str().map(String::from),
            is_dos: self.is_dos,
            reply,
        }
    }

    pub fn request(&self, method: &str, params: Value) -> Value {
        self.send(method, params).message()
    }

    pub fn begin(&self, tool: &str, arguments: Value) -> Pending {
        self.send("tools/call", json!({"name": self.full_name(tool), "arguments": arguments}))
    }

    /// Begins a call, and returns once it has reported progress.
    pub fn under_way(&self, tool: &str, arguments: Value) -> Pending {
        let token = format!("{tool}-{}", self.last_id.lock().unwrap());
        let pending = self.send(
            "tools/call",
            json!({"name": self.full_name(tool), "arguments": arguments, "_meta": {"progressToken": token}}),
        );
        eventually(|| {
            self.notifications.lock().unwrap().iter().any(|message| message["params"]["progressToken"] == token)
        });
        pending
    }

    pub fn cancel(&self, pending: Pending) {
        self.notify("notifications/cancelled", json!({"requestId": pending.id}));
    }

    #[track_caller]
    pub fn call(&self, tool: &str, arguments: Value) -> Value {
        match self.begin(tool, arguments.clone()).outcome() {
            Ok(result) => result,
            Err(error) => panic!("{tool} {arguments}: {error}"),
        }
    }

    /// The message of a call that must fail with this code.
    #[track_caller]
    pub fn refuses(&self, tool: &str, arguments: Value, code: &str) -> String {
        match self.begin(tool, arguments).outcome() {
            Err(error) if error.starts_with(&format!("[{code}] ")) => error,
            other => panic!("{tool}: expected {code}, got {other:?}"),
        }
    }

    pub fn learn_symbols(&self) {
        self.world.write("demo.sym", DEMO_SYM);
        self.call("symbols", json!({"action": "import", "path": "demo.sym"}));
    }

    #[track_caller]
    pub fn word(&self, address: &str) -> u64 {
        self.call("read_memory", json!({"action": "read_u32", "address": address}))["value"].as_u64().unwrap()
    }

    #[track_caller]
    pub fn string(&self, address: impl Into<Value>) -> Value {
        self.call("read_memory", json!({"action": "read_string", "address": address.into()}))["value"].take()
    }

    #[track_caller]
    pub fn wait(&self, frames: u32) -> Value {
        self.call("wait_frames", json!({"frames": frames}))
    }

    #[track_caller]
    pub fn press(&self, button: &str) -> Value {
        self.call("press_button", json!({"button": button}))
    }

    #[track_caller]
    pub fn step(&self, action: &str) -> Value {
        self.call("step", json!({"action": action}))
    }

    pub fn register(&self, name: &str) -> u64 {
        self.call("query", json!({"action": "register", "name": name}))["data"]["uintValue"].as_u64().unwrap()
    }

    pub fn is_paused(&self) -> bool {
        self.call("get_pc", json!({}))["paused"] == true
    }

    pub fn screen(&self) -> Vec<u8> {
        pixels(&self.call("screenshot", json!({}))["file_path"]).1
    }

    pub fn ram_checksum(&self) -> Value {
        self.call("diff_memory", json!({"action": "snapshot"}))["checksum"].take()
    }

    pub fn events(&self, kind: &str) -> String {
        items(&self.call("events", json!({"kinds": [kind], "limit": 1000}))["events"])
            .iter()
            .map(|event| format!("{}\n", text(&event["text"])))
            .collect()
    }

    pub fn finished(&self, job: &Value) -> Value {
        let status = || self.call("batch_status", json!({"batch_id": job["batch_id"]}));
        eventually(|| !["queued", "running"].contains(&text(&status()["status"])));
        status()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let process = self.process.get_mut().unwrap_or_else(|poisoned| poisoned.into_inner());
        process.stdin.take();
        _ = process.wait();
    }
}
