//! What a static host offers: clean URLs, a 404 page and chosen types.

use pak_http::ServePak;
use test_support::{Tree, assert_mentions};

use crate::client::{NAVIGATION, SITE, Server, TOP_PAGE, loose, on_every_layer};
use crate::compress::gzip;
use crate::folders::assert_redirects;

/// Each file holds its own name.
pub fn files(names: &[&str]) -> Tree {
    Tree::new(&Vec::from_iter(names.iter().map(|&name| (name, name))))
}

#[test]
fn a_clean_url_finds_its_page() {
    let tree = files(&[
        ".html",
        "about.html",
        "v1.2.html",
        "raw",
        "raw.html",
        "blog.html",
        "blog/first post.html",
        "both.html",
        "both/index.html",
        "docs/index.html",
    ]);
    let server = Server::new(loose(&tree).clean_urls(true));
    let cases = [
        ("/ui/about?a=1", "about.html"),
        ("/ui/about.html", "about.html"),
        ("/ui/v1.2", "v1.2.html"),
        ("/ui/raw", "raw"),
        ("/ui/blog", "blog.html"),
        ("/ui/blog/first%20post", "blog/first post.html"),
        ("/ui/both", "both.html"),
        ("/ui/both/", "both/index.html"),
    ];
    for (target, name) in cases {
        let answer = server.get(target, &[]);
        assert_eq!(answer.gist(), (200, name));
        assert_eq!(answer.header("content-type"), Some(&*pak_http::content_type(name)));
    }
    assert_redirects(&server, "/ui/docs", "./docs/");
    assert_redirects(&server, "/ui/about/?a=1", "../about?a=1");
    assert_redirects(&server, "/ui/blog/first%20post/", "../first%20post");
    assert_eq!(server.get("/ui/", &[]).status, 404);

    let plain = Server::new(loose(&tree));
    assert_eq!(["/ui/about", "/ui/about/"].map(|target| plain.get(target, &[]).status), [404; 2]);
}

#[test]
fn the_page_for_a_miss_is_always_whole_and_a_404() {
    on_every_layer(|service| {
        let service = service.not_found("/app.js").unwrap().immutable(["*"]).unwrap();
        let server = Server::new(service.clone());
        let headers = [NAVIGATION, "Range: bytes=1-2", "If-None-Match: *", "If-Match: \"a\""];
        for target in ["/ui/missing", "/ui/bare/", "/ui/a/../b"] {
            for header in headers {
                let answer = server.get(target, &[header]);
                assert_eq!(answer.gist(), (404, "plain js"), "{target} {header}");
                assert_eq!(answer.header("content-type"), Some("text/javascript; charset=utf-8"));
                assert_eq!(answer.header("cache-control"), Some("no-cache"));
                assert_eq!(answer.header("etag").or(answer.header("accept-ranges")), None);
            }
        }
        assert_eq!(server.get("/ui/a", &["Accept-Encoding: br"]).text(), "404 br: plain js");
        assert_eq!(server.get("/ui/a", &["Accept-Encoding: *;q=0"]).gist(), (404, "Not Found"));
        assert_eq!(server.send("HEAD", "/ui/a", &[]).gist(), (404, ""));

        let app = Server::new(service.spa(true).hide(["app.js"]).unwrap());
        assert_eq!(app.get("/ui/a", &[NAVIGATION]).gist(), (200, TOP_PAGE));
        assert_eq!(app.get("/ui/app.js", &["Accept-Encoding: br"]).text(), "404 br: plain js");
    });
}

#[test]
fn the_page_for_a_miss_must_exist_at_first_but_may_go() {
    let tree = files(&["404.html"]);
    assert_mentions(loose(&tree).not_found("404.htm").unwrap_err(), &["`404.htm`", "`404.html`"]);
    let server = Server::new(loose(&tree).not_found("404.html").unwrap());
    tree.remove("404.html");
    assert_eq!(server.get("/ui/a", &[]).gist(), (404, "Not Found"));
}

#[test]
fn the_last_type_that_covers_a_file_wins() {
    let tree = files(&["a.dat", "old/a.dat", "a.css"]);
    tree.write("a.dat.gz", gzip("a.dat"));
    let service = loose(&tree).content_type("*.dat", "application/wasm").unwrap();
    let server = Server::new(service.content_type("/old/", "text/plain; charset=latin1").unwrap());
    let type_of = |target| {
        server.get(target, &["Accept-Encoding: gzip"]).header("content-type").unwrap().to_owned()
    };
    assert_eq!(type_of("/ui/a.dat"), "application/wasm");
    assert_eq!(type_of("/ui/old/a.dat"), "text/plain; charset=latin1");
    assert_eq!(type_of("/ui/a.css"), "text/css; charset=utf-8");
}

#[test]
fn a_bad_option_is_an_error_that_quotes_it() {
    let service = || ServePak::new(SITE.resolver());
    let pattern = "*.{js,css}";
    let refusals = [
        service().immutable([pattern]),
        service().hide([pattern]),
        service().reveal([pattern]),
        service().content_type(pattern, "text/plain"),
    ];
    for refusal in refusals {
        assert_mentions(refusal.unwrap_err(), &[pattern, "two patterns"]);
    }
    for (typed, shown) in [("wasm", "`wasm`"), ("", "``"), ("a/", "`a/`"), ("a/b\nc: d", "\\n")] {
        assert_mentions(service().content_type("*", typed).unwrap_err(), &[shown, "media type"]);
    }
}
