//! Compares `dir` with what `include_dir!` makes of the same folder.

use bstpak::{EmbeddedPak, include_pak};
use include_dir::{Dir, include_dir};

static FILES: EmbeddedPak = include_pak!("tests/files");

#[test]
fn the_tree_is_include_dirs_own() {
    static THEIRS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/tests/files");
    assert_eq!(*pak_compat::dir(&FILES), THEIRS);
}

#[test]
fn nothing_is_copied_or_built_twice() {
    static NOTHING: EmbeddedPak = include_pak!("tests/files", exclude = ["*"]);

    let dir = pak_compat::dir(&FILES);
    let embedded = FILES.pak().get("a/style.css").unwrap().bytes();
    assert!(std::ptr::eq(dir.get_file("a/style.css").unwrap().contents(), embedded));
    assert!(std::ptr::eq(dir, pak_compat::dir(&FILES)));
    assert_eq!(pak_compat::dir(&NOTHING).entries(), []);
}
