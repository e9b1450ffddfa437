//! Mounts of a folder of loose files.

use std::fs;
use std::path::Path;

use pak_base::error::{Context, Error, ErrorKind, Result};
use pak_base::sys;
use pak_base::walk::{Filter, Tree};

use super::{Input, Loader, Mount, MountOptions};
use crate::layer::{FolderLayer, Layer, Origin, OriginKind};

impl Mount {
    /// A folder of loose files, which need not exist yet. A relative path is taken from the working
    /// directory at the time of this call.
    ///
    /// Clutter in it, such as `.git` and editors' swap files, is not shown. If the path is a file,
    /// [`problems`](crate::Resolver::problems) reports that.
    pub fn dir(folder: impl AsRef<Path>) -> Self {
        Self::loose_files(folder.as_ref())
    }

    fn loose_files(path: &Path) -> Self {
        let path = sys::absolute(path);
        Self::new(Some(Input::folder(&path)), move |loader, options| {
            // This is only a problem, because `with_overrides` has no way to return an error.
            if path.is_file() {
                let why = "is a file, and `dir` takes a folder; mount a pack with `Mount::path`";
                loader.problems.push(Error::about(ErrorKind::NotADirectory, &path, why));
            }
            loader.add_folder(&path, options)
        })
    }
}

impl Loader<'_> {
    /// Fails at once for a folder that cannot be read, which would otherwise fail every lookup.
    pub fn add_readable_folder(&mut self, path: &Path, options: &MountOptions) -> Result<()> {
        fs::read_dir(path).context("read", path)?;
        self.add_folder(path, options)
    }

    fn add_folder(&mut self, path: &Path, options: &MountOptions) -> Result<()> {
        let folder = FolderLayer::overrides(override_tree(path, !self.options.allow_outside_links));
        self.add_live(Layer::Folder(folder), Origin::on_disk(OriginKind::Dir, path), options)
    }
}

impl Input {
    pub fn folder(root: &Path) -> Self {
        Self::Folder(override_tree(root, false))
    }

    /// Turns [`FileOrFolder`](Self::FileOrFolder) into whichever of the two is there now.
    pub fn as_it_is_now(&self) -> Self {
        match self {
            Self::FileOrFolder(path) if path.is_dir() => Self::folder(path),
            Self::FileOrFolder(path) => Self::File(path.clone()),
            other => other.clone(),
        }
    }
}

fn override_tree(root: &Path, confined: bool) -> Tree {
    Tree { root: root.to_owned(), filter: Filter::default(), confined }
}
