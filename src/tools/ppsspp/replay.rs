//! PPSSPP's input recorder, and dfx's `.ppr` files.

use super::wire as w;
use super::{App, show};
use crate::bytes::from_base64;
use crate::call::Call;
use crate::contract::Handle;
use crate::error::{Error, Result};
use crate::ppsspp::debugger::{Cpu, Replay};
use crate::ppsspp::link::events as ev;
use crate::project::files;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

const FORMAT_VERSION: u32 = 1;
const LONGEST_INLINE: usize = 6000;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct ReplayFile {
    ppr_format_version: u32,
    version: u32,
    base64: String,
    base_rtc: u64,
    recorded_at: f64,
    session_note: String,
    /// When the recording ended, which dfx's files do not say.
    end_usec: u64,
}

impl Handle<w::ReplayArgs> for App {
    fn handle(&self, call: &Call, args: w::ReplayArgs) -> Result<w::ReplayOutput> {
        use w::ReplayRequest::*;
        let session = self.sessions.get(call, &args.session_id)?;
        let request = args.request()?;
        let mut output = w::ReplayOutput { action: args.action, ..Default::default() };
        if matches!(request, WaitComplete) {
            let mut view = session.drive(&call.within(Duration::from_millis(args.timeout_ms.into())))?;
            if view.cpu()?.recorder().replay_status()?.executing {
                let (stop, runs) = view.frames()?.finish_replay()?;
                output.wait_iterations = runs;
                output.data.stop = show::early_stop(&mut view, &stop)?;
            }
            return with_status(view.cpu()?, output);
        }
        let mut view = session.hold(call)?;
        let cpu = view.cpu()?;
        match request {
            Begin => cpu.recorder().begin_replay()?,
            Abort => cpu.recorder().abort_replay()?,
            TimeSet { value } => cpu.recorder().change_base_time(value)?,
            Flush => output.base64 = take_recording(cpu, &mut output)?,
            Save { file_path } => self.save_replay(cpu, &file_path, &args, &mut output)?,
            Execute { base64_input: base64 } => {
                play(cpu, ReplayFile { version: args.version, base64, ..Default::default() }, &mut output)?;
            }
            Load { file_path } => {
                let file = self.load_replay(&file_path, &mut output)?;
                let base_rtc = file.base_rtc as u32;
                play(cpu, file, &mut output)?;
                if args.restore_rtc {
                    cpu.recorder().change_base_time(base_rtc)?;
                }
            }
            Status | TimeGet | WaitComplete => {}
        }
        with_status(cpu, output)
    }
}

fn with_status(cpu: &mut Cpu, output: w::ReplayOutput) -> Result<w::ReplayOutput> {
    let status = cpu.recorder().replay_status()?;
    let base_rtc = cpu.recorder().base_time()?;
    Ok(w::ReplayOutput { executing: status.executing, saving: status.saving, base_rtc, ..output })
}

impl App {
    fn load_replay(&self, name: &str, output: &mut w::ReplayOutput) -> Result<ReplayFile> {
        let path = self.project.input_path(name, &self.project.output_folder("replays"))?;
        let file = serde_json::from_str::<ReplayFile>(&files::read_text(&path)?.unwrap_or_default())
            .map_err(|error| error!(ConfigInvalid, "{} is not a replay: {error}", path.display()))?;
        if file.ppr_format_version != FORMAT_VERSION {
            return Err(files::newer_format(&path, file.ppr_format_version));
        }
        output.data.file_path = Some(path.display().to_string());
        output.data.session_note = Some(file.session_note.clone());
        Ok(file)
    }

    fn save_replay(&self, cpu: &mut Cpu, name: &str, args: &w::ReplayArgs, output: &mut w::ReplayOutput) -> Result<()> {
        // Flushing empties the emulator's buffer, so the file's place is settled first.
        let path = self.replay_path(name)?;
        let base64 = take_recording(cpu, output)?;
        if base64.len() <= LONGEST_INLINE {
            output.base64 = base64.clone();
        }
        if output.size == 0 {
            bail!(ReplayEmpty, "no input was recorded");
        }
        let file = ReplayFile {
            ppr_format_version: FORMAT_VERSION,
            version: output.version,
            base64,
            base_rtc: cpu.recorder().base_time()?,
            recorded_at: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64(),
            session_note: args.session_note.clone().unwrap_or_default(),
            end_usec: cpu.stop()?.usec,
        };
        // Each save holds only what came since the last, so it must not replace that one.
        let bytes = serde_json::to_vec_pretty(&file).map_err(|error| Error::file(&path)(error.into()))?;
        output.data.file_path = Some(files::write_new(&path, &bytes)?.display().to_string());
        Ok(())
    }

    fn replay_path(&self, name: &str) -> Result<PathBuf> {
        let path = self.project.output_folder("replays").join(files::plain_name(name)?);
        files::draft(&path).map(|_| path)
    }
}

/// What was recorded since the last time, as base64.
fn take_recording(cpu: &mut Cpu, output: &mut w::ReplayOutput) -> Result<String> {
    let ev::ReplayFlushReply { version, base64 } = cpu.recorder().flush_replay()?;
    describe(&base64, output)?;
    output.version = version;
    Ok(base64)
}

/// Notes the size and span of a recording.
fn describe(base64: &str, output: &mut w::ReplayOutput) -> Result<Replay> {
    let bytes = from_base64(base64.trim()).ok_or_else(|| error!(ArgsInvalid, "the recording is not base64"))?;
    output.size = bytes.len() as u32;
    let recording = Replay::parse(bytes)?;
    let seconds = |usec: &u64| *usec as f64 / 1e6;
    output.data.event_count = Some(recording.times.len() as u32);
    output.data.t0_s = recording.times.first().map(seconds);
    output.data.estimated_end_s = recording.times.last().map(seconds);
    Ok(recording)
}

fn play(cpu: &mut Cpu, file: ReplayFile, output: &mut w::ReplayOutput) -> Result<()> {
    let recording = describe(&file.base64, output)?;
    if output.size == 0 {
        bail!(ReplayEmpty, "the recording holds no input");
    }
    output.version = file.version.max(1);
    cpu.recorder().play_replay(output.version, recording, file.end_usec)
}
