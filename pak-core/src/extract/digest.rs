//! Telling whether a file has certain bytes, by its size and its XXH64 hash.
//!
//! An archive's CRC-32 is too weak to decide that a file may be deleted: all files of one size that
//! end in their own CRC have the same one. XXH64 is no defence against someone who crafts a
//! collision, but whoever can write the file could as well delete it.

use std::fs::File;
use std::hash::Hasher as _;
use std::path::Path;

use pak_base::error::{Context, Result};
use pak_base::sys;
use twox_hash::XxHash64;

use super::paths::look_at;

/// Stands for some bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Digest {
    pub size: u64,
    /// XXH64, with a seed of 0.
    pub hash: u64,
}

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        let mut hasher = Hasher::new();
        hasher.update(bytes);
        hasher.finish()
    }

    /// `None` if the file has just been removed. It must have been seen to be a regular file, as
    /// opening a pipe would wait for a writer.
    pub fn of_file(path: &Path) -> Result<Option<Self>> {
        let file = match File::open(path) {
            Err(cause) if sys::is_absent(&cause) => return Ok(None),
            opened => opened.context("read", path)?,
        };
        let (mut hasher, mut buffer) = (Hasher::new(), [0; 32 << 10]);
        loop {
            let count =
                sys::fill_at(&file, &mut buffer, hasher.0.total_len()).context("read", path)?;
            hasher.update(&buffer[..count]);
            if count < buffer.len() {
                return Ok(Some(hasher.finish()));
            }
        }
    }

    /// Whether `path` is a regular file with these bytes. A link to one is not.
    pub fn is_at(self, path: &Path) -> Result<bool> {
        let may_be = look_at(path)?.is_some_and(|it| it.is_file() && it.len() == self.size);
        Ok(may_be && Self::of_file(path)? == Some(self))
    }
}

/// Works out a [`Digest`] from pieces of any size.
pub(super) struct Hasher(XxHash64);

impl Hasher {
    pub fn new() -> Self {
        Self(XxHash64::with_seed(0))
    }

    pub fn update(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }

    pub fn finish(&self) -> Digest {
        Digest { size: self.0.total_len(), hash: self.0.finish() }
    }
}
