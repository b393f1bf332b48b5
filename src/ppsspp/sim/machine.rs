//! The simulated console: memory, time and the run loop.

use super::breakpoints::Breakpoints;
use super::gpu::Gpu;
use super::kernel::{self, Kernel};
use crate::error::Result;
use crate::media::disc::Disc;
use crate::memory::{Position, RamAddress};
use crate::psp::cpu::{Bus, Context, Trap};
use crate::psp::layout::{self, Layout, Named, VRAM, canonical};
use crate::psp::mips::Instruction;
use serde_json::{Value, json};
use std::path::Path;

const SLICE: usize = 4000;

struct Flat<'a>(&'a mut [u8]);

impl Bus for Flat<'_> {
    fn place(&mut self, address: u32, size: usize) -> Option<&mut [u8]> {
        self.0.get_mut(address as usize..)?.get_mut(..size)
    }
}

pub struct Machine {
    /// Its id, version and title.
    pub game: Value,
    pub cpu: Context,
    /// Everything from address 0 to the end of RAM. Pages that are never touched cost nothing.
    memory: Vec<u8>,
    pub layout: Layout,
    pub ticks: u64,
    pub kernel: Kernel,
    pub gpu: Gpu,
    pub breakpoints: Breakpoints,
    pub is_stepping: bool,
    pub stops: u64,
    pub pause_requests: u64,
    /// The last `sim.fault` request. Its `kind` is `menu`, `frozen`, or what to do to the next answer to the event `on`.
    pub fault: Value,
}

impl Machine {
    pub fn boot(game: &Path, stick: &Path) -> Result<Self> {
        let disc = Disc::open(game, &|_| true)?;
        let parameters = disc.parameters();
        if parameters.get("DISC_ID").is_none_or(|id| !id.starts_with(crate::ppsspp::EXAMPLE_IDS)) {
            bail!(PpssppNotFound, "the simulator runs only the example games");
        }
        let (_, program) = disc.executable()?;
        let module = Named::new(&program.name, program.memory.address..program.memory.end().align_up(256));
        let mut machine = Self {
            game: json!({"id": parameters["DISC_ID"], "version": parameters.get("DISC_VERSION"), "title": parameters.get("TITLE")}),
            cpu: Context::default(),
            memory: vec![0; layout::USER_RAM.end.0 as usize],
            layout: Layout {
                regions: layout::regions(24 << 20),
                modules: vec![module],
                functions: program.functions(),
            },
            ticks: 0,
            kernel: Kernel::new(disc, stick),
            gpu: Gpu::default(),
            breakpoints: Breakpoints::default(),
            is_stepping: true,
            stops: 1,
            pause_requests: 0,
            fault: Value::Null,
        };
        machine.store(program.memory.address.0, &program.memory.bytes);
        kernel::load(&mut machine, &program);
        Ok(machine)
    }

    /// Empty if any of it lies past RAM.
    pub fn bytes(&self, address: u32, size: u32) -> &[u8] {
        let start = canonical(RamAddress(address)).0 as usize;
        self.memory.get(start..start + size as usize).unwrap_or_default()
    }

    pub fn word(&self, address: u32) -> u32 {
        if let &[a, b, c, d] = self.bytes(address, 4) { u32::from_le_bytes([a, b, c, d]) } else { 0 }
    }

    pub fn store(&mut self, address: u32, bytes: &[u8]) {
        let start = canonical(RamAddress(address)).0 as usize;
        if let Some(place) = self.memory.get_mut(start..start + bytes.len()) {
            place.copy_from_slice(bytes);
        }
    }

    pub fn store_words(&mut self, address: u32, words: &[u32]) {
        self.store(address, &words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>());
    }

    /// For the debugger, which is the only one to look at VRAM.
    pub fn inspect(&mut self, address: u32, size: u32) -> Result<&[u8], String> {
        if self.layout.room(RamAddress(address)) < size.max(1) {
            return Err("Invalid address".into());
        }
        if VRAM.contains(&canonical(RamAddress(address))) {
            self.draw_pending();
        }
        Ok(self.bytes(address, size))
    }

    pub fn take_fault(&mut self, event: &Value) -> Option<String> {
        (!event.is_null() && self.fault["on"] == *event)
            .then(|| self.fault.take()["kind"].as_str().map(String::from))?
    }

    pub fn stop(&mut self) {
        self.is_stepping = true;
        self.stops += 1;
    }

    pub fn resume(&mut self) {
        self.breakpoints.skip = (self.cpu.pc, self.ticks);
        self.is_stepping = false;
    }

    /// False if there is nothing to do until a request comes.
    pub fn run_slice(&mut self) -> bool {
        if self.fault["kind"] == "frozen" || self.fault["kind"] == "menu" {
            return false;
        }
        let mut executed = 0;
        // Like PPSSPP, it never yields between a branch and its delay slot.
        while !self.is_stepping && (executed < SLICE || self.cpu.branch.is_some() && executed < 2 * SLICE) {
            executed += 1;
            let instruction = Instruction { address: RamAddress(self.cpu.pc), word: self.word(self.cpu.pc) };
            if self.trips_breakpoint(instruction) {
                self.stop();
                break;
            }
            self.ticks += 1;
            // Like PPSSPP 1.20, it goes on after a bad access.
            if let Err(Trap::SystemCall(code)) = self.cpu.execute(instruction, &mut Flat(&mut self.memory)) {
                self.system_call(code);
            }
            if self.ticks >= self.kernel.next_event && self.cpu.branch.is_none() {
                self.run_events();
            }
        }
        !self.is_stepping
    }
}
