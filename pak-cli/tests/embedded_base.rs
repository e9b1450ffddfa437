//! A patch of an embedded archive, which in a debug build is read from its asset folder.
//!
//! This is a program of its own because the tests in `command` count the archives in theirs.

use bstpak::{EmbeddedPak, Mount, Resolver, include_pak};
use test_support::{Tree, command};

static SOURCES: EmbeddedPak = include_pak!("src/verb", include = ["c*.rs"], prefix = "code/verbs");

#[test]
fn a_patch_fits_an_embedded_archive_with_a_prefix_wherever_it_is_mounted() {
    let home = Tree::new(&[("new/cat.rs", "patched"), ("patches/", "")]);
    home.write("old.pak", SOURCES.pak().as_bytes());
    let arguments = "patch old.pak new --prefix code/verbs -o patches/p.pak".split(' ');
    let status =
        command(env!("CARGO_BIN_EXE_pak")).args(arguments).current_dir(home.path()).status();
    assert!(status.unwrap().success());

    let whole = Mount::embedded(&SOURCES);
    let moved = whole.clone().subtree("code").at("game");
    for (base, name) in [(whole, "code/verbs/cat.rs"), (moved, "game/verbs/cat.rs")] {
        let patches = Mount::patches_in(home.join("patches"));
        let assets = Resolver::builder().mount(base).mount(patches).build().unwrap();
        // The second time, the asset folder's checksums are remembered.
        for _ in 0..2 {
            assert_eq!(assets.files().unwrap(), [name]);
            assert_eq!(*assets.read(name).unwrap(), *b"patched");
            assets.refresh().unwrap();
        }
    }
}
