//! Symbolic links, pipes and other things that only Unix makes easily.

use std::os::unix::net::UnixListener;

use bstpak::{ErrorKind, Mount, Packer, Pak, PakFile, Resolver};
use test_support::{Tree, assert_mentions};

use crate::{FIXTURE, failure, names, text};

#[test]
fn the_walk_follows_links() {
    let tree = Tree::new(&[("assets/a", "same"), ("elsewhere/b", "far")]);
    tree.link("assets/alias", "a");
    tree.link("assets/more", "../elsewhere");
    let bytes = Packer::new(tree.join("assets")).into_vec().unwrap();
    let pak = Pak::from_bytes(&bytes).unwrap();
    assert_eq!(names(pak), ["a", "alias", "more/b"]);
    assert_eq!(pak.get("alias").unwrap().bytes(), b"same");
}

#[test]
fn what_cannot_be_packed_is_named_unless_excluded() {
    type Spoil = fn(&Tree);
    let cases: [(Spoil, &str); 6] = [
        (|tree| tree.link("sub/bad", "nowhere"), "which is missing"),
        (|tree| tree.link("sub/bad", ".."), "a folder that holds it"),
        (|tree| tree.link("sub/bad", "bad"), "cannot read"),
        (|tree| drop(UnixListener::bind(tree.join("sub/bad")).unwrap()), "not a file"),
        (|tree| drop(tree.write("sub/bad\\x", "")), "backslash"),
        (|tree| drop(tree.write("sub/bad\x1b[0m", "")), "\\u{1b}[0m"),
    ];
    for (spoil, cause) in cases {
        let tree = Tree::new(&[("sub/good", "")]);
        spoil(&tree);
        assert_mentions(Packer::new(tree.path()).into_vec().unwrap_err(), &["sub/bad", cause]);
        for exclude in ["bad*", "sub"] {
            assert!(
                Packer::new(tree.path()).exclude([exclude]).optional(true).into_vec().is_ok(),
                "{cause}"
            );
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn names_must_be_utf8_and_distinct_under_nfc() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let tree = Tree::new(&[("caf\u{e9}/a", ""), ("cafe\u{301}/b", "")]);
    assert_mentions(Packer::new(tree.path()).into_vec().unwrap_err(), &["two Unicode forms"]);

    let tree = Tree::empty();
    std::fs::write(tree.path().join(OsStr::from_bytes(b"caf\xe9")), "").unwrap();
    assert_mentions(Packer::new(tree.path()).into_vec().unwrap_err(), &["caf", "not UTF-8"]);
}

#[test]
fn a_link_out_of_an_override_folder_needs_permission() {
    let home = Tree::new(&[("private/key", "secret"), ("mods/real", "fine")]);
    home.link("mods/inside", "real");
    home.link("mods/a.txt", "../private/key");
    home.link("mods/docs", home.join("private"));
    let builder = Resolver::builder().dir(home.join("mods")).mount(Mount::embedded(&FIXTURE));

    let resolver = builder.clone().build().unwrap();
    assert_eq!(text(&resolver, "inside"), "fine");
    assert_eq!(failure(resolver.read("a.txt")), ErrorKind::Escape);
    assert_eq!(failure(resolver.open("docs/key")), ErrorKind::Escape);
    let snapshot = builder.clone().snapshot(true).build().unwrap();
    assert_eq!(text(&snapshot, "a.txt"), "beside a");
    for resolver in [resolver, snapshot] {
        assert!(!resolver.files().unwrap().contains(&"docs/key".to_owned()));
        assert!(resolver.problems().iter().map(|it| it.kind()).eq([ErrorKind::Escape; 2]));
    }
    assert_eq!(text(&builder.allow_outside_links(true).build().unwrap(), "docs/key"), "secret");
}

#[test]
fn a_broken_override_does_not_fall_through() {
    let mods = Tree::empty();
    mods.link("a.txt", "nowhere");
    let _socket = UnixListener::bind(mods.join("a-b.txt")).unwrap();
    let resolver = FIXTURE.with_overrides(mods.path());
    assert_mentions(resolver.read("a.txt").unwrap_err(), &["a.txt", "nowhere"]);
    assert_mentions(resolver.read("a-b.txt").unwrap_err(), &["a-b.txt", "not a file"]);
    assert_eq!(failure(PakFile::open(mods.join("a-b.txt"))), ErrorKind::InvalidInput);
}

#[test]
fn extraction_never_writes_through_a_link() {
    let home = Tree::new(&[("outside/victim", "precious"), ("out/", "")]);
    let extract = || FIXTURE.pak().extractor().overwrite(true).write_to(home.join("out"));
    home.link("out/textures", "../outside");
    home.link("out/a.txt", "../outside/victim");
    assert_eq!(failure(extract()), ErrorKind::Escape);
    assert!(!home.join("out/bytes.bin").exists());

    home.remove("out/textures");
    extract().unwrap();
    assert_eq!(home.read("out/a.txt"), b"beside a");
    assert_eq!(home.read("outside/victim"), b"precious");
}

#[test]
fn the_executable_bit_survives() {
    let (tree, out) = (Tree::new(&[("run", "same"), ("data", "same")]), Tree::empty());
    tree.chmod("run", 0o700);
    let bytes = Packer::new(tree.path()).into_vec().unwrap();
    Pak::from_bytes(&bytes).unwrap().extract_to(out.path()).unwrap();
    let resolver = Resolver::builder().dir(out.path()).build().unwrap();
    assert_eq!(
        ["run", "data"].map(|name| resolver.metadata(name).unwrap().is_executable()),
        [true, false]
    );
}

#[test]
fn only_a_folder_being_packed_is_told_of_exclude() {
    let tree = Tree::empty();
    tree.link("bad", "nowhere");
    assert_mentions(Packer::new(tree.path()).into_vec().unwrap_err(), &["mend or exclude it"]);
    let resolver = Resolver::builder().dir(tree.path()).build().unwrap();
    assert_mentions(resolver.read("bad").unwrap_err(), &["mend it"]);
}
