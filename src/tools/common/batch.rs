//! Plays the steps of a batch.

use super::{App, Family};
use crate::call::Call;
use crate::error::{Code, Error, Result, excerpt};
use serde_json::Value;

/// No later step could work after these.
const FATAL: [Code; 4] = [Code::Cancelled, Code::BatchBudgetExceeded, Code::BudgetExhausted, Code::SessionNotFound];

/// A step as the tool call that it stands for, so that it meets the same checks and policy.
pub struct Step {
    pub kind: String,
    pub tool: &'static str,
    pub arguments: Value,
}

/// What a step's result means for the batch.
pub enum Verdict {
    Done,
    /// By a breakpoint, say, where the game must stay.
    Stopped(String),
    Failed(Error),
}

#[derive(Clone, Copy, PartialEq, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum Status {
    Success,
    Failure,
    Skipped,
}

pub struct Done {
    pub index: u32,
    pub kind: String,
    pub status: Status,
    pub error: String,
    pub data: Option<Value>,
}

#[derive(Default)]
pub struct Played {
    pub steps: Vec<Done>,
    pub abort_reason: Option<String>,
    pub has_stopped: bool,
    last_error: Option<Error>,
}

pub fn plan_all<T>(items: &[T], plan: fn(usize, &T) -> Result<Step>) -> Result<Vec<Step>> {
    if items.is_empty() {
        bail!(StepInvalid, "`steps` is empty");
    }
    items.iter().enumerate().map(|(index, item)| plan(index, item)).collect()
}

impl<F: Family> App<F> {
    pub(in crate::tools) fn play(
        &self,
        call: &Call,
        session_id: &str,
        (steps, aborts): (&[Step], bool),
        mut before: impl FnMut(&Step) -> Result<()>,
        judge: fn(u32, &Value) -> Verdict,
    ) -> Played {
        let mut played = Played::default();
        call.progress(0, steps.len() as u64);
        for (step, index) in steps.iter().zip(0..) {
            let mut done =
                Done { index, kind: step.kind.clone(), status: Status::Skipped, error: String::new(), data: None };
            if played.abort_reason.is_none() {
                let mut arguments = step.arguments.clone();
                arguments["session_id"] = session_id.into();
                let ready = call.check_cancelled().and_then(|()| before(step));
                let outcome = ready.and_then(|()| self.call(&call.nested(), step.tool, arguments));
                done.status = Status::Success;
                match outcome.as_ref().map_or_else(|error| Verdict::Failed(error.clone()), |data| judge(index, data)) {
                    Verdict::Done => {}
                    Verdict::Stopped(why) => (played.abort_reason, played.has_stopped) = (Some(why), true),
                    Verdict::Failed(error) => {
                        (done.status, done.error) = (Status::Failure, error.to_string());
                        let is_fatal = FATAL.iter().any(|code| F::catalog().own_code(*code) == error.code);
                        played.abort_reason = (aborts || is_fatal).then(|| format!("step {index} failed"));
                        played.last_error = Some(error);
                    }
                }
                done.data = outcome.ok();
                call.progress(u64::from(index) + 1, steps.len() as u64);
            }
            played.steps.push(done);
        }
        played
    }
}

impl Played {
    pub fn count(&self, status: Status) -> u32 {
        self.steps.iter().filter(|done| done.status == status).count() as u32
    }

    /// `output`, alone or as the partial result of what went wrong in the steps or `afterwards`.
    pub fn finish<T: serde::Serialize>(&self, output: T, afterwards: Result<()>) -> Result<T> {
        let Some(mut error) = self.failure().or(afterwards.err()) else { return Ok(output) };
        error.partial_result = Some(Box::new(crate::contract::to_value(&output)));
        Err(error)
    }

    /// One error for all the steps that failed.
    fn failure(&self) -> Option<Error> {
        let last = self.last_error.clone()?;
        if matches!(last.code, Code::Cancelled | Code::BatchBudgetExceeded) {
            return Some(last);
        }
        let failed = self.steps.iter().filter(|done| done.status == Status::Failure);
        let details = failed.map(|done| format!("step {} ({}): {}", done.index, done.kind, excerpt(&done.error, 300)));
        Some(error!(
            BatchStepFailed,
            "{} steps succeeded, {} failed and {} were skipped; {}",
            self.count(Status::Success),
            self.count(Status::Failure),
            self.count(Status::Skipped),
            details.take(5).collect::<Vec<_>>().join("; ")
        ))
    }
}
