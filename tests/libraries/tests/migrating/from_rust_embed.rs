//! The tables "Calls" and "Attributes and features".
//!
//! `peer-features` turns on rust-embed's `compression`, `debug-embed` and
//! `deterministic-timestamps`. The tests run both with and without it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use axum_embed::ServeEmbed;
use bstpak::{EmbeddedPak, ErrorKind, Resolver, include_pak};
use http::Request;
use http_body_util::BodyExt;
use pak_http::ServePak;
use rust_embed::{DynRustEmbed, Embed};
use sha2::{Digest, Sha256};
use tower_service::Service;

#[derive(Clone, Embed)]
#[folder = "assets/"]
struct Assets;

static ASSETS: EmbeddedPak = include_pak!("assets/");
/// What `ASSETS` is in a release build.
static RELEASE: EmbeddedPak = include_pak!("assets/", debug = "embedded");

type Files = BTreeMap<String, Vec<u8>>;

fn theirs(assets: &dyn DynRustEmbed) -> Files {
    let with_data = |name: Cow<'_, str>| (name.to_string(), assets.get(&name).unwrap().data.into());
    assets.names().into_iter().map(with_data).collect()
}

fn ours(assets: EmbeddedPak) -> Files {
    files_of(&assets.resolver())
}

fn files_of(assets: &Resolver) -> Files {
    assets.iter().map(Result::unwrap).map(|file| (file.name().into(), file.to_vec())).collect()
}

fn seconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).unwrap().as_secs()
}

/// This also covers the row for `dyn DynRustEmbed`, as `theirs` and `files_of` take any archive.
#[test]
fn the_derive_becomes_a_static() {
    assert_eq!(ours(ASSETS).len(), 10);
    assert_eq!(ours(ASSETS), theirs(&Assets));
    assert_eq!(ours(RELEASE), theirs(&Assets));
}

#[test]
fn get_becomes_read() {
    for embedded in [ASSETS, RELEASE] {
        with_and_without_overrides!(embedded, |assets| {
            for name in ["a.txt", "js\\app.js", "missing", "js", "", "A.TXT", "../Cargo.toml"] {
                assert_eq!(assets.read(name).is_ok(), Assets::get(name).is_some(), "{name}");
                assert_eq!(embedded.get(name).is_some(), Assets::get(name).is_some(), "{name}");
            }
            assert!(assets.read("/a.txt").is_ok() && Assets::get("/a.txt").is_none());
            assert_eq!(assets.read("missing").unwrap_err().kind(), ErrorKind::NotFound);
        });
    }
}

#[test]
fn data_becomes_the_file_itself() {
    let data = Assets::get("a.txt").unwrap().data;
    with_and_without_overrides!(RELEASE, |assets| {
        let (file, text) = (assets.read("a.txt").unwrap(), str::from_utf8(&data).unwrap());
        assert_eq!(&*file, &*data);
        assert_eq!(file.as_str().unwrap(), text);
        assert_eq!(assets.read_text("a.txt").unwrap(), text);
        assert!(matches!(file.into_bytes(), Cow::Borrowed(bytes) if *bytes == *data));
    });
}

#[test]
fn names_iter_and_glob_go_in_bytewise_order() {
    let mut names: Vec<Cow<'static, str>> = Assets::iter().collect();
    assert_eq!(names[..2], ["a/deep/b.txt", "a.txt"]);
    names.sort();
    assert_eq!(names[..2], ["a.txt", "a/deep/b.txt"]);
    for embedded in [ASSETS, RELEASE] {
        assert_eq!(embedded.names().collect::<Vec<_>>(), names);
        with_and_without_overrides!(embedded, |assets| {
            let listed = assets.iter().map(|file| file.unwrap().name().to_owned());
            assert_eq!(listed.collect::<Vec<_>>(), names);
            assert_eq!(assets.glob("*").unwrap(), names);
        });
    }
}

#[test]
fn a_prefix_is_always_a_folder() {
    #[derive(Embed)]
    #[folder = "assets"]
    #[prefix = "static/"]
    struct InFolder;
    assert_eq!(ours(include_pak!("assets", prefix = "static/")), theirs(&InFolder));

    #[derive(Embed)]
    #[folder = "assets"]
    #[prefix = "v2-"]
    struct Joined;
    assert!(Joined::get("v2-a.txt").is_some());
    assert!(include_pak!("assets", prefix = "v2-").contains("v2-/a.txt"));
}

#[test]
fn include_and_exclude_become_lists() {
    #[derive(Embed)]
    #[folder = "assets"]
    #[include = "*.html"]
    #[include = "images/*"]
    struct Included;
    assert_eq!(ours(include_pak!("assets", include = ["*.html", "images/*"])), theirs(&Included));

    #[derive(Embed)]
    #[folder = "assets"]
    #[exclude = "js/*.map"]
    struct Excluded;
    assert_eq!(ours(include_pak!("assets", exclude = ["js/**/*.map"])), theirs(&Excluded));
    assert!(Excluded::get("js/vendor/a.map").is_none());
}

#[test]
fn allow_missing_becomes_optional() {
    #[derive(Embed)]
    #[folder = "assets/missing"]
    #[allow_missing = true]
    struct Missing;
    assert_eq!(ours(include_pak!("assets/missing", optional = true)), theirs(&Missing));
}

#[test]
fn metadata_only_becomes_a_build_script() {
    #[derive(Embed)]
    #[folder = "assets"]
    #[exclude = "*.map"]
    #[metadata_only = true]
    struct Listed;
    const FILES: &[(&str, [u8; 32], u64)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

    assert_eq!((FILES.len(), Listed::iter().count()), (8, 8));
    for &(name, sha256, _modified) in FILES {
        let metadata = Listed::get(name).unwrap().metadata;
        assert_eq!(sha256, metadata.sha256_hash());
        #[cfg(not(feature = "peer-features"))]
        assert_eq!(Some(_modified), metadata.last_modified());
    }
}

#[test]
fn a_renamed_crate_and_a_variable_need_no_option() {
    mod renamed {
        pub use {bstpak as pak, rust_embed as embed};
    }

    #[derive(renamed::embed::Embed)]
    #[crate_path = "renamed::embed"]
    #[folder = "$CARGO_MANIFEST_DIR/assets"]
    struct Renamed;
    assert_eq!(ours(renamed::pak::include_pak!("$CARGO_MANIFEST_DIR/assets")), theirs(&Renamed));
}

#[test]
fn a_debug_build_reads_the_folder_unless_told_not_to() {
    // rust-embed's `compression` needs a relative path, and git ignores this one.
    #[derive(Embed)]
    #[folder = "target/live"]
    #[allow_missing = true]
    struct Live;
    let overlay = include_pak!("target/live", optional = true);
    let loose = include_pak!("target/live", optional = true, debug = "loose");
    let embedded = include_pak!("target/live", optional = true, debug = "embedded");

    // No earlier run can have left a file of this name to be compiled in.
    let name = format!("{}", UNIX_EPOCH.elapsed().unwrap().as_nanos());
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/live");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join(&name), "new").unwrap();

    let has_debug_embed = cfg!(feature = "peer-features");
    assert_eq!(theirs(&Live).contains_key(&name), !has_debug_embed);
    for assets in if has_debug_embed { vec![embedded] } else { vec![overlay, loose] } {
        assert_eq!(ours(assets), theirs(&Live));
    }
    fs::remove_file(folder.join(&name)).unwrap();
}

#[test]
#[cfg(feature = "peer-features")]
fn compression_becomes_an_option_and_compressed_becomes_stored() {
    use std::io::Read;

    use rust_embed::include_flate::decode;

    #[derive(Embed)]
    #[folder = "assets"]
    #[compression = "zstd"]
    struct Zstd;
    let zstd = include_pak!("assets", compress = "zstd", debug = "embedded");
    let deflate = include_pak!("assets", compress = "deflate", debug = "embedded");
    let stored = |assets: EmbeddedPak, name| assets.open(name).unwrap().stored();

    for (assets, peer) in [(zstd, &Zstd as &dyn DynRustEmbed), (deflate, &Assets)] {
        assert_eq!(ours(assets), theirs(peer));

        let compressed = peer.compressed("repeats.txt").unwrap().data;
        let (_codec, mut reader) = stored(assets, "repeats.txt").unwrap();
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).unwrap();
        assert_eq!(decode(&bytes, Some(compressed.algo())), compressed.decoded());

        assert!(peer.compressed("a.txt").is_some() && stored(assets, "a.txt").is_none());
    }
    with_and_without_overrides!(include_pak!("assets", compress = "zstd"), |assets| {
        assert!(assets.open("repeats.txt").unwrap().stored().is_none());
    });
}

#[test]
#[cfg(not(feature = "peer-features"))]
fn last_modified_needs_mtime() {
    let theirs = Assets::get("a.txt").unwrap().metadata.last_modified();
    with_and_without_overrides!(
        include_pak!("assets", mtime = true, debug = "embedded"),
        |assets| {
            assert_eq!(assets.metadata("a.txt").unwrap().modified().map(seconds), theirs);
        }
    );
}

#[test]
#[cfg(feature = "peer-features")]
fn deterministic_timestamps_is_the_default() {
    assert_eq!(Assets::get("a.txt").unwrap().metadata.last_modified(), Some(0));
    for assets in [ASSETS, RELEASE] {
        assert_eq!(assets.metadata("a.txt").unwrap().modified().map(seconds), None);
    }
}

#[test]
#[cfg(feature = "peer-features")]
fn mimetype_becomes_content_type() {
    for name in ["index.html", "a.txt", "js/app.js", "images/logo.png"] {
        let mimetype = Assets::get(name).unwrap().metadata.mimetype().to_owned();
        let charset = if mimetype.starts_with("text/") { "; charset=utf-8" } else { "" };
        assert_eq!(pak_http::content_type(name), mimetype + charset);
    }
    assert_eq!(Assets::get("js/app.map").unwrap().metadata.mimetype(), "text/plain");
    assert_eq!(pak_http::content_type("js/app.map"), "application/json");
}

#[test]
fn sha256_hash_is_computed_or_becomes_an_etag() {
    let hash = |name: &str| Assets::get(name).unwrap().metadata.sha256_hash();
    let etag = |name: &str| pak_http::etag(&*ASSETS.read(name).unwrap()).unwrap();
    for file in ASSETS.iter().map(Result::unwrap) {
        let name = file.name();
        assert_eq!(Sha256::digest(&file)[..], hash(name));
        assert_eq!(etag(name) == etag("a.txt"), hash(name) == hash("a.txt"));
    }
}

#[tokio::test]
async fn a_handler_becomes_pak_http() {
    for path in ["/", "/docs/", "/images/logo.png", "/missing"] {
        let request = || Request::get(path).body(String::new()).unwrap();
        let theirs = ServeEmbed::<Assets>::new().call(request()).await.unwrap();
        let ours = ServePak::new(ASSETS.resolver()).call(request()).await.unwrap();
        assert_eq!(ours.status(), theirs.status(), "{path}");
        if ours.status().is_success() {
            let body = ours.into_body().collect().await.unwrap().to_bytes();
            assert_eq!(body, theirs.into_body().collect().await.unwrap().to_bytes());
        }
    }
}
