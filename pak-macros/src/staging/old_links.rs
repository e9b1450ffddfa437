//! Removing the links that version 0.1.0 left in its staging folders.
//!
//! They lead to the asset folder and to the compiler. An upgrade gives a crate a new staging
//! folder, so they are looked for in the whole build folder, under every profile and target.

use std::fs::DirEntry;
use std::path::Path;

use super::{entries, remove};

/// A file that only that version wrote. A folder without it is left alone, whatever its name.
pub(super) const MARKER: &str = "writable";
/// As in `<target>/<profile>/build/<package>/<variant>/out/<crate>.pak.d`.
const DEEPEST: usize = 7;

/// Without Cargo the build folder could be anywhere, so nothing below it is searched.
pub(super) fn sweep(build_folder: &Path, is_cargos: bool) {
    search(build_folder, if is_cargos { DEEPEST } else { 1 });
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
    let marker = staging.join(MARKER);
    if !marker.is_file() {
        return;
    }
    let mut is_clear = true;
    for entry in entries(staging) {
        let name = entry.file_name();
        let name = name.to_string_lossy();
        if matches!(name.trim_end_matches(".next"), "folder" | "path")
            || name.starts_with("anchor-")
        {
            // What this user cannot remove is no reason to fail the build.
            is_clear &= remove(&entry.path()).is_ok();
        }
    }
    if is_clear {
        let _ = remove(&marker);
    }
}

fn is_real_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_ok_and(|kind| kind.is_dir())
}
