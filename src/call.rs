//! What every layer knows about the call it works for: its deadline, cancellation, progress and attachments.

use crate::error::Result;
use parking_lot::Mutex;
use std::cell::RefCell;
use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};

/// Leaves time to clean up and answer within 45 s.
pub const FOREGROUND: Duration = Duration::from_secs(40);
pub const BACKGROUND: Duration = Duration::from_secs(3600);

type Progress = Arc<dyn Fn(u64, u64) + Send + Sync>;

#[derive(Clone)]
pub struct Call {
    deadline: Instant,
    cancellation: Arc<Cancellation>,
    progress: Option<Progress>,
    /// Unlike progress, it is the same for the steps of a batch.
    report_frame: Option<Arc<dyn Fn(u64) + Send + Sync>>,
    images: Arc<Mutex<Vec<Vec<u8>>>>,
    notices: Notices,
    /// How many batches and scripts enclose this call.
    pub depth: u32,
    /// This is the work that an earlier call with `background` left to be done.
    pub is_job: bool,
}

#[derive(Default)]
struct Cancellation {
    cause: OnceLock<&'static str>,
    /// That of the enclosing call.
    outer: Option<Arc<Cancellation>>,
}

impl Cancellation {
    fn cause(&self) -> Option<&'static str> {
        self.cause.get().copied().or_else(|| self.outer.as_ref()?.cause())
    }
}

/// Lets others cancel a call and see that it has ended.
#[derive(Clone)]
pub struct CallHandle(Weak<Cancellation>);

impl CallHandle {
    pub fn is_running(&self) -> bool {
        self.0.strong_count() > 0
    }

    pub fn cancel(&self, cause: &'static str) {
        if let Some(cancellation) = self.0.upgrade() {
            _ = cancellation.cause.set(cause);
        }
    }

    /// Whether this is `call` or a batch or script that it is a step of.
    pub fn encloses(&self, call: &Call) -> bool {
        let mut chain = std::iter::successors(Some(&call.cancellation), |inner| inner.outer.as_ref());
        chain.any(|cancellation| Arc::as_ptr(cancellation) == self.0.as_ptr())
    }
}

type Notices = Arc<Mutex<Vec<String>>>;

thread_local! {
    static AT_WORK_FOR: RefCell<Option<Notices>> = const { RefCell::new(None) };
}

/// Gives a notice to the call that this thread works for. It is for code that reads a user's file on anyone's behalf.
pub fn notice(text: impl Into<String>) {
    match AT_WORK_FOR.with_borrow(Clone::clone) {
        Some(notices) => add_once(&notices, text.into()),
        None => tracing::warn!("{}", text.into()),
    }
}

fn add_once(notices: &Notices, text: String) {
    let mut notices = notices.lock();
    if !notices.contains(&text) {
        notices.push(text);
    }
}

impl Call {
    /// Does `work`, whose [`notice`]s are this call's.
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> T {
        let outer = AT_WORK_FOR.replace(Some(self.notices.clone()));
        let result = work();
        AT_WORK_FOR.set(outer);
        result
    }

    pub fn new(time_limit: Duration) -> Self {
        let deadline = Instant::now() + time_limit;
        Self {
            deadline,
            cancellation: Arc::default(),
            progress: None,
            report_frame: None,
            images: Arc::default(),
            notices: Arc::default(),
            depth: 0,
            is_job: false,
        }
    }

    /// A job counts as a step of the call that submitted it.
    pub fn for_job() -> Self {
        Self { depth: 1, is_job: true, ..Self::new(BACKGROUND) }
    }

    pub fn with_progress(self, report: impl Fn(u64, u64) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(report)), ..self }
    }

    pub fn with_frames(self, report: impl Fn(u64) + Send + Sync + 'static) -> Self {
        Self { report_frame: Some(Arc::new(report)), ..self }
    }

    /// The game has run to this frame.
    pub fn at_frame(&self, frame: u64) {
        self.report_frame.iter().for_each(|report| report(frame));
    }

    /// For a stage of this call, whose own progress counts as these percentages of the whole.
    pub fn stage(&self, percent: std::ops::Range<u64>) -> Self {
        let whole = self.clone();
        whole.progress(percent.start, 100);
        self.clone().with_progress(move |done, total| {
            whole.progress(percent.start + (percent.end - percent.start) * done.min(total) / total.max(1), 100);
        })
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
        Self { progress: None, depth: self.depth + 1, is_job: false, ..self.clone() }
    }

    /// The same call, which can now also be cancelled without cancelling what encloses it.
    pub fn scoped(&self) -> Self {
        let cancellation = Cancellation { cause: OnceLock::new(), outer: Some(self.cancellation.clone()) };
        Self { cancellation: Arc::new(cancellation), ..self.clone() }
    }

    /// The same call, for a trial whose notices are of no use to the caller.
    pub fn without_notices(&self) -> Self {
        Self { notices: Arc::default(), ..self.clone() }
    }

    pub fn handle(&self) -> CallHandle {
        CallHandle(Arc::downgrade(&self.cancellation))
    }

    pub fn cancel(&self) {
        self.handle().cancel("the call was cancelled");
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    pub fn is_overdue(&self) -> bool {
        self.time_left().is_zero()
    }

    /// For waits, which treat the deadline as a normal end.
    pub fn check_cancelled(&self) -> Result<()> {
        match self.cancellation.cause() {
            Some(cause) => bail!(Cancelled, "{cause}"),
            None => Ok(()),
        }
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
        add_once(&self.notices, text.into());
    }

    pub fn take_images(&self) -> Vec<Vec<u8>> {
        std::mem::take(&mut self.images.lock())
    }

    pub fn notices(&self) -> Vec<String> {
        self.notices.lock().clone()
    }

    pub fn take_notices(&self) -> Vec<String> {
        std::mem::take(&mut self.notices.lock())
    }
}
