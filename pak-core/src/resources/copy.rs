//! One temporary copy of a file or folder.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pak_base::error::{Context, Result};
use pak_base::name;
use pak_base::sys::{Draft, Stat};

use super::private_dir::PrivateDir;
use crate::layer::{FileRef, Key};
use crate::read::Version;
use crate::resolve::{Purpose, Stack};

/// The folders and files that a copy must hold, named from the top of the copy. A copy can be reused
/// for any request whose inventory is equal to its own.
#[derive(Default, PartialEq)]
pub(super) struct Inventory {
    pub folders: Vec<String>,
    pub files: Vec<InventoryFile>,
}

#[derive(PartialEq)]
pub(super) struct InventoryFile {
    copy_name: String,
    /// The asset is looked up again when it is written, so that only one file is open at a time.
    asset_name: String,
    version: Version,
}

impl InventoryFile {
    pub fn new(copy_name: String, file: &FileRef) -> Self {
        Self { copy_name, asset_name: file.name().to_owned(), version: file.version() }
    }
}

/// A numbered folder in the private one, which lets each asset keep its own file name. It is
/// deleted when dropped.
pub(super) struct TempCopy {
    root: PathBuf,
    private: Arc<PrivateDir>,
}

impl TempCopy {
    pub fn new(private: Arc<PrivateDir>) -> Self {
        Self { root: private.unused_path(), private }
    }

    pub fn path_of(&self, name: &str) -> Result<PathBuf> {
        if name.is_empty() { Ok(self.root.clone()) } else { name::to_path(&self.root, name) }
    }

    /// Writes each file of `inventory` that is missing or has been altered. `written` has the state in
    /// which each file was left, and is kept up to date.
    pub fn write_missing(
        &self,
        stack: &Stack,
        inventory: &Inventory,
        written: &mut Vec<Stat>,
    ) -> Result<()> {
        for folder in &inventory.folders {
            self.create_folder(&self.path_of(folder)?)?;
        }
        for (position, wanted) in inventory.files.iter().enumerate() {
            let path = self.path_of(&wanted.copy_name)?;
            let record = written.get_mut(position);
            if record.as_ref().is_some_and(|record| stat(&path).is_ok_and(|now| now == **record)) {
                continue;
            }
            let file = stack.require_file(Key::new(&wanted.asset_name), Purpose::Read)?.file;
            let is_executable = file.info().is_executable;
            self.create_folder(path.parent().unwrap_or(&self.root))?;
            if let Some(record) = record {
                // Someone may have the path open, and must never see half a file.
                fill(Draft::beside(&path, is_executable)?, file, &path)?.publish(&path)?;
                *record = stat(&path)?;
            } else {
                // Refusing to replace catches two names that this file system takes for one.
                fill(Draft::at(path.clone(), is_executable)?, file, &path)?.keep();
                written.push(stat(&path)?);
            }
        }
        Ok(())
    }

    fn create_folder(&self, path: &Path) -> Result<()> {
        // If the private folder was deleted, `create_dir_all` would make it again, open to all users.
        self.private.restore()?;
        fs::create_dir_all(path).context("create", path)
    }
}

impl Drop for TempCopy {
    fn drop(&mut self) {
        // Windows may refuse to delete an open file. It is then removed with the private folder.
        if self.private.is_ours() {
            let _ = fs::remove_dir_all(&self.root);
        }
    }
}

fn fill(out: Draft, file: FileRef, path: &Path) -> Result<Draft> {
    let mut write = |bytes: &[u8]| out.file().write_all(bytes).context("write", path);
    let mut contents = file.into_contents();
    match contents.resident() {
        Some(bytes) => write(bytes)?,
        None => contents.stream(&mut Vec::new(), &mut write)?,
    }
    Ok(out)
}

fn stat(path: &Path) -> Result<Stat> {
    Ok(Stat::new(&fs::symlink_metadata(path).context("look at", path)?))
}
