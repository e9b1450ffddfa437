//! What differs between two trees. Equal CRCs do not prove equal bytes, so such files are read.

use std::collections::HashMap;

use pak_base::error::Result;

use super::listing::{Entry, Listing};
use crate::read::{CHUNK, Contents, Version};

/// A file or an empty folder that differs between two [`Listing`]s.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    name: String,
    kind: DifferenceKind,
    is_dir: bool,
}

/// The ways in which a name can differ between an old tree and a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DifferenceKind {
    /// Only the new tree has it.
    Added,
    /// Only the old tree has it.
    Removed,
    /// The file has other bytes.
    Modified,
    /// The file has the same bytes, and has gained or lost its executable bit.
    ModeChanged,
}

impl Difference {
    /// The full name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How it differs.
    pub fn kind(&self) -> DifferenceKind {
        self.kind
    }

    /// Whether it is an empty folder.
    pub fn is_dir(&self) -> bool {
        self.is_dir
    }
}

impl Listing {
    /// What differs between this tree and `new`, in bytewise order of name.
    ///
    /// Times are not compared. A name that is a file on one side and an empty folder on the other
    /// comes twice: first as removed, and then as added.
    pub fn diff(&self, new: &Self) -> Result<Vec<Difference>> {
        let (mut differences, mut comparer) = (Vec::new(), Comparer::default());
        let mut note = |name: &String, entry: &Entry, kind| {
            let is_dir = entry.metadata.is_dir();
            differences.push(Difference { name: name.clone(), kind, is_dir });
        };
        for (name, before) in &self.entries {
            match new.counterpart(name, before) {
                None => note(name, before, DifferenceKind::Removed),
                Some(after) if after.metadata.is_dir() => {}
                Some(after) => {
                    let files = [before.contents(name)?, after.contents(name)?];
                    if let Some(kind) = comparer.compare(files)? {
                        note(name, after, kind);
                    }
                }
            }
        }
        for (name, after) in &new.entries {
            if self.counterpart(name, after).is_none() {
                note(name, after, DifferenceKind::Added);
            }
        }
        differences.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(differences)
    }

    /// The entry called `name`, if it is of the same kind as `other`.
    fn counterpart(&self, name: &str, other: &Entry) -> Option<&Entry> {
        self.entries.get(name).filter(|own| own.metadata.is_dir() == other.metadata.is_dir())
    }
}

/// A file of the old tree, and the file of the same name in the new one.
type Pair = [Box<dyn Contents>; 2];

#[derive(Default)]
struct Comparer {
    scratch: Vec<u8>,
    buffer: Vec<u8>,
    /// Any number of names in a pack can share the same bytes, which are then compared only once.
    are_equal: HashMap<[Version; 2], bool>,
}

impl Comparer {
    fn compare(&mut self, mut files: Pair) -> Result<Option<DifferenceKind>> {
        if !self.have_equal_bytes(&mut files)? {
            return Ok(Some(DifferenceKind::Modified));
        }
        // Only Unix gives a loose file an executable bit.
        let have_modes = cfg!(unix) || files.iter().all(|file| file.path().is_none());
        let [old, new] = files.map(|file| file.info().is_executable);
        Ok((have_modes && old != new).then_some(DifferenceKind::ModeChanged))
    }

    fn have_equal_bytes(&mut self, files: &mut Pair) -> Result<bool> {
        let [old, new] = files.each_ref().map(|file| file.info());
        if old.size != new.size || old.crc32.zip(new.crc32).is_some_and(|(old, new)| old != new) {
            return Ok(false);
        }
        let versions = files.each_ref().map(|file| Version::of(&**file));
        if old.size == 0 || versions[0] == versions[1] {
            return Ok(true);
        }
        if let Some(&known) = self.are_equal.get(&versions) {
            return Ok(known);
        }
        let are_equal = self.read_and_compare(files)?;
        self.are_equal.insert(versions, are_equal);
        Ok(are_equal)
    }

    /// Both CRCs are checked, so that damage is an error and not a difference.
    fn read_and_compare(&mut self, [old, new]: &mut Pair) -> Result<bool> {
        self.buffer.resize(CHUNK, 0);
        let (mut offset, mut are_equal, mut crc) = (0, true, crc32fast::Hasher::new());
        old.stream(&mut self.scratch, &mut |chunk| {
            let count = new.read_at(&mut self.buffer[..chunk.len()], offset)?;
            crc.update(&self.buffer[..count]);
            are_equal &= *chunk == self.buffer[..count];
            offset += chunk.len() as u64;
            Ok(())
        })?;
        new.check_crc(crc.finalize()).map(|()| are_equal)
    }
}
