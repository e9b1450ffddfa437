//! A manager's private folder, and removing those of processes that have died.
//!
//! The folder is called `bstpak-<boot>-<host>-<random>`. It holds the [`owner`] mark, which is made
//! first and removed last, and a numbered folder for each copy. When in doubt, nothing is removed.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use super::owner::{self, OwnerMark};
use pak_base::error::{Context, Error, ErrorKind, Result};
use pak_base::sys::{self, lock};

/// Far longer than it takes to mark a new folder.
const MARK_TIMEOUT: Duration = Duration::from_secs(60);

pub(super) struct PrivateDir {
    path: PathBuf,
    /// `None` where the file system cannot hold a mark. The folder then works, but stays after a crash.
    mark: Mutex<Option<OwnerMark>>,
    paths_used: AtomicU64,
}

impl PrivateDir {
    pub fn create(parent: &Path) -> Result<Self> {
        let [boot, host] = machine_ids();
        let path = parent.join(format!("bstpak-{boot}-{host}-{:016x}", sys::random()));
        let mark = create_marked(&path)?;
        Ok(Self { path, mark: Mutex::new(mark), paths_used: AtomicU64::new(0) })
    }

    pub fn unused_path(&self) -> PathBuf {
        self.path.join(self.paths_used.fetch_add(1, Ordering::Relaxed).to_string())
    }

    /// Whether the folder is there, and is not someone else's under the same name.
    pub fn is_ours(&self) -> bool {
        fs::symlink_metadata(&self.path).is_ok_and(|found| owner::is_own_folder(&found))
    }

    /// Makes the folder again if it has been deleted, as cleaners of temporary files do.
    pub fn restore(&self) -> Result<()> {
        let mut mark = lock(&self.mark);
        if fs::symlink_metadata(&self.path).is_err() {
            *mark = create_marked(&self.path)?;
        } else if !self.is_ours() {
            let why = "is not this user's own folder; choose another place for temporary files";
            return Err(Error::about(ErrorKind::AlreadyExists, &self.path, why));
        } else if mark.is_some() && !self.path.join(owner::MARK).exists() {
            *mark = OwnerMark::new(&self.path).ok();
        }
        Ok(())
    }
}

impl Drop for PrivateDir {
    fn drop(&mut self) {
        *lock(&self.mark) = None;
        if self.is_ours() {
            let _ = remove(&self.path);
        }
    }
}

fn create_marked(path: &Path) -> Result<Option<OwnerMark>> {
    let parent = path.parent().unwrap_or(path);
    fs::create_dir_all(parent)
        .and_then(|()| owner::create_private(path))
        .context("create a folder for temporary files in", parent)?;
    Ok(OwnerMark::new(path).ok())
}

/// Removes the private folders in `parent` whose owners are dead. What fails is left for next time.
pub(super) fn remove_abandoned(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        if !entry.file_name().to_str().is_some_and(is_from_this_machine) {
            continue;
        }
        let Some(folder) = entry.metadata().ok().filter(owner::is_own_folder) else { continue };
        let path = entry.path();
        let age = folder.modified().ok().and_then(|time| time.elapsed().ok());
        if owner::is_owner_dead(&path) {
            let _ = remove(&path);
        } else if age > Some(MARK_TIMEOUT) && !path.join(owner::MARK).exists() {
            // If it is empty, its owner died just before making the mark or just after removing it.
            let _ = remove_if_empty(&path);
        }
    }
}

/// The mark goes last, so that a removal that is cut short is finished by the next manager.
fn remove(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            fs::remove_dir_all(entry.path())?;
        } else if entry.file_name() != owner::MARK {
            fs::remove_file(entry.path())?;
        }
    }
    let _ = fs::remove_file(folder.join(owner::MARK));
    fs::remove_dir(folder)
}

fn remove_if_empty(folder: &Path) -> io::Result<()> {
    let _ = fs::remove_file(folder.join(owner::UNFINISHED_MARK));
    fs::remove_dir(folder)
}

/// Whether `name` is that of a private folder of this machine. On a network drive, another
/// machine's lock may not be seen from here.
fn is_from_this_machine(name: &str) -> bool {
    let Some(fields) = name.strip_prefix("bstpak-") else { return false };
    let [boot, host, random] = fields.split('-').collect::<Vec<_>>()[..] else { return false };
    let [this_boot, this_host] = machine_ids();
    // Either will do: containers share the boot id but not the host's, and a restart is the reverse.
    (boot == this_boot || host == this_host)
        && random.len() == 16
        && random.bytes().all(|digit| digit.is_ascii_hexdigit())
}

/// Digests of this boot and of this host, where the system tells them. Host names are not unique,
/// so the machine id counts too.
fn machine_ids() -> [String; 2] {
    let digest = |paths: &[&str]| {
        let ids = paths.iter().filter(|_| cfg!(unix)).flat_map(fs::read);
        format!("{:08x}", crc32fast::hash(&ids.flatten().collect::<Vec<_>>()))
    };
    [
        digest(&["/proc/sys/kernel/random/boot_id"]),
        digest(&["/proc/sys/kernel/hostname", "/etc/machine-id"]),
    ]
}
