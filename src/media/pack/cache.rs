//! Keeps what was packed, by its content, so that a build packs only what has changed.

use super::Codec;
use crate::error::{Error, Result};
use crate::media::Blob;
use sha2::{Digest, Sha256};
use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, SystemTime};

const KEPT_UNUSED: Duration = Duration::from_secs(14 * 24 * 3600);

pub struct Cache {
    folder: PathBuf,
    packed: AtomicU32,
}

impl Cache {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, packed: AtomicU32::new(0) }
    }

    /// How many files were not in the cache.
    pub fn packed_count(&self) -> u32 {
        self.packed.load(Ordering::Relaxed)
    }

    /// Like `Codec::pack`. The result is read from its file when it is wanted, so it takes no memory.
    pub fn pack(&self, codec: &Codec, plain: &[u8], original: &[u8], used: usize) -> Result<Blob> {
        let settings = format!("{} {codec:?} {used} {}", env!("CARGO_PKG_VERSION"), original.len());
        let key = Sha256::new().chain_update(settings).chain_update(original).chain_update(plain).finalize();
        let path = self.folder.join(hex::encode(&key[..16]));
        if std::fs::read(&path).is_ok_and(|kept| codec.unpacks_to(&kept, plain)) {
            _ = std::fs::File::options().write(true).open(&path).and_then(|it| it.set_modified(SystemTime::now()));
            return Blob::of_file(&path);
        }
        let packed = codec.pack(plain, original, used)?;
        self.packed.fetch_add(1, Ordering::Relaxed);
        let save = || {
            std::fs::create_dir_all(&self.folder)?;
            let mut draft = tempfile::NamedTempFile::new_in(&self.folder)?;
            draft.write_all(&packed)?;
            draft.persist(&path).map(drop).map_err(|failed| failed.error)
        };
        save().map_err(Error::file(&path))?;
        Blob::of_file(&path)
    }

    pub fn forget_unused(&self) {
        for entry in std::fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let age = entry.metadata().ok().and_then(|found| found.modified().ok()?.elapsed().ok());
            if age.is_some_and(|age| age > KEPT_UNUSED) {
                _ = std::fs::remove_file(entry.path());
            }
        }
    }
}
