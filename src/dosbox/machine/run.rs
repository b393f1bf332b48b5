//! Running, pausing, stepping and waiting.

use super::{Lease, Machine, Plan, Reason, Stop};
use crate::dos::{Far, Memory, Registers, stack};
use crate::dosbox::monitor::layout;
use crate::error::{Error, Result};
use std::time::{Duration, Instant};

pub(super) const POLL: Duration = Duration::from_millis(1);
/// Of the VGA's usual modes.
pub(super) const FRAME_MILLIS: f64 = 1000.0 / 70.086;
/// An NMI comes every millisecond, if it comes.
const SILENT_AFTER: Duration = Duration::from_millis(50);
const RING_EVERY: Duration = Duration::from_millis(20);
pub(super) const STOPS_WITHIN: Duration = Duration::from_secs(3);
const STEPS_WITHIN: Duration = Duration::from_secs(5);
/// Floating-point emulators and overlay managers, which take the bytes after the `int` for their own.
const HAVE_OPERANDS: std::ops::RangeInclusive<u8> = 0x34..=0x3F;

impl Machine {
    /// Attends to a running game for about this long.
    pub(super) fn poll(&mut self, patience: Duration) -> Result<()> {
        match self.link.receive(patience)? {
            Some((signal, number)) => self.arrive(signal, number),
            None if self.poll_native()? => Ok(()),
            None => self.drain_rings().and_then(|()| self.oversee()),
        }
    }

    pub(super) fn drain_rings(&mut self) -> Result<()> {
        for record in self.take_records(&layout::FILE_RING)? {
            self.files.add(&record, self.has_extender);
        }
        self.take_records(&layout::TRACE_RING).map(|records| self.traces.add(records))
    }

    fn oversee(&mut self) -> Result<()> {
        for vector in self.leg.vectors_needed.clone() {
            if let Err(error) = self.check_vector(vector) {
                self.leg.vectors_needed.clear();
                self.unplant()?;
                self.notice(format!("The run was ended, and may have passed a stop: {}.", error.cause));
                (self.trouble, self.plan.is_pause_wanted) = (Some(error), true);
                return self.ask_to_stop();
            }
        }
        let beat = self.number(Far::new(self.segment, layout::LAST_BEAT), 4)?;
        if beat != self.leg.beat.0 {
            self.leg.beat = (beat, Instant::now());
        }
        // With no NMI to stop the game in time, we do.
        let to_frame = self.plan.until_frame.map(|it| f64::from(it.saturating_sub(self.clock.frames)) * FRAME_MILLIS);
        let to_input = self.due_millis().map(|it| it.saturating_sub(self.clock.millis).into());
        let due = to_frame.into_iter().chain(to_input).reduce(f64::min).map(|it| Duration::from_secs_f64(it / 1000.0));
        let patience = due.map(|due| if self.has_extender { due.min(SILENT_AFTER) } else { SILENT_AFTER });
        let is_late = patience.is_some_and(|patience| self.leg.beat.1.elapsed() > patience);
        if self.leg.asked.map_or(is_late, |(_, last)| last.elapsed() > RING_EVERY) {
            self.ask_to_stop()
        } else {
            Ok(())
        }
    }

    pub(super) fn ask_to_stop(&mut self) -> Result<()> {
        let first = self.leg.asked.map_or_else(Instant::now, |(first, _)| first);
        self.leg.asked = Some((first, Instant::now()));
        self.share(layout::STOP_WANTED, &[1])?;
        // The port holds what the game does not take, so there is no use in ringing for ever.
        if self.has_vector(0x0B)? && first.elapsed() < STOPS_WITHIN { self.link.ring() } else { Ok(()) }
    }

    /// Why a game that was asked to stop has not.
    fn stall(&mut self) -> Error {
        let has_vectors = [2, 0x0B].map(|vector| self.has_vector(vector).unwrap_or_default());
        let (late, may) =
            (format!("the game has not stopped within {} s", STOPS_WITHIN.as_secs()), "It may stop later");
        match has_vectors {
            [false, false] => error!(VectorTaken, "{late}, and has taken interrupts 2 and 0B, by which it is stopped")
                .then(format!("{may}, at a breakpoint. Memory can still be read, but for the screen's.")),
            _ => error!(ExecutionTimeout, "{late}: it keeps interrupts off, or hangs").then(format!(
                "{may}, when it lets them in or at a breakpoint. Memory can still be read, but for the screen's."
            )),
        }
    }

    fn bring_to_stop(&mut self) -> Result<()> {
        self.leg.asked = None;
        self.ask_to_stop()?;
        let mut began = Instant::now();
        while self.stop.is_none() {
            if self.native.wanted.as_ref().is_some_and(|(_, attempts)| *attempts > 0) {
                began = Instant::now();
            } else if began.elapsed() > STOPS_WITHIN {
                return Err(self.stall());
            }
            self.poll(POLL)?;
        }
        Ok(())
    }

    /// Like `hold`, for work that needs the monitor.
    pub fn visit<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.hold(|machine| if machine.is_at_native_stop() { machine.parked(work) } else { work(machine) })
    }

    /// Does `work` with the game stopped. One that ran runs on.
    pub fn hold<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.stop.is_some() {
            return work(self);
        }
        self.plan.is_visited = true;
        let outcome = self.bring_to_stop().and_then(|()| work(self));
        self.plan.is_visited = false;
        let resumed = if self.stop().is_none() { self.set_off() } else { Ok(()) };
        outcome.and_then(|result| resumed.map(|()| result))
    }

    /// During a visit too. They are the game's own.
    pub fn registers(&self) -> Result<Registers> {
        let stop = self.stop.as_ref().ok_or_else(|| error!(DebuggerNotStopped, "the game is running"))?;
        if let Reason::Exit(code) = stop.reason {
            return Err(
                error!(GameExited, "the program has ended, with the code {code}").then("Its memory and screen remain.")
            );
        }
        if stop.registers.is_protected {
            Ok(stop.registers)
        } else {
            self.check_real_mode("its registers").map(|()| stop.registers)
        }
    }

    pub fn set_registers(&mut self, registers: Registers) -> Result<()> {
        let old = self.registers()?;
        if registers.is_protected {
            self.store_native_registers(&old, &registers)?;
        }
        if let Some(stop) = &mut self.stop {
            stop.handler = stop.handler.filter(|_| registers.pc() == old.pc());
            stop.registers = registers;
        }
        Ok(())
    }

    pub(super) fn check_not_exited(&self) -> Result<()> {
        match self.stop() {
            Some(Stop { reason: Reason::Exit(code), .. }) => {
                Err(error!(GameExited, "the program has ended, with the code {code}").then("Start a new session."))
            }
            _ => Ok(()),
        }
    }

    fn begin(&mut self, plan: Plan) -> Result<()> {
        self.check_not_exited()?;
        (self.plan, self.trouble) = (plan, None);
        self.set_off()
    }

    pub fn resume(&mut self) -> Result<()> {
        if self.stop.is_none() {
            bail!(AlreadyRunning, "the game is running already");
        }
        self.begin(Plan::default())
    }

    pub fn pause(&mut self) -> Result<()> {
        if self.stop.is_some() {
            return self.check_not_exited().and_then(|()| bail!(AlreadyStopped, "the game is stopped already"));
        }
        self.plan.is_pause_wanted = true;
        self.bring_to_stop()
    }

    /// `None` if the step is done without running.
    fn plan_step(&mut self, is_over: bool) -> Result<Option<Plan>> {
        let mut registers = self.registers()?;
        let (pc, top) = (registers.pc(), registers.top_of_stack());
        let run_to = |at: Far| Ok(Some(Plan { arrival: Some((at, top)), ..Plan::default() }));
        if pc.is_in_system() {
            let unknown = || error!(ExecutionTimeout, "the CPU is inside the BIOS, with no caller on the stack");
            let call = stack::system_call(self, &registers)?;
            return run_to(call.ok_or_else(|| unknown().then("Run to a breakpoint instead."))?.returns_to);
        }
        let instruction = self.instruction(pc)?;
        if pc.is_protected {
            let is_whole = instruction.interrupt().is_some() || is_over && instruction.comes_back();
            return if is_whole { run_to(instruction.next()) } else { Ok(Some(Plan { steps: 1, ..Plan::default() })) };
        }
        if let Some(vector) = instruction.interrupt() {
            let known = self.stop.as_ref().and_then(|stop| stop.handler);
            let handler = known.map_or_else(|| self.handler_of(vector), Ok)?;
            if handler.is_in_system() || is_over && !HAVE_OPERANDS.contains(&vector) {
                return run_to(instruction.next());
            }
            registers.jump(instruction.next());
            self.enter_interrupt(&mut registers, handler, false)?;
            self.stop = Some(Stop::new(Reason::Step, registers));
            return Ok(None);
        }
        if is_over && instruction.comes_back() {
            return run_to(instruction.next());
        }
        self.check_traceable("a step").map(|()| Some(Plan { steps: 1, ..Plan::default() }))
    }
}

impl Lease<'_> {
    /// Until the game stops or `patience` runs out. Other calls are served meanwhile.
    fn wait(mut self, patience: Duration, mut report: impl FnMut(&mut Self) -> Result<()>) -> Result<Self> {
        let began = Instant::now();
        while self.stop.is_none() && began.elapsed() < patience && self.call.check_cancelled().is_ok() {
            self.poll(POLL)?;
            if self.stop.is_none() {
                if self.leg.asked.is_some_and(|(first, _)| first.elapsed() > STOPS_WITHIN) {
                    return Err(self.stall());
                }
                report(&mut self)?;
                self = self.give_way()?;
            }
        }
        self.trouble.take().map_or(Ok(self), Err)
    }

    pub fn step(mut self, is_over: bool) -> Result<Self> {
        if self.stop.is_none() {
            bail!(AlreadyRunning, "the game is running, and only a stopped one can step");
        }
        let Some(plan) = self.plan_step(is_over)? else { return Ok(self) };
        self.begin(plan)?;
        let patience = STEPS_WITHIN.min(self.call.time_left());
        let lease = self.wait(patience, |_| Ok(()))?;
        lease.call.check_cancelled()?;
        if lease.stop.is_none() {
            let error = error!(ExecutionTimeout, "the step has not ended within {} s", patience.as_secs());
            return Err(error.then("The game runs, and stops when it does. It may be waiting for a key."));
        }
        Ok(lease)
    }

    /// Stops at that frame or for another reason, and is paused if the call runs out of time.
    pub fn run_to_frame(mut self, frame: u32, progress: &std::ops::Range<u32>) -> Result<Self> {
        if self.stop.is_none() {
            self.hold(|machine| {
                machine.plan.until_frame = machine.stop().is_none().then_some(frame);
                Ok(())
            })?;
        } else {
            self.begin(Plan { until_frame: Some(frame), ..Plan::default() })?;
        }
        let patience = self.call.time_left();
        let mut lease = self.wait(patience, |lease| {
            let now = lease.frame()?;
            lease.call.at_frame(now.into());
            lease.call.progress(now.saturating_sub(progress.start).into(), progress.len() as u64);
            Ok(())
        })?;
        if lease.stop.is_none() {
            lease.pause()?;
        }
        lease.call.check_cancelled().map(|()| lease)
    }

    /// The frames that it has run for, even while it runs.
    pub fn frame(&mut self) -> Result<u32> {
        let counter = Far::new(self.segment, layout::FRAMES);
        self.number(counter, 4)
    }

    /// Lets a running game take the input that waits for it, for as long as it does so briskly.
    pub(super) fn deliver(mut self) -> Result<Self> {
        let mut left = (usize::MAX, Instant::now());
        while self.stop.is_none() && self.input.waiting() > 0 && left.1.elapsed() < STOPS_WITHIN / 3 {
            self.call.check()?;
            left = if self.input.waiting() < left.0 { (self.input.waiting(), Instant::now()) } else { left };
            self.poll(POLL)?;
            self = self.give_way()?;
        }
        Ok(self)
    }
}
