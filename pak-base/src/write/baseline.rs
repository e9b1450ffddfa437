//! Copying unchanged files, with their CRCs, from an earlier archive of the same folder.
//!
//! In a macro, which Cargo builds unoptimised, copying bytes is many times faster than taking
//! their CRC. And after an edit nearly every file is as it was.

use std::fs::File;
use std::path::Path;

use super::{CopySource, Store, Writer};
use crate::error::{Context, Result};
use crate::format::{Extent, Header, Table, TableCheck};
use crate::progress::Meter;
use crate::sys::Stat;

/// Below this mean size of a file, checking the earlier table costs more than it saves.
const WORTHWHILE_SIZE: u64 = 8 << 10;

/// An archive that was written from the same folder.
#[derive(Clone, Copy)]
pub struct Earlier<'a> {
    /// Where it is.
    pub path: &'a Path,
    /// Given a row of the new archive and one of this, whether their files have the same bytes.
    pub is_unchanged: &'a dyn Fn(usize, usize) -> bool,
}

pub(super) struct Baseline<'a> {
    earlier: Earlier<'a>,
    archive: File,
    header: Header,
    rows: Vec<u8>,
}

impl<'a> Baseline<'a> {
    /// `None` if the `earlier` archive would not help with these files, or cannot be read.
    pub fn open(earlier: Earlier<'a>, stats: &[Stat]) -> Option<Self> {
        let total: u64 = stats.iter().map(|stat| stat.size).sum();
        if total < WORTHWHILE_SIZE * stats.len() as u64 {
            return None;
        }
        let archive = File::open(earlier.path).ok()?;
        let mut start = [0; Header::SIZE];
        (&archive).read_exact_at(&mut start, 0).ok()?;
        let header = Header::parse(&start, archive.metadata().ok()?.len()).ok()?;
        let mut rows = vec![0; header.table_size()];
        (&archive).read_exact_at(&mut rows, header.table_start()).ok()?;
        TableCheck::new(header).finish(&rows).ok()?;
        Some(Self { earlier, archive, header, rows })
    }

    /// Where the earlier archive has the file `name`, which is now in `row`, if it is unchanged.
    pub fn find_unchanged(&self, row: usize, name: &str) -> Option<Extent> {
        let table = Table::new(&self.rows, self.header.layout, None);
        let old_row =
            table.rows_at(name).next().filter(|&old| (self.earlier.is_unchanged)(row, old))?;
        Some(table.row(old_row).extent()).filter(|old| old.codec.is_none())
    }
}

impl CopySource for Baseline<'_> {
    fn copy_stored(
        &self,
        writer: &mut Writer<'_>,
        name: &str,
        old: Extent,
        meter: &mut Meter<'_>,
    ) -> Result<Extent> {
        let mut done = 0;
        let copy = writer.append(&mut |buffer| {
            let count = (old.size - done).min(buffer.len() as u64);
            (&self.archive)
                .read_exact_at(&mut buffer[..count as usize], old.offset + done)
                .context("read", self.earlier.path)?;
            done += count;
            meter.advance(name, count).map(|()| count as usize)
        })?;
        writer.keep(Extent { crc: old.crc, ..copy })
    }
}
