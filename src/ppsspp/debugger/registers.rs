//! Registers and expressions.

use super::Reason;
use super::journal::Act;
use crate::error::{Code, Result, excerpt, suggestion};
use crate::memory::RamAddress;
use crate::ppsspp::link::events as ev;
use crate::psp::mips::is_marker;
use std::sync::Arc;

pub struct Registers {
    pub general: [u32; 32],
    pub float: [u32; 32],
    /// General (with pc, hi and lo), FPU and VFPU, as the emulator names them.
    pub categories: Vec<ev::RegisterCategory>,
}

impl Registers {
    pub fn named(&self, category: usize) -> impl Iterator<Item = (&str, u32)> {
        let category = self.categories.get(category).into_iter();
        category.flat_map(|it| it.register_names.iter().map(String::as_str).zip(it.uint_values.iter().copied()))
    }

    /// The category, index and value. Takes `$a0`, `A0`, `r4` and `s8` too.
    pub fn find(&self, name: &str) -> Result<(u32, u32, u32)> {
        let plain = name.trim().trim_start_matches('$').to_lowercase();
        let numbered = plain
            .trim_start_matches('r')
            .parse()
            .ok()
            .and_then(|number: usize| crate::psp::mips::REGISTERS.get(number));
        let wanted = numbered.copied().unwrap_or(if plain == "s8" { "fp" } else { &plain });
        let all = || {
            (0..3).flat_map(|category| {
                self.named(category).zip(0..).map(move |((name, value), index)| (name, category as u32, index, value))
            })
        };
        match all().find(|register| register.0.eq_ignore_ascii_case(wanted)) {
            Some((_, category, index, value)) => Ok((category, index, value)),
            None => bail!(
                ArgsInvalid,
                "there is no register `{}`{}",
                excerpt(name, 20),
                suggestion(name, all().map(|it| it.0))
            ),
        }
    }

    /// The bytes of the VFPU single or quad that an instruction encodes as `register`.
    pub(super) fn vector(&self, register: usize, count: usize) -> Vec<u8> {
        let matrix = register >> 2 & 7;
        let line = register & 3;
        let is_row = register >> 5 & 1 == 1;
        let element = |at: usize| match count {
            1 => register,
            _ if is_row => matrix * 4 + at + line * 32,
            _ => matrix * 4 + line + at * 32,
        };
        (0..count).flat_map(|at| self.named(2).nth(element(at)).map_or(0, |(_, value)| value).to_le_bytes()).collect()
    }
}

facet! {
    /// The registers, threads and stacks.
    Context, pub fn context
}

impl Context<'_, '_> {
    pub fn registers(&mut self) -> Result<Arc<Registers>> {
        self.cpu.pause()?;
        let registers = self.cpu.state.registers.clone().map_or_else(|| self.registers_of(None).map(Arc::new), Ok)?;
        Ok(self.cpu.state.registers.insert(registers).clone())
    }

    pub fn registers_of(&mut self, thread: Option<u32>) -> Result<Registers> {
        let categories = self.cpu.link().ask(&ev::CpuGetAllRegs { thread })?.categories;
        match [0, 1].map(|index| categories.get(index).and_then(|it| it.uint_values.first_chunk().copied())) {
            [Some(general), Some(float)] => Ok(Registers { general, float, categories }),
            _ => bail!(PpssppProtocolError, "cpu.getAllRegs left out some registers"),
        }
    }

    pub fn write_register(&mut self, name: &str, value: u32) -> Result<()> {
        let (category, register, _) = self.registers()?.find(name)?;
        if (category, register) != (0, 0) {
            self.cpu.history().record(Act::Register { name: name.into(), value })?;
            self.cpu.link().ask(&ev::CpuSetReg {
                category: Some(category),
                register: Some(register),
                value,
                ..Default::default()
            })?;
        }
        let reason = self.cpu.stop()?.reason;
        self.relocate(if matches!(reason, Reason::Crash | Reason::Exit) { Reason::Pause } else { reason })?;
        match self.registers()?.find(name)?.2 {
            found if found == value => Ok(()),
            found => bail!(VerifyMismatch, "{name} holds 0x{found:08X} after writing 0x{value:08X}"),
        }
    }

    /// Reads the stop again after we changed the CPU or the code under it.
    pub(super) fn relocate(&mut self, reason: Reason) -> Result<()> {
        let before = self.cpu.stop()?;
        let status = self.cpu.status()?;
        let stop = self.cpu.examiner().locate(&status, reason)?;
        let super::Stop { is_for_slot, past_access, .. } =
            if before.pc == stop.pc { before.clone() } else { stop.clone() };
        self.cpu.state.stop = Some(super::Stop { accessed: before.accessed, is_for_slot, past_access, ..stop });
        self.cpu.state.registers = None;
        Ok(())
    }

    pub fn threads(&mut self) -> Result<Vec<ev::Thread>> {
        Ok(self.cpu.link().ask(&ev::HleThreadList {})?.threads)
    }

    /// Like `evaluate`, but a plain `[address]` gives the game's word and not a compiling core's marker.
    pub fn evaluate_for_user(&mut self, expression: &str) -> Result<u32> {
        let value = self.evaluate(expression)?;
        let inside = expression.trim().strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        match inside.map(|it| it.trim_end_matches(",4")).filter(|it| is_marker(value) && !it.contains([']', ','])) {
            Some(address) => {
                let address = self.evaluate(address)?;
                Ok(crate::bytes::little_endian(&self.cpu.memory().read(RamAddress(address), 4)?))
            }
            None => Ok(value),
        }
    }

    pub fn evaluate(&mut self, expression: &str) -> Result<u32> {
        match self.cpu.link().ask(&ev::CpuEvaluate { expression: expression.into(), thread: None }) {
            Err(error) if error.code == Code::PpssppProtocolError && error.cause.contains("refused") => {
                let why = error.cause.rsplit(": ").next().unwrap_or_default();
                bail!(ArgsInvalid, "cannot evaluate `{}`: {why}", excerpt(expression, 80))
            }
            reply => Ok(reply?.uint_value),
        }
    }
}
