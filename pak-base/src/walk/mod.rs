//! The one folder walk: for the macro, for pack files, and for loose folders at run time.

mod filter;
mod listing;
#[cfg(feature = "write")]
mod packing;
#[cfg(feature = "write")]
mod suspects;

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

pub use self::filter::{Filter, FilterState, is_cargo_target, is_clutter};
pub use self::listing::Listed;
#[cfg(feature = "write")]
pub use self::suspects::{SuspectFiles, refuse_text_link};
use crate::error::{Context, Error, ErrorKind, Result, quoted_path};
use crate::{name, sys};

/// A folder on disk, and the rules by which its contents become names.
#[derive(Clone, Debug)]
pub struct Tree {
    /// The folder.
    pub root: PathBuf,
    /// Which of its items are assets.
    pub filter: Filter,
    /// Whether a symbolic link that leads out of `root` is an error.
    pub confined: bool,
}

/// A file or folder of a [`Tree`] that the filter has let through.
#[derive(Clone, Debug)]
pub struct Item {
    /// In its stored form.
    pub name: String,
    /// Where it is.
    pub path: PathBuf,
    /// Whether it is a folder, or a link to one.
    pub is_dir: bool,
    /// What the filter made of it.
    pub state: FilterState,
}

/// What the walk found at a path, with links followed.
#[derive(Clone, Copy)]
pub struct ItemType {
    /// The type of what is there.
    pub file_type: fs::FileType,
    /// Whether the path itself is a symbolic link.
    pub is_link: bool,
}

impl Item {
    /// Whether it gets a descriptor: a file does, and so does a folder that is empty on disk.
    fn has_descriptor(&self) -> bool {
        // A folder that cannot be read is reported when the walk enters it.
        let is_empty = || fs::read_dir(&self.path).is_ok_and(|mut items| items.next().is_none());
        !self.is_dir || (self.state.is_asset() && is_empty())
    }
}

impl Tree {
    /// The root, as an item whose name is empty.
    pub fn top(&self) -> Item {
        let state = self.filter.root();
        Item { name: String::new(), path: self.root.clone(), is_dir: true, state }
    }

    /// The items inside `folder`, down to `depth`, each folder before its contents.
    pub fn walk(&self, folder: &Item, depth: usize) -> Walk<'_> {
        let entries = WalkDir::new(&folder.path).follow_links(true).min_depth(1).max_depth(depth);
        let folders = vec![folder.clone()];
        Walk { tree: self, entries: entries.into_iter(), folders, skipped: Vec::new() }
    }

    /// Whether an archive of this tree would have `item`. It would not have a folder whose files
    /// are all filtered out.
    pub fn would_pack(&self, item: &Item) -> bool {
        // An unreadable item counts as present, so that whoever asks for it gets the error.
        let counts =
            |found: Result<Item>| found.is_err() || found.is_ok_and(|f| f.has_descriptor());
        item.has_descriptor() || self.walk(item, usize::MAX).any(counts)
    }

    /// Applies every rule to the item at `path` inside `parent`. `None` if it is filtered out.
    pub fn admit(
        &self,
        parent: &Item,
        base: &std::ffi::OsStr,
        path: PathBuf,
        item_type: Result<ItemType>,
    ) -> Result<Option<Item>> {
        let is_dir = matches!(&item_type, Ok(item_type) if item_type.file_type.is_dir());
        let text = base.to_string_lossy();
        let segment = name::nfc(&text);
        let name = name::join(&parent.name, &segment);
        let folder = if is_dir { Some(path.as_path()) } else { None };
        let Some(state) = self.filter.apply(parent.state, &name, &segment, folder) else {
            return Ok(None);
        };

        let item_type = item_type?;
        if item_type.is_link && self.confined {
            self.check_link(&path)?;
        }
        if state.is_asset() {
            let refuse = |kind, why: &str| Err(self.refusal(kind, &path, why));
            let is_utf8 = path.to_str().is_some() || self.is_utf8_below_root(&path);
            let checked =
                if is_utf8 { name::check(name.as_bytes()) } else { Err(name::Fault::NotUtf8) };
            if let Err(fault) = checked {
                let why = format!("cannot be an asset: its name {fault}; rename");
                return refuse(ErrorKind::InvalidName, &why);
            }
            if !is_dir && !item_type.file_type.is_file() {
                let why = "is a pipe, a socket or a device, not a file; remove";
                return refuse(ErrorKind::InvalidInput, why);
            }
            if state.is_secret() && self.filter.refuses_secrets {
                let why = "usually holds secrets; name it under `exclude` to leave it out, or \
                           under `keep` to pack it";
                return Err(Error::about(ErrorKind::InvalidInput, &path, why));
            }
        }
        Ok(Some(Item { name, path, is_dir, state }))
    }

    fn is_utf8_below_root(&self, path: &Path) -> bool {
        path.strip_prefix(&self.root).is_ok_and(|below| below.to_str().is_some())
    }

    fn check_link(&self, link: &Path) -> Result<()> {
        let root = self.root.canonicalize().context("follow", &self.root)?;
        if link.canonicalize().context("follow", link)?.starts_with(root) {
            return Ok(());
        }
        let why = format!(
            "is a symbolic link that leads out of {}; put the file itself there, or build the \
             resolver with `allow_outside_links(true)`",
            quoted_path(&self.root)
        );
        Err(Error::about(ErrorKind::Escape, link, &why))
    }

    /// The error for an item that could not be looked at or into.
    pub fn read_error(&self, path: &Path, cause: &std::io::Error) -> Error {
        match fs::read_link(path) {
            Ok(target) if sys::is_absent(cause) => {
                let target = quoted_path(&target);
                let why = format!("is a symbolic link to {target}, which is missing; mend");
                self.refusal(ErrorKind::InvalidInput, path, &why)
            }
            _ => Error::io("read", path, cause),
        }
    }

    /// The error for an item that cannot be an asset. `why` ends in a verb, such as "rename", to
    /// which this adds "it" or "or exclude it".
    fn refusal(&self, kind: ErrorKind, path: &Path, why: &str) -> Error {
        Error::about(kind, path, &format!("{why}{}", self.filter.or_exclude_it()))
    }
}

/// The iterator behind [`Tree::walk`].
pub struct Walk<'a> {
    tree: &'a Tree,
    entries: walkdir::IntoIter,
    /// The folder that is open at each depth.
    folders: Vec<Item>,
    /// The folders that it has not entered.
    skipped: Vec<PathBuf>,
}

impl Iterator for Walk<'_> {
    type Item = Result<Item>;

    fn next(&mut self) -> Option<Result<Item>> {
        loop {
            let admitted = match self.entries.next()? {
                Ok(entry) => self.visit(entry),
                Err(error) => self.visit_error(&error),
            };
            match admitted {
                Ok(None) => {}
                Ok(Some(item)) => return Some(Ok(item)),
                Err(error) => return Some(Err(error)),
            }
        }
    }
}

impl Walk<'_> {
    fn visit(&mut self, entry: walkdir::DirEntry) -> Result<Option<Item>> {
        let depth = entry.depth();
        let item_type = ItemType { file_type: entry.file_type(), is_link: entry.path_is_symlink() };
        let base = entry.file_name().to_owned();
        let admitted =
            self.tree.admit(&self.folders[depth - 1], &base, entry.into_path(), Ok(item_type));
        match &admitted {
            Ok(Some(item)) if item.is_dir => {
                self.folders.truncate(depth);
                self.folders.push(item.clone());
            }
            _ if item_type.file_type.is_dir() => {
                self.entries.skip_current_dir();
                self.skipped.push(self.folders[depth - 1].path.join(base));
            }
            _ => {}
        }
        admitted
    }

    /// Reports what could not be read, unless the filter leaves it out anyway.
    fn visit_error(&mut self, error: &walkdir::Error) -> Result<Option<Item>> {
        let parent = &self.folders[error.depth().saturating_sub(1).min(self.folders.len() - 1)];
        match (error.path(), error.io_error()) {
            (Some(path), Some(cause)) => {
                self.fail_unless_filtered(parent, path, self.tree.read_error(path, cause))
            }
            (Some(path), None) => {
                let why = "is a symbolic link to a folder that holds it; remove";
                self.fail_unless_filtered(
                    parent,
                    path,
                    self.tree.refusal(ErrorKind::InvalidInput, path, why),
                )
            }
            (None, _) => self.find_unreadable_link(parent, error),
        }
    }

    /// walkdir does not say which link led to a folder that it could not open, so this looks for it.
    fn find_unreadable_link(&self, parent: &Item, error: &walkdir::Error) -> Result<Option<Item>> {
        let mut outcome =
            Err(Error::about(ErrorKind::Io, &parent.path, &format!("cannot be read: {error}")));
        for entry in fs::read_dir(&parent.path).context("read", &parent.path)? {
            let path = entry.context("read", &parent.path)?.path();
            if path.is_symlink()
                && path.is_dir()
                && let Err(cause) = fs::read_dir(&path)
            {
                outcome = Ok(self.fail_unless_filtered(
                    parent,
                    &path,
                    self.tree.read_error(&path, &cause),
                )?);
            }
        }
        outcome
    }

    /// Returns `failure`, unless the filter leaves out the item at `path`.
    fn fail_unless_filtered(
        &self,
        parent: &Item,
        path: &Path,
        failure: Error,
    ) -> Result<Option<Item>> {
        let Some(base) = path.file_name().filter(|_| path != parent.path) else {
            return Err(failure);
        };
        if !path.is_dir() {
            return self.tree.admit(parent, base, path.to_owned(), Err(failure));
        }
        let segment = base.to_string_lossy();
        let name = name::join(&parent.name, &name::nfc(&segment));
        match self.tree.filter.apply(parent.state, &name, &segment, Some(path)) {
            Some(_) => Err(failure),
            None => Ok(None),
        }
    }
}
