//! Files that are stored compressed.

use std::collections::HashSet;

use bstpak::{Codec, EmbeddedPak, Mount, Packer, Resolver, include_pak};
use http_body_util::BodyExt;
use pak_http::ServePak;
use test_support::{Tree, ZipEntry, zip};

use crate::client::{Server, packed};
use crate::compress::{brotli, decode, gzip};
use crate::streaming::{body, get};

static DEFLATE: EmbeddedPak = include_pak!("tests/http", compress = "deflate", debug = "embedded");
static ZSTD: EmbeddedPak = include_pak!("tests/http", compress = "zstd", debug = "embedded");

/// Over a block long, even when it is compressed.
fn text() -> Vec<u8> {
    let mut rng = fastrand::Rng::with_seed(3);
    (0..280_000).map(|_| rng.u8(b'a'..=b'p')).collect()
}

fn pack(source: &Tree, codec: Codec) -> Tree {
    let tree = Tree::empty();
    Packer::new(source.path()).compress(codec).write_to(tree.join("site.pak")).unwrap();
    tree
}

/// Runs `check` with each codec, on a file embedded, in a pack and in memory, and then on a zip.
/// It gets the server, the coding, the file's URL and its original bytes.
fn on_every_archive(check: impl Fn(&Server, &str, &str, &[u8])) {
    let source = Tree::empty();
    source.write("a.txt", text());
    for (embedded, codec, coding) in
        [(&DEFLATE, Codec::Deflate, "gzip"), (&ZSTD, Codec::Zstd, "zstd")]
    {
        let server = Server::new(ServePak::new(embedded.resolver()));
        check(&server, coding, "/ui/stored.rs", include_bytes!("stored.rs"));

        let tree = pack(&source, codec);
        let in_memory = Resolver::builder().mount(Mount::archive(tree.read("site.pak")));
        for resolver in [packed(tree.join("site.pak")), in_memory.build().unwrap()] {
            check(&Server::new(ServePak::new(resolver)), coding, "/ui/a.txt", &text());
        }
    }
    let zipped = Mount::archive(zip(&[ZipEntry::deflated("a.txt", text())]));
    let resolver = Resolver::builder().mount(zipped).build().unwrap();
    check(&Server::new(ServePak::new(resolver)), "gzip", "/ui/a.txt", &text());
}

#[test]
fn a_client_gets_the_stored_form_if_it_can_and_else_the_original() {
    on_every_archive(|server, coding, target, original| {
        let accepting =
            |codings: &str| server.get(target, &[&format!("Accept-Encoding: {codings}")]);
        let stored = accepting("gzip, deflate, br, zstd");
        assert_eq!(stored.header("content-encoding"), Some(coding));
        assert!(decode(coding, &stored.body) == original);
        assert!(accepting("gzip, deflate, br, zstd") == stored);

        let plain = accepting(&format!("*, {coding};q=0"));
        assert!(plain.body == original && plain.header("content-encoding").is_none());
        assert_eq!(plain.tag(), pak_http::etag(original).unwrap());
        assert_ne!(plain.tag(), stored.tag());
        assert_eq!(accepting("br, identity;q=0").status, 406);
    });
}

#[test]
fn ranges_and_conditions_go_by_the_form_that_is_sent() {
    on_every_archive(|server, coding, target, _| {
        let forms = [coding, "identity"].map(|coding| {
            let accept = format!("Accept-Encoding: {coding}");
            (server.get(target, &[&accept]), accept)
        });
        for ((whole, accept), (other, _)) in forms.iter().zip(forms.iter().rev()) {
            let with = |header: String| server.get(target, &[accept, &header]);
            let end = whole.body.len();
            // Within and across the parts of a gzip file.
            for range in [0..1, 2..10, 9..11, 10..end - 8, end / 2..end - 7, end - 3..end] {
                let (first, last) = (range.start, range.end - 1);
                let part =
                    with(format!("Range: bytes={first}-{last}\r\nIf-Range: {}", whole.tag()));
                assert_eq!(
                    part.header("content-range"),
                    Some(&*format!("bytes {first}-{last}/{end}"))
                );
                assert!(part.body == whole.body[range], "{accept} {first}-{last}");
            }
            assert_eq!(with(format!("Range: bytes={end}-")).status, 416);
            assert!(with("Range: bytes=9-9,0-0".into()) == *whole);
            assert!(with(format!("Range: bytes=1-\r\nIf-Range: {}", other.tag())) == *whole);
            assert_eq!(with(format!("If-None-Match: {}", whole.tag())).status, 304);
            assert_eq!(with(format!("If-None-Match: {}", other.tag())).status, 200);
        }
    });
}

#[tokio::test]
async fn embedded_stored_bytes_are_not_copied() {
    for (embedded, coding, wrapping) in [(&DEFLATE, "gzip", 18), (&ZSTD, "zstd", 0)] {
        let mut service = ServePak::new(embedded.resolver());
        let archive = embedded.pak().as_bytes().as_ptr_range();
        for _ in 0..3 {
            let mut request = get("/stored.rs");
            request.headers_mut().insert("accept-encoding", coding.parse().unwrap());
            let (mut body, mut copied) = (body(&mut service, request).await, 0);
            while let Some(frame) = body.frame().await {
                let bytes = frame.unwrap().into_data().unwrap();
                copied += if archive.contains(&bytes.as_ptr()) { 0 } else { bytes.len() };
            }
            assert_eq!(copied, wrapping);
        }
    }
}

#[test]
fn a_sibling_still_counts() {
    let (source, script) = (Tree::empty(), "let a;".repeat(100));
    for name in ["a.js", "b.js"] {
        source.write(name, &script);
    }
    source.write("a.js.br", brotli(&script));
    source.write("b.js.gz", gzip(&script));
    let tree = pack(&source, Codec::Deflate);
    let server = Server::new(ServePak::new(packed(tree.join("site.pak"))));
    let get = |target, codings| server.get(target, &[&format!("Accept-Encoding: {codings}")]);
    assert_eq!(get("/ui/a.js", "gzip, br").body, brotli(&script));
    assert_eq!(get("/ui/b.js", "gzip, br").body, gzip(&script));
    assert_eq!(decode("gzip", &get("/ui/a.js", "gzip, br;q=0.5").body), source.read("a.js"));
}

#[test]
fn a_tag_follows_the_stored_bytes_and_not_just_the_original() {
    let (source, tree) = (Tree::empty(), Tree::empty());
    source.write("a.rs", include_bytes!("stored.rs"));
    let tags = [1, 9].map(|level| {
        let path = tree.join(&format!("{level}.pak"));
        Packer::new(source.path()).compress(Codec::Deflate).level(level).write_to(&path).unwrap();
        Server::new(ServePak::new(packed(path))).get("/ui/a.rs", &["Accept-Encoding: gzip"]).tag()
    });
    assert_eq!(HashSet::from(tags).len(), 2);
}

/// Browsers do not check a gzip file's CRC.
#[test]
fn damaged_stored_bytes_are_never_sent() {
    let source = Tree::empty();
    source.write("a.txt", text());
    for &codec in Codec::ALL {
        let tree = pack(&source, codec);
        let mut bytes = tree.read("site.pak");
        bytes[135_000] ^= 1;
        let server = Server::new(ServePak::new(packed(tree.write("site.pak", bytes))));
        assert_eq!(
            server.get("/ui/a.txt", &["Accept-Encoding: *", "Range: bytes=0-1"]).status,
            500
        );
    }
}

#[test]
fn a_range_that_takes_several_turns_to_decode_up_to_is_right() {
    let (source, bytes) = (Tree::empty(), text().repeat(17));
    source.write("a.txt", &bytes);
    let tree = pack(&source, Codec::Zstd);
    let server = Server::new(ServePak::new(packed(tree.join("site.pak"))));
    let tail = server.get("/ui/a.txt", &["Range: bytes=4200001-"]);
    assert!(tail.status == 206 && tail.body == bytes[4_200_001..]);
}
