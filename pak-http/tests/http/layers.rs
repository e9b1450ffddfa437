//! Layers that change or fail under a running server.

use std::path::Path;

use bstpak::{Packer, Resolver};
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
    let tree = Tree::empty();
    let layers = Resolver::builder().dir(tree.join("mods")).paks_in(tree.path()).embedded(&SITE);
    let resolver = layers.build().unwrap();
    let server = Server::new(ServePak::new(resolver.clone()));
    let script = || server.get("/ui/app.js", &["Accept-Encoding: br"]);
    assert_eq!(script().gist(), (200, "brotli js"));

    pack(&tree.join("update.pak"), "app.js", b"packed");
    resolver.refresh().unwrap();
    assert_eq!(script().gist(), (200, "packed"));
    tree.write("mods/app.js", "loose");
    assert_eq!(script().gist(), (200, "loose"));
    tree.remove("mods");
    assert_eq!(script().gist(), (200, "packed"));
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

    let resolver = Resolver::builder().pak_file(path).embedded(&SITE).build().unwrap();
    let server = Server::new(ServePak::new(resolver).spa(true));
    for header in [NAVIGATION, "Range: bytes=0-1"] {
        assert_eq!(server.get("/ui/app.js", &[header]).gist(), (500, "Internal Server Error"));
    }
}
