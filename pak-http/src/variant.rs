//! The ways in which one file can be sent: plain, precompressed, or as an archive stores it.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use pak_core::AssetReader;

use crate::accept::Coding;
use crate::cache::Entry;
use crate::fingerprint::Fingerprint;

/// Starts a gzip file that holds deflate, with no name, no time and an unknown system (RFC 1952).
const GZIP_HEADER: &[u8] = &[0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];

/// An open file. It is boxed because a reader is large, and is moved many times in a request.
pub(crate) type File = Box<AssetReader>;

/// One way to send a file. Its bytes are `prefix`, then those of `file`, then `suffix`.
pub(crate) struct Variant {
    pub file: File,
    /// The hashes of `file`.
    pub fingerprint: Arc<Fingerprint>,
    pub coding: Coding,
    /// The contents of `file`, if they are in memory.
    bytes: Option<Bytes>,
    prefix: Bytes,
    suffix: Bytes,
}

/// A part of a response's body.
#[derive(Clone)]
pub(crate) enum Piece {
    Bytes(Bytes),
    /// A range of the variant's file, which has yet to be read.
    File(Range<u64>),
}

impl Variant {
    /// A file whose bytes are in `coding` already, and whose entry in the cache is `entry`.
    pub async fn new(file: File, entry: &Entry, coding: Coding) -> io::Result<Self> {
        let (file, bytes) = entry.load(file).await?;
        let fingerprint = Arc::clone(&entry.fingerprint);
        Ok(Self { file, fingerprint, coding, bytes, prefix: Bytes::new(), suffix: Bytes::new() })
    }

    /// Makes a gzip file of the bare deflate stream that an archive holds for `original`. What it
    /// holds of zstd is a whole frame already.
    pub fn framed_for(mut self, original: &AssetReader) -> Self {
        if let (Coding::Gzip, Some(crc)) = (self.coding, original.metadata().crc32()) {
            // gzip records the size modulo 2^32.
            let size = original.metadata().size() as u32;
            self.prefix = GZIP_HEADER.into();
            self.suffix = [crc, size].map(u32::to_le_bytes).concat().into();
        }
        self
    }

    pub fn len(&self) -> u64 {
        self.prefix.len() as u64 + self.file.metadata().size() + self.suffix.len() as u64
    }

    /// The parts of the prefix, the file and the suffix that lie in `range`. Some may be empty.
    pub fn pieces(&self, range: &Range<u64>) -> [Piece; 3] {
        let overlap = |start: u64, len: u64| {
            let offset = |at: u64| at.saturating_sub(start).min(len);
            offset(range.start)..offset(range.end)
        };
        let slice = |bytes: &Bytes, start| {
            let part = overlap(start, bytes.len() as u64);
            Piece::Bytes(bytes.slice(part.start as usize..part.end as usize))
        };
        let (start, size) = (self.prefix.len() as u64, self.file.metadata().size());
        let middle = match &self.bytes {
            Some(bytes) => slice(bytes, start),
            None => Piece::File(overlap(start, size)),
        };
        [slice(&self.prefix, 0), middle, slice(&self.suffix, start + size)]
    }
}

impl Piece {
    pub fn len(&self) -> u64 {
        match self {
            Self::Bytes(bytes) => bytes.len() as u64,
            Self::File(range) => range.end - range.start,
        }
    }
}
