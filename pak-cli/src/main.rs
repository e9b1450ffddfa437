//! The `pak` command: create, inspect, edit and extract BSTPAK packs.

mod archive;
mod container;
mod destination;
mod failure;
mod input;
mod names;
mod options;
mod output;
mod progress;
mod tree;
mod verb;

use std::process::ExitCode;

use clap::Parser;
use pak_core::adapter::Printable;

/// Create, inspect, edit and extract BSTPAK asset packs
#[derive(Debug, Parser)]
#[command(
    name = "pak",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  pak create game.pak assets
  pak list game.pak '*.png'
  pak add game.pak -C assets textures/wall.tga
  pak extract game.pak -C out
  pak info target/release/game

The commands that only read also take an executable, and find the archives in it. They take a zip
file too, and show it as `Mount::path` would.
The exit status is 0 on success, 1 on failure and 2 on wrong usage."
)]
struct Cli {
    #[command(subcommand)]
    verb: verb::Verb,
}

fn main() -> ExitCode {
    let outcome = parse_arguments().verb.run();
    progress::exit_if_interrupted();
    outcome.map_or_else(failure::Failure::into_exit_code, |()| ExitCode::SUCCESS)
}

fn parse_arguments() -> Cli {
    Cli::try_parse().unwrap_or_else(|error| {
        // The error quotes the wrong argument, which could be a name from a pack that holds control
        // characters. Parsing the escaped arguments gives the same error in a printable form.
        let escaped = std::env::args_os().map(|arg| Printable(&arg.to_string_lossy()).to_string());
        Cli::try_parse_from(escaped).err().unwrap_or(error).exit()
    })
}
