//! A hash index over a table's files and folders.
//!
//! It is no part of the format: `include_pak!` emits it as a literal beside the archive, and a
//! pack file gets one when it is opened. It is plain little-endian bytes, so the same index works
//! on the host, on any target, and in constant evaluation for `asset!`.
//!
//! It is a cuckoo table. A name's slot is in one of two buckets of two, so a lookup reads four
//! slots and has no branch to mispredict. Each slot is a `u64`, or 0 if it is free:
//!
//! | bits | meaning |
//! |---|---|
//! | 0 to 21 | the row of the file, or of the first name in the folder |
//! | 22 | it is a folder |
//! | 23 | set |
//! | 24 to 63 | the same bits of the name's hash, which also choose the buckets |

#[cfg(feature = "std")]
mod builder;

#[cfg(feature = "std")]
pub use builder::Builder;

const BUCKET_SIZE: usize = 16;
const ROW: u64 = (1 << 22) - 1;
const FOLDER: u64 = 1 << 22;
const IN_USE: u64 = 1 << 23;
const FINGERPRINT: u64 = !(ROW | FOLDER);

const _: () = assert!(super::MAX_COUNT as u64 <= ROW);

/// The seed of embedded indexes, fixed so that builds are reproducible.
pub const EMBEDDED_SEED: u64 = 0x243f_6a88_85a3_08d3;

/// An index, wherever its bytes live.
#[derive(Clone, Copy)]
pub struct Index<'a> {
    /// The slots, two to a bucket.
    pub buckets: &'a [u8],
    /// What its names were hashed with.
    pub seed: u64,
}

/// A slot whose fingerprint matches. The caller still has to compare the name.
pub struct Candidate {
    /// The row of the file, or of the first name in the folder.
    pub row: usize,
    /// Whether the slot is a folder's.
    pub is_dir: bool,
}

impl Index<'_> {
    /// `None` proves that no name has this hash. Of names that share a fingerprint only one is
    /// offered, and a file before a folder.
    #[inline(always)]
    pub const fn candidate(&self, hash: u64) -> Option<Candidate> {
        let wanted = fingerprint(hash);
        let (first, second) = homes(wanted, self.buckets.len() / BUCKET_SIZE);
        let (first, second) = (self.bucket(first), self.bucket(second));
        // In a matching slot the XOR clears the high bits, which makes it the smallest of the four.
        let best = min(
            min(first as u64 ^ wanted, (first >> 64) as u64 ^ wanted),
            min(second as u64 ^ wanted, (second >> 64) as u64 ^ wanted),
        );
        if best & FINGERPRINT != 0 {
            return None;
        }
        Some(Candidate { row: (best & ROW) as usize, is_dir: best & FOLDER != 0 })
    }

    const fn bucket(&self, at: usize) -> u128 {
        // Past the end every slot is free. Panicking instead would add to every executable.
        let Some((_, rest)) = self.buckets.split_at_checked(at * BUCKET_SIZE) else { return 0 };
        if let Some(bytes) = rest.first_chunk() { u128::from_le_bytes(*bytes) } else { 0 }
    }
}

/// `Ord::min` is not `const`.
const fn min(a: u64, b: u64) -> u64 {
    if a < b { a } else { b }
}

#[inline(always)]
const fn fingerprint(hash: u64) -> u64 {
    hash & FINGERPRINT | IN_USE
}

/// The two buckets, of `count`, that may hold this fingerprint.
#[inline(always)]
const fn homes(fingerprint: u64, count: usize) -> (usize, usize) {
    let scrambled = (fingerprint >> 24).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let count = count as u64;
    ((((fingerprint >> 32) * count) >> 32) as usize, (((scrambled >> 32) * count) >> 32) as usize)
}

/// Hashes a name, to the same value on every platform.
#[inline(always)]
pub fn hash(name: &[u8], seed: u64) -> u64 {
    // Both factors hide behind the seed, so that a forged name cannot make either zero.
    let key = seed.rotate_left(29) ^ 0x9e37_79b9_7f4a_7c15;
    let (mut salt, mut sum) = (seed, name.len() as u64);
    // The blocks' products are summed, not chained, so the processor can work on several at once.
    let mut mix = |low: u64, high: u64| {
        sum = sum.wrapping_add(fold(low ^ salt, high ^ key));
        salt = salt.wrapping_add(key);
    };
    if let Some(last) = name.last_chunk() {
        let mut rest = name;
        while let Some((block, after @ [_, ..])) = rest.split_first_chunk() {
            let block = u128::from_le_bytes(*block);
            mix(block as u64, (block >> 64) as u64);
            rest = after;
        }
        let block = u128::from_le_bytes(*last);
        mix(block as u64, (block >> 64) as u64);
    } else if let (Some(first), Some(last)) = (name.first_chunk(), name.last_chunk()) {
        mix(u64::from_le_bytes(*first), u64::from_le_bytes(*last));
    } else {
        mix(name.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)), 0);
    }
    fold(sum, key)
}

/// Mixes two words by folding their 128-bit product.
fn fold(a: u64, b: u64) -> u64 {
    let product = a as u128 * b as u128;
    (product >> 64) as u64 ^ product as u64
}
