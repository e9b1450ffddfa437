//! A small scene, drawn in the terminal from embedded assets that can be modded.

mod draw;
mod scene;
mod texture;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use bstpak::{EmbeddedPak, Mount, Resolver, ResourceManager, include_pak};

use crate::scene::Scene;

static ASSETS: EmbeddedPak = include_pak!("assets");

const USAGE: &str = "\
usage: demo [--watch] [MOD | --mods FOLDER]...

Draws a scene. Its assets are overridden by the `*.pak` files beside the program and the mods in
its `mods` folder, and then by the arguments. The last wins.

  MOD            a folder, a pack or a zip file, such as `demo/mods/winter`
  --mods FOLDER  every mod in a folder, such as `demo/mods`, in order of name
  --watch        draw again whenever an asset is saved";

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
    let mut mods = vec![Mount::each_in(home.join("mods"))];

    let mut watch = false;
    let mut arguments = std::env::args_os().skip(1).map(PathBuf::from);
    while let Some(argument) = arguments.next() {
        match argument.to_str() {
            Some("--watch") => watch = true,
            Some("--help" | "-h") => return Ok(writeln!(io::stdout(), "{USAGE}")?),
            Some("--mods") => {
                let folder = arguments.next().filter(|folder| folder.is_dir());
                mods.push(Mount::each_in(folder.ok_or("--mods takes a folder")?));
            }
            _ if argument.exists() => mods.push(Mount::path(argument)),
            _ => return Err(format!("{argument:?} is no option or mod\n{USAGE}").into()),
        }
    }

    let game = Resolver::builder().embedded(&ASSETS).paks_in(&home).skip_broken(true);
    let assets = mods.into_iter().fold(game, |all, one| all.mount(one.removals(true))).build()?;
    let resources = ResourceManager::new(assets);
    if watch {
        keep_showing(&resources)
    } else {
        Ok(io::stdout().write_all(frame(&resources)?.as_bytes())?)
    }
}

fn frame(resources: &ResourceManager) -> Result<String> {
    let in_colour = io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let mut frame = draw::frame(&Scene::load(resources)?, in_colour);
    for problem in resources.resolver().problems() {
        frame += &format!("Left out: {problem}\n");
    }
    Ok(frame)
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
