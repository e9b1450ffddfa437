//! Zip files as layers. `rawzip` parses the central directory. The names, the checks and the
//! decoding are ours, so that a file in a zip reads as one in a pack does.
//!
//! Left out on purpose: encryption, methods other than deflate and Deflate64, and archives split
//! over several files. Sizes and checksums come from the central directory alone.

mod deflate64;
mod directory;
mod local_header;
mod names;

use pak_base::error::Result;

use self::directory::{Directory, ZipFile};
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

/// Whether `storage` ends as a whole zip file does. This finds a zip that has something in front
/// of it, such as the program of a self-extractor.
pub(crate) fn ends_as_zip(storage: &Storage) -> Result<bool> {
    /// The signature of the last record, and two disk numbers that are 0 unless the zip is split.
    const START: &[u8] = b"PK\x05\x06\0\0\0\0";
    /// The record's last field is the length of a comment, which then ends the file.
    const SIZE: usize = 22;

    let mut tail = vec![0; storage.size().min(SIZE as u64 + u64::from(u16::MAX)) as usize];
    let tail_start = storage.size() - tail.len() as u64;
    storage.read_exact_at(&mut tail, tail_start)?;
    Ok(tail.windows(SIZE).rev().zip(0..=u16::MAX).any(|(record, comment_len)| {
        record.starts_with(START) && record.ends_with(&comment_len.to_le_bytes())
    }))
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
