//! A 128-bit digest for naming things by their content. It is not cryptographic.
//!
//! The archive's CRCs will not do, because all files that end in their own CRC share one. Nor will
//! a hashing crate: Cargo builds macros unoptimised, where only a loop of bare arithmetic is fast.

use std::fmt;
use std::io::{self, Read};

use byteorder::{ByteOrder, LE};

const BLOCK_SIZE: usize = 16;
const CHUNK_SIZE: usize = 128 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Digest(u64, u64);

impl Digest {
    pub const START: Self = Self(0x6a09_e667_f3bc_c908, 0xbb67_ae85_84ca_a73b);

    pub fn with_bytes(self, bytes: &[u8]) -> Self {
        self.with_reader(&mut &*bytes).expect("reading a slice cannot fail")
    }

    pub fn with_reader(mut self, reader: &mut dyn Read) -> io::Result<Self> {
        let mut chunk = Vec::with_capacity(CHUNK_SIZE);
        let mut words = vec![0; CHUNK_SIZE / 8];
        loop {
            chunk.clear();
            let count = reader.take(CHUNK_SIZE as u64).read_to_end(&mut chunk)?;
            chunk.resize(count.next_multiple_of(BLOCK_SIZE), 0);
            let words = &mut words[..chunk.len() / 8];
            LE::read_u64_into(&chunk, words);
            self = self.with_words(words).with_words(&[count as u64, 0]);
            if count < CHUNK_SIZE {
                return Ok(self);
            }
        }
    }

    /// `words` must come in pairs.
    pub fn with_words(self, mut words: &[u64]) -> Self {
        let Self(mut a, mut b) = self;
        while let [x, y, rest @ ..] = words {
            let product = ((*x ^ a) as u128).wrapping_mul((*y ^ b) as u128);
            (a, b) = (b ^ product as u64 ^ Self::START.0, a ^ (product >> 64) as u64);
            words = rest;
        }
        debug_assert!(words.is_empty());
        Self(a, b)
    }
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
