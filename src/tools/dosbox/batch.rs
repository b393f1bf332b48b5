//! Batches of steps.

use super::wire as w;
use super::{App, alike};
use crate::call::Call;
use crate::contract::Handle;
use crate::error::Result;
use crate::tools::common::batch::{Done, Status, Step, Verdict, plan_all};
use serde_json::{Value, json};

fn plan(index: usize, item: &w::BatchItem) -> Result<Step> {
    use w::BatchItemRequest::*;
    let request =
        item.request().map_err(|it| error!(StepInvalid, "step {index} ({}) needs `{}`", item.type_, it.need))?;
    let (tool, arguments) = match request {
        Key { key } => ("key_tap", json!({"key": key})),
        Text { text } => ("key_tap", json!({"text": text})),
        Wait { frames } => ("dosbox_wait_frames", json!({"frames": frames})),
        Until { frames } => {
            ("dosbox_wait_frames", json!({"frames": frames, "until": item.expression, "until_text": item.text}))
        }
        Click { x, y } => ("click_at", json!({"x": x, "y": y, "button": item.button})),
        Screenshot => ("capture_frame", json!({})),
        ScreenText => ("capture_frame", json!({"format": "text"})),
    };
    Ok(Step { kind: item.type_.to_string(), tool, arguments })
}

fn judge(index: u32, data: &Value) -> Verdict {
    match serde_json::from_value(data["reason"].clone()).ok() {
        Some(w::Reason::Frames) if data["condition_met"] == false => {
            Verdict::Failed(error!(BatchStepFailed, "the condition did not hold within {} frames", data["frames"]))
        }
        None | Some(w::Reason::Frames | w::Reason::Condition) => Verdict::Done,
        Some(w::Reason::Pause) => {
            Verdict::Failed(error!(BatchBudgetExceeded, "step {index} was paused, or ran out of time"))
        }
        Some(reason) => Verdict::Stopped(format!("step {index} ended early ({reason})")),
    }
}

impl Handle<w::BatchStepArgs> for App {
    fn handle(&self, call: &Call, args: w::BatchStepArgs) -> Result<w::BatchStepOutput> {
        let steps = plan_all(&args.steps, plan)?;
        let (session, total) = (self.sessions.get(call, &args.session_id)?, steps.len() as u32);
        session.running()?;
        if args.background && !call.is_job {
            let batch_id = Some(self.submit(&session.id, total.into(), &args)?);
            return Ok(w::BatchStepOutput { total, batch_id, ..Default::default() });
        }
        let aborts = args.on_failure == w::BatchStepArgsOnFailure::Abort;
        let played = self.play(call, &session.id, (&steps, aborts), |_| Ok(()), judge);
        let result = |done: &Done| {
            let mut data = done.data.as_ref().and_then(Value::as_object).cloned();
            // The registers after each of a hundred waits would tell nothing.
            data.iter_mut()
                .filter(|it| it.get("reason").is_some_and(|reason| reason == "frames"))
                .for_each(|it| _ = it.remove("status"));
            Ok(w::BatchResult {
                index: done.index,
                type_: done.kind.clone(),
                status: alike(done.status)?,
                error: done.error.clone(),
                data,
            })
        };
        let output = w::BatchStepOutput {
            total,
            succeeded: played.count(Status::Success),
            failed: played.count(Status::Failure),
            skipped: played.count(Status::Skipped),
            results: played.steps.iter().map(result).collect::<Result<_>>()?,
            abort_reason: played.abort_reason.clone(),
            batch_id: None,
        };
        played.finish(output, Ok(()))
    }
}
