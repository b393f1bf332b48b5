//! Takes the game's output from PPSSPP's log, which costs no stop, for as long as that log can be trusted.

use super::State;
use super::events::{Kind, Log};
use crate::ppsspp::link::events as ev;

/// After so many lines on one connection, PPSSPP sends old lines in place of new ones.
const SOUND_LINES: u64 = 1024;

impl State {
    pub(super) fn hear_log_line(&mut self, line: &ev::LogBroadcast, events: &Log) {
        self.heard.log_lines += 1;
        if self.taps.prints() || self.recovery.is_under_way || self.heard.log_lines > SOUND_LINES {
            return;
        }
        if line.channel == "PRINTF" {
            let text = ["stdout: ", "stderr: "].iter().find_map(|stream| line.message.strip_prefix(stream));
            events.push(Kind::Output, &self.clock, text.unwrap_or(&line.message).trim_end().into());
        }
        if self.heard.log_lines == SOUND_LINES {
            // Someone else's emulator must not be left with a breakpoint that only we would serve.
            let remedy = if self.traits.is_shared {
                "To record more, call ppsspp_events with watch: [\"output\"]."
            } else {
                self.taps.catch_prints();
                self.debts.is_due = true;
                "From the next call it is caught as it is printed, which stops the game for a moment each time."
            };
            let notice = format!("PPSSPP's log has filled up, so some of the game's output may be missing. {remedy}");
            events.push(Kind::Session, &self.clock, notice.clone());
            self.debts.notices.push(notice);
        }
    }
}
