//! Recognising, listing, testing and extracting.

use std::fs;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use pak_core::{Editor, Packer, PakFile};
use test_support::{Tree, set_modified};

use crate::host::*;
use crate::{LARGE, packed};

fn sample() -> Tree {
    Tree::new(&[
        ("a.txt", "123456789"),
        ("a/b/c.txt", "\u{feff}deep\r\n"),
        ("a/b/d", ""),
        ("ab/caf\u{e9} 壁 🧱", "wide"),
        ("empty/", ""),
    ])
}

fn flip_byte(pack: &Path, at: u64) {
    let mut bytes = fs::read(pack).unwrap();
    bytes[at as usize] ^= 1;
    fs::write(pack, bytes).unwrap();
}

#[test]
fn it_offers_to_create_modify_delete_recognise_and_be_searched() {
    assert_eq!(capabilities(), 1 | 2 | 4 | 8 | 64 | 128);
}

#[test]
fn a_file_is_known_by_its_content_and_refused_with_the_right_code() {
    let (home, pack) = packed(&sample());
    let sound = fs::read(pack).unwrap();
    let altered = |at: usize| [&sound[..at], &[sound[at] ^ 2], &sound[at + 1..]].concat();
    let cases = [
        ("renamed.dat", sound.clone(), true, None),
        ("quake.pak", b"PACK\x0c\0\0\0\0\0\0\0".to_vec(), false, Some(E_UNKNOWN_FORMAT)),
        ("zip.pak", b"PK\x03\x04 and the rest".to_vec(), false, Some(E_UNKNOWN_FORMAT)),
        ("empty.pak", Vec::new(), false, Some(E_UNKNOWN_FORMAT)),
        ("newer.pak", altered(10), true, Some(E_NOT_SUPPORTED)),
        ("cut.pak", sound[..sound.len() - 1].to_vec(), true, Some(E_BAD_ARCHIVE)),
        ("table.pak", altered(sound.len() - 8), true, Some(E_BAD_ARCHIVE)),
    ];
    for (name, bytes, is_claimed, refusal) in cases {
        let path = home.write(name, bytes);
        assert_eq!(can_handle(&path), is_claimed, "{name}");
        assert_eq!(Archive::open(&path).map(Archive::close).err(), refusal, "{name}");
    }
    for no_file in [&home.join("missing.pak"), home.path(), Path::new("")] {
        assert!(!can_handle(no_file));
        assert_eq!(Archive::open(no_file), Err(E_EOPEN));
    }
}

#[test]
fn each_folder_is_listed_once_before_its_contents() {
    let (_home, pack) = packed(&sample());
    let (file, folder) = if cfg!(windows) { (0x20, 0x10) } else { (0o100644, 0o40755) };
    let headers = list(&pack);
    let found: Vec<_> = headers.iter().map(|h| (h.name.clone(), h.size, h.attributes)).collect();
    let expected = [
        ("a.txt", 9, file),
        ("a", 0, folder),
        ("a/b", 0, folder),
        ("a/b/c.txt", 9, file),
        ("a/b/d", 0, file),
        ("ab", 0, folder),
        ("ab/caf\u{e9} 壁 🧱", 4, file),
        ("empty", 0, folder),
    ];
    assert_eq!(found, expected.map(|(name, size, attributes)| (native(name), size, attributes)));
    assert_eq!(headers[0].crc, 0xCBF4_3926);
}

#[test]
fn extraction_gives_back_the_tree_with_either_form_of_destination() {
    let files = sample();
    let (_home, pack) = packed(&files);
    let (whole, split) = (Tree::new(&[("a.txt", "to be replaced")]), Tree::empty());
    assert_eq!(extract(&pack, whole.path()), [0; 8]);
    assert_eq!(each(&pack, |pak, item| pak.process(PK_EXTRACT, split.path(), item.name)), [0; 8]);
    assert_eq!(whole.contents(), files.contents());
    assert_eq!(split.contents(), files.contents());
}

#[test]
fn a_recorded_time_is_shown_and_restored_and_otherwise_the_packs_is_shown() {
    // Noon on 2020-06-15 in Greenwich. MS-DOS time is local, but no zone changes the month.
    let noon = 1_592_222_400;
    let is_noon =
        |time: u32| if cfg!(windows) { time >> 21 == (40 << 4) | 6 } else { time == noon };
    let time = UNIX_EPOCH + Duration::from_secs(noon.into());
    let (files, out) = (Tree::new(&[("a", "a")]), Tree::empty());
    set_modified(&files.join("a"), time);

    let (_home, pack) = packed(&files);
    assert!(!is_noon(list(&pack)[0].time));
    set_modified(&pack, time);
    assert!(is_noon(list(&pack)[0].time));

    Packer::new(files.path()).mtime(true).write_to(&pack).unwrap();
    assert!(is_noon(list(&pack)[0].time));
    assert_eq!(extract(&pack, out.path()), [0]);
    assert_eq!(fs::metadata(out.join("a")).unwrap().modified().unwrap(), time);
}

#[test]
fn only_the_damaged_file_fails_and_it_overwrites_nothing() {
    let (_home, pack) = packed(&Tree::new(&[("a", "first"), ("b", "second"), ("c", "third")]));
    flip_byte(&pack, PakFile::open(&pack).unwrap().get("b").unwrap().offset());
    assert_eq!(each(&pack, |archive, _| archive.process(PK_TEST, "", "")), [0, E_BAD_DATA, 0]);

    let out = Tree::new(&[("b", "mine")]);
    assert_eq!(extract(&pack, out.path()), [0, E_BAD_DATA, 0]);
    let expected = Tree::new(&[("a", "first"), ("b", "mine"), ("c", "third")]);
    assert_eq!(out.contents(), expected.contents());
}

#[test]
fn progress_adds_up_to_the_size_and_cancelling_leaves_no_part_of_a_file() {
    let (_home, pack) = packed(&Tree::new(&[("big/file", &"x".repeat(LARGE))]));
    assert_eq!(extract(&pack, Tree::empty().path()), [0, 0]);
    assert_eq!(bytes_reported(), LARGE);
    assert!(PROGRESS.take().iter().all(|(name, _)| *name == native("big/file")));

    CANCEL_AT.set(1);
    let out = Tree::new(&[("big/file", "mine")]);
    assert_eq!(extract(&pack, out.path()), [0, E_EABORTED]);
    assert!(bytes_reported() < LARGE);
    assert_eq!(out.contents(), Tree::new(&[("big/file", "mine")]).contents());
}

#[test]
fn a_name_too_long_for_the_host_is_refused_and_not_cut_short() {
    let (_home, pack) = packed(&Tree::empty());
    let add = |length| {
        let mut editor = Editor::open(&pack).unwrap();
        editor.add_bytes(&"n".repeat(length), "").unwrap();
        editor.commit().unwrap();
    };
    add(1023);
    assert_eq!(list(&pack)[0].name.len(), 1023);
    add(1024);
    assert_eq!(Archive::open(&pack), Err(E_SMALL_BUF));
}

#[test]
fn calls_out_of_turn_get_a_code() {
    let (_home, pack) = packed(&sample());
    let (first, second) = (Archive::open(&pack).unwrap(), Archive::open(&pack).unwrap());
    assert_eq!(first.process(PK_TEST, "", ""), E_END_ARCHIVE);
    assert_eq!(first.read_header().unwrap().name, "a.txt");
    assert_eq!(first.process(7, "", ""), E_NOT_SUPPORTED);
    assert_eq!(first.close(), 0);
    for stale in [first, Archive(0), Archive(-1)] {
        assert_eq!(stale.read_header().unwrap_err(), E_EOPEN);
        assert_eq!((stale.process(PK_SKIP, "", ""), stale.close()), (E_EOPEN, E_EOPEN));
    }
    assert_eq!(second.read_header().unwrap().name, "a.txt");
    assert_eq!(second.close(), 0);
}

#[cfg(unix)]
#[test]
fn the_executable_bit_is_shown_and_restored_and_a_link_is_not_written_through() {
    use std::os::unix::fs::PermissionsExt;

    let files = Tree::new(&[("run", "#!/bin/sh")]);
    files.chmod("run", 0o755);
    let (_home, pack) = packed(&files);
    assert_eq!(list(&pack)[0].attributes, 0o100755);

    let out = Tree::new(&[("other", "mine")]);
    out.link("run", "other");
    assert_eq!(extract(&pack, out.path()), [0]);
    assert_ne!(fs::metadata(out.join("run")).unwrap().permissions().mode() & 0o100, 0);
    assert_eq!(out.read("other"), b"mine");
}

#[cfg(windows)]
#[test]
fn a_name_that_windows_would_misread_is_not_extracted() {
    let (_home, pack) = packed(&Tree::empty());
    let mut editor = Editor::open(&pack).unwrap();
    for name in ["a.txt:stream", "dot.", "nul"] {
        editor.add_bytes(name, "x").unwrap();
    }
    editor.commit().unwrap();
    let out = Tree::empty();
    assert_eq!(extract(&pack, out.path()), [E_ECREATE; 3]);
    assert!(out.contents().is_empty());
}

#[test]
fn a_compressed_file_shows_both_sizes_and_comes_out_whole() {
    let (files, out) = (Tree::new(&[("a", &"x".repeat(LARGE)), ("b", "short")]), Tree::empty());
    let (_home, pack) = packed(&files);
    Packer::new(files.path()).compress(pak_core::Codec::Deflate).level(1).write_to(&pack).unwrap();
    let stored = PakFile::open(&pack).unwrap().get("a").unwrap().stored_size();
    let sizes = Vec::from_iter(list(&pack).iter().map(|header| (header.size, header.packed_size)));
    assert!(sizes == [(LARGE as u64, stored), (5, 5)] && stored < 100_000);
    assert_eq!(extract(&pack, out.path()), [0, 0]);
    assert!(out.contents() == files.contents());
}
