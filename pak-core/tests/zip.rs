//! Zip files as mounts.

use std::io::{Read, Seek, SeekFrom};
use std::process::Command;
use std::time::{Duration, UNIX_EPOCH};

use pak_core::{ErrorKind, Mount, Resolver, Result};
use test_support::{Tree, ZipEntry, assert_mentions, zip, zip64};

fn mount(bytes: Vec<u8>) -> Result<Resolver> {
    Resolver::builder().mount(Mount::archive(bytes)).build()
}

fn names(entries: &[ZipEntry]) -> Vec<String> {
    mount(zip(entries)).unwrap().files().unwrap()
}

/// Several chunks long, and compressible.
fn prose() -> String {
    (0..100_000).map(|number| format!("{number} ")).collect()
}

#[test]
fn files_read_whole_in_parts_and_from_several_threads() {
    let (text, home) = (prose(), Tree::empty());
    let entries = [ZipEntry::stored("a", &text), ZipEntry::deflated("b", &text)];
    let path = home.write("mod.zip", zip(&entries));
    let assets = &Resolver::builder().mount(Mount::path(path)).build().unwrap();
    std::thread::scope(|scope| {
        for name in ["a", "b", "a", "b"] {
            let text = &text;
            scope.spawn(move || {
                assert!(assets.read(name).unwrap().as_str().unwrap() == text);
                let (mut file, mut part) = (assets.open(name).unwrap(), [0; 9]);
                for offset in [400_000, 7] {
                    file.seek(SeekFrom::Start(offset as u64)).unwrap();
                    file.read_exact(&mut part).unwrap();
                    assert_eq!(part, text.as_bytes()[offset..][..9]);
                }
            });
        }
    });
}

#[test]
fn modes_times_folders_and_repeats_are_understood() {
    let unix_time = [&[1][..], &1_000_000u32.to_le_bytes()].concat();
    let assets = mount(zip(&[
        ZipEntry::stored("/", ""),
        ZipEntry { mode: 0o100_755, ..ZipEntry::stored("run", "old") },
        ZipEntry { mode: 0o100_755, ..ZipEntry::stored("run", "new") }
            .with_extra(0x5455, &unix_time),
        ZipEntry::deflated("nothing", ""),
        ZipEntry::deflated("saves/", ""),
        ZipEntry::stored("windows\\", ""),
        ZipEntry { mode: 0o040_755, ..ZipEntry::stored("unmarked", "") },
    ]))
    .unwrap();
    assert_eq!(assets.files().unwrap(), ["nothing", "run"]);
    assert_eq!(assets.read("run").unwrap().bytes(), b"new");
    assert_eq!(assets.read("nothing").unwrap().bytes(), b"");
    let (run, nothing) = (assets.metadata("run").unwrap(), assets.metadata("nothing").unwrap());
    assert_eq!((run.is_executable(), nothing.is_executable()), (true, false));
    assert_eq!(run.modified(), Some(UNIX_EPOCH + Duration::from_secs(1_000_000)));
    for folder in ["saves", "windows", "unmarked"] {
        assert!(assets.read_dir(folder).unwrap().is_empty());
    }
    assert!(names(&[]).is_empty());
}

#[test]
fn names_are_read_as_each_tool_writes_them() {
    let unicode = |legacy: &[u8]| {
        [&[1][..], &crc32fast::hash(legacy).to_le_bytes(), "壁".as_bytes()].concat()
    };
    let entry = |name: &[u8]| ZipEntry::stored(name, "");
    for (entry, expected) in [
        (entry(b"art\\wall.tga"), "art/wall.tga"),
        (entry(b"./art//wall.tga"), "art/wall.tga"),
        (entry(b"caf\x82 \x80\xe1\xff"), "café Çß\u{a0}"),
        (entry("cafe\u{301}".as_bytes()), "café"),
        (ZipEntry { flags: 1 << 11, ..entry("壁".as_bytes()) }, "壁"),
        (entry(b"\x95\xc7").with_extra(0x7075, &unicode(b"\x95\xc7")), "壁"),
        (entry(b"renamed").with_extra(0x7075, &unicode(b"\x95\xc7")), "renamed"),
    ] {
        assert_eq!(names(&[entry]), [expected]);
    }
}

#[test]
fn clutter_is_passed_over_and_strays_are_problems() {
    let names = ["a", "__MACOSX/", "__MACOSX/._a", "b/.DS_Store", ".git/HEAD", "tab\t", "."];
    let mut entries = names.map(|name| ZipEntry::stored(name, "")).to_vec();
    entries.push(ZipEntry { mode: 0o120_777, ..ZipEntry::stored("link", "a") });
    let assets = mount(zip(&entries)).unwrap();
    assert_eq!(Vec::from_iter(assets.read_dir("").unwrap().iter().map(|it| it.name())), ["a"]);
    assert_eq!(assets.problems().len(), 3);
    assert_mentions(format!("{:?}", assets.problems()), &["`tab\\t`", "no name", "`link`"]);
}

#[test]
fn what_cannot_be_read_is_refused_by_name() {
    use ErrorKind::{Damaged, InvalidName, Unsupported};

    let (home, bad) = (Tree::empty(), || ZipEntry::stored("bad", "text"));
    let escaping = ["../bad", "a\\..\\..\\bad", "/bad", "C:\\bad", "__MACOSX/../../bad"]
        .map(|name| (ZipEntry::stored(name, ""), InvalidName, "leads out"));
    for (entry, kind, why) in escaping.into_iter().chain([
        (ZipEntry { flags: 1, ..bad() }, Unsupported, "encrypted"),
        (ZipEntry { method: 14, ..bad() }, Unsupported, "LZMA"),
        (ZipEntry { size: 0, ..bad() }, Damaged, "is empty"),
        (ZipEntry { size: 5, ..bad() }, Damaged, "two sizes"),
        (ZipEntry { offset: Some(0), ..bad() }, Damaged, "overlaps"),
        (ZipEntry { offset: Some(u64::MAX), ..bad() }, Damaged, "overlaps"),
        (ZipEntry::stored("good/bad", ""), InvalidName, "is a file"),
    ]) {
        let path = home.write("mod.zip", zip(&[ZipEntry::stored("good", "text"), entry]));
        let error = Resolver::builder().mount(Mount::path(path)).build().unwrap_err();
        assert_eq!(error.kind(), kind, "{error}");
        assert_mentions(error, &["bad`", "mod.zip`", why]);
    }
}

#[test]
fn a_false_size_or_checksum_fails_that_file_alone() {
    let deflated = || ZipEntry::deflated("bad", prose());
    for (entry, kind) in [
        (ZipEntry { crc: 1, ..ZipEntry::stored("bad", "text") }, ErrorKind::Damaged),
        (ZipEntry { crc: 1, ..deflated() }, ErrorKind::Damaged),
        (ZipEntry { size: 10, ..deflated() }, ErrorKind::Damaged),
        (ZipEntry { size: 1 << 29, ..deflated() }, ErrorKind::Damaged),
        (ZipEntry { size: 1 << 50, ..deflated() }, ErrorKind::TooLarge),
    ] {
        let assets = mount(zip(&[entry, ZipEntry::deflated("good", "text")])).unwrap();
        assert_eq!(assets.read("bad").unwrap_err().kind(), kind);
        let streamed = std::io::copy(&mut assets.open("bad").unwrap(), &mut std::io::sink());
        assert_mentions(streamed.unwrap_err(), &["`bad`", "damaged"]);
        assert_eq!(assets.read("good").unwrap().bytes(), b"text");
    }
}

#[test]
fn no_cut_or_changed_byte_gives_wrong_contents() {
    let sound = zip(&[ZipEntry::stored("a", "text"), ZipEntry::deflated("b/c", "text")]);
    for at in 0..sound.len() {
        assert!(mount(sound[..at].to_vec()).is_err(), "cut at {at}");
        for flip in [1, 0x80] {
            let mut bytes = sound.clone();
            bytes[at] ^= flip;
            let Ok(assets) = mount(bytes) else { continue };
            for name in assets.files().unwrap() {
                let Ok(file) = assets.read(&name) else { continue };
                assert!(["a", "b/c"].contains(&&*name), "byte {at}: {name}");
                assert_eq!(file.bytes(), b"text", "byte {at}");
            }
        }
    }
}

#[test]
fn a_zip_that_is_cut_short_is_not_taken_for_one_that_it_stores() {
    let entries = [ZipEntry::stored("x", "inner")];
    for inner in [zip(&entries), zip64(&entries), zip(&[])] {
        let (before, after) = (ZipEntry::stored("a", "1"), ZipEntry::stored("b", "2"));
        let outer = zip(&[before, ZipEntry::stored("inner.zip", inner), after]);
        for at in 0..outer.len() {
            assert!(mount(outer[..at].to_vec()).is_err(), "cut at {at}");
        }
        let padded = [&outer[..], &[0; 100]].concat();
        assert_eq!(mount(padded).unwrap().files().unwrap(), ["a", "b", "inner.zip"]);
    }
}

/// A Deflate64 stream of `x` 60,000 times: one literal, and one match longer than deflate allows.
fn long_match() -> Vec<u8> {
    // A Huffman code is written from its highest bit, and any other number from its lowest.
    let code = |code: u32, width: u32| (code.reverse_bits() >> (32 - width), width);
    let (last_block, fixed_codes, distance_1, end) = ((1, 1), (1, 2), code(0, 5), code(0, 7));
    let (literal, longest_length) = (code(0x30 + u32::from(b'x'), 8), code(0xc5, 8));
    let fields =
        [last_block, fixed_codes, literal, longest_length, (59_999 - 3, 16), distance_1, end];
    let bits = fields.iter().rfold(0, |bits, &(value, width)| bits << width | u64::from(value));
    bits.to_le_bytes()[..6].to_vec()
}

#[test]
fn deflate64_is_read() {
    let text = "x".repeat(60_000);
    let entry = |stored| ZipEntry { method: 9, stored, ..ZipEntry::stored("big", &text) };
    let assets = mount(zip(&[entry(long_match()), ZipEntry::stored("small", "s")])).unwrap();
    assert!(assets.read("big").unwrap().bytes() == text.as_bytes());
    assert_eq!(assets.read("small").unwrap().bytes(), b"s");

    let (mut file, mut rest) = (assets.open("big").unwrap(), String::new());
    file.seek(SeekFrom::End(-3)).unwrap();
    file.read_to_string(&mut rest).unwrap();
    assert_eq!(rest, "xxx");
    // pak-http would send stored bytes as gzip, which no browser could decode.
    assert!(file.stored().is_none());

    for stored in [long_match()[..3].to_vec(), vec![0xff; 6]] {
        let error = mount(zip(&[entry(stored)])).unwrap().read("big").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Damaged, "{error}");
    }
}

#[test]
fn a_zip_may_have_something_in_front_of_it() {
    let entries = [ZipEntry::deflated("a", "text"), ZipEntry::stored("b", "more")];
    let (plain, large) = (zip(&entries), zip64(&entries));
    let commented = |zip: &[u8]| [&zip[..zip.len() - 2], b"\x05\0hello"].concat();
    for (prefix, bytes) in [
        // Info-ZIP starts with this if it was asked to split a zip, and one part was enough.
        (&b"PK\x07\x08"[..], &plain),
        (b"#!/bin/sh\n", &commented(&plain)),
        (b"#!/bin/sh\n", &large),
        (&[b'x'; 100_000], &commented(&large)),
    ] {
        let (mods, bytes) = (Tree::empty(), [prefix, bytes].concat());
        let each = || Resolver::builder().mount(Mount::each_in(mods.path())).build().unwrap();
        mods.write("install.sh", &bytes);
        assert!(each().files().unwrap().is_empty());
        mods.rename("install.sh", "mod.zip");
        for assets in [each(), mount(bytes).unwrap()] {
            assert_eq!(assets.read("a").unwrap().bytes(), b"text");
            assert_eq!(assets.read("b").unwrap().bytes(), b"more");
        }
    }
    // A file that merely holds a zip, as a tar file may, is not one.
    let holder = [b"tar", &plain[..], &[0; 10]].concat();
    assert_eq!(mount(holder).unwrap_err().kind(), ErrorKind::Foreign);
}

#[test]
fn a_backslash_that_may_be_half_of_a_character_is_a_problem() {
    // The first is a word in Shift-JIS. In the others, the backslash can only be a separator.
    let names = [&b"\x83\x5c\x83\x8d.ogg"[..], b"art\\caf\x82", "壁\\a".as_bytes()];
    let assets = mount(zip(&names.map(|name| ZipEntry::stored(name, "")))).unwrap();
    assert_eq!(assets.files().unwrap(), ["art/café", "壁/a"]);
    assert_eq!(assets.problems().len(), 1);
    assert_mentions(&assets.problems()[0], &[".ogg`", "Shift-JIS", "UTF-8"]);
}

#[test]
fn a_file_wins_over_an_empty_folder_of_its_name() {
    let (file, folder) = (ZipEntry::stored("map", "text"), ZipEntry::stored("map/", ""));
    for entries in [[file.clone(), folder.clone()], [folder, file]] {
        let assets = mount(zip(&entries)).unwrap();
        assert_eq!(assets.read("map").unwrap().bytes(), b"text");
        assert_mentions(&assets.problems()[0], &["`map`", "both a file and a folder"]);
    }
}

/// A zip of the files `a` and `b`, with one byte of the first entry of its directory changed.
fn with_damaged_directory(offset: usize, change: impl Fn(usize) -> u8) -> Vec<u8> {
    let mut bytes = zip(&[ZipEntry::stored("a", "1"), ZipEntry::stored("b", "2")]);
    let starts: Vec<_> =
        (0..bytes.len()).filter(|&at| bytes[at..].starts_with(b"PK\x01\x02")).collect();
    bytes[starts[0] + offset] = change(starts[1] - starts[0]);
    bytes
}

#[test]
fn an_entry_that_swallows_the_next_is_damage() {
    const COMMENT_LEN: usize = 32;
    let bytes = with_damaged_directory(COMMENT_LEN, |entry_size| entry_size as u8);
    let error = mount(bytes).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Damaged);
    assert_mentions(error, &["1 of 2 entries"]);
}

#[test]
fn a_name_that_its_local_header_does_not_repeat_is_damage() {
    const NAME: usize = 46;
    let assets = mount(with_damaged_directory(NAME, |_| b'z')).unwrap();
    assert_eq!(assets.read("b").unwrap().bytes(), b"2");
    // Under the name of a later file, it would never be read.
    let on_opening = mount(with_damaged_directory(NAME, |_| b'b')).unwrap_err();
    for error in [assets.read("z").unwrap_err(), on_opening] {
        assert_eq!(error.kind(), ErrorKind::Damaged);
        assert_mentions(error, &["different names"]);
    }

    let mut bytes = zip(&[ZipEntry::stored("art/wall", "1")]);
    let local_slash = bytes.iter().position(|&byte| byte == b'/').unwrap();
    bytes[local_slash] = b'\\';
    assert_eq!(mount(bytes).unwrap().read("art/wall").unwrap().bytes(), b"1");
}

#[test]
fn a_mod_zipped_with_its_own_folder_is_entered() {
    let mods = Tree::empty();
    let names = ["Winter/snow", "__MACOSX/Winter/._snow"];
    mods.write("winter.zip", zip(&names.map(|name| ZipEntry::deflated(name, "1"))));
    mods.write("other.zip", zip(&[ZipEntry::stored("music/theme", "2")]));
    let assets = Resolver::builder().mount(Mount::each_in(mods.path())).build().unwrap();
    assert_eq!(assets.files().unwrap(), ["music/theme", "snow"]);
}

#[test]
#[ignore = "needs zip, 7z, python3, jar and bsdtar"]
fn zips_of_real_tools_read_as_their_folder() {
    let text = prose();
    let files = [("a/b/prose.txt", &*text), ("caf\u{e9} 壁", "x"), ("nothing", ""), ("saves/", "")];
    let (source, home) = (Tree::new(&files), Tree::empty());
    let zipped = |number: usize, script: &str| {
        let out = home.join(&format!("{number}.zip"));
        let mut shell = Command::new("sh");
        shell.args(["-c", script]).env("OUT", &out).env("LC_ALL", "C.UTF-8");
        assert!(shell.current_dir(source.path()).output().unwrap().status.success(), "{script}");
        Resolver::builder().mount(Mount::path(out)).build()
    };
    let readable = [
        "zip -r $OUT .",
        "zip -r -0 $OUT .",
        "zip -r -fz $OUT .",
        "zip -r -fz $OUT.zip . && cat /bin/sh $OUT.zip >$OUT",
        // Through a pipe, the sizes follow the data.
        "zip -r - . | cat >$OUT",
        "zip -r $OUT . && echo a comment | zip -z $OUT",
        "7z a -tzip -mx=9 $OUT .",
        "7z a -tzip -mm=Deflate64 $OUT .",
        "python3 -m zipfile -c $OUT *",
        "jar --create --no-manifest --file $OUT .",
        "bsdtar -a -cf $OUT .",
        "bsdtar --format zip --options zip:zip64 -cf - . | cat >$OUT",
    ];
    for (number, script) in readable.iter().enumerate() {
        let assets = zipped(number, script).unwrap_or_else(|error| panic!("{script}: {error}"));
        assert_eq!(assets.files().unwrap(), Vec::from_iter(files[..3].iter().map(|it| it.0)));
        for (name, contents) in &files[..3] {
            assert!(assets.read(name).unwrap().bytes() == contents.as_bytes(), "{script}: {name}");
        }
        assert!(assets.read_dir("saves").unwrap().is_empty() && assets.problems().is_empty());
    }
    let refused = [
        ("zip -r -P word $OUT a", "encrypted"),
        ("7z a -tzip -pword -mem=AES256 $OUT a", "encrypted"),
        ("zip -r -Z bzip2 $OUT a", "BZIP2"),
    ];
    for (number, (script, why)) in (readable.len()..).zip(refused) {
        assert_mentions(zipped(number, script).unwrap_err(), &["`a/b/prose.txt`", why]);
    }
}
