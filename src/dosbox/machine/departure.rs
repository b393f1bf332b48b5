//! Lets a stopped game go, as the plan says.

use super::interrupts::is_extender_call;
use super::{Kind, Leaving, Leg, Machine, Reason, Stop};
use crate::dos::registers::TRAP_FLAG;
use crate::dos::{Far, Memory, stack};
use crate::dosbox::monitor::events as ev;
use crate::dosbox::monitor::layout::{self, Orders};
use crate::error::Result;

impl Machine {
    /// Whether every instruction must trap.
    pub(super) fn follows(&self) -> bool {
        !self.breakpoints.watches(false).is_empty() || self.traces.is_recording()
    }

    pub(super) fn has_trap_at(&self, pc: Far) -> bool {
        self.breakpoints.id_of(Kind::Code(pc)).is_some()
            || self.plan.arrival.is_some_and(|(at, _)| at.linear() == pc.linear())
    }

    /// If it cannot go, the game stays stopped where it is, and the plan is dropped.
    pub(super) fn set_off(&mut self) -> Result<()> {
        let Some(stop) = self.stop.clone() else { return Ok(()) };
        let gone = match stop.is_native {
            true => self.depart_native(stop.registers.is_protected),
            false => self.feed_input().and_then(|()| self.depart(stop)),
        };
        if gone.is_err() {
            self.plan = Default::default();
            self.traces.abandon();
            self.stop.iter_mut().filter(|it| it.reason == Reason::Passing).for_each(|it| it.reason = Reason::Pause);
            self.unplant()?;
        }
        gone
    }

    fn depart(&mut self, Stop { mut registers, handler, is_leaving, .. }: Stop) -> Result<()> {
        let (from, mut leg) = (registers.pc(), Leg::new(self.clock.last_beat));
        let instruction = self.instruction(from)?;
        let vector = instruction.interrupt().filter(|_| is_leaving && !from.is_in_system());
        if vector.is_some_and(|vector| is_extender_call(vector, &registers)) {
            self.note_extender()?;
        }
        let follows = self.follows();
        if follows {
            self.check_traceable("a watch or a trace").map_err(|error| error.then("Remove those, and go on."))?;
        }
        leg.steps = self.plan.steps;
        let is_at_trap = is_leaving && self.has_trap_at(from);
        if vector.is_none() && !from.is_in_system() && (is_at_trap || leg.steps == 1) {
            leg.leaving = Some(match instruction.is_repeated() && leg.steps == 0 {
                true => Leaving::ByTrap { from },
                false => Leaving::ByStep,
            });
        }
        let mut traps = Vec::from_iter(
            self.breakpoints.code().chain(self.plan.arrival.map(|(at, _)| at).filter(|at| !at.is_protected)),
        );
        match leg.leaving {
            Some(Leaving::ByStep) => (leg.steps, traps) = (1, Vec::new()),
            Some(Leaving::ByTrap { .. }) => {
                traps.retain(|at| at.linear() != from.linear());
                traps.push(instruction.next());
            }
            None => {}
        }
        let is_trapping = follows || leg.steps > 0;
        leg.vectors_needed =
            [is_trapping.then_some(1), (!traps.is_empty()).then_some(3)].into_iter().flatten().collect();
        leg.vectors_needed.iter().try_for_each(|vector| self.check_vector(*vector))?;

        let mut previous = from;
        if let Some(vector) = vector {
            // The CPU would run the instruction after an `int` too before it trapped.
            self.traces.note(&registers);
            let handler = handler.map_or_else(|| self.handler_of(vector), Ok)?;
            registers.jump(instruction.next());
            self.enter_interrupt(&mut registers, handler, is_trapping)?;
        } else if is_trapping && !from.is_in_system() {
            self.traces.note(&registers);
            registers.flags |= TRAP_FLAG;
        } else if is_trapping
            && let Some(stack::SystemCall { returns_to, flags: Some(at) }) = stack::system_call(self, &registers)?
        {
            let flags = self.word(at)? | TRAP_FLAG;
            self.poke(at.linear(), &flags.to_le_bytes())?;
            previous = returns_to.plus(-2);
        }
        let orders = Orders {
            stop_frame: self.plan.until_frame,
            stop_millis: self.due_millis(),
            previous,
            steps: leg.steps,
            watch_count: self.arm_watches()?,
            follows,
            records: self.traces.is_recording(),
            // An extender may take an NMI for a fault.
            is_untimed: self.has_extender || !self.has_vector(2)?,
        };
        self.plant(traps.into_iter())?;
        self.share(layout::FRAME, &layout::frame(&registers))?;
        self.share(layout::ORDERS, &orders.bytes())?;
        self.link.send(&ev::CpuGo {})?;
        (self.stop, self.leg) = (None, leg);
        if self.plan.is_pause_wanted || self.plan.is_visited { self.ask_to_stop() } else { Ok(()) }
    }

    /// When the game is next to be stopped by the clock.
    pub(super) fn due_millis(&self) -> Option<u32> {
        self.input.due().into_iter().chain(self.plan.until_millis).min()
    }
}
