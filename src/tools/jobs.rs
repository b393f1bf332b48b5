//! The jobs that run in the background.

use super::App;
use crate::call::Call;
use crate::contract::{Handle, wire as w};
use crate::error::{Result, excerpt};
use crate::session::jobs::KEPT_JOBS;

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
