//! Files, as they differ between operating systems.

#[cfg(feature = "draft")]
mod draft;
mod exe;
mod stat;

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

#[cfg(feature = "draft")]
pub use self::draft::{Draft, draft_id, draft_name, pause};
pub use self::exe::{RunningExe, exe_dir};
pub use self::stat::Stat;
use crate::error::{Context, Error, ErrorKind, Result};

/// The longest file name, in bytes, on the common Unix file systems.
pub const MAX_SEGMENT_LEN: usize = 255;

/// Makes `path` absolute, so that it keeps its meaning if the working directory changes. On a
/// system without a working directory it is returned as it is.
pub fn absolute(path: &Path) -> PathBuf {
    let path = if path.as_os_str().is_empty() { Path::new(".") } else { path };
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

/// How many symbolic links in a row are followed. It is the limit that Linux has.
pub const MAX_LINKS: usize = 40;

/// The absolute path at the end of any symbolic links, even if no file is there yet.
pub fn follow_links(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    path.canonicalize().unwrap_or_else(|_| {
        let chain = std::iter::successors(Some(absolute(path)), next);
        chain.take(MAX_LINKS).last().unwrap_or_default()
    })
}

/// Whether `error` means that nothing is there, as opposed to that it could not be looked at.
pub fn is_absent(error: &io::Error) -> bool {
    use io::ErrorKind::{NotADirectory, NotFound, Unsupported};
    // A target without files has none to find.
    matches!(error.kind(), NotFound | NotADirectory)
        || (!cfg!(any(unix, windows)) && error.kind() == Unsupported)
}

/// Opens a regular file. Opening a pipe would wait for a writer, so it is looked at first.
pub fn open_regular(path: &Path) -> Result<File> {
    let metadata = fs::metadata(path).context("open", path)?;
    if metadata.is_dir() {
        Err(Error::about(ErrorKind::IsADirectory, path, "is a folder, not a file"))
    } else if !metadata.is_file() {
        Err(Error::about(ErrorKind::InvalidInput, path, "is a pipe or a device, not a file"))
    } else {
        File::open(path).context("open", path)
    }
}

/// Reads at `offset`, whatever other threads do with `file`.
pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::read_at(file, buffer, offset);
    #[cfg(windows)]
    return std::os::windows::fs::FileExt::seek_read(file, buffer, offset);
    #[cfg(not(any(unix, windows)))]
    {
        // Only a lock can stand in for positioned reads here.
        static CURSOR: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let (_held, mut file) = (CURSOR.lock(), file);
        io::Seek::seek(&mut file, io::SeekFrom::Start(offset))?;
        io::Read::read(&mut file, buffer)
    }
}

/// Fills `buffer` from `offset`, or as much of it as the file has. Returns how much that was.
pub fn fill_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match read_at(file, &mut buffer[filled..], offset + filled as u64) {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(filled)
}

/// Locks `mutex` even if it is poisoned. Use it only for a value that a panic cannot leave half
/// changed.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A number that differs between calls and between runs. It is not fit for keys.
pub fn random() -> u64 {
    RandomState::new().hash_one(())
}

/// The whole seconds from 1970 to `time`.
pub fn to_unix_seconds(time: SystemTime) -> i64 {
    match time.duration_since(UNIX_EPOCH) {
        Ok(after) => after.as_secs() as i64,
        Err(before) => -(before.duration().as_secs() as i64),
    }
}

/// `None` if this system cannot represent the time.
pub fn from_unix_seconds(seconds: i64) -> Option<SystemTime> {
    let span = Duration::from_secs(seconds.unsigned_abs());
    if seconds < 0 { UNIX_EPOCH.checked_sub(span) } else { UNIX_EPOCH.checked_add(span) }
}
