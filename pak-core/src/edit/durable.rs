//! Making what was written survive a power cut.

use std::fs::File;
use std::io;
use std::path::Path;

use pak_base::write::Store;

/// Syncs `store`, which writes to `file`.
pub(super) fn sync(store: &mut dyn Store, file: &File) -> io::Result<()> {
    store.sync().or_else(|cause| sync_plainly(file, cause))
}

/// On macOS the standard library asks for `F_FULLFSYNC`, which network shares refuse.
#[cfg(target_vendor = "apple")]
fn sync_plainly(file: &File, cause: io::Error) -> io::Result<()> {
    use rustix::io::Errno;

    match Errno::from_io_error(&cause) {
        Some(Errno::NOTTY | Errno::NOTSUP) => Ok(rustix::fs::fsync(file)?),
        _ => Err(cause),
    }
}

#[cfg(not(target_vendor = "apple"))]
fn sync_plainly(_: &File, cause: io::Error) -> io::Result<()> {
    Err(cause)
}

/// Makes a rename to the absolute `path` survive a power cut, where the system has a way to.
pub(super) fn sync_parent(path: &Path) {
    // Some file systems refuse. The rename has happened, so there is nothing to take back.
    if let Some(folder) = path.parent().filter(|_| cfg!(unix)) {
        let _ = File::open(folder).and_then(|folder| folder.sync_all());
    }
}
