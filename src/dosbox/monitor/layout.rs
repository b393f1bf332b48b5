//! The offsets in the monitor's segment, as monitor.asm lays them out.

use crate::bytes::{u16_at, u32_at};
use crate::dos::paging::Tables;
use crate::dos::{Far, Registers};

pub const SIGNATURE: (u16, &[u8]) = (0x104, b"EMUPROBE");
pub const FRAME: u16 = 0x110;
pub const MILLIS: u16 = 0x144;
pub const FRAMES: u16 = 0x148;
pub const LAST_BEAT: u16 = 0x14C;
pub const ORDERS: u16 = 0x160;
pub const STOP_WANTED: u16 = 0x171;
pub const HEADS: u16 = 0x174;
pub const TAILS: u16 = 0x178;
pub const MICKEYS: u16 = 0x17C;
pub const MOUSE_RESULT: u16 = 0x180;
pub const GAME_VECTORS: u16 = 0x190;
pub const WATCHES: u16 = 0x1A0;
pub const MOST_WATCHES: usize = 8;
pub const NAME: u16 = 0x1E0;
pub const LONGEST_NAME: usize = 79;
pub const TAIL: u16 = 0x240;
pub const SLOTS: u16 = 0x2C0;
pub const SLOT_SIZE: u16 = 48;
pub const MOST_SLOTS: usize = 16;
/// In a slot: the old handler, then 32 bytes with a bit for each AH, then whether the system's own calls count.
pub const SLOT_SETTINGS: u16 = 4;
pub const WATCH_COPIES: u16 = 0x1000;
pub const BUFFER: u16 = 0x7000;
pub const BUFFER_SIZE: usize = 0x2000;

pub struct Ring {
    /// Of its counters, among the heads and among the tails.
    pub index: u16,
    pub start: u16,
    pub records: u16,
    pub record_size: usize,
}

pub const FILE_RING: Ring = Ring { index: 0, start: 0x2000, records: 64, record_size: 128 };
pub const TRACE_RING: Ring = Ring { index: 1, start: 0x4000, records: 512, record_size: 24 };

/// What the monitor has written by the time of a stop.
pub struct Report {
    pub registers: Registers,
    pub millis: u32,
    pub frames: u32,
    pub last_beat: u32,
    pub tables: Tables,
    pub previous: Far,
    pub steps_left: u16,
}

impl Report {
    /// From `FRAME` on.
    pub const SIZE: usize = 0x60;

    pub fn read(bytes: &[u8]) -> Self {
        let word = |at: usize| u16_at(bytes, at - usize::from(FRAME)).unwrap_or_default();
        let long = |at: usize| u32_at(bytes, at - usize::from(FRAME)).unwrap_or_default();
        let [ds, es, fs, gs, ss, ip, cs, flags] = std::array::from_fn(|index| word(0x130 + 2 * index));
        let general = std::array::from_fn(|index| long(0x110 + 4 * index));
        Self {
            registers: Registers { general, ds, es, fs, gs, ss, cs, eip: ip.into(), flags, is_protected: false },
            millis: long(MILLIS.into()),
            frames: long(FRAMES.into()),
            last_beat: long(LAST_BEAT.into()),
            tables: Tables { gdt_limit: word(0x150), gdt: long(0x152), page_directory: long(0x158) },
            previous: Far::unpacked(long(0x168)),
            steps_left: word(0x16C),
        }
    }
}

pub fn frame(it: &Registers) -> Vec<u8> {
    let words = [it.ds, it.es, it.fs, it.gs, it.ss, it.eip as u16, it.cs, it.flags].map(u16::to_le_bytes);
    [it.general.map(u32::to_le_bytes).as_flattened(), words.as_flattened()].concat()
}

/// How the game is to run.
pub struct Orders {
    pub stop_frame: Option<u32>,
    pub stop_millis: Option<u32>,
    pub previous: Far,
    pub steps: u16,
    pub watch_count: u16,
    /// Each instruction traps.
    pub follows: bool,
    pub records: bool,
    /// No NMI comes.
    pub is_untimed: bool,
}

impl Orders {
    pub fn bytes(&self) -> Vec<u8> {
        let longs = [self.stop_frame.unwrap_or(u32::MAX), self.stop_millis.unwrap_or(u32::MAX), self.previous.packed()];
        let mode = u16::from(self.follows) | u16::from(self.records) << 1 | u16::from(self.is_untimed) << 2;
        // The upper byte of the mode's word is `STOP_WANTED`.
        let words = [self.steps, self.watch_count, mode].map(u16::to_le_bytes);
        [longs.map(u32::to_le_bytes).as_flattened(), words.as_flattened()].concat()
    }
}
