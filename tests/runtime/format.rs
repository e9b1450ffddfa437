//! The bytes that the writer produces, and those that every release must go on reading.

use std::time::{Duration, UNIX_EPOCH};

use bstpak::{Packer, Pak, PakFile};
use test_support::Tree;

use crate::forge::{self, Row};
use crate::{FIXTURE, archive};

#[test]
fn the_writer_follows_the_specification() {
    let written =
        archive(&[("d/twin", "abc"), ("a", "abc"), ("b", ""), ("c", "defgh"), ("e/", "")]);
    let rows = [
        forge::file("a", 32, b"abc"),
        forge::empty("b"),
        forge::file("c", 48, b"defgh"),
        forge::file("d/twin", 32, b"abc"),
        Row { flags: 2, ..forge::empty("e") },
    ];
    assert_eq!(written, forge::archive(b"abc\0\0\0\0\0\0\0\0\0\0\0\0\0defgh", &rows));
    assert_eq!(archive(&[]), forge::archive(b"", &[]));
}

#[test]
fn the_macro_and_the_packer_agree() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/tree");
    assert_eq!(Packer::new(folder).into_vec().unwrap(), FIXTURE.pak().as_bytes());
}

#[test]
fn equal_crcs_do_not_make_equal_files() {
    let tree = Tree::empty();
    // Larger than the writer's buffer, so that the comparison reaches into what is on disk.
    let sealed = |fill: u8| {
        let body = vec![fill; 700_000];
        [&body[..], &crc32fast::hash(&body).to_le_bytes()].concat()
    };
    for (name, fill) in [("in/a", 1), ("in/b", 2), ("in/c", 2)] {
        tree.write(name, sealed(fill));
    }
    Packer::new(tree.join("in")).write_to(tree.join("x.pak")).unwrap();
    let pack = PakFile::open(tree.join("x.pak")).unwrap();
    let [a, b, c] = ["a", "b", "c"].map(|name| pack.get(name).unwrap());
    assert_eq!((a.crc32(), b.offset()), (b.crc32(), c.offset()));
    assert_eq!((pack.read("a").unwrap(), pack.read("c").unwrap()), (sealed(1), sealed(2)));
    assert_eq!(tree.read("x.pak"), Packer::new(tree.join("in")).into_vec().unwrap());
    assert_eq!(tree.read("x.pak").len() as u64, pack.size());
}

#[test]
fn a_crowd_of_equal_crcs_is_still_stored_once_each() {
    let tree = Tree::empty();
    for number in 0..40u8 {
        let body = [number % 20];
        tree.write(
            &number.to_string(),
            [&body[..], &crc32fast::hash(&body).to_le_bytes()].concat(),
        );
    }
    let bytes = Packer::new(tree.path()).into_vec().unwrap();
    let pak = Pak::from_bytes(&bytes).unwrap();
    assert!(pak.files().all(|file| file.bytes() == tree.read(file.name())));
    let offsets: std::collections::HashSet<_> = pak.descriptors().map(|row| row.offset()).collect();
    assert_eq!(offsets.len(), 20);
}

#[test]
fn times_are_recorded_only_on_request() {
    let (tree, out) = (Tree::empty(), Tree::empty());
    let time = UNIX_EPOCH + Duration::from_secs(400_000_000);
    std::fs::File::create(tree.join("a")).unwrap().set_modified(time).unwrap();
    for (record, expected) in [(false, None), (true, Some(400_000_000))] {
        let bytes = Packer::new(tree.path()).mtime(record).into_vec().unwrap();
        let pak = Pak::from_bytes(&bytes).unwrap();
        assert_eq!(pak.get("a").unwrap().mtime(), expected);
        pak.extractor().overwrite(true).write_to(out.path()).unwrap();
        assert_eq!(out.join("a").metadata().unwrap().modified().unwrap() == time, record);
    }
}

/// The file is never regenerated. It has been edited in place, so it holds dead space.
#[test]
fn the_golden_version_1_pack_opens_whole() {
    let bytes = include_bytes!("../golden/v1.pak");
    let pak = Pak::from_bytes(bytes).unwrap();
    pak.verify().unwrap();
    let files: Vec<_> = pak
        .files()
        .map(|f| (f.name(), f.as_str().unwrap(), f.is_executable(), f.mtime()))
        .collect();
    let time = Some(1_000_000_000);
    assert_eq!(
        files,
        [
            ("added.txt", "added later", false, time),
            ("bin/run.sh", "#!/bin/sh\n", true, time),
            ("café/壁.txt", "twin", false, time),
            ("empty.txt", "", false, time),
            ("twin.txt", "twin", false, time),
        ]
    );
    assert_eq!(pak.read_dir("hollow").unwrap().count(), 0);
    assert_eq!(pak.align(), 32);
}
