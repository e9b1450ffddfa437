//! What a path may and may not reach.

use bstpak::Resolver;
use pak_http::ServePak;
use test_support::Tree;

use crate::client::{Server, loose, on_every_layer};

#[test]
fn a_path_is_decoded_once() {
    on_every_layer(|service| {
        let server = Server::new(service);
        assert_eq!(server.get("/ui/%61pp%2ejs", &[]).gist(), (200, "plain js"));
        assert_eq!(server.get("/ui/bare//note.txt", &[]).gist(), (200, "bare"));
        assert_eq!(server.get("/ui/50%2525.txt", &[]).gist(), (200, "percent"));
        let absent = ["%2561pp.js", "50%25.txt", "two+words/", "APP.JS", "%ff", "%", "app.js%00"];
        for path in absent.into_iter().chain(["bare%2Fnote.txt", "bare%5cnote.txt"]) {
            assert_eq!(
                server.get(&format!("/ui/{path}"), &[]).gist(),
                (404, "Not Found"),
                "{path}"
            );
        }
        assert_eq!(server.get(&format!("/ui/{}", "a/".repeat(10_000)), &[]).status, 404);
    });
}

#[test]
fn either_unicode_form_finds_the_file() {
    let tree = Tree::new(&[("caf\u{e9}.txt", "coffee")]);
    let server = Server::new(loose(&tree));
    for target in ["/ui/caf%C3%A9.txt", "/ui/cafe%CC%81.txt"] {
        assert_eq!(server.get(target, &[]).gist(), (200, "coffee"));
    }
}

#[test]
fn no_spelling_leaves_the_folder() {
    let tree = Tree::new(&[("outside", "secret"), ("site/a/b", ""), ("site/.git/config", "")]);
    let resolver = Resolver::builder().dir(tree.join("site")).build().unwrap();
    let server = Server::new(ServePak::new(resolver));
    let status = |path: &str| server.get(&format!("/ui/{path}"), &[]).status;
    assert_eq!(status("a/b"), 200);
    assert_eq!(status(".git/config"), 404);

    let absolute = tree.join("outside").to_str().unwrap().replace(' ', "%20");
    assert_eq!(status(&absolute), 404);
    let ups = ["..", "%2e%2E", ".%2e", "%252e%252e", "..%20", "..%00", "%c0%ae%c0%ae", "..;"];
    let separators = ["/", "//", "/./", "\\", "%2f", "%5C", "%252f", "%c0%af", "%ef%bc%8f"];
    for (up, slash) in ups.iter().flat_map(|up| separators.map(|slash| (up, slash))) {
        for path in [[up, "outside"].join(slash), ["a", up, up, "outside"].join(slash)] {
            assert_eq!(status(&path), 404, "{path}");
        }
    }
}

#[test]
#[cfg(unix)]
fn a_link_out_of_the_folder_is_like_a_missing_file() {
    let outside = Tree::new(&[("index.html", "secret")]);
    let tree = Tree::new(&[("a.js", "inside")]);
    tree.link("file", outside.join("index.html"));
    tree.link("folder", outside.path());
    tree.link("a.js.gz", outside.join("index.html"));
    tree.link("dangling", outside.join("missing"));
    let server = Server::new(loose(&tree));

    let missing = server.get("/ui/missing", &[]);
    for path in ["file", "folder", "folder/", "folder/index.html", "folder/missing", "dangling"] {
        assert_eq!(server.get(&format!("/ui/{path}"), &[]), missing, "{path}");
    }
    assert_eq!(server.get("/ui/a.js", &["Accept-Encoding: gzip"]).gist(), (200, "inside"));
}
