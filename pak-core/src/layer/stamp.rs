//! Telling whether a file has changed, without reading it.

use super::Content;
use pak_base::sys::Stat;

/// What the table or the file system records of a file. It stays the same when a pack is reopened
/// or rewritten around the file, at the price of trusting its CRC-32.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stamp {
    Packed { size: u64, crc: u32, is_executable: bool },
    Loose(Stat),
}

impl Stamp {
    pub fn is_executable(self) -> bool {
        match self {
            Self::Packed { is_executable, .. } => is_executable,
            Self::Loose(stat) => stat.is_executable,
        }
    }
}

impl Content {
    /// The file's full name, as its layer spells it.
    pub fn name(&self) -> &str {
        match self {
            Self::Embedded(entry) => entry.name(),
            Self::Packed(file) => &file.name,
            Self::Loose(file) => &file.name,
        }
    }

    pub fn stamp(&self) -> Stamp {
        let (size, crc, is_executable) = match self {
            Self::Embedded(file) => (file.bytes().len() as u64, file.crc32(), file.is_executable()),
            Self::Packed(file) => (file.extent.size, file.extent.crc, file.is_executable),
            Self::Loose(file) => return Stamp::Loose(file.stat),
        };
        Stamp::Packed { size, crc, is_executable }
    }
}
