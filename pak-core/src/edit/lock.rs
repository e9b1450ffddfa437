//! The writers' lock. It is held on the pack itself, so there is no lock file to leave behind,
//! and the system releases it when its holder dies.
//!
//! On Unix it is `flock`, which readers do not ask for. On Windows, where a lock would stop reads,
//! it is a share mode that admits no second writer.

use std::fs::{self, File, OpenOptions};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{io, thread};

use same_file::Handle;

use pak_base::error::{Error, Result};
use pak_base::{name, sys};

/// The right to change or replace the pack at a path.
#[derive(Debug)]
pub(super) struct Lock {
    /// The path as it was given, for messages.
    pub path: PathBuf,
    /// The path at the end of any symbolic links.
    pub real: PathBuf,
    /// `None` if there is no file yet. The name of its draft then decides who creates it.
    file: Option<File>,
}

impl Lock {
    /// Waits for other writers, and clears away the draft of one that was killed.
    pub fn acquire(path: &Path) -> Result<Self> {
        let lock = Self::without_file(path);
        loop {
            match lock.attempt() {
                Ok(file) => return Ok(Self { file: Some(file), ..lock }),
                Err(cause) if sys::is_absent(&cause) => return Ok(lock),
                Err(cause) if is_busy(&cause) => pause(),
                Err(cause) => return Err(Error::io("write", path, &cause)),
            }
        }
    }

    fn attempt(&self) -> io::Result<File> {
        let file = hold(&self.real, OpenOptions::new(), true)?;
        match sweep(&self.draft_path()) {
            // The writer of a locked draft is about to replace the pack, so wait for the new one.
            // Without a draft it may just have done so, and `file` would then be the old one.
            Err(cause) if is_busy(&cause) => Err(cause),
            _ => still_at(file, &self.real),
        }
    }

    pub fn without_file(path: &Path) -> Self {
        Self { path: path.to_owned(), real: sys::follow_links(path), file: None }
    }

    pub fn file(&self) -> io::Result<&File> {
        self.file.as_ref().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    /// Whether `path` leads to the locked file.
    pub fn is_on(&self, path: &Path) -> bool {
        self.file.as_ref().is_some_and(|file| is_at(file, path).unwrap_or(false))
    }

    /// Where the pack's replacement is written. It is always the same place, so that the next
    /// writer finds what a killed one left, and it ends in `~`, so that walks pass over it.
    pub fn draft_path(&self) -> PathBuf {
        let base = name::fold_case(&self.real.file_name().unwrap_or_default().to_string_lossy());
        self.real.with_file_name(format!(".bstpak-{:08x}~", crc32fast::hash(base.as_bytes())))
    }
}

/// Removes the draft at `path`, if there is one and its writer is gone.
pub(super) fn sweep(path: &Path) -> io::Result<()> {
    let swept = fs::symlink_metadata(path).and_then(|found| {
        if !found.is_file() {
            return fs::remove_file(path);
        }
        let held = match hold(path, OpenOptions::new(), false) {
            // The draft of a read-only pack is read-only too. Except over NFS, a file that is open
            // for reading can be locked.
            #[cfg(unix)]
            Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied => {
                flock(File::open(path)?, false)
            }
            other => other,
        };
        let _held = still_at(held?, path)?;
        fs::remove_file(path)
    });
    swept.or_else(|cause| if sys::is_absent(&cause) { Ok(()) } else { Err(cause) })
}

/// Opens and locks a file. It fails as busy if another writer has it, unless it may `wait` and the
/// system can.
#[cfg(unix)]
pub(super) fn hold(path: &Path, mut options: OpenOptions, wait: bool) -> io::Result<File> {
    flock(options.read(true).write(true).open(path)?, wait)
}

#[cfg(unix)]
fn flock(file: File, wait: bool) -> io::Result<File> {
    use rustix::fs::FlockOperation::{LockExclusive, NonBlockingLockExclusive};

    let operation = if wait { LockExclusive } else { NonBlockingLockExclusive };
    rustix::io::retry_on_intr(|| rustix::fs::flock(&file, operation))?;
    Ok(file)
}

#[cfg(windows)]
pub(super) fn hold(path: &Path, mut options: OpenOptions, _wait: bool) -> io::Result<File> {
    use std::os::windows::fs::OpenOptionsExt;
    use std::time::Instant;

    const FILE_SHARE_READ: u32 = 1;
    const FILE_SHARE_WRITE: u32 = 2;
    const FILE_SHARE_DELETE: u32 = 4;
    const NO_WRITERS: u32 = FILE_SHARE_READ | FILE_SHARE_DELETE;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    /// Long enough for a virus scanner, or for another writer that is asking the same question.
    const PATIENCE: Duration = Duration::from_secs(2);

    let is_refused = |opened: &io::Result<File>| {
        opened.as_ref().is_err_and(|cause| cause.raw_os_error() == Some(ERROR_SHARING_VIOLATION))
    };
    let may_read = |share| !is_refused(&OpenOptions::new().read(true).share_mode(share).open(path));
    let deadline = Instant::now() + PATIENCE;
    options.read(true).write(true).share_mode(NO_WRITERS);
    loop {
        let opened = options.open(path);
        if !is_refused(&opened) {
            return opened;
        }
        // A writer admits just those readers that admit writers, and is worth waiting for. Anything
        // else in the way, such as a running game, may never let go.
        if may_read(NO_WRITERS | FILE_SHARE_WRITE) && !may_read(NO_WRITERS) {
            return Err(io::ErrorKind::WouldBlock.into());
        }
        if Instant::now() >= deadline {
            let why = "another program has it open and allows no writing; close that program";
            return Err(io::Error::new(io::ErrorKind::ResourceBusy, why));
        }
        pause();
    }
}

#[cfg(not(any(unix, windows)))]
pub(super) fn hold(_path: &Path, _options: OpenOptions, _wait: bool) -> io::Result<File> {
    Err(io::Error::new(io::ErrorKind::Unsupported, "this system cannot lock files"))
}

pub(super) fn is_busy(cause: &io::Error) -> bool {
    cause.kind() == io::ErrorKind::WouldBlock
}

/// Fails as busy if `path` was given to another file, or to none, while `file` was being locked.
pub(super) fn still_at(file: File, path: &Path) -> io::Result<File> {
    if is_at(&file, path)? { Ok(file) } else { Err(io::ErrorKind::WouldBlock.into()) }
}

fn is_at(file: &File, path: &Path) -> io::Result<bool> {
    match Handle::from_path(path) {
        Err(cause) if sys::is_absent(&cause) => Ok(false),
        named => Ok(named? == Handle::from_file(file.try_clone()?)?),
    }
}

/// Waits a moment, of uneven length so that rivals fall out of step.
pub(super) fn pause() {
    thread::sleep(Duration::from_millis(1 + sys::random() % 16));
}
