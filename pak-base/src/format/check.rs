//! What opening an archive checks of its table, in linear time and without allocating.

use super::error::{FormatError, Problem};
use super::{Descriptor, Header};
use crate::name;

/// Checks a table as it arrives, so that a forged header cannot make a reader load a gigabyte
/// of nonsense first.
pub struct TableCheck {
    header: Header,
    next_row: usize,
    /// Entry `n` says whether the first `n` bytes of the latest name are themselves a name.
    /// Comparing neighbours is not enough, as `a` < `a.txt` < `a/b`.
    prefix_is_name: [bool; name::MAX_LEN + 1],
}

impl TableCheck {
    /// Starts on the table that `header` describes.
    pub fn new(header: Header) -> Self {
        Self { header, next_row: 0, prefix_is_name: [false; name::MAX_LEN + 1] }
    }

    /// Checks the rows that `table`, a growing start of the table, has gained since the last call.
    pub fn advance(&mut self, table: &[u8]) -> Result<(), FormatError> {
        let layout = self.header.layout;
        let mut rows = table.chunks_exact(layout.row_size.into());
        let latest =
            self.next_row.checked_sub(1).and_then(|row| Descriptor::parse(rows.nth(row)?, layout));
        let mut previous = latest.map_or(&[][..], |(descriptor, _)| descriptor.name_bytes());
        for row in rows {
            previous = self.check_row(row, previous).map_err(FormatError)?;
            self.next_row += 1;
        }
        Ok(())
    }

    /// Checks whatever is left, and the checksum, given the whole table.
    pub fn finish(mut self, table: &[u8]) -> Result<(), FormatError> {
        self.advance(table)?;
        if crc32fast::hash(table) != self.header.table_crc {
            return Err(FormatError(Problem::Damaged("its table does not match its checksum")));
        }
        Ok(())
    }

    fn check_row<'a>(&mut self, bytes: &'a [u8], previous: &[u8]) -> Result<&'a [u8], Problem> {
        let row = self.next_row;
        let refuse = |why| Problem::Descriptor { row, why };
        let (descriptor, padding) = Descriptor::parse(bytes, self.header.layout)
            .ok_or(refuse("has a name longer than its field"))?;
        let name = descriptor.name_bytes();
        name::check(name).map_err(|fault| Problem::Name { row, fault })?;
        if padding.iter().fold(0, |bits, byte| bits | byte) != 0 {
            return Err(refuse("has stray bytes after its name"));
        }
        self.check_order(name, previous).map_err(refuse)?;
        self.check_fields(descriptor).map_err(refuse)?;
        Ok(name)
    }

    fn check_order(&mut self, name: &[u8], previous: &[u8]) -> Result<(), &'static str> {
        let common = name.iter().zip(previous).take_while(|(a, b)| a == b).count();
        if name.get(common) <= previous.get(common) {
            return Err("is out of order, or repeats a name");
        }
        // Shorter prefixes are shared with the previous name, and were checked with it.
        if name[common] == b'/' && self.prefix_is_name[common] {
            return Err("lies inside another descriptor's name");
        }
        self.prefix_is_name[common + 1..name.len()].fill(false);
        self.prefix_is_name[name.len()] = true;
        Ok(())
    }

    fn check_fields(&self, descriptor: Descriptor<'_>) -> Result<(), &'static str> {
        let (offset, size, stored) =
            (descriptor.offset(), descriptor.size(), descriptor.stored_size());
        let past_data =
            offset.checked_add(stored).is_none_or(|end| end > self.header.table_start());
        if !descriptor.has_known_flags() {
            Err("has unknown flags")
        } else if !descriptor.has_known_codec() {
            Err("has an unknown codec")
        } else if descriptor.codec().is_none() && stored != size {
            Err("is not compressed, yet has two sizes")
        } else if descriptor.codec().is_some() && !(1..size).contains(&stored) {
            Err("is compressed, yet to nothing or to no less than its size")
        } else if size == 0 {
            let blank = offset == 0 && descriptor.crc32() == 0;
            if blank { Ok(()) } else { Err("is empty, yet has an offset or a checksum") }
        } else if descriptor.is_dir() {
            Err("is a folder with a size")
        } else if offset < Header::SIZE as u64 || past_data {
            Err("points outside the archive's data")
        } else if offset.trailing_zeros() < self.header.align_log2.into() {
            Err("is not aligned as the header promises")
        } else {
            Ok(())
        }
    }
}
