//! A 128-bit digest, for where only a name can stand for some bytes. It is not cryptographic.
//!
//! A CRC alone will not do, because all files that end in their own CRC share one. Nor will a
//! hashing crate: Cargo builds macros unoptimised, where only a loop of bare arithmetic is fast.

use std::fmt;
use std::io::{self, Read};

const BLOCK_SIZE: usize = 16;
const BUFFER_SIZE: usize = 128 << 10;
/// The fractional part of the golden ratio, made odd so that multiplying by it can be undone.
const MULTIPLIER: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Digest(pub u128);

/// Room to read into. It is made of blocks, since even cutting bytes into them is slow in a macro.
pub(crate) struct Buffer(Vec<[u8; BLOCK_SIZE]>);

impl Buffer {
    pub fn new() -> Self {
        Self(vec![[0; BLOCK_SIZE]; BUFFER_SIZE / BLOCK_SIZE])
    }
}

impl Digest {
    pub const START: Self = Self(MULTIPLIER);

    pub fn of(bytes: &[u8]) -> Self {
        Self::of_reader(&mut &*bytes, bytes.len() as u64, &mut Buffer::new())
            .expect("a slice is as long as it says")
    }

    /// The digest of the next `size` bytes of `reader`.
    pub fn of_reader(reader: &mut dyn Read, size: u64, buffer: &mut Buffer) -> io::Result<Self> {
        let (mut digest, mut remaining) = (Self::START.with(size.into()), size);
        while remaining > 0 {
            let count = remaining.min(BUFFER_SIZE as u64) as usize;
            let mut blocks = &mut buffer.0[..count.div_ceil(BLOCK_SIZE)];
            let (bytes, padding) = blocks.as_flattened_mut().split_at_mut(count);
            reader.read_exact(bytes)?;
            padding.fill(0);
            while let [block, rest @ ..] = blocks {
                digest = digest.with(u128::from_le_bytes(*block));
                blocks = rest;
            }
            remaining -= count as u64;
        }
        Ok(digest)
    }

    /// Takes in one block. Each step can be undone, so no block can erase what came before it, and
    /// inputs that differ in a single block never share a digest.
    #[inline(always)]
    pub fn with(self, block: u128) -> Self {
        // After one round, a change to the top bit would be predictable enough to cancel.
        let once = (self.0 ^ block).wrapping_mul(MULTIPLIER);
        let twice = (once ^ (once >> 64)).wrapping_mul(MULTIPLIER);
        Self(twice ^ (twice >> 64))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:032x}", self.0)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_length_and_every_pair_of_bits_counts() {
        let mut inputs: Vec<_> =
            (0..40).chain(BUFFER_SIZE - 1..BUFFER_SIZE + 2).map(|n| vec![0; n]).collect();
        for (first, second) in (0..256).flat_map(|first| (0..=first).map(move |it| (first, it))) {
            let mut bytes = vec![0; 32];
            for bit in [first, second] {
                bytes[bit / 8] |= 1 << (bit % 8);
            }
            inputs.push(bytes);
        }
        let digests: HashSet<_> = inputs.iter().map(|bytes| Digest::of(bytes).0).collect();
        assert_eq!(digests.len(), inputs.len());
    }

    #[test]
    fn no_block_erases_the_state_or_the_rest_of_itself() {
        let Digest(state) = Digest::START;
        for block in [0, state, state >> 64 << 64, state << 64 >> 64, u128::MAX] {
            for bit in 0..128 {
                let digest = Digest(state).with(block);
                assert_ne!(digest, Digest(state ^ 1 << bit).with(block));
                assert_ne!(digest, Digest(state).with(block ^ 1 << bit));
            }
        }
    }
}
