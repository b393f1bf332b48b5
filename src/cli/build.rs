//! `emuprobe build` and `emuprobe check`, which work on a project with no emulator.

use super::{Options, say};
use crate::build::STAGES;
use crate::call::Call;
use crate::error::Result;
use crate::tools::{BuildRequest, CheckRequest, Family};
use parking_lot::Mutex;
use std::io::{IsTerminal, Write};
use std::time::Duration;

const TIME_LIMIT: Duration = Duration::from_secs(24 * 3600);

pub fn run<F: Family>(options: &Options, request: &BuildRequest) -> Result<()> {
    let is_terminal = std::io::stderr().is_terminal();
    let shown = Mutex::new(None);
    let call = Call::new(TIME_LIMIT).with_progress(move |percent, _| {
        // A log gets a line for every tenth.
        let step = Some(if is_terminal { percent } else { percent / 10 });
        if std::mem::replace(&mut *shown.lock(), step) != step {
            let stage = STAGES.iter().find(|(share, _)| share.contains(&percent)).map_or("done", |(_, name)| name);
            _ = write!(std::io::stderr(), "{percent:3}% {stage:24}{}", if is_terminal { '\r' } else { '\n' });
        }
    });
    let outcome = call.run(|| options.app::<F>()?.build_without_session(&call, request));
    if is_terminal {
        _ = writeln!(std::io::stderr());
    }
    say_notices(&call);
    outcome.map(say)
}

/// True if it found nothing.
pub fn check<F: Family>(options: &Options, request: &CheckRequest) -> Result<bool> {
    let call = Call::new(TIME_LIMIT);
    let outcome = call.run(|| options.app::<F>()?.check_without_session(&call, request));
    say_notices(&call);
    outcome.inspect(|(report, _)| say(report)).map(|(_, is_clean)| is_clean)
}

fn say_notices(call: &Call) {
    call.notices().iter().for_each(|notice| _ = writeln!(std::io::stderr(), "Note: {notice}"));
}
