//! Telling whether a file has certain bytes, by its size and its XXH64 hash.
//!
//! An archive's CRC-32 is too weak to decide that a file may be deleted: all files of one size that
//! end in their own CRC have the same one. XXH64 is no defence against someone who crafts a
//! collision, but whoever can write the file could as well delete it. It is written out here
//! because a crate would add to every build, and its hashes are stored, so they may never change.

use std::fs::File;
use std::path::Path;

use pak_base::error::{Context, Result};
use pak_base::sys;

use super::paths::look_at;

const PRIME_1: u64 = 0x9e37_79b1_85eb_ca87;
const PRIME_2: u64 = 0xc2b2_ae3d_27d4_eb4f;
const PRIME_3: u64 = 0x1656_67b1_9e37_79f9;
const PRIME_4: u64 = 0x85eb_ca77_c2b2_ae63;
const PRIME_5: u64 = 0x27d4_eb2f_1656_67c5;
/// How many bytes the four lanes take in at a time.
const STRIPE: usize = 32;

/// Stands for some bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Digest {
    pub size: u64,
    /// XXH64, with a seed of 0.
    pub hash: u64,
}

impl Digest {
    pub fn of(bytes: &[u8]) -> Self {
        let mut hasher = Hasher::new();
        hasher.update(bytes);
        hasher.finish()
    }

    /// `None` if the file has just been removed. It must have been seen to be a regular file, as
    /// opening a pipe would wait for a writer.
    pub fn of_file(path: &Path) -> Result<Option<Self>> {
        let file = match File::open(path) {
            Err(cause) if sys::is_absent(&cause) => return Ok(None),
            opened => opened.context("read", path)?,
        };
        let (mut hasher, mut buffer) = (Hasher::new(), [0; 32 << 10]);
        loop {
            let count = sys::fill_at(&file, &mut buffer, hasher.size).context("read", path)?;
            hasher.update(&buffer[..count]);
            if count < buffer.len() {
                return Ok(Some(hasher.finish()));
            }
        }
    }

    /// Whether `path` is a regular file with these bytes. A link to one is not.
    pub fn is_at(self, path: &Path) -> Result<bool> {
        let may_be = look_at(path)?.is_some_and(|it| it.is_file() && it.len() == self.size);
        Ok(may_be && Self::of_file(path)? == Some(self))
    }
}

/// Works out a [`Digest`] from pieces of any size.
pub(super) struct Hasher {
    lanes: [u64; 4],
    size: u64,
    /// Starts with the `size % STRIPE` bytes that the lanes have not taken in.
    tail: [u8; STRIPE],
}

impl Hasher {
    pub fn new() -> Self {
        let lanes = [PRIME_1.wrapping_add(PRIME_2), PRIME_2, 0, PRIME_1.wrapping_neg()];
        Self { lanes, size: 0, tail: [0; STRIPE] }
    }

    pub fn update(&mut self, mut bytes: &[u8]) {
        let filled = self.tail_len();
        self.size += bytes.len() as u64;
        if filled > 0 {
            let (head, rest) = bytes.split_at(bytes.len().min(STRIPE - filled));
            self.tail[filled..][..head.len()].copy_from_slice(head);
            if filled + head.len() < STRIPE {
                return;
            }
            self.lanes = take_stripe(self.lanes, &self.tail);
            bytes = rest;
        }
        let (stripes, rest) = bytes.as_chunks();
        self.lanes = stripes.iter().fold(self.lanes, take_stripe);
        self.tail[..rest.len()].copy_from_slice(rest);
    }

    pub fn finish(&self) -> Digest {
        let mix = |hash: u64, times: u64, plus: u64| hash.wrapping_mul(times).wrapping_add(plus);
        let mut hash = PRIME_5;
        if self.size >= STRIPE as u64 {
            let turned = self.lanes.iter().zip([1, 7, 12, 18]).map(|(it, by)| it.rotate_left(by));
            hash = turned.fold(0, u64::wrapping_add);
            for lane in self.lanes {
                hash = mix(hash ^ round(0, lane), PRIME_1, PRIME_4);
            }
        }
        hash = hash.wrapping_add(self.size);

        let (words, rest) = self.tail[..self.tail_len()].as_chunks();
        let (half_words, bytes) = rest.as_chunks();
        for &word in words {
            let word = round(0, u64::from_le_bytes(word));
            hash = mix((hash ^ word).rotate_left(27), PRIME_1, PRIME_4);
        }
        for &half in half_words {
            let half = PRIME_1.wrapping_mul(u32::from_le_bytes(half).into());
            hash = mix((hash ^ half).rotate_left(23), PRIME_2, PRIME_3);
        }
        for &byte in bytes {
            hash = mix((hash ^ PRIME_5.wrapping_mul(byte.into())).rotate_left(11), PRIME_1, 0);
        }
        hash = (hash ^ (hash >> 33)).wrapping_mul(PRIME_2);
        hash = (hash ^ (hash >> 29)).wrapping_mul(PRIME_3);
        Digest { size: self.size, hash: hash ^ (hash >> 32) }
    }

    fn tail_len(&self) -> usize {
        (self.size % STRIPE as u64) as usize
    }
}

fn take_stripe(lanes: [u64; 4], stripe: &[u8; STRIPE]) -> [u64; 4] {
    let (words, _) = stripe.as_chunks();
    std::array::from_fn(|at| round(lanes[at], u64::from_le_bytes(words[at])))
}

fn round(lane: u64, word: u64) -> u64 {
    lane.wrapping_add(word.wrapping_mul(PRIME_2)).rotate_left(31).wrapping_mul(PRIME_1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_the_reference_however_the_bytes_are_cut() {
        // What the xxHash library gives for the bytes 0, 1, 2 and so on.
        let known = [
            (0, 0xef46_db37_51d8_e999),
            (3, 0xe5c7_bb45_33bc_65dd),
            (31, 0xc346_d2b5_9b4d_8ee1),
            (32, 0xcbf5_9c51_16ff_32b4),
            (77, 0x93f8_5c1b_6280_ead3),
            (255, 0x0f7d_9750_7caa_d693),
        ];
        for (size, hash) in known {
            let bytes = Vec::from_iter(0..size);
            for piece in 1..70 {
                let mut hasher = Hasher::new();
                bytes.chunks(piece).for_each(|piece| hasher.update(piece));
                assert_eq!(hasher.finish(), Digest { size: size.into(), hash });
            }
        }
    }
}
