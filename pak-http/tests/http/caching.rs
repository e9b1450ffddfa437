//! Validators, preconditions and `Cache-Control`.

use std::collections::HashSet;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use axum::Router;
use axum::body::{Body, HttpBody};
use axum::extract::{OriginalUri, Request};
use axum::routing::get_service;
use bstpak::{Mount, Resolver};
use pak_http::ServePak;
use test_support::{Tree, set_modified};
use tower_service::Service;

use crate::client::{NAVIGATION, SITE, Server, loose, on_every_layer};
use crate::layers::pack;

pub const FOREVER: &str = "max-age=31536000, immutable";

const BEFORE: &str = "Sun, 09 Sep 2001 01:46:39 GMT";
const THEN: &str = "Sun, 09 Sep 2001 01:46:40 GMT";
const AFTER: &str = "Sun, 09 Sep 2001 01:46:41 GMT";

fn then() -> SystemTime {
    UNIX_EPOCH + Duration::from_millis(1_000_000_000_500)
}

/// Serves `/ui/a.txt`, last modified [`THEN`].
fn dated_file() -> (Tree, Server) {
    let tree = Tree::empty();
    set_modified(&tree.write("a.txt", "0123"), then());
    let server = Server::new(loose(&tree));
    (tree, server)
}

#[test]
fn a_file_has_one_strong_tag_in_every_layer() {
    let mut tags = HashSet::new();
    on_every_layer(|service| {
        let server = Server::new(service);
        tags.extend([(); 2].map(|()| server.get("/ui/digits.txt", &[]).tag()));
    });
    let [tag] = &Vec::from_iter(tags)[..] else { panic!("there are several tags") };
    assert!(tag.starts_with('"') && tag.ends_with('"'), "{tag}");
}

#[test]
fn if_none_match_is_understood_in_all_its_forms() {
    on_every_layer(|service| {
        let server = Server::new(service);
        let tag = server.get("/ui/app.js", &[]).tag();
        let cases = [
            ("TAG", 304),
            ("W/TAG", 304),
            ("*", 304),
            (r#""a,b", W/"c" ,, TAG"#, 304),
            ("\"a\"\r\nIf-None-Match: TAG", 304),
            (r#""a b", TAG"#, 304),
            (r#""other""#, 200),
            (tag.trim_matches('"'), 200),
            ("\"é\"", 200),
            ("", 200),
        ];
        for (value, status) in cases {
            let header = format!("If-None-Match: {}", value.replace("TAG", &tag));
            for method in ["GET", "HEAD"] {
                assert_eq!(server.send(method, "/ui/app.js", &[&header]).status, status, "{value}");
            }
        }
        assert_eq!(server.get("/ui/missing", &["If-None-Match: *"]).status, 404);
    });
}

#[test]
fn not_modified_repeats_what_a_cache_needs() {
    let server = Server::new(ServePak::new(SITE.resolver()).immutable(["*.js"]).unwrap());
    let full = server.get("/ui/app.js", &[]);
    let short = server.get("/ui/app.js", &[&format!("If-None-Match: {}", full.tag())]);
    assert_eq!(short.gist(), (304, ""));
    for name in ["etag", "vary", "cache-control"] {
        assert_eq!(short.header(name).unwrap(), full.header(name).unwrap());
    }
    assert_eq!(short.header("content-type"), None);
}

/// A method router, unlike `nest_service`, adds the length of any body that states one. This asks
/// it directly, because hyper drops that header from a GET over HTTP/1.
#[tokio::test]
async fn not_modified_claims_no_length() {
    let mut app = Router::new().route("/app.js", get_service(ServePak::new(SITE.resolver())));
    for method in ["GET", "HEAD"] {
        let request = Request::builder().method(method).uri("/app.js");
        let request = request.header("if-none-match", "*").body(Body::empty()).unwrap();
        let response = app.call(request).await.unwrap();
        assert_eq!(response.status(), 304);
        assert_eq!(response.headers().get("content-length"), None, "{method}");
        assert!(response.body().is_end_stream());
    }
}

#[test]
fn a_malformed_validator_matches_nothing() {
    let (_tree, server) = dated_file();
    let cases = [
        ("If-None-Match", 200),
        ("If-Match", 412),
        ("Range: bytes=1-\r\nIf-Range", 200),
        ("If-Modified-Since", 200),
        ("If-Unmodified-Since", 200),
    ];
    let tags = ["\"a b\"", "W/\"a\tb\"", "\"", "W/", "\"a,*,b\"", "é"];
    let dates = ["Fri, 31 Dec 9999 23:59:60 GMT", "Thu, 00 Jan 1970 00:00:00 GMT"];
    for (name, status) in cases {
        for value in tags.iter().chain(&dates) {
            let header = format!("{name}: {value}");
            assert_eq!(server.get("/ui/a.txt", &[&header]).status, status, "{header}");
        }
    }
}

#[test]
fn preconditions_are_taken_in_the_order_of_the_rfc() {
    let (_tree, server) = dated_file();
    let tag = server.get("/ui/a.txt", &[]).tag();
    let cases: [(&[&str], u16); 24] = [
        (&["If-Match: TAG"], 200),
        (&["If-Match: *"], 200),
        (&["If-Match: W/TAG"], 412),
        (&["If-Match: \"other\"", "If-None-Match: TAG"], 412),
        (&["If-Match: TAG", "If-None-Match: TAG"], 304),
        (&["If-Match: TAG", "If-Unmodified-Since: BEFORE"], 200),
        (&["If-Unmodified-Since: BEFORE", "If-None-Match: TAG"], 412),
        (&["If-Unmodified-Since: THEN"], 200),
        (&["If-Unmodified-Since: yesterday"], 200),
        (&["If-Modified-Since: BEFORE"], 200),
        (&["If-Modified-Since: THEN"], 304),
        (&["If-Modified-Since: AFTER"], 304),
        (&["If-Modified-Since: Sunday, 09-Sep-01 01:46:40 GMT"], 304),
        (&["If-Modified-Since: THEN", "If-Modified-Since: THEN"], 200),
        (&["If-None-Match: \"other\"", "If-Modified-Since: THEN"], 200),
        (&["If-None-Match: TAG", "If-Modified-Since: BEFORE"], 304),
        (&["If-None-Match: TAG", "Range: bytes=9-"], 304),
        (&["Range: bytes=1-", "If-Range: TAG"], 206),
        (&["Range: bytes=1-", "If-Range: THEN"], 200),
        (&["Range: bytes=1-", "If-Range: W/TAG"], 200),
        (&["Range: bytes=1-", "If-Range: BEFORE"], 200),
        (&["Range: bytes=1-", "If-Range: AFTER"], 200),
        (&["Range: bytes=1-", "If-Range: nonsense"], 200),
        (&["Range: bytes=9-", "If-Range: \"other\""], 200),
    ];
    for (headers, status) in cases {
        let values = [("TAG", &*tag), ("BEFORE", BEFORE), ("THEN", THEN), ("AFTER", AFTER)];
        let filled = values.iter().fold(headers.join("\r\n"), |all, (a, b)| all.replace(a, b));
        assert_eq!(server.get("/ui/a.txt", &[&filled]).status, status, "{headers:?}");
    }
}

#[test]
fn last_modified_is_sent_only_when_a_time_is_known() {
    let (tree, server) = dated_file();
    assert_eq!(server.get("/ui/a.txt", &[]).header("last-modified"), Some(THEN));

    let year = Duration::from_secs(365 * 86_400);
    for implausible in [UNIX_EPOCH - year, SystemTime::now() + year] {
        set_modified(&tree.join("a.txt"), implausible);
        let answer = server.get("/ui/a.txt", &[]);
        assert_eq!((answer.status, answer.header("last-modified")), (200, None));
    }

    let embedded = Server::new(ServePak::new(SITE.resolver()));
    let answer = embedded.get("/ui/app.js", &[&format!("If-Modified-Since: {AFTER}")]);
    assert_eq!((answer.status, answer.header("last-modified")), (200, None));
}

#[test]
fn the_tag_follows_edits_however_quick() {
    let tree = Tree::empty();
    let server = Server::new(loose(&tree));
    let tag_of = |edit: usize| {
        tree.write("a.txt", format!("{edit:03}"));
        server.get("/ui/a.txt", &[]).tag()
    };
    let tags: Vec<_> = (0..50).map(tag_of).collect();
    assert_eq!(HashSet::<_>::from_iter(&tags).len(), tags.len());
    assert_eq!(tag_of(0), tags[0]);
}

#[test]
#[cfg(unix)]
fn the_tag_follows_an_edit_that_keeps_the_length_and_the_date() {
    let (tree, server) = dated_file();
    let settled_tag = || {
        crate::client::settle();
        server.get("/ui/a.txt", &[]).tag()
    };
    let before = settled_tag();
    set_modified(&tree.write("a.txt", "3210"), then());
    assert_ne!(settled_tag(), before);
}

#[test]
fn the_tag_tells_apart_files_with_one_length_and_crc() {
    let with_own_crc = |text: &[u8]| [text, &crc32fast::hash(text).to_le_bytes()].concat();
    let (old, new) = (with_own_crc(b"old"), with_own_crc(b"new"));
    assert_eq!(crc32fast::hash(&old), crc32fast::hash(&new));

    let tree = Tree::empty();
    pack(&tree.join("site.pak"), "a.bin", &old);
    let resolver = Resolver::builder().mount(Mount::each_in(tree.path())).build().unwrap();
    let server = Server::new(ServePak::new(resolver.clone()));
    let have_old = format!("If-None-Match: {}", server.get("/ui/a.bin", &[]).tag());

    tree.remove("site.pak");
    pack(&tree.join("update.pak"), "a.bin", &new);
    resolver.refresh().unwrap();
    assert_eq!(server.get("/ui/a.bin", &[&have_old]).body, new);
}

#[test]
fn only_the_files_named_are_immutable() {
    on_every_layer(|service| {
        let server = Server::new(service.spa(true).immutable(["assets/", "*.html"]).unwrap());
        let cases = [
            ("/ui/assets/main-1a2b.css", "Accept-Encoding: gzip", FOREVER),
            ("/ui/%61ssets/main-1a2b.css", "Range: bytes=1-", FOREVER),
            ("/ui/assets/main-1a2b.css", "Range: bytes=99-", "no-cache"),
            ("/ui/assets/main-1a2b.css", "If-Match: \"other\"", "no-cache"),
            ("/ui/assets/main-ffff.css", "Accept: text/css", "no-cache"),
            ("/ui/assets/main-ffff.css", NAVIGATION, "no-cache"),
            ("/ui/app.js", "Accept: */*", "no-cache"),
        ];
        for (target, header, expected) in cases {
            let answer = server.get(target, &[header]);
            assert_eq!(answer.header("cache-control"), Some(expected), "{target} {header}");
        }
    });
}

#[test]
fn earlier_requests_do_not_change_an_answer() {
    let versioned = format!("/ui/{}", ServePak::new(SITE.resolver()).url("app.js").unwrap());
    let requests = [
        ("/ui/app.js", "Accept-Encoding: gzip"),
        ("/ui/app.js", "Accept-Encoding: gzip\r\nAccept-Encoding: br"),
        ("/ui/app.js", "Accept: */*"),
        (&versioned, "Accept: */*"),
        ("/ui/app.js?v=0123456789abcdef", "Accept: */*"),
        ("/ui/app.js", "Range: bytes=1-2"),
        ("/ui/app.js", "If-None-Match: *"),
        ("/ui/route", NAVIGATION),
        ("/ui/route", "Accept: */*"),
        ("/ui/", "Accept: */*"),
        ("/ui", "Accept: */*"),
    ];
    let service = || ServePak::new(SITE.resolver()).spa(true).original_uri::<OriginalUri>();
    let used = service();
    let server = Server::new(used.clone());
    for (target, header) in requests.repeat(3) {
        let first = Server::new(service()).get(target, &[header]);
        assert_eq!(server.get(target, &[header]), first, "{target} {header}");
    }
    let hidden = Server::new(used.clone().hide(["*.js"]).unwrap());
    assert_eq!(hidden.get("/ui/app.js", &["Accept: */*"]).status, 404);
    let changed = Server::new(used.immutable(["*.js"]).unwrap()).get("/ui/app.js", &[]);
    assert_ne!(changed.header("cache-control"), Some("no-cache"));
}
