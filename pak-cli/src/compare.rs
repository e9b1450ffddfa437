//! Whether two files hold the same bytes. Equal checksums do not prove it, so both are read.

use std::collections::HashMap;

use crate::failure::Result;
use crate::leaf::Leaf;

const CHUNK: usize = 128 << 10;

/// Compares files, of which each side's packed ones lie in one file on disk.
#[derive(Default)]
pub struct Comparer {
    buffer: Vec<u8>,
    /// By both offsets, both checksums and the size, since a million names can share one range.
    verdicts: HashMap<([(u64, u32); 2], u64), bool>,
}

impl Comparer {
    /// Whether they agree in their contents and, where both have one, their executable bit.
    pub fn same(&mut self, a: &Leaf<'_>, b: &Leaf<'_>) -> Result<bool> {
        let modes = a.is_executable().zip(b.is_executable());
        Ok(modes.is_none_or(|(a, b)| a == b) && self.same_contents(a, b)?)
    }

    pub fn same_contents(&mut self, a: &Leaf<'_>, b: &Leaf<'_>) -> Result<bool> {
        if a.is_folder() != b.is_folder() || a.size() != b.size() {
            return Ok(false);
        }
        if a.size() == 0 {
            return Ok(true);
        }
        let (Leaf::Packed(pack_a, row_a), Leaf::Packed(pack_b, row_b)) = (a, b) else {
            return self.same_bytes(a, b);
        };
        let ranges = [(pack_a, row_a), (pack_b, row_b)]
            .map(|(pack, row)| (pack.offset() + row.offset(), row.crc32()));
        let same = match self.verdicts.get(&(ranges, a.size())) {
            Some(&same) => same,
            None => self.same_bytes(a, b)?,
        };
        self.verdicts.insert((ranges, a.size()), same);
        Ok(same)
    }

    fn same_bytes(&mut self, a: &Leaf<'_>, b: &Leaf<'_>) -> Result<bool> {
        self.buffer.resize(2 * CHUNK, 0);
        let (left, right) = self.buffer.split_at_mut(CHUNK);
        let (mut read_a, mut read_b) = (a.open()?, b.open()?);
        for offset in (0..a.size()).step_by(CHUNK) {
            let count = (a.size() - offset).min(CHUNK as u64) as usize;
            read_a(&mut left[..count])?;
            read_b(&mut right[..count])?;
            if left[..count] != right[..count] {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
