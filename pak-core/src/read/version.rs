//! The one key for "has this file changed?".

use std::hash::{DefaultHasher, Hash, Hasher};

use pak_base::sys::Stat;

use super::Contents;

/// A key for remembering something about a file's bytes: equal versions have equal bytes.
///
/// Getting one does not read the file. It means nothing to another process, and two files with
/// equal bytes may have different versions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Version {
    /// Where the bytes are. The CRC-32 alone would not do, as all files that end in their own CRC
    /// have the same one.
    location: Location,
    size: u64,
    crc32: Option<u32>,
    is_executable: bool,
}

/// Where a file's bytes are. If the bytes change, so does the location.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Location {
    /// Identifies a block of memory, or a file by a [`digest`] of its path and `Stat`. It is 0 for
    /// the executable's own memory.
    pub storage_id: u64,
    pub offset: u64,
}

impl Version {
    pub(crate) fn of(contents: &dyn Contents) -> Self {
        let info = contents.info();
        Self {
            location: contents.location(),
            size: info.size,
            crc32: info.crc32,
            is_executable: info.is_executable,
        }
    }

    /// Mixes in the file's present `stat`, as it may have been overwritten since it was opened.
    pub(crate) fn with_stat(mut self, stat: &Stat) -> Self {
        self.location.storage_id = digest(&(self.location.storage_id, stat));
        self
    }

    /// Like `==`, but files that have a CRC are compared by that and not by location. So a file
    /// counts as unchanged when its archive is rewritten for the sake of other files.
    #[cfg(feature = "watch")]
    pub(crate) fn has_same_contents(&self, other: &Self) -> bool {
        let location = if self.crc32.is_some() { other.location } else { self.location };
        Self { location, ..self.clone() } == *other
    }
}

/// A 64-bit hash of `value`, for use within this process.
pub(crate) fn digest(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
