//! Writing a file under another name and then renaming it, so that it appears whole or not at all.

use std::fs::{self, File, OpenOptions};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use super::random;
use crate::error::{Context, Result};

/// How long Windows may refuse a rename because a virus scanner or a waiting writer has the file.
const RENAME_TIMEOUT: Duration = Duration::from_secs(2);

/// A file that is being written. It is deleted when dropped, unless it has been published or kept.
///
/// The `tempfile` crate would add nine crates and four CPU seconds to a cold build of about ten.
#[derive(Debug)]
pub struct Draft {
    file: File,
    /// What to delete when the draft is dropped.
    path: Option<PathBuf>,
}

impl Draft {
    /// Creates a draft at `path`. Nothing may be there yet, not even a symbolic link.
    pub fn at(path: PathBuf, executable: bool) -> Result<Self> {
        Self::of(&path, path.clone(), executable)
    }

    /// Creates a draft with a random name in the folder of `destination`.
    pub fn beside(destination: &Path, executable: bool) -> Result<Self> {
        let path = destination.with_file_name(draft_name(&format!("{:016x}", random())));
        Self::of(destination, path, executable)
    }

    /// Like [`at`](Self::at), but an error names `destination`, which is the path that the user knows.
    pub fn of(destination: &Path, path: PathBuf, executable: bool) -> Result<Self> {
        let file = Self::options(executable).open(&path).context("create", destination)?;
        Ok(Self::from_file(file, Some(path)))
    }

    /// Takes charge of a new `file`, which is at `path` or has no name yet.
    pub fn from_file(file: File, path: Option<PathBuf>) -> Self {
        Self { file, path }
    }

    /// The options with which the file of a draft is created.
    pub fn options(executable: bool) -> OpenOptions {
        let mut options = OpenOptions::new();
        options.read(true).write(true).create_new(true);
        if executable {
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o777);
        }
        options
    }

    /// The open file, for reading and writing.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// If the file has no name yet, calls `link`, which gives it one and returns its path.
    pub fn ensure_named(&mut self, link: impl FnOnce(&File) -> Result<PathBuf>) -> Result<()> {
        if self.path.is_none() {
            self.path = Some(link(&self.file)?);
        }
        Ok(())
    }

    /// Gives the file the permissions and, if allowed, the owner of the one that it will replace.
    pub fn inherit_access(&self, replaced: &Path) -> std::io::Result<()> {
        let Ok(old) = fs::metadata(replaced) else { return Ok(()) };
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, but a member may give it to a group.
            let _ = fchown(&self.file, Some(old.uid()), Some(old.gid()))
                .or_else(|_| fchown(&self.file, None, Some(old.gid())));
        }
        self.file.set_permissions(old.permissions())
    }

    /// Leaves the file where it is.
    pub fn keep(mut self) {
        self.path = None;
    }

    /// Renames the file to `destination`, replacing any file there in one step.
    pub fn publish(self, destination: &Path) -> Result<()> {
        let path = self.path.as_ref().expect("a draft is named before it is published");
        let deadline = cfg!(windows).then(|| Instant::now() + RENAME_TIMEOUT);
        loop {
            match fs::rename(path, destination) {
                Err(_) if deadline.is_some_and(|deadline| Instant::now() < deadline) => pause(),
                renamed => return renamed.context("replace", destination).map(|()| self.keep()),
            }
        }
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        // The file is closed only after this. Closing releases any lock on it, and another writer
        // may then take its name. A failure is ignored, since an earlier error is on its way out.
        if let Some(path) = &self.path {
            let _ = fs::remove_file(path);
        }
    }
}

/// The file name of the draft called `id`. It ends in `~`, so walks and watchers pass over it.
pub fn draft_name(id: &str) -> String {
    format!(".bstpak-{id}~")
}

/// The `id` that [`draft_name`] made this file name from, if it is the name of a draft.
pub fn draft_id(file_name: &str) -> Option<&str> {
    file_name.strip_prefix(".bstpak-")?.strip_suffix('~')
}

/// Waits a few milliseconds before a retry. The time varies, so that two writers fall out of step.
pub fn pause() {
    thread::sleep(Duration::from_millis(1 + random() % 16));
}
