//! What is remembered between requests: the facts about each version of a file, so that it is read
//! through only once, and whole replies. They share one budget of memory.

use std::io;
use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use pak_core::adapter::Version;
use pak_core::{AssetReader, OriginKind};
use quick_cache::Weighter;

use crate::accept::Coding;
use crate::fingerprint::{BLOCK, Fingerprint};
use crate::hashing::Hashing;
use crate::pool;
use crate::saved_reply::{Question, SavedReply};
use crate::sibling::{self, Original};
use crate::variant::File;

const MAX_BYTES: u64 = 64 << 20;
/// Roughly what an item takes, besides the bytes of a small file.
const ITEM_BYTES: u64 = 1 << 10;
/// A file up to this size is kept in memory. Handing a read to the pool costs more than sending it.
const SMALL_FILE: u64 = 64 << 10;

const _: () = assert!(SMALL_FILE <= BLOCK, "a small file is read as one block");

/// What a file's bytes are sent as.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Form {
    /// The file that was asked for.
    Plain,
    /// The compressed bytes that an archive holds for that file.
    Stored(Coding),
    /// A precompressed copy, which must decode to this original.
    Sibling(Coding, Original),
}

impl Form {
    /// Ends the `ETag`, so that no two forms of a file have the same one.
    fn tag_suffix(self) -> &'static str {
        match self {
            Self::Plain => "",
            Self::Stored(Coding::Zstd) => ".zstd",
            Self::Stored(_) => ".gzip",
            Self::Sibling(coding, _) => coding.extension(),
        }
    }
}

/// What is known about one version of a file, in one form.
pub(crate) struct Entry {
    pub fingerprint: Arc<Fingerprint>,
    /// False for a sibling that does not decode to its original.
    pub is_sendable: bool,
    /// The bytes of a small file, once they have been sent.
    contents: OnceLock<Bytes>,
    /// How long `contents` will be.
    room: u64,
}

impl Entry {
    fn new(file: &AssetReader, fingerprint: Fingerprint, is_sendable: bool) -> Arc<Self> {
        Arc::new(Self {
            fingerprint: fingerprint.into(),
            is_sendable,
            contents: OnceLock::new(),
            room: if is_worth_keeping(file) { file.metadata().size() } else { 0 },
        })
    }

    /// Gives `file` back, with its bytes if it is embedded or small.
    pub async fn load(&self, mut file: File) -> io::Result<(File, Option<Bytes>)> {
        if !is_worth_keeping(&file) {
            let embedded = file.resident().map(Bytes::from_static);
            return Ok((file, embedded));
        }
        if let Some(bytes) = self.contents.get() {
            return Ok((file, Some(bytes.clone())));
        }
        let fingerprint = Arc::clone(&self.fingerprint);
        let read = move || Ok((fingerprint.read_block(&mut file, 0)?, file));
        let (bytes, file) = Box::pin(pool::run(read)).await?;
        Ok((file, Some(self.contents.get_or_init(|| bytes).clone())))
    }
}

fn is_worth_keeping(file: &AssetReader) -> bool {
    let metadata = file.metadata();
    let is_loose = matches!(metadata.origin().kind(), OriginKind::Dir | OriginKind::SourceDir);
    // Only Unix records every change to a file. Elsewhere an edit can leave a loose file's version
    // as it was, and nothing but reading it again would show the edit.
    metadata.size() <= SMALL_FILE && file.resident().is_none() && (cfg!(unix) || !is_loose)
}

/// The items that are most in demand.
pub(crate) struct Cache(quick_cache::sync::Cache<Key, Item, BySize>);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Key {
    File(Version, Form),
    /// The digest of a [`Question`].
    Reply(u64),
}

#[derive(Clone)]
enum Item {
    File(Arc<Entry>),
    Reply(Arc<SavedReply>),
}

#[derive(Clone)]
struct BySize;

impl Weighter<Key, Item> for BySize {
    fn weight(&self, _: &Key, item: &Item) -> u64 {
        match item {
            Item::File(entry) => ITEM_BYTES + entry.room,
            Item::Reply(_) => ITEM_BYTES,
        }
    }
}

impl Default for Cache {
    fn default() -> Self {
        let expected_count = (MAX_BYTES / (4 << 10)) as usize;
        Self(quick_cache::sync::Cache::with_weighter(expected_count, MAX_BYTES, BySize))
    }
}

impl Cache {
    /// The reply that was saved for this question. Its file may have changed since.
    pub fn saved_reply(&self, question: &Question<'_>) -> Option<Arc<SavedReply>> {
        let Item::Reply(saved) = self.0.get(&Key::Reply(question.digest()))? else { return None };
        saved.answers(question).then_some(saved)
    }

    pub fn save_reply(&self, question: &Question<'_>, saved: SavedReply) {
        self.0.insert(Key::Reply(question.digest()), Item::Reply(saved.into()));
    }

    /// Gives `file` back with its entry, which is made on the pool if need be. `name` is the file
    /// that was asked for, and is only for the log.
    pub async fn get(&self, name: &str, file: File, form: Form) -> io::Result<(File, Arc<Entry>)> {
        match self.find(&file, form) {
            Some(entry) => Ok((file, entry)),
            // The box keeps the future small for the many requests that find their entry.
            None => Box::pin(self.fill(name, file, form)).await,
        }
    }

    /// The entry of a plain file, which is made on this thread if need be.
    pub fn get_blocking(&self, file: File) -> io::Result<Arc<Entry>> {
        if let Some(entry) = self.find(&file, Form::Plain) {
            return Ok(entry);
        }
        let version = file.version();
        let mut hashing = Hashing::new(file);
        while !hashing.is_done() {
            hashing.step()?;
        }
        let (file, fingerprint) = hashing.finish(Form::Plain.tag_suffix());
        let entry = Entry::new(&file, fingerprint, true);
        if let Some(version) = version {
            self.0.insert(Key::File(version, Form::Plain), Item::File(Arc::clone(&entry)));
        }
        Ok(entry)
    }

    /// The file's entry, if it has one already.
    fn find(&self, file: &AssetReader, form: Form) -> Option<Arc<Entry>> {
        let key = Key::File(file.version()?, form);
        let Item::File(entry) = self.0.get(&key)? else { return None };
        if entry.fingerprint.is_outdated() {
            self.0.remove(&key);
            return None;
        }
        Some(entry)
    }

    /// Makes the entry, or waits for another request that is doing so. Waiting takes no thread.
    async fn fill(&self, name: &str, file: File, form: Form) -> io::Result<(File, Arc<Entry>)> {
        let mut hashing = Hashing::new(file);
        // A file that has only just changed has no version yet, so each request hashes it alone.
        let key = loop {
            if let Some(version) = hashing.file.version() {
                break Key::File(version, form);
            }
            hashing = hashing.step_on_pool().await?;
            if hashing.is_done() {
                return make_entry(name, hashing, form).await;
            }
        };
        let slot = match self.0.get_value_or_guard_async(&key).await {
            Ok(Item::File(entry)) => return Ok((hashing.file, entry)),
            Ok(Item::Reply(_)) => unreachable!("the key is a file's"),
            Err(slot) => slot,
        };
        // Start again, because what was read before the file had a version may be of an older one.
        let (file, entry) = make_entry(name, Hashing::new(hashing.file), form).await?;
        // This fails only if the slot has been evicted or filled meanwhile, which does no harm.
        let _ = slot.insert(Item::File(Arc::clone(&entry)));
        Ok((file, entry))
    }
}

/// Finishes hashing a file, and decodes it if it is a sibling.
async fn make_entry(
    name: &str,
    mut hashing: Hashing,
    form: Form,
) -> io::Result<(File, Arc<Entry>)> {
    while !hashing.is_done() {
        hashing = hashing.step_on_pool().await?;
    }
    let (mut file, fingerprint) = hashing.finish(form.tag_suffix());
    let mut verdict = Ok(());
    if let Form::Sibling(coding, original) = form {
        let check = move || Ok((sibling::check(&mut file, coding, original), file));
        (verdict, file) = pool::run(check).await?;
        if let Err(flaw) = &verdict {
            sibling::log_skipped(name, coding, flaw);
        }
    }
    let entry = Entry::new(&file, fingerprint, verdict.is_ok());
    Ok((file, entry))
}
