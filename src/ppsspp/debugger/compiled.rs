//! What PPSSPP 1.20 needs so that its compiled code obeys breakpoints.

use super::arming::Hook;
use super::breakpoints::Breakpoints;
use super::system_call::Question;
use super::{Breakpoint, Place};
use crate::error::Result;
use crate::memory::RamAddress;
use crate::ppsspp::link::events as ev;
use crate::psp::mips::{is_marker, is_replacement_marker};

impl Breakpoints<'_, '_> {
    /// Has the code around these places compiled again.
    pub(super) fn recompile(&mut self, places: &[Place]) -> Result<()> {
        let mut words = Vec::new();
        for place in places {
            // A block does not count the delay slot that ends it as its own.
            if let Place::Code(address) = *place {
                words.extend([address - 4, address].into_iter().filter(|at| self.cpu.state.layout.room(*at) >= 4));
            }
        }
        self.rewrite(&words)?;
        // A window clears its compiled code for a watch when it next draws, unless a breakpoint is set before that.
        if places.iter().any(|place| matches!(place, Place::Memory { .. })) && !self.cpu.state.traits.is_headless {
            self.cpu.settle()?;
        }
        Ok(())
    }

    /// Any write drops the compiled code of a word, so each is written as it is.
    fn rewrite(&mut self, words: &[RamAddress]) -> Result<()> {
        let mut compiled = Vec::new();
        for (at, word) in words.iter().zip(self.raw_words(words)?) {
            if is_marker(word) && !is_replacement_marker(word) {
                compiled.push(*at);
            } else {
                self.cpu.link().send(&ev::MemoryWriteU32 { address: at.0, value: word });
            }
        }
        let originals = self.cpu.memory().fetch_words(&compiled)?;
        for (at, word) in compiled.into_iter().zip(originals) {
            // Under the block's marker may lie that of a native function, whose third byte is always zero.
            if self.cpu.state.layout.function(at).is_some_and(|it| it.address == at && it.import().is_none()) {
                self.cpu.link().send(&ev::MemoryWriteU8 { address: at.0 + 2, value: 0 });
                if self.raw_words(&[at])?.into_iter().all(is_replacement_marker) {
                    continue;
                }
            }
            self.cpu.link().send(&ev::MemoryWriteU32 { address: at.0, value: word });
        }
        self.cpu.link().ask(&ev::CpuStatus {}).map(drop)
    }

    /// With the emulator's markers in them.
    fn raw_words(&mut self, places: &[RamAddress]) -> Result<Vec<u32>> {
        let reads: Vec<_> =
            places.iter().map(|at| self.cpu.link().send(&ev::MemoryReadU32 { address: at.0 })).collect();
        reads.into_iter().map(|read| Ok(self.cpu.link().wait(read)?.value)).collect()
    }

    /// The IR core checks accesses only in code that it compiled while there was a watch, and is slower there.
    pub(super) fn compile_for(&mut self, hooks: &[Hook]) -> Result<()> {
        let state = &self.cpu.state;
        let is_watch = |entry: &Breakpoint| entry.is_active() && matches!(entry.place, Place::Memory { .. });
        let watches = state.breakpoints.entries.iter().any(is_watch) || hooks.iter().any(|hook| hook.address.is_none());
        // A run that is played again has no watches, and is compiled as its journal says.
        let is_played_again = state.is_hurried || state.recovery.is_under_way;
        let was_for_watches = state.is_compiled_for_watches;
        let is_due = watches != was_for_watches && (watches || !is_played_again);
        if !(is_due && state.traits.is_ir && state.traits.is_blind_when_compiling()) {
            return Ok(());
        }
        let question = if watches { Question::RecompileForWatches } else { Question::Recompile };
        let outcome = self.cpu.system().ask_system(question).and_then(|answer| {
            answer.map(drop).ok_or_else(|| {
                error!(PpssppProtocolError, "PPSSPP would not compile the game again, so a watch would see nothing")
            })
        });
        outcome.inspect_err(|_| self.cpu.state.is_compiled_for_watches = was_for_watches)
    }

    /// Whether a compiling core has left its markers in the code that it ran.
    pub fn shows_compiled_code(&mut self) -> Result<bool> {
        let layout = self.cpu.modules().layout()?;
        let blocks = layout.stubs(|_| true).map(|stub| stub.address).take(200).chain([super::frames::IDLE_LOOP]);
        let words = self.raw_words(&blocks.collect::<Vec<_>>())?;
        Ok(words.into_iter().any(|word| is_marker(word) && !is_replacement_marker(word)))
    }

    /// Finds out the core of an emulator that someone else launched.
    pub fn learn_core(&mut self) -> Result<()> {
        self.cpu.state.traits.may_compile = self.shows_compiled_code()? || self.cpu.stop()?.ticks == 0;
        Ok(())
    }

    /// Fails if the CPU's loads and stores would pass a watch unseen.
    pub(super) fn check_sight(&mut self) -> Result<()> {
        let traits = self.cpu.state.traits;
        let is_blind = match traits.is_shared && traits.may_compile && !traits.has_cpu_queue {
            // Only an emulator that honours a new watch drops its compiled code for it.
            true => {
                self.arm(&[])?;
                let probe = ev::MemoryBreakpointAdd { address: 0x0001_0000, size: 3, ..Default::default() };
                self.cpu.link().ask(&probe)?;
                self.cpu.link().ask(&ev::MemoryBreakpointRemove { address: probe.address, size: probe.size })?;
                self.cpu.settle()?;
                self.cpu.settle()?;
                self.shows_compiled_code()?
            }
            false => traits.is_blind(),
        };
        if is_blind {
            return Err(error!(
                BreakpointError,
                "the compiled code of this headless PPSSPP does not see memory accesses"
            )
            .then("Launch it with -i, or let ppsspp_session start the game."));
        }
        Ok(())
    }
}
