//! The checksums by which release notes and Redump name a disc.

use super::Blob;
use crate::call::Call;
use crate::error::Result;
use serde::{Deserialize, Serialize};
use sha1::{Digest, Sha1};
use std::fmt;
use std::sync::mpsc;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Checksum {
    pub size: u64,
    pub crc32: String,
    pub sha1: String,
}

impl Checksum {
    pub fn of(call: &Call, content: &Blob) -> Result<Self> {
        Self::while_reading(call, &super::delta::windows(&Blob::zeros(0), content), |_, _| Ok(()))
    }

    /// Gives each part's bytes to `also`. SHA-1 is the slowest step of a build, so it has a thread to itself.
    pub fn while_reading(
        call: &Call,
        parts: &[Blob],
        mut also: impl FnMut(&Blob, &[u8]) -> Result<()>,
    ) -> Result<Self> {
        let size = parts.iter().map(Blob::size).sum();
        let (send_full, full) = mpsc::sync_channel::<Vec<u8>>(2);
        let (send_empty, empty) = mpsc::channel();
        let hash = move || {
            let mut sha1 = Sha1::new();
            for bytes in full {
                sha1.update(&bytes);
                _ = send_empty.send(bytes);
            }
            hex::encode(sha1.finalize())
        };
        std::thread::scope(|scope| {
            let sha1 = scope.spawn(hash);
            let mut crc32 = crc32fast::Hasher::new();
            let mut done = 0;
            for part in parts {
                call.check()?;
                let mut bytes: Vec<u8> = empty.try_recv().unwrap_or_default();
                bytes.resize(part.size() as usize, 0);
                part.read_into(0, &mut bytes)?;
                crc32.update(&bytes);
                also(part, &bytes)?;
                _ = send_full.send(bytes);
                done += part.size();
                call.progress(done, size);
            }
            drop(send_full);
            let sha1 = sha1.join().map_err(|_| error!(Internal, "the checksum could not be made"))?;
            Ok(Self { size, crc32: format!("{:08x}", crc32.finalize()), sha1 })
        })
    }
}

impl fmt::Display for Checksum {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} bytes, CRC-32 {}, SHA-1 {}", self.size, self.crc32, self.sha1)
    }
}
