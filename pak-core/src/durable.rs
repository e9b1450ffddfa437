//! Making what was written survive a power cut.

use std::fs::File;
use std::io;

use pak_base::write::Store;

/// Syncs `store`, which writes to `file`.
pub(crate) fn sync(store: &mut dyn Store, file: &File) -> io::Result<()> {
    const ENOTTY: i32 = 25;
    const ENOTSUP: i32 = 45;

    store.sync().or_else(|cause| match cause.raw_os_error() {
        // On macOS the standard library asks for `F_FULLFSYNC`, which network shares refuse.
        Some(ENOTTY | ENOTSUP) if cfg!(target_vendor = "apple") => plain_sync(file),
        _ => Err(cause),
    })
}

#[cfg(all(unix, feature = "edit"))]
fn plain_sync(file: &File) -> io::Result<()> {
    Ok(rustix::fs::fsync(file)?)
}

/// Calling `fsync` would take a dependency. A share is still sent the bytes when the file is closed.
#[cfg(not(all(unix, feature = "edit")))]
fn plain_sync(_file: &File) -> io::Result<()> {
    Ok(())
}
