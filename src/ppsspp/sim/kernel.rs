//! The system calls that the demo game makes, its one thread and the idle thread, and the vblank.

use super::machine::Machine;
use crate::bytes::{u32_at, until_nul};
use crate::media::disc::Disc;
use crate::media::image::SECTOR;
use crate::media::nested::plain_path;
use crate::memory::RamRange;
use crate::psp::cpu::Context;
use crate::psp::executable::Executable;
use crate::psp::mips::{A0, SP, V0};
use serde_json::{Value, json};
use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};

pub const IDLE_THREAD: u32 = 272;
pub const ROOT_THREAD: u32 = 275;
pub const MAIN_THREAD: u32 = 276;
pub const IDLE_LOOP: u32 = 0x0800_0000;
const MAIN_STACK: u32 = 0x09FB_C000;
const IDLE_CALL: u32 = 0x4_3005;
const FIRST_DISPLAY_CALL: u32 = 0xE000;
/// In PPSSPP's order, which the debugger discovers by disassembling.
const DISPLAY_CALLS: &str = "SetMode SetFrameBuf GetFrameBuf WaitVblank WaitVblankStart WaitVblankStartMulti WaitVblankCB \
    WaitVblankStartCB WaitVblankStartMultiCB GetFramePerSec GetCurrentHcount GetAccumulatedHcount AdjustAccumulatedHcount GetVcount";
const TIME_CALLS: [(u32, &str); 2] = [(0xF001, "sceKernelLibcTime"), (0xF002, "sceKernelLibcGettimeofday")];
/// PPSSPP's audio mixer wakes the idle thread about this often.
const AUDIO_TICKS: u64 = 322_176;
const NOT_FOUND: u32 = 0x8001_0002;

#[derive(Clone, Copy, PartialEq)]
pub enum Wait {
    Vblank,
    /// With the buffer to fill.
    Pad(u32),
    Until(u64),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct PadState {
    pub buttons: u32,
    pub stick: [u8; 2],
}

#[derive(Default)]
pub struct Replay {
    pub is_recording: bool,
    pub is_playing: bool,
    /// PPSSPP's 17-byte records.
    pub records: VecDeque<[u8; 17]>,
    pub last: PadState,
}

pub struct Kernel {
    disc: Disc,
    stick: PathBuf,
    pub call_names: HashMap<u32, String>,
    pub current_thread: u32,
    pub main_entry: u32,
    /// The game's thread while it waits.
    pub sleeper: Option<(Context, Wait)>,
    pub next_event: u64,
    last_vblank: u64,
    next_vblank: u64,
    vcount: u32,
    /// The speed, and the ticks and time at which it was set.
    speed: (u64, u64, u64),
    pub power_on: u32,
    pub pad: PadState,
    sample: PadState,
    pub replay: Replay,
    /// Path, contents and position.
    files: HashMap<u32, (String, Vec<u8>, usize)>,
    pub tags: Vec<Value>,
    display: [u32; 3],
    latched_display: [u32; 3],
}

impl Kernel {
    pub fn new(disc: Disc, stick: &Path) -> Self {
        let pad = PadState { buttons: 0, stick: [128; 2] };
        let display = [0x0400_0000, 512, 3];
        let first_vblank = 3_541_307;
        Self {
            disc,
            stick: stick.into(),
            call_names: DISPLAY_CALLS
                .split_whitespace()
                .zip(FIRST_DISPLAY_CALL..)
                .map(|(name, code)| (code, format!("sceDisplay{name}")))
                .chain(TIME_CALLS.map(|(code, name)| (code, name.into())))
                .collect(),
            current_thread: ROOT_THREAD,
            main_entry: 0,
            sleeper: None,
            next_event: first_vblank,
            last_vblank: 0,
            next_vblank: first_vblank,
            vcount: 0,
            speed: (222, 0, 0),
            power_on: 0,
            pad,
            sample: pad,
            replay: Replay::default(),
            files: HashMap::new(),
            tags: Vec::new(),
            display,
            latched_display: display,
        }
    }
}

/// Links the program's imports and stands at its entry point.
pub fn load(machine: &mut Machine, program: &Executable) {
    for (stub, unused) in program.stubs.iter().zip(1..) {
        let name = stub.import().unwrap_or_default();
        let names = &mut machine.kernel.call_names;
        let code = names.iter().find(|(_, known)| *known == name).map_or(unused, |(code, _)| *code);
        names.insert(code, name.into());
        machine.store_words((stub.address + 4).0, &[code << 6 | 0x0C]);
    }
    machine.store_words(IDLE_LOOP, &[0x3C1F_0800, 0x03E0_0008, IDLE_CALL << 6 | 0x0C, 0x0D]);
    let module = machine.layout.modules[0].clone();
    machine.tag("alloc", module.address.0, module.size, format!("ELF/{}", module.name));
    for text in &program.text {
        machine.tag("suballoc", text.start.0, text.size(), format!("ELF/{}/.text", module.name));
    }
    machine.cpu.pc = program.entry.0;
    machine.cpu.general[SP] = 0x09FF_FEC0;
}

impl Machine {
    pub fn usec(&self) -> u64 {
        let (megahertz, ticks, usec) = self.kernel.speed;
        usec + (self.ticks - ticks) / megahertz
    }

    pub fn tag(&mut self, kind: &str, address: u32, size: u32, tag: String) {
        self.kernel.tags.retain(|old| old["type"] != kind || old["address"] != address);
        self.kernel.tags.push(json!({"type": kind, "address": address, "size": size, "ticks": self.ticks, "pc": self.cpu.pc, "tag": tag, "allocated": true}));
    }

    fn text_at(&self, address: u32) -> String {
        String::from_utf8_lossy(until_nul(self.bytes(address, 256))).into()
    }

    pub fn system_call(&mut self, code: u32) {
        if code == IDLE_CALL {
            self.ticks = self.ticks.max(self.kernel.next_event.min((self.ticks + 1).next_multiple_of(AUDIO_TICKS)));
            return;
        }
        let name = self.kernel.call_names.get(&code).cloned().unwrap_or_default();
        let [a0, a1, a2, a3] = [0, 1, 2, 3].map(|index| self.cpu.general[A0 + index]);
        let mut wait = None;
        let mut result = 0;
        match name.as_str() {
            "sceKernelCreateThread" => (self.kernel.main_entry, result) = (a1, MAIN_THREAD),
            "sceKernelStartThread" => {
                self.tag("alloc", MAIN_STACK, 0x4000, "stack/user_main".into());
                self.cpu = Context { pc: self.kernel.main_entry, ..Default::default() };
                self.cpu.general[SP] = MAIN_STACK + 0x3EC0;
                self.kernel.current_thread = MAIN_THREAD;
                return;
            }
            "sceKernelAllocPartitionMemory" => {
                result = self.layout.modules[0].range().end.0;
                self.tag("alloc", result, a3, self.text_at(a1));
            }
            "sceKernelGetBlockHeadAddr" => result = a0,
            "sceKernelFreePartitionMemory" => {
                self.kernel.tags.retain(|tag| tag["type"] != "alloc" || tag["address"] != a0)
            }
            // As in PPSSPP, this one ignores the clock that the debugger sets.
            "sceKernelLibcTime" => result = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs() as u32,
            "sceKernelLibcGettimeofday" => {
                let seconds = self.kernel.power_on.wrapping_add((self.usec() / 1_000_000) as u32);
                self.store_words(a0, &[seconds, (self.usec() % 1_000_000) as u32]);
            }
            "scePowerSetClockFrequency" => {
                self.kernel.speed = (a1.clamp(1, 333).into(), self.ticks, self.usec());
                wait = Some(Wait::Until(self.ticks + 150_000 * self.kernel.speed.0));
            }
            "sceDisplayWaitVblankStart" => wait = Some(Wait::Vblank),
            // PPSSPP's renderer takes emulated time, so that a frame outlasts the start of its vblank.
            "sceGeDrawSync" => self.ticks += 150 * self.kernel.speed.0,
            "sceDisplayGetVcount" => result = self.kernel.vcount,
            "sceDisplayGetCurrentHcount" => {
                result =
                    1 + ((self.ticks - self.kernel.last_vblank) * 60 * 286 / (self.kernel.speed.0 * 1_000_000)) as u32
            }
            "sceDisplaySetFrameBuf" => self.kernel.latched_display = [a0, a1, a2],
            "sceDisplayGetFrameBuf" => {
                [a0, a1, a2].into_iter().zip(self.kernel.display).for_each(|(at, value)| self.store_words(at, &[value]))
            }
            "sceCtrlReadBufferPositive" => (wait, result) = (Some(Wait::Pad(a0)), 1),
            "sceCtrlPeekBufferPositive" => {
                self.deliver_sample(a0);
                result = 1;
            }
            "sceGeListEnQueue" => self.enqueue(a0),
            _ if name.starts_with("sceIo") => result = self.file_call(&name, a0, a1, a2).unwrap_or(NOT_FOUND),
            _ => {}
        }
        for register in [1].into_iter().chain(4..16).chain(24..26) {
            self.cpu.general[register] = 0xDEAD_BEEF;
        }
        self.cpu.general[V0] = result;
        if let Some(wait) = wait {
            self.kernel.sleeper =
                Some((std::mem::replace(&mut self.cpu, Context { pc: IDLE_LOOP, ..Default::default() }), wait));
            self.kernel.current_thread = IDLE_THREAD;
            self.run_events();
        }
    }

    fn file_call(&mut self, name: &str, a0: u32, a1: u32, a2: u32) -> Option<u32> {
        let stick = self.kernel.stick.clone();
        let on_stick = |path: &str| {
            path.strip_prefix("ms0:/")
                .filter(|rest| !rest.contains("..") && !rest.contains(':') && !rest.starts_with(['/', '\\']))
                .map(|rest| stick.join(rest))
        };
        match name {
            "sceIoMkdir" => std::fs::create_dir_all(on_stick(&self.text_at(a0))?).ok().map(|()| 0),
            "sceIoOpen" => {
                let path = self.text_at(a0);
                let contents = match on_stick(&path) {
                    Some(_) if a1 & 2 != 0 => Vec::new(),
                    Some(file) => std::fs::read(file).ok()?,
                    None => read_from_disc(&self.kernel.disc, &path)?,
                };
                let descriptor = (3..64).find(|it| !self.kernel.files.contains_key(it))?;
                self.kernel.files.insert(descriptor, (path, contents, 0));
                Some(descriptor)
            }
            "sceIoWrite" if a0 < 3 => Some(a2),
            "sceIoWrite" => {
                std::fs::write(on_stick(&self.kernel.files.get(&a0)?.0)?, self.bytes(a1, a2)).ok().map(|()| a2)
            }
            "sceIoLseek32" => {
                let (_, contents, position) = self.kernel.files.get_mut(&a0)?;
                *position = (a1 as usize + if a2 == 2 { contents.len() } else { 0 }).min(contents.len());
                Some(*position as u32)
            }
            "sceIoRead" => {
                let (path, contents, position) = self.kernel.files.get_mut(&a0)?;
                let tag = format!("IoRead/{path} offset 0x{position:08x}");
                let bytes: Vec<u8> = contents[*position..].iter().take(a2 as usize).copied().collect();
                *position += bytes.len();
                self.draw_pending();
                self.store(a1, &bytes);
                // As in PPSSPP, the tag covers all that was asked for.
                self.tag("write", a1, a2, tag);
                if self.trips_watch(a1..a1.saturating_add(bytes.len() as u32), true) {
                    self.stop();
                }
                Some(bytes.len() as u32)
            }
            _ => self.kernel.files.remove(&a0).map(|_| 0),
        }
    }

    fn deliver_sample(&mut self, buffer: u32) {
        let PadState { buttons, stick: [x, y] } = self.kernel.sample;
        self.store_words(buffer, &[self.usec() as u32, buttons, u32::from_le_bytes([x, y, 128, 128])]);
    }

    pub fn run_events(&mut self) {
        let is_vblank = self.ticks >= self.kernel.next_vblank;
        if is_vblank {
            let usec = self.usec();
            let kernel = &mut self.kernel;
            kernel.last_vblank = self.ticks;
            kernel.vcount += 1;
            kernel.display = kernel.latched_display;
            kernel.next_vblank += kernel.speed.0 * 1_001_000 / 60;
            kernel.sample = kernel.replay.filter(kernel.pad, usec);
        }
        let is_due = |(_, wait): &mut (Context, Wait)| {
            if let Wait::Until(time) = wait { self.ticks >= *time } else { is_vblank }
        };
        if let Some((context, wait)) = self.kernel.sleeper.take_if(is_due) {
            self.cpu = context;
            self.kernel.current_thread = MAIN_THREAD;
            if let Wait::Pad(buffer) = wait {
                self.deliver_sample(buffer);
            }
        }
        let kernel = &mut self.kernel;
        let vblank_end = Some(kernel.last_vblank + kernel.speed.0 * 731).filter(|end| *end > self.ticks);
        let alarm = if let Some((_, Wait::Until(time))) = kernel.sleeper { Some(time) } else { None };
        kernel.next_event = vblank_end.into_iter().chain(alarm).fold(kernel.next_vblank, u64::min);
    }
}

/// By its path, or as `sce_lbn0x42_size0x400`: a sector and a number of bytes.
fn read_from_disc(disc: &Disc, path: &str) -> Option<Vec<u8>> {
    let Some((_, numbers)) = path.split_once("sce_lbn0x") else {
        return disc.files.iter().find(|file| file.path.eq_ignore_ascii_case(&plain_path(path)))?.bytes().ok();
    };
    let (sector, size) = numbers.split_once("_size0x")?;
    let start = u64::from(u32::from_str_radix(sector, 16).ok()?) * SECTOR;
    disc.image.read(start, u64::from_str_radix(size, 16).ok()?).ok()
}

impl Replay {
    fn filter(&mut self, live: PadState, usec: u64) -> PadState {
        if self.is_recording {
            let record = |kind: u8, payload: [u8; 4]| {
                <[u8; 17]>::try_from([&[kind][..], &usec.to_le_bytes(), &payload, &[0; 4]].concat()).ok()
            };
            self.records.extend(record(0, live.buttons.to_le_bytes()).filter(|_| live.buttons != self.last.buttons));
            self.records
                .extend(record(1, [live.stick[0], live.stick[1], 128, 128]).filter(|_| live.stick != self.last.stick));
            self.last = live;
        }
        if !self.is_playing || self.records.is_empty() {
            return live;
        }
        while let Some(record) =
            self.records.pop_front_if(|it| it[1..].first_chunk().is_some_and(|time| u64::from_le_bytes(*time) <= usec))
        {
            match record[0] {
                0 => self.last.buttons = u32_at(&record, 9).unwrap_or(0),
                _ => self.last.stick = [record[9], record[10]],
            }
        }
        self.last
    }
}
