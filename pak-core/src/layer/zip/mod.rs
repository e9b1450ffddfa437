//! Zip files as layers. `rawzip` parses the records; the names, the checks and the decoding are
//! ours, so that a file in a zip reads as one in a pack does.
//!
//! Left out on purpose: encryption, methods other than deflate, and archives split over several
//! files. Only the central directory is believed, and never a local header's copy of it.

mod directory;
mod names;

use std::sync::Arc;

use pak_base::error::{Error, ErrorKind, Result};
use pak_base::sys::Stat;
use rawzip::{ZipArchive, ZipArchiveEntryWayfinder};

use self::directory::{Directory, ZipFile};
use super::{FileRef, Nature, Node, TableLayer};
use crate::read::{Address, Contents, Decoded, Facts, Medium};

/// Lists and checks the entries of the zip file in `medium`, without reading any file's bytes.
pub(crate) fn open_zip(medium: Medium) -> Result<TableLayer> {
    let Directory { archive, rows, files, problems } = Directory::read(&medium)?;
    let archive = Arc::new(archive);
    let fetch = move |name: &str, position: usize| {
        let ZipFile { facts, codec, wayfinder, offset } = files[position];
        let stored_facts = match codec {
            Some(_) => Facts { size: wayfinder.compressed_size_hint(), crc32: None, ..facts },
            None => facts,
        };
        let stored = Zipped {
            name: name.to_owned(),
            archive: Arc::clone(&archive),
            facts: stored_facts,
            wayfinder,
            offset,
            start: None,
        };
        Ok(Some(Node::File(match codec {
            Some(codec) => FileRef::new(name, Decoded::new(stored, codec, facts)),
            None => FileRef::new(name, stored),
        })))
    };
    Ok(TableLayer::listed(medium.path(), &rows, Nature::Indexed, fetch)?.with_problems(problems))
}

/// A file's bytes as they lie in the zip.
#[derive(Clone)]
struct Zipped {
    name: String,
    archive: Arc<ZipArchive<Medium>>,
    facts: Facts,
    wayfinder: ZipArchiveEntryWayfinder,
    /// Where its local header is.
    offset: u64,
    /// Where its bytes are. Only that header tells, so a mere lookup does not find out.
    start: Option<u64>,
}

impl Zipped {
    fn medium(&self) -> &Medium {
        self.archive.get_ref()
    }

    fn locate(&self) -> Result<u64> {
        let entry = self.archive.get_entry(self.wayfinder);
        let entry =
            entry.map_err(|error| directory::failure(self.medium(), Some(&self.name), error))?;
        match entry.compressed_data_range() {
            (start, end) if end <= self.archive.directory_offset() => Ok(start),
            _ => Err(self.error(ErrorKind::Damaged, "is damaged: it overlaps the list of files")),
        }
    }
}

impl Contents for Zipped {
    fn facts(&self) -> Facts {
        self.facts
    }

    fn address(&self) -> Address {
        Address { holder: self.medium().holder(), offset: self.offset }
    }

    fn read_at(&mut self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        let start = self.start.map_or_else(|| self.locate(), Ok)?;
        self.start = Some(start);
        self.medium().read_exact_at(buffer, start + offset).map(|()| buffer.len())
    }

    fn error(&self, kind: ErrorKind, predicate: &str) -> Error {
        Error::inside(kind, self.medium().path(), &self.name, predicate)
    }

    fn restat(&mut self) -> Result<Option<Stat>> {
        self.medium().stat()
    }
}
