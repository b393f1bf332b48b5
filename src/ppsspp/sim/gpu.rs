//! The GE, as far as the demo game uses it: flat and textured sprites. Frames are drawn only when someone looks.

use super::machine::Machine;
use crate::bytes::{u16_at, u32_at};
use crate::psp::ge_dump::{Registers, record};
use crate::psp::layout::VRAM;
use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use std::collections::BTreeMap;

const VERTEX_ADDRESS: usize = 0x01;
const DRAW: u32 = 0x04;
const END: u32 = 0x0C;
const BASE: usize = 0x10;
const FRAME_BUFFER: usize = 0x9C;
const LOAD_PALETTE: u32 = 0xC4;

/// Commands, each with the two vertices that it draws, if any.
type List = Vec<(u32, Vec<u8>)>;

#[derive(Default)]
pub struct Gpu {
    /// By frame buffer. Each of the game's lists covers the whole screen, so only the last matters.
    pending: BTreeMap<u32, List>,
    last: List,
    pub lists_run: u64,
}

impl Machine {
    pub fn enqueue(&mut self, address: u32) {
        let mut registers = Registers::new();
        let mut list = List::new();
        for command in
            (0..4096).map(|index| self.word(address.wrapping_add(4 * index))).take_while(|command| command >> 24 != END)
        {
            registers.apply(command);
            let vertices = registers.0[BASE] << 8 | registers.0[VERTEX_ADDRESS];
            list.push((command, if command >> 24 == DRAW { self.bytes(vertices, 32).to_vec() } else { Vec::new() }));
        }
        self.gpu.pending.insert(VRAM.start.0 + registers.0[FRAME_BUFFER], list.clone());
        self.gpu.last = list;
        self.gpu.lists_run += 1;
    }

    fn palette(&self, registers: &Registers) -> Vec<u8> {
        self.bytes(registers.palette_address(), (registers.0[LOAD_PALETTE as usize] & 63) * 32).to_vec()
    }

    /// Call it before VRAM is read, and before a texture may change.
    pub fn draw_pending(&mut self) {
        for (buffer, list) in std::mem::take(&mut self.gpu.pending) {
            let mut registers = Registers::new();
            for (command, vertices) in list {
                registers.apply(command);
                self.draw_sprite(buffer, &registers, &vertices);
            }
        }
    }

    fn draw_sprite(&mut self, buffer: u32, registers: &Registers, vertices: &[u8]) -> Option<()> {
        // A frame buffer's top byte is its stencil, which drawing leaves alone.
        let colour = (u32_at(vertices, 20)? & 0x00FF_FFFF).to_le_bytes();
        let [u, v, left, top, right, bottom] =
            [0, 2, 8, 10, 24, 26].map(|at| u16_at(vertices, at).map_or(0, u32::from));
        let texture = registers.texture(0, &self.palette(registers)).filter(|_| registers.is_textured());
        for y in top..bottom.min(272) {
            let Some(texture) = &texture else {
                self.store(buffer + (y * 512 + left) * 4, &colour.repeat(right.min(480).saturating_sub(left) as usize));
                continue;
            };
            for x in left..right.min(480) {
                let texel = texture.pixel(
                    self.bytes(registers.texture_address(0), texture.size_in_bytes() as u32),
                    u + x - left,
                    v + y - top,
                );
                if texel[3] != 0 {
                    self.store(
                        buffer + (y * 512 + x) * 4,
                        &[0, 1, 2, 3].map(|at| ((u32::from(texel[at]) * (u32::from(colour[at]) + 1)) >> 8) as u8),
                    );
                }
            }
        }
        Some(())
    }

    /// The last list as a `.ppdmp` file, without its vertices.
    pub fn dump(&self) -> Vec<u8> {
        let mut records = Vec::new();
        let mut data = Vec::<u8>::new();
        let mut registers = Registers::new();
        let mut stored = BTreeMap::new();
        let mut emit = |kind: u8, bytes: &[u8]| {
            let offset = *stored.entry(bytes.to_vec()).or_insert_with(|| {
                data.extend(bytes);
                (data.len() - bytes.len()) as u32
            });
            records.extend([&[kind][..], &(bytes.len() as u32).to_le_bytes(), &offset.to_le_bytes()].concat());
        };
        for (command, _) in &self.gpu.last {
            registers.apply(*command);
            match (command >> 24, registers.texture(0, &[])) {
                (LOAD_PALETTE, _) => emit(record::PALETTE, &self.palette(&registers)),
                (DRAW, Some(texture)) => {
                    emit(record::TEXTURE, self.bytes(registers.texture_address(0), texture.size_in_bytes() as u32))
                }
                _ => {}
            }
            emit(record::COMMANDS, &command.to_le_bytes());
        }
        let mut file = [
            &b"PPSSPPGE\x06\0\0\0EMUP00001\0\0\0"[..],
            &(records.len() as u32 / 9).to_le_bytes(),
            &(data.len() as u32).to_le_bytes(),
        ]
        .concat();
        for packed in [records, data].map(|part| compress_to_vec(&part[..], CompressionLevel::Uncompressed)) {
            file.extend((packed.len() as u32).to_le_bytes());
            file.extend(packed);
        }
        file
    }
}
