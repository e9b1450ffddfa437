//! What a pack will hold, and the rules that keep its names a tree.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use crate::read;
use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::format::{Descriptor, Extent, Record};
use pak_base::name;
use pak_base::sys::{self, Stat};
use pak_base::write::Plan;

/// A file or an empty folder.
pub(super) struct Item {
    pub body: Body,
    pub mtime: i64,
    pub is_executable: bool,
}

pub(super) enum Body {
    EmptyFolder,
    /// In the pack already.
    Stored(Extent),
    Bytes(Vec<u8>),
    OnDisk {
        path: PathBuf,
        size: u64,
    },
}

impl Item {
    pub const EMPTY_FOLDER: Self = Self { body: Body::EmptyFolder, mtime: 0, is_executable: false };

    pub fn on_disk(path: &Path, stat: &Stat, plan: &Plan) -> Self {
        // Absolute, since the working directory may change before the commit.
        let body = Body::OnDisk { path: sys::absolute(path), size: stat.size };
        Self { body, mtime: plan.recorded_mtime(stat), is_executable: stat.is_executable }
    }

    fn stored(row: Descriptor<'_>) -> Self {
        let body = if row.is_dir() { Body::EmptyFolder } else { Body::Stored(row.extent()) };
        Self { body, mtime: row.mtime().unwrap_or(0), is_executable: row.is_executable() }
    }

    pub fn record<'a>(&self, name: &'a str, extent: Extent) -> Record<'a> {
        let Self { mtime, is_executable, .. } = *self;
        Record { name, extent, mtime, is_executable, is_dir: self.is_dir() }
    }

    fn is_dir(&self) -> bool {
        matches!(self.body, Body::EmptyFolder)
    }
}

/// Items by stored name, in table order. No name is a folder of another.
pub(super) struct Contents {
    /// What errors call the pack.
    path: PathBuf,
    items: BTreeMap<String, Item>,
}

impl Contents {
    pub fn new<'a>(path: &Path, rows: impl Iterator<Item = Descriptor<'a>>) -> Self {
        let items = rows.map(|row| (row.name().to_owned(), Item::stored(row))).collect();
        Self { path: path.to_owned(), items }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Item)> {
        self.items.iter().map(|(name, item)| (name.as_str(), item))
    }

    pub fn into_items(self) -> Vec<(String, Item)> {
        self.items.into_iter().collect()
    }

    /// Adds all of `items`, which do not clash with one another, or else none.
    pub fn add(&mut self, items: Vec<(String, Item)>) -> Result<()> {
        items.iter().try_for_each(|(name, item)| self.check_room(name, item.is_dir()))?;
        items.into_iter().for_each(|(name, item)| self.insert(name, item));
        Ok(())
    }

    /// Removes the file or folder `name`, and returns what it was made of.
    pub fn take(&mut self, name: &str) -> Result<Vec<(String, Item)>> {
        let names = self.require(name)?;
        Ok(names.iter().filter_map(|name| self.items.remove_entry(name)).collect())
    }

    pub fn rename(&mut self, from: &str, to: &str) -> Result<()> {
        let names = self.require(from)?;
        if from == to {
            return Ok(());
        }
        if self.items.contains_key(to) || self.has_inside(to) {
            return Err(self.error(
                ErrorKind::AlreadyExists,
                to,
                "already exists; remove it first",
            ));
        }
        if name::folders_above(to).any(|folder| folder == from) {
            return Err(self.error(ErrorKind::InvalidInput, from, "cannot be moved into itself"));
        }
        check_name(to)?;
        let renamed = |name: &str| format!("{to}{}", &name[from.len()..]);
        names.iter().try_for_each(|name| self.check_room(&renamed(name), false))?;
        self.take(from)?.into_iter().for_each(|(name, item)| self.insert(renamed(&name), item));
        Ok(())
    }

    /// The names that make up the file or folder `name`.
    fn require(&self, name: &str) -> Result<Vec<String>> {
        check_name(name)?;
        let exact = self.items.get_key_value(name).map(|(name, _)| name);
        let names: Vec<_> = exact.into_iter().chain(self.inside(name)).cloned().collect();
        if names.is_empty() {
            let why = read::not_found(name, self.items.keys().map(String::as_str));
            return Err(self.error(ErrorKind::NotFound, name, &why));
        }
        Ok(names)
    }

    fn check_room(&self, name: &str, is_dir: bool) -> Result<()> {
        if name.is_empty() && is_dir {
            return Ok(());
        }
        check_name(name)?;
        let is_file = |name: &&str| self.items.get(*name).is_some_and(|item| !item.is_dir());
        if let Some(file) = name::folders_above(name).chain(is_dir.then_some(name)).find(is_file) {
            let why =
                format!("is a file, and {} needs a folder there; remove it first", quoted(name));
            return Err(self.error(ErrorKind::NotADirectory, file, &why));
        }
        if !is_dir && (self.items.get(name).is_some_and(Item::is_dir) || self.has_inside(name)) {
            let why = "is a folder, and a file cannot replace it; remove it first";
            return Err(self.error(ErrorKind::IsADirectory, name, why));
        }
        Ok(())
    }

    fn insert(&mut self, name: String, item: Item) {
        if item.is_dir() && (name.is_empty() || self.has_inside(&name)) {
            return;
        }
        // A folder has an item of its own only while it is empty.
        for folder in name::folders_above(&name) {
            self.items.remove(folder);
        }
        self.items.insert(name, item);
    }

    fn inside(&self, folder: &str) -> impl Iterator<Item = &String> + use<'_> {
        // `0` is the character after `/`.
        self.items.range(format!("{folder}/")..format!("{folder}0")).map(|(name, _)| name)
    }

    fn has_inside(&self, folder: &str) -> bool {
        self.inside(folder).next().is_some()
    }

    fn error(&self, kind: ErrorKind, name: &str, predicate: &str) -> Error {
        Error::inside(kind, &self.path, name, predicate)
    }
}

/// A name that was valid when typed may be empty, or have grown too long inside a folder.
fn check_name(name: &str) -> Result<()> {
    if name.is_empty() {
        let message = "the name is empty, or is the top folder; name a file or folder in the pack";
        return Err(Error::new(ErrorKind::InvalidName, message.to_owned()));
    }
    name::normalize(name).map(drop)
}

impl fmt::Debug for Contents {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} descriptors", self.items.len())
    }
}
