//! Replacing a whole pack, in turn with its other writers.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::lock::{self, Lock};
use pak_base::error::{Context, Result};
use pak_base::sys;

/// Replaces or creates the file at `path` with what `write` writes and syncs.
#[cfg(any(unix, windows))]
pub(crate) fn replace(path: &Path, write: &mut dyn FnMut(&File) -> Result<()>) -> Result<()> {
    loop {
        let (lock, existed) = match Lock::acquire(path) {
            Ok(lock) => {
                let existed = lock.file().is_ok();
                (lock, existed)
            }
            // What cannot be locked can still be replaced, as it is without the `edit` feature.
            Err(error) if error.io_kind() == io::ErrorKind::PermissionDenied => {
                (Lock::without_file(path), true)
            }
            Err(error) => return Err(error),
        };
        let draft = Draft::new(&lock)?;
        write(draft.file())?;
        if draft.publish(lock, existed)? {
            return Ok(());
        }
    }
}

/// A locked file that will take a pack's place, or vanish when dropped.
///
/// Where it can, it has no name until it is finished, so that even a kill leaves nothing.
pub(super) struct Draft {
    file: File,
    /// Its name, while it has one. Having it excludes the pack's other drafts.
    path: Option<PathBuf>,
}

impl Draft {
    pub fn new(lock: &Lock) -> Result<Self> {
        let draft = match unnamed::create(&lock.real) {
            Some(file) => Self { file, path: None },
            None => Self::named(lock)?,
        };
        // First, since only a file that may be written can be given attributes.
        #[cfg(unix)]
        inherit_attributes(&draft.file, &lock.real);
        sys::inherit_access(&draft.file, &lock.real).context("write", &lock.path)?;
        Ok(draft)
    }

    pub fn named(lock: &Lock) -> Result<Self> {
        let file = claim_name(lock, |path| {
            let mut options = OpenOptions::new();
            options.create_new(true);
            // Between its creation and its lock, another writer may remove it as abandoned.
            lock::still_at(lock::hold(path, options, true)?, path)
        })?;
        Ok(Self { file, path: Some(lock.draft_path()) })
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    /// Renames the synced draft into place. Returns `false`, having changed nothing, if no pack
    /// `existed` and another writer has created one since.
    pub fn publish(mut self, lock: Lock, existed: bool) -> Result<bool> {
        let name = lock.draft_path();
        if self.path.is_none() {
            claim_name(&lock, |path| unnamed::link(&self.file, path))?;
            self.path = Some(name.clone());
        }
        if !existed && lock.real.exists() {
            return Ok(false);
        }
        // Windows may not replace an open file. The draft's name keeps writers out from here on.
        let (real, path) = (lock.real.clone(), lock.path.clone());
        drop(lock);
        rename(&name, &real).context("replace", &path)?;
        self.path = None;
        sys::sync_parent(&real);
        Ok(true)
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        // Before the file is closed: once it is unlocked, the name may be another writer's.
        if let Some(path) = &self.path {
            let _ = fs::remove_file(path);
        }
    }
}

/// Gives `file` the extended attributes of the one that it will replace, among which Linux keeps
/// the ACL. Any that the file system or the user's rights do not allow is left out.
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

/// Tries `create` on the draft's name until no other draft has it.
fn claim_name<T>(lock: &Lock, create: impl Fn(&Path) -> io::Result<T>) -> Result<T> {
    let path = lock.draft_path();
    loop {
        match create(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists || lock::is_busy(&cause) => {
            }
            other => return other.context("create", &lock.path),
        }
        match lock::sweep(&path) {
            Err(cause) if lock::is_busy(&cause) => lock::pause(),
            other => other.context("remove the abandoned draft", &path)?,
        }
    }
}

/// On Windows a waiting writer or a virus scanner may have the old file open for a moment.
fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let deadline = Instant::now() + Duration::from_secs(2);
    loop {
        match fs::rename(from, to) {
            Err(_) if cfg!(windows) && Instant::now() < deadline => lock::pause(),
            other => return other,
        }
    }
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::fs::{File, OpenOptions};
    use std::io;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::OpenOptionsExt;
    use std::path::{Path, PathBuf};

    use rustix::fs::{AtFlags, CWD, OFlags};

    /// `None` if the file system has no such files, or there is no `/proc` to name them through.
    pub fn create(beside: &Path) -> Option<File> {
        let mut options = OpenOptions::new();
        options.custom_flags(OFlags::TMPFILE.bits() as i32);
        let file = super::lock::hold(beside.parent()?, options, true).ok()?;
        handle(&file).exists().then_some(file)
    }

    pub fn link(file: &File, path: &Path) -> io::Result<()> {
        Ok(rustix::fs::linkat(CWD, handle(file), CWD, path, AtFlags::SYMLINK_FOLLOW)?)
    }

    fn handle(file: &File) -> PathBuf {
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
