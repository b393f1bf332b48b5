//! Finds the callers on a real-mode stack.

use super::instruction::Flow;
use super::{Far, Instruction, Memory, Registers};
use crate::error::Result;

/// How far up the stack is searched, in words.
const SEARCHED: i32 = 128;

pub struct Frame {
    pub base: Far,
    pub returns_to: Far,
}

/// Whether an instruction of this kind ends where `after` begins.
fn follows(memory: &mut impl Memory, after: Far, is_wanted: impl Fn(&Instruction) -> bool) -> Result<bool> {
    let before = memory.read(after.plus(-5), 5)?;
    let ending = |size: usize| Instruction::decode(after.plus(-(size as i32)), &before[5 - size..]);
    Ok((2..=5).map(ending).any(|it| it.next() == after && is_wanted(&it)))
}

/// What the word at `slot` returns to, if it follows a call. `segment` is that of the code that would return.
fn return_at(memory: &mut impl Memory, slot: Far, segment: u16) -> Result<Option<Far>> {
    let far = memory.pointer(slot)?;
    let near = Far { segment, ..far };
    let is_call = |it: &Instruction| matches!(it.flow(), Flow::Call(_));
    if follows(memory, far, Instruction::is_far_call)? {
        return Ok(Some(far));
    }
    Ok(follows(memory, near, |it| is_call(it) && !it.is_far_call())?.then_some(near))
}

/// By the chain of saved BPs, for as long as each lies beside a return address.
pub fn frames(memory: &mut impl Memory, registers: &Registers, most: usize) -> Result<Vec<Frame>> {
    let mut frames: Vec<Frame> = Vec::new();
    let (mut base, mut floor) = (Far::new(registers.ss, registers.word("bp")), registers.top_of_stack().offset);
    while frames.len() < most && base.offset >= floor {
        let segment = frames.last().map_or(registers.cs, |frame| frame.returns_to.segment);
        let Some(returns_to) = return_of_frame(memory, base, floor, segment)? else { break };
        frames.push(Frame { base, returns_to });
        // Some compilers mark a far frame with an odd BP.
        (floor, base.offset) = (base.offset + 1, u32::from(memory.word(base)? & !1));
    }
    Ok(frames)
}

fn return_of_frame(memory: &mut impl Memory, base: Far, floor: u32, segment: u16) -> Result<Option<Far>> {
    if let found @ Some(_) = return_at(memory, base.plus(2), segment)? {
        return Ok(found);
    }
    // The frame of a handler, such as the monitor's around a call of DOS.
    let far = memory.pointer(base.plus(2))?;
    if Far::new(segment, 0).is_in_system() && follows(memory, far, |it| it.interrupt().is_some())? {
        return Ok(Some(far));
    }
    segment_below(memory, base, floor)?.map_or(Ok(None), |segment| return_at(memory, base.plus(2), segment))
}

/// That of the frame's own code, if it has called another segment whose routine has made no frame.
fn segment_below(memory: &mut impl Memory, base: Far, floor: u32) -> Result<Option<u16>> {
    let leaves_segment = |it: &Instruction| it.is_far_call() || it.interrupt().is_some();
    for offset in (floor..base.offset).step_by(2).take(SEARCHED as usize).rev() {
        let far = memory.pointer(Far { offset, ..base })?;
        if !far.is_in_system() && follows(memory, far, leaves_segment)? {
            return Ok(Some(far.segment));
        }
    }
    Ok(None)
}

fn slots(registers: &Registers) -> impl Iterator<Item = Far> {
    let top = registers.top_of_stack();
    (0..SEARCHED).map(move |word| top.plus(2 * word)).take_while(move |slot| slot.offset >= top.offset)
}

/// Stale ones may be among them.
pub fn likely_returns(memory: &mut impl Memory, registers: &Registers) -> Result<Vec<Far>> {
    let mut found: Vec<Far> = Vec::new();
    for slot in slots(registers) {
        found.extend(return_at(memory, slot, found.last().map_or(registers.cs, |last| last.segment))?);
    }
    Ok(found)
}

/// How a game's call into the BIOS or DOS will come back.
pub struct SystemCall {
    pub returns_to: Far,
    /// Where the flags lie that it will get, if it was an interrupt.
    pub flags: Option<Far>,
}

pub fn system_call(memory: &mut impl Memory, registers: &Registers) -> Result<Option<SystemCall>> {
    for slot in slots(registers) {
        let returns_to = memory.pointer(slot)?;
        if returns_to.is_in_system() || returns_to.segment == 0 {
            continue;
        }
        let has_flags = memory.word(slot.plus(4))? & 0x2A == 2;
        if has_flags && follows(memory, returns_to, |it| it.interrupt().is_some())? {
            return Ok(Some(SystemCall { returns_to, flags: Some(slot.plus(4)) }));
        }
        if follows(memory, returns_to, Instruction::is_far_call)? {
            return Ok(Some(SystemCall { returns_to, flags: None }));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_far_return_gives_its_segment_to_the_near_ones_above_it() {
        let mut memory = vec![0; 0x400];
        // At 0010:0010 a near call, and after it a far one.
        memory[0x110..0x118].copy_from_slice(b"\xE8\0\0\x9A\0\0\x20\0");
        let stack = [0x306u16, 0x18, 0x10, 0, 0x13].map(u16::to_le_bytes);
        memory[0x300..0x30A].copy_from_slice(stack.as_flattened());
        let mut registers = Registers { cs: 0x20, ..Default::default() };
        registers.set("sp", 0x300).and_then(|()| registers.set("bp", 0x300)).unwrap();
        let found = frames(&mut memory, &registers, 9).unwrap();
        assert_eq!(Vec::from_iter(found.iter().map(|it| it.returns_to.to_string())), ["0010:0018", "0010:0013"]);

        // At the far routine's entry, BP is still its caller's.
        registers.set("sp", 0x302).and_then(|()| registers.set("bp", 0x306)).unwrap();
        let found = frames(&mut memory, &registers, 9).unwrap();
        assert_eq!(Vec::from_iter(found.iter().map(|it| it.returns_to.to_string())), ["0010:0013"]);
    }
}
