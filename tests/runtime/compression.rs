//! Compressed files: what is written, and that every way of reading gives the original.

use std::io::{Read, Seek, SeekFrom};
use std::ops::ControlFlow;
use std::path::Path;

use bstpak::{
    Codec, EmbeddedPak, ErrorKind, Mount, Packer, Pak, PakFile, Resolver, ResourceManager,
    include_pak,
};
use test_support::{Tree, assert_mentions};

use crate::{failure, forge};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/runtime");
static DEFLATE: EmbeddedPak = include_pak!(
    "tests/runtime",
    compress = "deflate",
    store = ["main.rs"],
    align = 256,
    debug = "embedded",
);
static ZSTD: EmbeddedPak = include_pak!(
    "tests/runtime",
    compress = "zstd",
    store = ["main.rs"],
    align = 256,
    debug = "embedded",
);
static EMBEDDED: [(Codec, &EmbeddedPak); 2] = [(Codec::Deflate, &DEFLATE), (Codec::Zstd, &ZSTD)];

/// Bytes that take about `bits` each once compressed.
fn noise(size: usize, bits: u32) -> Vec<u8> {
    let mut rng = fastrand::Rng::with_seed(size as u64);
    (0..size).map(|_| rng.u8(..) >> (8 - bits)).collect()
}

fn mounted(bytes: &[u8]) -> bstpak::Result<Resolver> {
    Resolver::builder().mount(Mount::archive(bytes.to_vec())).build()
}

fn streamed(resolver: &Resolver, name: &str) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    resolver.open(name)?.read_to_end(&mut bytes).map(|_| bytes)
}

#[test]
fn only_what_gains_enough_is_compressed() {
    let (tree, out) = (Tree::new(&[("empty", ""), ("hollow/", ""), ("tiny", "a")]), Tree::empty());
    for name in ["text", "twin", "PHOTO.JPG", "raw/text"] {
        tree.write(name, noise(9000, 2));
    }
    tree.write("random", noise(9000, 8));
    tree.write("gains-3%", [noise(9700, 8), vec![0; 300]].concat());
    tree.write("gains-9%", [noise(9100, 8), vec![0; 900]].concat());
    for &codec in Codec::ALL {
        let packer = Packer::new(tree.path()).compress(codec).store(["raw/"]);
        packer.write_to(out.join("x.pak")).unwrap();
        let pack = PakFile::open(out.join("x.pak")).unwrap();
        let compressed = pack.files().filter(|file| file.codec() == Some(codec));
        assert_eq!(
            Vec::from_iter(compressed.map(|file| file.name())),
            ["gains-9%", "text", "twin"]
        );
        assert_eq!(pack.get("text").unwrap().offset(), pack.get("twin").unwrap().offset());
        assert_eq!((pack.format_version(), pack.dead_space()), (2, 0));

        let extracted = Tree::empty();
        pack.verify().and_then(|()| pack.extract_to(extracted.path())).unwrap();
        assert_eq!(extracted.contents(), tree.contents());

        let all_stored = Packer::new(tree.path()).compress(codec).store(["*"]).into_vec();
        assert!(all_stored.unwrap() == Packer::new(tree.path()).into_vec().unwrap());
    }
}

#[cfg(unix)]
#[test]
fn a_link_is_stored_as_its_own_name_asks() {
    let tree = Tree::empty();
    tree.write("a", noise(9000, 2));
    tree.link("b", "a");
    let bytes = Packer::new(tree.path()).compress(Codec::Zstd).store(["b"]).into_vec().unwrap();
    let is_compressed = |name| mounted(&bytes).unwrap().open(name).unwrap().stored().is_some();
    assert_eq!(["a", "b"].map(is_compressed), [true, false]);
}

#[test]
fn the_writer_follows_the_specification() {
    let (tree, original) = (Tree::empty(), noise(500, 1));
    tree.write("x", &original);
    for (codec, number) in [(Codec::Deflate, 1), (Codec::Zstd, 2)] {
        let written = Packer::new(tree.path()).compress(codec).into_vec().unwrap();
        let (mut stored, reader) = (Vec::new(), mounted(&written).unwrap().open("x").unwrap());
        reader.stored().unwrap().1.read_to_end(&mut stored).unwrap();
        assert_eq!(written, forge::compressed(number, &stored, 500, crc32fast::hash(&original)));
    }
}

#[test]
fn wrong_options_are_refused() {
    let packer = || Packer::new(FOLDER);
    for (packer, message) in [
        (packer().level(3), "`level` means nothing without `compress`"),
        (packer().store(["a"]), "`store` means nothing without `compress`"),
        (packer().compress(Codec::Deflate).level(10), "from 1 to 9, not 10"),
        (packer().compress(Codec::Zstd).level(0), "from 1 to 19, not 0"),
        (packer().compress(Codec::Zstd).store(["["]), "the pattern `[`"),
    ] {
        assert_mentions(packer.into_vec().unwrap_err(), &[message]);
    }
}

#[test]
fn progress_reaches_the_total_and_can_cancel() {
    let tree = Tree::empty();
    (0..8).for_each(|bits| drop(tree.write(&bits.to_string(), noise(300_000, bits + 1))));
    let packer = || Packer::new(tree.path()).compress(Codec::Zstd).level(1);
    let mut last = (0, 0);
    let counted = packer().on_progress(|progress| {
        last = (progress.done(), progress.total());
        ControlFlow::Continue(())
    });
    counted.into_vec().unwrap();
    assert_eq!(last, (2_400_000, 2_400_000));
    let cancelled = packer().on_progress(|_| ControlFlow::Break(())).into_vec();
    assert_eq!(failure(cancelled), ErrorKind::Cancelled);
}

#[test]
fn the_macro_and_the_packer_agree() {
    for (codec, embedded) in EMBEDDED {
        let packer = Packer::new(FOLDER).compress(codec).store(["main.rs"]).align(256);
        assert!(packer.into_vec().unwrap() == embedded.pak().as_bytes());
    }
}

#[test]
fn an_embedded_file_is_the_original_whoever_asks() {
    for (_, embedded) in EMBEDDED {
        let (pak, out) = (embedded.pak(), Tree::empty());
        pak.verify().and_then(|()| pak.extract_to(out.path())).unwrap();
        for file in pak.files() {
            let name = file.name();
            let original = std::fs::read(Path::new(FOLDER).join(name)).unwrap();
            let layered = embedded.with_overrides(out.join("none"));
            let assets = [embedded.read(name), layered.read(name)].map(Result::unwrap);
            for bytes in [&assets[0], &assets[1], &embedded.get(name).unwrap(), file.bytes()] {
                assert!(bytes == original, "{name}");
                assert_eq!(bytes.as_ptr().addr() % 256, 0);
            }
            assert!(streamed(&layered, name).unwrap() == original && out.read(name) == original);
            assert_eq!(layered.metadata(name).unwrap().size(), original.len() as u64);
            assert!(file.is_intact() && file.size() == original.len() as u64);
        }
    }
}

#[test]
fn only_a_pak_keeps_what_it_decodes() {
    for (codec, embedded) in EMBEDDED {
        let lies_in_place =
            |bytes: &[u8]| embedded.pak().as_bytes().as_ptr_range().contains(&bytes.as_ptr());
        let kept = || embedded.pak().get("forge.rs").unwrap().bytes().as_ptr();
        assert_eq!(kept(), kept());
        assert_ne!(embedded.read("forge.rs").unwrap().as_ptr(), kept());
        assert!(lies_in_place(&embedded.read("main.rs").unwrap()));

        let [reader, plain] =
            ["forge.rs", "main.rs"].map(|it| embedded.resolver().open(it).unwrap());
        assert!(reader.resident().is_none() && plain.stored().is_none());
        let (found, stored) = reader.stored().unwrap();
        let bytes = stored.resident().unwrap();
        assert!(found == codec && lies_in_place(bytes));
        assert_eq!(stored.metadata().size(), bytes.len() as u64);
        assert_ne!(stored.version(), reader.version());
    }
}

#[test]
fn a_real_path_holds_the_original_under_any_mount() {
    for (_, embedded) in EMBEDDED {
        for mount in [Mount::embedded(embedded), Mount::archive(embedded.pak().as_bytes())] {
            let resolver = Resolver::builder().mount(mount.at("code")).build().unwrap();
            let original = include_bytes!("forge.rs");
            assert!(*resolver.read("code/forge.rs").unwrap() == *original);
            let resources = ResourceManager::new(resolver);
            let file = resources.request_file("code/forge.rs").unwrap();
            let folder = resources.request_dir("code").unwrap();
            for path in [file.path(), &folder.path().join("forge.rs")] {
                assert!(std::fs::read(path).unwrap() == original);
            }
        }
    }
}

#[test]
fn extracting_very_repetitive_text_says_how_to_allow_it() {
    let disk = Tree::empty();
    let bytes = forge::compressed(2, &forge::zstd_zeros(600), 600 << 17, 0);
    let pack = PakFile::open(disk.write("x.pak", bytes)).unwrap();
    assert_mentions(pack.extract_to(disk.join("out")).unwrap_err(), &["`max_size`"]);
}

#[test]
fn a_pak_of_bytes_names_the_way_that_works() {
    let error = Pak::from_bytes(DEFLATE.pak().as_bytes()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert_mentions(error, &["Mount::archive"]);
}

#[test]
fn a_reader_seeks_both_ways() {
    let (tree, original) = (Tree::empty(), noise(700_000, 3));
    tree.write("in/x", &original);
    let mut rng = fastrand::Rng::with_seed(1);
    for &codec in Codec::ALL {
        let path = tree.join(codec.name());
        Packer::new(tree.join("in")).compress(codec).level(1).write_to(&path).unwrap();
        let resolver = Resolver::builder().mount(Mount::path(path)).build().unwrap();
        assert!(*resolver.read("x").unwrap() == original);
        let mut reader = resolver.open("x").unwrap();
        for start in [699_990, 0, 800_000].into_iter().chain([(); 6].map(|()| rng.usize(..700_000)))
        {
            reader.seek(SeekFrom::Start(start as u64)).unwrap();
            let mut part = Vec::new();
            reader.by_ref().take(50_000).read_to_end(&mut part).unwrap();
            assert!(part.iter().eq(original.iter().skip(start).take(50_000)));
        }
    }
}

#[test]
fn every_cut_and_flip_is_an_error_or_the_right_bytes() {
    let (tree, original) = (Tree::empty(), noise(600, 2));
    tree.write("x", &original);
    for &codec in Codec::ALL {
        let sound = Packer::new(tree.path()).compress(codec).into_vec().unwrap();
        let mut refused = 0;
        for at in 0..sound.len() {
            assert!(mounted(&sound[..at]).is_err());
            for bit in 0..8 {
                let mut bytes = sound.clone();
                bytes[at] ^= 1 << bit;
                let Ok(resolver) = mounted(&bytes) else { continue };
                let whole = resolver.read("x").map(|asset| asset.to_vec());
                assert_eq!(streamed(&resolver, "x").ok().as_ref(), whole.as_ref().ok());
                match whole {
                    Ok(bytes) => assert_eq!(bytes, original),
                    Err(error) => {
                        assert_mentions(error, &["`x`", "is damaged"]);
                        refused += 1;
                    }
                }
            }
        }
        assert!(refused > 1000, "{refused}");
    }
}

#[test]
fn forged_descriptors_are_refused() {
    let (disk, zeros) = (Tree::empty(), forge::zstd_zeros(1));
    let crc = crc32fast::hash(&[0; 128 << 10]);
    let verdict = |bytes| PakFile::open(disk.write("x.pak", bytes))?.verify();
    verdict(forge::compressed(2, &zeros, 128 << 10, crc)).unwrap();
    for (bytes, cause) in [
        (forge::compressed(3, &zeros, 128 << 10, crc), "unknown codec"),
        (forge::compressed(0, &zeros, 128 << 10, crc), "two sizes"),
        (forge::compressed(2, &zeros, 10, crc), "no less than its size"),
        (forge::compressed(2, b"", 10, crc), "to nothing"),
        (forge::compressed(1, &zeros, 128 << 10, crc), "`x`"),
        (forge::compressed(2, &zeros, 1000, crc), "more than its stated size"),
        (forge::compressed(2, &zeros, 1 << 40, crc), "less than its stated size"),
        (forge::compressed(2, &zeros, 128 << 10, 7), "checksum"),
        (forge::compressed(2, &zeros.repeat(2), 128 << 10, crc), "stray bytes"),
    ] {
        let error = verdict(bytes).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Damaged);
        assert_mentions(error, &["x.pak", cause]);
    }
}

#[test]
fn reading_whole_has_a_limit_and_streaming_has_none() {
    let (disk, size) = (Tree::empty(), 256 << 10);
    let bytes = forge::compressed(2, &forge::zstd_zeros(2), size, crc32fast::hash(&[0; 256 << 10]));
    let path = disk.write("x.pak", bytes);
    for (limit, expected) in [(size, Ok(size as usize)), (size - 1, Err(ErrorKind::TooLarge))] {
        let pack = PakFile::open(&path).unwrap().max_decoded_size(limit);
        assert_eq!(pack.read("x").map(|x| x.len()).map_err(|e| e.kind()), expected);
        let builder = Resolver::builder().mount(Mount::path(&path)).max_decoded_size(limit);
        let resolver = builder.build().unwrap();
        assert_eq!(resolver.read("x").map(|x| x.len()).map_err(|e| e.kind()), expected);
        let open = || resolver.open("x").unwrap();
        assert_eq!(open().read_to_end(&mut Vec::new()).ok(), expected.ok());
        assert_eq!(std::io::copy(&mut open(), &mut std::io::sink()).unwrap(), size);
        let manager = bstpak::ResourceManager::new_in(resolver, path.with_file_name("temp"));
        assert_eq!(manager.request_file("x").err().map(|e| e.kind()), expected.err());
    }
}

/// The file is never regenerated. It began as version 1, and was then edited with each codec.
#[test]
fn the_golden_version_2_pack_opens_whole() {
    let pack = PakFile::open(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/golden/v2.pak")).unwrap();
    pack.verify().unwrap();
    let expected = [
        ("bin/run.sh", Some(Codec::Deflate), "echo deflate\n".repeat(40)),
        ("café/壁.txt", Some(Codec::Zstd), "zstd\n".repeat(100)),
        ("empty.txt", None, String::new()),
        ("plain.txt", None, "plain\n".repeat(10)),
        ("twin.txt", Some(Codec::Zstd), "zstd\n".repeat(100)),
    ];
    let text = |name| String::from_utf8(pack.read(name).unwrap()).unwrap();
    let files = pack.files().map(|file| (file.name(), file.codec(), text(file.name())));
    assert_eq!(Vec::from_iter(files), expected);
    assert!(pack.get("bin/run.sh").unwrap().is_executable());
    assert!(pack.files().all(|file| file.mtime() == Some(1_000_000_000)));
    assert_eq!((pack.format_version(), pack.align(), pack.descriptors().len()), (2, 32, 6));
}
