//! Precompressed siblings.

use std::collections::HashSet;
use std::time::{Duration, UNIX_EPOCH};

use pak_http::ServePak;
use test_support::{Tree, set_modified};

use crate::client::{SITE, Server, loose, on_every_layer, packed};
use crate::layers::pack;

#[test]
fn the_most_wanted_sibling_is_sent() {
    let cases = [
        ("gzip, deflate, br, zstd", Some("br"), "brotli js"),
        ("gzip, zstd", Some("zstd"), "zstd js"),
        ("GZIP", Some("gzip"), "gzip js"),
        ("x-gzip", Some("gzip"), "gzip js"),
        ("br;q=0.5, gzip ; Q=0.501", Some("gzip"), "gzip js"),
        ("br;q=0\r\nAccept-Encoding: gzip;q=0.001", Some("gzip"), "gzip js"),
        ("*", Some("br"), "brotli js"),
        ("*, br;q=0.000", Some("zstd"), "zstd js"),
        ("*;q=0, gzip", Some("gzip"), "gzip js"),
        ("br;q=0.5, identity", None, "plain js"),
        ("br;q=0, gzip;q=0", None, "plain js"),
        ("br;q=NaN, zstd;q=2, gzip;q=", None, "plain js"),
        ("deflate, brotli", None, "plain js"),
        ("", None, "plain js"),
    ];
    on_every_layer(|service| {
        let server = Server::new(service);
        for (accepted, coding, body) in cases {
            let answer = server.get("/ui/app.js", &[&format!("Accept-Encoding: {accepted}")]);
            assert_eq!(answer.gist(), (200, body), "{accepted}");
            assert_eq!(answer.header("content-encoding"), coding, "{accepted}");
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
        assert_eq!(server.get("/ui/assets/main-1a2b.css", &any).gist(), (200, "gzip css"));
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
    let tree = Tree::new(&[("a", "same"), ("a.br", "same"), ("a.zst", "same"), ("a.gz", "same")]);
    let server = Server::new(loose(&tree));
    let tags = ["identity", "br", "zstd", "gzip"]
        .map(|coding| server.get("/ui/a", &[&format!("Accept-Encoding: {coding}")]).tag());
    assert_eq!(HashSet::from(tags).len(), 4);
}

#[test]
fn a_sibling_counts_only_in_the_layer_of_its_file() {
    let tree =
        Tree::new(&[("app.js", "override"), ("digits.txt.gz", "stray"), ("b.js.gz", "lone")]);
    let server = Server::new(ServePak::new(SITE.with_overrides(tree.path())));
    let get = |target| server.get(target, &["Accept-Encoding: *"]);
    assert_eq!(get("/ui/app.js").gist(), (200, "override"));
    assert_eq!(get("/ui/digits.txt").gist(), (200, "0123456789"));
    assert_eq!(get("/ui/b.js").status, 404);

    tree.write("app.js.gz", "gzip override");
    assert_eq!(get("/ui/app.js").gist(), (200, "gzip override"));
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
    let tree =
        Tree::new(&[("base/a.css", "base"), ("base/a.css.gz", "gz"), ("dark/a.css", "dark")]);
    let theme = |name| bstpak::Mount::path(tree.path()).subtree(name);
    let files = bstpak::Resolver::builder().mount(theme("base")).mount(theme("dark"));
    let server = Server::new(ServePak::new(files.build().unwrap()));
    assert_eq!(server.get("/ui/a.css", &["Accept-Encoding: gzip"]).gist(), (200, "dark"));
}

#[test]
fn a_loose_sibling_that_is_older_than_its_file_is_skipped() {
    let tree = Tree::new(&[("app.js", "plain"), ("app.js.gz", "gzip")]);
    let server = Server::new(loose(&tree));
    let at = |millis: u64| UNIX_EPOCH + Duration::from_millis(1_000_000_000_000 + millis);
    set_modified(&tree.join("app.js"), at(5_500));
    // A time of 5,000 is the original's, as a compressor that keeps only seconds would copy it.
    let cases =
        [(4_000, "plain"), (5_499, "plain"), (5_000, "gzip"), (5_500, "gzip"), (9_000, "gzip")];
    for (time, expected) in cases {
        set_modified(&tree.join("app.js.gz"), at(time));
        let answer = server.get("/ui/app.js", &["Accept-Encoding: gzip"]);
        assert_eq!(answer.gist(), (200, expected), "{time}");
    }
}

#[test]
fn a_zstd_sibling_is_sent_only_if_browsers_allow_its_window() {
    for (window_log, expected) in [(23, "zstd"), (24, "gzip")] {
        let mut encoder = zstd_safe::CCtx::create();
        encoder.set_parameter(zstd_safe::CParameter::WindowLog(window_log)).unwrap();
        let mut sibling = Vec::with_capacity(1 << 16);
        encoder.compress2(&mut sibling, &vec![0; 20 << 20]).unwrap();

        let tree = Tree::new(&[("site/a", "plain"), ("site/a.gz", "gzip")]);
        tree.write("site/a.zst", sibling);
        bstpak::Packer::new(tree.join("site")).write_to(tree.join("site.pak")).unwrap();
        for mounted in ["site", "site.pak"] {
            let files = bstpak::Resolver::builder().mount(bstpak::Mount::path(tree.join(mounted)));
            let server = Server::new(ServePak::new(files.build().unwrap()));
            let answer = server.get("/ui/a", &["Accept-Encoding: gzip, zstd"]);
            assert_eq!(answer.header("content-encoding"), Some(expected), "{mounted}");
        }
    }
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
