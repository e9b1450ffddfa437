//! The contents of a file that is in memory already.

use std::borrow::Cow;
use std::sync::Arc;

use pak_base::error::{Error, ErrorKind, Result, quoted};

use super::contents::OUT_OF_MEMORY;
use super::{AlignedBuffer, Contents, Decoded, Entry, FileInfo, HAS_CODECS, Location, Method};

#[derive(Clone)]
pub(crate) struct MemoryFile<'a> {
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
    /// Bytes that the program gave, with their [`Location::storage_id`].
    Owned(Arc<Vec<u8>>, u64),
}

impl MemoryFile<'static> {
    /// Two files may be given the same `id` only if they have the same bytes.
    pub fn owned(name: &str, bytes: Arc<Vec<u8>>, id: u64) -> Self {
        let info = FileInfo { size: bytes.len() as u64, ..FileInfo::default() };
        Self { name: name.to_owned().into(), info, bytes: Bytes::Owned(bytes, id) }
    }

    /// The stored bytes of a file of an embedded archive.
    pub fn embedded(entry: Entry<'static>) -> Self {
        Self { bytes: Bytes::Embedded(entry.stored()), ..Self::borrowed(entry) }
    }
}

impl<'a> MemoryFile<'a> {
    /// The stored bytes of a file of an archive in memory.
    pub fn borrowed(entry: Entry<'a>) -> Self {
        let mut info = FileInfo::of(entry.descriptor());
        if info.is_compressed {
            info = info.of_stored_form(entry.stored().len() as u64);
        }
        Self { name: entry.name().into(), info, bytes: Bytes::Borrowed(entry.stored()) }
    }

    /// The contents of `entry`, whose stored bytes these are.
    pub fn decoded(self, entry: Entry<'a>) -> Box<dyn Contents + 'a> {
        let file = entry.descriptor();
        if HAS_CODECS && let Some(codec) = file.codec() {
            return Box::new(Decoded::new(self, Method::Codec(codec), FileInfo::of(file)));
        }
        Box::new(self)
    }

    fn bytes(&self) -> &[u8] {
        match &self.bytes {
            Bytes::Embedded(bytes) | Bytes::Borrowed(bytes) => bytes,
            Bytes::Owned(bytes, _) => bytes,
        }
    }
}

impl Contents for MemoryFile<'_> {
    fn info(&self) -> FileInfo {
        self.info
    }

    fn location(&self) -> Location {
        match self.bytes {
            Bytes::Owned(_, storage_id) => Location { storage_id, offset: 0 },
            _ => Location { storage_id: 0, offset: self.bytes().as_ptr().addr() as u64 },
        }
    }

    fn read_at(&mut self, buffer: &mut [u8], offset: u64) -> Result<usize> {
        Ok(copy_from(self.bytes(), buffer, offset))
    }

    fn error(&self, kind: ErrorKind, predicate: &str) -> Error {
        Error::new(kind, format!("{} {predicate}", quoted(&self.name)))
    }

    fn load(&mut self, align: usize) -> Result<AlignedBuffer> {
        AlignedBuffer::copy_of(self.bytes(), align)
            .map_err(|_| self.error(ErrorKind::TooLarge, OUT_OF_MEMORY))
    }

    fn as_slice(&self) -> Option<&[u8]> {
        Some(self.bytes())
    }

    fn resident(&self) -> Option<&'static [u8]> {
        if let Bytes::Embedded(bytes) = self.bytes { Some(bytes) } else { None }
    }
}

/// Fills as much of `buffer` as `bytes` has from `offset` on, and returns how much that was.
pub(crate) fn copy_from(bytes: &[u8], buffer: &mut [u8], offset: u64) -> usize {
    let rest = &bytes[offset.min(bytes.len() as u64) as usize..];
    let count = rest.len().min(buffer.len());
    buffer[..count].copy_from_slice(&rest[..count]);
    count
}
