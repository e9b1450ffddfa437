//! A loose folder, in which each call sees the disk.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use pak_base::error::{Error, ErrorKind, Result};
use pak_base::name;
use pak_base::sys::{self, Stat};
use pak_base::walk::{Item, ItemType, Tree};

use super::loose::LooseFile;
use super::spelling::{DiskEntry, Speller};
use super::{FileRef, Key, Layer, Nature, Node, Row, TableLayer};

pub(crate) struct FolderLayer {
    tree: Tree,
    /// Whether what could not be packed fails a listing, as it would fail a release build.
    is_strict: bool,
    is_dated: bool,
    speller: Speller,
}

impl FolderLayer {
    pub fn overrides(tree: Tree) -> Self {
        Self { tree, is_strict: false, is_dated: true, speller: Speller::default() }
    }

    /// A source folder shows times only if its archive does, so that debug and release agree.
    pub fn source(tree: Tree, is_dated: bool) -> Self {
        Self { is_strict: true, is_dated, ..Self::overrides(tree) }
    }

    /// Lists the folder now. Later, only the names on that list are looked for on disk.
    pub fn snapshot(self) -> Result<Arc<dyn Layer>> {
        let mut strays = Vec::new();
        let (rows, root) = (self.list(&mut strays)?, self.root().to_owned());
        let fetch = move |name: &str, _| self.find(Key::new(name));
        let listed = TableLayer::listed(&root, &rows, Nature::Listed, fetch)?;
        Ok(Arc::new(listed.with_problems(strays)))
    }

    fn root(&self) -> &Path {
        &self.tree.root
    }

    /// Everything in the folder, which may be missing.
    fn list(&self, strays: &mut Vec<Error>) -> Result<Vec<Row>> {
        if !self.exists()? {
            return Ok(Vec::new());
        }
        let (sources, _) = self.tree.list_with_skipped(&mut |error| self.excuse(error, strays))?;
        Ok(sources.into_iter().map(|source| Row::new(source.name, source.is_dir)).collect())
    }

    /// Lets a listing go on past an item that has just been deleted, or that can be no asset. A
    /// fault of the whole folder or of the system, such as a lack of handles, is never absence.
    fn excuse(&self, error: Error, strays: &mut Vec<Error>) -> Result<()> {
        if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) {
            return Ok(());
        }
        if self.is_strict || !is_about_a_stray(&error) || error.path() == Some(self.root()) {
            return Err(error);
        }
        strays.push(error);
        Ok(())
    }

    fn exists(&self) -> Result<bool> {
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
            let Some(entry) = self.speller.exactly(&found.0.path, segment)? else {
                return Ok(None);
            };
            let Some(next) = self.admit(&found.0, entry)? else { return Ok(None) };
            found = next;
        }
        Ok(Some(found))
    }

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

    /// Whether one system call shows that `name` is not here, as most names are not.
    fn surely_lacks(&self, name: &str) -> bool {
        let path = self.sole_path(name);
        path.is_some_and(|path| fs::symlink_metadata(path).is_err_and(|e| sys::is_absent(&e)))
    }
}

impl Layer for FolderLayer {
    fn find(&self, key: Key<'_>) -> Result<Option<Node>> {
        if self.surely_lacks(key.name) {
            return Ok(None);
        }
        Ok(match self.descend(key.name)? {
            Some((Item { is_dir: false, name, path, .. }, stat)) => {
                let contents = Box::new(LooseFile::new(path, stat, self.is_dated));
                Some(Node::File(FileRef::Boxed(name, contents)))
            }
            Some((folder, _)) if self.tree.would_pack(&folder) => Some(Node::Folder),
            _ => None,
        })
    }

    fn spellings(&self, name: &str) -> Result<Vec<String>> {
        let mut found = vec![self.tree.top()];
        for segment in name::segments(name) {
            let mut inside = Vec::new();
            for folder in found.iter().filter(|item| item.is_dir) {
                for entry in self.speller.in_any_case(&folder.path, segment)? {
                    inside.extend(self.admit(folder, entry)?.map(|(item, _)| item));
                }
            }
            found = inside;
        }
        found.retain(|item| self.tree.would_pack(item));
        Ok(found.into_iter().map(|item| item.name).collect())
    }

    fn children(&self, folder: &str) -> Result<Vec<Row>> {
        let mut excuse = |error| self.excuse(error, &mut Vec::new());
        let items = match self.descend(folder) {
            Ok(Some((folder, _))) if folder.is_dir && self.exists()? => {
                self.tree.children(&folder, &mut excuse)?
            }
            Ok(_) => Vec::new(),
            Err(error) => excuse(error).map(|()| Vec::new())?,
        };
        Ok(items.into_iter().map(|item| Row::new(item.name, item.is_dir)).collect())
    }

    fn rows(&self) -> Result<Vec<Row>> {
        self.list(&mut Vec::new())
    }

    fn files_ending(&self, tails: &[String]) -> Result<Vec<String>> {
        let bases: Vec<_> = tails.iter().map(|tail| name::base(tail)).collect();
        let is_wanted = |base: &str| bases.contains(&name::fold_case(base).as_str());
        let mut files = Vec::new();
        if !self.exists()? {
            return Ok(files);
        }
        for item in self.tree.walk(&self.tree.top(), usize::MAX) {
            match item {
                Ok(item) if !item.is_dir && is_wanted(name::base(&item.name)) => {
                    files.push(item.name);
                }
                Ok(_) => {}
                // A bad file, such as a dangling link, is an error only for those who ask for it.
                Err(error) => match error.path().filter(|path| !path.is_dir()) {
                    Some(path) if error.kind() != ErrorKind::NotFound => {
                        if is_wanted(&path.file_name().unwrap_or_default().to_string_lossy()) {
                            return Err(error);
                        }
                    }
                    _ => self.excuse(error, &mut Vec::new())?,
                },
            }
        }
        Ok(files)
    }

    fn problems(&self) -> Vec<Error> {
        let mut problems = Vec::new();
        let failure = self.list(&mut problems).err();
        problems.extend(failure);
        problems
    }

    fn sole_path(&self, name: &str) -> Option<PathBuf> {
        // An ASCII name has no other Unicode form to look for.
        name::to_path(self.root(), name).ok().filter(|_| name.is_ascii())
    }

    fn nature(&self) -> Nature {
        Nature::Live
    }

    fn names_only(self: Arc<Self>) -> Arc<dyn Layer> {
        self
    }
}

/// Whether `error` is the fault of one item on disk, and will last as long as that does.
pub(crate) fn is_about_a_stray(error: &Error) -> bool {
    error.kind() != ErrorKind::Io
        || error.io_kind() == io::ErrorKind::PermissionDenied
        || error.path().is_some_and(|path| path.is_symlink() && !path.exists())
}
