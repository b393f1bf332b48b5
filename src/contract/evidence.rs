//! The evidence log: one JSON line for each call.

use crate::error::{Error, Result};
use parking_lot::Mutex;
use serde_json::{Value, json};
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

const FORMAT_VERSION: u32 = 1;
const LONGEST_INLINE_RESULT: usize = 16 * 1024;

pub struct Evidence {
    path: PathBuf,
    log: Mutex<Log>,
}

struct Log {
    file: File,
    lines: u64,
    failure: Option<Error>,
}

pub struct Record<'a> {
    pub tool: &'a str,
    pub arguments: Value,
    pub outcome: &'a Result<Value>,
    pub depth: u32,
    pub elapsed: Duration,
    pub cpu: Value,
}

impl Evidence {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::options().create(true).append(true).open(path).map_err(Error::file(path))?;
        Ok(Self { path: path.into(), log: Mutex::new(Log { file, lines: 0, failure: None }) })
    }

    /// A run that must leave evidence does not go on without it.
    pub(super) fn check(&self) -> Result<()> {
        self.log.lock().failure.clone().map_or(Ok(()), Err)
    }

    pub(super) fn record(&self, record: Record) {
        let log = &mut *self.log.lock();
        log.lines += 1;
        let mut line = json!({
            "version": FORMAT_VERSION,
            "sequence": log.lines,
            "time": humantime::format_rfc3339_millis(SystemTime::now()).to_string(),
            "elapsed_ms": record.elapsed.as_millis() as u64,
            "depth": record.depth,
            "tool": record.tool,
            "arguments": record.arguments,
            "cpu": record.cpu,
        });
        match record.outcome {
            Ok(result) => {
                let text = result.to_string();
                line["bytes"] = text.len().into();
                if text.len() <= LONGEST_INLINE_RESULT {
                    line["result"] = result.clone();
                } else {
                    line["result_sha256"] = crate::bytes::digest(text.as_bytes()).into();
                }
            }
            Err(error) => {
                line["bytes"] = error.to_string().len().into();
                line["error"] = json!({"code": error.code.name(), "message": error.to_string()});
            }
        }
        // One unbuffered write, before the answer is sent: a kill loses no answered call.
        if let Err(error) = log.file.write_all(format!("{line}\n").as_bytes()) {
            log.failure = Some(Error::file(&self.path)(error).then("Evidence cannot be kept; stop the session."));
        }
    }
}
