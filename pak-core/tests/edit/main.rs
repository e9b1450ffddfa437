//! The editor, through its public interface.

#![cfg(feature = "edit")]

mod changes;
mod replacing;
mod rivals;

use std::path::{Path, PathBuf};

use pak_core::{Editor, Packer, PakFile};
use test_support::Tree;

/// A folder that holds only `a.pak`, a pack of `files`.
fn packed(files: &[(&str, &str)]) -> (Tree, PathBuf) {
    let home = Tree::empty();
    let path = home.join("a.pak");
    Packer::new(Tree::new(files).path()).optional(true).write_to(&path).unwrap();
    (home, path)
}

fn edit(path: &Path, change: impl FnOnce(&mut Editor<'_>) -> pak_core::Result<()>) {
    commit(Editor::open_or_create(path).unwrap(), change);
}

fn edit_in_place(path: &Path, change: impl FnOnce(&mut Editor<'_>) -> pak_core::Result<()>) {
    commit(Editor::open(path).unwrap().in_place(true), change);
}

fn commit(mut editor: Editor<'_>, change: impl FnOnce(&mut Editor<'_>) -> pak_core::Result<()>) {
    change(&mut editor).unwrap();
    editor.commit().unwrap();
}

/// Each file of a sound pack as `name=text`, and each empty folder as `name/`.
fn listing(path: &Path) -> Vec<String> {
    let pack = PakFile::open(path).unwrap();
    pack.verify().unwrap();
    let text = |name| String::from_utf8(pack.read(name).unwrap()).unwrap();
    let rows = pack.descriptors().map(|row| match row.name() {
        name if row.is_dir() => format!("{name}/"),
        name => format!("{name}={}", text(name)),
    });
    rows.collect()
}

fn names_in(folder: &Tree) -> Vec<String> {
    folder.contents().into_keys().collect()
}
