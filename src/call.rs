//! What every layer knows about the call it works for: its deadline, cancellation, progress and attachments.

use crate::error::Result;
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// Leaves time to clean up and answer within 45 s.
pub const FOREGROUND: Duration = Duration::from_secs(40);
pub const BACKGROUND: Duration = Duration::from_secs(3600);

type Progress = Arc<dyn Fn(u64, u64) + Send + Sync>;

#[derive(Clone)]
pub struct Call {
    deadline: Instant,
    cancelled: Arc<AtomicBool>,
    progress: Option<Progress>,
    images: Arc<Mutex<Vec<Vec<u8>>>>,
    notices: Arc<Mutex<Vec<String>>>,
    /// How many batches and scripts enclose this call.
    pub depth: u32,
}

impl Call {
    pub fn new(time_limit: Duration) -> Self {
        let deadline = Instant::now() + time_limit;
        Self {
            deadline,
            cancelled: Arc::default(),
            progress: None,
            images: Arc::default(),
            notices: Arc::default(),
            depth: 0,
        }
    }

    pub fn with_progress(self, report: impl Fn(u64, u64) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(report)), ..self }
    }

    /// The same call with an earlier deadline.
    pub fn within(&self, time_limit: Duration) -> Self {
        Self { deadline: self.deadline.min(Instant::now() + time_limit), ..self.clone() }
    }

    /// The same call, with no progress and at least this much time left.
    pub fn for_at_least(&self, time: Duration) -> Self {
        Self { deadline: self.deadline.max(Instant::now() + time), progress: None, ..self.clone() }
    }

    /// For a step of this call, whose own progress would confuse the whole's.
    pub fn nested(&self) -> Self {
        Self { progress: None, depth: self.depth + 1, ..self.clone() }
    }

    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    pub fn is_overdue(&self) -> bool {
        self.time_left().is_zero()
    }

    /// For waits, which treat the deadline as a normal end.
    pub fn check_cancelled(&self) -> Result<()> {
        if self.cancelled.load(Ordering::Relaxed) {
            bail!(Cancelled, "the call was cancelled");
        }
        Ok(())
    }

    pub fn check(&self) -> Result<()> {
        if self.is_overdue() {
            bail!(Cancelled, "the call ran out of time");
        }
        self.check_cancelled()
    }

    pub fn progress(&self, done: u64, total: u64) {
        if let Some(report) = &self.progress {
            report(done, total);
        }
    }

    pub fn attach_png(&self, png: Vec<u8>) {
        // A long batch must not pile up pictures; each is in a file as well.
        let mut images = self.images.lock();
        if images.len() == 4 {
            images.remove(0);
        }
        images.push(png);
    }

    pub fn notice(&self, text: impl Into<String>) {
        let (text, mut notices) = (text.into(), self.notices.lock());
        if !notices.contains(&text) {
            notices.push(text);
        }
    }

    pub fn take_images(&self) -> Vec<Vec<u8>> {
        std::mem::take(&mut self.images.lock())
    }

    pub fn take_notices(&self) -> Vec<String> {
        std::mem::take(&mut self.notices.lock())
    }
}
