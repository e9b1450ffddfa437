//! `index.html`, the trailing slash and the single-page fallback.

use axum::Router;
use axum::extract::OriginalUri;
use pak_http::ServePak;
use test_support::Tree;

use crate::client::{NAVIGATION, SITE, Server, TOP_PAGE, loose, on_every_layer};

#[track_caller]
pub fn assert_redirects(server: &Server, target: &str, location: &str) {
    let answer = server.get(target, &[]);
    assert_eq!((answer.status, answer.header("location")), (308, Some(location)));
    assert_eq!(answer.header("cache-control"), Some("no-cache"));
}

#[test]
fn a_folder_is_its_index_behind_a_slash() {
    on_every_layer(|service| {
        let server = Server::new(service);
        assert_eq!(server.get("/ui/", &[]).gist(), (200, TOP_PAGE));
        assert_eq!(server.get("/ui/docs/", &[]).gist(), (200, "docs"));
        assert_redirects(&server, "/ui/docs", "./docs/");
        assert_redirects(&server, "/ui/docs?a=%2F&b=/c?", "./docs/?a=%2F&b=/c?");
        assert_redirects(&server, "/ui/two%20words", "./two%20words/");
        for no_index in ["/ui/bare", "/ui/bare/", "/ui/app.js/"] {
            assert_eq!(server.get(no_index, &[]).status, 404, "{no_index}");
        }
    });
}

#[test]
fn a_redirect_never_names_a_host() {
    let tree = Tree::new(&[("index.html", ""), ("host.invalid/index.html", "")]);
    let service = loose(&tree).original_uri::<OriginalUri>();
    let at_top = Server::of(Router::new().fallback_service(service.clone()));
    assert_redirects(&at_top, "//host.invalid", "./host.invalid/");
    assert_redirects(&at_top, "///host.invalid?//a", "./host.invalid/?//a");
    assert_redirects(&at_top, "http://other.invalid/host.invalid", "./host.invalid/");
    assert_eq!(at_top.get("/\\host.invalid", &[]).status, 404);
    assert_eq!(at_top.get("/%2Fhost.invalid", &[]).status, 404);

    let anywhere = Server::of(Router::new().nest_service("/{tenant}", service));
    assert_redirects(&anywhere, "/http:host.invalid", "./http:host.invalid/");
    assert_redirects(&anywhere, "/\\host.invalid", "./%5Chost.invalid/");
}

#[test]
fn with_the_original_uri_the_bare_mount_point_redirects() {
    let service = ServePak::new(SITE.resolver()).original_uri::<OriginalUri>();
    let server = Server::of(Router::new().nest("/a", Router::new().nest_service("/ui", service)));
    assert_redirects(&server, "/a/ui?x=1", "./ui/?x=1");
    assert_eq!(server.get("/a/ui/", &[NAVIGATION]).gist(), (200, TOP_PAGE));
}

#[test]
fn without_it_the_top_page_is_sent_as_it_is() {
    on_every_layer(|service| {
        let server = Server::new(service.spa(true));
        for target in ["/ui", "/ui/"] {
            assert_eq!(server.get(target, &[NAVIGATION]).gist(), (200, TOP_PAGE));
            assert_eq!(server.get(target, &[NAVIGATION]), server.get(target, &[]));
        }
    });
}

#[test]
fn the_fallback_answers_only_navigations() {
    let cases: [(&str, &[&str], bool); 10] = [
        ("/ui/users/7", &[NAVIGATION], true),
        ("/ui/users/jane.doe/", &["Accept: text/html,application/xhtml+xml,*/*;q=0.8"], true),
        ("/ui/files/a%2Fb", &[NAVIGATION], true),
        ("/ui/bare", &[NAVIGATION], true),
        ("/ui/missing.js", &["Accept: */*"], false),
        ("/ui/missing.js", &["Accept: */*", "Sec-Fetch-Mode: no-cors"], false),
        ("/ui/missing.png", &["Accept: image/*,*/*;q=0.8"], false),
        ("/ui/part", &["Accept: text/html", "Sec-Fetch-Mode: cors"], false),
        ("/ui/users/7", &["Accept: text/html;q=0"], false),
        ("/ui/users/7", &[], false),
    ];
    on_every_layer(|service| {
        let (plain, spa) = (Server::new(service.clone()), Server::new(service.spa(true)));
        for (target, headers, is_page) in cases {
            let answer = spa.get(target, headers);
            let expected = if is_page { (200, TOP_PAGE) } else { (404, "Not Found") };
            assert_eq!(answer.gist(), expected, "{target} {headers:?}");
            assert_eq!(answer.header("vary"), Some("accept-encoding, accept, sec-fetch-mode"));
            assert_eq!(plain.get(target, headers).status, 404);
        }
        assert_eq!(spa.get("/ui/app.js", &[NAVIGATION]).gist(), (200, "plain js"));
    });
    let empty = Tree::empty();
    assert_eq!(Server::new(loose(&empty).spa(true)).get("/ui/a", &[NAVIGATION]).status, 404);
}
