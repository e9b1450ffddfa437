//! A sibling is sent only if it decodes to its file.

use std::io::Write;
use std::time::{Duration, SystemTime};

use bstpak::{Mount, Packer, Resolver};
use pak_http::ServePak;
use test_support::{Tree, set_modified};
use tower_service::Service;

use crate::caching::FOREVER;
use crate::client::{Server, loose, packed, settle};
use crate::compress::{CODINGS, brotli, encode, gzip};
use crate::streaming::{finishes, get, noise};

/// The coding in which `file` is sent to a client that accepts any, if it has this one sibling.
#[track_caller]
fn coding_with(file: &[u8], extension: &str, sibling: &[u8]) -> String {
    let files = [("a".to_owned(), file.to_vec()), (format!("a.{extension}"), sibling.to_vec())];
    let resolver = Resolver::builder().mount(Mount::files(files)).build().unwrap();
    let answer = Server::new(ServePak::new(resolver)).get("/ui/a", &["Accept-Encoding: *"]);
    assert!(answer.status == 200 && answer.decoded() == file);
    answer.coding().to_owned()
}

#[test]
fn a_sibling_that_is_out_of_date_is_skipped_in_every_kind_of_layer() {
    static STALE: bstpak::EmbeddedPak =
        bstpak::include_pak!("tests/http/stale", debug = "embedded");
    let tree = Tree::empty();
    let resolvers = [
        STALE.resolver(),
        packed(tree.write("site.pak", STALE.pak().as_bytes())),
        Resolver::builder().dir("tests/http/stale").build().unwrap(),
    ];
    for resolver in resolvers {
        let server = Server::new(ServePak::new(resolver));
        for accepted in ["br", "gzip", "*"].repeat(2) {
            let answer = server.get("/ui/app.js", &[&format!("Accept-Encoding: {accepted}")]);
            assert_eq!(answer.text(), "200 identity: new js");
        }
    }
}

#[test]
fn all_of_a_sibling_must_decode_to_all_of_its_file() {
    for file in [Vec::new(), b"let a;".to_vec(), noise()[..140_000].to_vec()] {
        for (coding, extension) in CODINGS {
            let right = encode(coding, &file);
            assert_eq!(coding_with(&file, extension, &right), coding);

            let mut wrong = vec![
                right[..right.len() - 1].to_vec(),
                [&right[..], b"\n"].concat(),
                [right, encode(coding, "more")].concat(),
                encode(coding, [&file[..], b"\n"].concat()),
                file.clone(),
            ];
            if let Some((last, rest)) = file.split_last() {
                wrong.extend([encode(coding, rest), encode(coding, [rest, &[!last]].concat())]);
            }
            for (case, sibling) in wrong.iter().enumerate() {
                assert_eq!(coding_with(&file, extension, sibling), "identity", "{coding} {case}");
            }
        }
    }
}

#[test]
fn a_sibling_that_would_decode_to_128_gib_is_given_up_at_once() {
    const HEADER: &[u8] = b"\x28\xb5\x2f\xfd\x00\x38";
    /// A zstd block that repeats one byte 128 Ki times.
    const BLOCK: &[u8] = b"\x02\x00\x10a";
    assert_eq!(coding_with(b"aaa", "zst", &[HEADER, &BLOCK.repeat(1 << 20)].concat()), "identity");
}

#[test]
fn a_sibling_that_browsers_cannot_decode_is_skipped() {
    for (window_log, expected) in [(23, "zstd"), (24, "identity")] {
        let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
        encoder.window_log(window_log).unwrap();
        encoder.write_all(b"let a;").unwrap();
        assert_eq!(coding_with(b"let a;", "zst", &encoder.finish().unwrap()), expected);
    }
    assert_eq!(coding_with(b"let a;", "gz", &[gzip("let"), gzip(" a;")].concat()), "identity");

    // An empty stream, with the large-window extension.
    assert_eq!(coding_with(b"", "br", b"\x11\xde"), "identity");
}

#[test]
fn a_bad_sibling_gives_way_to_the_next_choice() {
    let tree = Tree::new(&[("site/a", "intact")]);
    tree.write("site/a.br", brotli("intact"));
    tree.write("site/a.zst", encode("zstd", "stale"));
    tree.write("site/a.gz", gzip("intact"));
    Packer::new(tree.join("site")).write_to(tree.join("site.pak")).unwrap();
    let (mut pack, brotli) = (tree.read("site.pak"), brotli("intact"));
    let at = pack.windows(brotli.len()).position(|bytes| bytes == brotli).unwrap();
    pack[at + 5] ^= 1;

    let server = Server::new(ServePak::new(packed(tree.write("site.pak", pack))));
    assert_eq!(server.get("/ui/a", &["Accept-Encoding: *"]).text(), "200 gzip: intact");
    assert_eq!(server.get("/ui/a", &["Accept-Encoding: zstd, identity;q=0"]).status, 406);
}

#[test]
fn a_url_never_gets_the_bytes_of_another_version_whichever_file_is_replaced_first() {
    for order in [["a.js.gz", "a.js"], ["a.js", "a.js.gz"]] {
        let tree = Tree::new(&[("a.js", "old"), ("next/a.js", "new")]);
        tree.write("a.js.gz", gzip("old"));
        tree.write("next/a.js.gz", gzip("new"));
        let service = loose(&tree);
        let old_url = format!("/ui/{}", service.url("a.js").unwrap());
        let server = Server::new(service);
        let assert_gives = |expected: &str| {
            // The first answer comes before the files are old enough for the cache.
            for wait in [|| (), settle] {
                wait();
                let answer = server.get(&old_url, &["Accept-Encoding: gzip"]);
                assert_eq!(answer.text(), expected);
                let is_immutable = answer.header("cache-control") == Some(FOREVER);
                assert_eq!(is_immutable, expected.ends_with("old"));
            }
        };
        let replace = |name| tree.rename(&format!("next/{name}"), name);

        assert_gives("200 gzip: old");
        replace(order[0]);
        assert_gives(if order[0] == "a.js" { "200 identity: new" } else { "200 identity: old" });
        replace(order[1]);
        assert_gives("200 gzip: new");
    }
}

#[test]
fn the_date_of_a_sibling_plays_no_part() {
    let tree = Tree::new(&[("a.js", "let a;")]);
    set_modified(
        &tree.write("a.js.gz", gzip("let a;")),
        SystemTime::now() - Duration::from_secs(9999),
    );
    let server = Server::new(loose(&tree));
    let answer = server.get("/ui/a.js", &["Accept-Encoding: gzip"]);
    assert_eq!(answer.text(), "200 gzip: let a;");
    assert_eq!(answer.header("last-modified"), server.get("/ui/a.js", &[]).header("last-modified"));
}

/// With the only blocking thread held, a request finishes only if it has nothing to decode.
#[test]
fn a_sibling_is_checked_once_and_on_the_pool() {
    for sibling in ["let a;", "stale"] {
        let files = Mount::files([("a", b"let a;".to_vec()), ("a.gz", gzip(sibling))]);
        let mut service = ServePak::new(Resolver::builder().mount(files).build().unwrap());
        let runtime = tokio::runtime::Builder::new_current_thread().max_blocking_threads(1).build();
        runtime.unwrap().block_on(async {
            service.call(get("/a")).await.unwrap();
            let mut request = get("/a");
            request.headers_mut().insert("accept-encoding", "gzip".parse().unwrap());
            for is_checked in [false, true] {
                let (release, held) = std::sync::mpsc::channel::<()>();
                tokio::task::spawn_blocking(move || held.recv());
                assert_eq!(finishes(service.call(request.clone())).await, is_checked);
                drop(release);
                service.call(request.clone()).await.unwrap();
            }
        });
    }
}
