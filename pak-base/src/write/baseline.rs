//! Copying unchanged files, with their CRCs, from an earlier archive of the same folder.
//!
//! In a macro, which Cargo builds unoptimised, copying bytes is many times faster than taking
//! their CRC. And after an edit nearly every file is as it was.

use std::fs::File;
use std::path::Path;

use super::store::Store;
use super::writer::Writer;
use crate::error::{Context, Result};
use crate::format::{Extent, Header, Table, TableCheck};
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

    /// Adds the earlier copy of the file `name`, which is now in `row`, if it has not changed.
    pub fn add_if_unchanged(
        &mut self,
        writer: &mut Writer<'_>,
        row: usize,
        name: &str,
    ) -> Result<Option<Extent>> {
        let table = Table::new(&self.rows, self.header.layout, None);
        let old_row =
            table.rows_at(name).next().filter(|&old| (self.earlier.is_unchanged)(row, old));
        let old = old_row.map(|old| table.row(old).extent()).filter(|old| old.codec.is_none());
        let Some(old) = old else { return Ok(None) };
        let mut done = 0;
        let mut copy = |buffer: &mut [u8]| {
            let count = (old.size - done).min(buffer.len() as u64) as usize;
            (&self.archive)
                .read_exact_at(&mut buffer[..count], old.offset + done)
                .context("read", self.earlier.path)?;
            done += count as u64;
            Ok(count)
        };
        let span = writer.append(&mut copy)?;
        writer.keep(Extent { crc: old.crc, ..span }).map(Some)
    }
}
