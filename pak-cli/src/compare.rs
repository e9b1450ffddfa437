//! Whether two files hold the same bytes. Equal checksums do not prove it, so both are read.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;

use pak_base::error::Context;
use pak_base::sys::Stat;
use pak_base::walk::Source;
use pak_core::__private::read_part;
use pak_core::{Descriptor, PakFile, Result};

const CHUNK: usize = 128 << 10;

/// A file or an empty folder, wherever it is.
pub enum Content<'a> {
    Packed(&'a PakFile, Descriptor<'a>),
    Loose(&'a Source, Stat),
}

/// Fills a buffer from an offset. The offsets must follow one another.
type Chunks<'a> = Box<dyn FnMut(&mut [u8], u64) -> Result<()> + 'a>;

impl Content<'_> {
    fn is_dir(&self) -> bool {
        match self {
            Self::Packed(_, row) => row.is_dir(),
            Self::Loose(source, _) => source.is_dir,
        }
    }

    /// `None` on a system whose files have no such bit.
    pub fn is_executable(&self) -> Option<bool> {
        match self {
            Self::Packed(_, row) => Some(row.is_executable()),
            Self::Loose(_, stat) => cfg!(unix).then_some(stat.is_executable),
        }
    }

    fn size(&self) -> u64 {
        match self {
            Self::Packed(_, row) => row.size(),
            Self::Loose(_, stat) => stat.size,
        }
    }

    fn chunks(&self) -> Result<Chunks<'_>> {
        Ok(match self {
            Self::Packed(pack, row) => Box::new(|buffer, at| read_part(pack, *row, buffer, at)),
            Self::Loose(Source { path, .. }, _) => {
                let mut file = File::open(path).context("read", path)?;
                Box::new(move |buffer, _| file.read_exact(buffer).context("read", path))
            }
        })
    }
}

/// Compares files, of which each side's packed ones lie in one file on disk.
#[derive(Default)]
pub struct Comparer {
    buffer: Vec<u8>,
    /// By both offsets and the size, since a million names can share one range.
    verdicts: HashMap<[u64; 3], bool>,
}

impl Comparer {
    pub fn same(&mut self, a: &Content<'_>, b: &Content<'_>) -> Result<bool> {
        if a.is_dir() != b.is_dir() || a.size() != b.size() {
            return Ok(false);
        }
        if a.size() == 0 {
            return Ok(true);
        }
        let (Content::Packed(pack_a, row_a), Content::Packed(pack_b, row_b)) = (a, b) else {
            return self.same_bytes(a, b);
        };
        let key = [pack_a.offset() + row_a.offset(), pack_b.offset() + row_b.offset(), a.size()];
        let same = match self.verdicts.get(&key) {
            Some(&same) => same,
            None => self.same_bytes(a, b)?,
        };
        self.verdicts.insert(key, same);
        Ok(same)
    }

    fn same_bytes(&mut self, a: &Content<'_>, b: &Content<'_>) -> Result<bool> {
        self.buffer.resize(2 * CHUNK, 0);
        let (left, right) = self.buffer.split_at_mut(CHUNK);
        let (mut read_a, mut read_b) = (a.chunks()?, b.chunks()?);
        for offset in (0..a.size()).step_by(CHUNK) {
            let count = (a.size() - offset).min(CHUNK as u64) as usize;
            read_a(&mut left[..count], offset)?;
            read_b(&mut right[..count], offset)?;
            if left[..count] != right[..count] {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
