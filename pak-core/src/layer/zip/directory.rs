//! Reading a zip file's central directory, and deciding what to make of each entry.

use std::io;

use pak_base::codec::Codec;
use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::format::MAX_COUNT;
use pak_base::{name, sys};
use rawzip::time::ZipDateTimeKind;
use rawzip::{
    CompressionMethod, ReaderAt, ZipArchive, ZipArchiveEntryWayfinder, ZipFileHeaderRecord,
    ZipLocator,
};

use super::names;
use crate::layer::Row;
use crate::read::{FileInfo, Storage};

/// A zip file whose entries have been listed and checked. No file's bytes have been read.
pub(super) struct Directory {
    pub archive: ZipArchive<Storage>,
    pub rows: Vec<Row>,
    /// One for each row. That of a folder means nothing.
    pub files: Vec<ZipFile>,
    /// The entries that were left out, other than clutter.
    pub problems: Vec<Error>,
}

#[derive(Clone, Copy)]
pub(super) struct ZipFile {
    pub info: FileInfo,
    pub codec: Option<Codec>,
    pub wayfinder: ZipArchiveEntryWayfinder,
    /// Where its local header starts.
    pub offset: u64,
}

impl Directory {
    pub fn read(storage: &Storage) -> Result<Self> {
        let failed = |error| parse_error(storage, None, error);
        let mut buffer = vec![0; rawzip::MAX_CENTRAL_DIRECTORY_RECORD_SIZE];
        let archive = ZipLocator::new()
            .locate_in_reader(storage.clone(), &mut buffer, storage.size())
            .map_err(|(_, error)| failed(error))?;

        let (rows, files, problems) = Default::default();
        let mut directory = Self { archive: archive.clone(), rows, files, problems };
        let mut entries = archive.entries(&mut buffer);
        let mut count = 0;
        while let Some(entry) = entries.next_entry().map_err(failed)? {
            count += 1;
            if archive.entries_hint().max(count) > MAX_COUNT as u64 {
                let why = "is past the limit of 4,000,000 files";
                return Err(Error::about(ErrorKind::TooLarge, storage.path(), why));
            }
            directory.add_entry(storage, &entry)?;
        }
        directory.check_ranges(storage).map(|()| directory)
    }

    fn add_entry(&mut self, storage: &Storage, entry: &ZipFileHeaderRecord<'_>) -> Result<()> {
        const FOLDER_MODE: u32 = 0o040_000;

        let text = names::decode(entry);
        let error = |kind, why: &str| Error::inside(kind, storage.path(), &text, why);
        if names::leaves_the_archive(&text) {
            let why = "leads out of the archive; zip it again under a relative name without `..`";
            return Err(error(ErrorKind::InvalidName, why));
        }
        if names::is_clutter(&text) {
            return Ok(());
        }
        let (mode, size) = (entry.mode(), entry.uncompressed_size_hint());
        let is_dir = text.ends_with(['/', '\\']) || (mode.value() & FOLDER_MODE != 0 && size == 0);
        let problem = match name::normalize(&text) {
            Ok(name) if name.is_empty() && is_dir => return Ok(()),
            Ok(name) if name.is_empty() => error(ErrorKind::InvalidName, "is a file with no name"),
            Ok(_) if mode.is_symlink() => {
                error(ErrorKind::InvalidInput, "is a symbolic link; zip the file itself")
            }
            Ok(name) => {
                let codec = if is_dir { Ok(None) } else { codec(entry) };
                let codec = codec.map_err(|(kind, why)| error(kind, &why))?;
                self.rows.push(Row::new(name.into_owned(), is_dir));
                self.files.push(ZipFile::new(entry, codec, storage.size()));
                return Ok(());
            }
            Err(cause) => {
                let why = format!("has an entry that cannot be an asset: {cause}; rename it");
                Error::about(ErrorKind::InvalidName, storage.path(), &why)
            }
        };
        self.problems.push(problem);
        Ok(())
    }

    /// Entries that share their bytes would let a small zip unpack to terabytes. Kept apart, they
    /// come to no more than deflate's own ratio allows.
    fn check_ranges(&self, storage: &Storage) -> Result<()> {
        let mut files: Vec<_> = self.files.iter().zip(&self.rows).collect();
        files.retain(|(file, _)| file.info.size > 0);
        files.sort_by_key(|(file, _)| file.offset);
        for (position, (file, row)) in files.iter().enumerate() {
            let next = files.get(position + 1);
            let end = next.map_or(self.archive.directory_offset(), |(next, _)| next.offset);
            if file.wayfinder.compressed_size_hint() >= end.saturating_sub(file.offset) {
                let other = next.map_or("the list of files".into(), |(_, row)| quoted(&row.name));
                let why = format!("is damaged: it overlaps {other}");
                return Err(Error::inside(ErrorKind::Damaged, storage.path(), &row.name, &why));
            }
        }
        Ok(())
    }
}

impl ZipFile {
    fn new(entry: &ZipFileHeaderRecord<'_>, codec: Option<Codec>, archive_size: u64) -> Self {
        let info = FileInfo {
            size: entry.uncompressed_size_hint(),
            is_executable: entry.mode().permissions() & 0o100 != 0,
            modified: match entry.last_modified() {
                ZipDateTimeKind::Utc(time) => sys::from_unix_seconds(time.to_unix()),
                // The clock on its maker's wall, in a zone that is not recorded.
                ZipDateTimeKind::Local(_) => None,
            },
            crc32: Some(entry.crc32()),
            archive_size: Some(archive_size),
            ..FileInfo::default()
        };
        Self { info, codec, wayfinder: entry.wayfinder(), offset: entry.local_header_offset() }
    }
}

/// How a file is to be decoded, or a predicate that says why it cannot be.
fn codec(entry: &ZipFileHeaderRecord<'_>) -> Result<Option<Codec>, (ErrorKind, String)> {
    let (size, stored) = (entry.uncompressed_size_hint(), entry.compressed_size_hint());
    match entry.compression_method() {
        _ if entry.flags().is_encrypted() => {
            Err((ErrorKind::Unsupported, "is encrypted; zip it again without a password".into()))
        }
        // No read would notice, as there is nothing to read.
        _ if size == 0 && entry.crc32() != 0 => {
            Err((ErrorKind::Damaged, "is damaged: it is empty, yet has a checksum".into()))
        }
        // Some tools compress even nothing, and there is no need to decode that.
        _ if size == 0 => Ok(None),
        CompressionMethod::DEFLATE => Ok(Some(Codec::Deflate)),
        CompressionMethod::STORE if stored == size => Ok(None),
        CompressionMethod::STORE => {
            Err((ErrorKind::Damaged, "is damaged: it is not compressed, yet has two sizes".into()))
        }
        other => {
            let why = format!("is compressed by method {other}; zip it again with deflate");
            Err((ErrorKind::Unsupported, why))
        }
    }
}

/// The error for what the parser said of the zip file, or of the file `name` in it.
pub(super) fn parse_error(storage: &Storage, name: Option<&str>, error: rawzip::Error) -> Error {
    let (kind, why) = match error.into_kind() {
        rawzip::ErrorKind::IO(cause) => match cause.downcast::<Error>() {
            Ok(own) => return own,
            Err(_) => (ErrorKind::Truncated, "is truncated".to_owned()),
        },
        rawzip::ErrorKind::MissingEndOfCentralDirectory => (
            ErrorKind::Truncated,
            "is a zip file that is truncated: it lacks its list of files".into(),
        ),
        other => (ErrorKind::Damaged, format!("is damaged: {other}")),
    };
    match name {
        Some(name) => Error::inside(kind, storage.path(), name, &why),
        None => Error::about(kind, storage.path(), &why),
    }
}

impl ReaderAt for Storage {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        // The system refuses a vast offset as a mistake of ours, and it comes from the file.
        if offset >= self.size() { Ok(0) } else { Ok(self.fill_at(buffer, offset)?) }
    }
}
