//! Locks on files, which the system releases when their holder dies.
//!
//! A writer locks its draft for as long as it works on it. A draft that is not locked was therefore
//! left by a writer that was killed, and the next writer may remove it. Extractions and resource
//! managers show in the same way that they are alive.
//!
//! On Unix the lock is [`File::lock`], which readers do not ask for. On Windows that would stop
//! reads, so the file is instead opened with a share mode that admits no second writer.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::Path;

use pak_base::error::{Context, Result};
use pak_base::sys::{self, Draft};
use same_file::Handle;

/// What to do when another writer has the lock.
#[derive(Clone, Copy)]
pub(crate) enum IfLocked {
    /// Windows cannot wait, so there this fails too, and the caller must try again.
    Wait,
    Fail,
}

/// Creates a locked draft at `path`, once no other writer has one there. Errors name `destination`.
pub(crate) fn create_draft(path: &Path, destination: &Path) -> Result<Draft> {
    let file = claim(path, destination, || {
        // Between the file's creation and its lock, another writer may remove it as abandoned.
        require_still_at(open(path, Draft::options(false), IfLocked::Wait)?, path)
    })?;
    Ok(Draft::from_file(file, Some(path.to_owned())))
}

/// Calls `create`, which puts a file at `path`, until no other writer's draft is in its way.
pub(crate) fn claim<T>(
    path: &Path,
    destination: &Path,
    create: impl Fn() -> io::Result<T>,
) -> Result<T> {
    loop {
        match create() {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists || is_busy(&cause) => {}
            other => return other.context("create", destination),
        }
        match remove_abandoned(path) {
            Err(cause) if is_busy(&cause) => sys::pause(),
            other => other.context("remove the abandoned draft", path)?,
        }
    }
}

/// Removes the draft at `path`, if there is one. It fails as busy if the draft's writer is alive.
pub(crate) fn remove_abandoned(path: &Path) -> io::Result<()> {
    let removed = fs::symlink_metadata(path).and_then(|found| {
        let _locked = found.is_file().then(|| open_abandoned(path)).transpose()?;
        fs::remove_file(path)
    });
    removed.or_else(|cause| if sys::is_absent(&cause) { Ok(()) } else { Err(cause) })
}

/// Takes the lock of the draft at `path`. It fails as busy if the draft's writer is alive.
pub(crate) fn open_abandoned(path: &Path) -> io::Result<File> {
    let file = match open(path, OpenOptions::new(), IfLocked::Fail) {
        // The draft of a read-only pack is read-only too. Except over NFS, a file that is open
        // only for reading can be locked.
        #[cfg(unix)]
        Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied => {
            flock(File::open(path)?, IfLocked::Fail)
        }
        other => other,
    };
    require_still_at(file?, path)
}

/// Opens a file for reading and writing, and locks it.
#[cfg(unix)]
pub(crate) fn open(path: &Path, mut options: OpenOptions, if_locked: IfLocked) -> io::Result<File> {
    flock(options.read(true).write(true).open(path)?, if_locked)
}

#[cfg(unix)]
fn flock(file: File, if_locked: IfLocked) -> io::Result<File> {
    loop {
        let locked = match if_locked {
            IfLocked::Wait => file.lock(),
            IfLocked::Fail => file.try_lock().map_err(io::Error::from),
        };
        match locked {
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
            other => return other.map(|()| file),
        }
    }
}

/// Opens a file for reading and writing, and locks it.
#[cfg(windows)]
pub(crate) fn open(path: &Path, mut options: OpenOptions, _: IfLocked) -> io::Result<File> {
    use std::os::windows::fs::OpenOptionsExt;
    use std::time::{Duration, Instant};

    const FILE_SHARE_READ: u32 = 1;
    const FILE_SHARE_WRITE: u32 = 2;
    const FILE_SHARE_DELETE: u32 = 4;
    const NO_WRITERS: u32 = FILE_SHARE_READ | FILE_SHARE_DELETE;
    const ERROR_SHARING_VIOLATION: i32 = 32;
    /// Long enough for a virus scanner to close the file, or another writer that is probing it.
    const TIMEOUT: Duration = Duration::from_secs(2);

    let is_refused = |opened: &io::Result<File>| {
        opened.as_ref().is_err_and(|cause| cause.raw_os_error() == Some(ERROR_SHARING_VIOLATION))
    };
    let may_read = |share| !is_refused(&OpenOptions::new().read(true).share_mode(share).open(path));
    let deadline = Instant::now() + TIMEOUT;
    options.read(true).write(true).share_mode(NO_WRITERS);
    loop {
        let opened = options.open(path);
        if !is_refused(&opened) {
            return opened;
        }
        // If the file can be read only by sharing it with writers, another writer has it, and will
        // finish. Anything else in the way, such as a running game, may never close it.
        if may_read(NO_WRITERS | FILE_SHARE_WRITE) && !may_read(NO_WRITERS) {
            return Err(io::ErrorKind::WouldBlock.into());
        }
        if Instant::now() >= deadline {
            let why = "another program has it open and allows no writing; close that program";
            return Err(io::Error::new(io::ErrorKind::ResourceBusy, why));
        }
        sys::pause();
    }
}

#[cfg(not(any(unix, windows)))]
pub(crate) fn open(_: &Path, _: OpenOptions, _: IfLocked) -> io::Result<File> {
    Err(io::Error::new(io::ErrorKind::Unsupported, "this system cannot lock files"))
}

/// Whether the failure was that another writer has the lock, so that a later try may succeed.
pub(crate) fn is_busy(cause: &io::Error) -> bool {
    cause.kind() == io::ErrorKind::WouldBlock
}

/// Fails as busy if the file at `path` was replaced or removed while `file` was being locked.
pub(crate) fn require_still_at(file: File, path: &Path) -> io::Result<File> {
    if is_at(&file, path)? { Ok(file) } else { Err(io::ErrorKind::WouldBlock.into()) }
}

/// Whether `path` leads to `file`.
pub(crate) fn is_at(file: &File, path: &Path) -> io::Result<bool> {
    match Handle::from_path(path) {
        Err(cause) if sys::is_absent(&cause) => Ok(false),
        named => Ok(named? == Handle::from_file(file.try_clone()?)?),
    }
}

#[cfg(all(test, any(unix, windows)))]
mod tests {
    use test_support::Tree;

    use super::*;

    #[test]
    fn a_draft_is_left_alone_while_its_writer_has_it() {
        let home = Tree::empty();
        let path = home.join("draft");
        let draft = create_draft(&path, &path).unwrap();
        assert!(is_busy(&remove_abandoned(&path).unwrap_err()));
        draft.keep();
        assert!(path.exists());
        remove_abandoned(&path).unwrap();
        assert!(!path.exists());
    }

    #[test]
    fn a_new_draft_takes_the_place_of_an_abandoned_one() {
        let home = Tree::new(&[("draft", "half a pack")]);
        let draft = create_draft(&home.join("draft"), &home.join("a.pak")).unwrap();
        assert_eq!(draft.file().metadata().unwrap().len(), 0);
        drop(draft);
        assert!(home.contents().is_empty());
    }

    #[cfg(unix)]
    #[test]
    fn a_read_only_draft_is_removed() {
        let home = Tree::new(&[("draft", "half a pack")]);
        home.chmod("draft", 0o444);
        remove_abandoned(&home.join("draft")).unwrap();
        assert!(home.contents().is_empty());
    }
}
