//! This server's sessions, from their beginning to their end.

use super::{Session, Target};
use crate::call::{Call, CallHandle};
use crate::error::{Result, excerpt};
use crate::project::Project;
use parking_lot::Mutex;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

const MOST_SESSIONS: usize = 32;
/// How long a cancelled call may take to put the emulator back.
const TIME_TO_CLEAN_UP: Duration = Duration::from_secs(15);

pub struct Sessions<T> {
    pub project: Arc<Project>,
    all: Mutex<Vec<Arc<Session<T>>>>,
}

pub fn new_id(prefix: &str) -> String {
    format!("{prefix}-{:06x}", getrandom::u32().unwrap_or(std::process::id()) >> 8)
}

impl<T: Target> Sessions<T> {
    pub fn new(project: Arc<Project>) -> Self {
        Self { project, all: Mutex::default() }
    }

    pub fn list(&self) -> Vec<Arc<Session<T>>> {
        self.all.lock().clone()
    }

    /// The named session, or the only one.
    pub fn peek(&self, id: Option<&str>) -> Result<Arc<Session<T>>> {
        let all = self.all.lock();
        let ids = || all.iter().map(|session| session.id.as_str()).collect::<Vec<_>>().join(", ");
        match (id.filter(|id| !id.is_empty()), &all[..]) {
            (None, [only]) => Ok(only.clone()),
            (None, []) => bail!(SessionNotFound, "there is no session"),
            (None, _) => bail!(SessionAmbiguous, "there are {} sessions: {}", all.len(), ids()),
            (Some(id), _) => {
                let found = all.iter().find(|session| session.id == id).cloned();
                found.ok_or_else(|| {
                    error!(SessionNotFound, "there is no session `{}`; this server has [{}]", excerpt(id, 60), ids())
                })
            }
        }
    }

    /// Like `peek`, and counts as a use: stopping the session cancels `call`.
    pub fn get(&self, call: &Call, id: &Option<String>) -> Result<Arc<Session<T>>> {
        let session = self.peek(id.as_deref())?;
        let mut activity = session.activity.lock();
        activity.last_at = SystemTime::now();
        activity.calls += 1;
        activity.running_calls.retain(CallHandle::is_running);
        activity.running_calls.push(call.handle());
        drop(activity);
        // A stop that began in between has not seen this call.
        self.peek(Some(&session.id))
    }

    pub fn add(&self, session: Session<T>) -> Arc<Session<T>> {
        let session = Arc::new(session);
        self.all.lock().push(session.clone());
        session
    }

    pub fn check_room(&self) -> Result<()> {
        if self.all.lock().len() >= MOST_SESSIONS {
            return Err(error!(ArgsInvalid, "there are already {MOST_SESSIONS} sessions").then("Stop one first."));
        }
        Ok(())
    }

    /// Always ends the session, once the other calls that use it have been cancelled and have cleaned up.
    pub fn stop(&self, call: &Call, session: &Session<T>) {
        self.all.lock().retain(|other| other.id != session.id);
        let mut others = std::mem::take(&mut session.activity.lock().running_calls);
        others.retain(|other| !other.encloses(call));
        for other in &others {
            other.cancel("the session was stopped");
        }
        let began = Instant::now();
        while others.iter().any(CallHandle::is_running) && began.elapsed() < TIME_TO_CLEAN_UP {
            std::thread::sleep(Duration::from_millis(2));
        }
        session.target.end(call);
    }
}
