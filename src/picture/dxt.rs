//! DXT blocks as the GE has them: indices before colours, and alpha last.

use super::Rgba;
use crate::bytes::little_endian;

pub(super) fn pixel(kind: u32, block: &[u8], pixel: usize) -> Rgba {
    let [first, second] = [4, 6].map(|at| little_endian(&block[at..at + 2]));
    let [a, b] = [first, second].map(|colour| [colour >> 8 & 0xF8, colour >> 3 & 0xFC, colour << 3 & 0xF8]);
    let index = block[pixel / 4] >> (pixel % 4 * 2) & 3;
    let (of_a, of_b) = match (index, first > second) {
        (0, _) => (1, 0),
        (1, _) => (0, 1),
        (2, true) => (2, 1),
        (2, false) => (1, 1),
        (_, true) => (1, 2),
        (_, false) => (0, 0),
    };
    let alpha = match kind {
        1 => {
            if of_a + of_b == 0 {
                0
            } else {
                255
            }
        }
        3 => u32::from(block[8 + pixel / 2] >> (pixel % 2 * 4) & 15) << 4,
        _ => {
            let indices = block[8..14].iter().rev().fold(0u64, |all, byte| all << 8 | u64::from(*byte));
            let a = u32::from(block[14]);
            let b = u32::from(block[15]);
            match (indices >> (pixel * 3) & 7) as u32 {
                0 => a,
                1 => b,
                step if a > b => (a * (8 - step) + b * (step - 1)) / 7,
                step @ 2..=5 => (a * (6 - step) + b * (step - 1)) / 5,
                step => (step - 6) * 255,
            }
        }
    };
    let mix = |channel: usize| (a[channel] * of_a + b[channel] * of_b).checked_div(of_a + of_b).unwrap_or(0);
    [mix(0), mix(1), mix(2), alpha].map(|level| level as u8)
}

/// `mask` has a bit for each pixel that lies inside the picture.
pub(super) fn block(kind: u32, pixels: [Rgba; 16], mask: u32) -> Vec<u8> {
    let format = [texpresso::Format::Bc1, texpresso::Format::Bc2, texpresso::Format::Bc3][kind as usize / 2];
    let mut usual = vec![0; format.block_size()];
    format.compress_block_masked(pixels, mask, texpresso::Params::default(), &mut usual);
    let (alpha, colour) = usual.split_at(usual.len() - 8);
    let (levels, alpha_indices) = alpha.split_at(if kind == 5 { 2 } else { 0 });
    [&colour[4..], &colour[..4], alpha_indices, levels].concat()
}
