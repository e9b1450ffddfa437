//! Owning a folder: keeping other users out of it, and showing that its owner is alive.
//!
//! The owner holds the lock of a *mark*, a file in the folder. The system releases that when the
//! process ends, however it ends. A process id would not do, as ids are reused and differ between
//! containers.

use std::fs::{self, File};
use std::io;
use std::path::Path;

pub(super) use self::system::{create_private, is_own_folder};
use crate::lock::{self, IfLocked};

/// The mark's name in its folder. It must not be `owner`, which version 0.1 uses for a mark of
/// another kind. Neither version removes a folder that has files and lacks its own mark.
pub(super) const MARK: &str = "lock";
/// Its name while it is being made.
pub(super) const UNFINISHED_MARK: &str = "lock~";

pub(super) struct OwnerMark {
    _locked: File,
}

impl OwnerMark {
    pub fn new(folder: &Path) -> io::Result<Self> {
        // The file exists a moment before it is locked, and in that moment the owner would look
        // dead. So it is locked under another name.
        let (unfinished, mut options) = (folder.join(UNFINISHED_MARK), File::options());
        options.create(true);
        let locked = lock::open(&unfinished, options, IfLocked::Fail)?;
        fs::rename(unfinished, folder.join(MARK))?;
        Ok(Self { _locked: locked })
    }
}

pub(super) fn is_owner_dead(folder: &Path) -> bool {
    let mark = folder.join(MARK);
    fs::symlink_metadata(&mark).is_ok_and(|found| found.is_file())
        && lock::open_abandoned(&mark).is_ok()
}

#[cfg(unix)]
mod system {
    use std::fs::{DirBuilder, File, Metadata};
    use std::io;
    use std::os::fd::OwnedFd;
    use std::os::unix::fs::{DirBuilderExt, MetadataExt};
    use std::os::unix::net::UnixDatagram;
    use std::path::Path;
    use std::sync::OnceLock;

    pub fn create_private(path: &Path) -> io::Result<()> {
        DirBuilder::new().mode(0o700).create(path)
    }

    pub fn is_own_folder(metadata: &Metadata) -> bool {
        static USER: OnceLock<Option<u32>> = OnceLock::new();
        // The standard library has no `geteuid`, but a new socket belongs to whoever made it.
        let user = USER.get_or_init(|| {
            let socket = OwnedFd::from(UnixDatagram::unbound().ok()?);
            Some(File::from(socket).metadata().ok()?.uid())
        });
        metadata.is_dir() && user.is_none_or(|user| user == metadata.uid())
    }
}

/// Who may enter the folder is inherited from its parent, and each user has a temporary folder of
/// their own.
#[cfg(not(unix))]
mod system {
    use std::fs::{self, Metadata};
    use std::io;
    use std::path::Path;

    pub fn create_private(path: &Path) -> io::Result<()> {
        fs::create_dir(path)
    }

    pub fn is_own_folder(metadata: &Metadata) -> bool {
        metadata.is_dir()
    }
}
