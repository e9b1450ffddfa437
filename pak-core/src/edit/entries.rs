//! The entries that a pack will have after the commit, and the rules that keep their names a tree.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use crate::packs::{self, PakFile};
use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::format::{Descriptor, Extent};
use pak_base::name;
use pak_base::sys::{self, Stat};
use pak_base::write::{OpenStream, Plan};

/// A file or an empty folder.
pub(super) struct PendingEntry {
    pub data: EntryData,
    /// Unix seconds, or 0 for none.
    pub mtime: i64,
    pub is_executable: bool,
}

/// Where the bytes of an entry are until the commit.
pub(super) enum EntryData {
    EmptyFolder,
    /// In the pack already.
    Stored(Extent),
    /// In another pack.
    Copied(PakFile, Extent),
    Bytes(Vec<u8>),
    OnDisk {
        path: PathBuf,
        size: u64,
    },
    Stream {
        open: Box<OpenStream>,
        size: u64,
    },
}

impl PendingEntry {
    pub const EMPTY_FOLDER: Self =
        Self { data: EntryData::EmptyFolder, mtime: 0, is_executable: false };

    pub fn on_disk(path: &Path, stat: &Stat, plan: &Plan) -> Self {
        // The path is made absolute because the working directory may change before the commit.
        let data = EntryData::OnDisk { path: sys::absolute(path), size: stat.size };
        Self { data, mtime: plan.recorded_mtime(stat), is_executable: stat.is_executable }
    }

    fn stored(row: Descriptor<'_>) -> Self {
        let data =
            if row.is_dir() { EntryData::EmptyFolder } else { EntryData::Stored(row.extent()) };
        Self { data, mtime: row.mtime().unwrap_or(0), is_executable: row.is_executable() }
    }

    pub fn copied(pack: &PakFile, file: Descriptor<'_>) -> Self {
        Self { data: EntryData::Copied(pack.clone(), file.extent()), ..Self::stored(file) }
    }

    pub fn is_dir(&self) -> bool {
        matches!(self.data, EntryData::EmptyFolder)
    }
}

/// Entries by name, in the order of the table. No entry lies inside another.
pub(super) struct PendingEntries {
    /// What errors call the pack.
    path: PathBuf,
    entries: BTreeMap<String, PendingEntry>,
}

impl PendingEntries {
    pub fn new<'a>(path: &Path, rows: impl Iterator<Item = Descriptor<'a>>) -> Self {
        let entries = rows.map(|row| (row.name().to_owned(), PendingEntry::stored(row))).collect();
        Self { path: path.to_owned(), entries }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &PendingEntry)> {
        self.entries.iter().map(|(name, entry)| (name.as_str(), entry))
    }

    /// Whether this row of the pack is still there, under its name and with its bytes.
    pub fn keeps(&self, row: Descriptor<'_>) -> bool {
        match self.entries.get(row.name()).map(|entry| &entry.data) {
            Some(EntryData::EmptyFolder) => row.is_dir(),
            Some(EntryData::Stored(extent)) => !row.is_dir() && *extent == row.extent(),
            Some(_) => false,
            // An empty folder loses its row when it gets a file.
            None => row.is_dir() && self.has_entries_in(row.name()),
        }
    }

    pub fn into_vec(self) -> Vec<(String, PendingEntry)> {
        self.entries.into_iter().collect()
    }

    /// Adds all of `entries`, or none if one is refused. They must not clash with one another.
    pub fn add(&mut self, entries: Vec<(String, PendingEntry)>) -> Result<()> {
        entries.iter().try_for_each(|(name, entry)| self.check_can_add(name, entry.is_dir()))?;
        entries.into_iter().for_each(|(name, entry)| self.insert(name, entry));
        Ok(())
    }

    /// Removes all of these files and folders, or none if one is missing. They may lie in one another.
    pub fn remove(&mut self, names: &[String]) -> Result<()> {
        let found =
            names.iter().map(|name| self.require_names(name)).collect::<Result<Vec<_>>>()?;
        self.take(&found.concat());
        Ok(())
    }

    fn take(&mut self, names: &[String]) -> Vec<(String, PendingEntry)> {
        names.iter().filter_map(|name| self.entries.remove_entry(name)).collect()
    }

    pub fn rename(&mut self, from: &str, to: &str) -> Result<()> {
        let names = self.require_names(from)?;
        if from == to {
            return Ok(());
        }
        if self.entries.contains_key(to) || self.has_entries_in(to) {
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
        names.iter().try_for_each(|name| self.check_can_add(&renamed(name), false))?;
        self.take(&names).into_iter().for_each(|(name, entry)| self.insert(renamed(&name), entry));
        Ok(())
    }

    /// The name of the file `name`, or those of all entries in the folder `name`. There must be one.
    fn require_names(&self, name: &str) -> Result<Vec<String>> {
        check_name(name)?;
        let exact = self.entries.get_key_value(name).map(|(name, _)| name);
        let names: Vec<_> = exact.into_iter().chain(self.names_in(name)).cloned().collect();
        if names.is_empty() {
            let why = packs::not_found(name, self.entries.keys().map(String::as_str));
            return Err(self.error(ErrorKind::NotFound, name, &why));
        }
        Ok(names)
    }

    /// Fails if adding `name` would put a file in the place of a folder, or the other way round.
    fn check_can_add(&self, name: &str, is_dir: bool) -> Result<()> {
        if name.is_empty() && is_dir {
            return Ok(());
        }
        check_name(name)?;
        let is_file = |name: &&str| self.entries.get(*name).is_some_and(|entry| !entry.is_dir());
        if let Some(file) = name::folders_above(name).chain(is_dir.then_some(name)).find(is_file) {
            let why =
                format!("is a file, and {} needs a folder there; remove it first", quoted(name));
            return Err(self.error(ErrorKind::NotADirectory, file, &why));
        }
        if !is_dir
            && (self.entries.get(name).is_some_and(PendingEntry::is_dir)
                || self.has_entries_in(name))
        {
            let why = "is a folder, and a file cannot replace it; remove it first";
            return Err(self.error(ErrorKind::IsADirectory, name, why));
        }
        Ok(())
    }

    fn insert(&mut self, name: String, entry: PendingEntry) {
        if entry.is_dir() && (name.is_empty() || self.has_entries_in(&name)) {
            return;
        }
        // A folder has an entry of its own only while it is empty.
        for folder in name::folders_above(&name) {
            self.entries.remove(folder);
        }
        self.entries.insert(name, entry);
    }

    fn names_in(&self, folder: &str) -> impl Iterator<Item = &String> + use<'_> {
        // `0` is the character after `/`, so this range is every name that starts with `folder/`.
        self.entries.range(format!("{folder}/")..format!("{folder}0")).map(|(name, _)| name)
    }

    fn has_entries_in(&self, folder: &str) -> bool {
        self.names_in(folder).next().is_some()
    }

    fn error(&self, kind: ErrorKind, name: &str, why: &str) -> Error {
        Error::inside(kind, &self.path, name, why)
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

impl fmt::Debug for PendingEntries {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} descriptors", self.entries.len())
    }
}
