//! The forms in which one file can be sent.

use std::ops::Range;

use bytes::Bytes;
use pak_core::{AssetReader, Codec};

use crate::accept::Coding;
use crate::body::Piece;
use crate::slash;

/// Deflate, with no name, no time and an unknown system (RFC 1952).
const GZIP_HEAD: &[u8] = &[0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];

/// The bytes of a whole response: those of `file`, between a head and a tail.
pub(crate) struct Form {
    pub file: AssetReader,
    pub coding: Coding,
    /// Ends the tag, to keep apart the forms of one URL.
    pub mark: &'static str,
    /// What `file` decodes to, if it needs checking. Only that has a CRC to check.
    pub original: Option<Box<AssetReader>>,
    head: Bytes,
    tail: Bytes,
}

impl Form {
    /// A file that is in `coding` already: the one asked for, or its sibling.
    pub fn new(file: AssetReader, coding: Coding) -> Self {
        let mark = coding.extension().unwrap_or_default();
        Self { file, coding, mark, original: None, head: Bytes::new(), tail: Bytes::new() }
    }

    /// The stored bytes of `original`, if they are in `coding` or lack only its wrapping.
    pub fn as_stored(original: AssetReader, coding: Coding) -> Result<Self, AssetReader> {
        let (size, crc) = (original.metadata().size(), original.metadata().crc32());
        let form = match (original.stored(), coding, crc) {
            (Some((Codec::Zstd, file)), Coding::Zstd, _) => {
                Self { mark: ".zstd", ..Self::new(file, coding) }
            }
            (Some((Codec::Deflate, file)), Coding::Gzip, Some(crc)) => {
                // gzip records the size modulo 2^32.
                let tail = [crc, size as u32].map(u32::to_le_bytes).concat().into();
                Self { mark: ".gzip", head: GZIP_HEAD.into(), tail, ..Self::new(file, coding) }
            }
            _ => return Err(original),
        };
        // Embedded bytes are trusted as the program's code is.
        let original = form.file.resident().is_none().then(|| Box::new(original));
        Ok(Self { original, ..form })
    }

    /// A page followed by [`slash::SCRIPT`].
    pub fn with_script(page: AssetReader) -> Self {
        Self { mark: ".slash", tail: slash::SCRIPT.into(), ..Self::new(page, Coding::Identity) }
    }

    pub fn has_script(&self) -> bool {
        self.coding == Coding::Identity && !self.tail.is_empty()
    }

    pub fn len(&self) -> u64 {
        self.head.len() as u64 + self.file.metadata().size() + self.tail.len() as u64
    }

    /// What lies in `range`. Some of the pieces may be empty.
    pub fn pieces(&self, range: &Range<u64>) -> [Piece; 3] {
        let within = |start: u64, len: u64| {
            let offset = |at: u64| at.saturating_sub(start).min(len);
            offset(range.start)..offset(range.end)
        };
        let part = |bytes: &Bytes, start| {
            let part = within(start, bytes.len() as u64);
            Piece::Bytes(bytes.slice(part.start as usize..part.end as usize))
        };
        let (start, size) = (self.head.len() as u64, self.file.metadata().size());
        [part(&self.head, 0), Piece::File(within(start, size)), part(&self.tail, start + size)]
    }
}
