//! Loading on wasm, where Bevy's tasks run only while JavaScript has control.

#![cfg(target_family = "wasm")]

#[allow(dead_code, reason = "the rest blocks")]
#[path = "bevy/game.rs"]
mod game;

use bstpak::{EmbeddedPak, Mount, Resolver, include_pak};
use js_sys::Promise;
use js_sys::wasm_bindgen::JsValue;
use wasm_bindgen_test::wasm_bindgen_test;

use crate::game::Game;

static ASSETS: EmbeddedPak = include_pak!("tests/assets");

#[wasm_bindgen_test]
async fn folders_settings_relative_paths_and_mods_work_without_files() {
    let snow = Mount::files([("tiles/grass.txt", b"snow".to_vec())]);
    let mut game =
        Game::new(Resolver::builder().mount(Mount::embedded(&ASSETS)).mount(snow).build().unwrap());
    let files = ["tiles/water.txt", "maps/town.txt"].map(|path| game.server().load(path));
    let folder = game.server().load_folder("tiles/deep");

    for _frame in 0..100 {
        Promise::resolve(&JsValue::NULL).await.unwrap();
        game.update();
    }
    assert_eq!(files.each_ref().map(|file| game.text(file)), [Some("WATER"), Some("snow")]);
    assert_eq!(game.listing(&folder).unwrap(), ["tiles/deep/sand.txt"]);
}
