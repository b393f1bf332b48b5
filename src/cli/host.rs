//! The background process that keeps a shell's sessions between calls. It ends with its last session.
//!
//! It listens on loopback, and serves only callers who can read its token from a file private to the user.

use super::{Options, say};
use crate::call::{Call, FOREGROUND};
use crate::error::{Error, Result};
use crate::project::{Project, files};
use crate::tools::{App, Family};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

const LONGEST_MESSAGE: u64 = 32 << 20;

#[derive(Serialize, Deserialize)]
struct Card {
    version: u32,
    port: u16,
    token: String,
    flags: Vec<String>,
}

pub struct Connection(TcpStream, String);

fn card_path(project: &Project, options: &Options) -> PathBuf {
    project.folder(&format!("host{}.json", options.suffix()))
}

/// The project's host, started first if `may_start`.
pub fn reach<F: Family>(options: &Options, may_start: bool) -> Result<Option<Connection>> {
    let project = options.project()?;
    let path = card_path(&project, options);
    let _lock = may_start.then(|| files::lock(&path)).transpose()?;
    let connect = || {
        let card: Card = serde_json::from_slice(&std::fs::read(&path).ok()?).ok()?;
        Some((TcpStream::connect((Ipv4Addr::LOCALHOST, card.port)).ok()?, card))
    };
    let mut found = connect();
    if found.is_none() && may_start {
        let mut command = crate::mcp::client::own_command()?;
        command
            .arg("host")
            .args(options.all_flags()?)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        crate::platform::isolate(&mut command);
        // What would stop the host is reported here, where someone is listening.
        options.app::<F>()?;
        let ready = command.spawn().map_err(Error::file(&path))?.stdout.take();
        ready.into_iter().for_each(|output| _ = BufReader::new(output).read_line(&mut String::new()));
        found =
            Some(connect().ok_or_else(|| error!(FileError, "the background host could not write {}", path.display()))?);
    }
    match found {
        Some((_, card)) if !options.flags().is_empty() && card.flags != options.flags() => Err(error!(
            PolicyDenied,
            "this project's sessions were started with other flags: [{}]",
            card.flags.join(" ")
        )
        .then("Stop them first.")),
        found => Ok(found.map(|(stream, card)| Connection(stream, card.token))),
    }
}

fn receive(stream: &TcpStream) -> Value {
    let mut line = String::new();
    _ = BufReader::new(stream.take(LONGEST_MESSAGE)).read_line(&mut line);
    serde_json::from_str(&line).unwrap_or_default()
}

impl Connection {
    pub fn call(mut self, tool: &str, arguments: &Value) -> Result<Value> {
        _ = self
            .0
            .write_all(format!("{}\n", json!({"token": self.1, "tool": tool, "arguments": arguments})).as_bytes());
        _ = self.0.set_read_timeout(Some(2 * FOREGROUND));
        let mut reply = receive(&self.0);
        match reply.get_mut("result").map(Value::take) {
            Some(result) => Ok(result),
            None => Err(reply["error"]
                .as_str()
                .map_or(error!(SessionNotFound, "the background host has gone"), Error::from_text)),
        }
    }
}

pub fn serve<F: Family>(app: &Arc<App<F>>, options: &Options) -> Result<()> {
    let path = card_path(&app.project, options);
    let mut secret = [0; 16];
    let failed = Error::file(&path);
    getrandom::fill(&mut secret).map_err(|error| error!(Internal, "no randomness: {error}"))?;
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).map_err(&failed)?;
    let card = Card {
        version: 1,
        port: listener.local_addr().map_err(&failed)?.port(),
        token: crate::bytes::to_hex(&secret, ""),
        flags: options.flags(),
    };
    // A temporary file is readable by its owner alone.
    let mut file = tempfile::NamedTempFile::new_in(app.project.folder("")).map_err(&failed)?;
    file.write_all(crate::contract::to_value(&card).to_string().as_bytes()).map_err(&failed)?;
    file.persist(&path).map_err(|error| failed(error.error))?;
    say("ready");
    let active = AtomicUsize::new(0);
    let attend = |mut stream: TcpStream| {
        _ = stream.set_read_timeout(Some(2 * FOREGROUND));
        let mut request = receive(&stream);
        if request["token"] != card.token {
            return;
        }
        active.fetch_add(1, Ordering::SeqCst);
        let call = Call::new(FOREGROUND);
        // The caller sends nothing more, so a read ends only when it has gone.
        if let (Ok(mut caller), call) = (stream.try_clone(), call.clone()) {
            std::thread::spawn(move || caller.read(&mut [0]).map(|_| call.cancel()));
        }
        let arguments = request["arguments"].take();
        let outcome = app.call(&call, request["tool"].as_str().unwrap_or_default(), arguments);
        let is_last = active.fetch_sub(1, Ordering::SeqCst) == 1 && app.sessions.list().is_empty();
        if is_last {
            _ = std::fs::remove_file(&path);
        }
        _ = stream.write_all(
            format!(
                "{}\n",
                outcome.map_or_else(|error| json!({"error": error.to_string()}), |result| json!({"result": result}))
            )
            .as_bytes(),
        );
        if is_last {
            std::process::exit(0);
        }
    };
    std::thread::scope(|scope| {
        for stream in listener
            .incoming()
            .inspect(|accepted| _ = accepted.as_ref().map_err(|_| std::thread::sleep(Duration::from_millis(50))))
            .flatten()
        {
            scope.spawn(|| attend(stream));
        }
    });
    Ok(())
}
