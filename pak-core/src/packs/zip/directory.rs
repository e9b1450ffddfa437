//! Reading a zip file's central directory, and deciding what to make of each entry.

use std::io;

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::format::MAX_COUNT;
use pak_base::{name, sort};
use rawzip::{ReaderAt, ZipFileHeaderRecord, ZipLocator};

use super::file::{ZipFile, method};
use super::{end, local_header, names};
use crate::packs::Storage;

const LACKS_DIRECTORY: &str = "is a zip file that is truncated: it lacks its list of files";

/// A zip file whose entries have been listed and checked. No file's bytes have been read.
pub(super) struct Directory {
    pub entries: Vec<ZipEntry>,
    /// The entries that were left out, other than clutter.
    pub problems: Vec<Error>,
    /// Where the central directory starts, which is where the files' bytes end.
    pub offset: u64,
}

/// A file or folder, under its stored name.
pub(super) struct ZipEntry {
    pub name: String,
    pub is_dir: bool,
    pub file: ZipFile,
}

impl Directory {
    pub fn read(storage: &Storage) -> Result<Self> {
        let failed = |error| parse_error(storage, error);
        let mut buffer = vec![0; rawzip::MAX_CENTRAL_DIRECTORY_RECORD_SIZE];
        let prefix = end::zip64_prefix(storage)?;
        let archive = ZipLocator::new()
            .locate_in_reader(AfterPrefix { storage, prefix }, &mut buffer, storage.size() - prefix)
            .map_err(|(_, error)| failed(error))?;
        let (offset, stated_count) = (prefix + archive.directory_offset(), archive.entries_hint());
        let is_shifted = prefix > 0 || end::is_shifted(storage, archive.eocd_offset(), offset)?;
        // If a zip is cut short after another zip that it stores, the list that is found is the
        // inner one's. What is in front of that is then the start of the outer one.
        if is_shifted && local_header::is_at_start(storage)? {
            return Err(Error::about(ErrorKind::Truncated, storage.path(), LACKS_DIRECTORY));
        }

        let mut directory = Self { entries: Vec::new(), problems: Vec::new(), offset };
        let mut records = archive.entries(&mut buffer);
        let mut count = 0;
        while let Some(record) = records.next_entry().map_err(failed)? {
            count += 1;
            if stated_count.max(count) > MAX_COUNT as u64 {
                let why = "is past the limit of 4,000,000 files";
                return Err(Error::about(ErrorKind::TooLarge, storage.path(), why));
            }
            directory.add_entry(storage, prefix, &record)?;
        }
        // Finding more is no damage, since old tools let the stated count wrap at 65,536.
        if count < stated_count {
            let why =
                format!("is damaged: its list of files has {count} of {stated_count} entries");
            return Err(Error::about(ErrorKind::Damaged, storage.path(), &why));
        }
        storage.remember_table(offset..storage.size(), None)?;
        directory.check_overlaps(storage)?;
        directory.drop_repeated_names(storage)?;
        Ok(directory)
    }

    fn add_entry(
        &mut self,
        storage: &Storage,
        prefix: u64,
        record: &ZipFileHeaderRecord<'_>,
    ) -> Result<()> {
        const FOLDER_MODE: u32 = 0o040_000;

        let text = names::decode(record);
        let error = |kind, why: &str| Error::inside(kind, storage.path(), &text, why);
        if names::leaves_the_archive(&text) {
            let why = "leads out of the archive; zip it again under a relative name without `..`";
            return Err(error(ErrorKind::InvalidName, why));
        }
        if names::is_clutter(&text) {
            return Ok(());
        }
        let (mode, size) = (record.mode(), record.uncompressed_size_hint());
        let is_dir = text.ends_with(['/', '\\']) || (mode.value() & FOLDER_MODE != 0 && size == 0);
        let problem = match name::normalize(&text) {
            _ if names::has_ambiguous_backslash(record) => error(
                ErrorKind::InvalidName,
                "has a name in an unknown encoding, such as Shift-JIS, where a backslash may be \
                 half of a character; zip it again with UTF-8 names",
            ),
            Ok(name) if name.is_empty() && is_dir => return Ok(()),
            Ok(name) if name.is_empty() => error(ErrorKind::InvalidName, "is a file with no name"),
            Ok(_) if mode.is_symlink() => {
                error(ErrorKind::InvalidInput, "is a symbolic link; zip the file itself")
            }
            Ok(name) => {
                let method = if is_dir { Ok(None) } else { method(record) };
                let method = method.map_err(|(kind, why)| error(kind, &why))?;
                let file = ZipFile::new(record, method, storage.size(), prefix);
                self.entries.push(ZipEntry { name: name.into_owned(), is_dir, file });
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

    /// Refuses entries that share their bytes, which would let a small zip unpack to terabytes.
    fn check_overlaps(&self, storage: &Storage) -> Result<()> {
        let mut entries: Vec<_> = self.entries.iter().filter(|it| it.file.info.size > 0).collect();
        sort::by(&mut entries, |a, b| a.file.offset.cmp(&b.file.offset));
        for (position, ZipEntry { name, file, .. }) in entries.iter().enumerate() {
            let next = entries.get(position + 1);
            let end = next.map_or(self.offset, |next| next.file.offset);
            if file.stored_size >= end.saturating_sub(file.offset) {
                let other = next.map_or("the list of files".into(), |next| quoted(&next.name));
                let why = format!("is damaged: it overlaps {other}");
                return Err(Error::inside(ErrorKind::Damaged, storage.path(), name, &why));
            }
        }
        Ok(())
    }

    /// Keeps one entry of each name: a file rather than a folder, and of two files the later.
    fn drop_repeated_names(&mut self, storage: &Storage) -> Result<()> {
        let mut sorted = std::mem::take(&mut self.entries);
        // The sort is stable, so the entry to keep comes last among those of its name.
        sort::by(&mut sorted, |a, b| a.name.cmp(&b.name).then(b.is_dir.cmp(&a.is_dir)));
        for entry in sorted {
            match self.entries.last() {
                Some(dropped) if dropped.name == entry.name => {
                    if !dropped.is_dir {
                        // Nothing will read it, so a damaged name can only be noticed now.
                        local_header::check(storage, &dropped.name, &dropped.file, self.offset)?;
                    } else if !entry.is_dir {
                        let why = "is both a file and a folder; the folder is left out";
                        let (kind, path) = (ErrorKind::InvalidName, storage.path());
                        self.problems.push(Error::inside(kind, path, &entry.name, why));
                    }
                    self.entries.pop();
                }
                _ => {}
            }
            self.entries.push(entry);
        }
        Ok(())
    }
}

/// Turns the parser's error into ours. A failure to read is passed on as it is.
fn parse_error(storage: &Storage, error: rawzip::Error) -> Error {
    let (kind, why) = match error.into_kind() {
        rawzip::ErrorKind::IO(cause) => match cause.downcast::<Error>() {
            Ok(own) => return own,
            Err(_) => (ErrorKind::Truncated, "is truncated".to_owned()),
        },
        rawzip::ErrorKind::MissingEndOfCentralDirectory => {
            (ErrorKind::Truncated, LACKS_DIRECTORY.into())
        }
        other => (ErrorKind::Damaged, format!("is damaged: {other}")),
    };
    Error::about(kind, storage.path(), &why)
}

/// The bytes of `storage` from `prefix` on.
struct AfterPrefix<'a> {
    storage: &'a Storage,
    prefix: u64,
}

impl ReaderAt for AfterPrefix<'_> {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let offset = offset.saturating_add(self.prefix);
        // A damaged zip can give an offset so large that the system would call it invalid.
        if offset >= self.storage.size() {
            Ok(0)
        } else {
            Ok(self.storage.fill_at(buffer, offset)?)
        }
    }
}
