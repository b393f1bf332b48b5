//! Scans and snapshots that later calls refer to.

use crate::call::Call;
use crate::error::Result;
use std::collections::VecDeque;

/// The few latest of something large, by handle.
pub struct Shelf<T> {
    pub items: VecDeque<(String, T)>,
    added: u32,
}

impl<T> Default for Shelf<T> {
    fn default() -> Self {
        Self { items: VecDeque::new(), added: 0 }
    }
}

impl<T> Shelf<T> {
    pub const CAPACITY: usize = 8;

    pub fn add(&mut self, call: &Call, prefix: &str, item: T) -> String {
        if let Some((oldest, _)) = (self.items.len() == Self::CAPACITY).then(|| self.items.pop_front()).flatten() {
            call.notice(format!("{oldest} was dropped, since {} are kept.", Self::CAPACITY));
        }
        self.added += 1;
        let handle = format!("{prefix}-{}", self.added);
        self.items.push_back((handle.clone(), item));
        handle
    }

    /// No handle means the latest.
    pub fn position(&self, handle: Option<&str>) -> Result<usize> {
        self.items.iter().rposition(|(name, _)| handle.is_none_or(|handle| handle == name)).ok_or_else(|| {
            let known: Vec<_> = self.items.iter().map(|(name, _)| name.as_str()).collect();
            error!(
                ArgsInvalid,
                "there is no handle `{}`; this session has [{}]",
                crate::error::excerpt(handle.unwrap_or_default(), 40),
                known.join(", ")
            )
        })
    }
}
