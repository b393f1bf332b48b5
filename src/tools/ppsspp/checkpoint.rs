//! Saving and restoring scenes.

use super::App;
use super::wire as w;
use crate::call::Call;
use crate::contract::Handle;
use crate::error::{Code, Result};
use crate::ppsspp::target::checkpoint::{self, Checkpoint, Restored};

const PAUSED: &str = "The game is paused, and saves to a private copy until it is reset.";

fn entry(name: &str, checkpoint: &Checkpoint) -> w::CheckpointEntry {
    let Checkpoint { game_id, saved_at, recording, .. } = checkpoint;
    w::CheckpointEntry {
        name: name.into(),
        game_id: game_id.clone(),
        frame: recording.end.frame,
        saved_at: saved_at.clone(),
        ram_sha256: recording.ram_sha256.clone(),
    }
}

impl Handle<w::CheckpointArgs> for App {
    fn handle(&self, call: &Call, args: w::CheckpointArgs) -> Result<w::CheckpointOutput> {
        use w::CheckpointRequest::*;
        let output = match args.request()? {
            List => self.list_checkpoints(call),
            Save { name } => {
                let session = self.sessions.get(call, &args.session_id)?;
                let checkpoint = Checkpoint::save(&session, call, &name)?;
                w::CheckpointOutput {
                    frame: Some(checkpoint.recording.end.frame),
                    ..self.describe(&name, &checkpoint)?
                }
            }
            Restore { name } => self.restore(call, &name, &args)?,
        };
        Ok(w::CheckpointOutput { action: args.action, ..output })
    }
}

impl App {
    fn list_checkpoints(&self, call: &Call) -> w::CheckpointOutput {
        let mut output = w::CheckpointOutput::default();
        for name in checkpoint::names(&self.project) {
            match Checkpoint::load(&self.project, &name) {
                Ok(checkpoint) => output.checkpoints.push(entry(&name, &checkpoint)),
                Err(error) => call.notice(error.to_string()),
            }
        }
        output
    }

    fn describe(&self, name: &str, checkpoint: &Checkpoint) -> Result<w::CheckpointOutput> {
        Ok(w::CheckpointOutput {
            checkpoints: vec![entry(name, checkpoint)],
            file_path: Some(checkpoint::path(&self.project, name)?.display().to_string()),
            ..Default::default()
        })
    }

    fn restore(&self, call: &Call, name: &str, args: &w::CheckpointArgs) -> Result<w::CheckpointOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        let checkpoint = Checkpoint::load(&self.project, name)?;
        self.check_replayable(&checkpoint)?;
        let output = self.describe(name, &checkpoint)?;
        if args.background && !call.is_job {
            let batch_id = self.submit(&session.id, checkpoint.recording.end.frame, args)?;
            return Ok(w::CheckpointOutput { batch_id: Some(batch_id), ..output });
        }
        let Restored { stop, is_verified, doubt } =
            checkpoint.restore(&session, call, args.for_watches).map_err(|error| match error.code {
                Code::Cancelled if !call.is_job => error.then("Restore it with background: true."),
                _ => error,
            })?;
        let note = doubt.map_or(PAUSED.into(), |doubt| format!("{doubt} {PAUSED}"));
        Ok(w::CheckpointOutput { verified: Some(is_verified), frame: Some(stop.frame), note: Some(note), ..output })
    }

    pub(super) fn check_replayable(&self, checkpoint: &Checkpoint) -> Result<()> {
        if self.gate.policy().read_only && checkpoint.recording.has_writes() {
            bail!(PolicyDenied, "--read-only forbids the writes that this checkpoint would repeat");
        }
        Ok(())
    }
}
