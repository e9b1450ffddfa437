//! The ways in which one file can be sent: plain, precompressed, or as an archive stores it.

use std::ops::Range;

use bytes::Bytes;
use pak_core::{AssetReader, Codec};

use crate::accept::Coding;

/// Starts a gzip file that holds deflate, with no name, no time and an unknown system (RFC 1952).
const GZIP_HEADER: &[u8] = &[0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0xff];

/// An open file. It is boxed because a reader is large, and is moved many times in a request.
pub(crate) type File = Box<AssetReader>;

/// One way to send a file. Its bytes are `prefix`, then those of `file`, then `suffix`.
pub(crate) struct Variant {
    pub file: File,
    /// The contents of `file`, if they are in memory.
    pub bytes: Option<Bytes>,
    pub coding: Coding,
    /// Ends the `ETag`, so that no two variants of a file have the same one.
    pub tag_suffix: &'static str,
    /// The file that was asked for, if `file` is a compressed copy of it.
    pub original: Option<File>,
    /// Whether `original` must be decoded once to check `file`, which has no CRC of its own.
    pub needs_crc_check: bool,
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
    /// A file whose bytes are in `coding` already.
    pub fn new(file: File, coding: Coding) -> Self {
        Self {
            bytes: file.resident().map(Bytes::from_static),
            file,
            coding,
            tag_suffix: coding.extension(),
            original: None,
            needs_crc_check: false,
            prefix: Bytes::new(),
            suffix: Bytes::new(),
        }
    }

    pub fn plain(file: File) -> Self {
        Self::new(file, Coding::Identity)
    }

    /// A precompressed copy of `original`, such as `app.js.gz` for `app.js`.
    pub fn sibling(original: File, sibling: File, coding: Coding) -> Self {
        Self { original: Some(original), ..Self::new(sibling, coding) }
    }

    /// The compressed bytes that an archive holds for `original`, if they can be sent as `coding`.
    /// If they cannot, this gives `original` back.
    pub fn as_stored(original: File, coding: Coding) -> Result<Self, File> {
        let Some((codec, file)) = original.stored() else { return Err(original) };
        let (size, crc) = (original.metadata().size(), original.metadata().crc32());
        let mut variant = match (codec, coding, crc) {
            (Codec::Zstd, Coding::Zstd, _) => {
                Self { tag_suffix: ".zstd", ..Self::new(file.into(), coding) }
            }
            (Codec::Deflate, Coding::Gzip, Some(crc)) => Self {
                tag_suffix: ".gzip",
                prefix: GZIP_HEADER.into(),
                // gzip records the size modulo 2^32.
                suffix: [crc, size as u32].map(u32::to_le_bytes).concat().into(),
                ..Self::new(file.into(), coding)
            },
            _ => return Err(original),
        };
        // Embedded bytes are trusted, as the program's code is.
        variant.needs_crc_check = variant.bytes.is_none();
        variant.original = Some(original);
        Ok(variant)
    }

    /// A page followed by a script.
    pub fn with_script(page: File, script: &'static str) -> Self {
        Self { tag_suffix: ".slash", suffix: script.into(), ..Self::plain(page) }
    }

    pub fn has_script(&self) -> bool {
        self.coding == Coding::Identity && !self.suffix.is_empty()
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
