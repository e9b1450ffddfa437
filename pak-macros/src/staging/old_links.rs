//! Removing the links that version 0.1.0 left in its staging folders.
//!
//! They lead to the asset folder and to the compiler. An upgrade gives a crate a new staging
//! folder, so they are looked for in the whole build folder, under every profile and target.

use std::fs::DirEntry;
use std::path::Path;

use super::{entries, remove};

/// A file that only that version wrote.
pub(super) const MARKER: &str = "writable";
/// As in `<target>/<profile>/build/<package>/<variant>/out/<crate>.pak.d`.
const DEEPEST: usize = 7;

pub(super) fn sweep(build_folder: &Path) {
    search(build_folder, DEEPEST);
}

fn search(folder: &Path, depth: usize) {
    for entry in entries(folder).filter(is_real_folder) {
        let name = entry.file_name();
        match &*name.to_string_lossy() {
            "incremental" | ".fingerprint" | "doc" => {}
            name if name.ends_with(".pak.d") => {
                entries(&entry.path()).filter(is_real_folder).for_each(|it| clear(&it.path()));
            }
            _ if depth > 1 => search(&entry.path(), depth - 1),
            _ => {}
        }
    }
}

/// Goes by name, since a cache that followed the links has restored them as copies.
fn clear(staging: &Path) {
    for entry in entries(staging) {
        let name = entry.file_name();
        let name = name.to_string_lossy();
        let name = name.trim_end_matches(".next");
        if matches!(name, "folder" | "path" | MARKER) || name.starts_with("anchor-") {
            // What this user cannot remove is no reason to fail the build.
            let _ = remove(&entry.path());
        }
    }
}

fn is_real_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_ok_and(|kind| kind.is_dir())
}
