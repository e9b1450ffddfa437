//! Facts about a pack as a whole, such as `pak info` shows.

use std::collections::HashSet;

use pak_base::format::{Header, TABLE_ALIGN};

use super::PakFile;

impl PakFile {
    /// The version of the format that it is written in.
    pub fn format_version(&self) -> u16 {
        self.header().version()
    }

    /// The size of the table in bytes, which is about what the open pack takes in memory.
    pub fn table_size(&self) -> u64 {
        self.header().table_size() as u64
    }

    /// The CRC-32 of the table. The table holds each file's CRC, so this covers the whole pack.
    pub fn table_crc32(&self) -> u32 {
        self.header().table_crc
    }

    /// How many bytes compaction would free. No file's bytes are read to work it out.
    pub fn dead_space(&self) -> u64 {
        // The sums saturate, since the sizes in a forged table can add up to anything.
        let pad = |end: u64, align: usize| end.saturating_add(end.wrapping_neg() % align as u64);
        let mut seen = HashSet::new();
        let distinct = self.files().filter(|file| file.size() > 0 && seen.insert(file.extent()));
        let data_end = distinct.fold(Header::SIZE as u64, |end, file| {
            pad(end, self.align()).saturating_add(file.stored_size())
        });
        self.header().table_start().saturating_sub(pad(data_end, TABLE_ALIGN))
    }
}
