//! Batches of steps, and the jobs that run in the background.

use super::App;
use crate::call::{BACKGROUND, Call, FOREGROUND};
use crate::contract::{Handle, to_value, wire as w};
use crate::error::{Code, Error, Result, excerpt};
use crate::session::Session;
use crate::session::jobs::KEPT_JOBS;
use serde_json::{Value, json};

/// A step as the tool call that it stands for, so that it meets the same checks and policy.
struct Step {
    kind: String,
    tool: &'static str,
    arguments: Value,
    frames: u32,
}

fn plan(index: usize, item: &w::BatchItem) -> Result<Step> {
    use w::BatchItemType::*;
    let (tool, needs, arguments): (_, &[&str], _) = match item.type_ {
        Press => ("ppsspp_press_button", &["button"], json!({"button": item.button, "duration": item.duration})),
        Wait => ("ppsspp_wait_frames", &["frames"], json!({"frames": item.frames})),
        Until => {
            ("ppsspp_wait_frames", &["expression", "frames"], json!({"frames": item.frames, "until": item.expression}))
        }
        Hold => ("ppsspp_hold_buttons", &["buttons"], json!({"buttons": item.buttons})),
        Analog => ("ppsspp_send_analog", &["x", "y"], json!({"x": item.x, "y": item.y})),
        CpuStep => ("ppsspp_step", &[], json!({"action": item.mode.unwrap_or_default(), "count": item.count})),
        StateProbe => {
            ("ppsspp_state_observer", &[], json!({"action": "observe", "names": item.names, "samples": item.samples}))
        }
        Screenshot => ("ppsspp_screenshot", &[], json!({})),
    };
    if let Some(missing) = needs.iter().find(|name| to_value(item).get(name).is_none()) {
        bail!(StepInvalid, "step {index} ({}) needs `{missing}`", item.type_);
    }
    let frames = match item.type_ {
        Press => item.duration.unwrap_or(1),
        Wait => item.frames.unwrap_or(0),
        _ => 0,
    };
    Ok(Step { kind: item.type_.to_string(), tool, arguments, frames })
}

impl Handle<w::BatchStepArgs> for App {
    fn handle(&self, call: &Call, args: w::BatchStepArgs) -> Result<w::BatchStepOutput> {
        let steps = args.steps.iter().enumerate().map(|(index, item)| plan(index, item)).collect::<Result<Vec<_>>>()?;
        if steps.is_empty() {
            bail!(StepInvalid, "`steps` is empty");
        }
        let session = self.sessions.get(&args.session_id)?;
        session.debugger()?;
        let (total, aborts) = (steps.len() as u32, args.on_failure == w::BatchStepArgsOnFailure::Abort);
        let estimated_s = steps.iter().map(|step| f64::from(step.frames)).sum::<f64>() / 60.0;
        let limit = if args.background { BACKGROUND } else { call.time_left() }.as_secs_f64();
        // Headless runs as fast as it can, so only trying tells.
        if estimated_s > limit && !session.emulator().is_some_and(|emulator| emulator.setup.program.is_headless()) {
            bail!(
                BatchBudgetExceeded,
                "the steps take {estimated_s:.0} s at normal speed, and {limit:.0} s are allowed"
            );
        }
        if !args.background {
            let (output, outcome) = self.run_batch(call, &session, &steps, aborts);
            return outcome.map(|()| output);
        }
        let session_id = session.id.clone();
        let batch_id = self.submit(&session_id, total.into(), move |app, call| {
            let (output, outcome) = app.run_batch(call, &session, &steps, aborts);
            (Some(to_value(&output)), outcome)
        })?;
        let (action, hint, estimated_s) =
            ("submitted".into(), Some("Poll ppsspp_batch_status.".into()), Some(estimated_s.ceil()));
        Ok(w::BatchStepOutput {
            action,
            total,
            batch_id: Some(batch_id),
            session_id: Some(session_id),
            estimated_s,
            hint,
            ..Default::default()
        })
    }
}

impl App {
    /// The game stands still between steps, so that a batch plays the same way every time.
    fn run_batch(
        &self,
        call: &Call,
        session: &Session,
        steps: &[Step],
        aborts: bool,
    ) -> (w::BatchStepOutput, Result<()>) {
        let mut output = w::BatchStepOutput { action: "run".into(), total: steps.len() as u32, ..Default::default() };
        let (mut failure, mut was_running) = (None::<Error>, None);
        for (step, index) in steps.iter().zip(0..) {
            let mut result =
                w::BatchResult { index, type_: step.kind.clone(), status: "skipped".into(), ..Default::default() };
            if output.aborted {
                output.results.push(result);
                continue;
            }
            let mut arguments = step.arguments.clone();
            arguments["session_id"] = session.id.as_str().into();
            let outcome = self
                .pause_before(call, session, step, &mut was_running, &mut output)
                .and_then(|()| self.call(&call.nested(), step.tool, arguments));
            let stop = outcome
                .as_ref()
                .ok()
                .map(|data| data.get("stop").unwrap_or(data))
                .filter(|stop| stop.get("reason").is_some_and(|it| it != "step"));
            let verdict = match (&outcome, stop) {
                (Err(error), _) => Err(error.clone()),
                (_, Some(stop)) if stop["reason"] == "timeout" => {
                    Err(error!(BatchBudgetExceeded, "time ran out in step {index}, at frame {}", stop["frame"]))
                }
                (_, Some(stop)) => {
                    (output.aborted, was_running) = (true, Some(false));
                    output.abort_reason =
                        format!("step {index} stopped at {} ({})", stop["pc"], stop["reason"]).replace('"', "");
                    Ok(())
                }
                (Ok(data), _) if data["condition_met"] == false => {
                    Err(error!(BatchStepFailed, "the expression did not hold within {} frames", data["frames"]))
                }
                _ => Ok(()),
            };
            (result.status, result.data) = (if verdict.is_ok() { "success" } else { "failure" }.into(), outcome.ok());
            if let Err(error) = verdict {
                result.error = error.to_string();
                if aborts
                    || matches!(
                        error.code,
                        Code::Cancelled | Code::BatchBudgetExceeded | Code::BudgetExhausted | Code::SessionNotFound
                    )
                {
                    (output.aborted, output.abort_reason) = (true, format!("step {index} failed"));
                }
                failure = Some(error);
            }
            output.results.push(result);
            call.progress(u64::from(index) + 1, steps.len() as u64);
        }
        let count = |status: &str| output.results.iter().filter(|result| result.status == status).count() as u32;
        (output.succeeded, output.failed, output.skipped) = (count("success"), count("failure"), count("skipped"));
        output.executed = output.succeeded + output.failed;
        let resumed = match was_running == Some(true) && steps.iter().all(|step| step.tool != "ppsspp_step") {
            // Even after a cancellation.
            true => session.debugger().and_then(|debugger| debugger.hold(&Call::new(FOREGROUND))?.resume_afterwards()),
            false => Ok(()),
        };
        let outcome = failure.map_or(resumed, |error| Err(summarise(&output, error)));
        (output, outcome)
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
            output.recording_mode = cpu.replay_status()?.saving;
            *was_running = Some(cpu.is_running());
            cpu.stay_paused();
        }
        Ok(())
    }
}

fn summarise(output: &w::BatchStepOutput, last: Error) -> Error {
    if matches!(last.code, Code::Cancelled | Code::BatchBudgetExceeded) {
        return last;
    }
    let failed = output.results.iter().filter(|result| result.status == "failure").take(5);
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

impl Handle<w::BatchStatusArgs> for App {
    fn handle(&self, _: &Call, args: w::BatchStatusArgs) -> Result<w::BatchStatusOutput> {
        let job = self.jobs.get(&args.batch_id)?;
        let (report, session_id, retention_jobs) = (job.report(), job.session_id.clone(), KEPT_JOBS as u32);
        let (status, error, result) = (report.status.name(), report.error, report.result);
        Ok(w::BatchStatusOutput {
            batch_id: args.batch_id,
            session_id,
            status,
            executed: report.done,
            total: report.total,
            error,
            result,
            retention_jobs,
        })
    }
}

impl Handle<w::BatchCancelArgs> for App {
    fn handle(&self, _: &Call, args: w::BatchCancelArgs) -> Result<w::BatchCancelOutput> {
        let job = self.jobs.get(&args.batch_id)?;
        if job.is_finished() {
            bail!(BatchAlreadyFinished, "{} is {}", job.id, job.report().status.name());
        }
        job.cancel();
        let note = if job.is_finished() { "It has ended and cleaned up." } else { "It is still ending." };
        Ok(w::BatchCancelOutput { batch_id: args.batch_id, status: job.report().status.name(), note: note.into() })
    }
}

impl Handle<w::BatchListArgs> for App {
    fn handle(&self, _: &Call, _: w::BatchListArgs) -> Result<w::BatchListOutput> {
        let jobs = self.jobs.list().into_iter().map(|job| {
            let (report, batch_id, session_id) = (job.report(), job.id.clone(), job.session_id.clone());
            let (status, error) = (report.status.name(), excerpt(&report.error, 100));
            w::Job {
                batch_id,
                session_id,
                status,
                executed: report.done,
                total: report.total,
                error,
                result_present: report.result.is_some(),
            }
        });
        Ok(w::BatchListOutput { jobs: jobs.collect(), retention_jobs: KEPT_JOBS as u32 })
    }
}
