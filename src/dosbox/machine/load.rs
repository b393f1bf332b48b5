//! From the monitor's greeting to the game's entry.

use super::{Leg, Machine, Reason, Stop};
use crate::dos::{Far, Memory, Registers};
use crate::dosbox::launch::Emulator;
use crate::dosbox::monitor::events::{self as ev, Signal};
use crate::dosbox::monitor::{Link, layout};
use crate::error::{Error, Result};

const VERSION_REGISTERS: [u32; 3] = [5, 6, 7];
/// With interrupts on.
const FIRST_FLAGS: u16 = 0x7202;

impl Machine {
    /// `name` is a DOS path, and `tail` the bytes of the command line.
    pub fn load(emulator: Emulator, mut link: Link, name: &str, tail: &[u8]) -> Result<Self> {
        let not_started = |why: &str| error!(BootTimeout, "the monitor did not start in DOSBox-X: {why}");
        let (_, segment) = link.next().map_err(|error| not_started(&error.cause))?;
        emulator.hide_monitor();
        let path = emulator.home.path("ram");
        let ram = std::fs::File::options().read(true).write(true).open(&path);
        let ram = ram.map_err(|_| not_started("this build has no `memory file` setting"))?;
        let mut machine = Self {
            ram_size: ram.metadata().map_err(Error::file(&path))?.len().min(u32::MAX.into()) as u32,
            ram,
            link,
            emulator,
            segment: segment as u16,
            psp: 0,
            version: String::new(),
            own_vectors: Vec::new(),
            stop: Some(Stop::new(Reason::Entry, Registers::default())),
            plan: Default::default(),
            leg: Leg::new(0),
            clock: Default::default(),
            tables: Default::default(),
            has_extender: false,
            is_protected: false,
            breakpoints: Default::default(),
            native: Default::default(),
            slots: Vec::new(),
            input: Default::default(),
            files: Default::default(),
            traces: Default::default(),
            pictures_taken: 0,
            trouble: None,
            notices: Vec::new(),
        };
        let (at, signature) = layout::SIGNATURE;
        if machine.shared(at, signature.len())? != signature || !Far::new(machine.segment, 0).is_in_system() {
            return Err(not_started("it is not in upper memory"));
        }
        machine.own_vectors = (0..=0x0B).map(|vector| machine.vector(vector)).collect::<Result<_>>()?;
        machine.load_program(name, tail).map(|()| machine)
    }

    fn load_program(&mut self, name: &str, tail: &[u8]) -> Result<()> {
        self.share(layout::NAME, name.as_bytes())?;
        self.share(layout::TAIL, &[&[tail.len() as u8], tail, b"\r"].concat())?;
        VERSION_REGISTERS.iter().try_for_each(|&register| self.link.send(&ev::DeviceRead { register }))?;
        self.link.send(&ev::ProgramLoad {})?;
        self.version = format!("{}.{:02}.{:02}", self.link.answer()?, self.link.answer()?, self.link.answer()?);
        self.psp = match self.link.next()? {
            (Signal::Entry, psp) => psp as u16,
            (_, 8) => bail!(ImageInvalid, "DOS has too little memory to load {name}"),
            (_, code) => bail!(ImageInvalid, "DOS would not load {name}, and gave the error {code}"),
        };
        let report = self.report()?;
        self.tables = report.tables;
        let Registers { cs, eip, ss, .. } = report.registers;
        let mut registers =
            Registers { cs, eip, ss, ds: self.psp, es: self.psp, flags: FIRST_FLAGS, ..Default::default() };
        // Small programs rely on what MS-DOS leaves in these.
        let sp = report.registers.word("sp").into();
        for (name, value) in [("sp", sp), ("cx", 0xFF), ("dx", self.psp.into()), ("si", eip), ("di", sp), ("bp", 0x91C)]
        {
            registers.set(name, value);
        }
        self.stop = Some(Stop::new(Reason::Entry, registers));
        // The time that loading took is not the game's.
        self.set_clock(Default::default())?;
        self.arm_interrupts()
    }

    pub(super) fn vector(&mut self, vector: u8) -> Result<Far> {
        self.pointer(Far::new(0, 4 * u16::from(vector)))
    }
}

impl Stop {
    pub(super) fn new(reason: Reason, registers: Registers) -> Self {
        Self { is_leaving: reason != Reason::Passing, reason, registers, handler: None, is_native: false }
    }
}
