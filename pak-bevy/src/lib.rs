//! Loads Bevy's assets through a bstpak [`Resolver`]: from the executable, from packs, and from
//! mods that override them. It works with Bevy 0.20.
//!
//! Add [`PakPlugin`] before `DefaultPlugins`:
//!
//! ```
//! # use bevy_app::App;
//! # use bevy_asset::AssetPlugin;
//! # #[allow(non_snake_case)]
//! # let DefaultPlugins = AssetPlugin::default();
//! use bstpak::{EmbeddedPak, include_pak};
//! use pak_bevy::PakPlugin;
//!
//! static ASSETS: EmbeddedPak = include_pak!("assets");
//!
//! App::new().add_plugins((PakPlugin::new(ASSETS.with_overrides("mods")), DefaultPlugins));
//! ```
//!
//! `asset_server.load("tiles/grass.png")` now gives `mods/tiles/grass.png` if that file exists, and
//! the embedded file if not. To keep Bevy's `assets` folder and add the resolver beside it under a
//! name, use [`asset_source`] instead.
//!
//! # Hot reload
//!
//! With the `watch` feature, Bevy reloads an asset when it is edited, and when a mod that replaces
//! it is added or removed. On wasm the feature does nothing.
//!
//! # Files outside the resolver
//!
//! A path is always a name in the resolver, where a leading `/` means the top. It is never a path
//! on the disk, even under `UnapprovedPathMode::Allow`, so that a mod's files cannot refer to the
//! player's. To load other files, such as one that the player drops on the window, register a
//! second source before `DefaultPlugins`:
//!
//! ```
//! # let mut app = bevy_app::App::new();
//! use bevy_asset::AssetApp;
//! use bevy_asset::io::{AssetSource, AssetSourceBuilder};
//!
//! app.register_asset_source("disk", AssetSourceBuilder::new(AssetSource::get_default_reader("".into())));
//! ```
//!
//! Then load `AssetPath::from_path_buf(path).with_source("disk")`. As in any Bevy app, an absolute
//! path also needs `UnapprovedPathMode::Allow`, or `Deny` with `override_unapproved`. A mod's
//! files can name that source too, if one of your loaders parses the paths in them as `AssetPath`s.

#![forbid(unsafe_code)]

mod reader;
#[cfg(feature = "watch")]
mod watch;

use bevy_app::{App, Plugin};
use bevy_asset::io::{AssetSourceBuilder, AssetSourceId, ErasedAssetReader};
use bevy_asset::{AssetApp, AssetServer};
use pak_core::Resolver;

use crate::reader::PakReader;

/// Makes a resolver Bevy's default asset source, in place of the `assets` folder.
///
/// # Panics
///
/// If it is added after `AssetPlugin`, which is one of `DefaultPlugins`.
#[derive(Debug)]
pub struct PakPlugin(Resolver);

impl PakPlugin {
    /// A plugin that loads from `resolver`, as [`asset_source`] describes.
    pub fn new(resolver: Resolver) -> Self {
        Self(resolver)
    }
}

impl Plugin for PakPlugin {
    fn build(&self, app: &mut App) {
        // Bevy would only log this mistake, and the game would seem to work until it was run
        // somewhere without the `assets` folder.
        assert!(
            !app.world().contains_resource::<AssetServer>(),
            "`PakPlugin` came too late: add it before `DefaultPlugins` or `AssetPlugin`"
        );
        app.register_asset_source(AssetSourceId::Default, asset_source(self.0.clone()));
    }
}

/// Makes an asset source from a resolver. Pass it to `App::register_asset_source` with a name.
///
/// - `a.png.meta` is looked up like any file, so a mod may replace the asset, its settings or both.
/// - A folder's listing leaves out `.meta` files and names that start with a dot, as Bevy's does.
/// - `..` in a path is resolved, and may not lead above the top.
/// - Under `AssetMode::Processed` the resolver must hold the processor's output, such as
///   `imported_assets/Default`. Nothing is ever written.
pub fn asset_source(resolver: Resolver) -> AssetSourceBuilder {
    let reader = PakReader(resolver.clone());
    let reader = move || Box::new(reader.clone()) as Box<dyn ErasedAssetReader>;
    let source = AssetSourceBuilder::new(reader.clone()).with_processed_reader(reader);

    #[cfg(feature = "watch")]
    {
        let watcher = move |events| watch::start(&resolver, events);
        source.with_watcher(watcher.clone()).with_processed_watcher(watcher)
    }
    #[cfg(not(feature = "watch"))]
    {
        let advice = "Turn on pak-bevy's `watch` feature.";
        source.with_watch_warning(advice).with_processed_watch_warning(advice)
    }
}

/// The asset that a `.meta` file describes, or `None` for any other name.
fn asset_of_meta_file(name: &str) -> Option<&str> {
    let (asset, extension) = name.rsplit_once('.')?;
    extension.eq_ignore_ascii_case("meta").then_some(asset)
}
