//! The one key for "has this file changed?".

use std::hash::{DefaultHasher, Hash, Hasher};

use pak_base::sys::Stat;

use super::Contents;

/// A key for remembering something about a file's bytes: equal versions have equal bytes.
///
/// It takes no reading, and means nothing to another process. Equal bytes may have two versions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Version {
    /// Where the bytes are. The CRC-32 alone would not do, as all files that end in their own CRC
    /// have the same one.
    address: Address,
    size: u64,
    crc32: Option<u32>,
    is_executable: bool,
}

/// A place whose bytes never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Address {
    /// A file in one state, as a [`digest`] of its path and `Stat`, or a block of memory. The
    /// executable's own memory is 0.
    pub holder: u64,
    pub offset: u64,
}

impl Version {
    pub(crate) fn of(contents: &dyn Contents) -> Self {
        let facts = contents.facts();
        Self {
            address: contents.address(),
            size: facts.size,
            crc32: facts.crc32,
            is_executable: facts.is_executable,
        }
    }

    /// The same, for a holder that may have been overwritten since it was opened.
    pub(crate) fn dated_by(mut self, stat: &Stat) -> Self {
        self.address.holder = digest(&(self.address.holder, stat));
        self
    }

    /// Like `==`, but trusting checksums, so that a file stays the same when its archive is
    /// rewritten around it.
    #[cfg(feature = "watch")]
    pub(crate) fn looks_like(&self, other: &Self) -> bool {
        let address = if self.crc32.is_some() { other.address } else { self.address };
        Self { address, ..self.clone() } == *other
    }
}

pub(crate) fn digest(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
