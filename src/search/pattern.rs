//! Byte patterns with wildcards.

use crate::bytes::from_hex;
use crate::error::{Result, excerpt};

/// Bytes, with `None` for a wildcard.
pub struct Pattern(Vec<Option<u8>>);

impl Pattern {
    pub fn exact(bytes: &[u8]) -> Result<Self> {
        Self::new(bytes.iter().copied().map(Some).collect())
    }

    /// Hex digits, with `??` for any byte.
    pub fn parse(text: &str) -> Result<Self> {
        let mut bytes = Vec::new();
        for (index, run) in text.split("??").enumerate() {
            bytes.extend((index > 0).then_some(None));
            let Some(run) = from_hex(run) else {
                bail!(ArgsInvalid, "`{}` is not pairs of hex digits and ??", excerpt(text, 40))
            };
            bytes.extend(run.into_iter().map(Some));
        }
        Self::new(bytes)
    }

    pub fn new(bytes: Vec<Option<u8>>) -> Result<Self> {
        if bytes.iter().all(Option::is_none) {
            bail!(ArgsInvalid, "`pattern` needs at least one fixed byte");
        }
        Ok(Self(bytes))
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// Every offset, overlapping ones too. The longest fixed run is found first, then the rest is compared.
    pub fn offsets<'a>(&'a self, haystack: &'a [u8]) -> impl Iterator<Item = usize> + 'a {
        let mut position = 0;
        let runs = self.0.split(Option::is_none).map(|run| {
            position += run.len() + 1;
            (position - run.len() - 1, run)
        });
        let (lead, run) = runs.max_by_key(|(_, run)| run.len()).unwrap_or_default();
        let finder = memchr::memmem::Finder::new(&run.iter().flatten().copied().collect::<Vec<_>>()).into_owned();
        let mut next = 0;
        let candidates = std::iter::from_fn(move || {
            next += finder.find(haystack.get(next + lead..)?)? + 1;
            Some(next - 1)
        });
        candidates.filter(|start| {
            let window = haystack.get(*start..start + self.0.len());
            window.is_some_and(|window| {
                window.iter().zip(&self.0).all(|(byte, wanted)| wanted.is_none_or(|it| it == *byte))
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_exactly_where_a_plain_comparison_does() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..300 {
            let haystack: Vec<u8> = (0..60).map(|_| random.u8(..2)).collect();
            let bytes: Vec<_> =
                (0..random.usize(1..6)).map(|_| Some(random.u8(..3)).filter(|byte| *byte < 2)).collect();
            let text: String =
                bytes.iter().map(|byte| byte.map_or("?? ".into(), |byte| format!("{byte:02x}"))).collect();
            let Ok(pattern) = Pattern::parse(&text) else { continue };
            let fits = |window: &[u8]| {
                window.iter().zip(&bytes).all(|(byte, wanted)| wanted.is_none() || *wanted == Some(*byte))
            };
            let expected: Vec<_> =
                haystack.windows(bytes.len()).enumerate().filter(|(_, it)| fits(it)).map(|(at, _)| at).collect();
            assert_eq!(pattern.offsets(&haystack).collect::<Vec<_>>(), expected, "{text}");
        }
    }
}
