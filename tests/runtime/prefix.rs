//! The `prefix` option, which an archive stores and an asset folder must imitate.

use bstpak::{EmbeddedPak, ErrorKind, Mount, Resolver, asset, include_pak};

use crate::{failure, listing, names};

/// The same arguments in each debug mode, the embedded one first.
macro_rules! in_each_mode {
    ($($arguments:tt)*) => {[
        include_pak!($($arguments)*, debug = "embedded"),
        include_pak!($($arguments)*, debug = "overlay"),
        include_pak!($($arguments)*, debug = "loose"),
    ]};
}

const MODES: [EmbeddedPak; 3] =
    in_each_mode!("tests/fixtures/tree", prefix = "/st\\cafe\u{301}/", include = ["/a/", "/a.txt"]);
const FILES: [&str; 2] = ["st/caf\u{e9}/a.txt", "st/caf\u{e9}/a/b.txt"];

#[test]
fn every_name_has_it_and_no_pattern_does() {
    assert_eq!(names(MODES[0].pak()), FILES);
    assert_eq!(asset!(MODES[2], "st/caf\u{e9}/a.txt"), FILES[0]);
    for pak in MODES {
        let file = pak.read("st/cafe\u{301}/a.txt").unwrap();
        assert_eq!((file.name(), file.bytes()), (FILES[0], &b"beside a"[..]));
        assert_eq!(failure(pak.read("a.txt")), ErrorKind::NotFound);
        assert_eq!(failure(pak.read("st")), ErrorKind::IsADirectory);
        assert_eq!(pak.resolver().files().unwrap(), FILES);
        assert_eq!(listing(&pak.resolver(), ""), ["st/"]);
        assert_eq!(listing(&pak.resolver(), "st/caf\u{e9}"), ["a/", "a.txt"]);
    }
}

#[test]
fn a_mount_moves_the_prefixed_names() {
    let cases: [(&str, Result<&[&str], _>); 6] = [
        ("", Ok(&["to/st/caf\u{e9}/a.txt", "to/st/caf\u{e9}/a/b.txt"])),
        ("st", Ok(&["to/caf\u{e9}/a.txt", "to/caf\u{e9}/a/b.txt"])),
        ("st/caf\u{e9}", Ok(&["to/a.txt", "to/a/b.txt"])),
        ("st/caf\u{e9}/a", Ok(&["to/b.txt"])),
        ("st/caf\u{e9}/b", Err(ErrorKind::NotFound)),
        ("a", Err(ErrorKind::NotFound)),
    ];
    for pak in MODES {
        for (subtree, expected) in cases {
            let mount = Mount::embedded(&pak).subtree(subtree).at("to");
            let files = Resolver::builder().mount(mount).build().and_then(|built| built.files());
            let files = files.map(|files| files.join(" ")).map_err(|error| error.kind());
            assert_eq!(files, expected.map(|files| files.join(" ")), "{subtree}");
        }
    }
}

#[test]
fn it_is_a_folder_even_with_nothing_in_it() {
    let missing = in_each_mode!("tests/fixtures/absent", prefix = "a/b", optional = true);
    let emptied = in_each_mode!("tests/fixtures/tree", prefix = "a/b", exclude = ["*"]);
    for pak in missing.into_iter().chain(emptied) {
        assert_eq!(listing(&pak.resolver(), "a"), ["b/"]);
        assert_eq!(listing(&pak.resolver(), "a/b"), [""; 0]);
    }
}
