//! Compares `rust_embed!` with what `#[derive(Embed)]` makes of the same folder.

use std::borrow::Cow;
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use bstpak::{EmbeddedPak, Mount, Resolver, include_pak};
use rust_embed::RustEmbed;
use sha2::{Digest, Sha256};
use test_support::{Tree, set_modified};

static FILES: EmbeddedPak = include_pak!("tests/files", debug = "embedded", mtime = true);

pak_compat::rust_embed!(struct Embedded = FILES);

/// A name, the bytes, their hash and their time.
type Described = (Cow<'static, str>, Cow<'static, [u8]>, [u8; 32], Option<u64>);

fn everything<E: RustEmbed>() -> Vec<Described> {
    let describe = |name: Cow<'static, str>| {
        let file = E::get(&name).unwrap();
        (name, file.data, file.metadata.sha256_hash(), file.metadata.last_modified())
    };
    let mut files: Vec<_> = E::iter().map(describe).collect();
    files.sort();
    files
}

#[test]
fn names_bytes_hashes_and_times_are_rust_embeds_own() {
    #[derive(RustEmbed)]
    #[folder = "tests/files"]
    struct Theirs;

    static LOOSE: EmbeddedPak = include_pak!("tests/files", debug = "loose", mtime = true);
    pak_compat::rust_embed!(struct Loose = &LOOSE);

    let theirs = everything::<Theirs>();
    assert_eq!(theirs.len(), 5);
    assert_eq!(everything::<Loose>(), theirs);
    assert_eq!(everything::<Embedded>(), theirs);
    assert_eq!(everything::<Embedded>(), theirs, "with remembered hashes");
}

#[test]
fn embedded_bytes_are_not_copied() {
    let data = Embedded::get("a\\style.css").unwrap().data;
    assert!(std::ptr::eq(&*data, FILES.pak().get("a/style.css").unwrap().bytes()));
}

#[test]
fn whatever_is_not_a_file_is_none() {
    static MODS: LazyLock<Tree> = LazyLock::new(|| Tree::new(&[("a.txt", "mod")]));
    pak_compat::rust_embed!(struct Modded = FILES.with_overrides(MODS.path()));

    #[cfg(unix)]
    MODS.link("b.txt", concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml"));

    let (long, longer) = ("x".repeat(300), "x".repeat(5000));
    for name in ["", "a", "a/", "b.txt", "a.txt/index.html", "../embed.rs", "a\0", &long, &longer] {
        assert!(Embedded::get(name).is_none() && Modded::get(name).is_none(), "{name:?}");
    }
    MODS.remove("");
}

#[test]
fn an_override_has_its_own_hash_and_time_after_each_edit() {
    static MODS: LazyLock<Tree> = LazyLock::new(|| Tree::new(&[("new.txt", "")]));
    static RESOLVER: LazyLock<Resolver> = LazyLock::new(|| FILES.with_overrides(MODS.path()));
    pak_compat::rust_embed!(struct Modded = RESOLVER);

    assert_eq!(*Modded::get("a.txt").unwrap().data, *b"top");
    assert_eq!(Modded::iter().last().unwrap(), "new.txt");
    for (text, seconds) in [("one", 1_000_000_000), ("two", 1_500_000_000)] {
        let time = SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
        set_modified(&MODS.write("a.txt", text), time);
        let file = Modded::get("a.txt").unwrap();
        assert_eq!(*file.data, *text.as_bytes());
        assert_eq!(file.metadata.sha256_hash(), *Sha256::digest(text));
        assert_eq!(file.metadata.last_modified(), Some(seconds));
    }
    MODS.remove("");
}

#[test]
#[should_panic = "damaged"]
fn damage_is_not_taken_for_absence() {
    fn damaged() -> Resolver {
        let mut bytes = FILES.pak().as_bytes().to_vec();
        let body = bytes.windows(4).position(|window| window == b"body").unwrap();
        bytes[body] ^= 1;
        Resolver::builder().mount(Mount::path(Tree::empty().write("a.pak", bytes))).build().unwrap()
    }
    pak_compat::rust_embed!(struct Damaged = damaged());

    Damaged::get("a/style.css");
}
