//! `into_router`, in each of the ways that axum can mount it.

use axum::Router;
use axum::routing::{get, post};
use pak_http::ServePak;
use test_support::Tree;

use crate::client::{NAVIGATION, SITE, Server, TOP_PAGE, loose};
use crate::compress::gzip;
use crate::folders::assert_redirects;

fn site() -> Router {
    ServePak::new(SITE.resolver()).spa(true).into_router()
}

#[test]
fn the_top_page_is_sent_untouched_wherever_it_is_mounted() {
    let cases = [
        (site(), "/"),
        (Router::new().merge(site()), "/"),
        (Router::new().fallback_service(site()), "/"),
        (Router::new().nest_service("/ui", site()), "/ui/"),
        (Router::new().nest("/ui/", site()), "/ui/"),
        (Router::new().nest("/ui", site()), "/ui/index.html"),
        (Router::new().nest("/a", Router::new().nest_service("/{tenant}", site())), "/a/b/"),
        (Router::new().nest_service("/a", Router::new().nest_service("/b", site())), "/a/b/"),
    ];
    for (app, top) in cases {
        let server = Server::of(app);
        let folder = top.trim_end_matches("index.html");
        assert_eq!(server.get(top, &[NAVIGATION]).gist(), (200, TOP_PAGE), "{top}");
        assert_eq!(server.get(&format!("{folder}users/7"), &[NAVIGATION]).gist(), (200, TOP_PAGE));
        assert_eq!(server.get(&format!("{folder}app.js"), &[]).gist(), (200, "plain js"));
    }
}

#[test]
fn the_top_page_is_sent_compressed() {
    let tree = Tree::new(&[("index.html", "top")]);
    tree.write("index.html.gz", gzip("top"));
    let server = Server::of(Router::new().merge(loose(&tree).into_router()));
    let answer = server.get("/", &[NAVIGATION, "Accept-Encoding: gzip"]);
    assert_eq!(answer.text(), "200 gzip: top");
    assert_eq!(answer.header("vary"), Some("accept-encoding"));
}

#[test]
fn the_bare_mount_point_redirects_to_a_url_that_the_router_passes_on() {
    let server = Server::of(Router::new().nest_service("/one", site()).nest("/two", site()));
    assert_redirects(&server, "/one?a=1", "./one/?a=1");
    assert_redirects(&server, "/two?a=1", "./two/index.html?a=1");
    assert_eq!(server.get("/two/", &[]).status, 404, "axum now passes this on, so redirect to it");
}

/// A wildcard route would survive where a fallback does not, but axum refuses one beside a user's
/// route such as `/{page}`.
#[test]
fn axum_loses_the_files_under_two_nests_so_the_manual_shows_nest_service() {
    let server = Server::of(Router::new().nest("/a", Router::new().nest("/b", site())));
    assert_eq!(server.get("/a/b/app.js", &[]).gist(), (404, ""), "axum has mended this");

    let pages = || Router::<()>::new().route("/{page}", get(async || "page"));
    assert!(std::panic::catch_unwind(|| pages().route("/{*file}", get(async || "file"))).is_err());
    let server = Server::of(pages().merge(site()));
    assert_eq!(server.get("/bare/note.txt", &[]).gist(), (200, "bare"));
}

#[test]
fn other_routes_come_first_and_may_have_state() {
    let app = Router::new()
        .route("/", get(async |name: axum::extract::State<&'static str>| name.0))
        .route("/api", post(async || "posted"))
        .merge(ServePak::new(SITE.resolver()).into_router())
        .with_state("home");
    let server = Server::of(app);
    assert_eq!(server.get("/", &[]).gist(), (200, "home"));
    assert_eq!(server.send("POST", "/api", &[]).gist(), (200, "posted"));
    assert_eq!(server.get("/app.js", &[]).gist(), (200, "plain js"));
}
