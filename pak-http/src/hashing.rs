//! Hashing each version of a file once, without holding up requests for other files.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;

use pak_core::Version;
use quick_cache::sync::Cache;

use crate::fingerprint::{Fingerprint, Hasher};
use crate::pool::{self, MAX_JOB_BYTES};
use crate::variant::Variant;

const MAX_FINGERPRINTS: usize = 50_000;

/// A file's version, and the suffix of the variant's tag.
type Key = (Version, &'static str);

/// A cache of the fingerprints that are most in demand.
pub(crate) struct Fingerprints(Cache<Key, Arc<Fingerprint>>);

impl Default for Fingerprints {
    fn default() -> Self {
        Self(Cache::new(MAX_FINGERPRINTS))
    }
}

impl Fingerprints {
    /// Gives `variant` back with its fingerprint, hashing it on the pool if that is not cached.
    pub async fn get(&self, variant: Variant) -> io::Result<(Variant, Arc<Fingerprint>)> {
        match key_of(&variant).and_then(|key| self.cached(&key)) {
            Some(fingerprint) => Ok((variant, fingerprint)),
            // The box keeps the future small for the many requests that need no hashing.
            None => Box::pin(self.hash_on_pool(variant)).await,
        }
    }

    /// Like [`get`](Self::get), but hashes on this thread.
    pub fn get_blocking(&self, variant: Variant) -> io::Result<Arc<Fingerprint>> {
        let key = key_of(&variant);
        if let Some(fingerprint) = key.as_ref().and_then(|key| self.cached(key)) {
            return Ok(fingerprint);
        }
        let mut hashing = Hashing::new(variant);
        while !hashing.is_done {
            hashing.step()?;
        }
        let (_, fingerprint) = hashing.finish();
        if let Some(key) = key {
            self.0.insert(key, Arc::clone(&fingerprint));
        }
        Ok(fingerprint)
    }

    fn cached(&self, key: &Key) -> Option<Arc<Fingerprint>> {
        let fingerprint = self.0.get(key)?;
        if fingerprint.is_outdated() {
            self.0.remove_if(key, |fingerprint| fingerprint.is_outdated());
            return None;
        }
        Some(fingerprint)
    }

    /// Hashes the file, or waits for another request that is doing so. Waiting takes no thread.
    async fn hash_on_pool(&self, variant: Variant) -> io::Result<(Variant, Arc<Fingerprint>)> {
        let mut hashing = Hashing::new(variant);
        // A file that has only just changed has no version yet, so each request hashes it alone.
        let key = loop {
            if let Some(key) = key_of(&hashing.variant) {
                break key;
            }
            hashing = hashing.step_on_pool().await?;
            if hashing.is_done {
                return Ok(hashing.finish());
            }
        };
        let slot = match self.0.get_value_or_guard_async(&key).await {
            Ok(fingerprint) => return Ok((hashing.variant, fingerprint)),
            Err(slot) => slot,
        };
        // Start again, because what was read before the file had a version may be of an older one.
        let mut hashing = Hashing::new(hashing.variant);
        while !hashing.is_done {
            hashing = hashing.step_on_pool().await?;
        }
        let (variant, fingerprint) = hashing.finish();
        // This fails only if the slot has been evicted or filled meanwhile, which does no harm.
        let _ = slot.insert(Arc::clone(&fingerprint));
        Ok((variant, fingerprint))
    }
}

fn key_of(variant: &Variant) -> Option<Key> {
    Some((variant.file.version()?, variant.tag_suffix))
}

/// A variant that is being hashed, in steps. Reading a packed file to its end checks its CRC too,
/// so damage is found before a 200 is sent.
struct Hashing {
    variant: Variant,
    hasher: Box<Hasher>,
    /// How much of the original has been decoded for its CRC check. `None` if no check is left.
    decoded: Option<u64>,
    /// The digest from the first pass, if the file changed during it and this is the second.
    first_digest: Option<u128>,
    is_done: bool,
}

impl Hashing {
    fn new(variant: Variant) -> Self {
        let decoded = variant.needs_crc_check.then_some(0);
        Self { variant, hasher: Box::default(), decoded, first_digest: None, is_done: false }
    }

    async fn step_on_pool(mut self) -> io::Result<Self> {
        pool::run(move || self.step().map(|()| self)).await
    }

    fn step(&mut self) -> io::Result<()> {
        let Variant { file, original, needs_crc_check, .. } = &mut self.variant;
        if let (Some(original), Some(start)) = (original, self.decoded) {
            original.seek(SeekFrom::Start(start))?;
            let count = io::copy(&mut original.take(MAX_JOB_BYTES), &mut io::sink())?;
            self.decoded = (count == MAX_JOB_BYTES).then_some(start + count);
            if self.decoded.is_some() {
                return Ok(());
            }
        }
        if !self.hasher.has_started() {
            file.rewind()?;
        }
        if !self.hasher.read_some(file)? {
            return Ok(());
        }
        // If the file changed meanwhile, the hash may be of a mixture of two versions. But if a
        // second pass gives the same hash, the file was only touched or appended to.
        let digest = self.hasher.digest();
        match (file.check_unchanged(), self.first_digest) {
            (Err(_), None) => {
                *self.hasher = Hasher::default();
                self.decoded = needs_crc_check.then_some(0);
                self.first_digest = Some(digest);
            }
            (Err(error), Some(first)) if first != digest => return Err(error.into()),
            _ => self.is_done = true,
        }
        Ok(())
    }

    fn finish(self) -> (Variant, Arc<Fingerprint>) {
        let fingerprint = self.hasher.finish(self.variant.tag_suffix);
        (self.variant, Arc::new(fingerprint))
    }
}
