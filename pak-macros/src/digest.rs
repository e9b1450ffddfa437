//! A 128-bit digest for naming things by their content. It is not cryptographic.
//!
//! The archive's CRCs will not do, because all files that end in their own CRC share one. Nor will
//! a hashing crate: Cargo builds macros unoptimised, where only a loop of bare arithmetic is fast.

use std::fmt;
use std::io::{self, Read};

const BLOCK_SIZE: usize = 16;
const CHUNK_SIZE: usize = 128 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Digest(pub u64, pub u64);

/// Room to read into. It is made of blocks, since even cutting bytes into them is slow here.
pub(crate) struct Chunk(Vec<[u8; BLOCK_SIZE]>);

impl Chunk {
    pub fn new() -> Self {
        Self(vec![[0; BLOCK_SIZE]; CHUNK_SIZE / BLOCK_SIZE])
    }
}

impl Digest {
    pub const START: Self = Self(0x6a09_e667_f3bc_c908, 0xbb67_ae85_84ca_a73b);

    pub fn with_bytes(self, bytes: &[u8]) -> Self {
        self.with_reader(&mut &*bytes, &mut Chunk::new()).expect("reading a slice cannot fail")
    }

    pub fn with_reader(
        mut self,
        reader: &mut dyn Read,
        Chunk(blocks): &mut Chunk,
    ) -> io::Result<Self> {
        loop {
            let chunk = blocks.as_flattened_mut();
            let count = fill(chunk, reader)?;
            let end = count.next_multiple_of(BLOCK_SIZE);
            chunk[count..end].fill(0);
            self = self.with_blocks(&blocks[..end / BLOCK_SIZE]).with_words(count as u64, 0);
            if count < CHUNK_SIZE {
                return Ok(self);
            }
        }
    }

    fn with_blocks(mut self, mut blocks: &[[u8; BLOCK_SIZE]]) -> Self {
        while let [block, rest @ ..] = blocks {
            let block = u128::from_le_bytes(*block);
            self = self.with_words(block as u64, (block >> 64) as u64);
            blocks = rest;
        }
        self
    }

    #[inline(always)]
    pub fn with_words(self, x: u64, y: u64) -> Self {
        let Self(a, b) = self;
        let product = ((x ^ a) as u128).wrapping_mul((y ^ b) as u128);
        Self(b ^ product as u64 ^ Self::START.0, a ^ (product >> 64) as u64)
    }
}

/// Reads until `buffer` is full or `reader` ends, and says how much that was.
fn fill(buffer: &mut [u8], reader: &mut dyn Read) -> io::Result<usize> {
    let mut filled = 0;
    while filled < buffer.len() {
        match reader.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
            Err(cause) => return Err(cause),
        }
    }
    Ok(filled)
}

impl fmt::Display for Digest {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:016x}{:016x}", self.0, self.1)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_bit_and_every_length_counts() {
        let mut inputs: Vec<_> =
            (0..40).chain(CHUNK_SIZE - 1..CHUNK_SIZE + 2).map(|n| vec![0; n]).collect();
        for bit in 0..48 * 8 {
            let mut flipped = vec![0; 48];
            flipped[bit / 8] = 1 << (bit % 8);
            inputs.push(flipped);
        }
        let digests: HashSet<_> =
            inputs.iter().map(|i| Digest::START.with_bytes(i).to_string()).collect();
        assert_eq!(digests.len(), inputs.len());
    }
}
