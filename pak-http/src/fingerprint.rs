//! What a file held when it was given its entity tag.
//!
//! The tag is a hash of the contents, so one file has one tag in every layer, build and replica.
//! Each block has a hash too, and is checked against it before it is sent. No overwrite can then
//! put other bytes under the tag, even one that leaves the file's size and times as they were.

use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use http::HeaderValue;
use pak_core::Version;
use quick_cache::sync::Cache;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use crate::form::Form;
use crate::pool;

/// Each block sent costs a trip to the blocking pool, and each slow client holds a few.
pub(crate) const BLOCK: u64 = 128 * 1024;

/// Long work gives up its turn after this many bytes, so that other files get theirs.
pub(crate) const TURN: u64 = 16 * BLOCK;

const MAX_REMEMBERED: usize = 50_000;

/// The strong `ETag`, quotes included, that [`ServePak`](crate::ServePak) sends with these bytes.
///
/// It is their 128-bit XXH3 hash, which tells versions apart but is no defence against forgery.
/// This reads to the end, so keep the result under [`AssetReader::version`].
///
/// ```
/// assert_eq!(pak_http::etag(&b""[..])?, r#""99aa06d3014798d86001c324468d497f""#);
/// # Ok::<_, std::io::Error>(())
/// ```
///
/// [`AssetReader::version`]: pak_core::AssetReader::version
pub fn etag(mut contents: impl Read) -> io::Result<String> {
    let mut hashes = Hashes::default();
    while !hashes.take_in(&mut contents)? {}
    Ok(hashes.tag(""))
}

/// The hashes of one [`Form`].
pub(crate) struct Fingerprint {
    pub tag: HeaderValue,
    blocks: Box<[u64]>,
    is_outdated: AtomicBool,
}

impl Fingerprint {
    /// Whether the block at this offset is as it was. If not, the file will be hashed anew.
    pub fn vouches_for(&self, offset: u64, block: &[u8]) -> bool {
        let is_same = self.blocks.get((offset / BLOCK) as usize) == Some(&xxh3_64(block));
        if !is_same {
            self.is_outdated.store(true, Ordering::Relaxed);
        }
        is_same
    }

    fn is_outdated(&self) -> bool {
        self.is_outdated.load(Ordering::Relaxed)
    }
}

/// The fingerprints most in demand, by version and [`Form::mark`].
pub(crate) struct Fingerprints(Cache<(Version, &'static str), Arc<Fingerprint>>);

impl Default for Fingerprints {
    fn default() -> Self {
        Self(Cache::new(MAX_REMEMBERED))
    }
}

impl Fingerprints {
    /// The fingerprint, if it is known.
    pub fn recall(&self, form: &Form) -> Option<Arc<Fingerprint>> {
        let key = (form.file.version()?, form.mark);
        let known = self.0.get(&key)?;
        if known.is_outdated() {
            self.0.remove_if(&key, |known| known.is_outdated());
            return None;
        }
        Some(known)
    }

    /// Reads the file through, or waits for another request that is doing so. Waiting takes no
    /// thread and no turn.
    pub async fn work_out(&self, form: Form) -> io::Result<(Form, Arc<Fingerprint>)> {
        let mut hashing = Hashing::new(form);
        // A file that is too fresh to have a version is hashed by each request, until it has one.
        let key = loop {
            if let Some(version) = hashing.form.file.version() {
                break (version, hashing.form.mark);
            }
            hashing = hashing.take_turn().await?;
            if hashing.is_done {
                return Ok(hashing.finish());
            }
        };
        let vacancy = match self.0.get_value_or_guard_async(&key).await {
            Ok(known) => return Ok((hashing.form, known)),
            Err(vacancy) => vacancy,
        };
        // What was read before then may not be of this version.
        let mut hashing = Hashing::new(hashing.form);
        while !hashing.is_done {
            hashing = hashing.take_turn().await?;
        }
        let (form, fingerprint) = hashing.finish();
        // It fails only if the entry has been evicted meanwhile.
        let _ = vacancy.insert(Arc::clone(&fingerprint));
        Ok((form, fingerprint))
    }
}

/// A form that is being read through. Reaching the end of a pack's file checks its CRC too, so
/// damage is found before a 200 is sent.
struct Hashing {
    form: Form,
    hashes: Box<Hashes>,
    /// How much of [`Form::original`] has been decoded, until all of it has.
    checked: Option<u64>,
    /// What the first reading came to, if the file changed during it.
    doubted: Option<u128>,
    is_done: bool,
}

impl Hashing {
    fn new(form: Form) -> Self {
        Self { form, hashes: Box::default(), checked: Some(0), doubted: None, is_done: false }
    }

    async fn take_turn(mut self) -> io::Result<Self> {
        pool::run(move || self.advance().map(|()| self)).await
    }

    fn advance(&mut self) -> io::Result<()> {
        let Form { file, original, .. } = &mut self.form;
        if let (Some(original), Some(start)) = (original, self.checked) {
            original.seek(SeekFrom::Start(start))?;
            let count = io::copy(&mut original.take(TURN), &mut io::sink())?;
            self.checked = (count == TURN).then_some(start + TURN);
            if self.checked.is_some() {
                return Ok(());
            }
        }
        if self.hashes.blocks.is_empty() {
            file.rewind()?;
        }
        if !self.hashes.take_in(file)? {
            return Ok(());
        }
        // After a change the blocks might be a mixture of two versions. If a second reading gives
        // the same, the file was only touched or appended to.
        let digest = self.hashes.whole.digest128();
        match (file.check_unchanged(), self.doubted) {
            (Err(_), None) => {
                (self.hashes, self.checked, self.doubted) = (Box::default(), Some(0), Some(digest));
            }
            (Err(error), Some(first)) if first != digest => return Err(error.into()),
            _ => self.is_done = true,
        }
        Ok(())
    }

    fn finish(self) -> (Form, Arc<Fingerprint>) {
        let tag = self.hashes.tag(self.form.mark).try_into().expect("a tag is ASCII");
        let blocks = self.hashes.blocks.into();
        (self.form, Arc::new(Fingerprint { tag, blocks, is_outdated: false.into() }))
    }
}

#[derive(Default)]
struct Hashes {
    whole: Xxh3Default,
    blocks: Vec<u64>,
}

impl Hashes {
    /// Hashes a turn's worth of blocks, and says whether the end came.
    fn take_in(&mut self, contents: &mut dyn Read) -> io::Result<bool> {
        let mut block = Vec::with_capacity(BLOCK as usize);
        for _ in 0..TURN / BLOCK {
            block.clear();
            contents.take(BLOCK).read_to_end(&mut block)?;
            self.whole.update(&block);
            self.blocks.push(xxh3_64(&block));
            if block.len() < BLOCK as usize {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn tag(&self, mark: &str) -> String {
        format!("\"{:032x}{mark}\"", self.whole.digest128())
    }
}
