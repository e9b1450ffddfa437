//! Compressed files kept from one build to the next, so that none is compressed twice.
//!
//! A file is known by the digest of its bytes, and so no clock comes into it. The cache is one file:
//!
//! ```text
//! | key | CRC-32: u32 | length: u64 | compressed bytes | ... | digest of all that |
//! ```

use std::collections::HashMap;
use std::fs;
use std::sync::{Arc, Mutex};

use pak_base::error::{Context, Result};
use pak_base::sys::lock;
use pak_base::write::{Compression, Memo, Outcome};

use crate::digest::Digest;
use crate::staging::Staging;

const FILE_NAME: &str = "compressed";

type Hash128 = [u8; 16];
/// Locked while it is being filled, so that a second file with the same bytes waits for the first.
type Slot = Arc<Mutex<Option<Outcome>>>;

pub(crate) struct DiskMemo {
    /// Where every key starts, so that other options never find these outcomes.
    options: Digest,
    earlier: Mutex<HashMap<Hash128, Outcome>>,
    /// What this build has asked for. Nothing else is saved, so the cache cannot grow without end.
    used: Mutex<HashMap<Hash128, Slot>>,
}

impl DiskMemo {
    /// A cache that is missing, damaged or half written counts as empty.
    pub fn load(compression: &Compression, staging: &Staging) -> Self {
        Self::decode(compression, &fs::read(staging.path(FILE_NAME)).unwrap_or_default())
    }

    pub fn save(self, staging: &Staging) -> Result<()> {
        staging.write(FILE_NAME, &self.encode()).context("write to", staging.folder())
    }

    fn decode(Compression { codec, level, .. }: &Compression, bytes: &[u8]) -> Self {
        let options = format!("{} {codec} {level}", env!("CARGO_PKG_VERSION"));
        Self {
            options: Digest::START.with_bytes(options.as_bytes()),
            earlier: Mutex::new(parse(bytes).unwrap_or_default()),
            used: Mutex::default(),
        }
    }

    fn encode(self) -> Vec<u8> {
        let mut bytes = Vec::new();
        for (key, slot) in lock(&self.used).drain() {
            let Some(Outcome { crc, compressed }) = lock(&slot).take() else { continue };
            let compressed = compressed.unwrap_or_default();
            let length = compressed.len() as u64;
            for field in [&key[..], &crc.to_le_bytes(), &length.to_le_bytes(), &compressed] {
                bytes.extend_from_slice(field);
            }
        }
        bytes.extend_from_slice(&digest(Digest::START, &bytes));
        bytes
    }
}

impl Memo for DiskMemo {
    fn obtain(&self, original: &[u8], compress: &dyn Fn() -> Result<Outcome>) -> Result<Outcome> {
        let key = digest(self.options, original);
        let slot = Arc::clone(lock(&self.used).entry(key).or_default());
        let mut slot = lock(&slot);
        let known = slot.take().or_else(|| lock(&self.earlier).remove(&key));
        Ok(slot.insert(known.map_or_else(compress, Ok)?).clone())
    }
}

fn digest(start: Digest, bytes: &[u8]) -> Hash128 {
    let Digest(low, high) = start.with_bytes(bytes);
    ((u128::from(high) << 64) | u128::from(low)).to_le_bytes()
}

fn parse(bytes: &[u8]) -> Option<HashMap<Hash128, Outcome>> {
    let (mut rest, seal) = bytes.split_last_chunk()?;
    if digest(Digest::START, rest) != *seal {
        return None;
    }
    let mut outcomes = HashMap::new();
    while let Some((key, after)) = rest.split_first_chunk() {
        let (crc, after) = after.split_first_chunk()?;
        let (length, after) = after.split_first_chunk()?;
        let (compressed, after) = after.split_at_checked(u64::from_le_bytes(*length) as usize)?;
        let compressed = (!compressed.is_empty()).then(|| compressed.to_vec());
        outcomes.insert(*key, Outcome { crc: u32::from_le_bytes(*crc), compressed });
        rest = after;
    }
    Some(outcomes)
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use pak_base::codec::Codec;

    use super::*;

    /// Runs a build of `files`, and returns those that it compressed and the cache that it left.
    fn build(level: u32, cache: &[u8], files: &[&'static str]) -> (Vec<&'static str>, Vec<u8>) {
        let compression = Compression { codec: Codec::Deflate, level, store: Vec::new() };
        let (cache, compressed) = (DiskMemo::decode(&compression, cache), RefCell::new(Vec::new()));
        for &file in files {
            // `b` stands for a file that gains too little.
            let bytes = (file != "b").then(|| file.to_uppercase().into_bytes());
            let crc = file.as_bytes()[0].into();
            let outcome = cache.obtain(file.as_bytes(), &|| {
                compressed.borrow_mut().push(file);
                Ok(Outcome { crc, compressed: bytes.clone() })
            });
            assert!(outcome.is_ok_and(|outcome| (outcome.crc, outcome.compressed) == (crc, bytes)));
        }
        (compressed.into_inner(), cache.encode())
    }

    #[test]
    fn only_new_bytes_and_new_options_are_compressed() {
        let (compressed, first) = build(1, b"", &["a", "b", "a"]);
        assert_eq!(compressed, ["a", "b"]);
        assert!(build(1, &first, &["b", "a"]).0.is_empty());
        assert_eq!(build(2, &first, &["a", "b"]).0, ["a", "b"]);
        let (compressed, second) = build(1, &first, &["c", "b"]);
        assert_eq!((compressed, second.len()), (vec!["c"], first.len()));
    }

    #[test]
    fn a_damaged_or_half_written_cache_is_not_used() {
        let (_, sound) = build(1, b"", &["a", "b"]);
        for at in 0..sound.len() {
            let mut flipped = sound.clone();
            flipped[at] ^= 1 << (at % 8);
            for cache in [&flipped, &sound[..at]] {
                assert_eq!(build(1, cache, &["a", "b"]).0, ["a", "b"]);
            }
        }
    }
}
