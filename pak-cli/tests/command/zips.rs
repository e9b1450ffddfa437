//! The verbs that read zip files.

use serde_json::{Value, json};
use test_support::{Tree, ZipEntry, assert_mentions, zip};

use crate::{Shell, game, names_in_patch};

/// The game, and the same files in `a.zip` once `change` has had them.
fn zipped(change: impl FnOnce(&mut Vec<ZipEntry>)) -> Tree {
    let mut entries = vec![
        ZipEntry::deflated("old\\wall.tga", "stones"),
        ZipEntry::stored("art/wall.tga", "bricks"),
        ZipEntry::stored("map[1].txt", "x"),
        ZipEntry::stored("saves/", ""),
        ZipEntry::stored("__MACOSX/._art", "clutter"),
    ];
    change(&mut entries);
    let home = game();
    home.write("a.zip", zip(&entries));
    home
}

#[test]
fn a_zip_reads_as_the_pack_of_the_same_files() {
    let home = zipped(|_| {});
    for line in ["list {}", "list -l {} *.tga", "list {} saves", "cat {} old/wall.tga"] {
        assert_eq!(home.ok(&line.replace("{}", "a.zip")), home.ok(&line.replace("{}", "a.pak")));
    }
    let listed: Value = serde_json::from_str(&home.ok("list --json a.zip art")).unwrap();
    let expected = json!([{
        "archive": 1, "crc32": crc32fast::hash(b"bricks"), "executable": false, "mtime": null,
        "name": "art/wall.tga", "size": 6,
    }]);
    assert_eq!(listed, expected);
    assert_eq!(home.ok("verify a.zip"), "`a.zip` is sound: 3 files\n");
    assert_eq!(home.ok("diff a.zip a.pak"), "");
    home.write("in/old/wall.tga", "STONES");
    assert_eq!(home.run("diff a.zip in").1, "M old/wall.tga\n");
    home.ok("patch a.zip in -o patch.pak");
    assert_eq!(names_in_patch(&home, "patch.pak"), ["old/wall.tga"]);
    home.ok("merge a.zip -o b.pak");
    assert!(home.read("b.pak") == home.read("a.pak"));
    assert_mentions(home.ok("info a.zip"), &["zip", "13 bytes", "*.tga", "old/wall.tga"]);
    home.fails("list a.zip --archive 2", 1, &["has no archive 2"]);
}

#[test]
fn a_self_extracting_zip_is_not_taken_for_a_pack_that_it_stores() {
    let home = game();
    let entries = [ZipEntry::stored("a.pak", home.read("a.pak")), ZipEntry::stored("readme", "1")];
    home.write("setup", [&b"\x7fELF"[..], &[0; 60], &zip(&entries)].concat());
    assert_eq!(home.ok("list setup"), "a.pak\nreadme\n");
}

#[test]
fn verify_tells_a_modder_all_that_is_wrong() {
    let home = zipped(|entries| {
        (entries[0].crc, entries[1].crc) = (1, 1);
        entries.push(ZipEntry::stored("tab\t", ""));
    });
    let mentions = ["`old/wall.tga`", "`art/wall.tga`", "2 of 3 files", "warning: ", "`tab\\t`"];
    home.fails("verify a.zip", 1, &mentions);
    let with_a_stray = zipped(|entries| entries.push(ZipEntry::stored("tab\t", "")));
    with_a_stray.fails("verify a.zip", 1, &["1 item that no game will see"]);
    zipped(|entries| entries[2].flags = 1).fails("verify a.zip", 1, &["`map[1].txt`", "encrypted"]);
}

#[test]
fn a_zip_is_extracted_under_the_rules_for_a_pack() {
    let home = zipped(|_| {});
    home.ok("extract a.zip -C all");
    assert_eq!(home.ok("diff all in"), "");
    home.ok("extract a.zip saves --glob *.txt -C some");
    assert_eq!(home.run("diff some in").1, "A art/wall.tga\nA old/wall.tga\n");
    home.fails("extract a.zip -C all", 1, &["already exists", "--force"]);
    home.fails("extract a.zip art/wal.tga -C none", 1, &["`art/wal.tga`", "`art/wall.tga`"]);
    home.fails("extract a.zip --max-size 5 -C none", 1, &["13 bytes", "--max-size"]);
    assert!(!home.join("none").exists());
}

#[test]
fn a_damaged_file_of_a_zip_is_never_written() {
    for damaged in 0..2 {
        let home = zipped(|entries| entries[damaged].crc = 1);
        let name = ["old/wall.tga", "art/wall.tga"][damaged];
        for line in [
            "extract a.zip -C out",
            "merge a.zip -o b.pak",
            "merge a.zip -o b.pak --compress deflate",
        ] {
            home.fails(line, 1, &[name, "a.zip", "damaged"]);
        }
        assert!(!home.join("out").join(name).exists() && !home.join("b.pak").exists());
    }
}
