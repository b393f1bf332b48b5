//! Work that outlasts a call. The jobs of one session run one after another.

use crate::call::Call;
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
    pub frame: Option<u64>,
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

impl Job {
    pub fn report(&self) -> Report {
        self.report.lock().clone()
    }

    /// What has happened to the session while the job ran.
    pub fn notices(&self) -> Vec<String> {
        self.call.notices()
    }

    pub fn is_finished(&self) -> bool {
        self.report.lock().status > Status::Running
    }

    fn run(&self, ahead: Vec<Arc<Self>>, work: impl FnOnce(&Call) -> Result<Value>) {
        while ahead.iter().any(|job| !job.is_finished()) && self.call.check().is_ok() {
            std::thread::sleep(Duration::from_millis(5));
        }
        drop(ahead);
        self.report.lock().status = Status::Running;
        let outcome = self.call.check().and_then(|()| work(&self.call));
        let mut report = self.report.lock();
        match outcome {
            Ok(result) => {
                report.status = Status::Completed;
                report.result = Some(result);
            }
            Err(error) => {
                report.status = if error.code == Code::Cancelled { Status::Cancelled } else { Status::Failed };
                report.error = error.to_string();
                report.result = error.partial_result.map(|result| *result);
            }
        }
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
    pub fn submit(
        &self,
        session_id: &str,
        total: u64,
        work: impl FnOnce(&Call) -> Result<Value> + Send + 'static,
    ) -> Result<Arc<Job>> {
        let mut all = self.all.lock();
        let ahead: Vec<_> =
            all.iter().filter(|job| !job.is_finished() && job.session_id == session_id).cloned().collect();
        if ahead.len() >= KEPT_JOBS {
            bail!(SessionBusy, "{KEPT_JOBS} jobs are already waiting for this session");
        }
        let number = all.back().map_or(1, |last| last.number + 1);
        while all.iter().filter(|job| job.is_finished()).count() >= KEPT_JOBS
            && let Some(oldest) = all.iter().position(|job| job.is_finished())
        {
            all.remove(oldest);
        }

        let report = Arc::new(Mutex::new(Report { total, ..Default::default() }));
        let progress = report.clone();
        let frames = report.clone();
        let call = Call::for_job().with_frames(move |frame| frames.lock().frame = Some(frame));
        let call = call.with_progress(move |done, total| {
            let mut report = progress.lock();
            report.done = done;
            report.total = total;
        });
        let job = Arc::new(Job { id: format!("job-{number}"), session_id: session_id.into(), number, call, report });
        all.push_back(job.clone());
        let running = job.clone();
        std::thread::spawn(move || running.run(ahead, work));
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
