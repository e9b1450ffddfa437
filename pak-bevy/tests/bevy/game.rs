//! A headless app that loads text.

use std::error::Error;
use std::thread;
use std::time::{Duration, Instant};

use bevy_app::{App, TaskPoolPlugin};
use bevy_asset::io::Reader;
use bevy_asset::{
    Asset, AssetApp, AssetLoader, AssetPath, AssetPlugin, AssetServer, Assets, Handle, LoadContext,
    LoadState, LoadedFolder,
};
use bevy_reflect::TypePath;
use bstpak::Resolver;
use pak_bevy::PakPlugin;
use serde::{Deserialize, Serialize};

#[derive(Asset, TypePath)]
pub struct Text(String);

#[derive(Default, Deserialize, Serialize)]
struct Settings {
    shout: bool,
}

/// A file that says `see PATH` stands for that file.
#[derive(TypePath)]
#[type_path = "game"]
struct TextLoader;

impl AssetLoader for TextLoader {
    type Asset = Text;
    type Settings = Settings;
    type Error = Box<dyn Error + Send + Sync>;

    async fn load(
        &self,
        file: &mut dyn Reader,
        settings: &Settings,
        context: &mut LoadContext<'_>,
    ) -> Result<Text, Self::Error> {
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).await?;
        if let Some(other) = bytes.strip_prefix(b"see ") {
            let path = context.path().path().with_file_name(str::from_utf8(other)?);
            bytes = context.read_asset_bytes(path).await?;
        }
        let text = String::from_utf8(bytes)?;
        Ok(Text(if settings.shout { text.to_uppercase() } else { text }))
    }

    fn extensions(&self) -> &[&str] {
        &["txt"]
    }
}

pub struct Game(App);

impl Game {
    pub fn new(resolver: Resolver) -> Self {
        let mut app = App::new();
        app.add_plugins((PakPlugin::new(resolver), AssetPlugin::default()));
        Self::of(app)
    }

    pub fn of(mut app: App) -> Self {
        app.add_plugins(TaskPoolPlugin::default());
        app.init_asset::<Text>().register_asset_loader(TextLoader);
        Self(app)
    }

    pub fn server(&self) -> &AssetServer {
        self.0.world().resource()
    }

    /// Loads a file, and gives its text or Bevy's error.
    pub fn load(&mut self, path: impl Into<AssetPath<'static>>) -> Result<String, String> {
        let handle = self.server().load(path);
        self.run_until(|game| match game.server().load_state(&handle) {
            LoadState::Failed(error) => Some(Err(error.to_string())),
            _ => game.text(&handle).map(|text| Ok(text.to_owned())),
        })
    }

    pub fn text(&self, handle: &Handle<Text>) -> Option<&str> {
        Some(&self.0.world().resource::<Assets<Text>>().get(handle)?.0)
    }

    pub fn listing(&self, handle: &Handle<LoadedFolder>) -> Option<Vec<String>> {
        let folder = self.0.world().resource::<Assets<LoadedFolder>>().get(handle)?;
        Some(folder.handles.iter().map(|file| file.path().unwrap().to_string()).collect())
    }

    pub fn update(&mut self) {
        self.0.update();
    }

    #[track_caller]
    pub fn run_until<T>(&mut self, outcome: impl Fn(&Self) -> Option<T>) -> T {
        let started = Instant::now();
        loop {
            self.update();
            if let Some(outcome) = outcome(self) {
                return outcome;
            }
            assert!(started.elapsed() < Duration::from_secs(60), "it never happened");
            thread::sleep(Duration::from_millis(5));
        }
    }
}
