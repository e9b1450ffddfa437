//! A small scene, drawn in the terminal from embedded assets that can be modded.

mod draw;
mod scene;
mod texture;

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use bstpak::{EmbeddedPak, Mount, Resolver, ResourceManager, include_pak};

use crate::scene::Scene;

static ASSETS: EmbeddedPak = include_pak!("assets");

/// The file that every mod in a folder of mods has at its top.
const MOD_MARKER: &str = "mod.toml";
/// A file in a folder of mods that names the ones to load, one a line.
const LOAD_ORDER: &str = "load-order.txt";

const USAGE: &str = "\
usage: demo [--watch] [--patches FOLDER | --mods FOLDER | MOD]...

Draws a scene. Its assets are overridden by `dlc.pak` and `mods` beside the program, if they are
there, and then by the arguments. The last wins. Patches are taken from `patches` beside the program.

  --patches FOLDER  more patches for the game or its DLC, such as `demo/patches`
  --mods FOLDER     the mods in a folder, such as `demo/mods`. Each has a `mod.toml`. They load in
                    order of name, or as a `load-order.txt` in the folder lists them
  MOD               a folder, a pack or a zip file, such as `demo/mods/winter`
  --watch           draw again whenever an asset is saved";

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
    let mut assets = Resolver::builder()
        .mount(Mount::embedded(&ASSETS))
        .mount(Mount::path(home.join("dlc.pak")).optional(true))
        .mount(Mount::patches_in(home.join("patches")))
        .mount(mods_in(&home.join("mods")))
        .skip_broken(true);

    let mut watch = false;
    let mut arguments = std::env::args_os().skip(1).map(PathBuf::from);
    while let Some(argument) = arguments.next() {
        let mut folder = || {
            let folder = arguments.next().filter(|folder| folder.is_dir());
            folder.ok_or_else(|| format!("{} takes a folder", argument.display()))
        };
        match argument.to_str() {
            Some("--watch") => watch = true,
            Some("--help" | "-h") => return Ok(writeln!(io::stdout(), "{USAGE}")?),
            Some("--patches") => assets = assets.mount(Mount::patches_in(folder()?)),
            Some("--mods") => assets = assets.mount(mods_in(&folder()?)),
            _ if argument.exists() => assets = assets.mount(Mount::path(argument).removals(true)),
            _ => return Err(format!("{argument:?} is neither an option nor a mod\n{USAGE}").into()),
        }
    }

    let resources = ResourceManager::new(assets.build()?);
    if watch {
        draw_on_every_change(&resources)
    } else {
        Ok(io::stdout().write_all(frame(&resources)?.as_bytes())?)
    }
}

fn mods_in(folder: &Path) -> Mount {
    let load_order = folder.join(LOAD_ORDER);
    // The file is read at each refresh, so under `--watch` saving it reorders the mods.
    Mount::each_in(folder).marker(MOD_MARKER).removals(true).arrange(move |mods| {
        if let Ok(text) = std::fs::read_to_string(&load_order) {
            *mods =
                text.lines().map(str::trim).filter(|it| !it.is_empty()).map(String::from).collect();
        }
    })
}

fn frame(resources: &ResourceManager) -> Result<String> {
    let in_colour = io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let mut frame = draw::frame(&Scene::load(resources)?, in_colour);
    for conflict in resources.resolver().conflicts()? {
        // Overriding the game is what a mod is for, so only a file that two of them have is shown.
        let mods = conflict.origins().iter().filter(|origin| !draw::is_built_in(origin));
        let mods: Vec<_> = mods.map(draw::layer_name).collect();
        if mods.len() > 1 && conflict.name() != MOD_MARKER {
            frame += &format!("Conflict: {:?} from {}\n", conflict.name(), mods.join(" hides "));
        }
    }
    for problem in resources.resolver().problems() {
        frame += &format!("Problem: {problem}\n");
    }
    Ok(frame)
}

fn draw_on_every_change(resources: &ResourceManager) -> Result<()> {
    let clear = if io::stdout().is_terminal() { "\x1b[H\x1b[2J" } else { "" };
    let mut watcher = resources.resolver().watch()?;
    let mut status = "Watching. Save an asset, or press Ctrl+C.".to_owned();
    loop {
        // An error is shown in place of the scene, since the next save may mend it.
        let frame = frame(resources).unwrap_or_else(|error| format!("{error}\n"));
        writeln!(io::stdout(), "{clear}{frame}{status}")?;
        // A game would call `poll` once a frame instead.
        status = match watcher.wait(Duration::MAX) {
            Ok(changes) => {
                let lines =
                    changes.iter().map(|change| format!("{:?} {:?}", change.kind(), change.name()));
                lines.collect::<Vec<_>>().join("\n")
            }
            Err(error) => error.to_string(),
        };
    }
}
