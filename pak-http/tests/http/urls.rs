//! Versioned URLs.

use std::collections::HashSet;

use bstpak::{Codec, ErrorKind, Mount, Packer, Resolver};
use pak_http::ServePak;
use test_support::{Tree, assert_mentions};

use crate::caching::FOREVER;
use crate::client::{NAVIGATION, SITE, Server, loose, on_every_layer, packed, settle};
use crate::layers::pack;

fn cache_control(server: &Server, url: &str, header: &str) -> String {
    server.get(&format!("/ui/{url}"), &[header]).header("cache-control").unwrap().to_owned()
}

#[test]
fn a_url_is_the_same_in_every_layer_and_immutable_in_every_coding() {
    let mut urls = HashSet::new();
    on_every_layer(|service| {
        let url = service.url("/app.js").unwrap();
        let server = Server::new(service);
        let headers = ["Accept: */*", "Accept-Encoding: br", "Range: bytes=1-", "If-None-Match: *"];
        for header in headers {
            assert_eq!(cache_control(&server, &url, header), FOREVER, "{header}");
        }
        urls.insert(url);
    });
    let tag = pak_http::etag(&b"plain js"[..]).unwrap();
    assert_eq!(Vec::from_iter(urls), [format!("app.js?v={}", &tag[1..17])]);
}

#[test]
fn compressing_the_archive_does_not_change_a_url() {
    let tree = Tree::new(&[("site/a.css", &"a { color: red }".repeat(500))]);
    let plain = ServePak::new(Resolver::builder().dir(tree.join("site")).build().unwrap());
    let url = plain.url("a.css").unwrap();
    Packer::new(tree.join("site")).compress(Codec::Deflate).write_to(tree.join("a.pak")).unwrap();

    // This server has never been asked for a URL, like a replica that did not render the page.
    let server = Server::new(ServePak::new(packed(tree.join("a.pak"))));
    let answer = server.get(&format!("/ui/{url}"), &["Accept-Encoding: gzip"]);
    assert_eq!(answer.header("content-encoding"), Some("gzip"));
    assert_eq!(answer.header("cache-control"), Some(FOREVER));
}

#[test]
fn any_other_version_is_like_none() {
    let service = ServePak::new(SITE.resolver()).spa(true);
    let version = |name| service.url(name).unwrap().split_once('=').unwrap().1.to_owned();
    let (right, top) = (version("app.js"), version("index.html"));
    let server = Server::new(service.clone());
    let unversioned = server.get("/ui/app.js", &[]);
    for query in ["v=", "v=1", &format!("v={top}"), &format!("v=0{right}"), &format!("av={right}")]
    {
        assert_eq!(server.get(&format!("/ui/app.js?{query}"), &[]), unversioned, "{query}");
    }
    assert_eq!(cache_control(&server, &format!("app.js?a=b&v={right}&c"), NAVIGATION), FOREVER);
    assert_eq!(cache_control(&server, &format!("users/7?v={top}"), NAVIGATION), "no-cache");
    assert_eq!(cache_control(&server, &format!("app.js?v={right}"), "If-Match: \"a\""), "no-cache");
}

#[test]
fn a_url_follows_overrides_and_edits() {
    let tree = Tree::empty();
    let service = ServePak::new(SITE.with_overrides(tree.path()));
    let server = Server::new(service.clone());
    let embedded = service.url("app.js").unwrap();
    let mut previous = embedded.clone();
    for contents in ["one", "two"] {
        tree.write("app.js", contents);
        let url = service.url("app.js").unwrap();
        settle();
        assert_eq!(service.url("app.js").unwrap(), url);
        assert_eq!(cache_control(&server, &url, "Accept: */*"), FOREVER);
        assert_eq!(cache_control(&server, &previous, "Accept: */*"), "no-cache");
        previous = url;
    }
    tree.remove("app.js");
    assert_eq!(service.url("app.js").unwrap(), embedded);
}

#[test]
fn a_name_is_encoded_so_that_it_stays_text() {
    let cases = [
        ("a b/50%25.txt", "a%20b/50%2525.txt"),
        ("é?#&.css", "%C3%A9%3F%23%26.css"),
        ("\"'><(x)", "%22%27%3E%3C%28x%29"),
        ("javascript:x", "javascript%3Ax"),
    ];
    let files = Resolver::builder().mount(Mount::files(cases.map(|(name, _)| (name, name))));
    let service = ServePak::new(files.build().unwrap());
    let server = Server::new(service.clone());
    for (name, path) in cases {
        let url = service.url(name).unwrap();
        assert_eq!(url.split_once("?v=").unwrap().0, path);
        assert_eq!(server.get(&format!("/ui/{url}"), &[]).gist(), (200, name));
    }
}

#[test]
fn a_file_that_cannot_be_served_has_no_url() {
    let tree = Tree::new(&[("css/site.css", ""), ("app.js.map", "")]);
    let service = loose(&tree).hide(["*.map"]).unwrap();
    let cases = [
        ("css/sight.css", ErrorKind::NotFound),
        ("css", ErrorKind::IsADirectory),
        ("app.js.map", ErrorKind::NotFound),
        ("../site.css", ErrorKind::InvalidName),
    ];
    for (name, kind) in cases {
        let error = service.url(name).unwrap_err();
        assert_eq!(error.kind(), kind, "{name}");
        assert_mentions(error, &[name]);
    }

    pack(&tree.join("site.pak"), "app.js", b"intact");
    let mut bytes = tree.read("site.pak");
    let at = bytes.windows(6).position(|six| six == b"intact").unwrap();
    bytes[at] ^= 1;
    let damaged = ServePak::new(packed(tree.write("site.pak", bytes)));
    assert_mentions(damaged.url("app.js").unwrap_err(), &["app.js", "site.pak"]);
}
