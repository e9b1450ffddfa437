//! Entity tags: a hash of the contents, so that one file has one tag in every layer, build and
//! replica. Each version of a file is hashed once.

use std::io::{self, Read, Seek};

use http::HeaderValue;
use pak_core::AssetReader;
use pak_core::Version;
use quick_cache::sync::Cache;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use crate::accept::Coding;
use crate::body::CHUNK;
use crate::representation::Representation;

const MAX_REMEMBERED: usize = 50_000;

/// The tags of the files most in demand, by version and [`suffix`].
pub(crate) struct Tags(Cache<(Version, &'static str), HeaderValue>);

impl Default for Tags {
    fn default() -> Self {
        Self(Cache::new(MAX_REMEMBERED))
    }
}

impl Tags {
    /// The tag, if it is known.
    pub fn recall(&self, chosen: &Representation) -> Option<HeaderValue> {
        self.0.get(&(chosen.file.version()?, suffix(chosen)))
    }

    /// The tag. This may read the whole file, or wait for another thread that is doing so.
    pub fn work_out(&self, chosen: &mut Representation) -> io::Result<HeaderValue> {
        let (version, suffix) = (chosen.file.version(), suffix(chosen));
        let mut tag = || {
            let tag = format!("\"{:032x}{suffix}\"", hash(&mut chosen.file)?);
            Ok(tag.try_into().expect("a tag is ASCII"))
        };
        match version {
            Some(version) => self.0.get_or_insert_with(&(version, suffix), tag),
            None => tag(),
        }
    }
}

/// Keeps apart the forms in which one URL is sent.
fn suffix(chosen: &Representation) -> &'static str {
    match chosen.coding {
        Coding::Identity if chosen.adds_script => ".slash",
        coding => coding.extension().unwrap_or_default(),
    }
}

/// Reading a pack's file to its end checks its CRC too, so damage is found before a 200 is sent.
fn hash(file: &mut AssetReader) -> io::Result<u128> {
    if let Some(bytes) = file.resident() {
        return Ok(xxh3_128(bytes));
    }
    let mut hasher = Xxh3Default::new();
    let mut buffer = vec![0; file.metadata().size().min(CHUNK) as usize];
    file.rewind()?;
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hasher.digest128()),
            count => hasher.update(&buffer[..count]),
        }
    }
}
