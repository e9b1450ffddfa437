//! A hash index over a table's files and folders.
//!
//! It is no part of the format: `include_pak!` emits it as a literal beside the archive, and a
//! pack file gets one when it is opened. It is plain little-endian bytes, so the same index works
//! on the host, on any target, and in constant evaluation for `asset!`.
//!
//! Each slot is a `u64`, probed linearly, with half of all slots empty:
//!
//! | bits | meaning |
//! |---|---|
//! | 0 to 21 | the row of the file, or of the first name in the folder |
//! | 22 | it is a folder |
//! | 23 | the slot is in use |
//! | 24 to 63 | the same bits of the name's hash |

const SLOT_SIZE: usize = 8;
const ROW: u64 = (1 << 22) - 1;
const FOLDER: u64 = 1 << 22;
const IN_USE: u64 = 1 << 23;
const FINGERPRINT: u64 = !0 << 24;

const _: () = assert!(super::MAX_COUNT as u64 <= ROW);

/// The seed of embedded indexes, fixed so that builds are reproducible.
pub const EMBEDDED_SEED: u64 = 0x243f_6a88_85a3_08d3;

#[derive(Clone, Copy)]
pub(crate) struct Index<'a> {
    pub slots: &'a [u8],
    pub seed: u64,
}

/// A slot whose fingerprint matches. The caller still has to compare the name.
pub(crate) struct Candidate {
    pub row: usize,
    pub is_dir: bool,
}

/// The search for one hash.
pub(crate) struct Probe<'a> {
    slots: &'a [u8],
    /// The slots from the next one to the end, after which the search wraps round.
    ahead: &'a [u8],
    fingerprint: u64,
}

impl<'a> Probe<'a> {
    /// `slots` must include an empty one, as every built index does.
    #[inline]
    pub const fn new(slots: &'a [u8], hash: u64) -> Self {
        let at = home_slot(hash, slots.len() / SLOT_SIZE) * SLOT_SIZE;
        Self { slots, ahead: slots.split_at(at).1, fingerprint: hash & FINGERPRINT }
    }

    #[inline]
    pub const fn next_candidate(&mut self) -> Option<Candidate> {
        loop {
            let Some((slot, rest)) = self.ahead.split_first_chunk() else {
                self.ahead = self.slots;
                continue;
            };
            self.ahead = rest;
            let slot = u64::from_le_bytes(*slot);
            if slot & IN_USE == 0 {
                return None;
            }
            if slot & FINGERPRINT == self.fingerprint {
                return Some(Candidate { row: (slot & ROW) as usize, is_dir: slot & FOLDER != 0 });
            }
        }
    }
}

#[inline]
const fn home_slot(hash: u64, slot_count: usize) -> usize {
    ((hash as u32 as u64 * slot_count as u64) >> 32) as usize
}

/// Hashes a name, to the same value on every platform.
#[inline]
pub fn hash(name: &[u8], seed: u64) -> u64 {
    // Both factors hide behind the seed, so that a forged name cannot make either zero.
    let key = seed.rotate_left(29) ^ 0x9e37_79b9_7f4a_7c15;
    let (mut salt, mut sum) = (seed, name.len() as u64);
    // No block waits for another's product.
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
#[inline]
fn fold(a: u64, b: u64) -> u64 {
    let product = a as u128 * b as u128;
    (product >> 64) as u64 ^ product as u64
}

with_std! {
    /// Builds the slots of an index from a table's names, in table order.
    pub(crate) struct Builder<'a> {
        seed: u64,
        /// Each file's and folder's hash, and the rest of its slot.
        keys: Vec<(u64, u64)>,
        rows: u64,
        /// The folder of the latest name, with its slash.
        folder: &'a [u8],
    }

    impl<'a> Builder<'a> {
        pub fn new(seed: u64) -> Self {
            Self { seed, keys: Vec::new(), rows: 0, folder: &[] }
        }

        pub fn push(&mut self, name: &'a [u8], is_dir: bool) {
            let mut folder_len = name.len();
            while folder_len > 0 && name[folder_len - 1] != b'/' {
                folder_len -= 1;
            }
            let folder = &name[..folder_len];
            if folder != self.folder {
                // A folder's names are contiguous, so what the last name lacked is new.
                let common = folder.iter().zip(self.folder).take_while(|(a, b)| a == b).count();
                for end in (common..folder_len).filter(|&end| folder[end] == b'/') {
                    self.keys.push((hash(&folder[..end], self.seed), self.rows | FOLDER));
                }
                self.folder = folder;
            }
            self.keys.push((hash(name, self.seed), self.rows | if is_dir { FOLDER } else { 0 }));
            self.rows += 1;
        }

        /// How many files and folders have been seen.
        pub fn key_count(&self) -> usize {
            self.keys.len()
        }

        pub fn finish(self) -> Vec<u8> {
            use byteorder::{ByteOrder, LE};

            let count = 2 * self.keys.len() + 1;
            let slots = &mut vec![0; count][..];
            for (hash, value) in self.keys {
                let mut at = home_slot(hash, count);
                while slots[at] != 0 {
                    at = (at + 1) % count;
                }
                slots[at] = hash & FINGERPRINT | IN_USE | value;
            }
            let mut bytes = vec![0; count * SLOT_SIZE];
            LE::write_u64_into(slots, &mut bytes);
            bytes
        }
    }
}
