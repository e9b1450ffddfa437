//! What the file system says of a file, which tells whether it has changed.

use std::fs::Metadata;
use std::time::{Duration, SystemTime};

/// Longer than a tick of the clocks that date files to a fraction of a second.
const FINE_TICK: Duration = Duration::from_millis(100);
/// The tick of FAT's clock, which is the longest.
const COARSE_TICK: Duration = Duration::from_secs(2);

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
    /// Takes what matters from `metadata`.
    pub fn new(metadata: &Metadata) -> Self {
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

    /// Whether any change after `now` is certain to give the file another `Stat`. A second change
    /// within one tick of the file system's clock would get the same times as the first.
    pub fn is_settled(&self, now: SystemTime) -> bool {
        let changed = self.changed.and_then(|(seconds, nanos)| {
            super::from_unix_seconds(seconds)?
                .checked_add(Duration::from_nanos(nanos.unsigned_abs()))
        });
        changed.or(self.modified).is_some_and(|time| {
            // A time far ahead is as safe as one far behind: an edit made now would replace it.
            let distance =
                |to: SystemTime| to.duration_since(time).unwrap_or_else(|e| e.duration());
            let is_coarse = distance(SystemTime::UNIX_EPOCH).subsec_nanos() == 0;
            distance(now) > if is_coarse { COARSE_TICK } else { FINE_TICK }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(millis: u64) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_millis(millis)
    }

    #[test]
    fn a_file_settles_once_its_clock_must_have_ticked() {
        let modified = |millis| Stat { modified: Some(at(millis)), ..Stat::default() };
        assert!(!modified(9_500).is_settled(at(9_550)));
        assert!(modified(9_500).is_settled(at(9_700)));
        assert!(!modified(8_000).is_settled(at(9_700)));
        assert!(modified(8_000).is_settled(at(10_100)));
        assert!(modified(99_000).is_settled(at(9_700)));
        assert!(!Stat::default().is_settled(at(9_700)));

        let backdated = Stat { changed: Some((9, 500_000_000)), ..modified(1_000) };
        assert!(!backdated.is_settled(at(9_550)));
    }
}
