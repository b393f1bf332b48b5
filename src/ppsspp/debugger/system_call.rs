//! Asks the emulated system what no debugger request tells, by making the stopped CPU execute one `syscall`.
//!
//! Registers and memory are put back. Only the call's few cycles remain, and the next idle time absorbs them.

use super::arming::{Hook, in_thread};
use super::journal::Act;
use super::step::successors;
use crate::bytes::words;
use crate::error::Result;
use crate::memory::RamAddress;
use crate::ppsspp::link::events as ev;
use crate::psp::mips::{A0, Instruction, V0};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;

/// In the unused half of the kernel's block for its idle loop.
pub(super) const SCRATCH: RamAddress = RamAddress(0x0800_0080);
pub(super) const SCRATCH_WORDS: u32 = 16;
const RESULTS: RamAddress = RamAddress(SCRATCH.0 + 16);
const PC: u32 = 32;
/// What a system call may overwrite: the temporaries, pc, hi and lo.
const CLOBBERED: [u32; 20] = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 24, 25, PC, 33, 34];

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    FrameBuffer,
    ScanLine,
    /// Installs the resident routine.
    Resident,
    /// Fetches what is on display from the host's GPU.
    ReadBack,
    /// Drops all compiled code.
    Recompile,
    /// The same, and what is compiled from then on checks each access, which changes its count of cycles.
    RecompileForWatches,
}

/// Unused kernel memory with room for a frame buffer.
pub(super) const LARGE_SCRATCH: RamAddress = RamAddress(0x0824_0000);
const LARGE_SCRATCH_SIZE: u32 = 0xB_0000;
/// The place in PPSSPP's list of each library whose calls we make, by a part of their names.
const LIBRARIES: [(&str, u32); 5] = [("Memcpy", 0), ("VTimer", 1), ("Icache", 4), ("SubIntr", 6), ("sceIo", 7)];
const LARGEST_LIBRARY: u32 = 192;
/// `b .`, for a compiler that reads on past our instruction.
const SPIN: u32 = 0x1000_FFFF;

#[derive(Default)]
pub(super) struct Answer {
    returned: u32,
    /// Through the three pointer arguments.
    written: [u32; 3],
}

#[derive(Default)]
pub(super) struct Cache {
    /// Their numbers differ from build to build.
    opcodes: HashMap<String, u32>,
    frame_buffer: Option<(u64, [u32; 3])>,
}

facet! {
    /// What the emulated system can be asked, such as what is on screen.
    System, pub fn system
}

impl System<'_, '_> {
    /// The address, stride and format on display. `None` if the game does not use the display.
    pub(super) fn frame_buffer(&mut self) -> Result<Option<[u32; 3]>> {
        let ticks = self.cpu.stop()?.ticks;
        if self.cpu.state.system_calls.frame_buffer.is_none_or(|(asked_at, _)| asked_at != ticks) {
            let answer = self.ask_system(Question::FrameBuffer)?;
            let ticks = self.cpu.stop()?.ticks;
            self.cpu.state.system_calls.frame_buffer = answer.map(|answer| (ticks, answer.written));
        }
        Ok(self.cpu.state.system_calls.frame_buffer.map(|(_, results)| results))
    }

    pub(super) fn scan_line(&mut self) -> Result<Option<u32>> {
        Ok(self.ask_system(Question::ScanLine)?.map(|answer| answer.returned))
    }

    /// Copies the picture on display to `LARGE_SCRATCH`, and gives its size.
    pub(super) fn read_back(&mut self) -> Result<Option<u32>> {
        Ok(self.ask_system(Question::ReadBack)?.map(|answer| answer.returned))
    }

    /// `None` if this emulator or this game cannot answer.
    pub(super) fn ask_system(&mut self, question: Question) -> Result<Option<Answer>> {
        let name = match question {
            Question::ScanLine => "sceDisplayGetCurrentHcount",
            _ => "sceDisplayGetFrameBuf",
        };
        let opcode = match (question, self.display_call(name)?) {
            (Question::Resident | Question::Recompile | Question::RecompileForWatches, _) => 0,
            (_, Some(opcode)) => opcode,
            (_, None) => return Ok(None),
        };
        let pointers = [RESULTS.0, RESULTS.0 + 4, RESULTS.0 + 8, 0];
        let of_value = |returned| Answer { returned, ..Default::default() };
        self.cpu.recoverer().recovering(|cpu| {
            cpu.history().record(Act::Ask { question })?;
            match question {
                Question::FrameBuffer | Question::ScanLine => cpu.system().execute(opcode, &pointers).map(Some),
                Question::Resident => Ok(cpu.resident().install()?.map(of_value)),
                Question::Recompile | Question::RecompileForWatches => {
                    cpu.state.is_compiled_for_watches = matches!(question, Question::RecompileForWatches);
                    Ok(cpu.system().call("sceKernelIcacheInvalidateAll", &[])?.map(of_value))
                }
                Question::ReadBack => {
                    let [address, stride, format] = cpu.system().execute(opcode, &pointers)?.written;
                    let size = (stride.min(1024) * 272 * if format == 3 { 4 } else { 2 }).min(LARGE_SCRATCH_SIZE);
                    let copied = cpu.system().call("sceKernelMemcpy", &[LARGE_SCRATCH.0, address, size])?;
                    Ok(copied.map(|_| of_value(size)))
                }
            }
        })
    }

    /// Makes a call that the game need not import, and does not journal it. `None` if it is unknown or fails.
    pub(super) fn call(&mut self, name: &str, arguments: &[u32]) -> Result<Option<u32>> {
        let Some(opcode) = self.opcode(name)? else { return Ok(None) };
        Ok(Some(self.execute(opcode, arguments)?.returned).filter(|result| *result as i32 >= 0))
    }

    pub(super) fn spend_a_cycle(&mut self) -> Result<()> {
        self.execute(0, &[]).map(drop)
    }

    pub(super) fn opcode(&mut self, name: &str) -> Result<Option<u32>> {
        let library = LIBRARIES.iter().find(|(part, _)| name.contains(part));
        if let Some((_, library)) = library.filter(|_| !self.cpu.state.system_calls.opcodes.contains_key(name)) {
            let calls = self.list_calls(*library, LARGEST_LIBRARY)?;
            self.cpu.state.system_calls.opcodes.extend(calls);
        }
        Ok(self.cpu.state.system_calls.opcodes.get(name).copied())
    }

    fn execute(&mut self, opcode: u32, arguments: &[u32]) -> Result<Answer> {
        let stop = self.cpu.stop()?;
        let registers = self.cpu.context().registers()?;
        let saved: Vec<_> = registers
            .named(0)
            .zip(0..)
            .filter(|(_, index)| CLOBBERED.contains(index))
            .map(|((_, value), index)| (index, value))
            .collect();
        self.cpu.state.debts.registers = saved.clone();
        self.cpu.memory().store(SCRATCH, [opcode, SPIN, 0].map(u32::to_le_bytes).as_flattened())?;
        let arguments = (A0 as u32..).zip(arguments.iter().copied());
        self.set_registers(&arguments.chain([(PC, SCRATCH.0)]).collect::<Vec<_>>())?;

        // In a delay slot, our instruction takes the slot's place and the pending branch follows it.
        let branch = Some(stop.code[0]).filter(|previous| previous.jump().is_some());
        let mut landings = branch.map_or(Vec::new(), |branch| successors(branch, &registers.general));
        landings.push(SCRATCH + 4);
        let answer = self.answer(&landings, &stop);
        self.restore_borrowed_registers()?;
        let (landing, answer) = answer?;
        if let Some(branch) = branch.filter(|_| landing != SCRATCH + 4) {
            self.set_registers(&[(PC, branch.address.0)])?;
            self.cpu.runner().run_unobserved(&[Hook::at(stop.pc, None)], None)?;
        }
        self.cpu.context().relocate(stop.reason)?;
        Ok(answer)
    }

    /// Also gives the landing that the CPU came to.
    fn answer(&mut self, landings: &[RamAddress], from: &super::Stop) -> Result<(RamAddress, Answer)> {
        let same_thread = in_thread(self.cpu.context().evaluate("threadid")?);
        let hooks: Vec<_> = landings.iter().map(|at| Hook::at(*at, Some(&same_thread))).collect();
        let landing = self.cpu.runner().run_unobserved(&hooks, Some(from))?.pc();
        let value =
            self.cpu.link().send(&ev::CpuGetReg { category: Some(0), register: Some(V0 as u32), ..Default::default() });
        let results: Vec<u32> = words(&self.cpu.memory().fetch(RESULTS, 12)?).collect();
        let returned = self.cpu.link().wait(value)?.uint_value;
        Ok((landing, Answer { returned, written: [results[0], results[1], results[2]] }))
    }

    pub(super) fn restore_borrowed_registers(&mut self) -> Result<()> {
        if !self.cpu.state.debts.registers.is_empty() {
            self.set_registers(&self.cpu.state.debts.registers.clone())?;
            self.cpu.memory().store(SCRATCH, &[0; SCRATCH_WORDS as usize * 4])?;
            self.cpu.state.debts.registers.clear();
            self.cpu.state.registers = None;
        }
        Ok(())
    }

    fn set_registers(&mut self, values: &[(u32, u32)]) -> Result<()> {
        let request = |&(index, value): &(u32, u32)| ev::CpuSetReg {
            category: Some(0),
            register: Some(index),
            value,
            ..Default::default()
        };
        let pending: Vec<_> = values.iter().map(|pair| self.cpu.link().send(&request(pair))).collect();
        pending.into_iter().try_for_each(|set| self.cpu.link().wait(set).map(drop))
    }

    fn display_call(&mut self, name: &str) -> Result<Option<u32>> {
        if !self.cpu.state.system_calls.opcodes.contains_key(name)
            && let Some(stub) = self.cpu.modules().layout()?.stubs(|name| name.starts_with("sceDisplay")).next()
        {
            let calls = self.calls_beside(stub.address)?;
            self.cpu.state.system_calls.opcodes.extend(calls);
        }
        Ok(self.cpu.state.system_calls.opcodes.get(name).copied())
    }

    /// Finds calls that the game may not import, by disassembling the first few in the library of one that it does.
    pub(super) fn calls_beside(&mut self, stub: RamAddress) -> Result<HashMap<String, u32>> {
        let imported = crate::bytes::little_endian(&self.cpu.memory().read(stub + 4, 4)?);
        if !(Instruction { address: RamAddress(0), word: imported }).is_syscall() {
            return Ok(HashMap::new());
        }
        self.list_calls(imported >> 18 & 0xFF, SCRATCH_WORDS)
    }

    fn list_calls(&mut self, library: u32, count: u32) -> Result<HashMap<String, u32>> {
        // A call's number is its library's index, then twelve bits for its own.
        let candidates: Vec<u8> =
            (0..count).flat_map(|index| (library << 18 | index << 6 | 0x0C).to_le_bytes()).collect();
        self.cpu.memory().store(LARGE_SCRATCH, &candidates)?;
        let request = ev::MemoryDisasm { address: LARGE_SCRATCH.0, count: Some(count), ..Default::default() };
        let listing = self.cpu.link().ask(&request);
        self.cpu.memory().store(LARGE_SCRATCH, &vec![0; candidates.len()])?;
        Ok(listing?.lines.into_iter().map(|line| (line.params.trim().into(), line.encoding)).collect())
    }
}
