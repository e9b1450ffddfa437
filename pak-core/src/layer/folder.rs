//! A live folder: a layer of loose files, in which each call looks at the disk again.

use std::path::{Path, PathBuf};
use std::{fs, io};

use pak_base::error::{Error, ErrorKind, Result};
use pak_base::name;
use pak_base::sys::{self, Stat};
use pak_base::walk::{Item, ItemType, Tree};

use super::disk_names::{DiskEntry, DiskNames};
use super::loose::LooseFile;
use super::{FileRef, Node, Row};

pub(crate) struct FolderLayer {
    pub tree: Tree,
    /// Whether an item that cannot be an asset, such as a dangling link, fails a listing. It does
    /// in an asset folder, because it would fail a release build too.
    is_strict: bool,
    /// Whether its files report their modification times.
    has_mtimes: bool,
    disk_names: DiskNames,
}

impl FolderLayer {
    /// A folder that users fill.
    pub fn overrides(tree: Tree) -> Self {
        Self { tree, is_strict: false, has_mtimes: true, disk_names: DiskNames::default() }
    }

    /// The folder that `include_pak!` named. It reports times only if its archive records them, so
    /// that debug and release builds agree.
    pub fn source(tree: Tree, has_mtimes: bool) -> Self {
        Self { is_strict: true, has_mtimes, ..Self::overrides(tree) }
    }

    fn root(&self) -> &Path {
        &self.tree.root
    }

    /// Every file and empty folder. A folder that is missing has none.
    pub fn rows(&self, problems: &mut Vec<Error>) -> Result<Vec<Row>> {
        if !self.exists()? {
            return Ok(Vec::new());
        }
        let (sources, _) =
            self.tree.list_with_skipped(&mut |error| self.skip_or_fail(error, problems))?;
        Ok(sources.into_iter().map(|source| Row::new(source.name, source.is_dir)).collect())
    }

    /// Decides whether a listing goes on after `error`. It skips an item that has just been deleted,
    /// and notes one that cannot be an asset. It stops for a failure of the whole folder or of the
    /// system, such as too many open files, which must never look like missing files.
    pub fn skip_or_fail(&self, error: Error, problems: &mut Vec<Error>) -> Result<()> {
        if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) {
            return Ok(());
        }
        if self.is_strict || !is_about_one_item(&error) || error.path() == Some(self.root()) {
            return Err(error);
        }
        problems.push(error);
        Ok(())
    }

    pub fn exists(&self) -> Result<bool> {
        match fs::metadata(self.root()) {
            Ok(metadata) => Ok(metadata.is_dir()),
            Err(cause) if sys::is_absent(&cause) => Ok(false),
            Err(cause) => Err(Error::io("read", self.root(), &cause)),
        }
    }

    /// Goes down to `name` one segment at a time, under the same rules as the walk.
    fn descend(&self, name: &str) -> Result<Option<(Item, Stat)>> {
        let mut found = (self.tree.top(), Stat::default());
        for segment in name::segments(name) {
            // Systems differ in the error that they give for a path through a file.
            if !found.0.is_dir {
                return Ok(None);
            }
            let Some(entry) = self.disk_names.exactly(&found.0.path, segment)? else {
                return Ok(None);
            };
            let Some(next) = self.admit(&found.0, entry)? else { return Ok(None) };
            found = next;
        }
        Ok(Some(found))
    }

    /// Applies the walk's rules to one item of `parent`. `None` if they leave it out.
    fn admit(&self, parent: &Item, entry: DiskEntry) -> Result<Option<(Item, Stat)>> {
        let DiskEntry { base, path, metadata } = entry;
        let is_link = metadata.is_symlink();
        let metadata = if is_link { fs::metadata(&path) } else { Ok(metadata) };
        let stat = metadata.as_ref().map(Stat::new).unwrap_or_default();
        let item_type = match metadata {
            Ok(metadata) => Ok(ItemType { file_type: metadata.file_type(), is_link }),
            Err(cause) => Err(self.tree.read_error(&path, &cause)),
        };
        match self.tree.admit(parent, &base, path, item_type) {
            // A link that was deleted while it was being followed.
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            admitted => Ok(admitted?.map(|item| (item, stat))),
        }
    }

    /// Whether one system call shows that `name` is not here. Most lookups in a folder of overrides
    /// end this way.
    fn is_certainly_absent(&self, name: &str) -> bool {
        let path = self.only_path(name);
        path.is_some_and(|path| fs::symlink_metadata(path).is_err_and(|e| sys::is_absent(&e)))
    }

    pub fn find(&self, name: &str) -> Result<Option<Node>> {
        if self.is_certainly_absent(name) {
            return Ok(None);
        }
        Ok(match self.descend(name)? {
            Some((Item { is_dir: false, name, path, .. }, stat)) => {
                let contents = Box::new(LooseFile::new(path, stat, self.has_mtimes));
                Some(Node::File(FileRef::boxed(name, contents)))
            }
            Some((folder, _)) if self.tree.would_pack(&folder) => Some(Node::Folder),
            _ => None,
        })
    }

    pub fn spellings(&self, name: &str) -> Result<Vec<String>> {
        let mut found = vec![self.tree.top()];
        for segment in name::segments(name) {
            let mut inside = Vec::new();
            for folder in found.iter().filter(|item| item.is_dir) {
                for entry in self.disk_names.in_any_case(&folder.path, segment)? {
                    inside.extend(self.admit(folder, entry)?.map(|(item, _)| item));
                }
            }
            found = inside;
        }
        found.retain(|item| self.tree.would_pack(item));
        Ok(found.into_iter().map(|item| item.name).collect())
    }

    pub fn children(&self, folder: &str) -> Result<Vec<Row>> {
        let mut on_error = |error| self.skip_or_fail(error, &mut Vec::new());
        let items = match self.descend(folder) {
            Ok(Some((folder, _))) if folder.is_dir && self.exists()? => {
                self.tree.children(&folder, &mut on_error)?
            }
            Ok(_) => Vec::new(),
            Err(error) => on_error(error).map(|()| Vec::new())?,
        };
        Ok(items.into_iter().map(|item| Row::new(item.name, item.is_dir)).collect())
    }

    pub fn problems(&self) -> Vec<Error> {
        let mut problems = Vec::new();
        let failure = self.rows(&mut problems).err();
        problems.extend(failure);
        problems
    }

    /// The only path at which the file `name` can be. There is none for a name beyond ASCII, which
    /// may be on disk in another Unicode form.
    pub fn only_path(&self, name: &str) -> Option<PathBuf> {
        name::to_path(self.root(), name).ok().filter(|_| name.is_ascii())
    }
}

/// Whether `error` is caused by one item on disk, rather than by a passing failure of the system.
pub(crate) fn is_about_one_item(error: &Error) -> bool {
    error.kind() != ErrorKind::Io
        || error.io_kind() == io::ErrorKind::PermissionDenied
        || error.path().is_some_and(|path| path.is_symlink() && !path.exists())
}
