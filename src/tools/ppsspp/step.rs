//! Moving the CPU, and waiting for it to stop.

use super::wire as w;
use super::{App, show};
use crate::call::Call;
use crate::contract::{Handle, Hex};
use crate::error::Result;
use crate::memory::{Position, RamAddress};
use crate::ppsspp::debugger::{Move, Reason};
use std::time::{Duration, Instant};

impl Handle<w::StepArgs> for App {
    fn handle(&self, call: &Call, args: w::StepArgs) -> Result<w::StepOutput> {
        use w::StepArgsAction::*;
        let session = self.sessions.get(call, &args.session_id)?;
        let mut view = match args.action {
            Reset => session.reset(call)?,
            _ => session.drive(&call.within(Duration::from_secs_f64(args.timeout_s)))?,
        };
        let target = match args.request()? {
            w::StepRequest::RunUntil { address } => view.nonzero_address(&address)?,
            _ => RamAddress::default(),
        };
        let how = match args.action {
            Into => Some(Move::Into),
            Over => Some(Move::Over),
            Out => Some(Move::Out),
            NextHle => Some(Move::SystemCall),
            RunUntil if !target.is_aligned(4) => bail!(AddrInvalid, "{} is not a multiple of 4", Hex::of(target)),
            RunUntil => {
                view.map()?.check_mapped(target, 4).map(|()| Some(Move::To(crate::psp::layout::canonical(target))))?
            }
            Pause | Resume | Reset => None,
        };
        match args.action {
            Resume => view.resume_afterwards()?,
            Reset => {}
            _ => view.stay_paused()?,
        }
        let mut steps = 0;
        while let Some(how) = how.filter(|_| steps < args.count) {
            let (stop, has_arrived) = view.stepper()?.step(how)?;
            steps += u32::from(has_arrived);
            if stop.reason == Reason::Timeout && !matches!(how, Move::To(_)) {
                bail!(
                    StepNoAdvance,
                    "step {} of {} had not ended after {} s; the CPU is now at {}",
                    steps + 1,
                    args.count,
                    args.timeout_s.min(40.0),
                    Hex::of(stop.pc)
                );
            }
            if stop.reason != Reason::Step || call.is_overdue() {
                break;
            }
            call.progress(steps.into(), args.count.into());
        }
        let stop = view.cpu()?.stop()?;
        let w::Stop { pc, symbol, instruction, reason, related_address, ticks, frame } = show::stop(&mut view, &stop)?;
        view.finish()?;
        let reason = if args.action == Resume { w::StopReason::Resumed } else { reason };
        Ok(w::StepOutput {
            action: args.action,
            address: Hex::of(target),
            pc,
            ticks,
            reason,
            related_address: related_address.unwrap_or_default(),
            symbol,
            instruction,
            frame,
            steps,
        })
    }
}

impl Handle<w::WaitBreakpointArgs> for App {
    fn handle(&self, call: &Call, args: w::WaitBreakpointArgs) -> Result<w::WaitBreakpointOutput> {
        let session = self.sessions.get(call, &args.session_id)?;
        let debugger = session.debugger()?;
        let waiting = call.within(Duration::from_secs_f64(args.timeout_s));
        let timeout_s = args.timeout_s.min(call.time_left().as_secs_f64().ceil());
        let cpu = debugger.observe(call)?;
        let is_paused = !cpu.is_running();
        cpu.finish()?;
        let already_paused = is_paused && !args.resume;
        if is_paused && args.resume {
            let mut driver = debugger.drive(call)?;
            driver.resume_afterwards()?;
            driver.finish()?;
        }
        // The session is not held meanwhile: its monitor sees the stop.
        let started = Instant::now();
        let mut last_check = Instant::now();
        while debugger.seen().stop.is_none() && !waiting.is_overdue() {
            call.check_cancelled()?;
            std::thread::sleep(Duration::from_millis(1));
            if last_check.elapsed() > Duration::from_millis(500) {
                debugger.observe(call)?;
                call.progress(started.elapsed().as_millis() as u64, (timeout_s * 1000.0) as u64);
                last_check = Instant::now();
            }
        }
        let output = w::WaitBreakpointOutput { already_paused, timeout_s, ..Default::default() };
        // Pausing also tells a game that never hit the breakpoint from one that is frozen or has crashed.
        let mut view = session.hold(call)?;
        if view.cpu()?.is_running() {
            return Ok(w::WaitBreakpointOutput {
                note: Some("Nothing stopped the game, which still runs.".into()),
                ..output
            });
        }
        let stop = view.cpu()?.stop()?;
        let hit = matches!(stop.reason, Reason::Breakpoint | Reason::Watchpoint);
        let note =
            already_paused.then(|| "The game was already stopped here; `resume` waits for the next stop.".into());
        let w::Stop { pc, symbol, instruction, reason, related_address, ticks, .. } = show::stop(&mut view, &stop)?;
        Ok(w::WaitBreakpointOutput {
            hit,
            pc: Some(pc),
            reason: Some(reason),
            related_address,
            ticks: Some(ticks),
            symbol,
            instruction: Some(instruction),
            note,
            ..output
        })
    }
}
