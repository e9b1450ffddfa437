//! What no verb ships or destroys unasked.

use test_support::{Tree, fake_program};

use crate::{Shell, packed};

/// `a.pak`, its folder `in`, and the program `game`.
fn home() -> Tree {
    let home = packed(&[("a", "1")]);
    home.write("game", fake_program::linux(4096));
    home
}

#[test]
fn every_verb_that_reads_a_folder_refuses_the_same_files() {
    let home = home();
    home.write("in/.env.production", "A=1");
    home.write("in/tls.pem", "-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n");
    home.write("in/wall.png", "version https://git-lfs.github.com/spec/v1\n");
    home.write("in/LICENSE", "../a.pak");
    let files = [".env.production`", "tls.pem`", "wall.png`", "LICENSE`"];
    let cures = ["git lfs pull", "core.symlinks", "with --exclude", "with --keep"];
    for line in [
        "create b.pak in",
        "add c.pak in",
        "fuse game in -o fused",
        "merge a.pak in -o d.pak",
        "patch a.pak in -o e.pak",
        "diff in in",
    ] {
        let before = home.contents();
        home.fails(line, 1, &[files, cures].concat());
        assert_eq!(home.contents(), before);
        home.ok(&format!("{line} --keep .env.* --keep *.pem --keep LICENSE --exclude *.png"));
    }
    home.fails("add f.pak -C in wall.png LICENSE", 1, &["git lfs pull", "core.symlinks", "--keep"]);
}

#[test]
fn a_folder_with_nothing_to_ship_needs_optional() {
    let home = home();
    home.write("dist/.gitkeep", "");
    for line in [
        "create b.pak dist",
        "fuse game dist -o fused",
        "merge a.pak dist -o c.pak",
        "patch a.pak dist -o d.pak",
    ] {
        home.fails(line, 1, &["`dist` has no file to pack", "--optional"]);
        home.ok(&format!("{line} --optional"));
    }
    assert_eq!(home.run("diff a.pak dist").1, "A .gitkeep\nD a\n");
}

#[test]
fn a_folder_that_is_a_link_written_as_text_gets_the_cure_for_that() {
    let home = home();
    home.write("app/assets", "../in");
    for line in ["create b.pak app/assets", "add b.pak app/assets", "fuse game app/assets -o out"] {
        home.fails(line, 1, &["assets`", "core.symlinks"]);
    }
}

#[test]
fn no_verb_replaces_a_text_that_starts_like_a_pack_or_a_program() {
    let home = home();
    for text in ["B", "BSTPAK notes: remember to pack the music before the release.", "MZ"] {
        home.write("notes.txt", text);
        for line in [
            "create notes.txt in",
            "add notes.txt in",
            "merge a.pak -o notes.txt",
            "patch a.pak in -o notes.txt",
            "fuse game in -o notes.txt",
        ] {
            home.fails(line, 1, &["`notes.txt`"]);
            assert_eq!(home.read("notes.txt"), text.as_bytes(), "{line}");
        }
    }
}

#[test]
fn old_bytes_and_names_stay_only_in_place() {
    for (line, trace) in [
        ("remove a.pak boss", "spoiler"),
        ("add a.pak boss", "spoiler"),
        ("rename a.pak boss enemy", "boss"),
    ] {
        for (flag, stays) in [("", false), ("--in-place", true)] {
            let home = packed(&[("boss", "spoiler"), ("other", "1")]);
            home.write("boss", "new");
            home.ok(&format!("{line} {flag}"));
            assert_eq!(
                String::from_utf8_lossy(&home.read("a.pak")).contains(trace),
                stays,
                "{line}"
            );
        }
    }
}
