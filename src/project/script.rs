//! Runs a script as a child process that speaks JSON lines. docs/scripts.md has the protocol.

use super::manifest::Script;
use super::{Project, files};
use crate::call::Call;
use crate::error::{Result, excerpt};
use crate::platform::{PYTHONS, Process};
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::{Arc, mpsc};
use std::time::Duration;

const ADAPTER: &str = include_str!("adapter.py");
const DEFAULT_TIMEOUT_S: u16 = 30;
const LONGEST_LINE: u64 = 16 << 20;
const KEPT_STDERR: usize = 1500;

/// Answers a script's `call` of a tool.
pub type Caller<'a> = &'a dyn Fn(&Call, &str, Value) -> Result<Value>;

impl Project {
    /// Sends `request`, serves the script's calls, and returns its `output`.
    pub fn run_script(&self, call: &Call, script: &Script, mut request: Value, caller: Caller) -> Result<Value> {
        let seconds = script.timeout_s.unwrap_or(DEFAULT_TIMEOUT_S);
        let call = call.within(Duration::from_secs(seconds.into()));
        request["version"] = 1.into();
        request["project_root"] = self.root.to_string_lossy().into();
        let mut child = Child::spawn(self.command(script, &mut request)?, script)?;
        child.send(&request);
        loop {
            call.check_cancelled()?;
            if call.is_overdue() {
                bail!(
                    ScriptTimeout,
                    "{} did not finish in time (timeout_s is {seconds}){}",
                    script.name,
                    child.last_words()
                );
            }
            let mut message = match child.messages.recv_timeout(Duration::from_millis(20)) {
                Ok(message) => message,
                Err(mpsc::RecvTimeoutError::Timeout) => continue,
                Err(mpsc::RecvTimeoutError::Disconnected) => {
                    // Its last words and status arrive just after its output closes.
                    std::thread::sleep(Duration::from_millis(50));
                    let status = child
                        .process
                        .child
                        .try_wait()
                        .ok()
                        .flatten()
                        .map_or("it closed its output".into(), |status| status.to_string());
                    bail!(ScriptContractError, "{} ended with no output ({status}){}", script.name, child.last_words());
                }
            };
            if let Some(tool) = message["call"].as_str().map(String::from) {
                child.send(&match caller(&call.nested(), &tool, message["arguments"].take()) {
                    Ok(result) => json!({"result": result}),
                    Err(error) => json!({"error": error.to_string(), "code": error.code.name()}),
                });
            } else if let Some(why) = message["error"].as_str() {
                bail!(ScriptContractError, "{}: {}", script.name, excerpt(why, 3000));
            } else if let Some(output) = message.get_mut("output") {
                return Ok(output.take());
            }
        }
    }

    fn command(&self, script: &Script, request: &mut Value) -> Result<Command> {
        let mut command = match script.command.split_first() {
            Some((program, arguments)) => {
                let is_path = program.contains(['/', '\\']);
                let mut command =
                    Command::new(if is_path { files::expand(&self.root, program) } else { program.into() });
                command.args(arguments);
                command
            }
            None => {
                let path = self.script_path(script)?;
                request["python"] = json!({"path": path, "entry": script.entry(), "input_model": script.input_model, "output_model": script.output_model});
                let mut command = Command::new(self.python());
                command.args(["-B", "-X", "utf8", "-c", ADAPTER]);
                command
            }
        };
        command.current_dir(&self.root).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        Ok(command)
    }

    /// EMUPROBE_PYTHON, else the project's virtual environment, else the one on PATH.
    fn python(&self) -> PathBuf {
        let mut local = [".venv/bin/python", ".venv/Scripts/python.exe"].into_iter().map(|path| self.root.join(path));
        let found =
            std::env::var_os("EMUPROBE_PYTHON").map(PathBuf::from).or_else(|| local.find(|path| path.is_file()));
        found.or_else(|| find_program(PYTHONS, &[])).unwrap_or(PYTHONS[0].into())
    }
}

/// The first of `names` on PATH or in `more_folders`.
pub fn find_program(names: &[&str], more_folders: &[PathBuf]) -> Option<PathBuf> {
    let in_more_folders = |name| more_folders.iter().find_map(|folder| which::which(folder.join(name)).ok());
    names.iter().find_map(|name| which::which(name).ok().or_else(|| in_more_folders(name)))
}

/// A thread for each pipe, so that a script that stops reading or floods its output blocks only itself.
struct Child {
    process: Process,
    input: mpsc::Sender<String>,
    messages: mpsc::Receiver<Value>,
    stderr: Arc<Mutex<Vec<u8>>>,
}

impl Child {
    fn spawn(command: Command, script: &Script) -> Result<Self> {
        let program = command.get_program().to_string_lossy().into_owned();
        let mut process = Process::spawn(command).map_err(|error| {
            error!(ScriptContractError, "cannot run {program} for {}: {error}", script.name)
                .then("Install it, or set EMUPROBE_PYTHON for a Python script.")
        })?;
        let (Some(mut stdin), Some(stdout), Some(mut errors)) =
            (process.child.stdin.take(), process.child.stdout.take(), process.child.stderr.take())
        else {
            bail!(Internal, "the script has no pipes");
        };
        let (input, lines) = mpsc::channel::<String>();
        std::thread::spawn(move || lines.iter().try_for_each(|line| stdin.write_all(line.as_bytes())));
        let (report, messages) = mpsc::sync_channel(4);
        std::thread::spawn(move || {
            let mut reader = BufReader::new(stdout);
            let mut line = Vec::new();
            while reader.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).is_ok_and(|size| size > 0) {
                // Anything else is a stray print.
                if serde_json::from_slice::<Value>(&line)
                    .is_ok_and(|message| message.is_object() && report.send(message).is_err())
                {
                    break;
                }
                line.clear();
            }
        });
        let stderr = Arc::new(Mutex::new(Vec::new()));
        let kept = stderr.clone();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(size @ 1..) = errors.read(&mut buffer) {
                tracing::debug!(script = %String::from_utf8_lossy(&buffer[..size]).trim_end());
                let mut kept = kept.lock();
                kept.extend(&buffer[..size]);
                let excess = kept.len().saturating_sub(KEPT_STDERR);
                kept.drain(..excess);
            }
        });
        Ok(Self { process, input, messages, stderr })
    }

    fn send(&self, message: &Value) {
        _ = self.input.send(format!("{message}\n"));
    }

    fn last_words(&self) -> String {
        let words = String::from_utf8_lossy(&self.stderr.lock()).trim().to_owned();
        if words.is_empty() { words } else { format!("; it printed: {words}") }
    }
}
