//! One x86 instruction, decoded by iced-x86.

use super::Far;
use iced_x86::{Code, Decoder, DecoderOptions, FlowControl, Formatter, IntelFormatter, OpKind};

pub const LONGEST: usize = 15;
/// DOSBox's own opcode, by which its BIOS and DOS enter the emulator.
const CALLBACK: [u8; 2] = [0xFE, 0x38];

#[derive(Clone)]
pub struct Instruction {
    pub at: Far,
    pub bytes: Vec<u8>,
    decoded: iced_x86::Instruction,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Flow {
    Next,
    /// `None` if the target is in a register or in memory.
    Jump(Option<Far>),
    Branch(Far),
    Call(Option<Far>),
    Interrupt,
    Return,
    Invalid,
}

impl Instruction {
    /// Code behind a selector is taken for 32-bit.
    pub fn decode(at: Far, bytes: &[u8]) -> Self {
        let bits = if at.is_protected { 32 } else { 16 };
        let decoded = Decoder::with_ip(bits, bytes, at.offset.into(), DecoderOptions::NONE).decode();
        let size = match decoded.is_invalid() {
            true if bytes.starts_with(&CALLBACK) => 4,
            true => 1,
            false => decoded.len(),
        };
        Self { at, bytes: bytes[..size.min(bytes.len())].to_vec(), decoded }
    }

    pub fn next(&self) -> Far {
        self.at.plus(self.bytes.len() as i32)
    }

    /// Its numbers are in hex, as addresses are.
    pub fn text(&self) -> String {
        if let [_, _, low, high] = self.bytes[..]
            && self.decoded.is_invalid()
        {
            return format!("callback {:04X}", u16::from_le_bytes([low, high]));
        }
        if self.decoded.is_invalid() {
            return format!("db {}", crate::bytes::to_hex(&self.bytes, ","));
        }
        // The formatter would put the offset first.
        if matches!(self.decoded.op0_kind(), OpKind::FarBranch16 | OpKind::FarBranch32) {
            let name = if self.is_far_call() { "call" } else { "jmp" };
            let (segment, offset) = (self.decoded.far_branch_selector(), self.decoded.far_branch32());
            return format!("{name} far {segment:04X}:{offset:04X}");
        }
        let mut formatter = IntelFormatter::new();
        let options = formatter.options_mut();
        options.set_hex_suffix("");
        options.set_small_hex_numbers_in_decimal(false);
        options.set_add_leading_zero_to_hex_numbers(false);
        options.set_leading_zeros(true);
        options.set_displacement_leading_zeros(true);
        let mut text = String::new();
        formatter.format(&self.decoded, &mut text);
        text
    }

    /// Whether it jumps back past the start of its segment.
    pub fn wraps_back(&self) -> bool {
        self.decoded.op0_kind() == OpKind::NearBranch16
            && u32::from(self.decoded.near_branch16()) > self.at.offset + 0x8000
    }

    pub fn flow(&self) -> Flow {
        let it = &self.decoded;
        let target = match it.op0_kind() {
            OpKind::NearBranch16 | OpKind::NearBranch32 => {
                Some(Far { offset: it.near_branch_target() as u32, ..self.at })
            }
            OpKind::FarBranch16 => Some(Far::new(it.far_branch_selector(), it.far_branch16())),
            _ => None,
        };
        match it.flow_control() {
            FlowControl::UnconditionalBranch | FlowControl::IndirectBranch => Flow::Jump(target),
            FlowControl::ConditionalBranch => target.map_or(Flow::Next, Flow::Branch),
            FlowControl::Call | FlowControl::IndirectCall => Flow::Call(target),
            FlowControl::Interrupt => Flow::Interrupt,
            FlowControl::Return => Flow::Return,
            FlowControl::Exception => Flow::Invalid,
            _ => Flow::Next,
        }
    }

    pub fn target(&self) -> Option<Far> {
        match self.flow() {
            Flow::Jump(target) | Flow::Call(target) => target,
            Flow::Branch(target) => Some(target),
            _ => None,
        }
    }

    /// The vector of an `int n`.
    pub fn interrupt(&self) -> Option<u8> {
        (self.decoded.code() == Code::Int_imm8).then(|| self.decoded.immediate8())
    }

    pub fn is_far_call(&self) -> bool {
        self.decoded.is_call_far() || self.decoded.is_call_far_indirect()
    }

    pub fn is_repeated(&self) -> bool {
        self.decoded.is_string_instruction() && (self.decoded.has_rep_prefix() || self.decoded.has_repne_prefix())
    }

    /// Whether a step over it is more than a step into it.
    pub fn comes_back(&self) -> bool {
        let is_loop = self.decoded.is_loop() || self.decoded.is_loopcc();
        is_loop || self.is_repeated() || matches!(self.flow(), Flow::Call(_))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn instructions_read_as_a_dos_debugger_shows_them() {
        for (bytes, text, size) in [
            (&b"\xB8\x34\x12\x90"[..], "mov ax,1234", 3),
            (b"\xCD\x21", "int 21", 2),
            (b"\xE8\xFA\xFF", "call 00FD", 3),
            (b"\x9A\x30\x05\x7F\x0D", "call far 0D7F:0530", 5),
            (b"\x66\xEA\x78\x56\x34\x12\x08\x00", "jmp far 0008:12345678", 8),
            (b"\xFE\x38\x12\x00\xCF", "callback 0012", 4),
            (b"\xFF\xFF", "db FF", 1),
        ] {
            let instruction = Instruction::decode(Far::new(0x800, 0x100), bytes);
            assert_eq!((instruction.text().as_str(), instruction.bytes.len()), (text, size));
        }
    }
}
