//! One row of the table: its layout in bytes, reading it, and writing it.

use core::fmt;

use byteorder::{ByteOrder, LE};

use crate::codec::Codec;

// Where each field lies, counted from the end of the padded name.
const OFFSET: usize = 0;
const SIZE: usize = 8;
const MTIME: usize = 16;
const CRC: usize = 24;
const NAME_LEN: usize = 28;
const FLAGS: usize = 30;
const CODEC: usize = 31;
/// The size of the fields that every version has.
const FIELDS_SIZE: usize = 32;
/// The size of the one that version 2 puts after them.
const STORED_SIZE: usize = 8;

const EXECUTABLE: u8 = 1;
const EMPTY_FOLDER: u8 = 2;

const UNCOMPRESSED: u8 = 0;
const DEFLATE: u8 = 1;
const ZSTD: u8 = 2;

/// How the rows of a table are laid out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RowLayout {
    /// The size of one descriptor.
    pub row_size: u16,
    /// Whether each has a codec and a stored size, as in version 2.
    pub has_codecs: bool,
}

impl RowLayout {
    /// The size of everything but the name.
    pub(super) fn fields_size(has_codecs: bool) -> usize {
        if has_codecs { FIELDS_SIZE + STORED_SIZE } else { FIELDS_SIZE }
    }
}

/// One row of an archive's table: a file, or a folder with nothing in it.
#[derive(Clone, Copy)]
pub struct Descriptor<'a> {
    name: &'a [u8],
    fields: &'a [u8; FIELDS_SIZE],
    stored: Option<&'a [u8; STORED_SIZE]>,
}

impl<'a> Descriptor<'a> {
    /// Splits a row into its descriptor and the padding of its name. `None` if the name's stated
    /// length does not fit.
    #[inline]
    pub(super) fn parse(row: &'a [u8], layout: RowLayout) -> Option<(Self, &'a [u8])> {
        let (row, stored) = match row.split_last_chunk() {
            Some((row, stored)) if layout.has_codecs => (row, Some(stored)),
            _ => (row, None),
        };
        let (padded, fields) = row.split_last_chunk()?;
        let (name, padding) = padded.split_at_checked(LE::read_u16(&fields[NAME_LEN..]).into())?;
        Some((Self { name, fields, stored }, padding))
    }

    /// The same descriptor, as seen from the folder whose name and slash take `skip` bytes.
    pub(super) fn relative(self, skip: usize) -> Option<Self> {
        Some(Self { name: self.name.get(skip..)?, ..self })
    }

    /// The name, with `/` between folders.
    pub fn name(&self) -> &'a str {
        // Printing the `Utf8Error` would add to every executable.
        let name = core::str::from_utf8(self.name).ok();
        name.expect("names are checked when an archive is opened")
    }

    /// Where the file's stored bytes start, counted from the start of the archive. 0 if it has none.
    #[inline]
    pub fn offset(&self) -> u64 {
        LE::read_u64(&self.fields[OFFSET..])
    }

    /// The size in bytes, before any compression.
    #[inline]
    pub fn size(&self) -> u64 {
        LE::read_u64(&self.fields[SIZE..])
    }

    /// How many bytes lie at the [`offset`](Self::offset). It is less than the size if the file is
    /// compressed, and otherwise equal.
    #[inline]
    pub fn stored_size(&self) -> u64 {
        self.stored.map_or(self.size(), |stored| u64::from_le_bytes(*stored))
    }

    /// How the file is compressed, if it is.
    pub fn codec(&self) -> Option<Codec> {
        // In version 1 this byte may hold anything.
        match self.stored.map(|_| self.fields[CODEC])? {
            DEFLATE => Some(Codec::Deflate),
            ZSTD => Some(Codec::Zstd),
            _ => None,
        }
    }

    /// The modification time in Unix seconds, if one was recorded.
    pub fn mtime(&self) -> Option<i64> {
        Some(LE::read_i64(&self.fields[MTIME..])).filter(|&seconds| seconds != 0)
    }

    /// The modification time, if one was recorded and this system can represent it.
    #[cfg(feature = "std")]
    pub fn modified(&self) -> Option<std::time::SystemTime> {
        self.mtime().and_then(crate::sys::from_unix_seconds)
    }

    /// The recorded CRC-32 of the file's bytes, before any compression.
    pub fn crc32(&self) -> u32 {
        LE::read_u32(&self.fields[CRC..])
    }

    /// Whether the file had an executable bit when it was packed.
    pub fn is_executable(&self) -> bool {
        self.fields[FLAGS] == EXECUTABLE
    }

    /// Whether this is an empty folder. Other folders have no descriptor: names imply them.
    pub fn is_dir(&self) -> bool {
        self.fields[FLAGS] == EMPTY_FOLDER
    }

    #[doc(hidden)]
    pub fn name_bytes(&self) -> &'a [u8] {
        self.name
    }

    pub(super) fn has_known_codec(&self) -> bool {
        self.stored.is_none() || self.fields[CODEC] == UNCOMPRESSED || self.codec().is_some()
    }

    pub(super) fn has_known_flags(&self) -> bool {
        matches!(self.fields[FLAGS], 0 | EXECUTABLE | EMPTY_FOLDER)
    }

    #[doc(hidden)]
    #[cfg(feature = "std")]
    pub fn extent(&self) -> Extent {
        Extent {
            offset: self.offset(),
            stored: self.stored_size(),
            codec: self.codec(),
            size: self.size(),
            crc: self.crc32(),
        }
    }

    #[doc(hidden)]
    #[cfg(feature = "std")]
    pub fn record(&self) -> Record<'a> {
        Record {
            name: self.name(),
            extent: self.extent(),
            mtime: self.mtime().unwrap_or(0),
            is_executable: self.is_executable(),
            is_dir: self.is_dir(),
        }
    }
}

impl fmt::Debug for Descriptor<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Descriptor")
            .field("name", &self.name())
            .field("offset", &self.offset())
            .field("size", &self.size())
            .finish_non_exhaustive()
    }
}

with_std! {
    /// A run of bytes in an archive. The default is that of everything empty.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub struct Extent {
        /// From the start of the archive.
        pub offset: u64,
        /// How many bytes lie there.
        pub stored: u64,
        /// How they are compressed, if they are.
        pub codec: Option<Codec>,
        /// The size of the original.
        pub size: u64,
        /// The CRC-32 of the original.
        pub crc: u32,
    }

    /// A descriptor that is yet to be written.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Record<'a> {
        /// In its stored form.
        pub name: &'a str,
        /// Where the file's bytes are.
        pub extent: Extent,
        /// Unix seconds, or 0 for none.
        pub mtime: i64,
        /// Whether the file has an executable bit.
        pub is_executable: bool,
        /// Whether it is an empty folder.
        pub is_dir: bool,
    }

    impl Record<'_> {
        /// Fills a row of zeros.
        pub(super) fn encode(&self, row: &mut [u8], layout: RowLayout) {
            let (name, fields) = row.split_at_mut(row.len() - RowLayout::fields_size(layout.has_codecs));
            name[..self.name.len()].copy_from_slice(self.name.as_bytes());
            LE::write_u64(&mut fields[OFFSET..], self.extent.offset);
            LE::write_u64(&mut fields[SIZE..], self.extent.size);
            LE::write_i64(&mut fields[MTIME..], self.mtime);
            LE::write_u32(&mut fields[CRC..], self.extent.crc);
            LE::write_u16(&mut fields[NAME_LEN..], self.name.len() as u16);
            fields[FLAGS] = match (self.is_dir, self.is_executable) {
                (true, _) => EMPTY_FOLDER,
                (false, true) => EXECUTABLE,
                (false, false) => 0,
            };
            if layout.has_codecs {
                fields[CODEC] = match self.extent.codec {
                    None => UNCOMPRESSED,
                    Some(Codec::Deflate) => DEFLATE,
                    Some(Codec::Zstd) => ZSTD,
                };
                LE::write_u64(&mut fields[FIELDS_SIZE..], self.extent.stored);
            }
        }
    }
}
