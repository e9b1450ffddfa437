use std::io::{self, Write};

use pak_core::name::normalize;

use crate::failure::{Failure, Result};
use crate::input::{self, Input};

/// Write one file's bytes to standard output
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  pak cat game.pak config/keys.toml
  pak cat target/release/game textures/wall.tga > wall.tga")]
pub struct Cat {
    #[command(flatten)]
    input: Input,

    /// The file's name in the pack
    name: String,
}

impl Cat {
    pub fn run(self) -> Result {
        let archives = self.input.open()?;
        let name = normalize(&self.name)?;
        let holder = match input::merge(&archives, |stored| stored == name)?.pop_first() {
            Some((_, (holder, _))) => holder,
            // A lone archive explains a miss best: it can tell that the name is a folder.
            None if archives.len() == 1 => &archives[0],
            None => return Err(input::no_match(&name, &self.input.path, &archives)),
        };
        let mut out = io::stdout().lock();
        holder.pack.copy_to(&name, &mut out).map_err(|error| match error.io_kind() {
            io::ErrorKind::BrokenPipe => Failure::ClosedPipe,
            _ => error.into(),
        })?;
        Ok(out.flush()?)
    }
}
