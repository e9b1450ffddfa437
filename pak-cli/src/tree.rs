//! The archives of one file, read as one tree of files.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use pak_core::name::folders_above;
use pak_core::{DifferenceKind, Listing, Mount, Resolver};

use crate::archive::{Archive, Entry};
use crate::failure::{Failure, Result};
use crate::output::quoted;

/// What a pack, a zip file or an executable holds.
pub struct Tree {
    pub path: PathBuf,
    /// There is at least one, and only an executable has more.
    pub archives: Vec<Archive>,
}

impl Tree {
    /// The files and empty folders of each archive in turn.
    pub fn entries(&self) -> impl Iterator<Item = Entry<'_>> {
        self.archives.iter().flat_map(Archive::entries)
    }

    /// The failure for a name or pattern that matches nothing.
    pub fn no_match(&self, typed: &str) -> Failure {
        let files = self.archives.iter().flat_map(Archive::files);
        Failure::no_match(typed, &self.path, files.map(|file| file.name))
    }

    /// A resolver of the whole tree. It is an error if two archives disagree about a stored name
    /// that `is_wanted`.
    pub fn resolver(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Resolver> {
        if let [only] = &self.archives[..] {
            return Ok(only.resolver.clone());
        }
        let mounts = self.mounts(is_wanted)?.into_iter();
        Ok(mounts.fold(Resolver::builder(), |all, one| all.mount(one)).build()?)
    }

    /// The mounts of that resolver, the lowest first.
    pub fn mounts(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<Mount>> {
        if self.archives.len() > 1 {
            self.check_agreement(&is_wanted)?;
        }
        Ok(self.archives.iter().rev().map(|archive| archive.mount.clone()).collect())
    }

    fn check_agreement(&self, is_wanted: &dyn Fn(&str) -> bool) -> Result {
        // For each name, the first archive that has it, and whether it is a folder there.
        let mut holders = HashMap::new();
        for archive in &self.archives {
            let mut sharing_files = BTreeMap::new();
            for entry in archive.entries().filter(|entry| is_wanted(entry.name)) {
                let folders = folders_above(entry.name).map(|folder| (folder, true));
                for (name, is_dir) in folders.chain([(entry.name, entry.is_dir)]) {
                    let (first, was_dir) = *holders.entry(name).or_insert((archive, is_dir));
                    if is_dir != was_dir {
                        return Err(self.disagreement(name, [first, archive]));
                    }
                    if !is_dir && first.number != archive.number {
                        sharing_files.insert(first.number, first);
                    }
                }
            }
            for first in sharing_files.into_values() {
                self.compare_files([first, archive], is_wanted)?;
            }
        }
        Ok(())
    }

    fn compare_files(&self, pair: [&Archive; 2], is_wanted: &dyn Fn(&str) -> bool) -> Result {
        let (mut first, second) =
            (Listing::new(&pair[0].resolver)?, Listing::new(&pair[1].resolver)?);
        first.retain(|name, _| is_wanted(name));
        match first.diff(&second)?.iter().find(|it| it.kind() == DifferenceKind::Modified) {
            Some(modified) => Err(self.disagreement(modified.name(), pair)),
            None => Ok(()),
        }
    }

    fn disagreement(&self, name: &str, pair: [&Archive; 2]) -> Failure {
        let ([first, second], name, path) =
            (pair.map(|archive| archive.number), quoted(name), quoted(&self.path));
        Failure::Error(format!(
            "{name} differs between archives {first} and {second} of {path}; choose one with --archive"
        ))
    }
}
