//! A program that makes every reading call on each kind of static, and on resolvers.

use std::borrow::Cow;
use std::io::{Read, Seek, SeekFrom};

use bstpak::{
    Asset, AssetReader, Assets, DirEntry, EmbeddedPak, ErrorKind, Metadata, OriginKind, Resolver,
    Result, include_pak,
};

static OVERLAY: EmbeddedPak = include_pak!("assets", exclude = ["*.map"]);
static LOOSE: EmbeddedPak = include_pak!("assets", exclude = ["*.map"], debug = "loose");
static EMBEDDED: EmbeddedPak = include_pak!("assets", exclude = ["*.map"], debug = "embedded");
static PREFIXED: EmbeddedPak = include_pak!("assets", exclude = ["*.map"], prefix = "p/q");

const FILES: [&str; 6] = ["10_c.sql", "2_b.sql", "a.txt", "raw.bin", "sub/b.txt", "sub/café.txt"];

fn kind<T>(result: Result<T>) -> Option<ErrorKind> {
    result.err().map(|error| error.kind())
}

/// It is a macro so that the same words, with the same types, compile for both kinds of receiver.
macro_rules! check {
    ($assets:expr) => {{
        let assets = &$assets;

        let asset: Asset = assets.read("./sub\\b.txt")?;
        assert_eq!(
            (asset.name(), &*asset, asset.is_executable()),
            ("sub/b.txt", &b"bee"[..], false)
        );
        for absent in ["x.map", "a.txt~", "A.txt", "a.txt/b"] {
            assert_eq!(kind(assets.read(absent)), Some(ErrorKind::NotFound), "{absent}");
        }
        assert_eq!(kind(assets.read("sub")), Some(ErrorKind::IsADirectory));
        assert_eq!(kind(assets.read("../a.txt")), Some(ErrorKind::InvalidName));
        let miss = assets.read("b.txt").unwrap_err().to_string();
        assert!(miss.ends_with("did you mean `sub/b.txt`?"), "{miss}");

        let text: Cow<'static, str> = assets.read_text("a.txt")?;
        assert_eq!(text, "\u{feff}one\r\n");
        let is_embedded = assets.read("a.txt")?.origin().kind() == OriginKind::Embedded;
        assert_eq!(matches!(text, Cow::Borrowed(_)), is_embedded);
        assert_eq!(assets.read_text("sub/cafe\u{301}.txt")?, "coffee");
        let error = assets.read_text("raw.bin").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NotUtf8);
        assert!(error.to_string().contains("`raw.bin`"), "{error}");

        let files: Assets = assets.iter();
        let files: Vec<Asset> = files.collect::<Result<_>>()?;
        assert_eq!(Vec::from_iter(files.iter().map(Asset::name)), FILES);
        for file in assets {
            let file = file?;
            assert_eq!(*file, *assets.read(file.name())?);
        }

        let matches: Vec<String> = assets.glob("*.sql")?;
        assert_eq!(matches, FILES[..2]);
        assert_eq!(kind(assets.glob("[")), Some(ErrorKind::InvalidInput));

        let entries: Vec<DirEntry> = assets.read_dir("sub")?;
        assert_eq!(
            Vec::from_iter(entries.iter().map(|entry| (entry.name(), entry.is_dir()))),
            [("sub/b.txt", false), ("sub/café.txt", false), ("sub/empty", true)]
        );
        assert_eq!(entries[0].origin(), asset.origin());
        assert_eq!(kind(assets.read_dir("a.txt")), Some(ErrorKind::NotADirectory));

        let metadata: Metadata = assets.metadata("raw.bin")?;
        assert_eq!((metadata.size(), metadata.modified()), (3, None));
        assert_eq!(metadata.origin(), asset.origin());
        assert!(assets.metadata("sub/empty")?.is_dir());

        let (mut reader, mut rest): (AssetReader, _) =
            (assets.open("sub/café.txt")?, String::new());
        reader.seek(SeekFrom::Start(3)).and_then(|_| reader.read_to_string(&mut rest)).unwrap();
        assert_eq!(rest, "fee");

        let sub: Resolver = assets.subtree("sub")?;
        assert_eq!(
            (sub.files()?, sub.read_text("b.txt")?),
            (vec!["b.txt".into(), "café.txt".into()], "bee".into())
        );
        assert_eq!(kind(assets.subtree("absent")), Some(ErrorKind::NotFound));
    }};
}

fn main() -> Result<()> {
    let has_folder = std::env::args().len() == 1;
    // Without its folder, a debug build that embeds nothing has nothing to read.
    for pak in [OVERLAY, EMBEDDED].into_iter().chain(has_folder.then_some(LOOSE)) {
        check!(pak);
        let resolver = pak.with_overrides("absent");
        check!(resolver);
        for name in ["a.txt", "sub", "absent", "../a.txt"] {
            let is_file = name == "a.txt";
            assert_eq!([pak.get(name).is_some(), resolver.get(name)?.is_some()], [is_file; 2]);
        }
    }
    check!(PREFIXED.subtree("p/q")?);

    let reads_folder = cfg!(debug_assertions) && has_folder;
    let expected = if reads_folder { OriginKind::SourceDir } else { OriginKind::Embedded };
    assert_eq!(OVERLAY.read("a.txt")?.origin().kind(), expected);

    let entry = EMBEDDED.pak().get("2_b.sql").unwrap();
    assert_eq!((entry.as_ref(), entry.as_str()?), (&b"two"[..], "two"));
    print!("ok");
    Ok(())
}
