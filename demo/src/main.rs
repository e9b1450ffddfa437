//! A small scene, drawn in the terminal from embedded assets that can be modded.

mod draw;
mod scene;
mod texture;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use bstpak::{EmbeddedPak, Resolver, ResourceManager, include_pak};

use crate::scene::Scene;

static ASSETS: EmbeddedPak = include_pak!("assets");

const USAGE: &str = "\
usage: demo [--watch] [MOD_FOLDER]...

Draws a scene. Its assets are overridden by the `*.pak` files and the `mods` folder beside the
program, and then by each MOD_FOLDER, such as `demo/mods/winter`.

  --watch  draw again whenever an asset is saved";

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("demo: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    let home = bstpak::exe_dir()?;
    let mut layers = Resolver::builder().embedded(&ASSETS).paks_in(&home).dir(home.join("mods"));
    let mut watch = false;
    for argument in std::env::args_os().skip(1).map(PathBuf::from) {
        match argument.to_str() {
            Some("--watch") => watch = true,
            Some("--help" | "-h") => return Ok(writeln!(io::stdout(), "{USAGE}")?),
            _ if argument.is_dir() => layers = layers.dir(argument),
            _ => return Err(format!("{argument:?} is no option or folder\n{USAGE}").into()),
        }
    }
    let resources = ResourceManager::new(layers.build()?);
    if watch {
        keep_showing(&resources)
    } else {
        Ok(io::stdout().write_all(frame(&resources)?.as_bytes())?)
    }
}

fn frame(resources: &ResourceManager) -> Result<String> {
    let in_colour = io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    Ok(draw::frame(&Scene::load(resources)?, in_colour))
}

fn keep_showing(resources: &ResourceManager) -> Result<()> {
    let clear = if io::stdout().is_terminal() { "\x1b[H\x1b[2J" } else { "" };
    let mut watcher = resources.resolver().watch()?;
    let mut news = "Watching. Save an asset, or press Ctrl+C.".to_owned();
    loop {
        // A half-finished mod is no reason to quit.
        let frame = frame(resources).unwrap_or_else(|error| format!("{error}\n"));
        writeln!(io::stdout(), "{clear}{frame}{news}")?;
        // A game would call `poll` once a frame instead.
        news = match watcher.wait(Duration::MAX) {
            Ok(changes) => {
                let lines =
                    changes.iter().map(|change| format!("{:?} {:?}", change.kind(), change.name()));
                lines.collect::<Vec<_>>().join("\n")
            }
            Err(error) => error.to_string(),
        };
    }
}
