//! Zip files as layers. `rawzip` parses the central directory. The names, the checks and the
//! decoding are ours, so that a file in a zip reads as one in a pack does.
//!
//! Left out on purpose: encryption, methods other than deflate and Deflate64, and archives split
//! over several files. Sizes and checksums come from the central directory alone.

mod deflate64;
mod directory;
mod end;
mod file;
mod local_header;
mod names;

use pak_base::error::Result;

use self::directory::Directory;
pub(crate) use self::end::ends_as_zip;
use self::file::ZipFile;
use crate::layer::{FileRef, Node, Row, TableLayer};
use crate::packs::{FileRange, Storage};
use crate::read::Decoded;

/// Lists and checks the entries of the zip file in `storage`, without reading any file's bytes.
pub(crate) fn open_zip(storage: Storage) -> Result<TableLayer> {
    let Directory { entries, problems, offset } = Directory::read(&storage)?;
    let (rows, files): (Vec<_>, Vec<_>) =
        entries.into_iter().map(|entry| (Row::new(entry.name, entry.is_dir), entry.file)).unzip();
    let path = storage.path().to_owned();
    let fetch = move |name: &str, row: usize| {
        Ok(Some(Node::File(file_ref(&storage, name, files[row], offset))))
    };
    Ok(TableLayer::listed(&path, &rows, fetch)?.with_problems(problems))
}

fn file_ref(storage: &Storage, name: &str, file: ZipFile, directory_offset: u64) -> FileRef {
    let header_size = {
        let (storage, name) = (storage.clone(), name.to_owned());
        move || local_header::check(&storage, &name, &file, directory_offset)
    };
    let range =
        |info| FileRange::after_header(name, storage.clone(), file.offset, info, header_size);
    match file.method {
        None => FileRef::new(name, range(file.info)),
        Some(method) => {
            let stored = range(file.info.of_stored_form(file.stored_size));
            FileRef::new(name, Decoded::new(stored, method, file.info))
        }
    }
}
