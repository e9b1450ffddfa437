//! Finding out that an override folder lacks a file, with no risk of waiting for a disk.
//!
//! Without this, every request for an embedded file under such a folder would need the pool.

use std::path::Path;

/// Whether the kernel's cache of names says that nothing is at `path`. An ordinary lookup adds that
/// fact to the cache, and creating the file removes it.
#[cfg(target_os = "linux")]
pub(crate) fn is_known(path: &Path) -> bool {
    use rustix::fs::{CWD, Mode, OFlags, ResolveFlags, openat2};

    let flags = OFlags::PATH | OFlags::NOFOLLOW | OFlags::CLOEXEC;
    let opened = openat2(CWD, path, flags, Mode::empty(), ResolveFlags::CACHED);
    opened.is_err_and(|cause| cause == rustix::io::Errno::NOENT)
}

/// Other systems have no way to ask.
#[cfg(not(target_os = "linux"))]
pub(crate) fn is_known(_: &Path) -> bool {
    false
}
