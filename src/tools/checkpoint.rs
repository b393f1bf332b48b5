//! Saving and restoring scenes.

use super::{App, given, needed};
use crate::call::Call;
use crate::contract::{Handle, to_value, wire as w};
use crate::error::{Code, Error, Result};
use crate::session::Session;
use crate::session::checkpoint::{self, Checkpoint};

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
        let mut output = w::CheckpointOutput { action: args.action.to_string(), ..Default::default() };
        if args.action == w::CheckpointArgsAction::List {
            for name in checkpoint::names(&self.project) {
                match Checkpoint::load(&self.project, &name) {
                    Ok(checkpoint) => output.checkpoints.push(entry(&name, &checkpoint)),
                    Err(error) => call.notice(error.to_string()),
                }
            }
            return Ok(output);
        }
        let (name, session) = (needed(given(&args.name), "name")?, self.sessions.get(&args.session_id)?);
        let is_saving = args.action == w::CheckpointArgsAction::Save;
        let checkpoint =
            if is_saving { Checkpoint::save(&session, call, name)? } else { Checkpoint::load(&self.project, name)? };
        output.checkpoints.push(entry(name, &checkpoint));
        output.file_path = Some(checkpoint::path(&self.project, name)?.display().to_string());
        if is_saving {
            return Ok(w::CheckpointOutput { frame: Some(checkpoint.recording.end.frame), ..output });
        }
        self.check_replayable(&checkpoint)?;
        if args.background {
            let (session_id, unfinished) = (session.id.clone(), output.clone());
            let batch_id = self.submit(&session_id, checkpoint.recording.end.frame, move |_, call| {
                let outcome = restore(call, &session, &checkpoint, unfinished);
                (outcome.as_ref().ok().map(to_value), outcome.map(drop))
            })?;
            return Ok(w::CheckpointOutput { batch_id: Some(batch_id), ..output });
        }
        let in_background = |error: Error| {
            if error.code == Code::Cancelled { error.then("Restore it with background: true.") } else { error }
        };
        restore(call, &session, &checkpoint, output).map_err(in_background)
    }
}

impl App {
    pub(super) fn check_replayable(&self, checkpoint: &Checkpoint) -> Result<()> {
        if self.gate.policy().read_only && checkpoint.recording.has_writes() {
            bail!(PolicyDenied, "--read-only forbids the writes that this checkpoint would repeat");
        }
        Ok(())
    }
}

fn restore(
    call: &Call,
    session: &Session,
    checkpoint: &Checkpoint,
    output: w::CheckpointOutput,
) -> Result<w::CheckpointOutput> {
    let (stop, verified) = checkpoint.restore(session, call)?;
    let note = match verified {
        true => "The game is paused, and saves to a private copy until it is reset.",
        false => {
            "The image differs from the saved one, so only the input was replayed and RAM was not compared. The game is paused, and saves to a private copy until it is reset."
        }
    };
    Ok(w::CheckpointOutput { verified: Some(verified), frame: Some(stop.frame), note: Some(note.into()), ..output })
}
