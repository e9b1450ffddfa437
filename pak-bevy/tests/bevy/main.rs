//! Loading through a real `AssetServer`.

mod game;
#[cfg(feature = "watch")]
mod reload;

use std::fs;
use std::io::SeekFrom;
use std::path::Path;

use bevy_app::App;
use bevy_asset::io::{AssetSource, AssetSourceBuilder, AssetSourceId};
use bevy_asset::{AssetApp, AssetMode, AssetPath, AssetPlugin, AsyncSeekExt, UnapprovedPathMode};
use bstpak::{EmbeddedPak, Mount, Resolver, include_pak};
use futures_lite::future::block_on;
use pak_bevy::PakPlugin;
use test_support::{Tree, assert_mentions};

use crate::game::Game;

static ASSETS: EmbeddedPak = include_pak!("tests/assets", debug = "embedded");

#[test]
fn a_mod_wins_and_the_archive_has_the_rest() {
    let mods = Tree::new(&[("tiles/grass.txt", "snow")]);
    let mut game = Game::new(ASSETS.with_overrides(mods.path()));
    assert_eq!(game.load("tiles/grass.txt").unwrap(), "snow");
    assert_eq!(game.load("tiles/deep/sand.txt").unwrap(), "sand");
    assert_mentions(game.load("tiles/lava.txt").unwrap_err(), &["not found", "tiles/lava.txt"]);
}

#[test]
fn settings_come_from_the_meta_file_whichever_layer_has_the_asset() {
    assert_eq!(Game::new(ASSETS.resolver()).load("tiles/water.txt").unwrap(), "WATER");
    let mods = Tree::new(&[("tiles/water.txt", "ice")]);
    let mut game = Game::new(ASSETS.with_overrides(mods.path()));
    assert_eq!(game.load("tiles/water.txt").unwrap(), "ICE");
}

#[test]
fn a_folder_merges_the_layers_without_meta_or_hidden_files() {
    let mods = Tree::new(&[("tiles/mud.txt", "mud")]);
    let mut game = Game::new(ASSETS.with_overrides(mods.path()));
    let tiles = game.server().load_folder("tiles");
    assert_eq!(
        game.run_until(|game| game.listing(&tiles)),
        ["tiles/deep/sand.txt", "tiles/grass.txt", "tiles/mud.txt", "tiles/water.txt"]
    );
    assert_eq!(game.load("tiles/.hidden.txt").unwrap(), "hidden");
}

#[test]
fn the_top_is_a_folder() {
    let mut game = Game::new(ASSETS.resolver().subtree("tiles/deep").unwrap());
    let top = game.server().load_folder("");
    assert_eq!(game.run_until(|game| game.listing(&top)), ["sand.txt"]);
}

#[test]
fn a_relative_path_may_climb_but_not_leave() {
    let mut game = Game::new(ASSETS.resolver());
    assert_eq!(game.load("maps/town.txt").unwrap(), "grass");
    assert_mentions(game.load("maps/outside.txt").unwrap_err(), &["../../Cargo.toml", "above"]);
}

#[test]
fn a_file_on_disk_needs_a_second_source_and_the_error_says_so() {
    let disk = Tree::new(&[("dropped.txt", "from the disk")]);
    let path = AssetPath::from_path_buf(disk.join("dropped.txt"));
    let unapproved_path_mode = UnapprovedPathMode::Allow;
    let mut app = App::new();
    let reader = AssetSource::get_default_reader("".into());
    app.register_asset_source("disk", AssetSourceBuilder::new(reader));
    app.add_plugins(PakPlugin::new(ASSETS.resolver()));
    app.add_plugins(AssetPlugin { unapproved_path_mode, ..AssetPlugin::default() });
    let mut game = Game::of(app);

    let advice = "register a second asset source";
    assert_mentions(game.load(path.clone()).unwrap_err(), &["dropped.txt", advice]);
    assert_mentions(game.load("../up.txt").unwrap_err(), &["`../up.txt`", advice]);
    assert_eq!(game.load(path.with_source("disk")).unwrap(), "from the disk");
    assert_eq!(game.load("/tiles/grass.txt").unwrap(), "grass");
    assert_eq!(game.load("/tiles/water.txt").unwrap(), "WATER");
}

#[test]
fn a_mod_cannot_refer_to_a_file_on_disk() {
    let disk = Tree::new(&[("private.txt", "secret")]);
    let reference = format!("see {}", disk.join("private.txt").display());
    let mods = Tree::new(&[("map.txt", &reference)]);
    let mut game = Game::new(ASSETS.with_overrides(mods.path()));
    assert_mentions(game.load("map.txt").unwrap_err(), &["nothing outside its resolver"]);
}

#[test]
fn damage_is_not_taken_for_absence() {
    let mut bytes = ASSETS.pak().as_bytes().to_vec();
    let sand = bytes.windows(4).position(|window| window == b"sand").unwrap();
    bytes[sand] ^= 1;
    let folder = Tree::empty();
    fs::write(folder.join("patch.pak"), bytes).unwrap();
    let mut game =
        Game::new(Resolver::builder().mount(Mount::each_in(folder.path())).build().unwrap());
    assert_mentions(game.load("tiles/deep/sand.txt").unwrap_err(), &["patch.pak", "damaged"]);
}

#[test]
fn a_loader_may_seek() {
    let game = Game::new(ASSETS.resolver());
    let reader = game.server().get_source(AssetSourceId::Default).unwrap().reader();
    let mut end = Vec::new();
    block_on(async {
        let mut file = reader.read(Path::new("tiles/grass.txt")).await.unwrap();
        file.seekable().unwrap().seek(SeekFrom::End(-4)).await.unwrap();
        file.read_to_end(&mut end).await.unwrap();
    });
    assert_eq!(end, b"rass");
}

#[test]
fn a_source_may_have_a_name_and_hold_processed_assets() {
    let mut app = App::new();
    app.register_asset_source("base", pak_bevy::asset_source(ASSETS.resolver()));
    app.add_plugins(AssetPlugin { mode: AssetMode::Processed, ..AssetPlugin::default() });
    assert_eq!(Game::of(app).load("base://tiles/water.txt").unwrap(), "WATER");
}

#[test]
#[should_panic = "add it before `DefaultPlugins`"]
fn coming_too_late_is_not_silent() {
    App::new().add_plugins((AssetPlugin::default(), PakPlugin::new(ASSETS.resolver())));
}
