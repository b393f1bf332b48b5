//! Work that outlasts a call. The jobs of one session run one after another.

use crate::call::{BACKGROUND, Call};
use crate::error::{Code, Result, excerpt};
use parking_lot::Mutex;
use serde_json::Value;
use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub const KEPT_JOBS: usize = 32;

#[derive(Default)]
pub struct Jobs {
    all: Mutex<VecDeque<Arc<Job>>>,
}

pub struct Job {
    pub id: String,
    pub session_id: String,
    number: u64,
    call: Call,
    report: Arc<Mutex<Report>>,
}

#[derive(Clone, Default)]
pub struct Report {
    pub status: Status,
    pub done: u64,
    pub total: u64,
    pub error: String,
    pub result: Option<Value>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum Status {
    #[default]
    Queued,
    Running,
    Completed,
    Failed,
    Cancelled,
}

impl Status {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl Job {
    pub fn report(&self) -> Report {
        self.report.lock().clone()
    }

    pub fn is_finished(&self) -> bool {
        self.report.lock().status > Status::Running
    }

    /// Returns once the job has cleaned up, or has had long enough to.
    pub fn cancel(&self) {
        self.call.cancel();
        let started = Instant::now();
        while !self.is_finished() && started.elapsed().as_secs() < 15 {
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

impl Jobs {
    /// `work` returns its result, which a failed job may have too, and its outcome.
    pub fn submit(
        &self,
        session_id: &str,
        total: u64,
        work: impl FnOnce(&Call) -> (Option<Value>, Result<()>) + Send + 'static,
    ) -> Result<Arc<Job>> {
        let mut all = self.all.lock();
        let ahead: Vec<_> =
            all.iter().filter(|job| !job.is_finished() && job.session_id == session_id).cloned().collect();
        if ahead.len() >= KEPT_JOBS {
            bail!(SessionBusy, "{KEPT_JOBS} jobs are already waiting for this session");
        }
        let mut excess = all.iter().filter(|job| job.is_finished()).count().saturating_sub(KEPT_JOBS - 1);
        let number = all.back().map_or(1, |last| last.number + 1);
        all.retain(|job| !job.is_finished() || excess.checked_sub(1).map(|left| excess = left).is_none());

        let report = Arc::new(Mutex::new(Report { total, ..Default::default() }));
        let progress = report.clone();
        let call = Call::new(BACKGROUND).with_progress(move |done, total| {
            let mut report = progress.lock();
            (report.done, report.total) = (done, total);
        });
        let job = Arc::new(Job { id: format!("job-{number}"), session_id: session_id.into(), number, call, report });
        all.push_back(job.clone());
        let running = job.clone();
        std::thread::spawn(move || {
            while ahead.iter().any(|job| !job.is_finished()) && running.call.check().is_ok() {
                std::thread::sleep(Duration::from_millis(5));
            }
            drop(ahead);
            running.report.lock().status = Status::Running;
            let guarded = || std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(&running.call)));
            let (result, outcome) = match running.call.check() {
                Ok(()) => guarded().unwrap_or((None, Err(error!(Internal, "the job panicked")))),
                cancelled => (None, cancelled),
            };
            let mut report = running.report.lock();
            report.result = result;
            report.error = outcome.as_ref().err().map(ToString::to_string).unwrap_or_default();
            report.status = match outcome {
                Ok(()) => Status::Completed,
                Err(error) if error.code == Code::Cancelled => Status::Cancelled,
                Err(_) => Status::Failed,
            };
        });
        Ok(job)
    }

    pub fn list(&self) -> Vec<Arc<Job>> {
        self.all.lock().iter().cloned().collect()
    }

    pub fn get(&self, id: &str) -> Result<Arc<Job>> {
        self.list()
            .into_iter()
            .find(|job| job.id == id)
            .ok_or_else(|| error!(BatchNotFound, "there is no job `{}`", excerpt(id, 60)))
    }

    pub fn cancel_all_of(&self, session_id: &str) {
        // Newest first, so that none gets its turn.
        self.list().iter().rev().filter(|job| job.session_id == session_id).for_each(|job| job.cancel());
    }
}
