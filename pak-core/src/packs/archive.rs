//! One way to stream files out of any kind of archive.

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::format::{Descriptor, Extent, Place, Table};
use pak_base::name;

use super::PakFile;
use crate::read::{CRC_MISMATCH, MemoryFile, Pak};

/// A [`Pak`] or a [`PakFile`], for code that reads or verifies either.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Archive<'a> {
    Memory(Pak<'a>),
    File(&'a PakFile),
}

impl<'a> Archive<'a> {
    pub fn table(&self) -> Table<'a> {
        match self {
            Self::Memory(pak) => pak.table(),
            Self::File(file) => file.table(),
        }
    }

    /// An error that reads "`name` in this archive `predicate`".
    pub fn error(&self, kind: ErrorKind, name: &str, predicate: &str) -> Error {
        match self {
            Self::File(file) => Error::inside(kind, file.path(), name, predicate),
            Self::Memory(_) => Error::new(kind, format!("{} {predicate}", quoted(name))),
        }
    }

    /// Looks up a stored name. If there is no such file or folder, the error suggests a similar name.
    pub fn require(&self, name: &str) -> Result<Place<'a>> {
        if name.is_empty() {
            return Ok(Place::Folder);
        }
        self.table().locate(name).ok_or_else(|| {
            let predicate = not_found(name, self.table().iter().map(|row| row.name()));
            self.error(ErrorKind::NotFound, name, &predicate)
        })
    }

    /// Looks up a file by its name as a user typed it.
    pub fn require_file(&self, typed: &str) -> Result<Descriptor<'a>> {
        let name = name::normalize(typed)?;
        match self.require(&name)? {
            Place::File(file) => Ok(file),
            Place::Folder => Err(self.error(ErrorKind::IsADirectory, &name, "is a folder")),
        }
    }

    /// Hands a file to `sink` in chunks, and then checks its CRC. An empty file is one empty chunk.
    /// `scratch` is a buffer to reuse between calls.
    pub fn stream(
        &self,
        file: Descriptor<'_>,
        scratch: &mut Vec<u8>,
        sink: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let mut contents = match self {
            Self::Memory(pak) => MemoryFile::borrowed(pak.entry(file)).decoded(pak.entry(file)),
            Self::File(pack) => pack.contents(file)?,
        };
        contents.stream(scratch, sink)
    }

    pub fn check_crc(&self, name: &str, found: u32, extent: Extent) -> Result<()> {
        if found == extent.crc { Ok(()) } else { Err(self.crc_mismatch(name)) }
    }

    pub fn crc_mismatch(&self, name: &str) -> Error {
        self.error(ErrorKind::Damaged, name, CRC_MISMATCH)
    }
}

/// Says "was not found", and suggests whichever of `names` is most like `name`.
pub(crate) fn not_found<'a>(name: &str, names: impl Iterator<Item = &'a str>) -> String {
    format!("was not found{}", name::suggestion(name, &names.collect::<Vec<_>>()))
}
