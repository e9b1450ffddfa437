//! The macros' options, as far as one compilation shows them.

use std::path::Path;

use bstpak::{EmbeddedPak, ErrorKind, asset, include_pak};

use crate::{FIXTURE, failure, listing, names};

#[test]
fn a_unit_test_can_loop_over_fixtures() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/tree");
    let mut count = 0;
    for fixture in FIXTURE.pak().glob("*.txt").unwrap() {
        assert_eq!(fixture.bytes(), std::fs::read(folder.join(fixture.name())).unwrap());
        count += 1;
    }
    assert_eq!(count, 6);
}

#[test]
fn filters_apply_to_the_source_folder_as_to_the_archive() {
    static ART: EmbeddedPak = include_pak!(
        "tests\\fixtures/tree/",
        include = ["*.tga"],
        exclude = ["stone",],
        align = 4096,
    );
    assert_eq!(names(ART.pak()), ["textures/Floor.tga", "textures/wall.tga"]);
    assert_eq!(ART.resolver().files().unwrap(), names(ART.pak()));
    assert_eq!(ART.resolver().metadata("textures/wall.tga").unwrap().modified(), None);
    assert_eq!(listing(&ART.resolver(), ""), ["textures/"]);
    for filtered in ["a.txt", "a", "textures/stone", "textures/stone/twin.tga"] {
        assert_eq!(failure(ART.read(filtered)), ErrorKind::NotFound, "{filtered}");
    }
    for file in ART.pak().files() {
        assert_eq!(file.bytes().as_ptr().addr() % 4096, 0);
        assert_eq!(ART.read(file.name()).unwrap().as_ptr().addr() % 4096, 0);
    }
}

#[test]
fn a_missing_optional_folder_is_empty() {
    const NONE: EmbeddedPak = include_pak!("tests/fixtures/absent", optional = true);
    assert_eq!(NONE.pak().files().count(), 0);
    assert_eq!(NONE.resolver().files().unwrap(), [""; 0]);
    assert_eq!(failure(NONE.read("a")), ErrorKind::NotFound);
}

#[test]
fn variables_expand_and_times_are_recorded() {
    let pak = include_pak!("${CARGO_MANIFEST_DIR}/tests/fixtures/tree/a", mtime = true).pak();
    assert!(pak.get("b.txt").unwrap().mtime().is_some());
    assert_eq!(FIXTURE.pak().get("a/b.txt").unwrap().mtime(), None);
}

#[test]
fn asset_gives_the_stored_name() {
    const MENU: &str = asset!(crate::FIXTURE, "\\docs\\cafe\u{301} menu.txt");
    assert_eq!(FIXTURE.pak().get(MENU).unwrap().bytes(), b"coffee");
}

#[cfg(debug_assertions)]
#[test]
#[should_panic(expected = "not embedded in this build, because of `debug = \"loose\"`")]
fn a_loose_archive_reads_its_folder_and_does_not_look_empty() {
    static LOOSE: EmbeddedPak = include_pak!("tests/fixtures/tree", debug = "loose");
    assert_eq!(*LOOSE.read(asset!(LOOSE, "a.txt")).unwrap(), *b"beside a");
    LOOSE.pak();
}

#[test]
fn get_takes_names_as_read_does_in_a_source_folder_too() {
    static OVERLAID: EmbeddedPak = include_pak!("tests/fixtures/tree");
    assert_eq!(*OVERLAID.get(".\\a/b.txt").unwrap(), *b"inside a");
    for name in ["absent", "a", "", "../a.txt"] {
        assert!(OVERLAID.get(name).is_none(), "{name}");
    }
}

#[test]
fn read_answers_as_a_resolver_does_in_either_alphabet() {
    static ASCII: EmbeddedPak =
        include_pak!("tests/fixtures/tree", exclude = ["docs"], debug = "embedded");
    let outcome = |read: bstpak::Result<bstpak::Asset>| match read {
        Ok(asset) => Ok((asset.name().to_owned(), asset.origin().clone(), asset.as_ptr())),
        Err(error) => Err((error.kind(), error.to_string())),
    };
    let files = ["a.txt", ".hidden", "./a\\b.txt", "docs/caf\u{e9} menu.txt", "docs/\u{58c1}.txt"];
    let others = ["", "/", "a", "a/", "A.txt", "/a.tx", "\u{212a}", "\u{e9}/../a.txt", "a.txt\r"];
    for pak in [FIXTURE, ASCII] {
        for name in files.into_iter().chain(others) {
            assert_eq!(outcome(pak.read(name)), outcome(pak.resolver().read(name)), "{name}");
            let name_of = |asset: bstpak::Asset| asset.name().to_owned();
            assert_eq!(pak.get(name).map(name_of), pak.read(name).ok().map(name_of), "{name}");
        }
    }
    assert_eq!(*FIXTURE.read("docs/cafe\u{301} menu.txt").unwrap(), *b"coffee");
}

#[test]
fn paths_presence_and_owned_text_are_the_same_with_a_source_folder() {
    static OVERLAID: EmbeddedPak = include_pak!("tests/fixtures/tree");
    for pak in [FIXTURE, OVERLAID] {
        let path = Path::new("docs").join("cafe\u{301} menu.txt");
        assert_eq!(pak.read_path(&path).unwrap().into_string().unwrap(), "coffee");
        assert_eq!(*pak.resolver().read_path(path).unwrap(), *b"coffee");
        assert_eq!(failure(pak.read_path("../tree/a.txt")), ErrorKind::InvalidName);
        assert_eq!(failure(pak.read("bytes.bin").unwrap().into_string()), ErrorKind::NotUtf8);

        for (name, is_there) in [("", true), ("a", true), ("a/b.txt", true), ("a/b", false)] {
            assert_eq!([pak.contains(name), pak.pak().contains(name)], [is_there; 2], "{name}");
        }
        assert!(pak.contains("./a\\b.txt") && !pak.contains("../a"));
    }
}
