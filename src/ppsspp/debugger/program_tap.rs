//! Follows the calls that change the ground under a run: new modules, a new program, the CPU's speed, and dialogs.

use super::arming::Hook;
use super::cpu_speed::Pll;
use super::events::Kind;
use super::taps::Tapping;
use super::{State, Stop};
use crate::bytes::{u32_at, until_nul};
use crate::error::Result;
use crate::memory::RamAddress;
use crate::psp::mips::{A0, RA};
use crate::text::{Encoding, readable};

#[derive(Clone, Copy)]
enum Change {
    Module,
    Program,
    CpuSpeed,
    /// Of the oscillator, the CPU and the bus.
    Speeds,
    Dialog,
}

fn change_by(import: &str) -> Option<Change> {
    Some(match import {
        "sceKernelStartModule" => Change::Module,
        "scePowerSetCpuClockFrequency" => Change::CpuSpeed,
        "sceUtilityMsgDialogInitStart" | "sceUtilityOskInitStart" | "sceUtilitySavedataInitStart" => Change::Dialog,
        _ if import.starts_with("sceKernelLoadExec") => Change::Program,
        _ if import.starts_with("scePowerSetClockFrequency") || import.eq_ignore_ascii_case("scePower_469989AD") => {
            Change::Speeds
        }
        _ => return None,
    })
}

/// What the save dialog asks in each of its modes. The others show nothing.
fn question_of_save_dialog(mode: u32) -> Option<&'static str> {
    match mode {
        2 => Some("whether to load"),
        3 => Some("whether to save"),
        4 => Some("which save to load"),
        5 => Some("which slot to save in"),
        6 | 7 | 10 => Some("which save to delete"),
        _ => None,
    }
}

impl State {
    pub(super) fn program_hooks(&self) -> Vec<Hook> {
        let stubs = self.layout.stubs(|name| change_by(name).is_some());
        let mut hooks: Vec<_> = stubs.map(|stub| Hook::at(stub.address, None)).collect();
        // Loading a program wipes memory, which stops the CPU at the new entry point. If it fails, the call returns.
        if let Some(returns_to) = self.loading_program {
            hooks.extend([Hook { address: None, condition: None }, Hook::at(returns_to, None)]);
        }
        hooks
    }
}

impl Tapping<'_, '_> {
    pub(super) fn serve_program_tap(&mut self, stop: &Stop, import: Option<&str>) -> Result<()> {
        if self.cpu.state.loading_program.take().is_some_and(|returns_to| returns_to != stop.pc) {
            return self.meet_new_program();
        }
        let Some((name, change)) = import.and_then(|name| Some((name, change_by(name)?))) else { return Ok(()) };
        let general = self.cpu.context().registers()?.general;
        match change {
            Change::Module => {
                self.cpu.modules().layout()?;
                self.cpu.host_facts().fix_new_modules()?;
            }
            Change::Program => self.cpu.state.loading_program = Some(RamAddress(general[RA])),
            Change::CpuSpeed => self.change_speed(None, general[A0]),
            Change::Speeds => {
                if let pll @ Some(_) = Pll::set_for([0, 1, 2].map(|index| general[A0 + index])) {
                    self.change_speed(pll, general[A0 + 1]);
                }
            }
            Change::Dialog => return self.describe_dialog(name, RamAddress(general[A0])),
        }
        self.cpu.state.upheavals += 1;
        Ok(())
    }

    fn change_speed(&mut self, pll: Option<Pll>, wanted: u32) {
        let is_release = !self.cpu.state.traits.has_cpu_queue;
        self.cpu.state.clock.change_speed(pll, wanted, is_release);
        self.cpu.state.taps.unread.forget_next_sample();
    }

    fn meet_new_program(&mut self) -> Result<()> {
        self.cpu.note(Kind::Session, "the game started another program".into());
        self.cpu.state.clock.restart_display();
        self.cpu.state.taps.forget_open_calls();
        self.cpu.state.upheavals += 1;
        self.cpu.modules().load_regions()?;
        self.cpu.modules().layout()?;
        self.cpu.controls().press_again()?;
        if self.cpu.state.traits.fixes_host { self.cpu.host_facts().fix_all() } else { Ok(()) }
    }

    /// A headless PPSSPP draws its dialogs without their text.
    fn describe_dialog(&mut self, call: &str, parameters: RamAddress) -> Result<()> {
        let fields = self.cpu.memory().read_up_to(parameters, 572)?;
        let word = |offset| u32_at(&fields, offset).unwrap_or_default();
        let text = |offset: usize| readable(until_nul(fields.get(offset..).unwrap_or_default()));
        let what = match call {
            "sceUtilityMsgDialogInitStart" if word(52) == 0 => format!("a dialog with the error 0x{:08X}", word(56)),
            "sceUtilityMsgDialogInitStart" => format!("a dialog that says {:?}", text(60)),
            "sceUtilityOskInitStart" => {
                let field = self.cpu.memory().read_up_to(RamAddress(word(52)), 36)?;
                let [prompt, typed] = [28, 32].map(|offset| self.wide_text(u32_at(&field, offset).unwrap_or_default()));
                format!("the keyboard, which asks for {:?} and holds {:?}; start accepts that", prompt?, typed?)
            }
            _ => match question_of_save_dialog(word(48)) {
                Some(question) => format!("the save dialog, which asks {question} ({}{})", text(60), text(76)),
                None => return Ok(()),
            },
        };
        let news = format!("In frame {} the game opened {what}.", self.cpu.state.clock.frame());
        self.cpu.note(Kind::Output, news.clone());
        self.cpu.tell(news);
        Ok(())
    }

    fn wide_text(&mut self, address: u32) -> Result<String> {
        let bytes = self.cpu.memory().read_up_to(RamAddress(address), 256)?;
        Ok(Encoding::Utf16Le.decode(Encoding::Utf16Le.split_string(&bytes).0))
    }
}
