//! The hashes of a file: one for its `ETag`, and one for each block.
//!
//! The tag is a hash of the contents, so a file has the same tag in every layer, build and replica.
//! A block is checked against its hash before it is sent. So a response always matches its tag, even
//! if the file is overwritten in a way that leaves its size and times as they were.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::atomic::{AtomicBool, Ordering};

use bytes::Bytes;
use http::HeaderValue;
use pak_core::AssetReader;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use crate::pool::MAX_JOB_BYTES;

/// Smaller blocks would take more jobs on the pool, and larger ones more memory for each client.
pub(crate) const BLOCK: u64 = 128 * 1024;

/// The strong `ETag`, quotes included, that [`ServePak`](crate::ServePak) sends with these bytes.
///
/// It is their 128-bit XXH3 hash, which tells versions apart but is no defence against forgery.
/// This reads to the end, so cache the result, with [`AssetReader::version`] as the key.
///
/// ```
/// assert_eq!(pak_http::etag(&b""[..])?, r#""99aa06d3014798d86001c324468d497f""#);
/// # Ok::<_, std::io::Error>(())
/// ```
pub fn etag(mut contents: impl Read) -> io::Result<String> {
    let mut hasher = Hasher::default();
    while !hasher.read_some(&mut contents)? {}
    Ok(hasher.tag(""))
}

/// What a file held when it was given its tag.
pub(crate) struct Fingerprint {
    pub tag: HeaderValue,
    pub digest: u128,
    /// Whether the file starts as a gzip file does.
    pub is_gzip: bool,
    blocks: Box<[u64]>,
    is_outdated: AtomicBool,
}

impl Fingerprint {
    /// The `v` of a versioned URL: the first half of the tag's digits.
    pub fn url_version(&self) -> u64 {
        (self.digest >> 64) as u64
    }

    /// Whether a block has been found to differ, so that the file must be hashed again.
    pub fn is_outdated(&self) -> bool {
        self.is_outdated.load(Ordering::Relaxed)
    }

    /// Reads the block of `file` that begins at `start`, and fails if it has changed.
    pub fn read_block(&self, file: &mut AssetReader, start: u64) -> io::Result<Bytes> {
        let mut block = vec![0; BLOCK.min(file.metadata().size() - start) as usize];
        let expected = self.blocks.get((start / BLOCK) as usize);
        file.seek(SeekFrom::Start(start))?;
        let (kind, what_happened) = match file.read_exact(&mut block) {
            Ok(()) if expected == Some(&xxh3_64(&block)) => return Ok(block.into()),
            Ok(()) => (io::ErrorKind::InvalidData, "was overwritten"),
            Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => (cause.kind(), "shrank"),
            Err(cause) => return Err(cause),
        };
        self.is_outdated.store(true, Ordering::Relaxed);
        let layer = file.metadata().origin();
        let message = format!("a file in {layer} {what_happened} while it was being sent");
        Err(io::Error::new(kind, message))
    }
}

/// Builds a [`Fingerprint`].
#[derive(Default)]
pub(crate) struct Hasher {
    whole: Xxh3Default,
    blocks: Vec<u64>,
    is_gzip: bool,
}

impl Hasher {
    pub fn has_started(&self) -> bool {
        !self.blocks.is_empty()
    }

    /// Hashes up to [`MAX_JOB_BYTES`] more, and says whether it reached the end.
    pub fn read_some(&mut self, contents: &mut dyn Read) -> io::Result<bool> {
        let mut block = Vec::with_capacity(BLOCK as usize);
        for _ in 0..MAX_JOB_BYTES / BLOCK {
            block.clear();
            contents.take(BLOCK).read_to_end(&mut block)?;
            self.is_gzip |= !self.has_started() && block.starts_with(&[0x1f, 0x8b]);
            self.whole.update(&block);
            self.blocks.push(xxh3_64(&block));
            if block.len() < BLOCK as usize {
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn digest(&self) -> u128 {
        self.whole.digest128()
    }

    pub fn finish(self, tag_suffix: &str) -> Fingerprint {
        Fingerprint {
            tag: self.tag(tag_suffix).try_into().expect("a tag is ASCII"),
            digest: self.digest(),
            is_gzip: self.is_gzip,
            blocks: self.blocks.into(),
            is_outdated: false.into(),
        }
    }

    fn tag(&self, suffix: &str) -> String {
        format!("\"{:032x}{suffix}\"", self.digest())
    }
}
