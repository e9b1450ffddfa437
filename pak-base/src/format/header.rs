use byteorder::{ByteOrder, LE};

use super::error::{FormatError, Problem};
use super::{MAX_ALIGN, MAX_COUNT, MAX_TABLE_SIZE, RowLayout, TABLE_ALIGN};
use crate::name;

const COUNT: usize = 6;
const VERSION: usize = 10;
const ROW_SIZE: usize = 12;
const ALIGN_LOG2: usize = 14;
const RESERVED: usize = 15;
const LENGTH: usize = 16;
const TABLE_CRC: usize = 24;
const HEADER_CRC: usize = 28;

/// The record at the start of an archive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// The number of descriptors.
    pub count: usize,
    /// How they are laid out.
    pub layout: RowLayout,
    /// Files lie at multiples of two to this power.
    pub align_log2: u8,
    /// The size of the whole archive.
    pub length: u64,
    /// The CRC-32 of the table.
    pub table_crc: u32,
}

impl Header {
    /// Its size on disk.
    pub const SIZE: usize = 32;
    /// What an archive starts with.
    pub const MAGIC: &[u8; 6] = b"BSTPAK";
    /// The newest format version.
    const NEWEST: u16 = 2;

    /// Checks the header at the start of `bytes`, for an archive with `available` bytes in all.
    pub fn parse(bytes: &[u8], available: u64) -> Result<Self, FormatError> {
        Self::parse_checked(bytes, available).map_err(FormatError)
    }

    fn parse_checked(bytes: &[u8], available: u64) -> Result<Self, Problem> {
        // An LFS pointer is not reported as foreign, since a game skips foreign files in silence.
        if bytes.starts_with(b"version https://git-lfs") {
            return Err(Problem::Damaged("it is a Git LFS pointer; run `git lfs pull`"));
        }
        if bytes.is_empty() || !(bytes.starts_with(Self::MAGIC) || Self::MAGIC.starts_with(bytes)) {
            return Err(Problem::Foreign(recognise(bytes)));
        }
        // The version comes before the rest, which a newer archive may lay out differently.
        match bytes.get(VERSION..VERSION + 2).map(LE::read_u16) {
            Some(0) => return Err(Problem::Damaged("its format version is 0")),
            Some(version) if version > Self::NEWEST => return Err(Problem::Newer { version }),
            _ => {}
        }
        let Some(bytes) = bytes.first_chunk::<{ Self::SIZE }>() else {
            return Err(Problem::Truncated { needed: Self::SIZE as u64, found: available });
        };
        if !Self::is_sealed(bytes) {
            return Err(Problem::Damaged("its header does not match its checksum"));
        }
        if bytes[RESERVED] != 0 {
            return Err(Problem::Damaged("a reserved byte of its header is not zero"));
        }
        let header = Self::decode(bytes);
        header.check_layout()?;
        if header.length > available {
            return Err(Problem::Truncated { needed: header.length, found: available });
        }
        Ok(header)
    }

    /// Whether a header's worth of `bytes` has the magic and matches its checksum.
    pub fn is_sealed(bytes: &[u8]) -> bool {
        bytes.starts_with(Self::MAGIC)
            && crc32fast::hash(&bytes[..HEADER_CRC]) == LE::read_u32(&bytes[HEADER_CRC..])
    }

    fn check_layout(&self) -> Result<(), Problem> {
        let row_size = usize::from(self.layout.row_size);
        let name_width = row_size.saturating_sub(RowLayout::fields_size(self.layout.has_codecs));
        if name_width % TABLE_ALIGN != 0 || !(TABLE_ALIGN..=name::MAX_LEN).contains(&name_width) {
            return Err(Problem::Damaged(
                "its descriptor size is impossible for names of up to 1024 bytes",
            ));
        }
        if u32::from(self.align_log2) > MAX_ALIGN.ilog2() {
            return Err(Problem::Damaged("its alignment is over 4096"));
        }
        check_limits(self.count, row_size)?;
        match self.length.checked_sub(self.table_size() as u64) {
            Some(start) if start >= Self::SIZE as u64 && start % TABLE_ALIGN as u64 == 0 => Ok(()),
            _ => Err(Problem::Damaged("its table does not fit its length")),
        }
    }

    /// Reads the fields of a header that is known to be sound.
    #[inline]
    pub fn decode(bytes: &[u8]) -> Self {
        let bytes = &bytes[..Self::SIZE];
        Self {
            count: LE::read_u32(&bytes[COUNT..]) as usize,
            layout: RowLayout {
                row_size: LE::read_u16(&bytes[ROW_SIZE..]),
                has_codecs: LE::read_u16(&bytes[VERSION..]) > 1,
            },
            align_log2: bytes[ALIGN_LOG2],
            length: LE::read_u64(&bytes[LENGTH..]),
            table_crc: LE::read_u32(&bytes[TABLE_CRC..]),
        }
    }

    /// The bytes on disk, checksum included.
    #[cfg(feature = "std")]
    pub fn encode(&self) -> [u8; Self::SIZE] {
        let mut bytes = [0; Self::SIZE];
        bytes[..COUNT].copy_from_slice(Self::MAGIC);
        LE::write_u32(&mut bytes[COUNT..], self.count as u32);
        LE::write_u16(&mut bytes[VERSION..], self.version());
        LE::write_u16(&mut bytes[ROW_SIZE..], self.layout.row_size);
        bytes[ALIGN_LOG2] = self.align_log2;
        LE::write_u64(&mut bytes[LENGTH..], self.length);
        LE::write_u32(&mut bytes[TABLE_CRC..], self.table_crc);
        let crc = crc32fast::hash(&bytes[..HEADER_CRC]);
        LE::write_u32(&mut bytes[HEADER_CRC..], crc);
        bytes
    }

    /// The format version.
    pub fn version(&self) -> u16 {
        if self.layout.has_codecs { 2 } else { 1 }
    }

    /// The alignment of files, in bytes.
    pub fn align(&self) -> usize {
        1 << self.align_log2
    }

    /// The size of the table, in bytes.
    pub fn table_size(&self) -> usize {
        self.count * usize::from(self.layout.row_size)
    }

    /// The offset of the table, which is also the end of the files' bytes.
    pub fn table_start(&self) -> u64 {
        self.length - self.table_size() as u64
    }
}

pub(super) fn check_limits(count: usize, row_size: usize) -> Result<(), Problem> {
    if count > MAX_COUNT {
        Err(Problem::PastLimit("4,000,000 files"))
    } else if count as u64 * row_size as u64 > MAX_TABLE_SIZE {
        Err(Problem::PastLimit("1 GiB for the table of names"))
    } else {
        Ok(())
    }
}

/// Names the other formats that people are likely to hand us.
fn recognise(bytes: &[u8]) -> Option<&'static str> {
    Some(match bytes {
        [] => "empty",
        [b'P', b'A', b'C', b'K', ..] => "a Quake pak",
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => "a zip file",
        [0x1f, 0x8b, ..] => "a gzip file",
        _ if super::Executable::recognize(bytes).is_some() => "an executable",
        _ => return None,
    })
}
