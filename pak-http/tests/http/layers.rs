//! Layers that change or fail under a running server.

use std::path::Path;

use bstpak::{Mount, Packer, Resolver};
use pak_http::ServePak;
use test_support::Tree;

use crate::client::{NAVIGATION, SITE, Server};

/// Writes a pack that holds one file.
pub fn pack(path: &Path, name: &str, contents: &[u8]) {
    let source = Tree::empty();
    source.write(name, contents);
    Packer::new(source.path()).write_to(path).unwrap();
}

#[test]
fn overrides_and_packs_take_effect_while_it_runs() {
    let tree = Tree::new(&[("packs/", "")]);
    let layers = Resolver::builder()
        .dir(tree.join("mods"))
        .mount(Mount::embedded(&SITE))
        .mount(Mount::each_in(tree.join("packs")));
    let resolver = layers.build().unwrap();
    let server = Server::new(ServePak::new(resolver.clone()));
    let script = || server.get("/ui/app.js", &["Accept-Encoding: br"]);
    assert_eq!(script().text(), "200 br: plain js");

    pack(&tree.join("packs/update.pak"), "app.js", b"packed");
    resolver.refresh().unwrap();
    assert_eq!(script().gist(), (200, "packed"));
    tree.write("mods/app.js", "loose");
    assert_eq!(script().gist(), (200, "loose"));
    tree.remove("mods");
    assert_eq!(script().gist(), (200, "packed"));
}

/// Each request is repeated, so that the last ones are answered from the caches.
#[test]
fn a_cached_file_gives_way_to_a_new_file_wherever_it_is_mounted() {
    let tree = Tree::new(&[("theme/", "")]);
    let layers = Resolver::builder()
        .mount(Mount::embedded(&SITE))
        .mount(Mount::path(tree.join("theme")).at("assets"))
        .mount(Mount::each_in(tree.join("mods")).removals(true))
        .mount(Mount::files([("config.js", "settings")]));
    let resolver = layers.build().unwrap();
    let server = Server::new(ServePak::new(resolver.clone()).clean_urls(true));
    let assert_gives = |target, expected: &str| {
        for _ in 0..3 {
            assert_eq!(server.get(target, &["Accept-Encoding: gzip"]).text(), expected);
        }
    };
    assert_gives("/ui/config.js", "200 identity: settings");

    assert_gives("/ui/assets/main-1a2b.css", "200 gzip: plain css");
    tree.write("theme/main-1a2b.css", "themed");
    assert_gives("/ui/assets/main-1a2b.css", "200 identity: themed");

    assert_gives("/ui/app.js", "200 gzip: plain js");
    tree.write("mods/", "");
    pack(&tree.join("mods/a.pak"), ".wh.app.js", b"");
    resolver.refresh().unwrap();
    assert_gives("/ui/app.js", "404 identity: Not Found");

    tree.write("mods/b/", "");
    resolver.refresh().unwrap();
    assert_gives("/ui/digits.txt", "200 identity: 0123456789");
    tree.write("mods/b/.wh.digits.txt", "");
    assert_gives("/ui/digits.txt", "404 identity: Not Found");
}

#[test]
fn a_cached_page_gives_way_to_a_new_file_that_has_its_clean_url() {
    let tree = Tree::empty();
    let server = Server::new(ServePak::new(SITE.with_overrides(tree.path())).clean_urls(true));
    for _ in 0..3 {
        assert_eq!(server.get("/ui/docs/index", &[]).gist(), (200, "docs"));
    }
    tree.write("docs/index", "bare");
    assert_eq!(server.get("/ui/docs/index", &[]).gist(), (200, "bare"));
}

#[test]
fn a_damaged_pack_is_a_bare_500_even_for_a_part() {
    let tree = Tree::empty();
    let path = tree.join("site.pak");
    pack(&path, "app.js", b"intact");
    let mut bytes = tree.read("site.pak");
    let at = bytes.windows(6).position(|six| six == b"intact").unwrap();
    bytes[at + 5] ^= 1;
    tree.write("site.pak", bytes);

    let resolver =
        Resolver::builder().mount(Mount::embedded(&SITE)).mount(Mount::path(path)).build().unwrap();
    let server = Server::new(ServePak::new(resolver).spa(true));
    for header in [NAVIGATION, "Range: bytes=0-1"] {
        assert_eq!(server.get("/ui/app.js", &[header]).gist(), (500, "Internal Server Error"));
    }
}
