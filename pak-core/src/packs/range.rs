//! A file that is a run of bytes inside an archive.

use std::fs::File;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use pak_base::error::{Error, ErrorKind, Result};
use pak_base::sys::Stat;

use super::Storage;
use crate::read::{
    AlignedBuffer, CHUNK, CRC_MISMATCH, Contents, FileInfo, Location, OUT_OF_MEMORY,
};

/// The bytes of one file as a pack or a zip file stores them.
#[derive(Clone)]
pub(crate) struct FileRange {
    /// The name of the file, for error messages.
    name: String,
    info: FileInfo,
    storage: Storage,
    /// Where the file's record starts. In a zip file, it starts with a header to skip.
    offset: u64,
    header: Header,
    /// Keeps a pooled archive open from [`Contents::open`] on, in case it is replaced.
    open_file: Option<Arc<File>>,
}

/// What lies between the start of a record and the file's bytes.
#[derive(Clone)]
enum Header {
    /// The size of the header, which in a pack is 0.
    Size(u64),
    /// A function that reads the size. It is called late, so that a lookup needs no disk access.
    Unread(Arc<dyn Fn() -> Result<u64> + Send + Sync + RefUnwindSafe>),
}

impl FileRange {
    /// The `info.size` bytes of `storage` from `offset` on.
    pub fn new(name: &str, storage: Storage, offset: u64, info: FileInfo) -> Self {
        Self {
            name: name.to_owned(),
            info,
            storage,
            offset,
            header: Header::Size(0),
            open_file: None,
        }
    }

    /// The `info.size` bytes that follow a header at `offset`. The first read calls `header_size`.
    pub fn after_header(
        name: &str,
        storage: Storage,
        offset: u64,
        info: FileInfo,
        header_size: impl Fn() -> Result<u64> + Send + Sync + RefUnwindSafe + 'static,
    ) -> Self {
        Self {
            header: Header::Unread(Arc::new(header_size)),
            ..Self::new(name, storage, offset, info)
        }
    }
}

impl Header {
    fn size(&mut self) -> Result<u64> {
        let size = match self {
            Self::Size(size) => *size,
            Self::Unread(read_size) => read_size()?,
        };
        *self = Self::Size(size);
        Ok(size)
    }
}

impl Contents for FileRange {
    fn info(&self) -> FileInfo {
        self.info
    }

    fn location(&self) -> Location {
        Location { storage_id: self.storage.id(), offset: self.offset }
    }

    fn read_at(&mut self, buffer: &mut [u8], position: u64) -> Result<usize> {
        self.storage.read_exact_at(buffer, self.offset + self.header.size()? + position)?;
        Ok(buffer.len())
    }

    fn error(&self, kind: ErrorKind, predicate: &str) -> Error {
        Error::inside(kind, self.storage.path(), &self.name, predicate)
    }

    fn load(&mut self, align: usize) -> Result<AlignedBuffer> {
        let info = self.info();
        let mut buffer = AlignedBuffer::with_capacity(info.size, align)
            .map_err(|_| self.error(ErrorKind::TooLarge, OUT_OF_MEMORY))?;
        let mut crc = crc32fast::Hasher::new();
        // Each chunk is checksummed right after it is read, while it is in the processor's cache.
        for done in (0..info.size).step_by(CHUNK) {
            let chunk = buffer.extend((info.size - done).min(CHUNK as u64) as usize);
            self.read_at(chunk, done)?;
            crc.update(chunk);
        }
        if !info.accepts_crc(crc.finalize()) {
            return Err(self.error(ErrorKind::Damaged, CRC_MISMATCH));
        }
        Ok(buffer)
    }

    fn open(&mut self) -> Result<bool> {
        self.open_file = self.storage.keep_open()?;
        // An empty file is never read, and its header must still be checked.
        self.header.size()?;
        Ok(true)
    }

    fn restat(&mut self) -> Result<Option<Stat>> {
        self.storage.stat()
    }

    fn check_not_overwritten(&self) -> Result<()> {
        self.storage.check_not_overwritten()
    }
}
