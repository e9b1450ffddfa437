//! Loads the built plugin, and uses it as a file manager does.

#[allow(unsafe_code)]
mod host;

mod browse;
mod edit;
mod fused;

use std::path::PathBuf;

use pak_core::Packer;
use test_support::Tree;

/// Several progress reports long.
const LARGE: usize = 3 << 20;

/// Packs `files` to `x.pak` in a new folder.
fn packed(files: &Tree) -> (Tree, PathBuf) {
    let home = Tree::empty();
    let pack = home.join("x.pak");
    Packer::new(files.path()).optional(true).write_to(&pack).unwrap();
    (home, pack)
}
