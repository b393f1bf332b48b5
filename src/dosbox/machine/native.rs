//! Stops, steps and watches in protected mode, by the emulator's own debugger. The monitor is silent during such a stop.

use super::{Kind, Leg, Machine, Reason, Stop, Writer};
use crate::dos::registers::INTERRUPT_FLAG;
use crate::dos::{Far, Memory, Registers};
use crate::dosbox::launch::{DOORBELL, Terminal};
use crate::error::Result;

/// How often the CPU is stopped in the hope of finding it in the game's own code.
const ATTEMPTS: u8 = 40;
const JUMP_TO_ITSELF: [u8; 2] = [0xEB, 0xFE];
const ONLY_COM2: u32 = 0xF7;

#[derive(Default)]
pub(super) struct Native {
    /// The commands that have set the debugger's breakpoints, the doorbell's apart.
    armed: Vec<String>,
    /// The stop that is to be shown once the CPU is in the game, and the attempts that are left.
    pub wanted: Option<(Reason, u8)>,
}

impl Machine {
    pub fn has_native_debugger(&self) -> bool {
        self.emulator.terminal.is_some()
    }

    pub(super) fn is_at_native_stop(&self) -> bool {
        self.stop.as_ref().is_some_and(|stop| stop.is_native)
    }

    fn terminal(&mut self) -> Result<&mut Terminal> {
        self.emulator.terminal.as_mut().ok_or_else(|| error!(ProtectedMode, "this DOSBox-X has no debugger of its own"))
    }

    fn ring_doorbell(&mut self) -> Result<()> {
        let byte = self.peek(DOORBELL, 1)?[0];
        self.poke(DOORBELL, &[!byte])?;
        self.terminal()?.await_stop()
    }

    fn commands(&self) -> Vec<String> {
        let user = self.breakpoints.kinds().filter_map(|(_, kind)| match kind {
            Kind::Code(at) if at.is_protected => Some(format!("BP {at}")),
            Kind::Watch(at, _) if at.is_protected => Some(format!("BPPM {at}")),
            _ => None,
        });
        user.chain(self.plan.arrival.filter(|(at, _)| at.is_protected).map(|(at, _)| format!("BP {at}"))).collect()
    }

    /// The CPU is in protected mode, without which the debugger would take a selector for a segment.
    fn arm_native(&mut self, commands: Vec<String>) -> Result<()> {
        if commands != self.native.armed {
            // A new watch starts from 0. The last comes first, and a watch in real mode hides all after it.
            self.poke(DOORBELL, &[0])?;
            let all = [&["BPDEL *".into()], &commands[..], &[format!("BPLM {DOORBELL:X}")]].concat();
            self.terminal()?.ask(&all)?;
            self.native.armed = commands;
        }
        Ok(())
    }

    /// Extenders keep their own code in 16-bit segments.
    pub(super) fn is_games_code(&mut self, selector: u16) -> bool {
        let tables = self.tables;
        tables.is_32_bit_code(&mut |at| self.number(Far::of(at), 4), selector)
    }

    /// Has a stop of the monitor's, which is in the extender, turn into one in the game. False if it cannot.
    pub(super) fn seek_game(&mut self, reason: &Reason) -> bool {
        let can = self.has_native_debugger() && self.is_protected && matches!(reason, Reason::Pause | Reason::Frames);
        let has_failed = self.native.wanted.take().is_some_and(|(_, attempts)| attempts == 0);
        if has_failed {
            self.notice("The CPU was never found in the game's own 32-bit code, so its registers are left out.");
        }
        self.native.wanted = (can && !has_failed).then(|| (reason.clone(), ATTEMPTS));
        self.native.wanted.is_some()
    }

    /// True if the debugger has stopped the game, or was made to, and that has been dealt with.
    pub(super) fn poll_native(&mut self) -> Result<bool> {
        if !self.has_native_debugger() || self.plan.is_parked {
            return Ok(false);
        }
        let is_seeking = self.native.wanted.as_ref().is_some_and(|(_, attempts)| *attempts > 0);
        if !self.terminal()?.has_stopped()? {
            if !is_seeking && self.commands() == self.native.armed || self.plan.steps > 0 {
                return Ok(false);
            }
            self.ring_doorbell()?;
        }
        self.arrive_native().map(|()| true)
    }

    fn arrive_native(&mut self) -> Result<()> {
        let [cr0, cs] = self.terminal()?.values(["CR0", "CS"])?;
        let is_protected = cr0 & 1 == 1 && self.is_protected;
        let is_in_game = is_protected && self.is_games_code(cs as u16);
        let mut stop = Stop { is_native: true, ..Stop::new(Reason::Passing, Registers::default()) };
        if is_in_game {
            let names =
                ["EDI", "ESI", "EBP", "ESP", "EBX", "EDX", "ECX", "EAX", "EIP", "DS", "ES", "FS", "GS", "SS", "FLAGS"];
            let [general @ .., eip, ds, es, fs, gs, ss, flags] = self.terminal()?.values(names)?;
            let [cs, ds, es, fs, gs, ss, flags] = [cs, ds, es, fs, gs, ss, flags].map(|it| it as u16);
            stop.registers = Registers { general, eip, cs, ds, es, fs, gs, ss, flags, is_protected };
        }
        self.stop = Some(Stop { reason: Reason::Pause, ..stop.clone() });
        self.drain_rings()?;
        let (pc, esp) = (stop.registers.pc(), stop.registers.top_of_stack().offset);
        let has_arrived = self.plan.arrival.is_some_and(|(at, top)| at == pc && esp >= top.offset);
        let watch = if is_protected { self.changed_watch(Writer::Last, &stop.registers)? } else { None };
        let hit = is_in_game.then(|| self.hit(Kind::Code(pc), &stop.registers)).flatten().map(Reason::Breakpoint);
        let step = (self.plan.steps > 0 || has_arrived).then_some(Reason::Step);
        let sought = self.native.wanted.as_ref().filter(|_| is_in_game).map(|(reason, _)| reason.clone());
        if let Some(reason) = watch.or(step).or(hit).or(sought) {
            (self.plan, self.native.wanted, self.stop) = (Default::default(), None, Some(Stop { reason, ..stop }));
            return Ok(());
        }
        if let Some((reason, attempts)) = &mut self.native.wanted {
            *attempts = attempts.saturating_sub(1);
            if *attempts == 0 {
                self.plan.until_frame = (*reason == Reason::Frames).then_some(0);
                self.plan.is_pause_wanted = true;
            }
        }
        self.stop = Some(stop);
        self.depart_native(is_protected)
    }

    pub(super) fn depart_native(&mut self, is_protected: bool) -> Result<()> {
        if is_protected {
            self.arm_native(self.commands())?;
            self.copy_protected_watches()?;
        }
        if self.plan.steps > 0 { self.terminal()?.step() } else { self.terminal()?.run() }?;
        (self.stop, self.leg) = (None, Leg::new(self.clock.last_beat));
        if self.plan.is_pause_wanted || self.plan.is_visited { self.ask_to_stop() } else { Ok(()) }
    }

    pub(super) fn store_native_registers(&mut self, old: &Registers, new: &Registers) -> Result<()> {
        let names =
            crate::dos::registers::GENERAL.into_iter().chain(crate::dos::registers::SEGMENTS).chain(["eip", "flags"]);
        let changed = names.filter(|name| old.get(name) != new.get(name));
        let commands =
            changed.map(|name| format!("SR {} 0{:X}", name.to_uppercase(), new.get(name).unwrap_or_default()));
        self.terminal()?.ask(&Vec::from_iter(commands)).map(drop)
    }

    /// Lets the monitor work during a stop of the debugger's. The CPU spins where it is, with no interrupt but COM2's.
    pub(super) fn parked<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (stop, plan, clock) = (self.stop.clone(), std::mem::take(&mut self.plan), self.clock);
        let registers = self.registers()?;
        let (pc, had_interrupts) = (registers.pc(), u8::from(registers.flags & INTERRUPT_FLAG != 0));
        let code = self.read(pc, JUMP_TO_ITSELF.len())?;
        let mask = self.terminal()?.ask(&["INB 21".into()])?;
        let mask = mask.lines().find_map(|line| u8::from_str_radix(line.trim().strip_prefix("Result: ")?, 16).ok());
        let mask = mask.ok_or_else(|| error!(DosboxTimeout, "DOSBox-X's debugger did not give the interrupt mask"))?;
        self.arm_native(Vec::new())?;
        self.terminal()?.ask(&[format!("OUTB 21 0{ONLY_COM2:X}"), "SR IF 1".into()])?;
        self.write(pc, &JUMP_TO_ITSELF)?;
        self.terminal()?.run()?;
        (self.stop, self.plan.is_parked) = (None, true);

        let outcome = self.hold(work);

        let began = std::time::Instant::now();
        loop {
            self.ring_doorbell()?;
            if self.terminal()?.values(["CS", "EIP"])? == [pc.segment.into(), pc.offset] {
                break;
            }
            self.terminal()?.run()?;
            self.poll(super::run::POLL)?;
            if began.elapsed() > super::run::STOPS_WITHIN {
                bail!(DosboxTimeout, "the game has not come back to {pc}");
            }
        }
        self.write(pc, &code)?;
        self.terminal()?.ask(&[format!("OUTB 21 0{mask:X}"), format!("SR IF {had_interrupts}")])?;
        (self.stop, self.plan) = (stop, plan);
        self.set_clock(clock).and(outcome)
    }
}
