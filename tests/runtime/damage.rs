//! Bad archives. Every case runs against both readers, which must say the same.

use bstpak::ErrorKind::{self, Damaged, Foreign, NewerVersion, TooLarge, Truncated};
use bstpak::{Pak, PakFile};
use test_support::{Tree, assert_mentions};

use crate::forge::{self, Row, empty, file};

/// The first error from opening and then verifying `bytes`.
fn verdict(disk: &Tree, bytes: &[u8]) -> Option<bstpak::Error> {
    let in_memory = Pak::from_bytes(bytes).map_err(Into::into).and_then(|pak| pak.verify()).err();
    let in_file = PakFile::open(disk.write("x.pak", bytes)).and_then(|pack| pack.verify()).err();
    assert_eq!(in_memory.as_ref().map(|e| e.kind()), in_file.as_ref().map(|e| e.kind()));
    in_file.inspect(|error| assert_mentions(error, &["x.pak"]))
}

#[track_caller]
fn assert_refused(bytes: &[u8], kind: ErrorKind, cause: &str) {
    let error = verdict(&Tree::empty(), bytes).expect("the archive was accepted");
    assert_eq!(error.kind(), kind, "{error}");
    assert_mentions(error, &[cause]);
}

/// It has no padding, so that every byte of it matters.
fn sound() -> Vec<u8> {
    let rows = [file("a", 32, b"0123456789abcdef"), file("b/c", 48, b"ghijklmn")];
    forge::archive(b"0123456789abcdefghijklmn", &rows)
}

#[test]
fn other_formats_are_named() {
    assert_refused(b"", Foreign, "empty");
    assert_refused(b"PACK\x0c\0\0\0", Foreign, "Quake");
    assert_refused(b"PK\x03\x04", Foreign, "zip");
    assert_refused(b"version https://git-lfs.github.com/spec/v1", Damaged, "git lfs pull");
    assert_refused(&[7; 100], Foreign, "not a BSTPAK archive");
}

#[test]
fn a_newer_archive_is_not_called_damaged() {
    let mut bytes = sound();
    bytes[10] = 3;
    assert_refused(&bytes, NewerVersion, "version 3");
}

#[test]
fn every_cut_is_called_truncation() {
    let (disk, bytes) = (Tree::empty(), sound());
    for length in 1..bytes.len() {
        assert_eq!(verdict(&disk, &bytes[..length]).unwrap().kind(), Truncated, "{length}");
    }
}

#[test]
fn every_altered_byte_is_noticed() {
    let disk = Tree::empty();
    for at in 0..sound().len() {
        let mut bytes = sound();
        bytes[at] ^= 1 << (at % 8);
        let expected = match at {
            0..6 => Foreign,
            10..12 => NewerVersion,
            _ => Damaged,
        };
        assert_eq!(verdict(&disk, &bytes).unwrap().kind(), expected, "{at}");
    }
}

#[test]
fn trailing_bytes_and_high_flags_are_ignored() {
    let disk = Tree::empty();
    assert!(verdict(&disk, &[sound(), vec![9; 50]].concat()).is_none());
    assert!(verdict(&disk, &forge::archive(b"", &[Row { flags: 0x8100, ..empty("a") }])).is_none());
}

#[test]
fn forged_headers_are_refused() {
    assert_refused(&forge::header(4_000_001, 8, 1 << 40, 0), TooLarge, "4,000,000");
    assert_refused(&forge::header(4_000_000, 1024, 1 << 40, 0), TooLarge, "1 GiB");
    assert_refused(&forge::header(4_000_000, 8, 1 << 40, 0), Truncated, "needs 1099511627776");
    assert_refused(&forge::header(0, 1032, 32, 0), Damaged, "descriptor size");
    assert_refused(&forge::header(0, 0, 32, 0), Damaged, "descriptor size");
    assert_refused(&forge::header(1, 8, 32, 0), Damaged, "does not fit");
    let mut overaligned = sound();
    overaligned[14] = 13;
    assert_refused(&forge::resealed(overaligned), Damaged, "alignment");
}

#[test]
fn forged_tables_are_refused() {
    let data = [0; 32];
    let cases: [(&[Row], &str); 17] = [
        (&[empty("../a")], "`..`"),
        (&[empty("/a")], "empty segment"),
        (&[empty("a\\b")], "backslash"),
        (&[empty("a\x1b")], "control"),
        (&[Row { name: vec![0xff], ..empty("") }], "UTF-8"),
        (&[empty("too long!")], "longer than its field"),
        (&[empty("e\u{301}")], "NFC"),
        (&[empty("b"), empty("a")], "out of order"),
        (&[empty("a"), empty("a")], "repeats"),
        (&[empty("a"), empty("a.txt"), empty("a/b")], "inside another"),
        (&[Row { flags: 3, ..empty("a") }], "flags"),
        (&[Row { flags: 2, ..file("a", 32, &data) }], "folder with a size"),
        (&[file("a", 32, b"")], "is empty, yet"),
        (&[file("a", 16, &data)], "outside"),
        (&[Row { size: u64::MAX, ..file("a", 32, &data) }], "outside"),
        (&[file("a", 33, &[0])], "not aligned"),
        (&[file("a", 32, &data), file("b", 48, &[0])], "overlaps `a`"),
    ];
    for (rows, cause) in cases {
        assert_refused(&forge::archive(&data, rows), Damaged, cause);
    }
}

#[test]
fn each_damaged_file_is_named() {
    let rows = [file("a", 32, b"lost"), file("b", 48, b"\0"), file("c", 32, b"lost")];
    let disk = Tree::empty();
    let pack = PakFile::open(disk.write("x.pak", forge::archive(&[0; 17], &rows))).unwrap();
    let damage = pack.find_damage(|_| std::ops::ControlFlow::Continue(())).unwrap();
    assert_eq!(
        damage.iter().map(|error| error.to_string()[..3].to_owned()).collect::<Vec<_>>(),
        ["`a`", "`c`"]
    );
}

#[test]
fn a_pack_cut_short_while_open_says_so() {
    let disk = Tree::empty();
    let pack = PakFile::open(disk.write("x.pak", sound())).unwrap();
    disk.write("x.pak", &sound()[..40]);
    assert_eq!(pack.read("a").unwrap_err().kind(), Truncated);
}
