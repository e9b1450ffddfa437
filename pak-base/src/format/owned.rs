//! Tables that own their bytes: those being written, and those read from a file.

use super::error::FormatError;
use super::header::check_limits;
use super::index::{Builder, Index};
use super::{MAX_COUNT, Record, RowLayout, TABLE_ALIGN, Table};
use crate::sys;

/// The bytes of the table for `records`, which are sorted and valid, and the layout of its rows.
/// It is of version 1, which every release reads, unless a file is compressed.
pub fn encode_table(records: &[Record<'_>]) -> Result<(Vec<u8>, RowLayout), FormatError> {
    let longest = records.iter().map(|record| record.name.len()).max().unwrap_or(1);
    let has_codecs = records.iter().any(|record| record.extent.codec.is_some());
    let row_size = longest.next_multiple_of(TABLE_ALIGN) + RowLayout::fields_size(has_codecs);
    let layout = RowLayout { row_size: row_size as u16, has_codecs };
    check_limits(records.len(), row_size).map_err(FormatError)?;
    let mut rows = vec![0; records.len() * row_size];
    for (record, row) in records.iter().zip(rows.chunks_exact_mut(row_size)) {
        record.encode(row, layout);
    }
    Ok((rows, layout))
}

/// A table in memory, with an index of its own.
pub struct OwnedTable {
    rows: Vec<u8>,
    layout: RowLayout,
    buckets: Option<Vec<u8>>,
    /// Random, so that a forged pack cannot crowd its names into one slot.
    seed: u64,
}

impl OwnedTable {
    /// `rows` must have passed `TableCheck`, or come from [`encode_table`].
    pub fn new(rows: Vec<u8>, layout: RowLayout) -> Self {
        let seed = sys::random();
        let mut builder = Builder::new(seed);
        // One forged name can imply 511 folders. Past this bound, binary search is the better deal.
        let bounded = Table::new(&rows, layout, None).iter().all(|descriptor| {
            builder.push(descriptor.name_bytes(), descriptor.is_dir());
            builder.hashes().len() <= 2 * MAX_COUNT
        });
        let buckets = bounded.then(|| builder.finish());
        Self { rows, layout, buckets, seed }
    }

    /// Borrows it.
    pub fn table(&self) -> Table<'_> {
        let index = self.buckets.as_deref().map(|buckets| Index { buckets, seed: self.seed });
        Table::new(&self.rows, self.layout, index)
    }
}
