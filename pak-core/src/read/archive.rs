//! One way to stream files out of either kind of archive.

use super::{Pak, PakFile};
use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::format::{Descriptor, Extent, Place, Table};
use pak_base::name;

/// How much is read at once: enough to hide the system call, little enough to stay in cache.
pub(super) const CHUNK: usize = 256 << 10;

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

    pub fn size(&self) -> u64 {
        match self {
            Self::Memory(pak) => pak.as_bytes().len() as u64,
            Self::File(file) => file.size(),
        }
    }

    /// The most bytes that it may unpack to, unless the user says otherwise.
    pub fn extraction_limit(&self) -> u64 {
        self.size().saturating_mul(32).max(64 << 20)
    }

    /// An error that reads "`name` in this archive `predicate`".
    pub fn error(&self, kind: ErrorKind, name: &str, predicate: &str) -> Error {
        match self {
            Self::Memory(_) => Error::new(kind, format!("{} {predicate}", quoted(name))),
            Self::File(file) => Error::inside(kind, file.path(), name, predicate),
        }
    }

    /// What the stored name `name` is, or an error that suggests a near name.
    pub fn require(&self, name: &str) -> Result<Place<'a>> {
        if name.is_empty() {
            return Ok(Place::Folder);
        }
        self.table().locate(name).ok_or_else(|| {
            let predicate = not_found(name, self.table().iter().map(|row| row.name()));
            self.error(ErrorKind::NotFound, name, &predicate)
        })
    }

    /// The file that `typed` names.
    pub fn require_file(&self, typed: &str) -> Result<Descriptor<'a>> {
        let name = name::normalize(typed)?;
        match self.require(&name)? {
            Place::File(file) => Ok(file),
            Place::Folder => Err(self.error(ErrorKind::IsADirectory, &name, "is a folder")),
        }
    }

    /// Hands a file to `sink` in chunks, at least one, and then checks its CRC.
    /// `scratch` is a buffer to reuse between calls.
    pub fn stream(
        &self,
        file: Descriptor<'_>,
        scratch: &mut Vec<u8>,
        sink: &mut dyn FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
        let extent = file.extent();
        let mut crc = crc32fast::Hasher::new();
        for done in (0..extent.size.max(1)).step_by(CHUNK) {
            let offset = extent.offset + done;
            let count = (extent.size - done).min(CHUNK as u64) as usize;
            let chunk = match self {
                Self::Memory(pak) => &pak.as_bytes()[offset as usize..][..count],
                Self::File(pack) => {
                    scratch.resize(scratch.len().max(count), 0);
                    pack.read_exact_at(&mut scratch[..count], offset)?;
                    &scratch[..count]
                }
            };
            crc.update(chunk);
            sink(chunk)?;
        }
        self.check_crc(file.name(), crc.finalize(), extent)
    }

    pub fn check_crc(&self, name: &str, found: u32, extent: Extent) -> Result<()> {
        if found == extent.crc { Ok(()) } else { Err(self.crc_mismatch(name)) }
    }

    pub fn crc_mismatch(&self, name: &str) -> Error {
        self.error(ErrorKind::Damaged, name, "is damaged: its bytes do not match their checksum")
    }
}

/// The predicate for a `name` that is none of `names`.
pub(crate) fn not_found<'a>(name: &str, names: impl Iterator<Item = &'a str>) -> String {
    format!("was not found{}", name::suggestion(name, &names.collect::<Vec<_>>()))
}
