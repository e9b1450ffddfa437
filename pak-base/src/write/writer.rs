//! Laying out the bytes of an archive: each distinct content once, and then the table.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};
use std::path::Path;

use super::store::Store;
use crate::codec::Codec;
use crate::error::{Context, Result};
use crate::format::{self, Extent, Header, Record, TABLE_ALIGN};

const BUFFER_SIZE: usize = 512 << 10;
const COMPARE_SIZE: usize = 64 << 10;
/// The most contents that a new one is compared with for its size and CRC alone.
const MAX_CANDIDATES: usize = 8;

/// Appends to a store through one fixed buffer, so that memory does not grow with file sizes.
///
/// A content is written as it is read, and taken back if it proves to be a repeat. That way each
/// source is read once, and repeats are compared with what the archive really holds.
pub struct Writer<'a> {
    store: &'a mut dyn Store,
    /// What errors call the store.
    path: &'a Path,
    align: usize,
    /// The first `buffered` bytes belong at `flushed`.
    buffer: Vec<u8>,
    buffered: usize,
    flushed: u64,
    /// Where the padding before the latest content starts.
    unpadded: u64,
    /// The offsets of the contents so far.
    contents: HashMap<ContentKey, Vec<u64>>,
}

/// What two contents must have in common before their bytes are compared.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct ContentKey {
    stored: u64,
    size: u64,
    crc: u32,
    codec: Option<Codec>,
    /// It is worked out only once [`MAX_CANDIDATES`] different contents agree in all the rest.
    second_hash: Option<u64>,
}

impl ContentKey {
    fn new(Extent { stored, size, crc, codec, .. }: Extent) -> Self {
        Self { stored, size, crc, codec, second_hash: None }
    }
}

/// Fills the start of a buffer and says how much, or 0 at the end, like `Read::read`.
pub type Fill<'a> = dyn FnMut(&mut [u8]) -> Result<usize> + 'a;

impl<'a> Writer<'a> {
    /// Starts an archive, leaving room for its header.
    pub fn new(store: &'a mut dyn Store, path: &'a Path, align: usize) -> Self {
        let start = Header::SIZE as u64;
        let buffer = vec![0; BUFFER_SIZE];
        Self {
            store,
            path,
            align,
            buffer,
            buffered: 0,
            flushed: start,
            unpadded: start,
            contents: HashMap::new(),
        }
    }

    /// Starts at the `end` of an archive that the store holds already, and changes nothing before
    /// that. New files share the bytes of its `existing` ones where they are equal.
    pub fn after(mut self, end: u64, existing: impl Iterator<Item = Extent>) -> Self {
        (self.flushed, self.unpadded) = (end, end);
        for extent @ Extent { offset, .. } in existing {
            let offsets = self.contents.entry(ContentKey::new(extent)).or_default();
            // Without the limit, a forged table could have each new file compared with a million.
            if offsets.len() < MAX_CANDIDATES && !offsets.contains(&offset) {
                offsets.push(offset);
            }
        }
        self
    }

    /// Adds the bytes that `fill` yields, uncompressed, unless the archive has them already.
    pub fn add(&mut self, fill: &mut Fill<'_>) -> Result<Extent> {
        let mut crc = crc32fast::Hasher::new();
        let span =
            self.append(&mut |buffer| fill(buffer).inspect(|&count| crc.update(&buffer[..count])))?;
        self.keep(Extent { crc: crc.finalize(), ..span })
    }

    /// Writes the bytes that `fill` yields, and says where, with no CRC. The caller then either
    /// [keeps](Self::keep) them or [takes them back](Self::take_back).
    pub fn append(&mut self, fill: &mut Fill<'_>) -> Result<Extent> {
        self.unpadded = self.position();
        self.pad_to(self.align)?;
        let offset = self.position();
        loop {
            self.make_room(1)?;
            match fill(&mut self.buffer[self.buffered..])? {
                0 => break,
                count => self.buffered += count,
            }
        }
        let size = self.position() - offset;
        Ok(Extent { offset, stored: size, codec: None, size, crc: 0 })
    }

    /// Keeps what was last appended, as `new` describes it, unless the archive has it already.
    pub fn keep(&mut self, new: Extent) -> Result<Extent> {
        let kept = if new.size == 0 { Extent::default() } else { self.first_copy(new)? };
        if kept.offset != new.offset {
            self.take_back();
        }
        Ok(kept)
    }

    /// Drops what was last appended.
    pub fn take_back(&mut self) {
        self.flushed = self.flushed.min(self.unpadded);
        self.buffered = (self.unpadded - self.flushed) as usize;
    }

    /// Writes the table of `records`, which are sorted and valid, and ends the store there.
    /// Returns the header, which commits the archive once the caller has written it.
    pub fn write_table(&mut self, records: &[Record<'_>]) -> Result<Header> {
        let (table, layout) = format::encode_table(records).map_err(|e| e.in_file(self.path))?;
        self.pad_to(TABLE_ALIGN)?;
        self.flush()?;
        let length = self.flushed + table.len() as u64;
        self.store.write_all_at(&table, self.flushed).context("write", self.path)?;
        self.store.truncate(length).context("write", self.path)?;
        let (align_log2, table_crc) = (self.align.ilog2() as u8, crc32fast::hash(&table));
        Ok(Header { count: records.len(), layout, align_log2, length, table_crc })
    }

    /// Writes `header` at the start of the store.
    pub(super) fn write_header(self, header: Header) -> Result<()> {
        self.store.write_all_at(&header.encode(), 0).context("write", self.path)
    }

    /// An earlier extent with the same bytes as `new`, or else `new`, which is then remembered.
    fn first_copy(&mut self, new: Extent) -> Result<Extent> {
        let mut key = ContentKey::new(new);
        loop {
            let candidates = self.contents.get(&key).cloned().unwrap_or_default();
            // Equal CRCs prove nothing: all files that end in their own CRC have the same one.
            for &offset in &candidates {
                if self.same_bytes(offset, new.offset, new.stored)? {
                    return Ok(Extent { offset, ..new });
                }
            }
            if candidates.len() < MAX_CANDIDATES || key.second_hash.is_some() {
                self.contents.entry(key).or_default().push(new.offset);
                return Ok(new);
            }
            // Comparing each of thousands of such files with all the others would take quadratic time.
            key.second_hash = Some(self.second_hash(new)?);
        }
    }

    fn second_hash(&mut self, Extent { offset, stored: size, .. }: Extent) -> Result<u64> {
        let (mut hasher, mut chunk) = (DefaultHasher::new(), Vec::new());
        for done in (0..size).step_by(COMPARE_SIZE) {
            chunk.resize((size - done).min(COMPARE_SIZE as u64) as usize, 0);
            self.read_back(&mut chunk, offset + done)?;
            hasher.write(&chunk);
        }
        Ok(hasher.finish())
    }

    fn same_bytes(&mut self, first: u64, second: u64, size: u64) -> Result<bool> {
        let step = size.min(COMPARE_SIZE as u64) as usize;
        let (mut a, mut b) = (vec![0; step], vec![0; step]);
        for done in (0..size).step_by(step) {
            let count = (size - done).min(step as u64) as usize;
            self.read_back(&mut a[..count], first + done)?;
            self.read_back(&mut b[..count], second + done)?;
            if a[..count] != b[..count] {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn read_back(&mut self, out: &mut [u8], offset: u64) -> Result<()> {
        let stored = self.flushed.saturating_sub(offset).min(out.len() as u64);
        let (from_store, from_buffer) = out.split_at_mut(stored as usize);
        if stored > 0 {
            self.store.read_exact_at(from_store, offset).context("read back", self.path)?;
        }
        let start = offset.saturating_sub(self.flushed) as usize;
        from_buffer.copy_from_slice(&self.buffer[start..][..from_buffer.len()]);
        Ok(())
    }

    fn position(&self) -> u64 {
        self.flushed + self.buffered as u64
    }

    fn pad_to(&mut self, align: usize) -> Result<()> {
        let padding = (self.position().wrapping_neg() % align as u64) as usize;
        self.make_room(padding)?;
        self.buffer[self.buffered..][..padding].fill(0);
        self.buffered += padding;
        Ok(())
    }

    fn make_room(&mut self, needed: usize) -> Result<()> {
        if self.buffered + needed > BUFFER_SIZE { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        let bytes = &self.buffer[..self.buffered];
        self.store.write_all_at(bytes, self.flushed).context("write", self.path)?;
        (self.flushed, self.buffered) = (self.position(), 0);
        Ok(())
    }
}
