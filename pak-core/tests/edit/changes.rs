use std::fs;
use std::ops::ControlFlow;

use pak_core::{Editor, ErrorKind, Packer, PakFile};
use test_support::{Tree, assert_mentions};

use crate::{edit, edit_in_place, listing, names_in, packed};

#[test]
fn adds_replaces_renames_and_removes() {
    let (home, path) =
        packed(&[("a", "1"), ("b/c", "2"), ("b/d", "3"), ("b.txt", "4"), ("e/", "")]);
    let art = Tree::new(&[("x", "5"), ("void/", ""), (".git/HEAD", "clutter")]);
    edit(&path, |editor| {
        editor.add_bytes("./a", "new")?;
        editor.rename("b", r"f\g")?;
        editor.remove("f/g/d")?;
        editor.add_path("e", art.path())?;
        editor.add_path("h", art.join("void"))?;
        editor.add_path("i", art.join("x"))?;
        editor.add_empty_dir("f")?;
        editor.add_empty_dir("j")
    });
    let expected = ["a=new", "b.txt=4", "e/void/", "e/x=5", "f/g/c=2", "h/", "i=5", "j/"];
    assert_eq!(listing(&path), expected);
    assert_eq!(names_in(&home), ["a.pak"]);
}

#[test]
fn dropping_or_cancelling_changes_nothing() {
    let (home, path) = packed(&[("a", "1")]);
    let before = home.contents();
    for path in [path, home.join("new.pak")] {
        let start = || {
            let mut editor = Editor::open_or_create(&path).unwrap().on_progress(|progress| {
                if progress.done() > 1 << 20 {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            });
            editor.add_bytes("big", vec![7; 2 << 20]).unwrap();
            editor
        };
        drop(start());
        assert_eq!(start().commit().unwrap_err().kind(), ErrorKind::Cancelled);
        assert_eq!(start().commit_compacted().unwrap_err().kind(), ErrorKind::Cancelled);
        assert_eq!(home.contents(), before);
    }
}

#[test]
fn a_commit_appends_only_new_bytes_and_a_table() {
    let big = "x".repeat(100_000);
    let (home, path) = packed(&[("big", &big)]);
    let before = home.read("a.pak");
    edit_in_place(&path, |editor| editor.add_bytes("big", &*big));
    assert_eq!(home.read("a.pak"), before, "nothing changed, so nothing is written");

    edit(&path, |editor| editor.add_bytes("twin", &*big).and(editor.add_bytes("new", "12345678")));
    let after = home.read("a.pak");
    assert_eq!(after[32..before.len()], before[32..]);
    assert_eq!(after.len(), before.len().next_multiple_of(16) + 8 + 3 * 40);
}

#[test]
fn a_refused_change_leaves_the_others_standing() {
    let (_home, path) = packed(&[("dir/file", "1"), ("empty/", ""), ("wall.tga", "2")]);
    let clashing = Tree::new(&[("a", "fine"), ("dir", "clash")]);
    let mut editor = Editor::open(&path).unwrap();
    editor.add_bytes("kept", "3").unwrap();
    for (refusal, kind) in [
        (editor.add_bytes("dir", ""), ErrorKind::IsADirectory),
        (editor.add_bytes("empty", ""), ErrorKind::IsADirectory),
        (editor.add_bytes("wall.tga/x", ""), ErrorKind::NotADirectory),
        (editor.add_bytes("../x", ""), ErrorKind::InvalidName),
        (editor.add_bytes("", ""), ErrorKind::InvalidName),
        (editor.add_empty_dir("wall.tga"), ErrorKind::NotADirectory),
        (editor.add_path("", clashing.path()), ErrorKind::IsADirectory),
        (editor.add_path("x", clashing.join("missing")), ErrorKind::NotFound),
        (editor.add_path("x", &path), ErrorKind::InvalidInput),
        (editor.rename("dir", "dir/sub"), ErrorKind::InvalidInput),
        (editor.rename("dir", "wall.tga"), ErrorKind::AlreadyExists),
        (editor.rename("dir", "wall.tga/x"), ErrorKind::NotADirectory),
        (editor.rename("dir", &"x".repeat(1020)), ErrorKind::InvalidName),
        (editor.rename("dir", "/"), ErrorKind::InvalidName),
        (editor.remove("."), ErrorKind::InvalidName),
        (editor.remove("di"), ErrorKind::NotFound),
    ] {
        let error = refusal.unwrap_err();
        assert_eq!(error.kind(), kind, "{error}");
    }
    assert_mentions(editor.remove("wal.tga").unwrap_err(), &["a.pak", "did you mean `wall.tga`"]);
    editor.commit().unwrap();
    assert_eq!(listing(&path), ["dir/file=1", "empty/", "kept=3", "wall.tga=2"]);
}

#[test]
fn compaction_gives_the_bytes_of_a_fresh_pack() {
    let mut rng = fastrand::Rng::with_seed(4);
    for (align, mtime) in [(1, false), (16, true), (4096, false)] {
        let (source, home) = (Tree::new(&[("first", "0")]), Tree::empty());
        let packer = || Packer::new(source.path()).align(align).mtime(mtime);
        let path = home.join("a.pak");
        packer().write_to(&path).unwrap();
        for _ in 0..30 {
            let name = format!("{}{}", rng.u8(..6), "n".repeat(rng.usize(..2) * 20));
            let other = format!("{}", rng.u8(..9));
            edit_in_place(&path, |editor| {
                match (source.join(&name).exists(), source.join(&other).exists()) {
                    (true, false) => {
                        source.rename(&name, &other);
                        editor.rename(&name, &other)
                    }
                    (true, true) if rng.bool() => {
                        source.remove(&name);
                        editor.remove(&name)
                    }
                    _ => editor
                        .add_path(&name, source.write(&name, "ab".repeat(rng.usize(..4) * 99))),
                }
            });
        }
        let fresh = packer().into_vec().unwrap();
        assert!(home.read("a.pak").len() > fresh.len());
        Editor::compact(&path).unwrap();
        assert!(home.read("a.pak") == fresh, "align {align}");
        assert_eq!(names_in(&home), ["a.pak"]);
    }
}

#[test]
fn compaction_refuses_damage_and_adding_the_file_again_mends_it() {
    let (home, path) = packed(&[("a", "sound")]);
    let mut bytes = home.read("a.pak");
    bytes[32] ^= 1;
    home.write("a.pak", &bytes);
    assert_mentions(Editor::compact(&path).unwrap_err(), &["`a`", "damaged"]);
    assert_eq!(home.read("a.pak"), bytes);
    edit(&path, |editor| editor.add_bytes("a", "sound"));
    assert_eq!(listing(&path), ["a=sound"]);
}

#[test]
fn only_a_pack_or_nothing_can_be_opened() {
    let home = Tree::new(&[("game", "\x7fELF and so on"), ("blank.pak", ""), ("dir/", "")]);
    let refusal = |name| Editor::open_or_create(home.join(name)).unwrap_err();
    assert_mentions(refusal("game"), &["an executable"]);
    assert_eq!(refusal("dir").kind(), ErrorKind::IsADirectory);
    assert_eq!(Editor::open(home.join("new.pak")).unwrap_err().kind(), ErrorKind::NotFound);
    for name in ["blank.pak", "new.pak"] {
        edit(&home.join(name), |editor| editor.add_bytes("a", "1"));
        assert_eq!(listing(&home.join(name)), ["a=1"]);
    }
}

#[test]
fn a_folder_is_added_without_the_pack_in_it_and_under_the_filters() {
    let (home, path) = packed(&[]);
    for name in ["a", "b.psd", ".env"] {
        home.write(name, "1");
    }
    assert_mentions(Editor::open(&path).unwrap().add_path("", home.path()).unwrap_err(), &[".env"]);
    let mut editor = Editor::open(&path).unwrap().exclude(["*.psd"]).keep([".env"]);
    editor.add_path("", home.path()).unwrap();
    editor.commit().unwrap();
    assert_eq!(listing(&path), [".env=1", "a=1"]);
}

#[test]
fn a_secret_that_is_named_is_added_and_a_pointer_is_not() {
    let (home, path) = packed(&[]);
    edit(&path, |editor| editor.add_path(".env", home.write(".env", "1")));
    assert_eq!(listing(&path), [".env=1"]);
    let pointer = home.write("a.png", "version https://git-lfs.github.com/spec/v1\n");
    let mut editor = Editor::open(&path).unwrap();
    assert_mentions(editor.add_path("a.png", &pointer).unwrap_err(), &["git lfs pull", "`keep`"]);
    editor.keep(["*.png"]).add_path("a.png", &pointer).unwrap();
}

#[test]
fn a_file_that_changes_before_the_commit_stops_it() {
    let (home, path) = packed(&[("a", "1")]);
    let mut editor = Editor::open(&path).unwrap();
    editor.add_path("b", home.write("b", "short")).unwrap();
    home.write("b", "much longer");
    assert_mentions(editor.commit().unwrap_err(), &["changed"]);
    assert_eq!(listing(&path), ["a=1"]);
}

#[test]
fn the_tail_of_a_killed_edit_is_cut_off() {
    let (home, path) = packed(&[("a", "1")]);
    home.write("a.pak", [home.read("a.pak"), vec![0xff; 5000]].concat());
    edit(&path, |editor| editor.add_bytes("b", "2"));
    assert_eq!(listing(&path), ["a=1", "b=2"]);
    assert_eq!(fs::metadata(&path).unwrap().len(), PakFile::open(&path).unwrap().size());
}

#[cfg(unix)]
#[test]
fn links_and_permissions_survive() {
    use std::os::unix::fs::PermissionsExt;

    let home = Tree::new(&[("real/", "")]);
    home.link("link.pak", "real/a.pak");
    edit(&home.join("link.pak"), |editor| editor.add_bytes("a", "1"));
    home.chmod("real/a.pak", 0o640);
    edit(&home.join("link.pak"), |editor| editor.add_bytes("a", "2"));
    Editor::compact(home.join("link.pak")).unwrap();
    assert!(home.join("link.pak").is_symlink());
    assert_eq!(listing(&home.join("real/a.pak")), ["a=2"]);
    assert_eq!(fs::metadata(home.join("real/a.pak")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_file_of_another_pack_is_copied_and_checked() {
    let ((_home, path), (theirs, _)) = (packed(&[("a", "1")]), packed(&[("b", "2"), ("c", "3")]));
    let mut bytes = theirs.read("a.pak");
    bytes[32] ^= 1;
    let other = pak_core::PakFile::open(theirs.write("a.pak", bytes)).unwrap();
    edit(&path, |editor| editor.add_packed("c", &other));

    let mut editor = Editor::open(&path).unwrap();
    editor.add_packed("b", &other).unwrap();
    test_support::assert_mentions(editor.commit().unwrap_err(), &["`b`", "damaged"]);
    assert_eq!(listing(&path), ["a=1", "c=3"]);
}

#[cfg(target_os = "linux")]
#[test]
fn compaction_keeps_extended_attributes_and_the_acl() {
    const ACL: &str = "system.posix_acl_access";
    // Version 2, and a tag, rights and id each for the owner, user 7, the group, the mask and others.
    let entries = [(1, 6, !0), (2, 4, 7), (4, 0, !0), (16, 4, !0), (32, 0, !0)];
    let words = entries.iter().flat_map(|&(tag, rights, id)| [tag | (rights << 16), id]);
    let acl: Vec<u8> = [2].into_iter().chain(words).flat_map(u32::to_le_bytes).collect();

    let (home, path) = packed(&[("a", "1")]);
    xattr::set(home.path(), "system.posix_acl_default", &acl).unwrap();
    xattr::set(&path, "user.origin", b"store").unwrap();
    Editor::compact(&path).unwrap();
    assert_eq!(xattr::get(&path, "user.origin").unwrap().unwrap(), b"store");
    assert_eq!(xattr::get(&path, ACL).unwrap(), None, "the folder's default is not the pack's");

    xattr::set(&path, ACL, &acl).unwrap();
    Editor::compact(&path).unwrap();
    assert_eq!(xattr::get(&path, ACL).unwrap(), Some(acl));
}
