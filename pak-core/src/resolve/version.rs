//! Knowing that an open file has the same bytes as before, without reading them.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::AssetReader;
use crate::sys::{self, Stat};

/// Longer than a tick of the clocks that date files to a fraction of a second.
const FINE_TICK: Duration = Duration::from_millis(100);
/// FAT's, which is the longest.
const COARSE_TICK: Duration = Duration::from_secs(2);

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
    /// `None` for a loose file changed so lately that another edit could get the same times.
    pub fn of(file: &AssetReader) -> Option<Self> {
        match file.version() {
            Self::Loose(loose) if !is_settled(&loose.1, SystemTime::now()) => None,
            version => Some(version),
        }
    }
}

fn is_settled(stat: &Stat, now: SystemTime) -> bool {
    let changed = stat.changed.and_then(|(seconds, nanos)| {
        sys::from_unix_seconds(seconds)?.checked_add(Duration::from_nanos(nanos.unsigned_abs()))
    });
    changed.or(stat.modified).is_some_and(|time| {
        // A time far ahead is as safe as one far behind: an edit made now would replace it.
        let distance = |to: SystemTime| to.duration_since(time).unwrap_or_else(|e| e.duration());
        let is_coarse = distance(SystemTime::UNIX_EPOCH).subsec_nanos() == 0;
        distance(now) > if is_coarse { COARSE_TICK } else { FINE_TICK }
    })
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
        assert!(!is_settled(&modified(9_500), at(9_550)));
        assert!(is_settled(&modified(9_500), at(9_700)));
        assert!(!is_settled(&modified(8_000), at(9_700)));
        assert!(is_settled(&modified(8_000), at(10_100)));
        assert!(is_settled(&modified(99_000), at(9_700)));
        assert!(!is_settled(&Stat::default(), at(9_700)));

        let backdated = Stat { changed: Some((9, 500_000_000)), ..modified(1_000) };
        assert!(!is_settled(&backdated, at(9_550)));
    }
}
