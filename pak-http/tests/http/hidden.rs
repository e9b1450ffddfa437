//! Files that look absent: dot names, and what `hide` covers.

use bstpak::{ErrorKind, Mount, Resolver};
use pak_http::ServePak;
use test_support::assert_mentions;

use crate::client::{NAVIGATION, Server, loose};
use crate::compress::gzip;
use crate::options::files;

const DOT_NAMES: [&str; 12] = [
    ".htpasswd",
    ".htpasswd.gz",
    ".vite/manifest.json",
    ".draft.html",
    ".private/index.html",
    "a/.env",
    "a/.b/c",
    "a/.well-known/b",
    ".well-known/.key",
    ".well-known/.old/a",
    ".well-known.html",
    ".well-known-not/a",
];

#[track_caller]
fn assert_look_absent(server: &Server, paths: &[&str]) {
    for headers in [&[][..], &[NAVIGATION], &["Accept-Encoding: *", "If-None-Match: *"]] {
        let absent = server.get("/ui/absent", headers);
        for path in paths {
            assert_eq!(server.get(&format!("/ui/{path}"), headers), absent, "{path} {headers:?}");
        }
    }
}

#[test]
fn a_dot_name_looks_absent_however_it_is_spelled() {
    let other_ways = [
        "%2ehtpasswd",
        "%2Evite/manifest.json",
        "a/%2Eenv",
        "a%2F.env",
        "a\\.env",
        "a%5C.env",
        "/.htpasswd",
        "./.htpasswd",
        "a//.env",
        ".HTPASSWD",
        ".htpasswd?v=0123456789abcdef",
        ".draft",
        ".draft/",
        ".private",
        ".private/",
        ".well-known",
        ".well-known/../.htpasswd",
        ".well-known/%2e%2e/.htpasswd",
        ".well-known\\..\\.htpasswd",
        ".well-known/%2Ekey",
    ];
    let tree = files(&[&DOT_NAMES[..], &["index.html", "404.html"]].concat());
    let in_memory = Mount::files(DOT_NAMES.map(|name| (name, name)));
    let ignoring_case = Resolver::builder().dir(tree.path()).ignore_case(true);
    let services = [
        ServePak::new(Resolver::builder().mount(in_memory).build().unwrap()),
        ServePak::new(ignoring_case.build().unwrap()).clean_urls(true),
        loose(&tree).spa(true).not_found("404.html").unwrap(),
    ];
    for server in services.map(Server::new) {
        assert_look_absent(&server, &[&DOT_NAMES[..], &other_ways].concat());
    }
}

#[test]
fn well_known_files_and_inner_dots_are_served() {
    let shown = [".well-known/security.txt", ".well-known/acme/a", "a.b/c.d.e"];
    let tree = files(&[&shown[..], &[".well-known/index.html"]].concat());
    let server = Server::new(loose(&tree));
    for name in shown {
        assert_eq!(server.get(&format!("/ui/{name}"), &[]).gist(), (200, name));
    }
    assert_eq!(server.get("/ui/%2Ewell-known/", &[]).gist(), (200, ".well-known/index.html"));
}

#[test]
fn reveal_serves_what_it_covers_unless_hide_covers_it_too() {
    let tree = files(&DOT_NAMES);
    tree.write(".vite/manifest.json.gz", gzip(".vite/manifest.json"));
    let service = loose(&tree).hide([".env"]).unwrap().reveal([".vite/manifest.json"]).unwrap();
    let server = Server::new(service.reveal(["/.private/", "/a/"]).unwrap());

    let get = |target| server.get(target, &["Accept-Encoding: gzip"]).text();
    assert_eq!(get("/ui/.vite/manifest.json"), "200 gzip: .vite/manifest.json");
    assert_eq!(get("/ui/.private/"), "200 identity: .private/index.html");
    assert_eq!(get("/ui/a/.b/c"), "200 identity: a/.b/c");
    assert_look_absent(&server, &[".htpasswd", "a/.env", ".vite/manifest.json.gz"]);
}

#[test]
fn a_dot_name_has_a_url_only_if_it_is_revealed() {
    let tree = files(&DOT_NAMES);
    for name in DOT_NAMES.into_iter().chain(["a\\.env", "./.htpasswd"]) {
        let error = loose(&tree).url(name).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NotFound);
        assert_mentions(error, &["dot", "`reveal`"]);
        loose(&tree).reveal([".*"]).unwrap().url(name).unwrap();
    }
}

#[test]
fn the_page_for_a_miss_may_have_a_dot_name() {
    let tree = files(&[".errors/404.html"]);
    let server = Server::new(loose(&tree).not_found(".errors/404.html").unwrap());
    assert_eq!(server.get("/ui/.errors/404.html", &[]).gist(), (404, ".errors/404.html"));
}

#[test]
fn what_hide_covers_looks_absent_and_so_do_its_siblings() {
    let hidden = [
        ".well-known/a.map",
        ".well-known/private/a",
        "app.js.map",
        "app.js.map.br",
        "app.js.map.gz",
        "app.js.map.zst",
        "app.js.br",
        "draft.html",
    ];
    let shown = [".well-known/security.txt", "app.js", "maps/a.gz"];
    let tree = files(&[&hidden[..], &shown].concat());
    tree.write("app.js.br", crate::compress::brotli("app.js"));
    tree.write("app.js.gz", gzip("app.js"));
    let resolver = Resolver::builder().dir(tree.path()).ignore_case(true).build().unwrap();
    let service = ServePak::new(resolver).clean_urls(true).hide([".*", "*.map", "*.br"]).unwrap();
    let server = Server::new(service.hide(["draft.html", "/.well-known/private/"]).unwrap());

    assert_look_absent(&server, &hidden);
    assert_look_absent(&server, &["APP.JS.MAP", "app.js.map.GZ", "draft", "draft/"]);
    for name in shown {
        assert_eq!(server.get(&format!("/ui/{name}"), &[]).gist(), (200, name));
    }
    assert_eq!(server.get("/ui/app.js", &["Accept-Encoding: *"]).text(), "200 gzip: app.js");
}
