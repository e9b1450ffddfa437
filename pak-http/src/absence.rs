//! Knowing that a path names nothing, with no risk of waiting for a disk.

use std::path::Path;

/// Whether the kernel remembers that nothing is at `path`. It forgets as soon as something is put
/// there, and a lookup that blocks reminds it.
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
