//! What a pack will hold, and the rules that keep its names a tree.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use crate::read::{self, PakFile};
use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::format::{Descriptor, Extent, Record};
use pak_base::name;
use pak_base::sys::{self, Stat};
use pak_base::write::{Compression, Input, Job, Plan};

/// A file or an empty folder.
pub(super) struct Member {
    pub provenance: Provenance,
    pub mtime: i64,
    pub is_executable: bool,
}

pub(super) enum Provenance {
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
}

impl Member {
    pub const EMPTY_FOLDER: Self =
        Self { provenance: Provenance::EmptyFolder, mtime: 0, is_executable: false };

    pub fn on_disk(path: &Path, stat: &Stat, plan: &Plan) -> Self {
        // Absolute, since the working directory may change before the commit.
        let provenance = Provenance::OnDisk { path: sys::absolute(path), size: stat.size };
        Self { provenance, mtime: plan.recorded_mtime(stat), is_executable: stat.is_executable }
    }

    fn stored(row: Descriptor<'_>) -> Self {
        let provenance =
            if row.is_dir() { Provenance::EmptyFolder } else { Provenance::Stored(row.extent()) };
        Self { provenance, mtime: row.mtime().unwrap_or(0), is_executable: row.is_executable() }
    }

    pub fn copied(pack: &PakFile, file: Descriptor<'_>) -> Self {
        Self { provenance: Provenance::Copied(pack.clone(), file.extent()), ..Self::stored(file) }
    }

    /// The pack to copy its bytes from, and where they lie in it. Those that are in the pack
    /// already are copied only if that is given as `rewritten`.
    pub fn copy_source<'a>(
        &'a self,
        rewritten: Option<&'a PakFile>,
    ) -> Option<(&'a PakFile, Extent)> {
        match &self.provenance {
            Provenance::Stored(extent) => Some((rewritten?, *extent)),
            Provenance::Copied(pack, extent) => Some((pack, *extent)),
            _ => None,
        }
    }

    /// What there is to compress, if this is a new file that is worth trying.
    pub fn job<'a>(&'a self, name: &'a str, compression: &Compression) -> Option<Job<'a>> {
        let (input, size) = match &self.provenance {
            Provenance::Bytes(bytes) => (Input::Bytes(bytes), bytes.len() as u64),
            Provenance::OnDisk { path, size } => (Input::Path(path), *size),
            _ => return None,
        };
        compression.tries(name, size).then_some(Job { name, input, size })
    }

    pub fn record<'a>(&self, name: &'a str, extent: Extent) -> Record<'a> {
        let Self { mtime, is_executable, .. } = *self;
        Record { name, extent, mtime, is_executable, is_dir: self.is_dir() }
    }

    fn is_dir(&self) -> bool {
        matches!(self.provenance, Provenance::EmptyFolder)
    }
}

/// Members by stored name, in table order. No name is a folder of another.
pub(super) struct Roster {
    /// What errors call the pack.
    path: PathBuf,
    members: BTreeMap<String, Member>,
}

impl Roster {
    pub fn new<'a>(path: &Path, rows: impl Iterator<Item = Descriptor<'a>>) -> Self {
        let members = rows.map(|row| (row.name().to_owned(), Member::stored(row))).collect();
        Self { path: path.to_owned(), members }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Member)> {
        self.members.iter().map(|(name, member)| (name.as_str(), member))
    }

    pub fn into_members(self) -> Vec<(String, Member)> {
        self.members.into_iter().collect()
    }

    /// Adds all of `members`, which do not clash with one another, or else none.
    pub fn add(&mut self, members: Vec<(String, Member)>) -> Result<()> {
        members.iter().try_for_each(|(name, member)| self.check_room(name, member.is_dir()))?;
        members.into_iter().for_each(|(name, member)| self.insert(name, member));
        Ok(())
    }

    /// Removes all of these files and folders, which may lie in one another, or else none.
    pub fn remove(&mut self, names: &[String]) -> Result<()> {
        let found = names.iter().map(|name| self.require(name)).collect::<Result<Vec<_>>>()?;
        self.take(&found.concat());
        Ok(())
    }

    fn take(&mut self, names: &[String]) -> Vec<(String, Member)> {
        names.iter().filter_map(|name| self.members.remove_entry(name)).collect()
    }

    pub fn rename(&mut self, from: &str, to: &str) -> Result<()> {
        let names = self.require(from)?;
        if from == to {
            return Ok(());
        }
        if self.members.contains_key(to) || self.has_inside(to) {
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
        self.take(&names)
            .into_iter()
            .for_each(|(name, member)| self.insert(renamed(&name), member));
        Ok(())
    }

    /// The names that make up the file or folder `name`.
    fn require(&self, name: &str) -> Result<Vec<String>> {
        check_name(name)?;
        let exact = self.members.get_key_value(name).map(|(name, _)| name);
        let names: Vec<_> = exact.into_iter().chain(self.inside(name)).cloned().collect();
        if names.is_empty() {
            let why = read::not_found(name, self.members.keys().map(String::as_str));
            return Err(self.error(ErrorKind::NotFound, name, &why));
        }
        Ok(names)
    }

    fn check_room(&self, name: &str, is_dir: bool) -> Result<()> {
        if name.is_empty() && is_dir {
            return Ok(());
        }
        check_name(name)?;
        let is_file = |name: &&str| self.members.get(*name).is_some_and(|member| !member.is_dir());
        if let Some(file) = name::folders_above(name).chain(is_dir.then_some(name)).find(is_file) {
            let why =
                format!("is a file, and {} needs a folder there; remove it first", quoted(name));
            return Err(self.error(ErrorKind::NotADirectory, file, &why));
        }
        if !is_dir && (self.members.get(name).is_some_and(Member::is_dir) || self.has_inside(name))
        {
            let why = "is a folder, and a file cannot replace it; remove it first";
            return Err(self.error(ErrorKind::IsADirectory, name, why));
        }
        Ok(())
    }

    fn insert(&mut self, name: String, member: Member) {
        if member.is_dir() && (name.is_empty() || self.has_inside(&name)) {
            return;
        }
        // A folder has a member of its own only while it is empty.
        for folder in name::folders_above(&name) {
            self.members.remove(folder);
        }
        self.members.insert(name, member);
    }

    fn inside(&self, folder: &str) -> impl Iterator<Item = &String> + use<'_> {
        // `0` is the character after `/`.
        self.members.range(format!("{folder}/")..format!("{folder}0")).map(|(name, _)| name)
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

impl fmt::Debug for Roster {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} descriptors", self.members.len())
    }
}
