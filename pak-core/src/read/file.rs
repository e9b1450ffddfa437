use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fmt, io};

use super::archive::CHUNK;
use super::{AlignedBuffer, Archive};
use pak_base::error::{Context, Error, ErrorKind, Result, quoted};
use pak_base::format::{
    Descriptor, Extent, FormatError, Header, OwnedTable, Place, Table, TableCheck,
};
use pak_base::sys::{self, Stat};

/// An archive in a file. Only its table is held in memory.
///
/// Reads are positioned, so threads share one `PakFile` without waiting for each other. Clones
/// share the open file. It goes on showing the archive as it was when opened, whatever edits are
/// committed later.
#[derive(Clone)]
pub struct PakFile(Arc<Opened>);

struct Opened {
    file: Arc<File>,
    path: PathBuf,
    stat: Stat,
    /// Where in the file the archive starts.
    start: u64,
    header: Header,
    table: OwnedTable,
    serial: usize,
}

static PACKS_OPENED: AtomicUsize = AtomicUsize::new(0);

impl PakFile {
    /// Opens a pack file, checking its header and every descriptor but no file's bytes.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::from_file(sys::open_regular(path)?, path)
    }

    pub(crate) fn from_file(file: File, path: &Path) -> Result<Self> {
        let header = read_header(&file, path)?;
        let read = |buffer: &mut [u8], offset| read_exact_at(&file, path, buffer, offset);
        let rows = read_table(&read, path, header)?.map_err(|fault| fault.in_file(path))?;
        let stat = Stat::new(&file.metadata().context("read", path)?);
        Ok(Self::new(Arc::new(file), path, stat, 0, header, rows))
    }

    pub(super) fn new(
        file: Arc<File>,
        path: &Path,
        stat: Stat,
        start: u64,
        header: Header,
        rows: Vec<u8>,
    ) -> Self {
        let table = OwnedTable::new(rows, header.shape);
        let serial = PACKS_OPENED.fetch_add(1, Ordering::Relaxed);
        Self(Arc::new(Opened { file, path: path.to_owned(), stat, start, header, table, serial }))
    }

    /// The path that it was opened by.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// Where in the file the archive starts: 0, unless [`find_in`](Self::find_in) found it.
    pub fn offset(&self) -> u64 {
        self.0.start
    }

    /// The alignment of every file, in bytes.
    pub fn align(&self) -> usize {
        self.0.header.align()
    }

    /// The size of the archive in bytes.
    pub fn size(&self) -> u64 {
        self.0.header.length
    }

    /// The file with exactly this stored name. A folder is not a file.
    pub fn get(&self, name: &str) -> Option<Descriptor<'_>> {
        match self.table().locate(name)? {
            Place::File(descriptor) => Some(descriptor),
            Place::Folder => None,
        }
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
        Ok(self.load(file.name(), file.extent(), 1)?.into_vec())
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

    #[inline]
    pub(crate) fn table(&self) -> Table<'_> {
        self.0.table.table()
    }

    /// A number that only this pack's clones share, even after it is closed.
    pub(crate) fn serial(&self) -> usize {
        self.0.serial
    }

    /// The file as it was when opened.
    pub(crate) fn stat(&self) -> Stat {
        self.0.stat
    }

    pub(super) fn header(&self) -> Header {
        self.0.header
    }

    pub(crate) fn archive(&self) -> Archive<'_> {
        Archive::File(self)
    }

    pub(crate) fn load(&self, name: &str, extent: Extent, align: usize) -> Result<AlignedBuffer> {
        let mut buffer = AlignedBuffer::with_capacity(extent.size, align).map_err(|_| {
            let why = format!("holds {}, which does not fit in memory; stream it", quoted(name));
            Error::about(ErrorKind::TooLarge, self.path(), &why)
        })?;
        let mut crc = crc32fast::Hasher::new();
        // In chunks, so that each is still in the processor's cache for its checksum.
        for done in (0..extent.size).step_by(CHUNK) {
            let chunk = buffer.extend((extent.size - done).min(CHUNK as u64) as usize);
            self.read_exact_at(chunk, extent.offset + done)?;
            crc.update(chunk);
        }
        self.archive().check_crc(name, crc.finalize(), extent)?;
        Ok(buffer)
    }

    pub(crate) fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> Result<()> {
        read_exact_at(&self.0.file, self.path(), buffer, self.0.start + offset)
    }
}

pub(crate) fn read_header(file: &File, path: &Path) -> Result<Header> {
    let mut previous = None;
    loop {
        // The header before the size: an edit grows the file first and commits the header last.
        let mut start = [0; Header::SIZE];
        let filled = sys::fill_at(file, &mut start, 0).context("read", path)?;
        let size = file.metadata().context("read", path)?.len();
        match Header::parse(&start[..filled], size) {
            // A read that meets a commit can see half of each header. Damage stays the same.
            Err(error) if error.kind() == ErrorKind::Damaged && previous != Some(start) => {
                previous = Some(start);
                std::thread::yield_now();
            }
            parsed => return parsed.map_err(|error| error.in_file(path)),
        }
    }
}

/// Reads and checks a table through `read`, which fills a buffer from an offset in the archive.
/// The outer error is a failure to read.
pub(super) fn read_table(
    read: &dyn Fn(&mut [u8], u64) -> Result<()>,
    path: &Path,
    header: Header,
) -> Result<Result<Vec<u8>, FormatError>> {
    let mut check = TableCheck::new(header);
    let mut rows = Vec::new();
    while rows.len() < header.table_size() {
        let done = rows.len();
        let step = done.max(CHUNK).min(header.table_size() - done);
        rows.try_reserve_exact(step).map_err(io::Error::from).context("read the table of", path)?;
        rows.resize(done + step, 0);
        read(&mut rows[done..], header.table_start() + done as u64)?;
        if let Err(fault) = check.advance(&rows) {
            return Ok(Err(fault));
        }
    }
    Ok(check.finish(&rows).map(|()| rows))
}

pub(super) fn read_exact_at(
    file: &File,
    path: &Path,
    buffer: &mut [u8],
    offset: u64,
) -> Result<()> {
    if sys::fill_at(file, buffer, offset).context("read", path)? < buffer.len() {
        return Err(Error::about(ErrorKind::Truncated, path, "was truncated while it was open"));
    }
    Ok(())
}

impl fmt::Debug for PakFile {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("PakFile")
            .field("path", &self.path())
            .field("descriptors", &self.0.header.count)
            .finish()
    }
}
