//! Batches of steps.

use super::App;
use super::wire as w;
use crate::call::{BACKGROUND, Call, FOREGROUND};
use crate::contract::Handle;
use crate::error::Result;
use crate::ppsspp::target::Session;
use crate::tools::common::alike;
use crate::tools::common::batch::Status::{Failure, Skipped, Success};
use crate::tools::common::batch::{Done, Step, Verdict, plan_all};
use serde_json::{Value, json};

fn plan(index: usize, item: &w::BatchItem) -> Result<Step> {
    use w::BatchItemRequest::*;
    let request =
        item.request().map_err(|it| error!(StepInvalid, "step {index} ({}) needs `{}`", item.type_, it.need))?;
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
    Ok(Step { kind: item.type_.to_string(), tool, arguments })
}

/// How many a step takes for certain.
fn frames(item: &w::BatchItem) -> u32 {
    match item.request() {
        Ok(w::BatchItemRequest::Press { .. }) => item.duration.unwrap_or(1),
        Ok(w::BatchItemRequest::Wait { frames }) => frames,
        _ => 0,
    }
}

impl Handle<w::BatchStepArgs> for App {
    fn handle(&self, call: &Call, args: w::BatchStepArgs) -> Result<w::BatchStepOutput> {
        let steps = plan_all(&args.steps, plan)?;
        let session = self.sessions.get(call, &args.session_id)?;
        session.debugger()?;
        let estimated_s = args.steps.iter().map(|item| f64::from(frames(item))).sum::<f64>() / 60.0;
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
        let (mut was_running, mut recording_mode) = (None, false);
        let before = |step: &Step| self.pause_before(call, session, step, &mut was_running, &mut recording_mode);
        let played = self.play(call, &session.id, (steps, aborts), before, judge);
        let result = |done: &Done| {
            let (type_, status) = (alike(&done.kind)?, alike(done.status)?);
            Ok(w::BatchResult { index: done.index, type_, status, error: done.error.clone(), data: done.data.clone() })
        };
        let output = w::BatchStepOutput {
            action: w::BatchStepOutputAction::Run,
            total: steps.len() as u32,
            executed: played.count(Success) + played.count(Failure),
            succeeded: played.count(Success),
            failed: played.count(Failure),
            skipped: played.count(Skipped),
            recording_mode,
            results: played.steps.iter().map(result).collect::<Result<_>>()?,
            aborted: played.abort_reason.is_some(),
            abort_reason: played.abort_reason.clone().unwrap_or_default(),
            ..Default::default()
        };
        let resumed = match was_running == Some(true)
            && !played.has_stopped
            && steps.iter().all(|step| step.tool != "ppsspp_step")
        {
            // Even after a cancellation.
            true => session.debugger().and_then(|debugger| debugger.drive(&Call::new(FOREGROUND))?.resume_afterwards()),
            false => Ok(()),
        };
        played.finish(output, resumed)
    }

    /// Pauses the game before the first step that the policy will admit, so that a refused batch touches nothing.
    fn pause_before(
        &self,
        call: &Call,
        session: &Session,
        step: &Step,
        was_running: &mut Option<bool>,
        recording_mode: &mut bool,
    ) -> Result<()> {
        if was_running.is_none() && self.gate.would_admit(step.tool, &step.arguments) {
            let mut cpu = session.debugger()?.drive(call)?;
            *recording_mode = cpu.recorder().replay_status()?.saving;
            *was_running = Some(cpu.is_running());
            cpu.stay_paused()?;
        }
        Ok(())
    }
}

fn judge(index: u32, data: &Value) -> Verdict {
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
