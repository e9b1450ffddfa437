//! A loose folder, in which each call sees the disk.

use std::fs;
use std::path::Path;

use super::spelling::{self, DiskEntry};
use super::{Content, Layer, LooseFile, Node, Origin, OriginKind};
use pak_base::error::{Error, Result};
use pak_base::name;
use pak_base::sys::{self, Stat};
use pak_base::walk::{Item, Sighting, Source, Tree};

pub(crate) struct FolderLayer {
    origin: Origin,
    tree: Tree,
    is_dated: bool,
}

impl FolderLayer {
    pub fn new(kind: OriginKind, tree: Tree) -> Self {
        Self { origin: Origin::on_disk(kind, &tree.root), tree, is_dated: true }
    }

    /// A source folder shows times only if its archive does, so that debug and release agree.
    pub fn dated(self, is_dated: bool) -> Self {
        Self { is_dated, ..self }
    }

    pub fn root(&self) -> &Path {
        &self.tree.root
    }

    /// Everything in the folder, which may be missing.
    pub fn list(&self) -> Result<Vec<Source>> {
        if self.exists()? { self.tree.list() } else { Ok(Vec::new()) }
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
            let Some(entry) = spelling::exactly(&found.0.path, segment)? else { return Ok(None) };
            let Some(next) = self.admit(&found.0, entry)? else { return Ok(None) };
            found = next;
        }
        Ok(Some(found))
    }

    fn admit(&self, parent: &Item, entry: DiskEntry) -> Result<Option<(Item, Stat)>> {
        let DiskEntry { base, path, metadata } = entry;
        let through_link = metadata.is_symlink();
        let metadata = if through_link { fs::metadata(&path) } else { Ok(metadata) };
        let stat = metadata.as_ref().map(Stat::new).unwrap_or_default();
        let sighting = match metadata {
            Ok(metadata) => Ok(Sighting { kind: metadata.file_type(), through_link }),
            Err(cause) => Err(self.tree.unreadable(&path, &cause)),
        };
        Ok(self.tree.admit(parent, &base, path, sighting)?.map(|item| (item, stat)))
    }

    /// Whether one system call shows that `name` is not here, as most names are not.
    fn surely_lacks(&self, name: &str) -> bool {
        // An ASCII name has no other Unicode form to look for.
        name.is_ascii()
            && name::to_path(self.root(), name)
                .is_ok_and(|path| fs::symlink_metadata(path).is_err_and(|e| sys::is_absent(&e)))
    }
}

impl Layer for FolderLayer {
    fn origin(&self) -> &Origin {
        &self.origin
    }

    fn find(&self, name: &str) -> Result<Option<Node>> {
        if self.surely_lacks(name) {
            return Ok(None);
        }
        Ok(match self.descend(name)? {
            Some((Item { is_dir: false, name, path, .. }, stat)) => {
                let file = LooseFile { name, path, stat, is_dated: self.is_dated };
                Some(Node::File(Content::Loose(Box::new(file))))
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
                for entry in spelling::in_any_case(&folder.path, segment)? {
                    inside.extend(self.admit(folder, entry)?.map(|(item, _)| item));
                }
            }
            found = inside;
        }
        found.retain(|item| self.tree.would_pack(item));
        Ok(found.into_iter().map(|item| item.name).collect())
    }

    fn children(&self, folder: &str) -> Result<Vec<(String, bool)>> {
        let items = match self.descend(folder)? {
            Some((folder, _)) if folder.is_dir && self.exists()? => self.tree.children(&folder)?,
            _ => Vec::new(),
        };
        Ok(items.iter().map(|item| (name::base(&item.name).to_owned(), item.is_dir)).collect())
    }

    fn files(&self) -> Result<Vec<String>> {
        let files = self.list()?.into_iter().filter(|source| !source.is_dir);
        Ok(files.map(|file| file.name).collect())
    }

    fn files_called(&self, bases: &[String]) -> Result<Vec<String>> {
        let is_wanted = |base: &str| bases.contains(&name::fold_case(base));
        // One bad file, such as a dangling link, must not spoil the search for every other name.
        let is_beside_the_point = |path: &Path| {
            !path.is_dir()
                && !path.file_name().is_some_and(|base| is_wanted(&base.to_string_lossy()))
        };
        let mut files = Vec::new();
        if self.exists()? {
            for item in self.tree.walk(&self.tree.top(), usize::MAX) {
                match item {
                    Ok(item) if !item.is_dir && is_wanted(name::base(&item.name)) => {
                        files.push(item.name)
                    }
                    Err(error) if !error.path().is_some_and(is_beside_the_point) => {
                        return Err(error);
                    }
                    _ => {}
                }
            }
        }
        Ok(files)
    }
}
