//! Works out what a stop means, and lets the game run on if it is only ours.

use super::interrupts::is_extender_call;
use super::run::FRAME_MILLIS;
use super::{Clock, Kind, Leaving, Machine, Reason, Stop, Writer};
use crate::dos::{Far, Memory};
use crate::dosbox::monitor::events::Signal;
use crate::dosbox::monitor::layout::{self, Report};
use crate::error::Result;

impl Machine {
    pub(super) fn arrive(&mut self, signal: Signal, number: u32) -> Result<()> {
        let report = self.report()?;
        let mut stop = Stop::new(Reason::Passing, report.registers);
        let is_our_trap = signal == Signal::Trap && self.breakpoints.is_planted(stop.registers.pc().plus(-1));
        // Whatever fails below, the game is stopped.
        self.stop = Some(Stop { reason: Reason::Pause, ..stop.clone() });
        self.unplant()?;
        self.keep_time(&report)?;
        if report.tables.gdt != self.tables.gdt || self.is_protected {
            (self.tables, self.is_protected) = (report.tables, true);
            self.note_extender()?;
        }
        self.drain_rings()?;
        self.note_keys_read()?;
        let stepped = self.leg.steps.saturating_sub(report.steps_left);
        let are_steps_done = self.plan.steps > 0 && stepped >= self.plan.steps;
        self.plan.steps = self.plan.steps.saturating_sub(stepped);
        match signal {
            Signal::Exit => stop.reason = Reason::Exit(number as u8),
            Signal::Trap if is_our_trap => stop.registers.jump(stop.registers.pc().plus(-1)),
            Signal::Trap => self.pass_on_trap(&mut stop)?,
            Signal::Interrupt => self.at_interrupt(&mut stop, number)?,
            _ => {}
        }
        if stop.reason == Reason::Passing {
            let writer = match signal {
                Signal::Change => Writer::Instruction(report.previous),
                Signal::ChangeByHandler => Writer::Handler,
                _ => Writer::System,
            };
            let watch = self.changed_watch(writer, &stop.registers)?;
            stop.reason = watch.unwrap_or_else(|| self.reason_at(&mut stop, are_steps_done));
        }
        self.conclude(stop)
    }

    /// What the plan and the breakpoints make of the place.
    fn reason_at(&mut self, stop: &mut Stop, are_steps_done: bool) -> Reason {
        let (pc, top) = (stop.registers.pc(), stop.registers.top_of_stack());
        // A routine that calls itself passes the place on a deeper stack.
        let has_arrived = |(at, began): (Far, Far)| {
            at.linear() == pc.linear() && (began.segment != top.segment || top.offset >= began.offset)
        };
        let has_left = self.leg.leaving != Some(Leaving::ByTrap { from: pc });
        stop.is_leaving |= self.has_trap_at(pc);
        match self.hit(Kind::Code(pc), &stop.registers).filter(|_| has_left && stop.handler.is_none()) {
            Some(id) if !are_steps_done => Reason::Breakpoint(id),
            _ if are_steps_done || self.plan.arrival.is_some_and(has_arrived) => Reason::Step,
            _ if self.plan.until_frame.is_some_and(|frame| self.clock.frames >= frame) => Reason::Frames,
            _ if self.plan.is_pause_wanted => Reason::Pause,
            _ if self.plan.until_millis.is_some_and(|millis| self.clock.millis >= millis) => Reason::Pause,
            _ => Reason::Passing,
        }
    }

    fn conclude(&mut self, mut stop: Stop) -> Result<()> {
        if stop.reason == Reason::Passing {
            self.stop = Some(stop);
            return if self.plan.is_visited { Ok(()) } else { self.set_off() };
        }
        stop.is_leaving = true;
        self.plan = Default::default();
        let runs_on = self.trace_around(&mut stop)? || self.seek_game(&stop.reason);
        self.stop = Some(stop);
        if runs_on { self.set_off() } else { self.warn_of_covered_slots() }
    }

    /// The game's own INT 3 goes to its own handler, or does nothing.
    fn pass_on_trap(&mut self, stop: &mut Stop) -> Result<()> {
        match self.pointer(Far::new(self.segment, layout::GAME_VECTORS + 4 * 3))? {
            handler if handler == Far::default() => Ok(()),
            handler => self.enter_interrupt(&mut stop.registers, handler, false),
        }
    }

    /// The stop is shown before the `int` if there was one, and else at the start of the handler.
    fn at_interrupt(&mut self, stop: &mut Stop, slot: u32) -> Result<()> {
        let slot = self.slot_at(slot).ok_or_else(|| error!(DosboxTimeout, "the game has overwritten the monitor"))?;
        let (vector, before) = (slot.vector, stop.registers.pc().plus(-2));
        if !before.is_in_system() && self.instruction(before)?.interrupt() == Some(vector) {
            stop.registers.jump(before);
            (stop.handler, stop.is_leaving) = (Some(slot.old), true);
        } else {
            self.enter_interrupt(&mut stop.registers, slot.old, false)?;
        }
        if is_extender_call(vector, &stop.registers) {
            self.note_extender()?;
            if self.follows() {
                stop.reason = Reason::ProtectedMode;
                self.notice(
                    "The game is about to enter protected mode. Remove the watches and end the trace to go on.",
                );
                return Ok(());
            }
        }
        let kinds = [Some(stop.registers.word("ah") as u8), None].map(|function| Kind::Interrupt { vector, function });
        if let Some(id) =
            kinds.into_iter().find_map(|kind| self.hit(kind, &stop.registers)).filter(|_| !self.is_protected)
        {
            stop.reason = Reason::Interrupt(id, vector);
        }
        Ok(())
    }

    /// Frames that no NMI has counted are reckoned from the time.
    fn keep_time(&mut self, report: &Report) -> Result<()> {
        let missed = (f64::from(report.millis.saturating_sub(report.last_beat)) / FRAME_MILLIS) as u32;
        self.clock.millis = report.millis;
        self.clock.frames = report.frames.saturating_add(missed);
        self.clock.reckoned += missed;
        self.clock.last_beat = report.last_beat.saturating_add((f64::from(missed) * FRAME_MILLIS).round() as u32);
        if missed > 0 { self.set_clock(self.clock) } else { Ok(()) }
    }

    pub(super) fn set_clock(&mut self, clock: Clock) -> Result<()> {
        self.clock = clock;
        self.share(layout::MILLIS, [clock.millis, clock.frames, clock.last_beat].map(u32::to_le_bytes).as_flattened())
    }
}
