use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::{create_new, random};
use crate::error::{Context, Result};

/// A new file that is deleted when dropped, unless it has been kept or renamed into place.
///
/// The `tempfile` crate would add nine crates and four CPU seconds to a cold build of about ten.
#[derive(Debug)]
pub struct TempFile {
    // In this order, so that the file is closed before it is deleted.
    file: File,
    path: Doomed,
}

#[derive(Debug)]
struct Doomed(Option<PathBuf>);

impl TempFile {
    /// Creates the file `path`, which must not exist.
    pub fn at(path: PathBuf, executable: bool) -> Result<Self> {
        let file = create_new(&path, executable).context("create", &path)?;
        Ok(Self { file, path: Doomed(Some(path)) })
    }

    /// Creates a file that can be renamed to `destination`.
    pub fn beside(destination: &Path, executable: bool) -> Result<Self> {
        let path = draft_path(destination);
        let file = create_new(&path, executable).context("create", destination)?;
        Ok(Self { file, path: Doomed(Some(path)) })
    }

    /// The open file, for reading and writing.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// Leaves the file where it is.
    pub fn keep(mut self) {
        self.path.0 = None;
    }

    /// Replaces `destination` with the file, in one step.
    pub fn rename_to(self, destination: &Path) -> Result<()> {
        if let Some(path) = &self.path.0 {
            fs::rename(path, destination).context("replace", destination)?;
        }
        self.keep();
        Ok(())
    }
}

/// An unused path beside `destination`. It ends in `~`, so that walks and watchers pass over it.
pub fn draft_path(destination: &Path) -> PathBuf {
    destination.with_file_name(format!(".bstpak-{:016x}~", random()))
}

impl Drop for Doomed {
    fn drop(&mut self) {
        // This runs on the way out of a failure, which is the error worth reporting.
        if let Some(path) = &self.0 {
            let _ = fs::remove_file(path);
        }
    }
}
