//! Removing the symbolic links that version 0.1.0 left in its staging folders.
//!
//! They lead to the asset folder and to the compiler. An upgrade gives a crate a new staging
//! folder, so the old ones are looked for under every profile and target. Only the folders that
//! rustc writes to are read, and never what a build script or another tool has put there.

use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use super::{entries, remove};

/// A file that only that version wrote. A folder without it is left alone, whatever its name.
pub(super) const MARKER: &str = "writable";
/// How deep a profile's folder can be, as in `target/rust-analyzer/wasm32-wasip1/debug`.
const MAX_PROFILE_DEPTH: usize = 3;

/// Clears every staging folder in Cargo's `build_folder`.
pub(super) fn sweep(build_folder: &Path) {
    find_profiles(build_folder, MAX_PROFILE_DEPTH);
}

fn find_profiles(folder: &Path, depth: usize) {
    for child in subfolders(folder) {
        // Cargo creates this file in each profile's folder.
        if child.join(".cargo-lock").exists() || child.join(".cargo-build-lock").exists() {
            sweep_profile(&child);
        } else if depth > 1 && !child.ends_with("doc") {
            find_profiles(&child, depth - 1);
        }
    }
}

fn sweep_profile(profile: &Path) {
    sweep_output(&profile.join("deps"));
    sweep_output(&profile.join("examples"));
    // Build scripts are compiled here. In Cargo's newer layout, so is each variant of each crate.
    for package in subfolders(&profile.join("build")) {
        sweep_output(&package);
        subfolders(&package).for_each(|variant| sweep_output(&variant.join("out")));
    }
}

/// Clears the staging folders that are directly inside `output`, a folder that rustc writes to.
pub(super) fn sweep_output(output: &Path) {
    for staging in subfolders(output).filter(|path| path.to_string_lossy().ends_with(".pak.d")) {
        subfolders(&staging).for_each(|folder| clear(&folder));
    }
}

/// Removes the links by name, since a cache that followed them has restored them as copies.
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

/// The folders in `folder`. No symbolic link is followed, whether it is `folder` or inside it.
fn subfolders(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_folder = |entry: &DirEntry| entry.file_type().is_ok_and(|kind| kind.is_dir());
    let children = (!folder.is_symlink()).then(|| entries(folder)).into_iter().flatten();
    children.filter(is_folder).map(|entry| entry.path())
}
