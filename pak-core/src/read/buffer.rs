//! Buffers for files that are read whole.

use std::io::{self, Read};

/// Bytes on the heap, at an address as aligned as they would be in an archive.
pub(crate) struct AlignedBuffer {
    /// Padding up to `start`, then the bytes.
    vec: Vec<u8>,
    start: usize,
    align: usize,
}

impl AlignedBuffer {
    /// An empty buffer with room for `size` bytes. Unlike `Vec`, it returns an error if there is not
    /// enough memory.
    pub fn with_capacity(size: u64, align: usize) -> io::Result<Self> {
        let size = usize::try_from(size).unwrap_or(usize::MAX);
        let mut vec = Vec::<u8>::new();
        vec.try_reserve_exact(size.saturating_add(align))?;
        let start = vec.as_ptr().addr().wrapping_neg() % align;
        vec.resize(start, 0);
        Ok(Self { vec, start, align })
    }

    pub fn copy_of(bytes: &[u8], align: usize) -> io::Result<Self> {
        let mut copy = Self::with_capacity(bytes.len() as u64, align)?;
        copy.vec.extend_from_slice(bytes);
        Ok(copy)
    }

    /// Reads all of `reader`. `size` is only what to expect, since a loose file may have changed.
    pub fn read_from(reader: &mut dyn Read, size: u64, align: usize) -> io::Result<Self> {
        Self::with_capacity(size, align)?.read_rest(reader)
    }

    /// Appends all of `reader`, growing as need be.
    pub fn read_rest(mut self, reader: &mut dyn Read) -> io::Result<Self> {
        // Without `take`, a `File` would make two system calls to learn a size that we know.
        reader.take(u64::MAX).read_to_end(&mut self.vec)?;
        // Growing may have moved the bytes to an address that is not aligned. A clone is aligned.
        let moved = !self.bytes().as_ptr().addr().is_multiple_of(self.align);
        Ok(if moved { self.clone() } else { self })
    }

    /// Appends `count` zeros, within the capacity, for the caller to fill.
    pub fn extend(&mut self, count: usize) -> &mut [u8] {
        let end = self.vec.len();
        self.vec.resize(end + count, 0);
        &mut self.vec[end..]
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.vec[self.start..]
    }

    pub fn into_vec(mut self) -> Vec<u8> {
        self.vec.drain(..self.start);
        self.vec
    }
}

impl Clone for AlignedBuffer {
    fn clone(&self) -> Self {
        Self::copy_of(self.bytes(), self.align).expect("out of memory while copying an asset")
    }
}
