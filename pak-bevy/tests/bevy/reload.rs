use bevy_asset::Handle;
use bstpak::{Mount, Packer, Resolver};
use test_support::Tree;

use crate::ASSETS;
use crate::game::{Game, Text};

#[track_caller]
fn comes_to_say(game: &mut Game, handle: &Handle<Text>, text: &str) {
    game.run_until(|game| (game.text(handle)? == text).then_some(()));
}

#[test]
fn an_asset_follows_its_file_and_its_settings_through_the_layers() {
    let home = Tree::new(&[("packs/", "")]);
    let layers = Resolver::builder()
        .dir(home.join("mods"))
        .mount(Mount::embedded(&ASSETS))
        .mount(Mount::each_in(home.join("packs")));
    let mut game = Game::new(layers.build().unwrap());
    let grass = game.server().load("tiles/grass.txt");
    comes_to_say(&mut game, &grass, "grass");

    let patch = Tree::new(&[("tiles/grass.txt", "moss")]);
    Packer::new(patch.path()).write_to(home.join("packs/patch.pak")).unwrap();
    comes_to_say(&mut game, &grass, "moss");

    home.write("mods/tiles/grass.txt", "snow");
    comes_to_say(&mut game, &grass, "snow");

    home.write("mods/tiles/grass.txt.meta", ASSETS.read("tiles/water.txt.meta").unwrap());
    comes_to_say(&mut game, &grass, "SNOW");

    home.remove("mods");
    comes_to_say(&mut game, &grass, "moss");
}

#[test]
fn a_loaded_folder_gains_and_loses_files() {
    let mods = Tree::empty();
    let mut game = Game::new(ASSETS.with_overrides(mods.path()));
    let deep = game.server().load_folder("tiles/deep");
    let mut comes_to_hold = |names: &[&str]| {
        game.run_until(|game| (game.listing(&deep)? == names).then_some(()));
    };
    comes_to_hold(&["tiles/deep/sand.txt"]);
    mods.write("tiles/deep/clay.txt", "clay");
    comes_to_hold(&["tiles/deep/clay.txt", "tiles/deep/sand.txt"]);
    mods.remove("tiles/deep/clay.txt");
    comes_to_hold(&["tiles/deep/sand.txt"]);
}
