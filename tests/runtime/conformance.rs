//! One suite that every kind of layer must pass, each holding the same tree.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

use bstpak::{
    EmbeddedPak, ErrorKind, Mount, OriginKind, Resolver, ResolverBuilder, ResourceManager,
    include_pak,
};
use test_support::{Tree, assert_mentions};

use crate::{FIXTURE, Shelf, failure, listing, text};

static OVERLAID: EmbeddedPak = include_pak!("tests/fixtures/tree");

const FILES: [&str; 12] = [
    ".hidden",
    "a-b.txt",
    "a.txt",
    "a/b.txt",
    "bytes.bin",
    "docs/café menu.txt",
    "docs/windows.txt",
    "docs/壁.txt",
    "empty.bin",
    "textures/Floor.tga",
    "textures/stone/twin.tga",
    "textures/wall.tga",
];

struct Subject {
    builder: ResolverBuilder,
    resolver: Resolver,
    kind: OriginKind,
    disk: Tree,
}

impl Subject {
    fn new(kind: OriginKind, add: fn(ResolverBuilder, &Tree) -> ResolverBuilder) -> Self {
        let disk = Tree::empty();
        let builder = add(Resolver::builder(), &disk);
        Self { resolver: builder.clone().build().unwrap(), builder, kind, disk }
    }
}

fn unpacked(disk: &Tree, folder: &str) -> PathBuf {
    FIXTURE.pak().extract_to(disk.join(folder)).unwrap();
    // As older macOS file systems store it.
    disk.rename(
        &format!("{folder}/docs/café menu.txt"),
        &format!("{folder}/docs/cafe\u{301} menu.txt"),
    );
    disk.join(folder)
}

fn packed(disk: &Tree) -> PathBuf {
    disk.write("x.pak", FIXTURE.pak().as_bytes())
}

fn named_bytes(prefix: &str) -> BTreeMap<String, Vec<u8>> {
    FIXTURE
        .pak()
        .files()
        .map(|file| ([prefix, file.name()].concat(), file.bytes().into()))
        .collect()
}

macro_rules! suite {
    ($($layer:ident: $kind:ident, $add:expr;)*) => {$(
        mod $layer {
            use super::*;

            fn subject() -> Subject {
                Subject::new(OriginKind::$kind, $add)
            }

            suite!(@checks
                lists_in_name_order reads_exact_bytes takes_names_as_typed refuses_bad_names
                tells_files_from_folders minds_case can_ignore_case explains_a_miss streams_and_seeks
                finds_bare_names gives_real_paths);
        }
    )*};
    (@checks $($check:ident)*) => {$(
        #[test]
        fn $check() {
            super::$check(&subject());
        }
    )*};
}

suite! {
    embedded: Embedded, |all, _| all.mount(Mount::embedded(&FIXTURE));
    pack_file: PakFile, |all, disk| all.mount(Mount::path(packed(disk)));
    live_folder: Dir, |all, disk| all.dir(unpacked(disk, "x"));
    snapshot_folder: Dir, |all, disk| all.dir(unpacked(disk, "x")).snapshot(true);
    mounted_pack: PakFile, |all, disk| all.mount(Mount::path(packed(disk)).removals(true));
    pack_in_memory: Memory, |all, _| all.mount(Mount::archive(FIXTURE.pak().as_bytes()));
    files_in_memory: Memory, |all, _| all.mount(Mount::files(named_bytes("")));
    source: Custom, |all, _| all.mount(Mount::source(Shelf(named_bytes(""))));
    subtree: Memory, |all, _| all.mount(Mount::files(named_bytes("a/b/")).subtree("a/b"));
    prefixed: Memory, |all, _| {
        let textures = Mount::files(named_bytes("")).subtree("textures");
        let top = named_bytes("").into_iter().filter(|(name, _)| !name.starts_with("textures/"));
        all.mount(Mount::files(top)).mount(textures.at("textures"))
    };
    subtree_of_a_mod: Dir, |all, disk| {
        unpacked(disk, "mods/x/data");
        all.mount(Mount::each_in(disk.join("mods")).subtree("data").removals(true))
    };
}

#[cfg(feature = "zip")]
suite! {
    zip_file: ZipFile, |all, disk| {
        disk.write("mods/Winter.zip", crate::zipped(&named_bytes("winter/")));
        all.mount(Mount::each_in(disk.join("mods")))
    };
    zip_in_memory: Memory, |all, _| all.mount(Mount::archive(crate::zipped(&named_bytes(""))));
}

#[cfg(debug_assertions)]
suite! {
    source_folder: SourceDir, |all, _| all.mount(Mount::embedded(&OVERLAID));
}

fn finds_bare_names(Subject { resolver, .. }: &Subject) {
    assert_eq!(resolver.find_bare("twin.tga").unwrap(), "textures/stone/twin.tga");
    assert_eq!(*resolver.read_bare("b.txt").unwrap(), *b"inside a");
    assert!(resolver.clashes().unwrap().is_empty());
    let textures = resolver.subtree("textures").unwrap();
    assert_eq!(textures.find_bare("twin.tga").unwrap(), "stone/twin.tga");
    assert_eq!(failure(textures.find_bare("b.txt")), ErrorKind::NotFound);
}

fn gives_real_paths(Subject { resolver, disk, .. }: &Subject) {
    let manager = ResourceManager::new_in(resolver.clone(), disk.join("temp"));
    assert_eq!(fs::read(manager.request_file("b.txt").unwrap()).unwrap(), b"inside a");
    let stone = manager.request_dir_with("textures/stone", ["a"]).unwrap();
    assert!(stone.path().join("twin.tga").is_file());
    assert_eq!(fs::read(stone.path().join("../../a/b.txt")).unwrap(), b"inside a");
}

fn lists_in_name_order(Subject { resolver, .. }: &Subject) {
    assert_eq!(resolver.files().unwrap(), FILES);
    assert_eq!(
        listing(resolver, ""),
        [".hidden", "a/", "a-b.txt", "a.txt", "bytes.bin", "docs/", "empty.bin", "textures/"]
    );
    assert_eq!(listing(resolver, "\\textures\\"), ["Floor.tga", "stone/", "wall.tga"]);
    assert_eq!(resolver.read_dir("textures/stone").unwrap()[0].name(), FILES[10]);
    assert_eq!(resolver.glob("*.tga").unwrap(), FILES[9..]);
    assert_eq!(resolver.glob("/*.txt").unwrap(), ["a-b.txt", "a.txt"]);
}

fn reads_exact_bytes(Subject { resolver, kind, .. }: &Subject) {
    assert_eq!(*resolver.read("bytes.bin").unwrap(), *(0..=255).collect::<Vec<u8>>());
    assert_eq!(text(resolver, "docs/windows.txt"), "\u{feff}one\r\ntwo\r\n");
    assert_eq!(text(resolver, "empty.bin"), "");
    assert_eq!(failure(resolver.read("bytes.bin").unwrap().as_str()), ErrorKind::NotUtf8);
    for name in FILES {
        let asset = resolver.read(name).unwrap();
        assert_eq!((asset.name(), asset.origin().kind()), (name, *kind));
        assert_eq!(resolver.metadata(name).unwrap().size(), asset.len() as u64);
        assert_eq!((asset.as_ptr().addr() % 16, asset.clone().as_ptr().addr() % 16), (0, 0));
        assert_eq!(asset.into_bytes(), FIXTURE.pak().get(name).unwrap().bytes());
    }
}

fn takes_names_as_typed(Subject { resolver, .. }: &Subject) {
    for typed in ["a\\b.txt", "/a/b.txt", "./a/b.txt", "a//b.txt", ".\\a/./b.txt"] {
        assert_eq!(text(resolver, typed), "inside a", "{typed}");
    }
    assert_eq!(text(resolver, "docs/caf\u{e9} menu.txt"), "coffee");
    assert_eq!(text(resolver, "docs/cafe\u{301} menu.txt"), "coffee");
    assert_eq!(text(resolver, "docs/壁.txt"), "kabe");
}

fn refuses_bad_names(Subject { resolver, .. }: &Subject) {
    for bad in ["../a.txt", "a/../a.txt", "a\\..\\a.txt", "a.txt\0", "a.txt\r", &"a".repeat(1025)] {
        assert_eq!(failure(resolver.read(bad)), ErrorKind::InvalidName, "{bad}");
        assert_eq!(failure(resolver.exists(bad)), ErrorKind::InvalidName, "{bad}");
    }
}

fn tells_files_from_folders(Subject { resolver, .. }: &Subject) {
    for folder in ["", "a", "textures/stone"] {
        assert!(resolver.exists(folder).unwrap() && resolver.metadata(folder).unwrap().is_dir());
        assert_eq!(failure(resolver.read(folder)), ErrorKind::IsADirectory);
    }
    assert_eq!(failure(resolver.read_dir("a.txt")), ErrorKind::NotADirectory);
    assert_eq!(failure(resolver.read_dir("text")), ErrorKind::NotFound);
    for absent in ["a.txt/b", "a.txt.", "a.txt ", "nul", "c:a.txt", "é", &"n".repeat(300)] {
        assert_eq!(failure(resolver.read(absent)), ErrorKind::NotFound, "{absent}");
    }
}

fn minds_case(Subject { resolver, .. }: &Subject) {
    for wrong in ["A.TXT", "Textures/wall.tga", "textures/floor.tga", "docs/cafÉ menu.txt", "DOCS"]
    {
        assert!(!resolver.exists(wrong).unwrap(), "{wrong}");
    }
}

fn can_ignore_case(Subject { builder, .. }: &Subject) {
    let resolver = builder.clone().ignore_case(true).build().unwrap();
    assert_eq!(resolver.read("TEXTURES/floor.TGA").unwrap().name(), "textures/Floor.tga");
    assert_eq!(text(&resolver, "Docs/CAFE\u{301} MENU.txt"), "coffee");
    assert_eq!(listing(&resolver, "Textures/STONE"), ["twin.tga"]);
    assert_eq!(resolver.glob("F*.TGA").unwrap(), ["textures/Floor.tga"]);
    assert_eq!(failure(resolver.read("TEXTURES/roof.tga")), ErrorKind::NotFound);
}

fn explains_a_miss(Subject { resolver, .. }: &Subject) {
    let error = resolver.read("textures/wal.tga").unwrap_err();
    let layer = resolver.layers()[0].to_string();
    assert_mentions(&error, &["`textures/wal.tga`", &layer, "did you mean `textures/wall.tga`?"]);
    assert_eq!(std::io::Error::from(error).kind(), std::io::ErrorKind::NotFound);
}

fn streams_and_seeks(Subject { resolver, .. }: &Subject) {
    let (mut first, mut second) =
        (resolver.open("bytes.bin").unwrap(), resolver.open("bytes.bin").unwrap());
    let rest = |reader: &mut dyn Read| {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).unwrap();
        bytes
    };
    assert_eq!(first.seek(SeekFrom::End(-2)).unwrap(), 254);
    assert_eq!(rest(&mut second).len(), 256);
    assert_eq!(rest(&mut first), [254, 255]);
    assert_eq!(first.seek(SeekFrom::Current(-3)).unwrap(), 253);
    assert!(first.seek(SeekFrom::Current(-254)).is_err());
    assert_eq!(rest(&mut first), [253, 254, 255]);
    first.seek(SeekFrom::Start(u64::MAX)).unwrap();
    assert_eq!(rest(&mut first), [0; 0]);
}
