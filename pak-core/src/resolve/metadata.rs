//! Describing a file or folder without reading it.

use std::time::SystemTime;

use crate::layer::Origin;
use crate::read::FileInfo;

/// What is known of a file or folder without reading it.
#[derive(Clone, Debug)]
pub struct Metadata {
    origin: Origin,
    is_dir: bool,
    info: FileInfo,
}

impl Metadata {
    /// `info` is `None` for a folder.
    pub(super) fn new(info: Option<FileInfo>, origin: Origin) -> Self {
        Self { origin, is_dir: info.is_none(), info: info.unwrap_or_default() }
    }

    /// The layer that answered.
    pub fn origin(&self) -> &Origin {
        &self.origin
    }

    /// Whether it is a folder.
    pub fn is_dir(&self) -> bool {
        self.is_dir
    }

    /// The size in bytes, or 0 for a folder.
    pub fn size(&self) -> u64 {
        self.info.size
    }

    /// Whether it is a file with an executable bit.
    pub fn is_executable(&self) -> bool {
        self.info.is_executable
    }

    /// When the file was modified. A packed file has a time only if its archive records times. So
    /// does a file in a debug build's asset folder, so that debug and release agree.
    pub fn modified(&self) -> Option<SystemTime> {
        // The format stores "no time" as 0, which is also the first second of 1970.
        let must_have_one = self.origin.has_mtimes() && !self.is_dir;
        self.info.modified.or(must_have_one.then_some(SystemTime::UNIX_EPOCH))
    }

    /// The recorded CRC-32 of a packed file. A loose one has none, and that includes a debug
    /// build's asset folder.
    pub fn crc32(&self) -> Option<u32> {
        self.info.crc32
    }
}
