//! Several writers and readers at once.

use std::ops::ControlFlow;
use std::thread;
use std::time::Duration;

use pak_core::{Editor, Packer, PakFile};
use test_support::{Tree, assert_mentions};

use crate::{edit, edit_in_place, listing, names_in, packed};

#[test]
fn writers_that_create_add_and_compact_at_once_lose_nothing() {
    let home = Tree::empty();
    let path = &home.join("a.pak");
    thread::scope(|scope| {
        for writer in 0..6 {
            scope.spawn(move || {
                for round in 0..8 {
                    edit(path, |editor| editor.add_bytes(&format!("{writer}/{round}"), "x"));
                    if (writer + round) % 3 == 0 {
                        Editor::compact(path).unwrap();
                    }
                }
            });
        }
    });
    assert_eq!(listing(path).len(), 6 * 8);
    assert_eq!(names_in(&home), ["a.pak"]);
}

#[test]
fn the_second_to_create_a_pack_adds_to_the_first() {
    let home = Tree::empty();
    let path = home.join("a.pak");
    let mut second = Editor::open_or_create(&path).unwrap();
    second.add_bytes("b", "2").unwrap();
    edit(&path, |first| first.add_bytes("a", "1"));
    second.commit().unwrap();
    assert_eq!(listing(&path), ["a=1", "b=2"]);
    assert_eq!(names_in(&home), ["a.pak"]);
}

#[test]
fn a_replacement_also_replaces_a_pack_created_meanwhile() {
    let home = Tree::empty();
    let path = home.join("a.pak");
    let mut second = Editor::create(&path).unwrap();
    second.add_bytes("b", "2").unwrap();
    edit(&path, |first| first.add_bytes("a", "1"));
    second.commit().unwrap();
    assert_eq!(listing(&path), ["b=2"]);
}

#[cfg(windows)]
#[test]
fn a_reader_that_allows_no_writing_is_an_error_and_not_a_wait() {
    use std::os::windows::fs::OpenOptionsExt;

    const FILE_SHARE_READ: u32 = 1;
    let (_home, path) = packed(&[("a", "1")]);
    let reader = std::fs::File::options().read(true).share_mode(FILE_SHARE_READ).open(&path);
    assert_mentions(Editor::open(&path).unwrap_err(), &["a.pak", "another program"]);
    drop(reader.unwrap());
    Editor::compact(&path).unwrap();
}

#[test]
fn a_writer_that_waited_for_a_compaction_edits_the_new_file() {
    let (_home, path) = packed(&[("a", "1")]);
    let first = Editor::open(&path).unwrap();
    thread::scope(|scope| {
        let second = scope.spawn(|| edit(&path, |editor| editor.add_bytes("b", "2")));
        thread::sleep(Duration::from_millis(100));
        assert!(!second.is_finished());
        first.commit_compacted().unwrap();
    });
    assert_eq!(listing(&path), ["a=1", "b=2"]);
}

#[test]
fn a_packer_waits_for_an_editor() {
    let (_home, path) = packed(&[("a", "1")]);
    let source = Tree::new(&[("fresh", "2")]);
    let editor = Editor::open(&path).unwrap();
    thread::scope(|scope| {
        let packer = scope.spawn(|| Packer::new(source.path()).write_to(&path).unwrap());
        thread::sleep(Duration::from_millis(100));
        assert!(!packer.is_finished());
        assert_eq!(listing(&path), ["a=1"]);
        editor.commit_compacted().unwrap();
    });
    assert_eq!(listing(&path), ["fresh=2"]);
}

#[test]
fn a_reader_does_not_wait_and_keeps_its_view() {
    let (_home, path) = packed(&[("a", "old")]);
    let mut editor = Editor::open(&path).unwrap().in_place(true);
    let reader = PakFile::open(&path).unwrap();
    editor.add_bytes("a", "new").unwrap();
    editor.commit().unwrap();
    // Not every Windows file system replaces a file that is open.
    if cfg!(unix) {
        Editor::compact(&path).unwrap();
    }
    assert_eq!(reader.read("a").unwrap(), b"old");
    assert_eq!(listing(&path), ["a=new"]);
}

#[test]
fn readers_see_whole_commits() {
    let (_home, path) = packed(&[("a", "0"), ("b", "0")]);
    thread::scope(|scope| {
        let writer = scope.spawn(|| {
            for round in (1..40).map(|round| round.to_string()) {
                edit_in_place(&path, |editor| {
                    editor.add_bytes("a", &*round).and(editor.add_bytes("b", &*round))
                });
            }
        });
        while !writer.is_finished() {
            let pack = PakFile::open(&path).unwrap();
            assert_eq!(pack.read("a").unwrap(), pack.read("b").unwrap());
        }
    });
    assert_eq!(listing(&path), ["a=39", "b=39"]);
}

#[test]
fn a_second_writer_on_one_thread_is_an_error() {
    let (home, path) = packed(&[("a", "1")]);
    let (source, link) = (Tree::new(&[("b", "2")]), home.join("link.pak"));
    std::fs::hard_link(&path, &link).unwrap();
    let mut first = Editor::open(&path).unwrap();
    for second in [
        Editor::open(&path).map(drop),
        Editor::open(&link).map(drop),
        Editor::open_or_create(&path).map(drop),
        Editor::create(&path).map(drop),
        Editor::compact(&path),
        Packer::new(source.path()).write_to(&path),
    ] {
        assert_mentions(second.unwrap_err(), &[".pak`", "this thread", "commit or drop"]);
    }
    edit(&home.join("other.pak"), |other| other.add_bytes("c", "3"));

    first.add_bytes("b", "2").unwrap();
    thread::spawn(|| first.commit().unwrap()).join().unwrap();
    edit(&path, |next| next.add_bytes("c", "3"));
    assert_eq!(listing(&path), ["a=1", "b=2", "c=3"]);
}

#[test]
fn a_writer_in_a_progress_callback_is_an_error() {
    let (_home, path) = packed(&[("a", "1")]);
    let (source, mut second) = (Tree::new(&[("b", "2")]), None);
    let packer = Packer::new(source.path()).on_progress(|_| {
        second = Editor::open(&path).err();
        ControlFlow::Continue(())
    });
    packer.write_to(&path).unwrap();
    assert_mentions(second.unwrap(), &["this thread"]);
}
