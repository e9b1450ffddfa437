//! Fusing, and reading a fused program from outside. `tests/platforms/` runs real ones.

use std::fs::{self, File};
use std::ops::ControlFlow;

use pak_core::{Codec, Editor, ErrorKind, Fuser, Mount, Packer, PakFile, Resolver, Result};
use test_support::{Tree, assert_mentions, fake_program};

const PROGRAM_SIZE: usize = 1001;

fn programs() -> [Vec<u8>; 4] {
    use fake_program::{linux, macos, macos_universal, windows};
    [linux, windows, macos, macos_universal].map(|make| make(PROGRAM_SIZE))
}

/// A folder with `program`, `assets/`, and `a.pak` made of those.
fn home_with(program: &[u8]) -> Tree {
    let home = Tree::new(&[("assets/maps/cave", "dark"), ("assets/twin", "dark")]);
    home.write("program", program);
    Packer::new(home.join("assets")).write_to(home.join("a.pak")).unwrap();
    home
}

fn fuse(home: &Tree, program: &str, pack: &str, out: &str) -> Result<()> {
    Fuser::with_pack(home.join(program), home.join(pack)).write_to(home.join(out))
}

fn cave(home: &Tree, name: &str) -> Result<Vec<u8>> {
    PakFile::open(home.join(name))?.read("maps/cave")
}

#[test]
fn the_program_and_the_pack_are_both_there_unchanged() {
    for program in programs() {
        let home = home_with(&program);
        fuse(&home, "program", "a.pak", "dist/game").unwrap();
        let (fused, pack) = (home.read("dist/game"), home.read("a.pak"));
        assert!(fused.starts_with(&program));
        assert_eq!(PakFile::open(home.join("dist/game")).unwrap().offset(), 4096);
        assert_eq!(fused[4096..fused.len() - 32], pack);

        let packer = Packer::new(home.join("assets"));
        Fuser::with_folder(home.join("program"), packer).write_to(home.join("other")).unwrap();
        assert!(home.read("other") == fused);
    }
}

/// Programs that have been shipped must stay readable, so this layout is never to change.
#[test]
fn the_layout_is_the_documented_one() {
    let home = home_with(&fake_program::linux(PROGRAM_SIZE));
    fuse(&home, "program", "a.pak", "game").unwrap();
    let fused = home.read("game");
    assert_eq!(&fused[PROGRAM_SIZE..][..8], b"BSTBEGIN");
    assert!(fused[PROGRAM_SIZE + 8..4096].iter().all(|&byte| byte == 0));
    let fields = b"\xe9\x03\0\0\0\0\0\0\0\x10\0\0\0\0\0\0\x01\0\0\0";
    assert!(
        fused
            .ends_with(&[fields, &crc32fast::hash(fields).to_le_bytes()[..], b"BSTFUSED"].concat())
    );
}

#[test]
fn fusing_again_replaces_the_pack_even_in_place() {
    for program in programs() {
        // Data that another tool appended counts as part of the program.
        let home = home_with(&[&program[..], b"other data"].concat());
        fuse(&home, "program", "a.pak", "expected").unwrap();
        let larger = Tree::new(&[("big", &"x".repeat(10_000))]);
        let program = home.join("program");
        Fuser::with_folder(&program, Packer::new(larger.path())).write_to(&program).unwrap();
        fuse(&home, "program", "a.pak", "program").unwrap();
        assert!(home.read("program") == home.read("expected"));
    }
}

#[test]
fn it_is_a_layer_like_any_other() {
    let (home, text) = (home_with(&fake_program::linux(PROGRAM_SIZE)), "echo ".repeat(1000));
    home.write("assets/story", &text);
    // An output inside the folder is not packed into itself the second time.
    let game = home.join("assets/game");
    for _ in 0..2 {
        let packer = Packer::new(home.join("assets")).compress(Codec::Deflate);
        Fuser::with_folder(home.join("program"), packer).write_to(&game).unwrap();
    }
    let opened = PakFile::from_file(File::open(&game).unwrap(), "the game").unwrap();
    assert_eq!(opened.get("story").unwrap().codec(), Some(Codec::Deflate));
    for mount in [Mount::pack(opened), Mount::path(&game)] {
        let patch = Mount::files([(".wh.twin", "")]).removals(true);
        let assets = Resolver::builder().mount(mount).mount(patch).build().unwrap();
        assert_eq!(assets.files().unwrap(), ["maps/cave", "story"]);
        assert_eq!(assets.read("story").unwrap().as_str().unwrap(), text);
    }
    // A program that lies among mods is not one of them.
    home.rename("assets/game", "mods/game");
    let mods = Resolver::builder().mount(Mount::each_in(home.join("mods"))).build().unwrap();
    assert!(mods.files().unwrap().is_empty());
}

#[test]
fn an_open_pack_is_mounted_as_it_was_opened() {
    let home = home_with(&fake_program::linux(PROGRAM_SIZE));
    let pack = PakFile::open(home.join("a.pak")).unwrap();
    let assets = Resolver::builder().mount(Mount::pack(pack)).build().unwrap();
    let mut editor = Editor::open(home.join("a.pak")).unwrap().in_place(true);
    editor.add_bytes("maps/cave", "lit").unwrap();
    editor.commit().unwrap();

    assets.refresh().unwrap();
    assert_eq!(assets.read("maps/cave").unwrap().bytes(), b"dark");
}

#[test]
fn a_fused_program_is_not_edited() {
    let home = home_with(&fake_program::linux(PROGRAM_SIZE));
    fuse(&home, "program", "a.pak", "game").unwrap();
    let error = Editor::open(home.join("game")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Foreign);
    assert_mentions(error, &["game", "cannot be edited in place", "`pak fuse` again"]);
}

#[test]
fn a_windows_program_is_signed_after_fusing_and_not_before() {
    let home = home_with(&fake_program::windows(PROGRAM_SIZE));
    fuse(&home, "program", "a.pak", "game").unwrap();
    for padding in [0, 8] {
        home.write("signed", fake_program::signed(home.read("game"), padding));
        assert_eq!(cave(&home, "signed").unwrap(), b"dark");
    }
    home.write("program", fake_program::signed(home.read("program"), 7));
    for program in ["program", "signed"] {
        let error = fuse(&home, program, "a.pak", "out").unwrap_err();
        assert_mentions(error, &[program, "is signed", "first, and then sign"]);
    }
}

#[test]
fn only_a_macos_program_gets_a_warning() {
    let warnings = programs().map(|program| {
        let (home, mut warnings) = (home_with(&program), Vec::new());
        Fuser::with_folder(home.join("program"), Packer::new(home.join("assets")))
            .on_warning(|warning| warnings.push(warning.to_string()))
            .write_to(home.join("game"))
            .unwrap();
        warnings
    });
    assert_eq!(warnings.each_ref().map(Vec::len), [0, 0, 1, 1]);
    assert_mentions(&warnings[2][0], &["game`", "cannot be signed", "Contents/Resources"]);
}

#[test]
fn every_cut_is_noticed_and_can_be_fused_again() {
    for program in programs() {
        let home = home_with(&program);
        fuse(&home, "program", "a.pak", "game").unwrap();
        let whole = home.read("game");
        for size in (PROGRAM_SIZE + 1..PROGRAM_SIZE + 10).chain(4090..whole.len()) {
            home.write("cut", &whole[..size]);
            assert_eq!(cave(&home, "cut").unwrap_err().kind(), ErrorKind::Truncated, "{size}");
            assert!(PakFile::find_in(home.join("cut")).unwrap().last().unwrap().is_err());
        }
        fuse(&home, "cut", "a.pak", "cut").unwrap();
        assert!(home.read("cut") == whole);

        home.write("cut", &whole[..PROGRAM_SIZE - 1]);
        assert_mentions(fuse(&home, "cut", "a.pak", "out").unwrap_err(), &["cut`", "truncated"]);
    }
}

#[test]
fn no_changed_byte_gives_wrong_contents_or_hides_the_pack() {
    for program in programs() {
        let home = home_with(&program);
        fuse(&home, "program", "a.pak", "game").unwrap();
        let whole = home.read("game");
        for at in (0..400).chain(4096..whole.len()) {
            let mut bytes = whole.clone();
            bytes[at] ^= 0xff;
            // Without its trailer, the program's own headers are read.
            bytes.truncate(if at < 400 { 4096 } else { whole.len() });
            match Resolver::builder().mount(Mount::archive(bytes)).build() {
                Ok(assets) => {
                    assert!(assets.read("twin").map_or(true, |file| file.bytes() == b"dark"));
                }
                Err(error) => assert!(at < 400 || error.kind() != ErrorKind::Foreign, "{at}"),
            }
        }
    }
}

#[test]
fn a_failure_changes_nothing() {
    let home = home_with(&fake_program::linux(PROGRAM_SIZE));
    fuse(&home, "program", "a.pak", "game").unwrap();
    let mut object_file = fake_program::linux(PROGRAM_SIZE);
    object_file[16] = 1;
    let java_class = b"\xca\xfe\xba\xbe\0\0\0\x41";
    for other in [&b""[..], b"#!/bin/sh\n", b"MZ is not enough", java_class, &object_file] {
        home.write("other", other);
        let error = fuse(&home, "other", "a.pak", "game").unwrap_err();
        assert_mentions(error, &["other`", "is not a program"]);
    }

    let before = home.contents();
    for out in ["a.pak", "assets/twin"] {
        let error = fuse(&home, "program", "a.pak", out).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::AlreadyExists);
    }
    let error = fuse(&home, "program", "a.pak", "assets").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::IsADirectory);
    for fuser in [
        Fuser::with_pack(home.join("program"), home.join("a.pak")),
        Fuser::with_folder(home.join("program"), Packer::new(home.join("assets"))),
    ] {
        let cancelled = fuser.on_progress(|_| ControlFlow::Break(())).write_to(home.join("game"));
        assert_eq!(cancelled.unwrap_err().kind(), ErrorKind::Cancelled);
    }
    assert!(home.contents() == before);
}

#[test]
fn the_output_has_the_permissions_of_the_program() {
    let home = home_with(&fake_program::linux(PROGRAM_SIZE));
    home.write("game", "");
    #[cfg(unix)]
    home.chmod("program", 0o751);
    fuse(&home, "program", "a.pak", "game").unwrap();
    let permissions = |name| fs::metadata(home.join(name)).unwrap().permissions();
    assert_eq!(permissions("game"), permissions("program"));
}
