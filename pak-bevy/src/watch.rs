//! Hot reload: a resolver's changes, as Bevy's events.

use std::thread;
use std::time::Duration;

use async_channel::Sender;
use bevy_asset::io::{AssetSourceEvent, AssetWatcher};
use pak_core::{Change, ChangeKind, Resolver, Watcher};

use crate::asset_of_meta_file;

/// How often the thread checks whether the app has ended. A changed file wakes it at once.
const SHUTDOWN_CHECK: Duration = Duration::from_millis(250);

/// The handle that Bevy keeps. It holds nothing, because the thread ends when Bevy drops the
/// channel's receiver, which it does at the same time.
struct WatcherHandle;

impl AssetWatcher for WatcherHandle {}

pub fn start(
    resolver: &Resolver,
    events: Sender<AssetSourceEvent>,
) -> Option<Box<dyn AssetWatcher>> {
    // wasm has no files to watch. The feature is still allowed there, so that a game's native and
    // web builds can share one manifest.
    if cfg!(target_family = "wasm") {
        return None;
    }
    let watcher =
        resolver.watch().inspect_err(|error| tracing::error!("no hot reload: {error}")).ok()?;
    thread::spawn(move || forward(watcher, &events));
    Some(Box::new(WatcherHandle))
}

fn forward(mut watcher: Watcher, events: &Sender<AssetSourceEvent>) {
    while !events.is_closed() {
        match watcher.wait(SHUTDOWN_CHECK) {
            // The channel has no bound, so sending fails only once it is closed.
            Ok(changes) => changes.iter().for_each(|change| _ = events.try_send(to_event(change))),
            Err(error) => {
                tracing::error!("cannot reload assets: {error}");
                // A broken watcher fails at once every time, so without this the loop would spin.
                thread::sleep(SHUTDOWN_CHECK);
            }
        }
    }
}

fn to_event(change: &Change) -> AssetSourceEvent {
    let name = change.name();
    match (asset_of_meta_file(name), change.kind()) {
        // Bevy reloads for neither `AddedMeta` nor `RemovedMeta`, though the settings change.
        (Some(asset), _) => AssetSourceEvent::ModifiedMeta(asset.into()),
        (None, ChangeKind::Added) => AssetSourceEvent::AddedAsset(name.into()),
        (None, ChangeKind::Removed) => AssetSourceEvent::RemovedAsset(name.into()),
        (None, _) => AssetSourceEvent::ModifiedAsset(name.into()),
    }
}
