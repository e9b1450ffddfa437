//! Tables that own their bytes: those being written, and those read from a file.

use super::error::FormatError;
use super::header::check_limits;
use super::index::{Builder, Index};
use super::{Descriptor, MAX_COUNT, Record, TABLE_ALIGN, Table};
use crate::sys;

/// The bytes of the table for `records`, which are sorted and valid, and the size of its rows.
pub fn encode_table(records: &[Record<'_>]) -> Result<(Vec<u8>, usize), FormatError> {
    let longest = records.iter().map(|record| record.name.len()).max().unwrap_or(1);
    let row_size = longest.next_multiple_of(TABLE_ALIGN) + Descriptor::FIELDS_SIZE;
    check_limits(records.len(), row_size).map_err(FormatError)?;
    let mut rows = vec![0; records.len() * row_size];
    for (record, row) in records.iter().zip(rows.chunks_exact_mut(row_size)) {
        record.encode(row);
    }
    Ok((rows, row_size))
}

/// A table in memory, with an index of its own.
pub struct OwnedTable {
    rows: Vec<u8>,
    row_size: usize,
    buckets: Option<Vec<u8>>,
    /// Random, so that a forged pack cannot crowd its names into one slot.
    seed: u64,
}

impl OwnedTable {
    /// `rows` must have passed `TableCheck`, or come from [`encode_table`].
    pub fn new(rows: Vec<u8>, row_size: usize) -> Self {
        let seed = sys::random();
        let mut builder = Builder::new(seed);
        // One forged name can imply 511 folders. Past this bound, binary search is the better deal.
        let bounded = Table::new(&rows, row_size, None).iter().all(|descriptor| {
            builder.push(descriptor.name_bytes(), descriptor.is_dir());
            builder.hashes().len() <= 2 * MAX_COUNT
        });
        let buckets = bounded.then(|| builder.finish());
        Self { rows, row_size, buckets, seed }
    }

    /// Borrows it.
    #[inline]
    pub fn table(&self) -> Table<'_> {
        let index = self.buckets.as_deref().map(|buckets| Index { buckets, seed: self.seed });
        Table::new(&self.rows, self.row_size, index)
    }
}
