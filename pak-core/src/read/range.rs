//! A file that is a run of bytes inside something larger.

use std::borrow::Cow;
use std::fs::File;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use pak_base::error::{Error, ErrorKind, Result, quoted};
use pak_base::sys::Stat;

use super::storage::copy_from;
use super::{Contents, Entry, FileInfo, Location, Storage};

/// The bytes of one file as an archive stores them, in memory or on disk.
#[derive(Clone)]
pub(crate) struct FileRange<'a> {
    /// The name of the file, for error messages.
    name: Cow<'a, str>,
    info: FileInfo,
    bytes: Bytes<'a>,
}

#[derive(Clone)]
enum Bytes<'a> {
    /// Part of the executable.
    Embedded(&'static [u8]),
    /// Part of a [`Pak`](super::Pak) that may not outlive the call.
    Borrowed(&'a [u8]),
    /// The file's record starts at `offset`. In a zip file, it starts with a header to skip.
    Stored {
        storage: Storage,
        offset: u64,
        header: Header,
        /// Keeps a pooled archive open from [`Contents::open`] on, in case it is replaced.
        open_file: Option<Arc<File>>,
    },
}

/// What lies between the start of a record and the file's bytes.
#[derive(Clone)]
enum Header {
    /// The size of the header, which in a pack is 0.
    Size(u64),
    /// A function that reads the size. It is called late, so that a lookup needs no disk access.
    #[cfg_attr(not(feature = "zip"), allow(dead_code))]
    Unread(Arc<dyn Fn() -> Result<u64> + Send + Sync + RefUnwindSafe>),
}

impl<'a> FileRange<'a> {
    /// The `info.size` bytes of `storage` from `offset` on.
    pub fn new(name: &str, storage: Storage, offset: u64, info: FileInfo) -> Self {
        let bytes = Bytes::Stored { storage, offset, header: Header::Size(0), open_file: None };
        Self { name: name.to_owned().into(), info, bytes }
    }

    /// The `info.size` bytes that follow a header at `offset`. The first read calls `header_size`.
    #[cfg(feature = "zip")]
    pub fn after_header(
        name: &str,
        storage: Storage,
        offset: u64,
        info: FileInfo,
        header_size: impl Fn() -> Result<u64> + Send + Sync + RefUnwindSafe + 'static,
    ) -> Self {
        let header = Header::Unread(Arc::new(header_size));
        Self {
            name: name.to_owned().into(),
            info,
            bytes: Bytes::Stored { storage, offset, header, open_file: None },
        }
    }

    /// A file that is all of `storage`.
    pub fn whole(name: &str, storage: Storage) -> Self {
        let info = FileInfo { size: storage.size(), ..FileInfo::default() };
        Self::new(name, storage, 0, info)
    }

    /// The stored bytes of a file of an archive in memory.
    pub fn borrowed(entry: Entry<'a>) -> Self {
        let mut info = FileInfo::of(entry.descriptor());
        if info.is_compressed {
            info = info.of_stored_form(entry.stored().len() as u64);
        }
        Self { name: entry.name().into(), info, bytes: Bytes::Borrowed(entry.stored()) }
    }

    /// The stored bytes of a file of an embedded archive.
    pub fn embedded(entry: Entry<'static>) -> Self {
        Self { bytes: Bytes::Embedded(entry.stored()), ..Self::borrowed(entry) }
    }

    /// All of the bytes, if they can be borrowed.
    pub(super) fn as_slice(&self) -> Option<&'a [u8]> {
        match self.bytes {
            Bytes::Embedded(bytes) | Bytes::Borrowed(bytes) => Some(bytes),
            Bytes::Stored { .. } => None,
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

impl Contents for FileRange<'_> {
    fn info(&self) -> FileInfo {
        self.info
    }

    fn location(&self) -> Location {
        match &self.bytes {
            Bytes::Embedded(bytes) | Bytes::Borrowed(bytes) => {
                Location { storage_id: 0, offset: bytes.as_ptr().addr() as u64 }
            }
            Bytes::Stored { storage, offset, .. } => {
                Location { storage_id: storage.id(), offset: *offset }
            }
        }
    }

    fn read_at(&mut self, buffer: &mut [u8], position: u64) -> Result<usize> {
        match self.bytes {
            Bytes::Embedded(bytes) | Bytes::Borrowed(bytes) => {
                Ok(copy_from(bytes, buffer, position))
            }
            Bytes::Stored { ref storage, offset, ref mut header, .. } => {
                storage.read_exact_at(buffer, offset + header.size()? + position)?;
                Ok(buffer.len())
            }
        }
    }

    fn error(&self, kind: ErrorKind, predicate: &str) -> Error {
        match &self.bytes {
            Bytes::Stored { storage, .. } => {
                Error::inside(kind, storage.path(), &self.name, predicate)
            }
            _ => Error::new(kind, format!("{} {predicate}", quoted(&self.name))),
        }
    }

    fn open(&mut self) -> Result<bool> {
        if let Bytes::Stored { storage, header, open_file, .. } = &mut self.bytes {
            *open_file = storage.keep_open()?;
            // An empty file is never read, and its header must still be checked.
            header.size()?;
        }
        Ok(true)
    }

    fn resident(&self) -> Option<&'static [u8]> {
        if let Bytes::Embedded(bytes) = self.bytes { Some(bytes) } else { None }
    }

    fn restat(&mut self) -> Result<Option<Stat>> {
        if let Bytes::Stored { storage, .. } = &self.bytes { storage.stat() } else { Ok(None) }
    }

    fn check_not_overwritten(&self) -> Result<()> {
        let Bytes::Stored { storage, .. } = &self.bytes else { return Ok(()) };
        storage.check_not_overwritten()
    }
}
