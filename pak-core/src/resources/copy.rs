//! One temporary copy of a file or folder.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::private_dir::PrivateDir;
use crate::layer::Content;
use pak_base::error::{Context, Result};
use pak_base::name;
use pak_base::sys::{self, Stat, TempFile};

/// What a copy holds, by name within it.
pub(super) struct Contents {
    pub folders: Vec<String>,
    pub files: Vec<(String, Content)>,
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

    /// Writes whatever is not on disk as `written` records it, and brings that record up to date.
    pub fn complete(&self, contents: &Contents, written: &mut Vec<Stat>) -> Result<()> {
        for folder in &contents.folders {
            self.create_folder(&self.path_of(folder)?)?;
        }
        for (position, (name, content)) in contents.files.iter().enumerate() {
            let path = self.path_of(name)?;
            match written.get_mut(position) {
                Some(record) if stat(&path).is_ok_and(|now| now == *record) => {}
                Some(record) => {
                    // Someone may have the path open, and must never see half a file.
                    self.prepare(&path, content, TempFile::beside)?.rename_to(&path)?;
                    *record = stat(&path)?;
                }
                None => {
                    // Refusing to replace catches two names that this file system takes for one.
                    self.prepare(&path, content, |path, executable| {
                        TempFile::at(path.into(), executable)
                    })?
                    .keep();
                    written.push(stat(&path)?);
                }
            }
        }
        Ok(())
    }

    fn prepare(
        &self,
        path: &Path,
        content: &Content,
        create: fn(&Path, bool) -> Result<TempFile>,
    ) -> Result<TempFile> {
        self.create_folder(path.parent().unwrap_or(&self.root))?;
        let out = create(path, content.stamp().is_executable())?;
        write(content, out.file(), path)?;
        Ok(out)
    }

    fn create_folder(&self, path: &Path) -> Result<()> {
        // First, or `create_dir_all` would bring a deleted private folder back as a public one.
        self.private.restore()?;
        fs::create_dir_all(path).context("create", path)
    }
}

impl Drop for TempCopy {
    fn drop(&mut self) {
        // What Windows will not delete while it is open goes with the private folder, or is swept.
        if self.private.is_ours() {
            let _ = fs::remove_dir_all(&self.root);
        }
    }
}

fn write(content: &Content, mut out: &File, path: &Path) -> Result<()> {
    match content {
        Content::Embedded(entry) => out.write_all(entry.bytes()).context("write", path),
        Content::Packed(file) => {
            let archive = file.pack.archive();
            archive.stream(archive.require_file(&file.name)?, &mut Vec::new(), &mut |chunk| {
                out.write_all(chunk).context("write", path)
            })
        }
        Content::Loose(file) => {
            io::copy(&mut sys::open_regular(&file.path)?, &mut out).context("write", path).map(drop)
        }
    }
}

fn stat(path: &Path) -> Result<Stat> {
    Ok(Stat::new(&fs::symlink_metadata(path).context("look at", path)?))
}
