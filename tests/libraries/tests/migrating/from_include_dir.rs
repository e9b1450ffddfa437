//! The table "From include_dir", in its order.

use std::collections::BTreeSet;
use std::path::Path;

use bstpak::{EmbeddedPak, asset, include_pak};
use include_dir::{Dir, include_dir};
use test_support::Tree;

static DIR: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/assets");
static ASSETS: EmbeddedPak = include_pak!("assets");

fn names<'a>(paths: impl Iterator<Item = &'a Path>) -> BTreeSet<&'a str> {
    paths.map(|path| path.to_str().unwrap()).collect()
}

#[test]
fn get_file_and_contains_find_the_same_names() {
    let pak = ASSETS.pak();
    for name in ["a.txt", "js/vendor/a.map", "js", "js/vendor", "missing", "/a.txt"] {
        assert_eq!(pak.get(name).is_some(), DIR.get_file(name).is_some(), "{name}");
        assert_eq!(pak.contains(name), DIR.contains(name), "{name}");
    }
    // include_dir compares paths, which ignore a doubled or final separator.
    let path = Path::new("js//app.js");
    assert!(pak.get("js//app.js").is_none());
    assert_eq!(&*ASSETS.read_path(path).unwrap(), DIR.get_file(path).unwrap().contents());
    assert!(DIR.contains("js/") && !pak.contains("js/") && ASSETS.contains("js/"));
}

#[test]
fn a_file_has_the_same_contents_and_name() {
    assert_eq!(ASSETS.pak().files().count(), 10);
    for ours in ASSETS.pak().files() {
        let theirs = DIR.get_file(ours.name()).unwrap();
        assert_eq!(ours.bytes(), theirs.contents());
        assert_eq!(ours.as_str().ok(), theirs.contents_utf8());
        assert_eq!(Path::new(ours.name()), theirs.path());
    }
}

#[test]
fn get_dir_becomes_a_subtree_with_relative_names() {
    let (ours, theirs) = (ASSETS.pak().subtree("js").unwrap(), DIR.get_dir("js").unwrap());
    let contents = theirs.get_file("js/app.js").unwrap().contents();
    assert_eq!(ours.get("app.js").unwrap().bytes(), contents);
    assert!(ASSETS.pak().subtree("a.txt").is_none() && DIR.get_dir("a.txt").is_none());
}

#[test]
fn entries_files_and_dirs_become_read_dir() {
    let children = |keep: fn(bool) -> bool| -> BTreeSet<_> {
        let children = ASSETS.pak().read_dir("").unwrap();
        children.filter(|child| keep(child.is_dir())).map(|child| child.name()).collect()
    };
    assert_eq!(children(|_| true), names(DIR.entries().iter().map(|entry| entry.path())));
    assert_eq!(children(|is_dir| !is_dir), names(DIR.files().map(|file| file.path())));
    assert_eq!(children(|is_dir| is_dir), names(DIR.dirs().map(|dir| dir.path())));
    assert!(ASSETS.pak().files().count() > DIR.files().count());
}

#[test]
#[cfg(feature = "peer-features")]
fn find_becomes_glob_with_another_pattern_language() {
    let theirs = |pattern| names(DIR.find(pattern).unwrap().map(|entry| entry.path()));
    let ours = |pattern| -> BTreeSet<_> {
        ASSETS.pak().glob(pattern).unwrap().map(|file| file.name()).collect()
    };
    assert_eq!(ours("**/*.png"), theirs("**/*.png"));
    assert_eq!(ours("js/**/*.map"), theirs("js/*.map"));
    assert_eq!(ours("js/*.map"), ["js/app.map"].into());
    assert_eq!(ours("/index.html"), theirs("index.html"));
    assert_eq!((ours("docs"), theirs("docs")), (["docs/index.html"].into(), ["docs"].into()));
}

#[test]
fn extract_becomes_extract_to_which_does_not_overwrite() {
    let (ours, theirs) = (Tree::empty(), Tree::empty());
    ASSETS.pak().extract_to(ours.path()).unwrap();
    DIR.extract(theirs.path()).unwrap();
    assert_eq!(ours.contents(), theirs.contents());

    ours.write("a.txt", "edited");
    theirs.write("a.txt", "edited");
    DIR.extract(theirs.path()).unwrap();
    assert!(ASSETS.pak().extract_to(ours.path()).is_err());
    ASSETS.pak().extractor().overwrite(true).write_to(ours.path()).unwrap();
    assert_eq!(ours.contents(), theirs.contents());
}

#[test]
#[cfg(feature = "peer-features")]
fn the_metadata_feature_becomes_mtime() {
    let modified = DIR.get_file("a.txt").unwrap().metadata().unwrap().modified();
    let seconds = modified.duration_since(std::time::UNIX_EPOCH).unwrap().as_secs();
    let file = include_pak!("assets", mtime = true).pak().get("a.txt").unwrap();
    assert_eq!(file.mtime(), Some(seconds.try_into().unwrap()));
}

#[test]
fn a_const_holds_a_checked_name_in_place_of_contents() {
    const NESTED: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/assets/docs");
    const ENTRIES: usize = NESTED.entries().len();
    const NAME: &str = asset!(ASSETS, "docs/index.html");
    assert_eq!(ENTRIES, ASSETS.pak().subtree("docs").unwrap().files().count());
    assert_eq!(NESTED.get_file("index.html").unwrap().contents(), &*ASSETS.get(NAME).unwrap());
}
