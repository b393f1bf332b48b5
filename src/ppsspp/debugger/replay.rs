//! PPSSPP's input recorder, and its real-time clock.

use super::frames::Frames;
use super::{Reason, Stop};
use crate::bytes::{to_base64, u32_at};
use crate::error::Result;
use crate::ppsspp::link::events as ev;

/// A record is a kind, a time and 8 bytes. With the kind's top bit set, those give the size of more data.
const RECORD_SIZE: usize = 17;
const BUTTONS: u8 = 0;

pub struct Replay {
    bytes: Vec<u8>,
    /// Of each record, in emulated microseconds.
    pub times: Vec<u64>,
    last_buttons: u32,
}

impl Replay {
    pub fn parse(bytes: Vec<u8>) -> Result<Self> {
        let mut rest = &bytes[..];
        let mut times = Vec::new();
        let mut last_buttons = 0;
        while let [kind, after_kind @ ..] = rest {
            let payload = u32_at(rest, 9).unwrap_or(0);
            if *kind == BUTTONS {
                last_buttons = payload;
            }
            times.extend(after_kind.first_chunk().map(|time| u64::from_le_bytes(*time)));
            let size = RECORD_SIZE + if kind & 0x80 == 0 { 0 } else { payload as usize };
            let cut_short = || error!(ArgsInvalid, "the recording is cut short in record {}", times.len());
            rest = rest.get(size..).ok_or_else(cut_short)?;
        }
        Ok(Self { bytes, times, last_buttons })
    }
}

facet! {
    /// PPSSPP's input recorder and clock.
    Recorder, pub fn recorder
}

impl Recorder<'_, '_> {
    pub fn replay_status(&mut self) -> Result<ev::ReplayStatusReply> {
        self.cpu.link().ask(&ev::ReplayStatus {})
    }

    pub fn begin_replay(&mut self) -> Result<()> {
        self.cpu.link().ask(&ev::ReplayBegin {}).map(drop)
    }

    pub fn abort_replay(&mut self) -> Result<()> {
        self.cpu.link().ask(&ev::ReplayAbort {}).map(drop)
    }

    /// What was recorded since the last flush.
    pub fn flush_replay(&mut self) -> Result<ev::ReplayFlushReply> {
        if !self.replay_status()?.saving {
            bail!(ReplayEmpty, "nothing is being recorded");
        }
        self.cpu.link().ask(&ev::ReplayFlush {})
    }

    pub fn play_replay(&mut self, version: u32, mut recording: Replay, end_usec: u64) -> Result<()> {
        let last = recording.times.last().copied().unwrap_or(0);
        // PPSSPP lets go of the pad at the last record, so what was held to the end needs one there.
        if end_usec > last {
            let buttons = recording.last_buttons;
            recording.bytes.extend([&[BUTTONS][..], &end_usec.to_le_bytes(), &buttons.to_le_bytes(), &[0; 4]].concat());
        }
        self.cpu.history().spoil_journal("a replay drove the pad");
        self.cpu.link().ask(&ev::ReplayExecute { version, base64: to_base64(&recording.bytes) })?;
        self.cpu.state.replay_end_usec = end_usec.max(last);
        Ok(())
    }

    /// The real-time clock at power-on, in seconds.
    pub fn base_time(&mut self) -> Result<u64> {
        Ok(self.cpu.link().ask(&ev::ReplayTimeGet {})?.value)
    }

    pub fn change_base_time(&mut self, value: u32) -> Result<()> {
        self.cpu.history().spoil_journal("the clock was changed in the middle of the run");
        self.cpu.link().ask(&ev::ReplayTimeSet { value }).map(drop)
    }
}

impl Frames<'_, '_> {
    /// The stop, and how many runs it took. PPSSPP says "executing" for ever, so the end is known from the recording.
    pub fn finish_replay(&mut self) -> Result<(Stop, u32)> {
        let mut stop = self.advance(0)?;
        let mut runs = 0;
        loop {
            // A change of the CPU's speed moves the last frame.
            let frames = self.cpu.clock().frame_at(self.cpu.state.replay_end_usec).saturating_sub(stop.frame);
            if stop.reason != Reason::Frames {
                return Ok((stop, runs));
            } else if frames == 0 {
                return self.cpu.recorder().abort_replay().map(|()| (stop, runs));
            }
            stop = self.run_to_frame(stop.frame + (frames - 1).max(1), None)?;
            runs += 1;
        }
    }
}
