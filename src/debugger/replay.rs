//! PPSSPP's input recorder, and its real-time clock.

use super::{Cpu, Reason, Stop};
use crate::error::Result;
use crate::ppsspp::events as ev;

impl Cpu<'_> {
    pub fn replay_status(&mut self) -> Result<ev::ReplayStatusReply> {
        self.link().ask(&ev::ReplayStatus {})
    }

    pub fn begin_replay(&mut self) -> Result<()> {
        self.link().ask(&ev::ReplayBegin {}).map(drop)
    }

    pub fn abort_replay(&mut self) -> Result<()> {
        self.link().ask(&ev::ReplayAbort {}).map(drop)
    }

    /// What was recorded since the last flush.
    pub fn flush_replay(&mut self) -> Result<ev::ReplayFlushReply> {
        if !self.replay_status()?.saving {
            bail!(ReplayEmpty, "nothing is being recorded");
        }
        self.link().ask(&ev::ReplayFlush {})
    }

    pub fn play_replay(&mut self, version: u32, base64: String, end_usec: u64) -> Result<()> {
        self.spoil_journal("a replay drove the pad");
        self.link().ask(&ev::ReplayExecute { version, base64 })?;
        self.state.replay_end_usec = end_usec;
        Ok(())
    }

    /// The stop, and how many runs it took. PPSSPP says "executing" for ever, so the end is known from the recording.
    pub fn finish_replay(&mut self) -> Result<(Stop, u32)> {
        let (mut stop, mut runs) = (self.advance(0)?, 0);
        loop {
            // A change of the CPU's speed moves the last frame.
            let frames = self.clock().frame_at(self.state.replay_end_usec).saturating_sub(stop.frame);
            if stop.reason != Reason::Frames {
                return Ok((stop, runs));
            } else if frames == 0 {
                return self.abort_replay().map(|()| (stop, runs));
            }
            stop = self.run_to_frame(stop.frame + (frames - 1).max(1), None)?;
            runs += 1;
        }
    }

    /// The real-time clock at power-on, in seconds.
    pub fn base_time(&mut self) -> Result<u64> {
        Ok(self.link().ask(&ev::ReplayTimeGet {})?.value)
    }

    pub fn change_base_time(&mut self, value: u32) -> Result<()> {
        self.spoil_journal("the clock was changed in the middle of the run");
        self.link().ask(&ev::ReplayTimeSet { value }).map(drop)
    }
}
