//! Loads an embedded asset through Bevy, installs a mod while running, and sees it take over.
//!
//! `cargo run --example modded --features watch`

use std::error::Error;
use std::time::Duration;
use std::{fs, io, thread};

use bevy_app::{App, TaskPoolPlugin};
use bevy_asset::io::Reader;
use bevy_asset::{
    Asset, AssetApp, AssetLoader, AssetPlugin, AssetServer, Assets, AsyncReadExt, LoadContext,
};
use bevy_reflect::TypePath;
use bstpak::{EmbeddedPak, include_pak};
use pak_bevy::PakPlugin;

static ASSETS: EmbeddedPak = include_pak!("assets", debug = "embedded");

#[derive(Asset, TypePath)]
struct Text(String);

#[derive(TypePath)]
struct TextLoader;

impl AssetLoader for TextLoader {
    type Asset = Text;
    type Settings = ();
    type Error = io::Error;

    async fn load(
        &self,
        file: &mut dyn Reader,
        _: &(),
        _: &mut LoadContext<'_>,
    ) -> io::Result<Text> {
        let mut text = String::new();
        file.read_to_string(&mut text).await?;
        Ok(Text(text))
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let mods = tempfile::tempdir()?;
    let mut app = App::new();
    app.add_plugins(PakPlugin::new(ASSETS.with_overrides(&mods)))
        .add_plugins((TaskPoolPlugin::default(), AssetPlugin::default()))
        .init_asset::<Text>()
        .register_asset_loader(TextLoader);
    let greeting = app.world().resource::<AssetServer>().load::<Text>("greeting.txt");

    let mut shown = String::new();
    let mut show_next_greeting = || loop {
        app.update();
        match app.world().resource::<Assets<Text>>().get(&greeting) {
            Some(Text(text)) if *text != shown => {
                print!("{text}");
                return shown.clone_from(text);
            }
            _ => thread::sleep(Duration::from_millis(16)),
        }
    };

    show_next_greeting();
    fs::write(mods.path().join("greeting.txt"), "Hello from a mod\n")?;
    show_next_greeting();
    Ok(())
}
