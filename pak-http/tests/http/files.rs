//! Methods, and the headers of a plain answer.

use crate::client::{Server, on_every_layer};

#[test]
fn a_file_comes_with_its_type_and_must_be_revalidated() {
    on_every_layer(|service| {
        let server = Server::new(service);
        let answer = server.get("/ui/app.js?v=2", &[]);
        assert_eq!(answer.gist(), (200, "plain js"));
        assert_eq!(answer.header("content-type"), Some("text/javascript; charset=utf-8"));
        assert_eq!(answer.header("x-content-type-options"), Some("nosniff"));
        assert_eq!(answer.header("cache-control"), Some("no-cache"));
        assert_eq!(answer.header("accept-ranges"), Some("bytes"));
        assert_eq!(server.get("/ui/empty.txt", &[]).gist(), (200, ""));
    });
}

#[test]
fn head_is_get_without_the_body() {
    on_every_layer(|service| {
        let server = Server::new(service);
        for target in ["/ui/app.js", "/ui/digits.txt", "/ui/docs/", "/ui/docs", "/ui/missing"] {
            let mut get = server.get(target, &["Accept-Encoding: gzip"]);
            get.body.clear();
            assert_eq!(server.send("HEAD", target, &["Accept-Encoding: gzip"]), get);
        }
    });
}

#[test]
fn other_methods_are_told_what_is_allowed() {
    on_every_layer(|service| {
        let server = Server::new(service);
        for method in ["POST", "PUT", "DELETE", "OPTIONS", "get"] {
            let answer = server.send(method, "/ui/app.js", &[]);
            assert_eq!((answer.status, answer.header("allow")), (405, Some("GET, HEAD")));
        }
    });
}
