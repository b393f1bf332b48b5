//! Instruction text. The only file that knows rabbitizer, whose API is still an alpha.

use super::mips::{Instruction, Jump, Target};
use rabbitizer::{InstructionDisplayFlags, InstructionFlags, IsaExtension, Vram};

const UNALIGNED_QUAD_LOAD: u32 = 0x35;

pub fn text(instruction: Instruction) -> String {
    // rabbitizer takes one with a number for invalid.
    if instruction.is_syscall() {
        return format!("syscall 0x{:X}", instruction.word >> 6);
    }
    let flags = InstructionFlags::new_extension(IsaExtension::R4000ALLEGREX);
    let decoded = rabbitizer::Instruction::new(instruction.word, Vram::new(instruction.address.0), flags);
    if !decoded.is_valid() {
        return format!(".word 0x{:08X}", instruction.word);
    }
    let target = match instruction.jump() {
        Some(Jump { target: Target::Fixed(target), .. }) => Some(format!("{target}")),
        _ => None,
    };
    let padded =
        decoded.display(&InstructionDisplayFlags::new().with_named_fpr(false), target.as_deref(), 0).to_string();
    // rabbitizer puts `lvl.q` and `lvr.q` in a comment, for an assembler that lacks them.
    let commented = padded.split_once("/*").filter(|_| instruction.opcode() == UNALIGNED_QUAD_LOAD);
    // PPSSPP's assembler knows these two by other names.
    commented
        .map_or(&*padded, |(_, comment)| comment.trim_end().trim_end_matches("*/"))
        .replace('$', "")
        .replace("mfie", "mfic")
        .replace("mtie", "mtic")
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::RamAddress;

    #[test]
    fn core_allegrex_and_vfpu_instructions_read_as_the_assembler_takes_them() {
        let shown = |word| text(Instruction { address: RamAddress(0x0880_4000), word });
        assert_eq!(shown(0x27BD_FFF0), "addiu sp, sp, -0x10");
        assert_eq!(shown(0x5460_0001), "bnezl v1, 0x08804008");
        assert_eq!(shown(0x7C04_1420), "seb v0, a0");
        assert_eq!(shown(0x6001_8082), "vadd.q C020, C000, C010");
        assert_eq!(shown(0x0008_054C), "syscall 0x2015");
        assert_eq!(shown(0xD480_000C), "lvl.q C000, 0xC(a0)");
        assert_eq!(shown(0xD039_0001), "vc2i.s C010, S000");
        assert_eq!(shown(0x4600_1081), "sub.s f2, f2, f0");
    }

    #[test]
    fn any_word_has_a_text_and_agrees_with_our_decoder_on_delay_slots() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let instruction = Instruction { address: RamAddress(0x0880_4000), word: random.u32(..) };
            let flags = InstructionFlags::new_extension(IsaExtension::R4000ALLEGREX);
            let decoded = rabbitizer::Instruction::new(instruction.word, Vram::new(0), flags);
            let text = text(instruction);
            if decoded.is_valid() && instruction.opcode() != 0x10 {
                assert_eq!(decoded.opcode().has_delay_slot(), instruction.jump().is_some(), "{text}");
            }
        }
    }
}
