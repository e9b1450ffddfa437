//! Hot reload: a resolver's changes, as Bevy's events.

use std::thread;
use std::time::Duration;

use async_channel::Sender;
use bevy_asset::io::{AssetSourceEvent, AssetWatcher};
use pak_core::{Change, ChangeKind, Resolver, Watcher};

use crate::described_by;

/// How long the thread may outlive the app. A change wakes it at once.
const LINGER: Duration = Duration::from_millis(250);

/// Bevy drops this together with the far end of the channel, and that is what ends the thread.
struct Watching;

impl AssetWatcher for Watching {}

pub fn start(
    resolver: &Resolver,
    events: Sender<AssetSourceEvent>,
) -> Option<Box<dyn AssetWatcher>> {
    // There are no files there, and one manifest must serve a game's web build too.
    if cfg!(target_family = "wasm") {
        return None;
    }
    let watcher =
        resolver.watch().inspect_err(|error| tracing::error!("no hot reload: {error}")).ok()?;
    thread::spawn(move || forward(watcher, &events));
    Some(Box::new(Watching))
}

fn forward(mut watcher: Watcher, events: &Sender<AssetSourceEvent>) {
    while !events.is_closed() {
        match watcher.wait(LINGER) {
            // The channel has no bound, so sending fails only once it is closed.
            Ok(changes) => changes.iter().for_each(|change| _ = events.try_send(event(change))),
            Err(error) => {
                tracing::error!("cannot reload assets: {error}");
                // A watcher that has died fails at once, every time.
                thread::sleep(LINGER);
            }
        }
    }
}

fn event(change: &Change) -> AssetSourceEvent {
    let name = change.name();
    match (described_by(name), change.kind()) {
        // Bevy reloads for neither `AddedMeta` nor `RemovedMeta`, though the settings change.
        (Some(asset), _) => AssetSourceEvent::ModifiedMeta(asset.into()),
        (None, ChangeKind::Added) => AssetSourceEvent::AddedAsset(name.into()),
        (None, ChangeKind::Removed) => AssetSourceEvent::RemovedAsset(name.into()),
        (None, _) => AssetSourceEvent::ModifiedAsset(name.into()),
    }
}
