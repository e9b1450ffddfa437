use core::fmt;

use byteorder::{ByteOrder, LE};

// Where each field lies, counted from the end of the padded name.
const OFFSET: usize = 0;
const SIZE: usize = 8;
const MTIME: usize = 16;
const CRC: usize = 24;
const NAME_LEN: usize = 28;
const FLAGS: usize = 30;

const EXECUTABLE: u8 = 1;
const EMPTY_FOLDER: u8 = 2;

/// One row of an archive's table: a file, or a folder with nothing in it.
#[derive(Clone, Copy)]
pub struct Descriptor<'a> {
    name: &'a [u8],
    fields: &'a [u8; Descriptor::FIELDS_SIZE],
}

impl<'a> Descriptor<'a> {
    /// The size of everything but the name.
    pub const FIELDS_SIZE: usize = 32;

    /// Splits a row into its descriptor and the padding of its name. `None` if the name's stated
    /// length does not fit.
    #[inline]
    pub(super) fn parse(row: &'a [u8]) -> Option<(Self, &'a [u8])> {
        let (padded, fields) = row.split_last_chunk()?;
        let (name, padding) = padded.split_at_checked(LE::read_u16(&fields[NAME_LEN..]).into())?;
        Some((Self { name, fields }, padding))
    }

    /// The same descriptor, as seen from the folder whose name and slash take `skip` bytes.
    #[inline]
    pub(super) fn relative(self, skip: usize) -> Self {
        Self { name: &self.name[skip..], ..self }
    }

    /// The name, with `/` between folders.
    pub fn name(&self) -> &'a str {
        core::str::from_utf8(self.name).expect("names are checked when an archive is opened")
    }

    /// Where the file's bytes start, counted from the start of the archive. 0 if it has none.
    #[inline]
    pub fn offset(&self) -> u64 {
        LE::read_u64(&self.fields[OFFSET..])
    }

    /// The size in bytes.
    #[inline]
    pub fn size(&self) -> u64 {
        LE::read_u64(&self.fields[SIZE..])
    }

    /// The modification time in Unix seconds, if one was recorded.
    pub fn mtime(&self) -> Option<i64> {
        Some(LE::read_i64(&self.fields[MTIME..])).filter(|&seconds| seconds != 0)
    }

    /// The recorded CRC-32 of the file's bytes.
    pub fn crc32(&self) -> u32 {
        LE::read_u32(&self.fields[CRC..])
    }

    /// Whether the file had an executable bit when it was packed.
    pub fn is_executable(&self) -> bool {
        self.fields[FLAGS] == EXECUTABLE
    }

    /// Whether this is an empty folder. Other folders have no descriptor: names imply them.
    #[inline]
    pub fn is_dir(&self) -> bool {
        self.fields[FLAGS] == EMPTY_FOLDER
    }

    #[doc(hidden)]
    #[inline]
    pub fn name_bytes(&self) -> &'a [u8] {
        self.name
    }

    pub(super) fn has_known_flags(&self) -> bool {
        matches!(self.fields[FLAGS], 0 | EXECUTABLE | EMPTY_FOLDER)
    }

    #[doc(hidden)]
    #[cfg(feature = "std")]
    pub fn extent(&self) -> Extent {
        Extent { offset: self.offset(), size: self.size(), crc: self.crc32() }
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
        /// In bytes.
        pub size: u64,
        /// The CRC-32 of the bytes.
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
        pub(super) fn encode(&self, row: &mut [u8]) {
            let (name, fields) = row.split_at_mut(row.len() - Descriptor::FIELDS_SIZE);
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
        }
    }
}
