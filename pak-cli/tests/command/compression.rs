//! Compressed packs, through every verb.

use serde_json::Value;
use test_support::{Tree, assert_mentions};

use crate::{Shell, packed};

fn verse() -> String {
    "the same line again\n".repeat(100)
}

/// `a.pak` is not compressed.
fn library() -> Tree {
    packed(&[("long.txt", &verse()), ("raw/long.txt", &verse().to_uppercase()), ("short", "x")])
}

#[test]
fn every_verb_sees_the_original_bytes() {
    for codec in pak_core::Codec::ALL.iter().filter(|codec| codec.is_available()) {
        let home = library();
        home.ok(&format!("create b.pak in --compress {codec} --level 2 --store raw/"));
        home.write("game", [&b"MZ and some code"[..], &home.read("b.pak")].concat());
        for container in ["b.pak", "game"] {
            assert_eq!(home.ok(&format!("cat {container} long.txt")), verse());
            assert_eq!(home.ok(&format!("diff {container} a.pak")), "");
            home.ok(&format!("verify {container}"));
            home.ok(&format!("extract {container} -f -C out"));
            assert_eq!(home.ok("diff out in"), "");
        }

        let json: Value = serde_json::from_str(&home.ok("list --json b.pak")).unwrap();
        let stored = json[0]["stored_size"].as_u64().unwrap();
        assert!(json[0]["codec"] == codec.name() && json[0]["size"] == 2000 && stored < 100);
        assert_eq!(
            home.ok("list -l b.pak"),
            format!(
                "2000  {stored:>4}  {codec:<7}  long.txt\n\
                 2000  2000  -        raw/long.txt\n   1     1  -        short\n"
            )
        );
        assert_mentions(
            home.ok("info b.pak"),
            &["version 2", &format!("stored in {stored} bytes")],
        );
    }
}

#[test]
fn edits_change_the_version_and_keep_stored_bytes() {
    let home = library();
    let plain = home.read("a.pak");
    home.write("new/more.txt", verse() + "more");
    home.ok("add a.pak -C new . --compress deflate --level 1");
    assert_mentions(home.ok("info a.pak"), &["version 2", "1 file of 2004 bytes"]);

    home.ok("merge in new -o fresh.pak --compress deflate --level 1 --store long.txt");
    home.ok("merge a.pak -o copy.pak");
    home.ok("compact a.pak");
    assert!(home.read("a.pak") == home.read("fresh.pak"));
    assert!(home.read("a.pak") == home.read("copy.pak"));

    home.ok("remove a.pak more.txt");
    home.ok("compact a.pak");
    assert!(home.read("a.pak") == plain);
}

#[test]
fn damage_is_named_and_stops_compaction() {
    let home = library();
    home.ok("create a.pak in --compress deflate");
    let mut bytes = home.read("a.pak");
    bytes[50] ^= 4;
    home.write("a.pak", &bytes);
    for line in ["cat a.pak long.txt", "extract a.pak -C out", "compact a.pak", "verify a.pak"] {
        let output = home.command(line).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "{line}");
        assert_mentions(String::from_utf8_lossy(&output.stderr), &["`long.txt`", "is damaged"]);
    }
    assert!(home.read("a.pak") == bytes);
}

#[test]
fn wrong_options_are_wrong_usage() {
    let home = library();
    home.fails("create b.pak in --compress gzip", 2, &["deflate"]);
    home.fails("create b.pak in --level 3", 2, &["--compress"]);
    home.fails("add b.pak in --compress deflate --level 10", 2, &["from 1 to 9"]);
    assert!(!home.join("b.pak").exists());
}
