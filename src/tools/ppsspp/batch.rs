//! Batches of steps.

use super::App;
use super::wire as w;
use crate::call::{BACKGROUND, Call, FOREGROUND};
use crate::contract::{Handle, to_value};
use crate::error::{Code, Error, Result, excerpt};
use crate::ppsspp::target::Session;
use serde_json::{Value, json};
use w::BatchResultStatus::{Failure, Skipped, Success};

/// No later step could work after these.
const FATAL: [Code; 4] = [Code::Cancelled, Code::BatchBudgetExceeded, Code::BudgetExhausted, Code::SessionNotFound];

/// A step as the tool call that it stands for, so that it meets the same checks and policy.
struct Step {
    kind: w::BatchItemType,
    tool: &'static str,
    arguments: Value,
    frames: u32,
}

fn plan(index: usize, item: &w::BatchItem) -> Result<Step> {
    use w::BatchItemRequest::*;
    let request =
        item.request().map_err(|it| error!(StepInvalid, "step {index} ({}) needs `{}`", item.type_, it.need))?;
    let frames = match request {
        Press { .. } => item.duration.unwrap_or(1),
        Wait { frames } => frames,
        _ => 0,
    };
    let (tool, arguments) = match request {
        Press { button } => ("ppsspp_press_button", json!({"button": button, "duration": item.duration})),
        Wait { frames } => ("ppsspp_wait_frames", json!({"frames": frames})),
        Until { expression, frames } => ("ppsspp_wait_frames", json!({"frames": frames, "until": expression})),
        Hold { buttons } => ("ppsspp_hold_buttons", json!({"buttons": buttons})),
        Analog { x, y } => ("ppsspp_send_analog", json!({"x": x, "y": y})),
        CpuStep => ("ppsspp_step", json!({"action": item.mode.unwrap_or_default(), "count": item.count})),
        StateProbe => {
            ("ppsspp_state_observer", json!({"action": "observe", "names": item.names, "samples": item.samples}))
        }
        Screenshot => ("ppsspp_screenshot", json!({})),
    };
    Ok(Step { kind: item.type_, tool, arguments, frames })
}

impl Handle<w::BatchStepArgs> for App {
    fn handle(&self, call: &Call, args: w::BatchStepArgs) -> Result<w::BatchStepOutput> {
        let steps = args.steps.iter().enumerate().map(|(index, item)| plan(index, item)).collect::<Result<Vec<_>>>()?;
        if steps.is_empty() {
            bail!(StepInvalid, "`steps` is empty");
        }
        let session = self.sessions.get(call, &args.session_id)?;
        session.debugger()?;
        let estimated_s = steps.iter().map(|step| f64::from(step.frames)).sum::<f64>() / 60.0;
        let limit = if args.background { BACKGROUND } else { call.time_left() }.as_secs_f64();
        // Headless runs as fast as it can, so only trying tells.
        if estimated_s > limit && !session.emulator().is_some_and(|emulator| emulator.setup.program.is_headless()) {
            bail!(
                BatchBudgetExceeded,
                "the steps take {estimated_s:.0} s at normal speed, and {limit:.0} s are allowed"
            );
        }
        if call.is_job || !args.background {
            return self.run_batch(call, &session, &steps, args.on_failure == w::BatchStepArgsOnFailure::Abort);
        }
        Ok(w::BatchStepOutput {
            action: w::BatchStepOutputAction::Submitted,
            total: steps.len() as u32,
            batch_id: Some(self.submit(&session.id, steps.len() as u64, &args)?),
            session_id: Some(session.id.clone()),
            estimated_s: Some(estimated_s.ceil()),
            hint: Some("Poll ppsspp_batch_status.".into()),
            ..Default::default()
        })
    }
}

impl App {
    /// The game stands still between steps, so that a batch plays the same way every time.
    fn run_batch(&self, call: &Call, session: &Session, steps: &[Step], aborts: bool) -> Result<w::BatchStepOutput> {
        let mut output = w::BatchStepOutput {
            action: w::BatchStepOutputAction::Run,
            total: steps.len() as u32,
            ..Default::default()
        };
        let mut failure = None::<Error>;
        let mut was_running = None;
        call.progress(0, steps.len() as u64);
        for (step, index) in steps.iter().zip(0..) {
            let mut result = w::BatchResult { index, type_: step.kind, status: Skipped, ..Default::default() };
            if output.aborted {
                output.results.push(result);
                continue;
            }
            let mut arguments = step.arguments.clone();
            arguments["session_id"] = session.id.as_str().into();
            let outcome = self
                .pause_before(call, session, step, &mut was_running, &mut output)
                .and_then(|()| self.call(&call.nested(), step.tool, arguments));
            result.status = Success;
            match judge(index, &outcome) {
                Verdict::Done => {}
                Verdict::Stopped(why) => {
                    output.aborted = true;
                    output.abort_reason = why;
                    was_running = Some(false);
                }
                Verdict::Failed(error) => {
                    result.status = Failure;
                    result.error = error.to_string();
                    if aborts || FATAL.contains(&error.code) {
                        output.aborted = true;
                        output.abort_reason = format!("step {index} failed");
                    }
                    failure = Some(error);
                }
            }
            result.data = outcome.ok();
            output.results.push(result);
            call.progress(u64::from(index) + 1, steps.len() as u64);
        }
        let count = |status| output.results.iter().filter(|result| result.status == status).count() as u32;
        output.succeeded = count(Success);
        output.failed = count(Failure);
        output.skipped = count(Skipped);
        output.executed = output.succeeded + output.failed;
        let resumed = match was_running == Some(true) && steps.iter().all(|step| step.tool != "ppsspp_step") {
            // Even after a cancellation.
            true => session.debugger().and_then(|debugger| debugger.drive(&Call::new(FOREGROUND))?.resume_afterwards()),
            false => Ok(()),
        };
        let Some(mut error) = failure.map(|error| summarise(&output, error)).or(resumed.err()) else {
            return Ok(output);
        };
        error.partial_result = Some(Box::new(to_value(&output)));
        Err(error)
    }

    /// Pauses the game before the first step that the policy will admit, so that a refused batch touches nothing.
    fn pause_before(
        &self,
        call: &Call,
        session: &Session,
        step: &Step,
        was_running: &mut Option<bool>,
        output: &mut w::BatchStepOutput,
    ) -> Result<()> {
        call.check_cancelled()?;
        if was_running.is_none() && self.gate.would_admit(step.tool, &step.arguments) {
            let mut cpu = session.debugger()?.drive(call)?;
            output.recording_mode = cpu.recorder().replay_status()?.saving;
            *was_running = Some(cpu.is_running());
            cpu.stay_paused()?;
        }
        Ok(())
    }
}

enum Verdict {
    Done,
    /// By a breakpoint, say, where the game must stay.
    Stopped(String),
    Failed(Error),
}

fn judge(index: u32, outcome: &Result<Value>) -> Verdict {
    let data = match outcome {
        Ok(data) => data,
        Err(error) => return Verdict::Failed(error.clone()),
    };
    let stop = data.get("stop").unwrap_or(data);
    match serde_json::from_value(stop["reason"].clone()).ok() {
        None | Some(w::StopReason::Step) if data["condition_met"] == false => {
            Verdict::Failed(error!(BatchStepFailed, "the expression did not hold within {} frames", data["frames"]))
        }
        None | Some(w::StopReason::Step) => Verdict::Done,
        Some(w::StopReason::Timeout) => {
            Verdict::Failed(error!(BatchBudgetExceeded, "time ran out in step {index}, at frame {}", stop["frame"]))
        }
        Some(reason) => {
            Verdict::Stopped(format!("step {index} stopped at {} ({reason})", stop["pc"].as_str().unwrap_or_default()))
        }
    }
}

fn summarise(output: &w::BatchStepOutput, last: Error) -> Error {
    if matches!(last.code, Code::Cancelled | Code::BatchBudgetExceeded) {
        return last;
    }
    let failed = output.results.iter().filter(|result| result.status == Failure).take(5);
    let details: Vec<_> = failed
        .map(|result| format!("step {} ({}): {}", result.index, result.type_, excerpt(&result.error, 300)))
        .collect();
    error!(
        BatchStepFailed,
        "{} steps succeeded, {} failed and {} were skipped; {}",
        output.succeeded,
        output.failed,
        output.skipped,
        details.join("; ")
    )
}
