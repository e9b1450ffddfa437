//! Converts an embedded archive to include_dir's `Dir`.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use include_dir::{Dir, DirEntry, File};
use pak_core::{EmbeddedPak, Entry, Pak};

/// Returns the embedded files as the `Dir` that `include_dir!` would have made of their folder.
///
/// ```
/// # use bstpak::{EmbeddedPak, include_pak};
/// static TEMPLATES: EmbeddedPak = include_pak!("templates");
///
/// let dir: &'static include_dir::Dir<'static> = pak_compat::dir(&TEMPLATES);
/// assert!(dir.contains("hello.hbs"));
/// ```
///
/// The first call for an archive builds a tree of its names, which is never freed. That call also
/// decompresses every compressed file. Other files are not copied. A `Dir` cannot change, so it does
/// not show overrides, or edits that are made to the asset folder while a debug build runs.
///
/// With `mtime = true` and include_dir's `metadata` feature, a file's three times are all its
/// modification time. As in [`Entry::mtime`], a time of exactly 0 counts as none.
///
/// # Panics
///
/// In a debug build of an archive with `debug = "loose"`, where nothing was compiled in.
#[track_caller]
pub fn dir(archive: &EmbeddedPak) -> &'static Dir<'static> {
    static TREES_BY_ADDRESS: Mutex<BTreeMap<usize, &Dir<'_>>> = Mutex::new(BTreeMap::new());

    let pak = archive.pak();
    let mut trees = TREES_BY_ADDRESS.lock().unwrap_or_else(PoisonError::into_inner);
    trees.entry(pak.as_bytes().as_ptr().addr()).or_insert_with(|| Box::leak(to_dir(pak, "").into()))
}

fn to_dir(pak: Pak<'static>, name: &'static str) -> Dir<'static> {
    let entries = pak.read_dir(name).into_iter().flatten().map(|child| match child.file() {
        Some(entry) => DirEntry::File(to_file(entry)),
        None => DirEntry::Dir(to_dir(pak, child.name())),
    });
    Dir::new(name, Box::leak(entries.collect()))
}

fn to_file(entry: Entry<'static>) -> File<'static> {
    let file = File::new(entry.name(), entry.bytes());
    match entry.mtime().map(u64::try_from) {
        Some(Ok(seconds)) => with_time(file, Duration::from_secs(seconds)),
        _ => file,
    }
}

/// Sets the file's times, if include_dir has a place for them.
///
/// `Metadata` and `with_metadata` exist only if some crate turns on include_dir's `metadata` feature,
/// and `cfg` cannot test another crate's features. So this declares fallbacks that do nothing. Where
/// the real items exist, the compiler prefers them: the inner block's import shadows the outer type,
/// and an inherent method is chosen before a trait's.
#[allow(dead_code, unused_imports, reason = "either the fallbacks or the import is unused")]
fn with_time(file: File<'static>, time: Duration) -> File<'static> {
    struct Metadata;

    impl Metadata {
        fn new(_accessed: Duration, _created: Duration, _modified: Duration) -> Self {
            Self
        }
    }

    trait MetadataFallback: Sized {
        fn with_metadata(self, _: Metadata) -> Self {
            self
        }
    }

    impl MetadataFallback for File<'_> {}

    {
        use include_dir::*;
        file.with_metadata(Metadata::new(time, time, time))
    }
}
