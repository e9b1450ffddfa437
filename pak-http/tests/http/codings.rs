//! Choosing among the codings that a file has.

use std::collections::HashSet;

use pak_http::ServePak;
use test_support::Tree;

use crate::client::{SITE, Server, loose, on_every_layer, packed};
use crate::compress::gzip;
use crate::layers::pack;

#[test]
fn the_most_wanted_sibling_is_sent() {
    let cases = [
        ("gzip, deflate, br, zstd", "br"),
        ("gzip, zstd", "zstd"),
        ("GZIP", "gzip"),
        ("x-gzip", "gzip"),
        ("br;q=0.5, gzip ; Q=0.501", "gzip"),
        ("br;q=0\r\nAccept-Encoding: gzip;q=0.001", "gzip"),
        ("*", "br"),
        ("*, br;q=0.000", "zstd"),
        ("*;q=0, gzip", "gzip"),
        ("br;q=0.5, identity", "identity"),
        ("br;q=0, gzip;q=0", "identity"),
        ("br;q=NaN, zstd;q=2, gzip;q=", "identity"),
        ("deflate, brotli", "identity"),
        ("", "identity"),
    ];
    on_every_layer(|service| {
        let server = Server::new(service);
        for (accepted, coding) in cases {
            let answer = server.get("/ui/app.js", &[&format!("Accept-Encoding: {accepted}")]);
            assert_eq!(answer.text(), format!("200 {coding}: plain js"), "{accepted}");
            assert_eq!(answer.header("content-type"), Some("text/javascript; charset=utf-8"));
            assert_eq!(answer.header("vary"), Some("accept-encoding"));
        }
    });
}

#[test]
fn a_missing_sibling_gives_way_to_the_next_choice() {
    on_every_layer(|service| {
        let server = Server::new(service);
        let any = ["Accept-Encoding: br, gzip;q=0.5"];
        assert_eq!(server.get("/ui/assets/main-1a2b.css", &any).text(), "200 gzip: plain css");
        assert_eq!(server.get("/ui/digits.txt", &any).gist(), (200, "0123456789"));
        assert_eq!(
            server.get("/ui/digits.txt", &["Accept-Encoding: br, identity;q=0"]).status,
            406
        );
        assert_eq!(server.get("/ui/app.js.gz", &any).header("content-encoding"), None);
    });
}

#[test]
fn each_coding_has_its_own_tag() {
    let server = Server::new(ServePak::new(SITE.resolver()));
    let tags = ["identity", "br", "zstd", "gzip"]
        .map(|coding| server.get("/ui/app.js", &[&format!("Accept-Encoding: {coding}")]).tag());
    assert_eq!(HashSet::from(tags).len(), 4);
}

#[test]
fn a_sibling_counts_only_in_the_layer_of_its_file() {
    let tree = Tree::new(&[("app.js", "plain js")]);
    tree.write("digits.txt.gz", gzip("0123456789"));
    tree.write("b.js.gz", gzip("lone"));
    let server = Server::new(ServePak::new(SITE.with_overrides(tree.path())));
    let get = |target| server.get(target, &["Accept-Encoding: *"]);
    assert_eq!(get("/ui/app.js").gist(), (200, "plain js"));
    assert_eq!(get("/ui/digits.txt").gist(), (200, "0123456789"));
    assert_eq!(get("/ui/b.js").status, 404);

    tree.write("app.js.gz", gzip("plain js"));
    assert_eq!(get("/ui/app.js").text(), "200 gzip: plain js");
}

#[test]
fn a_name_too_long_for_a_sibling_is_served() {
    let name = "a".repeat(if cfg!(windows) { 100 } else { 255 });
    let tree = Tree::new(&[(&name, "long")]);
    let answer = Server::new(loose(&tree)).get(&format!("/ui/{name}"), &["Accept-Encoding: *"]);
    assert_eq!(answer.gist(), (200, "long"));
}

#[test]
fn a_sibling_in_another_mount_of_the_same_folder_does_not_count() {
    let tree = Tree::new(&[("base/a.css", "same"), ("dark/a.css", "same")]);
    tree.write("base/a.css.gz", gzip("same"));
    let theme = |name| bstpak::Mount::path(tree.path()).subtree(name);
    let files = bstpak::Resolver::builder().mount(theme("base")).mount(theme("dark"));
    let server = Server::new(ServePak::new(files.build().unwrap()));
    assert_eq!(server.get("/ui/a.css", &["Accept-Encoding: gzip"]).gist(), (200, "same"));
}

#[test]
fn an_svgz_file_is_declared_gzip_if_it_is() {
    const GZIPPED: &[u8] = b"\x1f\x8b and the rest";
    let tree = Tree::new(&[("unzipped.svgz", "<svg/>")]);
    tree.write("logo.SVGZ", GZIPPED);
    pack(&tree.join("site.pak"), "logo.SVGZ", GZIPPED);
    for service in [loose(&tree), ServePak::new(packed(tree.join("site.pak")))] {
        let server = Server::new(service.clone());
        for accepted in ["Accept-Encoding: gzip, br", "Accept: */*"] {
            let answer = server.get("/ui/logo.SVGZ", &[accepted]);
            assert_eq!(answer.header("content-type"), Some("image/svg+xml"));
            assert_eq!((answer.header("content-encoding"), &*answer.body), (Some("gzip"), GZIPPED));
        }
        let download = Server::new(service.content_type("*.SVGZ", "application/gzip").unwrap());
        assert_eq!(download.get("/ui/logo.SVGZ", &[]).header("content-encoding"), None);
    }
    let unzipped = Server::new(loose(&tree)).get("/ui/unzipped.svgz", &[]);
    assert_eq!(unzipped.header("content-encoding"), None);
}
