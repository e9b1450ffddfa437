//! Creating, adding and deleting.

use std::fs;
use std::path::Path;

use pak_core::PakFile;
use test_support::{Tree, assert_mentions};

use crate::host::*;
use crate::{LARGE, packed};

const COPY: i32 = PK_PACK_SAVE_PATHS;
const MOVE: i32 = PK_PACK_SAVE_PATHS | PK_PACK_MOVE_FILES;

/// Reads the pack without the plugin.
#[track_caller]
fn assert_holds(pack: &Path, files: &[(&str, &str)]) {
    let (pack, out) = (PakFile::open(pack).unwrap(), Tree::empty());
    pack.verify().unwrap();
    pack.extract_to(out.path()).unwrap();
    assert_eq!(out.contents(), Tree::new(files).contents());
}

#[test]
fn a_new_pack_has_the_bytes_that_packing_the_folder_gives() {
    let files = Tree::new(&[("z", "same"), ("sub/壁 🧱", "same"), ("sub/none/", ""), ("a", "")]);
    let (home, expected) = packed(&files);
    let list = ["z", "sub/", "sub/壁 🧱", "sub/none/", "a"];
    assert_eq!(pack_files(&home.join("new.pak"), "", files.path(), &list, COPY), 0);
    assert_eq!(home.read("new.pak"), fs::read(expected).unwrap());
}

#[test]
fn exactly_the_listed_files_go_into_the_open_folder() {
    let (_home, pack) = packed(&Tree::new(&[("in/d/old", "old"), ("in/d/skipped", "old")]));
    let files = Tree::new(&[("d/old", "new"), ("d/skipped", "new"), ("d/.DS_Store", "asked for")]);
    assert_eq!(pack_files(&pack, "in", files.path(), &["d/", "d/old", "d/.DS_Store"], COPY), 0);
    assert_holds(
        &pack,
        &[("in/d/old", "new"), ("in/d/skipped", "old"), ("in/d/.DS_Store", "asked for")],
    );
}

#[test]
fn without_paths_files_go_side_by_side_unless_two_would_share_a_name() {
    let (_home, pack) = packed(&Tree::empty());
    let files = Tree::new(&[("a/x", "1"), ("a/y", "2"), ("b/x", "3")]);
    assert_eq!(pack_files(&pack, "to", files.path(), &["a/", "a/x", "a/y"], 0), 0);
    assert_eq!(pack_files(&pack, "", files.path(), &["a/x", "b/x"], PK_PACK_MOVE_FILES), E_ECREATE);
    assert_mentions(MESSAGES.take(), &[&native("a/x"), &native("b/x"), "rename"]);
    assert_holds(&pack, &[("to/x", "1"), ("to/y", "2")]);
    assert_eq!(files.contents().len(), 3);
}

#[test]
fn a_move_removes_what_was_packed_and_never_the_pack() {
    let (home, pack) = packed(&Tree::empty());
    for name in ["all/deep/a", "some/b", "some/skipped"] {
        home.write(name, name);
    }
    let list = ["all/", "all/deep/", "all/deep/a", "some/", "some/b", "x.pak"];
    assert_eq!(pack_files(&pack, "", home.path(), &list, MOVE), 0);
    assert_holds(&pack, &[("all/deep/a", "all/deep/a"), ("some/b", "some/b")]);
    assert_eq!(Vec::from_iter(home.contents().into_keys()), ["some/skipped", "x.pak"]);
}

#[test]
fn a_failed_move_says_why_and_changes_nothing() {
    let (home, pack) = packed(&Tree::new(&[("taken/a", "a")]));
    let foreign = home.write("quake.pak", "PACK and so on");
    let files = Tree::new(&[("good", "g"), ("taken", "t")]);
    let before = (home.contents(), files.contents());
    let cases = [
        (&pack, "missing", MOVE, E_ECREATE, "missing"),
        (&home.join("new.pak"), "missing", MOVE, E_ECREATE, "missing"),
        (&pack, "taken", MOVE, E_ECREATE, "`taken`"),
        (&pack, "tab\t", MOVE, E_ECREATE, "control character"),
        (&pack, "taken", MOVE | PK_PACK_ENCRYPT, E_NOT_SUPPORTED, "encrypted"),
        (&foreign, "taken", MOVE, E_UNKNOWN_FORMAT, "not a BSTPAK archive"),
    ];
    for (pack, name, flags, code, reason) in cases {
        assert_eq!(pack_files(pack, "", files.path(), &["good", name], flags), code, "{reason}");
        assert_mentions(MESSAGES.take(), &[reason]);
        assert_eq!((home.contents(), files.contents()), before);
    }
}

#[test]
fn adding_reports_every_byte_and_cancelling_changes_nothing() {
    let (home, pack) = packed(&Tree::new(&[("a", "a")]));
    let files = Tree::new(&[("big", &"x".repeat(LARGE))]);
    let before = home.contents();
    CANCEL_AT.set(1);
    for pack in [&pack, &home.join("new.pak")] {
        assert_eq!(pack_files(pack, "", files.path(), &["big"], MOVE), E_EABORTED);
        assert!((1..LARGE).contains(&bytes_reported()));
        PROGRESS.take();
    }
    assert_eq!(home.contents(), before);
    assert_eq!(MESSAGES.take(), "");

    CANCEL_AT.set(usize::MAX);
    assert_eq!(pack_files(&pack, "", files.path(), &["big"], COPY), 0);
    assert_eq!(bytes_reported(), LARGE);
}

#[test]
fn a_callback_set_on_another_thread_is_used() {
    let (home, files) = (Tree::empty(), Tree::new(&[("a", "12345")]));
    std::thread::spawn(|| set_callbacks(-1)).join().unwrap();
    assert_eq!(only_pack_files(&home.join("new.pak"), "", files.path(), &["a"], COPY), 0);
    assert_eq!(bytes_reported(), 5);
}

#[test]
fn files_and_folders_are_deleted() {
    let files = [("a/b/c", ""), ("a/bare", ""), ("a.txt", ""), ("ab", "kept"), ("none/", "")];
    let (_home, pack) = packed(&Tree::new(&files));
    assert_eq!(delete_files(&pack, &["a/b/c", "a/b/*.*", "a/*.*", "a.txt", "none/*.*"]), 0);
    assert_holds(&pack, &[("ab", "kept")]);
    assert_eq!(delete_files(&pack, &["ab"]), 0);
    assert!(list(&pack).is_empty());
}

#[test]
fn deleting_or_replacing_leaves_no_old_bytes() {
    let (home, pack) = packed(&Tree::new(&[("a", "first secret"), ("b", "second secret")]));
    let holds = |text| String::from_utf8_lossy(&home.read("x.pak")).contains(text);
    assert_eq!(delete_files(&pack, &["a"]), 0);
    assert!(!holds("first") && holds("second"));
    assert_eq!(pack_files(&pack, "", Tree::new(&[("b", "new")]).path(), &["b"], COPY), 0);
    assert!(!holds("second"));
}

#[test]
fn a_secret_or_a_pointer_goes_in_only_on_its_own() {
    let (_home, pack) = packed(&Tree::empty());
    let pointer = "version https://git-lfs.github.com/spec/v1\n";
    let files = Tree::new(&[(".env", "A=1"), ("art/wall.png", pointer)]);
    let list = [".env", "art/", "art/wall.png"];
    assert_eq!(pack_files(&pack, "", files.path(), &list, MOVE), E_ECREATE);
    assert_mentions(MESSAGES.take(), &[".env`", "wall.png`", "git lfs pull", "on its own"]);
    #[cfg(unix)]
    {
        files.link("link", "art");
        assert_eq!(pack_files(&pack, "", files.path(), &["link"], COPY), E_ECREATE);
        assert_mentions(MESSAGES.take(), &["link/wall.png`"]);
    }
    assert_eq!(pack_files(&pack, "", files.path(), &[".env"], COPY), 0);
    assert_holds(&pack, &[(".env", "A=1")]);
}

#[test]
fn a_delete_that_fails_or_is_cancelled_deletes_nothing() {
    let files = [("a", "a"), ("b", "b")];
    let (_home, pack) = packed(&Tree::new(&files));
    assert_eq!(delete_files(&pack, &["a", "missing"]), E_NO_FILES);
    assert_mentions(MESSAGES.take(), &["`missing`", "x.pak"]);
    CANCEL_AT.set(0);
    assert_eq!(delete_files(&pack, &["a"]), E_EABORTED);
    assert_holds(&pack, &files);
}

#[cfg(unix)]
#[test]
fn a_file_named_like_the_wildcard_is_deleted_alone() {
    let (_home, pack) = packed(&Tree::new(&[("d/*.*", ""), ("d/kept", "")]));
    assert_eq!(delete_files(&pack, &["d/*.*"]), 0);
    assert_holds(&pack, &[("d/kept", "")]);
}

#[cfg(unix)]
#[test]
fn a_backslash_is_refused_and_a_decomposed_accent_is_composed() {
    let (_home, pack) = packed(&Tree::empty());
    let files = Tree::new(&[("a\\b", ""), ("cafe\u{301}", "")]);
    assert_eq!(pack_files(&pack, "", files.path(), &["a\\b"], COPY), E_ECREATE);
    assert_mentions(MESSAGES.take(), &["a\\b", "backslash"]);
    assert_eq!(pack_files(&pack, "", files.path(), &["cafe\u{301}"], COPY), 0);
    assert_eq!(list(&pack)[0].name, "caf\u{e9}");
}

#[cfg(unix)]
#[test]
fn moving_a_link_to_a_folder_packs_its_files_and_removes_only_the_link() {
    let (_home, pack) = packed(&Tree::empty());
    let files = Tree::new(&[("real/a", "a"), ("real/.git/b", "b")]);
    let before = files.contents();
    files.link("link", "real");
    assert_eq!(pack_files(&pack, "", files.path(), &["link"], MOVE), 0);
    assert_holds(&pack, &[("link/a", "a"), ("link/.git/b", "b")]);
    assert_eq!(files.contents(), before);
}

/// That is how Double Commander lists a junction on Windows.
#[cfg(unix)]
#[test]
fn a_link_listed_as_a_folder_is_walked_unless_the_host_has_entered_it() {
    let (_home, pack) = packed(&Tree::empty());
    let files = Tree::new(&[("real/a", "a"), ("real/b", "b")]);
    files.link("closed", "real");
    files.link("entered", "real");
    assert_eq!(pack_files(&pack, "", files.path(), &["entered/", "entered/a"], COPY), 0);
    assert_eq!(pack_files(&pack, "", files.path(), &["closed/"], MOVE), 0);
    assert_holds(&pack, &[("closed/a", "a"), ("closed/b", "b"), ("entered/a", "a")]);
    assert!(!files.join("closed").exists() && files.join("real/b").exists());
}
