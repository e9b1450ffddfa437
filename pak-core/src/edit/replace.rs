//! Replacing a whole pack, in turn with its other writers.

use std::fs::{self, File};
use std::path::Path;

use pak_base::error::{Context, Error, ErrorKind, Result, quoted_path};
use pak_base::format::Header;
use pak_base::sys::{self, Draft};

use super::durable;
use super::pack_lock::{Held, PackLock};
use crate::lock;
use crate::packs::{self, Storage};

/// Fails unless `path` is missing, empty or a pack, sound or not. Arguments in the wrong order must
/// not destroy a program, a text, or another program's `.pak`.
pub(super) fn require_pack_or_nothing(path: &Path) -> Result<()> {
    let refuse = |reason: String| {
        let message = format!("{reason}; choose another name, or delete it first");
        Err(Error::new(ErrorKind::AlreadyExists, message).at(path))
    };
    let existing = match fs::metadata(path) {
        Err(cause) if sys::is_absent(&cause) => return Ok(()),
        Ok(found) if !found.is_file() => {
            return Err(Error::about(ErrorKind::AlreadyExists, path, "is not a regular file"));
        }
        _ => Storage::open(path),
    };
    let existing = match existing {
        Ok(existing) => existing,
        Err(error) => return refuse(error.to_string()),
    };
    let mut start = [0; Header::SIZE];
    let filled = existing.fill_at(&mut start, 0)?;
    let start = &start[..filled];
    // A text can start with the magic too. It has no zero bytes, as a header's version has.
    let is_pack = start.starts_with(Header::MAGIC) && start.contains(&0);
    // A checkout without Git LFS has a pointer in the pack's place.
    if is_pack || start.is_empty() || start.starts_with(b"version https://git-lfs") {
        return Ok(());
    }
    match packs::read_header(&existing) {
        Err(error) if error.kind() == ErrorKind::Foreign => refuse(error.to_string()),
        _ => refuse(format!("{} is not a BSTPAK archive", quoted_path(path))),
    }
}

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
        let replacement = Replacement::start(pack)?;
        write(replacement.file())?;
        if replacement.publish(existed)? {
            return Ok(());
        }
    }
}

/// The file that will take a pack's place. Dropping it leaves the pack as it was.
pub(super) struct Replacement {
    draft: Draft,
    _held: Held,
    pack: PackLock,
}

impl Replacement {
    /// Creates a locked draft with the owner, permissions and attributes of `pack`.
    ///
    /// Where the system allows, it has no name until it is published, so even a kill leaves nothing.
    pub fn start(pack: PackLock) -> Result<Self> {
        let draft = match unnamed::create(&pack.real_path) {
            Some(file) => Draft::from_file(file, None),
            None => {
                pack.refuse_if_held(&pack.draft_path())?;
                lock::create_draft(&pack.draft_path(), &pack.path)?
            }
        };
        Self::with_draft(pack, draft)
    }

    /// The same, with a draft that is locked already.
    pub fn with_draft(pack: PackLock, draft: Draft) -> Result<Self> {
        // Attributes come before permissions, because they cannot be set on a read-only file.
        #[cfg(unix)]
        inherit_attributes(draft.file(), &pack.real_path);
        draft.inherit_access(&pack.real_path).context("write", &pack.path)?;
        let held = draft.file().try_clone().and_then(Held::new).context("write", &pack.path)?;
        Ok(Self { draft, _held: held, pack })
    }

    /// The draft, open for reading and writing.
    pub fn file(&self) -> &File {
        self.draft.file()
    }

    /// Puts the synced draft in the pack's place. Returns `false`, having changed nothing, if no
    /// pack `existed` at first and another writer has created one since.
    pub fn publish(self, existed: bool) -> Result<bool> {
        let Self { mut draft, _held, pack } = self;
        draft.ensure_named(|file| {
            let path = pack.draft_path();
            lock::claim(&path, &pack.path, || unnamed::link(file, &path))?;
            Ok(path)
        })?;
        if !existed && pack.real_path.exists() {
            return Ok(false);
        }
        // Windows may refuse to replace an open file, so the old pack is closed first. The draft's
        // own lock keeps other writers out from here on.
        let destination = pack.real_path.clone();
        drop(pack);
        draft.publish(&destination)?;
        durable::sync_parent(&destination);
        Ok(true)
    }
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
