//! Pack files, of which only the table is held in memory.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use pak_base::error::{Context, Error, ErrorKind, Result, quoted};
use pak_base::format::{Descriptor, Extent, FormatError, Header, OwnedTable, Table, TableCheck};

use super::{Archive, FileRange, Storage};
use crate::layer::{Origin, OriginKind};
use crate::read::{CHUNK, Contents, Decoded, FileInfo, MAX_DECODED_SIZE, Method};
use crate::resolve::AssetReader;

/// An archive in a file. Only its table is held in memory.
///
/// Each read names its own offset, so threads share one `PakFile` without waiting for each other. Clones
/// share the open file. It goes on showing the archive as it was when opened, whatever edits are
/// committed later.
#[derive(Clone)]
pub struct PakFile {
    storage: Storage,
    /// Where in the storage the archive starts.
    start: u64,
    header: Header,
    table: Arc<OwnedTable>,
    pub(crate) max_decoded_size: u64,
}

impl PakFile {
    /// Opens a pack file, or the pack of a [fused program](crate::Fuser). This checks its header and
    /// every descriptor, but reads no file's bytes.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::pack_or_fused(Storage::open_unpooled(path.as_ref())?)
    }

    /// Like [`open`](Self::open), for a file that is already open. `path` is only used to name it.
    ///
    /// Use this after checking a download's signature. Opening its path a second time could give
    /// another file than the one that was checked. The position of `file` does not matter.
    pub fn from_file(file: File, path: impl AsRef<Path>) -> Result<Self> {
        Self::pack_or_fused(Storage::file(Arc::new(file), path.as_ref())?)
    }

    fn pack_or_fused(storage: Storage) -> Result<Self> {
        match Self::from_storage(storage.clone()) {
            Err(error) if error.kind() == ErrorKind::Foreign => {
                Self::attached_to(&storage)?.ok_or(error)
            }
            opened => opened,
        }
    }

    /// Opens the archive at the very start of `storage`.
    pub(crate) fn from_storage(storage: Storage) -> Result<Self> {
        let header = read_header(&storage)?;
        Self::at(&storage, 0, header)?.map_err(|fault| fault.in_file(storage.path()))
    }

    /// Opens the archive at `start`, given its `header`. The outer error is a failure to read.
    pub(super) fn at(
        storage: &Storage,
        start: u64,
        header: Header,
    ) -> Result<Result<Self, FormatError>> {
        let rows = read_table(storage, start, header)?;
        if let Ok(rows) = &rows {
            let table = start + header.table_start()..start + header.length;
            storage.remember_table(table, Some(rows))?;
        }
        Ok(rows.map(|rows| Self {
            storage: storage.clone(),
            start,
            header,
            table: Arc::new(OwnedTable::new(rows, header.layout)),
            max_decoded_size: MAX_DECODED_SIZE,
        }))
    }

    /// Sets the size of the largest compressed file that [`read`](Self::read) will decode. The
    /// default is 1 GiB. Streaming has no limit.
    #[must_use]
    pub fn max_decoded_size(self, bytes: u64) -> Self {
        Self { max_decoded_size: bytes, ..self }
    }

    /// The path that it was opened by.
    pub fn path(&self) -> &Path {
        self.storage.path()
    }

    /// Where in the file the archive starts. It is 0, unless the archive is part of a program.
    pub fn offset(&self) -> u64 {
        self.start
    }

    /// The alignment of every file, in bytes.
    pub fn align(&self) -> usize {
        self.header.align()
    }

    /// The size of the archive in bytes.
    pub fn size(&self) -> u64 {
        self.header.length
    }

    /// The file with exactly this stored name. A folder is not a file.
    pub fn get(&self, name: &str) -> Option<Descriptor<'_>> {
        self.table().file(name.as_bytes())
    }

    /// Every file, at any depth, in bytewise order of name.
    pub fn files(&self) -> impl Iterator<Item = Descriptor<'_>> {
        self.descriptors().filter(|descriptor| !descriptor.is_dir())
    }

    /// Every row of the table, in order: the files and the empty folders.
    pub fn descriptors(&self) -> impl ExactSizeIterator<Item = Descriptor<'_>> {
        self.table().iter()
    }

    /// Reads a whole file, and checks its CRC.
    pub fn read(&self, name: &str) -> Result<Vec<u8>> {
        let file = self.archive().require_file(name)?;
        Ok(self.contents(file)?.load_within(1, self.max_decoded_size)?.into_vec())
    }

    /// Opens one of its files, to be read in parts or from any position.
    pub fn open_file(&self, name: &str) -> Result<AssetReader> {
        let contents = self.contents(self.archive().require_file(name)?)?;
        AssetReader::new(
            contents,
            Origin::on_disk(OriginKind::PakFile, self.path()),
            self.max_decoded_size,
        )
    }

    /// Streams a whole file into `out`. Its CRC is checked at the end, so after an error `out` may
    /// have been given wrong bytes.
    pub fn copy_to(&self, name: &str, out: &mut dyn io::Write) -> Result<()> {
        let file = self.archive().require_file(name)?;
        self.archive().stream(file, &mut Vec::new(), &mut |chunk| {
            out.write_all(chunk).map_err(|cause| {
                Error::caused_by(&cause, format!("cannot write out {}: {cause}", quoted(name)))
            })
        })
    }

    pub(crate) fn table(&self) -> Table<'_> {
        self.table.table()
    }

    pub(crate) fn shared_table(&self) -> Arc<OwnedTable> {
        Arc::clone(&self.table)
    }

    /// Identifies this open pack: only its clones have the same number, while any of them lives.
    pub(crate) fn serial(&self) -> usize {
        Arc::as_ptr(&self.table).addr()
    }

    pub(crate) fn storage(&self) -> &Storage {
        &self.storage
    }

    pub(crate) fn header(&self) -> Header {
        self.header
    }

    pub(crate) fn archive(&self) -> Archive<'_> {
        Archive::File(self)
    }

    /// The contents of one of its files.
    pub(crate) fn contents(&self, file: Descriptor<'_>) -> Result<Box<dyn Contents>> {
        Ok(self.contents_at(file.name(), file.extent(), FileInfo::of(file)))
    }

    /// Like [`contents`](Self::contents), for a file that is known by its name and its extent.
    pub(crate) fn contents_at(
        &self,
        name: &str,
        extent: Extent,
        info: FileInfo,
    ) -> Box<dyn Contents> {
        let (size, crc32, archive_size) = (extent.size, Some(extent.crc), Some(self.size()));
        let info = FileInfo { size, crc32, archive_size, ..info };
        let range =
            |info| FileRange::new(name, self.storage.clone(), self.start + extent.offset, info);
        match extent.codec {
            None => Box::new(range(info)),
            Some(codec) => {
                let stored = range(info.of_stored_form(extent.stored));
                Box::new(Decoded::new(stored, Method::Codec(codec), info))
            }
        }
    }

    /// Fills `buffer` from `offset`, which counts from the start of the archive.
    pub(crate) fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> Result<()> {
        self.storage.read_exact_at(buffer, self.start + offset)
    }
}

/// Reads and checks the header at the start of `storage`, which an editor may be changing.
pub(crate) fn read_header(storage: &Storage) -> Result<Header> {
    let mut previous = None;
    loop {
        // Read the header before the size, since an edit grows the file and then writes the header.
        let mut start = [0; Header::SIZE];
        let filled = storage.fill_at(&mut start, 0)?;
        let size = storage.stat()?.map_or(storage.size(), |stat| stat.size);
        match Header::parse(&start[..filled], size) {
            // A read during a commit can see half of each header, so try again. Real damage reads
            // the same twice.
            Err(error) if error.kind() == ErrorKind::Damaged && previous != Some(start) => {
                previous = Some(start);
                std::thread::yield_now();
            }
            parsed => return parsed.map_err(|error| error.in_file(storage.path())),
        }
    }
}

/// Reads and checks the table of the archive at `start`. The outer error is a failure to read.
fn read_table(
    storage: &Storage,
    start: u64,
    header: Header,
) -> Result<Result<Vec<u8>, FormatError>> {
    let path = storage.path();
    let mut check = TableCheck::new(header);
    let mut rows = Vec::new();
    // Each step is checked before the next, so a forged header cannot make us reserve 1 GiB.
    while rows.len() < header.table_size() {
        let done = rows.len();
        let step = done.max(CHUNK).min(header.table_size() - done);
        rows.try_reserve_exact(step).map_err(io::Error::from).context("read the table of", path)?;
        rows.resize(done + step, 0);
        storage.read_exact_at(&mut rows[done..], start + header.table_start() + done as u64)?;
        if let Err(fault) = check.advance(&rows) {
            return Ok(Err(fault));
        }
    }
    Ok(check.finish(&rows).map(|()| rows))
}

impl fmt::Debug for PakFile {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("PakFile")
            .field("path", &self.path())
            .field("descriptors", &self.header.count)
            .finish()
    }
}
