//! The jobs that run in the background.

use super::{App, Family};
use crate::call::Call;
use crate::contract::{Arguments, Handle, to_value, wire as w};
use crate::error::{Result, excerpt};
use crate::session::jobs::{KEPT_JOBS, Status};

impl<F: Family> App<F> {
    /// Has the same call made again as a job, where `Call::is_job` tells its handler to do the work. Returns the
    /// job's id. `total` is what its progress counts up to.
    pub(in crate::tools) fn submit<A: Arguments>(&self, session_id: &str, total: u64, args: &A) -> Result<String> {
        let app = self.this.upgrade().ok_or_else(|| error!(Cancelled, "the server is shutting down"))?;
        let tool = F::catalog().full_name(A::TOOL);
        let mut arguments = to_value(args);
        arguments["session_id"] = session_id.into();
        let job = self.jobs.submit(session_id, total, move |call| app.call(call, &tool, arguments))?;
        Ok(job.id.clone())
    }
}

impl From<Status> for w::JobStatus {
    fn from(status: Status) -> Self {
        match status {
            Status::Queued => Self::Queued,
            Status::Running => Self::Running,
            Status::Completed => Self::Completed,
            Status::Failed => Self::Failed,
            Status::Cancelled => Self::Cancelled,
        }
    }
}

impl<F: Family> Handle<w::BatchStatusArgs> for App<F> {
    fn handle(&self, call: &Call, args: w::BatchStatusArgs) -> Result<w::BatchStatusOutput> {
        let job = self.jobs.get(&args.batch_id)?;
        let report = job.report();
        job.notices().into_iter().for_each(|notice| call.notice(notice));
        Ok(w::BatchStatusOutput {
            batch_id: args.batch_id,
            session_id: job.session_id.clone(),
            status: report.status.into(),
            executed: report.done,
            total: report.total,
            frame: report.frame,
            error: report.error,
            result: report.result.and_then(|result| serde_json::from_value(result).ok()),
            retention_jobs: KEPT_JOBS as u32,
        })
    }
}

impl<F: Family> Handle<w::BatchCancelArgs> for App<F> {
    fn handle(&self, call: &Call, args: w::BatchCancelArgs) -> Result<w::BatchCancelOutput> {
        let job = self.jobs.get(&args.batch_id)?;
        if job.is_finished() {
            bail!(BatchAlreadyFinished, "{} is {}", job.id, w::JobStatus::from(job.report().status));
        }
        job.cancel();
        job.notices().into_iter().for_each(|notice| call.notice(notice));
        let note = if job.is_finished() { "It has ended and cleaned up." } else { "It is still ending." };
        Ok(w::BatchCancelOutput { batch_id: args.batch_id, status: job.report().status.into(), note: note.into() })
    }
}

impl<F: Family> Handle<w::BatchListArgs> for App<F> {
    fn handle(&self, _: &Call, _: w::BatchListArgs) -> Result<w::BatchListOutput> {
        let jobs = self.jobs.list().into_iter().map(|job| {
            let report = job.report();
            w::Job {
                batch_id: job.id.clone(),
                session_id: job.session_id.clone(),
                status: report.status.into(),
                executed: report.done,
                total: report.total,
                error: excerpt(&report.error, 100),
                result_present: report.result.is_some(),
            }
        });
        Ok(w::BatchListOutput { jobs: jobs.collect(), retention_jobs: KEPT_JOBS as u32 })
    }
}
