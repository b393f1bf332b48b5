//! Inputs for the unit tests.

pub const DEMO_ISO: &[u8] = include_bytes!("../examples/demo-game/demo.iso");

/// Seeded copies of `original`, cut short or with a few bytes changed inside `hot`.
pub fn damaged(original: &[u8], hot: std::ops::Range<usize>, count: u64) -> impl Iterator<Item = Vec<u8>> {
    (0..count).map(move |seed| {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut copy = original.to_vec();
        for _ in 0..random.usize(1..12) {
            copy[random.usize(hot.clone())] = [0, 0xFF, 0x7F, random.u8(..)][random.usize(..4)];
        }
        if seed % 4 == 0 {
            copy.truncate(random.usize(..original.len()));
        }
        copy
    })
}

pub fn demo_disc() -> crate::media::disc::Disc {
    crate::media::disc::Disc::from_source(Box::new(std::io::Cursor::new(DEMO_ISO)), "demo.iso").unwrap()
}
