//! DOSBox-X's own debugger, in builds that have it. Commands are typed at its terminal, and answered in its log.

use crate::error::{Error, Result};
use std::fs::File;
use std::io::{Read, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// A rejected command stays on the line, and this erases it.
const CLEAR_LINE: &str = "\x15";
const F11: &str = "\x1B[23~";
const ANSWERED_WITHIN: Duration = Duration::from_secs(10);
/// What is typed just before a stop is thrown away, so a question is asked again.
const ASK_EVERY: Duration = Duration::from_millis(60);

pub struct Terminal {
    keyboard: File,
    log_path: PathBuf,
    log: Option<File>,
    unread: String,
    /// It draws its screen when it stops.
    has_drawn: Arc<AtomicBool>,
    /// Each question ends with a new number, whose echo shows that all before it is answered.
    marks: u32,
    asked_at: Option<Instant>,
}

impl Terminal {
    pub fn new(keyboard: File, log_path: PathBuf) -> Self {
        let has_drawn = Arc::<AtomicBool>::default();
        let (screen, drawn) = (keyboard.try_clone(), has_drawn.clone());
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while screen.as_ref().is_ok_and(|mut screen| screen.read(&mut buffer).is_ok_and(|size| size > 0)) {
                drawn.store(true, Ordering::Relaxed);
            }
        });
        Self { keyboard, log_path, log: None, unread: String::new(), has_drawn, marks: 0xA0_0000, asked_at: None }
    }

    fn type_in(&mut self, keys: &str) -> Result<()> {
        self.keyboard.write_all(keys.as_bytes()).map_err(|_| error!(SessionExpired, "DOSBox-X has ended"))
    }

    fn mark(&mut self) -> Result<()> {
        self.marks += 1;
        self.asked_at = Some(Instant::now());
        self.type_in(&format!("{CLEAR_LINE}EV {:X}\r", self.marks))
    }

    /// All that was logged before the echo of a mark from `first` on, once there is one.
    fn answered(&mut self, first: u32) -> Result<Option<String>> {
        self.log = self.log.take().or_else(|| File::open(&self.log_path).ok());
        let mut bytes = Vec::new();
        self.log
            .iter_mut()
            .try_for_each(|log| log.read_to_end(&mut bytes).map(drop))
            .map_err(Error::file(&self.log_path))?;
        self.unread += &String::from_utf8_lossy(&bytes);
        let is_mark =
            |line: &str| u32::from_str_radix(line.trim(), 16).is_ok_and(|it| (first..=self.marks).contains(&it));
        Ok(self.unread.lines().any(is_mark).then(|| std::mem::take(&mut self.unread)))
    }

    /// Whether a game that was let run has stopped. It does not wait.
    pub fn has_stopped(&mut self) -> Result<bool> {
        if self.answered(self.marks)?.is_some() {
            return Ok(true);
        }
        // Only a stopped debugger reads the terminal, so little may be typed while it runs.
        if self.asked_at.is_none_or(|at| at.elapsed() > ASK_EVERY) && self.has_drawn.swap(false, Ordering::Relaxed) {
            self.unread.clear();
            self.mark()?;
        }
        Ok(false)
    }

    pub fn await_stop(&mut self) -> Result<()> {
        self.wait(|terminal| terminal.has_stopped().map(|has| has.then_some(())))
    }

    fn wait<T>(&mut self, mut attempt: impl FnMut(&mut Self) -> Result<Option<T>>) -> Result<T> {
        let began = Instant::now();
        while began.elapsed() < ANSWERED_WITHIN {
            if let Some(found) = attempt(self)? {
                return Ok(found);
            }
            std::thread::sleep(Duration::from_millis(1));
        }
        bail!(DosboxTimeout, "DOSBox-X's debugger was silent for {} s", ANSWERED_WITHIN.as_secs())
    }

    /// At a stop. Returns what they have logged.
    pub fn ask(&mut self, commands: &[String]) -> Result<String> {
        commands.iter().try_for_each(|command| self.type_in(&format!("{CLEAR_LINE}{command}\r")))?;
        self.mark()?;
        self.wait(|terminal| terminal.answered(terminal.marks))
    }

    pub fn values<const N: usize>(&mut self, names: [&str; N]) -> Result<[u32; N]> {
        let log = self.ask(&[format!("EV {}", names.join(" "))])?;
        let line = log.lines().skip_while(|line| !line.contains(&format!("'{}'", names.join(" ")))).nth(1);
        let values = Vec::from_iter(
            line.unwrap_or_default().split(' ').filter_map(|it| u32::from_str_radix(it.trim(), 16).ok()),
        );
        values.try_into().map_err(|_| error!(DosboxTimeout, "DOSBox-X's debugger did not give {}", names.join(" ")))
    }

    pub fn run(&mut self) -> Result<()> {
        self.leave(&format!("{CLEAR_LINE}RUN\r"))
    }

    pub fn step(&mut self) -> Result<()> {
        self.leave(F11)
    }

    fn leave(&mut self, keys: &str) -> Result<()> {
        // No earlier mark may pass for the next stop's.
        (self.marks, self.asked_at) = (self.marks + 1, None);
        self.type_in(keys)
    }
}
