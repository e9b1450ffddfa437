//! Zip files as layers. `rawzip` parses the records; the names, the checks and the decoding are
//! ours, so that a file in a zip reads as one in a pack does.
//!
//! Left out on purpose: encryption, methods other than deflate, and archives split over several
//! files. Only the central directory is believed, and never a local header's copy of it.

mod directory;
mod names;

use std::sync::Arc;

use pak_base::error::{Error, ErrorKind, Result};
use rawzip::ZipArchive;

use self::directory::{Directory, ZipFile};
use super::{FileRef, Node, TableLayer};
use crate::read::{Decoded, FileRange, Storage};

/// Lists and checks the entries of the zip file in `storage`, without reading any file's bytes.
pub(crate) fn open_zip(storage: Storage) -> Result<TableLayer> {
    let Directory { archive, rows, files, problems } = Directory::read(&storage)?;
    let archive = Arc::new(archive);
    let fetch = move |name: &str, at: usize| Ok(Some(Node::File(file(&archive, name, files[at]))));
    Ok(TableLayer::listed(storage.path(), &rows, fetch)?.with_problems(problems))
}

fn file(archive: &Arc<ZipArchive<Storage>>, name: &str, file: ZipFile) -> FileRef {
    let range = |info| {
        let (storage, archive, own_name) =
            (archive.get_ref().clone(), Arc::clone(archive), name.to_owned());
        let header_size = move || local_header_size(&archive, &own_name, &file);
        FileRange::after_header(name, storage, file.offset, info, header_size)
    };
    match file.codec {
        None => FileRef::new(name, range(file.info)),
        Some(codec) => {
            let stored = range(file.info.of_stored_form(file.wayfinder.compressed_size_hint()));
            FileRef::new(name, Decoded::new(stored, codec, file.info))
        }
    }
}

/// Reads the header that comes before a file's bytes.
fn local_header_size(archive: &ZipArchive<Storage>, name: &str, file: &ZipFile) -> Result<u64> {
    let storage = archive.get_ref();
    let entry = archive.get_entry(file.wayfinder);
    let entry = entry.map_err(|error| directory::parse_error(storage, Some(name), error))?;
    let (start, end) = entry.compressed_data_range();
    if end > archive.directory_offset() {
        let why = "is damaged: it overlaps the list of files";
        return Err(Error::inside(ErrorKind::Damaged, storage.path(), name, why));
    }
    Ok(start - file.offset)
}
