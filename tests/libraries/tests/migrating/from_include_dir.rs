//! The table "From include_dir", in its order.

use std::collections::BTreeSet;
use std::path::Path;

use bstpak::{EmbeddedPak, ErrorKind, asset, include_pak};
use include_dir::{Dir, include_dir};
use test_support::Tree;

static DIR: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/assets");
static ASSETS: EmbeddedPak = include_pak!("assets");

fn names<'a>(paths: impl Iterator<Item = &'a Path>) -> BTreeSet<String> {
    paths.map(|path| path.to_str().unwrap().to_owned()).collect()
}

#[test]
fn get_file_becomes_get_or_read_and_contains_stays() {
    with_and_without_overrides!(ASSETS, |assets| {
        for name in ["a.txt", "js/vendor/a.map", "js//app.js", "js", "js/", "js/vendor", "missing"]
        {
            assert_eq!(assets.read(name).is_ok(), DIR.get_file(name).is_some(), "{name}");
            assert_eq!(ASSETS.get(name).is_some(), DIR.get_file(name).is_some(), "{name}");
            assert_eq!(ASSETS.contains(name), DIR.contains(name), "{name}");
        }
        assert_eq!(assets.read("missing").unwrap_err().kind(), ErrorKind::NotFound);
        let path = Path::new("js").join("app.js");
        assert_eq!(&*assets.read_path(&path).unwrap(), DIR.get_file(&path).unwrap().contents());
    });
}

#[test]
fn a_file_has_the_same_contents_and_name() {
    with_and_without_overrides!(ASSETS, |assets| {
        assert_eq!(assets.iter().count(), 10);
        for ours in assets.iter().map(Result::unwrap) {
            let theirs = DIR.get_file(ours.name()).unwrap();
            assert_eq!(ours.bytes(), theirs.contents());
            assert_eq!(ours.as_str().ok(), theirs.contents_utf8());
            assert_eq!(Path::new(ours.name()), theirs.path());
        }
    });
}

#[test]
fn get_dir_becomes_a_subtree_with_relative_names() {
    let contents = DIR.get_dir("js").unwrap().get_file("js/app.js").unwrap().contents();
    with_and_without_overrides!(ASSETS, |assets| {
        assert_eq!(assets.subtree("js").unwrap().read("app.js").unwrap().bytes(), contents);
        assert!(assets.subtree("a.txt").is_err() && DIR.get_dir("a.txt").is_none());
    });
}

#[test]
fn entries_files_and_dirs_become_read_dir() {
    with_and_without_overrides!(ASSETS, |assets| {
        let children = |keep: fn(bool) -> bool| -> BTreeSet<_> {
            let children = assets.read_dir("").unwrap().into_iter();
            children.filter(|it| keep(it.is_dir())).map(|it| it.name().to_owned()).collect()
        };
        assert_eq!(children(|_| true), names(DIR.entries().iter().map(|entry| entry.path())));
        assert_eq!(children(|is_dir| !is_dir), names(DIR.files().map(|file| file.path())));
        assert_eq!(children(|is_dir| is_dir), names(DIR.dirs().map(|dir| dir.path())));
    });
}

#[test]
#[cfg(feature = "peer-features")]
fn find_becomes_glob_with_another_pattern_language() {
    let theirs = |pattern| Vec::from_iter(names(DIR.find(pattern).unwrap().map(|it| it.path())));
    with_and_without_overrides!(ASSETS, |assets| {
        let ours = |pattern| assets.glob(pattern).unwrap();
        assert_eq!(ours("**/*.png"), theirs("**/*.png"));
        assert_eq!(ours("js/**/*.map"), theirs("js/*.map"));
        assert_eq!(ours("js/*.map"), ["js/app.map"]);
        assert_eq!(ours("/index.html"), theirs("index.html"));
        assert_eq!(ours("docs"), ["docs/index.html"]);
        assert_eq!(theirs("docs"), ["docs"]);
    });
}

#[test]
fn extract_becomes_extract_to_which_does_not_overwrite() {
    with_and_without_overrides!(ASSETS, |assets| {
        let (ours, theirs) = (Tree::empty(), Tree::empty());
        assets.extract_to(ours.path()).unwrap();
        DIR.extract(theirs.path()).unwrap();
        assert_eq!(ours.contents(), theirs.contents());

        ours.write("a.txt", "edited");
        theirs.write("a.txt", "edited");
        DIR.extract(theirs.path()).unwrap();
        assert!(assets.extract_to(ours.path()).is_err());
        assets.extractor().overwrite(true).write_to(ours.path()).unwrap();
        assert_eq!(ours.contents(), theirs.contents());
    });
}

#[test]
#[cfg(feature = "peer-features")]
fn the_metadata_feature_becomes_mtime() {
    let theirs = DIR.get_file("a.txt").unwrap().metadata().unwrap().modified();
    with_and_without_overrides!(
        include_pak!("assets", mtime = true, debug = "embedded"),
        |assets| {
            assert_eq!(assets.metadata("a.txt").unwrap().modified(), Some(theirs));
        }
    );
}

#[test]
fn pak_lends_static_bytes() {
    let ours: &'static [u8] = ASSETS.pak().get("a.txt").unwrap().bytes();
    assert_eq!(ours, DIR.get_file("a.txt").unwrap().contents());
}

#[test]
fn a_const_holds_a_checked_name_in_place_of_contents() {
    const NESTED: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/assets/docs");
    const ENTRIES: usize = NESTED.entries().len();
    const NAME: &str = asset!(ASSETS, "docs/index.html");
    assert_eq!(ENTRIES, ASSETS.subtree("docs").unwrap().iter().count());
    assert_eq!(NESTED.get_file("index.html").unwrap().contents(), &*ASSETS.read(NAME).unwrap());
}
