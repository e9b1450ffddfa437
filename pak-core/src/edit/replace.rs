//! Replacing a whole pack, in turn with its other writers.

use std::fs::File;
use std::path::Path;

use pak_base::error::{Context, Result};
use pak_base::sys::Draft;

use super::durable;
use super::pack_lock::PackLock;
use crate::lock;

/// Replaces or creates the file at `path` with what `write` writes and syncs.
pub(super) fn replace(path: &Path, write: &mut dyn FnMut(&File) -> Result<()>) -> Result<()> {
    use std::io::ErrorKind::{ExecutableFileBusy, PermissionDenied};

    loop {
        let (pack, existed) = match PackLock::acquire(path) {
            Ok(pack) => {
                let existed = pack.file().is_ok();
                (pack, existed)
            }
            // A file that cannot be opened can still be replaced, since that only changes its folder.
            Err(error) if matches!(error.io_kind(), PermissionDenied | ExecutableFileBusy) => {
                (PackLock::without_file(path), true)
            }
            Err(error) => return Err(error),
        };
        let draft = start_draft(&pack)?;
        write(draft.file())?;
        if publish(draft, pack, existed)? {
            return Ok(());
        }
    }
}

/// Creates a locked draft with the owner, permissions and attributes of `pack`.
///
/// Where the system allows, it has no name until it is published, so even a kill leaves nothing.
pub(super) fn start_draft(pack: &PackLock) -> Result<Draft> {
    let draft = match unnamed::create(&pack.real_path) {
        Some(file) => Draft::from_file(file, None),
        None => lock::create_draft(&pack.draft_path(), &pack.path)?,
    };
    // Attributes come before permissions, because they cannot be set on a read-only file.
    #[cfg(unix)]
    inherit_attributes(draft.file(), &pack.real_path);
    draft.inherit_access(&pack.real_path).context("write", &pack.path)?;
    Ok(draft)
}

/// Puts the synced `draft` in the place of `pack`. Returns `false`, having changed nothing, if no
/// pack `existed` at first and another writer has created one since.
pub(super) fn publish(mut draft: Draft, pack: PackLock, existed: bool) -> Result<bool> {
    draft.ensure_named(|file| {
        let path = pack.draft_path();
        lock::claim(&path, &pack.path, || unnamed::link(file, &path))?;
        Ok(path)
    })?;
    if !existed && pack.real_path.exists() {
        return Ok(false);
    }
    // Windows may refuse to replace an open file, so the old pack is closed first. The draft's own
    // lock keeps other writers out from here on.
    let destination = pack.real_path.clone();
    drop(pack);
    draft.publish(&destination)?;
    durable::sync_parent(&destination);
    Ok(true)
}

/// Gives `file` the extended attributes of the one that it will replace, which on Linux include
/// the access control list (ACL). An attribute that cannot be set is left out.
#[cfg(unix)]
fn inherit_attributes(file: &File, replaced: &Path) {
    use xattr::FileExt;

    const ACL: &str = "system.posix_acl_access";

    let Ok(names) = xattr::list(replaced) else { return };
    // A new file takes its folder's default ACL, which could admit users whom the pack did not.
    let _ = file.remove_xattr(ACL);
    let mut names = Vec::from_iter(names);
    // The ACL comes last, as it can take away the right to set the others.
    names.sort_by_key(|name| name == ACL);
    for name in names {
        if let Ok(Some(value)) = xattr::get(replaced, &name) {
            let _ = file.set_xattr(&name, &value);
        }
    }
}

/// Files that have no name until they are given one, which Linux makes with `O_TMPFILE`.
#[cfg(target_os = "linux")]
mod unnamed {
    use std::fs::{File, OpenOptions};
    use std::io;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::OpenOptionsExt;
    use std::path::{Path, PathBuf};

    use rustix::fs::{AtFlags, CWD, OFlags};

    use crate::lock::{self, IfLocked};

    /// `None` if the file system has no such files, or there is no `/proc` to name them through.
    pub fn create(beside: &Path) -> Option<File> {
        let mut options = OpenOptions::new();
        options.custom_flags(OFlags::TMPFILE.bits() as i32);
        let file = lock::open(beside.parent()?, options, IfLocked::Wait).ok()?;
        proc_path(&file).exists().then_some(file)
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, proc_path(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn proc_path(file: &File) -> PathBuf {
        format!("/proc/self/fd/{}", file.as_raw_fd()).into()
    }
}

#[cfg(not(target_os = "linux"))]
mod unnamed {
    use std::fs::File;
    use std::io;
    use std::path::Path;

    pub fn create(_beside: &Path) -> Option<File> {
        None
    }

    pub fn link(_file: &File, _path: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
