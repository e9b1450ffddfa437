//! What the `pak` command shows of a pack file, beyond the public interface.

use std::collections::HashSet;
use std::path::Path;

use super::PakFile;
use pak_base::error::Result;
use pak_base::format::{self, Descriptor, Header, TABLE_ALIGN};
use pak_base::sys;

/// An archive's header, and what follows from its table.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// The format version.
    pub version: u16,
    /// The size of one descriptor.
    pub descriptor_size: usize,
    /// The size of the table.
    pub table_size: u64,
    /// The CRC-32 of the table.
    pub table_crc: u32,
    /// The bytes that compaction would drop.
    pub dead_space: u64,
}

impl Layout {
    /// Works it out without reading any file's bytes.
    pub fn of(pack: &PakFile) -> Self {
        let header = pack.header();
        let table_size = header.table_size() as u64;
        // Saturating, since the ranges of a forged table can add up to anything.
        let pad = |end: u64, align: usize| end.saturating_add(end.wrapping_neg() % align as u64);
        let mut seen = HashSet::new();
        let distinct = pack.files().filter(|file| file.size() > 0 && seen.insert(file.extent()));
        let data_end = distinct.fold(Header::SIZE as u64, |end, file| {
            pad(end, pack.align()).saturating_add(file.size())
        });
        Self {
            version: header.version(),
            descriptor_size: header.shape.row_size.into(),
            table_size,
            table_crc: header.table_crc,
            dead_space: header.table_start().saturating_sub(pad(data_end, TABLE_ALIGN)),
        }
    }
}

/// Fills `buffer` from `offset` in one of the pack's files. No checksum is checked.
pub fn read_part(
    pack: &PakFile,
    file: Descriptor<'_>,
    buffer: &mut [u8],
    offset: u64,
) -> Result<()> {
    pack.read_exact_at(buffer, file.offset() + offset)
}

/// Whether the file at `path` can be read, and starts as an executable or a library does.
pub fn is_program(path: &Path) -> bool {
    let mut start = [0; 4];
    sys::open_regular(path).is_ok_and(|file| sys::fill_at(&file, &mut start, 0).is_ok())
        && format::is_program(&start)
}
