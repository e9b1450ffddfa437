use std::fs::Metadata;
use std::time::SystemTime;

/// What the file system says of a file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Stat {
    /// The size in bytes.
    pub size: u64,
    /// Whether its owner may execute it. Never on Windows.
    pub is_executable: bool,
    /// The modification time, which programs can set as they like.
    pub modified: Option<SystemTime>,
    /// The device and inode, on Unix.
    pub identity: Option<(u64, u64)>,
    /// The seconds and nanoseconds of its last change of any kind, on Unix. No program can set it.
    pub changed: Option<(i64, i64)>,
}

impl Stat {
    pub(crate) fn new(metadata: &Metadata) -> Self {
        let stat =
            Self { size: metadata.len(), modified: metadata.modified().ok(), ..Self::default() };
        #[cfg(unix)]
        let stat = {
            use std::os::unix::fs::MetadataExt;
            Self {
                is_executable: metadata.mode() & 0o100 != 0,
                identity: Some((metadata.dev(), metadata.ino())),
                changed: Some((metadata.ctime(), metadata.ctime_nsec())),
                ..stat
            }
        };
        stat
    }
}
