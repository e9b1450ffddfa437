//! Knowing that an open file has the same bytes as before, without reading them.

use std::path::PathBuf;
use std::time::SystemTime;

use pak_base::sys::Stat;

/// A key for remembering something about a file's bytes: equal versions have equal bytes.
///
/// The recorded CRC-32 would not do, as all files that end in their own CRC have the same one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "others only compare versions")]
pub enum Version {
    Embedded { address: usize, size: usize },
    Packed { pack: usize, offset: u64, size: u64 },
    Loose(Box<(PathBuf, Stat)>),
}

impl Version {
    pub(super) fn is_settled(&self) -> bool {
        !matches!(self, Self::Loose(loose) if !loose.1.is_settled(SystemTime::now()))
    }
}
