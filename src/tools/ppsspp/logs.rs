//! The emulator's log.

use super::wire as w;
use super::{App, cap};
use crate::call::Call;
use crate::contract::Handle;
use crate::error::{Error, Result, excerpt};
use crate::ppsspp::launch::logs_by_age;
use std::io::{BufRead, BufReader, Read};

const USUAL_LOG_LINES: usize = 50;
/// PPSSPP marks a line's level with a letter before its channel.
const TROUBLE: [&str; 5] = ["ERROR", "WARNING", "CRASH", " E[", " W["];

impl Handle<w::AnalyzeLogArgs> for App {
    fn handle(&self, call: &Call, args: w::AnalyzeLogArgs) -> Result<w::AnalyzeLogOutput> {
        args.session_id.as_deref().map(|id| self.sessions.peek(Some(id))).transpose()?;
        let of_session =
            || self.sessions.peek(args.session_id.as_deref()).ok()?.emulator().map(|emulator| emulator.log.clone());
        let path = match args.log_path.as_deref() {
            Some(path) => self.project.input_path(path, &self.project.output_folder(""))?,
            None => of_session()
                .or_else(|| logs_by_age(&self.project.output_folder("logs")).pop())
                .ok_or_else(|| error!(FileError, "no emulator has written a log yet").then("Start a session."))?,
        };
        let mut reader = BufReader::new(std::fs::File::open(&path).map_err(Error::file(&path))?);
        let mut matches = Vec::new();
        let mut line = Vec::new();
        let most = if args.limit == 0 { USUAL_LOG_LINES } else { args.limit as usize };
        for line_no in 1.. {
            line.clear();
            if matches.len() > most
                || reader.by_ref().take(1 << 20).read_until(b'\n', &mut line).map_err(Error::file(&path))? == 0
            {
                break;
            }
            call.check()?;
            let text = String::from_utf8_lossy(&line);
            let is_trouble = TROUBLE.iter().any(|word| text.contains(word));
            let has_filter = args.filter.as_deref().map(|filter| text.contains(filter));
            let is_wanted = match args.filter_mode {
                w::AnalyzeLogArgsFilterMode::Any => is_trouble || has_filter == Some(true),
                w::AnalyzeLogArgsFilterMode::All => is_trouble && has_filter != Some(false),
            };
            if is_wanted {
                matches.push(w::LogLine { line_no, text: excerpt(text.trim_end(), 200) });
            }
        }
        let truncated = cap(&mut matches, most);
        Ok(w::AnalyzeLogOutput {
            log_path: path.display().to_string(),
            count: matches.len() as u32,
            matches,
            filter: args.filter.unwrap_or_default(),
            truncated,
        })
    }
}
