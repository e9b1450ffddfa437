//! An archive as include_dir's `Dir`.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use include_dir::{Dir, DirEntry, File};
use pak_core::{EmbeddedPak, Entry, Pak};

/// What was compiled in, as `include_dir!` would have given it.
///
/// ```
/// # use bstpak::{EmbeddedPak, include_pak};
/// static TEMPLATES: EmbeddedPak = include_pak!("templates");
///
/// let dir: &'static include_dir::Dir<'static> = pak_compat::dir(&TEMPLATES);
/// assert!(dir.contains("hello.hbs"));
/// ```
///
/// The first call for an archive builds a tree of its names, which is kept for good. The contents
/// stay where they are, except that compressed files are all decoded then. A `Dir` cannot change,
/// so it sees no overrides, nor a debug build's source folder.
///
/// With `mtime = true` and include_dir's `metadata` feature, a file's three times are all its
/// modification time. As in [`Entry::mtime`], a time of exactly 0 counts as none.
///
/// # Panics
///
/// In a debug build of an archive with `debug = "loose"`, where nothing was compiled in.
#[track_caller]
pub fn dir(archive: &EmbeddedPak) -> &'static Dir<'static> {
    static BY_ADDRESS: Mutex<BTreeMap<usize, &Dir<'_>>> = Mutex::new(BTreeMap::new());

    let pak = archive.pak();
    let mut trees = BY_ADDRESS.lock().unwrap_or_else(PoisonError::into_inner);
    trees.entry(pak.as_bytes().as_ptr().addr()).or_insert_with(|| Box::leak(folder(pak, "").into()))
}

fn folder(pak: Pak<'static>, name: &'static str) -> Dir<'static> {
    let entries = pak.read_dir(name).into_iter().flatten().map(|child| match child.file() {
        Some(entry) => DirEntry::File(file(entry)),
        None => DirEntry::Dir(folder(pak, child.name())),
    });
    Dir::new(name, Box::leak(entries.collect()))
}

fn file(entry: Entry<'static>) -> File<'static> {
    let file = File::new(entry.name(), entry.bytes());
    match entry.mtime().map(u64::try_from) {
        Some(Ok(seconds)) => dated(file, Duration::from_secs(seconds)),
        _ => file,
    }
}

/// `Metadata` and `with_metadata` exist only if some crate turns on include_dir's `metadata`, and
/// `cfg` cannot ask about that. These stand-ins do nothing, and lose to the real ones: an outer
/// type to an inner import, and a trait's method to an inherent one.
#[allow(dead_code, unused_imports, reason = "one half or the other goes unused")]
fn dated(file: File<'static>, time: Duration) -> File<'static> {
    struct Metadata;

    impl Metadata {
        fn new(_accessed: Duration, _created: Duration, _modified: Duration) -> Self {
            Self
        }
    }

    trait Undated: Sized {
        fn with_metadata(self, _: Metadata) -> Self {
            self
        }
    }

    impl Undated for File<'_> {}

    {
        use include_dir::*;
        file.with_metadata(Metadata::new(time, time, time))
    }
}
