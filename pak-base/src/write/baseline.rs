//! Borrowing CRCs from an earlier archive of the same folder.
//!
//! In a macro, which Cargo builds unoptimised, comparing bytes is many times faster than taking
//! their CRC. And after an edit nearly every file is as it was.

use std::fs::File;
use std::path::Path;

use super::store::Store;
use super::writer::Writer;
use crate::error::{Context, Result};
use crate::format::{Extent, Header, Place, Table, TableCheck};
use crate::sys::{self, Stat};

const CHUNK: usize = 128 << 10;
/// Below this mean size of a file, checking the earlier table costs more than it saves.
const WORTHWHILE_SIZE: u64 = 8 << 10;

pub(super) struct Baseline<'a> {
    path: &'a Path,
    archive: File,
    header: Header,
    rows: Vec<u8>,
    old: Vec<u8>,
    new: Vec<u8>,
}

impl<'a> Baseline<'a> {
    /// `None` if the archive at `path` would not help with these files, or cannot be read.
    pub fn open(path: &'a Path, stats: &[Stat]) -> Option<Self> {
        let total: u64 = stats.iter().map(|stat| stat.size).sum();
        if total < WORTHWHILE_SIZE * stats.len() as u64 {
            return None;
        }
        let archive = File::open(path).ok()?;
        let mut start = [0; Header::SIZE];
        (&archive).read_exact_at(&mut start, 0).ok()?;
        let header = Header::parse(&start, archive.metadata().ok()?.len()).ok()?;
        let mut rows = vec![0; header.table_size()];
        (&archive).read_exact_at(&mut rows, header.table_start()).ok()?;
        TableCheck::new(header).finish(&rows).ok()?;
        Some(Self { path, archive, header, rows, old: vec![0; CHUNK], new: vec![0; CHUNK] })
    }

    /// Adds the earlier copy of `name`, if that has the very same bytes as the file at `path`.
    pub fn add_if_unchanged(
        &mut self,
        writer: &mut Writer<'_>,
        name: &str,
        path: &Path,
        size: u64,
    ) -> Result<Option<Extent>> {
        let Some(old) = self.same_bytes(name, path, size) else { return Ok(None) };
        let mut done = 0;
        let mut copy = |buffer: &mut [u8]| {
            let count = (old.size - done).min(buffer.len() as u64) as usize;
            (&self.archive)
                .read_exact_at(&mut buffer[..count], old.offset + done)
                .context("read", self.path)?;
            done += count as u64;
            Ok(count)
        };
        let span = writer.append(&mut copy)?;
        writer.keep(Extent { crc: old.crc, ..span }).map(Some)
    }

    /// A failure counts as a difference: the ordinary way then meets it, and reports it.
    fn same_bytes(&mut self, name: &str, path: &Path, size: u64) -> Option<Extent> {
        let table = Table::new(&self.rows, self.header.shape, None);
        let Place::File(old) = table.locate(name)? else { return None };
        let extent = Some(old.extent()).filter(|old| old.size == size && old.codec.is_none())?;
        let file = File::open(path).ok()?;
        for done in (0..=size).step_by(CHUNK) {
            let old = &mut self.old[..(size - done).min(CHUNK as u64) as usize];
            (&self.archive).read_exact_at(old, extent.offset + done).ok()?;
            let count = sys::fill_at(&file, &mut self.new, done).ok()?;
            if self.new[..count] != *old {
                return None;
            }
        }
        Some(extent)
    }
}
