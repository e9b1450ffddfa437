//! Keeping small files in memory. Handing a read to the pool costs more than sending such a file.

use std::io;
use std::sync::Arc;

use bytes::Bytes;
use pak_core::{AssetReader, OriginKind, Version};
use quick_cache::Weighter;
use quick_cache::sync::Cache;

use crate::fingerprint::{BLOCK, Fingerprint};
use crate::pool;
use crate::variant::Variant;

const MAX_FILE_SIZE: u64 = 64 << 10;
const MAX_TOTAL_SIZE: u64 = 32 << 20;
/// Roughly what the cache spends on an entry, besides the file's bytes.
const ENTRY_OVERHEAD: u64 = 256;

const _: () = assert!(MAX_FILE_SIZE <= BLOCK, "a small file is read as one block");

/// A file's version and its digest. The digest ensures that the bytes match the response's tag.
type Key = (Version, u128);

/// A cache of the contents of the small files that are most in demand.
pub(crate) struct SmallFiles(Cache<Key, Bytes, BySize>);

#[derive(Clone)]
struct BySize;

impl Weighter<Key, Bytes> for BySize {
    fn weight(&self, _: &Key, bytes: &Bytes) -> u64 {
        ENTRY_OVERHEAD + bytes.len() as u64
    }
}

impl Default for SmallFiles {
    fn default() -> Self {
        let expected_count = MAX_TOTAL_SIZE / (8 << 10);
        Self(Cache::with_weighter(expected_count as usize, MAX_TOTAL_SIZE, BySize))
    }
}

impl SmallFiles {
    /// Gives `variant` back, with its [`bytes`](Variant::bytes) filled in if its file is small.
    pub async fn load(
        &self,
        mut variant: Variant,
        fingerprint: &Arc<Fingerprint>,
    ) -> io::Result<Variant> {
        if variant.bytes.is_some() || !is_cacheable(&variant.file) {
            return Ok(variant);
        }
        let Some(version) = variant.file.version() else { return Ok(variant) };
        let key = (version, fingerprint.digest);
        if let Some(bytes) = self.0.get(&key) {
            variant.bytes = Some(bytes);
            return Ok(variant);
        }
        let fingerprint = Arc::clone(fingerprint);
        let read = move || Ok((fingerprint.read_block(&mut variant.file, 0)?, variant));
        let (bytes, mut variant) = pool::run(read).await?;
        self.0.insert(key, bytes.clone());
        variant.bytes = Some(bytes);
        Ok(variant)
    }
}

fn is_cacheable(file: &AssetReader) -> bool {
    let metadata = file.metadata();
    let is_loose = matches!(metadata.origin().kind(), OriginKind::Dir | OriginKind::SourceDir);
    // Only Unix records every change to a file. Elsewhere an edit can leave a loose file's version
    // as it was, and nothing but reading it again would show the edit.
    metadata.size() <= MAX_FILE_SIZE && (cfg!(unix) || !is_loose)
}
